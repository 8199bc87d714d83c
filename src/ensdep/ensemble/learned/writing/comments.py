"""The comments of the result, voted key by key."""

from collections import Counter

import numpy as np

from ....corpus.arrays import Int64, Mask
from ..lines import MARKS, Strings, join, ranks_among_equal
from ..passage import Words
from ..status import OWN_COMMENTS
from .carrying import (
    OVERRULING,
    Carrier,
    Carriers,
    Proposals,
    count_absent,
    count_keys,
    key_hashes,
    under_one_key,
    vote,
)

# The order of a sentence's comments, unless one input gives them all.
_ORDER = "newdoc", "global.Entity", "newpar", "sent_id", "text"
_OF_DOCUMENT = _ORDER[:3]
_KEYS = Strings.of(_ORDER).hashes()
_SENT_ID, _ID_LINE = _KEYS[_ORDER.index("sent_id")], "# sent_id = "
_KIND = "# {}"


def vote_comments(
    carriers: Carriers, words: Words, texts: Strings, lost: Counter[str]
) -> tuple[Strings, Int64, Mask]:
    """The lines in order, the sentence of each, and which are those of ``sent_id``.

    Every sentence has one of those, which ends where its value is to begin, and a true ``# text``.
    """
    gold, sentences = carriers.gold, np.arange(len(words.offsets) - 1)
    is_open = np.ones(len(sentences), bool)
    if gold:
        is_open = ~gold.in_result(gold.source.is_written("comments"))
    text_lines = join("# text = ", texts)
    proposals, unplaced = [], []
    for carrier in carriers.all:
        comments = carrier.lines.comments
        if not len(comments.lines):
            continue
        own = _proposed(carrier, texts, text_lines)
        is_kept = ~comments.has_key(*OWN_COMMENTS, "global.columns")
        for key in "sent_id", "text":
            rows = np.flatnonzero(comments.has_key(key))
            is_kept[rows[1:][np.diff(own.items[rows]) == 0]] = False
        if carrier is gold:
            own = own._replace(weights=own.weights * OVERRULING)
        elif gold:
            is_kept &= is_open[own.items] | comments.has_key(*_OF_DOCUMENT)
        begins = carrier.source.sentence_spans[0][comments.sentences]
        is_within = comments.has_key(*MARKS) & (begins != words.sentence_spans[0][own.items])
        is_unplaced = is_kept & (is_within | (carrier in carriers.outvoted))
        if is_unplaced.any():
            rows = np.flatnonzero(is_unplaced)
            unplaced.append(
                (comments.keys.take(rows), np.where(is_within, -begins, own.items)[rows])
            )
            is_kept &= ~is_unplaced
        is_joined = np.append(False, np.diff(carrier.sentence_at) == 0)[comments.sentences]
        if (is_kept & is_joined & ~comments.has_key("sent_id", "text")).any():
            is_kept &= ~_is_displaced(carrier, own, is_kept, lost)
        proposals.append(own.only(is_kept))
    for lines, key in (Strings.repeated(_ID_LINE, len(sentences)), "sent_id"), (text_lines, "text"):
        proposals.append(under_one_key(lines, key, sentences, weight=0))

    strings, keys, items, sources = winners = vote(proposals, len(sentences))
    if unplaced:
        count_absent(lost, _KIND, unplaced, winners)
    is_mixed = np.zeros(len(sentences), bool)
    is_mixed[items[1:][(np.diff(sources) != 0) & (np.diff(items) == 0)]] = True
    places = np.full(len(keys), len(_KEYS))
    for place, known in enumerate(_KEYS):
        places[keys == known] = place
    order = np.argsort(8 * items + places * is_mixed[items], kind="stable")
    return strings[order], items, keys[order] == _SENT_ID


def _proposed(carrier: Carrier, texts: Strings, text_lines: Strings) -> Proposals:
    """An input's comments, with the result's text in place of one that is not true of it."""
    lines, keys, values, sentences = comments = carrier.lines.comments
    items, weights = carrier.sentence_at[sentences], np.ones(len(lines))
    ids = np.flatnonzero(comments.has_key("sent_id"))
    lines, is_empty = Strings(lines.data, lines.spans.copy()), values.sizes == 0
    lines.stops[ids] = values.starts[ids]
    ids = ids[is_empty[ids]]
    lines = lines.replaced(ids, Strings.repeated(_ID_LINE, len(ids)))
    # A mark with an id says more than one without.
    weights[comments.has_key(*MARKS) & is_empty] = 1e-3

    rows = np.flatnonzero(comments.has_key("text"))
    rows = rows[~values[rows].equals(texts[items[rows]])]
    may_fit = carrier.has_same_text[sentences[rows]]
    may_fit &= values.sizes[rows] >= texts.sizes[items[rows]]
    pairs = zip(values[rows[may_fit]].tolist(), texts[items[rows[may_fit]]].tolist(), strict=True)
    may_fit[may_fit] = [theirs.split() == ours.split() for theirs, ours in pairs]
    rows = rows[~may_fit]
    weights[rows] = 0
    return Proposals(
        lines.replaced(rows, text_lines[items[rows]]), key_hashes(keys), items, weights
    )


def _is_displaced(carrier: Carrier, own: Proposals, is_kept: Mask, lost: Counter[str]) -> Mask:
    """Where sentences of an input are joined, the first to have a key gives its value."""
    comments = carrier.lines.comments
    slots = own.keys, own.items, ranks_among_equal(own.keys, comments.sentences)
    is_displaced = ranks_among_equal(*slots, is_kept) > 0
    is_lost = is_displaced & is_kept & (ranks_among_equal(*slots, own.strings.hashes()) == 0)
    count_keys(lost, _KIND, comments.keys.codes[is_lost], comments.keys.names)
    return np.asarray(is_displaced)
