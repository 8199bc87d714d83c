"""Scans a file into runs of whole sentences."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError, warn
from ...limits import MAX_LINE_BYTES, MAX_SENTENCE_BYTES
from .._text import scan_columns, scan_heads
from ..columns import Column
from ..parts import Parts
from .detection import Opening, detect, opening_of, require_one_header
from .layouts import Layout, ListLayout, ReadOptions
from .line_errors import LimitError, LineError
from .source import InputFile, PathOrFile

if TYPE_CHECKING:
    from .._text import Scanned

# NumPy asks the system for huge pages from 4 MiB on, which a small file would have to clear.
BLOCK_BYTES = 3 << 20

_Fault = tuple[int, str | None]


def read_parts(path: PathOrFile, options: ReadOptions, *, needs_heads: bool = True) -> Parts:
    return Parts.join(list(read_pieces(path, options, BLOCK_BYTES, needs_heads=needs_heads)))


def read_pieces(
    path: PathOrFile,
    options: ReadOptions,
    block_bytes: int,
    *,
    needs_heads: bool = True,
    needs_tags: bool = True,
) -> Generator[Parts, None, None]:
    """Runs of whole sentences, of about ``block_bytes`` each. Only the last may be empty."""
    losses, n_sentences = _Losses(), 0
    with closing(InputFile(path, options.encoding)) as source:
        try:
            for run, faults, is_final in _scan(
                source, options, block_bytes, needs_heads, needs_tags
            ):
                if options.lenient:
                    losses.add(run, faults, needs_heads)
                n_sentences += len(run.lengths)
                if is_final and not n_sentences:
                    losses.refuse_if_any()
                if len(run.lengths) or is_final:
                    lines = losses.new_lines()
                    yield replace(
                        run,
                        name=source.name,
                        is_lenient=options.lenient,
                        unreadable=lines,
                        leaves_tags=not needs_tags,
                    )
        except LineError as error:
            raise InputError(f"{source.name}, {error}") from None
    losses.warn(source.name)


class _Losses:
    """What lenient reading has left out or put in: of each kind, how many and the first."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, str]] = {}
        self._lines: list[int] = []
        self._first: LineError | None = None

    def add(self, run: Parts, faults: list[_Fault], needs_heads: bool) -> None:
        for line, cause in faults:
            if cause is None:
                self._count("added {} missing blank line", 1, f"before line {line}")
            else:
                self._count("skipped {} unreadable sentence", 1, f"on line {line} ({cause})")
                self._first = self._first or LineError(line, cause, None)
                self._lines.append(line)
        if needs_heads and len(dropped := np.flatnonzero(run.heads < 0)):
            self._count("dropped {} unusable head", len(dropped), f"on {run.place(dropped[0])}")

    def _count(self, kind: str, count: int, place: str) -> None:
        before, first = self._kinds.get(kind, (0, place))
        self._kinds[kind] = before + count, first

    def new_lines(self) -> tuple[int, ...]:
        lines, self._lines = self._lines, []
        return tuple(lines)

    def refuse_if_any(self) -> None:
        if self._first:
            raise LineError(self._first.line, f"{self._first.cause}; no sentence is readable", None)

    def warn(self, name: str) -> None:
        if self._kinds:
            kinds = (
                f"{kind.format(f'{count:,}')}{'s' * (count > 1)}, the first {place}"
                for kind, (count, place) in self._kinds.items()
            )
            warn(f"{name}: {'; '.join(kinds)}")


def _scan(
    source: InputFile, options: ReadOptions, block_bytes: int, needs_heads: bool, needs_tags: bool
) -> Generator[tuple[Parts, list[_Fault], bool], None, None]:
    layout: Layout | ListLayout | None = None
    pending, n_lines, is_final = b"", 0, False
    # With the names of the run before, a run seldom needs recoding, here or when it is joined.
    label_names: tuple[str, ...] = ()
    pos_names: tuple[str, ...] = ()
    drops_heads = options.lenient or not needs_heads
    while not is_final:
        # Doubling the block keeps the rescanning of a long sentence linear.
        size = max(block_bytes, min(len(pending), MAX_SENTENCE_BYTES + 1 - len(pending)))
        data, is_final = _read_on(source, pending, size)
        if layout is None and (opening := _opening(data, is_final)):
            layout, is_quoted = detect(opening, options, source.name), opening.is_quoted
        if layout is None:
            pending = bytes(data)
        else:
            if isinstance(layout, ListLayout):
                listed = scan_heads(
                    data,
                    numbered=layout.numbered,
                    lines_before=n_lines,
                    drops_heads=drops_heads,
                    lenient=options.lenient,
                )
                run = Parts.from_list(layout, listed)
                scanned: Scanned = listed
            else:
                if layout.header:
                    require_one_header(data, layout, n_lines)
                scanned = table = scan_columns(
                    data,
                    layout,
                    lines_before=n_lines,
                    final=is_final,
                    drops_heads=drops_heads,
                    lenient=options.lenient,
                    is_quoted=is_quoted,
                    label_names=label_names,
                    pos_names=pos_names if needs_tags else None,
                )
                run = Parts.from_columns(layout, table)
                label_names, pos_names = _few_names(run.labels), _few_names(run.pos)
            pending, n_lines = bytes(data[scanned["n_bytes"] :]), scanned["n_lines"]
            yield run, scanned["faults"], is_final
        if len(pending) - pending.rfind(b"\n") - 1 > MAX_LINE_BYTES:
            raise LimitError(n_lines + pending.count(b"\n") + 1, MAX_LINE_BYTES, "bytes in a line")
        if len(pending) > MAX_SENTENCE_BYTES:
            raise LimitError(n_lines + 1, MAX_SENTENCE_BYTES, "bytes in a sentence")


def _few_names(column: Column | None) -> tuple[str, ...]:
    """Names that are carried on must not grow with the file."""
    return column.names if column and len(column.names) <= 256 else ()


def _read_on(source: InputFile, pending: bytes, size: int) -> tuple[memoryview, bool]:
    """``pending`` and ``size`` more bytes, and whether that is the end, which gets a line feed."""
    start = len(pending)
    data = np.empty(start + size, np.uint8).data
    data[:start] = pending
    stop = start + source.read_into(data[start:])
    if stop == len(data):
        return data, False
    if stop and data[stop - 1] != ord("\n"):
        data[stop] = ord("\n")
        stop += 1
    # A corpus keeps its block, so a small file must not keep a large one.
    return (data[:stop] if 2 * stop > len(data) else memoryview(bytes(data[:stop]))), True


def _opening(data: memoryview, is_final: bool) -> Opening | None:
    """None if it takes more of the file."""
    for size in 1 << 14, len(data):
        start = bytes(data[:size])
        opening = opening_of(start[: start.rfind(b"\n") + 1])
        if opening.is_full:
            break
    return opening if opening.is_full or is_final or len(data) > MAX_SENTENCE_BYTES // 2 else None
