"""The learned ensemble, from the parsers' files to a file."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..corpus import Corpus
from ..corpus.alignment.stretches import ParsedText
from ..ensemble import Ensemble
from ..ensemble.combining import (
    Prepared,
    find_trusted,
    listed_corrections,
    prepare,
    read_corrections,
)
from ..ensemble.learned import SentenceIds, Summary, require_scipy
from ..ensemble.learned.writing import Written
from ..errors import warn
from .inputs import Document, Inputs, Path
from .outputs import Output, check_output
from .progress_bar import progress
from .writing import Rendered, Report, write_parses


@dataclass
class CombineReport(Report):
    """What `combine_files` did."""

    summary: Summary = field(kw_only=True)


def combine_files(
    inputs: Inputs,
    output: Output,
    *,
    corrected: Output | Sequence[Path] = None,
    all_checked: bool = False,
    trust: int | Path | None = None,
    model: Ensemble | Output = None,
    check: bool = True,
    single_root: bool = True,
    output_format: str | None = None,
    confidence: bool = False,
    threads: int = 1,
    scoring: dict[str, Any] | None = None,
) -> CombineReport:
    """As `ensdep.combine`, from files to a file, in bounded memory unless there is gold to score.

    Parameters
    ----------
    inputs
        The parsers' files or folders, and any base.
    output, output_format, confidence, scoring
        As in `write_parses`.
    corrected
        The path of a file or folder of corrected sentences, or a list of such paths.
    model, check
        A learned ensemble or its path, and whether to find its parsers by their names.
    all_checked, trust, single_root, threads
        As in `ensdep.combine`.

    Returns
    -------
    Report
        With a ``summary`` of how far the parsers agree, whom the result follows, and which
        corrections were used.

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> combine_files(Inputs(paths), "combined.conllu").n_words
    151
    """
    others = *listed_corrections(corrected), None if isinstance(model, Ensemble) else model
    check_output(output, inputs, others)
    source = source_for(
        inputs,
        corrected,
        model,
        single_root,
        threads,
        all_checked=all_checked,
        trust=trust,
        check=check,
    )
    if output == "-":
        source.ids = SentenceIds()
    is_copy = inputs.gold_path is None and output_format in (None, "conllu") and not confidence
    report = write_parses(
        inputs,
        source.rendered if is_copy else source,
        output,
        output_format=output_format,
        confidence=confidence,
        scoring=scoring,
    )
    return CombineReport(**vars(report), summary=source.summary)


class Combination:
    """A source that combines each of the documents, and warns after the last."""

    def __init__(self, texts: Sequence[ParsedText], prepared: Prepared) -> None:
        self._combiner, corrections, self.summary = prepared
        self._texts = {text.name: (text, own) for text, own in zip(texts, corrections, strict=True)}
        self.ids: SentenceIds | None = None
        """Set where all the documents go into one file."""

    def __call__(self, document: Document) -> Generator[Corpus, None, None]:
        for run in self._runs(document):
            yield run if isinstance(run, Corpus) else run.read()

    def rendered(self, document: Document) -> Generator[Corpus | Rendered, None, None]:
        """A faster source for a job that only writes the runs as they are, and counts them."""
        for run in self._runs(document):
            if isinstance(run, Corpus):
                yield run
            else:
                yield run.read() if run.has_answers else Rendered(run.trees, run.data)

    def _runs(self, document: Document) -> Iterator[Corpus | Written]:
        yield from self._combiner.written(*self._texts[document.name], self.summary, self.ids)
        if document.name == next(reversed(self._texts)):
            self.summary.warn()


def source_for(
    inputs: Inputs,
    corrected: Output | Sequence[Path] = None,
    model: Ensemble | Output = None,
    single_root: bool = True,
    threads: int = 1,
    runner_up_below: float = 0.0,
    *,
    all_checked: bool = False,
    trust: int | Path | None = None,
    check: bool = True,
) -> Combination:
    """Learn from any corrections, and return what combines each of the documents."""
    if len(inputs.paths) == 1:
        hint = "; a folder is one parser, so name its files if they are several"
        warn("there is only one parser to combine" + hint * inputs.has_folders)
    for path in listed_corrections(corrected):
        inputs.warn_if_a_parser(path)
    if model is not None and not isinstance(model, Ensemble):
        model = Ensemble.load(model)
    if model is None and corrected:
        require_scipy()
    texts = inputs.texts(single_root)
    with progress("learning"):
        prepared = prepare(
            texts,
            inputs.names,
            read_corrections(corrected, inputs.reader),
            model,
            all_checked=all_checked,
            trust=find_trusted(trust, inputs.paths, inputs.names),
            single_root=single_root,
            runner_up_below=runner_up_below,
            threads=threads,
            check=check,
        )
    return Combination(texts, prepared)
