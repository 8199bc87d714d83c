"""`aggregate` and `vote` on the WSJ test set, for the five parsers of the paper's first run."""

import numpy as np
import pytest

import ensdep
from bench.papers.shayegh import wsj
from bench.speed import baseline

RUN = [wsj.NAMES[parser] for parser in wsj.FIVE[0]]

pytestmark = pytest.mark.filterwarnings("ignore:voting word by word")


def read(data, parser, split):
    return ensdep.read(next((data / "wsj/individuals" / parser).glob(f"{split}.*")))


@pytest.fixture(scope="module")
def parses(data):
    return [read(data, parser, "te") for parser in RUN]


@pytest.fixture(scope="module", params=["no weights", "validation UAS", "its log-odds"])
def weighting(request, data):
    """Accuracies on one set share a denominator, and so are decoded as counts; log-odds are not."""
    gold = read(data, "Gold", "d")
    uas = np.array([ensdep.evaluate(read(data, parser, "d"), gold).uas for parser in RUN])
    weights = {"validation UAS": uas, "its log-odds": np.log(uas / (1 - uas))}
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
    targets = {"scalar C": 2.5 if weights is None else 2}
    race(f"`vote`, {name}", ours, {"scalar C": scalar}, targets=targets, per=len(sentences))


def test_one_call_with_labels(race, data):
    paths = sorted((data / "conll18/en_ewt_aligned").glob("[A-Z]*.conllu"))[:5]
    parses = [ensdep.read(path) for path in paths]
    heads, cuts = each_sentence(parses), parses[0].offsets[1:-1]
    names = np.array([np.array(parse.label_names)[parse.labels] for parse in parses])
    labels = [each.tolist() for each in np.split(names, cuts, axis=1)]
    race(
        "`vote`, five English parsers, labels as strings",
        lambda: [ensdep.vote(h, labels=x) for h, x in zip(heads, labels, strict=True)],
        {"heads alone": lambda: [ensdep.vote(h) for h in heads]},
        per=len(heads),
    )


@pytest.mark.parametrize("decoder", ["eisner", "mst", "dpst", "attardi", "word"])
def test_against_the_release(race, release, parses, weighting, decoder):
    name, weights = weighting
    call = "ensdep.aggregate(parses, weights, decoder=decoder).heads"
    setup = (
        "import warnings; warnings.simplefilter('ignore');"
        "parses = [ensdep.Corpus.from_heads(each) for each in columns]"
    )
    columns = [list(parse) for parse in parses]
    theirs = release(call, setup, columns=columns, weights=weights, decoder=decoder)

    def ours():
        return ensdep.aggregate(parses, weights, decoder=decoder).heads

    np.testing.assert_array_equal(ours(), theirs())
    title = f'`aggregate`, `decoder="{decoder}"`, {name}'
    race(title, ours, {"the release": theirs}, per=len(parses[0]))


def test_against_scalar_c(race, parses, weighting):
    name, weights = weighting
    weighted, scalar = weights is not None, scalar_c(parses, weights)

    def ours():
        return ensdep.aggregate(parses, weights, decoder="eisner").heads

    # With weights, the baseline's rounding settles a few ties another way.
    assert (ours() == scalar()).mean() >= (0.98 if weighted else 1)
    peers = {"scalar C": scalar}
    if not weighted:
        peers["the limit"] = baseline.peak(parses[0].lengths, "byte")
    targets = {"scalar C": 10 if weighted else 20}
    race(f"`aggregate`, {name}", ours, peers, targets=targets, per=len(parses[0]))


@pytest.mark.parametrize("decoder", ["dpst", "mst", "attardi", "word"])
def test_against_eisner(race, parses, decoder):
    race(
        f'`aggregate`, `decoder="{decoder}"`',
        lambda: ensdep.aggregate(parses, decoder=decoder),
        {'`"eisner"`': lambda: ensdep.aggregate(parses, decoder="eisner")},
        targets={'`"eisner"`': 1 / 1.5} if decoder == "dpst" else None,
        per=len(parses[0]),
    )
