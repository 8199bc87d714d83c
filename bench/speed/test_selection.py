"""Ensemble selection on the WSJ validation set, against NumPy on one-hot votes."""

import itertools

import numpy as np
import pytest

import ensdep
from bench.papers.shayegh.wsj import POOL_25, Split, find_individuals

ALPHA = 0.4


@pytest.fixture(scope="module")
def validation(data):
    return Split(find_individuals(data), "d")


class OneHot:
    """Society entropy from a (parsers, words, heads) tensor, with no loop over any of them."""

    def __init__(self, parses, gold):
        heads = np.stack([parse.heads for parse in parses])
        self.votes = np.eye(heads.max() + 1)[heads]
        self.uas = (heads == gold.heads).mean(axis=1)

    def objective(self, counts, total_uas, size):
        shares = counts / size
        entropy = -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=(1, 2)) / counts.shape[1]
        return total_uas / size + ALPHA * entropy

    def forward(self, k):
        members = [int(self.uas.argmax())]
        while len(members) < k:
            rest = np.delete(np.arange(len(self.uas)), members)
            counts = self.votes[members].sum(axis=0) + self.votes[rest]
            total_uas = self.uas[members].sum() + self.uas[rest]
            members.append(int(rest[self.objective(counts, total_uas, len(members) + 1).argmax()]))
        return members

    def exhaustive(self, k):
        best = -np.inf, []
        for first in map(list, itertools.combinations(range(len(self.uas) - 1), k - 1)):
            after = first[-1] + 1
            counts = self.votes[first].sum(axis=0) + self.votes[after:]
            scores = self.objective(counts, self.uas[first].sum() + self.uas[after:], k)
            best = max(best, (scores.max(), [*first, after + int(scores.argmax())]))
        return best[1]


def test_forward_5_of_15(race, validation):
    parses, gold = validation.of(POOL_25[:15]), validation.gold

    def ours():
        return ensdep.select(parses, gold, 5, alpha=ALPHA).indices

    def one_hot():
        return OneHot(parses, gold).forward(5)

    assert ours() == one_hot()
    peer = "one-hot NumPy"
    race("select 5 of 15", ours, {peer: one_hot}, targets={peer: 100}, per=1, unit="selection")


def test_exhaustive_5_of_25(race, validation):
    parses, gold = validation.of(POOL_25), validation.gold
    found = {}

    def ours():
        found["ours"] = ensdep.select(parses, gold, 5, alpha=ALPHA, search="exhaustive").indices

    def one_hot():
        found["one-hot"] = OneHot(parses, gold).exhaustive(5)

    race("select 5 of 25, exhaustive", ours, {"one-hot NumPy": one_hot}, per=1, unit="selection")
    assert sorted(found["ours"]) == found["one-hot"]


def test_society_entropy_against_ensemble_validation(race, validation):
    parses, gold = validation.of(POOL_25[:15]), validation.gold
    race(
        "select 5 of 15, by method",
        lambda: ensdep.select(parses, gold, 5, alpha=ALPHA),
        {
            "with alpha tuned": lambda: ensdep.select(parses, gold, 5),
            "ensemble validation": lambda: ensdep.select(parses, gold, 5, method="validation"),
        },
        per=1,
        unit="selection",
    )


@pytest.mark.parametrize(
    "options", [{}, {"search": "exhaustive"}, {"method": "kuncheva"}, {"method": "validation"}]
)
def test_against_the_release(race, release, validation, options):
    columns = [list(each) for each in (validation.gold, *validation.of(POOL_25[:15]))]
    gold, *parses = map(ensdep.Corpus.from_heads, columns)
    call = "ensdep.select(parses, gold, 5, **options).indices"
    setup = "gold, *parses = map(ensdep.Corpus.from_heads, columns)"
    theirs = release(call, setup, columns=columns, options=options)

    def ours():
        return ensdep.select(parses, gold, 5, **options).indices

    assert ours() == theirs()
    title = " ".join(["select 5 of 15", *options.values()])
    race(title, ours, {"the release": theirs}, per=1, unit="selection")
