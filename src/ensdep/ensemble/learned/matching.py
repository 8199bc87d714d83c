"""Which word of a parse stands for each word of another segmentation."""

from typing import NamedTuple

import numpy as np

from ...corpus._text import pair_words, recode
from ...corpus.arrays import Flags, Int32, Int64, Mask
from ._loops import match_words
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
            return Match(np.arange(n_words, dtype=np.int64), everywhere, theirs.parents, everywhere)
        # Forms count only around a multiword token.
        needs_forms = ours.multiword.any() or theirs.multiword.any()
        one, other = (self._side(words, bool(needs_forms)) for words in (ours, theirs))
        same = pair_words(one, other, self._pieces(theirs))
        return Match(*match_words(same, ours.starts, theirs.starts, theirs.ends, theirs.parents))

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

    def _side(self, words: Words, needs_forms: bool) -> tuple[Int64, Int64, Flags, Int32]:
        forms = words.columns["form"]
        if needs_forms:
            forms = recode(forms, self._passage.lowered_forms)
        return words.starts, words.ends, words.multiword.view(np.uint8), forms
