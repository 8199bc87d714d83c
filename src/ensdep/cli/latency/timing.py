"""Timing calls one by one, so that the tail of their latency shows as well as its middle."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import cycle
from time import perf_counter
from typing import Final

import numpy as np
from numpy.typing import NDArray

from .contenders import Contender

ENOUGH_CALLS: Final = 100
"""With fewer calls than this, the 99th percentile is just the slowest of them."""

_MAX_CALLS: Final = 1_000_000
_OVERTIME: Final = 5
_POOL_SENTENCES: Final = 512
_POOL_SCORES: Final = 1 << 20


@dataclass(frozen=True)
class Timing:
    """Seconds a sentence, over `calls` timed calls."""

    median: float
    p99: float
    calls: int


def random_batches(batch_size: int, n_words: int) -> NDArray[np.float32]:
    """Batches of head log-probabilities, as a parser gives them, from standard normal logits.

    The best heads seldom form a tree, so a decoder seldom skips its search. There are several
    batches so that the CPU's branch predictor cannot learn the sentences.
    """
    size = n_words + 1
    n_batches = max(1, min(_POOL_SENTENCES, _POOL_SCORES // size**2) // batch_size)
    shape = (n_batches, batch_size, size, size)
    scores = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    scores -= np.log(np.exp(scores).sum(axis=-1, keepdims=True))
    return scores


def measure(
    contender: Contender, batches: NDArray[np.float32], *, batch: bool, seconds: float
) -> Timing:
    """Time `contender` on `batches`, a batch or a sentence a call, for about `seconds`.

    A slow contender gets up to five times as long to reach `ENOUGH_CALLS`.
    """
    # Turning the scores into the contender's own input type is not timed.
    inputs = batches if batch else batches.reshape(-1, *batches.shape[2:])
    calls = [contender.bind(matrix.copy()) for matrix in inputs]
    calls[-1]()  # Warm up.
    samples: list[float] = []
    began = perf_counter()
    for call in cycle(calls):
        start = perf_counter()
        call()
        end = perf_counter()
        samples.append(end - start)
        allowed = seconds if len(samples) >= ENOUGH_CALLS else _OVERTIME * seconds
        if end - began >= allowed or len(samples) == _MAX_CALLS:
            break
    each = np.array(samples) / (batches.shape[1] if batch else 1)
    p99 = np.percentile(each, 99, method="inverted_cdf")
    return Timing(float(np.median(each)), float(p99), len(samples))
