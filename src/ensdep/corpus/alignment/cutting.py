"""Takes the placed sentences of several inputs, a stretch of text at a time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...errors import InputError
from ..arrays import Int64, bounds, first_difference, piece_of
from ..columns import Column
from ..core import Corpus
from ..editing import concatenate, part_of_sentence, with_columns
from ..parts import Parts
from .cursor import Cursor, View
from .diff import locate
from .pairing import Follower
from .placement import Placement, Purpose
from .spans import Placed, Stretch


class Cutter:
    """No cut falls within a span from `starts` to `ends`."""

    def __init__(
        self,
        parsers: list[Cursor],
        base: Cursor | None,
        lenient: bool,
        starts: Int64,
        ends: Int64,
        least: tuple[int, int],
    ) -> None:
        self._parsers, self._base, self._whole = parsers, base, (starts, np.append(ends, 0))
        distinct = list(dict.fromkeys([*([] if base is None else [base]), *parsers]))
        has_text = any(cursor.has_text for cursor in distinct)
        if has_text and base is not None and len(base) and not base.has_text:
            raise InputError(f"{base.name} has no word forms, so it cannot be the base")
        placed = [each for each in distinct if each.has_text == has_text or not len(each)]
        purpose: Purpose = "settling" if base is None else "combining"
        self._placement = Placement(placed, purpose, lenient=lenient)
        self._least = least[not has_text]
        self._followers = {}
        for cursor in distinct:
            if cursor not in placed:
                leader = max(placed, key=lambda each: _likeness(each, cursor))
                self._followers[cursor] = (
                    leader,
                    Follower(leader, cursor, "voting", lenient=lenient),
                )
        self._start, self.is_done = 0, False

    def warn(self) -> None:
        self._placement.warn()
        for _, follower in self._followers.values():
            follower.warn()

    def next_stretch(self) -> Stretch:
        placement, reach = self._placement, 2 * self._least
        while True:
            found = self._place(reach)
            if (cut := self._cut(found, reach)) is not None:
                break
            reach *= 2
        assert placement.text is not None
        text, cursors = bytes(placement.text[:cut]), placement.cursors
        self.is_done = placement.has_ended and cut == placement.size
        placed, counts = {}, []
        for k, (cursor, (starts, ends)) in enumerate(zip(cursors, found, strict=True)):
            later = np.flatnonzero((ends > cut) & (starts < ends))[:1].tolist()
            counts.append(later[0] if later else len(starts))
            placed[cursor] = self._sentences(k, starts, ends, counts[-1], text)
        for cursor, (leader, follower) in self._followers.items():
            k = cursors.index(leader)
            placed[cursor] = _with_words_of(leader, *found[k], follower, counts[k])
        sizes = [int(placement.outline(k).breaks[count]) for k, count in enumerate(counts)]
        for cursor, count in zip(cursors, counts, strict=True):
            cursor.drop(count)
        placement.forget(sizes, cut)
        if self.is_done:
            placement.finish()
            for _, follower in self._followers.values():
                follower.finish()
        if placement.view is View.LENGTHS:
            words = bounds(np.frombuffer(text, np.uint8) == ord("."))
            placed = {key: Placed(own.corpus, words[own.positions]) for key, own in placed.items()}
            cut, text = int(words[-1]), b""
        start, self._start = self._start, self._start + cut
        base = None if self._base is None else placed[self._base]
        return Stretch(start, cut, [placed[cursor] for cursor in self._parsers], text, base)

    def _place(self, reach: int) -> list[tuple[Int64, Int64]]:
        """Each input's spans of the sentences that start within reach. (-1, -1) stands for none."""
        placement = self._placement
        while placement.size < reach and not placement.has_ended:
            placement.step(reach - placement.size)
        counts = [
            int(np.searchsorted(placement.outline(k).breaks[:-1], done + placement.has_ended))
            for k, done in enumerate(placement.done)
        ]
        for k, count in enumerate(counts):
            while (n_more := int(placement.outline(k).breaks[count]) - placement.done[k]) > 0:
                placement.step(n_more)
        found = []
        for k, count in enumerate(counts):
            count = len(placement.cursors[k]) if placement.has_ended else count
            breaks = placement.outline(k).breaks[: count + 1]
            # A sentence that began in the last stretch starts before 0.
            runs = placement.runs[k] + [0, breaks[-1] + 1, 0]
            starts = locate(runs, breaks[:-1], breaks[1:])
            is_placed, starts = starts >= 0, starts - breaks[-1] - 1
            ends = starts + np.diff(breaks)
            for start, position, forms, _ in placement.twins[k]:
                if forms and (sentence := piece_of(breaks, start)) < count:
                    size = len("".join("".join(forms).split()).encode())
                    starts[sentence], ends[sentence] = position, position + size
                    is_placed[sentence] = self._is_plain(k, sentence)
            found.append((np.where(is_placed, starts, -1), np.where(is_placed, ends, -1)))
        return found

    def _is_plain(self, index: int, sentence: int) -> bool:
        text = self._placement.cursors[index].held.between(sentence, sentence + 1).text
        return not (text and text.has_multiword)

    def _cut(self, found: list[tuple[Int64, Int64]], reach: int) -> int | None:
        """Where no token and the fewest sentences run across, so that the result ends one there."""
        placement, least = self._placement, self._least
        last = min(reach, placement.size) - least // 2
        if placement.has_ended and last < least:
            return placement.size
        breaks = [starts for starts, _ in found[: None if self._base is None else 1]]
        places = np.concatenate([each[(each >= least) & (each <= last)] for each in breaks])
        places.sort(kind="stable")
        starts, ends = self._whole
        is_allowed = ends[np.searchsorted(starts, places + self._start) - 1] <= places + self._start
        n_across = np.zeros(len(places), np.int64)
        for k, (firsts, stops) in enumerate(found):
            outline, placed = placement.outline(k), np.flatnonzero(firsts < stops)
            if outline.tokens and len(placed):
                own = placed[np.maximum(np.searchsorted(firsts[placed], places) - 1, 0)]
                across = np.flatnonzero((firsts[own] < places) & (places < stops[own]))
                own, edges = own[across], outline.tokens.edges
                inner = outline.breaks[own] + places[across] - firsts[own]
                is_allowed[across] &= edges.take(edges.searchsorted(inner), mode="clip") == inner
                n_across[across] += 1
        if not is_allowed.any():
            return placement.size if placement.has_ended and reach >= placement.size else None
        return int(places[is_allowed][n_across[is_allowed].argmin()])

    def _sentences(self, index: int, starts: Int64, ends: Int64, count: int, text: bytes) -> Placed:
        """Those of an input that lie in the text of a stretch, or their parts that do."""
        placement, size = self._placement, len(text)
        held = placement.cursors[index].held
        count += bool(count < len(starts) and starts[count] < size)
        kept = np.flatnonzero((ends[:count] > 0) | (starts[:count] >= 0))
        parts, starts, ends = held.take(kept), starts[kept], ends[kept]
        if placement.view is View.LENGTHS or not len(kept):
            return Placed(Corpus(parts), starts)
        if placement.is_respelled(index):
            twins = {each.position: each.forms for each in placement.twins[index]}
            parts = _spelled_as(parts, starts, text, twins)
        if starts[0] >= 0 and ends[-1] <= size:
            return Placed(Corpus(parts), starts)
        pieces = list(_within(parts, starts, ends, size)) or [(parts.between(0, 0), starts[:0])]
        whole = concatenate([piece for piece, _ in pieces])
        return Placed(Corpus(whole), np.concatenate([positions for _, positions in pieces]))


def _within(parts: Parts, starts: Int64, ends: Int64, size: int) -> Iterator[tuple[Parts, Int64]]:
    """The sentences, with the first and the last cut down to their tokens between 0 and `size`."""
    for first, stop in pairwise(sorted({0, 1, len(starts) - 1, len(starts)})):
        piece = parts.between(first, stop)
        if starts[first] >= 0 and ends[stop - 1] <= size:
            yield piece, starts[first:stop]
            continue
        opens, closes = Placed(Corpus(piece), starts[first:stop]).spans
        if len(words := np.flatnonzero((opens >= 0) & (closes <= size))):
            yield part_of_sentence(piece, int(words[0]), int(words[-1]) + 1), opens[words[:1]]


def _spelled_as(parts: Parts, starts: Int64, text: bytes, twins: dict[int, list[str]]) -> Parts:
    """With the text's forms where a parser has respelled them, or changed their case."""
    assert parts.text
    own, edges, offsets = parts.text.characters, parts.text.edges, parts.offsets.tolist()
    breaks = edges[parts.offsets].tolist()
    new: dict[int, str] = {}
    for sentence, start in enumerate(starts.tolist()):
        first, stop = offsets[sentence : sentence + 2]
        if start in twins:
            new.update(zip(range(first, stop), twins[start], strict=True))
        elif not text.startswith(own[breaks[sentence] : breaks[sentence + 1]], max(start, 0)):
            for word in np.flatnonzero(parts.text.multiword[first:stop] == 0) + first:
                a, b = edges[word : word + 2] + start - breaks[sentence]
                if a >= 0 and b <= len(text) and text[a:b] != own[edges[word] : edges[word + 1]]:
                    new[word] = text[a:b].decode()
    if not new:
        return parts
    forms = np.array(parts.text.forms.tolist(), object)
    forms[list(new)] = list(new.values())
    return with_columns(parts, {"form": forms.tolist()})


def _likeness(cursor: Cursor, other: Cursor) -> tuple[int, list[int]]:
    """How far two inputs have the same sentence lengths, and something to break a tie."""
    cursor.fill(256), other.fill(256)
    lengths = cursor.held.lengths[:256]
    return first_difference(lengths, other.held.lengths), lengths.tolist()


def _with_words_of(
    leader: Cursor, starts: Int64, ends: Int64, follower: Follower, count: int
) -> Placed:
    """A parse without word forms, on the lines of the sentences that it pairs with."""
    cover, ours = follower.cover(count), leader.first(count)
    assert ours.text
    sizes = np.diff(View.CHARACTERS.breaks(ours))
    is_kept = (cover.starts >= 0) & (starts[:count] >= 0) & ((ends - starts)[:count] == sizes)
    others = np.searchsorted(View.LENGTHS.breaks(cover.theirs), cover.starts[is_kept])
    theirs, words = Corpus(cover.theirs.take(others)), Corpus(ours).take(is_kept)
    blank = Column(np.full(len(words.heads), -1, np.int32), ())
    names = set(words.column_names) - {"form"}
    words = words.with_columns(**{name: theirs.column(name) or blank for name in names})
    parse = words.with_parse(theirs.heads, theirs.labels, theirs.label_names)
    return Placed(Corpus(replace(parse.parts, pos=theirs.parts.pos)), starts[:count][is_kept])
