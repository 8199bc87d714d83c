"""The ``siblings`` keyword of ``eisner``, ``log_partition`` and ``marginals``."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...limits import MAX_SIBLING_WORDS
from .._core import checked_lengths
from ..batches import padded_scores, place
from . import arguments
from .batch import Batch, Planes, best_trees, log_partitions


class SecondOrder(NamedTuple):
    """The arguments of one call, and what it may ask for."""

    scores: Any
    siblings: Any
    lengths: Any
    fixed: Any
    projective: bool
    single_root: bool
    threads: int
    allow_no_tree: bool = False

    def best_trees(self) -> Any:
        batch, _ = _read(self)
        return arguments.as_result(best_trees(batch, self.threads), batch.batched, self.scores)

    def log_partition(self) -> Any:
        batch, (arcs, _) = _read(self)
        totals = log_partitions(batch, self.threads)
        return arguments.as_totals(totals, arcs.dtype, batch.batched, self.scores)

    def sums(self) -> tuple[Any, tuple[Any, Any]]:
        """The log partition function, and the marginals of arcs and of siblings."""
        batch, arrays = _read(self)
        arcs, pairs = (np.zeros(array.shape, array.dtype) for array in arrays)
        totals = log_partitions(batch, self.threads, _planes(arcs, pairs, self.single_root))
        given = batch.batched, self.scores
        marginals = arguments.as_result(arcs, *given), arguments.as_result(pairs, *given)
        return arguments.as_totals(totals, arcs.dtype, *given), marginals


def _read(call: SecondOrder) -> tuple[Batch, list[NDArray[Any]]]:
    if not call.projective:
        raise InputError("siblings needs projective=True: over all trees the problem is NP-hard")
    arcs, lengths = padded_scores(call.scores, call.lengths, "scores")
    arcs = arguments.real_array(arcs, "scores")
    if arcs.ndim not in (2, 3) or not arcs.shape[-1] == arcs.shape[-2] > 0:
        raise InputError(f"scores has shape {arcs.shape}; expected (n+1, n+1) or (batch, L+1, L+1)")
    batched, shape, single_root = arcs.ndim == 3, arcs.shape[:-1], call.single_root
    n_words, fixed = checked_lengths(lengths, shape, MAX_SIBLING_WORDS, call.fixed)
    is_ragged = lengths is not call.lengths and isinstance(call.siblings, list | tuple)
    pairs = _padded(call.siblings, n_words) if is_ragged else call.siblings
    pairs = arguments.real_array(pairs, "siblings", (*arcs.shape, shape[-1]))
    arcs, pairs = arguments.in_one_precision([arcs, pairs], batched)
    kind = f"projective tree{' with one root' if single_root else ''} avoids every score of -inf"
    if fixed is not None:
        arcs = _without_rivals(arcs, fixed.reshape(arcs.shape[:2]))
        kind += " and keeps the fixed heads"

    def name_cell(plane: str, cell: tuple[int, ...]) -> str:
        positions = [position + bool(single_root) for position in cell]
        head, word, *sibling = [0, *positions] if plane == "root" else positions
        return f"word {word}, head {head}" + "".join(f", sibling {s}" for s in sibling)

    first = int(not single_root)
    planes = _planes(arcs, pairs, single_root)
    batch = Batch(
        planes, n_words + first, batched, name_cell, kind, False, first, call.allow_no_tree
    )
    return batch, [arcs, pairs]


def _padded(siblings: Any, n_words: NDArray[np.int64]) -> NDArray[Any]:
    """One array from a list with a cube for each sentence."""
    if len(siblings) != len(n_words):
        raise InputError(f"siblings has {len(siblings)} arrays; expected {len(n_words)}")
    cubes = [
        arguments.real_array(cube, f"{place(index)}: siblings", (int(n_words[index]) + 1,) * 3)
        for index, cube in enumerate(siblings)
    ]
    dtype = np.result_type(*{cube.dtype for cube in cubes})
    batch = np.zeros((len(cubes), *[n_words.max() + 1] * 3), dtype)
    for target, cube in zip(batch, cubes, strict=True):
        target[: len(cube), : len(cube), : len(cube)] = cube
    return batch


def _planes(arcs: NDArray[Any], pairs: NDArray[Any], single_root: bool) -> Planes:
    arcs, pairs = arcs.swapaxes(1, 2), pairs.swapaxes(1, 2)
    if single_root:
        return Planes(arcs[:, 0, 1:], attach_0=arcs[:, 1:, 1:], sibling=pairs[:, 1:, 1:, 1:])
    # ROOT is a head like any other, and the only one that the chart may have at its top.
    top = np.full(arcs.shape[:2], -np.inf, arcs.dtype)
    top[:, 0] = 0
    return Planes(top, attach_0=arcs, sibling=pairs)


def _without_rivals(arcs: NDArray[Any], heads: NDArray[np.int64]) -> NDArray[Any]:
    is_rival = (heads[..., None] >= 0) & (heads[..., None] != np.arange(heads.shape[1]))
    # NaN and +inf stay, to be reported.
    return np.where(is_rival & (arcs < np.inf), arcs.dtype.type(-np.inf), arcs)
