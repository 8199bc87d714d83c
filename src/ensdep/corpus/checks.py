"""Checks the arrays that callers build a corpus from, and copies them into its own types."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from .arrays import Float64, Int32, Int64, bounds, first_difference, frozen, piece_of
from .columns import Column

_BREAKS_A_FIELD = re.compile(r"[\t\n\r\0\ud800-\udfff]|^ | $|^$")


def _refuse_mask(values: object, what: str) -> None:
    if isinstance(values, np.ndarray) and hasattr(values, "filled"):
        raise InputError(f"expected {what} as a plain array, found a masked one; use its .filled()")


def _numbers(values: Any, what: str) -> NDArray[Any]:
    _refuse_mask(values, what)
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"expected {what} as an array of numbers: {error}") from None
    if array.size and array.dtype.kind not in "iuf":
        raise InputError(f"expected {what} as numbers, found {array.dtype}")
    return array if array.size else array.astype(np.int32)


def _one_per_word(values: ArrayLike, what: str, n_words: int) -> NDArray[Any]:
    array = _numbers(values, what)
    if array.shape != (n_words,):
        raise InputError(
            f"expected {what} of shape ({n_words},), one per word, found {array.shape}"
        )
    return array


def first_outside(array: NDArray[Any], lowest: int, highest: Any) -> int | None:
    """The first entry that is not a whole number in the range."""
    fits = (array >= lowest) & (array <= highest)
    if array.dtype.kind == "f":
        fits &= array == np.floor(array)
    return None if fits.all() else int(fits.argmin())


def heads_within(heads: ArrayLike, offsets: Int64, limits: Int32, lowest: int = -1) -> Int32:
    """Flat heads, each at most its entry in ``limits``: the length of its sentence."""
    array = _one_per_word(heads, "heads", len(limits))
    word = first_outside(array, lowest, limits)
    if word is not None:
        sentence = piece_of(offsets, word)
        raise InputError(
            f"sentence {sentence + 1}, word {word - offsets[sentence] + 1}: "
            f"expected a head from 0 to {limits[word]}, found {array[word]}"
        )
    return frozen(array.astype(np.int32))


def _rows(rows: Any, what: str) -> tuple[list[Any], Int64]:
    """One row per sentence, and their lengths."""
    try:
        listed = list(rows)
        if not any(issubclass(kind, (str, bytes)) for kind in {type(rows), *map(type, listed)}):
            return listed, np.fromiter(map(len, listed), np.int64, len(listed))
    except TypeError:
        pass
    raise InputError(f"expected {what} as one sequence a sentence, with one entry per word")


def flat_heads(columns: Iterable[ArrayLike]) -> tuple[Int32, Int64]:
    rows, lengths = _rows(columns, "heads")
    for row in {type(row): row for row in rows}.values():
        _refuse_mask(row, "heads")
    try:
        flat = np.concatenate([np.zeros(0, np.int8), *filter(len, rows)])
    except (ValueError, TypeError, RuntimeError):
        raise InputError("expected each sentence's heads as a flat sequence of numbers") from None
    offsets = frozen(bounds(lengths))
    limits = np.repeat(lengths.astype(np.int32), lengths)
    return heads_within(flat, offsets, limits, lowest=0), offsets


def _check_names(names: Iterable[object], what: str) -> None:
    for name in names:
        if not isinstance(name, str) or _BREAKS_A_FIELD.search(name):
            raise InputError(
                f"expected {what} as non-empty strings without tabs, line breaks or outer "
                f"spaces, found {name!r:.60}"
            )


def coded(rows: Iterable[Sequence[str]], offsets: Int64, what: str) -> tuple[Int32, list[str]]:
    """One string per word as codes and names."""
    listed, lengths = _rows(rows, what)
    expected = np.diff(offsets)
    if len(lengths) != len(expected):
        raise InputError(f"expected {what} for {len(expected)} sentences, found {len(lengths)}")
    sentence = first_difference(lengths, expected)
    if sentence < len(expected):
        raise InputError(
            f"sentence {sentence + 1}: expected {what} for {expected[sentence]} words, "
            f"found {lengths[sentence]}"
        )
    return _coded(list(chain.from_iterable(listed)), what)


def _coded(flat: list[str], what: str) -> tuple[Int32, list[str]]:
    try:
        index = {name: code for code, name in enumerate(dict.fromkeys(flat))}
    except TypeError:
        raise InputError(f"expected {what} as strings") from None
    _check_names(index, what)
    return np.fromiter(map(index.__getitem__, flat), np.int32, len(flat)), list(map(str, index))


def column(values: Any, offsets: Int64, what: str, unit: str = "word") -> Column:
    """A column from a ``Column``, from flat strings, or from one sequence per sentence."""
    size = int(offsets[-1])
    if isinstance(values, Column):
        return Column(label_codes(values.codes, values.names, size, what), tuple(values.names))
    if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
        raise InputError(f"expected {what} as one string per {unit}, found {type(values).__name__}")
    listed = list(values)
    if listed and not isinstance(listed[0], str):
        codes, names = coded(listed, offsets, what)
    elif len(listed) == size:
        codes, names = _coded(listed, what)
    else:
        raise InputError(f"expected {what} for {size} {unit}s, found {len(listed)}")
    return Column(codes, tuple(names))


def label_codes(
    labels: ArrayLike, names: Sequence[str], n_words: int, what: str = "labels"
) -> Int32:
    _check_names(names, f"the names of {what}")
    array = _one_per_word(labels, what, n_words)
    word = first_outside(array, -1, len(names) - 1)
    if word is not None:
        raise InputError(
            f"{what}[{word}] is {array[word]}; expected -1 or an index into the {len(names)} names"
        )
    return array.astype(np.int32)


def shares(confidence: ArrayLike, n_words: int) -> Float64:
    array = _one_per_word(confidence, "confidence", n_words).astype(np.float64)
    # A sum of shares may round to a little more than 1.
    fits = (array >= 0) & (array <= 1 + 1e-6)
    if not fits.all():
        word = int(fits.argmin())
        raise InputError(f"confidence[{word}] is {array[word]}; expected a share from 0 to 1")
    return frozen(np.minimum(array, 1, out=array))


def sentence_indices(sentences: ArrayLike | slice, n_sentences: int) -> Int64:
    every = np.arange(n_sentences, dtype=np.int64)
    try:
        if isinstance(sentences, slice):
            return every[sentences]
        _refuse_mask(sentences, "indices")
        index = np.asarray(sentences)
        if index.ndim == 1:
            return every[index] if index.size else every[:0]
        cause = f"found {index.ndim} dimensions"
    except (IndexError, TypeError, ValueError) as error:
        cause = str(error)
    raise InputError(f"expected indices, a mask or a slice of {n_sentences} sentences: {cause}")
