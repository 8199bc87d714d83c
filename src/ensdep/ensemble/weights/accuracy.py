"""Weights from each parser's accuracy on validation data, overall or by context."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned
from ...errors import InputError, warn
from ..contexts import context_of
from ..correctness import Correctness
from .base import Weights

# A context's accuracy starts from this many votes at the parser's overall accuracy.
_PRIOR_VOTES = 5


def accuracy(correctness: Correctness) -> NDArray[np.float64]:
    if not correctness.correct.any():
        raise InputError("no parser has a single word right; check that gold is for this text")
    judged, correct = correctness
    return np.asarray(correct.sum(axis=1) / np.maximum(judged.sum(axis=1), 1))


def log_odds(correctness: Correctness) -> NDArray[np.float64]:
    """ln(p / (1 - p)) of each accuracy p. Half a vote on each side keeps it finite."""
    right = correctness.correct.sum(axis=1)
    wrong = correctness.judged.sum(axis=1) - right
    if (right <= wrong).all():
        plain = accuracy(correctness)
        warn(
            "no parser is right more than half of the time, so no log-odds is positive; "
            "weighting by accuracy instead"
        )
        return plain
    return np.asarray(np.maximum(np.log((right + 0.5) / (wrong + 0.5)), 0.0))


class ContextWeights(Weights):
    """A vote weighs its parser's accuracy in the vote's context (Surdeanu and Manning, §3.1)."""

    def __init__(self, context: str, aligned: Aligned, correctness: Correctness) -> None:
        super().__init__(context, accuracy(correctness))
        seen = context_of(aligned, context)
        overall = self.per_parser[:, None]
        right = seen.histogram(correctness.correct) + _PRIOR_VOTES * overall
        table = right / (seen.histogram(correctness.judged) + _PRIOR_VOTES)
        self._names: Sequence[str] = seen.names
        self._table = np.hstack([table, overall])  # the last column serves unseen contexts

    def _weigh(self, aligned: Aligned) -> tuple[Aligned, NDArray[np.float64]]:
        columns = context_of(aligned, self.scheme).lookup(self._names)
        columns += np.arange(0, self._table.size, self._table.shape[1])[:, None]
        return aligned, self._table.take(columns)
