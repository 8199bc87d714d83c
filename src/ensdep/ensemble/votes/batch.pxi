# Decode a whole corpus of votes in one call.
#
# A sentence whose words' clear winners already form a tree can be settled without a chart. The rest
# are sorted by length and cut into groups. A group goes through the chart side by side, in the
# narrowest lanes that hold its votes. Sentences that are very long, too few to fill a group, or
# that saturate their lane are decoded alone. All routes give the same tree.

cdef enum:
    ALONE = -1  # in place of a lane type
    BLOCK = 32  # sentences whose winners are found together

# Sentences order[start:start + count], longest first.
cdef struct Run:
    int64_t start
    int count, lane_type

cdef struct CorpusVote:
    Ballot corpus  # at word 0, without what depends on the sentence
    const Kernels* kernels
    int64_t n_sentences
    const int64_t* offsets
    const uint8_t* faults  # may be NULL
    uint8_t* settled
    int64_t* order
    Run* runs
    int32_t* result


cdef inline int length_of(const CorpusVote* job, int64_t sentence) noexcept nogil:
    return <int>(job.offsets[sentence + 1] - job.offsets[sentence])


cdef inline int decoder_of(const CorpusVote* job, int64_t sentence) noexcept nogil:
    if job.corpus.rules.decoder != AUTO:
        return job.corpus.rules.decoder
    return MST if job.faults[sentence] & NON_PROJECTIVE else EISNER


cdef int lane_type_for(const CorpusVote* job, int n_words) noexcept nogil:
    """The narrowest lanes that hold a cell's votes and will seldom saturate."""
    cdef double most = highest_score(&job.corpus, n_words)
    # Eisner's total regret is a few words' votes; DPST's grows with the sentence.
    cdef double expected = most * (
        max(n_words / 2.0, 1.0) if job.corpus.rules.decoder == DPST else usual_regret(n_words)
    )
    if job.corpus.per_vote:
        return FLOAT64
    if expected <= 32767:
        return UINT8 if expected <= 255 else INT16
    # Float32 does not saturate, so it must hold any tree's total exactly.
    return FLOAT32 if most * n_words <= 1 << 24 else FLOAT64


cdef Ballot ballot_of(const CorpusVote* job, int64_t sentence) noexcept nogil:
    cdef Ballot ballot = job.corpus
    ballot.start = job.offsets[sentence]
    ballot.n_words = length_of(job, sentence)
    ballot.rules.decoder = decoder_of(job, sentence)
    ballot.plain = job.faults and not job.faults[sentence] & (CYCLE | NON_PROJECTIVE | INCOMPLETE)
    return ballot


cdef bint is_costly(const CorpusVote* job, int64_t first, int64_t end) noexcept nogil:
    """Whether any of these sentences misses the integer lanes, which are as fast as settling."""
    cdef int64_t sentence
    cdef int longest = 0
    for sentence in range(first, end):
        if decoder_of(job, sentence) == MST:
            return True
        longest = max(longest, length_of(job, sentence))
    return longest > MAX_LANE_WORDS or lane_type_for(job, longest) > INT16


cdef int settle_block(void* context, Py_ssize_t block, Workspace* workspace) noexcept nogil:
    cdef const CorpusVote* job = <const CorpusVote*>context
    cdef int64_t sentence, first = block * BLOCK, count = min(<int>BLOCK, job.n_sentences - first)
    cdef const int64_t* bounds = job.offsets + first
    cdef int64_t n_words = bounds[count] - bounds[0]
    if not is_costly(job, first, first + count):
        return OK
    cdef int32_t* scratch = <int32_t*>reserve(workspace, INDEX, 3 * (n_words + 1) * sizeof(int32_t))
    cdef const int32_t* heads
    cdef int length, n_roots, allowed = 0 if job.corpus.rules.single_root else MANY_ROOTS
    if not scratch:
        return NO_MEMORY
    if should_stop(&workspace.cancellation, n_words * (8 + job.corpus.n_parsers**2)):
        return INTERRUPTED
    cdef int status = find_winners(
        &job.corpus, bounds, <int>count, workspace, job.result, job.settled + first
    )
    for sentence in range(first, first + count):
        if status == OK and job.settled[sentence]:
            heads, length = job.result + job.offsets[sentence], length_of(job, sentence)
            n_roots = count_projective_roots(heads, length, scratch)
            job.settled[sentence] = (n_roots == 1 or n_roots and allowed) or (
                decoder_of(job, sentence) == MST
                and not shape_faults(heads, length, scratch) & ~allowed
            )
    return status


cdef inline void prefetch_votes(const CorpusVote* job, int64_t sentence) noexcept nogil:
    """Sorted sentences lie all over the corpus, where the CPU cannot guess the next."""
    cdef int64_t start = job.offsets[sentence], last = job.offsets[sentence + 1] - 1
    cdef int parser
    for parser in range(min(job.corpus.n_parsers, 8)):
        prefetch(job.corpus.rows[parser] + start)
        prefetch(job.corpus.rows[parser] + (start + last) // 2)
        prefetch(job.corpus.rows[parser] + last)
    prefetch(job.result + start)
    prefetch(job.result + last)


cdef int decode_group(
    const CorpusVote* job, Run run, Workspace* workspace, uint64_t* saturated
) noexcept nogil:
    cdef const int64_t* sentences = job.order + run.start
    cdef bint root_word = not job.corpus.rules.single_root
    cdef int lane, status, longest = length_of(job, sentences[0]), side = longest + 1 + root_word
    cdef int n_lanes = job.kernels.lanes[run.lane_type].n_lanes
    cdef size_t cell_size = 1 << run.lane_type
    cdef size_t size = cell_size * n_lanes * side * side
    cdef char* cells = <char*>reserve(workspace, MATRIX, size)
    cdef void* scratch = reserve(workspace, CHART, lanes_bytes(side - 1))
    cdef int32_t* columns = <int32_t*>reserve(workspace, HEADS, n_lanes * side * sizeof(int32_t))
    cdef Ballot ballot
    cdef Group group
    if not cells or not scratch or not columns:
        return NO_MEMORY
    memset(cells, 0, size)
    cdef Matrix matrix = Matrix(cells, run.lane_type, side * n_lanes, n_lanes, 1)
    if root_word:
        matrix = after_root_word(matrix)
    group.n_sentences = run.count
    for lane in range(run.count):
        if lane + 2 < run.count:
            prefetch_votes(job, sentences[lane + 2])
        ballot = ballot_of(job, sentences[lane])
        group.n_words[lane] = ballot.n_words + root_word
        group.heads[lane] = columns + lane * side if root_word else job.result + ballot.start
        status = count_votes(&ballot, matrix, workspace)
        if status != OK:
            return status
        matrix.cells += cell_size
    if job.corpus.rules.decoder == DPST:
        saturated[0] = job.kernels.lanes[run.lane_type].dpst(
            cells, 0 if run.lane_type == FLOAT64 else highest_score(&job.corpus, longest), &group,
            scratch,
        )
    else:
        saturated[0] = job.kernels.lanes[run.lane_type].eisner(cells, &group, scratch)
    for lane in range(run.count if root_word else 0):
        drop_root_word(
            group.heads[lane], group.n_words[lane] - 1, job.result + job.offsets[sentences[lane]]
        )
    return OK


cdef int decode_run(void* context, Py_ssize_t index, Workspace* workspace) noexcept nogil:
    cdef const CorpusVote* job = <const CorpusVote*>context
    cdef Run run = job.runs[index]
    cdef int64_t longest = length_of(job, job.order[run.start])
    cdef uint64_t alone = ~<uint64_t>0
    cdef int lane, status = OK
    cdef Ballot ballot
    if should_stop(
        &workspace.cancellation, 8 * run.count * longest * (longest + job.corpus.n_parsers)
    ):
        return INTERRUPTED
    if run.lane_type != ALONE:
        status = decode_group(job, run, workspace, &alone)
    for lane in range(run.count):
        if status == OK and alone >> lane & 1:
            ballot = ballot_of(job, job.order[run.start + lane])
            status = decode_ballot(&ballot, workspace, job.result + ballot.start)
    return status


cdef Run next_run(const CorpusVote* job, int64_t start, int64_t end, bint grouped) noexcept nogil:
    cdef int count, following, longest = length_of(job, job.order[start])
    cdef int lane_type = lane_type_for(job, longest)
    cdef int n_lanes = job.kernels.lanes[lane_type].n_lanes
    if longest + (not job.corpus.rules.single_root) > MAX_LANE_WORDS:
        return Run(start, 1, ALONE)
    if not grouped:
        return Run(start, <int>min(16, end - start), ALONE)
    # A group costs what its longest sentence would cost alone several times over. So a few
    # sentences go alone if the group after them is that much shorter.
    cdef double cost = min(3.0 if job.corpus.rules.decoder == DPST else 8.0, 0.6 * n_lanes)
    for count in range(1, <int>cost + 1):
        following = length_of(job, job.order[start + count]) if start + count < end else 0
        if count < cost * (1 - (following / <double>longest) ** 3):
            return Run(start, count, ALONE)
    return Run(start, <int>min(n_lanes, end - start), lane_type)


cdef inline int64_t sort_key(const CorpusVote* job, int64_t sentence, int longest) noexcept nogil:
    """Longest first, and sentences that can join a group after the others."""
    cdef int decoder = decoder_of(job, sentence)
    return longest - length_of(job, sentence) + longest * (decoder == EISNER or decoder == DPST)


cdef Py_ssize_t plan(CorpusVote* job, int longest, int64_t* ends) noexcept nogil:
    """Fill `order` by a counting sort, without empty or settled sentences, and cut it into runs."""
    cdef int64_t sentence, key, start = 0
    cdef Py_ssize_t n_runs = 0
    cdef int grouped
    for sentence in range(job.n_sentences):
        if length_of(job, sentence) and not job.settled[sentence]:
            ends[sort_key(job, sentence, longest) + 1] += 1
    for key in range(2 * longest):
        ends[key + 1] += ends[key]
    for sentence in range(job.n_sentences):
        if length_of(job, sentence) and not job.settled[sentence]:
            key = sort_key(job, sentence, longest)
            job.order[ends[key]] = sentence
            ends[key] += 1
    for grouped in range(2 if longest else 0):
        while start < ends[(grouped + 1) * longest - 1]:
            job.runs[n_runs] = next_run(job, start, ends[(grouped + 1) * longest - 1], grouped)
            start += job.runs[n_runs].count
            n_runs += 1
    return n_runs


cdef int decode_job(CorpusVote* job, int longest, int n_threads) except -1:
    """Fill `job.result`. The caller has set the votes, the sentences and any faults."""
    cdef Failure failure
    cdef int status = OK
    settled = np.zeros(job.n_sentences, np.uint8)
    order = np.empty(job.n_sentences, np.int64)
    runs = np.empty(job.n_sentences * sizeof(Run), np.uint8)
    ends = np.zeros(2 * longest + 1, np.int64)
    job.kernels = current_kernels()
    job.settled, job.order, job.runs = uint8s(settled, 0), int64s(order, 0), <Run*>uint8s(runs, 0)
    if job.corpus.rules.decoder in (AUTO, EISNER, MST) and job.corpus.n_parsers <= MAX_COMPARED:
        status = run_tasks(
            settle_block, job, (job.n_sentences + BLOCK - 1) // BLOCK, n_threads, &failure
        )
    if status != OK:
        return status
    return run_tasks(decode_run, job, plan(job, longest, int64s(ends, 0)), n_threads, &failure)
