"""Test whether one parse is really better than another.

The p-value is from Bikel's randomisation test, and the interval from a paired bootstrap. Both
resample the gold sentences, and the same seed gives the same result.
"""

import argparse
from dataclasses import asdict

from ...corpus import short_names
from ...metrics import compare
from ...metrics.scores import METRICS
from ...metrics.significance import ALTERNATIVES
from .. import options
from ..output import percent, print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a parser's output; - is standard input")
    parser.add_argument("b", metavar="B", help="the output to compare it with")
    options.add_gold(parser, required=True)
    parser.add_argument(
        "--metric", choices=METRICS, help="default: las if the files have labels, else uas"
    )
    parser.add_argument(
        "--alternative",
        choices=ALTERNATIVES,
        default="two-sided",
        help="greater asks whether A is better (default: %(default)s)",
    )
    parser.add_argument("--rounds", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument(
        "--level", type=float, default=0.95, help="of the interval (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    options.add_reading(parser)
    options.add_scoring(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    gold = options.read_gold(args)
    a, b = options.read_files(args, [args.a, args.b])
    names = short_names([a.name, b.name])
    result = compare(
        a,
        b,
        gold,
        metric=args.metric,
        alternative=args.alternative,
        rounds=args.rounds,
        level=args.level,
        seed=args.seed,
        **options.scoring(args),
    )
    if args.json:
        print_json({"name_a": names[0], "name_b": names[1], **asdict(result)})
        return
    print_table(
        ["system", result.metric.upper()],
        [
            [names[0], percent(result.score_a)],
            [names[1], percent(result.score_b)],
            ["difference", f"{100 * result.difference:+.2f}"],
        ],
    )
    low, high = result.interval
    print(f"\n{100 * args.level:g}% interval: {100 * low:+.2f} to {100 * high:+.2f}")
    print(f"p = {result.p_value:.3g} ({args.alternative}, {args.rounds} rounds, seed {args.seed})")
