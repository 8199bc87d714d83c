"""The stored form of a corpus.

It holds only built-in types, with arrays as little-endian bytes, so a pickle opens under any
NumPy and on any machine. Whatever can be derived is derived again on loading. A change to the
form needs a new version, and a branch in ``load`` for each older one.
"""

from dataclasses import astuple, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from . import checks
from ._text import scan_columns
from .arrays import frozen
from .columns import Column
from .formats.layouts import LAYOUTS, Layout, ListLayout
from .parts import Parts
from .text import Text

VERSION = 2


def dump(parts: Parts) -> dict[str, Any]:
    text, labels, pos = parts.text, parts.labels, parts.pos
    return {
        "version": VERSION,
        "name": parts.name,
        "heads": _pack(parts.heads, "i4"),
        "offsets": _pack(parts.offsets, "i8"),
        "labels": labels and (_pack(labels.codes, "i4"), labels.names),
        "pos": pos and (_pack(pos.codes, "i4"), pos.names),
        "confidence": _pack(parts.confidence, "f8"),
        "text": text and (astuple(text.layout), b"".join(text.chunks)),
        "is_edited": parts.is_edited,
        "list": parts.list_layout and (parts.list_layout.name, parts.list_layout.separator),
        "numbers": _pack(parts.numbers, "i8"),
        "lines": _pack(parts.lines, "i8"),
        "files": parts.files and (_pack(parts.files.codes, "i4"), parts.files.names),
        "is_voted": parts.is_voted,
        "is_lenient": parts.is_lenient,
        "unreadable": parts.unreadable,
        "continues": parts.continues,
    }


def _from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    text = state["text"]
    if text:
        format, min_columns, data = text
        text = astuple(replace(LAYOUTS[format], min_columns=min_columns)), data
    flags = dict.fromkeys(("is_voted", "is_lenient", "continues"), False)
    return state | flags | {"version": 2, "text": text, "files": None, "unreadable": ()}


def load(state: dict[str, Any]) -> Parts:
    if state["version"] == 1:
        state = _from_version_1(state)
    if state["version"] != VERSION:
        raise InputError(
            f"this corpus was pickled in version {state['version']} of the stored form, and "
            f"this ensdep reads up to version {VERSION}; upgrade ensdep"
        )
    text = None
    if state["text"]:
        layout, data = Layout(*state["text"][0]), state["text"][1]
        text = Text.from_scan(layout, scan_columns(data, layout))
    offsets = _unpack(state["offsets"], "i8")
    lengths = np.diff(offsets)
    limits = np.repeat(lengths.astype(np.int32), lengths)
    labels, pos, files = state["labels"], state["pos"], state["files"]
    return Parts(
        checks.heads_within(_unpack(state["heads"], "i4"), offsets, limits),
        offsets,
        labels=labels and Column(_unpack(labels[0], "i4"), labels[1]),
        pos=pos and Column(_unpack(pos[0], "i4"), pos[1]),
        confidence=_unpack(state["confidence"], "f8"),
        name=state["name"],
        text=text,
        is_edited=state["is_edited"],
        list_layout=state["list"] and ListLayout(*state["list"]),
        numbers=_unpack(state["numbers"], "i8"),
        lines=_unpack(state["lines"], "i8"),
        files=files and Column(_unpack(files[0], "i4"), files[1]),
        is_voted=state["is_voted"],
        is_lenient=state["is_lenient"],
        unreadable=state["unreadable"],
        continues=state["continues"],
    )


def _pack(array: NDArray[Any] | None, dtype: str) -> bytes | None:
    return None if array is None else array.astype("<" + dtype, copy=False).tobytes()


def _unpack(data: bytes | None, dtype: str) -> Any:
    return None if data is None else frozen(np.frombuffer(data, "<" + dtype).astype(dtype))
