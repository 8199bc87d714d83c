"""supar's decoders, sums over trees and tree check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import eisner as _eisner
from .. import mst as _mst
from .._decoders import _core
from ._patching import Function, Host, Member

if TYPE_CHECKING:
    from torch import Tensor

__all__ = ["eisner", "istree", "mst"]


def mst(scores: Tensor, mask: Tensor, multiroot: bool = False) -> Tensor:
    """Return the best trees.

    Parameters
    ----------
    scores : tensor, (batch, L+1, L+1)
        ``scores[sentence, dependent, head]``.
    mask : bool tensor, (batch, L+1)
        True at words, and False at position 0 and in padding.
    multiroot : bool
        Whether several words may attach to ROOT.

    Returns
    -------
    LongTensor, (batch, L+1)
        Each word's head, on the device of `mask`.

    Examples
    --------
    >>> mst(scores, mask)  # doctest: +SKIP
    tensor([[0, 2, 0, 2]])
    """
    heads: Tensor = _mst(scores, mask.sum(1), single_root=not multiroot)
    return heads.to(mask.device)


def eisner(scores: Tensor, mask: Tensor, multiroot: bool = False) -> Tensor:
    """Return the best projective trees, as ``DependencyCRF(...).argmax`` does.

    Parameters
    ----------
    scores : tensor, (batch, L+1, L+1)
        ``scores[sentence, dependent, head]``.
    mask : bool tensor, (batch, L+1)
        True at words, and False at position 0 and in padding.
    multiroot : bool
        Whether several words may attach to ROOT.

    Returns
    -------
    LongTensor, (batch, L+1)
        Each word's head, on the device of `mask`.

    Examples
    --------
    >>> eisner(scores, mask)  # doctest: +SKIP
    tensor([[0, 2, 0, 2]])
    """
    heads: Tensor = _eisner(scores, mask.sum(1), single_root=not multiroot)
    return heads.to(mask.device)


def istree(sequence: Sequence[int], proj: bool = False, multiroot: bool = False) -> bool:
    """Tell whether a HEAD column is a tree.

    Parameters
    ----------
    sequence : sequence of int
        Each word's head. A negative one marks a word that is not annotated.
    proj, multiroot : bool
        Whether the tree must be projective, and whether it may have several roots.

    Returns
    -------
    bool

    Examples
    --------
    >>> istree([3, 0, 2]), istree([3, 0, 2], proj=True), istree([0, 0]), istree([2, 1])
    (True, False, False, False)
    """
    if len(sequence) == 0 or max(sequence) > len(sequence):
        return False
    heads = np.maximum(sequence, -1).astype(np.int32)
    faults = int(_core.tree_faults(heads, np.array([0, len(heads)], dtype=np.int64))[0])
    if proj and faults & _core.INCOMPLETE and _covers_own_head(heads):
        return False
    fatal = _core.NO_ROOT | _core.CYCLE
    fatal |= (_core.NON_PROJECTIVE if proj else 0) | (0 if multiroot else _core.MANY_ROOTS)
    return not faults & fatal


def _covers_own_head(heads: NDArray[np.int32]) -> bool:
    """Whether an arc passes over its head's head. In a partial tree, no two arcs need cross."""
    words = np.flatnonzero(heads > 0) + 1
    parents = heads[words - 1]
    above = heads[parents - 1]
    return bool(((above - words) * (above - parents) < 0).any())


class _LazyProperty:
    """A property of one of supar's distributions, computed on first use and then kept."""

    def __init__(self, name: str, compute: Callable[[Any], Tensor]) -> None:
        self._name, self._compute = name, compute

    def __get__(self, distribution: Any, owner: type | None = None) -> Any:
        if distribution is None:
            return self
        value = vars(distribution)[self._name] = self._compute(distribution)
        return value


def _lazy(owner: str, name: str, compute: Callable[[Any], Tensor]) -> Member:
    return Member("supar.structs.tree", owner, name, _LazyProperty(name, compute))


def _argmax(crf: Any) -> Tensor:
    return eisner(crf.scores, crf.mask, crf.multiroot)


def _sum_over_trees(name: str, projective: bool, crf: Any) -> Tensor:
    import torch

    from .. import autograd

    with torch.enable_grad():  # as supar's properties are, since the result is kept
        result: Tensor = getattr(autograd, name)(
            crf.scores, crf.lens, projective=projective, single_root=not crf.multiroot
        )
    return result


def _sibling_argmax(crf: Any) -> Tensor:
    arcs, siblings = crf.scores
    heads: Tensor = _eisner(arcs, crf.lens, siblings=siblings, single_root=not crf.multiroot)
    return heads.to(crf.mask.device)


def _sibling_sums(with_marginals: bool, crf: Any) -> Tensor:
    import torch
    from supar.structs.semiring import LogSemiring

    from ..autograd._operators import sibling_log_partition

    owner, lengths, multiroot = type(crf), crf.lens, crf.multiroot

    def hessian(arguments: Any, counts: Any, directions: Any) -> Any:
        """ensdep has no gradient of these marginals, so a program that wants one gets supar's."""
        scores, keeps_graph = arguments[:2], torch.is_grad_enabled()
        with torch.enable_grad():
            own = owner(scores, lengths, multiroot)
            marginals = torch.autograd.grad(
                own.forward(LogSemiring).sum(), scores, create_graph=True
            )
            pairs = zip(marginals, directions, strict=True)
            total: Any = sum((one * other).sum() for one, other in pairs if other is not None)
        return torch.autograd.grad(total, scores, create_graph=keeps_graph)

    operator = replace(sibling_log_partition, hessian=hessian if with_marginals else None)
    with torch.enable_grad():
        results = operator.with_autograd(
            *crf.scores, True, lengths, None, not multiroot, 1, False, with_marginals
        )
        return results[with_marginals].clone()


_HOST = Host(
    "supar",
    tested=("1.1.3", "1.1.4"),
    # The classes are changed in place: the models, the parsers and users all import them by name.
    targets=(
        _lazy("DependencyCRF", "argmax", _argmax),
        Function("supar.structs.tree", "mst", mst),
        Member("supar.utils.transform", "CoNLL", "istree", staticmethod(istree)),
    ),
    optional=(
        *(
            _lazy(owner, name, partial(_sum_over_trees, name, projective))
            for owner, projective in (("DependencyCRF", True), ("MatrixTree", False))
            for name in ("log_partition", "marginals", "entropy")
        ),
        _lazy("Dependency2oCRF", "argmax", _sibling_argmax),
        _lazy("Dependency2oCRF", "log_partition", partial(_sibling_sums, False)),
        _lazy("Dependency2oCRF", "marginals", partial(_sibling_sums, True)),
    ),
)
