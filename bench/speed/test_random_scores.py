"""The decoders on batches of random scores, where every sentence needs its search."""

import numpy as np
import pytest

import ensdep
from bench.speed import baseline, peers
from ensdep.cli.latency import Batch

SECTION = "Random scores"
COUNTS = {10: 1024, 20: 256, 40: 256, 120: 16}

pytestmark = pytest.mark.parametrize("n", COUNTS)


def random_batch(n):
    return np.random.default_rng(n).standard_normal((COUNTS[n], n + 1, n + 1), np.float32)


def test_mst(race, n):
    scores, name = random_batch(n), "spacy-experimental"
    rivals = {
        "plain C": peers.plain_c(ensdep.mst, [Batch(scores)]),
        name: peers.package(name, list(scores), None),
    }
    race("`mst`", lambda: ensdep.mst(scores), rivals, per=len(scores), column=f"{n} words")


def test_eisner(race, n):
    scores = random_batch(n)
    rivals = {
        "plain C": peers.plain_c(ensdep.eisner, [Batch(scores)]),
        "ltp-extension": peers.package("ltp-extension", list(scores), len(scores)),
        "the limit": baseline.peak([n] * len(scores), "float", products=2),
    }
    race("`eisner`", lambda: ensdep.eisner(scores), rivals, per=len(scores), column=f"{n} words")
