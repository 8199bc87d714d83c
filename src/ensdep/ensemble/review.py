"""Which sentences of a combined parse to check by hand, and which are safe to train on."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import IO

import numpy as np

from .._options import check_whole
from ..corpus import Corpus
from ..corpus.arrays import Float64, Int64
from ..corpus.inputs import Parse, Parses, as_corpora, as_corpus
from ..errors import InputError, warn
from .combining import combine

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
    """The sentences as CoNLL-U, with each word's confidence in MISC."""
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

    def write(self, path: str | os.PathLike[str] | IO[bytes] | IO[str]) -> None:
        """Write the sentences, as `Corpus.write` does."""
        self.corpus.write(path)

    def __repr__(self) -> str:
        return (
            f"<Review: {len(self.sentences):,} of {self.total_sentences:,} sentences, with "
            f"{self.expected_errors.sum():,.1f} of {self.total_expected_errors:,.1f} "
            "expected errors>"
        )


@dataclass(frozen=True)
class Criteria:
    """The settings of `review`, checked."""

    top: int | None = None
    per_word: bool = False
    min_confidence: float | None = None
    doubt: float = DOUBT

    def __post_init__(self) -> None:
        if self.top is not None:
            check_whole("top", self.top, 1)
        for name, value in ("min_confidence", self.min_confidence or 0), ("doubt", self.doubt):
            if not (isinstance(value, Real) and 0 <= value <= 1):
                raise InputError(f"{name}: expected a fraction from 0 to 1, found {value!r}")
        if not self.ranks and (self.top is not None or self.per_word):
            raise InputError(
                "`min_confidence=` keeps sentences in their order, so it goes "
                "with neither --top nor --per-word"
            )

    @property
    def ranks(self) -> bool:
        return self.min_confidence is None

    @property
    def runner_up_below(self) -> float:
        return self.doubt if self.ranks else 0.0

    def apply(self, parse: Corpus) -> Review:
        """Choose among the sentences of a parse that has confidence."""
        errors, confidence = sentence_confidence(parse)
        chosen = np.flatnonzero(parse.lengths)
        if self.min_confidence is None:
            key = confidence if self.per_word else -errors
            chosen = chosen[np.argsort(key[chosen], kind="stable")][: self.top]
        else:
            chosen = chosen[confidence[chosen] >= self.min_confidence]
        corpus = _as_conllu(parse.take(chosen), errors[chosen] if self.ranks else None)
        totals = (
            len(parse),
            float(errors.sum()),
            float(confidence[parse.lengths > 0].max(initial=0)),
        )
        return Review(corpus, chosen, errors[chosen], confidence[chosen], *totals)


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


def _as_conllu(parse: Corpus, errors: Float64 | None) -> Corpus:
    """With ``errors``, each sentence gets comments with its rank and those."""
    # Confidence with gaps was read from these lines, which still hold it.
    is_complete = parse.confidence is not None and not np.isnan(parse.confidence).any()
    data = parse.to_bytes(format="conllu", confidence=is_complete)
    corpus = Corpus.from_string(data, format="conllu", lenient=bool((parse.heads < 0).any()))
    comments: dict[str, list[str] | None] = dict.fromkeys(_OUTDATED)
    if errors is not None:
        comments["review_rank"] = list(map(str, range(1, len(errors) + 1)))
        comments["expected_errors"] = list(map("{:.2f}".format, errors.tolist()))
    return corpus.with_comments(comments)


def review(
    parses: Parses | Parse,
    corrected: Parse | None = None,
    *,
    top: int | None = None,
    per_word: bool = False,
    min_confidence: float | None = None,
    doubt: float = DOUBT,
    single_root: bool = True,
) -> Review:
    """Rank sentences by their expected errors, for correction; or keep only the safe ones.

    Parameters
    ----------
    parses
        Several parsers' outputs, which are combined first. Or one corpus or file that has
        confidence already, such as the result of `combine`.
    corrected, single_root
        As in `combine`.
    top
        Keep only so many sentences.
    per_word
        Rank by expected errors per word, which finds more errors for the words read.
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
        If ``min_confidence`` keeps no sentence.

    Examples
    --------
    >>> parse = Corpus.from_heads([[2, 0], [0], [0, 1]])
    >>> parse = parse.with_parse(parse.heads, confidence=[0.75, 1, 0.5, 0.25, 0.5])
    >>> ranked = review(parse)
    >>> ranked.sentences.tolist(), ranked.expected_errors.tolist()
    ([2, 1, 0], [1.25, 0.5, 0.25])
    >>> review(parse, min_confidence=0.5).sentences.tolist()
    [0, 1]
    """
    criteria = Criteria(top, per_word, min_confidence, doubt)
    if isinstance(parses, (list, tuple, Mapping, Iterator)):
        corpora = as_corpora(parses)
    else:
        corpora = [as_corpus(parses, "parses")]
    if len(corpora) == 1 and corrected is None:
        parse = corpora[0]
    else:
        parse = combine(
            corpora, corrected, single_root=single_root, runner_up_below=criteria.runner_up_below
        )
    result = criteria.apply(parse)
    warn_if_none_kept(len(result.sentences), min_confidence, result.highest_confidence)
    return result
