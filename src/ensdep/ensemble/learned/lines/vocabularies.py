"""The columns of several parses, as codes into vocabularies that they share."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ....corpus import Corpus
from ....corpus._text import FieldReader, recode
from ....corpus.arrays import Int32
from ....corpus.columns import BLANK, Column, code_table
from ....corpus.root_label import UD_SPELLING
from ....corpus.text import Text
from .._loops import count_codes
from .lines import Lines
from .strings import Names, join

TAGS = ("upos", "xpos", "feats", "lemma")
_READ = ("form", *TAGS)

Vocabularies = dict[str, Names | tuple[str, ...]]


class Columns(NamedTuple):
    names: Vocabularies
    """The vocabulary of each column. A token's value is its word's, or its multiword line's."""
    codes: list[dict[str, Int32]]
    lines: list[Lines | None]


def coded_columns(corpora: Sequence[Corpus]) -> Columns:
    """The vocabularies, and each corpus's codes into them and its lines."""
    reader, texts = FieldReader(len(_READ)), _in_fixed_order(corpora)
    lines = {
        k: Lines(text, reader, _READ if text.has_words else ("", *TAGS))
        for k, text in texts.items()
    }
    read = [lines[k].codes if k in lines else {} for k in range(len(corpora))]
    for k, text in texts.items():
        if "form" in read[k] and text.has_multiword:
            read[k]["token"] = _tokens(text, lines[k], reader)
    values = {name: Names(reader.values(column)) for column, name in enumerate(_READ)}
    names: Vocabularies = dict.fromkeys(("form", "token"), values["form"])

    for name in "upos", "xpos", "feats":
        own = tuple(values[name])
        given = [Column(each[name], own) if name in each else None for each in read]
        used = set(own)
        for k, corpus in enumerate(corpora):
            if name == "upos" and k not in texts and corpus.parts.pos:
                given[k] = corpus.parts.pos
                used |= _in_use(corpus.parts.pos)
        names[name] = _recode(name, given, used, read)
    names["lemma"] = values["lemma"]
    for blank in np.flatnonzero(values["lemma"].strings.equals(BLANK)).tolist():
        for lemmas in (each["lemma"] for each in read if "lemma" in each):
            lemmas[lemmas == blank] = -1
    labels = [each.parts.labels for each in corpora]
    used = set().union(*map(_in_use, filter(None, labels)))
    names["deprel"] = _recode("deprel", labels, used, read)

    for own_codes, corpus in zip(read, corpora, strict=True):
        for name in {*_READ, "deprel"} - own_codes.keys():
            own_codes[name] = np.full(len(corpus.heads), -1, np.int32)
        own_codes.setdefault("token", own_codes["form"])
    codes = [{name: each[name] for name in names} for each in read]
    return Columns(names, codes, [lines.get(k) for k in range(len(corpora))])


def _in_fixed_order(corpora: Sequence[Corpus]) -> dict[int, Text]:
    """Words are numbered as they appear, so the order of reading must not be the given one."""
    texts = [(k, each.parts.text) for k, each in enumerate(corpora) if each.parts.text]
    return dict(sorted(texts, key=lambda each: each[1].data))


def _tokens(text: Text, lines: Lines, reader: FieldReader) -> Int32:
    forms = reader.code(0, join(lines.field(lines.ranges, "form"), end="\n").data)
    tokens, inner = lines.codes["form"].copy(), np.flatnonzero(text.multiword)
    tokens[inner] = forms[np.searchsorted(lines.range_words, inner, side="right") - 1]
    return tokens


def _in_use(column: Column) -> set[str]:
    return set(compress(column.names, count_codes(column.codes, len(column.names)).tolist()))


def _recode(
    name: str, columns: Sequence[Column | None], used: set[str], codes: list[dict[str, Int32]]
) -> tuple[str, ...]:
    """Put each column in `codes`, and return the sorted names that those stand for.

    ``_`` is no value, except in the FEATS of a parse that has any.
    """
    filled = {k: each for k, each in enumerate(columns) if each}
    if name == "feats" and BLANK in used:
        is_blank = {k: each.codes == each.names.index(BLANK) for k, each in filled.items()}
        for k in [k for k, own in is_blank.items() if own.all()]:
            del filled[k], is_blank[k], codes[k][name]
        used = used if any(own.any() for own in is_blank.values()) else used - {BLANK}
    else:
        used = used - {BLANK}
    spelling = UD_SPELLING if name == "deprel" and UD_SPELLING.keys() & used else {}
    names = tuple(sorted(used - {*spelling} | {*spelling.values()}))
    # Columns that were read together share one tuple of names.
    shared = {id(each.names): each.names for each in filled.values()}
    tables = {key: code_table(own, names, spelling) for key, own in shared.items()}
    for k, each in filled.items():
        codes[k][name] = recode(each.codes, tables[id(each.names)])
    return names
