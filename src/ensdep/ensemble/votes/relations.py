"""The labels that have a meaning of their own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...metrics.universal import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_label

RESERVED = ("root", "dep", "ROOT", "DEP")
"""The root word's label and the one for an unknown relation, in their two spellings."""

UNIVERSAL = (CONTENT_RELATIONS | FUNCTION_RELATIONS | {"punct"}) - {"root"}
"""The relations of UD version 2, apart from ``root``."""


class LabelSet(NamedTuple):
    """The labels that a vote may give."""

    names: tuple[str, ...]
    """The parsers' labels, then any reserved ones that they lack."""
    reserved: tuple[int, ...]
    """The codes of the pairs of `RESERVED` that are in use, filled up with -1."""
    universal: NDArray[np.uint8]


def label_set(given: Sequence[str], format: str) -> LabelSet:
    """UD's rules hold in CoNLL-U alone: other formats use its relations' names in other ways."""
    is_ud = format in ("conllu", "conllu-plus")
    universal = [is_ud and universal_label(name) in UNIVERSAL for name in given]
    lower = "root" in given or (any(universal) and "ROOT" not in given)
    used = [*RESERVED[:2] * lower, *RESERVED[2:] * ("ROOT" in given)]
    names = (*given, *(name for name in used if name not in given))
    # The first two codes also serve a sentence of UD relations that has no root label.
    reserved = (*map(names.index, used), -1, -1, -1, -1)[:4]
    return LabelSet(names, reserved, np.array(universal, np.uint8))
