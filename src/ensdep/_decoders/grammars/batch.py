"""A checked batch of scores, and its best trees and sums under the grammar that they imply.

The charts read scores in place. A sentence that they give up on has a bad score, no tree, or a
result that rests on huge scores. It goes through again alone, as a float64 copy with its masks
lowered.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, NoTreeError
from ..batches import place
from . import _charts

Cells = tuple[NDArray[np.intp], ...]

# Totals past these keep too little of ordinary scores: a best tree's by item size, and a sum's.
_BEST_LIMITS = {4: 2.0**13, 8: 2.0**32}
_SUM_LIMIT = 2.0**20
# A lowered mask stays this far below each real score, so its weight still underflows to 0.
_SLACK = 256.0


class Planes(NamedTuple):
    """Views of scores or counts, in the order of libensdep's rules.h. The digit is the valence.

    After the sentence, ``root`` is indexed by [word], a decision by [word, side], an attachment by
    [head, dependent], and ``sibling`` by [head, outer dependent, inner dependent].
    """

    root: NDArray[Any]
    go_0: NDArray[Any] | None = None
    go_1: NDArray[Any] | None = None
    stop_0: NDArray[Any] | None = None
    stop_1: NDArray[Any] | None = None
    attach_0: NDArray[Any] | None = None
    attach_1: NDArray[Any] | None = None
    sibling: NDArray[Any] | None = None


class Batch(NamedTuple):
    planes: Planes
    lengths: NDArray[np.int64]  # positions in each sentence's chart
    batched: bool
    name_cell: Callable[[str, tuple[int, ...]], str]  # a plane's cell, in the caller's terms
    kind: str  # of the trees allowed, for the error that there is none
    inwards: bool = False  # the outermost dependent is generated first
    first_dependent: int = 0  # 1 where position 0 is ROOT itself
    allow_no_tree: bool = False


def best_trees(batch: Batch, threads: int) -> NDArray[np.int64]:
    """The heads of each sentence, with 0 at position 0 and in padding."""
    root = batch.planes.root
    heads = np.zeros((len(root), root.shape[1] + 1 - batch.first_dependent), np.int64)
    for index in _run(batch, _BEST_LIMITS[root.itemsize], threads, heads=heads):
        if not _Sentence(batch, index, slack=0).run(heads=heads[index : index + 1]):
            heads[index] = -1
    return heads


def log_partitions(batch: Batch, threads: int, counts: Planes | None = None) -> NDArray[np.float64]:
    """The log partition functions. Expected counts go into ``counts``, which holds zeros."""
    totals = np.zeros(len(batch.lengths))
    for index in _run(batch, _SUM_LIMIT, threads, totals=totals, counts=counts):
        totals[index] = _Sentence(batch, index, _SLACK).sum_trees(counts)
    return totals


def _run(
    batch: Batch,
    limit: float,
    threads: int,
    heads: NDArray[np.int64] | None = None,
    totals: NDArray[np.float64] | None = None,
    counts: Planes | None = None,
) -> list[int]:
    """Run the charts, and return the sentences that they gave up on."""
    options = (batch.inwards, batch.first_dependent, limit, threads)
    failed = _charts.run(batch.planes, batch.lengths, *options, heads, totals, counts)
    indices: list[int] = failed.nonzero()[0].tolist()
    return indices


def _cells_read(plane: str, size: int, first_dependent: int) -> Cells:
    """The indices of a plane that a chart of ``size`` positions reads."""
    if plane == "sibling":
        head, outer, inner = np.ogrid[:size, :size, :size]
        is_between = ((head < inner) & (inner < outer)) | ((outer < inner) & (inner < head))
        return np.nonzero(is_between & (outer >= first_dependent))
    if plane.startswith("attach"):
        head, dependent = np.ogrid[:size, :size]
        return np.nonzero((head != dependent) & (dependent >= first_dependent))
    return np.ones(size if plane == "root" else (size, 2)).nonzero()


class _Sentence:
    """One sentence's scores as a flat float64 array, checked and with its masks lowered."""

    def __init__(self, batch: Batch, index: int, slack: float) -> None:
        self.batch, self.index, self.size = batch, index, int(batch.lengths[index])
        self.where = place(index, batch.batched)
        self.cells = {
            plane: _cells_read(plane, self.size, batch.first_dependent)
            for plane, view in batch.planes._asdict().items()
            if view is not None
        }
        self.ends = np.cumsum([len(cells[0]) for cells in self.cells.values()])[:-1]
        self.scores = self._gather(batch.planes, index)
        self._check()
        self.lowered = self.scores.copy()
        largest = np.abs(self.scores[np.isfinite(self.scores)]).max(initial=0)
        n_terms = 5 * self.size  # each word's attachment, sibling and three decisions
        self.is_exact = largest <= 2**16 or _charts.lower(self.lowered, n_terms, largest, slack)

    def run(self, **results: Any) -> bool:
        """Fill in the results, and return whether the sentence has a tree."""
        alone = self.batch._replace(
            planes=self._scatter(self.lowered), lengths=np.array([self.size], np.int64)
        )
        has_tree = not _run(alone, np.inf, 1, **results)
        if not (has_tree or self.batch.allow_no_tree):
            raise NoTreeError(f"{self.where}: no {self.batch.kind}", self.index)
        return has_tree

    def sum_trees(self, counts: Planes | None) -> float:
        total, own = np.zeros(1), self._scatter(np.zeros_like(self.scores))
        has_tree = self.run(totals=total, counts=own)
        attachments = (own.root, own.attach_0, own.attach_1)
        n_attached = sum(view.sum() for view in attachments if view is not None)
        if has_tree and not (self.is_exact and abs(n_attached - self.size) < 1e-4):
            raise InputError(f"{self.where}: the scores are too large to be summed in float64")
        if counts is not None:
            for plane, cells in self.cells.items():
                getattr(counts, plane)[self.index][cells] = getattr(own, plane)[0][cells]
        is_mask = self.scores != self.lowered
        taken = self.scores[is_mask] - self.lowered[is_mask]
        taken, mask_of = np.unique(taken, return_inverse=True)
        # The likely trees use a mask equally often, and its size would magnify a rounded count.
        uses = np.bincount(mask_of, self._gather(own, 0)[is_mask])
        uses = np.where(abs(uses - uses.round()) < 1e-6, uses.round(), uses)
        return float(total[0] + uses @ taken) if has_tree else -np.inf

    def _check(self) -> None:
        for (plane, cells), scores in zip(
            self.cells.items(), np.split(self.scores, self.ends), strict=True
        ):
            for at in np.flatnonzero(~(scores < np.inf))[:1]:
                cell = self.batch.name_cell(plane, tuple(int(axis[at]) for axis in cells))
                raise InputError(
                    f"{self.where}, {cell}: the score is {'+inf' if scores[at] > 0 else 'NaN'}; "
                    "expected a finite number, or -inf to forbid it"
                )

    def _gather(self, planes: Planes, index: int) -> NDArray[np.float64]:
        parts = [getattr(planes, plane)[index][cells] for plane, cells in self.cells.items()]
        return np.concatenate(parts, dtype=np.float64)

    def _scatter(self, values: NDArray[np.float64]) -> Planes:
        views = {}
        for (plane, cells), part in zip(
            self.cells.items(), np.split(values, self.ends), strict=True
        ):
            views[plane] = np.zeros((1, *[max(self.size, 2)] * len(cells)))
            views[plane][0][cells] = part
        return Planes(**views)
