"""One sentence's arcs, with the votes behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from . import _canvas as canvas

_MAX_WORDS: Final = 256
# The axes' unit is the inch, so that text and arcs keep their proportions at any length.
_LEVEL: Final = 0.26
_ROW: Final = 0.2
_CLEARANCE: Final = 0.14


@dataclass(frozen=True)
class _Arc:
    head: int
    dependent: int
    text: str
    color: str
    share: float

    @property
    def span(self) -> slice:
        return slice(min(self.head, self.dependent), max(self.head, self.dependent))


def _head_columns(values: ArrayLike, what: str, shape: tuple[int, ...]) -> NDArray[Any]:
    array = canvas.numbers(values, what, shape)
    wrong = np.argwhere(~np.isin(array, np.arange(-1, shape[-1] + 1)))
    if len(wrong):
        raise InputError(
            f"{what}: word {wrong[0, -1] + 1} has head {array[tuple(wrong[0])]:g}, "
            f"expected 0 to {shape[-1]}, or -1 for none"
        )
    return array.astype(np.int64)


def _draw_arcs(axes: Axes, arcs: list[_Arc], x: NDArray[Any], side: int) -> float:
    """Draw `arcs` above (`side` 1) or below (-1) the words, and return the height they take."""
    # Short arcs first, each one level beyond those it overlaps, so no two share a line.
    levels = np.zeros(len(x), dtype=np.int64)
    base = side * _CLEARANCE
    for arc in sorted(arcs, key=lambda arc: abs(arc.head - arc.dependent)):
        level = levels[arc.span].max() + 1
        levels[arc.span] = level
        top = base + side * level * _LEVEL
        toward = np.sign(arc.dependent - arc.head)
        start, end = x[arc.head] + 0.09 * toward, x[arc.dependent]
        bend = toward * min(0.14, abs(end - start) / 2)
        shoulder = top - side * 0.14
        points = [(start, base), (start, shoulder), (start, top), (start + bend, top)]
        points += [(end - bend, top), (end, top), (end, shoulder), (end, base + side * 0.05)]
        turn = [Path.LINETO, Path.CURVE3, Path.CURVE3]
        path = Path(points, [Path.MOVETO, *turn, *turn, Path.LINETO])
        axes.add_patch(PathPatch(path, fill=False, color=arc.color, lw=0.6 + 1.6 * arc.share))
        axes.plot(end, base + side * 0.04, marker="v" if side > 0 else "^", ms=5, color=arc.color)
        axes.text(
            (start + end) / 2,
            top,
            arc.text,
            ha="center",
            va="center",
            size=7.5,
            color=arc.color,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    return float(_CLEARANCE + levels.max() * _LEVEL + 0.12)


def sentence_votes(
    heads: ArrayLike,
    votes: ArrayLike,
    *,
    forms: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
    weights: ArrayLike | None = None,
    gold: ArrayLike | None = None,
    title: str | None = None,
) -> Figure:
    """The chosen tree above a sentence's words, and the outvoted arcs below them.

    Parameters
    ----------
    heads
        The chosen HEAD column.
    votes
        ``(parsers, words)``: each parser's HEAD column, with -1 where it abstains.
    forms, labels
        The words, and the labels of the chosen arcs.
    names
        The parsers. They add a table of each one's heads.
    weights
        One per parser. An arc then shows its share of the weight, and not its number of votes.
    gold
        The right HEAD column, which colours the wrong winners and the right losers.
    title
        The picture's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = sentence_votes([2, 0], [[2, 0], [2, 0], [0, 1]], forms=["Dogs", "bark"])
    >>> sorted(text.get_text() for text in figure.axes[0].texts)
    ['1', '1', '2', '2', 'Dogs', 'ROOT', 'bark']
    """
    shape = canvas.numbers(votes, "votes").shape
    if len(shape) != 2 or 0 in shape or shape[1] > _MAX_WORDS:
        raise InputError(
            f"votes: expected shape (parsers, words) with 1 to {_MAX_WORDS} words, got {shape}"
        )
    n_parsers, n_words = shape
    proposed = _head_columns(votes, "votes", shape)
    chosen = _head_columns(heads, "heads", (n_words,))
    right = None if gold is None else _head_columns(gold, "gold", (n_words,))
    words = _texts(forms, "forms", n_words) or [str(i + 1) for i in range(n_words)]
    relations = _texts(labels, "labels", n_words)
    parsers = _texts(names, "names", n_parsers)
    weight = (
        np.ones(n_parsers) if weights is None else canvas.numbers(weights, "weights", shape[:1])
    )
    if not ((weight >= 0).all() and weight.any()):
        raise InputError("weights: expected numbers of at least 0, not all of them 0")
    weight = weight / weight.max()

    won, lost = [], []
    for word in range(n_words):
        # A vote for the word itself has no arc to draw; the table still shows it.
        for head in sorted({*proposed[:, word], chosen[word]} - {-1, word + 1}):
            voters = proposed[:, word] == head
            share = weight[voters].sum() / weight.sum()
            text = str(voters.sum()) if weights is None else f"{share:.0%}"
            if head == chosen[word]:
                wrong = right is not None and right[word] not in (head, -1)
                text = f"{relations[word]} {text}" if relations else text
                won.append(
                    _Arc(head, word + 1, text, canvas.ORANGE if wrong else canvas.BLUE, share)
                )
            else:
                missed = right is not None and right[word] == head
                lost.append(
                    _Arc(head, word + 1, text, canvas.GREEN if missed else canvas.GREY, share)
                )

    words = ["ROOT", *words]
    widths = np.array([canvas.inches(word) for word in words])
    gaps = np.maximum((widths[:-1] + widths[1:]) / 2 + 0.12, 0.5)
    for arc in won + lost:
        if abs(arc.head - arc.dependent) == 1:
            gaps[arc.span] = np.maximum(gaps[arc.span], 0.8 * canvas.inches(arc.text) + 0.3)
    x = np.concatenate([[0], np.cumsum(gaps)])

    figure = canvas.new_figure(1, 1)
    axes = figure.subplots()
    for position, form in zip(x, words, strict=True):
        color = canvas.INK if position else canvas.GREY
        axes.text(position, 0, form, ha="center", va="center", size=canvas.FONT_SIZE, color=color)
    top, bottom = _draw_arcs(axes, won, x, 1), -_draw_arcs(axes, lost, x, -1)
    left = -0.3
    if parsers:
        rows = [("word", np.arange(1, n_words + 1)), *zip(parsers, proposed, strict=True)]
        rows += [("chosen", chosen)] + ([] if right is None else [("gold", right)])
        bottom = _draw_table(axes, rows, chosen, x, bottom)
        left = min(left, 0.1 - canvas.inches(*(name for name, _ in rows)))

    key = {"chosen": canvas.BLUE, "outvoted": canvas.GREY}
    if right is not None:
        key |= {"chosen, wrong": canvas.ORANGE, "outvoted, right": canvas.GREEN}
    handles = [Line2D([], [], color=color) for color in key.values()]
    axes.legend(
        handles, list(key), loc="lower left", ncols=4, frameon=False, fontsize=8, borderpad=0
    )
    bottom -= 0.35
    width = max(x[-1] + widths[-1] / 2 + 0.2 - left, 1.3 * len(key))
    axes.set(xlim=(left, left + width), ylim=(bottom, top))
    axes.set_axis_off()
    figure.set_size_inches(width + 0.1, top - bottom + (0.4 if title else 0.1))
    return canvas.finish(figure, title)


def _draw_table(
    axes: Axes,
    rows: list[tuple[str, NDArray[Any]]],
    chosen: NDArray[Any],
    x: NDArray[Any],
    y: float,
) -> float:
    """Print `rows` under the words from height `y` down, and return the height reached."""
    for index, (name, row) in enumerate(rows):
        y -= _ROW
        axes.text(0.2, y, name, ha="right", va="center", size=8, color=canvas.INK)
        for position, head, differs in zip(x[1:], row, (row != chosen) & (index > 0), strict=True):
            axes.text(
                position,
                y,
                str(head) if head >= 0 else "–",
                ha="center",
                va="center",
                size=8,
                color=canvas.INK if differs else canvas.GREY,
                weight="bold" if differs else "normal",
            )
        if index == 0:
            axes.hlines(y - _ROW / 2, 0.3, x[-1] + 0.15, color="#cccccc", linewidth=0.8)
    return y - _ROW / 2


def _texts(texts: Sequence[str] | None, what: str, size: int) -> list[str]:
    if texts is None:
        return []
    if len(texts) != size:
        raise InputError(f"{what}: expected {size}, got {len(texts)}")
    return canvas.labels(texts, what)
