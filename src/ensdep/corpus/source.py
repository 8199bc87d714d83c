"""Turns a file, a pipe or standard input into UTF-8 bytes, however it was packed or encoded."""

import codecs
import io
import os
import select
import stat
import sys
import zlib
from collections.abc import Hashable
from contextlib import ExitStack
from typing import IO, Any

from ..errors import InputError
from .names import path_name

PathOrFile = str | os.PathLike[str] | IO[bytes] | IO[str]

_HEAD_BYTES = 4096
_POLL_MILLISECONDS = 100
# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARCHIVES = {b"PK\x03\x04": "a zip archive or a spreadsheet", b"\x28\xb5\x2f\xfd": "a zstd file"}


def identity(source: PathOrFile) -> Hashable:
    """A value that is equal for two names of one unchanged file, and None if that is unknown."""
    if source == "-":
        return "-"
    try:
        status = os.stat(path_name(source))  # type: ignore[arg-type]
    except (OSError, InputError):
        return None
    if not status.st_ino:
        return None
    return status.st_dev, status.st_ino, stat.S_ISREG(status.st_mode) and status.st_mtime_ns


def source_name(source: PathOrFile) -> str:
    if source == "-":
        return "<stdin>"
    if hasattr(source, "read"):
        name = getattr(source, "name", None)
        return name if isinstance(name, str) else "<stream>"
    return path_name(source)


def _await_input(file: Any) -> None:
    """Wait, in short spells, until a pipe or a terminal has input or has ended.

    A signal that lands just before a blocking read does not interrupt it, and Python would not
    run its handler until the pipe moves. A non-blocking read would take a pause for the end.
    """
    buffered = getattr(file, "buffer", file)
    raw = getattr(buffered, "raw", buffered)
    if isinstance(raw, io.FileIO) and raw.readable() and hasattr(select, "poll"):
        poller = select.poll()
        poller.register(raw, select.POLLIN)
        while not poller.poll(_POLL_MILLISECONDS):
            pass


class _Peeked:
    """A stream whose first bytes we have looked at. Pipes cannot seek back."""

    def __init__(self, file: Any) -> None:
        self._file = file
        # A buffered `read` loops in C, where Ctrl-C is not seen until a stalled pipe moves.
        self._read = getattr(file, "read1", file.read)
        self._unread = b""
        self._is_spent = False
        self.head = self._unread = self.read(_HEAD_BYTES)

    def read(self, size: int) -> bytes:
        """At least ``size`` bytes, unless the stream ends first."""
        pieces, self._unread = [self._unread[:size]], self._unread[size:]
        missing = size - len(pieces[0])
        # A terminal would wait for more after the end of its input.
        while missing > 0 and not self._is_spent:
            _await_input(self._file)
            piece = self._read(missing)
            if isinstance(piece, str):
                piece = piece.encode("utf-8", "surrogatepass")
            self._is_spent = not piece
            pieces.append(piece or b"")
            missing -= len(pieces[-1])
        return b"".join(pieces)


class Source:
    """An open input. Close it with ``close``; a file that the caller opened stays open."""

    def __init__(self, source: PathOrFile) -> None:
        self.name = source_name(source)
        self._source = source
        self._files = ExitStack()
        self._stream: _Peeked | None = None
        self._decoder: codecs.IncrementalDecoder | None = None
        self._encoding = "utf-8"
        self._has_bare_returns = False
        self._errors: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, zlib.error)

    def close(self) -> None:
        self._files.close()

    def read(self, size: int) -> bytes:
        """About ``size`` bytes, or none at the end."""
        try:
            self._stream = self._stream or self._open()
            data = self._stream.read(max(size, 8))
            if self._decoder:
                text = self._decoder.decode(data, final=len(data) < size or not data)
                data = text.encode()
        except InputError:
            raise
        except UnicodeError:
            raise InputError(f"cannot read {self.name}: not valid {self._encoding}") from None
        except self._errors as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.name}: {cause}") from error
        return data.replace(b"\r", b"\n") if self._has_bare_returns else data

    def _open(self) -> _Peeked:
        file: Any = self._source
        if file == "-":
            if sys.stdin is None:
                raise InputError("cannot read <stdin>: it is closed")
            file = getattr(sys.stdin, "buffer", sys.stdin)
        elif not hasattr(file, "read"):
            file = self._files.enter_context(open(self.name, "rb", buffering=0))  # noqa: SIM115
        stream = _Peeked(file)
        unpacked = None if isinstance(file, io.TextIOBase) else self._unpack(stream)
        if unpacked is not None:
            stream = _Peeked(self._files.enter_context(unpacked))
        for mark, kind in _ARCHIVES.items():
            if stream.head.startswith(mark):
                raise InputError(f"cannot read {self.name}: it is {kind}; expected text or gzip")
        self._encoding = _encoding(stream.head)
        text = stream.head.decode(self._encoding, "ignore")
        self._has_bare_returns = "\n" not in text and "\r" in text.rstrip("\r")
        if self._encoding != "utf-8":
            self._decoder = codecs.getincrementaldecoder(self._encoding)()
        return stream

    def _unpack(self, stream: Any) -> Any:
        if stream.head.startswith(b"\x1f\x8b"):
            import gzip

            return gzip.GzipFile(fileobj=stream, mode="rb")
        if stream.head.startswith(b"BZh"):
            import bz2

            return bz2.BZ2File(stream)
        if stream.head.startswith(b"\xfd7zXZ\0"):
            import lzma

            self._errors += (lzma.LZMAError,)
            return lzma.LZMAFile(stream)
        return None


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Every format begins with ASCII, so UTF-16 without a mark shows in the first two characters.
    zeros = [byte == 0 for byte in head[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8"
