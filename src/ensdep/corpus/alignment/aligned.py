"""Puts the parses of several parsers on the words of one of them."""

import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._cached import cached_property
from ..._decoders._core import tree_faults
from ...errors import InputError
from .. import checks, root_label
from .._text import carry_heads, recode
from ..arrays import Flags, Float64, Int32, Int64, frozen, word_indices
from ..columns import Column, code_table, shared_names
from ..core import Corpus
from ..inputs import Parse, Parses, as_corpora, as_corpus, listed
from ..inputs import check_parser_count as check_parser_count
from ..names import short_names
from ..notices import IllFormed, no_heads, warn_of_repeats
from ..parts import Parts
from ..reading import Reader, key_of
from .pairing import Named, pair


@dataclass(frozen=True, eq=False, repr=False)
class Aligned:
    """The votes of K parsers on the N words of a base corpus. :func:`align` makes one.

    Examples
    --------
    >>> align([Corpus.from_heads([[2, 0]]), Corpus.from_heads([[0, 1]])])
    <Aligned: 2 parsers, 2 words>
    """

    base: Corpus
    """The corpus whose segmentation and lines the votes refer to."""
    rows: Sequence[Int32] | Int32
    """Each parser's heads. Stacking them takes a tenth of the time of decoding them."""
    labels: Int32 | None
    """``(K, N)``: indices into ``label_names``, -1 with no head or no label. None if none has."""
    label_names: tuple[str, ...]
    pos: Int32 | None
    """``(N,)``: the base's tags, or else those of the first parser segmented like it."""
    pos_names: tuple[str, ...]
    names: tuple[str, ...]
    """A distinct name for each parser."""
    parses: tuple[Corpus, ...] | None = None
    """The parsers' own corpora. None in a run of a stream, and after :meth:`take`."""
    is_segmented_alike: bool = True
    """Whether every parser has the base's words and sentence breaks."""
    known_faults: Sequence[Flags | None] = ()

    @cached_property
    def heads(self) -> Int32:
        """``(K, N)``: HEAD values, -1 where a parser abstains."""
        return frozen(np.asarray(self.rows))

    @property
    def offsets(self) -> Int64:
        return self.base.offsets

    @property
    def n_votes(self) -> Int64:
        """``(K,)``: the words on which each parser votes."""
        return np.array([np.count_nonzero(row >= 0) for row in self.rows], np.int64)

    @property
    def coverage(self) -> Float64:
        """``(K,)``: the share of the words on which each parser votes."""
        n_words = len(self.base.heads)
        return self.n_votes / n_words if n_words else np.ones(len(self.rows))

    @cached_property
    def faults(self) -> Flags:
        """For each sentence, the ``tree_faults`` that any parser's votes have."""
        known = self.known_faults or [None] * len(self.rows)
        each = (
            tree_faults(row, self.offsets) if faults is None else faults
            for row, faults in zip(self.rows, known, strict=True)
        )
        return frozen(reduce(np.bitwise_or, each, np.zeros(len(self.base), np.uint8)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 086cbc6 pickled the rows under another name."""
        vars(self).update(state, rows=state.get("_rows", state.get("rows")))

    def __repr__(self) -> str:
        return f"<Aligned: {len(self.heads)} parsers, {self.heads.shape[1]:,} words>"

    def project(self, other: Parse) -> tuple[Int32, Int32 | None]:
        """The heads and labels of another corpus, such as gold, on the base's words.

        Parameters
        ----------
        other
            A corpus of the same text, or its path.

        Returns
        -------
        heads
            -1 where the arc does not align.
        labels
            Indices into ``label_names``, with -1 for no label and ``len(label_names)`` for one
            that no parser uses. None if ``other`` has no labels.
        """
        other = as_corpus(other, "gold")
        ours = Named(self.base, self.base.name or "the base")
        partners = pair(ours, Named(other, other.name or "gold"), by_sentence=True)
        heads, labels = _heads_on(self.base, other.parts, partners), other.parts.labels
        if labels is None:
            return heads, None
        same = np.arange(len(labels.names), dtype=np.int32)
        column = Column(recode(labels.codes, same, partners, heads), labels.names)
        codes = root_label.like_votes(column, self.labels, self.label_names, self.offsets)
        unknown = (codes < 0) & (column.codes >= 0)
        return heads, np.where(unknown, np.int32(len(self.label_names)), codes)

    def take(self, sentences: ArrayLike | slice) -> "Aligned":
        """The votes on some of the base's sentences."""
        picked = checks.sentence_indices(sentences, len(self.base))
        words = word_indices(self.offsets, picked)
        return replace(
            self,
            base=self.base.take(picked),
            rows=frozen(self.heads.take(words, axis=1)),
            labels=None if self.labels is None else frozen(self.labels.take(words, axis=1)),
            pos=None if self.pos is None else frozen(self.pos[words]),
            parses=None,
            known_faults=(),
        )


def align(
    parses: Parses | Aligned,
    *,
    base: int | Parse = 0,
    warn: bool = True,
    single_root: bool = True,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
) -> Aligned:
    """Put every parser's arcs on the words of one parse.

    Words are paired by their characters, or by position where a corpus has no forms. A parser
    votes where its dependent and head both have partners in one sentence of the base, and
    abstains elsewhere.

    Parameters
    ----------
    parses
        One corpus or path per parser, in a list or as ``{name: corpus}``. An ``Aligned`` is
        returned as it is.
    base
        The parse that gives the words: an index into ``parses``, one of their names, or another
        corpus or path.
    warn
        Report sentences that are not trees, and files that are given twice.
    single_root
        Whether a sentence with several roots is one to report.
    format, columns, encoding
        How to read files, as in :func:`read`.
    lenient
        As in :func:`read`. A parser then abstains on a sentence that it lacks or that has other
        text, as it does if its corpus or the base was read leniently.

    Returns
    -------
    Aligned

    Examples
    --------
    >>> aligned = align({"left": Corpus.from_heads([[2, 0]]), "right": Corpus.from_heads([[0, 1]])})
    >>> aligned.heads.tolist(), aligned.names
    ([[2, 0], [0, 1]], ('left', 'right'))
    """
    if isinstance(parses, Aligned):
        if base is parses.base or (isinstance(base, int) and base == 0):
            return parses
        raise InputError("aligned parses already have their base; give base to align instead")
    reader = Reader(format, None, columns, encoding, lenient)
    given, keys = listed(parses)
    corpora = as_corpora(dict(zip(keys, given, strict=True)) if keys[0] else given, reader)
    names = parser_names([corpus.name for corpus in corpora], keys)
    named = [Named(each, each.name or name) for each, name in zip(corpora, names, strict=True)]
    index = find_base(base, given, keys)
    if index is not None:
        ours = named[index]
    else:
        other = reader.read_words(base)
        ours = Named(other, other.name or "the base")
    for theirs in named:
        parts = theirs.corpus.parts
        if (
            parts.is_lenient
            and not parts.is_edited
            and len(parts.heads)
            and not theirs.corpus.n_heads
        ):
            raise no_heads(theirs.name)
    partners = [
        None
        if theirs.corpus is ours.corpus
        else pair(ours, theirs, by_sentence=True, lenient=lenient)
        for theirs in named
    ]
    if warn:
        warn_of_repeats(names, [corpus.parts.origin or corpus for corpus in corpora])
        ill_formed = IllFormed(single_root=single_root)
        for name, corpus in zip(names, corpora, strict=True):
            ill_formed.add(name, corpus)
        ill_formed.warn()
    rows = [corpus.parts for corpus in corpora]
    return assemble(ours.corpus, rows, partners, names, tuple(corpora))


def corpora_of(parses: Parses | Aligned) -> list[Corpus]:
    """Each parser's own parse or, where an alignment no longer has those, its votes as a parse."""
    if not isinstance(parses, Aligned):
        return as_corpora(parses)
    if parses.parses is not None:
        return list(parses.parses)
    labels = [None] * len(parses.names) if parses.labels is None else list(parses.labels)
    return [
        parses.base.with_parse(heads, own, parses.label_names, name=name)
        for heads, own, name in zip(parses.heads, labels, parses.names, strict=True)
    ]


def parser_names(names: Sequence[str | None], keys: Sequence[str | None]) -> tuple[str, ...]:
    """The keys of a mapping as they are, or else short names for the files."""
    chosen = tuple(dict.fromkeys(filter(None, keys)))
    return chosen if len(chosen) == len(names) else short_names(names)


def find_base(base: int | Parse, parses: Sequence[Parse], keys: Sequence[str | None]) -> int | None:
    """Which of the parses ``base`` means. None if it is another one."""
    if isinstance(base, str) and base in keys:
        return keys.index(base)
    if base is None or isinstance(base, (int, float, np.number)):
        return base_index(base, len(parses))  # type: ignore[arg-type]
    if isinstance(base, str) and base != "-" and not os.path.exists(base):
        raise InputError(
            f"base: expected a parser's index or name, or a file, found {base[:200]!r}"
        )
    key = key_of(base)
    return next((index for index, parse in enumerate(parses) if key_of(parse) == key), None)


def only(aligned: Aligned, parsers: Sequence[int]) -> Aligned:
    """The votes of some of the parsers."""
    rows = list(parsers)
    return replace(
        aligned,
        rows=aligned.heads[rows],
        labels=None if aligned.labels is None else aligned.labels[rows],
        names=tuple(aligned.names[row] for row in rows),
        parses=aligned.parses and tuple(aligned.parses[row] for row in rows),
        known_faults=(),
    )


def base_index(base: int, n_parsers: int) -> int:
    try:
        return range(n_parsers)[operator.index(base)]
    except (TypeError, IndexError):
        raise InputError(
            f"base: expected a corpus or a parser's index from 0 to {n_parsers - 1}, found {base!r}"
        ) from None


def assemble(
    base: Corpus,
    parses: Sequence[Parts],
    partners: Sequence[Int64 | None],
    names: tuple[str, ...],
    corpora: tuple[Corpus, ...] | None = None,
) -> Aligned:
    """Stack the parsers' votes, given the partners of the base's words among theirs."""
    rows = tuple(map(_heads_on, [base] * len(parses), parses, partners))
    label_names = shared_names(parts.labels for parts in parses)
    labels = None
    if label_names:
        spelling = root_label.fixed_spelling(base.parts, label_names)
        label_names = tuple(sorted({spelling.get(name, name) for name in label_names}))
        labels = np.empty((len(parses), len(base.heads)), np.int32)
        tables: dict[tuple[str, ...], Int32] = {}
        for parts, paired, heads, row in zip(parses, partners, rows, labels, strict=True):
            if not parts.labels:
                row[:] = -1
                continue
            if (own := parts.labels.names) not in tables:
                tables[own] = code_table(own, label_names, spelling)
            recode(parts.labels.codes, tables[own], paired, heads, row)
        labels, label_names = root_label.respell(base.parts, labels, label_names)
    alike = [parts for parts, paired in zip(parses, partners, strict=True) if paired is None]
    pos = base.parts.pos or next(filter(None, map(_tags, alike)), None)
    return Aligned(
        base,
        rows,
        None if labels is None else frozen(labels),
        label_names,
        pos.codes if pos else None,
        pos.names if pos else (),
        names,
        corpora,
        len(alike) == len(parses),
        # Finding the faults costs as much as decoding, and each corpus has cached its own.
        [
            parts.faults if paired is None else None
            for parts, paired in zip(parses, partners, strict=True)
        ],
    )


def _tags(parts: Parts) -> Column | None:
    """A stream leaves the tags of its voters unread, as the base nearly always has some."""
    return parts.text.tags if parts.text and parts.leaves_tags else parts.pos


def _heads_on(base: Corpus, parts: Parts, partners: Int64 | None) -> Int32:
    if partners is None:
        return parts.heads
    return carry_heads(partners, base.offsets, parts.heads, parts.offsets)
