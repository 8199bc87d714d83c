"""What `torch.compile` traces in place of each decoder. `ensdep._dynamo` imports this module."""

from collections.abc import Callable
from typing import Any

import torch

import ensdep

from . import _decoders


def _substitute(original: Callable[..., Any], operator: Callable[..., Any]) -> None:
    def traced(*arguments: Any, **options: Any) -> Any:
        if _decoders.holds_tensors(arguments[0] if arguments else options.get("scores")):
            return operator(*arguments, **options)
        return run(*arguments, **options)

    @torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
    def run(*arguments: Any, **options: Any) -> Any:
        """An array must give an array, so that call is left out of the graph."""
        return original(*arguments, **options)

    torch.compiler.substitute_in_graph(original, skip_signature_check=True)(traced)


for _name in _decoders.__all__:
    _substitute(getattr(ensdep, _name), getattr(_decoders, _name))
