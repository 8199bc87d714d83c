"""What the decoders take and give, for type checkers. No type here needs torch to be installed."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

class _Tensor(Protocol):
    def dim(self) -> int: ...
    def detach(self) -> Any: ...

class _HasArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...

class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

Tensor = TypeVar("Tensor", bound=_Tensor)

_Array: TypeAlias = _HasArray | _HasDLPack
_Row: TypeAlias = _Array | Sequence[float]
# One matrix or a batch of them. A union of two sequences would defeat the inference of literals.
Scores: TypeAlias = _Array | Sequence[_Array | Sequence[float | _Row]]
Cubes: TypeAlias = _Array | Sequence[Scores]
_Integers: TypeAlias = _Array | Sequence[int | _Array | Sequence[int]]
Lengths: TypeAlias = _Integers | int | None
Fixed: TypeAlias = _Integers | None

Heads: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.floating[Any]]
# A float for one sentence and an array for a batch, which the types of the scores do not tell.
Values: TypeAlias = NDArray[np.float64] | Any

class Batching(TypedDict, total=False):
    threads: int
    allow_no_tree: bool

class Options(Batching, total=False):
    single_root: bool
    fixed: Fixed
