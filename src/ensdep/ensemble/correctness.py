"""Which votes are right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..corpus import Aligned, Corpus
from ..errors import InputError
from ..metrics.universal import universal_label


class Correctness(NamedTuple):
    """Two flags per vote: it was cast on a word that gold also has, and it is right."""

    judged: NDArray[np.bool_]
    correct: NDArray[np.bool_]


def universal_ids(names: Sequence[str]) -> NDArray[np.intp]:
    """Ids that are equal for labels that agree up to the first colon; a missing label gets -1."""
    index: dict[str, int] = {}
    ids = [index.setdefault(universal_label(name), len(index)) for name in names]
    return np.array([*ids, -1], dtype=np.intp)


def judge(aligned: Aligned, gold: Corpus, *, labelled: bool) -> Correctness:
    """Judge each vote's head, and if `labelled` its label up to the first colon."""
    # Gold may have subtypes that no parser uses.
    extra = [name for name in gold.label_names if name not in (*aligned.label_names, "ROOT")]
    names = (*aligned.label_names, *extra)
    heads, labels = replace(aligned, label_names=names).project(gold)
    judged = (aligned.heads >= 0) & (heads >= 0)
    if not judged.any():
        raise InputError("gold has no word that a parser voted on; expected trees of the same text")
    correct = judged & (aligned.heads == heads)
    if labelled:
        if labels is None or aligned.labels is None:
            lacking = "the parses have" if aligned.labels is None else "gold has"
            raise InputError(
                f"{lacking} no dependency labels: count heads alone, or give CoNLL files with a "
                "DEPREL column"
            )
        ids = universal_ids([*names, ""])
        correct &= (ids[aligned.labels] == ids[labels]) & (aligned.labels >= 0)
    return Correctness(judged, correct)
