"""Measuring parses against gold: scores and significance."""

from .scores import Counts, Scores, evaluate
from .significance import Comparison, compare

__all__ = ["Comparison", "Counts", "Scores", "compare", "evaluate"]
