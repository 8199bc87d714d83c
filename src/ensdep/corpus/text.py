"""The lines of a file with one word a line: their columns, and changes to them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._cached import cached_property
from ._text import edit_lines, gather, read_comments, read_fields
from .arrays import Flags, Float64, Int32, Int64, bounds, frozen, piece_of
from .columns import Column, tag_column
from .formats.layouts import Layout
from .tokens import Tokens

if TYPE_CHECKING:
    from ._text import ScannedColumns

Chunk = bytes | memoryview

CONFIDENCE = "Confidence"
_CONFIDENCE = re.compile(r"(?:^|\|)Confidence=(0(?:\.\d*)?|1(?:\.0*)?)(?=\||$)", re.ASCII)
_SPACES = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_OF_TOKENS = {"token": "form", "token_misc": "misc"}


@dataclass(frozen=True, eq=False)
class Text:
    """Everything in a file but the parse. Corpora that differ only in the parse share one."""

    layout: Layout
    chunks: tuple[Chunk, ...]
    """The lines in the scanner's clean form, in runs of whole sentences. Few jobs join them."""
    sizes: Int64
    """The bytes of each sentence's lines."""
    tokens: Tokens
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    @classmethod
    def from_scan(cls, layout: Layout, scanned: "ScannedColumns") -> "Text":
        tokens = Tokens(scanned["characters"], scanned["edges"], scanned["multiword"])
        return cls(layout, (scanned["data"],), np.diff(scanned["data_bounds"]), tokens)

    @classmethod
    def join(cls, texts: Sequence["Text"]) -> "Text":
        return cls(
            texts[0].layout,
            tuple(chunk for text in texts for chunk in text.chunks),
            np.concatenate([text.sizes for text in texts]),
            Tokens.join([text.tokens for text in texts]),
        )

    def take(self, sentences: Int64 | slice, words: Int64 | slice) -> "Text":
        if isinstance(sentences, slice):
            chunks = self._between(sentences.start, sentences.stop)
        else:
            lines = self._line_bounds
            chunks = (gather(self.data, lines[sentences], lines[sentences + 1]),)
        return Text(self.layout, chunks, self.sizes[sentences], self.tokens.take(words))

    def _between(self, first: int, last: int) -> tuple[Chunk, ...]:
        """The lines from one sentence up to another, without a copy."""
        start, stop = int(self._line_bounds[first]), int(self._line_bounds[last])
        chunks, index = [], piece_of(self._chunk_bounds, start)
        while index < len(self.chunks) and (before := int(self._chunk_bounds[index])) < stop:
            chunks.append(memoryview(self.chunks[index])[max(start - before, 0) : stop - before])
            index += 1
        return tuple(chunks)

    @cached_property
    def _line_bounds(self) -> Int64:
        return bounds(self.sizes)

    @cached_property
    def _chunk_bounds(self) -> Int64:
        return bounds(np.array([len(chunk) for chunk in self.chunks], np.int64))

    @cached_property
    def data(self) -> bytes:
        return b"".join(self.chunks)

    @property
    def characters(self) -> bytes:
        return self.tokens.characters

    @property
    def widths(self) -> Int32:
        return self.tokens.widths

    @property
    def multiword(self) -> Flags:
        return self.tokens.multiword

    @property
    def edges(self) -> Int64:
        return self.tokens.edges

    @property
    def spans(self) -> tuple[Int64, Int64]:
        return self.tokens.spans

    @property
    def has_words(self) -> bool:
        return self.tokens.has_words

    @property
    def has_multiword(self) -> bool:
        return self.tokens.has_multiword

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.layout.indices if name not in ("id", "head", "deprel"))

    def columns(self, names: Sequence[str]) -> list[Column | None]:
        """Named columns. The first scan leaves them, and one more pass reads all that are new."""
        fields = {name: name for name in self.column_names}
        fields |= {name: own for name, own in _OF_TOKENS.items() if own in fields}
        if not self.has_multiword:
            names = [fields.get(name, name) for name in names]
        new = [
            name for name in dict.fromkeys(names) if name in fields and name not in self._columns
        ]
        if new:
            wanted = [(*self.layout.with_spare(fields[name]), fields[name] != name) for name in new]
            read = read_fields(self.chunks, self.layout, wanted, self.multiword)
            for name, (codes, strings) in zip(new, read, strict=True):
                self._columns[name] = Column(frozen(codes), strings)
        if "sent_id" in names and "sent_id" not in self._columns and "sent_id" not in fields:
            self._columns["sent_id"] = self.comment("sent_id")
        return [self._columns.get(name) for name in names]

    def comment(self, key: str) -> Column:
        codes, names = read_comments(self.chunks, self.layout, key.encode())
        return Column(codes, names)

    @property
    def tags(self) -> Column | None:
        """What the first scan gives as ``pos``, unless it is told to leave them."""
        request = [(*self.layout.pos, False)]
        return tag_column(*read_fields(self.chunks, self.layout, request, self.multiword)[0])

    @property
    def forms(self) -> Column:
        return self.columns(["form"])[0] or Column(np.zeros(len(self.multiword), np.int32), ("_",))

    @cached_property
    def folded_forms(self) -> tuple[bytes, ...]:
        """The names of ``forms`` as lines in lower case and NFD: without spaces, then with."""
        folded = unicodedata.normalize("NFD", "\n".join((*self.forms.names, "")).lower())
        closed, n_spaces = _SPACES.subn("", folded)
        return (closed.encode(), folded.encode()) if n_spaces else (folded.encode(),)

    def sentence_forms(self, sentence: int, n_words: int) -> list[str]:
        chunks, request = self._between(sentence, sentence + 1), [(*self.layout.form, False)]
        read = read_fields(chunks, self.layout, request, np.zeros(n_words, np.uint8))
        return Column(*read[0]).tolist()

    @cached_property
    def confidence(self) -> Float64 | None:
        """Each word's ``Confidence=`` in MISC, or NaN. None if no word has one."""
        if self.layout.misc < 0 or not any(re.search(b"Confidence=", c) for c in self.chunks):
            return None
        (misc,) = self.columns(["misc"])
        assert misc
        found = map(_CONFIDENCE.search, misc.names)
        values = np.array([float(each[1]) if each else np.nan for each in found])[misc.codes]
        return None if np.isnan(values).all() else frozen(values)


def edit(
    chunks: tuple[Chunk, ...],
    layout: Layout,
    fields: Mapping[str, Column | Int32 | None],
    attributes: Mapping[str, Column | None] | None = None,
    comments: Mapping[str, Column | None] | None = None,
    *,
    spares_unchanged: bool = False,
) -> bytes:
    """Clean lines with new columns, attributes in MISC and comments. None blanks one out.

    With ``spares_unchanged``, a word whose columns stay as they are keeps its attributes too.
    """
    columns = sorted((layout.index(name), name) for name in fields)
    return edit_lines(
        chunks,
        layout,
        [_change(index, fields[name]) for index, name in columns if index >= 0],
        [_change(f"{key}=".encode(), values) for key, values in (attributes or {}).items()],
        [_change(key.encode(), values) for key, values in (comments or {}).items()],
        spares_unchanged,
    )


def _change(where: int | bytes, values: Column | Int32 | None) -> tuple[Any, ...]:
    if not isinstance(values, Column):
        return where, values, None, None
    names = [name.encode() for name in values.names]
    sizes = np.fromiter(map(len, names), np.int64, len(names))
    return where, values.codes, b"".join(names), bounds(sizes)
