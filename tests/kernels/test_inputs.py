"""What the decoders take and refuse, with small inputs on which other decoders fail."""

from functools import partial

import numpy as np
import pytest

import ensdep
from ensdep import InputError, NoTreeError

X = -np.inf
A = np.array([[7, 7, 7], [5, X, 1], [4, 2, X]])

FUNCTIONS = {
    "eisner": ensdep.eisner,
    "mst": ensdep.mst,
    "inside_outside": partial(ensdep.marginals, projective=True),
    "matrix_tree": partial(ensdep.marginals, projective=False),
    "log_partition": partial(ensdep.log_partition, projective=True),
    "kbest_projective": partial(ensdep.kbest, k=2, projective=True),
    "kbest": partial(ensdep.kbest, k=2, projective=False),
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@pytest.fixture(params=[ensdep.eisner, ensdep.mst])
def decode(request):
    return request.param


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="torch is not installed")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("rows", "heads"),
    [
        ([[5, X, 1], [4, 2, X]], [0, 1]),
        ([[5, X, 4], [4, 0, X]], [2, 0]),  # the best root arc is not in the best tree
        ([[-5, -1e32, -6], [-1, -9, -1e32]], [2, 0]),
        ([[2, 0, 0], [2, 1, 0]], [0, 1]),
        ([[1, X, 5], [0, 5, X]], [0, 1]),  # the best heads form a cycle
    ],
)
def test_two_words(simd, decode, dtype, rows, heads):
    assert decode(np.array([[0, 0, 0], *rows], dtype)).tolist() == [0, *heads]


def test_several_roots_and_fixed_arcs(decode):
    assert decode(A, single_root=False).tolist() == [0, 0, 0]
    assert decode(A, fixed=[99, 2, -1]).tolist() == [0, 2, 0]
    fixed = [[-1, -1, 0], [0, -1, -1], [-1, 0, 99]]
    assert decode([A] * 3, [2, 2, 1], fixed=fixed).tolist() == [[0, 2, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize("fixed", [[-1, 2, 1], [-1, 0, 0], [-1, 1, -1]])
def test_contradictory_fixed_arcs(decode, fixed):
    with pytest.raises(NoTreeError, match="fixed heads"):
        decode(A, fixed=fixed)


@each_function
@pytest.mark.parametrize("rows", [[[0, X, X], [0, X, X]], [[X, X, 0], [X, 0, X]]])
def test_no_tree(function, rows):
    with pytest.raises(NoTreeError, match=r"sentence 1: no .*tree with one root"):
        function([[0, 0, 0], *rows])


@each_function
@pytest.mark.parametrize(("score", "name"), [(np.nan, "NaN"), (np.inf, r"\+inf")])
def test_a_bad_score_is_named(function, score, name):
    with pytest.raises(InputError, match=f"sentence 1, word 2, head 1: the score is {name}"):
        function([[0, 0, 0], [5, X, 1], [4, score, X]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_words", [5, 16, 70])
def test_a_nan_is_found_on_every_arc_at_the_edges(simd, decode, dtype, n_words):
    scores = np.random.default_rng(1).normal(size=(n_words + 1, n_words + 1)).astype(dtype)
    for word in range(1, n_words + 1):
        for head in {0, word - 1, min(word + 1, n_words), n_words} - {word}:
            bad = scores.copy()
            bad[word, head] = np.nan
            with pytest.raises(InputError, match=f"word {word}, head {head}:"):
                decode(bad)


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_bad_sentence_is_the_one_named(decode, threads):
    scores = np.random.default_rng(2).normal(size=(3000, 9, 9)).astype(np.float32)
    scores[1700, :, 0] = X
    scores[1701::50, 3, 5] = np.nan
    with pytest.raises(NoTreeError, match=r"sentence 1701 \(index 1700"):
        decode(scores, threads=threads)
    with pytest.raises(InputError, match=r"sentence 1 \(index 0 of the batch\), word 3, head 5"):
        decode(scores[1701:], threads=threads)


@pytest.mark.parametrize("padding", [1e9, np.nan, np.inf])
def test_padding_is_ignored(decode, padding):
    scores = np.pad(A, (0, 2), constant_values=padding)
    assert decode(scores[None], [2]).tolist() == [[0, 0, 1, 0, 0]]
    assert decode(scores, [2]).tolist() == decode(scores, 2).tolist() == [0, 0, 1, 0, 0]


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "strided": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "slice": lambda a: np.pad(a, 1, constant_values=np.nan)[(slice(1, -1),) * a.ndim],
    "fortran": np.asfortranarray,
    "rows reversed": lambda a: np.flip(np.flip(a, -2).copy(), -2),
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "big-endian": lambda a: a.astype(">f4"),
    "misaligned": misaligned,
    **{str(dtype): partial(np.array, dtype=dtype) for dtype in ("f2", "f8", "g", "i1", "u8")},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_real_array_is_taken_and_left_alone(decode, form):
    batch = np.random.default_rng(3).integers(0, 100, (40, 8, 8)).astype(np.float32)
    for scores in (batch, batch[0]):
        given = form(scores.copy())
        np.testing.assert_array_equal(decode(given), decode(scores))
        np.testing.assert_array_equal(given, scores)


def test_empty_input(decode):
    assert decode([[0]]).tolist() == [0]
    assert decode([A, A], [0, 1]).tolist() == [[0, 0, 0], [0, 0, 0]]
    assert decode(np.zeros((0, 4, 4)), []).shape == (0, 4)
    assert decode(np.zeros((0, 0, 0))).shape == (0, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": np.zeros((2, 3))}, r"shape \(2, 3\)"),
        ({"scores": np.zeros(3)}, "shape"),
        ({"scores": np.zeros((0, 0))}, "shape"),
        ({"scores": None}, "shape"),
        ({"scores": [[0, 1], [2]]}, "scores"),
        ({"scores": A.astype(complex)}, "real numbers"),
        ({"scores": A.astype(str)}, "real numbers"),
        ({"scores": np.ma.masked_invalid(A)}, "masked array"),
        ({"scores": [A], "lengths": [3]}, "without ROOT"),
        ({"scores": [A], "lengths": [-1]}, "length is -1"),
        ({"scores": [A], "lengths": [1.5]}, "integers"),
        ({"scores": [A], "lengths": [True]}, "mask of shape"),
        ({"scores": [A], "lengths": [2, 2]}, "one length per sentence"),
        ({"scores": A, "fixed": [2, -1]}, "indexed like the result"),
        ({"scores": A, "fixed": [0, 3, -1]}, "word 1: the fixed head is 3"),
        ({"scores": A, "fixed": np.array([0, 0, 2**64 - 1], np.uint64)}, "word 2"),
        ({"scores": A, "threads": 0}, "threads"),
        ({"scores": A, "threads": 1.5}, "threads"),
    ],
)
def test_bad_arguments(decode, arguments, message):
    with pytest.raises(InputError, match=message):
        decode(**arguments)


@pytest.mark.parametrize("projective", [True, False])
def test_kbest_returns_no_more_trees_than_there_are(projective):
    heads, totals = ensdep.kbest(A, 3, projective=projective)
    assert (heads.tolist(), totals.tolist()) == ([[0, 0, 1], [0, 2, 0]], [7, 5])
    for k in (0, 1.5, 10**12):
        with pytest.raises(InputError, match="k is"):
            ensdep.kbest(A, k, projective=projective)


@pytest.mark.parametrize("projective", [True, False])
@pytest.mark.parametrize("arc", [(1, 0), (1, 2), (2, 0), (2, 1)])
def test_marginals_with_one_huge_score(projective, arc):
    scores = A.astype(np.float32)
    scores[arc] = 8e5
    result = ensdep.marginals(scores, projective=projective)
    assert result[arc] == result.max() == 1
    assert result[1:].sum(1).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_tensors_go_in_and_come_back(torch, decode, dtype):
    scores = torch.tensor(A[None], dtype=getattr(torch, dtype), requires_grad=True)
    heads = decode(scores, torch.tensor([2]), fixed=torch.tensor([[-1, -1, -1]]))
    assert (heads.dtype, heads.device, heads.tolist()) == (torch.int64, scores.device, [[0, 0, 1]])
    assert scores.tolist() == [A.tolist()]
    results = [function(scores[0]) for function in FUNCTIONS.values()]
    assert all(map(torch.is_tensor, [*results[:-2], *results[-2], *results[-1]]))


def test_a_tensor_is_not_copied(torch):
    scores = torch.zeros(2, 5, 5, requires_grad=True)
    assert ensdep._decoders.tensors.as_array(scores, "scores").ctypes.data == scores.data_ptr()
    for unreadable in (scores.detach().to_sparse(), scores.to("meta")):
        with pytest.raises(InputError, match="scores cannot be read"):
            ensdep.mst(unreadable)
