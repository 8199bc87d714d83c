import numpy as np
import oracles
import pytest
from samples import KINDS, random_scores

import ensdep

pytestmark = [
    pytest.mark.parametrize("projective", [True, False]),
    pytest.mark.parametrize("single_root", [True, False]),
]


def test_equals_brute_force(simd, projective, single_root):
    rng = np.random.default_rng(1)
    for case in range(120):
        n_words, k = rng.integers(0, 7), rng.choice([1, 2, 7, 60, 1500])
        scores = random_scores(rng, n_words, KINDS[case % 4])
        trees = oracles.all_trees(n_words, projective, single_root)
        expected = np.sort(oracles.totals(scores, trees))[::-1][:k]
        expected = expected[expected > -np.inf]
        if not len(expected):
            with pytest.raises(ensdep.NoTreeError):
                ensdep.kbest(scores, k, projective=projective, single_root=single_root)
            continue
        heads, totals = ensdep.kbest(scores, k, projective=projective, single_root=single_root)
        assert totals.tolist() == expected.tolist() == oracles.totals(scores, heads[:, 1:]).tolist()
        distinct = set(map(tuple, heads[:, 1:].tolist()))
        assert len(distinct) == len(heads)
        assert distinct <= set(map(tuple, trees.tolist()))


def test_on_a_long_sentence_the_second_is_the_best_without_one_arc(projective, single_root):
    scores = np.random.default_rng(2).normal(size=(71, 71))
    decode = ensdep.eisner if projective else ensdep.mst
    heads, totals = ensdep.kbest(scores, 300, projective=projective, single_root=single_root)
    assert heads[0].tolist() == decode(scores, single_root=single_root).tolist()
    without = np.repeat(scores[None], 70, 0)
    without[np.arange(70), np.arange(1, 71), heads[0, 1:]] = -np.inf
    rivals = decode(without, single_root=single_root)[:, 1:]
    assert totals[1] == pytest.approx(oracles.totals(scores, rivals).max(), abs=1e-10)
    assert len(np.unique(heads, axis=0)) == 300
    assert (np.diff(totals) <= 0).all()


def test_masks_do_not_disturb_the_order(projective, single_root):
    rng = np.random.default_rng(3)
    scores = random_scores(rng, 4, "normal", np.float32)
    scores[rng.random(scores.shape) < 0.5] = np.finfo(np.float32).min
    heads, _ = ensdep.kbest(scores, 200, projective=projective, single_root=single_root)
    trees = oracles.all_trees(4, projective, single_root)
    assert [oracles.exact_total(scores, tree) for tree in heads[:, 1:]] == sorted(
        (oracles.exact_total(scores, tree) for tree in trees), reverse=True
    )
