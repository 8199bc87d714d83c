"""Reads the files of one job, all in the same way."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from ..corpus import Corpus, read
from ..corpus.formats.source import identity
from ..corpus.inputs import as_corpora
from ..corpus.names import path_name
from ..corpus.reading import read_words
from .folders import files_in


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
    columns: str | None = None
    encoding: str | None = None
    lenient: bool = False
    _pipes: dict[Hashable, Corpus] = field(default_factory=dict, init=False, compare=False)

    @property
    def keywords(self) -> dict[str, Any]:
        """The settings, as `ensdep.read` and `ensdep.stream_aligned` take them."""
        return {name: getattr(self, name) for name in ("format", "columns", "encoding", "lenient")}

    def read(self, path: str, *, gold: bool = False) -> Corpus:
        """The parse in a file."""
        keywords = self.keywords
        if gold and self.gold_format is not None:
            keywords |= {"format": self.gold_format, "columns": None}
        if path != "-" and os.path.isfile(path):
            return read(path, **keywords)
        key = identity(path) or path
        if key not in self._pipes:
            self._pipes[key] = read(path, **keywords)
        return self._pipes[key]

    def read_words(self, path: str) -> Corpus:
        """The words in a file that does not vote, and so may have no heads."""
        if (held := self.held(path)) is not None:
            return held
        return read_words(path, **self.keywords)

    def read_all(self, path: str | os.PathLike[str], *, gold: bool = False) -> Corpus:
        """The parse in a file, or those in a folder's files one after another."""
        name = path_name(path)
        if not is_folder(name):
            return self.read(name, gold=gold)
        return joined([self.read(file, gold=gold) for file in files_in(name).values()], name)

    def held(self, path: str) -> Corpus | None:
        """What a pipe gave, if it has been read."""
        return self._pipes.get(identity(path) or path) if self._pipes else None


def is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)


def joined(corpora: list[Corpus], name: str) -> Corpus:
    return as_corpora({name: Corpus.concatenate(corpora)})[0]
