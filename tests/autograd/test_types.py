"""A type checker refuses a wrong call of a decoder, and knows what a right one gives."""

from importlib.util import find_spec

import pytest

PROGRAM = """
import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type

import ensdep

Heads = NDArray[np.int64]
array = np.zeros((2, 3, 3), np.float32)
assert_type(ensdep.eisner(array, [2, 1], fixed=[[-1, 0, -1], [-1, -1, -1]]), Heads)
assert_type(ensdep.mst([[0, 0], [1.5, 0]], single_root=False, threads=2), Heads)
assert_type(ensdep.dpst([array[0], array[1]]), Heads)
assert_type(ensdep.decode_labelled(array, projective=True, unique=[[0]]), tuple[Heads, Heads])
ensdep.eisner("hello")  # type: ignore
ensdep.mst([1.0, 2.0])  # type: ignore
ensdep.mst(array, "12")  # type: ignore
ensdep.mst(array, singleroot=True)  # type: ignore
ensdep.marginals(array)  # type: ignore
ensdep.decode_labelled(array, projective=True, unique=["nsubj"])  # type: ignore
"""
WITH_TORCH = """
import torch
from torch import Tensor

scores = torch.zeros(2, 3, 3)
assert_type(ensdep.eisner(scores, torch.tensor([2, 1])), Tensor)
assert_type(ensdep.mst(scores), Tensor)
assert_type(ensdep.log_partition(scores, projective=True), Tensor)
assert_type(ensdep.marginals(scores, projective=True), Tensor)
assert_type(ensdep.marginals(scores, projective=True, siblings=scores), tuple[Tensor, Tensor])
assert_type(ensdep.kbest(scores, 2, projective=True), tuple[Tensor, Tensor])
assert_type(ensdep.decode_labelled(scores, projective=True), tuple[Tensor, Tensor])
"""


def test_the_stubs(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api", reason="mypy is not installed")
    program = PROGRAM + WITH_TORCH * bool(find_spec("torch"))
    (tmp_path / "program.py").write_text(program, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    # An ignored line that has no error is itself an error.
    report, _, status = api.run(["--warn-unused-ignores", "--follow-imports=silent", "program.py"])
    assert status == 0, report
