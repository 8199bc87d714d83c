"""The count of each word against dictionaries."""

from collections import Counter

import numpy as np
import pytest

from ensdep.ensemble.votes import decode_votes, tally
from ensdep.ensemble.votes._votes import VoteCounter

N_WORDS = 60
ROOT, FALLBACK = 0, 9


@pytest.fixture(params=[(k, kind) for k in (1, 2, 5, 40) for kind in ("none", "parser", "vote")])
def ballots(request):
    n_parsers, kind = request.param
    rng = np.random.default_rng(n_parsers)
    shape = (n_parsers, N_WORDS)
    heads, labels = rng.integers(-1, 4, (2, *shape), dtype=np.int32)
    full = rng.integers(0, 4, shape).astype(float)  # small integers, so ties are common
    weights = {"none": None, "parser": full[:, 0], "vote": full}[kind]
    full = {"none": np.ones(shape), "parser": full[:, [0] * N_WORDS], "vote": full}[kind]
    voters = np.flatnonzero(full[:, 0]) if kind == "parser" else range(n_parsers)
    # As tenths, equal sums of the weights differ when floats add them.
    weights = None if weights is None else weights / 10
    words = [
        [(k, heads[k, i], labels[k, i], full[k, i]) for k in voters if heads[k, i] >= 0]
        for i in range(N_WORDS)
    ]
    return heads, labels, weights, words, rng.integers(0, 5, N_WORDS, dtype=np.int32)


def heaviest(votes):
    """The label with the most weight, the earliest of equals."""
    totals = Counter()
    for _, _, label, weight in votes:
        if label >= 0:
            totals[label] += weight
    return max(totals, key=totals.get, default=None)


@pytest.mark.parametrize("pairs", [False, True])
def test_tally(ballots, pairs):
    heads, labels, weights, words, _ = ballots
    first, support = tally(heads, labels if pairs else None, weights)
    assert np.count_nonzero(first >= 0) == sum(map(len, words)) and not support[first < 0].any()
    unit = 1 if weights is None else 0.1
    for i, votes in enumerate(words):
        for k, head, label, _ in votes:
            same = [v for v in votes if v[1] == head and (not pairs or v[2] == label)]
            assert (first[k, i], support[k, i]) == (
                same[0][0],
                pytest.approx(unit * sum(v[3] for v in same)),
            )


def test_pairs_count_each_arcs_best_label(ballots):
    heads, labels, weights, words, _ = ballots
    kept, offsets = np.full_like(heads, -1), np.arange(0, N_WORDS + 1, 4)
    for i, votes in enumerate(words):
        for k, head, label, _ in votes:
            if label in (-1, heaviest(v for v in votes if v[1] == head)):
                kept[k, i] = head
    counter = VoteCounter(heads, offsets, weights, labels=labels, votes="pairs", decoder="word")
    np.testing.assert_array_equal(
        counter.decode(), decode_votes(kept, offsets, weights, decoder="word")
    )


@pytest.mark.parametrize("root", [-1, ROOT])
def test_vote_labels(ballots, root):
    heads, labels, weights, words, chosen = ballots
    counter = VoteCounter(heads, None, weights, labels=labels)
    voted = counter.vote_labels(chosen, (root, FALLBACK, -1, -1), np.ones(4, np.uint8))
    has_root = root >= 0 and any(v[2] >= 0 for votes in words for v in votes)
    for votes, head, label in zip(words, chosen, voted, strict=True):
        allowed = [v for v in votes if v[2] != root]
        choices = [
            root if has_root and head == 0 else None,
            heaviest(v for v in allowed if v[1] == head),
            heaviest(allowed),
            FALLBACK if has_root else -1,
        ]
        assert label == next(choice for choice in choices if choice is not None)


@pytest.mark.parametrize("pairs", [False, True])
def test_vote_shares(ballots, pairs):
    heads, labels, weights, words, chosen = ballots
    wanted = chosen[::-1].copy()
    shares = VoteCounter(heads, None, weights, labels=labels).shares(
        chosen, wanted if pairs else None
    )
    for i, votes in enumerate(words):
        won = [v for v in votes if v[1] == chosen[i] and (not pairs or v[2] in (-1, wanted[i]))]
        assert shares[i] == sum(v[3] for v in won) / (sum(v[3] for v in votes) or 1)


def test_values_are_never_indices():
    heads = np.array([[2**31 - 1], [-(2**31)], [2**31 - 1]], dtype=np.int32)
    assert tally(heads, heads)[1].ravel().tolist() == [2, 0, 2]


def test_shapes_must_agree():
    heads = np.zeros((2, 3), dtype=np.int32)
    with pytest.raises(ValueError, match="right type and size"):
        VoteCounter(heads).shares(heads[0, :2])
    with pytest.raises(ValueError, match="expected 3 votes from each of 2"):
        tally(heads, heads[:, :2])
