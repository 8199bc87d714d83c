"""Other libraries' parses as CoNLL-U text, for the one reader to make a corpus of.

None of those libraries is imported unless the caller holds one of its objects or asks for a frame.
"""

import numbers
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..errors import InputError
from .columns import Column
from .formats.layouts import CONLLU

FIELDS = CONLLU.columns
_HEAD = FIELDS.index("head")
_FRAME_ALIASES = {"text": "form", "word": "form", "label": "deprel", "sentence_id": "sentence"}
_BREAKS = re.compile(r"[\t\n\r]")
_CLASSES = {
    "conllu": ("conllu.models", "TokenList"),
    "spaCy": ("spacy.tokens", "Doc", "Span"),
    "stanza": ("stanza.models.common.doc", "Document", "Sentence"),
    "pandas": ("pandas", "DataFrame"),
}

# Comment lines, and the values of FIELDS for each line that follows.
_Sentence = tuple[Sequence[str], Iterable[Sequence[Any]]]


def _field(value: Any) -> str:
    text = "" if value is None else str(value)
    return _BREAKS.sub(" ", text) or "_"


def _number(value: Any) -> str:
    """An ID or a HEAD. A frame with a gap in such a column holds it as floats."""
    is_whole = isinstance(value, numbers.Real) and float(value).is_integer()
    return str(int(value)) if is_whole else _field(value).strip()


def _text(sentences: Iterable[_Sentence]) -> str:
    """Heads are checked here, since the reader could name only a line that the user never saw."""
    lines = []
    for number, (comments, rows) in enumerate(sentences, 1):
        table = [
            [_number(row[0]), *map(_field, row[1:_HEAD]), _number(row[_HEAD])]
            + [_field(value) for value in row[_HEAD + 1 :]]
            for row in rows
        ]
        words = [row for row in table if "-" not in row[0] and "." not in row[0]]
        if not words:
            raise InputError(f"sentence {number} has no words")
        for place, row in enumerate(words, 1):
            where, head = f"sentence {number}, word {place}", row[_HEAD]
            if row[0] != str(place):
                raise InputError(f"{where}: expected the ID {place}, found {row[0][:20]}")
            if not (head.isdecimal() and len(head) < 10 and int(head) <= len(words)):
                found = "none; parse the text first" if head == "_" else head[:20]
                raise InputError(f"{where}: expected a head from 0 to {len(words)}, found {found}")
        lines += [*(_BREAKS.sub(" ", line) for line in comments), *map("\t".join, table), ""]
    return "".join(f"{line}\n" for line in lines)


def _types(library: str) -> tuple[type, ...]:
    """A library's classes, or none if nobody has imported it."""
    module, *names = _CLASSES[library]
    return tuple(getattr(sys.modules[module], name) for name in names if sys.modules.get(module))


def _each(given: Any, library: str, what: str) -> Iterator[Any]:
    """One object of this library, or each of several."""
    types = _types(library)
    is_many = isinstance(given, Iterable) and not isinstance(given, (*types, str))
    for item in given if is_many else [given]:
        if not isinstance(item, types):
            raise InputError(f"expected {library} {what}, found {type(item).__name__}")
        yield item


def conllu_text(token_lists: Any) -> str:
    """Of one ``conllu.TokenList`` or several."""

    def sentence(tokens: Any) -> _Sentence:
        write = sys.modules["conllu.serializer"].serialize_field
        comments = [
            f"# {key}" if value in (None, "") else f"# {key} = {value}"
            for key, value in tokens.metadata.items()
            if key != "global.columns"  # the lines get the ten standard ones
        ]
        rows = (
            [write(token.get("id", place)), *(write(token.get(name)) for name in FIELDS[1:])]
            for place, token in enumerate(tokens, 1)
        )
        return comments, rows

    return _text(map(sentence, _each(token_lists, "conllu", "token lists")))


def spacy_text(docs: Any) -> str:
    """Of one spaCy ``Doc`` or ``Span``, or several. A span must hold whole sentences."""

    def row(token: Any, start: int) -> Sequence[Any]:
        is_root = token.head.i == token.i
        place = token.head.i - start + 1
        head = 0 if is_root else place if place > 0 else "one before it"
        tags = token.lemma_, token.pos_, token.tag_, token.morph
        misc = None if token.whitespace_ else "SpaceAfter=No"
        return token.i - start + 1, token.text, *tags, head, token.dep_, None, misc

    def sentences() -> Iterator[_Sentence]:
        for number, doc in enumerate(_each(docs, "spaCy", "documents"), 1):
            if not len(doc):
                continue
            if not doc[:].doc.has_annotation("DEP"):
                raise InputError(f"document {number} has no heads; use a pipeline with a parser")
            starts = [token.i - doc[0].i for token in doc[1:] if token.is_sent_start]
            for start, end in pairwise([0, *starts, len(doc)]):
                span = doc[start:end]
                yield [f"# text = {span.text.strip()}"], [row(token, span.start) for token in span]

    return _text(sentences())


def stanza_text(docs: Any) -> str:
    """Of one stanza ``Document`` or ``Sentence``, or several."""

    def row(entry: dict[str, Any], joiner: str) -> Sequence[Any]:
        name = joiner.join(map(str, np.atleast_1d(entry["id"])))
        return name, entry.get("text"), *map(entry.get, FIELDS[2:])

    def rows(sentence: Any) -> Iterator[Sequence[Any]]:
        # Only `to_dict` puts the spacing back into MISC.
        yield from (row(entry, "-") for token in sentence.tokens for entry in token.to_dict())
        yield from (row(word.to_dict(), ".") for word in getattr(sentence, "empty_words", ()))

    return _text(
        (sentence.comments, sorted(rows(sentence), key=lambda line: _order(line[0])))
        for doc in _each(docs, "stanza", "documents")
        for sentence in getattr(doc, "sentences", [doc])
    )


def _frame_columns(frame: Any) -> dict[str, list[Any]]:
    """The frame's columns and index levels by their usual names, with None for what is missing."""
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    given: dict[str, Any] = {}
    for title, column in (*frame.items(), *((level.name, level) for level in levels)):
        given.setdefault(str(title).strip().lower(), column)
    for alias, name in _FRAME_ALIASES.items():
        if alias in given:
            given.setdefault(name, given[alias])
    if "head" not in given or not given.keys() & {"id", "sentence", "sent_id"}:
        found = ", ".join(str(title)[:20] for title in frame.columns[:12]) or "no columns"
        raise InputError(
            "expected a frame with a row for each word, a head column, and an id, sentence or "
            f"sent_id column; found {found}"
        )
    columns = {
        name: given[name].to_numpy(object, copy=True, na_value=None).tolist()
        for name in (*FIELDS, "sentence", "sent_id", "token", "token_misc", "token_words")
        if name in given
    }
    for name in FIELDS:
        for kind in set(map(type, columns.get(name, ()))):
            if issubclass(kind, dict | list | tuple | set):
                raise InputError(
                    f"the frame's column {name} holds a {kind.__name__}; expected text as in "
                    "CoNLL-U. Corpus.from_conllu and from_stanza take those libraries' own values"
                )
    return columns


def _order(value: Any) -> tuple[int, int]:
    """Sorts a sentence's IDs: a multiword token before its words, an empty node after its word."""
    found = re.fullmatch(r"([0-9]{1,9})(?:(-)[0-9]+|\.([0-9]{1,9}))?", _number(value))
    if not found:
        raise InputError(f"expected an ID such as 1, 1-2 or 1.1, found {_field(value)[:20]!r}")
    return int(found[1]), -1 if found[2] else int(found[3] or 0)


def _frame_starts(columns: dict[str, list[Any]]) -> list[int]:
    """The first row of each sentence: where its name changes, or the IDs start again."""
    keys = [columns[key] for key in ("sentence", "sent_id") if key in columns]
    names = list(zip(*keys, strict=True))
    starts = [row for row in range(len(names)) if not row or names[row] != names[row - 1]]
    if "id" in columns:
        steps = enumerate(pairwise([(sys.maxsize, 0), *map(_order, columns["id"])]))
        again = (row for row, (last, own) in steps if own <= min(last, (1, 0)) or not row)
        return sorted({*starts, *again})
    if len({names[row] for row in starts}) < len(starts):
        raise InputError("the rows of a sentence must be together; sort the frame by sentence")
    return starts


def frame_text(frame: Any) -> str:
    """Of a pandas frame with a row for each word, such as `to_frame` gives."""
    if not isinstance(frame, _types("pandas")):
        raise InputError(f"expected a pandas DataFrame, found {type(frame).__name__}")
    columns = _frame_columns(frame)
    n_rows = len(columns["head"])

    def value(name: str, row: int) -> Any:
        return columns[name][row] if name in columns else None

    def rows(start: int, end: int) -> Iterator[Sequence[Any]]:
        for place, row in enumerate(range(start, end), 1):
            if (size := _number(value("token_words", row))).isdecimal() and int(size) > 1:
                span = f"{place}-{place + int(size) - 1}"
                yield span, value("token", row), *[None] * 7, value("token_misc", row)
            own = value("id", row) if "id" in columns else place
            yield own, *(value(name, row) for name in FIELDS[1:])

    def comments(row: int) -> list[str]:
        name = _field(value("sent_id", row))
        return [] if name == "_" else [f"# sent_id = {name}"]

    bounds = pairwise([*_frame_starts(columns), n_rows])
    return _text((comments(start), rows(start, end)) for start, end in bounds)


def text_of_object(given: Any) -> str | None:
    """Of whichever of those libraries' objects this is, or is a list of; else None."""
    if isinstance(given, _types("pandas")):
        return frame_text(given)
    first = given[0] if isinstance(given, list | tuple) and len(given) else None
    for library, write in ("conllu", conllu_text), ("spaCy", spacy_text), ("stanza", stanza_text):
        if isinstance(given, types := _types(library)) or isinstance(first, types):
            return write(given)
    return None


def to_frame(corpus: Any) -> Any:
    """A pandas frame with a row for each word of a corpus, and the columns that it has."""
    try:
        import pandas as pd  # type: ignore[import-untyped,unused-ignore]
    except ImportError:
        raise InputError("a frame needs pandas: install it with `pip install pandas`") from None
    sentence = np.repeat(np.arange(len(corpus)), corpus.lengths)
    found: dict[str, Any] = {"sentence": sentence}
    (names,) = corpus.columns("sent_id")
    if names and set(names.names) - {"_"}:
        found["sent_id"] = names.take(sentence).tolist()
    found["id"] = np.arange(1, len(sentence) + 1) - corpus.offsets[sentence]
    own = [name for name in corpus.column_names if name not in ("token", "token_misc", "sent_id")]
    values = {
        name: column.tolist()
        for name, column in zip(own, corpus.columns(*own), strict=True)
        if column
    }
    heads = corpus.heads.astype(np.int64)
    values["head"] = pd.arrays.IntegerArray(heads, heads < 0) if (heads < 0).any() else heads
    if corpus.labels is not None:
        values["deprel"] = Column(corpus.labels, corpus.label_names).tolist()
    if corpus.pos is not None and not values.keys() & {"upos", "xpos"}:
        values["upos"] = Column(corpus.pos, corpus.pos_names).tolist()
    found |= {name: values[name] for name in FIELDS if name in values} | values
    if corpus.confidence is not None:
        found["confidence"] = corpus.confidence
    return pd.DataFrame(found | _multiword_columns(corpus))


def _multiword_columns(corpus: Any) -> dict[str, Any]:
    """Each word's token, and on a token's first word the number of its words."""
    text = corpus.parts.text
    if not text or not text.tokens.has_multiword:
        return {}
    firsts = np.flatnonzero(text.tokens.is_first)
    sizes = np.zeros(len(corpus.heads), np.int64)
    sizes[firsts] = np.diff(firsts, append=len(sizes))
    names = "token", "token_misc"
    columns = zip(names, corpus.columns(*names), strict=True)
    return {name: column.tolist() for name, column in columns if column} | {"token_words": sizes}
