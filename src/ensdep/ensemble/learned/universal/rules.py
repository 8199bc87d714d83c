"""The level 3 syntax rules of `udvalidate`: which words of a tree break them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....corpus import Corpus
from ....corpus.arrays import Int32, Int64, Mask
from ..schemes import is_ud
from ._rules import Rules
from .inventory import OUTER, RELATIONS, UPOS, feature_codes, relation_codes, tag_codes

KINDS = (
    *("rel-upos", "leaf", "right-to-left", "too-many-subjects", "too-many-objects"),
    *("obl-should-be-nmod", "goeswith-gap", "punct-is-nonproj", "punct-causes-nonproj"),
)
"""Of error, in the order of their bits."""

_NOT_A_MARKER = "PROPN ADJ PRON DET NUM AUX"
_ONLY_TAGS = {
    "det": "DET PRON",
    "nummod": "NUM NOUN SYM",
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "expl": "PRON DET PART",
    "aux": "AUX",
    "cop": "AUX PRON DET SYM",
    "punct": "PUNCT",
}
_NEVER_TAGS = {
    "case": _NOT_A_MARKER,
    "mark": f"{_NOT_A_MARKER} NOUN INTJ",
    "cc": f"{_NOT_A_MARKER} NOUN INTJ VERB",
}
_UNDER_ANY = "goeswith reparandum conj punct"
_ONLY_CHILDREN = {
    **dict.fromkeys(("case", "mark", "clf"), f"{_UNDER_ANY} fixed cc advmod obl"),
    **dict.fromkeys(("aux", "cop"), f"{_UNDER_ANY} fixed cc"),
    "det": f"{_UNDER_ANY} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "cc": f"{_UNDER_ANY} fixed",
    "fixed": _UNDER_ANY,
    "goeswith": "",
    "punct": "punct",
}
_SETS = {
    "rightward": "conj fixed flat goeswith appos",
    "subject": "nsubj csubj",
    "nominal": "nsubj obj iobj obl vocative dislocated expl nmod " + OUTER,
    "clausal": "cop nsubj csubj " + OUTER,
    "of_possessive": "appos acl nmod",
    **{name: name for name in ("obj", "obl", "punct", "fixed", "goeswith", "advmod", "det")},
}


def bits(names: str, inventory: Sequence[str] = RELATIONS) -> int:
    return sum(1 << inventory.index(name) for name in names.split())


def _rules() -> Rules:
    all_tags, all_relations = (1 << len(UPOS)) - 2, (1 << len(RELATIONS)) - 1
    tags = [
        all_tags & ~bits(_ONLY_TAGS[name], UPOS)
        if name in _ONLY_TAGS
        else bits(_NEVER_TAGS.get(name, ""), UPOS)
        for name in RELATIONS
    ]
    children = [
        all_relations & ~bits(_ONLY_CHILDREN[name]) if name in _ONLY_CHILDREN else 0
        for name in RELATIONS
    ]
    return Rules(
        {
            **{key: bits(names) for key, names in _SETS.items()},
            "of_punctuation": bits("punct root") | 1,
            "nouns": bits("NOUN PROPN PRON", UPOS),
            "negators": bits("PART ADV", UPOS),
            "punctuation": bits("PUNCT", UPOS),
            "proper": bits("PROPN", UPOS),
        },
        np.array(tags, np.int64),
        np.array(children, np.int64),
    )


RULES = _rules()


class Checked(NamedTuple):
    """For each word."""

    errors: Int32
    """How many errors the validator reports."""
    kinds: Int32
    """A bit for each of `KINDS`."""
    children: Int64
    """A bit for each relation that a dependent has."""


def check(offsets: Int64, heads: Int32, relations: Int32, morphology: Int32) -> Checked:
    """A head of -1 is none. The rules on crossing arcs apply only where the heads form a tree."""
    return Checked(*RULES.check(offsets, heads, relations, morphology))


class Morphology:
    """Packs what the rules ask of a word's UPOS and FEATS into one number."""

    def __init__(self, upos: Sequence[str], feats: Sequence[str]) -> None:
        self.tags, self.features = tag_codes(upos), feature_codes(feats)
        own = self.features
        self._packed = own["ExtPos"] << 5 | own["Polarity"] << 10 | own["Poss"] << 11

    def __call__(self, upos: Int32, feats: Int32) -> Int32:
        return self.tags.take(upos) | self._packed.take(feats)


def check_corpus(corpus: Corpus) -> Checked | None:
    """None, unless the labels are those of UD."""
    labels = corpus.parts.labels
    if not (labels and is_ud(labels)):
        return None
    text = corpus.parts.text
    upos, feats = text.columns(["upos", "feats"]) if text else (None, None)
    nothing = np.full(len(corpus.heads), -1, np.int32)
    morphology = Morphology(upos.names if upos else (), feats.names if feats else ())(
        upos.codes if upos else nothing, feats.codes if feats else nothing
    )
    relations = relation_codes(labels.names).take(labels.codes)
    return check(corpus.offsets, corpus.heads, relations, morphology)


def ud_errors(corpus: Corpus) -> dict[str, Mask]:
    """For each kind of error, the words that have it. Nothing, unless the labels are UD's."""
    found = check_corpus(corpus)
    return {name: found.kinds >> bit & 1 > 0 for bit, name in enumerate(KINDS)} if found else {}
