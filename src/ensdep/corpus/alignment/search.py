"""Finds each corrected sentence in the parsers' text. They may come in any order.

A sentence may occur by chance inside another, as "Yes" does. So each of its ends must be where a
parser ends a sentence or where its neighbour is found, unless it is too long for chance. Of several
occurrences it takes one: that with its `sent_id`, or else with the most of its neighbours.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._text import equal_pieces
from ..arrays import Int64, bounds, word_indices
from ..columns import BLANK
from ..core import Corpus
from ..editing import normalized
from .cursor import View
from .diff import SENTENCE_BREAK
from .pairing import text_of
from .stretches import ParsedText, Placed, Stretch

_UNMISTAKABLE_BYTES = 20
_ALIKE = 0.75  # the share of their letters that a sentence has in common with its mended form
NEXT_TEXT = 1 << 44  # positions in the texts of folders start this far apart
_SUFFIX = re.compile(r"(-\d+)+$")  # of the id of a part that was split off

# What an occurrence has at each end.
_IN_A_WORD, _BETWEEN_WORDS, _SOME_BREAK, _MOST_BREAK = range(4)
_OCCURRENCE = np.dtype([("kind", "i8"), ("start", "i8"), ("opens", "i8"), ("closes", "i8")])


class _Sentence(NamedTuple):
    """One of a parser's, or of the result."""

    start: int
    text: bytes
    is_of_result: bool = False


def _each_stretch(texts: Sequence[ParsedText]) -> Iterator[Stretch]:
    for number, text in enumerate(texts):
        for stretch in text.stretches(warns=False):
            yield stretch._replace(start=stretch.start + number * NEXT_TEXT)


class Search:
    """Where the gold sentences occur. Those with the same text are one kind."""

    def __init__(self, gold: Corpus, texts: Sequence[ParsedText]) -> None:
        self._texts, self.has_text = texts, False
        self._ids = ids.tolist() if (ids := gold.column("sent_id")) else []
        wanted = {*self._ids, *(_SUFFIX.sub("", each) for each in self._ids)} - {BLANK, ""}
        self._named: dict[str, set[_Sentence]] = {each: set() for each in wanted}
        self._index(gold)
        self._found = [np.zeros(0, _OCCURRENCE)]
        knows_accents, before, n_before = False, (b"", np.zeros(1, np.int8)), []
        for stretch in _each_stretch(texts) if text_of(gold) else ():
            if stretch.size and not stretch.characters:
                return
            self.has_text = True
            if not (knows_accents or stretch.characters.isascii()):
                knows_accents = True
                self._index(_with_accents_of(stretch.characters, gold))
            if stretch.start % NEXT_TEXT == 0:
                before, n_before = (b"", np.zeros(1, np.int8)), [0] * (len(stretch.parses) + 1)
            before = self._add_occurrences(stretch, *before)
            for k, parse in enumerate([*stretch.parses, *filter(None, [stretch.base])]):
                self._add_ids(parse.moved(stretch.start), n_before[k], is_of_result=False)
                n_before[k] += len(parse.positions)

    def _index(self, gold: Corpus) -> None:
        """Sentences in ASCII keep their kinds, which are numbered as they first come."""
        self.gold = gold
        spelled = spellings_of(gold, range(len(gold))) if text_of(gold) else []
        firsts = dict(zip(reversed(spelled), range(len(spelled) - 1, -1, -1), strict=True))
        self._kinds = np.array([firsts[each] for each in spelled], np.int64)
        self._spelled, self._sizes = spelled, np.array([*map(len, spelled)], np.int64)
        self._distinct = np.array([firsts[each] for each in firsts if each], np.int64)
        self._joined, self._edges = b"".join(firsts), bounds(self._sizes[self._distinct])

    def _add_occurrences(
        self, stretch: Stretch, before: bytes, ends_before: NDArray[np.int8]
    ) -> tuple[bytes, NDArray[np.int8]]:
        """Those that end in a stretch. Takes and returns the text that one may start in."""
        ends = np.zeros(stretch.size + 1, np.int8)
        n_breaks = np.zeros(stretch.size + 1, np.int64)
        for parse in [*stretch.parses, *filter(None, [stretch.base])]:
            ends[np.concatenate(parse.spans)] = _BETWEEN_WORDS
            n_breaks[np.append(parse.positions, parse.ends)] += 1
        is_sign = np.array([at < 128 and not chr(at).isalnum() for at in range(256)])
        signs = np.flatnonzero(is_sign[np.frombuffer(stretch.characters, np.uint8)])
        ends[signs] = ends[signs + 1] = _BETWEEN_WORDS
        ends[n_breaks > 0], ends[2 * n_breaks > len(stretch.parses)] = _SOME_BREAK, _MOST_BREAK
        text, ends = before + stretch.characters, np.append(ends_before[:-1], ends)

        marks = np.zeros(len(self._joined) + 1, np.uint8)
        marks[self._edges] = SENTENCE_BREAK
        pieces = equal_pieces(self._joined, marks, text, np.zeros(len(ends), np.uint8), 1 << 50)
        kinds = self._distinct[np.searchsorted(self._edges, pieces[:, 0])]
        starts, stops = pieces[:, 1].astype(np.int64), pieces[:, 1] + pieces[:, 2]
        found = np.zeros(len(pieces), _OCCURRENCE)
        found["kind"], found["start"] = kinds, starts + stretch.start - len(before)
        found["opens"], found["closes"] = ends[starts], ends[stops]
        is_new = (pieces[:, 2] == self._sizes[kinds]) & (stops > len(before))
        self._found.append(found[is_new & (np.maximum(ends[starts], ends[stops]) > _IN_A_WORD)])
        first = max(len(text) - int(self._sizes.max()), 0)
        return text[first:], ends[first:]

    def _add_ids(self, parse: Placed, n_before: int, *, is_of_result: bool) -> None:
        """A sentence without an id goes by its number."""
        if not (self._named and (column := parse.corpus.column("sent_id"))):
            return
        ids = column.tolist()
        if set(ids) == {BLANK}:
            ids = list(map(str, range(n_before + 1, n_before + len(ids) + 1)))
        wanted = np.flatnonzero(np.fromiter(map(self._named.__contains__, ids), bool, len(ids)))
        for sentence, text in zip(wanted, spellings_of(parse.corpus, wanted), strict=True):
            start = int(parse.positions[sentence])
            self._named[ids[sentence]].add(_Sentence(start, text, is_of_result))

    def lacks_ids(self) -> bool:
        """Whether an id is needed, and the parsers do not agree on the sentence that has it."""
        counts = np.bincount(np.concatenate(self._found)["kind"], minlength=len(self._kinds))
        return any(
            {each.text for each in named} != {self._spelled[k]} or len(named) > 1
            for k in np.flatnonzero(counts[self._kinds] != 1)
            if (named := self._named.get(self._ids[k])) is not None
        )

    def add_ids_of_result(self, combine: Callable[[ParsedText], Iterable[Corpus]]) -> None:
        for number, text in enumerate(self._texts):
            start = number * NEXT_TEXT
            for run in combine(text):
                breaks = View.CHARACTERS.breaks(run.parts) + start
                self._add_ids(Placed(run, breaks[:-1]), 0, is_of_result=True)
                start = int(breaks[-1])

    def choose(self, files: Int64, golds: Sequence[Corpus]) -> tuple[Int64, dict[int, bytes]]:
        """Where each sentence starts, or -1, and how the text spells those that are mended."""
        sentences, found, n_neighbours = self._candidates(files)
        edges = np.searchsorted(sentences, np.arange(len(files) + 1))
        starts = np.where(np.diff(edges) == 1, np.append(found["start"], -1)[edges[:-1]], -1)
        stems = np.array([PurePath(text.name).stem for text in self._texts])
        spellings: dict[int, bytes] = {}
        taken = set()
        for k in range(len(files)) if self._named else np.flatnonzero(np.diff(edges) > 1).tolist():
            own = slice(*edges[k : k + 2])
            places = found["start"][own]
            exact = self._named.get(self._ids[k], set())
            if len(places) == 1 and all(each.start == places[0] for each in exact):
                continue
            named = exact or self._named.get(_SUFFIX.sub("", self._ids[k]), set())
            has_id = np.zeros(len(places), np.int64)
            for start, text, is_of_result in named:
                is_within = (start <= places) & (places < start + len(text))
                has_id[is_within] = np.maximum(has_id[is_within], 1 + is_of_result)
            if not has_id.any() and n_neighbours[own].max(initial=0) < 2:
                self._mend(k, exact, starts, spellings, _ALIKE + 0.1 * bool(len(places)))
            if len(places) > 1 and k not in spellings:
                last = starts[k - 1] if k and files[k - 1] == files[k] else -1
                near = max(named, key=lambda each: each[::-1]).start if named else last + 1
                merits = (
                    has_id,
                    stems[places // NEXT_TEXT] == PurePath(golds[files[k]].name or "?").stem,
                    n_neighbours[own],
                    np.minimum(found["opens"], found["closes"])[own],
                    [(files[k], place) not in taken for place in places.tolist()],
                    (places > last) | bool(named),
                    -np.abs(places - near),
                )
                starts[k] = places[np.lexsort(np.array(merits[::-1]))[-1]]
                taken.add((files[k], starts[k]))
        self._mend_beside_neighbours(starts, spellings)
        return starts, spellings

    def _candidates(self, files: Int64) -> tuple[Int64, NDArray[np.void], Int64]:
        """Each sentence's plausible occurrences, and how many neighbours run on from each."""
        found = np.sort(np.concatenate(self._found), order=["kind", "start"])
        edges = np.searchsorted(found["kind"], np.arange(len(files) + 1)).astype(np.int64)
        sentences = np.repeat(np.arange(len(files)), np.diff(edges)[self._kinds])
        found = found[word_indices(edges, self._kinds)]
        needed = np.where(self._sizes >= _UNMISTAKABLE_BYTES, _BETWEEN_WORDS, _SOME_BREAK)
        while True:
            # Sentences that follow one another in both gold and the text are shifted alike.
            shifts = found["start"] - bounds(self._sizes)[sentences]
            order = np.lexsort((sentences, shifts))
            goes_on = (np.diff(shifts[order]) == 0) & (np.diff(sentences[order]) == 1)
            goes_on &= np.diff(files[sentences[order]]) == 0
            opens, closes = found["opens"].copy(), found["closes"].copy()
            closes[order[:-1][goes_on]] = opens[order[1:][goes_on]] = _MOST_BREAK
            if (kept := np.minimum(opens, closes) >= needed[sentences]).all():
                break
            sentences, found = sentences[kept], found[kept]
        runs, n_neighbours = bounds(~goes_on)[: len(order)], np.zeros(len(order), np.int64)
        n_neighbours[order] = np.bincount(runs)[runs] - 1
        return sentences, found, n_neighbours

    def _mend(
        self,
        sentence: int,
        candidates: Iterable[_Sentence],
        starts: Int64,
        spellings: dict[int, bytes],
        least: float,
    ) -> None:
        """Take the candidate that is most like a sentence, if it differs only as by a typo."""
        own = self._spelled[sentence].decode()
        for each in sorted(candidates):
            matcher = SequenceMatcher(None, own, each.text.decode(), autojunk=False)
            # One that is longer or shorter at an end would take the place of other words.
            edits = matcher.get_opcodes()
            is_level = all(abs(b - a - d + c) < 3 for _, a, b, c, d in (edits[0], edits[-1]))
            if is_level and (likeness := matcher.ratio()) >= least:
                starts[sentence], spellings[sentence], least = each.start, each.text, likeness

    def _mend_beside_neighbours(self, starts: Int64, spellings: dict[int, bytes]) -> None:
        sizes = self._sizes.copy()
        sizes[list(spellings)] = list(map(len, spellings.values()))
        lost = np.flatnonzero(starts < 0)
        after = {starts[k - 1] + sizes[k - 1]: k for k in lost if k and starts[k - 1] >= 0}
        before = {starts[k + 1]: k for k in lost if k + 1 < len(starts) and starts[k + 1] >= 0}
        candidates: dict[int, set[_Sentence]] = {}
        for stretch in _each_stretch(self._texts) if after or before else ():
            for parse in (each.moved(stretch.start) for each in stretch.parses):
                for places, owners in (parse.positions, after), (parse.ends, before):
                    own = np.flatnonzero(np.isin(places, list(owners)))
                    for k, text in zip(own, spellings_of(parse.corpus, own), strict=True):
                        found = _Sentence(int(parse.positions[k]), text)
                        candidates.setdefault(int(owners[places[k]]), set()).add(found)
        for sentence, each in candidates.items():
            self._mend(sentence, each, starts, spellings, _ALIKE + 0.1)


def spellings_of(corpus: Corpus, sentences: Iterable[int]) -> list[bytes]:
    characters, breaks, *_ = View.CHARACTERS.outline(corpus.parts)
    return [characters[breaks[k] : breaks[k + 1]] for k in sentences]


def _with_accents_of(characters: bytes, gold: Corpus) -> Corpus:
    """Gold with composed or decomposed accents, as the parsers have them."""
    for form in "NFC", "NFD":
        if unicodedata.is_normalized(form, characters.decode()):
            return Corpus(normalized(gold.parts, form))
    return gold
