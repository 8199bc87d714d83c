"""Time an expression under an earlier release of ensdep, in that release's own Python."""

import os
import pickle
import subprocess
import sys
import time


class Release:
    """Evaluates `expression` in another process, after running `setup` there once.

    Both see `ensdep`, `np` and `values`. Times are taken inside that process, which runs on the
    cores of this one, so the pipe between them is not counted.
    """

    def __init__(self, python, expression, setup="", **values):
        self._process = subprocess.Popen(
            [python, "-I", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._ask((expression, setup, values))

    def _ask(self, request):
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def __call__(self):
        """The expression's value."""
        return self._ask(None)

    def seconds(self, n_calls):
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(self._process.pid, os.sched_getaffinity(0))
        return self._ask(n_calls)

    def close(self):
        self._process.communicate()


def serve(requests, replies):
    import numpy as np

    import ensdep

    expression, setup, values = pickle.load(requests)
    names = {"ensdep": ensdep, "np": np, **values}
    exec(setup, names)
    function, reply = eval(f"lambda: {expression}", names), None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        if not requests.peek(1):
            return
        n_calls = pickle.load(requests)
        if n_calls is None:
            reply = function()
        else:
            start = time.perf_counter()
            for _ in range(n_calls):
                function()
            reply = time.perf_counter() - start


if __name__ == "__main__":
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr
    serve(sys.stdin.buffer, pipe)
