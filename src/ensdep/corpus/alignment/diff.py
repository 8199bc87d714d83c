"""What two texts share. `diff.pxi` has the search."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._text import equal_pieces, heaviest_chain
from ..arrays import Flags, Int64, Mask

TOKEN_EDGE, SENTENCE_BREAK = 1, 2

_PREFERRED = 4
_MOST_PIECES = 1 << 22
_UNMISTAKABLE = 8  # bytes; a shorter piece may be found once by chance

Runs = Int64
"""Rows of three: where equal text starts in ours and in theirs, and its length. They rise."""


class Window(NamedTuple):
    """A part of a text, without its spaces."""

    text: bytes
    marks: Flags
    """Before each byte and after the last: 0, `TOKEN_EDGE` or `SENTENCE_BREAK`."""

    @property
    def n_sentences(self) -> int:
        """Those of which it has a part."""
        return self.marks[1:-1].tobytes().count(SENTENCE_BREAK) + 1 if self.text else 0

    def between(self, start: int, stop: int) -> "Window":
        return Window(self.text[start:stop], self.marks[start : stop + 1])

    def cut_at(self, mark: int) -> list[int]:
        """The edges of its tokens or of its sentences, and its two ends."""
        return [0, *(np.flatnonzero(self.marks[1:-1] >= mark) + 1).tolist(), len(self.text)]

    def tokens(self) -> list[bytes]:
        return [self.text[start:stop] for start, stop in pairwise(self.cut_at(TOKEN_EDGE))]

    def n_equal_bytes(self, other: "Window") -> int:
        """Those of the equal tokens, if both have as many tokens and half of them are equal."""
        ours, theirs = self.tokens(), other.tokens()
        equal = [token for token, same in zip(ours, theirs, strict=False) if token == same]
        return sum(map(len, equal)) if 2 * len(equal) >= len(ours) == len(theirs) else 0

    def in_lower_case(self) -> "Window":
        """With every byte in its place, so a few letters such as İ keep the others as they are."""
        lowered = self.text.decode(errors="surrogateescape").lower()
        text = lowered.encode(errors="surrogateescape")
        return Window(text if len(text) == len(self.text) else self.text.lower(), self.marks)


class Diff(NamedTuple):
    runs: Runs
    unique: Runs
    """The parts of the runs that match nowhere else."""
    n_candidates: int


class Gap(NamedTuple):
    """What stands between two runs. One side may be empty."""

    start: int
    stop: int
    their_start: int
    their_stop: int


def diff(ours: Window, theirs: Window, preferred: Mask | None = None) -> Diff:
    """Of two copies in theirs of a sentence of ours, it takes that whose bytes are `preferred`."""
    if ours.text == theirs.text:
        whole = np.array([[0, 0, len(ours.text)]], np.int64)
        return Diff(whole, whole, 1)
    pieces = equal_pieces(*ours, *theirs, _MOST_PIECES)
    pieces = pieces[np.lexsort((pieces[:, 1], pieces[:, 0]))]
    if preferred is not None:
        starts, stops = pieces[:, 0], pieces[:, 0] + pieces[:, 2]
        is_whole = np.minimum(ours.marks[starts], ours.marks[stops]) == SENTENCE_BREAK
        pieces[is_whole & (np.bincount(starts)[starts] == 2) & preferred[pieces[:, 1]], 3] |= (
            _PREFERRED
        )
    by_end = np.lexsort((pieces[:, 1] + pieces[:, 2], pieces[:, 0] + pieces[:, 2]))
    chosen = heaviest_chain(pieces, by_end.astype(np.int64), ours.marks, theirs.marks)[::-1]
    chain = pieces[chosen, :3].astype(np.int64)
    long = pieces[pieces[:, 2] >= _UNMISTAKABLE]
    is_unique = chain[:, 2] >= _UNMISTAKABLE
    for side, window in enumerate((ours, theirs)):
        is_unique &= np.bincount(long[:, side], minlength=len(window.marks))[chain[:, side]] == 1
    return Diff(joined(chain), chain[is_unique], len(pieces))


def joined(runs: Runs) -> Runs:
    """With those that touch in both texts as one."""
    is_first = np.ones(len(runs), bool)
    is_first[1:] = (runs[:-1, :2] + runs[:-1, 2:] != runs[1:, :2]).any(axis=1)
    result = runs[is_first]
    if len(runs):
        result[:, 2] = np.add.reduceat(runs[:, 2], np.flatnonzero(is_first))
    return result


def swapped(runs: Runs) -> Runs:
    return runs[:, [1, 0, 2]]


def gaps(runs: Runs, our_size: int, their_size: int) -> Iterator[Gap]:
    start = their_start = 0
    for stop, their_stop, size in [*runs.tolist(), (our_size, their_size, 0)]:
        if start < stop or their_start < their_stop:
            yield Gap(start, stop, their_start, their_stop)
        start, their_start = stop + size, their_stop + size


def locate(runs: Runs, starts: Int64, stops: Int64) -> Int64:
    """Where each of our spans starts in their text, or -1 unless one run holds all of it."""
    if not len(runs):
        return np.full(len(starts), -1, np.int64)
    found = np.maximum(runs[:, 0].searchsorted(starts, "right") - 1, 0)
    ours, theirs, sizes = runs.T.take(found, axis=1)
    return np.where((ours <= starts) & (stops <= ours + sizes), starts + theirs - ours, -1)
