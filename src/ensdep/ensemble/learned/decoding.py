"""From the probabilities of arcs to trees with labels and confidence."""

from typing import NamedTuple

import numpy as np

from ..._decoders._core import NON_PROJECTIVE, tree_faults
from ..._decoders.labelled import choose_candidates, unique_groups
from ...corpus.arrays import Int32, Int64, Mask, bounds, word_indices
from ..votes import decode_votes
from ._groups import best_of, number
from .arcs import Arcs, ArcVotes, Cells
from .choices import Floats, ranks_in_group
from .evidence import leader
from .passage import Passage

DECODERS = ("auto", "eisner", "mst")

# A right head under a wrong label is worth this much of a right arc.
_HEAD_ALONE = 0.25
# Some treebanks do allow two objects. A repeat stays if removing it costs this many expected arcs.
_MAX_LOSS = 0.5
# When one cell of an arc is corrected, the odds on the other cell fall by these factors: for a
# candidate that had the first one wrong, and for "none is right".
_OTHER_CELL, _NEITHER = 0.05, 0.3
_SUREST = 0.999  # so that in a file too, only a corrected word has a confidence of 1
_MAX_EFFORT = 10**6  # of the search for one sentence with unique labels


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
    votes: ArcVotes,
    offsets: Int64,
    arcs: Arcs,
    chances: Floats,
    settings: Settings,
    kept: Cells | None = None,
) -> tuple[Parse, Parse]:
    """The trees with the most expected right arcs, and each word's runner-up."""
    n_words = int(offsets[-1])
    if kept:
        arcs, chances = _given(passage, arcs, chances, kept)
    arc_of = (
        np.cumsum((np.diff(arcs.words, prepend=-1) != 0) | (np.diff(arcs.heads, prepend=0) != 0))
        - 1
    )
    best = best_of(chances, arc_of)
    words = arcs.words[best]
    ranks = ranks_in_group(words)
    heads = np.full((ranks.max(initial=0) + 1, n_words), -1, np.int32)
    weights = np.zeros(heads.shape)
    heads[ranks, words] = arcs.heads[best]
    scores = chances + _HEAD_ALONE * np.bincount(arc_of, chances)[arc_of]
    weights[ranks, words] = scores[best]
    faults = tree_faults(votes.heads, offsets)
    if kept:
        # No sum of probabilities outweighs a correction.
        must = np.repeat(2.0 * np.diff(offsets), np.diff(offsets))
        may_be_root = (kept.heads < 0) & (kept.labels < 0) & (passage.root >= 0)
        may_be_root &= settings.single_root
        heads = np.vstack([heads, np.where(may_be_root, np.int32(0), kept.heads)])
        weights = np.vstack([weights, np.where(may_be_root, must, 2 * must)])

    def trees(decoder: str) -> Int32:
        return decode_votes(
            heads,
            offsets,
            weights,
            decoder=decoder,
            single_root=settings.single_root,
            faults=faults,
        )

    chosen = trees(settings.decoder)
    if kept and (is_overruled := _overruled(passage, kept, chosen)).any():
        crosses = np.diff(bounds(is_overruled.view(np.uint8))[offsets]) > 0
        chosen = np.where(np.repeat(crosses, np.diff(offsets)), trees("mst"), chosen)

    winners = best[arcs.heads[best] == chosen[words]]
    if passage.root >= 0:
        is_projective = np.full(len(faults), settings.decoder == "eisner")
        if settings.decoder == "auto":
            is_projective = faults & NON_PROJECTIVE == 0
        allowed = np.where(chances > 0, scores, -np.inf)
        winners = _without_repeats(
            passage, votes, offsets, arcs, allowed, winners, is_projective, settings.single_root
        )
        chosen[arcs.words[winners]] = arcs.heads[winners]
    # An arc that only the tree calls for takes the word's likeliest label, and a part of the
    # probability that no candidate is right.
    relations = _likeliest_relations(passage, arcs, chances, n_words)
    lengths = np.diff(offsets)
    confidence = (1 - np.bincount(arcs.words, chances, n_words)) / np.repeat(lengths + 1, lengths)
    relations[arcs.words[winners]] = arcs.relations[winners]
    confidence[arcs.words[winners]] = chances[winners]

    others = chances.copy()
    others[winners] = -1
    second = best_of(others, arcs.words)
    second = second[others[second] >= 0]
    rival_heads, rival_relations = np.full((2, n_words), -1, np.int32)
    rival_chances = np.zeros(n_words)
    at = arcs.words[second]
    rival_heads[at], rival_relations[at] = arcs.heads[second], arcs.relations[second]
    rival_chances[at] = chances[second]
    labels, confidence = _subtyped(passage, votes, chosen, relations), confidence.clip(0, _SUREST)
    if kept:
        labels = np.where(kept.labels >= 0, kept.labels, labels)
        is_labelled = (kept.labels >= 0) | (not passage.names["deprel"])
        confidence[(kept.heads == chosen) & is_labelled] = 1
    return (
        Parse(chosen, labels, confidence),
        Parse(rival_heads, _subtyped(passage, votes, rival_heads, rival_relations), rival_chances),
    )


def _overruled(passage: Passage, kept: Cells, heads: Int32) -> Mask:
    is_labelled = (kept.labels >= 0) & (passage.root >= 0)
    return np.where(kept.heads >= 0, kept.heads != heads, is_labelled & (heads == 0))


def _given(passage: Passage, arcs: Arcs, chances: Floats, kept: Cells) -> tuple[Arcs, Floats]:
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


def _likeliest_relations(passage: Passage, arcs: Arcs, chances: Floats, n_words: int) -> Int32:
    """Under any head. A label under ROOT comes last, and not at all if it is reserved for ROOT."""
    best = best_of(chances - (arcs.heads == 0), arcs.words)
    best = best[(arcs.heads[best] > 0) | (passage.root < 0)]
    relations = np.full(n_words, -1, np.int32)
    relations[arcs.words[best]] = arcs.relations[best]
    return relations


def _without_repeats(
    passage: Passage,
    votes: ArcVotes,
    offsets: Int64,
    arcs: Arcs,
    scores: Floats,
    winners: Int64,
    is_projective: Mask,
    single_root: bool,
) -> Int64:
    """Decode again where a head has two subjects or objects, and take a cheap way out."""
    groups = unique_groups(passage.relations.names)
    group_of = np.full(len(passage.relations.names) + 1, -1)
    for group, members in enumerate(groups):
        group_of[members] = group
    # An outer subject stands beside the inner one.
    is_outer = np.array([name.endswith(":outer") for name in (*passage.names["deprel"], "")])
    labels = np.where(is_outer[votes.labels].max(axis=0)[arcs.words], -1, arcs.relations)
    limited = winners[group_of[labels[winners]] >= 0]
    sentences = np.searchsorted(offsets, arcs.words[limited], side="right") - 1
    slots = number(sentences, arcs.heads[limited], group_of[labels[limited]])
    is_faulty = (
        np.bincount(sentences[np.bincount(slots)[slots] > 1], minlength=len(offsets) - 1) > 0
    )

    chosen = np.full(offsets[-1], -1)
    chosen[arcs.words[winners]] = winners
    starts = np.searchsorted(arcs.words, np.arange(offsets[-1] + 1))
    for projective in False, True:
        if len(again := np.flatnonzero(is_faulty & (is_projective == projective))):
            words = word_indices(offsets, again)
            own = word_indices(starts, words)
            found, _ = choose_candidates(
                arcs.heads[own],
                labels[own],
                scores[own],
                bounds(np.diff(starts)[words]),
                bounds(np.diff(offsets)[again]),
                projective=projective,
                single_root=single_root,
                unique=groups,
                max_effort=_MAX_EFFORT,
            )
            old, new = chosen[words], np.where(found >= 0, own[found], chosen[words])
            places = np.repeat(np.arange(len(again)), np.diff(offsets)[again])
            losses = np.bincount(places, np.subtract(*np.append(scores, 0).clip(0)[[old, new]]))
            chosen[words] = np.where(losses[places] < _MAX_LOSS, new, old)
    return chosen[chosen >= 0]


def _subtyped(passage: Passage, votes: ArcVotes, heads: Int32, relations: Int32) -> Int32:
    """The commonest full label of each relation, first among the parsers that chose the head."""
    labels = np.where(passage.relation_of(votes.labels) == relations, votes.labels, np.int32(-1))
    weights = np.where(votes.heads == heads, len(labels), 1.0)
    result = leader(labels, weights)
    if passage.root >= 0:
        result[heads == 0] = passage.root
    return result
