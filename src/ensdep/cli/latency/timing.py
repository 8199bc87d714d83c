"""Timing calls one by one, so that the tail of their latency shows as well as its middle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from time import perf_counter
from typing import Final

import numpy as np

from .contenders import Contender
from .scores import Batch

ENOUGH_CALLS: Final = 100
"""With fewer calls than this, the 99th percentile is just the slowest of them."""

_MAX_CALLS: Final = 1_000_000
_OVERTIME: Final = 5


@dataclass(frozen=True)
class Timing:
    """Seconds a sentence over `calls` timed calls, and the share of answers that were ensdep's."""

    median: float
    p99: float
    mean: float
    calls: int
    agreement: float | None = None


def other_work() -> Callable[[], object]:
    """Stands in for a parser's network: a product of matrices, and a pass over 32 MB of weights."""
    weights, states = np.zeros(1 << 23, np.float32), np.ones((128, 128), np.float32)
    return lambda: (states @ states, np.negative(weights, out=weights))


def measure(
    contender: Contender,
    batches: Sequence[Batch],
    seconds: float,
    between: Callable[[], object] | None = None,
) -> Timing:
    """Time a call on each of `batches` in turn for about `seconds`, with any work `between` them.

    A slow contender gets up to five times as long to reach `ENOUGH_CALLS`.
    """
    # Turning the scores into the contender's own input type is not timed.
    calls = [contender.bind(batch) for batch in batches]
    calls[-1]()  # Warm up.
    samples: list[float] = []
    began = perf_counter()
    for call in cycle(calls):
        if between:
            between()
        start = perf_counter()
        call()
        end = perf_counter()
        samples.append(end - start)
        allowed = seconds if len(samples) >= ENOUGH_CALLS else _OVERTIME * seconds
        if end - began >= allowed or len(samples) == _MAX_CALLS:
            break
    timed, agreement = batches[: len(samples)], None
    counts = np.array([len(batch.sizes()) for batch in timed])
    if contender.read:
        agreement = float(sum(map(contender.count_agreeing, timed)) / counts.sum())
    counts = np.resize(counts, len(samples))
    each, mean = samples / counts, float(sum(samples) / counts.sum())
    p99 = np.percentile(each, 99, method="inverted_cdf")
    return Timing(float(np.median(each)), float(p99), mean, len(samples), agreement)
