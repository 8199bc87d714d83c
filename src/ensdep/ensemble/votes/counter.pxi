# The votes on a whole corpus, for Python.

cdef enum:
    RUN_WORDS = 256  # words that are counted together where there are no sentences

# What to find for each word. The outputs that are not NULL are filled.
cdef struct WordTask:
    const CorpusVote* job
    const int32_t* chosen
    const int32_t* chosen_labels  # may be NULL
    LabelSet names
    int32_t* labels
    double* shares
    int32_t** kept
    int32_t* first  # in rows of `corpus.stride`, like `support`
    double* support


cdef void count_sentence(const WordTask* task, const Ballot* ballot, Count* count) noexcept nogil:
    cdef int word, parser
    cdef ptrdiff_t at, start = ballot.start
    if task.kept:
        keep_best_labels(ballot, count, task.kept)
    if task.labels:
        vote_labels(ballot, task.chosen + start, &task.names, count, task.labels + start)
    for word in range(ballot.n_words if task.shares else 0):
        task.shares[start + word] = vote_share(
            ballot, word, task.chosen[start + word],
            task.chosen_labels[start + word] if task.chosen_labels else UNKNOWN,
        )
    for word in range(ballot.n_words if task.first else 0):
        count_word(ballot, word, BY_PAIR, count)
        for parser in range(ballot.n_parsers):
            at = parser * ballot.stride + start + word
            task.first[at] = count.first[parser]
            task.support[at] = count.total[count.first[parser]] if count.first[parser] >= 0 else 0


cdef int count_block(void* context, Py_ssize_t block, Workspace* workspace) noexcept nogil:
    cdef const WordTask* task = <const WordTask*>context
    cdef Ballot ballot = task.job.corpus
    cdef Count count
    cdef int64_t sentence, first = block * BLOCK, end = min(first + BLOCK, task.job.n_sentences)
    if prepare_count(&count, ballot.n_parsers, workspace) != OK:
        return NO_MEMORY
    if task.labels:
        ballot.start = task.job.offsets[first]
        ballot.n_words = <int>(task.job.offsets[end] - ballot.start)
        find_agreed_labels(&ballot, task.chosen + ballot.start, task.labels + ballot.start)
    for sentence in range(first, end):
        ballot.start, ballot.n_words = task.job.offsets[sentence], length_of(task.job, sentence)
        if should_stop(&workspace.cancellation, 8 * ballot.n_words * ballot.n_parsers):
            return INTERRUPTED
        count_sentence(task, &ballot, &count)
    return OK


cdef VoteRules rules_of(decoder, votes, ties, bint single_root) except *:
    try:
        if votes == "heads" or votes == "pairs" and decoder != "dpst":
            return VoteRules(decoder_codes[decoder], tie_codes[ties], single_root)
    except (KeyError, TypeError, ValueError):
        pass
    check_options(decoder, votes, ties)


@cython.final
cdef class VoteCounter:
    """Counts the votes on a corpus. The weights are made exact here, once for every count.

    `heads` and `labels` have a row for each parser; -1 abstains, or is no label. With no `offsets`
    there are no sentences to decode, and `heads` may be any codes. `weights` has one entry per
    parser or one per vote. A parser whose one weight is 0 takes no part in anything.
    """

    cdef CorpusVote job
    cdef int longest, n_threads
    cdef bint pairs
    cdef Py_ssize_t n_words
    cdef list rows, arrays  # what the job points into
    cdef object offsets
    cdef readonly object weights  # exact, for every parser

    def __cinit__(
        self, heads, offsets=None, weights=None, *, labels=None, decoder="auto", votes="heads",
        ties="leftmost", single_root=True, threads=1,
    ):
        cdef Ballot* corpus = &self.job.corpus
        corpus.rules = rules_of(decoder, votes, ties, single_root)
        self.pairs, self.n_threads, self.arrays = votes == "pairs", count_threads(threads), []
        if not 1 <= len(heads) <= MAX_PARSERS:
            raise InputError(f"expected 1 to {MAX_PARSERS} parsers, found {len(heads)}")
        # Rows are not stacked, which would take a tenth of the time of decoding them.
        self.rows = [contiguous(row, cnp.NPY_INT32, 1, 1) for row in heads]
        corpus.n_parsers, self.n_words = len(self.rows), len(self.rows[0])
        corpus.stride = self.n_words
        corpus.rows = <const int32_t**>self.point_to(self.rows, len(heads))
        if labels is not None:
            corpus.labels = <const int32_t**>self.point_to(labels, len(heads))
        bounds = offsets
        if offsets is None:
            bounds = np.append(np.arange(0, self.n_words, RUN_WORDS), self.n_words)
        self.offsets = contiguous(bounds, cnp.NPY_INT64, 1, 1)
        self.longest = check_offsets(self.offsets, self.n_words)
        self.job.offsets, self.job.n_sentences = int64s(self.offsets, 1), len(self.offsets) - 1
        self.weigh(np.ones(corpus.n_parsers) if weights is None else weights, offsets is not None)

    cdef int32_t** point_to(self, rows, Py_ssize_t n_parsers) except NULL:
        cdef Py_ssize_t parser
        cdef list kept = [contiguous(row, cnp.NPY_INT32, 1, 1) for row in rows]
        table = np.empty(n_parsers + 1, np.int64)
        cdef int32_t** pointers = <int32_t**>int64s(table, 0)
        self.arrays.append((kept, table))
        for parser in range(max(n_parsers, len(kept))):
            if len(kept) != n_parsers or len(kept[parser]) != self.n_words:
                raise InputError(f"expected {self.n_words} votes from each of {n_parsers} parsers")
            pointers[parser] = int32s(kept[parser], 0)
        return pointers

    cdef int weigh(self, weights, bint by_sentence) except -1:
        cdef Ballot* corpus = &self.job.corpus
        cdef int digits = weight_digits(corpus.rules)
        shape = (corpus.n_parsers, self.n_words)
        weights = contiguous(weights, cnp.NPY_FLOAT64, 0, 0)
        if weights.shape != shape and weights.shape != shape[:1]:
            raise InputError(f"weights has shape {weights.shape}; expected {shape[:1]} or {shape}")
        cdef const double* given = doubles(weights, 0)
        cdef ptrdiff_t start, sentence, size = weights.size, bad = first_bad_weight(given, size)
        if bad >= 0:
            raise InputError(
                f"parser {bad * corpus.n_parsers // size + 1} has the weight {given[bad]}; "
                "expected a finite number that is not negative"
            )
        if weights.ndim == 1:
            self.weights = weights.copy()
            make_exact(doubles(self.weights, 0), corpus.n_parsers, digits)
            self.arrays.append(self.weights.copy())
            set_weights(corpus, doubles(self.arrays[len(self.arrays) - 1], 0))
            return 0
        # Each sentence has its own scale, so that its tree does not depend on the others.
        self.weights = np.empty(shape)
        cdef double* exact = doubles(self.weights, 0)
        corpus.weights, corpus.per_vote = exact, True
        for sentence in range(self.job.n_sentences if by_sentence else 1):
            start = self.job.offsets[sentence]
            corpus.most_weight = max(
                corpus.most_weight,
                corpus.n_parsers * make_exact_per_vote(
                    given + start, corpus.n_parsers, corpus.stride,
                    length_of(&self.job, sentence) if by_sentence else self.n_words, digits,
                    exact + start,
                ),
            )
        return 0

    cdef WordTask word_task(self) noexcept:
        cdef WordTask task
        memset(&task, 0, sizeof(task))
        task.job = &self.job
        return task

    cdef int run(self, WordTask* task) except -1:
        cdef Failure failure
        return run_tasks(
            count_block, task, (self.job.n_sentences + BLOCK - 1) // BLOCK, self.n_threads, &failure
        )

    def decode(self, faults=None):
        """The flat HEAD column that the votes decode to.

        `faults` is the `tree_faults` of all the parsers. It saves finding them again for
        ``auto``, and speeds up ``dpst``.
        """
        cdef CorpusVote job = self.job
        cdef WordTask task = self.word_task()
        # `auto` chooses by the voters' whole trees, not by the votes that pairing leaves.
        if job.corpus.rules.decoder == AUTO and job.corpus.n_parsers < len(self.rows):
            check_heads(np.stack(self.rows), self.offsets)
            faults = tree_faults(np.stack(self.rows)[self.weights > 0], self.offsets)
        elif job.corpus.rules.decoder == AUTO and faults is None:
            faults = tree_faults(self.rows, self.offsets)
        if faults is not None:
            faults = contiguous(faults, cnp.NPY_UINT8, 1, 1)
        job.faults = uint8s(faults, job.n_sentences)
        if self.pairs and job.corpus.labels:
            kept = np.empty((job.corpus.n_parsers, self.n_words), np.int32)
            task.kept = self.point_to(kept, len(kept))
            self.run(&task)
            job.corpus.rows = <const int32_t**>task.kept
        result = np.empty(self.n_words, np.int32)
        job.result = int32s(result, 0)
        if decode_job(&job, self.longest, self.n_threads) != OK:
            check_heads(np.stack(self.rows), self.offsets)
            raise InputError("the votes changed while they were being decoded")
        return result

    def vote_labels(self, chosen, tuple reserved=(-1, -1, -1, -1), universal=None):
        """A label for each of the `chosen` heads.

        `reserved` holds the codes of root, dep, ROOT and DEP. `universal` marks UD's relations.
        """
        cdef WordTask task = self.word_task()
        if not self.job.corpus.labels:
            raise ValueError("there are no labels to vote on")
        voted = np.empty(self.n_words, np.int32)
        task.chosen, task.labels = int32s(chosen, self.n_words), int32s(voted, 0)
        task.names.root, task.names.dep, task.names.upper_root, task.names.upper_dep = reserved
        if universal is not None:
            task.names.universal, task.names.n_labels = uint8s(universal, 0), len(universal)
        self.run(&task)
        return voted

    def shares(self, chosen, chosen_labels=None):
        """The share of the weight cast on each word that went to its `chosen` head.

        With `chosen_labels`, a vote that has a label must have that one too.
        """
        cdef WordTask task = self.word_task()
        shares = np.empty(self.n_words)
        task.chosen, task.shares = int32s(chosen, self.n_words), doubles(shares, 0)
        task.chosen_labels = int32s(chosen_labels, self.n_words)
        self.run(&task)
        return shares

    def support(self):
        """For each voter's vote, the first voter that cast the same, and their exact weight."""
        cdef WordTask task = self.word_task()
        first = np.empty((self.job.corpus.n_parsers, self.n_words), np.int32)
        support = np.empty(first.shape)
        task.first, task.support = int32s(first, 0), doubles(support, 0)
        self.run(&task)
        return first, support

    def arc_scores(self, sentences, int n_words, double unit):
        """``scores[dependent, head]`` of `sentences` that have `n_words`, counted in `unit`."""
        cdef Ballot ballot = self.job.corpus
        cdef const int64_t* picked = int64s(sentences, 0)
        cdef Py_ssize_t index, side = n_words + 1
        scores = np.zeros((len(sentences), side, side))
        cdef double* cells = doubles(scores, 0)
        cdef Matrix matrix = Matrix(NULL, FLOAT64, side, 1, unit)
        for index in range(len(sentences)):
            if not 0 <= picked[index] < self.job.n_sentences:
                raise IndexError("no such sentence")
            ballot.start = self.job.offsets[picked[index]]
            ballot.n_words = min(n_words, length_of(&self.job, picked[index]))
            if count_arcs(&ballot, cells + index * side * side, matrix, False) != OK:
                check_heads(np.stack(self.rows), self.offsets)
        return scores
