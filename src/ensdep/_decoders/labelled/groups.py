"""Groups of labels, of which a head takes at most one dependent each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._options import check_whole
from ...errors import InputError

Groups = Iterable[Iterable[int]]

# The outer subject of a clause that is itself a predicate stands beside the inner one.
_UD_GROUPS: Final = (
    {"nsubj", "csubj", "nsubj:pass", "csubj:pass"},
    {"nsubj:outer", "csubj:outer"},
    {"obj"},
)


def unique_groups(labels: Sequence[str]) -> list[list[int]]:
    """Return the groups that give a head one subject, one outer subject and one object at most.

    Parameters
    ----------
    labels : sequence of str
        Universal Dependencies relations, in the order of the scores' last axis.

    Returns
    -------
    list of lists of int
        The `unique` argument of `decode_labelled`. Groups without a label are left out.

    Examples
    --------
    >>> unique_groups(["root", "nsubj", "obj", "csubj"])
    [[1, 3], [2]]
    """
    groups = [[at for at, label in enumerate(labels) if label in names] for names in _UD_GROUPS]
    return [group for group in groups if group]


class Rules(NamedTuple):
    """What the search keeps to. Label l is in ``groups[starts[l + 1] : starts[l + 2]]``."""

    starts: NDArray[np.int32]
    groups: NDArray[np.int32]
    n_groups: int
    projective: bool
    single_root: bool
    max_effort: int


def read_groups(unique: Groups, n_labels: int | None = None) -> list[set[int]]:
    """The distinct groups that hold a label."""
    groups = dict.fromkeys(map(frozenset, checked_groups(unique, n_labels)))
    return [set(group) for group in groups if group]


def checked_groups(unique: Groups, n_labels: int | None = None) -> list[list[int]]:
    try:
        groups = [group.tolist() if hasattr(group, "tolist") else group for group in unique]
        groups = [list(group) for group in groups]
    except TypeError:
        raise InputError(
            "unique: expected groups of label indices, such as [[2, 5], [7]]"
        ) from None
    for index, group in enumerate(groups):
        for label in group:
            check_whole(f"unique[{index}]", label, 0)
            if n_labels is not None and label >= n_labels:
                raise InputError(
                    f"unique[{index}] has label {label}; the scores have labels 0 to {n_labels - 1}"
                )
    return groups  # type: ignore[return-value]


def make_rules(
    groups: list[set[int]], n_labels: int, projective: bool, single_root: bool, max_effort: int
) -> Rules:
    check_whole("max_effort", max_effort, 1)
    pairs = sorted((label, index) for index, group in enumerate(groups) for label in group)
    labels, indices = np.array(pairs, np.int32).reshape(-1, 2).T
    starts = labels.searchsorted(np.arange(-1, n_labels + 1)).astype(np.int32)
    return Rules(starts, indices.copy(), len(groups), projective, single_root, max_effort)
