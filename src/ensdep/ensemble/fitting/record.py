"""What a fitted ensemble consists of."""

from dataclasses import dataclass, field

from .order import Fingerprint


@dataclass(frozen=True)
class FitReport:
    """How an ensemble fared on its validation set. Scores are fractions."""

    metric: str
    """``las`` or ``uas``."""
    score: float
    """The ensemble's cross-validated score."""
    best_single: str
    """The name of the parser with the best score on the whole validation set."""
    best_single_score: float
    """That score. Being the best of several, it is a little optimistic."""
    sentences: int
    words: int
    folds: int
    candidates: tuple[tuple[str, float], ...]
    """Everything that was tried, with its cross-validated score."""
    ensdep: str
    """The version that fitted the ensemble."""


@dataclass(frozen=True)
class Record:
    """The fields of an `Ensemble`, which its file holds."""

    names: tuple[str, ...]
    """Every parser that was given to `fit`, in order."""
    weights: tuple[float, ...]
    """One a parser; 0 for those left out."""
    weighting: str
    """How the weights were found."""
    decoder: str
    votes: str
    base: int
    """The parser that gives the tokens, the sentences and the other columns."""
    report: FitReport = field(repr=False)
    _fingerprint: Fingerprint = field(repr=False)
