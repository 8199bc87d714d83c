"""From the votes of aligned parsers, already weighted, to one parse."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned, Corpus
from ...corpus.editing import with_vote
from ...errors import InputError
from ._votes import VoteCounter
from .relations import label_set


def pair_labels(aligned: Aligned) -> NDArray[np.int32]:
    """The labels that pair votes need."""
    if aligned.labels is None:
        if not aligned.heads.size:
            return aligned.heads
        raise InputError(
            "votes on (head, label) pairs need labels, and these parses have none: "
            "vote on heads, or give CoNLL files with a DEPREL column"
        )
    return aligned.labels


def vote_labels(
    counter: VoteCounter, aligned: Aligned, heads: NDArray[np.int32]
) -> tuple[NDArray[np.int32] | None, Sequence[str]]:
    """A label for each of `heads`, and their names. `counter` holds the labels of `aligned`."""
    if aligned.labels is None:
        return None, ()
    names, reserved, universal = label_set(aligned.label_names, aligned.base.format)
    labels = counter.vote_labels(heads, reserved, universal)
    if len(labels) and labels.max() < 0:  # only parsers with no weight have labels
        return None, ()
    return labels, names


def elect(
    aligned: Aligned,
    weights: NDArray[np.float64] | None = None,
    *,
    decoder: str = "auto",
    votes: str = "heads",
    ties: str = "leftmost",
    single_root: bool = True,
    confidence: bool = False,
    threads: int = 1,
) -> tuple[NDArray[np.int32], NDArray[np.int32] | None, Sequence[str], NDArray[np.float64] | None]:
    """Each word's head and label, the labels' names, and on request each word's share of the vote.

    `weights` is one per parser or one per vote.
    """
    counter = VoteCounter(
        aligned.rows,
        aligned.offsets,
        weights,
        labels=aligned.labels,
        decoder=decoder,
        votes=votes,
        ties=ties,
        single_root=single_root,
        threads=threads,
    )
    if votes == "pairs":
        pair_labels(aligned)
    heads = counter.decode(aligned.faults if decoder in ("auto", "dpst") else None)
    labels, names = vote_labels(counter, aligned, heads)
    shares = counter.shares(heads, labels if votes == "pairs" else None) if confidence else None
    return heads, labels, names, shares


def aggregate_aligned(
    aligned: Aligned, weights: NDArray[np.float64] | None = None, **options: Any
) -> Corpus:
    """The base with the parse that `elect` gives under these options."""
    return Corpus(with_vote(aligned.base.parts, *elect(aligned, weights, **options)))
