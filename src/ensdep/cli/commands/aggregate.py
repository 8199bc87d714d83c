"""Vote on heads and labels, as in the papers.

The result is the base file with new heads and labels. It goes to OUT, or to standard output
unless --gold or --json puts a report there. A FILE named *.npy or *.npz holds arc probabilities.
"""

import argparse
import re
import sys

from ... import ensemble
from ...ensemble.votes import DECODERS, TIES, VOTES
from ...ensemble.weights import GOLD_FREE, SCHEMES, SUPERVISED, Weights
from ...errors import InputError
from ...jobs import Inputs, Reader, Report, VoteSummary, Voting, aggregate_files
from .. import options
from ..output import note, percent, print_table
from ..reports import print_run

_SET_BY_MODEL = ("weights", "decoder", "votes", "ties", "validation", "validation_gold")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_output(parser, confidence="each word's share of the vote")
    options.add_base(parser)
    options.add_roots(parser)
    options.add_threads(parser)
    _add_method(parser)
    options.add_gold(parser, required=False, help="score each parser and the ensemble against it")
    options.add_scoring(parser)
    options.add_report(parser)


def _add_method(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("voting")
    group.add_argument(
        "--decoder",
        choices=DECODERS,
        help="default: auto, which is eisner where every parse is projective and mst elsewhere",
    )
    group.add_argument(
        "--votes", choices=VOTES, help="on heads (the default) or on (head, label) pairs"
    )
    group.add_argument(
        "--ties",
        choices=TIES,
        help="leftmost (the default) ignores the files' order; parser prefers earlier files",
    )
    group.add_argument(
        "--weights",
        metavar="W",
        help=f"one number per file, as in 2,1,1; or a scheme: {', '.join(GOLD_FREE)}; or, with "
        f"--validation: {', '.join(SUPERVISED)}",
    )
    group.add_argument(
        "--validation",
        nargs="+",
        metavar="FILE",
        help="the same parsers' outputs on a validation set, in the same order",
    )
    group.add_argument("--validation-gold", metavar="GOLD", help="that set's correct parses")
    options.add_model(parser, "an ensemble saved by `ensdep fit`, which sets the voting options")


def run(args: argparse.Namespace) -> None:
    inputs = options.inputs(args)
    report, summary = aggregate_files(
        inputs,
        options.destination(args),
        _method(args, inputs.reader),
        check=not args.no_order_check,
        output_format=args.output_format,
        confidence=args.confidence,
        threads=args.threads,
        scoring=options.scoring(args),
    )
    _print(args, report, summary)


def _method(args: argparse.Namespace, reader: Reader) -> Voting | str:
    if args.model is not None:
        for name in _SET_BY_MODEL:
            if getattr(args, name) is not None:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} does not go with --model, which has its own settings")
        if not args.single_root and ensemble.Ensemble.load(args.model).single_root:
            raise InputError("--multiple-roots needs a model that was fitted with that option")
        return str(args.model)
    if args.no_order_check:
        raise InputError("--no-order-check goes only with --model")
    validation = None
    if args.validation is not None:
        validation = Inputs(args.validation, gold=args.validation_gold, reader=reader)
    elif args.validation_gold is not None:
        raise InputError("--validation-gold needs the parsers' files: add --validation FILE...")
    given = {name: value for name in ("decoder", "votes", "ties") if (value := getattr(args, name))}
    return Voting(
        _weights(args.weights), validation=validation, single_root=args.single_root, **given
    )


def _weights(text: str | None) -> list[float] | str | None:
    if text is None:
        return None
    if (scheme := text.replace("-", "_")) in SCHEMES:
        return scheme
    try:
        return [float(part) for part in re.split(r"\s*,\s*|\s+", text.strip())]
    except ValueError:
        raise InputError(
            f"--weights is {text!r}; expected one number per file, as in 2,1,1, or one of "
            + ", ".join(SCHEMES)
        ) from None


def _print(args: argparse.Namespace, report: Report, summary: VoteSummary) -> None:
    voting, weights, coverage = summary.voting, summary.voting.weights, None
    if summary.n_votes is not None:
        coverage = [n / report.n_words if report.n_words else 1.0 for n in summary.n_votes]
    if coverage and min(coverage) < 1 and not args.json:
        rows = zip(report.names, map(percent, coverage), strict=True)
        print_table(["parser", "words aligned and voted on (%)"], rows, file=sys.stderr)
    if summary.segmentations_differ:
        note(
            "ensdep: the files differ in their words or sentences, and the result keeps the "
            "base's; `ensdep combine` votes on those too"
        )
    details = {
        "decoder": voting.decoder,
        "votes": voting.votes,
        "ties": voting.ties,
        "scheme": weights.scheme if isinstance(weights, Weights) else None,
        "weights": weights.per_parser if isinstance(weights, Weights) else weights,
        "coverage": coverage,
        "not_trees": summary.faults.not_tree,
    }
    print_run(args, report, details)
