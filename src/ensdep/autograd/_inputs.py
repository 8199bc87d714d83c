"""Scores, lengths and heads as tensors, in steps that autograd and `torch.compile` can follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.functional import pad

from .._decoders.batches import check_size
from .._decoders.tensors import as_array
from .._options import check_whole
from ..errors import InputError

Scores = Tensor | Sequence[Tensor]

_HALF = (torch.float16, torch.bfloat16)


def read_scores(
    scores: Scores, lengths: ArrayLike | Tensor | None, name: str = "scores", ndim: int = 2
) -> tuple[Tensor, Tensor | None]:
    """The scores as one tensor, and their lengths or mask. One sentence's have `ndim` axes."""
    if is_list(scores) and isinstance(scores[0], Tensor):
        own = [_widened(each, name) for each in scores]
        if lengths is not None or any(each.ndim != ndim for each in own):
            shapes = "square matrices" if ndim == 2 else "cubes"
            raise InputError(f"{name}: a list must hold {shapes}, and lengths must be None")
        scores, lengths = padded(own, name, ndim), [each.shape[0] - 1 for each in own]
    elif getattr(scores, "dtype", None) in _HALF and not torch.compiler.is_compiling():
        check_size(scores, lengths, ndim)  # before they are converted
    sizes = None if lengths is None else integers(lengths, "lengths", or_mask=True)
    return _widened(scores, name), sizes


def read_beside(other: Scores, scores: Scores, name: str, ndim: int = 2) -> Tensor:
    """More scores of the sentences that `scores` is for."""
    tensor, sizes = read_scores(other, None, name, ndim)
    if (sizes is not None or is_list(scores)) and _sizes(other) != _sizes(scores):
        raise InputError(f"{name}: the two lists of scores differ in their sizes")
    return tensor


def read_heads(heads: Any, scores: Scores, name: str) -> Tensor:
    if is_list(scores) and is_list(heads) and not isinstance(heads[0], int):
        if _sizes(heads) != _sizes(scores):
            raise InputError(f"{name}: expected one head per row of each sentence's scores")
        heads = padded([integers(row, name) for row in heads], name, 1)
    return integers(heads, name)


def read_threads(threads: int) -> int:
    check_whole("threads", threads, 1)
    return int(min(threads, 1 << 16))


def padded(tensors: Sequence[Tensor], name: str, ndim: int) -> Tensor:
    """One tensor from many, whose first `ndim` axes each have a place for every word."""
    side = max([each.shape[0] for each in tensors])
    rows = []
    for each in tensors:
        if each.shape[:ndim] != each.shape[:1] * ndim:
            raise InputError(f"{name}: a list must hold square matrices, not {tuple(each.shape)}")
        rows.append(pad(each, (0, 0) * (each.ndim - ndim) + (0, side - each.shape[0]) * ndim))
    return torch.stack(rows)


def floating(scores: Scores, name: str) -> Tensor:
    if not (isinstance(scores, Tensor) and scores.is_floating_point()):
        got = scores.dtype if isinstance(scores, Tensor) else type(scores).__name__
        raise InputError(f"{name}: expected a floating-point tensor, got {got}")
    return scores


def integers(values: ArrayLike | Tensor, name: str, *, or_mask: bool = False) -> Tensor:
    """A copy, because the backward pass may read it after the caller has changed the original."""
    if isinstance(values, Tensor):
        tensor = values.clone()
    elif is_list(values) and isinstance(values[0], Tensor):  # type: ignore[index]
        tensor = torch.stack(values)  # type: ignore[arg-type, unused-ignore]
    elif torch.compiler.is_compiling():
        tensor = torch.as_tensor(values)
    else:
        array = as_array(values, name)
        if array.size and array.dtype.kind not in "biu":
            raise InputError(f"{name}: expected integers, got {array.dtype}")
        tensor = torch.from_numpy(array.astype(bool if array.dtype == bool else np.int64))
    dtype = tensor.dtype
    is_wrong = dtype.is_floating_point or dtype.is_complex or (dtype == torch.bool) > or_mask
    if is_wrong and tensor.numel():
        raise InputError(f"{name}: expected integers, got {dtype}")
    return tensor


def is_list(values: Any) -> bool:
    return isinstance(values, (list, tuple)) and len(values) > 0


def _sizes(rows: Any) -> list[int]:
    return list(map(len, rows))


def _widened(scores: Scores, name: str) -> Tensor:
    """`scores` in at least single precision: in half precision, log Z less a score is noise."""
    tensor = floating(scores, name)
    return tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()
