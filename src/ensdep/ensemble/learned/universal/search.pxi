# A greedy search. For each error it tries changes to the words that have a part in it, and takes
# the change with the least loss of score for each error removed, if that is within a limit.

cdef enum:
    KEEP_HEAD = 1
    KEEP_LABEL = 2
    NEAR = 12  # punctuation looks so many words to each side for another head
    MAX_EFFORT = 100_000_000  # for one sentence at one limit; it takes thousands of words

cdef struct Edit:
    int32_t word, head, relation
    int32_t analysis  # an index among all the analyses, or -1 for the present one
    int32_t morphology


cdef class Search:
    """Changes `heads`, `relations`, `morphology` and `analysis` in place. See `repair.py`."""

    cdef readonly object open_errors  # of each sentence, on the words that are not wholly kept
    cdef int32_t* n_open
    cdef Rules rules
    cdef list arrays
    cdef Py_ssize_t n_sentences, n_words, n_parsers, first
    cdef const int64_t* offsets
    cdef const uint8_t* kept
    cdef const uint8_t* is_projective
    cdef int32_t* heads
    cdef int32_t* relations
    cdef int32_t* morphology
    cdef int32_t* analysis
    cdef const int64_t* arc_starts
    cdef const int32_t* arc_heads
    cdef const int32_t* arc_relations
    cdef const double* arc_chances
    cdef const int64_t* analysis_starts
    cdef const int32_t* analysis_morphology
    cdef const double* analysis_scores
    cdef const int32_t* their_heads
    cdef const int32_t* their_relations
    cdef int32_t* involved
    cdef int32_t* marks
    cdef double* prices
    cdef Edit* edits
    cdef Edit* best
    cdef int32_t dep, nmod, punct
    cdef double head_alone, best_price
    cdef bint single_root, invents
    cdef int n_errors, n_best
    cdef Tree tree

    def __init__(
        self, Rules rules, offsets, kept, is_projective, state, arcs, analyses, votes, spare,
        double head_alone, bint single_root,
    ):
        cdef Py_ssize_t size = len(kept), room = int(np.diff(offsets).max(initial=0)) + 2
        self.rules, self.head_alone, self.single_root = rules, head_alone, single_root
        self.n_sentences, self.n_words, self.n_parsers = len(offsets) - 1, size, len(votes[0])
        self.dep, self.nmod, self.punct = spare
        scratch = np.zeros((4, room * (sizeof(Edit) // 4)), np.int32)
        nodes, prices = nodes_for(offsets, size), np.zeros(len(offsets))
        self.open_errors = np.zeros(self.n_sentences, np.int32)
        self.n_open = int32s(self.open_errors, self.n_sentences)
        self.arrays = [offsets, kept, is_projective, state, arcs, analyses, votes]
        self.arrays += [scratch, nodes, prices]
        self.offsets, self.kept = int64s(offsets, 1), uint8s(kept, offsets[self.n_sentences])
        self.is_projective = uint8s(is_projective, self.n_sentences)
        self.heads, self.relations = int32s(state[0], size), int32s(state[1], size)
        self.morphology, self.analysis = int32s(state[2], size), int32s(state[3], size)
        self.arc_starts = int64s(arcs[0], size + 1)
        self.arc_heads = int32s(arcs[1], self.arc_starts[size])
        self.arc_relations = int32s(arcs[2], self.arc_starts[size])
        self.arc_chances = doubles(arcs[3], self.arc_starts[size])
        self.analysis_starts = int64s(analyses[0], size + 1)
        self.analysis_morphology = int32s(analyses[1], self.analysis_starts[size])
        self.analysis_scores = doubles(analyses[2], self.analysis_starts[size])
        self.their_heads = int32s(votes[0], self.n_parsers * size)
        self.their_relations = int32s(votes[1], self.n_parsers * size)
        self.involved, self.marks = int32s(scratch[0], 0), int32s(scratch[1], 0)
        self.edits, self.best = <Edit*>int32s(scratch[2], 0), <Edit*>int32s(scratch[3], 0)
        self.tree.nodes, self.prices = <Node*>int64s(nodes, 0), doubles(prices, 0)

    def run(self, double limit, Py_ssize_t wanted, bint invents):
        """Remove up to about `wanted` errors at no more than `limit` each, and return how many.

        With `invents`, a word may get an arc that no parser proposes.
        """
        cdef Py_ssize_t s, removed = 0
        with nogil:
            for s in range(self.n_sentences):
                if invents and not self.invents and self.prices[s] < INFINITY:
                    self.prices[s] = 0
            self.invents = invents
            for s in range(self.n_sentences):
                if self.prices[s] <= limit and removed < wanted:
                    removed += self.mend(s, limit)
        return removed

    cdef int mend(self, Py_ssize_t s, double limit) noexcept nogil:
        """Leaves in `prices` the least limit at which it is worth coming back."""
        cdef int word, before
        self.first = self.offsets[s] - 1
        load(
            &self.tree, self.offsets[s], self.offsets[s + 1],
            self.heads, self.relations, self.morphology,
        )
        self.n_errors = before = self.rules.count(&self.tree)
        cdef bint stays_projective = self.is_projective[s] and self.tree.is_projective
        cdef double price = 1e9
        for word in range(1, self.tree.n + 1):
            while self.tree.nodes[word].errors and self.tree.effort < MAX_EFFORT:
                self.best_price = 1e9 if self.invents else limit + 1e-9
                self.find(word, stays_projective)
                if self.best_price <= limit:
                    self.apply()
                self.n_errors = self.rules.count(&self.tree)
                if self.best_price > limit:
                    price = min(price, self.best_price)
                    break
        self.n_open[s] = self.n_errors
        for word in range(1, self.tree.n + 1 if self.n_errors else 0):
            if self.kept[self.first + word] == KEEP_HEAD | KEEP_LABEL:
                self.n_open[s] -= self.tree.nodes[word].errors
        if not self.n_errors or self.tree.effort >= MAX_EFFORT:
            self.prices[s] = INFINITY
        else:
            self.prices[s] = price if self.n_errors == before else 0
        return before - self.n_errors

    cdef void find(self, int word, bint projective) noexcept nogil:
        """Put the cheapest change for a word's errors in `best`."""
        cdef Node* nodes = self.tree.nodes
        cdef int k, parser, child = nodes[word].first_child, count = 1
        cdef const Sets* sets = &self.rules.sets
        cdef int64_t counted = sets.subject | sets.obj | sets.fixed | sets.goeswith
        self.involved[0] = word
        if nodes[word].kinds & (LEAF | OBL):
            self.involved[count] = nodes[word].head
            count += 1
        if nodes[word].culprit:
            self.involved[count] = nodes[word].culprit
            count += 1
        while child and nodes[word].kinds & (SUBJECTS | OBJECTS | GOESWITH_GAP | REL_UPOS):
            if among(counted, nodes[child].relation):
                self.involved[count] = child
                count += 1
            child = nodes[child].next_sibling
        for k in range(count):
            if self.tree.effort >= MAX_EFFORT:
                break
            self.change_word(self.involved[k], projective)
            for parser in range(self.n_parsers):
                self.follow(parser, self.involved[k], projective)
            if self.invents:
                self.invent(self.involved[k], projective)

    cdef void change_word(self, int word, bint projective) noexcept nogil:
        """Try each candidate arc with each analysis."""
        cdef Py_ssize_t arc, analysis, at = self.first + word
        cdef Py_ssize_t start = self.analysis_starts[at], stop = self.analysis_starts[at + 1]
        for analysis in range(start, max(stop, start + 1)):
            if analysis == stop or analysis == self.analysis[at]:
                analysis = -1
            else:
                self.single(word, self.heads[at], self.relations[at], analysis, projective)
            for arc in range(self.arc_starts[at], self.arc_starts[at + 1]):
                if self.is_new(at, self.arc_heads[arc], self.arc_relations[arc]):
                    self.single(
                        word, self.arc_heads[arc], self.arc_relations[arc], analysis, projective
                    )

    cdef void invent(self, int word, bint projective) noexcept nogil:
        """Try a plainer label, the head's head, and for punctuation any head nearby."""
        cdef Py_ssize_t at = self.first + word
        cdef int step, other, head = self.heads[at], relation = self.relations[at]
        cdef const Sets* sets = &self.rules.sets
        if not head:
            return
        if among(sets.obl, relation):
            self.single(word, head, self.nmod, -1, projective)
        if among(sets.punctuation, self.morphology[at] & TAG):
            self.single(word, head, self.punct, -1, projective)
        self.single(word, self.heads[self.first + head], relation, -1, projective)
        if among(sets.punct, relation) or among(sets.punctuation, self.morphology[at] & TAG):
            for step in range(2, 2 * NEAR + 2):
                other = word + (step // 2 if step % 2 else -(step // 2))
                if 0 < other <= self.tree.n:
                    self.single(word, other, self.punct, -1, projective)
        self.single(word, head, self.dep, -1, projective)

    cdef void follow(self, int parser, int word, bint projective) noexcept nogil:
        """Try a parser's arcs for a word, and for the differing words that are linked to it.

        One arc alone often cannot change: a head and its dependent swap places, or the root moves.
        """
        cdef const int32_t* heads = self.their_heads + parser * self.n_words + self.first
        cdef const int32_t* relations = self.their_relations + parser * self.n_words + self.first
        cdef const int32_t* ours = self.heads + self.first
        cdef int32_t* marks = self.marks  # 1 for a head of a word that changes, 2 for such a word
        cdef int i, count = 0, before = -1
        if heads[word] < 0 or not self.is_new(self.first + word, heads[word], relations[word]):
            return
        for i in range(self.tree.n + 1):
            marks[i] = i == word
        while count > before:
            before = count
            self.tree.effort += self.tree.n
            for i in range(1, self.tree.n + 1):
                if marks[i] == 2 or heads[i] < 0:
                    continue
                if not self.is_new(self.first + i, heads[i], relations[i]):
                    continue
                if marks[i] or marks[heads[i]] or marks[ours[i]]:
                    marks[heads[i]] = max(marks[heads[i]], 1)
                    marks[ours[i]] = max(marks[ours[i]], 1)
                    marks[i] = 2
                    self.edits[count] = Edit(i, heads[i], relations[i], -1, 0)
                    count += 1
        if count > 1:
            self.weigh(count, projective)

    cdef inline bint is_new(self, Py_ssize_t at, int head, int relation) noexcept nogil:
        return head != self.heads[at] or relation != self.relations[at]

    cdef void single(
        self, int word, int head, int relation, Py_ssize_t analysis, bint projective
    ) noexcept nogil:
        if (head == 0) == (self.heads[self.first + word] == 0):
            self.edits[0] = Edit(word, head, relation, <int32_t>analysis, 0)
            self.weigh(1, projective)

    cdef double score(self, Py_ssize_t at, int head, int relation) noexcept nogil:
        cdef Py_ssize_t arc
        cdef double total = 0
        for arc in range(self.arc_starts[at], self.arc_starts[at + 1]):
            if self.arc_heads[arc] == head:
                total += self.arc_chances[arc] * (
                    self.head_alone + (self.arc_relations[arc] == relation)
                )
        return total

    cdef void weigh(self, int count, bint projective) noexcept nogil:
        """Keep the first `count` of `edits` as the best change if they are."""
        cdef Py_ssize_t at
        cdef Edit* edit
        cdef Node* node
        cdef int k, removed, n_roots = 0
        cdef double price, loss = 0
        for k in range(count):
            edit, at = &self.edits[k], self.first + self.edits[k].word
            if edit.head != self.heads[at] and self.kept[at] & KEEP_HEAD:
                return
            if edit.relation != self.relations[at]:
                if self.kept[at] & KEEP_LABEL or not edit.relation:
                    return
            n_roots += (edit.head == 0) - (self.heads[at] == 0)
            loss += self.score(at, self.heads[at], self.relations[at])
            loss -= self.score(at, edit.head, edit.relation)
            edit.morphology = self.morphology[at]
            if edit.analysis >= 0:
                edit.morphology = self.analysis_morphology[edit.analysis]
                loss += self.analysis_scores[self.analysis[at]]
                loss -= self.analysis_scores[edit.analysis]
        if n_roots and self.single_root or max(loss, 0) >= self.best_price * self.n_errors:
            return
        for k in range(count):
            edit, node = &self.edits[k], &self.tree.nodes[self.edits[k].word]
            node.head, node.relation, node.morphology = edit.head, edit.relation, edit.morphology
        removed = self.n_errors - self.rules.count(&self.tree)
        for k in range(count):
            node, at = &self.tree.nodes[self.edits[k].word], self.first + self.edits[k].word
            node.head, node.relation = self.heads[at], self.relations[at]
            node.morphology = self.morphology[at]
        if removed > 0 and self.tree.is_tree and (self.tree.is_projective or not projective):
            price = max(loss, 0) / removed
            if price < self.best_price:
                self.best_price, self.n_best = price, count
                for k in range(count):
                    self.best[k] = self.edits[k]

    cdef void apply(self) noexcept nogil:
        cdef Py_ssize_t k, at
        cdef const Edit* edit
        cdef Node* node
        for k in range(self.n_best):
            edit = &self.best[k]
            at, node = self.first + edit.word, &self.tree.nodes[edit.word]
            node.head = self.heads[at] = edit.head
            node.relation = self.relations[at] = edit.relation
            node.morphology = self.morphology[at] = edit.morphology
            if edit.analysis >= 0:
                self.analysis[at] = edit.analysis
