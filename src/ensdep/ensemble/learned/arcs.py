"""The candidates for each word's head and label.

A candidate is a proposed (head, label) pair, or joins the leading head to a proposed label, or a
proposed head to the leading label. Labels count up to the first colon.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from . import evidence
from .choices import Floats, Integers
from .matching import Match
from .passage import Passage, Words


class ArcVotes(NamedTuple):
    """``(parsers, words)``, with -1 for no vote."""

    heads: Int32
    """As in a HEAD column."""
    labels: Int32
    exact: Mask
    """False for a vote that was carried over from other words or another sentence."""


class Arcs(NamedTuple):
    """The candidates, by word, then head, then label."""

    words: Int64
    heads: Int32
    relations: Int32


class Cells(NamedTuple):
    """What gold says of each word's arc, with -1 for a cell that it leaves empty."""

    heads: Int32
    labels: Int32
    is_lost: Mask
    """Whether gold has a head here that cannot be had with our words and sentences."""


def gold_cells(passage: Passage, offsets: Int64, match: Match | None) -> Cells | None:
    if not (passage.gold and match):
        return None
    votes = arc_votes(passage, offsets, [passage.gold], [match])
    heads = np.where(votes.exact[0], votes.heads[0], np.int32(-1))
    labels = np.where(match.exact, match.carry(passage.gold.columns["deprel"]), np.int32(-1))
    if passage.root >= 0:
        is_root = passage.relation_of(labels) == passage.relations.codes[passage.root]
        heads[is_root & (heads < 0) & (match.parents == -2)] = 0
    has_head = np.append(passage.gold.parents, -2)[match.partners] > -2
    return Cells(heads, labels, has_head & (heads < 0))


def arc_votes(
    passage: Passage, offsets: Int64, parses: Sequence[Words], matches: Sequence[Match]
) -> ArcVotes:
    """An arc that leaves its sentence votes for ROOT, as its word heads a part of that one."""
    lengths = np.diff(offsets)
    firsts, stops = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
    parents = np.stack([match.parents for match in matches])
    leaves = (parents >= 0) & ((parents < firsts) | (parents >= stops))
    heads = np.where(parents >= 0, parents - firsts + 1, parents + 1)
    heads[leaves] = 0
    heads[parents == np.arange(len(firsts))] = -1
    labels = np.stack(
        [m.carry(each.columns["deprel"]) for each, m in zip(parses, matches, strict=True)]
    )
    labels[leaves | (heads < 0)] = -1
    if passage.root >= 0:
        labels[passage.relation_of(labels) == passage.relations.codes[passage.root]] = -1
        labels[heads == 0] = passage.root
    exact = np.stack([match.exact_arc for match in matches]) & ~leaves
    return ArcVotes(heads.astype(np.int32), labels, exact)


def pair_keys(heads: Int32, relations: Int32, n_labels: int) -> Int64:
    """One number for each (head, label) pair, and -1 for no vote."""
    return np.where(heads >= 0, heads * np.int64(n_labels) + relations + 1, -1)


def candidates(heads: Int32, relations: Int32, weights: Floats, n_labels: int) -> Arcs:
    inner = np.where(heads > 0, relations, np.int32(-1))
    top_head, top_label = (
        evidence.leader(np.where(heads > 0, heads, -1), weights),
        evidence.leader(inner, weights),
    )
    is_open = (heads > 0) | (relations < 0) & (heads == 0)
    table: Integers = np.concatenate(
        [
            pair_keys(np.where(is_open, heads, -1), top_label, n_labels),
            pair_keys(np.where(relations >= 0, heads, -1), relations, n_labels),
            pair_keys(np.where(inner >= 0, top_head, -1), inner, n_labels),
        ]
    )
    table = np.ascontiguousarray(table.T, np.int32 if table.max() < 2**31 else np.int64)
    table.sort(axis=1)
    is_new = table >= 0
    is_new[:, 1:] &= table[:, 1:] != table[:, :-1]
    found_heads, found = np.divmod(table[is_new], n_labels)
    return Arcs(
        np.flatnonzero(is_new) // table.shape[1],
        found_heads.astype(np.int32),
        found.astype(np.int32) - 1,
    )
