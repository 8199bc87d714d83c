"""What the lines of the inputs hold: columns as codes, and all else as arrays of byte strings."""

from .lines import MARKS, Lines
from .strings import Coded, Names, Strings, join, ranks_among_equal

__all__ = ["MARKS", "Coded", "Lines", "Names", "Strings", "join", "ranks_among_equal"]
