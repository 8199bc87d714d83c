"""What the lines of the inputs hold: columns as codes, and all else as arrays of byte strings."""

from .lines import MARKS, Lines
from .strings import Strings, join, ranks_among_equal

__all__ = ["MARKS", "Lines", "Strings", "join", "ranks_among_equal"]
