"""How far `combine` beats the best of its inputs, on the CoNLL 2018 panel and on the WSJ.

    python -m bench.quality.combine_quality --data DIR

The built-in model is trained four times, each without a quarter of the languages, and a treebank
is scored by the one that has not seen it. This needs torch, and takes about a quarter of an hour.
The models are kept in --cache; empty it after changing a feature.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from tabulate import tabulate

import ensdep
from bench.papers.shayegh import wsj
from bench.quality.panel import data, official
from ensdep.ensemble.learned import combiner

N_FOLDS = 4
METRICS = {
    "las": "LAS",
    "mlas": "MLAS",
    "blex": "BLEX",
    "upos": "UPOS",
    "ufeats": "UFeats",
    "lemmas": "Lemmas",
}


def use_built_in(path: Path) -> None:
    combiner.BUILT_IN = path
    combiner.built_in_scorers.cache_clear()


def without_fold(folder: Path, fold: int, cache: Path) -> Path:
    path = cache / f"without-fold-{fold}.json"
    if not path.exists():
        from bench.quality.panel import training

        others = [name for number, name in enumerate(data.TREEBANKS) if number % N_FOLDS != fold]
        training.save(training.train(training.passages_of(folder, others)), path)
    return path


def scores_of(parse: ensdep.Corpus, gold: ensdep.Corpus) -> np.ndarray:
    scores = ensdep.evaluate(parse, gold)
    return 100 * np.array([getattr(scores, metric) for metric in METRICS], float)


def confidence_of(parse: ensdep.Corpus, gold: ensdep.Corpus) -> tuple[float, np.ndarray]:
    """The AUC for finding wrong words, and the excess of confidence in ten bins of equal width."""
    aligned = ensdep.align([parse, gold], warn=False)
    universal = np.array([name.partition(":")[0] for name in (*aligned.label_names, "")])
    right = np.equal(*aligned.heads) & np.equal(*universal[aligned.labels])
    n_right, confidence = right.sum(), parse.confidence
    wins = rankdata(confidence)[right].sum() - n_right * (n_right + 1) / 2
    bins = np.minimum(confidence * 10, 9).astype(int)
    excess = np.bincount(bins, confidence - right, 10) / len(right)
    return wins / (n_right * (len(right) - n_right)), excess


def results_on(learned_from: data.Part, scored: data.Part) -> dict[str, ensdep.Corpus]:
    def fitted(part: data.Part, method: str) -> ensdep.Corpus:
        model = ensdep.fit(part.parses, part.gold, method=method)
        return model.aggregate(scored.parses, confidence=True)

    return {
        "`aggregate`, best system first": ensdep.aggregate(scored.parses, confidence=True),
        "`fit`, the validation part": fitted(learned_from, "weights"),
        "`combine`, no gold": ensdep.combine(scored.parses),
        "`combine`, 1,000 gold words": fitted(learned_from.first_words(1000), "learned"),
        "`combine`, the validation part": fitted(learned_from, "learned"),
    }


def print_table(header: list[str], rows: list[list], floatfmt: str = "+.2f") -> None:
    print(tabulate(rows, header, "github", floatfmt=floatfmt), end="\n\n", flush=True)


def panel(args: argparse.Namespace) -> None:
    gains, confidences, faults = defaultdict(list), defaultdict(list), defaultdict(int)
    for number, treebank in enumerate(data.TREEBANKS):
        use_built_in(without_fold(args.data, number % N_FOLDS, args.cache))
        whole = data.load(args.data, treebank)
        learned_from, scored = whole.validation, whole.test
        if args.design:
            scored = learned_from.where(lambda pieces: pieces % 9 == 0)
            learned_from = learned_from.where(lambda pieces: pieces % 9 != 0)
        if args.pool:
            chosen = np.random.default_rng(number).choice(
                len(data.SYSTEMS), args.pool, replace=False
            )
            learned_from, scored = (
                part.of_systems(sorted(chosen)) for part in (learned_from, scored)
            )
        best = np.fmax.reduce([scores_of(parse, scored.gold) for parse in scored.parses])
        results = results_on(learned_from, scored)
        for name, result in results.items():
            gains[name].append(scores_of(result, scored.gold) - best)
            confidences[name].append(confidence_of(result, scored.gold))
        pairs = ensdep.aggregate(scored.parses, votes="pairs", confidence=True)
        confidences['`aggregate`, `votes="pairs"`'].append(confidence_of(pairs, scored.gold))
        if args.official:
            official.check_scores(
                result,
                scored.gold,
                dict(zip(METRICS.values(), scores_of(result, scored.gold), strict=True)),
            )
            for kind, count in official.level_2_errors(ensdep.combine(whole.parses)).items():
                faults[kind] += count

    las = {name: np.array(rows)[:, 0] for name, rows in gains.items()}
    print_table(
        ["LAS gain", *las], [[*row] for row in zip(data.TREEBANKS, *las.values(), strict=True)]
    )
    print_table(
        ["mean gain", *METRICS.values(), "LAS losses", "worst", "median"],
        [
            [
                name,
                *np.nanmean(rows, axis=0),
                int((las[name] < 0).sum()),
                las[name].min(),
                np.median(las[name]),
            ]
            for name, rows in gains.items()
        ],
    )
    rows = []
    for name, each in confidences.items():
        aucs, excesses = map(np.array, zip(*each, strict=True))
        errors = np.abs(excesses).sum(axis=1).mean(), np.abs(excesses.mean(axis=0)).sum()
        rows.append([name, aucs.mean(), *errors])
    print_table(["confidence", "AUC", "calibration error", "the same, pooled"], rows, ".3f")
    if args.official:
        print_table(["udvalidate, level 2", "errors"], [*map(list, faults.items())])


def on_the_wsj(folder: Path) -> None:
    runs, rows = wsj.Wsj(folder), []
    for pool in wsj.POOL_30, wsj.POOL_25:
        parses, test = runs.validation.of(pool), runs.test.of(pool)
        model = ensdep.fit(parses, runs.validation.gold, method="learned")
        scores = [runs.test.uas(each) for each in (ensdep.combine(test), model.aggregate(test))]
        best = max(runs.test.individual_uas[parser] for parser in pool)
        rows.append([f"pool of {len(pool)}", 100 * best, *(100 * np.array(scores))])
    print_table(["WSJ, UAS", "best parser", "no gold", "the validation set"], rows, ".2f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path("build/built-in"), metavar="DIR")
    parser.add_argument(
        "--pool", type=int, metavar="K", help="K random systems in place of all nine"
    )
    parser.add_argument(
        "--design",
        action="store_true",
        help="touch no test part: score a third of the validation part",
    )
    parser.add_argument(
        "--official", action="store_true", help="check the results with udeval and udvalidate"
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore", ensdep.InputWarning)
    shipped = combiner.BUILT_IN
    panel(args)
    if not (args.design or args.pool):
        use_built_in(shipped)
        on_the_wsj(args.data)


if __name__ == "__main__":
    main()
