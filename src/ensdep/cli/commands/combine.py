"""Combine several parsers' outputs into one better annotation.

A learned model decides tokens, sentence breaks, lemmas, tags, features and trees. The order of the
files does not matter. The result is CoNLL-U. It goes to OUT, or to standard output unless --gold
or --json puts a report there. A summary goes to standard error.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from ...ensemble.learned import Summary
from ...errors import InputError
from ...jobs.combine import combine_files
from .. import options
from ..output import STANDARD_OUTPUT, printable
from ..reports import print_run

_MUCH_DISAGREEMENT = 0.1  # of the words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_output(parser, confidence="each word's probability of being right")
    add_combining(parser)
    options.add_gold(parser, required=False, help="score each parser and the result against it")
    options.add_scoring(parser)
    options.add_report(parser)


def add_combining(parser: argparse.ArgumentParser) -> None:
    """The options that `ensdep review` has too."""
    parser.add_argument(
        "--corrected",
        action="append",
        metavar="GOLD",
        help="a file or folder of corrections, whole or in part, to keep and to learn from; "
        "may be repeated, and the later wins",
    )
    parser.add_argument(
        "--all-checked",
        action="store_true",
        help="also take the corrected sentences that are still as `ensdep review` wrote them",
    )
    parser.add_argument("--trust", metavar="FILE", help="the parser that is known to be the best")
    parser.add_argument(
        "--base",
        metavar="FILE",
        help="the file that gives tokens, sentences, comments and MISC; it needs no heads",
    )
    options.add_learned_model(parser)
    options.add_roots(parser)
    options.add_threads(parser)


def combining(args: argparse.Namespace) -> dict[str, Any]:
    """The options of `add_combining` as keywords, but for the base, which is one of the inputs."""
    if args.no_order_check and args.model is None:
        raise InputError("--no-order-check goes only with --model")
    if args.all_checked and not args.corrected:
        raise InputError("--all-checked goes only with --corrected")
    names = "corrected", "all_checked", "trust", "model", "single_root", "threads"
    return {name: getattr(args, name) for name in names} | {"check": not args.no_order_check}


def run(args: argparse.Namespace) -> None:
    report = combine_files(
        options.inputs(args),
        options.destination(args),
        output_format=args.output_format,
        confidence=args.confidence,
        scoring=options.scoring(args),
        **combining(args),
    )
    record = _record(report.summary) | {"next": _questions(args, report.summary)}
    print_run(args, report, record)
    if not (args.json or args.csv) or args.output not in STANDARD_OUTPUT:
        for line in _lines(report.n_sentences, report.summary, record["next"]):
            print(printable(line, sys.stderr), file=sys.stderr)


def _record(summary: Summary) -> dict[str, Any]:
    counts = summary.corrections
    return {
        "agreement": summary.agreement,
        "disputed_words": summary.disputed,
        "followed": summary.shares_followed,
        "corrections": {
            "used": counts["whole"] + counts["partial"],
            "partial": counts["partial"],
            "unused": summary.unused,
            "unchecked": counts["unchecked"],
        },
        "not_carried_over": dict(sorted(summary.lost.items())),
    }


def _lines(n_sentences: int, summary: Summary, questions: str | None) -> Iterator[str]:
    yield (
        f"Combined {_count(summary.words, 'word')} in {_count(n_sentences, 'sentence')}. "
        f"The parsers agree on the head and label of {summary.agreement:.1%}."
    )
    if summary.disputed:
        yield f"On the {_count(summary.disputed, 'other word')}, the result follows"
        for name, share in summary.shares_followed.items():
            yield f"  {share:6.1%}  {name}"
    counts = _record(summary)["corrections"]
    if any(counts.values()):
        yield (
            "Corrected sentences: {used:,} used ({partial:,} of them partial), {unused:,} unused, "
            "{unchecked:,} skipped as unchecked."
        ).format(**counts)
    if questions:
        yield "The parsers disagree much. A hundred answers would show whom to trust:"
        yield f"  {questions}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _questions(args: argparse.Namespace, summary: Summary) -> str | None:
    """The command that asks for gold, where there is none and it would help."""
    has_gold = args.gold or args.model or summary.corrections["given"]
    if has_gold or not summary.has_text or summary.agreement > 1 - _MUCH_DISAGREEMENT:
        return None
    words = ["ensdep", "review", *args.files]
    for name in "base", "format", "columns", "encoding":
        words += [f"--{name}", value] if (value := getattr(args, name)) else []
    words += ["--lenient"] * args.lenient + ["--multiple-roots"] * (not args.single_root)
    words += ["--words", "100", "-o", "questions.html"]
    if os.name != "nt":
        return shlex.join(words)
    from subprocess import list2cmdline

    return list2cmdline(words)
