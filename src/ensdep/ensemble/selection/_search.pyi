from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

METRICS: tuple[str, ...]

def measure(
    heads: NDArray[np.int32],
    gold: NDArray[np.int32] | None,
    metric: str,
    members: NDArray[np.int64],
    bounds: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
) -> NDArray[np.float64]: ...
def overlap(
    answers: NDArray[np.int32], gold: NDArray[np.int32], parser: int, others: Sequence[int]
) -> NDArray[np.int64]: ...

class SubsetSearch:
    def __init__(
        self,
        heads: NDArray[np.int32],
        gold: NDArray[np.int32],
        metric: str | None,
        k: int,
        groups: NDArray[np.int32],
        summed: bool,
    ) -> None: ...
    def forward(
        self, alpha: float, among: NDArray[np.int64] | None = None
    ) -> list[tuple[int, float, float]]: ...
    def exhaustive(self, choices: NDArray[np.float64]) -> NDArray[np.int64]: ...
