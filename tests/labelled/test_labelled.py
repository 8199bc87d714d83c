import itertools
import warnings

import numpy as np
import oracles
import pytest

import ensdep
from ensdep import InputError, InputWarning, NoTreeError
from ensdep._decoders.labelled import best_labels, choose_candidates, decode_labelled, unique_groups

every_kind = pytest.mark.parametrize(
    "kind",
    [{"projective": p, "single_root": s} for p in (False, True) for s in (False, True)],
    ids=str,
)
GROUPS = [[[0]], [[0, 1]], [[0], [1]], [[0], [1], [2]], [[0, 1], [1, 2]], [[0, 1, 2]]]


def keeps_to(unique, heads, labels):
    """Whether no head has two dependents from one group. The arrays' leading axes broadcast."""
    valid = np.ones(np.broadcast_shapes(heads.shape, labels.shape)[:-1], bool)
    for group in unique:
        inside = np.isin(labels, group)
        for a, b in itertools.combinations(range(heads.shape[-1]), 2):
            valid &= ~(inside[..., a] & inside[..., b] & (heads[..., a] == heads[..., b]))
    return valid


def enumerate_best(scores, unique, kind):
    n = len(scores) - 1
    heads = oracles.all_trees(n, **kind)[:, None]
    labels = np.array(list(itertools.product(range(scores.shape[-1]), repeat=n)))
    totals = scores[np.arange(1, n + 1), heads, labels].sum(-1)
    return totals[keeps_to(unique, heads, labels)].max(initial=-np.inf)


def checked_total(scores, unique, kind, heads, labels):
    assert heads[0] == labels[0] == 0
    assert oracles.is_tree(heads[1:], kind["single_root"])
    assert oracles.is_projective(heads[1:]) or not kind["projective"]
    assert keeps_to(unique, heads[1:], labels[1:])
    return scores[np.arange(1, len(heads)), heads[1:], labels[1:]].sum()


def crowded_scores(rng, n, n_labels):
    """Scores in which a few heads and labels are everybody's favourites."""
    return rng.normal(size=(n + 1, n + 1, n_labels)) + 2 * rng.normal(size=(n + 1, n_labels))


@every_kind
@pytest.mark.parametrize("style", ["real", "tied", "sparse"])
def test_equals_enumeration(kind, style):
    rng = np.random.default_rng(0)
    for n, unique in itertools.product([1, 2, 3, 3, 4, 4, 4, 5], GROUPS):
        scores = crowded_scores(rng, n, 3)
        if style == "tied":
            scores = scores.round()
        if style == "sparse":
            scores[rng.random(scores.shape) < 0.75] = -np.inf
        best = enumerate_best(scores, unique, kind)
        if best == -np.inf:
            with pytest.raises(NoTreeError, match=r"sentence 1: no .*tree"):
                decode_labelled(scores, unique=unique, **kind)
        else:
            result = decode_labelled(scores, unique=unique, **kind)
            assert checked_total(scores, unique, kind, *result) == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("single_root", [False, True])
def test_equals_an_integer_program_on_longer_sentences(single_root):
    optimize = pytest.importorskip("scipy.optimize", reason="SciPy is not installed")
    rng, n, unique = np.random.default_rng(1), 12, [[0], [1, 2]]
    kind = {"projective": False, "single_root": single_root}
    word, head, label = np.indices((n + 1, n + 1, 4)).reshape(3, -1)
    rows = [(word == w, 1, 1) for w in range(1, n + 1)]
    rows += [((word == 0) | (word == head), 0, 0), (head == 0, 1, 1 if single_root else n)]
    rows += [((head == h) & np.isin(label, g), 0, 1) for h in range(n + 1) for g in unique]
    for _ in range(4):
        scores, cuts = crowded_scores(rng, n, 4) - [0, 0, 0, 3], []
        while True:  # Forbid each cycle as it turns up.
            constraint = optimize.LinearConstraint(*map(np.array, zip(*rows, *cuts, strict=True)))
            solved = optimize.milp(
                -scores.ravel(), integrality=1, constraints=constraint, options={"mip_rel_gap": 0}
            )
            heads = head[solved.x > 0.5]
            cycles = [c for w in range(1, n + 1) if w in (c := oracles.ancestors(heads, w))]
            if not cycles:
                break
            cuts += [(np.isin(word, c) & np.isin(head, c), 0, len(c) - 1) for c in cycles]
        result = decode_labelled(scores, unique=unique, **kind)
        assert checked_total(scores, unique, kind, *result) == pytest.approx(-solved.fun)


@every_kind
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_without_groups_each_arc_takes_its_best_label(kind, dtype, simd):
    decoder = ensdep.eisner if kind["projective"] else ensdep.mst
    for n_labels in (1, 3, 4, 11, 16, 37):
        scores = np.random.default_rng(n_labels).normal(size=(3, 13, 13, n_labels)).astype(dtype)
        heads, labels = decode_labelled(scores, **kind)
        assert np.array_equal(heads, decoder(scores.max(-1), single_root=kind["single_root"]))
        best = np.take_along_axis(scores.argmax(-1), heads[..., None], -1)[..., 0]
        assert np.array_equal(labels[:, 1:], best[:, 1:])


@every_kind
def test_a_batch_equals_its_sentences(kind):
    rng, lengths, unique = np.random.default_rng(2), [9, 0, 4, 1, 7], [[0], [1, 2]]
    scores, arcs = np.full((5, 10, 10, 5), np.nan), np.full((5, 10, 10), np.nan)
    expected = np.zeros((2, 5, 10), int)
    for i, n in enumerate(lengths):
        own, arc = crowded_scores(rng, n, 5), rng.normal(size=(n + 1, n + 1))
        own[0] = own[range(n + 1), range(n + 1)] = np.nan
        scores[i, : n + 1, : n + 1], arcs[i, : n + 1, : n + 1] = own, arc
        expected[:, i, : n + 1] = decode_labelled(own + arc[..., None], unique=unique, **kind)
    for layout in (scores, np.asfortranarray(scores), np.repeat(scores, 2, 1)[:, ::2]):
        result = decode_labelled(layout, lengths, unique=unique, arc_scores=arcs, threads=2, **kind)
        assert np.array_equal(result, expected)


@every_kind
def test_fixed_heads(kind):
    scores, unique = crowded_scores(np.random.default_rng(3), 4, 3), [[0], [1]]
    result = decode_labelled(scores, unique=unique, fixed=[-1, 2, -1, 2, 2], **kind)
    scores[np.ix_([1, 3, 4], [0, 1, 3, 4])] = -np.inf
    best = enumerate_best(scores, unique, kind)
    assert checked_total(scores, unique, kind, *result) == pytest.approx(best)


@every_kind
@pytest.mark.parametrize("mask", [-1e9, -1e32, np.finfo(np.float64).min])
def test_masks_that_the_tree_needs_do_not_swamp_the_scores(kind, mask):
    rng = np.random.default_rng(4)
    for unique in GROUPS:
        scores = crowded_scores(rng, 4, 3).round(2)
        masked = rng.random(scores.shape) < 0.7
        masked[2] = True
        modest = np.where(masked, -1e4, scores)
        result = decode_labelled(np.where(masked, mask, scores), unique=unique, **kind)
        total = checked_total(modest, unique, kind, *result)
        assert total == pytest.approx(enumerate_best(modest, unique, kind), abs=1e-6)


@every_kind
def test_many_conflicts_are_solved_within_the_limit(kind):
    scores, unique = crowded_scores(np.random.default_rng(5), 60, 6), [[0, 1], [2], [3]]
    heads, labels = decode_labelled(scores, **kind)
    assert not keeps_to(unique, heads[1:], labels[1:])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        checked_total(scores, unique, kind, *decode_labelled(scores, unique=unique, **kind))


@every_kind
@pytest.mark.parametrize("max_effort", [1, 10**5])
def test_past_the_limit_a_valid_tree_comes_with_one_warning(kind, max_effort):
    """With one dependent per head, the best tree is the best Hamiltonian path."""
    scores = np.stack([crowded_scores(np.random.default_rng(seed), 50, 1) for seed in range(3)])
    with pytest.warns(InputWarning, match=r"sentence 1 \(index 0.* and 2 more.*limit") as caught:
        heads, labels = decode_labelled(scores, unique=[[0]], max_effort=max_effort, **kind)
    assert [warning.filename for warning in caught] == [__file__]
    for sentence in zip(scores, heads, labels, strict=True):
        assert checked_total(sentence[0], [[0]], kind, *sentence[1:]) > -np.inf


def test_a_limit_reached_with_no_valid_tree_is_told_from_an_impossible_sentence():
    scores = crowded_scores(np.random.default_rng(0), 8, 1)
    scores[1, 2] = scores[2, 1] = -np.inf
    with pytest.raises(NoTreeError, match="reached its limit"):
        decode_labelled(scores, projective=False, unique=[[0]], max_effort=1)
    assert len(set(decode_labelled(scores, projective=False, unique=[[0]])[0][1:])) == 8


@every_kind
def test_candidates_equal_the_tensor(kind):
    rng, lengths, unique = np.random.default_rng(6), [5, 0, 1, 3, 6, 2] * 5, [[0], [1, 7]]
    offsets = np.cumsum([0, *lengths])
    heads = rng.integers(0, np.repeat(lengths, lengths)[:, None] + 1, (offsets[-1], 5))
    labels, scores = rng.integers(0, 3, heads.shape), rng.normal(size=heads.shape)
    scores[rng.random(heads.shape) < 0.3] = -np.inf
    starts = 5 * np.arange(offsets[-1] + 1)
    choice, outcomes = choose_candidates(
        heads.ravel(), labels.ravel(), scores.ravel(), starts, offsets, unique=unique, **kind
    )
    assert set(outcomes) == {0, 2}
    for start, n, outcome in zip(offsets, lengths, outcomes, strict=False):
        dense, own = np.full((n + 1, n + 1, 8), -np.inf), slice(start, start + n)
        np.maximum.at(dense, (np.arange(1, n + 1)[:, None], heads[own], labels[own]), scores[own])
        if outcome:
            assert (choice[own] == -1).all()
            with pytest.raises(NoTreeError):
                decode_labelled(dense, unique=unique, **kind)
        else:
            result = [[0, *values.flat[choice[own]]] for values in (heads, labels)]
            assert np.array_equal(result, decode_labelled(dense, unique=unique, **kind))


def test_tensors_give_tensors():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    scores = torch.tensor(crowded_scores(np.random.default_rng(0), 5, 3)).bfloat16()
    result = decode_labelled(scores.requires_grad_(), projective=True, unique=torch.eye(2).long())
    expected = decode_labelled(scores.detach().float().numpy(), projective=True, unique=[[0, 1]])
    assert [tensor.dtype for tensor in result] == [torch.long] * 2
    assert np.array_equal(torch.stack(result), expected)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("label", [0, 1, 18])
def test_a_bad_score_is_named(value, dtype, label, simd):
    scores = np.zeros((2, 3, 3, 19), dtype)
    scores[1, 2, 1, label] = value
    with pytest.raises(InputError, match=rf"sentence 2 .*word 2, head 1, label {label}: the score"):
        decode_labelled(scores, projective=False, unique=[[1]])
    with pytest.raises(InputError, match="word 2, head 1, the arc's score"):
        decode_labelled(np.zeros_like(scores), projective=False, arc_scores=scores[..., label])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": np.zeros((3, 3))}, "expected \\(n\\+1, n\\+1, labels\\)"),
        ({"scores": np.zeros((3, 3, 0))}, "shape"),
        ({"scores": np.zeros((2, 3, 3))}, "shape"),
        ({"scores": np.zeros((3, 3, 2), complex)}, "real numbers"),
        ({"unique": [0, 1]}, "groups of label indices"),
        ({"unique": [[0], [2]]}, r"unique\[1\] has label 2"),
        ({"unique": [[-1]]}, "whole number"),
        ({"unique": [["obj"]]}, "whole number"),
        ({"arc_scores": np.zeros((2, 2))}, "arc_scores has shape"),
        (
            {
                "scores": [np.zeros((3, 3, 2)), np.zeros((2, 2, 2))],
                "arc_scores": [np.zeros((2, 2)), np.zeros((3, 3))],
            },
            "differ in the sizes",
        ),
        ({"lengths": [3]}, "length"),
        ({"max_effort": 0}, "max_effort"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        decode_labelled(**{"scores": np.zeros((3, 3, 2)), "projective": True} | options)


@pytest.mark.parametrize("n_labels", [1, 7, 40])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_best_labels_are_those_of_argmax(n_labels, dtype, simd):
    rng = np.random.default_rng(n_labels)
    scores = rng.normal(size=(3, 9, 9, n_labels)).round().astype(dtype)[:, :6, :6]
    arcs = rng.integers(0, [3, 6, 6], (50, 3)).T
    assert best_labels(scores, *arcs).tolist() == scores[tuple(arcs)].argmax(-1).tolist()
    with pytest.raises(ValueError, match="invalid entry"):
        best_labels(scores, *(arcs + 1))


def test_the_groups_of_universal_dependencies():
    labels = ["obj", "nsubj:pass", "iobj", "nsubj:outer", "nsubj", "root"]
    assert unique_groups(labels) == [[1, 4], [3], [0]]
    assert unique_groups(["SBJ", "OBJ"]) == []


@every_kind
@pytest.mark.parametrize("mask", [-1e9, -1e30])
def test_a_mask_on_arcs_or_labels_leaves_the_other_part_its_say(kind, mask):
    scores = np.zeros((2, 2, 3), np.float32) + np.float32([0, 0, 5])
    result = decode_labelled(scores, arc_scores=np.full((2, 2), mask), unique=[[2]], **kind)
    assert result[1].tolist() == [0, 2]
    rng = np.random.default_rng(0)
    for masked_part in [0, 1] * 10:
        parts = [crowded_scores(rng, 4, 3), rng.normal(size=(5, 5))]
        parts[masked_part][2] = 0
        expected = decode_labelled(parts[0], arc_scores=parts[1], unique=[[0, 1]], **kind)
        parts[masked_part][2] = mask
        found = decode_labelled(parts[0], arc_scores=parts[1], unique=[[0, 1]], **kind)
        totals = [
            checked_total(np.where(parts[0] == mask, 0, parts[0]), [[0, 1]], kind, *result)
            + np.where(parts[1] == mask, 0, parts[1])[np.arange(1, 5), result[0][1:]].sum()
            for result in (found, expected)
        ]
        assert totals[0] == pytest.approx(totals[1], abs=1e-8)


def test_a_mask_goes_with_a_list_of_arc_scores():
    rng, lengths = np.random.default_rng(0), np.array([3, 2])
    scores, arcs = rng.normal(size=(2, 4, 4, 3)), rng.normal(size=(2, 4, 4))
    expected = decode_labelled(scores, lengths, projective=True, arc_scores=arcs)
    listed, mask = [arcs[0], arcs[1, :3, :3]], np.arange(4) <= lengths[:, None]
    for given in (mask, mask[:, 1:]):
        found = decode_labelled(scores, given, projective=True, arc_scores=listed)
        np.testing.assert_array_equal(found, expected)
    with pytest.raises(InputError, match="differ in the sizes"):
        decode_labelled(scores, mask[::-1], projective=True, arc_scores=listed)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", list(itertools.permutations([1, 2, 3])))
@pytest.mark.parametrize("step", [1, -1])
def test_every_layout_in_memory_gives_the_same_result(dtype, order, step):
    rng, lengths = np.random.default_rng(0), np.array([20, 12, 7, 1, 0])
    scores = (2 * rng.normal(size=(5, 21, 21, 6))).round().astype(dtype)
    scores[rng.random(scores.shape) < 0.2] = -np.inf
    scores[:, 0] = scores[1:, 13:] = scores[1:, :, 13:] = scores[:, 3, 3] = np.nan
    stored = np.ascontiguousarray(scores.transpose(0, *order)[:, :, ::step])[:, :, ::step]
    view, options = stored.transpose(np.argsort([0, *order])), {"unique": [[1], [2, 3]]}
    np.testing.assert_array_equal(
        *(decode_labelled(each, lengths, projective=False, **options) for each in (view, scores))
    )
    for label, bad in itertools.product([0, 1], [np.nan, np.inf]):
        view[1, 12, 4] = 0
        view[1, 12, 4, label] = bad
        with pytest.raises(InputError, match=f"sentence 2 .* word 12, head 4, label {label}"):
            decode_labelled(view, lengths, projective=False, **options)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "n_labels"), [(1, 1), (2, 7), (5, 17), (19, 8)])
def test_either_layout_finds_each_arcs_best_label(n, n_labels, dtype, simd):
    scores = np.random.default_rng(n).integers(0, 9, (n + 1, n + 1, n_labels)).astype(dtype)
    heads = ensdep.mst(scores.max(-1))
    labels = [0, *scores[range(1, n + 1), heads[1:]].argmax(-1)]
    for layout in (scores, np.moveaxis(np.moveaxis(scores, 2, 0).copy(), 0, 2)):
        np.testing.assert_array_equal(decode_labelled(layout, projective=False), [heads, labels])
        layout[n, 0, 0] = np.nan
        with pytest.raises(ensdep.InputError, match=f"word {n}, head 0, label 0"):
            decode_labelled(layout, projective=False)
