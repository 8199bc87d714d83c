"""Makes one text of a stretch in which the parsers' texts differ, with none of them as the base.

Each parser has the text less some of its own sentences, and perhaps with some garbled. All are read
side by side, a sentence or less at a time. What one has further on must wait. Of two pieces that
stand against each other, the one that more parsers have wins.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...errors import InputError, warn
from ..editing import with_columns
from ..parts import Parts
from .cursor import View

Block = list[Parts | None]
"""Each parser's sentences, or None where it has none."""

# In characters: a piece is sought by its opening, and a short one only where a sentence starts.
_OPENING, _TELLING, _REACH = 40, 12, 1 << 14
_RECENT = 1 << 10  # how far back a garbled copy of text already taken is recognised


class _Sentence(NamedTuple):
    """One parser's sentence, at its place in the merged text."""

    start: int
    stop: int
    parser: int
    parts: Parts


class _Side:
    """One parser's text, and how far it has been read."""

    def __init__(self, parser: int, parts: Parts, view: View) -> None:
        self.parser, self.parts, self._outline = parser, parts, view.outline(parts)
        self.text = self._outline.characters
        self.starts: dict[int, int] = {}
        """Where in the merged text each sentence begins that has followed it so far."""
        self.shared: dict[int, list[slice]] = {}
        """The parts of each sentence that need no more support, in the merged text."""
        self.lone: set[int] = set()
        """The sentences that have any other part."""
        self.beaten: dict[int, int] = {}
        """Where each sentence that lost to other text would have begun."""
        self.has_lost = False
        """To the piece that is about to be taken."""
        self.is_astray = False
        """Whether it has lost, and has not agreed with the merged text since."""
        self.missed = b""
        """The latest of the merged text that it had no part in."""
        self._joined = 0  # the size of the merged text when it last had one
        self._move(0)

    def _move(self, position: int) -> None:
        self.position, self.sentence = position, self._outline.sentence_at(position)
        breaks = self._outline.breaks[self.sentence : self.sentence + 2].tolist()
        self.piece = self.text[position : breaks[-1]]
        self.n_read, self.n_left = position - breaks[0], len(self.text) - position

    @property
    def n_words(self) -> int:
        return int(self.parts.lengths[self.sentence])

    def has(self, piece: bytes) -> bool:
        return self.text.startswith(piece, self.position)

    def distance_to(self, other: "_Side", *, exact: bool = False) -> int:
        """How far ahead the other's piece begins in this text; 0 if it is not ahead."""
        opening, end = other.piece[:_OPENING], self.position + _REACH
        if other.n_read or self.has(opening):
            return 0
        needs_break = len(opening) < _TELLING or self._outline.tokens is None
        found = self.position
        while (found := self.text.find(opening, found + 1, end)) >= 0:
            if not needs_break or self._outline.is_break(found):
                return found - self.position
        # A garbled opening leaves the middle or the end to go by.
        last = len(other.piece) - _OPENING
        for skipped in (last // 2, last) if last > 0 and not (needs_break or exact) else ():
            found = self.text.find(other.piece[skipped:][:_OPENING], self.position, end)
            if found >= 0:
                distance = found - skipped - self.position
                return distance if distance > _TELLING else 0
        return 0

    def take(self, size: int, merged: int, is_lone: bool) -> None:
        """So many of its characters follow the first `merged` of the merged text."""
        if self.n_read and merged != self._joined:
            self.starts.pop(self.sentence, None)
        self._joined, self.is_astray = merged + size, False
        while merged < self._joined:
            if not self.n_read:
                self.starts[self.sentence] = merged
            step = min(len(self.piece), self._joined - merged)
            if is_lone:
                self.lone.add(self.sentence)
            else:
                self.shared.setdefault(self.sentence, []).append(slice(merged, merged + step))
            merged += step
            self._move(self.position + step)

    def lose(self, merged: int) -> None:
        self.beaten[self.sentence] = self.starts.pop(self.sentence, merged)
        self.has_lost = self.is_astray = True
        self._move(self.position + len(self.piece))

    def support(self, piece: bytes) -> None:
        """Another parser has this piece too, so a last sentence that holds it is not lone."""
        last = next(reversed(self.starts), None)
        if last is not None and _is_within(piece, self._outline.text(last)):
            self.lone.discard(last)

    def placed(self, index: int) -> _Sentence:
        start, size = self.starts[index], len(self._outline.text(index))
        return _Sentence(start, start + size, self.parser, self.parts.between(index, index + 1))


def view_of(block: Block) -> View:
    return View.DECOMPOSED if all(parts.has_words for parts in block if parts) else View.LENGTHS


def merge(stretch: Block) -> list[Block]:
    """Blocks in each of which the parsers that have anything have the same characters.

    Text that one of three or more parsers has alone is left out, but for whole sentences of the
    first. Parsers without word forms abstain if any has them.
    """
    n_parsers = len(stretch)
    spelled = [parts if parts and parts.has_words else None for parts in stretch]
    if any(spelled):
        n_parsers, stretch = n_parsers - spelled.count(None) + stretch.count(None), spelled
    view = view_of(stretch)
    has_text = view is not View.LENGTHS
    sides = [_Side(parser, parts, view) for parser, parts in enumerate(stretch) if parts]
    if len({side.text for side in sides}) == 1:
        return [stretch] if len(sides) > 1 or n_parsers < 3 or stretch[0] else []
    merged = 0
    while any(side.piece for side in sides):
        piece, agreeing = _next_piece(sides, merged, n_parsers, has_text)
        if piece:
            has_won = any(side.is_astray for side in sides)
            is_lone = len(agreeing) == 1 and n_parsers > 2 and not has_won
            for side in sides:
                side.has_lost = False
                if side in agreeing:
                    side.take(len(piece), merged, is_lone)
                else:
                    side.missed = (side.missed + piece)[-_RECENT:]
            merged += len(piece)
    sentences = _kept(sides, merged)
    if has_text:
        sentences += _respelled(sides, sentences)
    return list(_as_blocks(sorted(sentences, key=lambda each: each[:3]), len(stretch)))


def _kept(sides: list[_Side], size: int) -> list[_Sentence]:
    """A sentence with a lone part is kept where no other sentence would bring the rest of it."""
    result = [s.placed(index) for s in sides for index in s.starts if index not in s.lone]
    is_covered = np.zeros(size, bool)
    for each in result:
        is_covered[each.start : each.stop] = True
    for side in sides:
        for index in side.lone & side.starts.keys():
            shared = side.shared.get(index, [])
            is_needed = not all(is_covered[span].all() for span in shared)
            if is_needed or (side.parser == 0 and not shared):
                result.append(side.placed(index))
    return result


def _next_piece(
    everyone: list[_Side], merged: int, n_parsers: int, has_text: bool
) -> tuple[bytes, list[_Side]]:
    """The piece and who has it. It is empty where a rival has first been passed over."""
    sides = [side for side in everyone if side.piece]
    counts = {side: sum(other.has(side.piece) for other in sides) for side in sides}
    waits = {
        side: min(filter(None, (other.distance_to(side) for other in sides)), default=0)
        for side in sides
    }
    for side in sides:
        is_weak = (counts[side] == 1 or side.is_astray) and not waits[side]
        if has_text and is_weak and _is_within(side.piece, side.missed):
            for other in everyone:
                other.support(side.piece)
            side.lose(merged)
            side.has_lost = False
            return b"", []
    leaders = [side for side in sides if not side.is_astray or counts[side] > 1] or sides
    lead = max(leaders, key=lambda s: (-waits[s], -s.is_astray, counts[s], s.n_left, s.piece))
    if lead.is_astray and counts[lead] == 1:
        lead.lose(merged)
        return b"", []
    piece, agreeing = lead.piece, [side for side in sides if side.has(lead.piece)]
    for side in sides:
        if side in agreeing or lead.n_left - side.n_left > _REACH:
            continue
        if waits[side]:
            distances = (each.distance_to(side, exact=True) for each in agreeing)
            piece = piece[: min(filter(None, distances), default=None)]
            continue
        is_outvoted = side.is_astray or (counts[side] == 1 and 2 * len(agreeing) > n_parsers)
        is_in_its_place = not (side.n_read or lead.n_read) and side.n_words == lead.n_words
        if (not side.has_lost and (is_outvoted or is_in_its_place)) or (
            has_text and _is_within(*sorted([side.piece, lead.piece], key=len))
        ):
            side.lose(merged)
            piece = b""
    return piece, agreeing


def _is_within(piece: bytes, text: bytes) -> bool:
    """Whether the text has over half of the piece's runs of five characters."""
    own, other = (each.decode(errors="ignore").lower() for each in (piece, text))
    runs = [own[at : at + 5] for at in range(max(len(own) - 4, 1))][:_RECENT]
    return bool(own) and 2 * sum(run in other for run in runs) > len(runs)


def _respelled(sides: list[_Side], sentences: list[_Sentence]) -> list[_Sentence]:
    """The sentences that lost to one of equally many words, with its forms."""
    models: dict[tuple[int, int], _Sentence] = {}
    for each in sentences:
        if each.parts.text and not each.parts.text.has_multiword:
            models.setdefault((each.start, len(each.parts.heads)), each)
    result = []
    for side in sides:
        starts = side.beaten | side.starts
        for index, start in side.beaten.items():
            parts = side.parts.between(index, index + 1)
            model = models.get((start, len(parts.heads)))
            if not (model and parts.text and model.parts.text) or parts.text.has_multiword:
                continue
            if model.stop <= starts.get(index + 1, model.stop):
                with suppress(InputError):  # a form that is white space cannot be set
                    parts = with_columns(parts, {"form": model.parts.text.forms})
                    result.append(model._replace(parser=side.parser, parts=parts))
    return result


def _as_blocks(sentences: list[_Sentence], n_parsers: int) -> Iterator[Block]:
    """One for each group of overlapping sentences. They come in the order of their starts."""
    first = stop = 0
    for index, sentence in enumerate(sentences):
        stop = max(stop, sentence.stop)
        if index + 1 == len(sentences) or sentences[index + 1].start >= stop:
            yield from _covering(sentences[first : index + 1], n_parsers)
            first = index + 1


def _covering(group: list[_Sentence], n_parsers: int) -> Iterator[Block]:
    """The parsers that have the group's text furthest from its start; then the rest likewise."""
    runs: list[list[_Sentence]] = [[] for _ in range(n_parsers)]
    for each in group:
        run = runs[each.parser]
        if each.start == (run[-1].stop if run else group[0].start):
            run.append(each)
    # A run may have to stop early, where another parser can go on.
    end = max(each.stop for each in group)
    edges = {end, *(each.start for each in group)}
    stop = max((each.stop for run in runs for each in run), key=lambda at: (at in edges, at))
    runs = [[each for each in run if each.stop <= stop] for run in runs]
    yield [
        Parts.join([each.parts for each in run]) if run and run[-1].stop == stop else None
        for run in runs
    ]
    if stop not in edges:
        parts = next(each.parts for each in group if each.start < stop < each.stop)
        warn(
            f"part of the sentence at {parts.name or 'a parse'}, {parts.place(0)} is left out: "
            "no parser has both it and the text before it"
        )
    yield from _as_blocks([each for each in group if each.start >= stop], n_parsers)
