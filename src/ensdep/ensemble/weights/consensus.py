"""Weights with no gold: vote, weigh each parser by its agreement with the vote, and repeat."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned
from ...errors import warn
from ..votes import decode_votes, tally

_MAX_ROUNDS = 20
_WRONG_HEADS = 4

_Counts = NDArray[np.float64]


def _iterate(
    aligned: Aligned,
    reweigh: Callable[[_Counts, _Counts], _Counts],
    decoder: str,
    single_root: bool = True,
) -> NDArray[np.float64]:
    """Alternate the vote and ``reweigh(agreed, disagreed)`` until the vote stays the same."""
    cast = np.count_nonzero(aligned.heads >= 0, axis=1)
    weights, previous = np.ones(len(cast)), None
    for _ in range(_MAX_ROUNDS):
        consensus = decode_votes(
            aligned.rows,
            aligned.offsets,
            weights,
            decoder=decoder,
            single_root=single_root,
            faults=aligned.faults if decoder == "auto" else None,
        )
        if previous is not None and np.array_equal(consensus, previous):
            break
        agreed = np.count_nonzero(aligned.heads == consensus, axis=1)
        # Half a vote on each side keeps a parser that always agrees from weighing infinitely.
        updated = np.maximum(reweigh(agreed + 0.5, cast - agreed + 0.5), 0.0)
        # A parser that outweighs all the others together agrees only with itself from then on.
        if 2 * updated.max() >= updated.sum():
            break
        weights, previous = updated, consensus
    return weights


def agreement(aligned: Aligned, single_root: bool) -> NDArray[np.float64]:
    """The log-odds of each parser's agreement with the ensemble, plus a constant.

    The best weight for a voter whose errors fall evenly on m wrong answers is its log-odds plus
    ln m. A wrong head is one of few plausible ones. A smaller m lets the leader's own votes feed
    its weight until it decides alone.
    """
    return _iterate(
        aligned, lambda right, wrong: np.log(_WRONG_HEADS * right / wrong), "auto", single_root
    )


def crh(aligned: Aligned) -> NDArray[np.float64]:
    """Conflict resolution on heterogeneous data (Li et al. 2014), with the 0-1 loss."""
    cast = np.maximum(np.count_nonzero(aligned.heads >= 0, axis=1), 1)

    def reweigh(_: _Counts, wrong: _Counts) -> _Counts:
        loss = wrong / cast  # a rate, or abstaining would earn weight
        return np.asarray(-np.log(loss / loss.sum()))

    return _iterate(aligned, reweigh, "word")


def warn_of_look_alikes(aligned: Aligned, scheme: str, weights: NDArray[np.float64]) -> None:
    """With no gold, parsers that share their errors look as good as parsers that make none.

    Warns if a minority of the parsers holds most of the weight, at least half as much again as
    equal weights would give them, and they differ from each other less than half as often as from
    the rest.
    """
    order = np.argsort(-weights, kind="stable")
    held = weights[order].cumsum() / weights.sum()
    size = int(np.count_nonzero(held <= 0.5)) + 1
    if not 2 <= size < len(order) / 2 or held[size - 1] < 1.5 * size / len(order):
        return
    heads, few, rest = aligned.heads, order[:size], order[size:]
    cast = heads >= 0
    # How many of the few vote on each word, and for each vote how many of them cast the same.
    voting = np.count_nonzero(cast[few], axis=0)
    alike = tally(heads, None, np.isin(np.arange(len(heads)), few)[:, None] * cast)[1].round()
    within = (voting - alike[few])[cast[few]].sum() / max((voting * (voting - 1)).sum(), 1)
    between = (voting - alike[rest])[cast[rest]].sum() / max((voting * cast[rest]).sum(), 1)
    if 2 * within < between:
        names = ", ".join(aligned.names[parser] for parser in few[:4]) + ", ..." * (size > 4)
        warn(
            f"the {scheme} weights give {held[size - 1]:.0%} of the vote to {size} of the "
            f"{len(order)} parsers ({names}), which agree with each other on {1 - within:.0%} of "
            f"the words and with the rest on {1 - between:.0%}. If they are variants of one "
            "parser, that can be far worse than equal weights: keep one of them, or use gold"
        )
