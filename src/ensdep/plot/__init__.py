"""Pictures of ensembles and decoders. Needs the ``plot`` extra.

Each function takes plain arrays and names and returns a ``matplotlib.figure.Figure``. None of them
touches pyplot or its settings, so they need no display. Scores go in as fractions and are drawn as
percentages; NaN leaves a gap.
"""

from importlib.util import find_spec as _find_spec

if _find_spec("matplotlib") is None:
    raise ModuleNotFoundError(
        "plots need matplotlib: install ensdep's `plot` extra, or run `pip install matplotlib`",
        name="matplotlib",
    )

from ._analysis import analysis_figures as analysis_figures
from ._arcs import sentence_votes
from ._canvas import check_format as check_format
from ._canvas import save
from ._charts import accuracy_by_pos, agreement, best_to_worst, latency, selection_curves
from ._labels import scores_by_label

__all__ = [
    "accuracy_by_pos",
    "agreement",
    "best_to_worst",
    "latency",
    "save",
    "scores_by_label",
    "selection_curves",
    "sentence_votes",
]
