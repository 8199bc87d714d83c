"""The parses of one stretch of text, as arrays over its positions with shared vocabularies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cmp_to_key
from itertools import compress

import numpy as np

from ..._cached import cached_property
from ...corpus import Corpus
from ...corpus._text import recode
from ...corpus.alignment.pairing import text_of
from ...corpus.arrays import Int32, Int64, Mask, bounds
from ...corpus.columns import BLANK, Column, code_table
from ...corpus.root_label import UD_SPELLING
from ...corpus.text import Text
from ...errors import InputError
from ...limits import MAX_COMBINED_PARSERS
from ...metrics.universal import universal_label
from .comments import Comments
from .cutting import Placed
from .schemes import is_ud

TAGS = ("upos", "xpos", "feats", "lemma")

# The columns of each vocabulary. A token's value is its word's, or its multiword line's.
_VOCABULARIES = (
    ("form", "token"),
    ("misc", "token_misc"),
    *((name,) for name in (*TAGS, "deprel")),
)


def check_parsers(count: int) -> None:
    if not 1 <= count <= MAX_COMBINED_PARSERS:
        raise InputError(
            f"expected 1 to {MAX_COMBINED_PARSERS} parsers to combine, found {count:,}"
        )


@dataclass(frozen=True)
class Words:
    """One parse. Each word of a multiword token has the token's span."""

    starts: Int64
    ends: Int64
    offsets: Int64
    parents: Int64
    """The index of each word's head: -1 for ROOT and -2 for none."""
    columns: dict[str, Int32] = field(default_factory=dict)
    """Indices into the passage's names, with -1 where the parse has no value."""

    @cached_property
    def opens_token(self) -> Mask:
        return np.append(True, self.starts[1:] != self.starts[:-1])[: len(self.starts)]

    @cached_property
    def multiword(self) -> Mask:
        opens = self.opens_token
        return np.asarray(~(opens & np.append(opens[1:], True)[: len(opens)]))

    @cached_property
    def sentence_spans(self) -> tuple[Int64, Int64]:
        firsts, stops = self.offsets[:-1], self.offsets[1:]
        return self.starts[firsts[firsts < stops]], self.ends[stops[firsts < stops] - 1]

    @cached_property
    def runs(self) -> tuple[Int64, Int64]:
        """The spans of the text that the parse has without a gap."""
        firsts, lasts = self.sentence_spans
        gaps = np.flatnonzero(firsts[1:] != lasts[:-1])
        return np.append(firsts[:1], firsts[gaps + 1]), np.append(lasts[gaps], lasts[-1:])

    def covers(self, starts: Int64, ends: Int64) -> Mask:
        """Whether the parse has words for all of each span. An empty span may touch an end."""
        firsts, lasts = self.runs
        if not len(firsts):
            return np.zeros(len(starts), bool)
        if len(firsts) == 1:
            return np.asarray((firsts <= starts) & (ends <= lasts))
        run = np.searchsorted(firsts, starts, side="right") - 1
        return np.asarray((run >= 0) & (ends <= lasts[run]))


class Passage:
    """The parses in an order that their content fixes, so that no sum depends on the given one."""

    def __init__(
        self, parses: Sequence[Placed], names: Sequence[str], gold: Placed | None = None
    ) -> None:
        placed = [*parses, *([gold] if gold else [])]
        given = _columns([each.corpus for each in placed])
        codes: list[dict[str, Int32]] = [{} for _ in placed]
        self.names: dict[str, tuple[str, ...]] = {}
        """For each column, the values that are in use, sorted."""
        for kinds in _VOCABULARIES:
            places = [(k, kind) for k, own in enumerate(given) for kind in kinds if kind in own]
            values, merged = _merge([given[k][kind] for k, kind in places], kinds[0])
            self.names |= dict.fromkeys(kinds, values)
            for (k, kind), column in zip(places, merged, strict=True):
                codes[k][kind] = column
            for own, each in zip(codes, placed, strict=True):
                own.setdefault(kinds[0], np.full(len(each.corpus.heads), -1, np.int32))
                own.setdefault(kinds[-1], own[kinds[0]])
        self.has_text = any(text_of(each.corpus) for each in parses)
        texts = [text_of(each.corpus) if self.has_text else None for each in placed]
        words = list(map(_words, placed, codes, texts))
        if self.has_text and not all(texts):
            lenders = [
                each for each, text in zip(words[: len(parses)], texts, strict=False) if text
            ]
            words = [
                each if text else _borrowing(each, sorted(lenders, key=_content))
                for each, text in zip(words, texts, strict=True)
            ]
        order = sorted(range(len(parses)), key=lambda k: (_content(words[k]), names[k]))
        self.parses = [words[k] for k in order]
        self.sources = [parses[k] for k in order]
        self.parsers = Column(np.arange(len(order), dtype=np.int32), tuple(names[k] for k in order))
        self.given_order = np.argsort(order)
        """Where each of the given parsers is among `parses`."""
        self.gold = words[-1] if gold else None
        self.base: Words | None = None
        """The file whose tokens and sentence breaks the result has, where gold has none."""
        self.size = max(int(each.ends.max(initial=0)) for each in words)
        self.relations = _relations(self.names["deprel"])
        """Each label up to its first colon."""
        self.root = _root_label(self.parses, self.names["deprel"])
        """The label that root words, and no others, must have; -1 if there is no such rule."""
        self.is_ud = is_ud(
            Column(
                np.concatenate([each.columns["deprel"] for each in self.parses]),
                self.names["deprel"],
            )
        )
        """Whether the labels are those of Universal Dependencies."""

    @cached_property
    def marks(self) -> Int64:
        """Where a document or a paragraph begins."""
        return Comments(self.sources).marks

    def column(self, name: str, codes: Int32) -> Column:
        return Column(codes, self.names[name])

    def relation_of(self, labels: Int32) -> Int32:
        return np.append(self.relations.codes, np.int32(-1)).take(labels)

    def is_relation(self, relations: Int32, *names: str) -> Mask:
        return np.array([name in names for name in (*self.relations.names, None)])[relations]


def _columns(corpora: Sequence[Corpus]) -> list[dict[str, Column]]:
    """Texts of one kind are read in one pass, so that each string is made and looked up once."""
    found = [{"deprel": each.parts.labels, "upos": each.parts.pos} for each in corpora]
    kinds: dict[tuple[object, ...], dict[int, Text]] = {}
    for k, corpus in enumerate(corpora):
        if text := corpus.parts.text:
            kinds.setdefault((text.layout, text.has_words, text.has_multiword), {})[k] = text
    for (_, has_words, has_multiword), texts in kinds.items():
        wanted = [*TAGS, *(["form", "misc"] if has_words else [])]
        wanted += ["token", "token_misc"] if has_words and has_multiword else []
        read, start = Text.join(list(texts.values())).columns(wanted), 0
        for k in texts:
            words = slice(start, start := start + len(corpora[k].heads))
            found[k] |= zip(wanted, [each and each.take(words) for each in read], strict=True)
    return [{name: column for name, column in own.items() if column} for own in found]


def _merge(columns: Sequence[Column], kind: str) -> tuple[tuple[str, ...], list[Int32]]:
    """The sorted names that are in use, and each column's codes into them.

    ``_`` is no value, except as a form, or in the FEATS or MISC of a parse that has any.
    """
    # Columns that were read together share one tuple of names.
    listed = {id(each.names): each.names for each in columns}
    used = {key: np.zeros(len(names) + 1, bool) for key, names in listed.items()}
    has_values = []
    for each in columns:
        own = np.zeros(len(each.names) + 1, bool)
        own[each.codes] = True
        found = np.flatnonzero(own[:-1])
        has_values.append(kind == "form" or len(found) != 1 or each.names[found[0]] != BLANK)
        used[id(each.names)] |= own & has_values[-1]
    kept = set().union(*(compress(listed[key], own.tolist()) for key, own in used.items()))
    kept -= set() if kind in ("form", "feats", "misc") else {BLANK}
    spelling = UD_SPELLING if kind == "deprel" and UD_SPELLING.keys() & kept else {}
    names = tuple(sorted(kept - {*spelling} | {*spelling.values()}))
    tables = {key: code_table(own, names, spelling) for key, own in listed.items()}
    return names, [
        recode(each.codes, tables[id(each.names)]) if has_any else np.full(len(each), -1, np.int32)
        for each, has_any in zip(columns, has_values, strict=True)
    ]


def _words(placed: Placed, columns: dict[str, Int32], text: Text | None) -> Words:
    corpus, positions = placed
    edges = text.edges if text else np.arange(len(corpus.heads) + 1)
    starts, ends = text.spans if text else (edges[:-1], edges[1:])
    shift = np.repeat(positions - edges[corpus.offsets[:-1]], corpus.lengths)
    words = Words(starts + shift, ends + shift, corpus.offsets, corpus.parents, columns)
    if not text or (kept := (text.widths > 0) | (text.multiword > 0)).all():
        return words
    # Tokens that are only white space are no words.
    before = bounds(kept.view(np.uint8))
    renumbered = np.append(np.where(kept, before[:-1], -2), [-2, -1])
    return Words(
        words.starts[kept],
        words.ends[kept],
        before[words.offsets],
        renumbered[words.parents[kept]],
        {name: codes[kept] for name, codes in columns.items()},
    )


def _borrowing(words: Words, lenders: Sequence[Words]) -> Words:
    """A parse without forms on the words of one that is segmented like it, or else empty."""
    for lender in lenders:
        if np.array_equal(lender.offsets, words.offsets):
            forms = {name: lender.columns[name] for name in ("form", "token")}
            return replace(
                words, starts=lender.starts, ends=lender.ends, columns=words.columns | forms
            )
    nothing = words.starts[:0]
    columns = {name: codes[:0] for name, codes in words.columns.items()}
    return Words(nothing, nothing, np.zeros(1, np.int64), nothing, columns)


def _root_label(parses: Sequence[Words], labels: Sequence[str]) -> int:
    used = np.concatenate([each.columns["deprel"][each.parents == -1] for each in parses])
    root = labels.index("root") if "root" in labels else -1
    return root if 2 * np.count_nonzero(used == root) > np.count_nonzero(used >= 0) else -1


@cmp_to_key
def _content(one: Words, other: Words) -> int:
    """Orders parses by their bytes. The first array nearly always settles it."""
    arrays = ([w.parents, w.starts, w.offsets, *w.columns.values()] for w in (one, other))
    for a, b in zip(*arrays, strict=True):
        if not np.array_equal(a, b):
            return -1 if a.tobytes() < b.tobytes() else 1
    return 0


def _relations(labels: Sequence[str]) -> Column:
    universal = [universal_label(label) for label in labels]
    names = tuple(sorted(set(universal)))
    index = {name: code for code, name in enumerate(names)}
    return Column(np.array([index[name] for name in universal], np.int32), names)
