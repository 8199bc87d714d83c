"""The best projective tree. The recurrences are in _simd/two_products.h and _simd/recurrences.h.

A sentence whose words' best heads already form a tree needs no chart. Most others take the chart
with two products, and those that are short or tied the one with three. In a float32 batch,
sentences go through either chart in groups, one per lane. The rest go one at a time.
"""

from libc.stdint cimport uint64_t

from ._decoders._core cimport (
    CHART,
    FALL_BACK,
    HEADS,
    INDEX,
    MAX_LANE_WORDS,
    MAX_TRACED_WORDS,
    NO_MEMORY,
    OK,
    TIED,
    Batch,
    Chunk,
    Group,
    Kernels,
    Method,
    RealKernels,
    count_projective_roots,
    decode_batch,
    eisner_bytes,
    group_bytes,
    limit_for,
    reserve,
    sentence_of,
    set_heads,
)

from ._decoders.grammars.siblings import SecondOrder
from ._decoders.tensors import CaptureError, captured

cdef enum:
    MIN_GROUP_WORDS = 3
    MAX_GROUP_SIZE = 16

# Sentences of one length that wait for a group, by their place in the chunk.
cdef struct Queue:
    int count
    int members[MAX_GROUP_SIZE]

cdef struct Grouping:
    Chunk* chunk
    Workspace* workspace
    void* scratch
    int32_t* columns  # a HEAD column for each lane
    Queue* queues  # by length, and then by whether the sentences take two products


cdef inline int try_best_heads(
    const Sentence* sentence, double limit, Workspace* workspace, void* scratch, int32_t* heads
) noexcept nogil:
    """Check the scores. FALL_BACK unless each word has one best head, and they form a tree."""
    cdef int n_words = sentence.n_words, most_roots = 1 if sentence.single_root else n_words
    cdef int word, n_roots = 0
    cdef int status = workspace.kernels.real[sentence.is_double].best_heads(
        sentence.scores, sentence.stride, n_words, limit, True, heads
    )
    if status != OK:
        return status
    for word in range(n_words):
        n_roots += heads[word] == 0
    # Counting the roots is far quicker than the whole test, and often enough.
    if 1 <= n_roots <= most_roots and count_projective_roots(heads, n_words, <int32_t*>scratch):
        return OK
    return FALL_BACK


cdef inline bint suits_two_products(
    const Sentence* sentence, double limit, Workspace* workspace
) noexcept nogil:
    """Short sentences lose more on the way back than they gain. In very long ones, float32 nearly
    always has a tie within its rounding. The answer depends on the sentence alone."""
    if sentence.n_words < 24 or (sentence.n_words > 1024 and not sentence.is_double):
        return False
    return not workspace.kernels.real[sentence.is_double].repeats_scores(
        sentence.scores, sentence.stride, sentence.n_words, limit
    )


cdef inline int use_chart(
    const Sentence* sentence, bint two_products, double limit, Workspace* workspace, void* scratch,
    int32_t* heads,
) noexcept nogil:
    cdef const RealKernels* kernels = &workspace.kernels.real[sentence.is_double]
    cdef int status = TIED
    if two_products:
        status = kernels.two_products(
            sentence.scores, sentence.stride, sentence.n_words, sentence.single_root, limit,
            scratch, &workspace.cancellation, heads,
        )
    if status != TIED:
        return status
    return kernels.eisner(
        sentence.scores, sentence.stride, sentence.n_words, sentence.single_root, limit, scratch,
        &workspace.cancellation, heads,
    )


cdef int decode_eisner(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil:
    cdef void* scratch = reserve(
        workspace, CHART, eisner_bytes(sentence.n_words, 8 if sentence.is_double else 4)
    )
    if not scratch:
        return NO_MEMORY
    cdef int status = try_best_heads(sentence, limit, workspace, scratch, heads)
    if status != FALL_BACK:
        return status
    cdef bint two_products = suits_two_products(sentence, limit, workspace)
    return use_chart(sentence, two_products, limit, workspace, scratch, heads)


cdef void decode_alone(Grouping* grouping, int member, bint two_products) noexcept nogil:
    cdef Sentence sentence = sentence_of(grouping.chunk.batch, grouping.chunk.start + member)
    cdef int status = use_chart(
        &sentence, two_products, limit_for(&sentence), grouping.workspace, grouping.scratch,
        grouping.columns,
    )
    if status == OK:
        set_heads(grouping.chunk, member, grouping.columns, sentence.n_words)


cdef void decode_group(
    Grouping* grouping, const int* members, int count, bint two_products
) noexcept nogil:
    """Decode checked sentences, longest first. Those that tie move on to three products."""
    cdef const Batch* batch = grouping.chunk.batch
    cdef const Kernels* kernels = grouping.workspace.kernels
    cdef Sentence sentence = batch.first
    cdef Group group
    cdef int lane
    group.n_sentences, group.upcoming, group.n_upcoming = count, NULL, 0
    for lane in range(count):
        sentence = sentence_of(batch, grouping.chunk.start + members[lane])
        group.n_words[lane], group.scores[lane] = sentence.n_words, <const float*>sentence.scores
        group.heads[lane] = grouping.columns + lane * MAX_LANE_WORDS
    if sentence.n_words == batch.first.n_words:  # with no padding, the next matrices come next
        group.upcoming = <const char*>sentence.scores + batch.step
        group.n_upcoming = batch.step * min(count, grouping.chunk.count - 1 - members[count - 1])
    cdef uint64_t failed = (kernels.two_products_group if two_products else kernels.eisner_group)(
        &group, sentence.stride, sentence.single_root, limit_for(&sentence), grouping.scratch
    )
    for lane in range(count):
        if not failed >> lane & 1:
            set_heads(grouping.chunk, members[lane], group.heads[lane], group.n_words[lane])
    for lane in range(count if two_products and failed else 0):
        if failed >> lane & 1:
            enqueue(grouping, members[lane], group.n_words[lane], False)


cdef inline void enqueue(
    Grouping* grouping, int member, int n_words, bint two_products
) noexcept nogil:
    cdef Queue* queue = grouping.queues + 2 * n_words + two_products
    if n_words > MAX_TRACED_WORDS and not two_products:
        decode_alone(grouping, member, False)
        return
    queue.members[queue.count] = member
    queue.count += 1
    if queue.count == grouping.workspace.kernels.group_size:
        decode_group(grouping, queue.members, queue.count, two_products)
        queue.count = 0


cdef void decode_leftovers(Grouping* grouping, int longest, bint two_products) noexcept nogil:
    """Group neighbouring lengths wherever that beats taking the sentences one at a time."""
    cdef int[MAX_LANE_WORDS * MAX_GROUP_SIZE] members, lengths
    cdef int n_words, index, count, work, start = 0, end = 0
    cdef int group_size = grouping.workspace.kernels.group_size
    cdef const Queue* queue
    for n_words in range(longest, 0, -1):
        queue = grouping.queues + 2 * n_words + two_products
        for index in range(queue.count):
            members[end], lengths[end] = queue.members[index], n_words
            end += 1
    while start < end:
        count, work, n_words = min(group_size, end - start), 0, lengths[start]
        for index in range(start, start + count):
            work += lengths[index] * lengths[index]
        # A group costs as much as its longest sentence alone would for this share of the lanes.
        if work > (0.45 if n_words <= 64 else 0.75) * group_size * n_words * n_words:
            decode_group(grouping, members + start, count, two_products)
            start += count
        else:
            decode_alone(grouping, members[start], two_products)
            start += 1


cdef void decode_in_groups(Chunk* chunk, Workspace* workspace) noexcept nogil:
    cdef Sentence sentence = chunk.batch.first
    cdef int longest = min(sentence.n_words, <int>MAX_LANE_WORDS), member, status
    cdef double limit = limit_for(&sentence)
    if sentence.is_double or sentence.fixed or 2 * chunk.count < workspace.kernels.group_size:
        return
    cdef Grouping grouping = Grouping(
        chunk,
        workspace,
        reserve(workspace, CHART, max(group_bytes(longest), eisner_bytes(longest, 4))),
        <int32_t*>reserve(workspace, HEADS, MAX_GROUP_SIZE * MAX_LANE_WORDS * sizeof(int32_t)),
        <Queue*>reserve(workspace, INDEX, 2 * (longest + 1) * sizeof(Queue)),
    )
    if not grouping.scratch or not grouping.columns or not grouping.queues:
        return
    for member in range(2 * (longest + 1)):
        grouping.queues[member].count = 0
    for member in range(chunk.count):
        sentence = sentence_of(chunk.batch, chunk.start + member)
        if not MIN_GROUP_WORDS <= sentence.n_words <= longest:
            continue
        status = try_best_heads(&sentence, limit, workspace, grouping.scratch, grouping.columns)
        if status == OK:
            set_heads(chunk, member, grouping.columns, sentence.n_words)
        elif status == FALL_BACK:
            enqueue(
                &grouping, member, sentence.n_words, suits_two_products(&sentence, limit, workspace)
            )
    decode_leftovers(&grouping, longest, True)
    decode_leftovers(&grouping, longest, False)


def eisner(
    scores, lengths=None, *, single_root=True, fixed=None, threads=1, allow_no_tree=False,
    siblings=None,
):
    """Return the best projective tree, in O(n³) time.

    Parameters
    ----------
    scores : array or tensor, (n+1, n+1) or (batch, L+1, L+1), or a list of matrices
        ``scores[dependent, head]``, with ROOT at index 0. Higher is better and ``-inf`` forbids
        an arc. Row 0, the diagonal and padding are never used.
    lengths : integers, (batch,), or booleans, (batch, L+1) or (batch, L), optional
        Words in each sentence, without ROOT, or a mask that is True at them.
    single_root : bool
        Whether exactly one word attaches to ROOT.
    fixed : integers shaped like the result, optional
        Heads that the tree must have, with -1 for a free word.
    threads : int
        Threads that share a batch. The result does not depend on it.
    allow_no_tree : bool
        Whether a sentence without a tree gets a row of -1, in place of the error.
    siblings : array or tensor, (n+1, n+1, n+1) or (batch, L+1, L+1, L+1), or a list, optional
        ``siblings[dependent, head, sibling]`` counts when ``sibling`` is the head's next nearer
        dependent on that side. Ties may then break differently, and a sentence has at most
        ``limits.MAX_SIBLING_WORDS`` words.

    Returns
    -------
    int64 array, (n+1,) or (batch, L+1), or a tensor on the device of ``scores``
        Each word's head, with 0 at position 0 and in padding. Among equally good trees, the
        leftmost root word and then the leftmost split of each span win.

    Raises
    ------
    InputError
        For a wrong shape or dtype, and for NaN or ``+inf`` on an arc.
    NoTreeError
        If ``-inf`` and ``fixed`` leave no tree.

    Examples
    --------
    >>> scores = [[0, 0, 0], [5, 0, 1], [4, 2, 0]]
    >>> ensdep.eisner(scores).tolist()
    [0, 0, 1]
    >>> ensdep.eisner(scores, fixed=[-1, 2, -1]).tolist()
    [0, 2, 0]
    """
    try:
        if siblings is not None:
            return SecondOrder(
                scores, siblings, lengths, fixed, True, single_root, threads, allow_no_tree
            ).best_trees()
        return decode_batch(
            Method(decode_eisner, decode_in_groups, False), "projective tree", scores, lengths,
            single_root, fixed, threads, allow_no_tree,
        )
    except CaptureError:
        pass
    return captured(
        "eisner", scores, lengths, single_root=single_root, fixed=fixed, threads=threads,
        allow_no_tree=allow_no_tree, siblings=siblings,
    )
