"""Many threads decode at once. Without a GIL, they also share the workspaces at once."""

import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import ensdep

N_THREADS = 12  # more than there are idle workspaces


def all_at_once(calls, rounds):
    """Each thread's results for every call. The threads start together, at different calls."""
    barrier = threading.Barrier(N_THREADS)

    def work(seed):
        order = np.random.default_rng(seed).permutation(len(calls) * rounds) % len(calls)
        barrier.wait()
        return [(index, calls[index]()) for index in order]

    with ThreadPoolExecutor(N_THREADS) as pool:
        return [result for results in pool.map(work, range(N_THREADS)) for result in results]


def failing_sentence(scores):
    with pytest.raises(ensdep.NoTreeError) as caught:
        ensdep.mst(scores)
    return caught.value.index


def test_every_kind_of_call_at_once():
    rng, calls = np.random.default_rng(0), []
    for n in (3, 11, 30):
        scores, votes = rng.standard_normal((20, n, n), np.float32), rng.integers(0, n, (3, n - 1))
        broken = scores.copy()
        broken[n % 20] = -np.inf
        calls += [
            partial(ensdep.eisner, scores),
            partial(ensdep.mst, [matrix[i % n :, i % n :] for i, matrix in enumerate(scores)]),
            partial(ensdep.dpst, scores.astype(np.float16)),
            partial(ensdep.marginals, scores, projective=n > 5),
            partial(ensdep.entropy, 1000 * scores[:2], projective=n < 20),
            partial(ensdep.sample, scores, 2, projective=False, seed=0),
            partial(ensdep.kbest, scores[0], 3, projective=True),
            partial(ensdep.eisner, scores[0], siblings=rng.normal(size=(n, n, n))),
            partial(ensdep.decode_labelled, scores.T[..., :3], projective=False, unique=[[0]]),
            partial(ensdep.vote, votes * (votes != np.arange(1, n))),
            partial(failing_sentence, broken),
        ]
    calls.append(partial(ensdep.mst, rng.standard_normal((600, 40, 40), np.float32), threads=3))
    expected = [call() for call in calls]
    for index, result in all_at_once(calls, 2):
        np.testing.assert_equal(result, expected[index])


def test_batches_that_are_large_enough_to_be_shared():
    scores = np.random.default_rng(2).standard_normal((160, 21, 21, 21), np.float32)
    arcs = scores[..., 0]
    for call in (
        partial(ensdep.decode_labelled, scores, projective=False, unique=[[0]]),
        partial(ensdep.eisner, arcs, siblings=scores),
        partial(ensdep.marginals, arcs, siblings=scores, projective=True),
        partial(ensdep.kbest, arcs, 4, projective=True),
    ):
        np.testing.assert_equal(call(threads=2), call())


def test_short_calls_hand_workspaces_back_and_forth():
    batch = np.random.default_rng(1).standard_normal((50, 9, 9), np.float32)
    expected = ensdep.eisner(batch).tolist()
    for index, heads in all_at_once([partial(ensdep.eisner, scores) for scores in batch], 60):
        assert heads.tolist() == expected[index]


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_the_gil_stays_off():
    for name in ensdep.__all__:
        getattr(ensdep, name)
    assert not sys._is_gil_enabled()
