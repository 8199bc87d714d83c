"""The vote of several parsers, from their files to a file."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from .._options import check_whole
from ..corpus import Aligned, Corpus
from ..ensemble import TreeFaults, Weights, aggregate_soft, count_faults
from ..ensemble.aggregation import resolve_weights
from ..ensemble.faults import warn_of_non_trees
from ..ensemble.fitting.order import misplaced_name
from ..ensemble.votes import aggregate_aligned, check_options, check_weights, is_probabilities
from ..ensemble.weights import SUPERVISED, estimate
from ..errors import InputError, warn
from .inputs import Document, Inputs
from .outputs import Output, check_output
from .progress_bar import progress
from .writing import Rendered, Report, render, write_parses


@dataclass(frozen=True)
class Voting:
    """How votes are counted.

    Parameters
    ----------
    weights, decoder, votes, ties, single_root
        As in `ensdep.aggregate`.
    validation
        The same parsers' files on a validation set, with its gold, for weights that need that.

    Examples
    --------
    >>> Voting([2, 1, 1], decoder="mst").votes
    'heads'
    """

    weights: Sequence[float] | Weights | str | None = None
    decoder: str = "auto"
    votes: str = "heads"
    ties: str = "leftmost"
    validation: Inputs | None = None
    single_root: bool = True


@dataclass
class VoteSummary:
    """How a vote went, over all its sentences."""

    voting: Voting
    """With the weights that were used."""
    n_votes: list[int] | None = None
    """The words on which each parser voted. None if some gave probabilities."""
    faults: TreeFaults = field(default_factory=TreeFaults)
    """Of the result, which has any only under the ``word`` decoder."""
    segmentations_differ: bool = False
    """Whether some parser's words or sentences are not the base's."""

    def add_votes(self, aligned: Aligned) -> None:
        self.n_votes = np.add(self.n_votes or 0, aligned.n_votes).tolist()
        self.segmentations_differ |= not aligned.is_segmented_alike


def aggregate_files(
    inputs: Inputs,
    output: Output,
    method: Voting | Output = None,
    *,
    check: bool = True,
    output_format: str | None = None,
    confidence: bool = False,
    threads: int = 1,
    scoring: dict[str, Any] | None = None,
) -> tuple[Report, VoteSummary]:
    """Vote from files to a file, in bounded memory unless gold or the weights need the whole text.

    Parameters
    ----------
    inputs
        The parsers' files or folders. A ``.npy`` or ``.npz`` file holds arc probabilities.
    output, output_format, confidence, scoring
        As in `write_parses`.
    method
        How votes are counted, or the path of a saved `ensdep.Ensemble`.
    check
        Whether to check that the parsers come in a saved ensemble's order.
    threads
        How many threads work.

    Returns
    -------
    Report, VoteSummary

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> report, summary = aggregate_files(Inputs(paths), None, Voting([2, 1, 1]))
    >>> report.n_words, summary.n_votes
    (151, [151, 151, 151])
    """
    check_whole("threads", threads, 1)
    method = Voting() if method is None else method
    is_soft = any(map(is_probabilities, inputs.paths))
    if is_soft:
        _check_soft(inputs, method)
    model = None
    if isinstance(method, Voting):
        check_options(method.decoder, method.votes, method.ties)
        check_output(output, inputs, method.validation.all_files() if method.validation else ())
        voting = replace(method, weights=_weights(inputs, method))
    else:
        from ..ensemble import Ensemble  # these take a while to load
        from .combine import combine_files

        check_output(output, inputs, [method])
        model = Ensemble.load(method)
        if model.method == "learned":
            if inputs.has_base:
                raise InputError(
                    "`base=` does not go with a learned model, which votes on the tokens"
                )
            report: Report = combine_files(
                inputs,
                output,
                model=model,
                check=check,
                output_format=output_format,
                confidence=confidence,
                threads=threads,
                scoring=scoring,
            )
            return report, VoteSummary(Voting(list(model.weights), model.decoder, model.votes))
        if check or len(inputs.paths) != len(model.names):
            model.check_names(inputs.paths)
        inputs = inputs if inputs.has_base else inputs.with_base(model.base)
        voting = Voting(
            list(model.weights), model.decoder, model.votes, single_root=model.single_root
        )
    summary = VoteSummary(voting)

    def vote(aligned: Aligned, threads: int) -> tuple[Aligned, Corpus | Rendered, TreeFaults]:
        if model is None:
            parse = aggregate_aligned(
                *resolve_weights(aligned, voting.weights, voting.single_root),
                decoder=voting.decoder,
                votes=voting.votes,
                ties=voting.ties,
                single_root=voting.single_root,
                confidence=confidence,
                threads=threads,
            )
        else:
            parse = model.aggregate(aligned, confidence=confidence, threads=threads, check=False)
        faults = count_faults(parse) if voting.decoder == "word" else TreeFaults()
        if output is None:
            return aligned, parse, faults
        return aligned, Rendered(parse, render(parse, output_format, confidence)), faults

    def source(document: Document) -> Generator[Corpus | Rendered, None, None]:
        if is_soft:
            parse = _soft_vote(inputs, document, voting, confidence, threads)
            summary.faults += count_faults(parse)
            yield parse
            return
        # The threads take a run of sentences each, or else share the one run there is.
        work = partial(vote, threads=1 if document.is_streamed else threads)
        with closing(document.map(work, threads, voting.single_root)) as results:
            for aligned, run, faults in results:
                if model and check and summary.n_votes is None:  # one run shows the parsers' order
                    model.aggregate(replace(aligned, names=inputs.names))
                summary.add_votes(aligned)
                summary.faults += faults
                yield run

    report = write_parses(
        inputs, source, output, output_format=output_format, confidence=confidence, scoring=scoring
    )
    if not is_soft:  # which has warned already
        warn_of_non_trees(summary.faults, voting.single_root)
    return report, summary


def _weights(inputs: Inputs, voting: Voting) -> Sequence[float] | Weights | None:
    """The weights, with any scheme estimated."""
    weights, validation = voting.weights, voting.validation
    if weights is None and validation is not None:
        weights = "accuracy"
    if isinstance(weights, str) and weights in SUPERVISED:
        return _validated(inputs, weights, voting)
    if validation is not None:
        raise InputError(f"`validation=` serves only `weights=` {', '.join(SUPERVISED)}")
    if not isinstance(weights, str):
        if not isinstance(weights, Weights):
            check_weights(weights, inputs.names)
        return weights
    if weights == "uniform":
        return None
    with progress("estimating weights"):
        return estimate(
            inputs.aligned(voting.single_root), weights, None, single_root=voting.single_root
        )


def _validated(inputs: Inputs, scheme: str, voting: Voting) -> Weights:
    validation, single_root = voting.validation, voting.single_root
    if validation is None or validation.gold_path is None:
        raise InputError(
            f"`weights=` {scheme} needs gold trees: add `validation=` with its gold, "
            "or use a scheme that needs none (agreement, crh, cim)"
        )
    if len(validation.names) != len(inputs.names):
        raise InputError(
            f"`validation=` names {len(validation.names)} files for {len(inputs.names)} parsers; "
            "expected one each, in the same order"
        )
    if misplaced := misplaced_name(validation.names, inputs.names):
        given, validated = misplaced
        warn(
            f"{inputs.names[given]} is parser {given + 1}, but {validation.names[validated]} is "
            f"parser {validated + 1} of `validation=`; the weights go by order, not by name"
        )
    if isinstance(inputs.base, int) and not validation.has_base:
        validation = validation.with_base(inputs.base)
    with progress("estimating weights"):
        gold = validation.gold()
        return estimate(
            validation.aligned(single_root), scheme, gold, voting.votes, single_root=single_root
        )


def _check_soft(inputs: Inputs, method: Voting | Output) -> None:
    if not isinstance(method, Voting):
        raise InputError("`model=` does not go with arc probabilities")
    for name in "votes", "ties", "validation":
        if getattr(method, name) != getattr(Voting, name):
            raise InputError(f"`{name}=` does not go with arc probabilities")
    if isinstance(method.weights, (str, Weights)):
        raise InputError("arc probabilities take `weights=` as numbers, not a scheme")


def _soft_vote(
    inputs: Inputs, document: Document, voting: Voting, confidence: bool, threads: int
) -> Corpus:
    """The soft ensemble of the files, of which some hold arc probabilities."""
    paths = list(map(str, document.files))
    parses = [path if is_probabilities(path) else document.read(k) for k, path in enumerate(paths)]
    if inputs.has_base and is_probabilities(document.base_file):
        raise InputError(
            f"`base=` {document.base_file} has no words; name a CoNLL file or a head list"
        )
    if not inputs.has_base and all(map(is_probabilities, paths)):
        raise InputError("arc probabilities have no words: name a file that does with `base=`")
    assert not isinstance(voting.weights, (str, Weights))
    return aggregate_soft(
        parses,
        voting.weights,
        decoder=voting.decoder,
        single_root=voting.single_root,
        base=document.words() if inputs.has_base else None,
        confidence=confidence,
        threads=threads,
    )
