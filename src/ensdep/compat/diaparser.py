"""diaparser's decoders and tree check. It grew out of supar, and shares two of them with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._patching import Function, Host, Member
from .supar import eisner as _eisner
from .supar import istree, mst

if TYPE_CHECKING:
    from torch import Tensor

__all__ = ["eisner", "istree", "mst"]


def eisner(scores: Tensor, mask: Tensor) -> Tensor:
    """The best projective trees, as a ``(batch, L+1)`` LongTensor on the device of `mask`.

    `mask` is True at words, and False at position 0 and in padding.
    """
    return _eisner(scores, mask)


_HOST = Host(
    "diaparser",
    tested=("1.1.2", "1.1.3"),
    imports=("diaparser.models.dependency",),
    targets=(
        Function("diaparser.utils.alg", "eisner", eisner, caller="diaparser.models"),
        Function("diaparser.utils.alg", "mst", mst, caller="diaparser.models"),
        Member("diaparser.utils.transform", "CoNLL", "istree", staticmethod(istree)),
    ),
)
