"""Says how inputs differ: in an error, or under lenient reading in one warning for each."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from ...errors import warn
from .._text import common_prefix
from .cursor import Cursor, View
from .diff import SENTENCE_BREAK, TOKEN_EDGE, Window
from .settling import Disputed

MISSING = "missing"
OTHER = "with other text"
RESPELLED = "spelled differently and paired by position"
EXTRA = "extra"

_UNMISTAKABLE = 32  # bytes
_MOST_REMEMBERED = 1 << 17


def mismatch(ours: Cursor, theirs: Cursor, view: View, start: int, position: int) -> str:
    """How our text from ``start`` on differs from theirs from ``position`` on."""
    a, b = ours.outline(view), theirs.outline(view)
    n_equal = common_prefix(a.characters, start, b.characters, position)
    start, position = start + n_equal, position + n_equal
    here, there = ours.place(view, start), theirs.place(view, position)
    if start == len(a.characters):
        return f"{ours.end()}, but the text goes on at {there}"
    if position == len(b.characters):
        return f"{theirs.end()}, but the text goes on at {here}"
    if view is View.LENGTHS:
        return (
            f"the sentences differ: {here} has {ours.held.lengths[a.sentence_at(start)]} words, "
            f"but {there} has {theirs.held.lengths[b.sentence_at(position)]}; without word forms, "
            "parses must be segmented alike"
        )
    token = View.CHARACTERS.tokens(ours.held).token(a.word_at(start))
    other = View.CHARACTERS.tokens(theirs.held).token(b.word_at(position))
    return f"the texts differ: {here} has {token[:40]!r}, but {there} has {other[:40]!r}"


class Damage:
    """The sentences in which an input differs from the text: how many of a kind, and the first."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, str]] = {}
        self.n_shared = 0
        """Characters that both have."""
        self.n_differing = 0
        """Characters that stand against others, and are not just missing from one side."""

    @property
    def is_another_text(self) -> bool:
        return self.n_differing > 3 * self.n_shared

    def has(self, kind: str) -> bool:
        return kind in self._kinds

    def add(self, kind: str, count: int, place: Callable[[], str]) -> None:
        if count > 0:
            before, first = self._kinds.get(kind) or (0, place())
            self._kinds[kind] = before + count, first

    def warn(
        self, subject: str, n_missing_known: int, n_extra_known: int, *, is_written: bool
    ) -> None:
        """A reader has warned of the sentences that it skipped."""
        known = {MISSING: n_missing_known, EXTRA: n_extra_known}
        kinds = [
            f"{count:,} sentence{'s' * (count > 1)} {kind}, the first at {place}"
            for kind, (total, place) in self._kinds.items()
            if (count := total - known.get(kind, 0)) > 0
        ]
        if kinds:
            has_own_text = is_written and (self.has(OTHER) or self.has(EXTRA))
            warn(f"{subject}: {'; '.join(kinds)}" + "; its own text is left out" * has_own_text)


class Moves:
    """Notices text that some inputs have in one place and others in another."""

    def __init__(self) -> None:
        self._seen: dict[bytes, tuple[frozenset[int], bool, str, int]] = {}
        self._owners: set[frozenset[int]] = set()
        self._n_windows = 0
        self.first: str | None = None

    def add(
        self,
        groups: Iterable[Sequence[Disputed]],
        texts: Sequence[Window],
        place: Callable[[int, int], str],
    ) -> None:
        """Look at the disputed parts of the texts. Those of a group stand in one place."""
        self._n_windows += 1
        for group in groups:
            for each in group:
                if not all(each.owners & others for others in self._owners):
                    self.first = self.first or self._look_up(each, texts, place)
            for each in group if len(self._seen) < _MOST_REMEMBERED else ():
                (text, marks), where = each.window, place(each.owner, each.position)
                self._owners.add(each.owners)
                # The other input may end its sentences elsewhere.
                starts = np.flatnonzero(marks[:-_UNMISTAKABLE] >= TOKEN_EDGE)[:_MOST_REMEMBERED]
                keys = [text[start : start + _UNMISTAKABLE] for start in starts.tolist()]
                keys += [text[a:b] for a, b in pairwise(each.window.cut_at(SENTENCE_BREAK))]
                self._seen |= dict.fromkeys(
                    keys, (each.owners, each.is_kept, where, self._n_windows)
                )

    def _look_up(
        self, each: Disputed, texts: Sequence[Window], place: Callable[[int, int], str]
    ) -> str | None:
        text, marks = each.window
        for start, stop in pairwise(each.window.cut_at(SENTENCE_BREAK)):
            is_sentence = marks[start] == marks[stop] == SENTENCE_BREAK
            for key in text[start : start + _UNMISTAKABLE], text[start:stop]:
                if key not in self._seen or not (is_sentence or len(key) >= _UNMISTAKABLE):
                    continue
                owners, is_kept, where, window = self._seen[key]
                is_sure = len(key) >= _UNMISTAKABLE or window == self._n_windows
                if owners & each.owners or is_kept != each.is_kept or not is_sure:
                    continue
                # A greeting recurs, and each input may lack it somewhere.
                if all(other.text.count(key) <= 1 for other in texts):
                    return (
                        "the files have their sentences in different orders: the one at "
                        f"{place(each.owner, each.position + start)} comes earlier in the "
                        f"other file, at or after {where}; sort them alike"
                    )
        return None
