"""The compiled and vectorised parts of the learned ensemble, against plain Python."""

from collections import Counter
from itertools import compress, pairwise

import numpy as np
import pytest

from ensdep.ensemble.learned._loops import best_path
from ensdep.ensemble.learned._model import best_of, number
from ensdep.ensemble.learned.lines import Coded, Strings, join, ranks_among_equal
from ensdep.ensemble.learned.writing.carrying import Proposals, vote

each_seed = pytest.mark.parametrize("seed", range(30))


@each_seed
def test_grouping(seed):
    rng = np.random.default_rng(seed)
    size = 3 * seed
    a, b, items = (
        rng.integers(-2, 4, size),
        rng.integers(0, 3, size) << 40,
        np.sort(rng.integers(0, 20, size)),
    )
    values = rng.integers(0, 4, size).astype(float)
    for columns in (a, items), (b, a), (a, b):
        keys = number(*columns)
        same = np.logical_and(*(column == column[:, None] for column in columns))
        assert ((keys == keys[:, None]) == same).all()
        assert ((keys >= 0) & (keys <= 2 * size)).all()
    assert best_of(values, items).tolist() == [
        max(np.flatnonzero(items == item), key=values.__getitem__) for item in sorted(set(items))
    ]


@each_seed
def test_the_best_path(seed):
    rng = np.random.default_rng(seed)
    cuts = [[0, *np.flatnonzero(rng.random(12) < 0.5) + 1, 13] for _ in range(4)]
    spans = sorted({span for each in cuts for span in pairwise(each)})
    gains = rng.normal(size=len(spans))

    def totals(position):
        if position == 13:
            yield 0
        for (start, end), gain in zip(spans, gains, strict=True):
            if start == position:
                yield from (gain + rest for rest in totals(end))

    chosen, starts, ends = best_path(*np.array(spans, np.int64).T.copy(), gains)
    assert [*starts, 13] == [0, *ends] and gains[chosen].sum() == pytest.approx(max(totals(0)))


def test_a_gap_is_filled():
    spans = np.array([[0, 0, 2], [2, 3, 6]], np.int64)
    chosen, starts, ends = best_path(*spans, np.array([0, 1e12, 0]))
    assert (chosen.tolist(), starts.tolist(), ends.tolist()) == ([1, -1], [0, 3], [3, 6])


def test_gaps_are_joined_only_where_they_touch():
    spans = np.array([[0, 0, 3, 4, 5, 7, 7, 10, 11], [2, 3, 4, 7, 7, 9, 10, 13, 13]], np.int64)
    chosen, starts, ends = best_path(*spans, np.array([1e12, 0, 0, 0, 1e12, 1e12, 0, 0, 1e12]))
    assert chosen.tolist() == [0, -1, 2, -1, 4, 5, -1, 8]
    assert [*starts, 13] == [0, *ends] == [0, 2, 3, 4, 5, 7, 9, 11, 13]


@each_seed
def test_the_vote_on_strings(seed):
    rng = np.random.default_rng(seed)
    proposals, ballots = [], {}
    for source in range(4):
        size, seen = rng.integers(0, 40), Counter()
        texts = rng.choice(["a", "b", "a longer one than the rest"], size).tolist()
        # The keys all fall on one place of the table.
        keys, items = rng.integers(0, 3, size) << 40, rng.integers(-1, 6, size)
        weights = rng.integers(0, 3, size).astype(float)
        proposals.append(Proposals(Strings.of(texts), keys, items, weights))
        for text, key, item, weight in zip(texts, keys, items, weights, strict=True):
            seen[item, key] += 1
            ballots.setdefault((item, key, seen[item, key]), (source, Counter()))[1][text] += weight
    expected = [
        (max(votes, key=votes.get), key, item, source)
        for (item, key, _), (source, votes) in sorted(ballots.items(), key=lambda b: b[0][0])
        if item >= 0
    ]
    strings, *numbers = vote(proposals, 6)
    assert list(zip(strings.tolist(), *numbers, strict=True)) == expected


@each_seed
def test_arrays_of_strings(seed):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice([*"aé"], size)) for size in rng.choice([0, 1, 2, 31, 40], seed)]
    strings, numbers = Strings.of(texts), rng.integers(0, 10, seed) ** 18
    codes = rng.integers(-seed, seed, seed).astype(np.int32)
    joined = join(strings, Coded(strings, codes), Strings.of_numbers(numbers), between="|")
    rows = zip(texts, codes, numbers, strict=True)
    assert joined.tolist() == [f"{text}|{texts[code]}|{number}" for text, code, number in rows]
    assert strings.column().tolist() == texts
    assert strings.column().names == tuple(dict.fromkeys(texts))
    assert ranks_among_equal(strings.hashes()).tolist() == [
        texts[:k].count(text) for k, text in enumerate(texts)
    ]
    owners = np.sort(rng.integers(0, 20, seed))
    assert strings.grouped(owners, 20, ",").tolist() == [
        ",".join(compress(texts, owners == k)) if k in owners else "_" for k in range(20)
    ]
    with pytest.raises(IndexError):
        join(Coded(strings, np.array([seed], np.int32)))
