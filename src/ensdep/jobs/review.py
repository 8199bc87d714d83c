"""Chooses words or sentences to correct or to train on, from files to a file."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from ..corpus import Corpus
from ..corpus.arrays import bounds
from ..ensemble.combining import listed_corrections
from ..ensemble.learned import SentenceIds
from ..ensemble.review import Criteria, Review, is_page, warn_if_none_kept
from ..errors import InputError, warn
from .combine import source_for
from .inputs import Document, Inputs, Path
from .outputs import Output, check_output
from .progress_bar import progress
from .writing import write_parses

_Source = Callable[[Document], Generator[Corpus, None, None]]
"""A source whose runs are not rendered yet."""


@dataclass
class ReviewSummary:
    """How much `review_files` wrote, and out of how much."""

    sentences: int = 0
    words: int = 0
    expected_errors: float = 0
    total_sentences: int = 0
    total_words: int = 0
    total_expected_errors: float = 0
    highest_confidence: float = 0
    asked_words: int = 0

    def add(self, parse: Corpus, review: Review) -> None:
        self.sentences += len(review.sentences)
        self.words += len(review.corpus.heads)
        self.expected_errors += float(review.expected_errors.sum())
        self.asked_words += 0 if review.words is None else len(review.words)
        self.total_sentences += len(parse)
        self.total_words += len(parse.heads)
        self.total_expected_errors += review.total_expected_errors
        self.highest_confidence = max(self.highest_confidence, review.highest_confidence)


def review_files(
    inputs: Inputs,
    output: Output,
    criteria: Criteria | None = None,
    *,
    corrected: Output | Sequence[Path] = None,
    all_checked: bool = False,
    trust: int | Path | None = None,
    model: Output = None,
    check: bool = True,
    single_root: bool = True,
    threads: int = 1,
) -> ReviewSummary:
    """Write the questions or sentences that `ensdep.review` chooses.

    Keeping the confident sentences streams. All else holds the parses in memory, and takes the
    files of folders as one text.

    Parameters
    ----------
    inputs
        The parsers' files or folders, or one file or folder with confidence in MISC.
    output
        As in `write_parses`. Questions go to one file, also for folders. A name that ends in
        ``.html`` gives the page, where sentences that break a rule of UD come first.
    criteria
        Which words or sentences to write.
    corrected, all_checked, trust, model, check, single_root, threads
        As for ``ensdep combine``.

    Returns
    -------
    ReviewSummary

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> review_files(Inputs(paths), None, Criteria(top=3)).sentences
    3
    """
    criteria = criteria or Criteria()
    if is_page(output):
        if criteria.min_confidence is not None:
            raise InputError("`min_confidence=` keeps sentences to train on, which need no page")
        criteria = replace(criteria, invalid_first=criteria.ranks)
    elif criteria.words is None and criteria.columns != ["arc"]:
        raise InputError("`ask=` goes only with `words=` or with a page")
    is_one_file = is_page(output) or criteria.words is not None
    check_output(output, inputs, [*listed_corrections(corrected), model], mirror=not is_one_file)
    # Read first, since a pipe can be read only once.
    parsers = inputs.parses() if is_one_file else []
    source: _Source = _as_read
    if len(inputs.paths) > 1 or corrected is not None or model is not None or inputs.has_base:
        if len(inputs.paths) == 1:
            warn(
                "with `corrected=`, `model=` or `base=`, the file counts as one parser's and any "
                "confidence in it goes unused; to review an ensemble, give the parsers' files"
            )
        settings = single_root, threads, criteria.runner_up_below
        source = combination = source_for(
            inputs, corrected, model, *settings, all_checked=all_checked, trust=trust, check=check
        )
        if is_one_file or output == "-":
            combination.ids = SentenceIds()
    summary = ReviewSummary()
    if criteria.min_confidence is not None:
        write_parses(inputs, _confident(source, criteria, summary), output)
        warn_if_none_kept(summary.sentences, criteria.min_confidence, summary.highest_confidence)
        return summary
    with progress("combining"):
        parses = {each.name: Corpus.concatenate(source(each)) for each in inputs.documents()}
        parse = Corpus.concatenate(parses.values())
        review = criteria.apply(parse, parsers, single_root)
    summary.add(parse, review)
    if not is_one_file:
        write_parses(inputs, _shares(review, parses), output)
    elif output is not None:
        review.write(output)
    return summary


def _as_read(document: Document) -> Generator[Corpus, None, None]:
    yield from document.map(lambda aligned: aligned.base, single_root=False)


def _confident(source: _Source, criteria: Criteria, summary: ReviewSummary) -> _Source:
    def kept(document: Document) -> Generator[Corpus, None, None]:
        with closing(source(document)) as parses:
            for parse in parses:
                review = criteria.apply(parse)
                summary.add(parse, review)
                yield review.corpus

    return kept


def _shares(review: Review, parses: dict[str, Corpus]) -> _Source:
    """Gives each document those of the review's sentences that came from it."""
    offsets = bounds(np.array([*map(len, parses.values())]))
    document_of = np.searchsorted(offsets, review.sentences, side="right") - 1
    numbers = {name: number for number, name in enumerate(parses)}

    def share(document: Document) -> Generator[Corpus, None, None]:
        yield review.corpus.take(document_of == numbers[document.name])

    return share
