from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def overlap(
    answers: NDArray[np.int32], gold: NDArray[np.int32], parser: int, others: Sequence[int]
) -> NDArray[np.int64]: ...
