"""Chooses one place for each corrected sentence. They may come in any order.

A sentence may occur by chance inside another, as "Yes" does. So each of its ends must be where a
parser ends a sentence or where its neighbour is found, unless it is too long for chance. Of several
occurrences it takes that with its `sent_id`, or else with the most of its neighbours. One that does
not occur is sought, with its typos, where its id or a neighbour puts it.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from ...errors import warn
from ..arrays import Int64, bounds, word_indices
from ..core import Corpus
from .search import (
    BETWEEN_WORDS,
    MOST_BREAK,
    NEXT_TEXT,
    OCCURRENCE,
    SOME_BREAK,
    Combine,
    Excerpt,
    Search,
    excerpts,
)

_UNMISTAKABLE_BYTES = 20
_ALIKE = 0.75  # the share of their letters that a sentence has in common with its mended form
_LONGEST_MENDED = 4000  # bytes, since the comparison takes quadratic time
_MOST_ROUNDS = 4  # of mending, since a sentence that is found shows where its neighbours are
_OPENING = 3  # bytes by which a neighbour is seen to go on


class Choice:
    def __init__(self, search: Search, golds: Sequence[Corpus], combine: Combine | None) -> None:
        self._search, self._golds = search, golds
        self._files = np.repeat(np.arange(len(golds)), list(map(len, golds)))
        self._kinds, self._sizes, self._found = (
            search.kinds.copy(),
            search.sizes.copy(),
            search.found,
        )
        self.spellings: dict[int, bytes] = {}
        """How the text spells the sentences that are mended."""
        self.starts = np.full(len(self._files), -1, np.int64)
        """Where each sentence starts, or -1."""
        candidates = self._candidates()
        if combine and self._needs_ids(*candidates):
            search.add_ids_of_result(combine)
        doubtful, ambiguous = self._choose(*candidates)
        for _ in range(_MOST_ROUNDS):
            if not self._mend(doubtful):
                break
            doubtful, ambiguous = self._choose(*self._candidates())
        for k in ambiguous[:1]:
            warn(
                f"the corrected sentence {search.ids[k]}"
                + f", and {len(ambiguous) - 1:,} more," * (len(ambiguous) > 1)
                + " may be either of two with the same text, since an earlier correction has moved "
                "the numbers; it is taken to be from the result with that correction"
            )

    def _needs_ids(self, sentences: Int64, found: NDArray[np.void], n_neighbours: Int64) -> bool:
        """Whether a sentence has an id, and neither its text nor its neighbours say where it is."""
        counts, long_runs = (
            np.bincount(each, minlength=len(self.starts))
            for each in (sentences, sentences[n_neighbours > 1])
        )
        places = dict(zip(sentences.tolist(), found["start"].tolist(), strict=True))
        return any(
            counts[k] != 1 or any(each.start != places[k] for each in self._search.with_id(k))
            for k in np.flatnonzero(long_runs != 1).tolist()
            if self._search.ids[k] in self._search.named
        )

    def _choose(
        self, sentences: Int64, found: NDArray[np.void], n_neighbours: Int64
    ) -> tuple[list[int], list[int]]:
        """Returns the sentences that may be elsewhere with a typo, and those with two places."""
        search, files, starts = self._search, self._files, self.starts
        edges = np.searchsorted(sentences, np.arange(len(files) + 1))
        starts[:] = np.where(np.diff(edges) == 1, np.append(found["start"], -1)[edges[:-1]], -1)
        stems = np.array([PurePath(text.name).stem for text in search.texts])
        is_settled = (np.diff(edges) == 1) & (np.append(n_neighbours, 0)[edges[:-1]] > 1)
        doubtful, ambiguous, taken, numbered = [], [], set(), {}
        for k in np.flatnonzero(~is_settled).tolist():
            own, named, file = slice(*edges[k : k + 2]), search.with_id(k), files[k]
            places = found["start"][own]
            has_id = np.zeros(len(places), np.int64)
            for is_of_result, start, end in sorted(named):
                has_id[(start < places + self._sizes[k]) & (places < end)] = 1 + is_of_result
            if search.ids[k].isdecimal() and len(search.numbered) and file:
                if file not in numbered:
                    numbered[file] = self._numbered(files < file)
                has_id[np.isin(places, numbered[file][int(search.ids[k]) - 1 :][:1])] = 3
            # A mended sentence may have come to read like another. The result's id tells.
            is_elsewhere = any(each.is_of_result for each in named) and not has_id.any()
            if not len(places) or (is_elsewhere and n_neighbours[own].max() < 2):
                doubtful.append(k)
            if len(places) < 2:
                continue
            last = starts[k - 1] if k and files[k - 1] == file else -1
            merits = np.array([
                has_id > 0,
                stems[places // NEXT_TEXT] == PurePath(self._golds[file].name or "?").stem,
                has_id > 1,
                n_neighbours[own],
                has_id,
                np.minimum(found["opens"], found["closes"])[own],
                [(file, place) not in taken for place in places.tolist()],
                (places > last) | bool(named),
                -np.abs(places - (max(named).start if named else last + 1)),
            ])  # fmt: skip
            second, best = np.lexsort(merits[::-1])[-2:]
            starts[k] = places[best]
            taken.add((file, starts[k]))
            if has_id[second] > 1 and np.array_equal(merits[:4, best], merits[:4, second]):
                ambiguous.append(k)
        return doubtful, ambiguous

    def _numbered(self, is_earlier: NDArray[np.bool_]) -> Int64:
        """The starts of the result's sentences after the corrections of earlier files."""
        result, placed = self._search.numbered, is_earlier & (self.starts >= 0)
        starts, ends = np.sort(self.starts[placed]), np.sort((self.starts + self._sizes)[placed])
        is_inside = np.searchsorted(starts, result) > np.searchsorted(ends, result, side="right")
        return np.union1d(result[~is_inside], np.append(starts, ends[ends < result[-1]]))

    def _candidates(self) -> tuple[Int64, NDArray[np.void], Int64]:
        """Each sentence's plausible occurrences, and how many neighbours run on from each."""
        found = self._found[np.lexsort((self._found["start"], self._found["kind"]))]
        edges = np.searchsorted(found["kind"], np.arange(2 * len(self._files) + 1)).astype(np.int64)
        sentences = np.repeat(np.arange(len(self._files)), np.diff(edges)[self._kinds])
        found = found[word_indices(edges, self._kinds)]
        needed = np.where(self._sizes >= _UNMISTAKABLE_BYTES, BETWEEN_WORDS, SOME_BREAK)
        while True:
            # Sentences that follow one another in both gold and the text are shifted alike.
            shifts = found["start"] - bounds(self._sizes)[sentences]
            order = np.lexsort((sentences, shifts))
            goes_on = (np.diff(shifts[order]) == 0) & (np.diff(sentences[order]) == 1)
            goes_on &= np.diff(self._files[sentences[order]]) == 0
            opens, closes = found["opens"].copy(), found["closes"].copy()
            closes[order[:-1][goes_on]] = opens[order[1:][goes_on]] = MOST_BREAK
            if (kept := np.minimum(opens, closes) >= needed[sentences]).all():
                break
            sentences, found = sentences[kept], found[kept]
        runs, n_neighbours = bounds(~goes_on)[: len(order)], np.zeros(len(order), np.int64)
        n_neighbours[order] = np.bincount(runs)[runs] - 1
        return sentences, found, n_neighbours

    def _mend(self, doubtful: list[int]) -> bool:
        """Give sentences the one occurrence that differs from them as by typos. True if any."""
        anchors = [
            (k, *each) for k in doubtful if k not in self.spellings for each in self._ends(k)
        ]
        places = np.array([place for _, place, _ in anchors], np.int64)
        best: dict[int, tuple[float, int, bytes]] = {}
        reach = 2 * int(self._sizes.max()) + 16
        for _, excerpt in excerpts(self._search.texts, reach) if anchors else ():
            is_near = (places >= excerpt.start) & (places <= excerpt.start + len(excerpt.text))
            for k, place, is_start in map(anchors.__getitem__, np.flatnonzero(is_near)):
                for each in self._alike(k, excerpt, place - excerpt.start, is_start):
                    best[k] = max(best.get(k, each), each)
        found = []
        for k, (_, start, text) in best.items():
            self._kinds[k], self._sizes[k] = len(self._files) + k, len(text)
            self.spellings[k] = text
            found.append((self._kinds[k], start, MOST_BREAK, MOST_BREAK))
        self._found = np.append(self._found, np.array(found, OCCURRENCE))
        return bool(best)

    def _ends(self, k: int) -> set[tuple[int, bool]]:
        """Where a sentence's id or its neighbours put its start (True) or its end (False)."""
        ends = {(each.start, True) for each in self._search.with_id(k)}
        if self.starts[k] < 0 and k and self.starts[k - 1] >= 0:
            ends.add((int(self.starts[k - 1] + self._sizes[k - 1]), True))
        if self.starts[k] < 0 and k + 1 < len(self.starts) and self.starts[k + 1] >= 0:
            ends.add((int(self.starts[k + 1]), False))
        return ends

    def _alike(
        self, k: int, excerpt: Excerpt, place: int, is_start: bool
    ) -> Iterator[tuple[float, int, bytes]]:
        """The spans from or up to a place that are like a sentence: how much, where, and what."""
        (first, text, edges), spelled = excerpt, self._search.spelled
        own, slack = spelled[k], len(spelled[k]) // 3 + 2
        middle = place + len(own) if is_start else place - len(own)
        before, after = (spelled[k - 1] if k else b""), b"".join(spelled[k + 1 : k + 2])
        for other in range(max(middle - slack, 0), min(middle + slack, len(text)) + 1):
            start, stop = (place, other) if is_start else (other, place)
            goes_on = (
                after and text.startswith(after[:_OPENING], other)
                if is_start
                else before and text.endswith(before[-_OPENING:], 0, other)
            )
            is_edge = edges[other] >= (BETWEEN_WORDS if goes_on else SOME_BREAK)
            if is_edge and start < stop and _may_be_alike(own, text[start:stop]):
                theirs = text[start:stop].decode(errors="replace")
                matcher = SequenceMatcher(None, own.decode(), theirs, autojunk=False)
                # Found elsewhere as it is, a sentence needs to be more alike to be moved.
                is_alike = matcher.ratio() >= _ALIKE + 0.1 * (self.starts[k] >= 0)
                if is_alike and _has_same_ends(
                    own.decode(), matcher.get_opcodes(), text[:start], text[stop:]
                ):
                    yield matcher.ratio(), first + start, text[start:stop]


def _has_same_ends(
    ours: str, edits: Sequence[tuple[str, int, int, int, int]], before: bytes, after: bytes
) -> bool:
    """Whether a sentence neither lacks words at an end of a span, nor has those beside it."""
    for (_, a, b, c, d), is_beside in (edits[0], before.endswith), (edits[-1], after.startswith):
        if d - c > b - a + 2 or (b - a > d - c + 2 and is_beside(ours[a:b].encode())):
            return False
    return True


def _may_be_alike(ours: bytes, theirs: bytes) -> bool:
    """A quick test, which spares the slow comparison of sentences of another text."""
    triples = [ours[at : at + 3] in theirs for at in range(min(len(ours), _LONGEST_MENDED) - 2)]
    return len(ours) <= min(2 * sum(triples) + _UNMISTAKABLE_BYTES, _LONGEST_MENDED)
