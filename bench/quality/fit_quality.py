"""How `fit` does on held-out text: the figures in docs/choosing.md.

    python -m bench.quality.fit_quality --data DIR

DIR holds wsj/individuals (the outputs that Shayegh et al. published) and conll18/TREEBANK (gold
and the submissions to the CoNLL 2018 shared task, as in the tests).
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ensdep
from bench.papers.shayegh.wsj import POOL_25, POOL_30, Wsj
from ensdep import Corpus, InputError, InputWarning
from ensdep.cli.output import note, percent, print_table

Sample = tuple[list[Corpus], Corpus]

# How many of the weakest parsers are imitated, how, and the share of words or sentences changed.
FLOODS = {
    "copies of 5": (5, "words", 0.0),
    "variants of 15, 15% random heads": (15, "words", 0.15),
    "variants of 5, 30% of sentences swapped": (5, "sentences", 0.3),
    "variants of 15, 30% of sentences swapped": (15, "sentences", 0.3),
}


def flooded(sample: Sample, weakest: list[int], unit: str, rate: float) -> Sample:
    """45 more parsers: heads moved at random, or sentences taken from another weak parser."""
    parses, gold = sample
    random = np.random.default_rng(0)
    size = np.repeat(gold.lengths, gold.lengths)
    place = np.arange(1, len(size) + 1) - np.repeat(gold.offsets[:-1], gold.lengths)
    variants = []
    for parser, donor in zip(np.resize(weakest, 45), random.choice(weakest, 45), strict=True):
        if unit == "words":
            changed = random.random(len(size)) < rate
            other = (place + random.integers(1, size + 1)) % (size + 1)
        else:
            changed = np.repeat(random.random(len(gold)) < rate, gold.lengths)
            other = parses[donor].heads
        variants.append(gold.with_parse(np.where(changed, other, parses[parser].heads)))
    return parses + variants, gold


def wsj_cases(folder: Path) -> Iterator[tuple[str, Sample, Sample]]:
    wsj = Wsj(folder)
    for pool in POOL_30, POOL_25:
        validation, test = ((split.of(pool), split.gold) for split in (wsj.validation, wsj.test))
        yield f"WSJ, pool of {len(pool)}", validation, test
        ranking = np.argsort([wsj.validation.individual_uas[parser] for parser in pool]).tolist()
        for title, (count, unit, rate) in FLOODS.items():
            samples = (flooded(each, ranking[:count], unit, rate) for each in (validation, test))
            yield f"  + 45 {title}", *samples


def conll_cases(folder: Path) -> Iterator[tuple[str, Sample, Sample]]:
    for name in "en_ewt_aligned", "af_afribooms_aligned":
        gold = ensdep.read(folder / "conll18" / name / "gold.conllu")
        paths = sorted((folder / "conll18" / name).glob("*.conllu"))
        parses = [ensdep.read(path) for path in paths if path.stem != "gold"]
        parts = slice(0, None, 2), slice(1, None, 2)
        yield name, *(([parse.take(part) for parse in parses], gold.take(part)) for part in parts)


def scores(validation: Sample, test: Sample) -> tuple[str, float, float, float]:
    """The metric; then the test scores of the best parser, a plain vote and the fitted ensemble."""
    (parses, gold), model = test, ensdep.fit(*validation)

    def score(parse: Corpus) -> float:
        return ensdep.evaluate(parse, gold).counts(model.report.metric).score

    best, plain = max(map(score, parses)), score(ensdep.aggregate(parses))
    return model.report.metric.upper(), best, plain, score(model.aggregate(parses))


def subpools(validation: Sample, test: Sample, count: int = 50) -> list[str]:
    """The gain over the parser that is best on the test set, in random pools of two to eight."""
    random = np.random.default_rng(0)
    gains = []
    for size in random.integers(2, 9, count):
        pool = random.choice(len(test[0]), size, replace=False)
        samples = (([parses[i] for i in pool], gold) for parses, gold in (validation, test))
        _, best, _, fitted = scores(*samples)
        gains.append(100 * (fitted - best))
    below = sum(gain < 0 for gain in gains)
    return [f"{np.mean(gains):+.2f}", f"{min(gains):+.2f}", f"{below} of {count}"]


def report(folder: Path) -> None:
    rows, small_pools = [], []
    for title, validation, test in (*wsj_cases(folder), *conll_cases(folder)):
        metric, *values = scores(validation, test)
        rows.append([title, metric, *map(percent, values)])
        if len(test[0]) in (9, 30):
            small_pools.append([title, *subpools(validation, test)])
    print_table(["pool", "", "best parser", "plain vote", "fit"], rows, n_left=2)
    print()
    print_table(["2 to 8 parsers from", "mean gain", "worst", "below the best"], small_pools)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    warnings.simplefilter("ignore", InputWarning)  # the variants are not all trees
    try:
        report(parser.parse_args().data)
    except InputError as error:
        note(f"error: {error}")
        sys.exit(2)
