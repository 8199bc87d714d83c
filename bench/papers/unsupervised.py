"""Run Shayegh et al. (2025) from tagged text: train six parsers without trees, select, aggregate.

    python -m bench.papers.unsupervised --treebank UD_English-EWT

Prints the counterparts of Tables 1 and 3 as Markdown. The first run trains for about five minutes.
Each parser is cached when it is done, so an interrupted run resumes.
"""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path

import torch

import ensdep
from bench.papers.parsers import SetupError, command
from bench.papers.parsers.pool import default_cache
from bench.papers.parsers.treebank import HOW_TO_GET
from bench.papers.unsupervised_parsers import tables
from bench.papers.unsupervised_parsers.runs import trained
from bench.papers.unsupervised_parsers.text import Text
from bench.papers.unsupervised_parsers.training import MAX_EPOCHS, PARSERS
from bench.timing import pin


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--treebank",
        type=Path,
        default=command.in_data("treebanks", "English-EWT"),
        metavar="DIR",
        help="a UD treebank (default: $ENSDEP_DATA/treebanks/English-EWT)",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=default_cache(),
        metavar="DIR",
        help="where models are kept (default: %(default)s)",
    )
    parser.add_argument("--seeds", type=int, default=5, help="runs of each parser (default: 5)")
    parser.add_argument(
        "--epochs", type=int, default=MAX_EPOCHS, help="at most (default: %(default)s)"
    )
    parser.add_argument("--table", type=int, choices=(1, 3), help="print only this table")
    args = parser.parse_args()
    if min(args.seeds, args.epochs) < 1:
        parser.error("--seeds and --epochs must be at least 1")
    return args


def main() -> None:
    args = options()
    if args.treebank is None or not args.treebank.is_dir():
        raise SetupError(f"no treebank folder: with --treebank, {HOW_TO_GET}")
    torch.set_num_threads(1)
    text = Text(args.treebank)
    runs = [
        {name: trained(name, seed, text, args.cache, args.epochs) for name in PARSERS}
        for seed in range(1, 2 if args.table == 3 else args.seeds + 1)
    ]
    lengths = text.test_gold.lengths
    print(
        f"{text.name} without punctuation: {len(text.train):,} training sentences, "
        f"{len(text.validation):,} for validation, and {len(lengths):,} test sentences of "
        f"{lengths.mean():.1f} words on average."
    )
    if args.table != 3:
        warnings.simplefilter("ignore", ensdep.InputWarning)  # CIM's rule need not give trees.
        print(f"\nTable 1. Means and deviations are over {args.seeds} seeds.\n")
        print(tables.table_1(text, runs), end="", flush=True)
    if args.table != 1:
        print(f"\nTable 3. Batches of 64 test sentences, on {pin()} ({ensdep.simd()}).\n")
        print(tables.table_3(text, runs[0]), end="")


if __name__ == "__main__":
    command.run(main)
