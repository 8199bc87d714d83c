"""Values and users' text, made fit for a report or a picture."""

import math
import unicodedata
from collections.abc import Mapping
from typing import Any

# Controls, format characters (which can reverse a line), surrogates and line separators.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in Indic scripts


def escaped(text: str) -> str:
    """With whatever would move the cursor or break the line spelled out."""
    if text.isprintable():
        return text
    return "".join(
        ascii(each)[1:-1]
        if unicodedata.category(each) in _UNSAFE and each not in _JOINERS
        else each
        for each in text
    )


def for_json(value: Any) -> Any:
    """As dictionaries, lists and Python's numbers, with None for NaN."""
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, Mapping):
        return {for_json(key): for_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
