"""How far `combine` beats the best of its inputs: the tables of docs/results.md.

    python -m bench.quality.combine_quality --data DIR [pools] [modern] [panel] [wsj] --also trust

Run `train_built_in` first, with the same --cache. A CoNLL 2018 treebank is scored by the model that
has not seen its language; the modern sets and the WSJ by the one that ships.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tabulate import tabulate

import ensdep
from bench.papers.shayegh import wsj
from bench.quality.panel import data as panel_data
from bench.quality.panel import official
from bench.quality.pools import data
from bench.quality.pools.scoring import confidence_of, use_built_in
from ensdep import Corpus
from ensdep.ensemble.learned.scorer import BUILT_IN
from ensdep.ensemble.learned.universal.rules import check_corpus

METRICS = {
    "las": "LAS",
    "upos": "UPOS",
    "ufeats": "UFeats",
    "lemmas": "Lemmas",
    "sentences": "Sentences",
}
GOLD_WORDS = 1000

Parsers = dict[str, Corpus]


def scores_of(parse: Corpus, gold: Corpus) -> np.ndarray:
    scores = ensdep.evaluate(parse, gold)
    return 100 * np.array([getattr(scores, metric) for metric in METRICS], float)


def print_table(header: list[str], rows: Iterable[list], floatfmt: str = "+.2f") -> None:
    print(tabulate(rows, header, "github", floatfmt=floatfmt), end="\n\n", flush=True)


class Results:
    """For each group of pools and way of combining, the gains over the best input."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args, self._gains, self._checks = args, defaultdict(list), defaultdict(list)

    def add(self, group: str, name: str, parses: Parsers, gold: Corpus) -> None:
        inputs = np.array([scores_of(parse, gold) for parse in parses.values()])
        best, result = np.fmax.reduce(inputs), ensdep.combine(parses)
        gains = scores_of(result, gold) - best
        self._gains[group, "no gold"].append(gains)
        ours, *theirs = map(self._errors, (result, *parses.values()))
        checks = [*confidence_of(result, gold), ours, min(theirs), ours > min(theirs)]
        self._checks[group].append(checks)
        if self._args.official:
            official.check_scores(result, gold, {"LAS": gains[0] + best[0]})
        if self._args.verbose:
            print(name, *parses, inputs[:, 0].round(1), gains.round(2), np.round(checks, 3))
        if "trust" in self._args.also:
            trusted = ensdep.combine(parses, trust=list(parses)[inputs[:, 0].argmax()])
            self._gains[group, "the best trusted"].append(scores_of(trusted, gold) - best)
        if "gold" in self._args.also:
            self._add_learned(group, parses, gold)

    def _errors(self, parse: Corpus) -> float:
        if self._args.official:
            return official.syntax_errors(parse).total()
        return checked.errors.sum() if (checked := check_corpus(parse)) else np.inf

    def _add_learned(self, group: str, parses: Parsers, gold: Corpus) -> None:
        """Gold for the start of the text, and the score on the rest."""
        whole = panel_data.in_pieces(list(parses.values()), gold)
        known = whole.first_words(GOLD_WORDS)
        rest = whole.where(lambda pieces: pieces > known.pieces[-1][-1])
        if len(rest.gold):
            model = ensdep.fit(parses, known.gold, method="learned")
            best = np.fmax.reduce([scores_of(parse, rest.gold) for parse in rest.parses])
            result = model.aggregate(dict(zip(parses, rest.parses, strict=True)))
            gains = scores_of(result, rest.gold) - best
            self._gains[group, f"{GOLD_WORDS:,} gold words"].append(gains)

    def print(self) -> None:
        rows = []
        for key, gains in self._gains.items():
            las = np.array(gains)[:, 0]
            losses = f"{np.count_nonzero(las < 0)} of {len(las)}"
            rows.append([*key, *np.nanmean(gains, axis=0), losses, las.min(), np.median(las)])
        print_table(["mean gain", "", *METRICS.values(), "LAS losses", "worst", "median"], rows)
        header = ["no gold", "AUC", "calibration error", "level 3 errors", "cleanest", "has more"]
        rows = [[group, *np.mean(each, axis=0)] for group, each in self._checks.items()]
        print_table(header, rows, ".3f")


def held_out(args: argparse.Namespace, treebank: str) -> None:
    fold = data.folds(args.data)[treebank.partition("_")[0]]
    use_built_in(data.model_path(args.cache, fold))


def treebanks(args: argparse.Namespace, folder: str) -> Iterator[data.Treebank]:
    return (data.Treebank(each, args.cache) for each in data.archives(args.data, folder))


def on_pools(args: argparse.Namespace, results: Results) -> None:
    for treebank in treebanks(args, "conll18-pools"):
        held_out(args, treebank.name)
        for size in 2, 3, 4:
            for pool in treebank.pools(size, args.pools):
                results.add(f"{size} parsers", treebank.name, pool, treebank.gold)


def on_modern(args: argparse.Namespace, results: Results) -> None:
    use_built_in(BUILT_IN)
    for treebank in treebanks(args, "modern"):
        results.add("modern", treebank.name, treebank.parses, treebank.gold)


def on_panel(args: argparse.Namespace, results: Results) -> None:
    for treebank in panel_data.TREEBANKS:
        held_out(args, treebank)
        test = panel_data.load(args.data, treebank).test
        parses = dict(zip(panel_data.SYSTEMS, test.parses, strict=True))
        results.add("9 parsers", treebank, parses, test.gold)


def on_the_wsj(folder: Path) -> None:
    use_built_in(BUILT_IN)
    runs, rows = wsj.Wsj(folder), []
    for pool in wsj.POOL_30, wsj.POOL_25:
        parses, test = runs.validation.of(pool), runs.test.of(pool)
        model = ensdep.fit(parses, runs.validation.gold, method="learned")
        results = ensdep.aggregate(test), ensdep.combine(test), model.aggregate(test)
        best = max(runs.test.individual_uas[parser] for parser in pool)
        rows.append(
            [f"pool of {len(pool)}", 100 * best, *(100 * runs.test.uas(x) for x in results)]
        )
    header = ["WSJ, UAS", "best parser", "plain vote", "no gold", "the validation set"]
    print_table(header, rows, ".2f")


def main() -> None:
    sets = {"pools": on_pools, "modern": on_modern, "panel": on_panel}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", default=[*sets, "wsj"], help="default: all")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path("build/built-in"), metavar="DIR")
    parser.add_argument("--pools", type=int, default=2, help="of each size from each treebank")
    parser.add_argument("--also", action="append", default=[], choices=["trust", "gold"])
    parser.add_argument("--official", action="store_true", help="check with udeval and udvalidate")
    parser.add_argument("--verbose", action="store_true", help="print a line for each pool")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ensdep.InputWarning)
    for name in args.sets:
        if name == "wsj":
            on_the_wsj(args.data)
        else:
            sets[name](args, results := Results(args))
            results.print()


if __name__ == "__main__":
    main()
