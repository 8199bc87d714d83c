from typing import Any

def marginals(
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> Any: ...
def log_partition(
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    threads: int = 1,
) -> Any: ...
