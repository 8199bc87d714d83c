"""Weights from each parser's accuracy on validation data, overall or by context."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned
from ...errors import InputError, InputWarning
from ..contexts import context_of
from ..marks import Marks
from .base import Weights

# A context's accuracy starts from this many votes at the parser's overall accuracy.
_PRIOR_VOTES = 5


def accuracy(marks: Marks) -> NDArray[np.float64]:
    if not marks.correct.any():
        raise InputError("no parser has a single word right; check that gold is for this text")
    return np.asarray(marks.correct.sum(axis=1) / np.maximum(marks.judged.sum(axis=1), 1))


def log_odds(marks: Marks) -> NDArray[np.float64]:
    """ln(p / (1 - p)) of each accuracy p. Half a vote on each side keeps it finite."""
    right = marks.correct.sum(axis=1)
    wrong = marks.judged.sum(axis=1) - right
    if (right <= wrong).all():
        plain = accuracy(marks)
        warnings.warn(
            "no parser is right more than half of the time, so no log-odds is positive; "
            "weighting by accuracy instead",
            InputWarning,
            stacklevel=4,
        )
        return plain
    return np.asarray(np.maximum(np.log((right + 0.5) / (wrong + 0.5)), 0.0))


class ContextWeights(Weights):
    """A vote weighs its parser's accuracy in the vote's context (Surdeanu and Manning, §3.1)."""

    def __init__(self, context: str, aligned: Aligned, marks: Marks) -> None:
        super().__init__(context, accuracy(marks))
        seen = context_of(aligned, context)
        overall = self.per_parser[:, None]
        right = seen.histogram(marks.correct) + _PRIOR_VOTES * overall
        table = right / (seen.histogram(marks.judged) + _PRIOR_VOTES)
        self._names: Sequence[str] = seen.names
        self._table = np.hstack([table, overall])  # the last column serves unseen contexts

    def _weigh(self, aligned: Aligned) -> tuple[Aligned, NDArray[np.float64]]:
        columns = context_of(aligned, self.scheme).lookup(self._names)
        return aligned, np.take_along_axis(self._table, columns, axis=1)
