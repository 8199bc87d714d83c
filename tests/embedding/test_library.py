"""A C program on the installed libensdep gives Python's results. `.ci/library` builds it."""

import os
import subprocess

import numpy as np
import pytest

import ensdep

PROGRAMS = os.environ.get("ENSDEP_PROGRAMS", "").split()
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="`.ci/library` runs these tests")


@pytest.fixture(params=PROGRAMS or [""], ids=lambda path: os.path.basename(os.path.dirname(path)))
def run(request, tmp_path):
    def call(method, scores, lengths, single_root=True, fixed=None):
        options = [scores.dtype == np.float64, single_root, fixed is not None]
        numbers = [len(scores), scores.shape[1] - 1, *options, *lengths]
        numbers += [] if fixed is None else fixed.ravel().tolist()
        (tmp_path / "in").write_bytes(np.array(numbers, np.int64).tobytes() + scores.tobytes())
        command = [request.param, method, tmp_path / "in", tmp_path / "out", ensdep.simd()]
        result = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
        if result.returncode:
            return result.returncode, result.stderr.strip()
        return (tmp_path / "out").read_bytes()

    return call


def batches(dtype):
    rng = np.random.default_rng(0)
    for n_words in (1, 7, 30, 70):
        scores = rng.normal(size=(48, n_words + 1, n_words + 1))
        scores[20:26] = scores[20:26].round()
        scores[26:32, :, 0] = -1e32
        scores[32:38][rng.random(scores[:6].shape) < 0.7] = -1e9
        scores[38:42] *= 3000
        lengths = np.where(np.arange(48) < 24, n_words, rng.integers(0, n_words + 1, 48))
        for matrix, length in zip(scores, lengths, strict=True):
            matrix[0] = matrix[length + 1 :] = matrix[:, length + 1 :] = np.nan
        fixed = np.full(scores.shape[:2], -100)
        fixed[::2, 1] = np.minimum(lengths[::2], 3) * (lengths[::2] > 1)
        for options in ({}, {"single_root": False}, {"fixed": fixed}):
            yield scores.astype(dtype), lengths, options


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["mst", "eisner", "dpst"])
def test_trees(run, method, dtype, simd):
    for scores, lengths, options in batches(dtype):
        if method == "dpst" and options:
            continue
        given = np.nan_to_num(scores) if method == "dpst" else scores
        heads = getattr(ensdep, method)(given, lengths, **options).tobytes()
        assert run(method, given, lengths, **options) == heads * (1 if "fixed" in options else 2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("projective", [False, True])
def test_sums(run, projective, dtype):
    for scores, lengths, options in batches(dtype):
        sums = ensdep.partition_and_marginals(scores, lengths, projective=projective, **options)
        parts = list(sums)
        for total, marginals, n in zip(*sums, lengths, strict=True):
            parts += [] if "fixed" in options else [total, marginals[: n + 1, : n + 1]]
        found = run("projective-sums" if projective else "sums", scores, lengths, **options)
        assert found == b"".join(part.tobytes() for part in parts)


@pytest.mark.parametrize("method", ["mst", "eisner", "sums"])
def test_an_error_names_its_place(run, method):
    scores, lengths, fixed = np.zeros((3, 4, 4), np.float32), [3, 3, 2], np.full((3, 4), -1)
    fixed[2, 1] = 3
    status, message = run(method, scores, lengths, fixed=fixed)
    assert status == 5 and message.startswith("2; sentence at index 2: the fixed head of word 1")
    for length in (-1, 4):
        status, message = run(method, scores, [3, length, 3])
        assert status == 3 and message.startswith("1; sentence at index 1: the length")
    scores[2, 1] = -np.inf
    status, message = run(method, scores, lengths)
    assert status == 1 and message.startswith("2; sentence at index 2: no tree")
    scores[1, 2, 3] = np.nan
    message = "1; sentence at index 1: scores[2][3] is NaN or +inf"
    assert run(method, scores, lengths) == (2, message)
