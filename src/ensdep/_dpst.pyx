"""The best tree under phrase scores (Shayegh et al. 2025, Appendix A).

The recurrence is in libensdep's kernels/best/recurrences.h.
"""

from ._decoders._core cimport DPST_METHOD, decode_batch


def dpst(span_scores, lengths=None, *, threads=1, allow_no_tree=False):
    """Return the projective tree whose phrases score most, in O(n³) time.

    A word's phrase is the word with all its descendants, so a tree of n words has n phrases.

    Parameters
    ----------
    span_scores : array or tensor, (n+1, n+1) or (batch, L+1, L+1)
        ``span_scores[b, e]`` scores the phrase ``words[b:e]``, for ``0 <= b < e <= n``. The
        other entries are never used, and ``-inf`` forbids a phrase.
    lengths, threads, allow_no_tree
        As for :func:`eisner`.

    Returns
    -------
    Heads as from :func:`eisner`, with one root. On a tie, including a phrase beats leaving it
    out, and the leftmost head or split wins.

    Examples
    --------
    >>> span_scores = np.zeros((4, 4))
    >>> span_scores[0, 1] = span_scores[0, 2] = 1
    >>> ensdep.dpst(span_scores).tolist()
    [0, 2, 3, 0]
    """
    return decode_batch(DPST_METHOD, span_scores, lengths, True, None, threads, allow_no_tree)
