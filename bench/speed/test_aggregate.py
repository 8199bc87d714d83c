"""`aggregate` and `vote` on the WSJ test set, for the five parsers of the paper's first run."""

import numpy as np
import pytest

import ensdep
from bench.papers.shayegh import wsj
from bench.speed import baseline

SECTION = "Combining"
RUN = [wsj.NAMES[parser] for parser in wsj.FIVE[0]]

pytestmark = pytest.mark.filterwarnings("ignore:voting word by word")


def read(data, parser, split):
    return ensdep.read(next((data / "wsj/individuals" / parser).glob(f"{split}.*")))


@pytest.fixture(scope="module")
def parses(data):
    return [read(data, parser, "te") for parser in RUN]


@pytest.fixture(scope="module", params=["no weights", "validation UAS", "log-odds"])
def weighting(request, data):
    """Accuracies on one set share a denominator, and so are decoded as counts; log-odds are not."""
    gold = read(data, "Gold", "d")
    uas = np.array([ensdep.evaluate(read(data, parser, "d"), gold).uas for parser in RUN])
    weights = {"validation UAS": uas, "log-odds": np.log(uas / (1 - uas))}
    return request.param, weights.get(request.param)


def scalar_c(parses, weights):
    """The baseline counts and decodes the whole corpus in one call."""
    votes, offsets = np.stack([parse.heads for parse in parses]), parses[0].offsets
    floats = np.array([1] * len(parses) if weights is None else weights, np.float32)
    longest = int(np.diff(offsets).max())
    return lambda: baseline.aggregate(votes, floats, offsets, longest)


def each_sentence(parses):
    return [np.array(columns, np.int64) for columns in zip(*parses, strict=True)]


def test_one_call_per_sentence(race, parses, weighting):
    name, weights = weighting
    sentences, scalar = each_sentence(parses), scalar_c(parses, weights)

    def ours():
        return [ensdep.vote(heads, weights) for heads in sentences]

    np.testing.assert_array_equal(np.concatenate(ours()), ensdep.aggregate(parses, weights).heads)
    title, shown = f"`vote`, {name}", weights is None
    race(title, ours, {"plain C": scalar}, per=len(sentences), shown=shown)


def test_against_scalar_c(race, parses, weighting):
    name, weights = weighting
    weighted, scalar = weights is not None, scalar_c(parses, weights)

    def ours():
        return ensdep.aggregate(parses, weights, decoder="eisner").heads

    # With weights, the baseline's rounding settles a few ties another way.
    assert (ours() == scalar()).mean() >= (0.98 if weighted else 1)
    title, shown = f"`aggregate`, {name}", name != "validation UAS"
    race(title, ours, {"plain C": scalar}, per=len(parses[0]), shown=shown)
