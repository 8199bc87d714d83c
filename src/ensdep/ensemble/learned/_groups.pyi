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
def hidden_scores(
    values: NDArray[np.float32],
    rows: NDArray[np.int32],
    weights: NDArray[np.float32],
    output: NDArray[np.float32],
) -> NDArray[np.float32]: ...
