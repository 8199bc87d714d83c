"""The model's compiled loops, against their definitions in plain Python and NumPy."""

import math
from itertools import pairwise

import numpy as np
import pytest

from ensdep.ensemble.learned import COMPARISONS, MEASURES, Judge, Network, Scorer, _model
from ensdep.ensemble.learned.arcs import candidates
from ensdep.ensemble.learned.choices import Choices
from ensdep.ensemble.learned.lines import Strings
from ensdep.ensemble.learned.spelling import CAPITAL, DIGIT, LOWER_CASE, Spelling

each_seed = pytest.mark.parametrize("seed", range(20))


def close(expected):
    return pytest.approx(np.asarray(expected, float), rel=1e-4, abs=1e-4)


def random_choices(rng, size, n_parsers, features=None):
    """Each parser proposes one of an item's candidates, or abstains."""
    items = np.sort(rng.integers(0, 12, size))
    proposers, cast = np.zeros((2, size, n_parsers), np.float32)
    for item in set(items):
        for parser in np.flatnonzero(rng.random(n_parsers) < 0.9):
            cast[items == item, parser] = 1
            proposers[rng.choice(np.flatnonzero(items == item)), parser] = 1
    places = rng.integers(-1, 12, size), np.repeat(np.arange(3, dtype=np.int64), 4)
    return Choices("arc", items, items, features, None, None, proposers, cast, (), places)


def softmax(scores, items):
    odds = np.exp(scores)
    return np.array(
        [own / (1 + odds[items == item].sum()) for own, item in zip(odds, items, strict=True)]
    )


def compared(measures, choices):
    items, (parents, sentence_of) = choices.items, choices.places
    proposers, cast = choices.proposers.astype(float), choices.cast.astype(float)
    measures = np.column_stack([3 * softmax(measures[:, 0], items), measures[:, 1:]])
    turnout = cast.sum(axis=1, keepdims=True).clip(1)
    shares = proposers.sum(axis=1, keepdims=True) / turnout
    own = measures - (items == items[:, None]) @ (shares * measures)
    excess, n_items = proposers - cast * shares, len(set(items))
    leads = excess.T @ measures / (n_items + 100)
    standing, sentences = np.exp(leads[:, 1] - leads[:, 1].max()), sentence_of[items]
    rows = []
    for i, (word, head) in enumerate(zip(items, parents, strict=True)):
        leaning, alike = 4 * excess[i] / turnout[i], (proposers == proposers[i]).all(axis=1)
        around = [
            items == head,
            parents == word,
            (parents == head) & ((head >= 0) | (sentences == sentences[i])),
            abs(items - word) == 1,
            ((sentences == sentences[i]) & (items != word)) / 2,
        ]
        around[2][i] = False
        rows.append(
            [
                *own[i],
                *leaning @ leads,
                *own[alike].sum(axis=0) / (alike.sum() + 50),
                measures[i, 0],
                *((side * standing).max() for side in (proposers[i], cast[i] - proposers[i])),
                math.log(alike.sum() * len(standing) / n_items + 0.01) / 2,
                *np.ravel([(each * (proposers @ leaning)) @ own for each in around]),
            ]
        )
    return np.array(rows)


@pytest.mark.parametrize(("size", "n_units", "n_parsers"), [(1, 1, 1), (7, 15, 3), (40, 70, 70)])
def test_a_network_and_its_judge(size, n_units, n_parsers, simd):
    rng = np.random.default_rng(size)
    values, codes = rng.normal(size=(5, size)), rng.integers(0, 6, size)
    hidden, output, table, measures, judging, verdict = (
        rng.normal(size=shape) / 4
        for shape in [
            *((n_units, 6), 6 + n_units, (4, n_units)),
            *((MEASURES, n_units + 1), (17, n_units + COMPARISONS + 1), 17),
        ]
    )
    features = {**dict(zip("abcde", values, strict=True)), "kind": codes}
    choices = random_choices(rng, size, n_parsers, features)
    network = Network([*"abcde"], hidden.tolist(), output.tolist(), {"kind": table.tolist()})
    inputs = np.vstack([values, np.ones(size)])
    units = np.maximum(hidden @ inputs + table[np.minimum(codes, 3)].T, 0)
    plain = output @ np.vstack([inputs, units])
    assert Scorer(network).scores(choices) == close(plain)

    comparisons = compared((measures @ np.vstack([units, inputs[-1]])).T, choices)
    judged = verdict @ np.maximum(judging @ np.vstack([units, comparisons.T, inputs[-1]]), 0)
    judge = Judge(measures.tolist(), judging.tolist(), verdict.tolist())
    assert Scorer(network, judge=judge).scores(choices) == close(plain + judged)


def test_a_layer_has_the_same_bits_on_every_instruction_set(simd):
    rng = np.random.default_rng(0)
    inputs, weights = (rng.standard_normal(x, np.float32) for x in ((13, 50), (1, 51, 16)))
    expected = np.tile(weights[0, -1], (13, 1))
    for column, row in zip(inputs.T, weights[0], strict=False):
        expected += column[:, None] * row
    floors, units = np.full(16, -np.inf, np.float32), np.empty_like(expected)
    _model.apply_layer(inputs, [], weights, np.array([51], np.int32), floors, units)
    assert units.tobytes() == expected.tobytes()


def test_the_softmax():
    scores, items = np.linspace(-39, 39, 500), np.arange(500) // 3
    assert _model.probabilities(scores, items) == pytest.approx(softmax(scores, items), rel=1e-8)
    assert _model.probabilities(np.array([1e9, -np.inf]), items[2:4]) == close([1, 0])


@each_seed
def test_counts(seed):
    rng = np.random.default_rng(seed)
    size = 1 + 10 * seed
    items, shares = np.sort(rng.integers(0, 30, size)), rng.random(size, np.float32)
    rows = np.flatnonzero(rng.random(size) < rng.choice([0.1, 0.5, 1]))
    counts = _model.Counts(shares, items, rows)
    for n_values in 3, 1000, 2, 100:
        outcome, *context = rng.integers(-2, n_values, (3, size), np.int32)
        context[0] *= rng.choice([1, 2**20])
        met = np.equal.outer(context[0], context[0]) & np.equal.outer(context[1], context[1])
        met &= items != items[:, None]
        seen, total = (met & (outcome == outcome[:, None]))[rows] @ shares, met[rows] @ shares + 1
        expected = seen / total, np.log((seen + 0.1) / total) / 4
        assert counts.rates([outcome], context) == close(expected)


@each_seed
def test_votes(seed):
    rng = np.random.default_rng(seed)
    choices, weights = random_choices(rng, 30, 4), rng.random(4) + 0.1
    proposers, cast, traits = choices.proposers, choices.cast, rng.normal(size=(12, 4))
    totals = (cast @ weights).clip(1e-9)
    shares = proposers @ weights / totals
    assert _model.share(proposers, cast, weights) == close(shares)
    places = choices.places[0]
    lead = ((proposers - cast * shares[:, None]) * traits[places]) @ weights * 4 / totals
    leaning = _model.leanings(proposers, cast, weights)
    assert _model.local_lead(leaning, traits, places) == close(lead)

    values = rng.integers(-1, 3, (3, 25), np.int32)
    distinct = [list(dict.fromkeys(own[own >= 0])) for own in values.T]
    both = (values >= 0) & (values[:, None] >= 0) & [len(each) > 1 for each in distinct]
    expected = (both & (values == values[:, None])).sum(axis=2), both.sum(axis=2)
    assert _model.agreement(values) == close(expected)
    words, found, rivals = _model.distinct_values(values)
    assert [found[words == word].tolist() for word in range(25)] == distinct
    assert rivals.tolist() == [k for k, word in enumerate(words) if len(distinct[word]) > 1]


@each_seed
def test_arcs(seed):
    """The parsers' heads are random, so they have cycles and gaps."""
    rng = np.random.default_rng(seed)
    offsets = np.cumsum([0, *rng.integers(1, 9, 4)], dtype=np.int64)
    lengths, size = np.diff(offsets), offsets[-1]
    firsts = np.repeat(offsets[:-1], lengths)
    heads = rng.integers(-1, np.repeat(lengths, lengths) + 1, (3, size)).astype(np.int32)
    heads[heads == np.arange(size) - firsts + 1] = 0
    labels = np.where(heads < 0, -1, rng.integers(0, 3, heads.shape)).astype(np.int32)
    weights, tags = rng.random(3, np.float32) + np.float32(0.1), np.ones(size + 1, np.int32)
    words, own_heads, own_labels = arcs = candidates(heads, labels, weights)
    table = _model.ArcTable(offsets, heads, labels, arcs, weights, tags, 4)

    parents = np.where(own_heads > 0, firsts[words] + own_heads - 1, -1)
    with_head = heads[:, words] == own_heads
    with_pair, total = with_head & (labels[:, words] == own_labels), weights @ (heads >= 0)
    shares = weights @ with_pair / total[words]
    assert table.parents.tolist() == parents.tolist() and table.shares == close(shares)
    support = np.array([np.bincount(words, row * shares, size) for row in with_pair]).T
    assert table.support[:-1] == close(support)
    for first, stop in pairwise(offsets):
        others = support[first:stop].sum(axis=0) - support[first:stop]
        assert table.around[first:stop] == close(others / (stop - first + 1))

    tree, merits = np.full(size + 1, -1), shares + weights @ with_head / total[words] / 4
    for word in set(words):
        tree[word] = parents[np.where(words == word, merits, -1).argmax()]
    numbers = "frequencies certainty on_sentence on_tag on_features"
    arrays = dict.fromkeys(numbers.split(), np.zeros(size + 1, np.float32))
    arrays |= dict.fromkeys(["forms", "upos", "kinds", "endings", "markers", "feats"], 0 * tags)
    arrays |= {name: np.zeros((4, size + 5), np.int32) for name in ("agreeing", "relations")}
    arrays |= {
        name: np.zeros(3 * size + 13, np.int64) for name in ("children", "kinds_of_children")
    }
    table.attach(arrays | {"errors": np.tile(tags, 3), "doubt": np.zeros(size + 2)}, -2)
    found = table.fits(np.arange(len(words), dtype=np.int64))
    for i, (word, head) in enumerate(zip(words, parents, strict=True)):
        low, high = sorted((word, head if head >= 0 else word))
        same_head = (parents == head) & (firsts[words] == firsts[word])
        twins = shares[same_head & (own_labels == own_labels[i])].sum() - shares[i]
        above = [head]
        for _ in range(4):
            above.append(tree[above[-1]])
        expected = {
            "crosses": any(not low <= each <= high for each in tree[low + 1 : high]),
            "reverses": tree[head] == word,
            "closes a cycle": word in above[1:],
            "same label under the head": min(twins, 1),
            "dependents": math.log1p(min(shares[parents == word].sum(), 5)),
            "best rival": max(np.delete(shares * (words == word), i), default=0),
        }
        assert [found[name][i] for name in expected] == close([*expected.values()])


def test_spelling():
    forms = Spelling(Strings.of(["İyi", "Mäuse", "läuse", "7", "a"]))
    assert forms.kinds.tolist() == [CAPITAL, CAPITAL, LOWER_CASE, DIGIT, LOWER_CASE, 0]
    assert len(set(forms.endings)) == 5 and forms.endings[1] == forms.endings[2]
    lemmas, codes = Spelling(Strings.of(["Maus", "Läuse"])), np.array([[1, 2], [0, 1]], np.int64)
    made = _model.lemmatisation(forms, lemmas, *codes)
    assert made["the form itself"].tolist() == [0, 1]
    assert made["letters kept"] == close([1 / 5, 1]) and made["letters added"] == close([1, 0])
