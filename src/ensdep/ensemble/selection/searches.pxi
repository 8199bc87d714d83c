# The searches for the parsers with the best accuracy plus diversity.
#
# The metrics and the notation are those of measures.pxi. Under society entropy, a new member that
# joins c others on a head adds (c+1) log(c+1) - c log c to the word's sum of c log c. So a search
# keeps, for each candidate and word, how many members agree with it, and scores a candidate in
# one pass over the words. Where nobody abstains, that pass only counts how often each c occurs.

cdef enum:
    MAX_COUNT = 65535  # of a 16-bit counter

# Objectives closer than this are tied, so that rounding never outranks the earlier candidate.
cdef double TIE = 1e-12


@cython.final
cdef class SubsetSearch:
    """Finds the ``k`` parsers with the best ``accuracy + alpha * diversity`` (Eq. 8).

    Accuracy is the members' mean UAS, or with ``summed`` their sum. No two members share a
    value in ``groups``. A ``metric`` of None gives every set a diversity of 0.
    """

    cdef const Kernels *kernels
    cdef list arrays  # that the pointers lead into
    # A head fits 16 bits, so a vector compares as many heads as it holds counters.
    cdef const int16_t *heads
    cdef const int16_t *gold
    cdef const int32_t *groups
    cdef int metric
    cdef bint summed, abstentions
    cdef Py_ssize_t k, n_parsers, n_words, n_rows
    cdef int64_t visited
    cdef int64_t *correct  # words that each parser has right
    cdef int64_t *counts  # scratch for a histogram
    cdef double *table  # c log c

    # The set under construction.
    cdef Py_ssize_t size
    cdef int64_t *members
    cdef int64_t total_correct
    # Society entropy: row p of `n_rows` is how many members agree with parser p at each word.
    # Other metrics: the one row is how many members are right.
    cdef uint16_t *agree
    cdef double total_mass  # without abstentions: c log c, summed over words and heads
    cdef double *mass  # with abstentions: the same for each word,
    cdef uint16_t *voters  # and how many members vote on it

    def __cinit__(self, heads, gold, metric, Py_ssize_t k, groups, bint summed):
        self.n_parsers, self.n_words = heads.shape
        if not (1 <= k <= self.n_parsers <= MAX_COUNT and self.n_words == len(gold) > 0):
            raise ValueError("expected 1 <= k <= n_parsers, and one gold head per word")
        self.metric = -1 if metric is None else METRICS.index(metric)
        self.n_rows = self.n_parsers if self.metric == ENTROPY else 1
        self.k, self.summed, self.kernels, self.arrays = k, summed, current_kernels(), [groups]
        self.groups = int32s(groups, self.n_parsers)
        self.heads = <int16_t *>self.keep(np.ascontiguousarray(heads, np.int16))
        self.gold = <int16_t *>self.keep(np.ascontiguousarray(gold, np.int16))
        self.correct = <int64_t *>self.keep(np.empty(self.n_parsers + 2 * k + 1, np.int64))
        self.members = self.correct + self.n_parsers
        self.counts = self.members + k
        self.table = <double *>self.keep(xlogx_table(k))
        self.agree = <uint16_t *>self.keep(np.empty(self.n_rows * self.n_words, np.uint16))
        self.survey()
        if self.abstentions:
            self.mass = <double *>self.keep(np.empty(self.n_words))
            self.voters = <uint16_t *>self.keep(np.empty(self.n_words, np.uint16))

    cdef void *keep(self, cnp.ndarray array) except NULL:
        self.arrays.append(array)
        return cnp.PyArray_DATA(array)

    cdef inline const int16_t *heads_of(self, Py_ssize_t parser) noexcept nogil:
        return self.heads + parser * self.n_words

    cdef inline uint16_t *agreeing(self, Py_ssize_t parser) noexcept nogil:
        return self.agree + parser * self.n_words

    cdef void survey(self) noexcept nogil:
        cdef Py_ssize_t parser, block, word, n = self.n_words
        cdef const int16_t *row
        cdef const int16_t *gold = self.gold
        cdef int16_t signs = 0
        cdef uint16_t right
        for parser in range(self.n_parsers):
            row = self.heads_of(parser)
            self.correct[parser] = 0
            for block in range(n // MAX_COUNT + 1):
                right = 0
                for word in range(block * MAX_COUNT, min(n, (block + 1) * MAX_COUNT)):
                    right += row[word] == gold[word]
                    signs |= row[word]
                self.correct[parser] += right
        self.abstentions = signs < 0 and self.metric == ENTROPY

    cdef void clear(self) noexcept nogil:
        self.size = self.total_correct = 0
        self.total_mass = 0
        memset(self.agree, 0, self.n_rows * self.n_words * sizeof(uint16_t))
        if self.abstentions:
            memset(self.mass, 0, self.n_words * sizeof(double))
            memset(self.voters, 0, self.n_words * sizeof(uint16_t))

    cdef bint allowed(self, Py_ssize_t parser) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.size):
            if self.groups[self.members[i]] == self.groups[parser]:
                return False
        return True

    cdef double accuracy_with(self, Py_ssize_t parser) noexcept nogil:
        cdef double total = <double>(self.total_correct + self.correct[parser]) / self.n_words
        return total if self.summed else total / (self.size + 1)

    cdef inline double gain(self, Py_ssize_t count) noexcept nogil:
        return self.table[count + 1] - self.table[count]

    cdef double mass_added(self, Py_ssize_t parser) noexcept nogil:
        cdef Py_ssize_t count
        cdef double added = 0
        self.kernels.histogram(
            self.agreeing(parser), self.n_words, <int>self.size, self.counts
        )
        for count in range(1, self.size + 1):
            added += self.counts[count] * self.gain(count)
        return added

    cdef double entropy_with(self, Py_ssize_t parser) noexcept nogil:
        cdef Py_ssize_t word, voters = self.size + 1
        cdef double mass, total = 0
        if not self.abstentions:
            mass = (self.total_mass + self.mass_added(parser)) / self.n_words
            return (self.table[voters] - mass) / voters
        for word in range(self.n_words):
            voters, mass = self.voters[word], self.mass[word]
            if self.heads_of(parser)[word] >= 0:
                voters += 1
                mass += self.gain(self.agreeing(parser)[word])
            if voters:
                total += (self.table[voters] - mass) / voters
        return total / self.n_words

    cdef void count_right(self, Py_ssize_t parser, int step) noexcept nogil:
        self.kernels.count_equal(
            self.heads_of(parser), self.gold, self.n_words, step, self.agree
        )

    cdef double diversity_with(self, Py_ssize_t parser) noexcept nogil:
        """The diversity that the set would have with ``parser`` in it."""
        cdef Outcomes sums = Outcomes(0, 0, 0, 0)
        cdef Py_ssize_t right, size = self.size + 1
        if self.metric < 0 or size == 1:
            return 0
        if self.metric == ENTROPY:
            return max(self.entropy_with(parser), 0.0)
        self.count_right(parser, 1)
        self.kernels.histogram(self.agree, self.n_words, <int>size, self.counts)
        self.count_right(parser, -1)
        for right in range(size + 1):
            record(&sums, right, size - right, self.counts[right])
        return outcome_metric(self.metric, &sums, size, size, self.n_words)

    cdef int count_votes(self, Py_ssize_t parser, Py_ssize_t first, int step) except -1 nogil:
        """Count ``parser``'s votes in (``step`` 1) or out (-1), for candidates from ``first``."""
        cdef Py_ssize_t other, word
        cdef const int16_t *row = self.heads_of(parser)
        self.total_correct += step * self.correct[parser]
        if self.metric != ENTROPY:
            self.count_right(parser, step)
            return 0
        if self.abstentions:
            for word in range(self.n_words):
                if row[word] >= 0:
                    self.voters[word] += step
                    self.mass[word] += step * self.gain(self.agreeing(parser)[word])
        for other in range(first, self.n_parsers):
            if other != parser:
                self.kernels.count_equal(
                    self.heads_of(other), row, self.n_words, step, self.agreeing(other)
                )
        return poll(&self.visited, (self.n_parsers - first) * self.n_words)

    cdef int push(self, Py_ssize_t parser, Py_ssize_t first) except -1 nogil:
        if self.metric == ENTROPY and not self.abstentions:
            self.total_mass += self.mass_added(parser)
        self.members[self.size] = parser
        self.size += 1
        return self.count_votes(parser, first, 1)

    def forward(self, double alpha, among=None):
        """Add the best parser, ``k`` times (Eqs. 11 and 12), choosing ``among`` some or all.

        Returns each step's new member, accuracy and diversity.
        """
        cdef Py_ssize_t i, parser, best
        cdef Py_ssize_t n_candidates = self.n_parsers if among is None else len(among)
        cdef const int64_t *candidates = int64s(among, n_candidates)
        cdef double accuracy, diversity, top, top_accuracy = 0, top_diversity = 0
        if among is not None and not 0 <= np.min(among) <= np.max(among) < self.n_parsers:
            raise ValueError("expected indices of parsers")
        steps = []
        self.clear()
        while len(steps) < self.k:
            best, top = -1, -INFINITY
            with nogil:
                for i in range(n_candidates):
                    parser = candidates[i] if candidates else i
                    if not self.allowed(parser):
                        continue
                    accuracy = self.accuracy_with(parser)
                    diversity = self.diversity_with(parser)
                    if best < 0 or accuracy + alpha * diversity > top + TIE:
                        best, top = parser, accuracy + alpha * diversity
                        top_accuracy, top_diversity = accuracy, diversity
                    poll(&self.visited, self.n_words)
                if best >= 0 and self.size + 1 < self.k:
                    self.push(best, 0)
            if best < 0:
                raise ValueError("expected at least k groups")
            steps.append((best, top_accuracy, top_diversity))
        return steps

    def exhaustive(self, choices):
        """The best set for each alpha of ``choices``, as rows of ascending indices, in one walk."""
        cdef Py_ssize_t n_alphas = len(choices)
        result = np.full((n_alphas, self.k), -1, np.int64)
        scratch = np.full(n_alphas + self.k, -np.inf)
        cdef const double *alphas = doubles(choices, n_alphas)
        cdef int64_t *best = int64s(result, 0)
        cdef double *top = doubles(scratch, 0)
        cdef double *mass_before = top + n_alphas  # restored, so no rounding piles up
        cdef double accuracy, diversity
        cdef Py_ssize_t a, i, parser = 0
        with nogil:
            self.clear()
            while True:
                if parser > self.n_parsers - (self.k - self.size):
                    if self.size == 0:
                        break
                    self.size -= 1
                    parser = self.members[self.size]
                    self.total_mass = mass_before[self.size]
                    self.count_votes(parser, parser + 1, -1)
                elif not self.allowed(parser):
                    pass
                elif self.size + 1 < self.k:
                    mass_before[self.size] = self.total_mass
                    self.push(parser, parser + 1)
                else:
                    accuracy, diversity = self.accuracy_with(parser), self.diversity_with(parser)
                    self.members[self.size] = parser
                    for a in range(n_alphas):
                        if accuracy + alphas[a] * diversity > top[a] + TIE:
                            top[a] = accuracy + alphas[a] * diversity
                            for i in range(self.k):
                                best[a * self.k + i] = self.members[i]
                poll(&self.visited, self.n_words)
                parser += 1
        return result
