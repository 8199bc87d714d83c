"""The tags, relations and features of Universal Dependencies, as small numbers.

Saved models index their weights by these numbers, so the order is fixed. 0 is any other value, or
none.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ....corpus.arrays import Int32

UPOS = (
    *("", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
OUTER = "subj:outer"
"""The subject of a clause that is itself a predicate, which may stand beside the inner one."""
RELATIONS = (
    *("", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf"),
    *("compound", "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed"),
    *("flat", "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl"),
    *("orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp", OUTER),
)
FEATURES = {
    "ExtPos": UPOS,
    "Polarity": ("", "Neg"),
    "Poss": ("", "Yes"),
    "Case": ("", "Nom", "Acc", "Gen", "Dat", "Abl", "Ins", "Loc", "Voc", "Par", "Erg", "Abs"),
    "Number": ("", "Sing", "Plur", "Dual"),
    "Gender": ("", "Masc", "Fem", "Neut", "Com"),
    "Person": ("", "1", "2", "3"),
}


def tag_codes(names: Sequence[str]) -> Int32:
    """One for each name, and last the 0 that index -1 finds."""
    return np.array([UPOS.index(name) if name in UPOS else 0 for name in (*names, "")], np.int32)


def relation_codes(labels: Sequence[str]) -> Int32:
    """As `tag_codes`, for labels with or without subtypes."""
    names = [
        OUTER if label in ("nsubj:outer", "csubj:outer") else label.partition(":")[0]
        for label in (*labels, "")
    ]
    return np.array([RELATIONS.index(name) if name in RELATIONS else 0 for name in names], np.int32)


def feature_codes(names: Sequence[str]) -> dict[str, Int32]:
    """As `tag_codes`, for each of `FEATURES` in the values of a FEATS column."""
    table = np.array([*map(_features, names), _features("")], np.int32)
    return dict(zip(FEATURES, np.ascontiguousarray(table.T), strict=True))


@lru_cache(1 << 14)
def _features(feats: str) -> tuple[int, ...]:
    given = dict(each.partition("=")[::2] for each in feats.split("|"))
    values = ((given.get(key, ""), known) for key, known in FEATURES.items())
    return tuple(known.index(value) if value in known else 0 for value, known in values)
