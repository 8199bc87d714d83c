"""Reaching the optional plots from a command."""

from importlib import import_module
from types import ModuleType

from ..errors import InputError


def load_plot(path: str | None = None) -> ModuleType:
    """``ensdep.plot``. Call it before the work, so that a missing extra costs the user no wait.

    ``path`` is a picture to be written later, whose ending is checked now for the same reason.
    """
    try:
        plot = import_module("..plot", __package__)
    except ImportError as error:
        raise InputError(str(error)) from error
    if path is not None:
        plot._canvas.check_format(path)
    return plot
