from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...corpus.arrays import Float64, Int32, Int64

_Array = NDArray[Any]
_Float32 = NDArray[np.float32]

BLOCK: int
MEASURES: int
COMPARISONS: int

# groups.pxi
def number(*columns: _Array) -> Int64: ...
def best_of(values: _Array, items: _Array) -> Int64: ...

# networks.pxi
def probabilities(scores: _Array, items: _Array) -> Float64: ...
def apply_layer(
    inputs: list[_Float32] | _Float32,
    categories: list[Int32],
    weights: _Float32,
    bounds: Int32,
    floors: _Float32,
    units: _Float32,
) -> _Float32: ...

# votes.pxi
def weighted(matrix: _Array, weights: _Array) -> _Float32: ...
def share(proposers: _Array, cast: _Array, weights: _Array) -> _Float32: ...
def leanings(proposers: _Array, cast: _Array, weights: _Array) -> _Float32: ...
def local_lead(leaning: _Array, traits: _Array, places: Int64) -> _Float32: ...
def agreement(values: _Array) -> _Float32: ...
def carried(columns: Sequence[Int32], matches: Sequence[Any]) -> Int32: ...
def distinct_values(values: Int32) -> tuple[Int64, Int32, Int64]: ...

# counts.pxi
class Counts:
    def __init__(self, shares: _Array, items: Int64, rows: Int64) -> None: ...
    def rates(self, outcome: Sequence[_Array], context: Sequence[_Array]) -> _Float32: ...

# judge.pxi
def compare(
    measures: _Array,
    items: Int64,
    proposers: _Array,
    cast: _Array,
    places: tuple[Int64, Int64] | None,
    out: _Float32,
    first_column: int,
) -> None: ...

# arc_features.pxi
class ArcTable:
    parents: Int64
    shares: _Float32
    support: _Float32
    around: _Float32
    def __init__(
        self,
        offsets: Int64,
        their_heads: Int32,
        their_labels: Int32,
        arcs: Any,
        weights: _Array,
        tags: Int32,
        n_labels: int,
    ) -> None: ...
    def attach(self, arrays: dict[str, _Array], punctuation: int) -> None: ...
    def votes(self, rows: Int64) -> _Float32: ...
    def places(self, rows: Int64) -> dict[str, _Array]: ...
    def fits(self, rows: Int64) -> dict[str, _Array]: ...
    def patterns(self) -> dict[str, Int32]: ...

# lemmas.pxi
def lemmatisation(forms: Any, lemmas: Any, form: Int64, lemma: Int64) -> dict[str, _Array]: ...
