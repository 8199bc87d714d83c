"""What the sibling keyword and ``ensdep.dmv`` take, return and refuse."""

import numpy as np
import pytest

import ensdep
from ensdep import InputError, dmv, limits


def weights(*shape):
    rng, n = np.random.default_rng(0), shape[-1]
    return [rng.normal(size=(*shape, *rest)) for rest in ((), (n, 2), (2, 2, 2))]


def second_order(*shape):
    rng, size = np.random.default_rng(sum(shape)), shape[-1]
    return rng.normal(size=(*shape, size)), rng.normal(size=(*shape, size, size))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"root": np.zeros((1, 2, 3))}, r"root has shape \(1, 2, 3\)"),
        ({"attach": np.zeros((2, 3, 3))}, r"attach has shape .* expected \(2, 3, 3, 2\)"),
        ({"decision": np.zeros((3, 2, 2, 2))}, r"decision has shape .* \(2, 3, 2, 2, 2\)"),
        ({"siblings": np.zeros((2, 4, 4, 4))}, r"siblings has shape .* \(2, 3, 3, 3\)"),
        ({"root": np.zeros((2, 3), complex)}, "root must be real numbers"),
        ({"root": np.ma.zeros((2, 3))}, "masked array"),
        ({"lengths": [3]}, "lengths has shape"),
        ({"lengths": [3.0, 2.0]}, "lengths must be integers"),
        ({"lengths": [3, 4]}, "sentence 2 .* the length is 4"),
        ({"lengths": [-1, 3]}, "sentence 1 .* the length is -1"),
        ({"lengths": np.array([3, 2**64 - 1], np.uint64)}, "expected 0 to 3"),
        ({"lengths": [[True, False, True]] * 2}, "padding only at the end"),
        ({"order": "inwards"}, "expected one of nearest, outermost"),
        ({"threads": 0}, "threads is 0"),
    ],
)
@pytest.mark.parametrize("function", [dmv.viterbi, dmv.log_partition, dmv.expected_counts])
def test_wrong_arguments_are_named(function, change, message):
    arguments = dict(zip(("root", "attach", "decision"), weights(2, 3), strict=True))
    with pytest.raises(InputError, match=message):
        function(**arguments | change)


def test_wrong_sibling_arguments_are_named():
    arcs, pairs = second_order(4)
    with pytest.raises(InputError, match=r"siblings has shape \(4, 4\); expected \(4, 4, 4\)"):
        ensdep.eisner(arcs, siblings=arcs)
    with pytest.raises(InputError, match=r"scores has shape \(3, 4\)"):
        ensdep.eisner(arcs[1:], siblings=pairs)
    with pytest.raises(InputError, match="word 2: the fixed head is 4"):
        ensdep.eisner(arcs, siblings=pairs, fixed=[0, 0, 4, -1])
    with pytest.raises(InputError, match="siblings needs projective=True"):
        ensdep.marginals(arcs, siblings=pairs, projective=False)


def test_a_sentence_past_the_limit_is_refused_before_any_copy():
    def vast(*shape):
        return np.broadcast_to(np.int8(0), shape)

    n = limits.MAX_SIBLING_WORDS + 1
    with pytest.raises(InputError, match=f"has {n} words; the limit is {n - 1}"):
        ensdep.eisner(vast(10**5, n + 1, n + 1), siblings=vast(10**5, n + 1, n + 1, n + 1))
    with pytest.raises(InputError, match=f"has {n} words; the limit is {n - 1}"):
        dmv.viterbi(vast(n), vast(n, n, 2), vast(n, 2, 2, 2), siblings=vast(n, n, n))
    with pytest.raises(InputError, match=f"the limit is {limits.MAX_DMV_WORDS}"):
        dmv.expected_counts(vast(10**6), vast(10**6, 10**6, 2), vast(10**6, 2, 2, 2))


def test_empty_sentences_and_batches():
    assert dmv.viterbi(*weights(0)).tolist() == [0]
    assert dmv.log_partition(*weights(0)) == 0
    assert dmv.viterbi(*weights(0, 3)).shape == (0, 4)
    assert dmv.expected_counts(*weights(0, 3), [])[1].shape == (0, 3, 3, 2)


def test_any_layout_and_dtype_is_read():
    arrays = [(4 * array).round() for array in weights(3, 6)]
    expected = dmv.log_partition(*arrays, [6, 4, 5]), dmv.viterbi(*arrays, [6, 4, 5])
    mask = np.arange(6) < np.array([[6], [4], [5]])
    for convert in (
        np.asfortranarray,
        lambda array: np.flip(np.flip(array).copy()),
        lambda array: array.astype(">f8"),
        lambda array: array.astype(np.float16),
        lambda array: array.astype(np.int16),
        lambda array: np.frombuffer(b"." + array.tobytes(), offset=1).reshape(array.shape),
        np.ndarray.tolist,
    ):
        converted = list(map(convert, arrays))
        np.testing.assert_allclose(dmv.log_partition(*converted, mask), expected[0], rtol=1e-13)
        assert np.array_equal(dmv.viterbi(*converted, mask), expected[1])


def test_a_list_of_sentences_is_a_batch():
    arcs, pairs = zip(second_order(3), second_order(6), strict=True)
    heads = ensdep.eisner(arcs, siblings=pairs)
    assert heads[0, :3].tolist() == ensdep.eisner(arcs[0], siblings=pairs[0]).tolist()
    assert heads[1].tolist() == ensdep.eisner(arcs[1], siblings=pairs[1]).tolist()
    with pytest.raises(InputError, match=r"sentence 1 .*siblings has shape \(6, 6, 6\)"):
        ensdep.eisner(arcs, siblings=pairs[::-1])


@pytest.mark.parametrize("single_root", [True, False])
def test_a_sentence_without_a_tree_can_be_allowed(single_root):
    arcs, pairs = second_order(2, 5)
    arcs[0, 2] = -np.inf
    options = {"siblings": pairs, "allow_no_tree": True, "single_root": single_root}
    heads = ensdep.eisner(arcs, **options)
    assert (heads[0] == -1).all() and (heads[1] >= 0).all()
    log_z, marginals = ensdep.partition_and_marginals(arcs, projective=True, **options)
    assert np.isneginf(log_z).tolist() == [True, False]
    assert not marginals[0][0].any() and not marginals[1][0].any()
    np.testing.assert_allclose(marginals[0][1, 1:].sum(axis=1), 1)


@pytest.mark.parametrize("scale", [1e20, 1e307])
def test_vast_scores_give_a_right_sum_or_are_refused(scale):
    root, attach, decision = weights(6)
    heads = dmv.viterbi(root, attach, decision)
    vast = scale * root, scale * attach, scale * decision
    assert dmv.viterbi(*vast).tolist() == heads.tolist()
    if scale > 1e300:
        with pytest.raises(InputError, match="too large to be summed"):
            dmv.expected_counts(*vast)
    else:
        assert dmv.expected_counts(*vast)[0].tolist() == (heads[1:] == 0).tolist()
