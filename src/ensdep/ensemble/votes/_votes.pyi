from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

class VoteCounter:
    @property
    def weights(self) -> NDArray[np.float64]: ...
    def __init__(
        self,
        heads: ArrayLike,
        offsets: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        *,
        labels: ArrayLike | None = None,
        decoder: str = "auto",
        votes: str = "heads",
        ties: str = "leftmost",
        single_root: bool = True,
        threads: int = 1,
    ) -> None: ...
    def decode(self, faults: ArrayLike | None = None) -> NDArray[np.int32]: ...
    def vote_labels(
        self,
        chosen: NDArray[np.int32],
        reserved: tuple[int, ...] = ...,
        universal: NDArray[np.uint8] | None = None,
    ) -> NDArray[np.int32]: ...
    def shares(
        self, chosen: NDArray[np.int32], chosen_labels: NDArray[np.int32] | None = None
    ) -> NDArray[np.float64]: ...
    def support(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
    def arc_scores(
        self, sentences: NDArray[np.int64], n_words: int, unit: float
    ) -> NDArray[np.float64]: ...

@overload
def vote(
    heads: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    decoder: str = "auto",
    ties: str = "leftmost",
    labels: None = None,
    votes: str = "heads",
    single_root: bool = True,
) -> NDArray[np.int64]: ...
@overload
def vote(  # type: ignore[overload-overlap]
    heads: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    decoder: str = "auto",
    ties: str = "leftmost",
    labels: Sequence[Sequence[str | None]],
    votes: str = "heads",
    single_root: bool = True,
) -> tuple[NDArray[np.int64], list[str]]: ...
@overload
def vote(
    heads: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    decoder: str = "auto",
    ties: str = "leftmost",
    labels: ArrayLike,
    votes: str = "heads",
    single_root: bool = True,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
