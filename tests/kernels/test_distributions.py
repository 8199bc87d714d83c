"""Entropy, divergence, the Hessian of log Z and samples, against enumeration."""

import itertools
import math

import numpy as np
import oracles
import pytest

import ensdep
from ensdep import InputError, NoTreeError
from ensdep._decoders._algorithms import moments

every_kind = pytest.mark.parametrize(
    "kind",
    [{"projective": p, "single_root": s} for p in (False, True) for s in (False, True)],
    ids=str,
)
STYLES = ["plain", "sparse", "steep", "cycle", "one root"]


def make_scores(rng, n, style):
    """All but the first two styles make plain weights underflow."""
    scores = rng.normal(size=(n + 1, n + 1))
    if style == "sparse":
        scores[rng.random(scores.shape) < 0.4] = -np.inf
    elif style == "steep":
        scores += 1000 * rng.integers(0, 2, scores.shape)
    elif style == "cycle" and n > 1:
        scores[1, n] += 2000
        scores[n, 1] += 2000
    elif style == "one root":
        scores[n, 1:] = -np.inf
    scores[0] = scores[range(n + 1), range(n + 1)] = np.nan
    return scores


def enumerate_trees(scores, kind):
    """Each tree that has a weight, its arcs as a matrix, and its log-probability."""
    n = len(scores) - 1
    trees = oracles.all_trees(n, **kind)
    totals = oracles.totals(scores, trees)
    trees, totals = trees[totals > -np.inf], totals[totals > -np.inf]
    arcs = np.zeros((len(trees), n + 1, n + 1))
    arcs[np.arange(len(trees))[:, None], np.arange(1, n + 1), trees] = 1
    return trees, arcs, totals - np.logaddexp.reduce(totals)


def covariances(arcs, logs, values):
    probabilities = np.exp(logs)
    return np.tensordot(probabilities * (values - probabilities @ values), arcs, 1)


def with_gradients(what, scores, other, kind, lengths=None):
    return moments(what, scores, other, lengths, *kind.values(), None, 1, True)


def assert_close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


@every_kind
def test_entropy_and_the_hessian_equal_enumeration(kind, simd):
    rng = np.random.default_rng(0)
    for n, style in itertools.product([1, 2, 3, 4, 5, 5], STYLES):
        scores, direction = make_scores(rng, n, style), make_scores(rng, n, "plain")
        direction[scores == -np.inf] = np.nan
        trees, arcs, logs = enumerate_trees(scores, kind)
        if not len(trees):
            with pytest.raises(NoTreeError):
                ensdep.entropy(scores, **kind)
            continue
        value, gradient, _ = with_gradients("entropy", scores, None, kind)
        assert value == ensdep.entropy(scores, **kind) >= 0
        assert_close(value, -np.exp(logs) @ logs)
        assert_close(gradient, covariances(arcs, logs, -logs))
        product = with_gradients("product", scores, direction, kind)[1]
        assert_close(product, covariances(arcs, logs, oracles.totals(direction, trees)))


@every_kind
def test_divergence_equals_enumeration(kind, simd):
    rng, outcomes = np.random.default_rng(1), set()
    for n, *styles in itertools.product([1, 2, 3, 4], STYLES, STYLES):
        p, q = (make_scores(rng, n, style) for style in styles)
        trees, arcs, logs = enumerate_trees(p, kind)
        q_trees, q_arcs, q_logs = enumerate_trees(q, kind)
        if not (len(trees) and len(q_trees)):
            with pytest.raises(NoTreeError, match="p_scores" if len(q_trees) else "q_scores"):
                ensdep.kl_divergence(p, q, **kind)
            continue
        ratios = logs - oracles.totals(q, trees) + oracles.totals(q, q_trees[0]) - q_logs[0]
        value, by_p, by_q = with_gradients("divergence", p, q, kind)
        assert value == ensdep.kl_divergence(p, q, **kind) >= 0
        outcomes.add(value == np.inf)
        if (ratios == np.inf).any():
            assert (value, by_p.any(), by_q.any()) == (np.inf, False, False)
            continue
        assert_close(value, np.exp(logs) @ ratios)
        assert_close(by_p, covariances(arcs, logs, ratios))
        assert_close(
            by_q, np.tensordot(np.exp(q_logs), q_arcs, 1) - np.tensordot(np.exp(logs), arcs, 1)
        )
    assert outcomes == {False, True}


@every_kind
@pytest.mark.parametrize("n", [7, 8, 15, 16, 33])
def test_longer_sentences_agree_with_the_marginals(kind, n, simd):
    rng = np.random.default_rng(n)
    for style, scale in [("plain", 1), ("cycle", 1), *[("plain", 1000)] * 4]:
        scores, direction = scale * make_scores(rng, n, style), make_scores(rng, n, "plain")
        marginals = ensdep.marginals(scores, **kind)
        expected = ensdep.log_partition(scores, **kind) - np.nansum(marginals * scores)
        assert_close(ensdep.entropy(scores, **kind), expected, 1e-6)
        ahead, behind = (ensdep.marginals(scores + t * direction, **kind) for t in (1e-4, -1e-4))
        product = with_gradients("product", scores, direction, kind)[1]
        assert_close(product, (ahead - behind) / 2e-4, 1e-6)


@every_kind
def test_the_gradients_of_steep_scores_stay_finite(kind):
    scores = np.random.default_rng(0).normal(size=(20, 31, 31))
    _, gradient, _ = with_gradients("entropy", 1000 * scores, None, kind)
    assert_close(gradient.sum(-1), 0, 1e-6)


def test_the_entropy_of_equal_scores_counts_the_trees():
    n = 150
    scores = np.zeros((n + 1, n + 1))
    assert_close(ensdep.entropy(scores, projective=False), (n - 1) * math.log(n))
    assert_close(
        ensdep.entropy(scores, projective=True), math.log(math.comb(3 * n - 2, n - 1) // n)
    )


@every_kind
@pytest.mark.parametrize("mask", [-1e9, -1e32, np.finfo(np.float32).min, np.finfo(np.float64).min])
def test_masks_act_as_any_very_low_score(kind, mask):
    rng = np.random.default_rng(2)
    for share in (0.3, 0.5, 0.7, 0.7):
        p, q = make_scores(rng, 4, "plain"), make_scores(rng, 4, "plain")
        masked = rng.random(p.shape) < share
        modest, vast = ([np.where(masked, m, scores) for scores in (p, q)] for m in (-500, mask))
        for what in ("entropy", "divergence"):
            results = (with_gradients(what, *scores, kind) for scores in (vast, modest))
            for actual, expected in zip(*results, strict=True):
                if expected is not None:
                    assert_close(actual, expected)


@every_kind
@pytest.mark.parametrize("n_words", [2, 3, 4, 12])
def test_a_shared_mask_magnifies_no_rounding(kind, n_words):
    rng = np.random.default_rng(n_words)
    p, q = rng.normal(size=(2, 200, n_words + 1, n_words + 1))
    masked = rng.random(p.shape) < 1 - 1.5 / n_words
    vast, modest = (
        ensdep.kl_divergence(np.where(masked, mask, p), np.where(masked, mask, q), **kind)
        for mask in (-1e32, -500)
    )
    np.testing.assert_allclose(vast, modest, atol=1e-6)


@every_kind
def test_an_arc_that_only_q_masks_costs_its_probability_times_the_mask(kind):
    p, q = np.zeros((2, 4, 4))
    q[1, 2] = -1e32
    value, by_p, _ = with_gradients("divergence", p, q, kind)
    assert_close(value / 1e32, ensdep.marginals(p, **kind)[1, 2])
    assert_close(by_p / 1e32, with_gradients("product", p, q / -1e32, kind)[1])
    forbidden = np.where(q < 0, -np.inf, 0)
    assert_close(ensdep.kl_divergence(q, forbidden, **kind), 0)


@every_kind
def test_a_batch_equals_its_sentences(kind):
    rng, lengths = np.random.default_rng(3), [9, 0, 4, 1, 7]
    p, q = np.full((2, 5, 10, 10), np.nan, np.float32)
    for index, n in enumerate(lengths):
        p[index, : n + 1, : n + 1], q[index, : n + 1, : n + 1] = rng.normal(size=(2, n + 1, n + 1))
    own = [
        (a[: n + 1, : n + 1], b[: n + 1, : n + 1]) for a, b, n in zip(p, q, lengths, strict=True)
    ]
    entropies = ensdep.entropy(p, lengths, threads=2, **kind)
    assert entropies.tolist() == [ensdep.entropy(a, **kind) for a, _ in own]
    divergences = ensdep.kl_divergence(p, q, lengths, threads=2, **kind)
    assert divergences.tolist() == [ensdep.kl_divergence(*pair, **kind) for pair in own]
    _, *gradients = with_gradients("divergence", p, q, kind, lengths)
    assert [(g.dtype, g[np.isnan(p)].any()) for g in gradients] == [(np.float32, False)] * 2

    trees = ensdep.sample(p, 20, lengths, seed=0, **kind)
    assert (trees.shape, trees.dtype) == ((5, 20, 10), np.int64)
    assert np.array_equal(trees, ensdep.sample(p, 20, lengths, seed=0, threads=2, **kind))
    assert not np.array_equal(trees, ensdep.sample(p, 20, lengths, seed=1, **kind))
    assert not np.array_equal(*(ensdep.sample(p, 20, lengths, **kind) for _ in range(2)))
    for samples, n in zip(trees, lengths, strict=True):
        assert not samples[:, 0].any() and not samples[:, n + 1 :].any()
        assert all(oracles.is_tree(tree[1 : n + 1], kind["single_root"]) for tree in samples)


@every_kind
def test_fixed_heads_rule_out_their_rivals(kind):
    p, q = np.random.default_rng(4).normal(size=(2, 6, 6))
    fixed, rivals = [-1, -1, 4, -1, -1, -1], np.zeros((6, 6))
    rivals[2, [0, 1, 3, 5]] = -np.inf
    assert ensdep.entropy(p, fixed=fixed, **kind) == ensdep.entropy(p + rivals, **kind)
    expected = ensdep.kl_divergence(p + rivals, q + rivals, **kind)
    assert ensdep.kl_divergence(p, q, fixed=fixed, **kind) == expected
    assert (ensdep.sample(p, 50, fixed=fixed, **kind)[:, 2] == 4).all()


def misfit(samples, trees, logs):
    """Pearson's statistic, in standard deviations by Wilson and Hilferty's approximation."""
    digits = (trees.shape[1] + 1) ** np.arange(trees.shape[1])
    counts = np.bincount(samples[:, 1:] @ digits, minlength=digits[-1] * digits[1])[trees @ digits]
    assert counts.sum() == len(samples)
    expected = len(samples) * np.exp(logs)
    assert not counts[expected < 1e-9].any()
    rare = expected < 5
    counts, expected = (np.append(x[~rare], x[rare].sum()) for x in (counts, expected))
    freedom = max(len(counts) - 1, 1)
    statistic = ((counts - expected) ** 2 / np.maximum(expected, 5)).sum() / freedom
    return (statistic ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))


@every_kind
@pytest.mark.parametrize("style", [*STYLES, "trap", "masked"])
def test_samples_fit_the_distribution(kind, style):
    scores = make_scores(np.random.default_rng(5), 5, style)
    if style == "trap":  # Most of these words' weight lies on a cycle.
        scores[[2, 4], [4, 2]] += 6.5
    if style == "masked":
        scores[3, :] = scores[1:, 0] = scores[2, 1] = -500
    given = np.where(scores == -500, -1e32, scores)
    trees, _, logs = enumerate_trees(scores, kind)
    samples = ensdep.sample(given, 20_000, seed=0, **kind)
    assert misfit(samples, trees, logs) < 3.5
    assert misfit(samples, *enumerate_trees(scores + np.eye(6, k=-1), kind)[::2]) > 3.5


@every_kind
@pytest.mark.parametrize("scale", [1, 8, 1000])
def test_samples_of_a_longer_sentence_have_its_marginals(kind, scale, simd):
    scores = scale * np.random.default_rng(6).normal(size=(18, 18))
    samples = ensdep.sample(scores, 1000, seed=np.random.default_rng(0), **kind)
    assert all(oracles.is_tree(tree[1:], kind["single_root"]) for tree in samples[:20])
    assert not kind["projective"] or all(oracles.is_projective(tree[1:]) for tree in samples[:20])
    shares = (samples[:, 1:, None] == np.arange(18)).mean(0)
    assert abs(shares - ensdep.marginals(scores, **kind)[1:]).max() < 0.07


@pytest.mark.parametrize("single_root", [False, True])
def test_samples_break_nested_cycles_by_their_marginals(single_root):
    kind = {"projective": False, "single_root": single_root}
    for n_words, scale in (4, 30), (8, 50):
        scores = scale * np.random.default_rng(21).normal(size=(300, n_words + 1, n_words + 1))
        samples = ensdep.sample(scores, 200, seed=0, **kind)
        shares = (samples[..., 1:, None] == np.arange(n_words + 1)).mean(1)
        assert abs(shares - ensdep.marginals(scores, **kind)[:, 1:]).max() < 0.15


@every_kind
@pytest.mark.parametrize("scale", [1e6, 1e13, 1e16, 1e30, 1e300])
def test_vast_scores_leave_only_the_best_tree(kind, scale, simd):
    p, q = scale * np.random.default_rng(7).normal(size=(2, 13, 13))
    p[[1, 2], [2, 1]] = 9 * scale
    decode = ensdep.eisner if kind["projective"] else ensdep.mst
    best, rival = (decode(scores, single_root=kind["single_root"]) for scores in (p, q))
    words = np.arange(1, 13)
    assert ensdep.log_partition(p, **kind) == pytest.approx(p[words, best[1:]].sum())
    assert_close(ensdep.marginals(p, **kind)[words, best[1:]], np.ones(12))
    assert (ensdep.sample(p, 5, **kind) == best).all()
    entropy, gradient, _ = with_gradients("entropy", p, None, kind)
    assert abs(entropy) < 1e-9 and abs(gradient).max() < 1e-9
    loss = (q[words, rival[1:]] - q[words, best[1:]]).sum()
    assert ensdep.kl_divergence(p, q, **kind) == pytest.approx(loss)
    assert ensdep.kl_divergence(p, p, **kind) < 1e-9


@every_kind
def test_a_cost_is_not_lost_beside_a_larger_mask(kind):
    q = np.array([[0, 0, 0], [-1e30, 0, -1e30], [-1e4, 0, 0]])
    p = np.array([[0, 0, 0], [-np.inf, 0, 0], [0, -np.inf, 0]])
    assert ensdep.kl_divergence(p, q, **kind) == pytest.approx(1e4)


@every_kind
def test_a_mask_in_q_counts_however_unlikely_its_arc_is(kind):
    p, q = np.zeros((2, 4, 4))
    p[1, 2], q[1, 2] = -50, -1e32
    chance = ensdep.log_partition(p, fixed=[-1, 2, -1, -1], **kind) - ensdep.log_partition(
        p, **kind
    )
    assert ensdep.kl_divergence(p, q, **kind) == pytest.approx(1e32 * math.exp(chance))


def test_tensors_give_tensors():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    scores = torch.zeros(2, 3, 3, dtype=torch.bfloat16, requires_grad=True)
    assert ensdep.entropy(scores, projective=True).dtype == torch.float32
    assert ensdep.kl_divergence(scores.double(), scores, projective=True).dtype == torch.float64
    assert ensdep.sample(scores, 0, projective=False).size() == (2, 0, 3)


@pytest.mark.parametrize("projective", [False, True])
def test_bad_arguments(projective):
    scores, bad = np.zeros((2, 3, 3))
    bad[2, 1] = np.nan
    for function, arguments, message in [
        (ensdep.entropy, [bad], "word 2, head 1: the score is NaN"),
        (ensdep.kl_divergence, [scores, bad], "q_scores, sentence 1, word 2, head 1"),
        (ensdep.kl_divergence, [bad, scores], "p_scores, sentence 1, word 2, head 1"),
        (ensdep.kl_divergence, [scores, scores[None]], "differ in their shapes"),
        (ensdep.kl_divergence, [scores, scores[:2, :2]], "differ in their shapes"),
        (ensdep.sample, [bad, 1], "the score is NaN"),
        (ensdep.sample, [scores - np.inf, 1], "no .*tree"),
        (ensdep.sample, [scores, -1], "n_samples"),
        (ensdep.sample, [scores, 10**12], "the limit is"),
    ]:
        with pytest.raises(InputError, match=message):
            function(*arguments, projective=projective)
    with pytest.raises(InputError, match="seed"):
        ensdep.sample(scores, 1, projective=projective, seed="x")
