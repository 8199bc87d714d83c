"""Which words and sentences of a combined parse to check, and which are safe to train on."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import IO

import numpy as np

from ..._options import check_whole
from ...corpus import Corpus, short_names
from ...corpus.alignment.aligned import find_base
from ...corpus.arrays import Float64, Int64, word_indices
from ...corpus.formats import writing
from ...corpus.inputs import Parse, Parses, as_corpora, as_corpus, listed
from ...errors import InputError, warn
from ..combining import combine, find_trusted
from ..learned.status import mark_unchecked
from ..learned.universal import ud_errors
from .disputes import COLUMNS, Disputes
from .questions import as_questions, page

DOUBT = 0.9

# Marks of documents and paragraphs are false once sentences move or go, and so are old ranks.
_OUTDATED = ("newdoc", "newdoc id", "newpar", "newpar id", "review_rank", "expected_errors")


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """The sentences that `review` chose, in its order.

    Examples
    --------
    >>> parse = Corpus.from_heads([[0], [0]]).with_parse([0, 0], confidence=[1, 0.75])
    >>> review(parse, top=1)
    <Review: 1 of 2 sentences, with 0.2 of 0.2 expected errors>
    """

    corpus: Corpus
    """The sentences as CoNLL-U, with each word's confidence in MISC, or with the questions."""
    sentences: Int64
    """Their indices in the whole parse."""
    expected_errors: Float64
    """In each: the sum over its words of 1 less the confidence."""
    confidence: Float64
    """Of each: the mean over its words."""
    total_sentences: int
    """In the whole parse, like the next two."""
    total_expected_errors: float
    highest_confidence: float
    words: Int64 | None = None
    """With ``words=``, the indices in the whole parse of the words that are asked."""
    _disputes: Disputes | None = None

    def write(self, path: str | os.PathLike[str] | IO[bytes] | IO[str]) -> None:
        """Write the sentences as `Corpus.write` does, or the page if `path` ends in ``.html``."""
        writing.write(self.to_html() if is_page(path) else self.corpus.to_bytes(), path)

    def to_html(self) -> bytes:
        """The page that asks about the words or sentences, in UTF-8."""
        disputes = self._disputes or Disputes(self.corpus)
        sentences = self.sentences if self._disputes else np.arange(len(self.corpus))
        parse = disputes.parse
        _require_forms(parse)
        shown = np.intersect1d(sentences[:, None] + [-1, 0, 1], np.flatnonzero(parse.lengths))
        lines = _as_conllu(parse.take(shown)).to_bytes()
        texts = dict(zip(shown.tolist(), lines.decode().split("\n\n"), strict=False))
        errors = ud_errors(parse) if self.words is None else {}
        return page(disputes, texts, sentences, self.words, errors)

    def __repr__(self) -> str:
        return (
            f"<Review: {len(self.sentences):,} of {self.total_sentences:,} sentences, with "
            f"{self.expected_errors.sum():,.1f} of {self.total_expected_errors:,.1f} "
            "expected errors>"
        )


def is_page(path: object) -> bool:
    return isinstance(path, (str, os.PathLike)) and str(path).lower().endswith((".html", ".htm"))


@dataclass(frozen=True)
class Criteria:
    """The settings of `review`, checked."""

    top: int | None = None
    per_word: bool = False
    min_confidence: float | None = None
    doubt: float = DOUBT
    words: int | None = None
    ask: Sequence[str] = ("arc",)
    invalid_first: bool = False

    def __post_init__(self) -> None:
        for name, count in ("top", self.top), ("words", self.words):
            if count is not None:
                check_whole(name, count, 1)
        for name, value in ("min_confidence", self.min_confidence or 0), ("doubt", self.doubt):
            if not (isinstance(value, Real) and 0 <= value <= 1):
                raise InputError(f"{name}: expected a fraction from 0 to 1, found {value!r}")
        if not self.columns or not set(self.columns) <= set(COLUMNS):
            raise InputError(f"ask: expected some of {', '.join(COLUMNS)}, found {self.ask!r}")
        ways = {
            "`words=`": self.words is not None,
            "`min_confidence=`": self.min_confidence is not None,
            "`top=`": self.top is not None,
            "`per_word=True`": self.per_word,
            "`invalid_first=True`": self.invalid_first,
        }
        given = [name for name, is_given in ways.items() if is_given]
        if len(given) > 1 and not self.ranks:
            raise InputError(f"{given[0]} ranks no sentences, so it does not go with {given[1]}")

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.ask.split(",") if isinstance(self.ask, str) else self.ask))

    @property
    def ranks(self) -> bool:
        return self.min_confidence is None and self.words is None

    @property
    def runner_up_below(self) -> float:
        return self.doubt if self.ranks else 0.0

    def apply(
        self, parse: Corpus, parsers: Sequence[Corpus] = (), single_root: bool = True
    ) -> Review:
        """Choose within a parse that has confidence, and that was combined from `parsers`."""
        disputes = Disputes(parse, parsers, self.columns, single_root)
        asked = None if self.words is None else _questions(disputes, self.words)
        errors, confidence = sentence_confidence(parse)
        chosen = np.flatnonzero(parse.lengths)
        sentence_of = np.repeat(np.arange(len(parse)), parse.lengths)
        if asked is not None:
            chosen = np.unique(sentence_of[asked])
        elif self.min_confidence is not None:
            chosen = chosen[confidence[chosen] >= self.min_confidence]
        else:
            is_valid = np.ones(len(parse), bool)
            for breaks in ud_errors(parse).values() if self.invalid_first else ():
                is_valid[sentence_of[breaks & (parse.confidence != 1)]] = False
            key = confidence if self.per_word else -errors
            chosen = chosen[np.lexsort((key[chosen], is_valid[chosen]))][: self.top]

        corpus = _as_conllu(parse.take(chosen))
        comments: dict[str, list[str] | None] = dict.fromkeys(_OUTDATED)
        if self.ranks:
            comments["review_rank"] = list(map(str, range(1, len(chosen) + 1)))
            comments["expected_errors"] = list(map("{:.2f}".format, errors[chosen].tolist()))
        corpus = corpus.with_comments(comments)
        if asked is not None:
            corpus = as_questions(corpus, word_indices(parse.offsets, chosen), asked, disputes)
        if self.min_confidence is None:
            corpus = mark_unchecked(corpus)
        highest = float(confidence[parse.lengths > 0].max(initial=0))
        totals = len(parse), float(errors.sum()), highest
        return Review(corpus, chosen, errors[chosen], confidence[chosen], *totals, asked, disputes)


def _questions(disputes: Disputes, n_words: int) -> Int64:
    if len(disputes.parsers) < 2:
        raise InputError("`words=` asks where parsers differ, so it needs two or more of them")
    _require_forms(disputes.parse)
    asked = disputes.choose(n_words)
    if len(asked) < n_words:
        warn(f"there are only {len(asked):,} disputed words to ask about, not {n_words:,}")
    return asked


def _require_forms(parse: Corpus) -> None:
    if len(parse.heads) and not parse.parts.has_words:
        raise InputError("the parses have no word forms, so a person could not answer for them")


def sentence_confidence(parse: Corpus) -> tuple[Float64, Float64]:
    """Each sentence's expected errors and mean confidence. A word with none counts as wrong."""
    name, confidence = parse.name or "the parse", parse.confidence
    if confidence is None:
        if len(parse.heads):
            raise InputError(
                f"{name} has no confidence: give the outputs of several parsers, or one file "
                "that `ensdep combine --confidence` wrote"
            )
        confidence = np.zeros(0)
    if len(unknown := np.flatnonzero(np.isnan(confidence))):
        warn(
            f"{name}: words with no confidence count as wrong, the first on "
            f"{parse.parts.place(int(unknown[0]))}"
        )
    sentence_of = np.repeat(np.arange(len(parse)), parse.lengths)
    errors = np.bincount(sentence_of, 1 - np.nan_to_num(confidence), len(parse)).astype(np.float64)
    # Rounded, so that words at a threshold make a sentence at that threshold.
    return errors.round(9), (1 - errors / np.maximum(parse.lengths, 1)).round(9)


def warn_if_none_kept(n_kept: int, min_confidence: float | None, highest: float) -> None:
    if min_confidence is not None and not n_kept:
        warn(
            f"no sentence has a confidence of {min_confidence:g} or more, so none is kept; "
            f"the highest is {highest:.4f}"
        )


def _as_conllu(parse: Corpus) -> Corpus:
    # Confidence with gaps was read from these lines, which still hold it.
    is_complete = parse.confidence is not None and not np.isnan(parse.confidence).any()
    data = parse.to_bytes(format="conllu", confidence=is_complete)
    return Corpus.from_string(data, format="conllu", lenient=bool((parse.heads < 0).any()))


def review(
    parses: Parses | Parse,
    corrected: Parse | Sequence[Parse] | None = None,
    *,
    words: int | None = None,
    ask: Sequence[str] = ("arc",),
    top: int | None = None,
    per_word: bool = False,
    invalid_first: bool = False,
    min_confidence: float | None = None,
    doubt: float = DOUBT,
    all_checked: bool = False,
    trust: int | Parse | None = None,
    base: int | Parse | None = None,
    single_root: bool = True,
) -> Review:
    """Choose words to ask a person about, rank sentences for correction, or keep the safe ones.

    Parameters
    ----------
    parses
        Several parsers' outputs, which are combined first. Or one corpus or file that has
        confidence already, such as the result of `combine`.
    corrected, all_checked, trust, base, single_root
        As in `combine`.
    words
        Ask about so many disputed words, less those that `corrected` answers.
    ask
        What to ask about: any of ``arc``, ``lemma``, ``upos``, ``xpos`` and ``feats``.
    top
        Keep only so many sentences.
    per_word
        Rank by expected errors per word, which finds more errors for the words read.
    invalid_first
        Rank the sentences that break a rule of UD before the others.
    min_confidence
        Do not rank, but keep the sentences whose mean confidence is at least this, in their order.
    doubt
        When combining, a word with less confidence gets its runner-up head and label in MISC.

    Returns
    -------
    Review

    Warns
    -----
    InputWarning
        If ``min_confidence`` keeps no sentence, or fewer than ``words`` words are disputed.

    Examples
    --------
    >>> parse = Corpus.from_heads([[2, 0], [0], [0, 1]])
    >>> parse = parse.with_parse(parse.heads, confidence=[0.75, 1, 0.5, 0.25, 0.5])
    >>> ranked = review(parse)
    >>> ranked.sentences.tolist(), ranked.expected_errors.tolist()
    ([2, 1, 0], [1.25, 0.5, 0.25])
    >>> review(parse, min_confidence=0.5).sentences.tolist()
    [0, 1]
    >>> questions = review([f"examples/sample/parser_{name}.conllu" for name in "abc"], words=5)
    >>> questions.corpus.to_bytes().count(b"Ask=Yes")
    5
    >>> questions.write("questions.html")
    """
    criteria = Criteria(top, per_word, min_confidence, doubt, words, ask, invalid_first)
    if isinstance(parses, (list, tuple, Mapping, Iterator)):
        given, keys = listed(parses)
        corpora = as_corpora(parses if isinstance(parses, Mapping) else given)
        # Each file is read once, so `combine` gets corpora, which a path no longer names.
        trust = find_trusted(trust, given, short_names([each.name for each in corpora]))
        if base is not None and (index := find_base(base, given, keys)) is not None:
            base = index
    else:
        corpora = [as_corpus(parses, "parses")]
    if len(corpora) == 1 and corrected is None and base is None:
        parse = corpora[0]
    else:
        parse = combine(
            corpora,
            corrected,
            all_checked=all_checked,
            trust=trust,
            base=base,
            single_root=single_root,
            runner_up_below=criteria.runner_up_below,
        )
    result = criteria.apply(parse, corpora, single_root)
    warn_if_none_kept(len(result.sentences), min_confidence, result.highest_confidence)
    return result
