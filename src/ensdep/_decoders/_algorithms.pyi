# A tensor is an array too, so each function's first overload overlaps the second.
# mypy: disable-error-code="overload-overlap"

from typing import Any, overload

from typing_extensions import Unpack

from .types import Cubes, Floats, Heads, Lengths, Options, Scores, Tensor, Values

@overload
def mst(scores: Tensor, lengths: Lengths = None, **options: Unpack[Options]) -> Tensor: ...
@overload
def mst(scores: Scores, lengths: Lengths = None, **options: Unpack[Options]) -> Heads: ...
@overload
def kbest(
    scores: Tensor, k: int, lengths: Lengths = None, *, projective: bool, **options: Unpack[Options]
) -> tuple[Tensor, Tensor]: ...
@overload
def kbest(
    scores: Scores, k: int, lengths: Lengths = None, *, projective: bool, **options: Unpack[Options]
) -> tuple[Heads, Floats]: ...
@overload
def marginals(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: None = None,
    **options: Unpack[Options],
) -> Tensor: ...
@overload
def marginals(
    scores: Scores,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: None = None,
    **options: Unpack[Options],
) -> Floats: ...
@overload
def marginals(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes,
    **options: Unpack[Options],
) -> tuple[Tensor, Tensor]: ...
@overload
def marginals(
    scores: Scores,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes,
    **options: Unpack[Options],
) -> tuple[Floats, Floats]: ...
@overload
def log_partition(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes | None = None,
    **options: Unpack[Options],
) -> Tensor: ...
@overload
def log_partition(
    scores: Scores,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes | None = None,
    **options: Unpack[Options],
) -> Values: ...
@overload
def partition_and_marginals(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: None = None,
    **options: Unpack[Options],
) -> tuple[Tensor, Tensor]: ...
@overload
def partition_and_marginals(
    scores: Scores,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: None = None,
    **options: Unpack[Options],
) -> tuple[Values, Floats]: ...
@overload
def partition_and_marginals(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes,
    **options: Unpack[Options],
) -> tuple[Tensor, tuple[Tensor, Tensor]]: ...
@overload
def partition_and_marginals(
    scores: Scores,
    lengths: Lengths = None,
    *,
    projective: bool,
    siblings: Cubes,
    **options: Unpack[Options],
) -> tuple[Values, tuple[Floats, Floats]]: ...
def moments(
    kind: str,
    scores: Any,
    other: Any,
    lengths: Any,
    projective: bool,
    single_root: bool,
    fixed: Any,
    threads: int,
    with_gradients: bool,
    allow_no_tree: bool = False,
) -> tuple[Any, Any, Any]: ...
def draw_samples(
    scores: Any,
    n_samples: int,
    lengths: Any,
    projective: bool,
    single_root: bool,
    fixed: Any,
    threads: int,
    generator: Any,
    allow_no_tree: bool,
) -> Any: ...
def subtract_gold(
    scores: Any,
    heads: Any,
    lengths: Any,
    projective: bool,
    single_root: bool,
    marginals: Any,
    skip_crossing: bool = False,
) -> tuple[Any, Any, float]: ...
def best_heads(scores: Scores, lengths: Lengths = None) -> Heads: ...
