"""Columns of strings, such as labels and tags, held as numbers into a sorted list of names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Int32, Int64, frozen

BLANK = "_"


@dataclass(frozen=True, eq=False)
class Column:
    """``names[codes[i]]`` is word ``i``'s string; the code -1 stands for none.

    Sorted names make a code's rank the same however the corpus was read or cut.
    """

    codes: Int32
    names: tuple[str, ...]

    def recoded(self, names: Sequence[str], spelling: dict[str, str] | None = None) -> Int32:
        """The codes into other names; -1 where a name is not among them."""
        own = tuple(spelling.get(name, name) for name in self.names) if spelling else self.names
        if own == names:
            return self.codes
        return _recode(self.codes, own, names)

    def take(self, words: Int64 | slice) -> "Column":
        return Column(frozen(self.codes[words]), self.names)


def _recode(codes: Int32, old: Sequence[str], new: Sequence[str]) -> Int32:
    index = {name: code for code, name in enumerate(new)}
    # The code -1 picks the last entry.
    table = np.array([*(index.get(name, -1) for name in old), -1], np.int32)
    return frozen(table.take(codes))


def label_column(codes: Int32, names: Sequence[str]) -> Column | None:
    """A column in which ``_`` is no label at all. None if there is no other name."""
    return _column(codes, names, set(names) - {BLANK})


def tag_column(codes: Int32, names: Sequence[str]) -> Column | None:
    """A column in which ``_`` is a name like any other. None if it is the only one."""
    return _column(codes, names, set(names))


def _column(codes: Int32, names: Sequence[str], kept: set[str]) -> Column | None:
    if kept <= {BLANK}:
        return None
    ordered = tuple(sorted(kept))
    return Column(frozen(Column(codes, tuple(names)).recoded(ordered)), ordered)


def shared_names(columns: Iterable[Column | None]) -> tuple[str, ...]:
    return tuple(sorted({name for column in columns if column for name in column.names}))


def join_columns(
    columns: Sequence[Column | None], sizes: Sequence[int], *, blank_is_name: bool
) -> Column | None:
    """Lay columns end to end. One that is None stands for ``size`` blanks."""
    filled = [
        column or Column(np.zeros(size, np.int32), (BLANK,))
        for column, size in zip(columns, sizes, strict=True)
    ]
    names = shared_names(filled)
    codes = np.concatenate([column.recoded(names) for column in filled])
    return (tag_column if blank_is_name else label_column)(codes, names)
