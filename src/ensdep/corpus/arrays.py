"""The array types of a corpus, and the index arithmetic of sentences laid end to end."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Int32 = NDArray[np.int32]
Int64 = NDArray[np.int64]
Float64 = NDArray[np.float64]
Flags = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """Make an array read-only, so that corpora can share it and cache facts about it."""
    array.setflags(write=False)
    return array


def bounds(sizes: NDArray[np.integer[Any]]) -> Int64:
    """Where each piece starts, and where the last ends."""
    result = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=result[1:])
    return result


def word_indices(offsets: Int64, sentences: Int64) -> Int64:
    """The indices of the words of the given sentences, in order."""
    starts = offsets[sentences]
    lengths = offsets[sentences + 1] - starts
    new_offsets = bounds(lengths)
    return np.repeat(starts - new_offsets[:-1], lengths) + np.arange(new_offsets[-1])


def piece_of(offsets: Int64, index: int) -> int:
    """The piece that holds an index: the sentence of a word, or the word of a character."""
    return int(offsets.searchsorted(index, "right")) - 1


def first_difference(a: NDArray[Any], b: NDArray[Any]) -> int:
    """The first index at which two arrays differ, or the length of the shorter."""
    shared = min(len(a), len(b))
    differs = a[:shared] != b[:shared]
    return int(differs.argmax()) if differs.any() else shared
