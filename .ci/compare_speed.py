"""Time two builds of ensdep in turns, and fail if the second is slower.

Usage: python compare_speed.py FIRST_PYTHON SECOND_PYTHON
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import ensdep

SAMPLE = Path(__file__).parents[1] / "examples" / "sample"
ROUNDS = 5
# How much longer the second build may take: in the geometric mean, and in any one call.
MEAN_LIMIT, CALL_LIMIT = 1.05, 1.25


def measure(folder: Path) -> dict[str, float]:
    rng = np.random.default_rng(0)
    calls = {}
    for words in 20, 40:
        batch = rng.standard_normal((256, words + 1, words + 1), np.float32)
        for name, call in {
            "eisner": partial(ensdep.eisner, batch),
            "eisner, singly": lambda batch=batch: list(map(ensdep.eisner, batch)),
            "mst": partial(ensdep.mst, batch),
            "mst, singly": lambda batch=batch: list(map(ensdep.mst, batch)),
            "marginals, projective": partial(ensdep.marginals, batch, projective=True),
            "marginals": partial(ensdep.marginals, batch, projective=False),
            "kbest": partial(ensdep.kbest, batch[:32], 10, projective=False),
        }.items():
            calls[f"{name}, {words} words"] = call
    files = [folder / path.name for path in sorted(SAMPLE.glob("parser_*"))]
    for path in files:
        path.write_bytes((SAMPLE / path.name).read_bytes() * 50)
    calls["read"] = partial(ensdep.read, files[0])
    calls["aggregate"] = partial(ensdep.aggregate, files)
    calls["combine"] = partial(ensdep.combine, files)
    return {
        name: min(timeit.repeat(call, timer=time.process_time, number=1, repeat=10))
        for name, call in calls.items()
    }


def compare(pythons: list[str]) -> bool:
    runs = [
        [json.loads(subprocess.check_output([python, __file__])) for python in pythons]
        for _ in range(ROUNDS)
    ]
    ratios = []
    for name in runs[0][0]:
        first, second = (min(run[build][name] for run in runs) for build in (0, 1))
        ratios.append(second / first)
        print(f"{name:32} {first * 1e3:8.3f} ms {second * 1e3:8.3f} ms {ratios[-1]:6.2f}")
    mean = statistics.geometric_mean(ratios)
    print(f"{'geometric mean':56} {mean:6.2f}")
    return mean <= MEAN_LIMIT and max(ratios) <= CALL_LIMIT


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(0 if compare(sys.argv[1:]) else "The second build is slower.")
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch))))
