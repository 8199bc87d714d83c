"""The partition functions of the sibling and valence models, with their gradients."""

from __future__ import annotations

from typing import Literal

import torch
from numpy.typing import ArrayLike

from .._options import check_choice
from . import _operators
from ._inputs import Scores, floating, integers, read_beside, read_heads, read_scores, read_threads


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
        As in :func:`ensdep.eisner`. For the CRF loss, give ``siblings`` to :func:`tree_crf_loss`.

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
    arcs, sizes = read_scores(scores, lengths)
    pairs = read_beside(siblings, scores, "siblings", 3)
    heads = None if fixed is None else read_heads(fixed, scores, "fixed")
    rest = (sizes, heads, bool(single_root), read_threads(threads), False, False)
    return _operators.sibling_log_partition(arcs, pairs, True, *rest)[0]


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
    check_choice("order", order, ("nearest", "outermost"))
    weights = floating(root, "root"), floating(attach, "attach"), floating(decision, "decision")
    pairs = None if siblings is None else floating(siblings, "siblings")
    sizes = None if lengths is None else integers(lengths, "lengths", or_mask=True)
    rest = (pairs, sizes, order, read_threads(threads), False)
    return _operators.dmv_log_partition(*weights, *rest)[0]
