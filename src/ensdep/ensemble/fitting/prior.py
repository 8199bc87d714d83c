"""Which parsers repeat one another, and what each deserves before any weight is fitted.

`answers` is (n_parsers, n_words): a number for each head, or each (head, label) pair.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..selection import overlap

MAX_MEMBERS = 100
"""The logit costs the square of this, and further parsers are weaker than all of these."""

_MAX_DEGRADED = 100


class PriorWeights(NamedTuple):
    """The parsers worth a vote, the most accurate first."""

    members: NDArray[np.intp]
    weights: NDArray[np.float64]
    """Log-odds of accuracy, less the cut. They sum to 1."""
    cut: NDArray[np.float64]
    """The share of its log-odds that a member lost because many others make the same errors."""
    correlation: NDArray[np.float64]
    """For each pair of members, 1 if they make the same errors and 0 if they share none."""


def _merit(correct: NDArray[np.int64], n_words: int) -> NDArray[np.float64]:
    """Log-odds of accuracy, measured from one half, or from lower down in a weak pool."""
    accuracy = (correct + 1) / (n_words + 2)
    floor = min(1 / 2, 2 / 3 * accuracy.max())
    return np.asarray(np.log(accuracy / (1 - accuracy)) - np.log(floor / (1 - floor)))


def find_prior(answers: NDArray[np.int32], gold: NDArray[np.int32]) -> PriorWeights:
    """Set aside the parsers that add nothing, and cap the weight of those that err together."""
    n_words = len(gold)
    correct = np.array([np.count_nonzero(row == gold) for row in answers])
    merit = _merit(correct, n_words)

    # A degraded parser is no member, but stays among the originals to expose its own variants.
    originals: list[int] = []
    members: list[int] = []
    shared = np.zeros((MAX_MEMBERS, MAX_MEMBERS))
    member_places: list[int] = []
    for parser in np.argsort(-correct, kind="stable").tolist():
        if merit[parser] <= 0 or len(members) == MAX_MEMBERS:
            break
        agreed, both_right = overlap(answers, gold, parser, originals)
        same_errors, errors = agreed - both_right, n_words - correct[originals]
        # A copy differs from a better parser on under a twentieth as many words as that gets wrong.
        if np.any(20 * (n_words - agreed) <= errors):
            continue
        # A degraded variant repeats two thirds of a better parser's errors, and spoils three
        # words for each one that it mends.
        mended, spoiled = correct[parser] - both_right, correct[originals] - both_right
        if not np.any((3 * same_errors >= 2 * errors) & (spoiled >= 3 * mended)):
            row = len(members)
            shared[row, :row] = shared[:row, row] = same_errors[member_places]
            shared[row, row] = max(n_words - correct[parser], 1)
            members.append(parser)
            member_places.append(len(originals))
        elif len(originals) - len(members) >= _MAX_DEGRADED:
            continue
        originals.append(parser)

    shared = shared[: len(members), : len(members)]
    correlation = shared**2 / np.outer(shared.diagonal(), shared.diagonal())
    # Parsers that err together outvote better ones, so no such group may outweigh the best's.
    group_size = correlation.sum(axis=1)
    kept = np.minimum(1, group_size[0] / group_size)
    weights = merit[members] * kept
    return PriorWeights(
        np.array(members, dtype=np.intp), weights / weights.sum(), 1 - kept, correlation
    )
