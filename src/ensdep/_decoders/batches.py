"""The other ways in which parsers hold a batch: a list of matrices, and a mask of its words."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..limits import MAX_WORDS
from .tensors import as_array


def place(index: int, batched: bool = True) -> str:
    return f"sentence {index + 1}" + (f" (index {index} of the batch)" if batched else "")


def padded_scores(scores: Any, lengths: Any, name: str, ndim: int = 2) -> tuple[NDArray[Any], Any]:
    """Return the scores as one array, and their lengths. One sentence's scores have `ndim` axes.

    The matrices of a list are padded to one size. Their sizes stand in for missing `lengths`.
    """
    if not _is_list_of(scores, name, ndim):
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
    if lengths is None or not _is_list_of(heads, name, 1):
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


def lengths_of(mask: NDArray[np.bool_], width: int, batched: bool) -> NDArray[np.int64]:
    """Count a mask's words. If it has a position more than `width`, the first is ROOT's."""
    if mask.ndim != 1 + batched or mask.shape[-1] not in (width, width + 1):
        axes = "batch, " if batched else ""
        raise InputError(
            f"lengths is a mask of shape {mask.shape}; expected ({axes}{width + 1}) with a place "
            f"for ROOT, or ({axes}{width}) without"
        )
    words = np.atleast_2d(mask)[:, mask.shape[-1] - width :]
    if (after_gap := words[:, 1:] > words[:, :-1]).any():
        index, position = np.argwhere(after_gap)[0]
        raise InputError(
            f"{place(index, batched)}: the mask is False at word {position + 1} and True after it; "
            "expected padding only at the end"
        )
    lengths: NDArray[np.int64] = words.sum(1, np.int64)
    return lengths


def _is_list_of(values: Any, name: str, ndim: int) -> bool:
    if not isinstance(values, list | tuple) or not values:
        return False
    return as_array(values[0], name).ndim == ndim
