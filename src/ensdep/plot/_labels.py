"""Precision and recall by label, beside the commonest confusions."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._options import check_whole
from ..errors import InputError
from ..metrics import LabelScores
from . import _canvas as canvas


def scores_by_label(
    scores: Mapping[str, LabelScores],
    *,
    n_labels: int = 40,
    n_confusions: int = 10,
    title: str | None = None,
) -> Figure:
    """Each system's precision and recall by label, and the labels that it takes for others.

    Parameters
    ----------
    scores
        The result of `ensdep.Scores.by_label` for each system, by name.
    n_labels, n_confusions
        How many of the commonest to draw.
    title
        The picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from ensdep import Corpus, evaluate
    >>> gold = Corpus.from_heads([[2, 0, 2]], labels=[["obj", "root", "obj"]])
    >>> parse = Corpus.from_heads([[2, 0, 2]], labels=[["obl", "root", "obj"]])
    >>> figure = scores_by_label({"a": evaluate(parse, gold).by_label()})
    >>> [text.get_text() for text in figure.axes[2].get_yticklabels()]
    ['obj → obl']
    """
    if not isinstance(scores, Mapping) or not all(
        isinstance(each, LabelScores) for each in scores.values()
    ):
        raise InputError("scores: expected {name: evaluate(parse, gold).by_label()}")
    check_whole("n_labels", n_labels, 1, canvas.MAX_SERIES)
    check_whole("n_confusions", n_confusions, 1, canvas.MAX_SERIES)
    names, systems = canvas.labels(list(scores), "scores"), list(scores.values())
    total = LabelScores.join(systems)
    labels = total.labels[:n_labels]
    pairs = [pair for pair, _ in total.confusions.most_common(n_confusions)]
    label_ticks = [f"{canvas.label(label)}  {systems[0].gold[label]:,}" for label in labels]
    pair_ticks = [" → ".join(map(canvas.label, pair)) for pair in pairs]

    row = min(0.2 + 0.02 * len(names), 0.5)
    width = 8 + canvas.inches("", *label_ticks) + canvas.inches("", *pair_ticks)
    figure = canvas.new_figure(width, 1.2 + row * max(len(labels), len(pairs), 6))
    precision, recall, confusions = figure.subplots(1, 3)
    shifts = np.linspace(-0.42, 0.42, len(names) + 2)[1:-1]
    handles = []
    for index, (shift, each) in enumerate(zip(shifts, systems, strict=True)):
        style = {"linestyle": "", "markersize": 4, "clip_on": False, **canvas.series_style(index)}
        for axes, shares in (precision, each.precision), (recall, each.recall):
            values = np.array([shares.get(label) for label in labels], dtype=float)
            axes.plot(100 * values, np.arange(len(labels)) + shift, **style)
        counts = [each.confusions[pair] for pair in pairs]
        handles += confusions.plot(counts, np.arange(len(pairs)) + shift, **style)
    _rows(precision, label_ticks, "precision (%)", 100)
    _rows(recall, [""] * len(labels), "recall (%)", 100)
    _rows(confusions, pair_ticks, "words with the wrong label", None)
    precision.set_ylabel("label, and its words in gold")
    confusions.set_ylabel("gold label → given as")
    confusions.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    canvas.side_legend(figure, confusions, handles, names)
    return canvas.finish(figure, title)


def _rows(axes: Axes, ticks: list[str], measure: str, highest: float | None) -> None:
    for shaded in range(1, len(ticks), 2):
        axes.axhspan(shaded - 0.5, shaded + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    axes.set_yticks(range(len(ticks)), ticks)
    axes.set(xlabel=measure, xlim=(0, highest), ylim=(max(len(ticks), 1) - 0.5, -0.5))
    canvas.tidy(axes, grid="x")
    axes.tick_params(axis="y", length=0)
