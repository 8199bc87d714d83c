"""Other decoders as calls that are ready to time, after a check that they find ensdep's trees."""

import numpy as np
import pytest

import ensdep
from bench.speed import baseline
from ensdep._decoders._algorithms import best_heads
from ensdep.cli import latency


def each(calls):
    def run():
        for call in calls:
            call()

    return run


def over(function, batches):
    """`function` of the scores and lengths of each batch."""

    def run():
        for scores, lengths in batches:
            function(scores, lengths)

    return run


def package(name, matrices, batch_size):
    """One of `ensdep bench`'s peers, in batches if it takes them."""
    peer = latency.load_peer(name)
    if peer is None:
        pytest.skip(f"{name} is missing: see docs/performance.md")
    (contender,) = peer[1]
    batches = latency.batches_of(matrices, batch_size if contender.batches else None)
    assert sum(map(contender.count_agreeing, batches)) == len(matrices)
    return each([contender.bind(batch) for batch in batches])


def plain_c(decode, batches):
    source = "plain_mst" if decode is ensdep.mst else "scalar_eisner"
    calls = []
    for batch in batches:
        call, heads = baseline.decoder(source, batch.scores, np.array(batch.sizes()) - 1)
        call()
        np.testing.assert_array_equal(heads, decode(*batch)[:, 1:])
        calls.append(call)
    return each(calls)


def floor(batches):
    """ensdep's own vector pass for each word's best head, and no more."""
    for batch in batches:
        for matrix, heads in zip(batch.matrices(), best_heads(*batch), strict=True):
            best = np.where(np.eye(len(matrix)), -np.inf, matrix).max(1)
            assert (matrix[range(len(matrix)), heads[: len(matrix)]] == best)[1:].all()
    return over(best_heads, batches)
