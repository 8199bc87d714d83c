"""The learned ensemble: one whole annotation from several parsers'.

A text comes in stretches, and a `Passage` holds one of them as arrays. `annotation` decides
its `tokens`, `breaks`, `tags` and `arcs` in turn, each as `Choices` that a `Scorer` weighs, and
`writing` makes a corpus of them. `gold` reads corrections, and `learning` adapts the built-in
scorers to them.
"""

from ._model import COMPARISONS, MEASURES
from .combiner import Combiner
from .decoding import DECODERS, Settings
from .learning import learn, require_scipy
from .scorer import Judge, Network, Scorer, built_in_scorers
from .summary import Summary
from .writing import SentenceIds, has_graph

__all__ = [
    "COMPARISONS",
    "DECODERS",
    "MEASURES",
    "Combiner",
    "Judge",
    "Network",
    "Scorer",
    "SentenceIds",
    "Settings",
    "Summary",
    "built_in_scorers",
    "has_graph",
    "learn",
    "require_scipy",
]
