"""Checks of the arrays and lengths that the grammars take, and results in the caller's form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..batches import lengths_of, place
from ..tensors import as_array, is_tensor, like


def real_array(value: Any, name: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    array = as_array(value, name)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must be real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}; expected {shape}")
    return array


def whole_numbers(value: Any, name: str) -> NDArray[Any]:
    array = as_array(value, name)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be integers, not {array.dtype}")
    return array


def in_one_precision(arrays: list[NDArray[Any]], batched: bool) -> list[NDArray[Any]]:
    """The arrays with a batch axis, in float32 if none is wider. They may keep any strides."""
    dtype = np.dtype("f" if {array.dtype.char for array in arrays} <= {"e", "f"} else "d")
    arrays = [a if a.dtype == dtype and a.flags.aligned else a.astype(dtype) for a in arrays]
    return arrays if batched else [array[None] for array in arrays]


def read_lengths(lengths: Any, shape: tuple[int, ...], base: int, limit: int) -> NDArray[np.int64]:
    """The words in each sentence. ``shape`` is (positions,) or (batch, positions).

    Words start at position ``base``.
    """
    batched, width = len(shape) == 2, shape[-1] - base
    n_sentences = shape[0] if batched else 1
    given = np.full(n_sentences, width) if lengths is None else as_array(lengths, "lengths")
    if given.dtype.kind == "b":
        given = lengths_of(given, width, batched)
    given = whole_numbers(given, "lengths")
    if given.ndim > 1 or given.size != n_sentences:
        raise InputError(
            f"lengths has shape {given.shape}; expected ({n_sentences},), one length per sentence"
        )
    # A copy, so that no other thread can change what has been checked.
    n_words = given.astype(np.int64).reshape(-1)
    if n_sentences and n_words.view(np.uint64).max() > min(width, limit):
        index = int(np.argmax(n_words.view(np.uint64) > min(width, limit)))
        where, length = place(index, batched), int(given.reshape(-1)[index])
        if 0 <= length <= width:
            raise InputError(f"{where} has {length} words; the limit is {limit}")
        raise InputError(
            f"{where}: the length is {length}; expected 0 to {width}, as lengths count words "
            "without ROOT"
        )
    return n_words


def as_result(result: NDArray[Any], batched: bool, given: Any) -> Any:
    """``result`` with a batch axis only if ``given`` had one, and as a tensor if that is one."""
    return like(result if batched else result[0, ...], given)


def as_totals(totals: NDArray[np.float64], dtype: Any, batched: bool, given: Any) -> Any:
    """A float for one sentence, a float64 array for a batch, or a tensor of ``dtype``."""
    if is_tensor(given):
        return as_result(totals.astype(dtype, copy=False), batched, given)
    return totals if batched else float(totals[0])
