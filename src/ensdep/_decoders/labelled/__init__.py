"""The best labelled tree, in which a head takes at most one dependent from each group of labels."""

from .decoding import best_labels, choose_candidates, decode_labelled
from .groups import unique_groups

__all__ = ["best_labels", "choose_candidates", "decode_labelled", "unique_groups"]
