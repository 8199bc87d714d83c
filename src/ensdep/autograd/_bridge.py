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

import numpy as np
import torch
from torch import Tensor

from .._decoders.tensors import is_eager

_library = torch.library.Library("ensdep", "DEF")
_NARROW = {torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2}


@dataclass(frozen=True)
class Operator:
    """A kernel with a list of results.

    Without `n_scores`, they are integers. With it, that many leading arguments have gradients, and
    the last argument says whether to compute them. The results are then each sentence's value,
    `n_counts` integers for each sentence, and the value's gradient by each tensor of scores.
    """

    overload: Any
    kernel: Callable[..., Sequence[Any]]
    tensors: dict[str, int]  # the name and place of each argument that is a tensor or None
    ndim: int  # of the first argument, for one sentence
    n_scores: int = 0
    n_counts: int = 0
    is_detached: bool = False  # The gradients are only results, and autograd sees none of them.
    hessian: Callable[..., Sequence[Tensor | None]] | None = None
    """Takes the arguments, the counts and a direction for each gradient, and gives the products."""

    def __call__(self, *arguments: Any, divisor: int = 0) -> Sequence[Tensor]:
        """With a `divisor`, the value is the sum over all sentences, divided by it."""
        if not torch.compiler.is_compiling() and _is_plain(arguments[0]):
            return self.with_autograd(*arguments, divisor=divisor)  # A second node would cost more.
        first, *rest = self.overload(*arguments)
        return [first.sum() / divisor if divisor > 0 else first, *rest]

    def with_autograd(
        self, *arguments: Any, divisor: int = 0, is_transformed: bool = False
    ) -> Sequence[Tensor]:
        apply = _Node.apply if is_transformed else _apply_at_once
        if (
            self.n_scores
            and not (arguments[-1] or self.is_detached)
            and torch.is_grad_enabled()
            # Under vmap a tensor does not show that it requires a gradient.
            and (is_transformed or any([each.requires_grad for each in self.scores(arguments)]))
        ):
            return apply(self, divisor, *arguments[:-1], True)[: 1 + self.n_counts]
        return apply(self, divisor, *arguments)

    def scores(self, arguments: Sequence[Any]) -> list[Tensor]:
        return [each for each in arguments[: self.n_scores] if each is not None]

    def run(self, *arguments: Any, divisor: int = 0) -> list[Tensor]:
        arrays = list(arguments)
        for at in self.tensors.values():
            if (tensor := arguments[at]) is not None:
                tensor = tensor.float() if tensor.dtype in _NARROW else tensor
                arrays[at] = tensor.numpy(force=True)
        first, *rest = self.kernel(*arrays)
        if self.n_scores:
            dtype = "f" if _is_single(self.scores(arguments)) else "d"
            first = np.asarray(np.add.reduce(first, None) / divisor if divisor else first, dtype)
        for gradient in rest[self.n_counts :] if divisor > 1 else ():
            gradient *= 1 / divisor
        results = list(map(torch.from_numpy, (first, *rest)))
        return results if arguments[0].is_cpu else [r.to(arguments[0].device) for r in results]

    def shapes(self, n_trees: int, *arguments: Any) -> list[Tensor]:
        first, scores = arguments[0], self.scores(arguments)
        batch = first.shape[: max(first.ndim - self.ndim, 0)]
        if not scores:
            heads = first.shape[: len(batch) + 1]
            return [first.new_empty(heads, dtype=torch.int64) for _ in range(n_trees)]
        dtype = torch.float32 if _is_single(scores) else torch.float64
        empty = partial(first.new_empty, dtype=dtype)
        counts = [empty(batch, dtype=torch.int64) for _ in range(self.n_counts)]
        return [empty(batch), *counts, *[empty(each.shape) for each in scores if arguments[-1]]]


def operator(
    schema: str, ndim: int = 2, *, n_trees: int = 1, **fields: Any
) -> Callable[[Callable[..., Sequence[Any]]], Operator]:
    """Register a kernel as ``torch.ops.ensdep.<its name>``. Saved graphs name it and `schema`."""

    def register(kernel: Callable[..., Sequence[Any]]) -> Operator:
        name = kernel.__name__
        _library.define(f"{name}({schema}) -> Tensor[]")
        typed = enumerate(map(str.split, schema.split(",")))
        tensors = {argument: at for at, (kind, argument) in typed if kind.startswith("Tensor")}
        made = Operator(getattr(torch.ops.ensdep, name).default, kernel, tensors, ndim, **fields)
        _library.impl(name, made.run, "CompositeExplicitAutograd")
        _library.impl(name, partial(made.shapes, n_trees), "Meta")
        _library.impl(name, made.with_autograd, "Autograd")
        transformed = partial(made.with_autograd, is_transformed=True)
        _library.impl(name, transformed, "FuncTorchDynamicLayerFrontMode")
        return made

    return register


def _is_plain(tensor: Tensor) -> bool:
    return type(tensor) is Tensor and not tensor.is_meta and is_eager()


def _is_single(scores: list[Tensor]) -> bool:
    """Whether the results are float32, and not float64."""
    return all([each.dtype is torch.float32 or each.dtype in _NARROW for each in scores])


class _Node(torch.autograd.Function):
    """The gradients are results too, so that an unknown second derivative fails, and is not 0."""

    @staticmethod
    def forward(operator: Operator, divisor: int, *arguments: Any) -> tuple[Tensor, ...]:
        if divisor or _is_plain(arguments[0]):
            return tuple(operator.run(*arguments, divisor=divisor))
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(operator.overload(*arguments))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        operator, divisor, *options = inputs
        places = [at for at in range(operator.n_scores) if options[at] is not None]
        saved = list(output[1:])
        for at in operator.tensors.values():
            if operator.hessian:
                saved.append(options[at])
            options[at] = None
        if operator.is_detached:
            ctx.mark_non_differentiable(*output)
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*saved)
        ctx.call = operator, divisor, options, places

    @staticmethod
    def backward(ctx: Any, outer: Tensor | None, *rest: Tensor | None) -> tuple[Any, ...]:
        (operator, divisor, options, places), saved = ctx.call, ctx.saved_tensors
        counts, directions = saved[: operator.n_counts], rest[operator.n_counts :]
        results: list[Tensor | None] = [None] * len(options)
        if any([direction is not None for direction in directions]):
            if operator.hessian is None:
                raise NotImplementedError(
                    "ensdep.autograd gives second derivatives of log_partition and tree_crf_loss "
                    "without siblings, and first derivatives only of the rest"
                )
            tensors = dict(zip(operator.tensors.values(), saved[len(rest) :], strict=True))
            arguments = [tensors.get(at, option) for at, option in enumerate(options)]
            products = operator.hessian(arguments, counts, directions)
            results[: len(products)] = [product / (divisor or 1) for product in products]
        for at, gradient in zip(places, saved[len(counts) :], strict=False):
            if outer is not None and ctx.needs_input_grad[2 + at]:
                factor = outer[(..., *[None] * (gradient.ndim - 1))] if outer.ndim else outer
                term = factor * gradient
                results[at] = term if results[at] is None else term + results[at]
        return None, None, *results

    @staticmethod
    def vmap(info: Any, axes: Sequence[Any], operator: Operator, _: int, *given: Any) -> Any:
        """The mapped axis becomes the batch, or part of it."""
        arguments, size = list(given), info.batch_size
        for at in operator.tensors.values():
            if (value := given[at]) is not None:
                axis = axes[2 + at]
                arguments[at] = (
                    value.expand(size, *value.shape) if axis is None else value.movedim(axis, 0)
                )
        batch = arguments[0].shape[: 1 + (arguments[0].ndim > 1 + operator.ndim)]
        for name, at in operator.tensors.items():
            if (value := arguments[at]) is not None:
                # One sentence's length may come with an axis or without.
                is_length = (
                    name == "lengths" and value.dtype != torch.bool and value.shape[1:] == (1,)
                )
                arguments[at] = value.flatten(0, 1 if is_length else len(batch) - 1)
        results = operator.overload(*arguments)
        return tuple(result.unflatten(0, batch) for result in results), (0,) * len(results)


# `Function.apply` spends more on binding its arguments than a kernel does on a batch.
_apply_at_once = super(torch.autograd.Function, _Node).apply
