"""Writes a corpus in its own format, or converts it."""

import io
import os
from functools import cache
from typing import IO, cast

import numpy as np

from ...errors import InputError
from .._text import blank_lines, head_list
from ..arrays import Float64, Int32
from ..columns import Column
from ..parts import Parts
from ..text import CONFIDENCE, Text, edit
from .layouts import CONLLU, LAYOUTS, LIST_FORMATS, check_format
from .output import atomic_output, whole_writes

CONLLU_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deps", "misc")


def write(data: bytes, target: str | os.PathLike[str] | IO[bytes] | IO[str]) -> None:
    if isinstance(target, io.TextIOBase):
        target.write(data.decode())
    elif hasattr(target, "write"):
        whole_writes(cast("IO[bytes]", target)).write(data)
    else:
        with atomic_output(target) as file:
            file.write(data)


def render(parts: Parts, format: str | None, confidence: bool) -> bytes:
    if format != parts.format:
        check_format(format)
    format, text = format or parts.format, parts.text
    is_own = text is not None and format == text.layout.name
    shares = parts.shares if confidence else None
    if confidence and shares is None:
        raise InputError("this corpus has no confidence to write")
    if confidence and not (format == "conllu" or (text and is_own and text.layout.misc >= 0)):
        raise InputError(f"confidence goes in the MISC column of CoNLL-U, which {format} lacks")
    if format in LIST_FORMATS:
        return _head_list(parts, numbered=format == "numbered-heads")
    if text and is_own:
        data = own_lines(parts, text, shares)
        return _header(parts, text, data) + data
    if format != "conllu":
        raise InputError(
            f"cannot write {parts.format} as {format}; "
            "a corpus converts to conllu, heads or numbered-heads"
        )
    # CoNLL-X, 2008 and 2009 spell lemmas and features in their own ways.
    is_older = parts.format in LAYOUTS and parts.format != "corenlp"
    return as_conllu(parts, ("form",) if is_older else CONLLU_COLUMNS, shares)


def own_lines(parts: Parts, text: Text, shares: Float64 | None = None) -> bytes:
    """The lines that were read, with the parse as it is now."""
    if shares is None and not parts.is_edited and parts.heads.min(initial=0) >= 0:
        return b"".join(text.chunks)
    return edit(
        text.chunks,
        text.layout,
        {"head": parts.heads, "deprel": parts.labels},
        {CONFIDENCE: _thousandths(shares)} if text.layout.misc >= 0 else {},
        spares_unchanged=shares is None and not parts.is_voted,
    )


def as_conllu(parts: Parts, names: tuple[str, ...], shares: Float64 | None = None) -> bytes:
    """New CoNLL-U lines with the parse and these columns. If they hold no tags, UPOS gets `pos`."""
    _refuse_empty_sentences(parts, "conllu")
    fields: dict[str, Column | Int32 | None] = {"head": parts.heads, "deprel": parts.labels}
    if parts.text:
        columns = zip(names, parts.text.columns(names), strict=True)
        fields |= {name: column for name, column in columns if column}
    if "xpos" not in fields:
        fields.setdefault("upos", parts.pos)
    data = edit((blank_lines(parts.offsets, len(CONLLU.columns)),), CONLLU, fields)
    if shares is None and not (parts.is_edited and "misc" in fields):
        return data
    return edit((data,), CONLLU, {}, {CONFIDENCE: _thousandths(shares)})


def _header(parts: Parts, text: Text, data: bytes) -> bytes:
    """CoNLL-U Plus cannot be read without its header, which only its first sentence holds."""
    if text.layout.header is None or parts.continues or not data:
        return b""
    if data.find(b"global.columns", 0, data.find(b"\n\n")) >= 0:
        return b""
    return f"# global.columns = {text.layout.header}\n".encode()


@cache
def _thousandths_spelled() -> tuple[str, ...]:
    return tuple(f"{count / 1000:.3f}" for count in range(1001))


def _thousandths(shares: Float64 | None) -> Column | None:
    if shares is None:
        return None
    codes = np.nan_to_num(1000 * shares + 0.5, copy=False, nan=-1).astype(np.int32)
    return Column(codes, _thousandths_spelled())


def _head_list(parts: Parts, *, numbered: bool) -> bytes:
    numbers = None
    if not numbered:
        _refuse_empty_sentences(parts, "heads")
    elif (numbers := parts.numbers) is None:
        numbers = np.arange(len(parts.lengths), dtype=np.int64)
    separator = parts.list_layout.separator if parts.list_layout else " "
    return head_list(parts.heads, parts.offsets, numbers, ord(separator))


def _refuse_empty_sentences(parts: Parts, format: str) -> None:
    empty = np.flatnonzero(parts.lengths == 0)
    if len(empty):
        raise InputError(
            f"sentence {empty[0] + 1} has no words, which {format} cannot hold; "
            "write numbered-heads instead"
        )
