"""The one way from torch to the kernels: a function of arrays becomes a torch operator.

A recorded graph holds the operator, which decides each time it runs whether a gradient is wanted.
So a graph that was exported without gradients still has them. An eager call skips the dispatcher.
"""

# torch leaves `Function` and its `apply` untyped, and may be absent when types are checked.
# mypy: disable-error-code="misc, no-any-return, no-untyped-call, attr-defined"

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .._decoders.tensors import is_eager

_library = torch.library.Library("ensdep", "DEF")


@dataclass(frozen=True)
class Operator:
    """A kernel with a list of results.

    Without `n_scores`, they are integers. With it, that many leading arguments have gradients, and
    the last argument says whether to compute them. The results are then each sentence's value,
    `n_counts` integers for each sentence, and the value's gradient by each tensor of scores.
    """

    overload: Any
    kernel: Callable[..., Sequence[Any]]
    names: Sequence[str]  # of the arguments
    ndim: int  # of the first argument, for one sentence
    n_scores: int = 0
    n_counts: int = 0
    is_detached: bool = False  # The gradients are only results, and autograd sees none of them.
    hessian: Callable[..., Sequence[Tensor | None]] | None = None
    """Takes the arguments, the counts and a direction for each gradient, and gives the products."""

    def __call__(self, *arguments: Any) -> Sequence[Tensor]:
        if torch.compiler.is_compiling() or not _is_plain(arguments[0]):
            return self.overload(*arguments)
        return self.with_autograd(*arguments)

    def with_autograd(self, *arguments: Any, is_transformed: bool = False) -> Sequence[Tensor]:
        # `Function.apply` spends more on binding its arguments than a kernel does on a batch.
        apply = _Node.apply if is_transformed else super(torch.autograd.Function, _Node).apply
        if (
            self.n_scores
            and not (arguments[-1] or self.is_detached)
            and torch.is_grad_enabled()
            # Under vmap a tensor does not show that it requires a gradient.
            and (is_transformed or any([each.requires_grad for each in self.scores(arguments)]))
        ):
            return apply(self, *arguments[:-1], True)[: 1 + self.n_counts]
        return apply(self, *arguments)

    def scores(self, arguments: Sequence[Any]) -> list[Tensor]:
        return [each for each in arguments[: self.n_scores] if each is not None]

    def run(self, *arguments: Any) -> list[Tensor]:
        arrays = [_array(each) if isinstance(each, Tensor) else each for each in arguments]
        results = [torch.from_numpy(result) for result in self.kernel(*arrays)]
        if self.n_scores:
            results[0] = results[0].to(_precision(self.scores(arguments)))
        return results if arguments[0].is_cpu else [r.to(arguments[0].device) for r in results]

    def shapes(self, n_trees: int, *arguments: Any) -> list[Tensor]:
        first, scores = arguments[0], self.scores(arguments)
        batch = first.shape[: max(first.ndim - self.ndim, 0)]
        if not scores:
            heads = first.shape[: len(batch) + 1]
            return [first.new_empty(heads, dtype=torch.int64) for _ in range(n_trees)]
        empty = partial(first.new_empty, dtype=_precision(scores))
        counts = [empty(batch, dtype=torch.int64) for _ in range(self.n_counts)]
        return [empty(batch), *counts, *[empty(each.shape) for each in scores if arguments[-1]]]


def operator(
    schema: str, ndim: int = 2, *, n_trees: int = 1, **fields: Any
) -> Callable[[Callable[..., Sequence[Any]]], Operator]:
    """Register a kernel as ``torch.ops.ensdep.<its name>``. Saved graphs name it and `schema`."""

    def register(kernel: Callable[..., Sequence[Any]]) -> Operator:
        name = kernel.__name__
        _library.define(f"{name}({schema}) -> Tensor[]")
        names = [argument.split()[-1] for argument in schema.split(",")]
        made = Operator(getattr(torch.ops.ensdep, name).default, kernel, names, ndim, **fields)
        _library.impl(name, made.run, "CompositeExplicitAutograd")
        _library.impl(name, partial(made.shapes, n_trees), "Meta")
        _library.impl(name, made.with_autograd, "Autograd")
        transformed = partial(made.with_autograd, is_transformed=True)
        _library.impl(name, transformed, "FuncTorchDynamicLayerFrontMode")
        return made

    return register


def _is_plain(tensor: Tensor) -> bool:
    return type(tensor) is Tensor and not tensor.is_meta and is_eager()


def _array(tensor: Tensor) -> Any:
    is_narrow = tensor.dtype.is_floating_point and tensor.dtype.itemsize < 4
    return (tensor.float() if is_narrow else tensor).numpy(force=True)


def _precision(scores: list[Tensor]) -> torch.dtype:
    is_narrow = all([each.dtype.is_floating_point and each.dtype.itemsize <= 4 for each in scores])
    return torch.float32 if is_narrow else torch.float64


class _Node(torch.autograd.Function):
    """The gradients are results too, so that an unknown second derivative fails, and is not 0."""

    @staticmethod
    def forward(operator: Operator, *arguments: Any) -> tuple[Tensor, ...]:
        if _is_plain(arguments[0]):
            return tuple(operator.run(*arguments))
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(operator.overload(*arguments))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        ctx.operator, *arguments = inputs
        if ctx.operator.is_detached:
            ctx.mark_non_differentiable(*output)
        ctx.set_materialize_grads(False)
        kept = [each if isinstance(each, Tensor) else None for each in arguments]
        ctx.places = [at for at in range(ctx.operator.n_scores) if kept[at] is not None]
        ctx.options = [None if isinstance(each, Tensor) else each for each in arguments]
        ctx.save_for_backward(*output[1:], *kept * (ctx.operator.hessian is not None))

    @staticmethod
    def backward(ctx: Any, outer: Tensor | None, *rest: Tensor | None) -> tuple[Any, ...]:
        operator, saved = ctx.operator, ctx.saved_tensors
        counts, directions = saved[: operator.n_counts], rest[operator.n_counts :]
        results: list[Tensor | None] = [None] * (1 + len(ctx.options))
        if any([direction is not None for direction in directions]):
            if operator.hessian is None:
                raise NotImplementedError(
                    "ensdep.autograd gives second derivatives of log_partition and tree_crf_loss "
                    "without siblings, and first derivatives only of the rest"
                )
            pairs = zip(saved[len(rest) :], ctx.options, strict=True)
            arguments = [option if tensor is None else tensor for tensor, option in pairs]
            products = operator.hessian(arguments, counts, directions)
            results[1 : 1 + len(products)] = products
        for at, gradient in zip(ctx.places, saved[len(counts) :], strict=False):
            if outer is not None and ctx.needs_input_grad[1 + at]:
                term = outer[(..., *[None] * (gradient.ndim - outer.ndim))] * gradient
                results[1 + at] = term if results[1 + at] is None else term + results[1 + at]
        return tuple(results)

    @staticmethod
    def vmap(info: Any, axes: Sequence[Any], operator: Operator, *arguments: Any) -> Any:
        """The mapped axis becomes the batch, or part of it."""
        batch: tuple[int, ...] = (info.batch_size,)
        if is_batch := arguments[0].ndim - (axes[1] is not None) > operator.ndim:
            batch += (arguments[0].shape[int(axes[1] == 0)],)

        def merged(value: Any, axis: int | None, name: str) -> Any:
            if not isinstance(value, Tensor):
                return value
            value = value.expand(batch[0], *value.shape) if axis is None else value.movedim(axis, 0)
            if name == "lengths" and value.dtype != torch.bool and value.shape[1:] in ((), (1,)):
                return value.flatten()  # One sentence's length may come with an axis or without.
            return value.flatten(0, 1) if is_batch else value

        results = operator.overload(*map(merged, arguments, axes[1:], operator.names))
        return tuple(result.unflatten(0, batch) for result in results), (0,) * len(results)
