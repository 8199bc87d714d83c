"""Show how parsers differ and where each goes wrong.

Reports ill-formed and non-projective sentences and pairwise agreement; with --gold also accuracy,
the oracle bound, accuracy by POS and the precision of minority dependencies.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ...corpus import read_tags
from ...ensemble import Analysis, analyze
from ...errors import InputError
from ...jobs import progress
from ...jobs.outputs import check_folder, make_folder
from .. import options
from ..output import Figure, Table, note, percent, print_json, print_tables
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
        "--pos", metavar="FILE", help="gold's POS tags, one sentence per line, for head lists"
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
        "--plot-format", choices=("png", "svg", "pdf"), help="of the pictures (default: png)"
    )
    parser.add_argument(
        "--sentence",
        type=int,
        metavar="N",
        help="the sentence whose votes are drawn, from 1 (default: a short, disputed one)",
    )
    options.add_report(parser)


def run(args: argparse.Namespace) -> None:
    if args.tags < 1:
        raise InputError(f"--tags is {args.tags}; expected 1 or more")
    if args.pos is not None and args.gold is None:
        raise InputError("--pos gives the tags of gold's words: add --gold GOLD")
    if args.plot is None and (args.sentence is not None or args.plot_format):
        raise InputError("--sentence and --plot-format are about pictures: add --plot DIR")
    plot = None
    if args.plot is not None:
        plot = load_plot()
        check_folder(args.plot)
    inputs = options.inputs(args)
    with progress("analyzing"):
        gold = None if args.gold is None else inputs.gold()
        if gold is not None and args.pos is not None:
            gold = read_tags(args.pos, gold, encoding=args.encoding)
        ensemble = None if args.ensemble is None else inputs.reader.read_all(args.ensemble)
        aligned = inputs.aligned()
        analysis = analyze(aligned, gold, ensemble=ensemble, labelled=args.labelled)
        if plot is not None:
            figures = plot.analysis_figures(analysis, aligned, gold, args.tags, args.sentence)
            make_folder(args.plot)
            for name, figure in figures.items():
                plot.save(figure, Path(args.plot, f"{name}.{args.plot_format or 'png'}"))
    if args.json:
        print_json(analysis.to_dict())
    else:
        print_tables([*_pool_tables(analysis), *_error_tables(analysis, args.tags)], csv=args.csv)
    if gold is None:
        note("ensdep: accuracy, the oracle bound and minority dependencies need --gold GOLD")
    elif analysis.by_pos is None:
        note("ensdep: accuracy by POS needs tags: give CoNLL files, or --pos FILE")


def _pool_tables(analysis: Analysis) -> Iterator[Table]:
    yield Table(
        ["system", *_FAULTS.values()],
        [
            [name, *(percent(faults.shares()[kind]) for kind in _FAULTS)]
            for name, faults in analysis.faults.items()
        ],
        "Sentences (%)",
    )
    numbers = [Figure(k + 1) for k in range(len(analysis.names))]
    rows = zip(numbers, analysis.names, analysis.agreement, analysis.coverage, strict=True)
    yield Table(
        ["parser", *numbers, "votes on"],
        [[f"{k} {name}", *map(percent, row), percent(share)] for k, name, row, share in rows],
        f"Agreement on heads{' and labels' * analysis.labelled} (%)",
    )


def _error_tables(analysis: Analysis, n_tags: int) -> Iterator[Table]:
    if analysis.accuracy is None or analysis.minority is None:
        return
    systems = (*analysis.names, "ensemble")
    scores = zip((*systems, "oracle"), (*analysis.accuracy, analysis.oracle), strict=True)
    yield Table(
        ["system", "labelled recall" if analysis.labelled else "recall"],
        [[name, percent(score)] for name, score in scores],
        f"Gold words with the right head{' and label' * analysis.labelled} (%)",
    )
    if by_pos := analysis.by_pos:
        rows = zip(systems, by_pos.accuracy[:, :n_tags], strict=True)
        yield Table(
            ["system", *by_pos.tags[:n_tags]],
            [
                *([name, *map(percent, row)] for name, row in rows),
                ["words", *by_pos.words[:n_tags]],
            ],
            "The same by POS (%)",
        )
    contexts = list(analysis.minority.values())
    proposed, correct = contexts[0].proposed.sum(axis=1), contexts[0].correct.sum(axis=1)
    yield Table(
        ["parser", "all", "right (%)", *analysis.minority],
        [
            [
                name,
                proposed[k],
                percent(correct[k] / proposed[k] if proposed[k] else None),
                *(context.useful[k] for context in contexts),
            ]
            for k, name in enumerate(analysis.names)
        ],
        "Minority dependencies, and how many lie in contexts where over half are right",
    )
