"""Ensembles: voting, weights, error analysis, selection and fitting."""

from .aggregation import aggregate, vote
from .analysis import Analysis, analyze
from .faults import TreeFaults, count_faults
from .soft import aggregate_soft
from .weights import Weights, estimate_weights

__all__ = [
    "Analysis",
    "TreeFaults",
    "Weights",
    "aggregate",
    "aggregate_soft",
    "analyze",
    "count_faults",
    "estimate_weights",
    "vote",
]
