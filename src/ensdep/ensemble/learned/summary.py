"""What a run of `combine` did: counts for its summary, and for its warnings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...corpus.alignment.answers import MERGED
from ...corpus.formats.layouts import UPOS_TAGS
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
    followed: Counter[int] = field(default_factory=Counter)
    """For each parser's index, the disputed words that have its head and label in the result."""
    corrections: Counter[str] = field(default_factory=Counter)
    """Sentences: ``unchecked``, ``given`` to be used, and used as ``whole`` or ``partial``."""
    lost: Counter[str] = field(default_factory=Counter)
    """What could not be carried over, by kind."""
    scheme: Scheme | None = None
    """The first choice among sets of labels, if there was one to make."""
    not_in_ud: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Where corrections have a tag or a relation that UD lacks, by column and value."""
    in_use: set[tuple[str, str]] = field(default_factory=set)
    """The parsers' tags and relations, likewise."""
    is_ud: bool = False
    has_text: bool = False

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
        summary.followed.update({k: counts[own] for k, own in enumerate(passage.given_order)})
        summary.is_ud, summary.has_text = passage.is_ud, passage.has_text
        if gold := passage.gold_source:
            n_whole = int(np.count_nonzero(gold.is_whole))
            if merged := gold.placed.corpus.comment(MERGED):
                summary.corrections["partial"] += sum(
                    map(int, filter(str.isdecimal, merged.tolist()))
                )
            summary.corrections.update(whole=n_whole, partial=len(gold.is_whole) - n_whole)
            tags = np.concatenate([each.columns["upos"] for each in passage.parses])
            for column, codes, names in (
                ("UPOS", tags, passage.names["upos"]),
                ("DEPREL", relations, passage.relations.names),
            ):
                summary.in_use |= {(column, names[code]) for code in np.unique(codes[codes >= 0])}
        summary.scheme = passage.scheme if passage.scheme.others else None
        return summary

    def add(self, other: "Summary") -> None:
        self.words += other.words
        self.disputed += other.disputed
        self.followed += other.followed
        self.corrections += other.corrections
        self.lost += other.lost
        self.scheme = self.scheme or other.scheme
        self.in_use |= other.in_use
        self.is_ud |= other.is_ud
        self.has_text |= other.has_text

    @property
    def shares_followed(self) -> dict[str, float]:
        """For each parser, the share of the disputed words that have its head and label."""
        total = self.disputed
        return {
            name: self.followed[k] / total if total else 1 for k, name in enumerate(self.parsers)
        }

    @property
    def agreement(self) -> float:
        """The share of the words on whose head and label all the parsers agree."""
        return 1 - self.disputed / max(self.words, 1)

    @property
    def unused(self) -> int:
        """The corrected sentences that were not found in the text, or gave way to a later one."""
        counts = self.corrections
        return max(counts["given"] - counts["whole"] - counts["partial"], 0)

    def warn(self) -> None:
        has_other_tags = any(c == "UPOS" and tag not in UPOS_TAGS for c, tag in self.in_use)
        slips = [
            f"{column} {value[:40]!r} at {place}"
            for (column, value), place in self.not_in_ud.items()
            if (column, value) not in self.in_use and not (column == "UPOS" and has_other_tags)
        ]
        if slips and self.is_ud:
            more = [f"and {len(slips) - _N_LISTED:,} more"] * (len(slips) > _N_LISTED)
            warn(
                "the corrections have values that neither UD nor any parser has, which are kept as "
                f"written: {'; '.join(slips[:_N_LISTED] + more)}"
            )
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
