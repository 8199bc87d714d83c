"""The weighting schemes, by name."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._options import check_choice
from ...corpus import Aligned, Corpus, align
from ...errors import InputError
from ..checks import VOTES
from ..marks import mark
from .accuracy import ContextWeights, accuracy, log_odds
from .base import Weights
from .cim import ThresholdWeights, cim
from .consensus import agreement, crh
from .meta import MetaClassifier

__all__ = ["Weights", "estimate_weights"]

_GOLD_FREE: dict[str, Callable[[Aligned], NDArray[np.float64]]] = {
    "uniform": lambda aligned: np.ones(len(aligned.heads)),
    "agreement": agreement,
    "crh": crh,
    "cim": cim,
}
GOLD_FREE = (*_GOLD_FREE, "cim_threshold")
SUPERVISED = ("accuracy", "log_odds", "pos", "label", "arc_length", "sentence_length", "meta")
SCHEMES = (*GOLD_FREE, *SUPERVISED)


def estimate(aligned: Aligned, scheme: str, gold: Corpus | None, votes: str = "heads") -> Weights:
    check_choice("the weighting scheme", scheme, SCHEMES)
    check_choice("votes", votes, VOTES)
    if scheme in _GOLD_FREE:
        return Weights(scheme, _GOLD_FREE[scheme](aligned))
    if scheme == "cim_threshold":
        return ThresholdWeights(aligned)
    if gold is None:
        raise InputError(
            f"the {scheme} weights need gold trees: get them from estimate_weights("
            f"validation_parses, validation_gold, scheme={scheme!r}), or use a scheme that needs "
            "none (agreement, crh, cim)"
        )
    marks = mark(aligned, gold, labelled=votes == "pairs")
    if scheme == "accuracy":
        return Weights(scheme, accuracy(marks))
    if scheme == "log_odds":
        return Weights(scheme, log_odds(marks))
    if scheme == "meta":
        return MetaClassifier(aligned, marks, pairs=votes == "pairs")
    return ContextWeights(scheme, aligned, marks)


def estimate_weights(
    parses: Sequence[Corpus],
    gold: Corpus | None = None,
    *,
    scheme: str = "accuracy",
    votes: str = "heads",
    base: int | Corpus = 0,
) -> Weights:
    """Estimate vote weights on one text, for `aggregate` to use on any other.

    Parameters
    ----------
    parses
        One corpus a parser.
    gold
        The right trees of the same text.
    scheme
        With gold: ``accuracy``, ``log_odds``, accuracy by context (``pos``, ``label``,
        ``arc_length``, ``sentence_length``), or the ``meta`` classifier. Without: ``uniform``,
        ``agreement``, ``crh``, ``cim`` or ``cim_threshold``.
    votes
        With ``"pairs"``, a vote is right only if its label is right too.
    base
        The parse whose words and POS tags are used.

    Examples
    --------
    >>> parses = [Corpus.from_heads([heads]) for heads in ([2, 0, 2, 3], [2, 0, 4, 2])]
    >>> estimate_weights(parses, Corpus.from_heads([[2, 0, 4, 2]]))
    Weights(scheme='accuracy', per_parser=[0.5, 1.0])
    """
    return estimate(align(parses, base=base), scheme, gold, votes)
