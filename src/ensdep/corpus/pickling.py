"""The stored form of a corpus.

It holds only built-in types, with arrays as little-endian bytes, so a pickle opens under any
NumPy and on any machine. Whatever can be derived is derived again on loading. A change to the
form needs a new version, and a branch in ``load`` for each older one.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from . import checks
from ._scan_columns import scan_columns
from .arrays import frozen
from .columns import Column
from .formats import LAYOUTS, ListLayout
from .parts import Parts
from .text import Text

VERSION = 1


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
        "text": text and (text.layout.name, text.layout.min_columns, text.data),
        "is_edited": parts.is_edited,
        "list": parts.list_layout and (parts.list_layout.name, parts.list_layout.separator),
        "numbers": _pack(parts.numbers, "i8"),
        "lines": _pack(parts.lines, "i8"),
    }


def load(state: dict[str, Any]) -> Parts:
    if state["version"] != VERSION:
        raise InputError(
            f"this corpus was pickled in version {state['version']} of the stored form, and "
            f"this ensdep reads up to version {VERSION}; upgrade ensdep"
        )
    text = None
    if state["text"]:
        format, min_columns, data = state["text"]
        layout = replace(LAYOUTS[format], min_columns=min_columns)
        text = Text.from_scan(layout, scan_columns(data, layout))
    offsets = _unpack(state["offsets"], "i8")
    lengths = np.diff(offsets)
    limits = np.repeat(lengths.astype(np.int32), lengths)
    labels, pos = state["labels"], state["pos"]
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
    )


def _pack(array: NDArray[Any] | None, dtype: str) -> bytes | None:
    return None if array is None else array.astype("<" + dtype, copy=False).tobytes()


def _unpack(data: bytes | None, dtype: str) -> Any:
    return None if data is None else frozen(np.frombuffer(data, "<" + dtype).astype(dtype))
