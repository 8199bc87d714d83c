"""Tag lists: the part-of-speech companion of a head list."""

from contextlib import closing

from ..errors import InputError
from .core import Corpus
from .faults import LineError
from .reading import BLOCK_BYTES, whole_lines
from .source import PathOrFile, Source


def read_tags(path: PathOrFile, corpus: Corpus) -> Corpus:
    """The corpus with the tags in a file that has one sentence a line, numbered or not."""
    rows: list[list[str]] = []
    pending, n_lines, is_final = b"", 0, False
    with closing(Source(path)) as source:
        try:
            while not is_final:
                block = source.read(BLOCK_BYTES)
                pending, is_final = pending + block, not block
                data = whole_lines(pending, n_lines, is_final)
                pending, n_lines = pending[len(data) :], n_lines + data.count(b"\n")
                rows += filter(None, map(str.split, data.decode("utf-8-sig").split("\n")))
        except LineError as error:
            raise InputError(f"{source.name}, {error}") from None
    if all(row[0].isdigit() for row in rows):
        rows = [row[1:] for row in rows]
    try:
        return corpus.with_pos(rows)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
