"""What a corpus is made of. The modules of this package share it; users see only Corpus."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._cached import cached, cached_property, with_cached
from .._decoders._core import tree_faults
from .arrays import Flags, Float64, Int32, Int64, bounds, frozen, piece_of, word_indices
from .columns import Column, join_columns, label_column, tag_column
from .formats.layouts import Layout, ListLayout
from .text import Text

if TYPE_CHECKING:
    from ._text import ScannedColumns, ScannedHeads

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
    is_voted: bool = False
    """Whether it comes from a vote, which outdates any confidence in ``text``."""
    list_layout: ListLayout | None = None
    numbers: Int64 | None = None
    """The sentence numbers of a numbered head list."""
    lines: Int64 | None = None
    """The line of each word in the file that it came from."""
    files: Column | None = None
    """The file of each sentence, where several have been joined."""
    origin: Hashable = None
    """Equal for corpora that are the whole of one file."""
    is_lenient: bool = False
    """Whether it was read leniently, so that it is aligned leniently too."""
    unreadable: tuple[int, ...] = ()
    """A line of each sentence that the reader left out."""
    leaves_tags: bool = False
    """Whether the reader was told not to fill ``pos``."""
    continues: bool = False
    """Whether it is a later run of a stream, which is written without a header."""

    @property
    def has_words(self) -> bool:
        """Whether there are word forms to align by."""
        return bool(self.text and self.text.has_words)

    @classmethod
    def from_columns(cls, layout: Layout, scanned: "ScannedColumns") -> "Parts":
        labels = Column(scanned["labels"], scanned["label_names"])
        tags = Column(scanned["pos"], scanned["pos_names"])
        if scanned["faults"]:
            labels, tags = _compact(labels), _compact(tags)
        return cls(
            scanned["heads"],
            scanned["offsets"],
            label_column(labels.codes, labels.names),
            tag_column(tags.codes, tags.names),
            text=Text.from_scan(layout, scanned),
            lines=scanned["lines"],
        )

    @classmethod
    def from_list(cls, layout: ListLayout, scanned: "ScannedHeads") -> "Parts":
        lengths, numbers, lines = scanned["sentences"].reshape(-1, 3).T
        return cls(
            scanned["heads"],
            frozen(bounds(lengths)),
            list_layout=layout,
            numbers=numbers.copy() if layout.numbered else None,
            lines=np.repeat(lines, lengths),
        )

    @classmethod
    def join(cls, pieces: Sequence["Parts"]) -> "Parts":
        """Lay pieces of one layout end to end."""
        if len(pieces) == 1:
            return pieces[0]
        sizes = [len(piece.heads) for piece in pieces]
        texts = [piece.text for piece in pieces if piece.text]
        joined = replace(
            pieces[0],
            heads=frozen(np.concatenate([piece.heads for piece in pieces])),
            offsets=frozen(bounds(np.concatenate([piece.lengths for piece in pieces]))),
            labels=join_columns([piece.labels for piece in pieces], sizes, blank_is_name=False),
            pos=join_columns([piece.pos for piece in pieces], sizes, blank_is_name=True),
            confidence=_join([piece.confidence for piece in pieces]),
            text=Text.join(texts) if texts else None,
            numbers=_join([piece.numbers for piece in pieces]),
            lines=_join([piece.lines for piece in pieces]),
            origin=None,
            unreadable=tuple(chain.from_iterable(piece.unreadable for piece in pieces)),
        )
        return with_cached(joined, faults=_join([cached(each, "faults") for each in pieces]))

    def take(self, sentences: Int64) -> "Parts":
        if len(sentences) and (np.diff(sentences) == 1).all():
            return self.between(int(sentences[0]), int(sentences[-1]) + 1)
        words = word_indices(self.offsets, sentences)
        return self._picked(sentences, words, bounds(self.lengths[sentences]))

    def between(self, first: int, last: int) -> "Parts":
        """The sentences from one up to another, as views."""
        offsets = self.offsets[first : last + 1]
        words = slice(int(offsets[0]), int(offsets[-1]))
        return self._picked(slice(first, last), words, offsets - words.start)

    def _picked(self, sentences: Int64 | slice, words: Int64 | slice, offsets: Int64) -> "Parts":
        picked = replace(
            self,
            heads=frozen(self.heads[words]),
            offsets=frozen(offsets),
            labels=self.labels.take(words) if self.labels else None,
            pos=self.pos.take(words) if self.pos else None,
            confidence=_take(self.confidence, words),
            text=self.text.take(sentences, words) if self.text else None,
            numbers=_take(self.numbers, sentences),
            lines=_take(self.lines, words),
            files=self.files.take(sentences) if self.files else None,
            origin=None,
        )
        return with_cached(picked, faults=_take(cached(self, "faults"), sentences))

    @cached_property
    def lengths(self) -> Int64:
        return frozen(self.offsets[1:] - self.offsets[:-1])

    @cached_property
    def faults(self) -> Flags:
        """Each sentence's ``tree_faults``. Pieces keep them, as they cost as much as decoding."""
        return frozen(tree_faults(self.heads, self.offsets))

    @property
    def shares(self) -> Float64 | None:
        """The confidence that an ensemble gave, or else the one in the lines, if it still holds."""
        if self.confidence is None and self.text and not self.is_edited:
            return self.text.confidence
        return self.confidence

    @property
    def format(self) -> str:
        if self.text:
            return self.text.layout.name
        if self.list_layout:
            return self.list_layout.name
        return "conllu" if self.labels or self.pos else "numbered-heads"

    def place(self, word: int) -> str:
        """Where a word is, for a message."""
        sentence = piece_of(self.offsets, word)
        if self.lines is None:
            return f"sentence {sentence + 1}"
        file = f" of {self.files.names[self.files.codes[sentence]]}" if self.files else ""
        return f"line {self.lines[word]}{file}"


def _compact(column: Column) -> Column:
    """Without the names that only lost sentences had."""
    used, codes = np.unique(column.codes, return_inverse=True)
    return Column(codes.astype(np.int32), tuple(column.names[code] for code in used))


def _take(array: _Array | None, indices: Int64 | slice) -> Any:
    return None if array is None else frozen(array[indices])


def _join(arrays: Sequence[Any]) -> Any:
    return None if any(array is None for array in arrays) else frozen(np.concatenate(arrays))
