"""The best projective tree. The choice of chart is in libensdep's eisner.c."""

from ._decoders._core cimport EISNER_METHOD, decode_batch

from ._decoders.tensors import CaptureError, captured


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
    lengths : integers, (batch,), or a mask, (batch, L+1) or (batch, L), optional
        Words in each sentence, without ROOT, or a mask that is True or 1 at them.
    single_root : bool
        Whether exactly one word attaches to ROOT.
    fixed : integers shaped like the result, optional
        Heads that the tree must have, with -1 or -100 for a free word.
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
            from ._decoders.grammars.siblings import SecondOrder

            return SecondOrder(
                scores, siblings, lengths, fixed, True, single_root, threads, allow_no_tree
            ).best_trees()
        return decode_batch(
            EISNER_METHOD, scores, lengths, single_root, fixed, threads, allow_no_tree
        )
    except CaptureError:
        pass
    return captured(
        "eisner", scores, lengths, single_root=single_root, fixed=fixed, threads=threads,
        allow_no_tree=allow_no_tree, siblings=siblings,
    )
