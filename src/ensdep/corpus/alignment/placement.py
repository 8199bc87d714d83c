"""Gives each sentence of several inputs its span of one text, or none.

The text is the first input's, or else is settled among them all. While they agree, one comparison
places a run of sentences. Where they part, windows widen until they agree again, and what lies
between is aligned by `diff`. The windows depend on the texts alone, never on how much is held, so a
stream gets the same result as a corpus in memory.

A position counts from the first sentence that a cursor holds, and one in the text from where
`forget` has left it.
"""

import unicodedata
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np

from ...errors import InputError, warn
from .._text import common_prefix
from ..editing import normalized
from .cursor import Cursor, Outline, View
from .damage import EXTRA, MISSING, OTHER, RESPELLED, Damage, Moves, mismatch
from .diff import SENTENCE_BREAK, Gap, Runs, Window, diff, gaps, joined, locate, swapped
from .doubt import by_lengths, by_sentences
from .rejoining import rejoin
from .settling import Disputed, Settled, settle
from .twins import Span, Twin, twins

# In bytes. A difference may show only some way into a sentence, or after one that repeats.
_LOOK_BACK = 1 << 10
_FIRST_WINDOW, _WIDEST_WINDOW = 1 << 15, 1 << 22
_STRICT_WINDOW = 1 << 20  # to tell another order from other text
_FIRST_SENTENCES = 512

Purpose = Literal["voting", "scoring", "combining", "settling"]
"""All but the last take the first input's text. The last two write the text out."""


class Placement:
    def __init__(self, cursors: Sequence[Cursor], purpose: Purpose, *, lenient: bool) -> None:
        self.cursors, self._purpose = cursors, purpose
        self._lenient = lenient or any(cursor.held.is_lenient for cursor in cursors)
        has_text = all(cursor.has_text or not len(cursor) for cursor in cursors)
        self.view = View.CHARACTERS if has_text else View.LENGTHS
        self.done = [0] * len(cursors)
        """How far each input is placed."""
        self.size = 0
        """How far the text is known."""
        self.text = bytearray() if purpose in ("combining", "settling") else None
        self.has_ended = False
        self.runs: list[Runs] = [np.zeros((1, 3), np.int64)] * len(cursors)
        """From each input to the text."""
        self.twins: list[list[Twin]] = [[] for _ in cursors]
        self._damage = [Damage() for _ in cursors]
        self._moves = [Moves() for _ in cursors]
        """Of each input against the first. In the first's place, those among them all."""
        self._differences: dict[int, str] = {}
        self._may_be_accents = has_text

    def outline(self, index: int, n_more: int = 0) -> Outline:
        """That of an input, with so many characters after those that are placed."""
        return self.cursors[index].outline(self.view, self.done[index] + n_more)

    @property
    def _move(self) -> str | None:
        return next(filter(None, (moves.first for moves in self._moves)), None)

    def is_respelled(self, index: int) -> bool:
        """Whether an input has had a sentence placed that is not spelled as the text is."""
        return self._damage[index].has(RESPELLED)

    def step(self, size: int) -> None:
        """Place up to so many more bytes of text, and what differs if they reach a difference."""
        look_back = _LOOK_BACK * self._lenient
        texts = [self.outline(k, size + look_back).characters for k in range(len(self.done))]
        left = [len(text) - done for text, done in zip(texts, self.done, strict=True)]
        shared = left[:1] + [
            common_prefix(texts[0], self.done[0], text, done)
            for text, done in zip(texts[1:], self.done[1:], strict=True)
        ]
        n_equal = min(*shared, size + look_back)
        self.has_ended = n_equal == max(left) < size + look_back
        is_equal = self.has_ended or n_equal == size + look_back
        n_placed = n_equal if self.has_ended else size if is_equal else max(n_equal - _LOOK_BACK, 0)
        for damage in self._damage:
            damage.n_shared += n_placed
        text = memoryview(texts[0])[self.done[0] : self.done[0] + n_placed]
        self._accept([n_placed] * len(texts), text, [np.array([[0, 0, n_placed]])] * len(texts))
        if is_equal:
            return
        if self._may_be_accents:
            self._start_again_with_accents_alike()
            return
        other = max(range(1, len(texts)), key=lambda k: (-shared[k], left[k] > shared[k]))
        if other not in self._differences:
            self._differences[other] = self._mismatch(other)
        if not self._lenient:
            raise self._error(other, "`lenient=True` loses only the sentences that differ")
        self._repair(n_equal - n_placed, other)

    def forget(self, n_bytes: Sequence[int], n_of_text: int) -> None:
        """Count on after so much of each input and of the text."""
        self.size -= n_of_text
        if self.text is not None:
            del self.text[:n_of_text]
        for k, size in enumerate(n_bytes):
            runs = self.runs[k] - np.array([size, n_of_text, 0], np.int64)
            self.runs[k] = runs[runs[:, 0] + runs[:, 2] >= 0]
            self.twins[k] = [
                each._replace(start=each.start - size, position=each.position - n_of_text)
                for each in self.twins[k]
                if each.start >= size
            ]
            self.done[k] -= size

    def finish(self) -> None:
        """At the end of the text: refuse an input that has another."""
        for k, damage in enumerate(self._damage):
            if damage.is_another_text:
                raise self._another_text(k)

    def warn(self) -> None:
        first, settles = self.cursors[0], self._purpose == "settling"
        for cursor, damage in zip(self.cursors, self._damage, strict=True):
            subject = f"{cursor.name} against {'the other parsers' if settles else first.name}"
            damage.warn(
                subject,
                cursor.n_unreadable,
                0 if settles else first.n_unreadable,
                is_written=self.text is not None,
            )
        if self._move:
            warn(self._move)

    def _accept(self, sizes: Sequence[int], text: bytes | memoryview, runs: Sequence[Runs]) -> None:
        for k, own in enumerate(runs):
            moved = own + np.array([self.done[k], self.size, 0], np.int64)
            self.runs[k] = joined(np.concatenate([self.runs[k], moved]))
            self.done[k] += sizes[k]
        self.size += len(text)
        if self.text is not None:
            self.text += text

    def _start_again_with_accents_alike(self) -> None:
        """Text that is written out is composed, unless the inputs agree in having it otherwise."""
        self._may_be_accents = False
        befores = [
            self.outline(k).characters[: done - self.size] for k, done in enumerate(self.done)
        ]
        if self.text is None:
            self.view = View.DECOMPOSED
        elif self._lenient and not any(normalized(c.held) is c.held for c in self.cursors if c):
            return
        else:
            self.text.clear()
            for cursor in self.cursors:
                cursor.convert(normalized)
        form: Literal["NFC", "NFD"] = "NFD" if self.text is None else "NFC"
        self.done = [len(unicodedata.normalize(form, each.decode()).encode()) for each in befores]
        self.runs = [np.array([[0, -done, done]], np.int64) for done in self.done]
        self.size = 0

    # Where the inputs differ

    def _windows(self, width: int) -> list[Window]:
        return [
            self.outline(k, width + 1).window(done, done + width)
            for k, done in enumerate(self.done)
        ]

    def _place(self, index: int, position: int) -> str:
        """Where a position in an input's window is."""
        return self.cursors[index].place(self.view, self.done[index] + position)

    def _repair(self, n_equal: int, other: int) -> None:
        width = _FIRST_WINDOW
        for _, marks in self._windows(width):
            for late in np.flatnonzero(marks == SENTENCE_BREAK)[_FIRST_SENTENCES:][:1].tolist():
                width = min(width, max(late, 2 * _LOOK_BACK))
        while True:
            windows, is_widest = self._windows(width), width >= _WIDEST_WINDOW
            lowered = [window.in_lower_case() for window in windows]
            has_ended = [
                len(self.outline(k).characters) <= done + width for k, done in enumerate(self.done)
            ]
            if sizes := rejoin(lowered, has_ended, n_equal, is_widest=is_widest):
                break
            if is_widest:
                raise self._another_text(other)
            width *= 2
        windows, lowered = (
            [window.between(0, size) for window, size in zip(each, sizes, strict=True)]
            for each in (windows, lowered)
        )
        settled = self._settle(windows, lowered, other)
        for k, window in enumerate(windows):
            self._count_damage(k, window, settled)
        self._accept(sizes, settled.window.text, settled.runs)

    def _settle(self, windows: list[Window], lowered: list[Window], other: int) -> Settled:
        if self._purpose == "settling":
            pairs = zip(self._damage, windows, strict=True)
            n_inputs = sum(bool(damage.n_shared or window.text) for damage, window in pairs)
            settled = settle(windows, lowered, 2 if n_inputs > 2 else 1)
            if self.view is not View.LENGTHS:
                self._moves[0].add([[each] for each in settled.disputed], lowered, self._place)
        else:
            runs = [self._compare(lowered, k) for k in range(len(windows))]
            settled = Settled(windows[0], runs, [])
        if self._move and self._purpose in ("scoring", "settling"):
            raise InputError(self._move)
        if settled.unordered:
            raise self._unordered(settled.unordered, len(settled.window.text), other)
        if self._purpose == "settling" and self.view is not View.LENGTHS:
            return settled
        trim = by_lengths if self.view is View.LENGTHS else by_sentences
        pairs_of_runs = zip(settled.runs, windows, strict=True)
        return settled._replace(runs=[trim(*each, settled.window) for each in pairs_of_runs])

    def _compare(self, windows: Sequence[Window], index: int) -> Runs:
        """An input with the first."""
        ours, first = windows[index], windows[0]
        runs = diff(ours, first).runs
        if self.view is not View.LENGTHS:
            groups = (
                [
                    Disputed(window.between(start, stop), frozenset([k]), k, start, True)
                    for k, window, start, stop in ((index, ours, *gap[:2]), (0, first, *gap[2:]))
                    if start < stop
                ]
                for gap in gaps(runs, len(ours.text), len(first.text))
            )
            self._moves[index].add(groups, [ours, first], self._place)
        return runs

    def _count_damage(self, index: int, window: Window, settled: Settled) -> None:
        damage, text, runs = self._damage[index], settled.window, settled.runs[index]
        damage.n_shared += int(runs[:, 2].sum())
        for start, position, size in runs.tolist():
            ours, theirs = (
                window.between(start, start + size),
                text.text[position : position + size],
            )
            if ours.text != theirs:  # in upper and lower case
                spans = pairwise(ours.cut_at(SENTENCE_BREAK))
                starts = [start + a for a, b in spans if ours.text[a:b] != theirs[a:b]]
                damage.add(RESPELLED, len(starts), partial(self._place, index, starts[0]))
        for gap in gaps(runs, len(window.text), len(text.text)):
            self._count_gap(index, gap, window.between(*gap[:2]), settled)

    def _count_gap(self, index: int, gap: Gap, ours: Window, settled: Settled) -> None:
        """Also find the twins in it."""
        damage, theirs = self._damage[index], settled.window.between(*gap[2:])
        settles = self._purpose == "settling"
        others = [
            self._span(k, start, start + len(theirs.text))
            for k, runs in enumerate(settled.runs if settles else settled.runs[:1])
            for start in locate(swapped(runs), *np.array([gap[2:]]).T).tolist()
            if start >= 0
        ]
        found: list[Twin] = []
        if ours.text and self.view is not View.LENGTHS:
            span, position = self._span(index, *gap[:2]), self.size + gap.their_start
            choices = (
                (
                    each.text == theirs.text,
                    list(twins(span, each, position, by_lengths=not settles)),
                )
                for each in others
            )
            found = max(choices, key=lambda each: (len(each[1]), each), default=(False, found))[1]
        self.twins[index] += found
        n_shared = sum(twin.n_equal_bytes for twin in found)
        damage.n_shared += n_shared
        damage.n_differing += min(len(ours.text), len(theirs.text)) - n_shared

        windows = [theirs, *(each.outline.window(each.start, each.stop) for each in others)]
        n_theirs = min(each.n_sentences for each in windows)
        is_whole = bool(ours.marks[0] == ours.marks[-1] == SENTENCE_BREAK)
        n_ours, here = max(ours.n_sentences, not is_whole), partial(self._place, index, gap.start)
        damage.add(RESPELLED, len(found), here)
        damage.add(EXTRA if is_whole and not n_theirs else OTHER, n_ours - len(found), here)
        there = here if settles else partial(self._place, 0, gap.their_start)
        damage.add(MISSING, n_theirs - n_ours, there)

    def _span(self, index: int, start: int, stop: int) -> Span:
        done = self.done[index]
        return Span(self.cursors[index].held, self.outline(index), done + start, done + stop)

    # Errors

    def _mismatch(self, other: int) -> str:
        first = self.cursors[0]
        return mismatch(first, self.cursors[other], self.view, self.done[0], self.done[other])

    def _error(self, other: int, advice: str) -> InputError:
        """No advice helps where the cause is the order of the sentences."""
        if not self._move and not self.has_ended:
            self._compare(self._windows(_STRICT_WINDOW), other)
        difference = self._differences.get(other) or next(iter(self._differences.values()))
        return InputError(self._move or f"{difference}; {advice}")

    def _another_text(self, index: int) -> InputError:
        names = self.cursors[0].name, self.cursors[index or 1].name
        advice = f"{' and '.join(names)} share too little to be parses of one text"
        return self._error(index or 1, advice)

    def _unordered(self, pair: Sequence[Disputed], size: int, other: int) -> InputError:
        sizes = [len(each.window.text) for each in pair]
        n_shared = min(damage.n_shared for damage in self._damage) + size - sum(sizes)
        if min(sizes) > 3 * n_shared:
            return self._another_text(other)
        here, there = (self._place(each.owner, each.position) for each in pair)
        return InputError(
            f"the order of the text cannot be known: no file has both the sentence at {here} and "
            f"the one at {there}, so either may come first; give the whole text as `base=`"
        )
