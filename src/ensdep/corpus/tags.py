"""Tag lists: the part-of-speech companion of a head list."""

from contextlib import closing

from ..errors import InputError
from ..limits import MAX_LINE_BYTES
from .core import Corpus
from .formats.layouts import ReadOptions
from .formats.line_errors import bad_byte
from .formats.source import InputFile, PathOrFile

_MAX_TAG_BYTES = 100  # on average


def read_tags(path: PathOrFile, corpus: Corpus, *, encoding: str | None = None) -> Corpus:
    """The corpus with the tags in a file that has one sentence a line, numbered or not."""
    limit = MAX_LINE_BYTES + _MAX_TAG_BYTES * (len(corpus.heads) + len(corpus))
    with closing(InputFile(path, ReadOptions(encoding=encoding).encoding)) as source:
        data = source.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{source.name} is too large for the tags of {len(corpus.heads):,} words")
    try:
        rows = list(filter(None, map(str.split, data.decode("utf-8-sig").split("\n"))))
    except UnicodeDecodeError as error:
        fault = bad_byte(error.object.count(b"\n", 0, error.start) + 1, error.object[error.start])
        raise InputError(f"{source.name}, {fault}") from None
    if all(row[0].isdigit() for row in rows):
        rows = [row[1:] for row in rows]
    try:
        return corpus.with_pos(rows)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
