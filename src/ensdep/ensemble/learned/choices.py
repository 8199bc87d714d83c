"""A choice among candidates, which is the form of every decision in a learned ensemble.

Each item (a word, a token, a place for a sentence break) has candidates, of which at most one is
right. A conditional logit gives their probabilities, with one more outcome for "none is right".
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...corpus.arrays import Int64, Mask
from ...corpus.columns import Column
from ._model import best_of

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


Group = dict[str, NDArray[Any]]
"""Features by name. One whose values are integers is a category."""

SEGMENTATION = "token", "break"
"""The tasks in which each item is one candidate, which parsers are for or against."""


class Features(dict[str, NDArray[Any]]):
    """Those `known`, and further `groups` that are computed only as far as a model asks."""

    def __init__(self, known: Mapping[str, NDArray[Any]], groups: Iterable[Group]) -> None:
        self._known, self._groups = known, iter(groups)

    def __missing__(self, name: str) -> NDArray[Any]:
        if name in self._known:
            return self._known[name]
        for group in self._groups:
            self.update(group)
            if name in group:
                return group[name]
        return self._known[name]


class Template(NamedTuple):
    """Indicator features: each combination of the parts' values has a coefficient."""

    parts: dict[str, Column]
    candidates: Int64 | None = None
    """The candidate of each entry in the parts, unless there is one entry per candidate."""

    @property
    def name(self) -> str:
        return " + ".join(self.parts)


@dataclass(frozen=True)
class Choices:
    """The candidates of one task, those of an item next to each other."""

    task: str
    items: Int64
    """Each candidate's item. It rises, and may skip items."""
    positions: Int64
    """Where in the text each candidate's item is."""
    features: Group
    """Numbers that name no parser and no language."""
    templates: Callable[[], Iterator[Template]]
    """The features that only gold can weigh: parsers, words, tags and labels."""
    truth: Callable[[], tuple[Floats, Mask]]
    """How right each candidate is, from 0 to 1, and whether gold covers its item."""
    proposers: Floats
    """``(candidates, parsers)``: 1 where the parser proposes the candidate."""
    cast: Floats
    """Likewise, 1 where the parser votes on the item."""
    parsers: tuple[str, ...]
    places: tuple[Int64, Int64] | None = None
    """Where the items are words: each candidate's head among them, and each word's sentence."""
    is_disputed: bool = True
    trusted: int | None = None
    """The parser that is known to be the best."""


Decide = Callable[[Choices], Floats]
"""Gives each candidate's probability."""


def rows_of(matrix: NDArray[Any], rows: Integers) -> NDArray[Any]:
    """Some rows of a tall matrix. It lies column by column, as NumPy is slow along short rows."""
    return np.asarray(matrix.T.take(rows, axis=1).T)


def group_starts(items: Integers) -> Int64:
    """Where each run of equal numbers begins."""
    is_new = np.ones(len(items), bool)
    np.not_equal(items[1:], items[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def ranks_in_group(items: Integers) -> Int64:
    """Each entry's place in its run of equal numbers, from 0."""
    starts = group_starts(items)
    return np.arange(len(items)) - np.repeat(starts, np.diff(starts, append=len(items)))


def per_group(reduce: np.ufunc, values: NDArray[Any], items: Integers) -> NDArray[Any]:
    """For each value, the reduction over all the values of its item."""
    starts = group_starts(items)
    return np.repeat(reduce.reduceat(values, starts), np.diff(starts, append=len(items)))


def best_rival(values: Floats, items: Integers) -> Floats:
    """The largest value among the other candidates of each one's item, or 0."""
    best, others = best_of(values, items), values.copy()
    others[best] = 0
    rivals = np.repeat(values[best], np.diff(group_starts(items), append=len(items)))
    rivals[best] = others[best_of(others, items)]
    return rivals


def by_parser(role: str, proposers: Floats, parsers: Column, **context: Column) -> Template:
    """One entry for each proposer of each candidate, with the candidate's context."""
    candidates, voters = np.nonzero(proposers)
    parts = {name: column.take(candidates) for name, column in context.items()}
    return Template({role: parsers.take(voters), **parts}, candidates)


def numbered(values: Integers | Mask, lowest: int, highest: int) -> Column:
    """Small whole numbers as a column, with those outside the range moved to its ends."""
    codes = np.clip(values.astype(np.int32), lowest, highest) - np.int32(lowest)
    return Column(codes, tuple(map(str, range(lowest, highest + 1))))
