"""Turns a file, or whatever else is given for a parse, into a corpus."""

import os
import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any, TypeGuard

from ..errors import InputError
from .conversion import text_of_object
from .core import Corpus
from .folders import files_in, is_folder
from .formats.layouts import ReadOptions
from .formats.scanning import read_parts
from .formats.source import PathOrFile, identity, is_standard_input
from .names import path_name

Parse = Corpus | str | os.PathLike[str] | IO[bytes] | IO[str] | Any
"""A corpus, a path, an open file, or the documents or frame of another library."""


def is_file(given: object) -> TypeGuard[PathOrFile]:
    return isinstance(given, (str, os.PathLike)) or callable(getattr(given, "read", None))


def can_be_reread(given: Parse) -> bool:
    return isinstance(given, (str, os.PathLike)) and given != "-" and os.path.isfile(given)


def key_of(given: Parse) -> Hashable:
    """A value that is equal for one parse, however it is named."""
    if isinstance(given, (str, os.PathLike)):
        return identity(given) or os.fspath(given)
    return id(given)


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
    return _read_file(path, ReadOptions(format, columns, encoding, lenient))


def _read_file(path: PathOrFile, options: ReadOptions, *, needs_heads: bool = True) -> Corpus:
    file = None if is_standard_input(path) else identity(path)
    parts = read_parts(path, options, needs_heads=needs_heads)
    # A file can be rewritten within a tick of the clock, and CoNLL 2009 holds two parses.
    return Corpus(replace(parts, origin=file and (file, zlib.crc32(parts.heads.data))))


@dataclass(frozen=True)
class Reader:
    """How a job's files are read. A pipe that is named twice is read once.

    Parameters
    ----------
    format, columns, encoding, lenient
        As in `ensdep.read`.
    gold_format
        The format of gold, in place of ``format`` and ``columns``.

    Examples
    --------
    >>> len(Reader(format="conllu").read("examples/sample/gold.conllu").heads)
    151
    """

    format: str | None = None
    gold_format: str | None = None
    columns: str | Sequence[str] | None = None
    encoding: str | None = None
    lenient: bool = False
    # Each with what it was read from, so that no other object gets that one's id.
    _held: dict[Hashable, tuple[Corpus, Parse]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @property
    def keywords(self) -> dict[str, Any]:
        """The settings, as `ensdep.read` and `ensdep.stream_aligned` take them."""
        return {name: getattr(self, name) for name in ("format", "columns", "encoding", "lenient")}

    def read(
        self,
        path: Parse,
        *,
        gold: bool = False,
        needs_heads: bool = True,
        keep: bool = False,
        role: str = "the parse",
    ) -> Corpus:
        """The parse in a file, or in any other form. With ``keep``, a file too is read once."""
        if isinstance(path, Corpus):
            return path
        options = ReadOptions(**self.keywords)
        if gold and self.gold_format is not None:
            options = replace(options, format=self.gold_format, columns=None)
            if can_be_reread(path):  # as a parser's, it may be another parse
                return _read_file(path, options, needs_heads=needs_heads)
        if (corpus := self.held(path)) is not None:
            return corpus
        if is_file(path):
            corpus = _read_file(path, options, needs_heads=needs_heads)
        elif (text := text_of_object(path)) is not None:
            corpus = Corpus.from_string(text, format="conllu", lenient=self.lenient)
        else:
            raise InputError(
                f"{role}: expected a Corpus, found {type(path).__name__}; give a path, or make one "
                "with ensdep.read(path) or Corpus.from_heads(columns)"
            )
        if keep or not can_be_reread(path):
            self._held[key_of(path)] = corpus, path
        return corpus

    def read_words(self, path: Parse) -> Corpus:
        """The words in a file that does not vote, and so may have no heads."""
        return self.read(path, needs_heads=False, role="base")

    def read_all(self, path: str | os.PathLike[str], *, gold: bool = False) -> Corpus:
        """The parse in a file, or those in a folder's files one after another."""
        name = path_name(path)
        if not is_folder(name):
            return self.read(name, gold=gold)
        return joined([self.read(file, gold=gold) for file in files_in(name).values()], name)

    def held(self, path: Parse) -> Corpus | None:
        """What a pipe gave, if it has been read."""
        return self._held.get(key_of(path), (None,))[0] if self._held else None


def joined(corpora: list[Corpus], name: str) -> Corpus:
    return Corpus(replace(Corpus.concatenate(corpora).parts, name=name))
