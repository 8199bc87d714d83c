"""The words of a combined parse on which the parsers differ, and which of them to ask about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._cached import cached_property
from ...corpus import Corpus, align, short_names
from ...corpus.alignment.pairing import Named, pair
from ...corpus.arrays import Int64, Mask
from ...corpus.columns import BLANK, shared_names
from ...corpus.notices import without_warnings
from ...metrics.universal import universal_label
from ..learned.evidence import is_disputed
from ..learned.status import CELLS, CHECKED, STATUS

COLUMNS = {"arc": "Arc", "lemma": "Lemma", "upos": "UPOS", "xpos": "XPOS", "feats": "Feats"}
"""What can be asked, and how MISC spells it."""

Value = str | tuple[int, str]
"""A lemma or tag, or a head with its label."""


class Proposals(NamedTuple):
    """What the parsers give in one column."""

    codes: Int64
    """``(parsers, words)``: indices into `names`, plus the head times their number. -1 abstains."""
    names: tuple[str, ...]
    scored: Int64
    """The same, but equal for labels that differ only in their subtype."""


@dataclass(frozen=True, eq=False)
class Disputes:
    parse: Corpus
    parsers: Sequence[Corpus] = ()
    columns: Sequence[str] = ("arc",)
    single_root: bool = True

    @property
    def names(self) -> tuple[str, ...]:
        return short_names([each.name for each in self.parsers])

    @cached_property
    def proposals(self) -> dict[str, Proposals]:
        # Combining has said what the parsers lack, and a corrected typo is no fault of theirs.
        with without_warnings():
            return {
                name: self._tags(name) if name != "arc" else self._arcs() for name in self.columns
            }

    def _arcs(self) -> Proposals:
        aligned = align(self.parsers or [self.parse], base=self.parse, warn=False, lenient=True)
        names, heads = (*aligned.label_names, BLANK), aligned.heads.astype(np.int64)
        labels = np.full(heads.shape, -1) if aligned.labels is None else aligned.labels
        relations = np.unique([*map(universal_label, names)], return_inverse=True)[1]
        codes, scored = (
            np.where(heads >= 0, heads * len(names) + own, -1)
            for own in (labels % len(names), relations[labels])
        )
        return Proposals(codes, names, scored)

    def _tags(self, name: str) -> Proposals:
        parsers = self.parsers or [self.parse]
        columns = [each.column(name) for each in parsers]
        names = shared_names(columns)
        codes = np.full((len(parsers), len(self.parse.heads)), -1, np.int64)
        for row, parser, column in zip(codes, parsers, columns, strict=True):
            if column and set(column.names) != {BLANK}:
                partners = pair(
                    Named(self.parse, ""), Named(parser, ""), by_sentence=True, lenient=True
                )
                own = column.recoded(names)
                row[:] = own if partners is None else np.append(own, -1)[partners]
        # In an answer `_` means "not answered", so a word for which it may be right is not asked.
        if BLANK in names:
            codes[:, (codes == names.index(BLANK)).any(axis=0)] = -1
        return Proposals(codes, names, codes)

    @cached_property
    def open(self) -> dict[str, Mask]:
        """For each column, the disputed words that no correction has settled."""
        return {
            name: is_disputed(each.scored) & ~self._settled(name)
            for name, each in self.proposals.items()
        }

    def _settled(self, column: str) -> Mask:
        parse = self.parse
        status, cells = parse.comment(STATUS), parse.comment(CELLS)
        if column == "arc" or not (status and cells):
            return np.asarray(parse.confidence == 1)
        given = np.array(cells.tolist(), object)
        is_whole = (np.array(status.tolist(), object) == CHECKED) & (given == BLANK)
        settled = np.repeat(is_whole, parse.lengths)
        for sentence in np.flatnonzero(given != BLANK):
            for word in re.findall(rf"(\d+):\S*{column.upper()}", given[sentence]):
                settled[parse.offsets[sentence] + int(word) - 1] = True
        return settled

    def options(self, column: str, word: int) -> dict[Value, list[int]]:
        """Each proposal with its parsers, in an order that says nothing of who made it."""
        codes, names, _ = self.proposals[column]
        found: dict[Value, list[int]] = {}
        for code, parser in sorted(zip(codes[:, word].tolist(), range(len(codes)), strict=True)):
            if code >= 0:
                value = (
                    (code // len(names), names[code % len(names)])
                    if column == "arc"
                    else names[code]
                )
                found.setdefault(value, []).append(parser)
        return found

    def choose(self, n_words: int) -> Int64:
        """So many disputed words, or all if there are fewer, with equal shares for the columns."""
        chosen = np.zeros(len(self.parse.heads), bool)
        columns = sorted(self.columns, key=lambda name: self.open[name].sum())
        for done, name in enumerate(columns):
            words = np.flatnonzero(self.open[name] & ~chosen)
            share = min((n_words - int(chosen.sum())) // (len(columns) - done), len(words))
            chosen[words[spread(self.proposals[name].scored[:, words], share)]] = True
        return np.flatnonzero(chosen)


def spread(votes: Int64, n_words: int) -> Int64:
    """Evenly spaced words, once those on which the same parsers agree stand together.

    So each way for the parsers to split gets its share, from all over the text.
    """
    # Sorting the parsers by their votes makes the order in which they were given irrelevant.
    votes = np.array(sorted(votes, key=np.ndarray.tobytes))
    first_ally = [(votes == row).argmax(axis=0) for row in votes]
    places = (np.arange(n_words) + 0.5) * votes.shape[1] / max(n_words, 1)
    return np.asarray(np.lexsort(first_ally)[places.astype(np.int64)])
