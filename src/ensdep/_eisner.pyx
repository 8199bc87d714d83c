"""The best projective tree. The recurrence is in _simd/recurrences.h."""

from ._core cimport CHART, NO_MEMORY, OK, UNSETTLED, RealKernels, eisner_bytes, reserve
from ._decode cimport decode_batch
from ._scores cimport uses_score_below
from ._trees cimport MANY_ROOTS, has_crossing, shape_faults


cdef int decode_eisner(
    const Sentence* sentence, double limit, Workspace* workspace, int32_t* heads
) noexcept nogil:
    cdef const RealKernels* kernels = &workspace.kernels.real[sentence.is_double]
    cdef int n_words = sentence.n_words, allowed = 0 if sentence.single_root else MANY_ROOTS
    cdef void* scratch = reserve(
        workspace, CHART, eisner_bytes(n_words, 8 if sentence.is_double else 4)
    )
    if not scratch:
        return NO_MEMORY
    cdef int status = kernels.best_heads(
        sentence.scores, sentence.stride, n_words, limit, True, heads
    )
    if status == UNSETTLED or status == OK and (
        has_crossing(heads, n_words, <int32_t*>scratch)
        or shape_faults(heads, n_words, <int32_t*>scratch) & ~allowed
    ):
        status = kernels.eisner(
            sentence.scores, sentence.stride, n_words, sentence.single_root, scratch,
            &workspace.pulse, heads,
        )
        if status == OK and uses_score_below(sentence, heads, -limit):
            return UNSETTLED
    return status


def eisner(scores, lengths=None, *, single_root=True, fixed=None, threads=1):
    """Return the best projective tree, in O(n³) time.

    Parameters
    ----------
    scores : array or tensor, (n+1, n+1) or (batch, L+1, L+1)
        ``scores[dependent, head]``, with ROOT at index 0. Higher is better and ``-inf`` forbids
        an arc. Row 0, the diagonal and padding are never used.
    lengths : integers, (batch,), optional
        Words in each sentence, without ROOT.
    single_root : bool
        Whether exactly one word attaches to ROOT.
    fixed : integers shaped like the result, optional
        Heads that the tree must have, with -1 for a free word.
    threads : int
        Threads that share a batch. The result does not depend on it.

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
    return decode_batch(
        decode_eisner, "projective tree", scores, lengths, single_root, fixed, threads, False
    )
