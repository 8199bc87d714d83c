# A tensor is an array too, so each function's first overload overlaps the second.
# mypy: disable-error-code="overload-overlap"

from typing import overload

from typing_extensions import Unpack

from ._decoders.types import Cubes, Heads, Lengths, Options, Scores, Tensor

@overload
def eisner(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    siblings: Cubes | None = None,
    **options: Unpack[Options],
) -> Tensor: ...
@overload
def eisner(
    scores: Scores,
    lengths: Lengths = None,
    *,
    siblings: Cubes | None = None,
    **options: Unpack[Options],
) -> Heads: ...
