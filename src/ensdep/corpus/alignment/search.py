"""Looks through the parsers' text for corrected sentences and for their `sent_id`s."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._text import equal_pieces
from ..arrays import Flags, Int64, bounds
from ..columns import BLANK
from ..core import Corpus
from ..editing import normalized
from .cursor import View
from .diff import SENTENCE_BREAK
from .pairing import text_of
from .stretches import ParsedText, Placed, Stretch

NEXT_TEXT = 1 << 44  # positions in the texts of folders start this far apart
_SUFFIX = re.compile(r"(-\d+)+$")  # of the id of a part that was split off

_IS_SIGN = np.array([at < 128 and not chr(at).isalnum() for at in range(256)])

# What the parsers have at a place.
IN_A_WORD, BETWEEN_WORDS, SOME_BREAK, MOST_BREAK = range(4)
OCCURRENCE = np.dtype([("kind", "i8"), ("start", "i8"), ("opens", "i8"), ("closes", "i8")])

Combine = Callable[[Sequence[ParsedText]], Iterable[Iterable[Corpus]]]
"""Gives the result for each text without corrections, in runs, as if for one output."""


class Named(NamedTuple):
    """A sentence with some id."""

    is_of_result: bool
    """Else it is a parser's."""
    start: int
    end: int


class Excerpt(NamedTuple):
    start: int
    text: bytes
    edges: Flags
    """What the parsers have before each byte, and after the last."""


def excerpts(texts: Sequence[ParsedText], overlap: int) -> Iterator[tuple[Stretch, Excerpt]]:
    """Each stretch, and its text with so many bytes before it."""
    for number, text in enumerate(texts):
        before, edges_before = b"", np.zeros(0, np.uint8)
        for stretch in text.stretches(warns=False):
            edges, n_breaks = np.zeros(stretch.size + 1, np.uint8), np.zeros(stretch.size + 1)
            signs = np.flatnonzero(_IS_SIGN[np.frombuffer(stretch.characters, np.uint8)])
            edges[signs] = edges[signs + 1] = BETWEEN_WORDS
            for parse in [*stretch.parses, *filter(None, [stretch.base])]:
                edges[np.concatenate(parse.spans)] = BETWEEN_WORDS
                n_breaks[np.append(parse.positions, parse.ends)] += 1
            edges[n_breaks > 0], edges[2 * n_breaks > len(stretch.parses)] = SOME_BREAK, MOST_BREAK
            start = stretch.start + number * NEXT_TEXT
            whole = before + stretch.characters, np.append(edges_before, edges)
            yield stretch._replace(start=start), Excerpt(start - len(before), *whole)
            first = max(len(whole[0]) - overlap, 0)
            before, edges_before = whole[0][first:], whole[1][first:-1]


class Search:
    """Gold sentences with the same text are one kind, which has the number of the first."""

    def __init__(self, gold: Corpus, texts: Sequence[ParsedText]) -> None:
        self.texts, self.has_text = texts, False
        self.ids = ids.tolist() if (ids := gold.column("sent_id")) else []
        wanted = {*self.ids, *(_SUFFIX.sub("", each) for each in self.ids)} - {BLANK, ""}
        self.named: dict[str, set[Named]] = {each: set() for each in wanted}
        self.numbered: Int64 = np.zeros(0, np.int64)
        """The starts of the result's sentences, if their ids only count them."""
        self._index(gold)
        found, knows_accents, n_before = [np.zeros(0, OCCURRENCE)], False, []
        # Decomposed, a sentence may be three times as long.
        for stretch, excerpt in excerpts(texts, 3 * self.sizes.max()) if text_of(gold) else ():
            if stretch.size and not stretch.characters:
                break
            self.has_text = True
            if not (knows_accents or stretch.characters.isascii()):
                knows_accents = True
                self._index(_with_accents_of(stretch.characters, gold))
            found.append(self._occurrences(excerpt, stretch.start))
            if stretch.start % NEXT_TEXT == 0:
                n_before = [0] * (len(stretch.parses) + 1)
            for k, parse in enumerate([*stretch.parses, *filter(None, [stretch.base])]):
                self._add_ids(parse.moved(stretch.start), n_before[k], is_of_result=False)
                n_before[k] += len(parse.positions)
        self.found = np.concatenate(found)

    def _index(self, gold: Corpus) -> None:
        """Sentences in ASCII keep their kinds, which are numbered as they first come."""
        self.gold = gold
        spelled = spellings_of(gold, range(len(gold))) if text_of(gold) else []
        firsts = dict(zip(reversed(spelled), range(len(spelled) - 1, -1, -1), strict=True))
        self.kinds = np.array([firsts[each] for each in spelled], np.int64)
        self.spelled, self.sizes = spelled, np.array([*map(len, spelled)], np.int64)
        self._distinct = np.array([firsts[each] for each in firsts if each], np.int64)
        self._joined, self._edges = b"".join(firsts), bounds(self.sizes[self._distinct])

    def _occurrences(self, excerpt: Excerpt, after: int) -> NDArray[np.void]:
        """Those that end after a position."""
        (start, text, edges), marks = excerpt, np.zeros(len(self._joined) + 1, np.uint8)
        marks[self._edges] = SENTENCE_BREAK
        pieces = equal_pieces(self._joined, marks, text, np.zeros_like(edges), 1 << 50)
        kinds = self._distinct[np.searchsorted(self._edges, pieces[:, 0])]
        starts, stops = pieces[:, 1].astype(np.int64), pieces[:, 1] + pieces[:, 2]
        found = np.zeros(len(pieces), OCCURRENCE)
        found["kind"], found["start"] = kinds, starts + start
        found["opens"], found["closes"] = edges[starts], edges[stops]
        is_new = (pieces[:, 2] == self.sizes[kinds]) & (stops > after - start)
        return np.asarray(found[is_new & (np.maximum(edges[starts], edges[stops]) > IN_A_WORD)])

    def _add_ids(self, parse: Placed, n_before: int, *, is_of_result: bool) -> bool:
        """A sentence without an id goes by its number. Returns whether all of them do."""
        if not (self.named and (column := parse.corpus.column("sent_id"))):
            return False
        numbers = list(map(str, range(n_before + 1, n_before + len(column) + 1)))
        ids, ends = numbers if column.names == (BLANK,) else column.tolist(), parse.ends
        for k in np.flatnonzero(np.fromiter(map(self.named.__contains__, ids), bool, len(ids))):
            self.named[ids[k]].add(Named(is_of_result, int(parse.positions[k]), int(ends[k])))
        return ids == numbers

    def add_ids_of_result(self, combine: Combine) -> None:
        starts, n_before, is_numbered = [self.numbered], 0, True
        for number, runs in enumerate(combine(self.texts)):
            start = number * NEXT_TEXT
            for run in filter(len, runs):
                breaks = View.CHARACTERS.breaks(run.parts) + start
                is_numbered &= self._add_ids(Placed(run, breaks[:-1]), n_before, is_of_result=True)
                starts.append(breaks[:-1])
                start, n_before = int(breaks[-1]), n_before + len(run)
        self.numbered = np.concatenate(starts if is_numbered else starts[:1])

    def with_id(self, sentence: int) -> set[Named]:
        """The sentences with a gold sentence's id, or else that which it was split off."""
        name = self.ids[sentence]
        return self.named.get(name) or self.named.get(_SUFFIX.sub("", name), set())


def spellings_of(corpus: Corpus, sentences: Iterable[int]) -> list[bytes]:
    characters, breaks, *_ = View.CHARACTERS.outline(corpus.parts)
    return [characters[breaks[k] : breaks[k + 1]] for k in sentences]


def _with_accents_of(characters: bytes, gold: Corpus) -> Corpus:
    """Gold with composed or decomposed accents, as the parsers have them."""
    for form in "NFC", "NFD":
        if unicodedata.is_normalized(form, characters.decode()):
            return Corpus(normalized(gold.parts, form))
    return gold
