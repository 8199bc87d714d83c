"""Makes corpora from other corpora: with new columns, attributes or comments, or end to end."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from . import checks
from ._text import scan_columns
from .arrays import Int32, frozen
from .columns import Column, join_columns, label_column
from .formats.layouts import CONLLU, Layout
from .formats.writing import CONLLU_COLUMNS, as_conllu, own_lines
from .parts import Parts
from .text import Text, edit


def with_columns(parts: Parts, given: Mapping[str, Any]) -> Parts:
    parts, text = _with_lines(parts)
    fields, comments = {}, {}
    for name, values in given.items():
        if name.lower() in text.column_names:
            fields[name.lower()] = checks.column(values, parts.offsets, name)
        elif name == "sent_id":
            comments[name] = _per_sentence(parts, values, name)
        elif name.lower() in ("head", "deprel"):
            raise InputError(f"{name} is part of the parse; change it with with_parse")
        else:
            known = ", ".join(text.column_names)
            raise InputError(f"{parts.format} has no column {name!r}; it has {known} and sent_id")
    edited = _rescanned(parts, text.layout, edit(text.chunks, text.layout, fields, {}, comments))
    has_new_tags = set(map(text.layout.index, fields)) & set(text.layout.pos)
    return edited if has_new_tags else replace(edited, pos=parts.pos)


def with_vote(
    parts: Parts,
    heads: Int32,
    labels: ArrayLike | None,
    label_names: Sequence[str] | None,
    confidence: ArrayLike | None,
) -> Parts:
    """Takes the heads over without a check or a copy."""
    column, n_words = None, len(parts.heads)
    if labels is not None:
        own = parts.labels.names if parts.labels else ()
        names = own if label_names is None else label_names
        column = label_column(checks.label_codes(labels, names, n_words), names)
    return replace(
        parts,
        heads=frozen(heads),
        labels=column,
        confidence=None if confidence is None else checks.shares(confidence, n_words),
        name=None,
        origin=None,
        is_edited=True,
        is_voted=True,
    )


def with_misc(parts: Parts, given: Mapping[str, Any]) -> Parts:
    parts, text = _with_lines(parts)
    if text.layout.misc < 0:
        raise InputError(f"{parts.format} has no MISC column")
    attributes = {}
    for key, values in given.items():
        if values is None:
            values = Column(np.full(len(parts.heads), -1, np.int32), ())
        attributes[_checked_key(key)] = column = checks.column(values, parts.offsets, key)
        if "|" in "".join(column.names):
            raise InputError(f"{key}: a value in MISC cannot hold '|'")
    data = edit(text.chunks, text.layout, {}, attributes)
    return replace(_rescanned(parts, text.layout, data), pos=parts.pos)


def with_comments(parts: Parts, given: Mapping[str, Any]) -> Parts:
    parts, text = _with_lines(parts)
    comments = {
        _checked_key(key): None if values is None else _per_sentence(parts, values, key)
        for key, values in given.items()
    }
    data = edit(text.chunks, text.layout, {}, {}, comments)
    return replace(_rescanned(parts, text.layout, data), pos=parts.pos)


def normalized(parts: Parts, form: Literal["NFC", "NFD"] = "NFC") -> Parts:
    """With composed or decomposed accents. The same object if its words have them so."""
    if not parts.text or unicodedata.is_normalized(form, parts.text.characters.decode()):
        return parts
    data = unicodedata.normalize(form, parts.text.data.decode()).encode()
    return replace(_rescanned(parts, parts.text.layout, data), pos=parts.pos)


def part_of_sentence(parts: Parts, first: int, stop: int) -> Parts:
    """Some whole tokens of a corpus of one sentence. An arc that leaves them loses its head."""
    parts, text = _with_lines(parts if parts.format == "conllu" else _as_conllu(parts))
    lines = []
    for line in text.data.decode().split("\n")[:-2]:
        fields = line.split("\t")
        if line.startswith("#"):
            lines += [line] * (first == 0 and not re.match(r"# *text *=", line))
        elif "." not in fields[0] and first < int(fields[0].partition("-")[0]) <= stop:
            fields[0] = "-".join(str(int(each) - first) for each in fields[0].split("-"))
            fields[6], fields[8] = "_" if "-" in fields[0] else "0", "_"
            lines.append("\t".join(fields))
    data = "\n".join([*lines, "\n"]).encode()
    part = Parts.from_columns(text.layout, scan_columns(data, text.layout))
    heads = parts.heads[first:stop]
    heads = np.where((heads > first) & (heads <= stop), heads - first, np.where(heads, -1, 0))
    lines_in_file = None if parts.lines is None else parts.lines[first:stop]
    part = replace(part, heads=heads.astype(np.int32), name=parts.name, lines=lines_in_file)
    return _with_lines(replace(part, is_edited=True))[0]


def _checked_key(key: str) -> str:
    if not re.fullmatch(r"[\w.:\[\]-]+( [\w.:-]+)*", key):
        raise InputError(f"expected a key of letters, digits and _.:-, found {key!r:.60}")
    return key


def _per_sentence(parts: Parts, values: Any, what: str) -> Column:
    return checks.column(values, np.arange(len(parts.offsets), dtype=np.int64), what, "sentence")


def _with_lines(parts: Parts) -> tuple[Parts, Text]:
    """The corpus with its present parse in its lines, which are CoNLL-U if it had none."""
    if parts.text is None:
        parts = _as_conllu(parts)
    elif parts.is_edited:
        written = _rescanned(parts, parts.text.layout, own_lines(parts, parts.text))
        parts = replace(written, pos=parts.pos, is_edited=False, is_voted=False)
    assert parts.text
    return parts, parts.text


def _as_conllu(parts: Parts) -> Parts:
    converted = _rescanned(parts, CONLLU, as_conllu(parts, CONLLU_COLUMNS))
    return replace(
        converted, pos=parts.pos, list_layout=None, numbers=None, is_edited=False, is_voted=False
    )


def _rescanned(parts: Parts, layout: Layout, data: bytes) -> Parts:
    scanned = Parts.from_columns(layout, scan_columns(data, layout))
    if not np.array_equal(scanned.offsets, parts.offsets):
        raise InputError(f"these values would be read as other lines in {layout.name}")
    return replace(parts, text=scanned.text, pos=scanned.pos, origin=None)


def concatenate(pieces: Sequence[Parts]) -> Parts:
    """Corpora end to end: in their layout if they share one, and else in CoNLL-U."""
    names = {piece.name for piece in pieces}
    is_lenient = any(piece.is_lenient for piece in pieces)
    pieces = [piece for piece in pieces if len(piece.lengths)] or pieces[:1]
    if any(piece.text for piece in pieces):
        layout = _shared_layout(pieces)
        if layout is None:
            pieces = [piece if piece.format == "conllu" else _as_conllu(piece) for piece in pieces]
            pieces = [_with_lines(piece)[0] for piece in pieces]
            layout = _shared_layout(pieces) or _widest([CONLLU, *_layouts(pieces)])
        if len({(piece.is_edited, piece.is_voted) for piece in pieces}) > 1:
            pieces = [_with_lines(piece)[0] for piece in pieces]
        pieces = [replace(p, text=p.text and replace(p.text, layout=layout)) for p in pieces]
    if any(piece.confidence is not None for piece in pieces):
        pieces = [
            replace(p, confidence=np.full(len(p.heads), np.nan) if p.shares is None else p.shares)
            for p in pieces
        ]
    return replace(
        Parts.join(pieces),
        name=pieces[0].name if len(names) == 1 else None,
        files=_files(pieces) if len(names) > 1 or any(p.files for p in pieces) else None,
        is_lenient=is_lenient,
        unreadable=(),
        continues=False,
    )


def _layouts(pieces: Sequence[Parts]) -> list[Layout]:
    return list(dict.fromkeys(piece.text.layout for piece in pieces if piece.text))


def _shared_layout(pieces: Sequence[Parts]) -> Layout | None:
    layouts = _layouts(pieces)
    if not all(piece.text for piece in pieces):
        return None
    shapes = {(layout.name, tuple(layout.indices.items())) for layout in layouts}
    return _widest(layouts) if len(shapes) == 1 else None


def _widest(layouts: list[Layout]) -> Layout:
    """The first layout, loosened to take the lines of all."""
    return replace(
        layouts[0],
        min_columns=min(layout.min_columns for layout in layouts),
        max_columns=max(layout.max_columns for layout in layouts),
        padded_columns=min(layout.padded_columns for layout in layouts),
    )


def _files(pieces: Sequence[Parts]) -> Column | None:
    sizes = [len(piece.lengths) for piece in pieces]
    columns = [
        piece.files or Column(np.zeros(size, np.int32), (piece.name or f"part {number}",))
        for number, (piece, size) in enumerate(zip(pieces, sizes, strict=True), 1)
    ]
    return join_columns(columns, sizes, blank_is_name=True)
