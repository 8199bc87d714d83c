"""`aggregate` on the WSJ test set: the five parsers of the paper's first run, already read."""

import baseline
import numpy as np
import pytest
from shayegh import wsj

import ensdep

RUN = [wsj.NAMES[parser] for parser in wsj.FIVE[0]]


def read(data, parser, split):
    return ensdep.read(next((data / "wsj/individuals" / parser).glob(f"{split}.*")))


@pytest.fixture(scope="module")
def parses(data):
    return [read(data, parser, "te") for parser in RUN]


@pytest.mark.parametrize("weighting", ["no weights", "validation UAS", "its log-odds"])
def test_against_scalar_c(race, data, parses, weighting):
    """Accuracies on one set share a denominator, and so are decoded as counts; log-odds are not."""
    gold = read(data, "Gold", "d")
    uas = np.array([ensdep.evaluate(read(data, parser, "d"), gold).uas for parser in RUN])
    weights = {"validation UAS": uas, "its log-odds": np.log(uas / (1 - uas))}.get(weighting)
    weighted = weights is not None
    votes, offsets = np.stack([parse.heads for parse in parses]), parses[0].offsets
    floats = np.array(weights if weighted else [1] * len(RUN), np.float32)
    longest = int(np.diff(offsets).max())

    def ours():
        return ensdep.aggregate(parses, weights, decoder="eisner").heads

    def scalar():
        return baseline.aggregate(votes, floats, offsets, longest)

    # With weights, the baseline's rounding settles a few ties another way.
    assert (ours() == scalar()).mean() >= (0.98 if weighted else 1)
    peers = {"scalar C": scalar}
    if not weighted:
        peers["the limit"] = baseline.peak(np.diff(offsets), "byte")
    targets = {"scalar C": 10 if weighted else 20}
    race(f"`aggregate`, {weighting}", ours, peers, targets=targets, per=len(parses[0]))


@pytest.mark.filterwarnings("ignore:voting word by word")
@pytest.mark.parametrize("decoder", ["dpst", "mst", "attardi", "word"])
def test_against_eisner(race, parses, decoder):
    race(
        f'`aggregate`, `decoder="{decoder}"`',
        lambda: ensdep.aggregate(parses, decoder=decoder),
        {'`"eisner"`': lambda: ensdep.aggregate(parses, decoder="eisner")},
        targets={'`"eisner"`': 1 / 1.5} if decoder == "dpst" else None,
        per=len(parses[0]),
    )
