"""Real parsers for the benchmarks, trained on a UD treebank and cached outside the tree.

Six UDPipe models (three transition systems, two reading directions), the perceptron in
examples/ and a neural biaffine parser. All of them see word forms and gold UPOS tags.
"""

from .command import open_pool
from .pool import PARSERS, UDPIPE, Pool
from .treebank import SetupError, Treebank

__all__ = ["PARSERS", "UDPIPE", "Pool", "SetupError", "Treebank", "open_pool"]
