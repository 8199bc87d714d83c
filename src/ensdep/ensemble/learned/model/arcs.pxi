# The candidate arcs of a passage, and the trees that they come from.
#
# An array over the words has one more entry, for ROOT. One over the parsers has a row for each.

cdef struct Word:
    int32_t first, stop  # of its sentence
    int32_t head, label  # of its leading arc
    float share  # of that arc
    float dependents  # the shares of all the candidates under it

cdef struct Node:  # a word in one parser's tree
    int32_t head, label, leftmost

cdef struct Arc:
    int32_t word, head, label
    int32_t source  # the parser that comes nearest to proposing it
    int32_t sibling  # the label of the nearest dependent between its ends, in that parser's tree
    uint32_t between  # a bit for each UPOS between its ends
    float share
    float twins  # the shares of the other candidates with its head and label
    bint crosses  # one of the leading arcs

cdef struct Forest:
    Py_ssize_t size, n_words, n_parsers
    Word* words
    Node* nodes
    Arc* arcs
    float* repeats  # for each label: how often it stands twice under a head
    float crossing  # the root of the rate of crossing arcs


cdef inline Node* tree_of(const Forest* forest, Py_ssize_t parser) noexcept nogil:
    return forest.nodes + parser * (forest.n_words + 1)


cdef inline bint has_pair(const Node* node, const Arc* arc) noexcept nogil:
    return (node.head == arc.head) & ((node.label == arc.label) | (node.label < 0))


cdef void weigh_arcs(Forest* forest, const float* weights) noexcept nogil:
    """Give each arc its share of the vote and its source, and each word its leading arc."""
    cdef Py_ssize_t i, k
    cdef Arc* arc
    cdef const Node* node
    cdef float total, on_pair, on_head, fit, best_fit, merit, best = 0
    for i in range(forest.size):
        arc = &forest.arcs[i]
        total, on_pair, on_head, best_fit = 0, 0, 0, -1
        for k in range(forest.n_parsers):
            node = &tree_of(forest, k)[arc.word]
            total += weights[k] * (node.head >= 0)
            on_pair += weights[k] * has_pair(node, arc)
            on_head += weights[k] * (node.head == arc.head)
            fit = (has_pair(node, arc) + (node.head == arc.head)) * (<float>128 + weights[k])
            if fit > best_fit:
                arc.source, best_fit = <int32_t>k, fit
        arc.share = on_pair / (total + TINY)
        merit = arc.share + on_head / (total + TINY) / 4
        forest.words[arc.head].dependents += arc.share
        if i == 0 or forest.arcs[i - 1].word != arc.word or merit > best:
            forest.words[arc.word].head, forest.words[arc.word].label = arc.head, arc.label
            forest.words[arc.word].share, best = arc.share, merit


cdef void find_leftmost(Node* tree, int32_t n_words) noexcept nogil:
    """The first word under each, even where the heads form no tree."""
    cdef int32_t word, above
    for word in range(n_words):
        above = word
        while above >= 0 and tree[above].leftmost < 0:
            tree[above].leftmost, above = word, tree[above].head


cdef void look_between(Forest* forest, const int32_t* tags) noexcept nogil:
    cdef Py_ssize_t i
    cdef int32_t word, step, low, high
    cdef double crossing = 0, total = 1e-9
    cdef Arc* arc
    cdef const Node* tree
    for i in range(forest.size):
        arc = &forest.arcs[i]
        arc.sibling, total = -2, total + arc.share
        if arc.head == forest.n_words:
            continue
        tree, step = tree_of(forest, arc.source), 1 if arc.word > arc.head else -1
        low, high, word = min(arc.word, arc.head), max(arc.word, arc.head), arc.head + step
        while low < word < high:
            arc.between |= <uint32_t>1 << (tags[word] & 31)
            arc.crosses |= (forest.words[word].head < low) | (forest.words[word].head > high)
            arc.sibling = tree[word].label if tree[word].head == arc.head else arc.sibling
            word += step
        crossing += arc.share * arc.crosses
    forest.crossing = <float>(crossing / total)


cdef int find_twins(Forest* forest, Py_ssize_t n_labels) except -1:
    """Labels count from -1 here."""
    cdef Py_ssize_t i, head, n_heads = 2 * forest.n_words
    links, sums = np.full(n_heads + forest.size, -1, np.int32), np.zeros((3, n_labels))
    cdef int32_t* first = int32s(links, 0)
    cdef int32_t* following = first + n_heads
    cdef double* under = doubles(sums, 0) + 1
    cdef double* repeated = under + n_labels
    cdef double* total = repeated + n_labels
    cdef Arc* arc
    with nogil:
        for i in range(forest.size):
            arc = &forest.arcs[i]
            head = arc.head + (arc.head == forest.n_words) * forest.words[arc.word].first
            following[i], first[head] = first[head], <int32_t>i
        for head in range(n_heads):
            i = first[head]
            while i >= 0:
                under[forest.arcs[i].label] += forest.arcs[i].share
                i = following[i]
            i = first[head]
            while i >= 0:
                arc = &forest.arcs[i]
                arc.twins = <float>min(max(under[arc.label] - arc.share, 0.0), 1.0)
                repeated[arc.label] += arc.share * (arc.twins > 0.8)
                total[arc.label] += arc.share
                i = following[i]
            i = first[head]
            while i >= 0:
                under[forest.arcs[i].label], i = 0, following[i]
        for i in range(-1, n_labels - 1):
            forest.repeats[i] = <float>(repeated[i] / (total[i] + 1))
    return 0


cdef plant(Forest* forest, offsets, their_heads, their_labels, arcs, Py_ssize_t n_labels):
    """Fill a forest from HEAD columns, and return the arrays that hold it."""
    cdef Py_ssize_t i, k, s, size = len(arcs.words), n_sentences = len(offsets) - 1
    cdef Py_ssize_t n_parsers = len(their_heads), n = their_heads.shape[1]
    memory = [
        np.zeros(count // 4, np.int32)
        for count in (
            (n + 1) * sizeof(Word),
            (n + 1) * n_parsers * sizeof(Node),
            size * sizeof(Arc),
            n_labels * sizeof(float),
        )
    ]
    forest.size, forest.n_words, forest.n_parsers = size, n, n_parsers
    forest.words, forest.nodes = <Word*>int32s(memory[0], 0), <Node*>int32s(memory[1], 0)
    forest.arcs, forest.repeats = <Arc*>int32s(memory[2], 0), <float*>int32s(memory[3], 0) + 1
    cdef const int64_t* offset = indices(offsets, n_sentences + 1, 0, n + 1)
    cdef const int32_t* their_head = int32s(their_heads, n_parsers * n)
    cdef const int32_t* their_label = int32s(their_labels, n_parsers * n)
    cdef const int64_t* word = indices(arcs.words, size, 0, n)
    cdef const int32_t* head = int32s(arcs.heads, size)
    cdef const int32_t* label = int32s(arcs.relations, size)
    cdef bint is_sound = True
    cdef Node* tree
    with nogil:
        for s in range(n_sentences):
            for i in range(offset[s], offset[s + 1]):
                forest.words[i] = Word(offset[s], offset[s + 1], n, -2, 1, 0)
        forest.words[n] = Word(0, 0, n, -2, 1, 0)
        for k in range(n_parsers):
            tree = tree_of(forest, k)
            for i in range(n):
                tree[i] = Node(parent_of(forest, i, their_head[i]), their_label[i], -1)
            tree[n] = Node(-1, -2, 0)
            find_leftmost(tree, <int32_t>n)
            their_head, their_label = their_head + n, their_label + n
        for i in range(size):
            forest.arcs[i].word, forest.arcs[i].label = <int32_t>word[i], label[i]
            forest.arcs[i].head = parent_of(forest, word[i], head[i])
            is_sound &= (forest.arcs[i].head >= 0) & (-1 <= label[i] < n_labels - 1)
    if not is_sound:
        raise ValueError("a candidate's head or label is out of range")
    return memory


cdef inline int32_t parent_of(const Forest* forest, Py_ssize_t word, int32_t head) noexcept nogil:
    """A HEAD as an index among all the words, or -1 for none."""
    cdef const Word* own = &forest.words[word]
    if head < 0 or head > own.stop - own.first:
        return -1
    return own.first + head - 1 if head else <int32_t>forest.n_words
