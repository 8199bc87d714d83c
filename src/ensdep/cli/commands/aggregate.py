"""Combine several parsers' outputs into one parse.

The result is the base file with new heads and labels. It goes to OUT, or to standard output
unless --gold or --json puts a report there. A FILE named *.npy or *.npz holds arc probabilities.
"""

import argparse
import io
import os
import sys
from collections.abc import Generator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from typing import TextIO

import numpy as np

from ...corpus import Aligned, Corpus, align, atomic_output, short_names, stream_aligned
from ...ensemble.faults import TreeFaults, count_faults, warn_of_non_trees
from ...errors import InputError
from ...metrics import Scores, evaluate
from .. import options
from ..ballots import Method, add_method, aggregate_probabilities, choose_method, is_probabilities
from ..output import STANDARD_OUTPUT, percent, print_json, print_table, progress
from ..score_table import print_scores, score_records

_PACKED = (".gz", ".bz2", ".xz", ".npy", ".npz")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="where the parse goes; - is standard output"
    )
    parser.add_argument("--output-format", choices=("conllu", "heads"), help="default: the base's")
    parser.add_argument(
        "--confidence", action="store_true", help="put each word's share of the vote in MISC"
    )
    options.add_base(parser)
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="default: 1")
    add_method(parser)
    options.add_gold(parser, required=False, help="score each parser and the ensemble against it")
    options.add_scoring(parser)
    options.add_json(parser)


@dataclass
class _Totals:
    """What the report says, summed over the runs of sentences."""

    names: tuple[str, ...]
    n_sentences: int = 0
    n_words: int = 0
    n_votes: list[int] | None = None
    faults: TreeFaults = field(default_factory=TreeFaults)
    scores: dict[str, Scores] = field(default_factory=dict)

    def add_votes(self, aligned: Aligned) -> None:
        self.n_votes = np.add(self.n_votes or 0, (aligned.heads >= 0).sum(axis=1)).tolist()

    @property
    def coverage(self) -> list[float] | None:
        if self.n_votes is None:
            return None
        return [n / self.n_words if self.n_words else 1.0 for n in self.n_votes]


def run(args: argparse.Namespace) -> None:
    others = args.gold, args.base, args.model, args.validation_gold, *(args.validation or ())
    options.check_output(args.output, [*args.files, *others])
    if args.gold is None and options.scoring(args) != options.DEFAULT_SCORING:
        raise InputError(
            "--punctuation, --full-labels and --max-length change only the scores: add --gold GOLD"
        )
    method = choose_method(args)
    options.warn_if_gold_votes(args.files, args.gold)
    gold = None if args.gold is None else options.read_gold(args)
    reports = gold is not None or args.json
    writes = args.output is not None or not reports
    totals = _Totals(short_names(args.files))
    with (
        atomic_output(args.output) if writes else nullcontext() as file,
        closing(_parses(args, method, totals)) as parses,
        progress("B", _expected_bytes(args, method)) as advance,
    ):
        for parse in parses:
            if gold is not None:  # there is then one run, and a bad gold must stop the writing
                totals.scores = _score(args, totals.names, parse, gold)
            if file is not None:
                advance(file.write(_render(args, parse)))
            totals.n_sentences += len(parse)
            totals.n_words += len(parse.heads)
            if method.decoder == "word":
                totals.faults += count_faults(parse)
    warn_of_non_trees(totals.faults)
    _report(args, method, totals, sys.stderr if args.output in STANDARD_OUTPUT else sys.stdout)


def _parses(
    args: argparse.Namespace, method: Method, totals: _Totals
) -> Generator[Corpus, None, None]:
    """The ensemble's parse: in runs of sentences, unless something needs the whole text."""
    if any(map(is_probabilities, args.files)):
        yield aggregate_probabilities(args, method)
    elif args.gold is not None or method.needs_whole_text:
        base = method.base if isinstance(method.base, int) else options.read_base(args)
        aligned = align(options.read_files(args), base=base)
        totals.add_votes(aligned)
        yield method.apply(aligned)
    else:
        runs = stream_aligned(
            args.files, base=method.base, format=args.format, lenient=args.lenient
        )
        with closing(runs):
            for aligned in runs:
                totals.add_votes(aligned)
                yield method.apply(aligned)


def _expected_bytes(args: argparse.Namespace, method: Method) -> int | None:
    """The output is about as large as the base, if that is a plain file in the same format."""
    path = args.files[method.base] if isinstance(method.base, int) else method.base
    if args.output_format or args.confidence or path.endswith(_PACKED) or not os.path.isfile(path):
        return None
    return os.path.getsize(path)


def _render(args: argparse.Namespace, parse: Corpus) -> bytes:
    format = args.output_format or parse.format
    if args.confidence and format != "conllu":
        raise InputError(
            f"--confidence fills CoNLL-U's MISC column, which {format} lacks: "
            "add --output-format conllu"
        )
    buffer = io.BytesIO()
    parse.write(buffer, format=format, confidence=args.confidence)
    return buffer.getvalue()


def _score(
    args: argparse.Namespace, names: tuple[str, ...], parse: Corpus, gold: Corpus
) -> dict[str, Scores]:
    systems = {
        f"{name} (parser)" if name == "ensemble" else name: options.read_file(args, path)
        for name, path in zip(names, args.files, strict=True)
        if not is_probabilities(path)
    }
    systems["ensemble"] = parse
    return {name: evaluate(each, gold, **options.scoring(args)) for name, each in systems.items()}


def _report(args: argparse.Namespace, method: Method, totals: _Totals, file: TextIO) -> None:
    names, scores, coverage = list(totals.scores), list(totals.scores.values()), totals.coverage
    if args.json:
        records = score_records(names, scores)
        report = {
            "parsers": totals.names,
            **method.describe(),
            "sentences": totals.n_sentences,
            "words": totals.n_words,
            "coverage": coverage,
            "not_trees": totals.faults.not_tree,
        }
        if records:
            report |= {"systems": records[:-1], "ensemble": records[-1]}
        print_json(report, file=file)
        return
    if coverage and min(coverage) < 1:
        rows = zip(totals.names, map(percent, coverage), strict=True)
        print_table(["parser", "words aligned and voted on (%)"], rows, file=sys.stderr)
    if scores:
        print_scores(names, scores, file=file)
