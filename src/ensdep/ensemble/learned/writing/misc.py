"""The MISC column, voted attribute by attribute.

An attribute's item is a line of the result: ``2 * word + 1`` for a word's, and ``2 * word`` for
that of a multiword token that begins with the word.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ....corpus.arrays import Int64, Mask
from ....corpus.columns import Column
from ..lines import Strings
from ..passage import Words
from ..status import is_own_attribute
from .carrying import (
    OVERRULING,
    Carrier,
    Carriers,
    Proposals,
    count_absent,
    key_hashes,
    under_one_key,
    vote,
)
from .spacing import NO_SPACE
from .spans import carry_spans, spanning_keys

_OFFSETS = frozenset({
    "start_char", "end_char", "tokenrange", "span", "dspan", "start", "end", "idx", "offset",
    "characteroffsetbegin", "characteroffsetend",
})  # fmt: skip


def vote_misc(
    carriers: Carriers, words: Words, is_unspaced: Mask, has_empty_nodes: Mask, lost: Counter[str]
) -> Strings:
    """The cell of each item."""
    gold, n_items = carriers.gold, 2 * len(words.starts)
    is_open = np.ones(n_items + 1, bool)
    if gold:
        is_written = gold.in_result(gold.source.is_written("misc"))
        is_open[:-1] = ~np.repeat(is_written, 2 * np.diff(words.offsets))
    tokens = np.flatnonzero(words.opens_token & is_unspaced)
    unspaced = 2 * tokens + ~words.multiword[tokens]
    lacks_space = np.zeros(n_items + 1, bool)
    lacks_space[unspaced] = True

    proposals, respelled, unplaced = [], [], []
    # The inputs' own SpaceAfter tells only where it stands among other attributes.
    has_other = any({*each.lines.attributes.keys.names} - {"SpaceAfter"} for each in carriers.all)
    spanning = spanning_keys(carriers.voters) if has_other else {}
    for carrier in carriers.all if has_other else ():
        entries, keys, own_words, _ = carrier.lines.attributes
        if not len(entries):
            continue
        items = _items(carrier, is_unspaced)
        is_spacing = _has_key(keys, "SpaceAfter".__eq__)
        is_dropped = _has_key(keys, is_own_attribute)
        is_dropped |= is_spacing & ~(entries.equals(NO_SPACE) & lacks_space[items])
        is_kept = (items >= 0) & ~is_dropped
        if carrier is not gold:
            is_kept &= is_open[items] & ~_has_key(keys, spanning.__contains__)
            is_kept &= carrier in carriers.voters
        weights = np.full(len(items), OVERRULING if carrier is gold else 1.0)
        own = Proposals(entries, key_hashes(keys), items, weights)
        for key in (key for key, givers in spanning.items() if carrier in givers):
            kind, sentences = spanning[key][carrier]
            is_own = is_open & np.append(np.repeat(sentences, 2 * np.diff(words.offsets)), False)
            rows = np.flatnonzero(_has_key(keys, key.__eq__))
            stays, moved, new_items = carry_spans(
                carrier, key, kind, rows, items[rows], has_empty_nodes
            )
            is_kept[rows] = stays & is_own[items[rows]]
            # A closing bracket moves to the last part of its token.
            is_dropped[rows] |= np.isin(
                carrier.source.ends[own_words[rows]], words.ends[new_items // 2]
            )
            respelled.append(under_one_key(moved, key, new_items).only(is_own[new_items]))
        proposals.append(own.only(is_kept))
        left = np.flatnonzero(~is_kept & ~is_dropped & ~is_spacing)
        left = left[(carrier.source.starts < carrier.source.ends)[own_words[left]]]
        unplaced.append((keys.take(left), carrier.source.starts[own_words[left]]))
    spacing = under_one_key(Strings.repeated(NO_SPACE, len(unspaced)), "SpaceAfter", unspaced)

    winners = vote([*proposals, *respelled, spacing], n_items)
    if any(len(positions) for _, positions in unplaced):
        # An attribute is not lost if the token in its place has one with that key.
        present, asked = winners._replace(items=words.starts[winners.items // 2]), []
        for keys, positions in unplaced:
            at = np.searchsorted(words.starts, positions, "right") - 1
            rows = np.flatnonzero(is_open[2 * at])
            asked.append((keys.take(rows), words.starts[at[rows]]))
        count_absent(lost, "{} in MISC", asked, present)
    return winners.strings.grouped(winners.items, n_items, "|")


def vote_range_features(carriers: Carriers, words: Words) -> Strings:
    """FEATS of the multiword token that begins with each word. UD allows ``Typo=Yes`` there."""
    proposals = [under_one_key(Strings.of([]), "", np.zeros(0, np.int64))]
    gold, is_open = carriers.gold, np.ones(len(words.starts), bool)
    if gold:
        is_open = ~np.repeat(
            gold.in_result(gold.source.is_written("feats")), np.diff(words.offsets)
        )
    for carrier in carriers.all:
        cells, rows = carrier.lines.filled(carrier.lines.ranges, "feats")
        tokens = _same_tokens(carrier, carrier.lines.range_words[rows])
        kept = (tokens >= 0) & (is_open[tokens] | (carrier is gold))
        proposals.append(
            under_one_key(cells, "", tokens, OVERRULING if carrier is gold else 1).only(kept)
        )
    winners = vote(proposals, len(words.starts))
    return winners.strings.grouped(winners.items, len(words.starts), "|")


def _has_key(keys: Column, fits: Callable[[str], bool]) -> Mask:
    return np.array(list(map(fits, keys.names)), bool).take(keys.codes)


def _same_tokens(carrier: Carrier, own: Int64) -> Int64:
    """For some words of the input, the first word of the same token in the result, or -1."""
    words, starts, ends = carrier.result, carrier.source.starts[own], carrier.source.ends[own]
    found = np.minimum(np.searchsorted(words.starts, starts), len(words.starts) - 1)
    return np.where((words.starts[found] == starts) & (words.ends[found] == ends), found, -1)


def _items(carrier: Carrier, is_unspaced: Mask) -> Int64:
    """The item of which each attribute is true, or -1."""
    words, source = carrier.result, carrier.source
    _, keys, own, on_range = carrier.lines.attributes
    same = np.where(on_range, -1, carrier.word_of[own])
    has_same_span = (words.starts[same] == source.starts[own]) & (
        words.ends[same] == source.ends[own]
    )
    same[~has_same_span & _has_key(keys, lambda key: key.lower() in _OFFSETS)] = -1
    items = np.where(same >= 0, 2 * same + 1, -1)
    # What is said of a whole token holds for it with any words.
    rest = np.flatnonzero(same < 0)
    rest = rest[on_range[rest] | ~source.is_multiword[own[rest]]]
    tokens = _same_tokens(carrier, own[rest])
    items[rest] = np.where(tokens >= 0, 2 * tokens + ~words.multiword[tokens], -1)

    if len(rest := np.flatnonzero(_has_key(keys, "SpacesAfter".__eq__))):
        ends = source.ends[own[rest]]
        tokens = np.minimum(np.searchsorted(words.ends, ends), len(words.ends) - 1)
        fits = (words.ends[tokens] == ends) & ~is_unspaced[tokens]
        items[rest] = np.where(fits, 2 * tokens + ~words.multiword[tokens], -1)
    return items
