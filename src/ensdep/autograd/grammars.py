"""The partition functions of the sibling and valence models, with their gradients."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import torch
from numpy.typing import ArrayLike

from .. import dmv
from .._decoders.grammars import valence
from .._decoders.grammars.siblings import SecondOrder
from ._inputs import Scores, floating, read_beside, read_heads, read_scores


def sibling_log_partition(
    scores: Scores,
    siblings: Scores,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    single_root: bool = True,
    fixed: ArrayLike | torch.Tensor | None = None,
    threads: int = 1,
) -> torch.Tensor:
    """Return ``ensdep.log_partition`` with ``siblings``, with its first derivatives.

    Parameters
    ----------
    scores, siblings : floating-point tensors, or lists of them
        ``scores[dependent, head]`` and ``siblings[dependent, head, sibling]``.
    lengths, single_root, fixed, threads
        As in :func:`ensdep.eisner`. With the gold heads as ``fixed``, the result is the gold
        tree's score, so the CRF loss is the difference of two calls. A head of -100 is free,
        as -1 is.

    Returns
    -------
    Tensor, () or (batch,)
        float32 if no input is wider, and float64 otherwise. Its gradients are the marginals.

    Examples
    --------
    >>> siblings = torch.zeros(4, 4, 4, requires_grad=True)
    >>> ensdep.autograd.sibling_log_partition(torch.zeros(4, 4), siblings).backward()
    >>> round(7 * siblings.grad[3, 1, 2].item())  # one tree of seven
    1
    """
    options = (True, single_root, threads)
    arcs, sizes = read_scores(scores, lengths)
    pairs = read_beside(siblings, scores, "siblings", 3)
    if fixed is not None:
        fixed = read_heads(fixed, scores, "fixed")
        fixed = fixed.masked_fill(fixed == -100, -1) if fixed.is_signed() else fixed

    def sums(scores: Any, siblings: Any, lengths: Any, fixed: Any) -> tuple[Any, ...]:
        value, marginals = SecondOrder(scores, siblings, lengths, fixed, *options).sums()
        return value, *marginals

    if _needs_gradients([arcs, pairs]):
        return _with_gradients(sums, arcs, pairs, sizes, fixed)
    value: torch.Tensor = SecondOrder(arcs, pairs, sizes, fixed, *options).log_partition()
    return value


def dmv_log_partition(
    root: torch.Tensor,
    attach: torch.Tensor,
    decision: torch.Tensor,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    siblings: torch.Tensor | None = None,
    order: Literal["nearest", "outermost"] = "nearest",
    threads: int = 1,
) -> torch.Tensor:
    """Return :func:`ensdep.dmv.log_partition`, with its first derivatives.

    Parameters
    ----------
    root, attach, decision, lengths, siblings, order, threads
        As in :func:`ensdep.dmv.viterbi`. The weights are floating-point tensors.

    Returns
    -------
    Tensor, () or (batch,)
        float32 if no input is wider, and float64 otherwise. Its gradients are the expected counts.

    Examples
    --------
    >>> root = torch.zeros(2, requires_grad=True)
    >>> rest = torch.zeros(2, 2, 2), torch.zeros(2, 2, 2, 2)
    >>> ensdep.autograd.dmv_log_partition(root, *rest).backward()
    >>> root.grad.tolist()
    [0.5, 0.5]
    """
    tensors = [floating(root, "root"), floating(attach, "attach"), floating(decision, "decision")]
    if siblings is not None:
        tensors.append(floating(siblings, "siblings"))
    if not _needs_gradients(tensors):
        options: Any = {"siblings": siblings, "order": order, "threads": threads}
        value: torch.Tensor = dmv.log_partition(root, attach, decision, lengths, **options)
        return value

    sums = partial(valence.sums, order=order, threads=threads)
    return _with_gradients(sums, root, attach, decision, siblings, lengths)


def _needs_gradients(tensors: list[torch.Tensor]) -> bool:
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


def _with_gradients(sums: Callable[..., tuple[Any, ...]], *arguments: Any) -> torch.Tensor:
    value: torch.Tensor = _Sums.apply(sums, *arguments)[0]  # type: ignore[no-untyped-call, unused-ignore]
    return value


class _Sums(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """log Z, followed by its gradients by the leading arguments.

    The gradients are outputs too, so that a second derivative fails instead of coming out as 0.
    """

    @staticmethod
    def forward(sums: Callable[..., tuple[Any, ...]], *arguments: Any) -> tuple[Any, ...]:
        return sums(*arguments)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Any, ...]) -> None:
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*output[1:])

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if any(gradient is not None for gradient in outer[1:]):
            raise NotImplementedError("the sibling and valence models have first derivatives only")
        gradients: list[torch.Tensor | None] = [None] * len(ctx.needs_input_grad)
        for index, counts in enumerate(ctx.saved_tensors, 1):
            if outer[0] is not None and ctx.needs_input_grad[index]:
                axes = (1,) * (counts.ndim - outer[0].ndim)
                gradients[index] = outer[0].reshape(outer[0].shape + axes) * counts
        return tuple(gradients)
