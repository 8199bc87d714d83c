"""Where the words and sentences of each input are in the result, and the vote on what they say."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...._cached import cached_property
from ....corpus.arrays import Int64, Mask, bounds
from ....corpus.columns import Column
from .. import _loops
from ..choices import Floats
from ..lines import Lines, Strings, ranks_among_equal
from ..matching import Match
from ..passage import Source, Words

OVERRULING = 1e6
"""The weight of a correction."""


class Carrier:
    """One input against the result. Its arrays cover the input's words, space tokens too."""

    def __init__(self, source: Source, match: Match, result: Words) -> None:
        assert source.lines
        self.source, self.match, self.result = source, match, result
        self.lines: Lines = source.lines

    @cached_property
    def word_of(self) -> Int64:
        """The same word in the result, or -1."""
        found = np.full(len(self.source.starts), -1)
        exact = np.flatnonzero(self.match.exact)
        found[self.source.kept[self.match.partners[exact]]] = exact
        return found

    @cached_property
    def sentence_at(self) -> Int64:
        """Where each sentence's comments go: to the first that begins in it, if any does."""
        starts, ends = self.source.sentence_spans
        ours = self.result.sentence_spans[0]
        following = np.searchsorted(ours, starts)
        begins_within = np.append(ours, np.iinfo(np.int64).max)[following] < np.maximum(
            ends, starts + 1
        )
        return np.asarray(np.where(begins_within, following, np.maximum(following - 1, 0)))

    @cached_property
    def has_same_text(self) -> Mask:
        """Whether each sentence begins and ends as one of the result does."""
        (starts, ends), ours = self.source.sentence_spans, self.result.sentence_spans
        return np.asarray(
            (ours[0][self.sentence_at] == starts) & (ours[1][self.sentence_at] == ends)
        )

    @cached_property
    def has_same_words(self) -> Mask:
        """Whether each sentence is in the result word for word, so that its IDs hold."""
        offsets = self.source.placed.corpus.offsets
        lengths = np.diff(self.result.offsets)[self.sentence_at]
        is_as_long = self.has_same_text & (np.diff(offsets) == lengths)
        return np.asarray(is_as_long & all_in_sentence(self.word_of >= 0, offsets))

    def in_result(self, sentences: Mask) -> Mask:
        """The result's sentences for some of the input's."""
        found = np.zeros(len(self.result.offsets) - 1, bool)
        found[self.sentence_at[sentences]] = True
        return found


class Carriers(NamedTuple):
    parsers: list[Carrier]
    """In the order in which they win a tie."""
    base: Carrier | None
    gold: Carrier | None

    @property
    def voters(self) -> list[Carrier]:
        """Those that give comments and MISC where no correction does."""
        return [self.base] if self.base else self.parsers

    @property
    def outvoted(self) -> list[Carrier]:
        return self.parsers if self.base else []

    @property
    def all(self) -> list[Carrier]:
        """The most authoritative first."""
        return [each for each in (self.gold, self.base, *self.parsers) if each]


class Proposals(NamedTuple):
    """Attributes or comments of one input, each for a word or a sentence of the result."""

    strings: Strings
    keys: Int64
    """Hashes."""
    items: Int64
    """-1 for one that is withdrawn."""
    weights: Floats

    def only(self, is_kept: Mask) -> "Proposals":
        return self._replace(items=np.where(is_kept, self.items, -1))


class Winners(NamedTuple):
    strings: Strings
    keys: Int64
    items: Int64
    sources: Int64
    """The first input that has the key there."""


def under_one_key(strings: Strings, key: str, items: Int64, weight: float = 1) -> Proposals:
    keys = np.full(len(items), _hashes((key,))[0])
    return Proposals(strings, keys, items, np.full(len(items), float(weight)))


def vote(proposals: Sequence[Proposals], n_items: int) -> Winners:
    """The commonest string for each key of each item.

    They come item by item, in the order in which the keys first appear. Where one input repeats a
    key, the second ones have a vote of their own. A tie goes to the earlier input.
    """
    data, spans, *numbers = _loops.vote(list(proposals), n_items)
    return Winners(Strings(data, spans), *numbers)


@lru_cache(16)
def _hashes(keys: tuple[str, ...]) -> Int64:
    return Strings.of(keys).hashes()


def key_hashes(keys: Column) -> Int64:
    return _hashes(keys.names).take(keys.codes)


def count_absent(
    lost: Counter[str], kind: str, unplaced: Sequence[tuple[Column, Int64]], present: Winners
) -> None:
    """Count the keys that the result lacks at their items. `kind` has a place for the key."""
    keys = np.concatenate([present.keys, *(key_hashes(own) for own, _ in unplaced)])
    items = np.concatenate([present.items, *(items for _, items in unplaced)])
    is_absent, start = ranks_among_equal(keys, items) == 0, len(present.keys)
    for own, _ in unplaced:
        count_keys(lost, kind, own.codes[is_absent[start : (start := start + len(own))]], own.names)


def count_keys(lost: Counter[str], kind: str, codes: np.ndarray, names: Sequence[str]) -> None:
    counts = _loops.count_codes(codes, len(names))
    for code in np.flatnonzero(counts).tolist():
        lost[kind.format(names[code][:40])] += int(counts[code])


def all_in_sentence(flags: Mask, offsets: Int64) -> Mask:
    return np.asarray(np.diff(bounds(flags.view(np.uint8))[offsets]) == np.diff(offsets))
