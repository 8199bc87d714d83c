"""Exact dependency-tree decoders, and one better parse from several parsers."""

from types import ModuleType
from typing import TYPE_CHECKING

from . import limits as limits
from ._version import __version__ as __version__

if TYPE_CHECKING:
    from . import dmv as dmv
    from . import jobs as jobs
    from ._decoders import *  # noqa: F403
    from ._decoders.labelled import decode_labelled as decode_labelled
    from ._dpst import dpst as dpst
    from ._eisner import eisner as eisner
    from ._include import get_include as get_include
    from .corpus import *  # noqa: F403
    from .ensemble import *  # noqa: F403
    from .ensemble.review import Review as Review
    from .ensemble.review import review as review
    from .errors import InputError as InputError
    from .errors import InputWarning as InputWarning
    from .errors import NoTreeError as NoTreeError
    from .metrics import *  # noqa: F403

    # These build on the names above. For their types, import them by name.
    autograd: ModuleType
    compat: ModuleType
    plot: ModuleType
else:
    from . import _dynamo
    from ._lazy import attach as _attach

    __getattr__, __dir__, __all__ = _attach(
        __name__,
        {
            "_decoders": [
                *("mst", "kbest", "marginals", "log_partition", "partition_and_marginals"),
                *("entropy", "kl_divergence", "sample", "simd", "simd_available"),
                *("is_tree", "is_projective"),
            ],
            "_decoders.labelled": ["decode_labelled"],
            "_dpst": ["dpst"],
            "_eisner": ["eisner"],
            "_include": ["get_include"],
            "corpus": ["Aligned", "Column", "Corpus", "align", "read", "stream_aligned"],
            "ensemble": [
                *("combine", "aggregate", "aggregate_soft", "vote", "estimate_weights", "Weights"),
                *("analyze", "Analysis", "count_faults", "TreeFaults"),
                *("select", "Selection", "SelectionStep", "diversity", "society_entropy"),
                *("fit", "Ensemble", "FitReport"),
            ],
            "ensemble.review": ["review", "Review"],
            "errors": ["InputError", "InputWarning", "NoTreeError"],
            "metrics": [
                *("evaluate", "Scores", "Counts", "LabelScores"),
                *("compare", "compare_many", "Comparison"),
            ],
        },
        ["autograd", "compat", "corpus", "dmv", "ensemble", "errors", "jobs", "metrics", "plot"],
    )
    __all__ += ["__version__", "limits"]
    _dynamo.watch()
