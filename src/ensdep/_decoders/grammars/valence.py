"""The arrays of the dependency model with valence, as the charts take them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._options import check_choice
from ...errors import InputError
from ...limits import MAX_DMV_WORDS, MAX_SIBLING_WORDS
from .._core import checked_lengths
from . import arguments
from .batch import Batch, Planes, log_partitions


def read(
    root: Any, attach: Any, decision: Any, siblings: Any, lengths: Any, order: str
) -> tuple[Batch, list[NDArray[Any]]]:
    """The checked batch, and the arrays that it views."""
    check_choice("order", order, ("nearest", "outermost"))
    inwards = order == "outermost"
    arrays = [arguments.real_array(root, "root")]
    shape = arrays[0].shape
    if len(shape) not in (1, 2):
        raise InputError(f"root has shape {shape}; expected (n,) or (batch, L)")
    batched, width = len(shape) == 2, shape[-1]
    limit = MAX_DMV_WORDS if siblings is None else MAX_SIBLING_WORDS
    n_words, _ = checked_lengths(lengths, (*shape[:-1], shape[-1] + 1), limit)
    arrays.append(arguments.real_array(attach, "attach", (*shape, width, 2)))
    arrays.append(arguments.real_array(decision, "decision", (*shape, 2, 2, 2)))
    if siblings is not None:
        arrays.append(arguments.real_array(siblings, "siblings", (*shape, width, width)))
    arrays = arguments.in_one_precision(arrays, batched)

    def name_cell(plane: str, cell: tuple[int, ...]) -> str:
        name, _, valence = plane.partition("_")
        if name == "sibling":
            return f"siblings{[cell[0], cell[2], cell[1]] if inwards else list(cell)}"
        if name in ("go", "stop"):
            return f"decision{[*cell, int(valence), int(name == 'stop')]}"
        return f"{name}{[*cell, *map(int, valence)]}"

    kind = "projective tree avoids every score of -inf"
    return Batch(_planes(arrays, inwards), n_words, batched, name_cell, kind, inwards), arrays


def sums(
    root: Any, attach: Any, decision: Any, siblings: Any, lengths: Any, order: str, threads: int
) -> tuple[Any, ...]:
    """The log partition function and then the expected counts, from one pass."""
    batch, arrays = read(root, attach, decision, siblings, lengths, order)
    counts = [np.zeros(array.shape, array.dtype) for array in arrays]
    totals = log_partitions(batch, threads, _planes(counts, batch.inwards))
    return (
        arguments.as_totals(totals, arrays[0].dtype, batch.batched, root),
        *(arguments.as_result(array, batch.batched, root) for array in counts),
    )


def _planes(arrays: list[NDArray[Any]], inwards: bool) -> Planes:
    root, attach, decision, *siblings = arrays
    return Planes(
        root,
        go_0=decision[..., 0, 0],
        go_1=decision[..., 1, 0],
        stop_0=decision[..., 0, 1],
        stop_1=decision[..., 1, 1],
        attach_0=attach[..., 0],
        attach_1=attach[..., 1],
        sibling=(siblings[0].swapaxes(2, 3) if inwards else siblings[0]) if siblings else None,
    )
