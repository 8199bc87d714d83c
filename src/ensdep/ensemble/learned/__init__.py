"""The learned ensemble: one whole annotation from several parsers'.

`cutting` cuts the text into stretches, and a `Passage` holds one as arrays. `annotation` decides
its `tokens`, `breaks`, `tags` and `arcs` in turn, each as `Choices` that a `Scorer` weighs, and
`writing` makes a corpus of them. `learning` adapts the built-in scorers to gold.
"""

from .combiner import Combiner
from .corrections import Corrections, find_corrections
from .decoding import DECODERS, Settings
from .learning import learn, require_scipy
from .scorer import Network, Scorer, built_in_scorers

__all__ = [
    "DECODERS",
    "Combiner",
    "Corrections",
    "Network",
    "Scorer",
    "Settings",
    "built_in_scorers",
    "find_corrections",
    "learn",
    "require_scipy",
]
