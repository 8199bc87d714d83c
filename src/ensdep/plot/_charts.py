"""Curves, dot plots and the heat map."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from . import _canvas as canvas


def _over_runs(
    values: ArrayLike, what: str, size: int | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Mean and standard deviation, in percent, of scores shaped (size,) or (runs, size)."""
    runs = np.atleast_2d(canvas.percentages(values, what))
    if runs.ndim != 2 or runs.size == 0 or size not in (None, runs.shape[1]):
        n = size or "n"
        raise InputError(f"{what}: expected shape ({n},) or (runs, {n}), got {np.shape(values)}")
    return runs.mean(axis=0), runs.std(axis=0)


def _curve(
    axes: Axes, x: ArrayLike, mean: NDArray[Any], spread: NDArray[Any], index: int
) -> Artist:
    style = canvas.series_style(index)
    if spread.any():
        axes.fill_between(x, mean - spread, mean + spread, color=style["color"], alpha=0.15, lw=0)
    return axes.plot(x, mean, markersize=4.5, linewidth=1.5, **style)[0]


def _slanted_ticks(axes: Axes, names: list[str]) -> None:
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")


def best_to_worst(
    names: Sequence[str],
    individual: ArrayLike,
    ensemble: ArrayLike | Mapping[str, ArrayLike],
    *,
    metric: str = "UAS",
    title: str | None = None,
) -> Figure:
    """Each parser's score, and the ensemble's as the parsers join it from left to right.

    Parameters
    ----------
    names
        The parsers, in the order of joining.
    individual
        Each parser's score. Scores shaped ``(runs, parsers)`` are drawn as mean and standard
        deviation.
    ensemble
        At ``i``, the score of parsers 0 to ``i`` together. A mapping draws several ensembles.
    metric, title
        The name of the score, and the picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = best_to_worst(["a", "b", "c"], [0.9, 0.88, 0.8], [0.9, 0.9, 0.92])
    >>> figure.axes[0].get_ylabel()
    'UAS together (%)'
    """
    shown = canvas.labels(names, "names")
    curves = ensemble if isinstance(ensemble, Mapping) else {"ensemble so far": ensemble}
    curve_names = canvas.labels(list(curves), "ensemble")
    slant = 0.7 * canvas.inches(*shown)
    figure = canvas.new_figure(max(4.5, 1 + 0.3 * len(shown)) + slant, 5 + slant)
    # Two panels, because parsers differ by many points and their ensembles by tenths.
    together, alone = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    x = np.arange(len(shown))
    handles = [
        _curve(together, x, *_over_runs(scores, f"ensemble {name!r}", len(x)), index)
        for index, (name, scores) in enumerate(curves.items())
    ]
    mean, spread = _over_runs(individual, "individual", len(x))
    handles.append(together.axhline(np.fmax.reduce(mean), color=canvas.GREY, linestyle=":"))
    alone.vlines(x, mean - spread, mean + spread, color=canvas.GREY, linewidth=1)
    alone.plot(x, mean, "o", color=canvas.GREY, markersize=5)
    _slanted_ticks(alone, shown)
    together.set_ylabel(f"{canvas.label(metric)} together (%)")
    alone.set(xlabel="parser added", ylabel=f"{canvas.label(metric)} alone (%)", ymargin=0.12)
    canvas.tidy(together)
    canvas.tidy(alone)
    canvas.side_legend(figure, together, handles, [*curve_names, "best parser"])
    return canvas.finish(figure, title)


def selection_curves(
    curves: Mapping[str, ArrayLike],
    *,
    sizes: ArrayLike | None = None,
    metric: str = "UAS",
    title: str | None = None,
) -> Figure:
    """The ensemble's score by the number of parsers selected.

    Parameters
    ----------
    curves
        The scores of each method, by name. Scores shaped ``(runs, sizes)`` are drawn as mean and
        standard deviation.
    sizes
        The numbers of parsers; by default 1, 2, 3 and so on.
    metric, title
        The name of the score, and the picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = selection_curves({"society entropy": [0.6, 0.65], "none": [0.6, 0.62]})
    >>> [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    ['society entropy', 'none']
    """
    shown = canvas.labels(list(curves), "curves")
    given = None if sizes is None else canvas.numbers(sizes, "sizes").ravel()
    figure = canvas.new_figure(5.6, 4.2)
    axes = figure.subplots()
    handles = []
    for index, (name, scores) in enumerate(curves.items()):
        mean, spread = _over_runs(scores, f"curve {name!r}", None if given is None else len(given))
        x = np.arange(1, len(mean) + 1) if given is None else given
        handles.append(_curve(axes, x, mean, spread, index))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="parsers selected", ylabel=f"{canvas.label(metric)} (%)")
    canvas.tidy(axes)
    canvas.side_legend(figure, axes, handles, shown)
    return canvas.finish(figure, title)


def accuracy_by_pos(
    tags: Sequence[str],
    names: Sequence[str],
    accuracy: ArrayLike,
    *,
    ensemble: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    metric: str = "UAS",
    title: str | None = None,
) -> Figure:
    """Each parser's accuracy on the words of each tag, with the ensemble's as a line across them.

    Parameters
    ----------
    tags, names
        The tags and the parsers.
    accuracy
        ``(parsers, tags)``.
    ensemble, counts
        The ensemble's accuracy on each tag, and the tag's words, which are printed under it.
    metric, title
        The name of the score, and the picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = accuracy_by_pos(["NOUN", "PRP$"], ["a"], [[0.9, 0.7]], ensemble=[0.92, 0.8])
    >>> [text.get_text() for text in figure.axes[0].get_xticklabels()]
    ['NOUN', 'PRP$']
    """
    ticks, shown = canvas.labels(tags, "tags"), canvas.labels(names, "names")
    scores = canvas.percentages(accuracy, "accuracy", (len(shown), len(ticks)))
    column = max(0.6, canvas.inches(*ticks) + 0.1, min(0.07 * len(shown), 1.2))
    if counts is not None:
        words = canvas.numbers(counts, "counts", (len(ticks),))
        ticks = [f"{tag}\n{count:,.0f}" for tag, count in zip(ticks, words, strict=True)]
    figure = canvas.new_figure(min(max(4, 0.8 + column * len(ticks)), 160), 4.4)
    axes = figure.subplots()
    x = np.arange(len(ticks))
    for shaded in x[1::2]:
        axes.axvspan(shaded - 0.5, shaded + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    shifts = np.linspace(-0.42, 0.42, len(shown) + 2)[1:-1]
    handles: list[Artist] = [
        axes.plot(x + shift, row, linestyle="", markersize=4.5, **canvas.series_style(index))[0]
        for index, (shift, row) in enumerate(zip(shifts, scores, strict=True))
    ]
    if ensemble is not None:
        level = canvas.percentages(ensemble, "ensemble", (len(ticks),))
        handles.insert(0, axes.hlines(level, x - 0.42, x + 0.42, color=canvas.INK, zorder=1.9))
        shown.insert(0, "ensemble")
    axes.set_xticks(x, ticks)
    axes.set(
        xlim=(-0.5, len(x) - 0.5),
        xlabel="dependent's tag" + ("" if counts is None else ", and its words"),
        ylabel=f"{canvas.label(metric)} (%)",
    )
    canvas.tidy(axes)
    canvas.side_legend(figure, axes, handles, shown)
    return canvas.finish(figure, title)


def agreement(
    names: Sequence[str], matrix: ArrayLike, *, labelled: bool = False, title: str | None = None
) -> Figure:
    """A heat map of the share of words to which each pair of parsers gives the same head.

    Parameters
    ----------
    names
        The parsers.
    matrix
        ``(parsers, parsers)``. The diagonal is left blank, to save the colour scale for the rest.
    labelled
        Whether the shares are of the same head and label, as the colour bar then says.
    title
        The picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = agreement(["a", "b"], [[1, 0.8], [0.8, 1]])
    >>> [text.get_text() for text in figure.axes[0].texts]
    ['80', '80']
    """
    shown = canvas.labels(names, "names")
    n_parsers = len(shown)
    shares = canvas.percentages(matrix, "matrix", (n_parsers, n_parsers))
    np.fill_diagonal(shares, np.nan)
    known = shares[~np.isnan(shares)]
    low, high = (known.min(), known.max()) if known.size else (0, 100)
    if high - low < 1:
        low, high = max(0, low - 1), min(100, high + 1)
    numbered = n_parsers <= 32
    side = max(2.6, n_parsers * (0.45 if n_parsers <= 12 else 0.28 if numbered else 0.2))
    margin = canvas.inches(*shown)
    figure = canvas.new_figure(side + margin + 1.3, side + 0.7 * margin + 0.7)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="viridis", vmin=low, vmax=high, aspect="auto")
    bar = figure.colorbar(image, label=f"same head{' and label' * labelled} (%)", aspect=8 * side)
    bar.ax.tick_params(labelsize=canvas.FONT_SIZE)
    if numbered:
        for row, column in np.argwhere(~np.isnan(shares)):
            share = shares[row, column]
            color = "black" if share > (low + high) / 2 else "white"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=color, size=8)
    _slanted_ticks(axes, shown)
    axes.set_yticks(range(n_parsers), shown)
    axes.tick_params(length=0, labelsize=canvas.FONT_SIZE)
    axes.spines[:].set_visible(False)
    return canvas.finish(figure, title)


def latency(
    lengths: ArrayLike,
    panels: Mapping[str, Mapping[str, ArrayLike]],
    *,
    title: str | None = None,
) -> Figure:
    """Time per sentence by sentence length, on logarithmic axes.

    Parameters
    ----------
    lengths
        The sentence lengths.
    panels
        Each panel's curves by name, under its title. A curve is the seconds at each length; or two
        such rows, the median and a high percentile, between which a band is drawn. A name keeps
        its colour in every panel.
    title
        The picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = latency([10, 20], {"Eisner": {"ensdep": [1e-6, 3e-6], "peer": [1e-5, 8e-5]}})
    >>> figure.axes[0].get_yscale()
    'log'
    """
    x = canvas.numbers(lengths, "lengths").ravel()
    if not (x.size and (x > 0).all()):
        raise InputError("lengths: expected one or more positive numbers")
    titles = canvas.labels(list(panels), "panels", 24)
    names = list(dict.fromkeys(name for curves in panels.values() for name in curves))
    shown = canvas.labels(names, "curves")
    n_columns = len(titles) if len(titles) <= 3 else 2 if len(titles) <= 6 else 4
    n_rows = -(-len(titles) // n_columns)
    figure = canvas.new_figure(0.6 + 3.3 * n_columns, 0.6 + 3 * n_rows)
    grid = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False)
    handles: dict[str, Artist] = {}
    for axes, heading, curves in zip(grid.flat, titles, panels.values(), strict=False):
        for name, seconds in curves.items():
            rows = np.atleast_2d(canvas.numbers(seconds, f"curve {name!r}"))
            if rows.shape not in ((1, len(x)), (2, len(x))) or (rows <= 0).any():
                raise InputError(
                    f"curve {name!r}: expected positive seconds, shaped ({len(x)},) or "
                    f"(2, {len(x)})"
                )
            style = canvas.series_style(names.index(name))
            axes.fill_between(x, rows[0], rows[-1], color=style["color"], alpha=0.15, linewidth=0)
            handles[name] = axes.plot(x, rows[0], markersize=4, linewidth=1.5, **style)[0]
        axes.set(xscale="log", yscale="log", xlabel="words")
        axes.set_title(heading, fontsize=10)
        axes.set_xticks(x, [f"{length:g}" for length in x])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: _duration(seconds)))
        canvas.tidy(axes)
    low, high = np.log10(grid[0, 0].get_ylim())
    if high - low < 2:  # Ticks stand at powers of ten, so show at least two of them.
        grid[0, 0].set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    for axes in grid[:, 0]:
        axes.set_ylabel("time per sentence")
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    canvas.side_legend(figure, grid[0, -1], [handles[name] for name in names], shown)
    return canvas.finish(figure, title)


def _duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.999 * scale:
            return f"{seconds / scale:g} {unit}"
    return f"{seconds / 1e-9:g} ns"
