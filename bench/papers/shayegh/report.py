"""Rows that set the paper's figure beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensdep.cli.output import print_table


@dataclass(frozen=True)
class Row:
    """Percentages. `paper` is None for an ensemble that the paper does not have."""

    title: str
    ours: float
    spread: float | None
    paper: float | None
    paper_spread: float | None
    note: str

    @property
    def matches(self) -> bool:
        """Whether ours rounds to what the paper prints."""
        pairs = (self.ours, self.paper), (self.spread, self.paper_spread)
        return all(a is None or b is None or abs(a - b) <= 0.05 + 1e-9 for a, b in pairs)


def row(
    title: str,
    scores: float | Sequence[float],
    paper: float | None = None,
    paper_spread: float | None = None,
    note: str = "",
) -> Row:
    """A row from one fraction, or from one per run, whose population deviation is the spread."""
    values = 100 * np.atleast_1d(scores)
    spread = float(values.std()) if len(values) > 1 else None
    return Row(title, float(values.mean()), spread, paper, paper_spread, note)


def _figure(value: float | None, spread: float | None, digits: int) -> str:
    if value is None:
        return "-"
    return f"{value:.{digits}f}" + ("" if spread is None else f" +/- {spread:.{digits}f}")


def print_rows(title: str, rows: Sequence[Row]) -> None:
    print(f"\n{title}\n")
    print_table(
        ["", "", "paper (quoted)", "ours", "difference", ""],
        [
            [
                each.title,
                each.note,
                _figure(each.paper, each.paper_spread, 1),
                _figure(each.ours, each.spread, 2),
                "-" if each.paper is None else f"{each.ours - each.paper:+.2f}",
                "" if each.matches else "differs",
            ]
            for each in rows
        ],
        n_left=2,
    )
