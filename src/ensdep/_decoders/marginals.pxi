# Sums over all trees. The kernels are in _simd/sums/.
#
# Ordinary scores are summed in place on plain weights, with short sentences grouped one per lane.
# Whatever that cannot do goes through a checked float64 copy, and log space if need be.

# A lowered mask stays this far below a word's real scores, so its weight still underflows to 0.
cdef double SLACK = 256

cdef enum:
    MAX_SUM_CHUNK = 256
    MAX_SUM_GROUP_WORDS = 56  # a longer group's charts do not fit in a 1 MB cache

cdef enum Progress:
    TO_WIDEN
    UNDERFLOWED  # on plain weights, which need not be tried again
    SUMMED

cdef struct SumJob:
    Batch batch
    Py_ssize_t chunk_size
    bint projective, allow_no_tree
    double* log_partitions
    void* marginals  # in the precision of the scores, or NULL


cdef int total_best_tree(
    const Sentence* sentence, const Sentence* wide, bint projective, Workspace* workspace,
    double* given, double* widened,
) noexcept nogil:
    """The best tree's total in both kinds of scores. Only `given` can overflow."""
    cdef int32_t* heads = <int32_t*>reserve(workspace, HEADS, wide.n_words * sizeof(int32_t))
    cdef double score, vast = 0
    cdef int word
    if not heads:
        return NO_MEMORY
    cdef int status = (<Decoder>decode_eisner if projective else <Decoder>decode_mst)(
        wide, INFINITY, workspace, heads
    )
    given[0] = widened[0] = 0
    for word in range(1, wide.n_words + 1 if status == OK else 0):
        score = score_at(sentence, word, heads[word - 1])
        widened[0] += score_at(wide, word, heads[word - 1])
        if fabs(score) > 65536:  # Masks of both signs cancel before they meet the other scores.
            vast += ldexp(score, -16)
        else:
            given[0] += score
    given[0] += ldexp(vast, 16)
    return status


cdef void write_marginals(SumJob* job, Py_ssize_t index, const Sentence* result) noexcept nogil:
    """Rounding can leave a probability just outside [0, 1], so each row is normalised again."""
    cdef ptrdiff_t start, side = job.batch.first.n_words + 1
    cdef double* row
    cdef double total
    cdef int word, head
    for word in range(1, result.n_words + 1):
        row = <double*>result.scores + word * result.stride
        row[word] = total = 0
        for head in range(result.n_words + 1):
            row[head] = row[head] if row[head] > 0 else 0
            total += row[head]
        start = (index * side + word) * side
        if job.batch.first.is_double:
            for head in range(result.n_words + 1):
                (<double*>job.marginals)[start + head] = row[head] / total
        else:
            total = 1 / total
            for head in range(result.n_words + 1):
                (<float*>job.marginals)[start + head] = <float>(row[head] * total)


cdef int sum_widened(
    SumJob* job, Py_ssize_t index, bint underflowed, Workspace* workspace
) noexcept nogil:
    cdef Sentence wide, sentence = sentence_of(&job.batch, index)
    cdef Masks masks
    cdef int n_words = sentence.n_words
    cdef double* log_partition = job.log_partitions + index
    cdef SumKernel kernel = workspace.kernels.matrix_tree
    cdef size_t size = matrix_tree_bytes(n_words)
    workspace.sentence = index
    if job.projective:
        kernel, size = workspace.kernels.inside_outside, inside_outside_bytes(n_words)
    if underflowed:
        kernel = workspace.kernels.log_sums[job.projective]
    if should_stop(&workspace.cancellation, 64 + 16 * n_words * n_words):
        return INTERRUPTED
    cdef int status = widen(&sentence, workspace, SLACK, &wide, &masks)
    # Widening changes the totals of all likely trees alike, and so as it does the best tree's.
    cdef bint is_changed = status == OK and (masks.count or masks.scale != 1)
    cdef double given = 0, widened = 0
    if is_changed:
        status = total_best_tree(&sentence, &wide, job.projective, workspace, &given, &widened)
    cdef void* scratch = reserve(workspace, CHART, size)
    if not scratch:
        return NO_MEMORY
    if status == OK:
        status = kernel(
            <double*>wide.scores, n_words, wide.single_root, job.marginals != NULL, scratch,
            &workspace.cancellation, log_partition,
        )
    if status == NO_TREE and job.allow_no_tree:
        log_partition[0] = -INFINITY
        return OK
    if status == OK and is_changed:
        # log Z exceeds the best total by no more than the logarithm of the number of trees.
        log_partition[0] = given + min(
            max(log_partition[0] - widened, 0.0), n_words * log(n_words + 1)
        )
    if status == OK and job.marginals:
        write_marginals(job, index, &wide)
    return status


cdef int sum_plainly(
    SumJob* job, Py_ssize_t start, const int* members, int count, Workspace* workspace,
    Progress* progress,
) noexcept nogil:
    """Sum sentences of a chunk together, longest first, and mark how far each got."""
    cdef Sentence sentence = job.batch.first
    cdef ptrdiff_t side = sentence.n_words + 1, size = side * side * (4 << sentence.is_double)
    cdef SumGroup group
    cdef int lane
    group.n_sentences, group.stride, group.marginal_stride = count, sentence.stride, side
    group.is_double, group.single_root = sentence.is_double, sentence.single_root
    group.projective, group.limit = job.projective, 65536
    for lane in range(count):
        sentence = sentence_of(&job.batch, start + members[lane])
        group.n_words[lane], group.scores[lane] = sentence.n_words, sentence.scores
        group.marginals[lane] = NULL
        if job.marginals:
            group.marginals[lane] = <char*>job.marginals + (start + members[lane]) * size
    cdef int n_words = group.n_words[0]
    cdef void* scratch = reserve(workspace, CHART, plain_sum_bytes(n_words, job.projective, count))
    if not scratch:
        return NO_MEMORY
    if should_stop(&workspace.cancellation, count * (64 + 16 * n_words * n_words)):
        return INTERRUPTED
    cdef int status = workspace.kernels.plain_sums(&group, scratch, &workspace.cancellation)
    for lane in range(count if status == OK else 0):
        if not group.failed >> lane & 1:
            job.log_partitions[start + members[lane]] = group.log_partitions[lane]
            progress[members[lane]] = SUMMED
        elif group.log_partitions[lane] == group.log_partitions[lane]:
            progress[members[lane]] = UNDERFLOWED
    return status


cdef void sort_longest_first(const int* lengths, int count, int* members) noexcept nogil:
    """By counting. Sentences too long for a group come first, in any order."""
    cdef int[MAX_SUM_GROUP_WORDS + 3] places
    cdef int member, rank
    if count == 1:
        members[0] = 0
        return
    memset(places, 0, sizeof(places))
    for member in range(count):
        places[max(MAX_SUM_GROUP_WORDS + 1 - lengths[member], 0) + 1] += 1
    for rank in range(MAX_SUM_GROUP_WORDS + 1):
        places[rank + 1] += places[rank]
    for member in range(count):
        rank = max(MAX_SUM_GROUP_WORDS + 1 - lengths[member], 0)
        members[places[rank]] = member
        places[rank] += 1


cdef int sum_chunk(void* context, Py_ssize_t task, Workspace* workspace) noexcept nogil:
    cdef SumJob* job = <SumJob*>context
    cdef Py_ssize_t start = task * job.chunk_size
    cdef int count = <int>min(job.chunk_size, job.batch.n_sentences - start)
    cdef int[MAX_SUM_CHUNK] lengths, members
    cdef Progress[MAX_SUM_CHUNK] progress
    cdef int member, size, work, n_words, first = 0, end = 0, status = OK
    cdef int group_size = workspace.kernels.sum_group_size
    cdef Sentence sentence
    for member in range(count):
        sentence = sentence_of(&job.batch, start + member)
        lengths[member] = 0 if fixes_a_head(&sentence) else sentence.n_words
        progress[member] = TO_WIDEN if sentence.n_words else SUMMED
        end += lengths[member] > 0
    sort_longest_first(lengths, count, members)
    while first < end and status == OK:
        size, work, n_words = min(group_size, end - first), 0, lengths[members[first]]
        for member in range(first, first + size):
            work += lengths[members[member]] * lengths[members[member]]
        # A group costs about as much as its longest sentence alone would for half of the lanes.
        if n_words > MAX_SUM_GROUP_WORDS or 2 * work <= group_size * n_words * n_words:
            size = 1
        status = sum_plainly(job, start, members + first, size, workspace, progress)
        first += size
    for member in range(count):
        if status == OK and progress[member] != SUMMED:
            status = sum_widened(job, start + member, progress[member] == UNDERFLOWED, workspace)
    return status


cdef int sum_sentence(
    const Sentence* sentence, bint projective, Workspace* workspace, double* log_partition,
    void* marginals,
) noexcept nogil:
    cdef size_t side = sentence.n_words + 1
    cdef SumJob job
    memset(&job, 0, sizeof(job))
    job.batch.first, job.batch.n_sentences, job.chunk_size = sentence[0], 1, 1
    job.projective, job.log_partitions, job.marginals = projective, log_partition, marginals
    log_partition[0] = 0
    if marginals:
        memset(marginals, 0, side * side * (4 << sentence.is_double))
    return sum_chunk(&job, 0, workspace)


cdef tuple sum_trees(
    scores, lengths, projective, single_root, fixed, threads, allow_no_tree, bint with_marginals
):
    """Return log Z as a float64 array, and the marginals or None."""
    cdef SumJob job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    _arrays = read_batch(&job.batch, scores, lengths, single_root, fixed, False)
    cdef cnp.npy_intp n_sentences = job.batch.n_sentences
    log_partitions = cnp.PyArray_ZEROS(job.batch.batched, &n_sentences, cnp.NPY_FLOAT64, False)
    job.projective, job.allow_no_tree = projective, allow_no_tree
    job.log_partitions, job.marginals = doubles(log_partitions, 0), NULL
    result = zeros_like_scores(&job.batch, &job.marginals) if with_marginals else None
    job.chunk_size = n_sentences if n_threads == 1 else n_sentences // (4 * n_threads)
    if job.batch.first.n_words <= 128:
        job.chunk_size = (job.chunk_size // MAX_SUM_LANES + 1) * MAX_SUM_LANES
    job.chunk_size = max(1, min(job.chunk_size, <Py_ssize_t>MAX_SUM_CHUNK))
    cdef Py_ssize_t n_chunks = (n_sentences + job.chunk_size - 1) // job.chunk_size
    if run_tasks(sum_chunk, &job, n_chunks, n_threads, &failure) != OK:
        raise_failure(&job.batch, &failure, "projective tree" if projective else "tree")
    return log_partitions, result


cdef object zeros_like_scores(const Batch* batch, void** data):
    cdef cnp.npy_intp side = batch.first.n_words + 1
    cdef cnp.npy_intp[3] shape = [batch.n_sentences, side, side]
    cdef int dtype = cnp.NPY_FLOAT64 if batch.first.is_double else cnp.NPY_FLOAT32
    result = cnp.PyArray_ZEROS(2 + batch.batched, &shape[not batch.batched], dtype, False)
    data[0] = cnp.PyArray_DATA(result)
    return result


def marginals(
    scores, lengths=None, *, projective, single_root=True, fixed=None, threads=1,
    allow_no_tree=False, siblings=None,
):
    """Return each arc's probability, when a tree's is proportional to exp(its total score).

    Parameters
    ----------
    scores, lengths, single_root, fixed, threads
        As in :func:`eisner`, whose errors it raises too. Only trees with the fixed heads count.
    projective : bool
        Whether to sum over projective trees (inside-outside) or all trees (matrix-tree). Both take
        O(n³) time.
    allow_no_tree : bool
        Whether a sentence without a tree gets zeros, in place of the error.
    siblings : array or tensor, optional
        As in :func:`eisner`, for projective trees only. The result is then a pair: the marginals
        of the arcs, and those of the siblings.

    Returns
    -------
    Array or tensor shaped like ``scores``
        Each word's row sums to 1. Row 0, the diagonal and padding are 0. It is float32 for float32
        or narrower floats, and float64 otherwise. For gradients, see :mod:`ensdep.autograd`.

    Examples
    --------
    >>> ensdep.marginals(np.zeros((3, 3)), projective=True).round(6).tolist()
    [[0.0, 0.0, 0.0], [0.5, 0.0, 0.5], [0.5, 0.5, 0.0]]
    """
    try:
        if siblings is not None:
            return SecondOrder(
                scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree
            ).sums()[1]
        sums = sum_trees(
            scores, lengths, projective, single_root, fixed, threads, allow_no_tree, True
        )
        return sums[1] if cnp.PyArray_CheckExact(scores) else like(sums[1], scores)
    except CaptureError:
        pass
    return captured(
        "marginals", scores, lengths, projective=projective, single_root=single_root, fixed=fixed,
        threads=threads, allow_no_tree=allow_no_tree, siblings=siblings,
    )


def log_partition(
    scores, lengths=None, *, projective, single_root=True, fixed=None, threads=1,
    allow_no_tree=False, siblings=None,
):
    """Return the logarithm of the sum, over all trees, of exp(the tree's total score).

    Parameters
    ----------
    scores, lengths, projective, single_root, fixed, threads, siblings
        As in :func:`marginals`.
    allow_no_tree : bool
        Whether a sentence without a tree gets ``-inf``, in place of the error.

    Returns
    -------
    float, float64 array (batch,), or tensor
        A tensor has the dtype of the marginals.

    Examples
    --------
    >>> round(math.exp(ensdep.log_partition(np.zeros((5, 5)), projective=False)))
    64
    """
    try:
        if siblings is not None:
            return SecondOrder(
                scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree
            ).log_partition()
        sums = sum_trees(
            scores, lengths, projective, single_root, fixed, threads, allow_no_tree, False
        )
        return values_like(sums[0], scores)
    except CaptureError:
        pass
    return captured(
        "log_partition", scores, lengths, projective=projective, single_root=single_root,
        fixed=fixed, threads=threads, allow_no_tree=allow_no_tree, siblings=siblings,
    )


def partition_and_marginals(
    scores, lengths=None, *, projective, single_root=True, fixed=None, threads=1,
    allow_no_tree=False, siblings=None,
):
    """Return :func:`log_partition` and :func:`marginals` from one pass.

    Parameters
    ----------
    scores, lengths, projective, single_root, fixed, threads, allow_no_tree, siblings
        As in those functions.

    Returns
    -------
    log_partition, marginals
        As those functions give them.

    Examples
    --------
    >>> log_z, marginals = ensdep.partition_and_marginals(np.zeros((3, 3)), projective=True)
    >>> round(math.exp(log_z)), marginals[1].round(6).tolist()
    (2, [0.5, 0.0, 0.5])
    """
    try:
        if siblings is not None:
            return SecondOrder(
                scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree
            ).sums()
        sums = sum_trees(
            scores, lengths, projective, single_root, fixed, threads, allow_no_tree, True
        )
        return values_like(sums[0], scores), like(sums[1], scores)
    except CaptureError:
        pass
    return captured(
        "partition_and_marginals", scores, lengths, projective=projective, single_root=single_root,
        fixed=fixed, threads=threads, allow_no_tree=allow_no_tree, siblings=siblings,
    )
