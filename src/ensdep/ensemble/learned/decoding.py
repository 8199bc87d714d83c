"""From the probabilities of arcs to trees with labels and confidence."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._decoders._core import NON_PROJECTIVE, tree_faults
from ...corpus.arrays import Int32, Int64, Mask, bounds, word_indices
from ..votes import decode_votes
from ._loops import commonest_labels, group_bounds, take_arcs, weigh_heads
from ._model import best_of
from .arcs import Arcs, ArcVotes, Cells
from .choices import Floats
from .passage import Passage
from .tags import Analyses
from .universal.inventory import RELATIONS
from .universal.repair import Tree, repair
from .universal.syntax import Syntax

DECODERS = ("auto", "eisner", "mst")

# A right head under a wrong label is worth this much of a right arc.
_HEAD_ALONE = 0.25
# When one cell of an arc is corrected, the odds on the other cell fall by these factors: for a
# candidate that had the first one wrong, and for "none is right".
_OTHER_CELL, _NEITHER = 0.05, 0.3
_SUREST = 0.999  # so that in a file too, only a corrected word has a confidence of 1


class Settings(NamedTuple):
    decoder: str = "auto"
    single_root: bool = True
    trust: str | None = None
    """The name of the parser that is known to be the best."""


class Parse(NamedTuple):
    """A HEAD column, labels as the passage codes them, and the probability that both are right."""

    heads: Int32
    labels: Int32
    confidence: Floats


def decode(
    passage: Passage,
    syntax: Syntax,
    arcs: Arcs,
    chances: Floats,
    analyses: Analyses,
    settings: Settings,
    kept: Cells | None,
) -> tuple[Parse, Int64]:
    """The trees with the most expected right arcs, and the `analyses` that words change to."""
    votes, offsets = syntax.votes, syntax.words.offsets
    size, faults = int(offsets[-1]), tree_faults(votes.heads, offsets)
    starts = group_bounds(arcs.words, size)
    weighed = weigh_heads(starts, arcs, chances, _HEAD_ALONE)
    heads = _best_trees(passage, offsets, *weighed, faults, settings, kept)
    taken, relations, confidence, unproposed = take_arcs(
        starts, arcs, chances, offsets, heads, passage.root >= 0
    )
    labels = _subtyped(passage, votes, heads, relations)
    keeps_head = keeps_label = np.zeros(size, bool)
    if kept:
        keeps_head, keeps_label = kept.heads == heads, kept.labels >= 0
        labels = np.where(keeps_label, kept.labels, labels)

    changed = np.zeros(0, np.int64)
    if passage.is_ud:
        is_projective = np.full(len(faults), settings.decoder == "eisner")
        if settings.decoder == "auto":
            is_projective = faults & NON_PROJECTIVE == 0
        codes = np.append(syntax.of_label[:-1], np.int32(RELATIONS.index("dep"))).take(labels)
        tree = Tree(heads, codes, keeps_head, keeps_label, is_projective)
        # An outer subject has its own code. A word that takes no candidate writes to a spare one.
        coded = syntax.of_relation.take(np.append(arcs.relations, -1))
        coded[taken] = codes
        heads, codes, changed = repair(
            passage,
            syntax,
            tree,
            (starts, arcs.heads, coded, chances),
            analyses,
            _HEAD_ALONE,
            settings.single_root,
        )
        words = np.flatnonzero((heads != tree.heads) | (codes != tree.relations))
        own = word_indices(starts, words)
        at = arcs.words[own]
        is_taken = (arcs.heads[own] == heads[at]) & (coded[own] == codes[at])
        found = np.bincount(words.searchsorted(at), chances[own] * is_taken, len(words))
        confidence[words] = np.maximum(found, unproposed[words])
        words = words[~keeps_label[words]]
        labels[words] = _labels_for(passage, syntax, words, heads[words], codes[words])

    confidence = confidence.clip(0, _SUREST)
    confidence[keeps_head & (keeps_label | (not passage.names["deprel"]))] = 1
    return Parse(heads, labels, confidence), changed


def runner_up(
    passage: Passage, votes: ArcVotes, arcs: Arcs, chances: Floats, parse: Parse
) -> Parse:
    """Each word's likeliest other arc; the head is -1 where there is none."""
    words, size = arcs.words, len(parse.heads)
    relations = passage.relation_of(parse.labels)[words]
    is_other = (arcs.heads != parse.heads[words]) | (arcs.relations != relations)
    second = best_of(np.where(is_other, chances, -1), words)
    second = second[is_other[second]]
    heads, relations = np.full((2, size), -1, np.int32)
    confidence, at = np.zeros(size), words[second]
    heads[at], relations[at] = arcs.heads[second], arcs.relations[second]
    confidence[at] = chances[second]
    return Parse(heads, _subtyped(passage, votes, heads, relations), confidence)


def _best_trees(
    passage: Passage,
    offsets: Int64,
    heads: Int32,
    weights: Floats,
    faults: NDArray[np.uint8],
    settings: Settings,
    kept: Cells | None,
) -> Int32:
    """The HEAD column, from rows of each word's heads and their weights."""
    lengths = np.diff(offsets)
    if kept:
        # No sum of probabilities outweighs a correction, and a word with a label is not the root.
        must = np.repeat(2.0 * lengths, lengths)
        may_be_root = (kept.heads < 0) & (kept.labels < 0) & (passage.root >= 0)
        may_be_root &= settings.single_root
        heads = np.vstack([heads, np.where(may_be_root, np.int32(0), kept.heads)])
        weights = np.vstack([weights, np.where(may_be_root, must, 2 * must)])

    trees = partial(
        decode_votes, heads, offsets, weights, single_root=settings.single_root, faults=faults
    )
    chosen = trees(decoder=settings.decoder)
    if kept and (is_overruled := _overruled(passage, kept, chosen)).any():
        must_cross = np.diff(bounds(is_overruled.view(np.uint8))[offsets]) > 0
        chosen = np.where(np.repeat(must_cross, lengths), trees(decoder="mst"), chosen)
    return chosen


def _overruled(passage: Passage, kept: Cells, heads: Int32) -> Mask:
    is_labelled = (kept.labels >= 0) & (passage.root >= 0)
    return np.asarray(np.where(kept.heads >= 0, kept.heads != heads, is_labelled & (heads == 0)))


def given(passage: Passage, arcs: Arcs, chances: Floats, kept: Cells) -> tuple[Arcs, Floats]:
    """The candidates with the corrected cells in them, and their probabilities given those."""
    words = arcs.words
    head, relation = kept.heads[words], passage.relation_of(kept.labels)[words]
    fits = ((head < 0) | (head == arcs.heads)) & ((relation < 0) | (relation == arcs.relations))
    heads = np.where(head >= 0, head, arcs.heads)
    relations = np.where(relation >= 0, relation, arcs.relations)
    odds = np.where(fits, chances, _OTHER_CELL * chances)
    if passage.root >= 0:
        root = passage.relations.codes[passage.root]
        is_misplaced = (heads > 0) & (relations == root) | (heads == 0) & (head < 0) & (
            relation >= 0
        )
        odds[is_misplaced] = 0
        relations = np.where(heads == 0, root, np.where(is_misplaced, np.int32(-1), relations))
    totals = np.bincount(words, odds) + _NEITHER * (1 - np.bincount(words, chances))
    is_corrected = (head >= 0) | (relation >= 0)
    chances = np.where(is_corrected, odds / np.maximum(totals[words], 1e-30), chances)
    return Arcs(words, heads, relations), chances


def _labels_for(
    passage: Passage, syntax: Syntax, words: Int64, heads: Int32, codes: Int32
) -> Int32:
    """As `_subtyped`, for the inventory's relations. One that no parser gave gets no subtype."""
    votes, names = syntax.votes, passage.names["deprel"]
    own = votes.heads.take(words, axis=1), votes.labels.take(words, axis=1)
    found = commonest_labels(*own, syntax.of_label, heads, codes)
    plain = np.array([names.index(name) if name in names else -1 for name in RELATIONS], np.int32)
    return np.where(found >= 0, found, plain[codes])


def _subtyped(passage: Passage, votes: ArcVotes, heads: Int32, relations: Int32) -> Int32:
    """The commonest full label of each relation, first among the parsers that chose the head."""
    result = commonest_labels(votes.heads, votes.labels, passage.relations.codes, heads, relations)
    if passage.root >= 0:
        result[heads == 0] = passage.root
    return result
