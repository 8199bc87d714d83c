"""The learned ensemble, from the parsers' files to a file."""

from collections.abc import Generator
from typing import Any

from ..corpus import Corpus
from ..corpus.names import path_name
from ..ensemble import Ensemble
from ..ensemble.combining import prepare
from ..ensemble.learned import require_scipy
from ..errors import warn
from .inputs import Document, Inputs
from .outputs import Output, check_output
from .progress_bar import progress
from .writing import Report, Source, write_parses


def combine_files(
    inputs: Inputs,
    output: Output,
    *,
    corrected: Output = None,
    model: Ensemble | Output = None,
    check: bool = True,
    single_root: bool = True,
    output_format: str | None = None,
    confidence: bool = False,
    threads: int = 1,
    scoring: dict[str, Any] | None = None,
) -> Report:
    """As `ensdep.combine`, from files to a file, in bounded memory unless there is gold to score.

    Parameters
    ----------
    inputs
        The parsers' files or folders.
    output, output_format, confidence, scoring
        As in `write_parses`.
    corrected
        The path of a file or folder of corrected sentences.
    model, check
        A learned ensemble or its path, and whether to find its parsers by their names.
    single_root, threads
        As in `ensdep.combine`.

    Returns
    -------
    Report

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> combine_files(Inputs(paths), "combined.conllu").n_words
    151
    """
    others = corrected, None if isinstance(model, Ensemble) else model
    check_output(output, inputs, others)
    source = source_for(inputs, corrected, model, single_root, threads, check=check)
    return write_parses(
        inputs, source, output, output_format=output_format, confidence=confidence, scoring=scoring
    )


def source_for(
    inputs: Inputs,
    corrected: Output = None,
    model: Ensemble | Output = None,
    single_root: bool = True,
    threads: int = 1,
    runner_up_below: float = 0.0,
    *,
    check: bool = True,
) -> Source:
    """Learn from any corrections, and return what combines each of the documents."""
    if len(inputs.paths) == 1:
        hint = "; a folder is one parser, so name its files if they are several"
        message = "there is only one parser to combine" + hint * inputs.has_folders
        warn(message)
    inputs.warn_if_a_parser(corrected)
    if model is not None and not isinstance(model, Ensemble):
        model = Ensemble.load(model)
    if corrected is not None and model is None:
        require_scipy()
    gold = None if corrected is None else inputs.reader.read_all(path_name(corrected), gold=True)

    texts = {text.name: text for text in inputs.texts(single_root)}
    with progress("learning"):
        combiner, found = prepare(
            list(texts.values()),
            inputs.names,
            gold,
            model,
            single_root=single_root,
            runner_up_below=runner_up_below,
            threads=threads,
            check=check,
        )
    corrections = dict(zip(texts, found, strict=False))

    def source(document: Document) -> Generator[Corpus, None, None]:
        yield from combiner(texts[document.name], corrections.get(document.name))

    return source
