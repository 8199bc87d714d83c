"""Writes a corpus in its own format, or converts it."""

import io
import os
from typing import IO, cast

import numpy as np

from ..errors import InputError
from ._render import bare_conllu, head_list, replace_parse
from .arrays import Int32
from .columns import Column
from .formats import CONLLU, LIST_FORMATS, check_format
from .output import atomic_output, whole_writes
from .parts import Parts


def write(
    parts: Parts,
    target: str | os.PathLike[str] | IO[bytes] | IO[str],
    format: str | None,
    confidence: bool,
) -> None:
    data = render(parts, format, confidence)
    if isinstance(target, io.TextIOBase):
        target.write(data.decode())
    elif hasattr(target, "write"):
        whole_writes(cast("IO[bytes]", target)).write(data)
    else:
        with atomic_output(target) as file:
            file.write(data)


def render(parts: Parts, format: str | None, confidence: bool) -> bytes:
    check_format(format)
    format = format or parts.format
    if confidence and parts.confidence is None:
        raise InputError("this corpus has no confidence to write")
    if confidence and format != "conllu":
        raise InputError(f"confidence goes in the MISC column of CoNLL-U, which {format} lacks")
    if format in LIST_FORMATS:
        return _head_list(parts, numbered=format == "numbered-heads")
    text = parts.text
    if text and format == text.layout.name:
        if not parts.is_edited and parts.heads.min(initial=0) >= 0:
            return text.data
        layout, data = text.layout, text.data
    elif format == "conllu":
        _refuse_empty_sentences(parts, format)
        forms = text.forms if text else None
        layout = CONLLU
        data = bare_conllu(np.diff(parts.offsets), *_encoded(forms), *_encoded(parts.pos))
    else:
        raise InputError(
            f"cannot write {parts.format} as {format}; "
            "a corpus converts to conllu, heads or numbered-heads"
        )
    shares = parts.confidence if confidence else None
    labels, names = _encoded(parts.labels)
    return replace_parse(data, layout.head, layout.label, parts.heads, labels, names, shares)


def _head_list(parts: Parts, *, numbered: bool) -> bytes:
    lengths = np.diff(parts.offsets)
    numbers = None
    if numbered:
        numbers = (
            np.arange(len(lengths), dtype=np.int64) if parts.numbers is None else parts.numbers
        )
    else:
        _refuse_empty_sentences(parts, "heads")
    separator = parts.list_layout.separator if parts.list_layout else " "
    return head_list(parts.heads, lengths, numbers, ord(separator))


def _refuse_empty_sentences(parts: Parts, format: str) -> None:
    empty = np.flatnonzero(np.diff(parts.offsets) == 0)
    if len(empty):
        raise InputError(
            f"sentence {empty[0] + 1} has no words, which {format} cannot hold; "
            "write numbered-heads instead"
        )


def _encoded(column: Column | None) -> tuple[Int32 | None, list[bytes]]:
    return (column.codes, [name.encode() for name in column.names]) if column else (None, [])
