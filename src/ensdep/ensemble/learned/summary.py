"""What a run of `combine` did: counts for its summary, and for its warnings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import warn
from .annotation import Annotation
from .passage import Passage
from .schemes import Scheme

_N_LISTED = 8


@dataclass
class Summary:
    """Counts over all the texts of one run."""

    parsers: Sequence[str]
    words: int = 0
    disputed: int = 0
    """The words on whose head or label the parsers differ."""
    followed: Counter[str] = field(default_factory=Counter)
    """For each parser, the disputed words that have its head and label in the result."""
    corrections: Counter[str] = field(default_factory=Counter)
    """Corrected sentences: ``given``, ``unchecked``, and used as ``whole`` or ``partial``."""
    lost: Counter[str] = field(default_factory=Counter)
    """What could not be carried over, by kind."""
    scheme: Scheme | None = None
    """The first choice among sets of labels, if there was one to make."""

    @classmethod
    def of(cls, parsers: Sequence[str], passage: Passage, annotation: Annotation) -> "Summary":
        votes, parse = annotation.votes, annotation.parse
        relations = passage.relation_of(votes.labels)
        is_followed = votes.heads == parse.heads
        is_followed &= (relations == passage.relation_of(parse.labels)) | (relations < 0)
        is_disputed = np.zeros(len(parse.heads), bool)
        for values in votes.heads, relations:
            is_disputed |= ((values >= 0) & (values != values.max(axis=0))).any(axis=0)
        counts = np.count_nonzero(is_followed & is_disputed, axis=1).tolist()
        summary = cls(parsers, len(parse.heads), int(np.count_nonzero(is_disputed)))
        summary.followed.update(dict(zip(passage.parsers.names, counts, strict=True)))
        if gold := passage.gold_source:
            n_whole = int(np.count_nonzero(gold.is_whole))
            summary.corrections.update(whole=n_whole, partial=len(gold.is_whole) - n_whole)
        summary.scheme = passage.scheme if passage.scheme.others else None
        return summary

    def add(self, other: "Summary") -> None:
        self.words += other.words
        self.disputed += other.disputed
        self.followed += other.followed
        self.corrections += other.corrections
        self.lost += other.lost
        self.scheme = self.scheme or other.scheme

    @property
    def agreement(self) -> float:
        """The share of the words on whose head and label all the parsers agree."""
        return 1 - self.disputed / max(self.words, 1)

    @property
    def unused(self) -> int:
        """The corrected sentences that were not found in the text, or gave way to a later one."""
        counts = self.corrections
        return max(counts["given"] - counts["unchecked"] - counts["whole"] - counts["partial"], 0)

    def warn(self) -> None:
        if self.scheme:
            warn(
                "the parsers use different sets of labels; the result keeps to that of "
                f"{_with_labels(self.scheme.kept)}, and leaves out the arcs of "
                f"{_with_labels(self.scheme.others)}. `trust=` chooses the set"
            )
        if self.lost:
            ranked = sorted(self.lost.items(), key=lambda item: (-item[1], item[0]))
            listed = [f"{kind} ({count:,})" for kind, count in ranked[:_N_LISTED]]
            if rest := ranked[_N_LISTED:]:
                listed.append(f"{len(rest):,} more kinds ({sum(count for _, count in rest):,})")
            warn(
                "not carried over, as the result has other tokens, sentences or trees there, or "
                f"another base: {', '.join(listed)}"
            )


def _with_labels(parsers: Mapping[str, Sequence[str]]) -> str:
    return " and ".join(
        f"{name} ({', '.join(labels)})" if labels else name for name, labels in parsers.items()
    )
