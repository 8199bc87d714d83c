"""The candidates' votes on a validation set, and the accuracy of any ensemble of them."""

from collections.abc import Sequence

import numpy as np

from ..._votes import decode_votes
from ...corpus import Corpus, align
from ...corpus.alignment import require_corpus
from ...errors import InputError


def check_validation_set(gold: Corpus) -> None:
    require_corpus(gold, "gold")
    if not gold.heads.size or gold.heads.max() < 0:
        raise InputError(
            f"the validation set ({gold.name or 'gold'}) is empty; expected words with gold heads"
        )


class Pool:
    """Every parser's votes on gold's words. A vote that does not align counts as wrong."""

    def __init__(self, parses: Sequence[Corpus], gold: Corpus, decoder: str = "auto") -> None:
        check_validation_set(gold)
        self._aligned = align(parses, base=gold)
        self._decoder = decoder
        self._known: dict[tuple[int, ...], float] = {}
        self.names = self._aligned.names
        # `heads` and `gold` leave out the words whose gold head was dropped.
        self.heads, self.gold = self._aligned.heads, gold.heads
        if self.gold.min() < 0:
            self.heads = self.heads.compress(self.gold >= 0, axis=1)
            self.gold = self.gold[self.gold >= 0]

    def uas(self, members: Sequence[int]) -> float:
        """The validation UAS of the members' unweighted vote."""
        key = tuple(sorted(members))
        if key not in self._known:
            self._known[key] = self.decode_and_score(key)
        return self._known[key]

    def decode_and_score(self, members: Sequence[int]) -> float:
        """As `uas`, for a search that will not meet these members again."""
        aligned = self._aligned
        heads = decode_votes(aligned.heads[list(members)], aligned.offsets, decoder=self._decoder)
        gold = aligned.base.heads
        return int(np.count_nonzero((heads == gold) & (gold >= 0))) / len(self.gold)
