"""An array of byte strings: one buffer, and where each string starts and stops in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ....corpus.arrays import Int64, Mask, bounds
from ....corpus.columns import Column
from .._groups import number
from ..choices import Integers
from . import _strings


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
    def repeated(cls, text: str, count: int) -> "Strings":
        return cls.whole(text.encode())[np.zeros(count, np.int64)]

    @classmethod
    def between(cls, data: bytes, starts: Int64, stops: Int64) -> "Strings":
        return cls(data, np.stack([starts, stops], axis=1).astype(np.int64, copy=False))

    @classmethod
    def concatenate(cls, pieces: Sequence["Strings"]) -> "Strings":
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
            return Strings(self.data, self.spans[rows])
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
        spans, owners = _strings.split(self.data, self.spans, ord(separator))
        return Strings(self.data, spans), owners

    def field(self, separator: str, index: int) -> "Strings":
        """As ``split(separator)[index]`` on each, but empty where there are too few."""
        return Strings(self.data, _strings.field(self.data, self.spans, ord(separator), index))

    def filled_fields(self, index: int) -> tuple["Strings", Int64]:
        """The fields between tabs that are neither empty nor ``_``, and their rows."""
        spans, rows = _strings.filled_fields(self.data, self.spans, index)
        return Strings(self.data, spans), rows

    def partition(self, separator: str) -> tuple["Strings", "Strings"]:
        """What stands before the first separator, and what after."""
        before = self.field(separator, 0)
        rest = np.minimum(before.stops + 1, self.stops)
        return before, Strings.between(self.data, rest, self.stops)

    def strip(self, removed: str) -> "Strings":
        return Strings(self.data, _strings.strip(self.data, self.spans, removed.encode()))

    def startswith(self, prefix: str) -> Mask:
        return _strings.starts_with(self.data, self.spans, prefix.encode())

    def equals(self, text: str) -> Mask:
        return np.asarray(self.startswith(text) & (self.sizes == len(text.encode())))

    def integers(self) -> Int64:
        """-1 for a string that is not all digits."""
        return _strings.integers(self.data, self.spans)

    def hashes(self) -> Int64:
        """Numbers that stand for the strings, alike on every platform."""
        return _strings.hashes(self.data, self.spans)

    def column(self) -> Column:
        """The strings as codes into the distinct ones."""
        numbers = number(self.hashes())
        firsts = np.flatnonzero(_strings.occurrences(numbers) == 0)
        codes = np.zeros(numbers.max(initial=0) + 1, np.int32)
        codes[numbers[firsts]] = np.arange(len(firsts))
        return Column(codes[numbers], tuple(self[firsts].tolist()))

    def replaced(self, rows: Integers | Mask, others: "Strings") -> "Strings":
        """With the `others` in these rows."""
        if not len(others):
            return self
        picked = np.arange(len(self))
        picked[rows] = len(self) + np.arange(len(others))
        return Strings.concatenate([self, others])[picked]

    def grouped(self, owners: Int64, size: int, separator: str) -> "Strings":
        """For each of `size` owners, which must be in order, its strings joined, or else ``_``."""
        joined = join(self, end=separator)
        edges = bounds(np.bincount(owners, minlength=size))
        starts = np.append(joined.starts, len(joined.data))[edges]
        spans = np.stack([starts[:-1], starts[1:] - len(separator)], axis=1)
        spans[edges[1:] == edges[:-1]] = len(joined.data), len(joined.data) + 1
        return Strings(joined.data + b"_", spans)

    def spacing(self, positions: Int64, characters: bytes) -> Int64:
        """For sentences at `positions` of the text: 1 where no space is, -1 where one is, or 0."""
        return _strings.spacing(self.data, self.spans, positions.astype(np.int64), characters)


def join(*columns: Strings | str, between: str = "", end: str = "") -> Strings:
    """The columns' strings joined row by row. The data has `end` after each row."""
    size = next(len(each) for each in columns if isinstance(each, Strings))
    listed = [Strings.whole(each.encode()) if isinstance(each, str) else each for each in columns]
    pairs = [(each.data, each.spans) for each in listed]
    return Strings(*_strings.join(pairs, size, between.encode(), end.encode()))


def ranks_among_equal(*columns: Integers | Mask) -> Int64:
    """For each row of the columns, how many equal rows stand before it."""
    return _strings.occurrences(number(*columns))
