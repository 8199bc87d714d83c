"""The candidates' votes on a validation set, and the accuracy of any ensemble of them."""

from collections.abc import Sequence
from typing import TypeGuard

import numpy as np

from ...corpus import Aligned, Corpus, align, short_names
from ...corpus.alignment.aligned import corpora_of
from ...corpus.alignment.pairing import text_of
from ...corpus.inputs import Parse, Parses, as_corpus
from ...errors import InputError
from ...limits import MAX_PARSERS
from ..votes import decode_votes


def check_validation_set(given: Parse) -> Corpus:
    gold = as_corpus(given, "gold")
    if not gold.n_heads:
        raise InputError(
            f"the validation set ({gold.name or 'gold'}) is empty; expected words with gold heads"
        )
    return gold


def _are_plain(parses: object, gold: Corpus) -> TypeGuard[list[Corpus]]:
    """Whether `align` would only stack these heads: no text to pair, and nothing to report.

    On a small validation set, its general path takes longer than a whole search.
    """
    if type(parses) is not list or not 0 < len(parses) <= MAX_PARSERS or text_of(gold):
        return False
    offsets, origins = gold.offsets.tobytes(), set()
    for parse in parses:
        if type(parse) is not Corpus or parse.ill_formed.size:
            return False
        parts = parse.parts
        if parts.offsets.tobytes() != offsets:
            return False
        origins.add(parts.origin or parse)
    return len(origins) == len(parses)


class Pool:
    """Every parser's votes on gold's words. A vote that does not align counts as wrong."""

    def __init__(self, parses: Parses | Aligned, gold: Parse, decoder: str = "auto") -> None:
        gold = check_validation_set(gold)
        if _are_plain(parses, gold):
            self._votes = np.concatenate([parse.parts.heads for parse in parses]).reshape(
                len(parses), -1
            )
            self.names = short_names([parse.parts.name for parse in parses])
        elif isinstance(parses, Aligned):
            own = parses if parses.base is gold else corpora_of(parses)
            self._votes, self.names = align(own, base=gold, warn=False).heads, parses.names
        else:
            aligned = align(parses, base=gold)
            self._votes, self.names = aligned.heads, aligned.names
        self._gold_parse, self._decoder = gold, decoder
        self._known: dict[tuple[int, ...], float] = {}
        # `heads` and `gold` leave out the words whose gold head was dropped.
        self.heads, self.gold = self._votes, gold.heads
        if gold.n_heads < len(self.gold):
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
        gold = self._gold_parse
        heads = decode_votes(self._votes[list(members)], gold.offsets, decoder=self._decoder)
        return int(np.count_nonzero(heads == gold.heads)) / len(self.gold)
