# The k best projective trees in O(n³ + k n²), from one Eisner chart.
#
# A tree is a list of splits, one for each item met from the top down. Every tree but the best comes
# from exactly one better tree: keep its splits up to some step after its own last change, change
# that one, and take the best splits from there on. The chart gives what such a change loses, and a
# heap holds each found tree's cheapest change that is still untried.

cdef extern from "kernels/kernels.h" nogil:
    enum:
        ENS_RIGHT, ENS_LEFT, ENS_RIGHT_ARC, ENS_LEFT_ARC, ENS_EISNER_PLANES

    ctypedef struct Rule "ens_rule":
        int first, second, lowest, gap

    ctypedef struct Layout "ens_layout":
        pass

    Rule ens_eisner_rule(int plane)
    Layout ens_sentence_layout(int size, int n_planes, int item_size)
    ptrdiff_t ens_at(Layout layout, int plane, ptrdiff_t width, ptrdiff_t start)


cdef enum:
    SENTENCE = -1  # the item whose split is the root word

cdef struct Item:
    int plane, width, start

cdef struct Chart:
    const Sentence* sentence
    const double* cells
    Layout layout
    Item* stack

cdef struct Derivation:
    double total
    int n_kept  # steps up to its own change
    Entry change  # minus the loss, and step << 16 | split


cdef inline double take_split(const Chart* chart, Item item, int split, Item* parts) noexcept nogil:
    """Write the item's two parts, and return their value. Splits count from 0."""
    cdef Rule rule = ens_eisner_rule(item.plane)
    cdef double arc = 0
    if item.plane == SENTENCE:
        parts[0] = Item(ENS_LEFT, split, 0)
        parts[1] = Item(ENS_RIGHT, item.width - split - 1, split)
        arc = score_at(chart.sentence, split + 1, 0)
    else:
        split += rule.lowest
        parts[0] = Item(rule.first, split - rule.gap, item.start)
        parts[1] = Item(rule.second, item.width - split, item.start + split)
    return (
        chart.cells[ens_at(chart.layout, parts[0].plane, parts[0].width, parts[0].start)]
        + chart.cells[ens_at(chart.layout, parts[1].plane, parts[1].width, parts[1].start)]
        + arc
    )


cdef void walk(
    const Chart* chart, Derivation* tree, int16_t* splits, int64_t* heads
) noexcept nogil:
    """Complete the tree from its kept splits, and move its `change` on to the next cheapest."""
    cdef int shift = chart.sentence.single_root, depth = 1, step = 0, split, last
    cdef Entry change, cheapest = Entry(-INFINITY, 0)
    cdef Item item
    cdef Item* parts
    cdef double best, value
    chart.stack[0] = Item(SENTENCE if shift else ENS_RIGHT, chart.sentence.n_words, 0)
    heads[0] = 0
    while depth:
        depth -= 1
        item, parts = chart.stack[depth], chart.stack + depth
        if not item.width:
            continue
        if step >= tree.n_kept:
            best = -INFINITY
            for split in range(item.width):
                value = take_split(chart, item, split, parts)
                if value > best:
                    best, splits[step] = value, split
            for split in range(item.width):
                change = Entry(take_split(chart, item, split, parts) - best, step << 16 | split)
                if split != splits[step] and precedes(tree.change, change):
                    cheapest = change if precedes(change, cheapest) else cheapest
        last = item.start + item.width
        if item.plane == SENTENCE:
            heads[splits[step] + 1] = 0
        elif item.plane == ENS_RIGHT_ARC:
            heads[last + shift] = item.start + shift
        elif item.plane == ENS_LEFT_ARC:
            heads[item.start + shift] = last + shift
        take_split(chart, item, splits[step], parts)
        depth += 2
        step += 1
    tree.change = cheapest


cdef int rank_projective(
    const Sentence* sentence, int k, Workspace* workspace, int64_t* trees, int* n_trees
) noexcept nogil:
    cdef ptrdiff_t side = sentence.n_words + 1, n_steps = 2 * side
    cdef void* scratch = reserve(workspace, CHART, eisner_bytes(sentence.n_words, 8))
    cdef Item* stack = <Item*>reserve(workspace, HEADS, (n_steps + 2) * sizeof(Item))
    cdef Derivation* found = <Derivation*>reserve(
        workspace, INDEX, k * (sizeof(Derivation) + sizeof(Entry) + n_steps * sizeof(int16_t))
    )
    if not scratch or not stack or not found:
        return NO_MEMORY
    cdef int status = workspace.kernels.real[1].eisner(
        sentence.scores, sentence.stride, sentence.n_words, sentence.single_root, INFINITY,
        scratch, &workspace.cancellation, <int32_t*>stack,
    )
    if status != OK:
        return status
    cdef Chart chart
    chart.sentence, chart.cells, chart.stack = sentence, <const double*>scratch, stack
    chart.layout = ens_sentence_layout(<int>side - sentence.single_root, ENS_EISNER_PLANES, 8)
    cdef Entry* heap = <Entry*>(found + k)
    cdef int16_t* splits = <int16_t*>(heap + k)
    cdef Entry untouched = Entry(INFINITY, 0)
    cdef Py_ssize_t n_heap = 0, index, parent = 0, turn, tree
    cdef int step
    found[0].total, found[0].n_kept, found[0].change = 0, 0, untouched
    for index in range(k):
        if index:
            if not n_heap:
                break
            found[index].total = heap[0].score
            parent = heap_pop(heap, &n_heap).key
            step = <int>(found[parent].change.key >> 16)
            found[index].n_kept, found[index].change = step + 1, untouched
            memcpy(splits + index * n_steps, splits + parent * n_steps, step * sizeof(int16_t))
            splits[index * n_steps + step] = found[parent].change.key & 0xFFFF
        for turn in range(2 if index else 1):
            tree = parent if turn else index
            walk(&chart, found + tree, splits + tree * n_steps, trees + tree * side)
            if found[tree].change.score > -INFINITY:
                heap_push(heap, &n_heap, Entry(found[tree].total + found[tree].change.score, tree))
        n_trees[0] = <int>index + 1
        if should_stop(&workspace.cancellation, 16 * side * side):
            return INTERRUPTED
    return OK
