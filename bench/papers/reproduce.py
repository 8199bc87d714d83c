"""Recompute Tables 1, 2 and 4 and Figures 1 to 3 of Shayegh et al. (2025).

    git clone https://github.com/MANGA-UOFA/ED4UDP
    python -m bench.papers.reproduce --data ED4UDP

No parser is run: the authors published their parsers' outputs on the WSJ.
"""

import argparse
import sys
import warnings
from dataclasses import asdict
from pathlib import Path

from bench.papers.shayegh import figures, tables
from bench.papers.shayegh.report import print_rows
from bench.papers.shayegh.wsj import HOW_TO_GET, Wsj
from ensdep import InputError, InputWarning
from ensdep.cli.output import note, print_json, print_table
from ensdep.cli.plotting import load_plot


def print_t_tests(tests: list[dict[str, object]]) -> None:
    print("\nTable 1's paired t-tests over the five runs\n")
    print_table(
        ["", "against", "paper (quoted)", "t", "two-sided p", ""],
        [
            [
                test["title"],
                test["against"],
                f"p < {test['paper_p_below']:g}" if test["paper_p_below"] else "no star",
                f"{test['t']:.2f}",
                f"{test['p']:.2g}",
                "" if test["matches"] else "differs",
            ]
            for test in tests
        ],
        n_left=2,
    )


def reproduce(args: argparse.Namespace) -> None:
    if args.data is None:
        raise InputError(f"--data must name the published outputs; {HOW_TO_GET}")
    wsj = Wsj(args.data)
    rows = {
        "table_1": tables.table_1(wsj),
        "table_2": tables.table_2(wsj, args.seed),
        "table_4": tables.table_4(wsj),
        "beyond": tables.beyond(wsj),
    }
    tests = tables.t_tests(wsj)
    numbers = figures.figure_1(wsj), figures.figure_2(wsj), figures.figure_3(wsj)
    if args.json:
        report = {
            name: [{**asdict(row), "matches": row.matches} for row in table]
            for name, table in rows.items()
        }
        drawn = {f"figure_{number}": each for number, each in enumerate(numbers, 1)}
        print_json({**report, "t_tests": tests, **drawn})
    else:
        print_rows("Table 1: UAS on the WSJ test set", rows["table_1"])
        print(f"\nRow 11's members: {', '.join(tables.members_of_row_11(wsj))}")
        print_t_tests(tests)
        print_rows("Table 2: k of 15, on 30 random pools that are not the paper's", rows["table_2"])
        print_rows("Table 4: aggregation by phrasal F1 and by UAS", rows["table_4"])
        figures.print_figures(*numbers)
        print_rows("Ensembles that the paper does not have: UAS", rows["beyond"])
        for name in "table_1", "table_4":
            title = name.replace("_", " ").capitalize()
            if differing := [row for row in rows[name] if not row.matches]:
                print_rows(f"Rows of {title} that do not round to the paper's", differing)
    try:
        plot = load_plot()
    except InputError as error:
        note(f"No pictures: {error}")
    else:
        figures.draw(plot, args.plots, *numbers)
        note(f"The pictures are in {args.plots}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="a clone of the authors' code")
    parser.add_argument(
        "--plots",
        type=Path,
        default=Path("build/reproduction"),
        metavar="DIR",
        help="where the pictures go (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="of Table 2's pools (default: 0)")
    parser.add_argument("--json", action="store_true", help="tables in percent, figures in shares")
    args = parser.parse_args()
    if args.seed < 0:
        parser.error("--seed must be 0 or more")
    # The CIM baseline does not give trees, which is the paper's point and no news.
    warnings.simplefilter("ignore", InputWarning)
    try:
        reproduce(args)
    except (InputError, OSError) as error:
        note(f"error: {error}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
