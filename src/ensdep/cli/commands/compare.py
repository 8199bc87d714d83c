"""Test whether one parse is really better than another.

The p-value is from Bikel's randomisation test, and the interval from a paired bootstrap. Both
resample the gold sentences, and the same seed gives the same result. With more than one test,
the p-values are also adjusted by Holm's method.
"""

import argparse
from dataclasses import asdict
from typing import Any

from ...errors import InputError
from ...jobs import compare_files
from ...jobs.scoring import Outcome
from ...metrics.scores import METRICS, TITLES
from ...metrics.significance import ALTERNATIVES, PAIRS, PairedTest
from .. import options
from ..output import Figure, Table, percent, print_json, print_table, print_tables
from ..reports import score_records, score_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_gold(parser, required=True)
    parser.add_argument(
        "--metric",
        choices=METRICS,
        metavar="METRIC",
        help=f"{', '.join(METRICS)} (default: las if the files have labels, else uas)",
    )
    parser.add_argument(
        "--pairs",
        choices=PAIRS,
        default="all",
        help="all (the default), or the first with each other",
    )
    parser.add_argument(
        "--each-file", action="store_true", help="test folders file by file, not as a whole"
    )
    parser.add_argument(
        "--alternative",
        choices=ALTERNATIVES,
        default="two-sided",
        help="greater asks whether the first is better (default: %(default)s)",
    )
    parser.add_argument("--rounds", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument(
        "--level", type=float, default=0.95, help="of the interval (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    options.add_scoring(parser)
    options.add_report(parser)


def run(args: argparse.Namespace) -> None:
    if len(args.files) < 2:
        raise InputError("expected two or more parses to compare, found one")
    test = PairedTest(args.metric, args.alternative, args.rounds, args.level, args.seed)
    board, outcomes = compare_files(
        options.inputs(args),
        test,
        pairs=args.pairs,
        each_file=args.each_file,
        **options.scoring(args),
    )
    is_single = len(outcomes) == 1 and not args.each_file
    settings = f"{test.alternative}, {test.rounds} rounds, seed {test.seed}"
    if args.json:
        records = [_record(outcome) for outcome in outcomes]
        content = records[0] if is_single else {"comparisons": records}
        print_json(content | {"systems": score_records(board)})
    elif args.csv:
        scores = [score_table(board, csv=True, right_heads=False)] * board.has_folders
        print_tables([*scores, _table(outcomes, test.level)], csv=True)
    elif is_single and not board.has_folders:
        _print_single(outcomes[0], test.level, settings)
    else:
        print_tables([score_table(board, right_heads=False), _table(outcomes, test.level)])
        print(f"\n{settings}; Holm's adjustment for {len(outcomes):,} test{'s' * (not is_single)}")


def _record(outcome: Outcome) -> dict[str, Any]:
    file = {} if outcome.file is None else {"file": outcome.file}
    return {
        **file,
        "name_a": outcome.name_a,
        "name_b": outcome.name_b,
        **asdict(outcome.comparison),
    }


def _table(outcomes: list[Outcome], level: float) -> Table:
    n_places = 2 if outcomes[0].file is None else 3
    metric = TITLES[outcomes[0].comparison.metric]
    return Table(
        [
            *["file", "A", "B"][-n_places:],
            *(f"{metric} of A", f"{metric} of B", "difference"),
            *(f"low ({100 * level:g}%)", "high", "p", "adjusted p"),
        ],
        [
            [
                *places[-n_places:],
                *map(percent, (result.score_a, result.score_b)),
                *(percent(each, "+") for each in (result.difference, *result.interval)),
                *(Figure(f"{p:.3g}") for p in (result.p_value, result.p_adjusted)),
            ]
            for *places, result in outcomes
        ],
        n_left=n_places,
    )


def _print_single(outcome: Outcome, level: float, settings: str) -> None:
    result = outcome.comparison
    print_table(
        ["system", TITLES[result.metric]],
        [
            [outcome.name_a, percent(result.score_a)],
            [outcome.name_b, percent(result.score_b)],
            ["difference", percent(result.difference, "+")],
        ],
    )
    low, high = (percent(each, "+") for each in result.interval)
    print(f"\n{100 * level:g}% interval: {low} to {high}")
    print(f"p = {result.p_value:.3g} ({settings})")
