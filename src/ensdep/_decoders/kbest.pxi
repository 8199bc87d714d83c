# The k best trees. The searches are in kbest_projective.pxi and kbest_trees.pxi.

cdef struct RankJob:
    Batch batch
    bint projective, allow_no_tree
    int k
    int64_t* trees
    double* totals
    double* costs  # minus the totals with the masks lowered, which order trees exactly


cdef int rank_task(void* context, Py_ssize_t index, Workspace* workspace) noexcept nogil:
    cdef RankJob* job = <RankJob*>context
    cdef Sentence wide, sentence = sentence_of(&job.batch, index)
    cdef Masks masks
    cdef int word, n_trees = 1
    cdef ptrdiff_t tree, size = sentence.n_words + 1, side = job.batch.first.n_words + 1
    cdef int64_t* trees = job.trees + index * job.k * side
    cdef int64_t* heads
    cdef double* totals = job.totals + index * job.k
    cdef double* costs = job.costs + index * job.k
    workspace.sentence = index
    if should_stop(&workspace.cancellation, 64 + 16 * size * size + job.k * side):
        return INTERRUPTED
    cdef int status = widen(&sentence, workspace, 0, &wide, &masks)
    if status == OK and size > 1:
        status = (rank_projective if job.projective else rank_trees)(
            &wide, job.k, workspace, trees, &n_trees
        )
    if status == NO_TREE and job.allow_no_tree:
        status, n_trees = OK, 0
    # The searches leave no room for padding, so the trees move apart, the last first.
    for tree in range(job.k - 1 if status == OK else -1, -1, -1):
        heads = trees + tree * side
        if tree >= n_trees:
            memset(heads, -1, side * sizeof(int64_t))
            totals[tree], costs[tree] = -INFINITY, INFINITY
            continue
        memmove(heads, trees + tree * size, size * sizeof(int64_t))
        memset(heads + size, 0, (side - size) * sizeof(int64_t))
        for word in range(1, size):
            totals[tree] += score_at(&sentence, word, <int>heads[word])
            costs[tree] -= score_at(&wide, word, <int>heads[word])
    return status


def kbest(
    scores, k, lengths=None, *, projective, single_root=True, fixed=None, threads=1,
    allow_no_tree=False,
):
    """Return each sentence's ``k`` best trees and their totals, best first.

    With ``projective`` this takes O(n³ + k n²) time, and without it O(k n²).

    Parameters
    ----------
    scores, lengths, single_root, fixed, threads, allow_no_tree
        As in :func:`eisner`, whose errors it raises too.
    k : int
        Trees to find for each sentence.
    projective : bool
        Whether arcs may not cross.

    Returns
    -------
    heads : int64 array or tensor, (m, n+1) or (batch, k, L+1)
        ``m`` is less than ``k`` if the scores admit fewer trees. In a batch, the missing trees are
        rows of -1 with a total of ``-inf``.
    totals : float64 array, (m,) or (batch, k), or a tensor with the dtype of :func:`marginals`

    Examples
    --------
    >>> heads, totals = ensdep.kbest([[0, 0, 0], [5, 0, 1], [4, 2, 0]], 3, projective=True)
    >>> heads.tolist(), totals.tolist()
    ([[0, 0, 1], [0, 2, 0]], [7.0, 5.0])
    """
    cdef RankJob job
    cdef Failure failure
    cdef int n_threads = count_threads(threads)
    _arrays = read_batch(&job.batch, scores, lengths, single_root, fixed, False)
    count, side = job.batch.n_sentences, job.batch.first.n_words + 1
    most = min(MAX_KBEST, MAX_KBEST_HEADS // max(count * side, 1))
    if not isinstance(k, numbers.Integral) or not 1 <= k <= most:
        raise InputError(f"k is {k!r}; expected a whole number from 1 to {most}")
    k = int(k)
    heads = np.zeros((count, k, side), np.int64)
    totals, costs = np.zeros((count, k)), np.zeros((count, k))
    job.projective, job.allow_no_tree, job.k = projective, allow_no_tree, k
    job.trees, job.totals, job.costs = int64s(heads, 0), doubles(totals, 0), doubles(costs, 0)
    n_threads = useful_threads(&job.batch, n_threads, 1 + job.k, 0.02 * job.projective)
    if run_tasks(rank_task, &job, count, n_threads, &failure) != OK:
        raise_failure(&job.batch, &failure, "projective tree" if projective else "tree", "")
    # The search ranks by differences, which can round otherwise than the totals do.
    order = np.argsort(costs, kind="stable")
    if job.batch.batched:
        ranked = np.arange(count)[:, None], order
    else:
        ranked = 0, order[0, :np.count_nonzero(heads[0, :, 0] == 0)]
    heads, totals = heads[ranked], totals[ranked]
    if is_tensor(scores) and not job.batch.first.is_double:
        totals = totals.astype(np.float32)
    return like(heads, scores), like(totals, scores)
