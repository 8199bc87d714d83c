"""The file formats as maps of their columns, and the options that say how to read a file."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..._cached import cached_property
from ..._options import check_choice
from ...errors import InputError

UPOS_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
})  # fmt: skip

ANY = 1 << 20
"""No limit on the columns: CoNLL 2008 and 2009 add one for each predicate."""


@dataclass(frozen=True)
class Layout:
    """The columns of a format with one word a line.

    The scanner, the column reader and the writer find every field through this map. Columns
    count from 0, and -1 is one that the layout lacks.
    """

    name: str
    columns: tuple[str, ...]
    min_columns: int
    max_columns: int
    padded_columns: int = 0
    """Shorter lines are filled up to this with ``_``."""
    spares: tuple[tuple[str, str], ...] = ()
    """Pairs of a column and the one that serves where it is ``_``."""
    header: str | None = None
    """The names in the header of CoNLL-U Plus."""

    @cached_property
    def indices(self) -> dict[str, int]:
        """Each named column that the lines have."""
        width = ANY if self.max_columns == ANY else max(self.min_columns, self.padded_columns)
        return {name: index for index, name in enumerate(self.columns[:width]) if name != "_"}

    def index(self, name: str) -> int:
        return self.indices.get(name, -1)

    def with_spare(self, name: str) -> tuple[int, int]:
        return self.index(name), self.index(dict(self.spares).get(name, "_"))

    @property
    def id(self) -> int:
        return self.index("id")

    @property
    def head(self) -> int:
        return self.index("head")

    @property
    def label(self) -> int:
        return self.index("deprel")

    @property
    def misc(self) -> int:
        return self.index("misc")

    @property
    def form(self) -> tuple[int, int]:
        return self.with_spare("form")

    @property
    def pos(self) -> tuple[int, int]:
        if "upos" in self.indices:
            return self.index("upos"), self.index("xpos")
        return self.with_spare("xpos")


@dataclass(frozen=True)
class ListLayout:
    """A format with one sentence a line."""

    name: str
    separator: str = " "

    @property
    def numbered(self) -> bool:
        return self.name == "numbered-heads"


def _layout(name: str, columns: str, lowest: int, highest: int, **spares: str) -> Layout:
    padded = lowest if lowest == highest else 0
    return Layout(name, tuple(columns.split()), lowest, highest, padded, tuple(spares.items()))


_CONLL08 = "id whole_form whole_lemma gpos ppos form lemma xpos head deprel pred"
_CONLL09 = "id form lemma plemma gpos xpos feats pfeat {} fillpred pred"
_SPARES_09 = {"lemma": "plemma", "xpos": "gpos", "feats": "pfeat"}
CONLLU = _layout("conllu", "id form lemma upos xpos feats head deprel deps misc", 10, 10)
LAYOUTS = {
    layout.name: layout
    for layout in (
        CONLLU,
        _layout("conllx", "id form lemma upos xpos feats head deprel phead pdeprel", 8, 10),
        _layout("conll08", _CONLL08, 10, ANY, form="whole_form", lemma="whole_lemma", xpos="gpos"),
        _layout("conll09", _CONLL09.format("head phead deprel pdeprel"), 11, ANY, **_SPARES_09),
        _layout(
            "conll09-predicted", _CONLL09.format("ghead head gdeprel deprel"), 12, ANY, **_SPARES_09
        ),
        _layout("corenlp", "id form lemma xpos ner head deprel", 7, 7),
    )
}
LIST_FORMATS = ("heads", "numbered-heads")
FORMATS = (*LAYOUTS, *LIST_FORMATS)

_SYNONYMS = {"word": "form", "cpostag": "upos", "postag": "xpos", "pos": "xpos", "label": "deprel"}


def named_layout(name: str, columns: Iterable[str]) -> Layout:
    """The layout with exactly these columns. A ``ValueError`` says what is wrong with them."""
    names = tuple(columns)
    for column in names:
        if column != "_" and names.count(column) > 1:
            raise ValueError(f"names {column[:40]} twice")
    if "head" not in names:
        raise ValueError("names no HEAD column")
    return Layout(name, names, len(names), len(names), len(names))


def check_format(format: str | None) -> None:
    if format is not None:
        check_choice("format", format, FORMATS)


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of :func:`read`."""

    format: str | None = None
    columns: str | Sequence[str] | None = None
    encoding: str | None = None
    lenient: bool = False

    def __post_init__(self) -> None:
        check_format(self.format)
        _ = self.layout
        try:
            if self.encoding is not None:
                "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"encoding is {self.encoding!r:.40}; expected a name such as utf-8 or latin-1"
            ) from None

    @cached_property
    def layout(self) -> Layout | None:
        """The layout that ``columns`` describes."""
        given = self.columns
        if given is None:
            return None
        listed = re.split(r"\s*,\s*|\s+", given.strip()) if isinstance(given, str) else given
        try:
            if not isinstance(listed, Sequence) or not all(isinstance(n, str) for n in listed):
                raise ValueError("is not a list of names")
            names = [name.lower() or "_" for name in listed]
            return named_layout("columns", (_SYNONYMS.get(name, name) for name in names))
        except ValueError as error:
            raise InputError(
                f"`columns=` {error}; expected names such as id,form,_,xpos,_,head,deprel"
            ) from None
