# A tensor is an array too, so each function's first overload overlaps the second.
# mypy: disable-error-code="overload-overlap"

from typing import overload

from typing_extensions import Unpack

from ._decoders.types import Batching, Heads, Lengths, Scores, Tensor

@overload
def dpst(span_scores: Tensor, lengths: Lengths = None, **options: Unpack[Batching]) -> Tensor: ...
@overload
def dpst(span_scores: Scores, lengths: Lengths = None, **options: Unpack[Batching]) -> Heads: ...
