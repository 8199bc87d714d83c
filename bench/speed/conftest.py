"""The `race` fixture, which times ensdep and its peers in turn on one core."""

import os
import statistics
import time
from pathlib import Path

import pytest

import ensdep
from bench.speed.release import Release

ROUNDS = 15
SECONDS_PER_TURN = 0.02
SECONDS_PER_RACE = 4.0

results = []


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ENSDEP_DATA")
    if not folder:
        pytest.skip("set ENSDEP_DATA to the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def release_python():
    python = os.environ.get("ENSDEP_RELEASE")
    if not python:
        pytest.skip("set ENSDEP_RELEASE to a Python that has the earlier release installed")
    return python


@pytest.fixture
def release(release_python):
    """Makes peers for `race`, as in ``release("ensdep.eisner(scores)", scores=scores)``."""
    peers = []

    def start(expression, setup="", **values):
        peers.append(Release(release_python, expression, setup, **values))
        return peers[-1]

    yield start
    for peer in peers:
        peer.close()


@pytest.fixture
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


def seconds_per_call(function, n_calls):
    if isinstance(function, Release):
        return function.seconds(n_calls) / n_calls
    start = time.perf_counter()
    for _ in range(n_calls):
        function()
    return (time.perf_counter() - start) / n_calls


def time_in_turn(functions):
    """Each function's seconds per call in each round, so that a slow spell hits them all."""
    for function in functions:
        seconds_per_call(function, 1)
    firsts = [seconds_per_call(function, 1) for function in functions]
    n_calls = [max(1, round(SECONDS_PER_TURN / first)) for first in firsts]
    n_rounds = max(3, min(ROUNDS, int(SECONDS_PER_RACE / sum(firsts))))
    rounds = [list(map(seconds_per_call, functions, n_calls)) for _ in range(n_rounds)]
    return list(zip(*rounds, strict=True))


@pytest.fixture
def race(request, benchmark):
    """Time `ours` against each peer. A ratio is the median of the rounds' ratios."""

    def run(title, ours, peers=None, *, targets=None, per=1, unit="sentence", pinned=True):
        if pinned:
            request.getfixturevalue("one_core")
        peers = peers or {}
        own, *others = time_in_turn([ours, *peers.values()])
        cost = f"{duration(statistics.median(own) / per)} per {unit}"
        for name, times in zip(peers, others, strict=True):
            ratio = statistics.median(b / a for a, b in zip(own, times, strict=True))
            target = (targets or {}).get(name)
            verdict = f"{target:.3g}×{'' if ratio >= target else ', MISSED'}" if target else ""
            peer_cost = duration(statistics.median(times) / per)
            results.append((title, cost, name, peer_cost, f"{figure(ratio)}×", verdict))
            benchmark.extra_info[f"{title}: ratio to {name}"] = ratio
        if not peers:
            results.append((title, cost, "", "", "", ""))
        if benchmark.stats is None:
            benchmark.pedantic(ours, rounds=len(own))

    return run


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e6)} µs"


def pytest_terminal_summary(terminalreporter):
    if results:
        terminalreporter.section(f"ratios on {ensdep.simd()}")
        header = [("work", "ensdep", "against", "its time", "ratio", "target"), ("---",) * 6]
        for row in header + results:
            terminalreporter.write_line("| " + " | ".join(row) + " |")
