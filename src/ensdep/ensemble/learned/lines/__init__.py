"""The lines of the inputs, as arrays of byte strings that are worked on without the GIL."""

from .lines import MARKS, Lines
from .strings import Strings, join, ranks_among_equal

__all__ = ["MARKS", "Lines", "Strings", "join", "ranks_among_equal"]
