from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

DECODERS: tuple[str, ...]
TIES: tuple[str, ...]

def decode_votes(
    heads: ArrayLike | Sequence[ArrayLike],
    offsets: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    decoder: str = "auto",
    ties: str = "leftmost",
    threads: int = 1,
    faults: ArrayLike | None = None,
) -> NDArray[np.int32]: ...
