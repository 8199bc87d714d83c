# The k best trees in O(k n²), after Camerini, Fratta and Maffioli (1980).
#
# Each found tree is the best of a class, given by arcs that are required or banned. The MST's
# contraction shows which of its arcs the second best of the class gives up, and at what loss. That
# arc splits the class in two: banning it yields the next tree, and requiring it keeps the old one.

cdef extern from "kernels/kernels.h" nogil:
    ctypedef struct Node "ens_node":
        double chosen, root
        int32_t head, entry, parent, child, sibling

    const double* cycle_row "ens_cycle_row"(void* nodes, int n_words, int node)


cdef struct Constraint:
    const Constraint* rest
    int word, head
    bint required

cdef struct Tree:
    const Constraint* constraints
    int word  # whose arc the next tree of the class gives up

cdef struct Search:
    const Sentence* sentence
    Workspace* workspace
    double* scores  # under the current constraints
    Node* nodes
    int32_t* heads  # a HEAD column, then four tables of the same size


cdef int solve(const Search* search, const Constraint* constraint) noexcept nogil:
    cdef const RealKernels* kernels = &search.workspace.kernels.real[1]
    cdef int head, n_words = search.sentence.n_words
    cdef ptrdiff_t stride = search.sentence.stride
    if should_stop(&search.workspace.cancellation, 16 * n_words * n_words):
        return INTERRUPTED
    memcpy(search.scores, search.sentence.scores, (n_words + 1) * stride * sizeof(double))
    while constraint:
        if constraint.required:
            for head in range(n_words + 1):
                if head != constraint.head:
                    search.scores[constraint.word * stride + head] = -INFINITY
        else:
            search.scores[constraint.word * stride + constraint.head] = -INFINITY
        constraint = constraint.rest
    return kernels.best_heads(
        search.scores, stride, n_words, INFINITY, False, search.heads
    ) or kernels.mst(
        search.scores, stride, n_words, search.sentence.single_root, search.nodes,
        &search.workspace.cancellation, search.heads,
    )


cdef void number_subtrees(
    const int32_t* heads, int n_words, int32_t* enter, int32_t* leave
) noexcept nogil:
    """Number the nodes in preorder: w's subtree is enter[w] <= enter[v] < leave[w]."""
    cdef int32_t* child = leave + n_words + 1
    cdef int32_t* sibling = child + n_words + 1
    cdef int word, node = 0, count = 1
    for word in range(n_words + 1):
        child[word] = 0
    for word in range(1, n_words + 1):
        sibling[word], child[heads[word - 1]] = child[heads[word - 1]], word
    enter[0] = 0
    while node or child[0]:
        word = child[node]
        if word:
            child[node], enter[word] = sibling[word], count
            node = word
            count += 1
        else:
            leave[node] = count
            node = heads[node - 1]


cdef inline double arc_into(const Search* search, int node, int head) noexcept nogil:
    """The best reduced score of an arc from `head`, which lies outside the node."""
    if not head:
        return search.nodes[node].root
    if node < search.sentence.n_words:
        return search.scores[(node + 1) * search.sentence.stride + head]
    return cycle_row(search.nodes, search.sentence.n_words, node)[head - 1]


cdef double runner_up(const Search* search, int* changed) noexcept nogil:
    """The least loss of a change to the tree just solved, and the word whose arc it gives up."""
    cdef const Node* nodes = search.nodes
    cdef int word, head, node, member, other, n_words = search.sentence.n_words
    cdef int32_t* enter = search.heads + n_words + 1
    cdef int32_t* leave = enter + n_words + 1
    cdef double rival, least = INFINITY
    number_subtrees(search.heads, n_words, enter, leave)
    for word in range(1, n_words + 1):
        # Climb to the node that chose this arc, past the same head's arcs to other members.
        node, head, rival = word - 1, search.heads[word - 1], -INFINITY
        while nodes[node].head != head:
            rival -= nodes[node].chosen
            member = nodes[nodes[node].parent].child
            while member >= 0:
                if member != node:
                    rival = max(rival, arc_into(search, member, head) - nodes[member].chosen)
                member = nodes[member].sibling
            node = nodes[node].parent
        for other in range(search.sentence.single_root, n_words + 1):
            if other != head and not enter[word] <= enter[other] < leave[word]:
                rival = max(rival, arc_into(search, node, other))
        if nodes[node].chosen - rival < least:
            least, changed[0] = nodes[node].chosen - rival, word
    return least


cdef Entry next_of_class(
    const Search* search, Tree* tree, const int64_t* heads, int index
) noexcept nogil:
    """The total of the tree that follows `heads` in the class just solved, or -inf."""
    cdef double total = 0
    cdef int word
    tree.word = 0
    for word in range(1, search.sentence.n_words + 1):
        total += score_at(search.sentence, word, <int>heads[word])
        if heads[word] != search.heads[word - 1]:
            tree.word = word  # the solver found an equally good tree
    return Entry(total if tree.word else total - runner_up(search, &tree.word), index)


cdef int rank_trees(
    const Sentence* sentence, int k, Workspace* workspace, int64_t* trees, int* n_trees
) noexcept nogil:
    cdef ptrdiff_t side = sentence.n_words + 1, n_cells = side * sentence.stride
    cdef Node* nodes = <Node*>reserve(workspace, CHART, mst_bytes(sentence.n_words))
    cdef double* scores = <double*>reserve(
        workspace, HEADS, n_cells * sizeof(double) + 5 * side * sizeof(int32_t)
    )
    cdef Entry* heap = <Entry*>reserve(
        workspace, INDEX, k * (sizeof(Entry) + sizeof(Tree) + 2 * sizeof(Constraint))
    )
    if not nodes or not scores or not heap:
        return NO_MEMORY
    cdef Search search = Search(sentence, workspace, scores, nodes, <int32_t*>(scores + n_cells))
    cdef Tree* found = <Tree*>(heap + k)
    cdef Constraint* constraint = <Constraint*>(found + k)
    cdef Py_ssize_t n_heap = 0
    cdef int index, parent = 0, turn, tree, word, status
    cdef Entry entry
    found[0].constraints = NULL
    for index in range(k):
        if index:
            if not n_heap:
                break
            parent = <int>heap_pop(heap, &n_heap).key
            word = found[parent].word
            for turn in range(2):
                constraint[turn] = Constraint(
                    found[parent].constraints, word, <int>trees[parent * side + word], turn
                )
            found[index].constraints, found[parent].constraints = constraint, constraint + 1
            constraint += 2
        for turn in range(2 if index else 1):
            tree = parent if turn else index
            status = solve(&search, found[tree].constraints)
            if status != OK:
                return status
            if not turn:
                for word in range(side):
                    trees[index * side + word] = search.heads[word - 1] if word else 0
            entry = next_of_class(&search, found + tree, trees + tree * side, tree)
            if entry.score > -INFINITY:
                heap_push(heap, &n_heap, entry)
        n_trees[0] = index + 1
    return OK
