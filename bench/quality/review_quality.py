"""What the answers to `ensdep review --words` gain, and how well `review` ranks sentences.

    python -m bench.quality.review_quality --data DIR --every 2 --plot docs/answers.png

Gold answers the questions, and skips one whose arc does not fit the combined words. The gain is
LAS on the words that were not asked, less that of the best parser on those words. Each treebank
gives a pool of two, three and four parsers, and is combined by the model that `train_built_in` left
in --cache and that has not seen its language. The modern sets have the model that ships.
"""

import argparse
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ensdep
from bench.quality.pools import data
from bench.quality.pools.scoring import are_right, use_built_in
from ensdep.cli.output import note, percent, print_table
from ensdep.ensemble.review.disputes import Disputes

COUNTS = (30, 100, 300)
COMPARED = 100
SIZES = {2: "two parsers", 3: "three parsers", 4: "four parsers"}
MEASURES = (
    "errors in the first tenth of the words, by default",
    "the same, with --per-word",
    "LAS of the most confident quarter of the sentences",
)


def agreement(parse, others):
    """For each of the others, where it has a word's head and universal label, and where any."""
    aligned = ensdep.align([parse, *others], warn=False)
    universal = [name.partition(":")[0] for name in (*aligned.label_names, "_")]
    labels = np.unique(universal, return_inverse=True)[1][aligned.labels]
    heads = aligned.heads
    return (heads[1:] == heads[0]) & (labels[1:] == labels[0]), heads[1:] >= 0


@dataclass
class Trial:
    """One pool, with gold for its annotator."""

    parses: dict[str, ensdep.Corpus]
    gold: ensdep.Corpus

    def __post_init__(self):
        self.combined = ensdep.combine(self.parses)
        self.disputes = Disputes(self.combined, list(self.parses.values()))
        self.truth = ensdep.align([self.gold], base=self.combined, warn=False)
        self.sentence_of = np.repeat(np.arange(len(self.combined)), self.combined.lengths)
        self.right = agreement(self.gold, self.parses.values())[0]

    def answers(self, asked):
        known = asked[self.truth.heads[0, asked] >= 0]
        # Where two of gold's sentences were joined, only one root can be given.
        roots = known[self.truth.heads[0, known] == 0]
        known = np.setdiff1d(known, roots[1:][np.diff(self.sentence_of[roots]) == 0])
        heads, labels = np.full((2, len(self.sentence_of)), -1)
        heads[known], labels[known] = self.truth.heads[0, known], self.truth.labels[0, known]
        blanks = dict.fromkeys(("lemma", "upos", "xpos", "feats", "deps", "misc"), "_")
        parse = self.combined.with_parse(heads, labels, self.truth.label_names)
        parse = parse.take(np.unique(self.sentence_of[known]))
        parse = parse.with_columns(**{k: [v] * len(parse.heads) for k, v in blanks.items()})
        return parse.with_comments({"review_status": ["answered"] * len(parse)})

    def gain(self, asked):
        result = ensdep.combine(self.parses, self.answers(asked)) if len(asked) else self.combined
        # Only the asked words have a head here, so aligning finds them among gold's.
        marks = np.full(len(self.sentence_of), -1)
        marks[asked] = 0
        unasked = ensdep.align([self.combined.with_parse(marks)], base=self.gold, warn=False)
        kept = unasked.heads[0] < 0
        right = np.vstack([agreement(self.gold, [result])[0], self.right])[:, kept].sum(axis=1)
        sizes = np.array([len(each.heads) for each in (result, *self.parses.values())])
        las = 200 * right / (sizes - (~kept).sum() + kept.sum())
        return las[0] - las[1:].max()

    def at_random(self, n_words, random):
        return np.sort(random.permutation(np.flatnonzero(self.disputes.open["arc"]))[:n_words])

    def ranking(self):
        """The `MEASURES` at random, by the share of parsers that agree, and by confidence."""
        is_wrong = ~are_right(self.combined, self.gold)
        same, voted = agreement(self.combined, self.parses.values())
        shares = same.sum(axis=0) / np.maximum(voted.sum(axis=0), 1)
        found = [(0.1, 0.1, 1 - is_wrong.mean())]
        for confidence in shares, self.combined.confidence:
            errors = np.bincount(self.sentence_of, 1 - confidence)
            rates = errors / self.combined.lengths
            orders = (np.argsort(-key[self.sentence_of], kind="stable") for key in (errors, rates))
            read = [is_wrong[each[: len(each) // 10]].sum() / is_wrong.sum() for each in orders]
            safest = np.argsort(rates, kind="stable")[: len(rates) // 4]
            found.append((*read, 1 - is_wrong[np.isin(self.sentence_of, safest)].mean()))
        return found


def trials(folder, cache, every):
    """Each pool's group, its trial, and a source of random numbers."""
    for archive in data.archives(folder, "modern"):
        treebank = data.Treebank(archive, cache)
        note(treebank.name)
        yield "modern sets", Trial(treebank.parses, treebank.gold), treebank.random("questions")
    folds = data.folds(folder)
    for archive in data.archives(folder)[::every]:
        treebank = data.Treebank(archive, cache)
        note(treebank.name)
        use_built_in(data.model_path(cache, folds[treebank.language]))
        for size, group in SIZES.items():
            (pool,) = treebank.pools(size, 1)
            yield group, Trial(pool, treebank.gold), treebank.random(f"questions {size}")


def plot(gains, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 2.9), layout="constrained")
    for axes, (title, reduce) in zip(
        figure.subplots(1, 2), (("Mean gain", np.mean), ("Worst pool", np.min)), strict=True
    ):
        for (group, rows), marker in zip(gains.items(), "Dos^", strict=True):
            axes.plot((0, *COUNTS), reduce(rows, axis=0)[:-1], marker=marker, ms=4, label=group)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set(title=title, xlabel="answers", ylabel="LAS over the best parser")
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path("build/built-in"), metavar="DIR")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth treebank")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ensdep.InputWarning)
    gains, rankings = defaultdict(list), []
    for group, trial, random in trials(args.data, args.cache, args.every):
        chosen = [*map(trial.disputes.choose, (0, *COUNTS)), trial.at_random(COMPARED, random)]
        gains[group].append([*map(trial.gain, chosen)])
        if group in SIZES.values():
            rankings.append(trial.ranking())
    print_table(
        ["mean gain (worst)", "pools", *map(str, (0, *COUNTS)), f"{COMPARED} at random"],
        [
            [group, len(rows), *(f"{np.mean(c):+.2f} ({min(c):+.2f})" for c in np.transpose(rows))]
            for group, rows in gains.items()
        ],
    )
    means = np.mean(rankings, axis=0).T
    print_table(
        ["%", "random", "vote shares", "confidence"],
        [[name, *map(percent, row)] for name, row in zip(MEASURES, means, strict=True)],
    )
    if args.plot:
        plot(gains, args.plot)


if __name__ == "__main__":
    main()
