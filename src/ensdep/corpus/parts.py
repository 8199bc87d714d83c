"""What a corpus is made of. The modules of this package share it; users see only Corpus."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arrays import Float64, Int32, Int64, bounds, frozen, piece_of
from .columns import Column, join_columns, label_column, tag_column
from .formats import Layout, ListLayout
from .text import Text

if TYPE_CHECKING:
    from ._scan_columns import ScannedColumns
    from ._scan_heads import ScannedHeads

_Array = TypeVar("_Array", bound=NDArray[Any])


@dataclass(frozen=True, eq=False)
class Parts:
    heads: Int32
    offsets: Int64
    labels: Column | None = None
    pos: Column | None = None
    confidence: Float64 | None = None
    name: str | None = None
    text: Text | None = None
    """The lines of a format with one word a line."""
    is_edited: bool = False
    """Whether the parse is no longer the one in ``text``."""
    list_layout: ListLayout | None = None
    numbers: Int64 | None = None
    """The sentence numbers of a numbered head list."""
    lines: Int64 | None = None
    """The line of each word in the file that it came from."""
    origin: Hashable = None
    """Equal for corpora that are the whole of one file."""

    @classmethod
    def from_columns(cls, layout: Layout, scanned: "ScannedColumns") -> "Parts":
        return cls(
            scanned["heads"],
            frozen(bounds(scanned["lengths"])),
            label_column(scanned["labels"], scanned["label_names"]),
            tag_column(scanned["pos"], scanned["pos_names"]),
            text=Text.from_scan(layout, scanned),
            lines=scanned["lines"],
        )

    @classmethod
    def from_list(cls, layout: ListLayout, scanned: "ScannedHeads") -> "Parts":
        return cls(
            scanned["heads"],
            frozen(bounds(scanned["lengths"])),
            list_layout=layout,
            numbers=scanned["numbers"] if layout.numbered else None,
            lines=np.repeat(scanned["lines"], scanned["lengths"]),
        )

    @classmethod
    def join(cls, pieces: Sequence["Parts"]) -> "Parts":
        """Lay pieces of one file end to end."""
        if len(pieces) == 1:
            return pieces[0]
        sizes = [len(piece.heads) for piece in pieces]
        texts = [piece.text for piece in pieces if piece.text]
        return replace(
            pieces[0],
            heads=frozen(np.concatenate([piece.heads for piece in pieces])),
            offsets=frozen(bounds(np.concatenate([np.diff(piece.offsets) for piece in pieces]))),
            labels=join_columns([piece.labels for piece in pieces], sizes, blank_is_name=False),
            pos=join_columns([piece.pos for piece in pieces], sizes, blank_is_name=True),
            text=Text.join(texts) if texts else None,
            numbers=_join([piece.numbers for piece in pieces]),
            lines=_join([piece.lines for piece in pieces]),
        )

    def take(self, sentences: Int64, words: Int64 | slice, offsets: Int64) -> "Parts":
        return replace(
            self,
            heads=frozen(self.heads[words]),
            offsets=frozen(offsets),
            labels=self.labels.take(words) if self.labels else None,
            pos=self.pos.take(words) if self.pos else None,
            confidence=_take(self.confidence, words),
            text=self.text.take(self.offsets, sentences, words) if self.text else None,
            numbers=_take(self.numbers, sentences),
            lines=_take(self.lines, words),
            origin=None,
        )

    @property
    def format(self) -> str:
        if self.text:
            return self.text.layout.name
        if self.list_layout:
            return self.list_layout.name
        return "conllu" if self.labels or self.pos else "numbered-heads"

    def place(self, word: int) -> str:
        """Where a word is, for a message."""
        if self.lines is not None:
            return f"line {self.lines[word]}"
        return f"sentence {piece_of(self.offsets, word) + 1}"


def _take(array: _Array | None, indices: Int64 | slice) -> Any:
    return None if array is None else frozen(array[indices])


def _join(arrays: Sequence[Int64 | None]) -> Int64 | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None
