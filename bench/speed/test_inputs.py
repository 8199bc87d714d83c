"""What a call costs around its kernel, on real scores: tensors, layouts, caches and threads."""

import subprocess
import sys
from functools import partial
from itertools import cycle

import numpy as np
import pytest

import ensdep
from bench.speed.peers import each, over
from ensdep.cli.latency import batches_of, other_work

torch = pytest.importorskip("torch", reason="torch is not installed")
torch.set_num_threads(1)

SECTION = "Around the kernel"


def assert_same(function, *forms):
    for batches in zip(*forms, strict=True):
        np.testing.assert_array_equal(*(function(*batch) for batch in batches))


def through_numpy(scores, _):
    return torch.from_numpy(ensdep.mst(scores.numpy()))


def tensors(batches):
    return [(torch.from_numpy(each.scores), torch.tensor(each.sizes()) - 1) for each in batches]


@pytest.mark.parametrize("with_mask", [False, True])
def test_one_tensor(race, real, with_mask):
    singles = batches_of(real, None)
    given = [
        (torch.from_numpy(s), torch.arange(len(s)) > 0 if with_mask else None) for s, _ in singles
    ]
    assert_same(ensdep.mst, given, singles)
    title = "the same with a mask" if with_mask else "`mst` of one tensor"
    rivals = {"through `.numpy()`": over(through_numpy, given)}
    race(title, over(ensdep.mst, given), rivals, per=len(real), cost=True)


def test_cold_caches(race, real):
    given = [torch.from_numpy(scores) for scores, _ in batches_of(real, None)]
    assert ensdep.mst(given[0]).equal(through_numpy(given[0], None))
    own, other = cycle(given), cycle(given)
    rivals = {"through `.numpy()`": lambda: through_numpy(next(other), None)}
    title = "one tensor, cold caches"
    race(title, lambda: ensdep.mst(next(own)), rivals, cost=True, between=other_work())


@pytest.mark.parametrize(
    ("title", "reference"), [("padded to 128, bfloat16", "float32"), ("transposed", "contiguous")]
)
def test_padded_batches(race, real, title, reference):
    plain = [
        (torch.nn.functional.pad(scores, (0, 128 - scores.shape[1]) * 2).bfloat16().float(), sizes)
        for scores, sizes in tensors(batches_of(real, 32))
    ]
    change = torch.Tensor.bfloat16 if reference == "float32" else lambda s: s.mT.contiguous().mT
    given = [(change(scores), lengths) for scores, lengths in plain]
    assert_same(ensdep.mst, given, plain)
    rivals = {reference: over(ensdep.mst, plain)}
    race(title, over(ensdep.mst, given), rivals, per=len(real), cost=True)


def test_a_ragged_list(race, real):
    matrices = [*real[:2000], np.random.default_rng(0).standard_normal((301, 301), np.float32)]

    def loop():
        heads = np.zeros((len(matrices), 301), np.int64)
        for row, matrix in zip(heads, matrices, strict=True):
            row[: len(matrix)] = ensdep.mst(matrix)
        return heads

    def bare_loop():
        np.zeros((len(matrices), 301), np.int64).fill(0)
        return [ensdep.mst(matrix) for matrix in matrices]

    np.testing.assert_array_equal(ensdep.mst(matrices), loop())
    ours = partial(ensdep.mst, matrices)
    race("a ragged list", ours, {"a loop": bare_loop}, per=len(matrices), cost=True)


def test_labels_first(race, real):
    """With 51 labels, as English-EWT has."""
    rng, last, first = np.random.default_rng(0), [], []
    for arcs, lengths in batches_of(real, 32):
        scores = arcs[..., None] + rng.random((*arcs.shape, 51), np.float32)
        last.append((scores, lengths))
        first.append((np.moveaxis(np.moveaxis(scores, 3, 1).copy(), 1, 3), lengths))
    decode = partial(ensdep.decode_labelled, projective=False)
    assert_same(decode, first, last)
    rivals = {"labels last": over(decode, last)}
    race("`decode_labelled`, labels first", over(decode, first), rivals, per=len(real), cost=True)


def test_the_loss(race, real):
    def gradient(scores, lengths, gold):
        scores = scores.detach().requires_grad_()
        loss(scores, gold, lengths, projective=False, reduction="sum").backward()
        return scores.grad

    from ensdep.autograd import tree_crf_loss as loss

    batches, marginals = tensors(batches_of(real, 32)), partial(ensdep.marginals, projective=False)
    calls = [partial(gradient, *batch, ensdep.mst(*batch)) for batch in batches]
    for call, batch in zip(calls, batches, strict=True):
        difference = marginals(*batch) - call()
        torch.testing.assert_close(difference.sum((1, 2)), batch[1].float())
        assert difference.argmax(-1).equal(call.args[2])
    rivals = {"`marginals`": over(marginals, batches)}
    race("`tree_crf_loss` and gradient", each(calls), rivals, per=len(real), cost=True)


def test_two_threads(race):
    scores = np.random.default_rng(0).standard_normal((4096, 41, 41), np.float32)
    one, two = (partial(ensdep.eisner, scores, threads=threads) for threads in (1, 2))
    np.testing.assert_array_equal(one(), two())
    title = "`eisner`, two threads, 40 words"
    race(title, two, {"one thread": one}, per=len(scores), cost=True, pinned=False)


def test_import(race):
    def python(code):
        return partial(subprocess.run, [sys.executable, "-c", f"import numpy; {code}"], check=True)

    ours = python("import ensdep; assert ensdep.mst(numpy.zeros((2, 2))).tolist() == [0, 0]")
    race("Python, imports and a first call", ours, {"NumPy alone": python("")}, cost=True)
