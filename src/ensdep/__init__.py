"""Exact dependency-tree decoders, and one better parse from several parsers."""

from importlib import import_module
from types import ModuleType

from . import limits
from ._core import simd, simd_available
from ._dpst import dpst
from ._eisner import eisner
from ._include import get_include
from ._kbest import kbest
from ._marginals import log_partition, marginals
from ._mst import mst
from ._version import __version__
from .corpus import Aligned, Corpus, align, read, stream_aligned
from .ensemble import (
    Analysis,
    Ensemble,
    FitReport,
    Selection,
    SelectionStep,
    TreeFaults,
    Weights,
    aggregate,
    aggregate_soft,
    analyze,
    count_faults,
    diversity,
    estimate_weights,
    fit,
    select,
    society_entropy,
    vote,
)
from .errors import InputError, InputWarning, NoTreeError
from .metrics import Comparison, Counts, Scores, compare, evaluate

__all__ = [
    "Aligned",
    "Analysis",
    "Comparison",
    "Corpus",
    "Counts",
    "Ensemble",
    "FitReport",
    "InputError",
    "InputWarning",
    "NoTreeError",
    "Scores",
    "Selection",
    "SelectionStep",
    "TreeFaults",
    "Weights",
    "__version__",
    "aggregate",
    "aggregate_soft",
    "align",
    "analyze",
    "compare",
    "count_faults",
    "diversity",
    "dpst",
    "eisner",
    "estimate_weights",
    "evaluate",
    "fit",
    "get_include",
    "kbest",
    "limits",
    "log_partition",
    "marginals",
    "mst",
    "read",
    "select",
    "simd",
    "simd_available",
    "society_entropy",
    "stream_aligned",
    "vote",
]


def __getattr__(name: str) -> ModuleType:
    """Import on first use the modules that need torch or matplotlib, or that few programs do."""
    if name in ("autograd", "compat", "plot"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
