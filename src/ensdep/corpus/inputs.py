"""Turns whatever a function is given for a parse, or for several, into corpora."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import IO, Any, TypeGuard

from ..errors import InputError
from ..limits import MAX_PARSERS
from .conversion import text_of_object
from .core import Corpus
from .formats.source import PathOrFile, identity
from .reading import read

Parse = Corpus | str | os.PathLike[str] | IO[bytes] | IO[str] | Any
"""A corpus, a path, an open file, or the documents or frame of another library."""
Parses = Iterable[Parse] | Mapping[str, Parse]


def is_file(given: object) -> TypeGuard[PathOrFile]:
    return isinstance(given, (str, os.PathLike)) or callable(getattr(given, "read", None))


def as_corpus(given: Parse, role: str, **options: Any) -> Corpus:
    """``options`` are those of :func:`read`. ``role`` names the argument in an error."""
    if isinstance(given, Corpus):
        return given
    if is_file(given):
        return read(given, **options)
    if (text := text_of_object(given)) is not None:
        return Corpus.from_string(text, format="conllu", lenient=options.get("lenient", False))
    raise InputError(
        f"{role}: expected a Corpus, found {type(given).__name__}; give a path, or make one with "
        "ensdep.read(path) or Corpus.from_heads(columns)"
    )


def listed(parses: Parses) -> tuple[list[Parse], list[str | None]]:
    """The parses, and the names that a mapping gives them."""
    is_one = isinstance(parses, (Corpus, bytes)) or is_file(parses) or hasattr(parses, "columns")
    if is_one or not isinstance(parses, Iterable):
        found = "a single path" if isinstance(parses, (str, os.PathLike)) else type(parses).__name__
        raise InputError(f"expected a list of corpora or files, one per parser, found {found}")
    items = list(parses.values() if isinstance(parses, Mapping) else parses)
    check_parser_count(len(items))
    return items, list(map(str, parses)) if isinstance(parses, Mapping) else [None] * len(items)


def as_corpora(parses: Parses, **options: Any) -> list[Corpus]:
    """One corpus per parser. The keys of a mapping become their names."""
    corpora: list[Corpus] = []
    seen: dict[Hashable, Corpus] = {}  # a pipe that is named twice is read once
    for number, (given, name) in enumerate(zip(*listed(parses), strict=True), 1):
        if isinstance(given, Corpus):
            corpus = given
        else:
            if (key := key_of(given)) not in seen:
                seen[key] = as_corpus(given, f"parser {number}", **options)
            corpus = seen[key]
        corpora.append(corpus if name is None else Corpus(replace(corpus.parts, name=name)))
    return corpora


def key_of(given: Parse) -> Hashable:
    """A value that is equal for one parse, however it is named."""
    return (identity(given) if isinstance(given, (str, os.PathLike)) else None) or id(given)


def check_parser_count(n_parsers: int) -> None:
    if not 1 <= n_parsers <= MAX_PARSERS:
        raise InputError(f"expected 1 to {MAX_PARSERS:,} parsers, found {n_parsers:,}")
