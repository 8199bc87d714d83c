"""Output files that appear whole or not at all."""

import errno
import io
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, cast

from ...errors import InputError
from ..names import path_name

_SYNC_BYTES = 1 << 23
_LOCKED = "it is read-only, or open in another program"


@contextmanager
def atomic_output(path: str | os.PathLike[str] | None) -> Iterator[IO[bytes]]:
    """Open a binary file that takes the place of ``path`` only if the block ends without error.

    None and ``"-"`` mean standard output. That, a pipe or a device is written as we go.
    A name that ends in ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` is compressed.
    """
    if path is None or path == "-":
        sys.stdout.flush()
        yield whole_writes(cast("IO[bytes]", getattr(sys.stdout, "buffer", None) or _Printer()))
        sys.stdout.flush()
        return
    name = path_name(path)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(_replacing(name))
            yield _compressed(file, name, stack)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror or error}") from error


def whole_writes(file: IO[bytes]) -> IO[bytes]:
    """``file``, with a ``write`` that takes all of its bytes or raises."""
    return cast("IO[bytes]", _Unbuffered(file)) if isinstance(file, io.RawIOBase) else file


class _Unbuffered:
    """A raw file, such as standard output under ``python -u``. Ctrl-Z cuts its writes short."""

    def __init__(self, file: io.RawIOBase) -> None:
        self._file = file

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        while rest:
            n_written = self._file.write(rest)
            if not n_written:
                raise BlockingIOError(errno.EAGAIN, "write could not complete without blocking")
            rest = rest[n_written:]
        return len(data)


class _Printer:
    """Standard output where it takes only text, as in a notebook."""

    def write(self, data: bytes) -> int:
        return sys.stdout.write(data.decode())


class _Synced(io.BufferedWriter):
    """A file that goes to the disk as it grows, so that there is little to wait for at its end."""

    _n_unsynced = 0
    _thread: threading.Thread | None = None
    _error: Exception | None = None

    def write(self, data: Any, /) -> int:
        if self._n_unsynced >= _SYNC_BYTES and not (self._thread and self._thread.is_alive()):
            self._n_unsynced, self._thread = 0, threading.Thread(target=self._sync)
            self._thread.start()
        self._n_unsynced += (size := super().write(data))
        return size

    def _sync(self) -> None:
        try:
            os.fsync(self.fileno())
        except (OSError, ValueError) as error:  # the system reports a failure only once
            self._error = self._error or error

    def sync(self) -> None:
        self.flush()
        if self._thread:
            self._thread.join()
        self._sync()
        if self._error:
            raise self._error


@contextmanager
def _replacing(name: str) -> Iterator[IO[bytes]]:
    try:
        mode = os.stat(name).st_mode
    except FileNotFoundError:
        mode = None
    if not os.path.basename(name):
        raise IsADirectoryError(errno.EISDIR, "expected the name of a file")
    if mode is not None and not stat.S_ISREG(mode):
        with open(name, "wb") as file:
            yield file
        return
    if name.startswith(("/dev/fd/", "/dev/std", "/proc/self/fd/")):
        # The shell opened this file, perhaps to append to it: it must stay the same file.
        with open(name, "ab") as file:
            yield file
        return
    if mode is not None:
        try:
            os.close(os.open(name, os.O_WRONLY))
        except PermissionError:
            raise PermissionError(errno.EACCES, _LOCKED) from None
    # Replace the file that a link points to, not the link.
    target = os.path.realpath(name)
    temporary = os.path.join(os.path.dirname(target), f".ensdep-{os.urandom(6).hex()}.part")
    try:
        with _Synced(io.FileIO(temporary, "xb")) as file:
            if mode is not None:
                with suppress(OSError):  # not every file system has permissions
                    os.chmod(temporary, stat.S_IMODE(mode))
            yield file
            file.sync()
        _put_in_place(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def _put_in_place(temporary: str, target: str) -> None:
    """Windows cannot replace a file that any program has open. The work is then kept beside it."""
    try:
        os.replace(temporary, target)
    except OSError as error:
        folder, name = os.path.split(target)
        spare = os.path.join(folder, f"new-{os.urandom(2).hex()}-{name}")
        os.rename(temporary, spare)
        cause = _LOCKED if isinstance(error, PermissionError) else error.strerror
        raise OSError(error.errno, f"{cause}; the result is in {spare}") from None


def _compressed(file: IO[bytes], name: str, stack: ExitStack) -> IO[bytes]:
    kind: Any = os.path.splitext(name)[1][1:].lower()
    if kind not in ("gz", "bz2", "xz", "zst"):
        return file
    from xopen import xopen

    return stack.enter_context(xopen(file, "wb", 6, threads=0, format=kind))
