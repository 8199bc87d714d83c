"""A ``sent_id`` of its own for each sentence of the result."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....corpus import Corpus
from ....corpus.arrays import Int64, Mask
from .._loops import equal_rows, group_bounds, is_in
from ..choices import ranks_in_group
from ..lines import Strings, join, ranks_among_equal
from ..passage import Words
from .carrying import Carrier, Carriers

_Giver = tuple[Carrier, Strings, Int64, Mask]
"""An input, its ids, their sentences, and which are more than a number."""


class Proposed(NamedTuple):
    ids: Strings
    """Empty for a sentence that no input names."""
    is_corrected: Mask


def propose_ids(carriers: Carriers, words: Words, lost: Counter[str]) -> Proposed:
    """A correction's id, or else that of the first input with one there.

    A sentence split off from its 7 is 7-2.
    """
    starts = words.sentence_spans[0]
    is_corrected = np.zeros(len(starts), bool)
    givers = [(each, *_ids_of(each)) for each in carriers.all if each is not carriers.gold]
    # Ids that are only numbers are likely a parser's own count.
    named = [(*each, each[1].integers() < 0) for each in givers if len(each[1])]
    named.sort(key=lambda each: (each[0] is not carriers.base, not each[3].any()))
    pool: list[Strings] = []
    source = np.full(len(starts), -1)  # each sentence's id among all the inputs' ids
    for carrier, given, sentences, is_name in named if carriers.base else _not_outvoted(named):
        items, is_open = carrier.sentence_at[sentences], source < 0
        is_first = np.append(True, items[1:] != items[:-1])
        lost["# sent_id"] += int(np.count_nonzero(~is_first & is_open[items] & is_name))
        edges = group_bounds(items, len(starts))
        own = edges[1:] - 1
        is_named = (
            is_open & (own >= 0) & (starts < carrier.source.sentence_spans[1][sentences[own]])
        )
        # Of joined sentences, the first gives the id.
        own = np.minimum(own, edges[:-1])
        source[is_named] = own[is_named] + sum(map(len, pool))
        pool.append(given)
        if source.min() >= 0:
            break
    source = source[np.maximum.accumulate(np.where(source >= 0, np.arange(len(starts)), 0))]
    ids = Strings.concatenate([*pool, Strings.whole(b"")])[source]
    parts = ranks_in_group(source)
    later = np.flatnonzero((parts > 0) & (source >= 0))
    ids = ids.replaced(later, join(ids[later], "-", Strings.of_numbers(parts[later] + 1)))
    if gold := carriers.gold:
        given, sentences = _ids_of(gold)
        ids = ids.replaced(gold.sentence_at[sentences], given)
        is_corrected[gold.sentence_at[sentences]] = True
    pieces, owners = ids.split(" ")
    if len(pieces) > len(ids):
        ids = pieces.grouped(owners, len(ids), "_")
    return Proposed(ids, is_corrected)


def _not_outvoted(givers: list[_Giver]) -> Iterator[_Giver]:
    """Without the names that most inputs have otherwise, as after a lost repeat of a sentence."""
    if len(givers) < 2 or not any(is_name.any() for *_, is_name in givers):
        yield from givers
        return
    items = np.concatenate([carrier.sentence_at[sentences] for carrier, _, sentences, _ in givers])
    ballots = equal_rows(items, np.concatenate([each[1].hashes() for each in givers]))[1]
    is_name = np.concatenate([each[3] for each in givers])
    votes = np.bincount(ballots, is_name)[ballots]
    has_majority = np.bincount(items, 2 * votes > len(givers))[items] > 0
    is_kept = ~(is_name & has_majority) | (2 * votes > len(givers))
    parts = np.split(is_kept, np.cumsum([len(each[1]) for each in givers]))
    for (carrier, given, sentences, is_name), kept in zip(givers, parts, strict=False):
        if kept.any():
            yield carrier, given[kept], sentences[kept], is_name[kept]


def _ids_of(carrier: Carrier) -> tuple[Strings, Int64]:
    comments = carrier.lines.comments
    rows = comments.has_key("sent_id") & (comments.values.sizes > 0)
    return comments.values[rows], comments.sentences[rows]


class SentenceIds:
    """Keeps the ids of one output apart, in 8 bytes for each."""

    def __init__(self) -> None:
        self._used = self._reserved = np.zeros(0, np.int64)

    def reserve(self, corrected: Corpus) -> None:
        """Leave their ids to the corrected sentences of the text that comes next."""
        ids = corrected.comment("sent_id")
        self._reserved = np.sort(Strings.of(ids.tolist() if ids else ()).hashes())

    def __call__(self, proposed: Proposed) -> Strings:
        """A sentence's number in the output is its id if it has none, and follows a taken one."""
        ids, numbers = proposed.ids, np.arange(len(proposed.ids)) + len(self._used) + 1
        missing = ids.sizes == 0
        ids = ids.replaced(missing, Strings.of_numbers(numbers[missing]))
        while True:
            hashes = ids.hashes()
            is_taken = is_in(self._reserved, hashes) & ~proposed.is_corrected
            is_taken |= is_in(self._used, hashes) | (ranks_among_equal(hashes, is_taken) > 0)
            if not is_taken.any():
                hashes.sort()
                self._used = np.insert(self._used, np.searchsorted(self._used, hashes), hashes)
                return ids
            ids = ids.replaced(
                is_taken, join(ids[is_taken], "-", Strings.of_numbers(numbers[is_taken]))
            )
