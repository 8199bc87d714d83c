"""Checks of the two commonest kinds of option: one of a few names, and a whole number."""

from collections.abc import Sequence

import numpy as np

from .errors import InputError


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} is {value!r}; expected one of {', '.join(choices)}")


def check_whole(name: str, value: object, lowest: int, highest: int | None = None) -> None:
    is_whole = isinstance(value, (int, np.integer)) and not isinstance(value, bool)
    if not (is_whole and lowest <= value <= (highest or value)):  # type: ignore[operator]
        span = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest:,}"
        raise InputError(f"{name}: expected a whole number {span}, found {value!r}")
