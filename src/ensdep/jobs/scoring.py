"""Scores several systems, on one file each or on a folder each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..corpus import Corpus
from ..corpus.notices import IllFormed
from ..errors import InputError
from ..metrics import Comparison, Scores, evaluate
from ..metrics.scores import DEFAULT_METRICS
from ..metrics.significance import PairedTest, choose_pairs
from .inputs import Document, Inputs
from .progress_bar import progress


@dataclass
class Scoreboard:
    """Each system's scores on each document. It holds counts, and none of the text."""

    names: Sequence[str]
    """The systems."""
    metrics: Sequence[str] = DEFAULT_METRICS
    by_label: bool = False
    scoring: dict[str, Any] = field(default_factory=dict)
    """Keywords for `ensdep.evaluate`."""
    files: dict[str, list[Scores]] = field(default_factory=dict)
    """One `Scores` per system, for each relative path. A job on plain files has the one key ''."""

    @property
    def has_folders(self) -> bool:
        return any(self.files)

    def add(self, document: Document, systems: Iterable[Corpus]) -> None:
        """Score each system's parse of a document. A folder's empty gold file is passed over."""
        gold = document.gold()
        if len(gold.heads):
            self.files[document.name] = [
                Scores.join([evaluate(system, gold, **self.scoring)], self.metrics, self.by_label)
                for system in systems
            ]
        elif not document.name:
            raise InputError(f"{gold.name} has no words to score against")

    def totals(self) -> list[Scores]:
        """Each system's scores on all the files together, in which every word weighs the same."""
        by_system = zip(*self.files.values(), strict=True)
        return [Scores.join(scores, self.metrics, self.by_label) for scores in by_system]

    def macro_averages(self) -> list[dict[str, float | None]]:
        """Each system's mean over the files; None for a metric that some file does not have."""
        return [
            {metric: _mean([each.get(metric) for each in scores]) for metric in self.metrics}
            for scores in zip(*self.files.values(), strict=True)
        ]


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if len(known) == len(values) else None


def score_files(
    inputs: Inputs,
    metrics: Sequence[str] = DEFAULT_METRICS,
    *,
    by_label: bool = False,
    **scoring: Any,
) -> Scoreboard:
    """Score each system against gold, holding one system's file in memory at a time.

    Parameters
    ----------
    inputs
        The systems and gold.
    metrics
        The metrics to work out.
    by_label
        Keep the scores by label too.
    **scoring
        The options of `ensdep.evaluate`.

    Returns
    -------
    Scoreboard

    Examples
    --------
    >>> inputs = Inputs(["examples/sample/parser_a.conllu"], gold="examples/sample/gold.conllu")
    >>> score_files(inputs).totals()[0].n_correct
    145
    """
    board = Scoreboard(inputs.names, metrics, by_label, scoring)
    ill_formed = IllFormed()

    def systems(document: Document) -> Iterable[Corpus]:
        for parser, name in enumerate(inputs.names):
            system = document.read(parser)
            ill_formed.add(str(system.name) if document.name else name, system)
            yield system
            advance(1)
        if document.gold_file not in document.files:
            ill_formed.add(str(document.gold().name), document.gold())

    with progress("scoring", len(inputs) * len(inputs.names), "files") as advance:
        for document in inputs.documents():
            board.add(document, systems(document))
    if not board.files:
        raise InputError(f"{inputs.gold_path} has no words to score against")
    ill_formed.warn("the heads are scored")
    return board


class Outcome(NamedTuple):
    """One test of `compare_files`."""

    file: str | None
    """The relative path, or None for all the files together."""
    name_a: str
    name_b: str
    comparison: Comparison


def compare_files(
    inputs: Inputs,
    test: PairedTest | None = None,
    *,
    pairs: str = "all",
    each_file: bool = False,
    **scoring: Any,
) -> tuple[Scoreboard, list[Outcome]]:
    """Test the differences between systems, corrected for the number of tests.

    Parameters
    ----------
    inputs
        Two or more systems, and gold.
    test
        The metric and the resampling.
    pairs
        As in `ensdep.compare_many`.
    each_file
        With folders, test each file by itself, and not all of them together.
    **scoring
        The options of `ensdep.evaluate`.

    Returns
    -------
    Scoreboard, list of Outcome

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> _, outcomes = compare_files(Inputs(paths, gold="examples/sample/gold.conllu"))
    >>> len(outcomes), outcomes[0].comparison.metric
    (3, 'las')
    """
    test = test or PairedTest()
    chosen = choose_pairs(len(inputs.names), pairs)
    if each_file and not inputs.has_folders:
        raise InputError("`each_file=` goes only with folders")
    board = score_files(inputs, [test.metric or "las"], **scoring)
    groups = [(None, board.totals())] if not each_file else board.files.items()
    tests = [(file, scores, a, b) for file, scores in groups for a, b in chosen]
    with progress("resampling"):
        results = test.run([(scores[a], scores[b]) for _, scores, a, b in tests])
    board.metrics = [results[0].metric]
    return board, [
        Outcome(file, inputs.names[a], inputs.names[b], result)
        for (file, _, a, b), result in zip(tests, results, strict=True)
    ]
