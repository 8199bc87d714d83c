"""The other ways in which parsers hold a batch: a list of matrices, and a mask of its words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..limits import MAX_WORDS
from .tensors import as_array

if TYPE_CHECKING:
    from numpy.typing import NDArray


def place(index: int, batched: bool = True) -> str:
    return f"sentence {index + 1}" + (f" (index {index} of the batch)" if batched else "")


def padded_scores(scores: Any, lengths: Any, name: str, ndim: int = 2) -> tuple[NDArray[Any], Any]:
    """Return the scores as one array, and their lengths. One sentence's scores have `ndim` axes.

    The matrices of a list are padded to one size. Their sizes stand in for missing `lengths`.
    """
    if not is_list_of(scores, name, ndim):
        check_size(scores, lengths, ndim)
        return as_array(scores, name), lengths
    matrices = [as_array(matrix, name) for matrix in scores]
    if len({matrix.shape for matrix in matrices}) == 1:
        return np.array(matrices), lengths
    rest = matrices[0].shape[2:]
    for index, matrix in enumerate(matrices):
        if not matrix.ndim or not len(matrix) or matrix.shape != (len(matrix), len(matrix), *rest):
            expected = ", ".join(map(str, ("n+1", "n+1", *rest)))
            raise InputError(
                f"{place(index)}: {name} has shape {matrix.shape}; expected ({expected})"
            )
        if len(matrix) > MAX_WORDS + 1:
            raise InputError(
                f"{place(index)} has {len(matrix) - 1} words; the limit is {MAX_WORDS}"
            )
    if lengths is not None:
        raise InputError("lengths must be None for a list of matrices of different sizes")
    sizes = np.array([len(matrix) for matrix in matrices])
    dtype = np.result_type(*{matrix.dtype for matrix in matrices})
    batch = np.zeros((len(sizes), sizes.max(), sizes.max(), *rest), dtype)
    for target, matrix in zip(batch, matrices, strict=True):
        target[: len(matrix), : len(matrix)] = matrix
    return batch, sizes - 1


def padded_heads(heads: Any, name: str, lengths: NDArray[Any] | None) -> NDArray[Any]:
    """Return the heads as one array. Rows of different sizes are padded with -1."""
    if lengths is None or not is_list_of(heads, name, 1):
        return as_array(heads, name)
    rows = [as_array(row, name) for row in heads]
    if len({row.shape for row in rows}) == 1:
        return np.array(rows)
    if [row.shape for row in rows] != [(length + 1,) for length in np.ravel(lengths).tolist()]:
        raise InputError(f"{name}: expected one head per word of each sentence, after one for ROOT")
    flat = np.concatenate(rows)
    batch = np.full((len(rows), lengths.max() + 1), -1, np.result_type(flat, np.int8))
    batch[np.arange(batch.shape[1]) <= lengths[:, None]] = flat
    return batch


def check_size(scores: Any, lengths: Any, ndim: int) -> None:
    """Refuse too long a sentence before its scores are converted. It has `ndim` axes."""
    shape = getattr(scores, "shape", ())
    width = shape[-ndim] if len(shape) >= ndim else 0
    if type(width) is not int or width <= MAX_WORDS + 1:  # a traced size is no int
        return
    sizes = np.array([width - 1]) if lengths is None else as_array(lengths, "lengths")
    if sizes.dtype.kind in "biu":
        is_mask = sizes.ndim > 0 and sizes.shape[-1] in (width - 1, width)
        sizes = np.ravel(sizes[..., 1 - width :].sum(-1) if is_mask else sizes)
        for index in np.flatnonzero(sizes > MAX_WORDS)[:1].tolist():
            where = place(index, len(shape) > ndim)
            raise InputError(f"{where} has {sizes[index]} words; the limit is {MAX_WORDS}")


def is_list_of(values: Any, name: str, ndim: int) -> bool:
    if not isinstance(values, list | tuple) or not values:
        return False
    return as_array(values[0], name).ndim == ndim
