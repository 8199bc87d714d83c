"""The options that several commands share, and what they mean to the library."""

import argparse
from typing import Any

from ..corpus import FORMATS
from ..errors import InputError
from ..jobs import Inputs, Reader
from ..metrics.scope import PUNCTUATION_RULES
from .parser import add_report as add_report

_DEFAULT_SCORING = {"punctuation": "count", "full_labels": False, "max_length": None}


def add_files(parser: argparse.ArgumentParser) -> None:
    """``FILE...`` as ``args.files``, with the options for reading."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a parser's output, or a folder of them; - is standard input",
    )
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: found from each file's content)",
    )
    group.add_argument(
        "--columns",
        metavar="NAME,...",
        help="the columns of any other layout, as in id,form,_,xpos,_,head,deprel",
    )
    group.add_argument(
        "--encoding", metavar="NAME", help="of the inputs, such as latin-1 (default: Unicode)"
    )
    group.add_argument(
        "--lenient",
        action="store_true",
        help="go on without a bad HEAD, a damaged or missing sentence, or a folder's missing file",
    )
    parser.set_defaults(gold=None, gold_format=None, base=None)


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
    parser.set_defaults(**_DEFAULT_SCORING)


def add_output(parser: argparse.ArgumentParser, *, confidence: str) -> None:
    """The options of a command that writes a parse. ``confidence`` says what its confidence is."""
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="the file for the parse, or the folder if folders are read; - is standard output",
    )
    parser.add_argument("--output-format", choices=("conllu", "heads"), help="default: the base's")
    parser.add_argument("--confidence", action="store_true", help=f"put {confidence} in MISC")


def add_roots(parser: argparse.ArgumentParser) -> None:
    """``--multiple-roots``, as ``args.single_root``."""
    parser.add_argument(
        "--multiple-roots",
        dest="single_root",
        action="store_false",
        help="let a sentence have several roots",
    )


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="default: 1")


def reader(args: argparse.Namespace) -> Reader:
    return Reader(args.format, args.gold_format, args.columns, args.encoding, args.lenient)


def inputs(args: argparse.Namespace) -> Inputs:
    """What the options of ``add_files``, ``add_gold`` and ``add_base`` name."""
    return Inputs(args.files, gold=args.gold, base=args.base, reader=reader(args))


def scoring(args: argparse.Namespace) -> dict[str, Any]:
    """The options of ``add_scoring``, as keywords for ``evaluate``."""
    keywords = {name: getattr(args, name) for name in _DEFAULT_SCORING}
    if args.gold is None and keywords != _DEFAULT_SCORING:
        raise InputError(
            "--punctuation, --full-labels and --max-length change only the scores: add --gold GOLD"
        )
    return keywords


def destination(args: argparse.Namespace) -> str | None:
    """Where the parse goes: without ``-o``, to standard output unless a report goes there."""
    if args.csv and args.gold is None:
        raise InputError("--csv is for the table of scores: add --gold GOLD")
    if args.output is not None:
        return str(args.output)
    return None if args.gold is not None or args.json else "-"


def add_learned_model(parser: argparse.ArgumentParser) -> None:
    add_model(parser, "a model saved by `ensdep fit --method learned`")


def add_model(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--model", help=help)
    parser.add_argument(
        "--no-order-check",
        action="store_true",
        help="take the files for the model's parsers, in order, whatever their names",
    )
