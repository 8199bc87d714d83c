"""AllenNLP's decoder, of which MaChAmp, COMBO and HanLP keep copies."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import mst
from .._decoders.tensors import as_array
from ..errors import InputError

__all__ = ["decode_mst"]


def decode_mst(
    energy: NDArray[Any], length: int, has_labels: bool = True
) -> tuple[NDArray[np.int32], NDArray[np.int32] | None]:
    """Return the best tree with any number of roots, and the best label of each of its arcs.

    Parameters
    ----------
    energy : array, (labels, L+1, L+1), or (L+1, L+1) without labels
        ``energy[label, head, dependent]``. The head comes first, unlike elsewhere in ensdep.
    length : int
        The sentence's length, with ROOT.
    has_labels : bool
        Whether `energy` has an axis of labels.

    Returns
    -------
    heads : int32 array, (L+1,)
        It has -1 at position 0, and 0 in padding.
    labels : int32 array, (L+1,), or None
        It has 1 in padding. Position 0 means nothing.

    Examples
    --------
    >>> energy = np.array([[0, 5, 1], [0, 0, 4], [0, 2, 0]])
    >>> heads, labels = decode_mst(np.stack([energy, energy + [0, 0, 1]]), 3)
    >>> heads.tolist(), labels[1:].tolist()
    ([-1, 0, 1], [0, 1])
    """
    energy, length = as_array(energy, "energy"), int(length)
    if energy.ndim != 2 + bool(has_labels):
        expected = "(labels, L+1, L+1)" if has_labels else "(L+1, L+1)"
        raise InputError(f"energy: expected shape {expected}, got {energy.shape}")
    if not 1 <= length <= energy.shape[-1]:
        raise InputError(f"length is {length}; expected 1 to {energy.shape[-1]}, with ROOT")
    own, heads = energy[..., :length, :length], np.zeros(energy.shape[-1], np.int32)
    heads[:length] = mst((own.max(0) if has_labels else own).T, single_root=False)
    heads[0] = -1
    if not has_labels:
        return heads, None
    labels = np.ones_like(heads)
    labels[:length] = own[:, heads[:length], np.arange(length)].argmax(0)
    return heads, labels
