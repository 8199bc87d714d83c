"""An array of byte strings: one buffer, and where each string starts and stops in it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...._cached import cached_property
from ....corpus.arrays import Int32, Int64, Mask, bounds
from ....corpus.columns import Column
from .. import _loops
from ..choices import Integers


@dataclass(frozen=True, eq=False)
class Strings:
    data: bytes
    spans: Int64
    """``(strings, 2)``"""

    @classmethod
    def whole(cls, data: bytes) -> "Strings":
        return cls(data, np.array([[0, len(data)]], np.int64))

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        """None of them may hold a line feed."""
        return cls.whole("\n".join([*strings, ""]).encode()).split("\n")[0][:-1]

    @classmethod
    def of_numbers(cls, numbers: Integers) -> "Strings":
        return cls(*_loops.decimals(np.ascontiguousarray(numbers, np.int64)))

    @classmethod
    def repeated(cls, text: str, count: int) -> "Strings":
        return cls.whole(text.encode())[np.zeros(count, np.int64)]

    @classmethod
    def between(cls, data: bytes, starts: Int64, stops: Int64) -> "Strings":
        spans = np.empty((len(starts), 2), np.int64)
        spans[:, 0], spans[:, 1] = starts, stops
        return cls(data, spans)

    @classmethod
    def concatenate(cls, pieces: Sequence["Strings"]) -> "Strings":
        pieces = [each for each in pieces if len(each)]
        if len(pieces) == 1:
            return pieces[0]
        # A few short fields should not bring their whole file along.
        packed = [join(each) if 200 * len(each) < len(each.data) else each for each in pieces]
        shifts = bounds(np.array([len(each.data) for each in packed], np.int64))
        spans = [each.spans + shift for each, shift in zip(packed, shifts, strict=False)]
        data = b"".join(each.data for each in packed)
        return cls(data, np.concatenate([*spans, np.zeros((0, 2), np.int64)]))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, rows: Integers | Mask | slice) -> "Strings":
        if isinstance(rows, slice):
            return Strings(self.data, np.ascontiguousarray(self.spans[rows]))
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Strings(self.data, self.spans.take(indices, axis=0))

    @property
    def starts(self) -> Int64:
        return self.spans[:, 0]

    @property
    def stops(self) -> Int64:
        return self.spans[:, 1]

    @property
    def sizes(self) -> Int64:
        return self.stops - self.starts

    def tolist(self) -> list[str]:
        return join(self, end="\n").data.decode().split("\n")[:-1]

    def split(self, separator: str) -> tuple["Strings", Int64]:
        """The pieces, and the string that each is from."""
        spans, owners = _loops.split(self.data, self.spans, ord(separator))
        return Strings(self.data, spans), owners

    def field(self, separator: str, index: int) -> "Strings":
        """As ``split(separator)[index]`` on each, but empty where there are too few."""
        return Strings(self.data, _loops.field(self.data, self.spans, ord(separator), index))

    def partition(self, separator: str) -> tuple["Strings", "Strings"]:
        """What stands before the first separator, and what after."""
        before, after = _loops.partition(self.data, self.spans, ord(separator))
        return Strings(self.data, before), Strings(self.data, after)

    def strip(self, removed: str) -> "Strings":
        return Strings(self.data, _loops.strip(self.data, self.spans, removed.encode()))

    def equals(self, other: "str | Strings") -> Mask:
        """Whether each is one text, or the string in the same row."""
        other = Strings.whole(other.encode()) if isinstance(other, str) else other
        return _loops.equal(self.data, self.spans, other.data, other.spans)

    def integers(self) -> Int64:
        """-1 for a string that is not all digits."""
        return _loops.integers(self.data, self.spans)

    def hashes(self) -> Int64:
        """Numbers that stand for the strings."""
        return _loops.hashes(self.data, self.spans)

    def column(self) -> Column:
        """The strings as codes into the distinct ones."""
        ranks, firsts = _loops.equal_rows(self.hashes())
        distinct, codes = np.flatnonzero(ranks == 0), np.empty(len(self), np.int32)
        codes[distinct] = np.arange(len(distinct))
        return Column(codes[firsts], tuple(self[distinct].tolist()))

    def replaced(self, rows: Integers | Mask, others: "Strings") -> "Strings":
        """With the `others` in these rows."""
        if not len(others):
            return self
        picked = np.arange(len(self))
        picked[rows] = len(self) + np.arange(len(others))
        return Strings.concatenate([self, others])[picked]

    def grouped(self, owners: Int64, size: int, separator: str) -> "Strings":
        """For each of `size` owners, which must be in order, its strings joined, or else ``_``."""
        owners = np.ascontiguousarray(owners, np.int64)
        return Strings(*_loops.grouped(self.data, self.spans, owners, size, separator.encode()))

    def spacing(self, positions: Int64, characters: bytes) -> Int64:
        """For sentences at `positions` of the text: 1 where no space is, -1 where one is, or 0."""
        return _loops.spacing(self.data, self.spans, positions.astype(np.int64), characters)


class Coded(NamedTuple):
    """``strings[codes]`` as a column for `join`, which is faster than taking them first."""

    strings: Strings
    codes: Int32


class Names(Sequence[str]):
    """A large vocabulary, which becomes Python's strings only when it is asked for those."""

    def __init__(self, lines: bytes) -> None:
        self.lines = lines
        """The names in UTF-8, each with a line feed after it."""

    @cached_property
    def strings(self) -> Strings:
        return Strings.whole(self.lines).split("\n")[0][:-1]

    @cached_property
    def _names(self) -> list[str]:
        return self.lines.decode().split("\n")[:-1]

    def __len__(self) -> int:
        return len(self.strings)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._names[index]


def join(*columns: Strings | Coded | str, between: str = "", end: str = "") -> Strings:
    """The columns' strings joined row by row. The data has `end` after each row."""
    size, listed = 0, []
    for each in columns:
        if isinstance(each, str):
            strings, codes = Strings.whole(each.encode()), None
        elif isinstance(each, Coded):
            strings, codes, size = each.strings, each.codes, len(each.codes)
        else:
            strings, codes, size = each, None, len(each)
        # With room after the last string, the loop can copy each in one wide move.
        room = bytes(32 * (len(strings.data) < 1 << 14))
        listed.append((strings.data + room, strings.spans, codes))
    return Strings(*_loops.join(listed, size, between.encode(), end.encode()))


def ranks_among_equal(*columns: Integers | Mask) -> Int64:
    """For each row of the columns, how many equal rows stand before it."""
    return _loops.equal_rows(*columns)[0]
