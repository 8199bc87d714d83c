import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_ROOT: int
MANY_ROOTS: int
CYCLE: int
NON_PROJECTIVE: int
INCOMPLETE: int

def tree_faults(heads: ArrayLike, offsets: ArrayLike) -> NDArray[np.uint8]: ...
