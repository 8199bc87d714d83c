import numpy as np
from numpy.typing import NDArray

class Search:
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
    def exhaustive(self, alphas: NDArray[np.float64]) -> NDArray[np.int64]: ...
