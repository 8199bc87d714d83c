"""The parses of one stretch of text, as arrays over its positions with shared vocabularies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cmp_to_key
from itertools import compress

import numpy as np

from ..._cached import cached_property
from ...corpus._text import recode
from ...corpus.alignment.answers import is_whole
from ...corpus.alignment.pairing import text_of
from ...corpus.alignment.stretches import Placed
from ...corpus.arrays import Int32, Int64, Mask, bounds
from ...corpus.columns import BLANK, Column
from ...errors import InputError
from ...limits import MAX_COMBINED_PARSERS
from ...metrics.universal import universal_label
from . import status
from ._loops import parents_of
from ._model import number
from .lines import MARKS, Lines, Names, Strings
from .lines.vocabularies import TAGS as TAGS
from .lines.vocabularies import Vocabularies, coded_columns
from .schemes import choose_scheme

_FEW_MARKS = 5  # so many may stand where no other parser breaks, however short the text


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
    def sentence_of(self) -> Int64:
        lengths = np.diff(self.offsets)
        return np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)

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


@dataclass(frozen=True, eq=False)
class Source:
    """One input. `starts` and `ends` cover all its words, even those that are only white space."""

    placed: Placed
    words: Words
    starts: Int64
    ends: Int64
    kept: Int64
    """Where each of `words` is among all."""
    lines: Lines | None
    is_gold: bool = False

    @cached_property
    def sentence_spans(self) -> tuple[Int64, Int64]:
        offsets = self.placed.corpus.offsets
        return self.starts[offsets[:-1]], self.ends[offsets[1:] - 1]

    @property
    def is_multiword(self) -> Mask:
        found = np.zeros(len(self.starts), bool)
        found[self.kept] = self.words.multiword
        return found

    @cached_property
    def marks(self) -> Int64:
        """Where a document or a paragraph begins."""
        if not self.lines:
            return self.starts[:0]
        comments = self.lines.comments
        return self.sentence_spans[0][comments.sentences[comments.has_key(*MARKS)]]

    @cached_property
    def is_whole(self) -> Mask:
        return is_whole(self.placed.corpus)

    def is_written(self, column: str) -> Mask:
        """Whether each corrected sentence has the last word on a column, even where it is blank."""
        return self.is_whole & status.fills(self.placed.corpus, column)


class Passage:
    """The parses in an order that their content fixes, so that no sum depends on the given one."""

    def __init__(
        self,
        parses: Sequence[Placed],
        names: Sequence[str],
        gold: Placed | None = None,
        base: Placed | None = None,
        trust: str | None = None,
    ) -> None:
        placed = [*parses, *(each for each in (base, gold) if each)]
        self.names, codes, lines = coded_columns([each.corpus for each in placed])
        """For each column, the values that its codes stand for."""
        self.has_text = any(text_of(each.corpus) for each in (*parses, base) if each)
        sources = [_source(*each, self.names) for each in zip(placed, codes, lines, strict=True)]
        if self.has_text and gold and not text_of(gold.corpus):
            lenders = sorted((each.words for each in sources[:-1]), key=_content)
            sources[-1] = _borrowing(sources[-1], lenders)
        order = sorted(range(len(parses)), key=lambda k: (_content(sources[k].words), names[k]))
        self.sources = [sources[k] for k in order]
        self.parsers = Column(np.arange(len(order), dtype=np.int32), tuple(names[k] for k in order))
        self.given_order = np.argsort(order)
        """Where each of the given parsers is among `parses`."""
        self.base_source = sources[len(parses)] if base else None
        self.base = self.base_source.words if self.base_source else None
        """The file whose tokens and sentence breaks the result has, where gold has none."""
        self.gold_source = _as_gold(sources[-1], self.names["feats"]) if gold else None
        self.gold = self.gold_source.words if self.gold_source else None
        self.size = max(int(each.words.ends.max(initial=0)) for each in sources)
        self.relations = _relations(self.names["deprel"])
        """Each label up to its first colon."""

        def labels(words: Words) -> Column:
            return Column(self.relation_of(words.columns["deprel"]), self.relations.names)

        self.scheme = choose_scheme(
            {n: labels(s.words) for n, s in zip(self.parsers.names, self.sources, strict=True)},
            labels(self.gold) if self.gold else None,
            trust,
        )
        self.is_ud = self.scheme.is_ud
        """Whether the labels are those of Universal Dependencies."""
        is_other = [name in self.scheme.others for name in self.parsers.names]
        self.parses = _abstaining([each.words for each in self.sources], is_other)
        self.root = _root_label(self.parses, self.names["deprel"])
        """The label that root words, and no others, must have; -1 if there is no such rule."""

    @cached_property
    def marks(self) -> Int64:
        """Where a sentence must begin, as a document or a paragraph does.

        Some parsers take each line break for a paragraph. Their marks are only votes for a break.
        """
        n_breaks = np.zeros(self.size + 1, np.int16)
        for each in self.parses:
            n_breaks[each.sentence_spans[0]] += 1
        sound = [
            each.marks
            for each in self.sources
            if np.count_nonzero(n_breaks[each.marks] == 1) <= max(len(each.marks) / 4, _FEW_MARKS)
        ]
        return np.concatenate([np.zeros(0, np.int64), *sound])

    @cached_property
    def lowered_forms(self) -> Int32:
        """A code for each form that is equal for those that differ in case."""
        lowered = Names(self.spelled("form").data.decode().lower().encode())
        return number(lowered.strings.hashes()).astype(np.int32)

    def column(self, name: str, codes: Int32) -> Column:
        return Column(codes, tuple(self.names[name]))

    def spelled(self, name: str) -> Strings:
        """The vocabulary of a column. The data has a line feed after each value."""
        names = self.names[name]
        return names.strings if isinstance(names, Names) else Strings.of(names)

    def relation_of(self, labels: Int32) -> Int32:
        return recode(labels.ravel(), self.relations.codes).reshape(labels.shape)

    def is_relation(self, relations: Int32, *names: str) -> Mask:
        return np.array([name in names for name in (*self.relations.names, None)])[relations]


def _source(
    placed: Placed, columns: dict[str, Int32], lines: Lines | None, names: Vocabularies
) -> Source:
    corpus, (starts, ends) = placed.corpus, placed.spans
    words = Words(starts, ends, corpus.offsets, parents_of(corpus.heads, corpus.offsets), columns)
    is_kept = starts < ends
    if not is_kept.all():
        words = _without_spaces(words, is_kept, names)
    lines = lines if len(words.starts) else None
    return Source(placed, words, starts, ends, np.flatnonzero(is_kept), lines)


def _without_spaces(words: Words, is_kept: Mask, names: Vocabularies) -> Words:
    """Tokens that are only white space are no words. Their dependents go to the next word up."""
    parents, columns = words.parents.copy(), dict(words.columns)
    labels = columns["deprel"] = columns["deprel"].copy()
    is_punctuation = np.zeros(len(parents), bool)
    for name in "upos", "deprel":
        is_punctuation |= np.array([n.lower() == "punct" for n in (*names[name], "")])[
            columns[name]
        ]
    n_dependents = np.bincount(parents + 2, minlength=len(parents) + 2)[2:]
    orphans = np.flatnonzero(is_kept & (parents >= 0) & ~is_kept[parents.clip(0)])
    # If the space was the root, the dependent that is likeliest to head a clause takes its place.
    orphans = orphans[np.lexsort((-n_dependents[orphans], is_punctuation[orphans]))]
    heirs: dict[int, int] = {}
    for word in orphans.tolist():
        head, passed = int(parents[word]), {word}
        while head >= 0 and head not in passed:
            if is_kept[head] and not (is_punctuation[head] and parents[head] >= 0):
                break
            passed.add(top := head)
            head = int(parents[head])
        if head == -1 and heirs.setdefault(top, word) == word:
            labels[word] = labels[top]
        parents[word] = heirs[top] if head == -1 and heirs[top] != word else head
    before = bounds(is_kept.view(np.uint8))
    renumbered = np.append(np.where(is_kept, before[:-1], -2), [-2, -1])
    return Words(
        words.starts[is_kept],
        words.ends[is_kept],
        before[words.offsets],
        renumbered[parents[is_kept]],
        {name: codes[is_kept] for name, codes in columns.items()},
    )


def _borrowing(source: Source, lenders: Sequence[Words]) -> Source:
    """Gold without forms on the words of a parse that is segmented like it, or else empty."""
    words = source.words
    for lender in lenders:
        if np.array_equal(lender.offsets, words.offsets):
            forms = {name: lender.columns[name] for name in ("form", "token")}
            spans = lender.starts, lender.ends
            words = Words(*spans, words.offsets, words.parents, words.columns | forms)
            return Source(source.placed, words, *spans, source.kept, source.lines)
    nothing = words.starts[:0]
    columns = {name: codes[:0] for name, codes in words.columns.items()}
    words = Words(nothing, nothing, np.zeros(1, np.int64), nothing, columns)
    return replace(source, words=words, lines=None)


def _as_gold(source: Source, features: Sequence[str]) -> Source:
    """Blank FEATS say that there are none only in a sentence that is taken as written."""
    words = source.words
    if BLANK in features and len(words.starts):
        is_open = ~np.repeat(source.is_written("feats"), np.diff(words.offsets))
        codes = words.columns["feats"]
        codes = np.where(is_open & (codes == features.index(BLANK)), np.int32(-1), codes)
        words = replace(words, columns=words.columns | {"feats": codes})
    return replace(source, words=words, is_gold=True)


def _abstaining(parses: list[Words], is_other: list[bool]) -> list[Words]:
    """Parsers with other labels draw other arcs too, so they vote only where nobody else can."""
    voters = [each for each, other in zip(parses, is_other, strict=True) if not other]
    for k, words in compress(enumerate(parses), is_other):
        is_covered = np.any([each.covers(words.starts, words.ends) for each in voters], axis=0)
        columns = words.columns | {"deprel": np.full(len(is_covered), -1, np.int32)}
        parses[k] = replace(words, parents=np.where(is_covered, -2, words.parents), columns=columns)
    return parses


def _root_label(parses: Sequence[Words], labels: Sequence[str]) -> int:
    used = np.concatenate([p.columns["deprel"].compress(p.parents == -1) for p in parses])
    root = labels.index("root") if "root" in labels else -1
    return root if 2 * np.count_nonzero(used == root) > np.count_nonzero(used >= 0) else -1


@cmp_to_key
def _content(one: Words, other: Words) -> int:
    """Orders parses by their bytes. The first array nearly always settles it."""
    arrays = ([w.parents, w.starts, w.offsets, *w.columns.values()] for w in (one, other))
    for a, b in zip(*arrays, strict=True):
        if (ours := a.tobytes()) != (theirs := b.tobytes()):
            return -1 if ours < theirs else 1
    return 0


def _relations(labels: Sequence[str]) -> Column:
    universal = [universal_label(label) for label in labels]
    names = tuple(sorted(set(universal)))
    index = {name: code for code, name in enumerate(names)}
    return Column(np.array([index[name] for name in universal], np.int32), names)
