"""Checks of the arrays and lengths that the grammars take, and results in the caller's form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..tensors import as_array, is_tensor, like


def real_array(value: Any, name: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    array = as_array(value, name)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must be real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}; expected {shape}")
    return array


def in_one_precision(arrays: list[NDArray[Any]], batched: bool) -> list[NDArray[Any]]:
    """The arrays with a batch axis, in float32 if none is wider. They may keep any strides."""
    dtype = np.dtype("f" if {array.dtype.char for array in arrays} <= {"e", "f"} else "d")
    arrays = [a if a.dtype == dtype and a.flags.aligned else a.astype(dtype) for a in arrays]
    return arrays if batched else [array[None] for array in arrays]


def as_result(result: NDArray[Any], batched: bool, given: Any) -> Any:
    """``result`` with a batch axis only if ``given`` had one, and as a tensor if that is one."""
    return like(result if batched else result[0, ...], given)


def as_totals(totals: NDArray[np.float64], dtype: Any, batched: bool, given: Any) -> Any:
    """A float for one sentence, a float64 array for a batch, or a tensor of ``dtype``."""
    if is_tensor(given):
        return as_result(totals.astype(dtype, copy=False), batched, given)
    return totals if batched else float(totals[0])
