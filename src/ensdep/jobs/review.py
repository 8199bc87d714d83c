"""Chooses sentences to correct or to train on, from files to a file."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..corpus import Corpus
from ..corpus.arrays import bounds
from ..ensemble.review import Criteria, Review, warn_if_none_kept
from ..errors import warn
from .combine import source_for
from .inputs import Document, Inputs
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

    def add(self, parse: Corpus, review: Review) -> None:
        self.sentences += len(review.sentences)
        self.words += len(review.corpus.heads)
        self.expected_errors += float(review.expected_errors.sum())
        self.total_sentences += len(parse)
        self.total_words += len(parse.heads)
        self.total_expected_errors += review.total_expected_errors
        self.highest_confidence = max(self.highest_confidence, review.highest_confidence)


def review_files(
    inputs: Inputs,
    output: Output,
    criteria: Criteria | None = None,
    *,
    corrected: Output = None,
    model: Output = None,
    check: bool = True,
    single_root: bool = True,
    threads: int = 1,
) -> ReviewSummary:
    """Write the sentences that `ensdep.review` chooses.

    Keeping the confident sentences streams. Ranking holds the combined parse in memory, and
    ranks all the files of folders together.

    Parameters
    ----------
    inputs
        The parsers' files or folders, or one file or folder with confidence in MISC.
    output
        As in `write_parses`.
    criteria
        Which sentences to write.
    corrected, model, check, single_root, threads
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
    check_output(output, inputs, [corrected, model])
    source: _Source = _as_read
    if len(inputs.paths) > 1 or corrected is not None or model is not None:
        if len(inputs.paths) == 1:
            warn(
                "with --corrected or --model, the file counts as one parser's and any confidence "
                "in it goes unused; to review an ensemble, give the parsers' files"
            )
        below = criteria.runner_up_below
        source = cast(
            "_Source",
            source_for(inputs, corrected, model, single_root, threads, below, check=check),
        )
    summary = ReviewSummary()
    choose = _ranked if criteria.ranks else _confident
    write_parses(inputs, choose(inputs, source, criteria, summary), output)
    warn_if_none_kept(summary.sentences, criteria.min_confidence, summary.highest_confidence)
    return summary


def _as_read(document: Document) -> Generator[Corpus, None, None]:
    yield from document.map(lambda aligned: aligned.base, single_root=False)


def _confident(_: Inputs, source: _Source, criteria: Criteria, summary: ReviewSummary) -> _Source:
    def kept(document: Document) -> Generator[Corpus, None, None]:
        with closing(source(document)) as parses:
            for parse in parses:
                review = criteria.apply(parse)
                summary.add(parse, review)
                yield review.corpus

    return kept


def _ranked(inputs: Inputs, source: _Source, criteria: Criteria, summary: ReviewSummary) -> _Source:
    parses: dict[str, list[Corpus]] = {}
    with progress("ranking", unit="sentences") as advance:
        for document in inputs.documents():
            parses[document.name] = runs = []
            for run in source(document):
                runs.append(run)
                advance(len(run))
        parse = Corpus.concatenate([run for runs in parses.values() for run in runs])
        review = criteria.apply(parse)
    summary.add(parse, review)
    offsets = bounds(np.array([sum(map(len, runs)) for runs in parses.values()]))
    document_of = np.searchsorted(offsets, review.sentences, side="right") - 1
    numbers = {name: number for number, name in enumerate(parses)}

    def share(document: Document) -> Generator[Corpus, None, None]:
        yield review.corpus.take(document_of == numbers[document.name])

    return share
