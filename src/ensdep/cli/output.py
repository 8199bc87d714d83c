"""What commands print: tables, JSON, notes and progress. Users' text stays text in each."""

import json
import math
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import numpy as np

STANDARD_OUTPUT = ("-", "/dev/stdout")

# Controls, format characters (which can reverse a line), surrogates and line separators.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in Indic scripts


def printable(text: str, file: TextIO | None = None) -> str:
    r"""Escape what would move the cursor or break a line, or what ``file`` cannot encode.

    >>> print(printable("a\tb\x1b[31m"))
    a\tb\x1b[31m
    """
    if not text.isprintable():
        text = "".join(
            ascii(each)[1:-1]
            if unicodedata.category(each) in _UNSAFE and each not in _JOINERS
            else each
            for each in text
        )
    encoding = getattr(file or sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def percent(fraction: float | None) -> str:
    """A fraction as a percentage with two decimals; ``-`` for None or NaN."""
    return "-" if fraction is None or math.isnan(fraction) else f"{100 * fraction:.2f}"


def _width(text: str) -> int:
    """The cells that text takes in a terminal."""
    return sum(
        1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
        if unicodedata.category(each) not in ("Mn", "Me", "Cf")
    )


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    n_left: int = 1,
    file: TextIO | None = None,
) -> None:
    """Print aligned columns: the first ``n_left`` to the left and the rest to the right.

    >>> print_table(["system", "UAS"], [["a", percent(0.5)], ["longer.txt", percent(1)]])
    system         UAS
    a            50.00
    longer.txt  100.00
    """
    cells = [[printable(str(cell), file) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + gap if index < n_left else gap + cell
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            for gap in [" " * (width - _width(cell))]
        )
        print("  ".join(padded).rstrip(), file=file)


def _plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(report: object, *, file: TextIO | None = None) -> None:
    """Print strict JSON. NumPy values become plain ones, and NaN becomes null."""
    print(json.dumps(_plain(report), indent=2, allow_nan=False), file=file)


def note(message: str) -> None:
    """Print one line on standard error."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(printable(message, sys.stderr), file=sys.stderr, flush=True)


@contextmanager
def progress(unit: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """Give a function that advances a bar on standard error, if that is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda _count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update
