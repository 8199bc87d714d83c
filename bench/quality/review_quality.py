"""How well `ensdep review` ranks, on the test parts of the CoNLL 2018 panel.

    python -m bench.quality.review_quality --data DIR

Each figure is a mean over the 22 treebanks, for `combine`'s parse of nine systems with no gold,
by a built-in model that was trained without the treebank's language.
A word is wrong unless it is one of gold's and has gold's head and universal label.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import ensdep
from bench.quality.combine_quality import N_FOLDS, use_built_in, without_fold
from bench.quality.panel.data import TREEBANKS, load
from ensdep.cli.output import note, percent, print_table

MEASURES = (
    "errors found in the first tenth of the words, ranked word by word",
    "the same, in sentences ranked by expected errors",
    "the same, in sentences ranked by expected errors per word",
    "LAS of the most confident quarter of the sentences",
    "share of the words that are in that quarter",
)
RANKINGS = ("random", "head votes", "pair votes", "confidence")
N_SHUFFLES = 20


def agreement(parse, others):
    """Whether each of the others has each word's head, its label too, and any head at all."""
    aligned = ensdep.align([parse, *others], warn=False)
    universal = [name.partition(":")[0] for name in (*aligned.label_names, "_")]
    labels = np.unique(universal, return_inverse=True)[1][aligned.labels]
    heads = aligned.heads[1:] == aligned.heads[0]
    return heads, heads & (labels[1:] == labels[0]), aligned.heads[1:] >= 0


def measure(parse, confidence, is_wrong):
    n_read = len(is_wrong) // 10
    sentence_of = np.repeat(np.arange(len(parse)), parse.lengths)
    errors = np.bincount(sentence_of, 1 - confidence)

    def found(key):
        return is_wrong[np.argsort(key, kind="stable")[:n_read]].sum() / is_wrong.sum()

    safest = np.isin(sentence_of, np.argsort(errors / parse.lengths)[: len(parse) // 4])
    return (
        found(confidence),
        found(-errors[sentence_of]),
        found(-(errors / parse.lengths)[sentence_of]),
        1 - is_wrong[safest].mean(),
        safest.mean(),
    )


def at_random(is_wrong):
    """What a random choice gives on average."""
    return 0.1, 0.1, 0.1, 1 - is_wrong.mean(), 0.25


def figures(parse, part):
    is_wrong = ~agreement(parse, [part.gold])[1][0]
    *votes, voted = agreement(parse, part.parses)
    shares = [each.sum(axis=0) / np.maximum(voted.sum(axis=0), 1) for each in votes]
    # Vote shares tie often, so their order is drawn many times.
    noise = 1e-9 * np.random.default_rng(0).random((N_SHUFFLES, len(is_wrong)))
    by_share = [
        np.mean([measure(parse, share - each, is_wrong) for each in noise], axis=0)
        for share in shares
    ]
    return at_random(is_wrong), *by_share, measure(parse, parse.confidence, is_wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path("build/built-in"), metavar="DIR")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ensdep.InputWarning)
    results = []
    for number, treebank in enumerate(TREEBANKS):
        note(treebank)
        use_built_in(without_fold(args.data, number % N_FOLDS, args.cache))
        part = load(args.data, treebank).test
        results.append(figures(ensdep.combine(part.parses), part))
    means = np.mean(results, axis=0).T
    losses = np.less(*np.moveaxis(results, 1, 0)[[3, 2]]).sum(axis=0)
    print_table(
        ["%", *RANKINGS, "treebanks below pair votes"],
        [
            [name, *map(percent, row), n]
            for name, row, n in zip(MEASURES, means, losses, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
