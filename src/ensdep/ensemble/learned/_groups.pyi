from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK: int

def number(*columns: NDArray[Any]) -> NDArray[np.int64]: ...
def sum_elsewhere(
    keys: NDArray[Any],
    shares: NDArray[Any],
    items: NDArray[Any],
    rows: NDArray[Any],
    proposers: NDArray[Any],
) -> NDArray[np.float64]: ...
def best_of(values: NDArray[Any], items: NDArray[Any]) -> NDArray[np.int64]: ...
def weighted(matrix: NDArray[Any], weights: NDArray[Any]) -> NDArray[np.float32]: ...
def network_scores(
    size: int,
    values: list[NDArray[np.float32]],
    categories: list[NDArray[np.int32]],
    direct: NDArray[Any],
    weights: NDArray[Any],
    output: NDArray[Any],
    bounds: NDArray[np.int32],
) -> NDArray[np.float32]: ...
