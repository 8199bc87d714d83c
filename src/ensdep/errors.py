"""The errors and warnings that ensdep raises about its input.

A message names a keyword in backticks, as in `lenient=True` or `columns=`. The command line spells
those as its options.
"""

import sys
import warnings

_PASSED_OVER = ("ensdep", "contextlib", "dataclasses", "functools")


class InputError(ValueError):
    """The input cannot be used. The message names the place and what was expected."""


class NoTreeError(InputError):
    """The scores, with any fixed arcs, admit no tree.

    Attributes
    ----------
    index : int or None
        The sentence's index in its batch, which is 0 for a lone sentence.
    """

    def __init__(self, message: str = "", index: int | None = None) -> None:
        super().__init__(message)
        self.index = index


class InputWarning(UserWarning):
    """The input was used, but is probably not what its author meant."""


def warn(message: str, category: type[Warning] = InputWarning) -> None:
    """Warn at the line that called into this package, however deep the cause lies."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _PASSED_OVER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
