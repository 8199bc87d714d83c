"""The columns of several parses, as codes into vocabularies that they share."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from ....corpus import Corpus
from ....corpus._text import recode
from ....corpus.arrays import Int32
from ....corpus.columns import BLANK, Column, code_table
from ....corpus.root_label import UD_SPELLING
from ....corpus.text import Text

TAGS = ("upos", "xpos", "feats", "lemma")

# The columns of each vocabulary. A token's value is its word's, or its multiword line's.
_VOCABULARIES = (("form", "token"), *((name,) for name in (*TAGS, "deprel")))


def coded_columns(
    corpora: Sequence[Corpus],
) -> tuple[dict[str, tuple[str, ...]], list[dict[str, Int32]]]:
    """The vocabulary of each column, and each corpus's codes into them."""
    # Words are numbered as they appear, so the order of reading must not be the given one.
    data = [each.parts.text.data if each.parts.text else b"" for each in corpora]
    order = sorted(range(len(corpora)), key=data.__getitem__)
    given = dict(zip(order, _columns([corpora[k] for k in order]), strict=True))
    names: dict[str, tuple[str, ...]] = {}
    codes: list[dict[str, Int32]] = [{} for _ in corpora]
    for kinds in _VOCABULARIES:
        places = [(k, kind) for kind in kinds for k in order if kind in given[k]]
        merge = _merge_words if kinds[0] in ("form", "lemma") else _merge
        values, merged = merge([given[k][kind] for k, kind in places], kinds[0])
        names |= dict.fromkeys(kinds, values)
        for (k, kind), column in zip(places, merged, strict=True):
            codes[k][kind] = column
        for own, corpus in zip(codes, corpora, strict=True):
            own.setdefault(kinds[0], np.full(len(corpus.heads), -1, np.int32))
            own.setdefault(kinds[-1], own[kinds[0]])
    return names, codes


def _columns(corpora: Sequence[Corpus]) -> list[dict[str, Column]]:
    """Texts of one kind are read in one pass, so that each string is made and looked up once."""
    found = [{"deprel": each.parts.labels, "upos": each.parts.pos} for each in corpora]
    kinds: dict[tuple[object, ...], dict[int, Text]] = {}
    for k, corpus in enumerate(corpora):
        if text := corpus.parts.text:
            kinds.setdefault((text.layout, text.has_words, text.has_multiword), {})[k] = text
    for (_, has_words, has_multiword), texts in kinds.items():
        wanted = [*TAGS, *(["form"] if has_words else [])]
        wanted += ["token"] if has_words and has_multiword else []
        read, start = Text.join(list(texts.values())).columns(wanted), 0
        for k in texts:
            words = slice(start, start := start + len(corpora[k].heads))
            found[k] |= zip(wanted, [each and each.take(words) for each in read], strict=True)
    return [{name: column for name, column in own.items() if column} for own in found]


def _merge_words(columns: Sequence[Column], kind: str) -> tuple[tuple[str, ...], list[Int32]]:
    """As `_merge` for forms and lemmas, which are too many to sort. ``_`` is no lemma."""
    listed = list({id(each.names): each.names for each in columns}.values())
    names = listed[0] if len(listed) == 1 else tuple(dict.fromkeys(chain(*listed)))
    tables = {id(own): code_table(own, names) for own in listed[1:]}
    merged = [
        recode(each.codes, tables[id(each.names)]) if id(each.names) in tables else each.codes
        for each in columns
    ]
    if kind == "lemma" and BLANK in names:
        blank = names.index(BLANK)
        merged = [np.where(codes == blank, np.int32(-1), codes) for codes in merged]
    return names, merged


def _merge(columns: Sequence[Column], kind: str) -> tuple[tuple[str, ...], list[Int32]]:
    """The sorted names that are in use, and each column's codes into them.

    ``_`` is no value, except in the FEATS of a parse that has any.
    """
    # Columns that were read together share one tuple of names.
    listed = {id(each.names): each.names for each in columns}
    used = {key: np.zeros(len(names) + 1, bool) for key, names in listed.items()}
    has_values = []
    for each in columns:
        own = np.zeros(len(each.names) + 1, bool)
        own[each.codes] = True
        found = np.flatnonzero(own[:-1])
        has_values.append(len(found) != 1 or each.names[found[0]] != BLANK)
        used[id(each.names)] |= own & has_values[-1]
    kept = set().union(*(compress(listed[key], own.tolist()) for key, own in used.items()))
    kept -= set() if kind == "feats" else {BLANK}
    spelling = UD_SPELLING if kind == "deprel" and UD_SPELLING.keys() & kept else {}
    names = tuple(sorted(kept - {*spelling} | {*spelling.values()}))
    tables = {key: code_table(own, names, spelling) for key, own in listed.items()}
    return names, [
        recode(each.codes, tables[id(each.names)]) if has_any else np.full(len(each), -1, np.int32)
        for each, has_any in zip(columns, has_values, strict=True)
    ]
