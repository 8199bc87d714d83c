"""Ask a person about disputed words, rank sentences for correction, or keep the safe ones.

Several FILEs are combined as by `ensdep combine`. One FILE must have confidence in MISC already.
With --words 100 -o questions.html, answer in a browser, save answers.conllu, and give that to
`ensdep combine --corrected`. Without --words, the sentences with the most expected errors come
first.
"""

import argparse
import sys
from dataclasses import asdict

from ...ensemble.review import DOUBT, Criteria
from ...ensemble.review.disputes import COLUMNS
from ...jobs import review_files
from .. import options
from ..output import STANDARD_OUTPUT, Figure, Table, percent, print_json, print_tables
from .combine import add_combining, combining


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help="a page for the browser if it ends in .html, else CoNLL-U (a folder, to rank folders)",
    )
    parser.add_argument("--words", type=int, metavar="N", help="ask about N disputed words")
    parser.add_argument(
        "--ask",
        action="extend",
        type=lambda names: names.split(","),
        metavar="COLUMNS",
        help=f"what to ask about, with commas: any of {', '.join(COLUMNS)} (default: arc)",
    )
    parser.add_argument("--top", type=int, metavar="N", help="write only the first N sentences")
    parser.add_argument(
        "--per-word", action="store_true", help="rank by expected errors per word, not in all"
    )
    parser.add_argument(
        "--invalid-first",
        action="store_true",
        help="rank sentences that break a rule of UD first, as a page always does",
    )
    parser.add_argument(
        "--doubt",
        type=float,
        default=DOUBT,
        metavar="P",
        help="give the runner-up of each word with less confidence (default: %(default)s)",
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        metavar="P",
        help="do not rank, but keep the sentences whose mean confidence is at least P",
    )
    add_combining(parser)
    options.add_report(parser, json="and not as a table")


def run(args: argparse.Namespace) -> None:
    asking = args.words, args.ask or ["arc"], args.invalid_first
    summary = review_files(
        options.inputs(args),
        args.output,
        Criteria(args.top, args.per_word, args.min_confidence, args.doubt, *asking),
        **combining(args),
    )
    file = sys.stderr if args.output in STANDARD_OUTPUT else sys.stdout
    if args.json:
        print_json(asdict(summary), file=file)
        return
    parts = (
        ("written", summary.sentences, summary.words, summary.expected_errors),
        ("all", summary.total_sentences, summary.total_words, summary.total_expected_errors),
    )
    table = Table(
        ["", "sentences", "words", "expected errors", "confidence (%)"],
        [
            [
                name,
                n,
                words,
                Figure(f"{errors:.1f}"),
                percent(1 - errors / words if words else None),
            ]
            for name, n, words, errors in parts
        ],
    )
    print_tables([table], csv=args.csv, file=file)
    if args.words and not args.csv:
        print(f"{summary.asked_words:,} of the words are asked about.", file=file)
