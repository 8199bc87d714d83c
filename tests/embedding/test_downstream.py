"""Build separate extensions against the installed package, and decode through them."""

import importlib
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ensdep

pytestmark = pytest.mark.parametrize(
    ("projective", "decode"), [(True, ensdep.eisner), (False, ensdep.mst)]
)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    pytest.importorskip("Cython", reason="Cython is not installed")
    folder = shutil.copytree(
        Path(__file__).with_name("downstream"), tmp_path_factory.mktemp("build") / "downstream"
    )
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=folder, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module


def test_cython_from_many_threads(load, projective, decode):
    module = load("by_cython")
    scores = np.random.default_rng(1).standard_normal((8, 50, 21, 21), np.float32)
    heads = np.full(scores.shape[:3], -1, np.int64)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(module.decode, scores, heads, [projective] * 8)) == {"ok"}
    np.testing.assert_array_equal(heads, [decode(batch) for batch in scores])
    scores[0, 0, 1, 2], scores[1, 0, 1] = np.nan, -np.inf
    assert module.decode(scores[0], heads[0], projective) == "bad score"
    assert module.decode(scores[1], heads[1], projective) == "no tree"


@pytest.mark.parametrize("name", ["by_header", "by_header_cpp"])
def test_the_header(load, name, projective, decode):
    module = load(name)
    scores, heads = np.random.default_rng(2).normal(size=(31, 31)), np.full(31, -1, np.int64)
    assert module.decode(scores, heads, 30, projective) == "ok"
    np.testing.assert_array_equal(heads, decode(scores, single_root=False))
    assert module.decode(scores, heads, -1, projective) == "bad argument"
    assert module.decode(scores * np.nan, heads, 30, projective) == "bad score"
    assert module.decode(scores - np.inf, heads, 30, projective) == "no tree"
