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
