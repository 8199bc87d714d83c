"""The sentences of one input that are read but not yet used up, and their text to align by."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Int64, piece_of
from ..parts import Parts
from ..tokens import Tokens
from .diff import SENTENCE_BREAK, TOKEN_EDGE, Window


class Outline(NamedTuple):
    """Sentences as one string."""

    characters: bytes
    breaks: Int64
    """The characters before each sentence, and the total."""
    offsets: Int64
    tokens: Tokens | None

    def sentence_at(self, position: int) -> int:
        return piece_of(self.breaks, position)

    def word_at(self, position: int) -> int:
        if self.tokens:
            return piece_of(self.tokens.edges, position)
        return int(self.offsets[self.sentence_at(position)])

    def window(self, start: int, stop: int) -> Window:
        text = self.characters[start:stop]
        marks = np.zeros(len(text) + 1, np.uint8)
        edges = self.tokens.edges if self.tokens else self.breaks
        for mark, places in (TOKEN_EDGE, edges), (SENTENCE_BREAK, self.breaks):
            first, last = places.searchsorted((start, start + len(marks))).tolist()
            marks[places[first:last] - start] = mark
        return Window(text, marks)


class View(Enum):
    """What inputs are compared by."""

    CHARACTERS = 1
    DECOMPOSED = 2
    """Characters with their accents apart. That takes time, so it comes second."""
    LENGTHS = 3
    """Without word forms: a sentence of three words is ``(...)``."""

    def tokens(self, parts: Parts) -> Tokens:
        assert parts.text
        return parts.text.tokens.decomposed if self is View.DECOMPOSED else parts.text.tokens

    def size(self, parts: Parts) -> int:
        if self is View.LENGTHS or not parts.text:
            return len(parts.heads) + 2 * len(parts.lengths)
        return len(self.tokens(parts).characters)

    def breaks(self, parts: Parts) -> Int64:
        if self is View.LENGTHS or not parts.text:
            return parts.offsets + 2 * np.arange(len(parts.offsets))
        return self.tokens(parts).edges[parts.offsets]

    def outline(self, parts: Parts) -> Outline:
        breaks = self.breaks(parts)
        if self is not View.LENGTHS and parts.text:
            tokens = self.tokens(parts)
            return Outline(tokens.characters, breaks, parts.offsets, tokens)
        characters = np.full(breaks[-1], ord("."), np.uint8)
        characters[breaks[:-1]], characters[breaks[1:] - 1] = b"()"
        return Outline(characters.tobytes(), breaks, parts.offsets, None)


class Cursor:
    """A place in an input that comes in pieces. There is at least one piece."""

    def __init__(self, pieces: Iterator[Parts], name: str | None = None) -> None:
        self._pieces = pieces
        self._outlines: dict[View, Outline] = {}
        self.n_unreadable = 0
        """The sentences that the reader has left out so far, and warns of itself."""
        first = next(pieces)
        self.has_text = first.has_words
        self.held = self._noted(first)
        self.name = name or str(self.held.name)
        self._end = "has no words"

    def __len__(self) -> int:
        return len(self.held.offsets) - 1

    def _noted(self, piece: Parts) -> Parts:
        if self.has_text and piece.text and not piece.has_words:
            tokens = replace(piece.text.tokens, is_in_text=True)
            piece = replace(piece, text=replace(piece.text, tokens=tokens))
        self.n_unreadable += len(piece.unreadable)
        return piece

    def _hold(self, parts: Parts) -> None:
        self.held = parts
        self._outlines.clear()

    def _read_on(self, measure: Callable[[Parts], int], least: int) -> bool:
        size, pieces = measure(self.held), []
        while size < least and (piece := next(self._pieces, None)):
            pieces.append(self._noted(piece))
            size += measure(piece)
        if pieces:
            self._hold(Parts.join([self.held, *pieces] if len(self) else pieces))
        return size >= least

    def outline(self, view: View, n_characters: int = 0) -> Outline:
        """The outline of what is held, once that has so many characters or is all that is left."""
        if view not in self._outlines or len(self._outlines[view].characters) < n_characters:
            self._read_on(view.size, n_characters)
        if view not in self._outlines:
            self._outlines[view] = view.outline(self.held)
        return self._outlines[view]

    def fill(self, n_sentences: int = 1) -> bool:
        """Read on until so many sentences are held. False if there are fewer."""
        return self._read_on(lambda parts: len(parts.lengths), n_sentences)

    def convert(self, function: Callable[[Parts], Parts]) -> None:
        """Pass what is held, and all that follows, through a function."""
        self._pieces = map(function, self._pieces)
        self._hold(function(self.held))

    def first(self, n_sentences: int) -> Parts:
        return self.held if n_sentences == len(self) else self.held.between(0, n_sentences)

    def drop(self, n_sentences: int) -> None:
        if n_words := int(self.held.offsets[n_sentences]):
            self._end = f"ends after {self.held.place(n_words - 1)}"
        if n_sentences:
            self._hold(self.held.between(n_sentences, len(self)))

    def place(self, view: View, position: int) -> str:
        """Where a character that is held lies, for a message."""
        word = self.outline(view).word_at(position)
        if word < len(self.held.heads):
            return f"{self.name}, {self.held.place(word)}"
        return f"the end of {self.name}"

    def end(self) -> str:
        """Where the input ends, for a message."""
        n_words = len(self.held.heads)
        return (
            f"{self.name} {f'ends after {self.held.place(n_words - 1)}' if n_words else self._end}"
        )
