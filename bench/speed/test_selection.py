"""Ensemble selection on the WSJ validation set, against NumPy on one-hot votes."""

import numpy as np
import pytest

import ensdep
from bench.papers.shayegh.wsj import POOL_25, Split, find_individuals

SECTION = "Combining"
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


def test_forward_5_of_15(race, validation):
    parses, gold = validation.of(POOL_25[:15]), validation.gold

    def ours():
        return ensdep.select(parses, gold, 5, alpha=ALPHA).indices

    def one_hot():
        return OneHot(parses, gold).forward(5)

    assert ours() == one_hot()
    race("`select`, 5 of 15", ours, {"one-hot NumPy": one_hot})
