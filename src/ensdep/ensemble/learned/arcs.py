"""The candidates for each word's head and label.

A candidate is a proposed (head, label) pair, or joins the leading head to a proposed label, or a
proposed head to the leading label. Labels count up to the first colon.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ._loops import candidate_arcs, cast_votes
from .choices import Floats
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
    shape = len(parses), int(offsets[-1])
    votes = ArcVotes(np.empty(shape, np.int32), np.empty(shape, np.int32), np.empty(shape, bool))
    relations = passage.relations.codes
    for rows, parse, match in zip(zip(*votes, strict=True), parses, matches, strict=True):
        cast_votes(rows, offsets, match, parse.columns["deprel"], relations, passage.root)
    return votes


def pair_keys(heads: Int32, relations: Int32, n_labels: int) -> Int64:
    """One number for each (head, label) pair, and -1 for no vote."""
    return np.where(heads >= 0, heads * np.int64(n_labels) + relations + 1, -1)


def candidates(heads: Int32, relations: Int32, weights: Floats) -> Arcs:
    return Arcs(*candidate_arcs(heads, relations, weights.astype(np.float64)))
