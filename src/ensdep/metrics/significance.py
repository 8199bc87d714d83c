"""Whether one parse is really better than another: a randomisation test and a bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from .._options import check_choice, check_whole
from ..corpus import Corpus
from ..corpus.arrays import Int64
from ..errors import InputError
from ..limits import MAX_ROUNDS
from .scores import Counts, evaluate

ALTERNATIVES = ("two-sided", "greater", "less")

_CELLS = 1 << 19  # random numbers drawn at a time


@dataclass(frozen=True)
class Comparison:
    """The outcome of :func:`compare`. Scores are fractions."""

    metric: str
    score_a: float
    score_b: float
    difference: float
    """``score_a - score_b``."""
    p_value: float
    interval: tuple[float, float]
    """The bootstrap's percentile interval for the difference."""
    signature: str
    """The settings, seed and version that reproduce the result."""


def compare(
    system_a: Corpus,
    system_b: Corpus,
    gold: Corpus,
    *,
    metric: str | None = None,
    alternative: str = "two-sided",
    rounds: int = 10_000,
    level: float = 0.95,
    seed: int = 0,
    punctuation: str = "count",
    full_labels: bool = False,
    max_length: int | None = None,
) -> Comparison:
    """Test the difference between two parses, by resampling the gold sentences.

    The p-value is from Bikel's randomisation test; ``alternative="greater"`` asks whether A is
    better. The interval, at ``level``, is from a paired bootstrap. ``metric`` is by default
    ``las`` if all three corpora have labels, and otherwise ``uas``. The last three options are
    those of :func:`evaluate`.

    >>> gold, wrong = Corpus.from_heads([[2, 0]] * 20), Corpus.from_heads([[0, 1]] * 20)
    >>> result = compare(gold, wrong, gold)
    >>> result.difference, result.p_value < 0.001, result.interval
    (1.0, True, (1.0, 1.0))
    """
    check_choice("alternative", alternative, ALTERNATIVES)
    check_whole("rounds", rounds, 1, MAX_ROUNDS)
    check_whole("seed", seed, 0)
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level: expected a fraction between 0 and 1, found {level!r}")
    scores = [
        evaluate(
            system, gold, punctuation=punctuation, full_labels=full_labels, max_length=max_length
        )
        for system in (system_a, system_b)
    ]
    if metric is None:
        metric = "las" if all(each.las is not None for each in scores) else "uas"
    a, b = (each.counts(metric) for each in scores)
    if not a.gold.any():
        raise InputError(f"{gold.name or 'gold'} has no words that count, so nothing to compare")
    shuffler, sampler = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(2))
    return Comparison(
        metric,
        a.score,
        b.score,
        a.score - b.score,
        _p_value(a, b, alternative, rounds, shuffler),
        _interval(a, b, level, rounds, sampler),
        f"metric:{metric}|alternative:{alternative}|rounds:{rounds}|level:{level}|seed:{seed}|"
        f"{scores[0].signature}",
    )


# Sentences with equal counts are interchangeable. So both tests draw how many of each kind are
# swapped or sampled, which costs the same for a million sentences as for a few thousand.
def _kinds(*columns: Int64) -> tuple[Int64, Int64]:
    return np.unique(np.stack(columns, axis=1), axis=0, return_counts=True)


def _batches(rounds: int, n_kinds: int) -> Iterator[int]:
    step = max(_CELLS // n_kinds, 1)
    return (min(step, rounds - done) for done in range(0, rounds, step))


def _p_value(
    a: Counts, b: Counts, alternative: str, rounds: int, random: "np.random.Generator"
) -> float:
    kinds, n_each = _kinds(a.correct - b.correct, a.system - b.system)
    correct_a, correct_b = int(a.correct.sum()), int(b.correct.sum())
    total_a, total_b = int((a.gold + a.system).sum()), int((b.gold + b.system).sum())
    observed = correct_a * total_b - correct_b * total_a
    count = 0
    for size in _batches(rounds, len(kinds)):
        swapped = random.binomial(n_each, 0.5, (size, len(kinds))) @ kinds
        # A difference of two fractions, compared in Python's exact integers: a tie stays a tie.
        correct, total = swapped.T.astype(object)
        new_a, new_b = total_a - total, total_b + total
        left = ((correct_a - correct) * new_b - (correct_b + correct) * new_a) * total_a * total_b
        right = observed * new_a * new_b
        if alternative == "two-sided":
            left, right = abs(left), abs(right)
        count += int(np.count_nonzero(left <= right if alternative == "less" else left >= right))
    return (count + 1) / (rounds + 1)


def _interval(
    a: Counts, b: Counts, level: float, rounds: int, random: "np.random.Generator"
) -> tuple[float, float]:
    total_a, total_b = a.gold + a.system, b.gold + b.system
    # Over one denominator only the difference matters, which leaves far fewer kinds.
    shared = np.minimum(a.correct, b.correct) * np.array_equal(total_a, total_b)
    counts = total_a + total_b > 0
    columns = (a.correct - shared, b.correct - shared, total_a, total_b)
    kinds, n_each = _kinds(*(column[counts] for column in columns))
    differences = []
    for size in _batches(rounds, len(kinds)):
        sums = random.multinomial(n_each.sum(), n_each / n_each.sum(), size) @ kinds
        scores = 2 * sums[:, :2] / np.maximum(sums[:, 2:], 1)
        differences.append(scores[:, 0] - scores[:, 1])
    low, high = np.quantile(np.concatenate(differences), [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
