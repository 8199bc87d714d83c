"""Compile and call scalar_eisner.c, the textbook baseline."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_name("scalar_eisner.c")
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "scalar_eisner.so")
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-O3", "-shared", "-fPIC", source, "-o", target], check=True)
        return ctypes.CDLL(str(target))


def eisner(scores: NDArray[np.float32]) -> NDArray[np.int32]:
    """Decode a contiguous batch of full-length sentences into HEAD columns."""
    heads = np.empty((len(scores), scores.shape[1] - 1), np.int32)
    _library().decode_batch(scores.ctypes, *heads.shape, heads.ctypes)
    return heads


def aggregate(
    votes: NDArray[np.int32], weights: NDArray[np.float32], offsets: NDArray[np.int64], longest: int
) -> NDArray[np.int32]:
    heads = np.empty(votes.shape[1], np.int32)
    _library().aggregate(
        votes.ctypes, weights.ctypes, len(votes), offsets.ctypes, len(offsets) - 1, longest,
        heads.ctypes,
    )  # fmt: skip
    return heads
