from typing import Any, TypedDict

from .arrays import Flags, Int32, Int64
from .formats.layouts import Layout

_Data = bytes | memoryview
_Words = tuple[Int64, Int64, Flags, Int32]

class Scanned(TypedDict):
    n_bytes: int
    n_lines: int
    faults: list[tuple[int, str | None]]
    heads: Int32

class ScannedHeads(Scanned):
    sentences: Int64  # each one's length, number and line

class ScannedColumns(Scanned):
    data: memoryview
    labels: Int32
    label_names: tuple[str, ...]
    pos: Int32
    pos_names: tuple[str, ...]
    lines: Int64
    edges: Int64
    multiword: Flags
    offsets: Int64
    data_bounds: Int64
    characters: bytes

class OverlapError(Exception): ...

def scan_columns(
    data: _Data,
    layout: Layout,
    *,
    lines_before: int = 0,
    final: bool = True,
    drops_heads: bool = True,
    lenient: bool = False,
    is_quoted: bool = False,
    label_names: tuple[str, ...] = (),
    pos_names: tuple[str, ...] | None = (),
) -> ScannedColumns: ...
def scan_heads(
    data: _Data,
    *,
    numbered: bool,
    lines_before: int = 0,
    drops_heads: bool = True,
    lenient: bool = False,
) -> ScannedHeads: ...

class FieldReader:
    def __init__(self, n_columns: int) -> None: ...
    def read_and_list(
        self,
        data: bytes,
        layout: Layout,
        columns: list[tuple[int, int, bool] | None],
        multiword: Flags,
        watched: list[int],
    ) -> tuple[list[Int32 | None], list[tuple[bytes, Int64, Int64]]]: ...
    def code(self, column: int, lines: bytes) -> Int32: ...
    def values(self, column: int) -> bytes: ...

def read_fields(
    chunks: tuple[_Data, ...],
    layout: Layout,
    columns: list[tuple[int, int, bool]],
    multiword: Flags,
) -> list[tuple[Int32, tuple[str, ...]]]: ...
def read_comments(
    chunks: tuple[_Data, ...], layout: Layout, key: bytes
) -> tuple[Int32, tuple[str, ...]]: ...
def edit_lines(
    chunks: tuple[_Data, ...],
    layout: Layout,
    fields: list[tuple[Any, ...]],
    attributes: list[tuple[Any, ...]],
    comments: list[tuple[Any, ...]],
    spares_unchanged: bool = False,
) -> bytes: ...
def blank_lines(offsets: Int64, n_columns: int) -> bytes: ...
def head_list(heads: Int32, offsets: Int64, numbers: Int64 | None, separator: int) -> bytes: ...
def gather(data: _Data, starts: Int64, stops: Int64) -> bytes: ...
def recode(
    codes: Int32,
    table: Int32,
    partners: Int64 | None = None,
    heads: Int32 | None = None,
    out: Int32 | None = None,
) -> Int32: ...
def pair_words(
    our_words: _Words,
    their_words: _Words,
    pieces: Int64,
    places: Int64 | None = None,
    their_offsets: Int64 | None = None,
) -> Int64: ...
def carry_heads(
    partners: Int64, offsets: Int64, their_heads: Int32, their_offsets: Int64
) -> Int32: ...
def common_prefix(ours: bytes, our_start: int, theirs: bytes, their_start: int) -> int: ...
def number_lines(data: bytes) -> Int32: ...
def equal_pieces(
    our_text: bytes, our_marks: Flags, their_text: bytes, their_marks: Flags, most: int
) -> Int32: ...
def heaviest_chain(pieces: Int32, by_end: Int64, our_marks: Flags, their_marks: Flags) -> Int64: ...
