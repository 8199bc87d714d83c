from typing import Any

def kbest(
    scores: Any, k: int, *, projective: bool, single_root: bool = True
) -> tuple[Any, Any]: ...
