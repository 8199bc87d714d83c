"""Features that say how likely an arc is in UD, whatever the language.

Other label sets leave the relations at 0, and other tag sets the tags.
"""

import numpy as np

from ...._cached import cached_property
from ....corpus.arrays import Int32, Int64, bounds
from ..arcs import ArcVotes
from ..choices import Group, Integers
from ..passage import Passage, Words
from .inventory import RELATIONS, UPOS, relation_codes
from .rules import NONPROJECTIVE, Morphology, bits, check

_ROOT_TAG, _EDGE_TAG = len(UPOS), len(UPOS) + 1
_CHILDREN = (
    ("case", "mark", "cc", "cop", "nsubj csubj", "aux"),
    ("obj", "det", "punct", "conj", "obl advmod", "nmod amod nummod"),
)
_BETWEEN = {
    "verbs": "VERB AUX",
    "punctuation": "PUNCT",
    "conjunctions": "CCONJ SCONJ",
    "nouns": "NOUN PROPN",
    "adpositions": "ADP",
}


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
        self._tags = np.append(tags, np.int32(_ROOT_TAG))

    def categories(self, words: Int64, parents: Int64, relations: Int32, reach: Int64) -> Group:
        return {
            "relation": self.of_relation.take(relations),
            "tag": self._tags[words],
            "head's tag": self._tags[parents],
            "reach": reach + 6,
        }

    @cached_property
    def markers(self) -> Int64:
        """Each word's adposition or conjunction in any parser's tree, or -1. Last comes ROOT's."""
        markers, offsets = np.full(len(self._tags), -1), self.words.offsets
        firsts = np.repeat(offsets[:-1], np.diff(offsets))
        is_marker = np.isin(RELATIONS, ["case", "mark"]).take(self.relations) & (
            self.votes.heads > 0
        )
        for heads, own in zip(self.votes.heads, map(np.flatnonzero, is_marker), strict=True):
            np.maximum.at(markers, firsts[own] + heads[own] - 1, own)
        return markers

    def details(self, words: Int64, parents: Int64, relations: Int32, sources: Int64) -> Group:
        """Each arc as a part of the tree of the parser in `sources`."""
        tags, offsets, columns = self._tags, self.words.offsets, self.words.columns
        packed = self.morphology(columns["upos"], columns["feats"])
        trees = zip(self.votes.heads, self.relations, strict=True)
        errors, kinds, children = (
            np.pad(np.stack(each), [(0, 0), (0, 1)])
            for each in zip(*(check(offsets, *tree, packed) for tree in trees), strict=True)
        )
        own, above = sources * len(tags) + words, sources * len(tags) + parents % len(tags)
        before, after = np.roll(tags, 1), np.roll(tags, -1)
        before[offsets[:-1]] = after[offsets[1:] - 1] = _EDGE_TAG
        before[-1] = after[-1] = _ROOT_TAG
        their_relations = np.pad(self.relations, [(0, 0), (0, 1)]).ravel()
        relation = self.of_relation.take(relations)
        found: Group = {
            "relation and side": relation * 2 + (parents > words),
            "head's relation": their_relations[above],
            "previous tag": before[words],
            "next tag": after[words],
            "head's previous tag": before[parents],
            "head's next tag": after[parents],
            "breaks a rule": errors.ravel()[own] > 0,
            "head breaks a rule": errors.ravel()[above] > 0,
            "non-projective": kinds.ravel()[own] & NONPROJECTIVE > 0,
            "same tag": tags[words] == tags[parents],
        }
        for role, at in ("", own), ("head's ", above):
            present = children.ravel()[at]
            for part, sets in enumerate(_CHILDREN, 1):
                flags = ((present & bits(names) > 0) << bit for bit, names in enumerate(sets))
                found[f"{role}dependents, part {part}"] = np.sum(list(flags), axis=0)
        return found | self._inflection(words, parents) | self._between(words, parents)

    def _inflection(self, words: Int64, parents: Int64) -> Group:
        feats = np.append(self.words.columns["feats"], np.int32(-1))
        own, above, values = feats[words], feats[parents], self.morphology.features
        found: Group = {name: values[name].take(own) for name in ("Case", "VerbForm", "PronType")}
        found |= {f"head's {name}": values[name].take(above) for name in ("Case", "VerbForm")}
        agreement: Integers = np.zeros(len(words), np.int32)
        for name in "Case", "Number", "Gender", "Person":
            one, other = values[name].take(own), values[name].take(above)
            agreement = 3 * agreement + (one * other > 0) + ((one == other) & (one > 0))
        return found | {"agreeing features": agreement}

    def _between(self, words: Int64, parents: Int64) -> Group:
        """What an arc spans. One to ROOT spans the words before."""
        tags, offsets = self._tags, self.words.offsets
        starts = np.repeat(offsets[:-1], np.diff(offsets))[words]
        low = np.where(parents < 0, starts, np.minimum(words, parents) + 1)
        high = np.maximum(words, parents)
        found: Group = {}
        for name, members in _BETWEEN.items():
            before = bounds(bits(members, UPOS) >> tags & 1)
            found[f"{name} between"] = np.minimum(before[high] - before[low], 3) / 2
        # The next and the last word with each word's tag tell whether a nearer one was passed over.
        order = np.argsort(tags.astype(np.uint8), kind="stable")
        following, preceding = np.full(len(tags), len(tags)), np.full(len(tags), -1)
        pairs = np.flatnonzero(tags[order[1:]] == tags[order[:-1]])
        following[order[pairs]], preceding[order[pairs + 1]] = order[pairs + 1], order[pairs]
        for name, end in ("head's", parents), ("word's", words):
            is_passed = np.where(end == high, preceding[end] >= low, following[end] < high)
            found[f"{name} tag between"] = is_passed
        return found
