"""Fit the ensemble that serves these parsers best, and save it.

The files are the parsers' outputs on a validation set. The weights method chooses members, weights
and settings for `ensdep aggregate FILE... --model MODEL`. The learned method adapts the model of
`ensdep combine FILE... --model MODEL`, and its gold may cover any part of the text.
"""

import argparse

from ...ensemble.fitting import Ensemble
from ...ensemble.fitting.fit import FIT_METRICS, METHODS, check_method, fit
from ...ensemble.votes import DECODERS, VOTES
from ...errors import InputError
from ...jobs import check_output, progress
from .. import options
from ..output import STANDARD_OUTPUT, Table, percent, print_json, print_tables, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_gold(parser, required=True, help="the correct parses of the validation set")
    parser.add_argument(
        "-o", "--output", required=True, metavar="MODEL", help="the JSON file to write"
    )
    parser.add_argument("--method", choices=METHODS, default="weights", help="default: weights")
    parser.add_argument(
        "--metric", choices=FIT_METRICS, help="default: las if all files have labels, else uas"
    )
    parser.add_argument("--folds", type=int, default=5, help="default: %(default)s")
    fixed = parser.add_argument_group("settings to fix (default: chosen)")
    fixed.add_argument("--decoder", choices=DECODERS)
    fixed.add_argument("--votes", choices=VOTES)
    fixed.add_argument(
        "--base", metavar="FILE", help="the file whose tokens and sentences are used"
    )
    options.add_roots(parser)
    options.add_report(parser)


def run(args: argparse.Namespace) -> None:
    check_method(args.method, args.votes, args.base)
    inputs = options.inputs(args)
    if isinstance(inputs.base, str):
        raise InputError(
            f"--base {args.base} must be one of the parsers' files, as a model names it"
        )
    check_output(args.output, inputs, mirror=False)
    with progress("fitting"):
        model = fit(
            inputs.parses(),
            inputs.gold(),
            method=args.method,
            metric=args.metric,
            decoder=args.decoder,
            votes=args.votes,
            base=inputs.base if inputs.has_base else None,
            folds=args.folds,
            single_root=args.single_root,
        )
    model.save(args.output)
    if args.output in STANDARD_OUTPUT:
        return
    if args.json:
        content = model.to_dict()
        print_json({key: content[key] for key in content if key not in ("fingerprint", "scorers")})
    else:
        _print(model, args.csv)


def _print(model: Ensemble, csv: bool) -> None:
    report, metric = model.report, model.report.metric.upper()
    members = sorted(model.members, key=lambda index: -model.weights[index])
    weights = Table(
        ["member", "weight %"],
        [[model.names[index], percent(model.weights[index])] for index in members],
    )
    scores = Table(
        ["", metric],
        [
            [f"ensemble, {report.folds}-fold cross-validated", percent(report.score)],
            [f"best single parser, {report.best_single}", percent(report.best_single_score)],
        ],
    )
    if csv:
        print_tables([weights, scores], csv=True)
        return
    print_tables([weights])
    print(f"\nmembers:    {len(members)} of {len(model.names)}")
    print(f"weighting:  {model.weighting}")
    print(f"votes:      {model.votes}")
    print(f"decoder:    {model.decoder}")
    if model.method == "weights":
        print(f"base:       {printable(model.names[model.base])}")
    print(f"validation: {report.sentences:,} sentences, {report.words:,} words\n")
    print_tables([scores])
