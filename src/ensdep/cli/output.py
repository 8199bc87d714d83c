"""What commands print: tables, CSV, JSON and notes. Users' text stays text in each."""

import io
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

from .._display import escaped, for_json

STANDARD_OUTPUT = ("-", "/dev/stdout")

# Where a spreadsheet would see a formula, or a number, date or truth value.
_NOT_TEXT = re.compile(
    r'(?:^|(?<=;))(?=[\s"]*[-=+@])|^(?=\s*(?:[$(.]?\d[-+\d\s.,:/%)e]*|true|false)$)', re.IGNORECASE
)


def printable(text: str, file: TextIO | None = None) -> str:
    r"""Escape what would move the cursor or break a line, or what ``file`` cannot encode.

    >>> print(printable("a\tb\x1b[31m"))
    a\tb\x1b[31m
    """
    encoding = getattr(file or sys.stdout, "encoding", None) or "utf-8"
    return escaped(text).encode(encoding, "backslashreplace").decode(encoding)


class Figure(str):
    """A number that we formatted. Any other string in a table may be the user's."""

    __slots__ = ()


MISSING = Figure("-")


def percent(fraction: float | None, sign: str = "") -> Figure:
    """A fraction as a percentage with two decimals; ``-`` for None or NaN."""
    if fraction is None or math.isnan(fraction):
        return MISSING
    return Figure(f"{100 * fraction:{sign}.2f}")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    title: str | None = None
    n_left: int = 1
    """The columns of text, which come first and are aligned to the left."""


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
        padded = []
        for index, cell in enumerate(row):
            gap = " " * (widths[index] - _width(cell))
            padded.append(cell + gap if index < n_left else gap + cell)
        print("  ".join(padded).rstrip(), file=file)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # whose tables take longer to load than a small file to score

    return int(wcswidth(text))


def print_tables(tables: Iterable[Table], *, csv: bool = False, file: TextIO | None = None) -> None:
    """Print tables with an empty line between them, aligned or as CSV."""
    if csv:
        _print_csv(list(tables), file or sys.stdout)
        return
    for index, table in enumerate(tables):
        if index:
            print(file=file)
        if table.title:
            print(printable(table.title, file), file=file)
        print_table(table.header, table.rows, n_left=table.n_left, file=file)


def _print_csv(tables: Sequence[Table], file: TextIO) -> None:
    import csv

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for index, table in enumerate(tables):
        title = [[table.title]] if table.title and len(tables) > 1 else []
        rows = [*[[]] * (index > 0), *title, table.header, *table.rows]
        writer.writerows(map(_csv_cell, row) for row in rows)
    content = text.getvalue()
    # Excel takes a file for UTF-8 only if it starts with this mark.
    content = "\ufeff" * (not content.isascii()) + content
    if hasattr(file, "buffer"):  # whose own encoding on Windows lacks most letters
        file.flush()
        file.buffer.write(content.encode())
    else:
        file.write(content)


def _csv_cell(cell: object) -> object:
    r"""An apostrophe keeps text as text, also after a semicolon, at which some locales split.

    >>> [_csv_cell(cell) for cell in ("=1+1", "007", "a;@b", percent(-0.5), 7)]
    ["'=1+1", "'007", "a;'@b", '-50.00', 7]
    """
    if isinstance(cell, Figure):
        return "" if cell == MISSING else cell.strip()
    return _NOT_TEXT.sub("'", escaped(cell)) if isinstance(cell, str) else cell


def print_json(report: object, *, file: TextIO | None = None) -> None:
    """Print strict JSON. NumPy values become plain ones, and NaN becomes null."""
    print(json.dumps(for_json(report), indent=2, allow_nan=False), file=file)


def note(message: str) -> None:
    """Print one line on standard error."""
    if sys.stderr is not None:
        # A progress bar may be on the line.
        start = "\r\x1b[K" if "tqdm" in sys.modules and sys.stderr.isatty() else ""
        with suppress(OSError):
            print(start + printable(message, sys.stderr), file=sys.stderr, flush=True)
