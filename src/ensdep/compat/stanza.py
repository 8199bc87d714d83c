"""stanza's decoder."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import mst
from ._patching import Function, Host

__all__ = ["chuliu_edmonds_one_root"]


def chuliu_edmonds_one_root(scores: NDArray[Any]) -> NDArray[np.int64]:
    """The best tree with one root, as int64 heads with 0 at position 0.

    >>> chuliu_edmonds_one_root(np.array([[0, 0, 0], [5, 0, 1], [4, 2, 0]])).tolist()
    [0, 0, 1]
    """
    heads: NDArray[np.int64] = mst(scores)
    return heads


_HOST = Host(
    "stanza",
    tested=("1.2.3", "1.15.1"),
    # The call moved from `trainer` to `model`, and `head_constraints` makes a second one.
    imports=("stanza.models.depparse.trainer",),
    targets=(
        Function(
            "stanza.models.common.chuliu_edmonds",
            "chuliu_edmonds_one_root",
            chuliu_edmonds_one_root,
            caller="stanza.models.depparse",
        ),
    ),
)
