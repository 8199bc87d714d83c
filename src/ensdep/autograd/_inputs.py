"""Scores, lengths and heads as tensors, in steps that autograd and `torch.compile` can follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from .._decoders.tensors import as_array
from ..errors import InputError

Scores = torch.Tensor | Sequence[torch.Tensor]


def is_compiling() -> bool:
    return (
        hasattr(torch, "compiler") and getattr(torch.compiler, "is_compiling", bool)()
    )  # torch 2.3


def read_scores(
    scores: Scores, lengths: ArrayLike | torch.Tensor | None, name: str = "scores", ndim: int = 2
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The scores as one tensor, and their lengths or mask. One sentence's have `ndim` axes."""
    if _is_list(scores) and isinstance(scores[0], torch.Tensor):
        own = [_widened(each, name) for each in scores]
        if lengths is not None or any(m.ndim != ndim or m.shape != m.shape[:1] * ndim for m in own):
            shapes = "square matrices" if ndim == 2 else "cubes"
            raise InputError(f"{name}: a list must hold {shapes}, and lengths must be None")
        side, lengths = max(map(len, own)), [len(each) - 1 for each in own]
        scores = torch.stack([pad(each, (0, side - len(each)) * ndim) for each in own])
    sizes = None if lengths is None else _integers(lengths, "lengths", or_mask=True)
    return _widened(scores, name), sizes


def read_beside(other: Scores, scores: Scores, name: str, ndim: int = 2) -> torch.Tensor:
    """More scores of the sentences that `scores` is for."""
    tensor, sizes = read_scores(other, None, name, ndim)
    if (sizes is not None or _is_list(scores)) and _sizes(other) != _sizes(scores):
        raise InputError(f"{name}: the two lists of scores differ in their sizes")
    return tensor


def read_heads(heads: Any, scores: Scores, name: str) -> torch.Tensor:
    if _is_list(scores) and _is_list(heads):
        if _sizes(heads) != _sizes(scores):
            raise InputError(f"{name}: expected one head per row of each sentence's scores")
        heads = pad_sequence([_integers(row, name) for row in heads], batch_first=True)
    return _integers(heads, name)


def floating(scores: Scores, name: str) -> torch.Tensor:
    if not (isinstance(scores, torch.Tensor) and scores.is_floating_point()):
        got = scores.dtype if isinstance(scores, torch.Tensor) else type(scores).__name__
        raise InputError(f"{name}: expected a floating-point tensor, got {got}")
    return scores


def _is_list(values: Any) -> bool:
    return isinstance(values, list | tuple) and len(values) > 0


def _sizes(rows: Any) -> list[int]:
    return list(map(len, rows))


def _widened(scores: Scores, name: str) -> torch.Tensor:
    """`scores` in at least single precision: in half precision, log Z less a score is noise."""
    tensor = floating(scores, name)
    return tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()


def _integers(
    values: ArrayLike | torch.Tensor, name: str, *, or_mask: bool = False
) -> torch.Tensor:
    """A copy, because the backward pass may read it after the caller has changed the original."""
    if isinstance(values, torch.Tensor):
        tensor = values.clone()
    elif is_compiling():
        tensor = torch.as_tensor(values)
    else:
        array = as_array(values, name)
        if array.size and array.dtype.kind not in "biu":
            raise InputError(f"{name}: expected integers, got {array.dtype}")
        tensor = torch.from_numpy(array.astype(bool if array.dtype == bool else np.int64))
    is_mask = tensor.dtype == torch.bool
    if (tensor.is_floating_point() or tensor.is_complex() or is_mask > or_mask) and tensor.numel():
        raise InputError(f"{name}: expected integers, got {tensor.dtype}")
    return tensor
