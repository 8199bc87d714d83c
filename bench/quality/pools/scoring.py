"""Scores of a combined parse."""

from pathlib import Path

import numpy as np
from scipy.stats import rankdata

import ensdep
from ensdep import Corpus
from ensdep.ensemble.learned import scorer


def use_built_in(path: Path) -> None:
    """Let `combine` start from the model in this file."""
    if path != scorer.BUILT_IN:
        if not path.exists():
            raise SystemExit(f"{path} is missing: run bench.quality.train_built_in first")
        scorer.BUILT_IN = path
        scorer.built_in_scorers.cache_clear()


def are_right(parse: Corpus, gold: Corpus) -> np.ndarray:
    """For each word of the parse, whether it counts toward LAS."""
    aligned = ensdep.align([parse, gold], warn=False)
    universal = np.array([name.partition(":")[0] for name in (*aligned.label_names, "")])
    return np.equal(*aligned.heads) & np.equal(*universal[aligned.labels])


def confidence_of(parse: Corpus, gold: Corpus) -> tuple[float, float]:
    """The AUC for finding wrong words, and the calibration error over ten bins of equal width."""
    right, confidence = are_right(parse, gold), parse.confidence
    n_right = right.sum()
    wins = rankdata(confidence)[right].sum() - n_right * (n_right + 1) / 2
    excess = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    return wins / (n_right * (len(right) - n_right)), np.abs(excess).sum() / len(right)
