"""A progress bar for long work."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_UPDATES = 0.5


@contextmanager
def progress(
    activity: str, total: int | None = None, unit: str | None = None
) -> Iterator[Callable[[int], None]]:
    """Show on standard error, if that is a terminal, that work is going on.

    Parameters
    ----------
    activity
        What is being done.
    total, unit
        How much there is to do. Without a unit, only the time is shown.

    Returns
    -------
    callable
        A function to call with each amount that gets done.

    Examples
    --------
    >>> with progress("counting", 3, "files") as advance:
    ...     advance(3)
    """
    done = 0
    finished = threading.Event()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount

    def draw() -> None:
        if finished.wait(_SECONDS_BETWEEN_UPDATES):
            return  # short jobs do not even pay for the import
        from tqdm import tqdm

        with tqdm(
            desc=activity,
            total=total,
            initial=done,
            unit=unit if unit == "B" else f" {unit}",
            unit_scale=unit == "B",
            bar_format=None if unit else "{desc} [{elapsed}]",
            miniters=0,
            leave=False,
        ) as bar:
            while not finished.wait(_SECONDS_BETWEEN_UPDATES):
                bar.update(done - bar.n)

    if sys.stderr is None or not sys.stderr.isatty():
        yield advance
        return
    # A thread keeps the clock running through calls that report nothing.
    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield advance
    finally:
        finished.set()
        thread.join()
