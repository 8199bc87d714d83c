"""What the pictures share: colours, literal text, legends, input checks and saving."""

import io
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Final, Literal

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from numpy.typing import ArrayLike, NDArray

from .._display import escaped
from ..corpus import atomic_output
from ..errors import InputError

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE: Final = "#0072b2"
ORANGE: Final = "#d55e00"
GREEN: Final = "#009e73"
INK: Final = "#1a1a1a"
GREY: Final = "#8c8c8c"
PALETTE: Final = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", GREY, INK)
MARKERS: Final = "os^Dv"

FONT_SIZE: Final = 9
MAX_SERIES: Final = 256
_MAX_LABEL: Final = 60
_LEGEND_ROWS: Final = 16
_UNDATED: Final[dict[str, dict[str, None]]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_FALLBACK_FONTS: Final = (
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
)


def label(text: object) -> str:
    """The user's text on one line, with control characters spelled out and a bounded length."""
    shown = escaped(str(text))
    if len(shown) > _MAX_LABEL:
        shown = f"{shown[: _MAX_LABEL // 3]}…{shown[-2 * _MAX_LABEL // 3 + 1 :]}"
    return shown


def labels(texts: Sequence[object], what: str, limit: int = MAX_SERIES) -> list[str]:
    """`label` of each text, of which there must be between one and `limit`."""
    if isinstance(texts, str) or not 1 <= len(texts) <= limit:
        got = "one string" if isinstance(texts, str) else len(texts)
        raise InputError(f"{what}: a picture takes a sequence of 1 to {limit}, got {got}")
    return [label(text) for text in texts]


def inches(*texts: str) -> float:
    """About the width of the longest of `texts`. Scripts from CJK on are twice as wide."""
    cells = max(sum(1 + (c >= "\u2e80") for c in text) for text in texts)
    return cells * 0.64 * FONT_SIZE / 72


def numbers(values: ArrayLike, what: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """`values` as floats, none of them infinite, and of `shape` if that is given."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what}: expected a rectangular array of numbers") from error
    if shape is not None and array.shape != shape:
        raise InputError(f"{what}: expected shape {shape}, got {array.shape}")
    if np.isinf(array).any():
        raise InputError(f"{what}: expected finite numbers, or NaN for a gap")
    return array


def percentages(values: ArrayLike, what: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """`values`, which must be fractions, times 100."""
    array = numbers(values, what, shape)
    outside = array[(array < 0) | (array > 1 + 1e-9)]
    if outside.size:
        raise InputError(f"{what}: expected fractions between 0 and 1, got {outside[0]:g}")
    return np.asarray(100 * array)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained", facecolor="white")


def tidy(axes: Axes, grid: Literal["x", "y"] = "y") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="#e6e6e6", linewidth=0.8)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=FONT_SIZE)


def series_style(index: int) -> dict[str, Any]:
    """A colour and a marker. Their cycles are coprime, so the first 40 series all differ."""
    return {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[index % len(MARKERS)]}


def side_legend(figure: Figure, axes: Axes, handles: Sequence[Artist], names: list[str]) -> None:
    """Put a legend right of `axes`, and widen the figure by as much."""
    n_columns = -(-len(names) // _LEGEND_ROWS)
    # matplotlib drops entries whose label starts with "_", so the names are set afterwards.
    legend = axes.legend(
        handles,
        ["-"] * len(names),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        ncols=n_columns,
        frameon=False,
        fontsize=FONT_SIZE,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    figure.set_figwidth(figure.get_figwidth() + n_columns * (inches(*names) + 0.6))


@cache
def _installed_fallback_fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _FALLBACK_FONTS if name in installed]


def finish(figure: Figure, title: str | None) -> Figure:
    """Add the title, and make every text literal: "$" and "\\" are common in forms and tags."""
    if title:
        figure.suptitle(" ".join(label(word) for word in title.split(" ")), fontsize=11)
    for text in figure.findobj(Text):
        text.set_parse_math(False)
        text.set_usetex(False)
        text.set_fontfamily([*text.get_fontfamily(), *_installed_fallback_fonts()])
    return figure


def check_format(path: str | os.PathLike[str]) -> str:
    """The picture format that the ending of `path` names."""
    ending = Path(path).suffix[1:].lower()
    if ending not in _UNDATED:
        raise InputError(f"{label(os.fspath(path))}: a picture's name ends in .png, .svg or .pdf")
    return ending


def save(figure: Figure, path: str | os.PathLike[str], *, dpi: float = 150) -> None:
    """Write a figure. The file appears whole or not at all, and one figure gives the same bytes.

    Parameters
    ----------
    figure
        Any matplotlib figure.
    path
        Its ending chooses PNG, SVG or PDF.
    dpi
        The resolution of a PNG.

    Examples
    --------
    >>> figure = ensdep.plot.agreement(["a", "b"], [[1, 0.8], [0.8, 1]])
    >>> save(figure, "agreement.svg")
    """
    ending = check_format(path)
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "ensdep"}):
        figure.savefig(picture, format=ending, dpi=dpi, metadata=_UNDATED[ending])
    with atomic_output(path) as file:
        file.write(picture.getbuffer())
