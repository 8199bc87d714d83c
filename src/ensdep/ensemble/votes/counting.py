"""The vote counter on plain arrays, which have a row for each parser and a column for each word.

A negative value abstains. ``weights`` is None, one per parser or one per vote. Equal sums of
weights are found equal in any order, and a parser whose one weight is 0 abstains throughout.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._votes import VoteCounter


def decode_votes(
    heads: ArrayLike,
    offsets: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    decoder: str = "auto",
    ties: str = "leftmost",
    single_root: bool = True,
    threads: int = 1,
    faults: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """The flat HEAD column that the votes decode to. `faults` is as in `VoteCounter.decode`."""
    return VoteCounter(
        heads,
        offsets,
        weights,
        decoder=decoder,
        ties=ties,
        single_root=single_root,
        threads=threads,
    ).decode(faults)


def tally(
    codes: ArrayLike, labels: ArrayLike | None = None, weights: ArrayLike | None = None
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """For each vote, the first parser that cast the same one, and the weight of all that did.

    With `labels`, a vote is a pair of code and label. An abstention gets -1 and 0.

    >>> first, support = tally([[7], [4], [4]])
    >>> first.ravel().tolist(), support.ravel().tolist()
    ([0, 1, 1], [1.0, 2.0, 2.0])
    """
    counter = VoteCounter(codes, None, weights, labels=labels)
    first, support = counter.support()
    if weights is None:
        return first, support
    exact = counter.weights
    if exact.any():
        support *= np.max(weights) / exact.max()
    if len(first) == len(exact):
        return first, support
    voters = np.flatnonzero(exact)
    shape = len(exact), first.shape[1]
    all_first, all_support = np.full(shape, -1, np.int32), np.zeros(shape)
    all_first[voters], all_support[voters] = np.append(voters, -1)[first], support
    return all_first, all_support
