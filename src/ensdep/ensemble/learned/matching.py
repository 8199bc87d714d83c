"""Which word of a parse stands for each word of another segmentation."""

from typing import NamedTuple

import numpy as np

from ...corpus._text import pair_words
from ...corpus.arrays import Int32, Int64, Mask
from .passage import Passage, Words


class Match(NamedTuple):
    """For each of our words, what another parse has in its place."""

    partners: Int64
    """The same word, by the CoNLL 2018 rule, or else one that overlaps it, or else -1."""
    exact: Mask
    """Whether the partner is the same word."""
    parents: Int64
    """The partner's head among our words: -1 for ROOT and -2 for none."""
    exact_arc: Mask
    """Whether both ends of that arc are the same words."""

    def carry(self, codes: Int32) -> Int32:
        return np.append(codes, np.int32(-1)).take(self.partners)


class Matcher:
    """Matches parses to one list of words."""

    def __init__(self, passage: Passage, ours: Words) -> None:
        self._passage, self._ours = passage, ours

    def __call__(self, theirs: Words) -> Match:
        ours, n_words = self._ours, len(self._ours.starts)
        if self._is_alike(theirs):
            everywhere = np.ones(n_words, bool)
            return Match(np.arange(n_words), everywhere, theirs.parents, everywhere)
        same = pair_words(self._side(ours), self._side(theirs), self._pieces(theirs))
        exact = same >= 0
        our_word = np.full(len(theirs.starts), -1)
        our_word[same[exact]] = np.flatnonzero(exact)
        # A word of theirs that we lack stands for the one of ours in which its middle lies.
        lone = np.flatnonzero(our_word < 0)
        middles = (theirs.starts[lone] + theirs.ends[lone] - 1) // 2
        our_word[lone] = np.maximum(np.searchsorted(ours.starts, middles, side="right") - 1, 0)
        parents = np.append(our_word, [-2, -1])[theirs.parents]
        is_paired = np.zeros(len(theirs.starts) + 2, bool)
        is_paired[same[exact]] = is_paired[-1] = True
        # Of several words within one of ours, the one whose arc leaves it speaks for them.
        leaving = np.flatnonzero(parents != our_word)
        partners = np.full(n_words, -1)
        partners[our_word[leaving]] = leaving
        partners[exact] = same[exact]
        carried = np.append(np.where(parents == our_word, -2, parents), -2)[partners]
        exact_arc = exact & np.append(is_paired[theirs.parents], False)[partners]
        return Match(partners, exact, carried, exact_arc)

    def _pieces(self, theirs: Words) -> Int64:
        """Our words, cut at either side's gaps. A multiword token would pair across them."""
        ours = self._ours
        firsts, lasts = map(np.append, ours.runs, theirs.runs)
        cuts = np.searchsorted(ours.ends, firsts, side="right"), np.searchsorted(ours.starts, lasts)
        return np.sort(np.concatenate([[0, len(ours.starts)], *cuts]))

    def _is_alike(self, theirs: Words) -> bool:
        ours = self._ours
        if not (
            np.array_equal(ours.starts, theirs.starts) and np.array_equal(ours.ends, theirs.ends)
        ):
            return False
        forms = theirs.columns["form"]
        return not (ours.multiword & (forms != ours.columns["form"]) & (forms >= 0)).any()

    def _side(self, words: Words) -> tuple[Int64, Int64, np.ndarray, Int32]:
        forms = self._passage.lowered_forms[words.columns["form"]]
        return words.starts, words.ends, words.multiword.view(np.uint8), forms
