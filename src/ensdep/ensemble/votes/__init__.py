"""Voting: one counter under heads, labels, confidence and soft votes."""

from ._votes import vote
from .checks import DECODERS, TIES, VOTES, check_options, check_weights
from .counting import decode_votes, tally
from .probabilities import ArcProbabilities, is_probabilities, read_probabilities
from .soft import aggregate_soft
from .voting import aggregate_aligned, elect, pair_labels

__all__ = [
    "DECODERS",
    "TIES",
    "VOTES",
    "ArcProbabilities",
    "aggregate_aligned",
    "aggregate_soft",
    "check_options",
    "check_weights",
    "decode_votes",
    "elect",
    "is_probabilities",
    "pair_labels",
    "read_probabilities",
    "tally",
    "vote",
]
