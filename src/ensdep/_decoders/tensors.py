"""Arrays from whatever the caller holds, and tensors back for tensors. torch is never imported."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray


class CaptureError(InputError):
    """torch is recording or transforming the call, so a tensor has no values of its own to read."""


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


@cache
def mode_tests() -> tuple[Callable[[], object], ...]:
    """torch's own tests for each way in which a call may be watched. They are all C functions."""
    names = (
        "_is_torch_function_mode_enabled",
        "_len_torch_dispatch_stack",
        "_are_functorch_transforms_active",
        "_is_tracing",
    )
    return tuple(filter(None, (getattr(sys.modules["torch"]._C, name, None) for name in names)))


def is_eager() -> bool:
    """Whether nothing watches torch's calls, so that a plain tensor can simply be read."""
    return not any([test() for test in mode_tests()])


def _is_captured(tensor: Any) -> bool:
    torch = sys.modules["torch"]
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return True  # a fake tensor, or another that stands for values elsewhere
    if is_eager():
        return False
    # Some modes, such as a default device or a count of operations, record nothing.
    make_fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return bool(
        getattr(make_fx, "get_proxy_mode", bool)()
        or getattr(torch._C, "_is_tracing", bool)()
        or torch._C._functorch.is_functorch_wrapped_tensor(tensor.detach())
    )


def captured(name: str, *arguments: Any, **options: Any) -> Any:
    """Make a call that met `CaptureError` again, as a torch operator."""
    return getattr(import_module("ensdep.autograd._decoders"), name)(*arguments, **options)


def _parts(value: object) -> list[object]:
    """Whatever nested lists hold, but for rows of plain numbers and arrays."""
    if not isinstance(value, list | tuple):
        return [value]
    if set(map(type, value)) <= {int, float, np.ndarray}:
        return []
    return [part for each in value for part in _parts(each)]


def _from_dlpack(value: Any) -> Any:
    if hasattr(value, "__array__"):
        with suppress(TypeError):  # CuPy refuses to be copied in this way
            return np.asarray(value)
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError):  # NumPy lacks its dtype, or cannot reach its device
        if "torch" in sys.modules:
            return sys.modules["torch"].from_dlpack(value)
        if np.lib.NumpyVersion(np.__version__) < "2.1.0":
            raise
        return np.from_dlpack(value, device="cpu")


def as_array(value: Any, name: str) -> NDArray[Any]:
    """Return ``value`` as an array that shares its memory where it can."""
    if type(value) is np.ndarray and value.dtype.isbuiltin != 2:
        return value
    parts = _parts(value)
    if any([is_tensor(part) and _is_captured(part) for part in parts]):
        raise CaptureError(
            f"{name}: this function cannot be exported, traced or transformed by torch, and a "
            "trace would record its result as a constant. Call it outside that part"
        )
    try:
        if not (is_tensor(value) or isinstance(value, np.ndarray)) and hasattr(value, "__dlpack__"):
            value = _from_dlpack(value)
        if is_tensor(value):
            if value.is_floating_point() and value.element_size() < 4:
                value = value.detach().float()  # NumPy has no bfloat16
            value = value.detach().cpu().resolve_neg().numpy()
        elif any([hasattr(part, "filled") for part in parts]):
            raise TypeError("it is a masked array; call filled() on it first")
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise InputError(f"{name} cannot be read as an array of numbers: {error}") from None
    # JAX's bfloat16 and its like are types that a package has added to NumPy.
    is_added = array.dtype.isbuiltin == 2 and np.can_cast(array.dtype, np.float32)
    return array.astype(np.float32) if is_added else array


def like(result: NDArray[Any], scores: Any) -> Any:
    """Return ``result`` as a tensor on the device of ``scores``, if that is a tensor."""
    if not is_tensor(scores):
        return result
    return sys.modules["torch"].from_numpy(result).to(scores.device)


def values_like(values: NDArray[np.float64], scores: Any) -> Any:
    """Return one value per sentence: a float for one sentence, or a tensor for a tensor."""
    if not is_tensor(scores):
        return values if values.ndim else float(values)
    result = sys.modules["torch"].from_numpy(values)
    is_narrow = scores.is_floating_point() and scores.element_size() <= 4
    return (result.float() if is_narrow else result).to(scores.device)
