"""The options that every way of voting shares, and the checks of what callers give."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._decoders.tensors import as_array
from ..._options import check_choice
from ...corpus.checks import first_outside
from ...corpus.inputs import check_parser_count
from ...errors import InputError
from ...limits import MAX_WORDS

DECODERS = ("auto", "eisner", "mst", "dpst", "attardi", "word")
TIES = ("leftmost", "parser")
VOTES = ("heads", "pairs")


def check_options(decoder: str, votes: str, ties: str) -> None:
    check_choice("decoder", decoder, DECODERS)
    check_choice("votes", votes, VOTES)
    check_choice("ties", ties, TIES)
    if decoder == "dpst" and votes == "pairs":
        raise InputError(
            "the dpst decoder counts phrases, which have no labels to pair with: "
            "vote on heads, or choose another decoder"
        )


def check_weights(weights: ArrayLike | None, names: Sequence[str]) -> NDArray[np.float64] | None:
    """One finite, non-negative weight for each named parser; None if all are equal."""
    if weights is None:
        return None
    try:
        given = as_array(weights, "weights")
        # Objects may be Fractions or Decimals; text and complex numbers would convert silently.
        values = given.astype(np.float64) if given.dtype.kind in "biufO" else None
    except (TypeError, ValueError, OverflowError):
        values = None
    if values is None or values.ndim != 1:
        raise InputError(f"weights must be a list of {len(names)} real numbers, one per parser")
    if len(values) != len(names):
        raise InputError(f"got {len(values)} weights for {len(names)} parsers; expected one each")
    least, most = values.min(), values.max()
    if not 0 <= least <= most < np.inf:
        bad = int(np.argmin(np.isfinite(values) & (values >= 0)))
        raise InputError(
            f"weight {bad + 1} ({names[bad]}) is {values[bad]}; expected a finite number, 0 or more"
        )
    if most == 0:
        raise InputError("all weights are 0; at least one must be positive")
    return None if least == most else values


def check_lengths(lengths: NDArray[Any]) -> None:
    """Refuse a sentence that is too long to decode."""
    if lengths.max(initial=0) > MAX_WORDS:
        sentence = int((lengths > MAX_WORDS).argmax())
        raise InputError(
            f"sentence {sentence + 1} has {lengths[sentence]:,} words; the limit is {MAX_WORDS:,}"
        )


def as_head_columns(heads: ArrayLike) -> NDArray[Any]:
    """The HEAD columns that several parsers gave one sentence, as (parsers, words)."""
    expected = "heads must be (parsers, words): one HEAD column per parser, all of one length"
    try:
        given = as_array(heads, "heads")
    except InputError as error:
        raise InputError(f"{expected}; {error}") from None
    if given.ndim != 2 or given.dtype.kind not in "iuf":
        raise InputError(f"{expected}; found {given.dtype} of shape {given.shape}")
    check_parser_count(len(given))
    if given.shape[1] > MAX_WORDS:
        raise InputError(f"the sentence has {given.shape[1]:,} words; the limit is {MAX_WORDS:,}")
    return given


def check_head_columns(heads: ArrayLike) -> NDArray[np.int32]:
    """As `as_head_columns`, with every value checked."""
    given = as_head_columns(heads)
    n_words = given.shape[1]
    return _within(given, n_words, f"a head from 0 to {n_words}, or -1 to abstain")


def check_label_columns(labels: Any, shape: tuple[int, int]) -> NDArray[np.int32] | list[list[str]]:
    """One sentence's labels as an array of codes or as lists of strings."""
    expected = f"labels must be strings or integers shaped like the heads, {shape}"
    try:
        given = as_array(labels, "labels")
    except InputError as error:
        raise InputError(f"{expected}; {error}") from None
    if given.shape == shape and given.dtype.kind in "iuf":
        return _within(given, 2**31 - 1, "a label's code, or -1 for none")
    # NumPy would turn a number among strings into a string.
    rows = np.array(labels, dtype=object).tolist() if given.shape == shape else None
    if rows is None or not all(isinstance(name, str | None) for row in rows for name in row):
        raise InputError(f"{expected}; found {given.dtype} of shape {given.shape}")
    return [["_" if name is None else str(name) for name in row] for row in rows]


def _within(given: NDArray[Any], highest: int, expected: str) -> NDArray[np.int32]:
    if (wrong := first_outside(given, -1, np.int64(highest))) is not None:
        parser, word = divmod(wrong, given.shape[1])
        raise InputError(
            f"parser {parser + 1}, word {word + 1}: expected {expected}, "
            f"found {given[parser, word]}"
        )
    return np.array(given, dtype=np.int32)
