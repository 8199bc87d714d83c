"""Turns a file, a pipe or standard input into UTF-8 bytes, however it was packed or encoded."""

import io
import json
import os
import stat
import sys
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ..names import path_name

PathOrFile = str | os.PathLike[str] | IO[bytes] | IO[str]

_PACKED = b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"  # gzip, bzip2, xz and zstd


def is_standard_input(source: object) -> bool:
    return isinstance(source, str) and source == "-"


def _status(source: Any) -> os.stat_result | None:
    try:
        return None if is_standard_input(source) else os.stat(path_name(source))
    except (OSError, InputError):
        return None


def identity(source: PathOrFile) -> Hashable:
    """A value that is equal for two names of one unchanged file, and None if that is unknown."""
    if is_standard_input(source):
        return "-"
    status = _status(source)
    if status is None or not status.st_ino:
        return None
    return status.st_dev, status.st_ino, stat.S_ISREG(status.st_mode) and status.st_mtime_ns


def may_stall(source: object) -> bool:
    """Whether a read can wait for ever, as one from a pipe can."""
    status = _status(source)
    return not (stat.S_ISREG(status.st_mode) if status else isinstance(source, io.BytesIO))


def source_name(source: PathOrFile) -> str:
    if is_standard_input(source):
        return "<stdin>"
    if callable(getattr(source, "read", None)):
        name = getattr(source, "name", None)
        return name if isinstance(name, str) else "<stream>"
    return path_name(source)  # type: ignore[arg-type]


class _FullReads(io.RawIOBase):
    """Any open file as bytes, with reads that stop short only at its end. It is left open."""

    def __init__(self, file: Any) -> None:
        self._file = file
        # A buffered `read` loops in C, where Ctrl-C is not seen until a stalled pipe moves.
        self._read_into = getattr(file, "readinto1", None) or getattr(file, "readinto", None)
        self._unread = memoryview(b"")
        self._is_spent = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, size = memoryview(buffer), 0
        # A terminal would wait for more after the end of its input.
        while size < len(view) and not self._is_spent:
            n_read = (self._read_into or self._copy_into)(view[size:])
            self._is_spent = not n_read
            size += n_read or 0
        return size

    def _copy_into(self, view: memoryview) -> int:
        if not self._unread:
            data = self._file.read(len(view))
            is_text = isinstance(data, str)
            self._unread = memoryview(data.encode("utf-8", "surrogatepass") if is_text else data)
        size = min(len(view), len(self._unread))
        view[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


def _buffered(file: Any) -> io.BufferedReader:
    return io.BufferedReader(_FullReads(file))


class InputFile:
    """An open input. Close it with ``close``; a file that the caller opened stays open."""

    def __init__(self, source: PathOrFile, encoding: str | None = None) -> None:
        self.name = source_name(source)
        self._source, self._encoding = source, encoding
        self._files = ExitStack()
        self._stream: io.BufferedReader | None = None
        self._has_bare_returns = False

    def close(self) -> None:
        self._files.close()

    def read(self, size: int) -> bytes:
        """``size`` bytes, or fewer at the end."""
        buffer = np.empty(size, np.uint8).data
        return bytes(buffer[: self.read_into(buffer)])

    def read_into(self, buffer: memoryview) -> int:
        """Fill the buffer, unless the input ends first, and return the bytes read."""
        try:
            self._stream = self._stream or self._open()
            size = self._stream.readinto(buffer)
        except (InputError, MemoryError):
            raise
        except UnicodeError:
            raise InputError(f"cannot read {self.name}: not valid {self._encoding}") from None
        except Exception as error:  # each decompressor has its own kinds
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.name}: {cause}") from error
        if self._has_bare_returns:
            text = np.frombuffer(buffer, np.uint8, size)
            text[text == ord("\r")] = ord("\n")
        return size

    def _open(self) -> io.BufferedReader:
        file: Any = self._source
        if is_standard_input(file):
            if sys.stdin is None:
                raise InputError("cannot read <stdin>: it is closed")
            file = getattr(sys.stdin, "buffer", sys.stdin)
        elif not hasattr(file, "read"):
            file = self._files.enter_context(open(self.name, "rb", buffering=0))  # noqa: SIM115
        # A non-blocking read would take a pause for the end.
        with suppress(AttributeError, OSError):
            if not os.get_blocking(file.fileno()):
                os.set_blocking(file.fileno(), True)
                self._files.callback(os.set_blocking, file.fileno(), False)
        stream = _buffered(file)
        if not isinstance(file, io.TextIOBase):
            stream = self._decoded(stream)
        head = stream.peek()
        self._has_bare_returns = b"\n" not in head and b"\r" in head.rstrip(b"\r")
        return stream

    def _decoded(self, stream: io.BufferedReader) -> io.BufferedReader:
        if stream.peek().startswith(_PACKED):
            from xopen import xopen  # which takes as long as reading 10 MB

            stream = _buffered(self._files.enter_context(xopen(stream, "rb", threads=0)))
        self._encoding = self._encoding or json.detect_encoding(stream.peek()[:4])
        if self._encoding in ("utf-8", "utf-8-sig"):
            return stream
        return _buffered(io.TextIOWrapper(stream, self._encoding, newline=""))
