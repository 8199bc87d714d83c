"""Scores like a trained parser's, whose best heads nearly form a tree."""

import networkx as nx
import numpy as np
import oracles
import pytest
from samples import nearly_a_tree, on_every_simd

import ensdep

each_dtype = pytest.mark.parametrize("dtype", [np.float32, np.float64])
each_rooting = pytest.mark.parametrize("single_root", [True, False])


def best_total(scores, single_root):
    graph = nx.DiGraph()
    for word, head in zip(*np.nonzero(np.isfinite(scores)), strict=True):
        graph.add_edge(head, word, weight=float(scores[word, head]) - 1024 * (single_root > head))
    return nx.maximum_spanning_arborescence(graph).size("weight") + 1024 * single_root


@each_dtype
@each_rooting
@pytest.mark.parametrize("step", [1 / 1024, 1, 0.1])
@pytest.mark.parametrize("n_words", [12, 16, 17, 23, 33, 66])
def test_eisner_equals_the_textbook_version(dtype, single_root, step, n_words):
    """Whole numbers tie, and tenths tie but for the rounding of their sums."""
    rng = np.random.default_rng(n_words)
    batch = np.array([nearly_a_tree(rng, n_words, step) for _ in range(200 // n_words)], dtype)
    expected = [oracles.eisner(scores, single_root) for scores in batch]
    for heads in on_every_simd(lambda: ensdep.eisner(batch, single_root=single_root)):
        assert heads[:, 1:].tolist() == expected


@each_rooting
@pytest.mark.parametrize("step", [1 / 1024, 1])
@pytest.mark.parametrize("n_words", [12, 17, 33])
def test_mst_equals_networkx(single_root, step, n_words):
    rng = np.random.default_rng(n_words)
    batch = np.array([nearly_a_tree(rng, n_words, step) for _ in range(200 // n_words)], np.float32)
    first, *others = on_every_simd(lambda: ensdep.mst(batch, single_root=single_root))
    assert all((heads == first).all() for heads in others)
    for scores, heads in zip(batch, first[:, 1:], strict=True):
        assert oracles.is_tree(heads, single_root)
        assert scores[range(1, n_words + 1), heads].sum() == best_total(scores, single_root)


@pytest.mark.parametrize("decode", [ensdep.eisner, ensdep.mst])
@pytest.mark.parametrize(("word", "head"), [(9, 0), (1, 2), (5, 9)])
def test_one_misleading_arc(simd, decode, word, head):
    """A chain is the only tree. Without the link that the arc replaces, there is none."""
    scores = np.full((21, 21), -np.inf)
    scores[range(1, 21), range(20)] = 0
    scores[word, head] = 1
    assert decode(scores).tolist() == [0, *range(20)]
    scores[word, word - 1] = -np.inf
    with pytest.raises(ensdep.NoTreeError):
        decode(scores)
