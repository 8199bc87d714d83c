"""Takes a source of parses through a job's documents, and writes and scores what it gives."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from ..corpus import Corpus, atomic_output
from ..corpus.names import path_name
from ..ensemble.votes import is_probabilities
from ..errors import InputError
from .inputs import Document, Inputs
from .outputs import Output, check_output, make_folder, mirrored
from .progress_bar import progress
from .scoring import Scoreboard


class Rendered(NamedTuple):
    """A run of sentences whose bytes a source has made already, as it can on its threads."""

    parse: Corpus
    data: bytes


Source = Callable[[Document], Generator[Corpus | Rendered, None, None]]
"""Gives the result for a document, in runs of sentences."""

_PACKED = (".gz", ".bz2", ".xz", ".zst", ".npy", ".npz")


@dataclass
class Report:
    """What `write_parses` did."""

    names: tuple[str, ...]
    """The parsers."""
    n_sentences: int = 0
    n_words: int = 0
    scores: Scoreboard | None = None
    """With gold: the parsers' scores, and last the ensemble's."""


def write_parses(
    inputs: Inputs,
    source: Source,
    output: Output,
    *,
    output_format: str | None = None,
    confidence: bool = False,
    scoring: dict[str, Any] | None = None,
    others: Iterable[Output] = (),
) -> Report:
    """Write the parse that ``source`` gives for each document, and score it if there is gold.

    Parameters
    ----------
    inputs
        The parsers' files or folders.
    source
        A generator function from a `Document` to its result, in runs of sentences.
    output
        A file or, for folders, the folder that mirrors them. Each file appears whole or not at
        all. ``"-"`` is standard output, and None writes nothing.
    output_format, confidence
        As ``format`` and ``confidence`` in `ensdep.Corpus.write`.
    scoring
        Keywords for `ensdep.evaluate`.
    others
        Further files that the job reads, which the output must not replace.

    Returns
    -------
    Report

    Examples
    --------
    >>> def first_parser(document):
    ...     yield document.read(0)
    >>> inputs = Inputs(["examples/sample/parser_a.conllu"], gold="examples/sample/gold.conllu")
    >>> write_parses(inputs, first_parser, None).scores.totals()[-1].n_correct
    145
    """
    check_output(output, inputs, others)
    report = Report(inputs.names)
    # Arc probabilities are no parse to score.
    scored = [k for k, path in enumerate(inputs.paths) if not is_probabilities(path)]
    if inputs.gold_path is not None:
        names = [f"{name} (parser)" if name == "ensemble" else name for name in inputs.names]
        report.scores = Scoreboard([*(names[k] for k in scored), "ensemble"], scoring=scoring or {})
    is_copy = output is not None and not (output_format or confidence)
    with progress("voting", *_amount(inputs, is_copy)) as advance:
        for document in inputs.documents():
            systems, runs = [], []
            if report.scores:
                document.gold()
                systems = document.parses(scored)
            with open_output(output, document) as file, closing(source(document)) as parses:
                for run in parses:
                    parse, data = run if isinstance(run, Rendered) else (run, None)
                    if file is not None:
                        n_bytes = file.write(data or render(parse, output_format, confidence))
                        advance(0 if inputs.has_folders else n_bytes)
                    if report.scores:
                        runs.append(parse)
                    report.n_sentences += len(parse)
                    report.n_words += len(parse.heads)
                if report.scores:  # gold of another text must leave no output
                    report.scores.add(document, [*systems, Corpus.concatenate(runs)])
            advance(inputs.has_folders)
    return report


def open_output(output: Output, document: Document) -> AbstractContextManager[IO[bytes] | None]:
    """The file for a document's result."""
    if output is None:
        return nullcontext()
    if document.name and output != "-":
        output = mirrored(path_name(output), document)
        make_folder(os.path.dirname(output) or os.curdir)
    return atomic_output(output)


def _amount(inputs: Inputs, is_copy: bool) -> tuple[int | None, str]:
    """The work to come. A plain file in the base's format is about as large as the base."""
    if inputs.has_folders:
        return len(inputs), "files"
    path = next(inputs.documents()).base_file
    is_known = is_copy and not path.endswith(_PACKED) and os.path.isfile(path)
    return os.path.getsize(path) if is_known else None, "B"


def render(parse: Corpus, format: str | None, confidence: bool) -> bytes:
    is_own, format = format is None, format or parse.format
    if confidence and format != "conllu" and not (is_own and "misc" in parse.column_names):
        raise InputError(
            f"`confidence=True` fills CoNLL-U's MISC column, which {format} lacks: "
            'add `output_format="conllu"`'
        )
    return parse.to_bytes(format=None if is_own else format, confidence=confidence)
