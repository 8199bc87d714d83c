# The errors of one sentence. Its words count from 1, and 0 is ROOT.

cdef enum:  # as `rules.KINDS`
    REL_UPOS = 1
    LEAF = 2
    RIGHT_TO_LEFT = 4
    SUBJECTS = 8
    OBJECTS = 16
    OBL = 32
    GOESWITH_GAP = 64
    PUNCT_IS_NONPROJECTIVE = 128
    PUNCT_CAUSES_NONPROJECTIVE = 256

cdef enum:  # as `rules.Morphology` packs them
    TAG = 31
    NEGATIVE = 1024
    POSSESSIVE = 2048

cdef struct Sets:  # with a bit for each relation, and from `nouns` on for each tag
    int64_t rightward, subject, nominal, clausal, of_possessive, of_punctuation
    int64_t obj, obl, punct, fixed, goeswith, advmod, det
    int64_t nouns, negators, punctuation, proper

cdef struct Node:
    int32_t head, relation, morphology
    int32_t errors, kinds
    int32_t culprit  # a further word that has a part in the errors
    int32_t first_child, next_sibling
    int32_t enter, leave  # the subtree's places in a depth-first walk, if the tree has crossings
    int32_t leftmost, rightmost, size  # of the subtree
    int32_t n_waiting  # children whose subtrees are not yet measured
    int32_t in_order  # the word at this place, when each comes before its head
    int64_t children, repeated

cdef struct Tree:
    Node* nodes
    int n
    bint is_tree, is_projective
    int64_t effort  # about how many nodes have been visited


cdef inline bint among(int64_t members, int code) noexcept nogil:
    return members >> code & 1


cdef inline bint dominates(const Node* upper, const Node* lower) noexcept nogil:
    return upper.enter <= lower.enter < upper.leave


cdef void link(Tree* tree) noexcept nogil:
    """Fill in each word's children and subtree, with no branch on the shape of the tree."""
    cdef Node* nodes = tree.nodes
    cdef Node* node
    cdef Node* head
    cdef int i, n = tree.n, count = 0, done = 0
    cdef bint has_gap = False, has_heads = True
    cdef int64_t bit
    for i in range(n + 1):
        node = &nodes[i]
        node.first_child = node.errors = node.kinds = node.culprit = node.n_waiting = 0
        node.children = node.repeated = 0
        node.leftmost, node.rightmost, node.size = i, i, 1
    for i in range(n, 0, -1):
        if nodes[i].head < 0:
            has_heads = False
            continue
        head, bit = &nodes[nodes[i].head], <int64_t>1 << nodes[i].relation
        nodes[i].next_sibling = head.first_child
        head.first_child = i
        head.n_waiting += 1
        head.repeated |= head.children & bit
        head.children |= bit
    nodes[0].n_waiting += 1
    for i in range(1, n + 1 if has_heads else 0):
        nodes[count].in_order = i
        count += nodes[i].n_waiting == 0
    while done < count:
        node = &nodes[nodes[done].in_order]
        head = &nodes[node.head]
        has_gap |= node.rightmost - node.leftmost + 1 != node.size
        head.leftmost = min(head.leftmost, node.leftmost)
        head.rightmost = max(head.rightmost, node.rightmost)
        head.size += node.size
        head.n_waiting -= 1
        nodes[count].in_order = node.head
        count += head.n_waiting == 0
        done += 1
    tree.is_tree, tree.is_projective = count == n, not has_gap
    if tree.is_tree and has_gap:
        nodes[0].enter, nodes[0].leave = 0, 1
        for i in range(n - 1, -1, -1):
            node = &nodes[nodes[i].in_order]
            node.enter = nodes[node.head].leave
            node.leave = node.enter + 1
            nodes[node.head].leave += node.size


cdef bint is_nonprojective(const Node* nodes, int word) noexcept nogil:
    cdef int i, head = nodes[word].head
    if nodes[head].rightmost - nodes[head].leftmost + 1 == nodes[head].size:
        return False
    for i in range(min(word, head) + 1, max(word, head)):
        if not dominates(&nodes[head], &nodes[i]):
            return True
    return False


cdef int crossed_by(const Node* nodes, int word) noexcept nogil:
    """A word whose arc spans this one, and is non-projective on account of it; or 0."""
    cdef int i, other, head = nodes[word].head
    for i in range(min(word, head) + 1, max(word, head)):
        other = nodes[i].head
        if (other > word if head < word else other < word):
            if not dominates(&nodes[other], &nodes[word]):
                return i
        if not dominates(&nodes[i], &nodes[word]):
            other = nodes[i].first_child
            while other:
                if (other > word if head < word else other < word):
                    return other
                other = nodes[other].next_sibling
    return 0


cdef inline void report(Node* node, int kind) noexcept nogil:
    node.errors += 1
    node.kinds |= kind


cdef class Rules:
    """For each relation, `bad_tags` and `bad_children` have a bit for what it cannot have."""

    cdef Sets sets
    cdef int64_t bad_tags[64]
    cdef int64_t bad_children[64]

    def __init__(self, sets, bad_tags, bad_children):
        self.sets = sets
        for i in range(len(bad_tags)):
            self.bad_tags[i], self.bad_children[i] = bad_tags[i], bad_children[i]

    def check(self, offsets, heads, relations, morphology):
        cdef Py_ssize_t s, i, size = len(heads), n_sentences = len(offsets) - 1
        result = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int64)
        scratch = nodes_for(offsets, size)
        cdef const int64_t* offset = int64s(offsets, n_sentences + 1)
        cdef const int32_t* head = int32s(heads, offset[n_sentences])
        cdef const int32_t* relation = int32s(relations, size)
        cdef const int32_t* packed = int32s(morphology, size)
        cdef int32_t* errors = int32s(result[0], size)
        cdef int32_t* kinds = int32s(result[1], size)
        cdef int64_t* children = int64s(result[2], size)
        cdef Tree tree
        cdef Node* node
        tree.nodes = <Node*>int64s(scratch, 0)
        with nogil:
            for s in range(n_sentences):
                load(&tree, offset[s], offset[s + 1], head, relation, packed)
                self.count(&tree)
                for i in range(offset[s], offset[s + 1]):
                    node = &tree.nodes[i - offset[s] + 1]
                    errors[i], kinds[i], children[i] = node.errors, node.kinds, node.children
        return result

    def count_errors(self, offsets, parents, relations, morphology, Py_ssize_t enough):
        """Stop once there are `enough`. The `parents` count through all the sentences."""
        cdef Py_ssize_t s, i, total = 0, size = len(parents), n_sentences = len(offsets) - 1
        scratch, own_heads = nodes_for(offsets, size), np.empty(size, np.int32)
        cdef const int64_t* offset = int64s(offsets, n_sentences + 1)
        cdef const int64_t* parent = int64s(parents, size)
        cdef const int32_t* relation = int32s(relations, size)
        cdef const int32_t* packed = int32s(morphology, size)
        cdef int32_t* head = int32s(own_heads, size)
        cdef Tree tree
        tree.nodes = <Node*>int64s(scratch, 0)
        with nogil:
            for s in range(n_sentences):
                if total >= enough:
                    break
                for i in range(offset[s], offset[s + 1]):
                    head[i] = <int32_t>(parent[i] + 1 - offset[s] * (parent[i] >= 0))
                load(&tree, offset[s], offset[s + 1], head, relation, packed)
                total += self.count(&tree)
        return total

    cdef int count(self, Tree* tree) noexcept nogil:
        """Link the tree, give each word its errors, and return their sum."""
        cdef const Sets* sets = &self.sets
        cdef Node* nodes = tree.nodes
        cdef Node* node
        cdef int i, tag, total = 0
        link(tree)
        tree.effort += 4 * tree.n
        cdef bint may_cross = tree.is_tree and not tree.is_projective
        for i in range(1, tree.n + 1):
            node = &nodes[i]
            tag = node.morphology >> 5 & TAG or node.morphology & TAG
            if among(self.bad_tags[node.relation], tag):
                if not (among(sets.advmod, node.relation) and node.children & sets.goeswith):
                    report(node, REL_UPOS)
            # Only a whole condition is rare enough to branch on.
            if among(sets.punctuation, tag) & among(~sets.of_punctuation, node.relation):
                report(node, REL_UPOS)
            if (<int64_t>1 << node.relation | node.children) & sets.fixed:
                if among(sets.proper, tag):
                    report(node, REL_UPOS)
            if node.repeated & sets.subject or node.children & sets.subject == sets.subject:
                report(node, SUBJECTS)
            if node.repeated & sets.obj:
                report(node, OBJECTS)
            if node.children & sets.goeswith and self.has_gap(nodes, i):
                report(node, GOESWITH_GAP)
            if node.head > 0:
                self.check_arc(nodes, i, may_cross)
            if may_cross:
                if among(sets.punct, node.relation):
                    if is_nonprojective(nodes, i):
                        report(node, PUNCT_IS_NONPROJECTIVE)
                    tree.effort += max(i - node.head, node.head - i)
                    node.culprit = crossed_by(nodes, i)
                    if node.culprit:
                        report(node, PUNCT_CAUSES_NONPROJECTIVE)
            total += node.errors
        return total

    cdef inline void check_arc(self, Node* nodes, int word, bint may_cross) noexcept nogil:
        cdef const Sets* sets = &self.sets
        cdef Node* node = &nodes[word]
        cdef const Node* head = &nodes[node.head]
        if among(sets.rightward, node.relation) & (word < node.head):
            report(node, RIGHT_TO_LEFT)
        if among(sets.obl, node.relation) & among(sets.nouns, head.morphology & TAG):
            if among(sets.nominal, head.relation) and not head.children & sets.clausal:
                report(node, OBL)
        if not among(self.bad_children[head.relation], node.relation):
            return
        if among(sets.advmod, node.relation) and not among(sets.punct, head.relation):
            if node.morphology & NEGATIVE and among(sets.negators, node.morphology & TAG):
                return
        if among(sets.punct, node.relation) and may_cross and is_nonprojective(nodes, node.head):
            return
        if among(sets.det, head.relation) and head.morphology & POSSESSIVE:
            if among(sets.of_possessive, node.relation):
                return
        report(node, LEAF)

    cdef bint has_gap(self, const Node* nodes, int word) noexcept nogil:
        """Whether the parts that go with a word do not follow it directly."""
        cdef int last = word, child = nodes[word].first_child
        while child:
            if among(self.sets.goeswith, nodes[child].relation):
                last += 1
                if child != last:
                    return True
            child = nodes[child].next_sibling
        return False


cdef nodes_for(offsets, Py_ssize_t n_words):
    """Memory for the nodes of the longest sentence."""
    lengths = np.diff(offsets)
    if offsets[0] < 0 or lengths.min(initial=0) < 0 or offsets[len(lengths)] > n_words:
        raise ValueError("offsets must rise, within the words")
    return np.zeros((int(lengths.max(initial=0)) + 1) * (sizeof(Node) // 8), np.int64)


cdef void load(
    Tree* tree,
    Py_ssize_t start,
    Py_ssize_t stop,
    const int32_t* heads,
    const int32_t* relations,
    const int32_t* morphology,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Node* node
    tree.n, tree.effort = <int>(stop - start), 0
    for i in range(start, stop):
        node = &tree.nodes[i - start + 1]
        node.head = heads[i] if heads[i] <= tree.n else -1
        node.relation, node.morphology = relations[i] & 63, morphology[i]
