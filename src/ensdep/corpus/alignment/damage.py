"""Says where two inputs part ways: in an error, or under lenient reading in one warning."""

from bisect import bisect_left

from ...errors import InputError, warn
from .._text import common_prefix
from ..formats.line_errors import LENIENT
from .cursor import Cursor, View

_KINDS = {
    "missing": "missing",
    "other": "with other text",
    "respelled": "spelled differently and paired by position",
    "extra": "extra",
}


def mismatch(ours: Cursor, theirs: Cursor, view: View, start: int, position: int) -> str:
    """How our text from ``start`` on differs from theirs from ``position`` on."""
    a, b = ours.outline(view), theirs.outline(view)
    n_equal = common_prefix(a.characters, start, b.characters, position)
    start, position = start + n_equal, position + n_equal
    our_word, their_word = a.word_at(start), b.word_at(position)
    if start == len(a.characters):
        return f"{ours.end()}, but the text goes on at {theirs.place(their_word)}"
    if position == len(b.characters):
        return f"{theirs.end()}, but the text goes on at {ours.place(our_word)}"
    if view is View.LENGTHS:
        return (
            f"the sentences differ: {ours.place(our_word)} has "
            f"{ours.held.lengths[a.sentence_at(start)]} words, but {theirs.place(their_word)} has "
            f"{theirs.held.lengths[b.sentence_at(position)]}; without word forms, parses must be "
            "segmented alike"
        )
    our_token = View.CHARACTERS.tokens(ours.held).token(our_word)
    their_token = View.CHARACTERS.tokens(theirs.held).token(their_word)
    return (
        f"the texts differ: {ours.place(our_word)} has {our_token[:40]!r}, "
        f"but {theirs.place(their_word)} has {their_token[:40]!r}"
    )


def strict_error(cause: str) -> InputError:
    return InputError(f"{cause}; {LENIENT} loses only the sentences that differ")


class Damage:
    """The sentences in which two inputs differ: of each kind, how many and the first."""

    def __init__(self, ours: Cursor, theirs: Cursor) -> None:
        self._ours, self._theirs = ours, theirs
        self._kinds: dict[str, tuple[int, str]] = {}
        self._n_explained = {ours: 0, theirs: 0}
        self.first: str | None = None
        """The first difference."""
        self.n_shared = 0
        """Characters that both have."""
        self.n_differing = 0
        """Characters that stand against others, and are not just missing from one side."""

    def add(self, kind: str, count: int, place: str) -> None:
        if count > 0:
            before, first = self._kinds.get(kind, (0, place))
            self._kinds[kind] = before + count, first

    def n_unreadable(self, side: Cursor, word: int) -> int:
        """The sentences before a word that its reader has warned of, and that are new here."""
        lines, count = side.held.lines, len(side.unreadable)
        if count and lines is not None and word < len(lines):
            count = bisect_left(side.unreadable, lines[word])
        n_new, self._n_explained[side] = count - self._n_explained[side], count
        return n_new

    def refuse(self) -> InputError:
        return InputError(
            f"{self.first}; {self._ours.name} and {self._theirs.name} share too little to be "
            "parses of one text"
        )

    def warn(self) -> None:
        if self._kinds:
            kinds = (
                f"{count:,} sentence{'s' * (count > 1)} {_KINDS[kind]}, the first at {place}"
                for kind, (count, place) in self._kinds.items()
            )
            warn(f"{self._theirs.name} against {self._ours.name}: {'; '.join(kinds)}")
