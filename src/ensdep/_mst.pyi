from typing import Any

def mst(
    scores: Any,
    lengths: Any = None,
    *,
    single_root: bool = True,
    fixed: Any = None,
    threads: int = 1,
) -> Any: ...
