"""The lines of a file with one word a line, and where its tokens lie in the running text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ._render import gather
from ._scan_columns import scan_columns
from .arrays import Flags, Int32, Int64, bounds
from .columns import Column
from .formats import Layout

if TYPE_CHECKING:
    from ._scan_columns import ScannedColumns


@dataclass(frozen=True, eq=False)
class Text:
    """Everything in a file but the parse. Corpora that differ only in the parse share one."""

    layout: Layout
    data: bytes
    """The lines, in the scanner's clean form."""
    sizes: Int64
    """The bytes of ``data`` in each sentence."""
    characters: bytes
    """The tokens in UTF-8, joined without any space."""
    widths: Int32
    """The bytes of ``characters`` that each word adds: 0 after a multiword token's first."""
    multiword: Flags
    """Whether each word is part of a multiword token."""

    @classmethod
    def from_scan(cls, layout: Layout, scanned: "ScannedColumns") -> "Text":
        return cls(
            layout,
            scanned["data"],
            scanned["sizes"],
            scanned["characters"],
            scanned["widths"],
            scanned["multiword"],
        )

    @classmethod
    def join(cls, texts: Sequence["Text"]) -> "Text":
        return cls(
            texts[0].layout,
            b"".join(text.data for text in texts),
            np.concatenate([text.sizes for text in texts]),
            b"".join(text.characters for text in texts),
            np.concatenate([text.widths for text in texts]),
            np.concatenate([text.multiword for text in texts]),
        )

    def take(self, offsets: Int64, sentences: Int64, words: Int64 | slice) -> "Text":
        """Some sentences. ``words`` picks their words, and ``offsets`` are those of all."""
        lines, edges = self._line_bounds, self.edges
        return Text(
            self.layout,
            gather(self.data, lines[sentences], lines[sentences + 1]),
            self.sizes[sentences],
            gather(self.characters, edges[offsets[sentences]], edges[offsets[sentences + 1]]),
            self.widths[words],
            self.multiword[words],
        )

    @cached_property
    def _line_bounds(self) -> Int64:
        return bounds(self.sizes)

    @cached_property
    def edges(self) -> Int64:
        """The characters before each word, and the total."""
        return bounds(self.widths)

    @cached_property
    def spans(self) -> tuple[Int64, Int64]:
        """Where each word's token starts and ends in ``characters``."""
        starts = np.where(self.widths > 0, self.edges[:-1], 0)
        return np.maximum.accumulate(starts), self.edges[1:]

    @cached_property
    def has_words(self) -> bool:
        """False if every form is ``_``, as in a treebank released without its text."""
        return self.characters.count(b"_") < len(self.characters)

    @cached_property
    def has_multiword(self) -> bool:
        return bool(self.multiword.any())

    @cached_property
    def forms(self) -> Column:
        """Every word's form. Few jobs need these, so the first scan leaves them."""
        return self._scan_forms(self.data)

    def sentence_forms(self, sentence: int) -> list[str]:
        start, stop = self._line_bounds[sentence : sentence + 2]
        forms = self._scan_forms(self.data[start:stop])
        return [forms.names[code] for code in forms.codes]

    def _scan_forms(self, data: bytes) -> Column:
        scanned = scan_columns(data, replace(self.layout, pos=self.layout.form))
        return Column(scanned["pos"], tuple(scanned["pos_names"]))
