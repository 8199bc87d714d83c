"""The `race` fixture, which times ensdep and its peers in turn on one core, and its tables.

A module's `SECTION` names the heading of docs/performance.md under which its results stand.
"""

import os
import statistics
import time
from pathlib import Path

import pytest

from bench.papers.parsers.command import markdown
from ensdep.cli import latency

ROUNDS = 15
SECONDS_PER_TURN = 0.02
SECONDS_PER_RACE = 3.0
OTHERS = "Other measurements"

sections = {}


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ENSDEP_DATA")
    if not folder:
        pytest.skip("set ENSDEP_DATA to the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real(data):
    """A biaffine parser's scores on English-EWT, a matrix for each sentence."""
    return latency.read_scores(str(data / "ewt-scores.npz"))


@pytest.fixture
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


def seconds_per_call(function, n_calls, between):
    if between is None:
        start = time.perf_counter()
        for _ in range(n_calls):
            function()
        return (time.perf_counter() - start) / n_calls
    times = []
    for _ in range(15):
        between()
        times.append(seconds_per_call(function, 1, None))
    return statistics.median(times)


def time_in_turn(functions, between):
    """Each function's seconds per call in each round, so that a slow spell hits them all."""
    firsts = [seconds_per_call(function, 1, None) for function in functions]
    n_calls = [max(1, round(SECONDS_PER_TURN / first)) for first in firsts]
    n_rounds = max(3, min(ROUNDS, int(SECONDS_PER_RACE / sum(firsts))))
    rounds = [
        [seconds_per_call(*pair, between) for pair in zip(functions, n_calls, strict=True)]
        for _ in range(n_rounds)
    ]
    return list(zip(*rounds, strict=True))


@pytest.fixture
def race(request):
    """Time `ours` against each peer. A ratio is the median of the rounds' ratios.

    With `column`, the races of one title share a row. With `cost`, the ratio is our time over the
    other's. A result that is not `shown` is printed, but has no place in the docs.
    """

    def run(title, ours, peers, *, per=1, column=None, cost=False, shown=True, **how):
        if how.get("pinned", True):
            request.getfixturevalue("one_core")
        own, *others = time_in_turn([ours, *peers.values()], how.get("between"))
        rows = sections.setdefault(request.module.SECTION if shown else OTHERS, {})
        for name, times in zip(peers, others, strict=True):
            ratio = statistics.median(b / a for a, b in zip(own, times, strict=True))
            seconds = statistics.median(own) / per
            cells = {
                "Time": duration(seconds),
                "Times as long" if cost and shown else "Times as fast": figure(
                    1 / ratio if cost and shown else ratio
                ),
            }
            if column:
                cells = {column: f"{figure(1e6 * seconds)} ({figure(ratio)}×)"}
            rows.setdefault((title, name), {}).update(cells)

    return run


def figure(value):
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e6)} µs"


def tables():
    """Each section's table in Markdown. A title is not repeated on the next row."""
    result = {}
    for section, rows in sections.items():
        columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
        titles = [None, *(title for title, _ in rows)]
        body = [
            [title * (title != above), peer, *(cells.get(column, "") for column in columns)]
            for above, ((title, peer), cells) in zip(titles, rows.items(), strict=False)
        ]
        result[section] = markdown(["Work", "Against", *columns], body, n_left=2)
    return result


def pytest_terminal_summary(terminalreporter):
    for section, table in tables().items():
        terminalreporter.write(f"\n## {section}\n\n{table}")
