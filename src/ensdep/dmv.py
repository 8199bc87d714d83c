"""The dependency model with valence (Klein and Manning 2004): best trees, sums and expected counts.

One word is chosen as the root. Each word then generates its dependents on either side: before each
it decides to go on, and after the last to stop. Its valence on a side is 0 until it has a
dependent there, and 1 from then on. A tree's score is the sum of these steps' log weights, which
need not be normalised.
"""

from __future__ import annotations

from typing import Any, Literal

from numpy.typing import ArrayLike

from ._decoders.grammars import arguments, valence
from ._decoders.grammars.batch import best_trees, log_partitions

__all__ = ["expected_counts", "log_partition", "viterbi"]


def viterbi(
    root: ArrayLike,
    attach: ArrayLike,
    decision: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    siblings: ArrayLike | None = None,
    order: Literal["nearest", "outermost"] = "nearest",
    threads: int = 1,
) -> Any:
    """Return the best projective tree, in O(n³) time.

    Words are counted from 0 in the weights. All arrays have a leading batch axis, or none has.
    ``-inf`` forbids a step.

    Parameters
    ----------
    root : array or tensor, (n,)
        The log weight of each word as the root.
    attach : array or tensor, (n, n, 2)
        ``attach[head, dependent, valence]``. The diagonal is never used.
    decision : array or tensor, (n, 2, 2, 2)
        ``decision[head, direction, valence, action]``. Direction 0 is left and 1 is right.
        Action 0 is go and 1 is stop.
    lengths : integers, (batch,), or booleans shaped like ``root``, optional
        Words in each sentence, or a mask that is True at them. Padding is never used.
    siblings : array or tensor, (n, n, n), optional
        ``siblings[head, dependent, sibling]`` is added when ``sibling`` is the dependent that the
        head generated just before, on the same side. A side's first dependent has none.
    order : {"nearest", "outermost"}
        Which of a side's dependents is generated first, and so has valence 0.
    threads : int
        Threads that share a batch. The result does not depend on it.

    Returns
    -------
    int64 array, (n+1,) or (batch, L+1), or a tensor on the device of ``root``
        Heads as :func:`ensdep.eisner` gives them: words are counted from 1, and 0 is ROOT.

    Raises
    ------
    InputError
        For a wrong shape or dtype, NaN or ``+inf``, and a sentence past ``limits.MAX_DMV_WORDS``,
        or with ``siblings`` past ``limits.MAX_SIBLING_WORDS``.
    NoTreeError
        If ``-inf`` leaves no tree.

    Examples
    --------
    >>> root, attach, decision = np.zeros(3), np.zeros((3, 3, 2)), np.zeros((3, 2, 2, 2))
    >>> decision[1, :, 0, 1] = -5  # the middle word wants a dependent on each side
    >>> ensdep.dmv.viterbi(root, attach, decision).tolist()
    [0, 2, 0, 2]
    """
    batch, _ = valence.read(root, attach, decision, siblings, lengths, order)
    return arguments.as_result(best_trees(batch, threads), batch.batched, root)


def log_partition(
    root: ArrayLike,
    attach: ArrayLike,
    decision: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    siblings: ArrayLike | None = None,
    order: Literal["nearest", "outermost"] = "nearest",
    threads: int = 1,
) -> Any:
    """Return the logarithm of the summed weight of all projective trees.

    With normalised weights, this is the sentence's log probability. For gradients, see
    :func:`ensdep.autograd.dmv_log_partition`.

    Parameters
    ----------
    root, attach, decision, lengths, siblings, order, threads
        As in :func:`viterbi`, which also gives the errors.

    Returns
    -------
    float, or a float64 array for a batch
        For tensors, a tensor with the dtype of the expected counts.

    Examples
    --------
    >>> weights = np.zeros(3), np.zeros((3, 3, 2)), np.zeros((3, 2, 2, 2))
    >>> round(math.exp(ensdep.dmv.log_partition(*weights)))
    7
    """
    batch, _ = valence.read(root, attach, decision, siblings, lengths, order)
    totals = log_partitions(batch, threads)
    return arguments.as_totals(totals, batch.planes.root.dtype, batch.batched, root)


def expected_counts(
    root: ArrayLike,
    attach: ArrayLike,
    decision: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    siblings: ArrayLike | None = None,
    order: Literal["nearest", "outermost"] = "nearest",
    threads: int = 1,
) -> tuple[Any, ...]:
    """Return how often each weight is used, on average over the trees: the E step of EM.

    Parameters
    ----------
    root, attach, decision, lengths, siblings, order, threads
        As in :func:`viterbi`, which also gives the errors.

    Returns
    -------
    tuple of arrays or tensors
        The counts of ``root``, ``attach``, ``decision`` and any ``siblings``, in their shapes.
        They are the gradient of :func:`log_partition`, and 0 wherever a weight is never used.
        They are float32 if no array is wider, and float64 otherwise.

    Examples
    --------
    >>> weights = np.zeros(2), np.zeros((2, 2, 2)), np.zeros((2, 2, 2, 2))
    >>> root, attach, decision = ensdep.dmv.expected_counts(*weights)
    >>> root.round(6).tolist(), attach[0, 1].round(6).tolist()
    ([0.5, 0.5], [0.5, 0.0])
    """
    return valence.sums(root, attach, decision, siblings, lengths, order, threads)[1:]
