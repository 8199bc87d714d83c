"""Reads a file into a corpus."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from .core import Corpus
from .formats.layouts import ReadOptions
from .formats.scanning import read_parts
from .formats.source import PathOrFile, identity, is_standard_input


def read(
    path: PathOrFile,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
) -> Corpus:
    """Read CoNLL-U, another layout with one word a line, or a list of heads.

    Parameters
    ----------
    path
        A path, ``"-"`` for standard input, or an open file. It may be compressed.
    format
        ``conllu``, ``conllx``, ``conll08``, ``conll09``, ``conll09-predicted``, ``corenlp``,
        ``heads`` or ``numbered-heads``. By default it is found from the content.
    columns
        The names of the columns of any other layout, as in ``"id,form,_,xpos,_,head,deprel"``.
        A file in which they find no heads is read by its own layout, if that is a known one.
    encoding
        Needed for any but UTF-8, UTF-16 and UTF-32.
    lenient
        Drop a HEAD that names no word (it becomes -1) and skip a sentence that cannot be read,
        with one warning. Where the corpus is later aligned or scored, a sentence that it lacks
        or that has other text is then lost, and is no error.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import io
    >>> corpus = read(io.StringIO("2 0 2\\n0 1\\n"))
    >>> corpus.format, corpus[0].tolist()
    ('heads', [2, 0, 2])
    """
    file = None if is_standard_input(path) else identity(path)
    parts = read_parts(path, ReadOptions(format, columns, encoding, lenient))
    # A file can be rewritten within a tick of the clock, and CoNLL 2009 holds two parses.
    return Corpus(replace(parts, origin=file and (file, zlib.crc32(parts.heads.data))))


def read_words(
    path: PathOrFile,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
) -> Corpus:
    """Read a base that does not vote. It may be a tokeniser's output, with no heads."""
    options = ReadOptions(format, columns, encoding, lenient)
    return Corpus(read_parts(path, options, needs_heads=False))
