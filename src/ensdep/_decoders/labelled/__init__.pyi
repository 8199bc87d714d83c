# A tensor is an array too, so each function's first overload overlaps the second.
# mypy: disable-error-code="overload-overlap"

from typing import overload

from typing_extensions import Unpack

from ..types import Cubes, Heads, Lengths, Options, Scores, Tensor
from .decoding import best_labels, choose_candidates
from .groups import Groups, unique_groups

__all__ = ["best_labels", "choose_candidates", "decode_labelled", "unique_groups"]

@overload
def decode_labelled(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    projective: bool,
    unique: Groups = (),
    arc_scores: Scores | None = None,
    max_effort: int = ...,
    **options: Unpack[Options],
) -> tuple[Tensor, Tensor]: ...
@overload
def decode_labelled(
    scores: Cubes,
    lengths: Lengths = None,
    *,
    projective: bool,
    unique: Groups = (),
    arc_scores: Scores | None = None,
    max_effort: int = ...,
    **options: Unpack[Options],
) -> tuple[Heads, Heads]: ...
