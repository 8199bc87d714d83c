"""Sentences with their spans of a text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Int64, Mask, bounds
from ..core import Corpus
from .pairing import text_of


class Placed(NamedTuple):
    """Sentences, and the position at which each begins. They need not cover the text.

    A position counts the bytes of the text without its spaces. Where no parse has word forms, it
    counts words.
    """

    corpus: Corpus
    positions: Int64

    @property
    def ends(self) -> Int64:
        text, offsets = text_of(self.corpus), self.corpus.offsets
        return self.positions + np.diff(text.edges[offsets] if text else offsets)

    @property
    def spans(self) -> tuple[Int64, Int64]:
        """Where each word's token starts and ends."""
        corpus, text = self.corpus, text_of(self.corpus)
        edges = text.edges if text else np.arange(len(corpus.heads) + 1, dtype=np.int64)
        starts, ends = text.spans if text else (edges[:-1], edges[1:])
        shift = self.positions - edges[corpus.offsets[:-1]]
        shift = shift[:1] if (shift == shift[:1]).all() else np.repeat(shift, corpus.lengths)
        return starts + shift, ends + shift

    def take(self, kept: Mask) -> "Placed":
        return self if kept.all() else Placed(self.corpus.take(kept), self.positions[kept])

    def moved(self, by: int | Int64) -> "Placed":
        return Placed(self.corpus, self.positions + by)

    @classmethod
    def join(cls, pieces: Sequence["Placed"]) -> "Placed":
        filled = [piece for piece in pieces if len(piece.positions)]
        if len(filled) < 2:
            return (filled or pieces or [cls(Corpus.from_heads([]), np.zeros(0, np.int64))])[0]
        corpus = Corpus.concatenate([piece.corpus for piece in filled])
        return cls(corpus, np.concatenate([piece.positions for piece in filled]))


def around(sentences: Placed, parses: Sequence[Placed]) -> list[Placed]:
    """The parses' sentences at and beside these, with the text between them taken out."""
    size = max(int(each.ends.max(initial=0)) for each in parses) + 1

    def covered_before(chosen: list[Placed]) -> Int64:
        steps = sum(
            np.bincount(each.positions, minlength=size) - np.bincount(each.ends, minlength=size)
            for each in chosen
        )
        return bounds(np.cumsum(steps).clip(0, 1))

    chosen = [sentences]
    for _ in range(2):  # so that every parser has the whole of another's sentence
        before = covered_before(chosen)
        chosen = [each.take(before[each.ends] > before[each.positions]) for each in parses]
    before = covered_before(chosen)
    return [Placed(each.corpus, before[each.positions]) for each in chosen]


class Stretch(NamedTuple):
    """Every parser's sentences of a part of the text, with positions from its start."""

    start: int
    size: int
    parses: list[Placed]
    characters: bytes
    """Empty if no parse has word forms."""
    base: Placed | None = None
