"""Tag lists: the part-of-speech companion of a head list."""

from contextlib import closing

from ..errors import InputError
from ..limits import MAX_LINE_BYTES
from .core import Corpus
from .formats.layouts import ReadOptions
from .formats.line_errors import LimitError, LineError, bad_byte
from .formats.source import PathOrFile, Source


def read_tags(path: PathOrFile, corpus: Corpus, *, encoding: str | None = None) -> Corpus:
    """The corpus with the tags in a file that has one sentence a line, numbered or not."""
    with closing(Source(path, ReadOptions(encoding=encoding).encoding)) as source:
        try:
            rows = _rows(source)
        except LineError as error:
            raise InputError(f"{source.name}, {error}") from None
    if all(row[0].isdigit() for row in rows):
        rows = [row[1:] for row in rows]
    try:
        return corpus.with_pos(rows)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None


def _rows(source: Source) -> list[list[str]]:
    lines = [b""]
    while block := source.read(MAX_LINE_BYTES):
        lines[-1:] = (lines[-1] + block).split(b"\n")
        if len(lines[-1]) > MAX_LINE_BYTES:
            raise LimitError(len(lines), MAX_LINE_BYTES, "bytes in a line")
    data = b"\n".join(lines)
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise bad_byte(data.count(b"\n", 0, error.start) + 1, data[error.start]) from None
    return list(filter(None, map(str.split, text.split("\n"))))
