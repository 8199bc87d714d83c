"""What a metric counts: by sentence for resampling, and by label for finding faults."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..corpus.arrays import Int64, frozen


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """What one metric counts in each gold sentence. Resampling only has to sum these.

    `Scores.counts` makes one.

    Examples
    --------
    >>> counts = Counts(np.array([2, 1]), np.array([2, 3]), np.array([2, 2]))
    >>> counts.precision, counts.recall
    (0.75, 0.6)
    """

    correct: Int64
    gold: Int64
    system: Int64
    """The system's words, each under the gold sentence in which it starts."""

    @classmethod
    def join(cls, counts: Sequence["Counts"]) -> "Counts":
        """The counts of several texts, one after another."""
        if len(counts) == 1:
            return counts[0]
        columns = zip(*((each.correct, each.gold, each.system) for each in counts), strict=True)
        return cls(*(frozen(np.concatenate(column)) for column in columns))

    @property
    def precision(self) -> float:
        """The share of the system's items that are correct."""
        return int(self.correct.sum()) / max(int(self.system.sum()), 1)

    @property
    def recall(self) -> float:
        """The share of gold's items that the system has."""
        return int(self.correct.sum()) / max(int(self.gold.sum()), 1)

    @property
    def score(self) -> float:
        """The F1 of precision and recall: plain accuracy where the words are the same."""
        return 2 * int(self.correct.sum()) / max(int(self.gold.sum() + self.system.sum()), 1)

    def __repr__(self) -> str:
        correct, gold, system = self.correct.sum(), self.gold.sum(), self.system.sum()
        return f"<Counts: {correct:,} correct, {gold:,} gold, {system:,} system>"


@dataclass(frozen=True, repr=False)
class LabelScores:
    """LAS label by label. A word is correct if its head and its label are both right.

    `Scores.by_label` makes one.

    Examples
    --------
    >>> from ensdep import Corpus, evaluate
    >>> gold = Corpus.from_heads([[2, 0, 2]], labels=[["obj", "root", "obj"]])
    >>> parse = Corpus.from_heads([[2, 0, 2]], labels=[["obl", "root", "obj"]])
    >>> scores = evaluate(parse, gold).by_label()
    >>> scores.precision["obj"], scores.recall["obj"], scores.confusions.most_common(1)
    (1.0, 0.5, [(('obj', 'obl'), 1)])
    """

    correct: Counter[str]
    gold: Counter[str]
    system: Counter[str]
    confusions: Counter[tuple[str, str]]
    """How often a gold label (first) was given as another (second), whatever the head."""

    @classmethod
    def join(cls, scores: Sequence["LabelScores"]) -> "LabelScores":
        """The scores of several texts together."""
        total = cls(Counter(), Counter(), Counter(), Counter())
        for each in scores:
            for table in fields(cls):
                getattr(total, table.name).update(getattr(each, table.name))
        return total

    @property
    def labels(self) -> list[str]:
        """Those of gold and of the system, gold's commonest first."""
        return sorted({*self.gold, *self.system}, key=lambda label: (-self.gold[label], label))

    @property
    def precision(self) -> dict[str, float | None]:
        """For each label; None if the system never gave it."""
        return self._correct_over(self.system)

    @property
    def recall(self) -> dict[str, float | None]:
        """For each label; None if gold does not have it."""
        return self._correct_over(self.gold)

    @property
    def f1(self) -> dict[str, float]:
        """For each label."""
        both = self.gold + self.system
        return {label: 2 * self.correct[label] / both[label] for label in self.labels}

    def _correct_over(self, totals: Counter[str]) -> dict[str, float | None]:
        return {
            label: self.correct[label] / totals[label] if totals[label] else None
            for label in self.labels
        }

    def __repr__(self) -> str:
        return f"<LabelScores: {len(self.labels):,} labels>"
