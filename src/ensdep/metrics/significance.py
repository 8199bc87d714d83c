"""Whether one parse is really better than another: a randomisation test and a bootstrap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real

import numpy as np

from .._options import check_choice, check_whole
from ..corpus import short_names
from ..corpus.arrays import Int64
from ..corpus.inputs import Parse, Parses, as_corpora, as_corpus
from ..errors import InputError, warn
from ..limits import MAX_ROUNDS
from .counts import Counts
from .scores import METRICS, Scores, evaluate

ALTERNATIVES = ("two-sided", "greater", "less")
PAIRS = ("all", "first")

_USUAL_LEVEL = 0.05
_CELLS = 1 << 19  # random numbers drawn at a time


@dataclass(frozen=True)
class Comparison:
    """The outcome of `compare`. Scores are fractions.

    Examples
    --------
    >>> from ensdep import Corpus
    >>> gold = Corpus.from_heads([[2, 0]])
    >>> compare(gold, gold, gold).p_value
    1.0
    """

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
    p_adjusted: float | None = None
    """``p_value``, corrected by Holm's method for the tests that were made together."""


def compare(
    system_a: Parse,
    system_b: Parse,
    gold: Parse,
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

    The p-value is from Bikel's randomisation test, and the interval from a paired bootstrap.

    Parameters
    ----------
    system_a, system_b, gold
        The two parses and the correct one, each a corpus or a path.
    metric
        Any of `Scores`; by default ``las`` if all three have labels, and otherwise ``uas``.
    alternative
        ``two-sided``; or ``greater``, which asks whether A is better; or ``less``.
    rounds, seed
        The number of resamplings, and their seed.
    level
        The coverage of the interval.
    punctuation, full_labels, max_length
        As in `evaluate`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from ensdep import Corpus
    >>> gold, wrong = Corpus.from_heads([[2, 0]] * 20), Corpus.from_heads([[0, 1]] * 20)
    >>> result = compare(gold, wrong, gold)
    >>> result.difference, result.p_value < 0.001, result.interval
    (1.0, True, (1.0, 1.0))
    """
    test = PairedTest(metric, alternative, rounds, level, seed)
    gold = as_corpus(gold, "gold")
    a, b = (
        evaluate(
            system, gold, punctuation=punctuation, full_labels=full_labels, max_length=max_length
        )
        for system in (system_a, system_b)
    )
    return test.run([(a, b)])[0]


def compare_many(
    systems: Parses,
    gold: Parse,
    *,
    pairs: str = "all",
    metric: str | None = None,
    alternative: str = "two-sided",
    rounds: int = 10_000,
    level: float = 0.95,
    seed: int = 0,
    punctuation: str = "count",
    full_labels: bool = False,
    max_length: int | None = None,
) -> dict[tuple[str, str], Comparison]:
    """Test the differences between several parses, and correct for the number of tests.

    Parameters
    ----------
    systems, gold
        Two or more parses, as a list or by name, and the correct one.
    pairs
        ``all``, or only those of the ``first`` system with each of the others.
    metric, alternative, rounds, level, seed, punctuation, full_labels, max_length
        As in `compare`.

    Returns
    -------
    dict
        A `Comparison` for each pair of names. Judge it by its ``p_adjusted``.

    Examples
    --------
    >>> from ensdep import Corpus
    >>> gold, wrong = Corpus.from_heads([[2, 0]] * 20), Corpus.from_heads([[0, 1]] * 20)
    >>> results = compare_many({"a": gold, "b": wrong, "c": wrong}, gold, rounds=999)
    >>> [(*pair, result.p_adjusted) for pair, result in results.items()]
    [('a', 'b', 0.003), ('a', 'c', 0.003), ('b', 'c', 1.0)]
    """
    test = PairedTest(metric, alternative, rounds, level, seed)
    corpora, gold = as_corpora(systems), as_corpus(gold, "gold")
    given = [corpus.name for corpus in corpora]
    names = list(systems) if isinstance(systems, Mapping) else short_names(given)
    chosen = choose_pairs(len(corpora), pairs)
    scores = [
        evaluate(
            system, gold, punctuation=punctuation, full_labels=full_labels, max_length=max_length
        )
        for system in corpora
    ]
    results = test.run([(scores[a], scores[b]) for a, b in chosen])
    return {(names[a], names[b]): each for (a, b), each in zip(chosen, results, strict=True)}


def choose_pairs(n_systems: int, pairs: str) -> list[tuple[int, int]]:
    check_choice("pairs", pairs, PAIRS)
    if n_systems < 2:
        raise InputError(f"expected two or more systems to compare, found {n_systems}")
    if pairs == "first":
        return [(0, other) for other in range(1, n_systems)]
    return list(combinations(range(n_systems), 2))


@dataclass(frozen=True)
class PairedTest:
    """The settings of `compare`, checked."""

    metric: str | None = None
    alternative: str = "two-sided"
    rounds: int = 10_000
    level: float = 0.95
    seed: int = 0

    def __post_init__(self) -> None:
        if self.metric is not None:
            check_choice("metric", self.metric, METRICS)
        check_choice("alternative", self.alternative, ALTERNATIVES)
        check_whole("rounds", self.rounds, 1, MAX_ROUNDS)
        check_whole("seed", self.seed, 0)
        if not (isinstance(self.level, Real) and 0 < self.level < 1):
            raise InputError(f"level: expected a fraction between 0 and 1, found {self.level!r}")

    def run(self, pairs: Sequence[tuple[Scores, Scores]]) -> list[Comparison]:
        """Test each pair, and adjust the p-values by Holm's method."""
        if len(pairs) > 1 and len(pairs) / (self.rounds + 1) > _USUAL_LEVEL:
            warn(
                f"with {len(pairs):,} tests of {self.rounds:,} rounds, no adjusted p-value can "
                f"be below {_USUAL_LEVEL}; raise `rounds=`"
            )
        metric = self.metric
        if metric is None:
            metric = "uas" if any(each.lacks("las") for pair in pairs for each in pair) else "las"
        results = [self._test(a, b, metric) for a, b in pairs]
        adjusted = holm([result.p_value for result in results])
        return [replace(each, p_adjusted=p) for each, p in zip(results, adjusted, strict=True)]

    def _test(self, scores_a: Scores, scores_b: Scores, metric: str) -> Comparison:
        a, b = scores_a.counts(metric), scores_b.counts(metric)
        if not a.gold.any():
            raise InputError("gold has no words that count, so nothing to compare")
        shuffler, sampler = map(np.random.default_rng, np.random.SeedSequence(self.seed).spawn(2))
        return Comparison(
            metric,
            a.score,
            b.score,
            a.score - b.score,
            _p_value(a, b, self.alternative, self.rounds, shuffler),
            _interval(a, b, self.level, self.rounds, sampler),
            f"metric:{metric}|alternative:{self.alternative}|rounds:{self.rounds}|"
            f"level:{self.level}|seed:{self.seed}|{scores_a.signature}",
        )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment: the i-th smallest of m, times m - i + 1, and never falling.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in adjusted.clip(max=1)]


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
