"""The options that several commands share, and reading the files that they name."""

import argparse
import os
import warnings
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..corpus import FORMATS, Corpus, read
from ..corpus.alignment import check_parser_count
from ..corpus.reading import read_words
from ..corpus.source import identity
from ..errors import InputError, InputWarning
from ..metrics.scope import PUNCTUATION_RULES

DEFAULT_SCORING = {"punctuation": "count", "full_labels": False, "max_length": None}


def add_files(parser: argparse.ArgumentParser) -> None:
    """``FILE...`` as ``args.files``, with the options for reading."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a parser's output; - is standard input"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: found from each file's content)",
    )
    group.add_argument(
        "--lenient", action="store_true", help="drop a HEAD that names no word, and go on"
    )


def add_gold(parser: argparse.ArgumentParser, *, required: bool, help: str = "") -> None:
    parser.add_argument("--gold", required=required, help=help or "the correct parses")
    parser.add_argument(
        "--gold-format",
        choices=FORMATS,
        metavar="FORMAT",
        help="the format of GOLD (default: as --format)",
    )


def add_base(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base",
        metavar="FILE",
        help="the file whose tokens and sentences are used (default: the first)",
    )


def add_scoring(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scoring (default: as in the CoNLL 2018 shared task)")
    group.add_argument(
        "--punctuation",
        choices=PUNCTUATION_RULES,
        help="count it, leave out words tagged PUNCT, or leave out forms that are all punctuation",
    )
    group.add_argument(
        "--full-labels", action="store_true", help="compare subtypes too, as in nmod:poss"
    )
    group.add_argument(
        "--max-length",
        type=int,
        metavar="N",
        help="score only gold sentences with at most N words that count",
    )
    parser.set_defaults(**DEFAULT_SCORING)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="report in JSON, scores as fractions")


def scoring(args: argparse.Namespace) -> dict[str, Any]:
    """The options of ``add_scoring``, as keywords for ``evaluate``."""
    return {name: getattr(args, name) for name in DEFAULT_SCORING}


def read_file(args: argparse.Namespace, path: str, format: str | None = None) -> Corpus:
    """Read a file as the options say. A pipe named twice is read once."""
    format = format or args.format
    seen: dict[Hashable, Corpus] = vars(args).setdefault("_corpora", {})
    key = identity(path), path, format
    if key not in seen:
        seen[key] = read(path, format=format, lenient=args.lenient)
    return seen[key]


def read_files(args: argparse.Namespace, paths: Sequence[str] | None = None) -> list[Corpus]:
    paths = args.files if paths is None else paths
    check_parser_count(len(paths))
    return [read_file(args, path) for path in paths]


def read_gold(args: argparse.Namespace) -> Corpus:
    gold = read_file(args, args.gold, args.gold_format)
    if not len(gold.heads):
        raise InputError(f"{gold.name} has no words to score against")
    return gold


def read_base(args: argparse.Namespace) -> int | Corpus:
    """``--base`` as ``align`` takes it: an index into ``args.files``, or another corpus."""
    base = find_base(args)
    if isinstance(base, int):
        return base
    if base == args.gold:
        return read_gold(args)
    return read_words(base, format=args.format)


def find_base(args: argparse.Namespace) -> int | str:
    """``--base`` as ``stream_aligned`` takes it. It may be just the end of one file's path."""
    if args.base is None:
        return 0
    if (key := identity(args.base)) is not None:
        keys = [identity(path) for path in args.files]
        return keys.index(key) if key in keys else str(args.base)
    ending = "/" + args.base.replace("\\", "/")
    matches = {path for path in args.files if path.replace("\\", "/").endswith(ending)}
    if len(matches) > 1:
        raise InputError(f"--base {args.base} fits {len(matches)} files; give more of its path")
    return int(args.files.index(matches.pop())) if matches else str(args.base)


def check_output(output: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse to replace a file that the command reads, under whatever name."""
    if output is None or output == "-" or not os.path.isfile(output):
        return
    key = identity(output)
    if key is not None and any(path is not None and identity(path) == key for path in inputs):
        raise InputError(f"-o {output} is one of the input files; name a new file")


def warn_if_gold_votes(paths: Sequence[str], gold: str | None) -> None:
    """A glob such as ``dev/*.conllu`` easily takes in gold, and the scores then look wonderful."""
    if gold is not None and (key := identity(gold)) is not None and key in map(identity, paths):
        warnings.warn(
            f"{gold} is gold and also one of the parsers' files, so it votes",
            InputWarning,
            stacklevel=2,
        )
