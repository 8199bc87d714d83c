"""Differentiable functions of the distribution over arc-factored trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import torch
from numpy.typing import ArrayLike

from .._options import check_choice
from . import _operators
from ._inputs import Scores, read_beside, read_heads, read_scores, read_threads


def log_partition(
    scores: Scores,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> torch.Tensor:
    """Return `ensdep.log_partition` with two derivatives. The first is `marginals`.

    Parameters
    ----------
    scores : floating-point tensor, (n+1, n+1) or (batch, L+1, L+1), or a list of matrices
        ``scores[dependent, head]``, with ROOT at index 0.
    lengths, projective, single_root, threads
        As in `ensdep.marginals`.

    Returns
    -------
    tensor, () or (batch,)
        It is float64 for float64 scores, and float32 otherwise.

    Examples
    --------
    >>> scores = torch.zeros(3, 3, requires_grad=True)
    >>> log_partition(scores, projective=True).backward()
    >>> scores.grad[1].tolist()
    [0.5, 0.0, 0.5]
    """
    return _log_partition(scores, lengths, projective, single_root, threads, False)[0]


def marginals(
    scores: Scores,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> torch.Tensor:
    """Return `ensdep.marginals` with a derivative, which takes O(n³) time too.

    Parameters
    ----------
    scores, lengths, projective, single_root, threads
        As in `log_partition`.

    Returns
    -------
    tensor shaped like `scores`
        Each arc's probability. Row 0, the diagonal and padding are 0.

    Examples
    --------
    >>> scores = torch.zeros(3, 3, requires_grad=True)
    >>> marginals(scores, projective=True)[1, 0].backward()
    >>> scores.grad[1].tolist()
    [0.25, 0.0, -0.25]
    """
    # A copy, which the caller may change in place: the backward pass keeps the original.
    return _log_partition(scores, lengths, projective, single_root, threads, True)[1].clone()


def entropy(
    scores: Scores,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> torch.Tensor:
    """Return `ensdep.entropy` with a derivative.

    Parameters
    ----------
    scores, lengths, projective, single_root, threads
        As in `log_partition`.

    Returns
    -------
    tensor, () or (batch,)
        The entropy of each sentence's trees, in nats.

    Examples
    --------
    >>> round(entropy(torch.zeros(3, 3), projective=True).exp().item(), 4)  # two equal trees
    2.0
    """
    options = _options(projective, single_root, threads)
    return _operators.entropy(*read_scores(scores, lengths), *options, False)[0]


def kl_divergence(
    p_scores: Scores,
    q_scores: Scores,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> torch.Tensor:
    """Return `ensdep.kl_divergence` with a derivative by both arguments.

    Parameters
    ----------
    p_scores, q_scores : floating-point tensors of one shape
        The scores of each distribution. To distil a parser, p is the teacher and q the student.
    lengths, projective, single_root, threads
        As in `log_partition`.

    Returns
    -------
    tensor, () or (batch,)
        KL(p ‖ q) of each sentence, in nats. Where it is ``inf``, the gradients are 0.

    Examples
    --------
    >>> teacher, student = torch.zeros(3, 3), torch.zeros(3, 3, requires_grad=True)
    >>> teacher[1, 0] = -torch.inf
    >>> kl_divergence(teacher, student, projective=True).backward()
    >>> student.grad[1].tolist()
    [0.5, 0.0, -0.5]
    """
    p, sizes = read_scores(p_scores, lengths, "p_scores")
    q = read_beside(q_scores, p_scores, "q_scores")
    dtype = torch.promote_types(p.dtype, q.dtype)
    options = _options(projective, single_root, threads)
    return _operators.kl_divergence(p.to(dtype), q.to(p.device, dtype), sizes, *options, False)[0]


def tree_crf_loss(
    scores: Scores,
    heads: ArrayLike | torch.Tensor,
    lengths: ArrayLike | torch.Tensor | None = None,
    *,
    projective: bool,
    single_root: bool = True,
    reduction: Literal["mean", "word_mean", "sum", "none"] = "mean",
    threads: int = 1,
    siblings: Scores | None = None,
    skip_non_projective: bool = False,
    allow_nan: bool = False,
) -> torch.Tensor:
    """Return the negative log-probability of the gold trees, with two derivatives.

    Parameters
    ----------
    scores, lengths, projective, single_root, threads
        As in `log_partition`.
    heads : integers, (n+1,) or (batch, L+1)
        Indexed like a decoder's output; position 0 and padding are not read. -1 or -100 marks a
        word that is not annotated, and the probability is then that of all trees with the
        annotated arcs.
    reduction : {"mean", "word_mean", "sum", "none"}
        The average over sentences or over words, the sum, or one value per sentence.
    siblings : floating-point tensor or list, optional
        As in `ensdep.eisner`, for a second-order model. The loss then has one derivative.
    skip_non_projective : bool
        With ``projective=True``, whether a sentence whose gold is not projective is left out, in
        place of the error. Its loss and gradient are 0, and no average counts it.
    allow_nan : bool
        Whether a sentence whose scores have overflowed gets NaN as its loss and gradient, in place
        of the error, so that a gradient scaler skips the step. That is a sentence with NaN or
        ``+inf`` on an arc, or with ``-inf`` on one that its gold needs.

    Returns
    -------
    tensor
        The loss, which is never negative.

    Raises
    ------
    NoTreeError
        For gold of probability 0, such as a non-projective tree with ``projective=True``.

    Examples
    --------
    >>> loss = tree_crf_loss(torch.zeros(3, 3), [0, 0, 1], projective=True)
    >>> round(loss.exp().item(), 4)  # one tree of two
    2.0
    """
    check_choice("reduction", reduction, ("mean", "word_mean", "sum", "none"))
    batch, sizes = read_scores(scores, lengths)
    gold = read_heads(heads, scores, "heads")
    options = _options(projective, single_root, threads)
    rest = (gold, sizes, *options, bool(skip_non_projective), bool(allow_nan), False)
    count = batch.shape[0] if batch.ndim == 3 else 1
    # A traced size is no int, and must not become a constant.
    is_known = isinstance(count, int) and not skip_non_projective
    is_counted = reduction == "word_mean" or (reduction == "mean" and not is_known)
    divisor = max(count, 1) if reduction == "mean" and is_known else int(reduction != "none")
    if siblings is None:
        loss, n_words = _operators.tree_crf_loss(batch, *rest, divisor=divisor)
    else:
        pairs = read_beside(siblings, scores, "siblings", 3)
        loss, n_words = _operators.sibling_crf_loss(batch, pairs, *rest, divisor=divisor)
    if not is_counted:
        return loss
    counts = n_words >= 0 if reduction == "mean" else n_words.clamp(min=0)
    return loss / counts.sum().clamp(min=1)


def _log_partition(
    scores: Scores,
    lengths: ArrayLike | torch.Tensor | None,
    projective: bool,
    single_root: bool,
    threads: int,
    with_marginals: bool,
) -> Sequence[torch.Tensor]:
    batch, sizes = read_scores(scores, lengths)
    rest = (sizes, None, bool(single_root), read_threads(threads), False, with_marginals)
    return _operators.log_partition(batch, bool(projective), *rest)


def _options(projective: bool, single_root: bool, threads: int) -> tuple[bool, bool, int]:
    return bool(projective), bool(single_root), read_threads(threads)
