"""Show how parsers differ and where each goes wrong.

Reports ill-formed and non-projective sentences and pairwise agreement; with --gold also accuracy,
the oracle bound, accuracy by POS and the precision of minority dependencies.
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...corpus import align, read_tags
from ...ensemble import Analysis, analyze
from ...errors import InputError
from .. import options
from ..analysis_plots import draw
from ..output import note, percent, print_json, print_table
from ..plotting import load_plot

_FAULTS = {
    "no_root": "no root",
    "many_roots": "several roots",
    "cycle": "cycle",
    "not_tree": "not a tree",
    "non_projective": "non-projective",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_gold(parser, required=False)
    options.add_base(parser)
    parser.add_argument(
        "--ensemble", metavar="FILE", help="a parse to show in place of the default ensemble"
    )
    parser.add_argument("--labelled", action="store_true", help="compare labels as well as heads")
    parser.add_argument(
        "--pos", metavar="FILE", help="gold's POS tags, one sentence a line, for head lists"
    )
    parser.add_argument(
        "--tags",
        type=int,
        default=10,
        metavar="N",
        help="how many of the commonest POS tags to show (default: %(default)s)",
    )
    parser.add_argument("--plot", metavar="DIR", help="write pictures of the analysis there")
    parser.add_argument(
        "--sentence",
        type=int,
        metavar="N",
        help="the sentence whose votes are drawn, from 1 (default: a short, disputed one)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.tags < 1:
        raise InputError(f"--tags is {args.tags}; expected 1 or more")
    if args.pos is not None and args.gold is None:
        raise InputError("--pos gives the tags of gold's words: add --gold GOLD")
    if args.sentence is not None and args.plot is None:
        raise InputError("--sentence chooses a picture: add --plot DIR")
    plot = None if args.plot is None else load_plot()
    options.warn_if_gold_votes(args.files, args.gold)
    gold = None if args.gold is None else options.read_gold(args)
    if gold is not None and args.pos is not None:
        gold = read_tags(args.pos, gold)
    base = options.read_base(args)
    analysis = analyze(
        options.read_files(args),
        gold,
        ensemble=None if args.ensemble is None else options.read_file(args, args.ensemble),
        labelled=args.labelled,
        base=base,
    )
    if plot is not None:
        aligned = align(options.read_files(args), base=base, warn=False)
        draw(
            plot, Path(args.plot), analysis, aligned, gold, n_tags=args.tags, sentence=args.sentence
        )
    if args.json:
        print_json(analysis.to_dict())
    else:
        _print_pool(analysis)
        _print_errors(analysis, args.tags)
    if gold is None:
        note("ensdep: accuracy, the oracle bound and minority dependencies need --gold GOLD")
    elif analysis.by_pos is None:
        note("ensdep: accuracy by POS needs tags: give CoNLL files, or --pos FILE")


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(title)
    print_table(header, rows)
    print()


def _print_pool(analysis: Analysis) -> None:
    _section(
        "Sentences (%)",
        ["system", *_FAULTS.values()],
        (
            [name, *(percent(faults.shares()[kind]) for kind in _FAULTS)]
            for name, faults in analysis.faults.items()
        ),
    )
    numbers = [str(k + 1) for k in range(len(analysis.names))]
    rows = zip(numbers, analysis.names, analysis.agreement, analysis.coverage, strict=True)
    _section(
        f"Agreement on heads{' and labels' * analysis.labelled} (%)",
        ["parser", *numbers, "votes on"],
        ([f"{k} {name}", *map(percent, row), percent(share)] for k, name, row, share in rows),
    )


def _print_errors(analysis: Analysis, n_tags: int) -> None:
    if analysis.accuracy is None or analysis.minority is None:
        return
    systems = (*analysis.names, "ensemble")
    scores = zip((*systems, "oracle"), (*analysis.accuracy, analysis.oracle), strict=True)
    _section(
        "Gold words right (%)",
        ["system", "LAS" if analysis.labelled else "UAS"],
        ([name, percent(score)] for name, score in scores),
    )
    if by_pos := analysis.by_pos:
        rows = zip(systems, by_pos.accuracy[:, :n_tags], strict=True)
        _section(
            "Gold words right by POS (%)",
            ["system", *by_pos.tags[:n_tags]],
            [
                *([name, *map(percent, row)] for name, row in rows),
                ["words", *by_pos.words[:n_tags]],
            ],
        )
    contexts = list(analysis.minority.values())
    proposed, correct = contexts[0].proposed.sum(axis=1), contexts[0].correct.sum(axis=1)
    _section(
        "Minority dependencies, and how many lie in contexts where over half are right",
        ["parser", "all", "right (%)", *analysis.minority],
        (
            [
                name,
                proposed[k],
                percent(correct[k] / proposed[k] if proposed[k] else None),
                *(context.useful[k] for context in contexts),
            ]
            for k, name in enumerate(analysis.names)
        ),
    )
