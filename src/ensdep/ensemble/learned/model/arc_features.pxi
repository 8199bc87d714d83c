# The features of one candidate arc. Saved models name them, so a name keeps its meaning for good.

cdef enum:  # in the order of `inventory.UPOS`
    VERBS = 1 << 4 | 1 << 16
    CONJUNCTIONS = 1 << 5 | 1 << 14
    PUNCTUATION = 1 << 13

cdef struct Text:
    Forest forest
    # For each word.
    const int32_t* tags  # as in the inventory
    const int32_t* upos  # as in the passage, which knows any set of tags
    const int32_t* forms
    const int32_t* kinds
    const int32_t* endings
    const int32_t* markers
    const int32_t* feats
    const float* frequencies
    const float* certainty
    const float* on_sentence
    const float* on_tag
    const float* on_features
    const double* doubt  # summed over the sentence breaks up to it
    # For each value of FEATS, from -1 on: its case, number, gender and person.
    const int32_t* agreeing[4]
    # For each label, from -2 on.
    const int32_t* relations
    int32_t punctuation
    # For each parser and word.
    const int32_t* errors
    const int64_t* children
    const int64_t* kinds_of_children


cdef inline int reach_of(const Forest* forest, const Arc* arc) noexcept nogil:
    """The distance in six classes, with the sign of the head's side. ROOT has 0."""
    cdef int steps = 0 if arc.head == forest.n_words else arc.head - arc.word
    cdef int size = max(steps, -steps)
    cdef int reach = min(size, 3) + (size >= 5) + (size >= 8) + (size >= 13)
    return reach if steps > 0 else -reach


cdef inline int agreeing_features(const Text* text, const Arc* arc) noexcept nogil:
    """In base 3: whether both ends have each feature, and whether they agree in it."""
    cdef int k, one, other, code = 0
    for k in range(4):
        one, other = text.agreeing[k][text.feats[arc.word]], text.agreeing[k][text.feats[arc.head]]
        code = 3 * code + ((one > 0) & (other > 0)) + ((one > 0) & (one == other))
    return code


cdef inline int kinds_among(const int64_t* kinds, int64_t children) noexcept nogil:
    cdef int k, code = 0
    for k in range(6):
        code |= (children & kinds[k] != 0) << k
    return code


cdef int describe_place(const void* data, Py_ssize_t i, Sheet sheet) noexcept nogil:
    cdef const Text* text = <const Text*>data
    cdef const Arc* arc = &text.forest.arcs[i]
    cdef const Word* words = text.forest.words
    cdef Py_ssize_t word = arc.word, head = arc.head, root = text.forest.n_words
    cdef Py_ssize_t end = word if head == root else head, distance = max(end - word, word - end)
    cdef int32_t first = words[word].first, stop = words[word].stop
    cdef double doubt = text.doubt[max(word, end) + 1] - text.doubt[min(word, end) + 1]
    cdef float before = words[word - 1 if word else root].share
    put(&sheet, "labelled", arc.label >= 0)
    put(&sheet, "certain token", text.certainty[word])
    put(&sheet, "certain head token", text.certainty[head])
    put(&sheet, "head's own share", words[head].share)
    put(&sheet, "neighbours' own share", before + words[word + 1].share)
    put(&sheet, "agreement on the sentence", text.on_sentence[word])
    put(&sheet, "agreement on the tag", text.on_tag[word])
    put(&sheet, "agreement on the head's tag", text.on_tag[head])
    put(&sheet, "agreement on the features", text.on_features[word])
    put(&sheet, "doubtful break within", min(doubt, 1.0))
    put(&sheet, "doubtful sentence", min(text.doubt[stop + 1] - text.doubt[first], 1.0))
    put(&sheet, "root", head == root)
    put(&sheet, "adjacent", distance == 1)
    put(&sheet, "distance", logarithm(1 + min(distance, 30)) / 2)
    put(&sheet, "sentence length", logarithm(min(stop - first, 60)) / 3)
    put(&sheet, "punctuation", arc.label == text.punctuation)
    put(&sheet, "frequency", text.frequencies[word])
    put(&sheet, "head's frequency", text.frequencies[head])
    put_category(&sheet, "relation", text.relations[arc.label])
    put_category(&sheet, "tag", text.tags[word])
    put_category(&sheet, "head's tag", text.tags[head])
    put_category(&sheet, "kind of form", text.kinds[word])
    return sheet.count


cdef int describe_fit(const void* data, Py_ssize_t i, Sheet sheet) noexcept nogil:
    """With the leading arcs of the other words, and then with its source's tree."""
    cdef const Text* text = <const Text*>data
    cdef const Forest* forest = &text.forest
    cdef const Arc* arc = &forest.arcs[i]
    cdef const Word* words = forest.words
    cdef Py_ssize_t j, word = arc.word, head = arc.head, root = forest.n_words, above = head
    cdef bint has_head = head != root, closes_cycle = False
    for _ in range(4):
        above = words[above].head
        closes_cycle |= above == word
    cdef float rival = 0, concentration = 0, repeats = forest.repeats[arc.label]
    j = i
    while j and forest.arcs[j - 1].word == word:
        j -= 1
    while j < forest.size and forest.arcs[j].word == word:
        rival = max(rival, forest.arcs[j].share * (j != i))
        concentration += forest.arcs[j].share * forest.arcs[j].share
        j += 1
    cdef double others = min(max(words[head].dependents - arc.share, 0.0), 5.0)
    put(&sheet, "not proposed", arc.share == 0)
    put(&sheet, "unopposed", arc.share > 0.999)
    put(&sheet, "best rival", rival)
    put(&sheet, "concentration", concentration)
    put(&sheet, "crosses", arc.crosses)
    put(&sheet, "crossing is usual", forest.crossing)
    put(&sheet, "reverses", words[head].head == word)
    put(&sheet, "closes a cycle", closes_cycle)
    put(&sheet, "same label under the head", arc.twins)
    put(&sheet, "label repeats", repeats)
    put(&sheet, "unusual repeat", arc.twins * (repeats < 0.05))
    put(&sheet, "head's other dependents", logarithm(<float>(1 + others)) * has_head)
    put(&sheet, "dependents", logarithm(1 + min(words[word].dependents, <float>5)))

    cdef const Node* tree = tree_of(forest, arc.source)
    cdef Py_ssize_t own = arc.source * (root + 1) + word, top = own - word + head
    cdef bint is_inner = has_head and 0 <= tree[head].head < root
    put(&sheet, "breaks a rule", text.errors[own] > 0)
    put(&sheet, "head breaks a rule", text.errors[top] > 0)
    put(&sheet, "head opens the sentence", has_head & (tree[head].leftmost == words[word].first))
    put(&sheet, "same side", is_inner & ((tree[head].head > head) == (head > word)))
    put(&sheet, "same tag", text.tags[word] == text.tags[head])
    put(&sheet, "same ending", text.endings[word] == text.endings[head])
    put(&sheet, "same marker", text.markers[word] == text.markers[head] >= 0)
    put(&sheet, "verb between", arc.between & VERBS != 0)
    put(&sheet, "conjunction between", arc.between & CONJUNCTIONS != 0)
    put(&sheet, "head's tag between", arc.between >> (text.tags[head] & 31) & 1)
    put_category(&sheet, "head's relation", text.relations[tree[head].label])
    put_category(&sheet, "first tag", text.tags[tree[word].leftmost])
    put_category(&sheet, "agreeing features", agreeing_features(text, arc))
    put_category(&sheet, "function words", kinds_among(text.kinds_of_children, text.children[own]))
    put_category(&sheet, "modifiers", kinds_among(text.kinds_of_children + 6, text.children[own]))
    return sheet.count


cdef int describe_pattern(const void* data, Py_ssize_t i, Sheet sheet) noexcept nogil:
    """What is counted over the text. These are codes, and no features."""
    cdef const Text* text = <const Text*>data
    cdef const Arc* arc = &text.forest.arcs[i]
    cdef const Node* head = &tree_of(&text.forest, arc.source)[arc.head]
    cdef const int64_t* children = text.children + arc.source * (text.forest.n_words + 1)
    cdef uint64_t counted = ~<uint64_t>text.kinds_of_children[12]
    cdef int reach = reach_of(&text.forest, arc), side = (reach > 0) - (reach < 0)
    cdef uint32_t between = arc.between & (VERBS | PUNCTUATION | CONJUNCTIONS)
    between = (between >> 4 | between >> 11) & 63  # closes the gap in those bits
    cdef Py_ssize_t word = arc.word, before = word - 1 if word else text.forest.n_words
    put_category(&sheet, "form", text.forms[word])
    put_category(&sheet, "previous form", text.forms[before])
    put_category(&sheet, "next form", text.forms[word + 1])
    put_category(&sheet, "head's form", text.forms[arc.head])
    put_category(&sheet, "tag", text.upos[word])
    put_category(&sheet, "previous tag", text.upos[before])
    put_category(&sheet, "next tag", text.upos[word + 1])
    put_category(&sheet, "head's tag", text.upos[arc.head])
    put_category(&sheet, "feats", text.feats[word])
    put_category(&sheet, "head's feats", text.feats[arc.head])
    put_category(&sheet, "case", text.agreeing[0][text.feats[word]])
    put_category(&sheet, "marker", text.markers[word])
    put_category(&sheet, "ending", text.endings[word])
    put_category(&sheet, "label", arc.label)
    put_category(&sheet, "reach", reach + 6)
    put_category(&sheet, "side", side)
    put_category(&sheet, "label and side", 3 * arc.label + side + 2)
    put_category(&sheet, "sibling", arc.sibling)
    put_category(&sheet, "between", 2 * between + (arc.between >> (text.tags[arc.head] & 31) & 1))
    put_category(&sheet, "agreement", agreeing_features(text, arc))
    put_category(&sheet, "dependents", (children[arc.word] & counted) * MIX >> 33)
    put_category(&sheet, "head's leading label", text.forest.words[arc.head].label)
    put_category(&sheet, "head's arc", 2 * head.label + 2 + (head.head > arc.head))
    return sheet.count


cdef class ArcTable:
    """All the candidates. Their `n_labels` count the empty one too."""

    cdef Text text
    cdef object memory
    cdef Py_ssize_t n_labels
    cdef readonly object parents, shares, support, around

    def __init__(self, offsets, their_heads, their_labels, arcs, weights, tags, n_labels):
        cdef Forest* forest = &self.text.forest
        self.memory = plant(forest, offsets, their_heads, their_labels, arcs, n_labels)
        self.memory += [tags]
        self.n_labels, self.text.tags = n_labels, int32s(tags, forest.n_words + 1)
        if not -1 <= their_labels.min(initial=0) <= their_labels.max(initial=-1) + 1 < n_labels:
            raise ValueError("a label is out of range")
        cdef const float* weight = floats(weights, forest.n_parsers)
        with nogil:
            weigh_arcs(forest, weight)
            look_between(forest, self.text.tags)
        forest.crossing = np.sqrt(forest.crossing)
        find_twins(forest, n_labels)
        self.find_support()

    cdef int find_support(self) except -1:
        """For each parser and word: the share of its arc, and the mean for the sentence's rest."""
        cdef const Forest* forest = &self.text.forest
        cdef Py_ssize_t i, k, first, stop, n = forest.n_words
        self.parents, self.shares = np.empty(forest.size, np.int64), np.empty(forest.size, "f4")
        both = np.zeros((2, forest.n_parsers, n + 1), np.float32)
        self.support, self.around = both[0].T, both[1].T
        cdef int64_t* parents = int64s(self.parents, 0)
        cdef float* shares = floats(self.shares, 0)
        cdef float* support = floats(both, 0)
        cdef float* around = support + forest.n_parsers * (n + 1)
        cdef const Arc* arc
        cdef float total
        with nogil:
            for i in range(forest.size):
                arc = &forest.arcs[i]
                parents[i], shares[i] = arc.head if arc.head < n else -1, arc.share
                for k in range(forest.n_parsers):
                    support[k * (n + 1) + arc.word] += arc.share * has_pair(
                        &tree_of(forest, k)[arc.word], arc
                    )
            for k in range(forest.n_parsers):
                first = 0
                while first < n:
                    stop, total = max(forest.words[first].stop, first + 1), 0
                    for i in range(first, stop):
                        total += support[i]
                    for i in range(first, stop):
                        around[i] = (total - support[i]) / (stop - first + 1)
                    first = stop
                support, around = support + n + 1, around + n + 1
        return 0

    def attach(self, dict arrays, int32_t punctuation):
        """Take what else the features need, by its name in `Text`."""
        cdef Text* text = &self.text
        cdef Py_ssize_t k, size = text.forest.n_words + 1, n_feats = arrays["agreeing"].shape[1]
        self.memory.append(arrays)
        if not -1 <= arrays["feats"].min() <= arrays["feats"].max() < n_feats - 1:
            raise ValueError("a value of FEATS is out of range")
        text.forms, text.upos = int32s(arrays["forms"], size), int32s(arrays["upos"], size)
        text.kinds, text.endings = int32s(arrays["kinds"], size), int32s(arrays["endings"], size)
        text.markers, text.feats = int32s(arrays["markers"], size), int32s(arrays["feats"], size)
        text.frequencies = floats(arrays["frequencies"], size)
        text.certainty = floats(arrays["certainty"], size)
        text.on_sentence = floats(arrays["on_sentence"], size)
        text.on_tag = floats(arrays["on_tag"], size)
        text.on_features = floats(arrays["on_features"], size)
        text.doubt = doubles(arrays["doubt"], size + 1)
        for k in range(4):
            text.agreeing[k] = int32s(arrays["agreeing"], 4 * n_feats) + k * n_feats + 1
        text.relations = int32s(arrays["relations"], self.n_labels + 1) + 2
        text.errors = int32s(arrays["errors"], text.forest.n_parsers * size)
        text.children = int64s(arrays["children"], text.forest.n_parsers * size)
        text.kinds_of_children = int64s(arrays["kinds_of_children"], 13)
        text.punctuation = punctuation

    def votes(self, rows):
        """``(rows, parsers)``: who votes, and who proposes the head, the label, and both."""
        cdef const Forest* forest = &self.text.forest
        cdef Py_ssize_t i, k, size = len(rows), step = size * forest.n_parsers
        cdef const int64_t* row = indices(rows, size, 0, forest.size)
        result = np.empty((4, forest.n_parsers, size), np.float32)
        cdef float* out = floats(result, 0)
        cdef const Arc* arc
        cdef const Node* node
        with nogil:
            for k in range(forest.n_parsers):
                for i in range(size):
                    arc = &forest.arcs[row[i]]
                    node = &tree_of(forest, k)[arc.word]
                    out[i], out[step + i] = node.head >= 0, node.head == arc.head
                    out[2 * step + i] = (node.head >= 0) & (node.label == arc.label)
                    out[3 * step + i] = has_pair(node, arc)
                out += size
        return result.transpose(0, 2, 1)

    def places(self, rows):
        return described(describe_place, &self.text, rows, self.text.forest.size)

    def fits(self, rows):
        return described(describe_fit, &self.text, rows, self.text.forest.size)

    def patterns(self):
        rows = np.arange(self.text.forest.size, dtype=np.int64)
        return described(describe_pattern, &self.text, rows, len(rows))
