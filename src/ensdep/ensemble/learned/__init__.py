"""The learned ensemble: one whole annotation from several parsers'.

A text comes in stretches, and a `Passage` holds one of them as arrays. `annotation` decides
its `tokens`, `breaks`, `tags` and `arcs` in turn, each as `Choices` that a `Scorer` weighs, and
`writing` makes a corpus of them. `learning` adapts the built-in scorers to gold.
"""

from .combiner import Combiner
from .decoding import DECODERS, Settings
from .learning import learn, require_scipy
from .scorer import Network, Scorer, built_in_scorers

__all__ = [
    "DECODERS",
    "Combiner",
    "Network",
    "Scorer",
    "Settings",
    "built_in_scorers",
    "learn",
    "require_scipy",
]
