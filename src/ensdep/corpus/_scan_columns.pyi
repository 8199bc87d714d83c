from typing import TypedDict

from .arrays import Flags, Int32, Int64
from .formats import Layout

class ScannedColumns(TypedDict):
    n_bytes: int
    n_lines: int
    heads: Int32
    labels: Int32
    label_names: list[str]
    pos: Int32
    pos_names: list[str]
    lines: Int64
    widths: Int32
    multiword: Flags
    lengths: Int64
    sizes: Int64
    characters: bytes
    data: bytes

def scan_columns(
    data: bytes,
    layout: Layout,
    *,
    lines_before: int = ...,
    final: bool = ...,
    lenient: bool = ...,
    max_line: int = ...,
) -> ScannedColumns: ...
