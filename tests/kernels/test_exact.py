"""Each matrix decoder against the oracles, on every instruction set."""

import networkx as nx
import numpy as np
import oracles
import pytest
from samples import KINDS, on_every_simd, random_scores

import ensdep

DECODERS = {"eisner": (ensdep.eisner, True), "mst": (ensdep.mst, False)}

each_decoder = pytest.mark.parametrize(("decode", "projective"), DECODERS.values(), ids=DECODERS)
each_dtype = pytest.mark.parametrize("dtype", [np.float32, np.float64])
each_rooting = pytest.mark.parametrize("single_root", [True, False])


@each_decoder
@each_dtype
@each_rooting
def test_equals_brute_force(simd, decode, projective, dtype, single_root):
    rng = np.random.default_rng(1)
    for case in range(240):
        n_words = rng.integers(1, 7)
        scores = random_scores(rng, n_words, KINDS[case % 4], dtype)
        trees = oracles.all_trees(n_words, projective, single_root)
        fixed = None
        if case % 3 == 0:
            fixed = rng.integers(0, n_words + 1, n_words + 1)
            fixed[rng.random(n_words + 1) < 0.7] = -1
            trees = trees[((trees == fixed[1:]) | (fixed[1:] < 0)).all(1)]
        totals = oracles.totals(scores, trees)
        if totals.max(initial=-np.inf) == -np.inf:
            with pytest.raises(ensdep.NoTreeError):
                decode(scores, single_root=single_root, fixed=fixed)
        else:
            heads = decode(scores, single_root=single_root, fixed=fixed)
            assert heads[1:].tolist() in trees[totals == totals.max()].tolist()


@each_dtype
@each_rooting
@pytest.mark.parametrize("n_words", [7, 15, 16, 17, 33, 63, 64, 65, 97, 130])
def test_eisner_equals_the_textbook_version_with_its_ties(dtype, single_root, n_words):
    rng = np.random.default_rng(n_words)
    cases = [random_scores(rng, n_words, kind, dtype) for kind in KINDS]
    cases.append(rng.normal(size=(n_words + 1, n_words + 1)).astype(dtype))
    expected = [oracles.eisner(scores, single_root) for scores in cases]
    batch = np.array([scores for scores, heads in zip(cases, expected, strict=True) if heads])
    for heads in on_every_simd(lambda: ensdep.eisner(batch, single_root=single_root)):
        assert heads[:, 1:].tolist() == [heads for heads in expected if heads]


@each_rooting
@pytest.mark.parametrize("n_words", [9, 16, 33, 70])
@pytest.mark.parametrize("kind", KINDS)
def test_mst_equals_networkx(single_root, n_words, kind):
    scores = random_scores(np.random.default_rng(n_words), n_words, kind, np.float32)
    graph = nx.DiGraph()
    for word, head in zip(*np.nonzero(np.isfinite(scores)), strict=True):
        toll = 10_000 if single_root and head == 0 else 0
        graph.add_edge(head, word, weight=float(scores[word, head]) + 20_000 - toll)
    best = sum(float(scores[w, h]) for h, w in nx.maximum_spanning_arborescence(graph).edges)
    first, *others = on_every_simd(lambda: ensdep.mst(scores, single_root=single_root).tolist())
    assert oracles.is_tree(first[1:], single_root)
    assert oracles.totals(scores, first[1:]) == best
    assert all(other == first for other in others)
    assert ensdep.mst(scores.astype(np.float64), single_root=single_root).tolist() == first


@each_decoder
@each_dtype
@each_rooting
def test_masks_swamp_nothing_even_when_a_tree_must_use_them(
    simd, decode, projective, dtype, single_root
):
    rng = np.random.default_rng(2)
    lowest = np.finfo(dtype).min
    masks = [[-1e9], [-1e32], [lowest], [-1e20, lowest], [1e32, -1e32], [-lowest]]
    masks += [[-1e32, -2e32], [-1e32, -1.3e31], [lowest, lowest / 2, -1e12], [-1e9, -1e9 - 64]]
    for case in range(100):
        n_words = rng.integers(2, 5)
        scores = random_scores(rng, n_words, "normal", dtype)
        for mask in masks[case % len(masks)]:
            scores[rng.random(scores.shape) < rng.choice([0.3, 0.8])] = mask
        trees = oracles.all_trees(n_words, projective, single_root)
        heads = decode(scores, single_root=single_root)[1:]
        assert heads.tolist() in trees.tolist()
        assert oracles.exact_total(scores, heads) == max(
            oracles.exact_total(scores, tree) for tree in trees
        )


@each_decoder
@pytest.mark.parametrize(("mask", "dtype"), [(-65504, np.float16), (-1e4, np.float32)])
def test_the_small_masks_of_half_precision(decode, projective, mask, dtype):
    scores = np.array([[0, 0, 0], [mask, 0, 2e-4], [mask, 0, 0]], dtype)
    assert decode(scores).tolist() == [0, 2, 0]


@each_decoder
def test_scores_whose_sums_overflow(decode, projective):
    scores = random_scores(np.random.default_rng(3), 12, "normal") - 8
    assert decode(scores * 2.0**1020).tolist() == decode(scores).tolist()
    assert decode((scores * 2.0**124).astype(np.float32)).tolist() == decode(scores).tolist()


@each_decoder
@each_dtype
@each_rooting
def test_a_batch_equals_its_sentences(simd, decode, projective, dtype, single_root):
    rng = np.random.default_rng(4)
    lengths = rng.integers(0, 24, 300)
    batch = np.full((300, 25, 25), np.nan, dtype)
    expected = np.zeros((300, 25), np.int64)
    for index, n in enumerate(lengths):
        scores = random_scores(rng, n, ("normal", "ties", "peaked")[index % 3], dtype)
        batch[index, : n + 1, : n + 1] = scores
        expected[index, : n + 1] = decode(scores, single_root=single_root)
    for threads in (1, 3):
        heads = decode(batch, lengths, single_root=single_root, threads=threads)
        np.testing.assert_array_equal(heads, expected)
        assert heads.dtype == np.int64


@each_dtype
def test_dpst_equals_brute_force(simd, dtype):
    rng = np.random.default_rng(5)
    spans = {
        n: [list(oracles.phrases(tree).values()) for tree in oracles.all_trees(n, True, True)]
        for n in range(1, 6)
    }
    for case in range(150):
        n_words = rng.integers(1, 6)
        scores = random_scores(rng, n_words + 1, KINDS[case % 3], dtype)[1:, 1:]
        if case % 5 == 0:
            scores[rng.random(scores.shape) < 0.6] = -1e32
        scores[np.tril_indices(n_words + 1)] = np.nan

        def total(phrases, scores=scores):
            values = [float(scores[phrase]) for phrase in phrases]
            return -np.inf if -np.inf in values else sum(map(oracles.Fraction, values))

        best = max(map(total, spans[n_words]))
        if best == -np.inf:
            with pytest.raises(ensdep.NoTreeError):
                ensdep.dpst(scores)
        else:
            heads = ensdep.dpst(scores)[1:].tolist()
            assert heads in oracles.all_trees(n_words, True, True).tolist()
            assert total(oracles.phrases(heads).values()) == best


@each_dtype
@pytest.mark.parametrize("n_words", [8, 15, 16, 17, 40, 131])
def test_dpst_breaks_ties_as_the_paper_does(dtype, n_words):
    batch = np.random.default_rng(n_words).integers(0, 3, (2, n_words + 1, n_words + 1))
    expected = [oracles.dpst(scores.tolist()) for scores in batch]
    for heads in on_every_simd(lambda: ensdep.dpst(batch.astype(dtype), threads=2)):
        assert heads[:, 1:].tolist() == expected


@each_rooting
@pytest.mark.parametrize("n_words", [3, 4, 9, 20, 64])
def test_full_groups_equal_their_sentences_with_rounding_and_masks(simd, single_root, n_words):
    rng = np.random.default_rng(6)
    batch = rng.integers(0, 4, (70, n_words + 1, n_words + 1)).astype(np.float32) / 10
    batch[::5] = np.where(rng.random(batch[::5].shape) < 0.7, -1e32, batch[::5])
    batch[::7, 2, 0] = 1e9
    expected = [ensdep.eisner(scores, single_root=single_root) for scores in batch]
    np.testing.assert_array_equal(ensdep.eisner(batch, single_root=single_root), expected)


def ties_out_of_sight(rng, count, n_words, dtype):
    """Scores in tenths, which tie and round, below first rows in which no score repeats."""
    batch = rng.integers(-20, rng.choice([0, 20]), (count, n_words + 1, n_words + 1)) / 10
    batch[:, 1:5] += np.arange(4)[:, None] / 64
    return batch.astype(dtype)


@each_dtype
@each_rooting
@pytest.mark.parametrize("n_words", [24, 25, 26, 27, 31, 66])
def test_two_products_hand_every_tie_to_the_textbook_rule(dtype, single_root, n_words):
    batch = ties_out_of_sight(np.random.default_rng(n_words), 400 // n_words, n_words, dtype)
    expected = [oracles.eisner(scores, single_root) for scores in batch]
    for heads in on_every_simd(lambda: ensdep.eisner(batch.repeat(4, 0), single_root=single_root)):
        assert heads[::4, 1:].tolist() == expected


@each_rooting
@pytest.mark.parametrize("n_words", [20, 27, 47, 64, 128])
def test_groups_of_mixed_lengths_equal_their_sentences(simd, single_root, n_words):
    rng = np.random.default_rng(n_words)
    lengths = rng.integers(n_words - 5, n_words + 1, 36)
    batch = np.full((36, n_words + 1, n_words + 1), np.nan, np.float32)
    for index, n in enumerate(lengths):
        batch[index, : n + 1, : n + 1] = (
            random_scores(rng, n, "normal") if index % 4 else ties_out_of_sight(rng, 1, n, float)[0]
        )
    batch[1, 7], batch[2, :, 9], batch[3, 1:, 0] = -1e32, -np.inf, -1e9
    batch[1, 7, lengths[1] + 1 :] = np.nan
    options = {"single_root": single_root}
    alone = [ensdep.eisner(scores, n, **options) for scores, n in zip(batch, lengths, strict=True)]
    np.testing.assert_array_equal(ensdep.eisner(batch, lengths, **options), alone)


@each_rooting
def test_two_products_in_tiles_equal_the_textbook_version(single_root):
    scores = np.random.default_rng(7).normal(size=(171, 171)).astype(np.float32)
    expected = oracles.eisner(scores, single_root)
    for heads in on_every_simd(lambda: ensdep.eisner(scores, single_root=single_root)):
        assert heads[1:].tolist() == expected


@pytest.mark.parametrize("n", [3, 9, 23, 30])
@pytest.mark.parametrize("single_root", [False, True])
def test_lanes_check_the_scores_that_reach_them_unchecked(n, single_root, simd):
    """After a few hard sentences, the next skip the look at their best heads."""
    rng = np.random.default_rng(n)
    scores = rng.standard_normal((80, n + 1, n + 1), np.float32)
    scores[:, [1, 2], [2, 1]] = 9
    # The chain is best by a margin that float32 sums lose.
    scores[30] = 3000 / n
    scores[30, range(1, n + 1), range(n)] = np.nextafter(scores[30, 0, 0], np.float32(np.inf))
    scores[45, :, 0], scores[50, 2] = -1e32, 1e9
    scores[:, 0] = scores[:, range(n + 1), range(n + 1)] = np.nan
    alone = [ensdep.eisner(matrix, single_root=single_root) for matrix in scores]
    assert alone[30].tolist() == [0, *range(n)]
    np.testing.assert_array_equal(ensdep.eisner(scores, single_root=single_root), alone)
    for bad in (np.nan, np.inf):
        scores[40, n, 1] = bad
        with pytest.raises(ensdep.InputError, match=f"sentence 41 .*word {n}, head 1"):
            ensdep.eisner(scores, single_root=single_root)
