from typing import Any

from numpy.typing import NDArray

from .groups import Rules

def label_arcs(
    scores: NDArray[Any],
    penalties: NDArray[Any],
    sentences: NDArray[Any],
    words: NDArray[Any],
    heads: NDArray[Any],
    labels: NDArray[Any],
) -> None: ...
def search_tensor(
    scores: NDArray[Any],
    arcs: NDArray[Any],
    lengths: Any,
    fixed: Any,
    rules: Rules,
    grouped: NDArray[Any],
    penalties: NDArray[Any],
    threads: int,
    heads: NDArray[Any],
    labels: NDArray[Any],
    outcomes: NDArray[Any],
) -> tuple[int, int, int] | None: ...
def search_lists(
    heads: NDArray[Any],
    labels: NDArray[Any],
    scores: NDArray[Any],
    starts: NDArray[Any],
    offsets: NDArray[Any],
    rules: Rules,
    threads: int,
    choice: NDArray[Any],
    outcomes: NDArray[Any],
) -> tuple[int, int, int] | None: ...
