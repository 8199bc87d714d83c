"""The voted words and the parsers' trees in UD's terms, which are the same in every language.

Other label sets leave the relations at 0, and other tag sets the tags.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....corpus.arrays import Int32, Int64
from ..arcs import ArcVotes
from ..passage import Passage, Words
from .inventory import RELATIONS, UPOS, relation_codes
from .rules import Morphology, bits, check

_FUNCTION_WORDS = "case", "mark", "cc", "cop", "nsubj csubj", "aux"
_MODIFIERS = "obj", "det", "punct", "conj", "obl advmod", "nmod amod nummod"
_KINDS_OF_CHILDREN = np.array([*map(bits, (*_FUNCTION_WORDS, *_MODIFIERS, "punct"))], np.int64)
_IS_MARKER = np.isin(RELATIONS, ["case", "mark"])


class Syntax:
    """The voted words, and each parser's tree over them."""

    def __init__(self, passage: Passage, words: Words, votes: ArcVotes) -> None:
        self.words, self.votes = words, votes
        self.morphology = Morphology(passage.names["upos"], passage.names["feats"])
        self.of_relation = relation_codes(passage.relations.names) * np.int32(passage.is_ud)
        self.of_label = relation_codes(passage.names["deprel"]) * np.int32(passage.is_ud)
        self.relations = self.of_label.take(votes.labels)
        """``(parsers, words)``."""
        tags = self.morphology.tags.take(words.columns["upos"])
        self.tags = np.append(tags, np.int32(len(UPOS)))
        """Last comes ROOT's."""

    def markers(self) -> Int64:
        """Each word's adposition or conjunction in any parser's tree, or -1. Last comes ROOT's."""
        markers, offsets = np.full(len(self.tags), -1), self.words.offsets
        firsts = np.repeat(offsets[:-1], np.diff(offsets))
        is_marker = _IS_MARKER.take(self.relations) & (self.votes.heads > 0)
        for heads, own in zip(self.votes.heads, map(np.flatnonzero, is_marker), strict=True):
            np.maximum.at(markers, firsts[own] + heads[own] - 1, own)
        return markers

    def arrays(self) -> dict[str, NDArray[Any]]:
        """As `ArcTable.attach` takes them."""
        columns, values = self.words.columns, self.morphology.features
        packed, shape = self.morphology(columns["upos"], columns["feats"]), self.relations.shape
        errors, children = (np.zeros((shape[0], shape[1] + 1), x) for x in (np.int32, np.int64))
        for k, tree in enumerate(zip(self.votes.heads, self.relations, strict=True)):
            errors[k, :-1], _, children[k, :-1] = check(self.words.offsets, *tree, packed)
        agreeing: Int32 = np.stack([values[x] for x in ("Case", "Number", "Gender", "Person")])
        return {
            "errors": errors,
            "children": children,
            "kinds_of_children": _KINDS_OF_CHILDREN,
            "feats": np.append(columns["feats"], np.int32(-1)),
            "agreeing": np.roll(agreeing, 1, axis=1),
            "relations": np.append(np.int32(0), np.roll(self.of_relation, 1)),
        }
