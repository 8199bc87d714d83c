from typing import Any

import numpy as np
from numpy.typing import NDArray

class Rules:
    def __init__(
        self, sets: dict[str, int], bad_tags: NDArray[np.int64], bad_children: NDArray[np.int64]
    ) -> None: ...
    def check(
        self,
        offsets: NDArray[np.int64],
        heads: NDArray[np.int32],
        relations: NDArray[np.int32],
        morphology: NDArray[np.int32],
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]: ...
    def count_errors(
        self,
        offsets: NDArray[np.int64],
        parents: NDArray[np.int64],
        relations: NDArray[np.int32],
        morphology: NDArray[np.int32],
        enough: int,
    ) -> int: ...

class Search:
    open_errors: NDArray[np.int32]
    def __init__(
        self,
        rules: Rules,
        offsets: NDArray[np.int64],
        kept: NDArray[np.uint8],
        is_projective: NDArray[np.uint8],
        state: tuple[NDArray[np.int32], ...],
        arcs: tuple[NDArray[Any], ...],
        analyses: tuple[NDArray[Any], ...],
        votes: tuple[NDArray[np.int32], NDArray[np.int32]],
        spare: list[int],
        head_alone: float,
        single_root: bool,
    ) -> None: ...
    def run(self, limit: float, wanted: int, invents: bool) -> int: ...
