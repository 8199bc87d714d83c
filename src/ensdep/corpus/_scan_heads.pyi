from typing import TypedDict

from .arrays import Int32, Int64

class ScannedHeads(TypedDict):
    n_lines: int
    heads: Int32
    lengths: Int64
    numbers: Int64
    lines: Int64

def scan_heads(
    data: bytes,
    *,
    numbered: bool,
    lines_before: int = ...,
    lenient: bool = ...,
    max_line: int = ...,
) -> ScannedHeads: ...
