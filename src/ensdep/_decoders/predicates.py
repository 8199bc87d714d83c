"""Whether heads form a tree, and whether its arcs cross."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._core import MANY_ROOTS, NON_PROJECTIVE, padded_faults
from .tensors import is_tensor, like

if TYPE_CHECKING:
    from .types import Fixed, Lengths


def is_tree(heads: Fixed, lengths: Lengths = None, *, single_root: bool = True) -> Any:
    """Return whether every word has a head in its sentence, and so descends from ROOT.

    Parameters
    ----------
    heads : integers, (n+1,) or (batch, L+1)
        Laid out as :func:`eisner` returns them. Position 0 and padding are not read.
    lengths, single_root
        As in :func:`eisner`.

    Returns
    -------
    bool, boolean array (batch,), or tensor

    Examples
    --------
    >>> ensdep.is_tree([[0, 2, 0], [0, 2, 1], [0, 0, 0]]).tolist()
    [True, False, False]
    """
    return _lacks(heads, lengths, 0xFF ^ NON_PROJECTIVE ^ (0 if single_root else MANY_ROOTS))


def is_projective(heads: Fixed, lengths: Lengths = None) -> Any:
    """Return whether no two arcs cross, counting those from ROOT.

    Parameters
    ----------
    heads, lengths
        As in :func:`is_tree`. A head of -1 or -100 is passed over, and any other that lies outside
        its sentence gives False.

    Returns
    -------
    bool, boolean array (batch,), or tensor

    Examples
    --------
    >>> ensdep.is_projective([0, 3, 0, 2]), ensdep.is_projective([0, -1, 0, 2])
    (False, True)
    """
    return _lacks(heads, lengths, NON_PROJECTIVE)


def _lacks(heads: Fixed, lengths: Lengths, faults: int) -> Any:
    found = padded_faults(heads, lengths)
    if found.ndim or is_tensor(heads):
        return like(np.asarray(found & faults == 0), heads)
    return not found & faults
