"""Where each sentence of each parse stands in the text, and which words are the same word."""

from .aligned import Aligned, align

__all__ = ["Aligned", "align"]
