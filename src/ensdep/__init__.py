"""Exact dependency-tree decoders, and one better parse from several parsers."""

from importlib import import_module
from types import ModuleType

from . import _decoders, corpus, ensemble, limits, metrics
from ._decoders import *  # noqa: F403
from ._decoders.labelled import decode_labelled
from ._dpst import dpst
from ._eisner import eisner
from ._include import get_include
from ._version import __version__
from .corpus import *  # noqa: F403
from .ensemble import *  # noqa: F403
from .errors import InputError, InputWarning, NoTreeError
from .metrics import *  # noqa: F403

__all__ = ["InputError", "InputWarning", "NoTreeError", "__version__", "dpst", "eisner"]
__all__ += ["decode_labelled", "get_include", "limits"]
__all__ += _decoders.__all__
__all__ += corpus.__all__
__all__ += ensemble.__all__
__all__ += metrics.__all__


def __getattr__(name: str) -> ModuleType:
    """Import on first use the modules that need torch or matplotlib, or that few programs do."""
    if name in ("autograd", "compat", "dmv", "jobs", "plot"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
