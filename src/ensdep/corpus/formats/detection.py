"""Tells a file's layout from its first lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..._decoders._core import NON_PROJECTIVE, tree_faults
from ...errors import warn
from .._text import scan_heads
from ..arrays import bounds
from .layouts import (
    ANY,
    CONLLU,
    LAYOUTS,
    LIST_FORMATS,
    UPOS_TAGS,
    Layout,
    ListLayout,
    ReadOptions,
    named_layout,
)
from .line_errors import LineError

_N_LINES = 64  # that detection looks at
_BLANK = b' \t\r\v\f"'
_ID = re.compile(rb"\d+([-.]\d+)?")
_NUMBER = re.compile(rb"\d+(\.0*)?")
_HEAD = re.compile(rb"-?\d+|[-_]?")
_HEAD_LIST = re.compile(rb"[-\d_ \t,;.\[\]]+")
_COMMENT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \r]*#", re.MULTILINE)
_MARKUP = re.compile(rb"<[^\t]+>|```[^\t]*")
# Blank lines and comments, of which there may be millions, are passed over within one match.
_NEXT_LINE = re.compile(rb"\s*(?:#(?![^\S\n]*global\.columns).*\s*){0,1024}(.*)")
_HEADER = re.compile(rb"#\s*global\.columns\s*=(.*)")
# A spreadsheet pads blank lines with tabs, and quotes comments, quotation marks or every field.
_SPREADSHEET = (
    re.compile(rb"\n\t+\r?\n"),
    re.compile(rb'"#(?<![^\n\xbf]"#)[^\t\n]*"\t*\r?\n'),
    re.compile(rb'\t"(?:"""\t.*|_")\r\n'),
)
_DESCRIBE = "describe the layout with `columns=`, as in id,form,_,xpos,_,head,deprel"


@dataclass(frozen=True)
class Opening:
    """The start of a file, which its format is found from."""

    lines: dict[int, bytes]
    """Those that are neither blank, comments nor markup, by line number."""
    has_comments: bool
    header: tuple[int, str] | None
    """The line and the names of a CoNLL-U Plus header."""
    is_quoted: bool
    """Whether a spreadsheet saved the file, so that a field may be in quotation marks."""

    @property
    def is_full(self) -> bool:
        return len(self.lines) == _N_LINES


def opening_of(data: bytes) -> Opening:
    lines: dict[int, bytes] = {}
    number, counted, header = 1, 0, None
    for match in _NEXT_LINE.finditer(data):
        if not match[1]:
            break
        start = data.rfind(b"\n", 0, match.start(1)) + 1
        number += data.count(b"\n", counted, start)
        counted = start
        line = data[start : match.end()].removeprefix(b"\xef\xbb\xbf").strip(b" \r")
        if line[:1] == b"#" or line[:2] == b'"#':
            if header is None and (names := _HEADER.match(line)):
                header = number, names[1].decode("utf-8", "replace")
        elif line.strip(_BLANK) and not (line[0] in b"<`" and _MARKUP.fullmatch(line.rstrip())):
            lines[number] = line
            if len(lines) == _N_LINES:
                break
    end = counted if len(lines) == _N_LINES else len(data)
    mark = data.find(b"#", 0, end)
    comment = mark >= 0 and _COMMENT.search(data, data.rfind(b"\n", 0, mark) + 1, end)
    is_quoted = any(sign.search(data, 0, end) for sign in _SPREADSHEET)
    return Opening(lines, bool(comment), header, is_quoted)


def _mostly(flags: Iterable[object]) -> bool:
    listed = list(map(bool, flags))
    return 2 * sum(listed) > len(listed)


class _Rows:
    """The opening lines as rows of fields."""

    def __init__(self, lines: dict[int, bytes]) -> None:
        self._numeric: dict[int, bool] = {}
        self.first_line = next(iter(lines))
        self.rows = [
            list(map(bytes.strip, line.split(b"\t"))) if b"\t" in line else line.split()
            for line in (each.replace(b'"', b"") for each in lines.values())
        ]
        self.words = [row for row in self.rows if row[0].isdigit()] or self.rows
        self.width = sorted(map(len, self.words))[len(self.words) // 2]

    def column(self, index: int) -> list[bytes]:
        return [row[index] if index < len(row) else b"" for row in self.words]

    def is_numeric(self, index: int) -> bool:
        if index not in self._numeric:
            self._numeric[index] = _mostly(map(_NUMBER.fullmatch, self.column(index)))
        return self._numeric[index]

    def fits(self, layout: Layout) -> bool:
        """Whether the layout finds numbers in ID and HEAD."""
        return _mostly(
            len(row) >= layout.min_columns
            and _NUMBER.fullmatch(row[layout.head])
            and (layout.id < 0 or row[layout.id].isdigit())
            for row in self.rows
        )


def detect(opening: Opening, options: ReadOptions, name: str) -> Layout | ListLayout:
    """The layout of a file that begins so."""
    lines, format = opening.lines, options.format
    if opening.header and (layout := _by_header(*opening.header, lines)):
        return layout
    if not lines:
        return LAYOUTS.get(format or "conllu") or ListLayout(str(format))
    if format is None and _is_head_list(lines):
        format = _list_format(lines)
    if format in LIST_FORMATS:
        gap = re.search(rb"\w *([ \t,;])", b"\n".join(line.strip() for line in lines.values()))
        return ListLayout(format, gap[1].decode() if gap else " ")
    table, described = _Rows(lines), options.layout
    if described and table.fits(described) and not _is_other_than(described, table):
        return _described(described, table)
    if format is None:
        try:
            _require_ids(table, lines[table.first_line], options.lenient)
            format = _column_format(table, name, opening.has_comments)
        except LineError:
            if described is None or not _mostly(len(row) > described.head for row in table.rows):
                raise
            return _described(described, table)
    return _sized(LAYOUTS[format], table)


def _is_other_than(described: Layout, table: _Rows) -> bool:
    """Whether the root's label or the UPOS tags stand where CoNLL-U has them, and not as described.

    A layout with its head in the seventh column finds numbers in CoNLL-U too.
    """
    if table.width != len(CONLLU.columns) or described.head != CONLLU.head:
        return False
    is_root = [head == b"0" for head in table.column(CONLLU.head)]

    def has_labels(index: int) -> bool:
        return _mostly(each.lower() == b"root" for each in compress(table.column(index), is_root))

    def has_tags(index: int) -> bool:
        return _mostly(each.decode("utf-8", "replace") in UPOS_TAGS for each in table.column(index))

    return any(
        described.index(name) >= 0 and has(CONLLU.index(name)) and not has(described.index(name))
        for name, has in (("deprel", has_labels), ("upos", has_tags))
    )


def require_one_header(data: memoryview, layout: Layout, n_lines: int) -> None:
    """Files of CoNLL-U Plus that were joined must agree in their columns."""
    for match in _HEADER.finditer(data):
        names = match[1].decode("utf-8", "replace").lower().split()
        opens_line = match.start() == 0 or data[match.start() - 1] == ord("\n")
        if opens_line and match.end() < len(data) and tuple(names) != layout.columns:
            line = n_lines + bytes(data[: match.start()]).count(b"\n") + 1
            cause = "this CoNLL-U Plus header differs from the first; split the file here"
            raise LineError(line, cause, None)


def _by_header(number: int, names: str, lines: dict[int, bytes]) -> Layout | None:
    """The layout of CoNLL-U Plus; None if it is that of plain CoNLL-U."""
    columns = tuple(names.lower().split())
    if columns == CONLLU.columns:
        return None
    try:
        layout = named_layout(
            "conllu" if columns[:10] == CONLLU.columns else "conllu-plus", columns
        )
    except ValueError as error:
        raise LineError(number, f"CoNLL-U Plus header {error}", None) from None
    if lines and _mostly(len(row) > len(columns) and row[-1] for row in _Rows(lines).rows):
        cause = f"CoNLL-U Plus header names {len(columns)} columns, but the lines have more"
        raise LineError(number, cause, None)
    return replace(layout, header=" ".join(names.split()))


def _described(layout: Layout, table: _Rows) -> Layout:
    return _with_further_columns(layout, table) if _is_wider(layout, table) else layout


def _is_wider(layout: Layout, table: _Rows) -> bool:
    limit = layout.max_columns
    return table.width > limit and _mostly(any(row[limit:]) for row in table.words)


def _with_further_columns(layout: Layout, table: _Rows) -> Layout:
    """Their number may vary, as where there is one for each predicate."""
    is_even = _mostly(len(row) == table.width for row in table.words)
    further = (f"column{index + 1}" for index in range(len(layout.columns), table.width))
    return replace(
        layout,
        columns=(*layout.columns, *further),
        min_columns=len(layout.columns),
        max_columns=ANY,
        padded_columns=min(map(len, table.words)) if is_even else layout.padded_columns,
    )


def _sized(layout: Layout, table: _Rows) -> Layout:
    if layout.max_columns == ANY:
        return layout
    if _is_wider(layout, table):
        return _with_further_columns(layout, table)
    # Holding every line to the usual width catches a lost column, or a file cut in mid-line.
    width = min(max(table.width, layout.label + 1), layout.max_columns)
    return replace(layout, min_columns=width)


def _require_ids(table: _Rows, first: bytes, lenient: bool) -> None:
    rows = table.rows
    if _ID.fullmatch(rows[0][0]):
        return
    has_ids = _mostly(_ID.fullmatch(row[0]) for row in rows)
    if has_ids and lenient:
        return
    found = f"{first[:40].decode('utf-8', 'replace')!r}"
    cause = f"expected a CoNLL word line or a list of heads, found {found}"
    if has_ids:
        raise LineError(table.first_line, cause)
    if min(first) < ord("\t"):
        cause = "expected text, found other data; unpack a zip archive, or save a sheet as text"
    elif _mostly(len(row) == 1 and max(map(row[0].count, b",;")) > 2 for row in rows):
        cause = "expected tabs between the columns; save the sheet as tab-delimited text, not CSV"
    elif any(
        all(map(bytes.isdigit, row)) and len({len(each) for each in rows[: last + 1]}) == 1
        for last, row in enumerate(rows[2:4], 2)
    ):
        cause = "this is MSTParser's layout, with one row per column; convert it to CoNLL-X"
    else:
        cause += f"; {_DESCRIBE}"
    raise LineError(table.first_line, cause, None)


def _column_format(table: _Rows, name: str, has_comments: bool) -> str:
    words, column, numeric = table.words, table.column, table.is_numeric
    if not numeric(6) and _mostly(len(row) >= 10 for row in words):
        if not _mostly(map(_HEAD.fullmatch, column(9))):
            if numeric(8) or (table.width > 10 and _mostly(map(_HEAD.fullmatch, column(8)))):
                return "conll08"
        elif _mostly(len(row) >= 12 and any(row[10:]) for row in words):
            if numeric(9) and not numeric(8):
                return "conll09-predicted"
            if numeric(9) and column(8) != column(9):
                warn(
                    f"{name} has different parses in HEAD and PHEAD; reading HEAD. Set "
                    "`format=` to conll09 or conll09-predicted to choose"
                )
            return "conll09"
    if not numeric(6):
        if numeric(5) and _mostly(len(row) >= 7 and not any(row[7:]) for row in words):
            return "corenlp"
        has_heads_elsewhere = any(
            numeric(index) and b"0" in column(index) for index in range(2, min(table.width, 64))
        )
        if has_heads_elsewhere or not _mostly(
            _HEAD.fullmatch(field) or _NUMBER.fullmatch(field) for field in column(6)
        ):
            cause = f"these {table.width} columns have no HEAD where a known layout has it"
            raise LineError(table.first_line, f"{cause}; {_DESCRIBE}", None)
    if table.width < 8:
        raise LineError(
            table.first_line, f"no known layout has {table.width} columns; {_DESCRIBE}", None
        )
    if numeric(8) or (table.width == 8 and _mostly(len(row) == 8 for row in words)):
        return "conllx"
    has_other_lines = has_comments or len(words) < len(table.rows)
    if has_other_lines or b":" in b"".join(column(8)) or b"=" in b"".join(column(9)):
        return "conllu"
    tags = [field.decode("utf-8", "replace") for field in column(3)]
    return "conllu" if _mostly(tag in UPOS_TAGS or tag in "_" for tag in tags) else "conllx"


def _is_head_list(lines: dict[int, bytes]) -> bool:
    numeric = list(filter(_HEAD_LIST.fullmatch, lines.values()))
    # CoNLL lines without words, tags or labels have no letters either, but many blanks.
    blanks = sum(line.count(b"_") >= 4 and len(line.split()) in (8, 10) for line in numeric)
    return 2 * (len(numeric) - blanks) > len(lines)


def _list_format(lines: dict[int, bytes]) -> str:
    """Whether the lines of a head list begin with a sentence number."""
    if next(iter(lines.values())).startswith(b"["):
        return "heads"
    data = b"\n".join([*lines.values(), b""])
    try:
        numbers = scan_heads(data, numbered=True)["sentences"][1::3]
        trees = [_count_trees(data, numbered) for numbered in (False, True)]
    except LineError:
        # Any fault but a missing number comes up again, with its true line, in reading.
        firsts = [re.split(rb"[ \t,;]", line.strip())[0] for line in lines.values()]
        counts = sum(first in (b"%d" % i, b"%d" % (i + 1)) for i, first in enumerate(firsts))
        return LIST_FORMATS[2 * counts > len(firsts)]
    steps = np.diff(numbers)
    # Read as a head, the number 1 would make the first word its own head.
    if len(steps) and (steps == 1).all() and (numbers[0] <= 1 or len(steps) >= 8):
        return "numbered-heads"
    rising = (steps > 0).all()
    if trees[1] > trees[0]:
        if rising or 2 * (steps == 1).sum() > len(steps) or trees == [0, len(numbers)]:
            return "numbered-heads"
        if (steps == 0).any():
            return "heads"
    elif trees[0] > trees[1] or not rising or (trees[0] and numbers[0] > 1):
        return "heads"
    raise LineError(
        next(iter(lines)),
        "cannot tell whether each line begins with a sentence number; "
        "set `format=` to heads or numbered-heads",
        None,
    )


def _count_trees(data: bytes, numbered: bool) -> int:
    scanned = scan_heads(data, numbered=numbered)
    lengths = scanned["sentences"][::3]
    faults = tree_faults(scanned["heads"], bounds(lengths))
    return int((((faults | NON_PROJECTIVE) == NON_PROJECTIVE) & (lengths > 0)).sum())
