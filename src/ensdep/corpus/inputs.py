"""The parses that a function is given: one, or one for each parser."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..errors import InputError
from ..limits import MAX_PARSERS
from .core import Corpus
from .reading import Parse as Parse
from .reading import Reader, is_file

Parses = Iterable[Parse] | Mapping[str, Parse]


def as_corpus(given: Parse, role: str) -> Corpus:
    """``role`` names the argument in an error."""
    return given if isinstance(given, Corpus) else Reader().read(given, role=role)


def listed(parses: Parses) -> tuple[list[Parse], list[str | None]]:
    """The parses, and the names that a mapping gives them."""
    is_one = isinstance(parses, (Corpus, bytes)) or is_file(parses) or hasattr(parses, "columns")
    if is_one or not isinstance(parses, Iterable):
        found = "a single path" if isinstance(parses, (str, os.PathLike)) else type(parses).__name__
        raise InputError(f"expected a list of corpora or files, one per parser, found {found}")
    items = list(parses.values() if isinstance(parses, Mapping) else parses)
    check_parser_count(len(items))
    return items, list(map(str, parses)) if isinstance(parses, Mapping) else [None] * len(items)


def as_corpora(parses: Parses, reader: Reader | None = None) -> list[Corpus]:
    """One corpus per parser. The keys of a mapping become their names."""
    corpora, reader = [], reader or Reader()
    for number, (given, name) in enumerate(zip(*listed(parses), strict=True), 1):
        corpus = reader.read(given, keep=True, role=f"parser {number}")
        corpora.append(corpus if name is None else Corpus(replace(corpus.parts, name=name)))
    return corpora


def check_parser_count(n_parsers: int) -> None:
    if not 1 <= n_parsers <= MAX_PARSERS:
        raise InputError(f"expected 1 to {MAX_PARSERS:,} parsers, found {n_parsers:,}")
