"""The functions of `ensdep` itself, as they run while torch records or transforms a call.

They take the same arguments, give the same results, and likewise have no gradient.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from .._decoders.labelled.groups import Groups, checked_groups
from .._options import check_whole
from ..errors import InputError
from ..limits import MAX_LABELLED_EFFORT
from . import _operators
from ._inputs import integers, is_list, padded, read_heads, read_threads

__all__ = ["decode_labelled", "eisner", "log_partition", "marginals", "mst"]
__all__ += ["partition_and_marginals"]


def holds_tensors(scores: Any) -> bool:
    return isinstance(scores[0] if is_list(scores) else scores, Tensor)


def _tensor(scores: Any, name: str, ndim: int = 2) -> Tensor | None:
    if scores is None:
        return None
    if not holds_tensors(scores):
        return torch.as_tensor(scores, dtype=torch.float64 if is_list(scores) else None)
    return (padded(scores, name, ndim) if is_list(scores) else scores).detach()


def _read(
    scores: Any,
    lengths: Any = None,
    *,
    single_root: bool = True,
    fixed: Any = None,
    threads: int = 1,
    allow_no_tree: bool = False,
) -> tuple[Any, ...]:
    """The scores, and the arguments that every one of these operators ends with."""
    if is_list(scores) and holds_tensors(scores):
        if lengths is None:
            lengths = [each.shape[0] - 1 for each in scores]
        elif any(each.shape != scores[0].shape for each in scores):
            raise InputError("lengths must be None for a list of matrices of different sizes")
    return (
        _tensor(scores, "scores"),
        None if lengths is None else integers(lengths, "lengths", or_mask=True),
        None if fixed is None else read_heads(fixed, scores, "fixed"),
        bool(single_root),
        read_threads(threads),
        bool(allow_no_tree),
    )


def _onnx_node(
    name: str,
    scores: Tensor,
    lengths: Tensor | None,
    fixed: Tensor | None,
    single_root: bool,
    threads: int,
    allow_no_tree: bool,
) -> Tensor:
    """A node for the operators of src/libensdep/onnx, which read any mask as 0 and 1."""
    if lengths is not None and lengths.dtype == torch.bool and lengths.ndim != scores.ndim - 1:
        raise InputError("lengths: a mask must have one axis fewer than the scores")
    is_narrow = scores.dtype.is_floating_point and scores.dtype.itemsize <= 4
    inputs = [scores.float() if is_narrow else scores.double()]
    heads: Tensor = torch.onnx.ops.symbolic(
        f"ensdep::{name}",
        inputs + [None if each is None else each.long() for each in (lengths, fixed)],
        {"single_root": int(single_root), "allow_no_tree": int(allow_no_tree)},
        dtype=torch.int64,
        shape=scores.shape[:-1],
        version=1,
    )
    return heads


def mst(scores: Any, lengths: Any = None, **options: Any) -> Tensor:
    arguments = _read(scores, lengths, **options)
    if torch.onnx.is_in_onnx_export():
        return _onnx_node("Mst", *arguments)
    return _operators.mst(*arguments)[0]


def eisner(scores: Any, lengths: Any = None, *, siblings: Any = None, **options: Any) -> Tensor:
    arcs, *rest = _read(scores, lengths, **options)
    if torch.onnx.is_in_onnx_export() and siblings is None:
        return _onnx_node("Eisner", arcs, *rest)
    return _operators.eisner(arcs, _tensor(siblings, "siblings", 3), *rest)[0]


def decode_labelled(
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    unique: Groups = (),
    arc_scores: Any = None,
    max_effort: int = MAX_LABELLED_EFFORT,
    **options: Any,
) -> tuple[Tensor, Tensor]:
    check_whole("max_effort", max_effort, 1)
    tensor, *rest = _read(scores, lengths, **options)
    labels: list[int] = []
    ends = []
    for group in checked_groups(unique):
        labels += group
        ends.append(len(labels))
    arcs, effort = _tensor(arc_scores, "arc_scores"), int(min(max_effort, 1 << 62))
    results = _operators.decode_labelled(
        tensor, arcs, bool(projective), labels, ends, effort, *rest
    )
    return results[0], results[1]


def _sums(
    gradients: bool,
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    siblings: Any = None,
    **options: Any,
) -> tuple[Tensor, Any]:
    arcs, *rest = _read(scores, lengths, **options)
    pairs = _tensor(siblings, "siblings", 3)
    results = _operators.partition_and_marginals(arcs, pairs, bool(projective), *rest, gradients)
    return results[0], results[-1] if siblings is None else tuple(results[1:])


def log_partition(*arguments: Any, **options: Any) -> Tensor:
    return _sums(False, *arguments, **options)[0]


def marginals(*arguments: Any, **options: Any) -> Any:
    return _sums(True, *arguments, **options)[1]


def partition_and_marginals(*arguments: Any, **options: Any) -> tuple[Tensor, Any]:
    return _sums(True, *arguments, **options)
