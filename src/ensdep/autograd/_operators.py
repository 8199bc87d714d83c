"""The operators under ``torch.ops.ensdep``. Saved graphs hold these names and arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from torch import Tensor

import ensdep

from .._decoders._algorithms import moments
from .._decoders.grammars import valence
from ._bridge import operator
from ._loss import Loss

_TREES = "Tensor? lengths, Tensor? fixed, bool single_root, int threads, bool allow_no_tree"
_SUMS = "Tensor? lengths, bool projective, bool single_root, int threads"
_LOSS = f"Tensor heads, {_SUMS}, bool skip_non_projective, bool allow_nan, bool gradients"

Arrays = Sequence[Any]


def _trees(*values: Any) -> dict[str, Any]:
    names = "lengths", "fixed", "single_root", "threads", "allow_no_tree"
    return dict(zip(names, values, strict=True))


@operator(f"Tensor scores, {_TREES}")
def mst(scores: Any, *rest: Any) -> Arrays:
    return [ensdep.mst(scores, **_trees(*rest))]


@operator(f"Tensor scores, Tensor? siblings, {_TREES}")
def eisner(scores: Any, siblings: Any, *rest: Any) -> Arrays:
    return [ensdep.eisner(scores, siblings=siblings, **_trees(*rest))]


@operator(
    "Tensor scores, Tensor? arc_scores, bool projective, int[] labels, int[] group_ends, "
    f"int max_effort, {_TREES}",
    3,
    n_trees=2,
)
def decode_labelled(
    scores: Any, arcs: Any, projective: bool, labels: Any, ends: Any, effort: int, *rest: Any
) -> Arrays:
    unique = [labels[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    options = {"projective": projective, "unique": unique, "max_effort": effort, **_trees(*rest)}
    results: Arrays = ensdep.decode_labelled(scores, arc_scores=arcs, **options)
    return results


def _log_partition_hessian(arguments: Any, counts: Any, directions: Any) -> list[Tensor]:
    scores, projective, lengths, fixed, single_root, threads, *_ = arguments
    options = (fixed, lengths, projective, single_root, threads, True)
    return [hessian_product(scores, directions[0], *options)[1]]


def _loss_hessian(arguments: Any, counts: Any, directions: Any) -> list[Tensor]:
    scores, heads, _, *options = arguments[:6]
    whole, given = (
        hessian_product(scores, directions[0], fixed, counts[0].clamp(min=0), *options, True)[1]
        for fixed in (None, heads.clamp(min=-1))
    )
    return [whole - given]


def _sums(scores: Any, projective: bool, rest: Any, siblings: Any = None) -> Arrays:
    options = {"projective": projective, "siblings": siblings, **_trees(*rest[:-1])}
    if not rest[-1]:
        return [ensdep.log_partition(scores, **options)]
    value, marginals = ensdep.partition_and_marginals(scores, **options)
    return [value, *([marginals] if siblings is None else marginals)]


@operator(
    f"Tensor scores, bool projective, {_TREES}, bool gradients",
    n_scores=1,
    hessian=_log_partition_hessian,
)
def log_partition(scores: Any, projective: bool, *rest: Any) -> Arrays:
    return _sums(scores, projective, rest)


@operator(f"Tensor scores, Tensor siblings, bool projective, {_TREES}, bool gradients", n_scores=2)
def sibling_log_partition(scores: Any, siblings: Any, projective: bool, *rest: Any) -> Arrays:
    return _sums(scores, projective, rest, siblings)


@operator(
    f"Tensor scores, Tensor? siblings, bool projective, {_TREES}, bool marginals",
    n_scores=2,
    is_detached=True,  # Detaching the scores would not do: lowering an exported graph drops that.
)
def partition_and_marginals(scores: Any, siblings: Any, projective: bool, *rest: Any) -> Arrays:
    return _sums(scores, projective, rest, siblings)


def _moments(kind: str, scores: Any, other: Any, fixed: Any, *rest: Any) -> Arrays:
    lengths, projective, single_root, threads, gradients = rest
    results = moments(
        kind, scores, other, lengths, projective, single_root, fixed, threads, gradients
    )
    return [result for result in results if result is not None]


@operator(f"Tensor scores, {_SUMS}, bool gradients", n_scores=1)
def entropy(scores: Any, *rest: Any) -> Arrays:
    return _moments("entropy", scores, None, None, *rest)


@operator(f"Tensor p_scores, Tensor q_scores, {_SUMS}, bool gradients", n_scores=2)
def kl_divergence(p_scores: Any, q_scores: Any, *rest: Any) -> Arrays:
    return _moments("divergence", p_scores, q_scores, None, *rest)


@operator(f"Tensor scores, Tensor direction, Tensor? fixed, {_SUMS}, bool gradients", n_scores=1)
def hessian_product(scores: Any, direction: Any, *rest: Any) -> Arrays:
    """The Hessian of log Z times `direction` takes the place of the gradient. The value is 0."""
    return _moments("product", scores, direction, *rest)


@operator(f"Tensor scores, {_LOSS}", n_scores=1, n_counts=1, hessian=_loss_hessian)
def tree_crf_loss(scores: Any, *rest: Any) -> Arrays:
    return Loss(scores, None, *rest).compute()


@operator(f"Tensor scores, Tensor siblings, {_LOSS}", n_scores=2, n_counts=1)
def sibling_crf_loss(*arguments: Any) -> Arrays:
    return Loss(*arguments).compute()


@operator(
    "Tensor root, Tensor attach, Tensor decision, Tensor? siblings, Tensor? lengths, str order, "
    "int threads, bool gradients",
    1,
    n_scores=4,
)
def dmv_log_partition(*arguments: Any) -> Arrays:
    root, attach, decision, siblings, lengths, order, threads, gradients = arguments
    if gradients:
        return valence.sums(*arguments[:-1])
    options = {"siblings": siblings, "order": order, "threads": threads}
    return [ensdep.dmv.log_partition(root, attach, decision, lengths, **options)]
