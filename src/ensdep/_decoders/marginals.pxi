# log Z and the marginals. The sums are in libensdep's sums.c.

cdef extern from "core.h" nogil:
    ctypedef struct Summing "ens_summing":
        Batch batch, other
        bint projective, allow_no_tree
        double* values
        void* gradient
        void* other_gradient
        uint8_t* in_other
        int64_t n_samples
        int64_t* samples
        const uint64_t* seeds

    ptrdiff_t plan_sums "ens_plan_sums"(Summing*, int* n_threads)
    int sum_chunk "ens_sum_chunk"(void*, Py_ssize_t, Workspace*) noexcept


cdef object start_sums(
    Summing* job, scores, lengths, projective, single_root, fixed, allow_no_tree
):
    """Return the float64 value of each sentence, as zeros, and what must be kept alive."""
    memset(job, 0, sizeof(Summing))
    kept = read_batch(&job.batch, scores, lengths, single_root, fixed, False)
    cdef cnp.npy_intp n_sentences = job.batch.n_sentences
    values = cnp.PyArray_ZEROS(job.batch.batched, &n_sentences, cnp.NPY_FLOAT64, False)
    job.projective, job.allow_no_tree, job.values = projective, allow_no_tree, doubles(values, 0)
    return values, kept


cdef int run_sums(Task task, Summing* job, Py_ssize_t n_tasks, int n_threads) except -1:
    cdef Failure failure
    if run_tasks(task, job, n_tasks, n_threads, &failure) == OK:
        return 0
    cdef bint in_other = job.in_other and job.in_other[failure.sentence]
    return raise_failure(
        &job.other if in_other else &job.batch, &failure,
        "projective tree" if job.projective else "tree",
        "q_scores, " if in_other else "p_scores, " if job.in_other else "",
    )


cdef tuple sum_trees(
    scores, lengths, projective, single_root, fixed, threads, allow_no_tree, bint with_marginals
):
    """Return log Z as a float64 array, and the marginals or None."""
    cdef Summing job
    cdef int n_threads = count_threads(threads)
    values, _kept = start_sums(&job, scores, lengths, projective, single_root, fixed, allow_no_tree)
    result = zeros_like_scores(&job.batch, &job.gradient) if with_marginals else None
    cdef Py_ssize_t n_tasks = plan_sums(&job, &n_threads)
    run_sums(sum_chunk, &job, n_tasks, n_threads)
    return values, result


cdef object second_order(tuple arguments):
    from .grammars.siblings import SecondOrder

    return SecondOrder(*arguments)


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
            return second_order(
                (scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree)
            ).sums()[1]
        sums = sum_trees(
            scores, lengths, projective, single_root, fixed, threads, allow_no_tree, True
        )
        return result_like(sums[1], scores)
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
            return second_order(
                (scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree)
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
            return second_order(
                (scores, siblings, lengths, fixed, projective, single_root, threads, allow_no_tree)
            ).sums()
        sums = sum_trees(
            scores, lengths, projective, single_root, fixed, threads, allow_no_tree, True
        )
        return values_like(sums[0], scores), result_like(sums[1], scores)
    except CaptureError:
        pass
    return captured(
        "partition_and_marginals", scores, lengths, projective=projective, single_root=single_root,
        fixed=fixed, threads=threads, allow_no_tree=allow_no_tree, siblings=siblings,
    )
