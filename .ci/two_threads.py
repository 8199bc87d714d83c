"""On free-threaded Python, check that the GIL stays off, and time two threads against one."""

import importlib
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import ensdep

SENTENCES = 1_000_000


def seconds(decode: Callable[[np.ndarray], np.ndarray], threads: int) -> float:
    """The time that the threads take to share out the sentences, at one call for each."""

    def work(seed: int) -> None:
        sentences = list(np.random.default_rng(seed).standard_normal((100, 21, 21), np.float32))
        for scores in sentences * (SENTENCES // len(sentences) // threads):
            decode(scores)

    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        list(pool.map(work, range(threads)))
        return time.perf_counter() - start


if __name__ == "__main__":
    package = Path(ensdep.__file__).parent
    for path in package.rglob("*.so"):
        name = path.relative_to(package.parent).as_posix().partition(".")[0].replace("/", ".")
        importlib.import_module(name)
        assert not sys._is_gil_enabled(), f"{name} turned the GIL on"
    for decode in ensdep.eisner, ensdep.mst:
        one, two = np.min([[seconds(decode, 1), seconds(decode, 2)] for _ in range(3)], axis=0)
        print(
            f"{decode.__name__}, 20 words a call: {SENTENCES / one:,.0f} calls a second on one "
            f"thread, and {one / two:.2f} times that on two"
        )
