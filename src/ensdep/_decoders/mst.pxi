# The best tree, projective or not. The contraction is in _simd/mst.h.


cdef int decode_mst(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil:
    cdef const RealKernels* kernels = &workspace.kernels.real[sentence.is_double]
    cdef int word, n_words = sentence.n_words, allowed = 0 if sentence.single_root else MANY_ROOTS
    cdef void* scratch = reserve(workspace, CHART, mst_bytes(n_words))
    if not scratch:
        return NO_MEMORY
    cdef int status = kernels.best_heads(
        sentence.scores, sentence.stride, n_words, limit, False, heads
    )
    if status != OK:
        return status
    if not shape_faults(heads, n_words, <int32_t*>scratch) & ~allowed:
        return OK
    status = kernels.mst(
        sentence.scores, sentence.stride, n_words, sentence.single_root, scratch,
        &workspace.cancellation, heads,
    )
    for word in range(n_words if status == OK else 0):
        if score_at(sentence, word + 1, heads[word]) < -limit:
            return FALL_BACK
    return status


def mst(scores, lengths=None, *, single_root=True, fixed=None, threads=1, allow_no_tree=False):
    """Return the best tree, whose arcs may cross, in O(n²) time.

    Parameters
    ----------
    scores, lengths, single_root, fixed, threads, allow_no_tree
        As in :func:`eisner`, whose errors it raises too.

    Returns
    -------
    int64 array, (n+1,) or (batch, L+1), or a tensor on the device of ``scores``
        Each word's head, as from :func:`eisner`. Among equally good trees, the same input always
        gives the same one.

    Examples
    --------
    >>> scores = [[0, 0, 0, 0], [0, 0, 0, 9], [9, 0, 0, 0], [0, 0, 9, 0]]
    >>> ensdep.mst(scores).tolist()
    [0, 3, 0, 2]
    """
    try:
        return decode_batch(
            Method(decode_mst, NULL, False), "tree", scores, lengths, single_root, fixed, threads,
            allow_no_tree,
        )
    except CaptureError:
        pass
    return captured(
        "mst", scores, lengths, single_root=single_root, fixed=fixed, threads=threads,
        allow_no_tree=allow_no_tree,
    )
