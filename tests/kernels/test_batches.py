"""The ways to hand over a batch, which every function of scores takes alike."""

import pickle
from functools import partial

import numpy as np
import oracles
import pytest

import ensdep
from ensdep import InputError, NoTreeError


def divergence(scores, lengths=None, **options):
    return ensdep.kl_divergence(scores, scores, lengths, **options)


def labelled(scores, lengths=None, **options):
    is_list = isinstance(scores, list)
    scores = [np.asarray(m)[..., None] for m in scores] if is_list else scores[..., None]
    return ensdep.decode_labelled(scores, lengths, **options)


# Each function, and what it gives for a sentence without a tree.
SUMS = {
    "marginals": (ensdep.marginals, [0]),
    "log_partition": (ensdep.log_partition, [-np.inf]),
    "both": (ensdep.partition_and_marginals, [-np.inf, 0]),
    "entropy": (ensdep.entropy, [np.nan]),
    "divergence": (divergence, [np.nan]),
    "kbest": (lambda s, n=None, **options: ensdep.kbest(s, 3, n, **options), [-1, -np.inf]),
    "sample": (lambda s, n=None, **options: ensdep.sample(s, 3, n, seed=0, **options), [-1]),
    "labelled": (labelled, [-1, -1]),
}
CASES = {name: (getattr(ensdep, name), [-1]) for name in ("eisner", "mst", "dpst")} | {
    f"{name}-{projective}": (partial(function, projective=projective), marks)
    for name, (function, marks) in SUMS.items()
    for projective in (False, True)
}
FUNCTIONS = {name: function for name, (function, _) in CASES.items()}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
each_kind = pytest.mark.parametrize("projective", [False, True])

LENGTHS = np.array([3, 5, 0, 1, 4])
BATCH = np.random.default_rng(0).integers(-9, 9, (5, 6, 6)).astype(np.float32)
MATRICES = [matrix[: n + 1, : n + 1] for matrix, n in zip(BATCH, LENGTHS, strict=True)]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="torch is not installed")


class OnlyDLPack:
    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


@each_function
def test_a_list_or_a_mask_stands_in_for_lengths(function):
    expected, mask = function(BATCH, LENGTHS), np.arange(6) <= LENGTHS[:, None]
    np.testing.assert_equal(function(MATRICES), expected)
    for given in (mask, mask & (np.arange(6) > 0), mask[:, 1:], mask.tolist(), mask * 1):
        np.testing.assert_equal(function(BATCH, given), expected)
    for given in (mask[0], mask[0, 1:].astype(np.uint8)):
        np.testing.assert_equal(function(BATCH[0], given), function(BATCH[0], 3))


def test_lists_of_lists_and_of_tensors(torch):
    expected = ensdep.mst(BATCH, LENGTHS)
    tensors = tuple(torch.tensor(m).bfloat16().requires_grad_() for m in MATRICES)
    for given in ([matrix.tolist() for matrix in MATRICES], tensors):
        np.testing.assert_equal(ensdep.mst(given), expected)
    fixed = [[-1, 3, -1, -1], [-1] * 6, [0], [-1, 0], np.array([0, 2, 3, 4, 0], np.uint8)]
    heads = ensdep.mst(MATRICES, fixed=fixed)
    assert (heads[0, 1], heads[4].tolist()) == (3, [0, 2, 3, 4, 0, 0])
    np.testing.assert_equal(heads[1], expected[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [BATCH[0], BATCH[1, 1:]]}, r"sentence 2 .*shape \(5, 6\)"),
        ({"scores": [BATCH[0], 1.0]}, r"sentence 2 .*shape \(\)"),
        ({"scores": [BATCH[0], np.broadcast_to(0.0, (9000, 9000))]}, "the limit is"),
        ({"scores": [BATCH[0], np.ma.array(BATCH[0, 1:, 1:])]}, "masked array"),
        ({"scores": MATRICES, "lengths": LENGTHS}, "lengths must be None"),
        ({"scores": MATRICES, "fixed": [[0, 0], [0]]}, "one head per word"),
        ({"scores": BATCH, "lengths": np.ones((5, 4), bool)}, r"expected \(batch, 6\)"),
        ({"scores": BATCH, "lengths": np.ones((4, 6), bool)}, "shape"),
        ({"scores": BATCH, "lengths": np.eye(5, 6, dtype=bool)}, "sentence 3 .*False at word 1"),
        ({"scores": BATCH, "lengths": np.full((5, 6), 2)}, "other than 0 and 1"),
        ({"scores": BATCH, "fixed": np.full((5, 6), -2)}, "the fixed head is -2"),
    ],
)
def test_bad_lists_and_masks(arguments, message):
    with pytest.raises(InputError, match=message):
        ensdep.mst(**arguments)


def test_a_mask_of_integers_and_minus_100_serve_the_grammars_too():
    mask, fixed = (np.arange(6) <= LENGTHS[:, None]) * 1, np.full((5, 6), -100)
    fixed[:, 1] = 0
    for options in ({}, {"siblings": np.zeros((5, 6, 6, 6))}):
        expected = ensdep.eisner(BATCH, LENGTHS, fixed=fixed.clip(-1), **options)
        np.testing.assert_equal(ensdep.eisner(BATCH, mask, fixed=fixed, **options), expected)
    model = BATCH[:, 0], BATCH[..., None].repeat(2, -1), np.zeros((5, 6, 2, 2, 2))
    expected = ensdep.dmv.viterbi(*model, LENGTHS + 1)
    np.testing.assert_equal(ensdep.dmv.viterbi(*model, mask), expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_copied_scores_give_the_results_of_those_read_in_place(dtype, simd):
    rng = np.random.default_rng(3)
    scores, lengths = rng.normal(size=(60, 34, 34)).astype(dtype), rng.integers(0, 34, 60)
    in_place = scores.astype(np.promote_types(dtype, np.float32))
    transposed, spread = scores.swapaxes(1, 2).copy().swapaxes(1, 2), scores.repeat(2, 2)[..., ::2]
    matrices = [matrix[: n + 1, : n + 1] for matrix, n in zip(scores, lengths, strict=True)]
    for function in (ensdep.eisner, ensdep.mst, partial(ensdep.log_partition, projective=True)):
        expected = function(in_place, lengths)
        for given in (scores, transposed, spread):
            np.testing.assert_equal(function(given, lengths), expected)
        found = function(matrices)
        np.testing.assert_equal(found, expected[..., : found.shape[-1]])


def test_every_float16_keeps_its_value(simd):
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    scores = np.repeat(values[values < np.inf], 4).reshape(-1, 2, 2)
    totals = ensdep.log_partition(scores, projective=True, allow_no_tree=True)
    np.testing.assert_allclose(totals, scores[:, 0, 0].astype(float), rtol=0, atol=1e-11)


def test_tensors_of_every_layout(torch):
    scores, mask = torch.tensor(BATCH), torch.tensor(np.arange(6) <= LENGTHS[:, None])
    expected = torch.tensor(ensdep.eisner(BATCH, LENGTHS))
    negated = torch.complex(scores, -scores).conj().imag  # a view whose memory holds -scores
    offset = torch.cat([scores, scores])[5:]
    views = [scores.mT.contiguous().mT, offset, negated, scores.clone().requires_grad_()]
    for given in [*views, *(scores.to(t) for t in (torch.half, torch.bfloat16, torch.int16))]:
        for lengths in (mask, mask.long(), mask.int()[:, 1:], torch.tensor(LENGTHS)):
            assert torch.equal(ensdep.eisner(given, lengths), expected)


@each_function
def test_16_bit_scores_past_the_limit_are_not_converted_first(function, torch):
    for dtype in (torch.half, torch.bfloat16):
        huge = torch.zeros((), dtype=dtype).expand(10**6, 10**6)
        for given, lengths in ((huge, None), (torch.nn.Parameter(huge[None]), [9000])):
            with pytest.raises(InputError, match="the limit is"):
                function(given, lengths)


def test_is_tree_and_is_projective_agree_with_the_oracles():
    rng = np.random.default_rng(4)
    lengths = rng.integers(1, 6, 3000)
    heads = rng.integers(0, lengths[:, None] + 1, (3000, 6))
    columns = [row[1 : n + 1] for row, n in zip(heads, lengths, strict=True)]
    for single_root in (False, True):
        expected = [oracles.is_tree(column, single_root) for column in columns]
        assert ensdep.is_tree(heads, lengths, single_root=single_root).tolist() == expected
    trees = np.flatnonzero(expected)
    found = ensdep.is_projective(heads, np.arange(6) <= lengths[:, None])[trees]
    assert found.tolist() == [oracles.is_projective(columns[index]) for index in trees]
    odd = [[9, 0, 1], [0, 0, -1], [0, 0, -100], [0, 0, 3], [0, 0, -2], [0, 0, 1 + 2**32]]
    assert ensdep.is_tree(np.array(odd, np.int64)).tolist() == [True] + [False] * 5
    assert ensdep.is_projective(np.array(odd, np.int64)).tolist() == [True] * 3 + [False] * 3
    assert ensdep.is_tree([0]) is True


def test_dlpack_arrays_are_read_in_place():
    assert np.shares_memory(ensdep._decoders.tensors.as_array(OnlyDLPack(BATCH), "scores"), BATCH)
    result = ensdep.marginals(OnlyDLPack(BATCH), OnlyDLPack(LENGTHS), projective=True)
    np.testing.assert_equal(result, ensdep.marginals(BATCH, LENGTHS, projective=True))


def test_bfloat16_through_dlpack(torch):
    scores = OnlyDLPack(torch.tensor(BATCH).bfloat16())
    np.testing.assert_equal(ensdep.eisner(scores), ensdep.eisner(BATCH))


@each_function
def test_the_bfloat16_of_jax(function):
    ml_dtypes = pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed")
    np.testing.assert_equal(function(BATCH.astype(ml_dtypes.bfloat16)), function(BATCH))


@pytest.mark.parametrize(("function", "marks"), CASES.values(), ids=CASES)
def test_a_sentence_without_a_tree_can_be_marked(function, marks):
    scores, lengths = np.tile(BATCH, (8, 1, 1)), np.tile(LENGTHS, 8)
    expected, failed = function(scores, lengths), np.isin(range(40), [1, 39])
    scores[failed] = -np.inf
    with pytest.raises(NoTreeError, match="sentence 2 ") as caught:
        function(scores, lengths)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.index, str(copy)) == (1, str(caught.value))
    results = function(scores, lengths, allow_no_tree=True, threads=2)
    if len(marks) == 1:
        results, expected = [results], [expected]
    for result, whole, mark in zip(results, expected, marks, strict=True):
        np.testing.assert_allclose(result[~failed], whole[~failed], atol=1e-5)
        np.testing.assert_equal(result[failed], np.full_like(result[failed], mark))
    scores[4, 1, 2] = np.nan
    with pytest.raises(InputError, match="NaN"):
        function(scores, lengths, allow_no_tree=True)


@each_kind
def test_a_batch_of_k_best_lists_equals_its_sentences(projective):
    heads, totals = ensdep.kbest(BATCH, 12, LENGTHS, projective=projective, threads=2)
    assert (heads.shape, totals.shape) == ((5, 12, 6), (5, 12))
    for trees, values, matrix in zip(heads, totals, MATRICES, strict=True):
        own_trees, own_values = ensdep.kbest(matrix, 12, projective=projective)
        found = len(own_trees)
        np.testing.assert_equal(trees[:found], np.pad(own_trees, [(0, 0), (0, 6 - len(matrix))]))
        assert (trees[found:] == -1).all()
        assert values.tolist() == own_values.tolist() + [-np.inf] * (12 - found)


@each_kind
@pytest.mark.parametrize("single_root", [False, True])
def test_sums_and_k_best_keep_to_fixed_heads(projective, single_root):
    kind = {"projective": projective, "single_root": single_root}
    scores, fixed = np.random.default_rng(1).normal(size=(6, 6)), [0, -1, 4, -1, -1, 4]
    given = scores.copy()
    given[np.ix_([2, 5], [0, 1, 2, 3, 5])] = -np.inf
    log_z, marginals = oracles.sums_over_trees(given, **kind)
    both = ensdep.partition_and_marginals(scores, fixed=fixed, **kind)
    for value in (both[0], ensdep.log_partition(scores, fixed=fixed, **kind)):
        assert value == pytest.approx(log_z)
    for value in (both[1], ensdep.marginals(scores, fixed=fixed, **kind)):
        np.testing.assert_allclose(value, marginals, atol=1e-12)
    np.testing.assert_equal(
        ensdep.kbest(scores, 9, fixed=fixed, **kind), ensdep.kbest(given, 9, **kind)
    )


@each_kind
@pytest.mark.parametrize("mask", [-1e9, -1e32, 1e9])
def test_tied_trees_may_use_different_masks(projective, mask):
    scores = [[0, 0, 0], [mask, 0, 2 * mask], [0, mask, 0]]
    expected = pytest.approx(2 * mask + np.log(2), rel=1e-15)
    assert ensdep.log_partition(scores, projective=projective) == expected


@each_kind
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_log_z_of_scores_near_the_largest_number_is_the_best_total(projective, dtype):
    rng, top = np.random.default_rng(2), float(np.finfo(dtype).max)
    for n in [1, 2, 3, 4] * 25:
        scores = (top * rng.uniform(-1, 1, (n + 1, n + 1))).astype(dtype)
        best = float(oracles.totals(scores / 8, oracles.all_trees(n, projective, True)).max()) * 8
        log_z = ensdep.log_partition(scores, projective=projective)
        assert log_z == pytest.approx(best, abs=1e-12 * top)
