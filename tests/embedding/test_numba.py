"""The numba recipe of docs/embedding.md, as it is written there."""

import re
from pathlib import Path

import numpy as np
import pytest

import ensdep


def test_the_recipe_gives_the_trees_of_mst():
    pytest.importorskip("numba", reason="numba is not installed")
    guide = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"## numba\n.*?```python\n(.*?)```", guide, re.DOTALL)[1], names)
    scores = np.random.default_rng(0).standard_normal((20, 13, 13), np.float32)
    np.testing.assert_array_equal(names["decode"](scores), ensdep.mst(scores))
    scores[7, 1, 2] = np.nan
    with pytest.raises(ValueError, match="no tree, or a bad score"):
        names["decode"](scores)
