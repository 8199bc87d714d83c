"""Compile and call the plain C baselines, and peak.c, the core's limit."""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray


@cache
def _library(name: str = "scalar_eisner", *flags: str) -> ctypes.CDLL:
    source = Path(__file__).with_name(f"{name}.c")
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, f"{name}.so")
        compiler = os.environ.get("CC", "cc")
        subprocess.run(
            [compiler, "-O3", *flags, "-shared", "-fPIC", source, "-o", target], check=True
        )
        return ctypes.CDLL(str(target))


def decoder(
    source: str, scores: NDArray[np.float32], lengths: NDArray[np.int64]
) -> tuple[Callable[[], object], NDArray[np.int32]]:
    """A call that decodes a contiguous padded batch, and the HEAD columns that it fills."""
    heads = np.zeros((len(scores), scores.shape[1] - 1), np.int32)
    first, second, last = (
        each.ctypes.data_as(ctypes.c_void_p) for each in (scores, lengths, heads)
    )
    function = _library(source, "-march=native").decode_batch
    return partial(function, first, second, *heads.shape, last), heads


def aggregate(
    votes: NDArray[np.int32], weights: NDArray[np.float32], offsets: NDArray[np.int64], longest: int
) -> NDArray[np.int32]:
    heads = np.empty(votes.shape[1], np.int32)
    _library().aggregate(
        votes.ctypes, weights.ctypes, len(votes), offsets.ctypes, len(offsets) - 1, longest,
        heads.ctypes,
    )  # fmt: skip
    return heads


def peak(lengths: ArrayLike, lane: str, products: int = 3) -> Callable[[], object]:
    """A function that does only the add-and-max pairs that Eisner needs for these sentences."""
    n = np.asarray(lengths, np.int64)
    size = n if products == 3 else n + 1  # two products span ROOT and an end mark as well
    n_pairs = ctypes.c_int64(int(((size**3 - size) // 6 * products).sum()))
    function = getattr(_library("peak", "-march=native"), f"{lane}_pairs")
    return lambda: function(n_pairs)
