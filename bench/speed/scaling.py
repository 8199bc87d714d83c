"""Peak memory and time of `ensdep aggregate` as its input grows. Needs a POSIX system.

    python -m bench.speed.scaling FILE... [--words 1000000 10000000] [--damage]

Each CoNLL-U file is repeated until it has about so many words, and fed through a pipe. With
--damage, each copy of the last file lacks every 20th sentence and a run of 30.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def feed(descriptor, data, n_copies):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        for _ in range(n_copies):
            pipe.write(data)


def damaged(data):
    sentences = data.split(b"\n\n")[:-1]
    middle = len(sentences) // 2
    del sentences[middle : middle + 30], sentences[19::20]
    return b"\n\n".join([*sentences, b""])


def measure(contents, n_copies, flags):
    """Seconds on the clock, seconds of CPU and peak megabytes of one run."""
    readers, writers = zip(*(os.pipe() for _ in contents), strict=True)
    files = [f"/dev/fd/{reader}" for reader in readers]
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "ensdep", "aggregate", *files, *flags],
        stdout=subprocess.DEVNULL,
        pass_fds=readers,
    )
    for reader, writer, data in zip(readers, writers, contents, strict=True):
        os.close(reader)
        threading.Thread(target=feed, args=(writer, data, n_copies)).start()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"ensdep aggregate exited with {process.returncode}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--words", nargs="+", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--damage", action="store_true")
    args = parser.parse_args()
    contents = [path.read_bytes() for path in args.files]
    if args.damage:
        contents[-1] = damaged(contents[-1])
    n_words = sum(line.partition(b"\t")[0].isdigit() for line in contents[0].splitlines())
    print("| words a file | seconds | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
    for wanted in args.words:
        n_copies = -(-wanted // n_words)
        seconds, cpu_seconds, peak = measure(contents, n_copies, ["--lenient"] * args.damage)
        print(f"| {n_copies * n_words:,} | {seconds:.1f} | {cpu_seconds:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
