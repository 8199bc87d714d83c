"""Cuts a text into the stretches that are annotated together.

A learned ensemble draws evidence from the text around a word: who copies whom, and what is usual.
The cuts depend on the text alone, so memory is bounded and the size of a read changes nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...corpus import Corpus
from ...corpus.alignment.pairing import text_of
from ...corpus.arrays import Int64, Mask

Blocks = Iterable[Sequence[Corpus | None]]
"""Each parser's sentences of the same text, or None where it has none, as `stream_blocks` gives."""

# Each is about 30,000 words of English. The last stretch may be half as long again.
STRETCH_BYTES = 1 << 17
STRETCH_WORDS = 1 << 15

_NONE = np.zeros(0, np.int64)


class Placed(NamedTuple):
    """Sentences, and the position at which each begins. They need not cover the text.

    A position counts the bytes of the text without its spaces, as alignment does. Where no parse
    has word forms, it counts words.
    """

    corpus: Corpus
    positions: Int64

    def take(self, kept: Mask) -> "Placed":
        return self if kept.all() else Placed(self.corpus.take(kept), self.positions[kept])

    def moved(self, by: int | Int64) -> "Placed":
        return Placed(self.corpus, self.positions + by)

    @classmethod
    def join(cls, pieces: Sequence["Placed"]) -> "Placed":
        filled = [piece for piece in pieces if len(piece.positions)]
        if len(filled) < 2:
            return (filled or pieces or [cls(Corpus.from_heads([]), _NONE)])[0]
        corpus = Corpus.concatenate([piece.corpus for piece in filled])
        return cls(corpus, np.concatenate([piece.positions for piece in filled]))


class Stretch(NamedTuple):
    """Every parser's sentences of a part of the text, with positions from its start."""

    start: int
    parses: list[Placed]
    characters: bytes
    """Empty if no parse has word forms."""
    cuts: Int64
    """Where every parser ends a sentence, from 0 to the size of the stretch."""


def stretches(blocks: Blocks, starts: Int64 = _NONE, ends: Int64 = _NONE) -> Iterator[Stretch]:
    """No cut falls within a span from `starts` to `ends`. An empty text has one empty stretch."""
    held: list[list[Placed]] = []
    cuts, characters, start, size = [np.zeros(1, np.int64)], bytearray(), 0, 0
    for block in blocks:
        text = next((text for each in block if each and (text := text_of(each))), None)
        held = held or [[] for _ in block]
        breaks = []
        for pieces, corpus in zip(held, block, strict=True):
            if corpus is not None:
                own = text_of(corpus) or text
                breaks.append(own.edges[corpus.offsets] if own else corpus.offsets)
                pieces.append(Placed(corpus, breaks[-1][:-1] + start + size))
        if not breaks:
            continue
        cuts.append(_shared(breaks)[1:] + start + size)
        characters += text.characters if text else b""
        size += int(breaks[0][-1])
        least = STRETCH_BYTES if characters else STRETCH_WORDS
        while size >= least * 3 // 2:
            shared = np.concatenate(cuts)
            cuts = [shared]
            is_free = np.append(ends, 0)[np.searchsorted(starts, shared) - 1] <= shared
            fits = (shared >= start + least) & (shared <= start + size - least // 2)
            if not len(allowed := shared[fits & is_free]):
                break
            cut = int(allowed[0])
            parses = []
            for pieces in held:
                early = [
                    each.take(each.positions < cut) for each in pieces if each.positions[:1] < cut
                ]
                late = [
                    each.take(each.positions >= cut)
                    for each in pieces
                    if each.positions[-1:] >= cut
                ]
                parses.append(Placed.join(early).moved(-start))
                pieces[:] = late
            yield Stretch(
                start, parses, bytes(characters[: cut - start]), shared[shared <= cut] - start
            )
            del characters[: cut - start]
            cuts, start, size = [shared[shared >= cut]], cut, size - (cut - start)
    parses = [Placed.join(pieces).moved(-start) for pieces in held]
    yield Stretch(start, parses, bytes(characters), np.concatenate(cuts) - start)


def _shared(breaks: Sequence[Int64]) -> Int64:
    counts = np.zeros(max(int(each[-1]) for each in breaks) + 1, np.int16)
    for each in breaks:
        counts[each] += 1  # once, even where an empty sentence repeats a position
    return np.flatnonzero(counts == len(breaks))
