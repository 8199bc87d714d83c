"""The sentences of one input that are read but not yet used up, and their text to align by."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Int64, piece_of
from ..parts import Parts
from ..tokens import Tokens


class Outline(NamedTuple):
    """Sentences as one string."""

    characters: bytes
    breaks: Int64
    """The characters before each sentence, and the total."""
    offsets: Int64
    tokens: Tokens | None

    def sentence_at(self, position: int) -> int:
        return piece_of(self.breaks, position)

    def is_break(self, position: int) -> bool:
        return bool(self.breaks[self.sentence_at(position)] == position)

    def word_at(self, position: int) -> int:
        if self.tokens:
            return piece_of(self.tokens.edges, position)
        return int(self.offsets[self.sentence_at(position)])

    def text(self, sentence: int) -> bytes:
        return self.characters[self.breaks[sentence] : self.breaks[sentence + 1]]


class View(Enum):
    """What two inputs are compared by."""

    CHARACTERS = 1
    DECOMPOSED = 2
    """Characters with their accents apart. That takes time, so it comes second."""
    LENGTHS = 3
    """Without word forms: a sentence is a dot for each word, and a line feed."""

    def tokens(self, parts: Parts) -> Tokens:
        assert parts.text
        return parts.text.tokens.decomposed if self is View.DECOMPOSED else parts.text.tokens

    def size(self, parts: Parts) -> int:
        if self is View.LENGTHS:
            return len(parts.heads) + len(parts.lengths)
        return len(self.tokens(parts).characters)

    def outline(self, parts: Parts) -> Outline:
        offsets = parts.offsets
        if self is not View.LENGTHS:
            tokens = self.tokens(parts)
            return Outline(tokens.characters, tokens.edges[offsets], offsets, tokens)
        breaks = offsets + np.arange(len(offsets))
        characters = np.full(breaks[-1], ord("."), np.uint8)
        characters[breaks[1:] - 1] = ord("\n")
        return Outline(characters.tobytes(), breaks, offsets, None)


class Cursor:
    """A place in an input that comes in pieces. There is at least one piece."""

    def __init__(self, pieces: Iterator[Parts], name: str | None = None) -> None:
        self._pieces = pieces
        self._outlines: dict[View, Outline] = {}
        self.unreadable: list[int] = []
        """A line of each sentence that the reader has left out so far."""
        first = next(pieces)
        self.has_text = first.has_words
        self.held = self._noted(first)
        self.name = name or str(self.held.name)
        self._end = "has no words"

    def __len__(self) -> int:
        return len(self.held.offsets) - 1

    def _noted(self, piece: Parts) -> Parts:
        if self.has_text and piece.text:
            piece.text.tokens.with_words()
        if not piece.unreadable:
            return piece
        self.unreadable += piece.unreadable
        return replace(piece, unreadable=())

    def _hold(self, parts: Parts) -> None:
        self.held = parts
        self._outlines.clear()

    def outline(self, view: View, n_characters: int = 0) -> Outline:
        """The outline of what is held, once that has so many characters or is all that is left."""
        size, pieces = view.size(self.held), []
        while size < n_characters and (piece := next(self._pieces, None)):
            pieces.append(self._noted(piece))
            size += view.size(piece)
        if pieces:
            self._hold(Parts.join([self.held, *pieces] if len(self) else pieces))
        if view not in self._outlines:
            self._outlines[view] = view.outline(self.held)
        return self._outlines[view]

    def fill(self, n_sentences: int = 1) -> bool:
        """Read on until so many sentences are held. False if there are fewer."""
        count, pieces = len(self), []
        while count < n_sentences and (piece := next(self._pieces, None)):
            pieces.append(self._noted(piece))
            count += len(piece.lengths)
        if pieces:
            self._hold(Parts.join([self.held, *pieces] if len(self) else pieces))
        return count >= n_sentences

    def first(self, n_sentences: int) -> Parts:
        return self.held if n_sentences == len(self) else self.held.between(0, n_sentences)

    def drop(self, n_sentences: int) -> None:
        if n_words := int(self.held.offsets[n_sentences]):
            self._end = f"ends after {self.held.place(n_words - 1)}"
        if n_sentences:
            self._hold(self.held.between(n_sentences, len(self)))

    def place(self, word: int) -> str:
        """Where a word that is held lies, for a message."""
        return f"{self.name}, {self.held.place(word)}" if word < len(self.held.heads) else self.name

    def end(self) -> str:
        """Where the input ends, for a message."""
        n_words = len(self.held.heads)
        return (
            f"{self.name} {f'ends after {self.held.place(n_words - 1)}' if n_words else self._end}"
        )
