# The best tree, projective or not. The search is in libensdep's mst.c.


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
        return decode_batch(MST_METHOD, scores, lengths, single_root, fixed, threads, allow_no_tree)
    except CaptureError:
        pass
    return captured(
        "mst", scores, lengths, single_root=single_root, fixed=fixed, threads=threads,
        allow_no_tree=allow_no_tree,
    )
