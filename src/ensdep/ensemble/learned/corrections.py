"""Finds gold sentences in the parsers' text, wherever they stand.

A gold sentence may occur by chance inside another, as "Yes" does. So an occurrence counts if a
parser begins and ends a sentence with it, or if it goes on from the gold sentence before it and
into the one after, or if it is too long for chance. Repeats beyond those that gold itself has need
most of the parsers' breaks.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...corpus import Corpus
from ...corpus.alignment.pairing import text_of
from ...corpus.arrays import Int64, Mask, bounds, word_indices
from ...errors import InputError, warn
from .choices import ranks_in_group
from .cutting import Blocks, Placed, Stretch, stretches

_UNMISTAKABLE_BYTES = 20
_ADJACENT = 2.0  # outranks any share of the parsers
_OCCURRENCE = np.dtype([("text", "i8"), ("start", "i8"), ("kind", "i8"), ("strength", "f8")])


class Corrections(NamedTuple):
    """Gold sentences in one text, in its order."""

    gold: Corpus
    sentences: Int64
    starts: Int64
    ends: Int64
    is_repeat: Mask
    """Whether the sentence is found more often than gold has it, and this is one of the extra."""

    def where(self, kept: Mask) -> "Corrections":
        gold, sentences, starts, ends, is_repeat = self
        return Corrections(gold, sentences[kept], starts[kept], ends[kept], is_repeat[kept])

    def within(self, stretch: Stretch) -> Placed | None:
        kept = (self.starts >= stretch.start) & (self.ends <= stretch.start + stretch.cuts[-1])
        if not kept.any():
            return None
        return Placed(self.gold.take(self.sentences[kept]), self.starts[kept] - stretch.start)


def find_corrections(texts: Iterable[Blocks], gold: Corpus) -> list[Corrections]:
    """One entry for each text. Without word forms on both sides, gold must be the whole of them."""
    name, search = gold.name or "gold", None
    if not len(gold.heads):
        raise InputError(f"{name} has no words; expected corrected sentences of the parsers' text")
    found, lengths, edges = [], [], []
    for number, blocks in enumerate(texts):
        edges.append([np.zeros(1, np.int64)])
        for stretch in stretches(blocks):
            if stretch.characters and text_of(gold):
                search = search or _Search(_with_accents_of(stretch.characters, gold))
                found.append(search.occurrences(number, stretch))
            elif stretch.cuts[-1]:
                first = max(stretch.parses, key=lambda parse: len(parse.corpus.heads))
                lengths.append(first.corpus.lengths)
                edges[-1].append(np.append(first.positions[1:], stretch.cuts[-1]) + stretch.start)
                _require_alike(stretch, gold)
    if lengths and not found:
        return _by_position(gold, np.concatenate(lengths), [*map(np.concatenate, edges)])
    chosen = search.choose(np.concatenate(found)) if search and found else None
    if chosen is None or not len(chosen[1].sentences):
        raise InputError(
            f"no sentence of {name} occurs in the parsers' text; expected corrected sentences of "
            "that text, with the same characters"
        )
    numbers, corrections = chosen
    assert search
    _warn_of_unused(gold, search.kinds, corrections.sentences)
    return [corrections.where(numbers == number) for number in range(len(edges))]


def _warn_of_unused(gold: Corpus, kinds: Int64, used: Int64) -> None:
    is_found = np.isin(kinds, kinds[used])
    is_repeated = is_found & (np.bincount(used, minlength=len(gold)) == 0)
    for flags, cause in (
        (~is_found, "are not in the parsers' text, or too short to be placed in it,"),
        (is_repeated, "are replaced by a later one with the same text"),
    ):
        if len(unused := np.flatnonzero(flags)):
            place = gold.parts.place(int(gold.offsets[unused[0]]))
            warn(
                f"{len(unused):,} of the {len(gold):,} sentences of {gold.name or 'gold'} {cause} "
                f"and go unused, the first at {place}"
            )


def _with_accents_of(characters: bytes, gold: Corpus) -> Corpus:
    """Gold with composed or decomposed accents, as the parsers have them."""
    text, own = characters.decode(), text_of(gold)
    assert own
    for form in "NFC", "NFD":
        if unicodedata.is_normalized(form, text):
            if text.isascii() or unicodedata.is_normalized(form, own.characters.decode()):
                break
            lines = unicodedata.normalize(form, gold.to_bytes(format="conllu").decode())
            return Corpus.from_string(lines, format="conllu", lenient=True, name=gold.name)
    return gold


def _require_alike(stretch: Stretch, gold: Corpus) -> None:
    whole = [parse.corpus.offsets for parse in stretch.parses if text_of(parse.corpus)]
    if not all(np.array_equal(whole[0], offsets) for offsets in whole):
        raise InputError(
            f"{gold.name or 'gold'} has no word forms, so the parsers must segment their text alike"
        )


def _by_position(gold: Corpus, lengths: Int64, edges: list[Int64]) -> list[Corrections]:
    if not np.array_equal(lengths, gold.lengths):
        raise InputError(
            f"{gold.name or 'gold'} has {len(gold):,} sentences and {len(gold.heads):,} words, and "
            f"the parses {len(lengths):,} and {lengths.sum():,}; without word forms on both sides, "
            "gold must have the parsers' sentences, all of them and of the same lengths"
        )
    sentences = np.split(np.arange(len(gold)), np.cumsum([len(each) - 1 for each in edges])[:-1])
    return [
        Corrections(gold, own, at[:-1], at[1:], np.zeros(len(own), bool)).where(np.diff(at) > 0)
        for own, at in zip(sentences, edges, strict=True)
    ]


def _eights(characters: bytes) -> NDArray[np.uint64]:
    """The eight bytes from each position on, as one number."""
    windows = sliding_window_view(np.frombuffer(characters + bytes(8), np.uint8), 8)
    return np.ascontiguousarray(windows).view("<u8")[:, 0]


class _Search:
    """Gold sentences with the same text are one kind."""

    def __init__(self, gold: Corpus) -> None:
        text = text_of(gold)
        assert text
        edges = text.edges[gold.offsets]
        pieces = map(slice, edges[:-1].tolist(), edges[1:].tolist())
        spelled = np.array(list(map(text.characters.__getitem__, pieces)), object)
        self._spelled, firsts, self.kinds = np.unique(
            spelled, return_index=True, return_inverse=True
        )
        self._gold, self._sizes = gold, np.diff(edges)[firsts]
        self._follows = self.kinds[:-1] * len(firsts) + self.kinds[1:]
        eights = _eights(text.characters)
        self._openings = eights[edges[firsts]]
        self._endings = eights[np.maximum(edges[firsts + 1] - 8, 0)]
        self._characters, self._breaks = b"", np.zeros(1)

    def occurrences(self, number: int, stretch: Stretch) -> NDArray[np.void]:
        """Those that could count, in a stretch and the end of the one before it."""
        kept = min(3 * int(self._sizes.max()), stretch.start, len(self._characters))
        breaks = np.bincount(
            np.concatenate([parse.positions for parse in stretch.parses]),
            minlength=stretch.cuts[-1] + 1,
        ) / len(stretch.parses)
        breaks[stretch.cuts] = 1
        self._characters = self._characters[len(self._characters) - kept :] + stretch.characters
        self._breaks = breaks = np.append(self._breaks[len(self._breaks) - 1 - kept : -1], breaks)
        starts, kinds = map(np.concatenate, zip(*self._matches(), strict=True))
        ends = starts + self._sizes[kinds]

        before, after = _pairs(ends, starts)
        is_run = np.isin(kinds[before] * len(self._sizes) + kinds[after], self._follows)
        opens, closes = breaks[starts], breaks[ends]
        closes[before[is_run]] = opens[after[is_run]] = _ADJACENT
        strengths = np.minimum(opens, closes)
        is_plausible = (strengths > 0) | (self._sizes[kinds] >= _UNMISTAKABLE_BYTES)
        result = np.zeros(np.count_nonzero(is_plausible), _OCCURRENCE)
        result["text"], result["start"] = number, starts[is_plausible] + stretch.start - kept
        result["kind"], result["strength"] = kinds[is_plausible], strengths[is_plausible]
        return result

    def _matches(self) -> Iterator[tuple[Int64, Int64]]:
        """The starts and kinds of all occurrences, found by their first and last eight bytes."""
        characters, eights = self._characters, _eights(self._characters)
        widths = np.minimum(self._sizes, 8)
        yield widths[:0], widths[:0]
        for width in set(widths.tolist()) - {0}:
            mask, own = np.uint64((1 << 8 * width) - 1), np.flatnonzero(widths == width)
            starts, kinds = _pairs(eights & mask, self._openings[own] & mask)
            kinds = own[kinds]
            if width == 8:
                tails = np.minimum(starts + self._sizes[kinds] - 8, len(characters))
                starts, kinds = (
                    each[eights[tails] == self._endings[kinds]] for each in (starts, kinds)
                )
                equal = map(characters.startswith, self._spelled[kinds], starts.tolist())
                is_equal = np.fromiter(equal, bool, len(starts))
                starts, kinds = starts[is_equal], kinds[is_equal]
            yield starts, kinds

    def choose(self, found: NDArray[np.void]) -> tuple[Int64, Corrections]:
        """The occurrences that count, and the text that each is in."""
        found = found[np.lexsort((-found["strength"], found["start"], found["text"]))]
        while True:  # Of two that overlap, the longer stays, and then the stronger.
            sizes = self._sizes[found["kind"]]
            overlaps = (np.diff(found["text"]) == 0) & (np.diff(found["start"]) < sizes[:-1])
            if not overlaps.any():
                break
            merit = sizes + found["strength"] / (2 * _ADJACENT)
            firsts = np.flatnonzero(overlaps & ~np.append(False, overlaps[:-1]))
            found = np.delete(found, firsts + (merit[firsts] >= merit[firsts + 1]))

        # The best occurrences of a kind take its last gold sentences in order; repeats, the last.
        counts = np.bincount(self.kinds)
        is_repeat = _ranks(found["kind"], -found["strength"]) >= counts[found["kind"]]
        kept = ~is_repeat | (found["strength"] > 0.5)
        found, is_repeat = found[kept], is_repeat[kept]
        kinds = found["kind"]
        n_replaced = np.maximum(counts - np.bincount(kinds, minlength=len(counts)), 0)
        turn = np.minimum(_ranks(kinds, is_repeat) + n_replaced[kinds], counts[kinds] - 1)
        sentences = np.argsort(self.kinds, kind="stable")[bounds(counts)[kinds] + turn]
        starts = found["start"]
        return found["text"], Corrections(
            self._gold, sentences, starts, starts + self._sizes[kinds], is_repeat
        )


def _pairs(left: NDArray[np.integer], right: NDArray[np.integer]) -> tuple[Int64, Int64]:
    """The indices of every two equal entries."""
    order = np.argsort(right, kind="stable")
    distinct, counts = np.unique(right, return_counts=True)
    if not len(distinct):
        return order, order
    places = np.minimum(np.searchsorted(distinct, left), len(distinct) - 1)
    hits = np.flatnonzero(distinct[places] == left)
    return np.repeat(hits, counts[places[hits]]), order[word_indices(bounds(counts), places[hits])]


def _ranks(groups: Int64, keys: NDArray[np.generic]) -> Int64:
    """Each entry's place within its group, by key and then by index."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = ranks_in_group(groups[order])
    return ranks
