"""The running text that files are aligned by, and each word's place in it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._cached import cached, cached_property, with_cached
from ._text import gather
from .arrays import Flags, Int32, Int64, Mask, bounds


@dataclass(frozen=True, eq=False)
class Tokens:
    characters: bytes
    """The tokens in UTF-8, joined without any space."""
    edges: Int64
    """The characters before each word, and the total."""
    multiword: Flags
    """Whether each word is part of a multiword token."""
    is_in_text: bool = False
    """Whether they are part of a text with words, though they may be a line of underscores."""

    @classmethod
    def join(cls, pieces: Sequence["Tokens"]) -> "Tokens":
        edges = np.empty(sum(len(piece.multiword) for piece in pieces) + 1, np.int64)
        word = n_characters = 0
        for piece in pieces:
            np.add(piece.edges, n_characters, out=edges[word : word + len(piece.edges)])
            word, n_characters = word + len(piece.multiword), n_characters + len(piece.characters)
        joined = cls(
            b"".join(piece.characters for piece in pieces),
            edges,
            np.concatenate([piece.multiword for piece in pieces]),
            any(piece.has_words for piece in pieces),
        )
        if any(cached(piece, "_decomposed") for piece in pieces):
            return with_cached(joined, _decomposed=cls.join([each.decomposed for each in pieces]))
        return joined

    def take(self, words: Int64 | slice) -> "Tokens":
        """The words of some whole sentences."""
        if isinstance(words, slice):
            edges = self.edges[words.start : words.stop + 1]
            characters, edges = self.characters[edges[0] : edges[-1]], edges - edges[0]
        else:
            starts, stops = self.edges[words], self.edges[words + 1]
            characters, edges = gather(self.characters, starts, stops), bounds(stops - starts)
        taken = Tokens(characters, edges, self.multiword[words], self.has_words)
        decomposed = cached(self, "_decomposed")
        return with_cached(taken, _decomposed=decomposed and decomposed.take(words))

    @cached_property
    def widths(self) -> Int32:
        """The bytes that each word adds: 0 for white space, and after a multiword token's first."""
        return np.diff(self.edges).astype(np.int32)

    @cached_property
    def spans(self) -> tuple[Int64, Int64]:
        """Where each word's token starts and ends in ``characters``."""
        starts = self.edges[:-1]
        if self.has_multiword:
            starts = np.maximum.accumulate(np.where(self.is_first, starts, 0))
        return starts, self.edges[1:]

    @property
    def is_first(self) -> Mask:
        """Whether each word is the first of its token."""
        is_first: Mask = (self.edges[1:] > self.edges[:-1]) | (self.multiword == 0)
        return is_first

    @cached_property
    def has_words(self) -> bool:
        """False if every form is ``_``, as in a treebank released without its text."""
        return self.is_in_text or bool(
            self.characters[:64].strip(b"_") or self.characters.strip(b"_")
        )

    @cached_property
    def has_multiword(self) -> bool:
        return bool(self.multiword.any())

    @property
    def decomposed(self) -> "Tokens":
        """The same in Unicode's form NFD, which is the same wherever the tokens are cut."""
        return self._decomposed or self

    @cached_property
    def _decomposed(self) -> "Tokens | None":
        if self.characters.isascii():
            return None
        lines = np.insert(np.frombuffer(self.characters, np.uint8), self.edges[1:], ord("\n"))
        data = unicodedata.normalize("NFD", lines.tobytes().decode()).encode()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        edges = np.append(0, ends - np.arange(len(ends))).astype(np.int64, copy=False)
        return Tokens(data.replace(b"\n", b""), edges, self.multiword)

    def token(self, word: int) -> str:
        return self.characters[self.edges[word] : self.edges[word + 1]].decode("utf-8", "replace")
