from typing import Any

import numpy as np
from numpy.typing import NDArray

def run(
    planes: tuple[NDArray[Any] | None, ...],
    lengths: NDArray[np.int64],
    inwards: bool,
    first_dependent: int,
    limit: float,
    threads: int,
    heads: NDArray[np.int64] | None,
    log_partitions: NDArray[np.float64] | None,
    counts: tuple[NDArray[Any] | None, ...] | None,
) -> NDArray[np.bool_]: ...
def lower(cells: NDArray[np.float64], n_terms: int, largest: float, slack: float) -> bool: ...
