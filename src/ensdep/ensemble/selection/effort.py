"""Refuses a search that would not finish, before it starts.

Effort is counted in votes visited by the diversity kernel.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...limits import MAX_SEARCH_EFFORT

_SET_OVERHEAD = 100  # of scoring one set in the kernel, whatever the words
_DECODE_OVERHEAD = 50_000  # of one call to the decoder
_DECODE_WORD = 150  # of decoding one word,
_DECODE_VOTE = 10  # and of each vote on it


def _decoding(k: int, n_words: int) -> int:
    return _DECODE_OVERHEAD + n_words * (_DECODE_WORD + _DECODE_VOTE * k)


def _sets_of_each_size(groups: NDArray[np.int32], k: int) -> NDArray[np.float64]:
    """How many sets of 0 to `k` parsers have at most one from each group."""
    counts = np.zeros(k + 1)
    counts[0] = 1
    for size in np.bincount(groups):
        counts[1:] = np.minimum(counts[1:] + size * counts[:-1], 1e200)
    return counts


def check_forward(n_parsers: int, k: int, n_words: int, method: str, n_alphas: int) -> None:
    n_sets = k * n_parsers - k * (k - 1) // 2
    if method == "validation":
        effort, advice = n_sets * _decoding((k + 1) // 2, n_words), "choose society_entropy"
    else:
        effort = n_alphas * n_sets * (n_words + k + _SET_OVERHEAD) * (method != "none")
        advice = "give alpha" if n_alphas > 1 else "use fewer sentences"
    if effort > MAX_SEARCH_EFFORT:
        raise InputError(
            f"a search for {k} of {n_parsers:,} parsers by {method} on {n_words:,} words is too "
            f"large to finish soon; lower k, give fewer parsers, or {advice}"
        )


def check_exhaustive(groups: NDArray[np.int32], k: int, n_words: int, method: str) -> None:
    counts, spare = _sets_of_each_size(groups, k), len(groups) - k
    effort = counts[k] * (_decoding(k, n_words) if method == "validation" else n_words)
    if effort <= MAX_SEARCH_EFFORT:
        # The walk also visits each partial set, and counts its votes for the parsers after it.
        for size in range(k):
            partial = min(counts[size], min(math.comb(spare + size, size), 10**200))
            effort += partial * (k - size + spare / (size + 1)) * (n_words + _SET_OVERHEAD)
    if effort > MAX_SEARCH_EFFORT:
        n_sets = f"{counts[k]:,.0f}" if counts[k] < 1e15 else "over 10^15"
        raise InputError(
            f"an exhaustive search for {k} of {len(groups):,} parsers is too large to finish "
            f"soon ({n_sets} sets on {n_words:,} words); search forward instead, "
            "give fewer parsers, or put them in groups"
        )
