from .arrays import Float64, Int32, Int64

def replace_parse(
    data: bytes,
    head_column: int,
    label_column: int,
    heads: Int32,
    labels: Int32 | None,
    label_names: list[bytes],
    confidence: Float64 | None,
) -> bytes: ...
def bare_conllu(
    lengths: Int64,
    forms: Int32 | None,
    form_names: list[bytes],
    pos: Int32 | None,
    pos_names: list[bytes],
) -> bytes: ...
def head_list(heads: Int32, lengths: Int64, numbers: Int64 | None, separator: int) -> bytes: ...
def gather(data: bytes, starts: Int64, stops: Int64) -> bytes: ...
