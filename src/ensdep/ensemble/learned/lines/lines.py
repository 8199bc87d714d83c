"""What an input has beside its words and trees: comments, MISC, DEPS and empty nodes."""

from typing import NamedTuple

import numpy as np

from ...._cached import cached_property
from ....corpus.arrays import Int64, Mask, bounds
from ....corpus.columns import Column
from ....corpus.formats.layouts import CONLLU
from ....corpus.text import Text
from .strings import Strings, join

MARKS = "newdoc", "newpar"


class Comments(NamedTuple):
    lines: Strings
    keys: Column
    """What stands before the equals sign, or all of a comment without one."""
    values: Strings
    sentences: Int64

    def has_key(self, *keys: str) -> Mask:
        return np.array([name in keys for name in self.keys.names], bool)[self.keys.codes]


class Attributes(NamedTuple):
    """The entries of MISC, and those that stand for columns which CoNLL-U lacks."""

    entries: Strings
    keys: Column
    words: Int64
    on_range: Mask
    """Whether the entry is on the line of the multiword token that begins with its word."""


class Lines:
    """The lines of a text by kind. Words are numbered through all its sentences."""

    def __init__(self, text: Text) -> None:
        self._layout = layout = text.layout
        self._all = lines = Strings.whole(text.data).split("\n")[0][:-1]
        self._is_comment = lines.startswith("#")
        if layout.id != 0:  # a word may begin with # too
            self._is_comment &= lines.field("\t", layout.min_columns - 1).sizes == 0
        is_word = ~self._is_comment & (lines.sizes > 0)
        self._sentence_bounds = bounds(text.sizes)
        others = np.zeros(0, np.int64)
        if np.count_nonzero(is_word) > len(text.multiword):
            others = np.flatnonzero(is_word & (lines.field("\t", layout.id).integers() < 0))
            is_word[others] = False
        self._words = np.flatnonzero(is_word)
        self.words = lines[self._words]
        is_range = lines[others].field("\t", layout.id).field("-", 1).sizes > 0
        self.ranges = lines[others[is_range]]
        """The lines of multiword tokens."""
        self.range_words: Int64 = np.searchsorted(self._words, others[is_range])
        self.empty_nodes = lines[others[~is_range]]
        self.words_before_empty: Int64 = np.searchsorted(self._words, others[~is_range])

    def sentences(self, lines: Strings) -> Int64:
        return np.searchsorted(self._sentence_bounds, lines.starts, side="right") - 1

    def field(self, lines: Strings, name: str) -> Strings:
        """A column of some of the lines, with ``_`` if the layout lacks it."""
        index = self._index(name)
        return Strings.repeated("_", len(lines)) if index is None else lines.field("\t", index)

    def filled(self, lines: Strings, name: str) -> tuple[Strings, Int64]:
        """The cells of a column that have a value, and which of the lines they are in."""
        index = self._index(name)
        return lines[:0].filled_fields(0) if index is None else lines.filled_fields(index)

    def _index(self, name: str) -> int | None:
        """From the nearer end of the line."""
        layout, index = self._layout, self._layout.index(name)
        if layout.min_columns == layout.max_columns <= 2 * index:
            return index - layout.max_columns
        return index if index >= 0 else None

    @cached_property
    def comments(self) -> Comments:
        lines = self._all[self._is_comment]
        before, values = lines.partition("=")
        keys = before.strip("# \t").column()
        # "newdoc" and "newdoc id" are one key.
        names = tuple(name[:6] if name[:7].rstrip() in MARKS else name for name in keys.names)
        return Comments(
            lines, Column(keys.codes, names), values.strip(" \t"), self.sentences(lines)
        )

    @cached_property
    def attributes(self) -> Attributes:
        pieces, words, on_range = [], [], []
        for lines, own in (self.ranges, self.range_words), (self.words, None):
            for name, key in {"misc": None, **self._extra_columns}.items():
                cells, rows = self.filled(lines, name)
                entries, owners = cells.split("|")
                if key is not None:
                    entries = join(f"{key}=", entries.grouped(owners, len(cells), "\\p"))
                    owners = np.arange(len(cells))
                pieces.append(entries)
                words.append(rows[owners] if own is None else own[rows[owners]])
                on_range.append(np.full(len(owners), own is not None))
        entries = Strings.concatenate(pieces)
        keys = entries.field("=", 0).column()
        return Attributes(entries, keys, np.concatenate(words), np.concatenate(on_range))

    @property
    def _extra_columns(self) -> dict[str, str]:
        """Each with its key in MISC. A spare column has served for another already."""
        layout = self._layout
        spelled = {name.lower(): name for name in (layout.header or "").split()}
        known = {*CONLLU.columns, *dict(layout.spares).values()}
        return {name: spelled.get(name, name) for name in layout.indices if name not in known}

    @property
    def n_unnamed_cells(self) -> int:
        """The values in the columns that CoNLL 2008 and 2009 add for each predicate."""
        if self._layout.max_columns <= len(self._layout.columns):
            return 0
        first = self.words.field("\t", len(self._layout.columns))
        cells, _ = Strings.between(first.data, first.starts, self.words.stops).split("\t")
        return int(np.count_nonzero(~cells.equals("_") & (cells.sizes > 0)))
