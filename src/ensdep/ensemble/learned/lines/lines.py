"""What an input has beside its words and trees: comments, MISC, DEPS and empty nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...._cached import cached_property
from ....corpus._text import FieldReader
from ....corpus.arrays import Int64, Mask
from ....corpus.columns import Column
from ....corpus.formats.layouts import CONLLU
from ....corpus.text import Text
from .strings import Strings, join

MARKS = "newdoc", "newpar"
_WATCHED = "deps", "misc"  # every result needs these, and few words have them


class Comments(NamedTuple):
    lines: Strings
    keys: Column
    """What stands before the equals sign, or all of a comment without one."""
    values: Strings
    sentences: Int64

    def has_key(self, *keys: str) -> Mask:
        return np.array([name in keys for name in self.keys.names], bool).take(self.keys.codes)


class Attributes(NamedTuple):
    """The entries of MISC, and those that stand for columns which CoNLL-U lacks."""

    entries: Strings
    keys: Column
    words: Int64
    on_range: Mask
    """Whether the entry is on the line of the multiword token that begins with its word."""


class Lines:
    """The lines of a text by kind. Words are numbered through all its sentences."""

    def __init__(
        self, text: Text, reader: FieldReader | None = None, columns: Sequence[str] = ()
    ) -> None:
        """In the same pass, a `reader` gives the `codes` of those `columns` that the text has."""
        self._layout = layout = text.layout
        requests = [
            (*layout.with_spare(n), False) if n in layout.indices else None for n in columns
        ]
        codes, listed = (reader or FieldReader(0)).read_and_list(
            text.data, layout, requests, text.multiword, list(map(layout.index, _WATCHED))
        )
        self.codes = {n: own for n, own in zip(columns, codes, strict=True) if own is not None}
        strings = [Strings(data, spans) for data, spans, _ in listed]
        starts, words = zip(*(places for _, _, places in listed), strict=True)
        self._comments, self.words, self.ranges, self.empty_nodes = strings[:4]
        """The ranges are the lines of multiword tokens."""
        self.range_words: Int64 = words[2]
        self.words_before_empty: Int64 = words[3]
        self._cells = {name: (strings[k], words[k]) for k, name in enumerate(_WATCHED, 4)}
        ends = np.cumsum(text.sizes)
        self._comment_sentences: Int64 = ends.searchsorted(starts[0], "right")
        self.empty_node_sentences: Int64 = ends.searchsorted(starts[3], "right")

    def field(self, lines: Strings, name: str) -> Strings:
        """A column of some of the lines, with ``_`` if the layout lacks it."""
        index = self._layout.index(name)
        return Strings.repeated("_", len(lines)) if index < 0 else lines.field("\t", index)

    def filled(self, lines: Strings, name: str) -> tuple[Strings, Int64]:
        """The cells of a column that have a value, and which of the lines they are in."""
        if lines is self.words and name in self._cells:
            return self._cells[name]
        cells = self.field(lines, name)
        rows = np.flatnonzero(~cells.equals("_") & (cells.sizes > 0))
        return cells[rows], rows

    @cached_property
    def comments(self) -> Comments:
        before, values = self._comments.partition("=")
        keys = before.strip("# \t").column()
        # "newdoc" and "newdoc id" are one key.
        names = tuple(name[:6] if name[:7].rstrip() in MARKS else name for name in keys.names)
        keys = Column(keys.codes, names)
        return Comments(self._comments, keys, values.strip(" \t"), self._comment_sentences)

    @cached_property
    def attributes(self) -> Attributes:
        pieces: list[Strings] = []
        words, on_range = [], []
        for lines, own in (self.ranges, self.range_words), (self.words, None):
            for name, key in {"misc": None, **self._extra_columns}.items():
                cells, rows = self.filled(lines, name)
                if not len(rows) and pieces:
                    continue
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
