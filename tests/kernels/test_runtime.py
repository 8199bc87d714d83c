"""Limits, memory, threads, signals and the choice of instruction set."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import ensdep
from ensdep.ensemble.votes import decode_votes
from ensdep.limits import MAX_PARSERS, MAX_WORDS

SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")
measures_memory = pytest.mark.skipif(
    sys.platform != "linux" or SANITIZED, reason="needs Linux's memory accounting, unsanitized"
)


def python(program, **environment):
    return subprocess.run(
        [sys.executable, "-c", f"import numpy as np, ensdep\n{program}"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape, np.float32)


@pytest.mark.parametrize("name", ensdep.simd_available())
def test_the_environment_can_force_an_instruction_set(name):
    assert python("print(ensdep.simd())", ENSDEP_SIMD=name).stdout.strip() == name


def test_an_unknown_instruction_set_gives_a_warning():
    result = python("print(ensdep.simd())", ENSDEP_SIMD="mmx")
    assert result.stdout.strip() == ensdep.simd_available()[0]
    assert "ENSDEP_SIMD is 'mmx'" in result.stderr


def test_a_long_chain_in_a_thread_with_a_small_stack():
    n = 1200
    arcs = np.eye(n + 1, k=-1, dtype=np.float32)
    arcs[5, 0] = arcs[n - 1, n] = 1.5  # so that the best heads are no tree
    spans = np.zeros_like(arcs)
    spans[:, n] = 1
    calls = [
        lambda: ensdep.eisner(arcs),
        lambda: ensdep.mst(arcs),
        lambda: ensdep.dpst(spans),
        lambda: ensdep.kbest(arcs, 2, projective=False)[0][0],
    ]
    before = threading.stack_size(256 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            results = [future.result().tolist() for future in map(pool.submit, calls)]
    finally:
        threading.stack_size(before)
    assert results == [[0, *range(n)]] * len(calls)


def test_mst_at_4096_words_with_deeply_nested_cycles():
    position = np.arange(4097, dtype=np.float32)
    scores = -abs(position[:, None] - position) + (position[:, None] > position) / 2
    assert ensdep.mst(scores).tolist() == [0, *range(4096)]


@pytest.mark.parametrize(
    "function", [ensdep.eisner, ensdep.mst, partial(ensdep.marginals, projective=False)]
)
def test_threads_change_no_result(function):
    scores, lengths = noise(1500, 31, 31), np.random.default_rng(0).integers(20, 31, 1500)
    np.testing.assert_array_equal(function(scores, lengths, threads=3), function(scores, lengths))


def test_limits_are_checked_before_anything_is_allocated():
    huge = np.broadcast_to(np.int8(0), (10**6, 10**6))  # eight terabytes as float64
    for function in (ensdep.eisner, ensdep.mst, ensdep.dpst):
        with pytest.raises(ensdep.InputError, match=f"the limit is {MAX_WORDS}"):
            function(huge)
    with pytest.raises(ensdep.InputError, match=f"the limit is {MAX_WORDS}"):
        decode_votes(np.zeros((1, MAX_WORDS + 1)), [0, MAX_WORDS + 1])
    with pytest.raises(ensdep.InputError, match=f"1 to {MAX_PARSERS} parsers"):
        decode_votes(np.zeros((MAX_PARSERS + 1, 1)), [0, 1])


@measures_memory
def test_a_failed_allocation_is_a_memory_error():
    program = """
import resource
scores = np.zeros((6001, 6001), np.float32)
scores[1, 2] = scores[2, 1] = 1
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (64 << 20),) * 2)
for call in (
    lambda: ensdep.eisner(scores),
    lambda: ensdep.mst(np.broadcast_to(scores, (2, 6001, 6001)), threads=2),
    lambda: ensdep.dpst(scores),
    lambda: ensdep.log_partition(scores, projective=True),
    lambda: ensdep.kbest(scores, 2, projective=False),
    lambda: ensdep.vote(np.zeros((2, 6000), int)),
):
    try:
        call()
    except MemoryError:
        print("refused")
print(ensdep.eisner(scores[:3, :3]))
"""
    assert python(program).stdout.splitlines() == ["refused"] * 6 + ["[0 0 1]"]


@measures_memory
def test_one_long_sentence_neither_inflates_its_batch_nor_stays_in_memory():
    program = """
from ensdep.ensemble.votes import decode_votes
def megabytes(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0]) >> 10
before = megabytes("VmRSS:")
offsets = np.cumsum([0, 1000] + [10] * 2000)
decode_votes(np.zeros((3, offsets[-1]), np.int32), offsets)
print(megabytes("VmHWM:") - before, megabytes("VmRSS:") - before)
"""
    peak, kept = map(int, python(program).stdout.split())
    assert 20 < peak < 100
    assert kept < 16


@measures_memory
def test_one_long_matrix_does_not_inflate_its_list():
    program = """
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10
matrices, before = [np.zeros((11, 11))] * 2000 + [np.zeros((301, 301))], peak()
ensdep.mst(matrices), ensdep.log_partition(matrices, projective=False)
print(peak() - before)
"""
    assert int(python(program).stdout) < 40


LONG_CALLS = {
    "eisner": lambda: partial(ensdep.eisner, noise(2500, 2500)),
    "threads": lambda: partial(ensdep.eisner, noise(2, 2500, 2500), threads=2),
    "batch": lambda: partial(ensdep.mst, np.broadcast_to(noise(200, 200), (50_000, 200, 200))),
    "dpst": lambda: partial(ensdep.dpst, noise(3000, 3000)),
    "inside_outside": lambda: partial(ensdep.marginals, noise(1500, 1500), projective=True),
    "matrix_tree": lambda: partial(ensdep.marginals, noise(2500, 2500), projective=False),
    "entropy": lambda: partial(ensdep.entropy, noise(900, 900), projective=True),
    "samples": lambda: partial(ensdep.sample, noise(60, 60), 300_000, projective=True),
    "any samples": lambda: partial(ensdep.sample, noise(60, 60), 300_000, projective=False),
    "labelled": lambda: partial(
        ensdep.decode_labelled, noise(80, 80, 1), projective=True, unique=[[0]], max_effort=10**11
    ),
    "kbest": lambda: partial(ensdep.kbest, noise(300, 300), 50_000, projective=False),
    "votes": lambda: partial(ensdep.vote, np.zeros((2, 2500), int)),
}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("prepare", LONG_CALLS.values(), ids=LONG_CALLS)
def test_a_long_call_answers_signals(prepare):
    """Python alone would run the handler once, after the call. A third run is from within."""
    call, runs = prepare(), []

    def handler(*_):
        runs.append(None)
        if len(runs) == 3:
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
            call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert ensdep.eisner([[0, 0], [0, 0]]).tolist() == [0, 0]
