"""The counterparts of the paper's Tables 1 and 3, as Markdown."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter

import numpy as np
from torch import nn

import ensdep
from bench.papers.parsers.command import markdown
from bench.timing import QUOTED_AGGREGATION, QUOTED_PARSERS

from .models import ENSDEP, TORCH, Charts
from .text import Text
from .training import PARSERS, parse

Run = dict[str, nn.Module]  # one parser of each kind, all with one seed
Members = list[tuple[str, int]]  # each parser's name and run

JOINT = "Sib&L-NDMV"
QUOTED_UAS = dict(zip(PARSERS, (53.0, 48.1, 51.0, 62.4, 64.3, 67.9), strict=True))
# Each method's title, and its UAS in the paper for five parsers and for six.
SELECTIONS = {
    "none": ("accuracy alone", 63.8, ""),
    "kuncheva": ("Kuncheva's diversity", 65.8, ""),
    "society_entropy": ("society entropy", 67.3, 68.8),
    "validation": ("ensemble validation", 67.8, 68.4),
}
ROUNDS = 3


def adjacent_words(gold: ensdep.Corpus, step: int) -> ensdep.Corpus:
    """Each word attaches to the next word, or with a `step` of -1 to the one before."""
    return ensdep.Corpus.from_heads([(np.arange(1, n + 1) + step) % (n + 1) for n in gold.lengths])


class Pool:
    """Every trained parser's trees for the validation and the test sentences."""

    def __init__(self, text: Text, runs: Sequence[Run]) -> None:
        self.golds = text.validation_gold, text.test_gold
        self.parses = {
            (name, index): (parse(model, text, text.validation), parse(model, text, text.test))
            for index, run in enumerate(runs)
            for name, model in run.items()
        }

    def validation(self, members: Members) -> list[ensdep.Corpus]:
        return [self.parses[member][0] for member in members]

    def vote(self, members: Members, *, weighted: bool = False) -> list[ensdep.Corpus]:
        weights = None
        if weighted:
            parses = self.validation(members)
            weights = ensdep.estimate_weights(parses, self.golds[0], scheme="accuracy")
        return self.aggregate(members, weights, "eisner")

    def aggregate(self, members: Members, weights: object, decoder: str) -> list[ensdep.Corpus]:
        splits = zip(*(self.parses[member] for member in members), strict=True)
        return [ensdep.aggregate(list(parses), weights, decoder=decoder) for parses in splits]

    def select(self, names: Sequence[str], method: str) -> tuple[Members, float | None]:
        """As many parsers as there are kinds, from all their runs."""
        pool = [member for member in self.parses if member[0] in names]
        chosen = ensdep.select(
            self.validation(pool), self.golds[0], len(names), method=method, decoder="eisner"
        )
        return [pool[index] for index in chosen.indices], chosen.alpha

    def scores(self, runs: Sequence[Sequence[ensdep.Corpus]]) -> list[str]:
        """The validation and the test UAS, with their deviations over several runs."""
        cells = []
        for parses, gold in zip(zip(*runs, strict=True), self.golds, strict=True):
            uas = [100 * ensdep.evaluate(trees, gold).uas for trees in parses]
            cells.append(f"{np.mean(uas):.1f}" + (f" ± {np.std(uas):.1f}" if len(uas) > 1 else ""))
        return cells


def table_1(text: Text, runs: Sequence[Run]) -> str:
    pool, indices, rows = Pool(text, runs), range(len(runs)), []

    def add(title: str, trees: Sequence[Sequence[ensdep.Corpus]], quoted: object = "") -> None:
        rows.append([title, *pool.scores(trees), quoted])

    for title, step in (("head is the word before", -1), ("head is the next word", 1)):
        add(title, [[adjacent_words(gold, step) for gold in pool.golds]])
    for name in PARSERS:
        add(name, [pool.parses[name, index] for index in indices], QUOTED_UAS[name])
    single = pool.select(list(PARSERS), "none")[0][0]
    add(f"the one best on validation: {_named([single])}", [pool.parses[single]])

    five, notes = [name for name in PARSERS if name != JOINT], []
    for column, (size, names) in enumerate((("five", five), ("six", list(PARSERS)))):
        ensembles = [[(name, index) for name in names] for index in indices]
        if size == "five":
            add("five, CIM", [pool.aggregate(e, "cim_threshold", "word") for e in ensembles], 58.8)
        add(f"{size}, unweighted", [pool.vote(e) for e in ensembles], (65.7, 67.9)[column])
        weighted = [pool.vote(members, weighted=True) for members in ensembles]
        add(f"{size}, weighted", weighted, (66.6, 68.4)[column])
        trees = {}
        for method, (title, *quoted) in SELECTIONS.items():
            members, alpha = pool.select(names, method)
            trees[method] = pool.vote(members)
            add(f"{size} of {len(names) * len(runs)}, by {title}", [trees[method]], quoted[column])
            if method == "society_entropy":
                notes.append(f"Society entropy chose {_named(members)} (alpha = {alpha:g}).")
        rivals = {"accuracy alone": trees["none"], "the one best": pool.parses[single]}
        for title, rival in rivals.items():
            test = ensdep.compare(trees["society_entropy"][1], rival[1], pool.golds[1])
            notes.append(f"Against {title} on the test set, p = {test.p_value:.2g}.")
    header = ["UAS", "validation", "test", "paper, WSJ (quoted)"]
    return markdown(header, rows) + "\n" + "\n".join(notes) + "\n"


def _named(members: Members) -> str:
    return ", ".join(f"{name} {index + 1}" for name, index in members)


def _median_seconds(tasks: Sequence[Callable[[], object]]) -> list[float]:
    """The tasks take turns, so that a slow spell hits them all."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(ROUNDS):
        for task, own in zip(tasks, times, strict=True):
            start = perf_counter()
            task()
            own.append(perf_counter() - start)
    return [statistics.median(own) for own in times]


def table_3(text: Text, run: Run) -> str:
    batches, rows, totals = text.batches(text.test), [], np.zeros(2)

    def ms(seconds: float) -> str:
        return np.format_float_positional(1000 * seconds / len(text.test), 2, False, False, "-")

    def parse_all(model: nn.Module, charts: Charts) -> None:
        for batch in batches:
            model.parse(batch, charts)

    def add(title: str, times: Sequence[float], quoted: float) -> None:
        rows.append([title, *map(ms, times), f"{times[0] / times[1]:.1f}×", f"{quoted:.1f}"])

    for name, model in run.items():
        times = _median_seconds([partial(parse_all, model, charts) for charts in (TORCH, ENSDEP)])
        add(name, times, QUOTED_PARSERS[name])
        totals += times
    add("all six", totals.tolist(), sum(QUOTED_PARSERS.values()))

    parses = [parse(model, text, text.test) for model in run.values()]
    # New copies in each round, since a corpus remembers its checks.
    copies = [[p.with_parse(p.heads) for p in parses] for _ in range(ROUNDS)]
    (seconds,) = _median_seconds([lambda: ensdep.aggregate(copies.pop(), decoder="eisner")])
    rows.append(["aggregation of the six", "", ms(seconds), "", QUOTED_AGGREGATION])
    header = ["ms per sentence", "torch chart", "ensdep's chart", "ratio", "paper, WSJ (quoted)"]
    return markdown(header, rows)
