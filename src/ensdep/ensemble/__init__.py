"""Ensembles: voting, weights, error analysis, selection and fitting."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .aggregation import aggregate as aggregate
    from .analysis import Analysis as Analysis
    from .analysis import analyze as analyze
    from .combining import combine as combine
    from .faults import TreeFaults as TreeFaults
    from .faults import count_faults as count_faults
    from .fitting import Ensemble as Ensemble
    from .fitting import FitReport as FitReport
    from .fitting.fit import fit as fit
    from .selection import Selection as Selection
    from .selection import SelectionStep as SelectionStep
    from .selection import diversity as diversity
    from .selection import select as select
    from .selection import society_entropy as society_entropy
    from .votes import aggregate_soft as aggregate_soft
    from .votes import vote as vote
    from .weights import Weights as Weights
    from .weights import estimate_weights as estimate_weights
else:
    from .._lazy import attach as _attach

    __getattr__, __dir__, __all__ = _attach(
        __name__,
        {
            "aggregation": ["aggregate"],
            "analysis": ["Analysis", "analyze"],
            "combining": ["combine"],
            "faults": ["TreeFaults", "count_faults"],
            "fitting": ["Ensemble", "FitReport"],
            "fitting.fit": ["fit"],
            "selection": ["Selection", "SelectionStep", "diversity", "select", "society_entropy"],
            "votes": ["aggregate_soft", "vote"],
            "weights": ["Weights", "estimate_weights"],
        },
    )
