"""Reads a file into a corpus, at once or piece by piece."""

import codecs
import warnings
import zlib
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

import numpy as np

from ..errors import InputError, InputWarning
from ..limits import MAX_LINE_BYTES, MAX_SENTENCE_BYTES
from . import formats
from ._scan_columns import scan_columns
from ._scan_heads import scan_heads
from .core import Corpus
from .faults import LineError, too_many
from .formats import Layout, ListLayout
from .parts import Parts
from .source import PathOrFile, Source, identity

BLOCK_BYTES = 1 << 22
_SLICE_BYTES = 1 << 14


def read(path: PathOrFile, *, format: str | None = None, lenient: bool = False) -> Corpus:
    """Read CoNLL-U, CoNLL-X, CoNLL 2008 or 2009, or a list of heads.

    ``path`` may also be ``"-"`` (standard input) or an open file. The format, any compression
    and the encoding are found from the content. A HEAD that names no word is an error, unless
    ``lenient``, which drops it (the head is -1) and warns of how many there were.

    >>> import io
    >>> corpus = read(io.StringIO("2 0 2\\n0 1\\n"))
    >>> corpus.format, corpus[0].tolist()
    ('heads', [2, 0, 2])
    """
    file = identity(path) if path != "-" else None
    pieces = list(read_pieces(path, format=format, lenient=lenient, block_bytes=BLOCK_BYTES))
    parts = Parts.join(pieces)
    # A file can be rewritten within a tick of the clock, and CoNLL 2009 holds two parses.
    return Corpus(replace(parts, origin=file and (file, zlib.crc32(parts.heads.data))))


def read_words(path: PathOrFile, *, format: str | None) -> Corpus:
    """Read a base that does not vote. It may be a tokeniser's output, with no heads."""
    pieces = read_pieces(path, format=format, lenient=True, block_bytes=BLOCK_BYTES, warn=False)
    return Corpus(Parts.join(list(pieces)))


def read_pieces(
    path: PathOrFile, *, format: str | None, lenient: bool, block_bytes: int, warn: bool = True
) -> Generator[Parts, None, None]:
    """Runs of whole sentences, of about ``block_bytes`` each. An empty file gives an empty one."""
    formats.check_format(format)
    n_dropped, first_dropped = 0, ""
    with closing(Source(path)) as source:
        try:
            for piece in _scan(source, format, lenient, block_bytes):
                if lenient and len(dropped := np.flatnonzero(piece.heads < 0)):
                    n_dropped += len(dropped)
                    first_dropped = first_dropped or piece.place(dropped[0])
                yield replace(piece, name=source.name)
        except LineError as error:
            raise InputError(f"{source.name}, {error}") from None
    if n_dropped and warn:
        warnings.warn(
            f"{source.name}: dropped {n_dropped:,} unusable head{'s' * (n_dropped > 1)}, "
            f"the first on {first_dropped}",
            InputWarning,
            stacklevel=3,
        )


def _scan(
    source: Source, format: str | None, lenient: bool, block_bytes: int
) -> Generator[Parts, None, None]:
    layout: Layout | ListLayout | None = None
    pending, n_lines, has_yielded, is_final = b"", 0, False, False
    while not is_final:
        # Doubling the block keeps the rescanning of a long sentence linear.
        room = MAX_SENTENCE_BYTES + 1 - len(pending)
        block = source.read(max(block_bytes, min(len(pending), room)))
        pending += block
        # Most files fit one block: looking ahead saves them a second piece.
        if len(block) < block_bytes:
            block = source.read(block_bytes)
            pending += block
        is_final = not block
        data = whole_lines(pending, n_lines, is_final)
        if layout is None:
            opening = formats.opening_of(data)
            if is_final or opening.is_full or len(data) > MAX_SENTENCE_BYTES // 2:
                layout = formats.detect(opening, format, source.name)
            else:
                continue
        piece, n_bytes, n_lines = _scan_lines(data, layout, n_lines, is_final, lenient)
        pending = pending[n_bytes:]
        if len(pending) > MAX_SENTENCE_BYTES:
            raise too_many(n_lines + 1, MAX_SENTENCE_BYTES, "bytes in a sentence")
        if len(piece.offsets) > 1 or (is_final and not has_yielded):
            has_yielded = True
            yield piece


def _scan_lines(
    data: bytes, layout: Layout | ListLayout, n_lines: int, is_final: bool, lenient: bool
) -> tuple[Parts, int, int]:
    """The whole sentences in ``data``, their bytes, and the lines of the file up to their end."""
    if isinstance(layout, ListLayout):
        listed = scan_heads(
            data,
            numbered=layout.numbered,
            lines_before=n_lines,
            lenient=lenient,
            max_line=MAX_LINE_BYTES,
        )
        return Parts.from_list(layout, listed), len(data), listed["n_lines"]
    scanned = scan_columns(
        data, layout, lines_before=n_lines, final=is_final, lenient=lenient, max_line=MAX_LINE_BYTES
    )
    return Parts.from_columns(layout, scanned), scanned["n_bytes"], scanned["n_lines"]


def whole_lines(pending: bytes, n_lines: int, is_final: bool) -> bytes:
    """The complete lines of ``pending``, once they are known to be text."""

    def line_at(position: int) -> int:
        return n_lines + pending.count(b"\n", 0, position) + 1

    if (zero := pending.find(b"\0")) >= 0:
        raise LineError(line_at(zero), "expected text, found a zero byte")
    end = pending.rfind(b"\n") + 1
    if len(pending) - end > MAX_LINE_BYTES:
        raise too_many(line_at(end), MAX_LINE_BYTES, "bytes in a line")
    data = pending if is_final else pending[:end]
    done, view = 0, memoryview(data)
    try:
        # In slices, the decoded text that we throw away stays in the cache.
        while done < len(data):
            stop = done + _SLICE_BYTES
            done += codecs.utf_8_decode(view[done:stop], "strict", stop >= len(data))[1]
    except UnicodeDecodeError as error:
        raise LineError(
            line_at(done + error.start),
            f"expected UTF-8, found the byte 0x{data[done + error.start]:02x}; "
            "convert the file, as with `iconv -f latin1 -t utf8`",
        ) from None
    return data
