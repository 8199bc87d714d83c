"""Error analysis of a pool of parsers and of their ensemble."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._display import for_json
from ..corpus import Aligned, align
from ..corpus.alignment.aligned import corpora_of, only
from ..corpus.inputs import Parse, Parses, as_corpus
from ..errors import InputError
from .contexts import available_contexts, context_of
from .correctness import Correctness, judge, universal_ids
from .faults import TreeFaults, count_faults
from .votes import aggregate_aligned, tally

_Floats = NDArray[np.float64]
_Counts = NDArray[np.intp]

_MINORITY_CONTEXTS = ("pos", "pos_pair", "label", "arc_length", "sentence_length")
_OWN_ROWS = ("word by word", "ensemble")


def _ratio(part: _Counts, whole: _Counts) -> _Floats:
    """NaN where there is nothing to divide."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


@dataclass(frozen=True, eq=False)
class PosAccuracy:
    """Accuracy by the dependent's POS tag (Shayegh et al. 2025, Figure 3)."""

    tags: tuple[str, ...]
    """The commonest first."""
    words: _Counts
    """``(tags,)``: how many words have each."""
    accuracy: _Floats
    """``(parsers + 1, tags)``, the ensemble last."""


@dataclass(frozen=True, eq=False)
class Minority:
    """Votes that lost to another on their word, in one kind of context.

    Overruling the majority can help only where their precision is above a half (Surdeanu and
    Manning 2010, §3.1).
    """

    values: tuple[str, ...]
    """The contexts in which there are any, such as POS tags."""
    proposed: _Counts
    """``(parsers, values)``: the minority votes."""
    correct: _Counts
    """``(parsers, values)``: those of them that are right."""

    @property
    def precision(self) -> _Floats:
        """``(parsers, values)``; NaN where a parser proposed none."""
        return _ratio(self.correct, self.proposed)

    @property
    def useful(self) -> _Counts:
        """``(parsers,)``: those in contexts with precision above a half (their Table 3)."""
        return np.asarray((self.proposed * (2 * self.correct > self.proposed)).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Analysis:
    """What `analyze` found. Scores are fractions; those that need gold are None without it.

    Examples
    --------
    >>> parses = [ensdep.Corpus.from_heads([heads]) for heads in ([2, 0], [0, 1])]
    >>> analysis = analyze(parses)
    >>> analysis.names, analysis.faults["ensemble"].not_tree, analysis.accuracy
    (('parser 1', 'parser 2'), 0, None)
    """

    names: tuple[str, ...]
    labelled: bool
    """Whether agreeing and being right take the label as well as the head."""
    faults: dict[str, TreeFaults]
    """For each parser by name, then for ``"word by word"`` voting and the ``"ensemble"``."""
    coverage: _Floats
    """``(parsers,)``: the share of the base's words on which each votes."""
    agreement: _Floats
    """``(parsers, parsers)``: the share of equal votes, over the words on which both vote."""
    accuracy: _Floats | None = None
    """``(parsers + 1,)``: the share of gold's words that are right, the ensemble last."""
    oracle: float | None = None
    """The share of gold's words that at least one parser has right."""
    by_pos: PosAccuracy | None = None
    """None if neither gold nor the parses have tags."""
    minority: dict[str, Minority] | None = None
    """By kind of context, for those kinds that the input has."""

    def to_dict(self) -> dict[str, Any]:
        """Everything as dictionaries, lists and numbers."""
        report = asdict(self)
        for name, faults in self.faults.items():
            report["faults"][name]["shares"] = faults.shares()
        for name, minority in (self.minority or {}).items():
            report["minority"][name].update(precision=minority.precision, useful=minority.useful)
        return dict(for_json(report))


def _compared_labels(aligned: Aligned, labelled: bool) -> NDArray[np.int32] | None:
    if not labelled:
        return None
    if aligned.labels is None:
        raise InputError(
            "a labelled analysis needs labels, and these parses have none: analyze the heads "
            "alone, or give CoNLL files with a DEPREL column"
        )
    return universal_ids(aligned.label_names).astype(np.int32)[aligned.labels]


def _agreement(aligned: Aligned, labelled: bool) -> _Floats:
    first, _ = tally(aligned.heads, _compared_labels(aligned, labelled))
    cast = first >= 0
    same = [np.count_nonzero((first == row) & cast, axis=1) for row in first]
    both = [np.count_nonzero(cast & row, axis=1) for row in cast]
    return _ratio(np.array(same), np.array(both))


def _by_pos(aligned: Aligned, correct: NDArray[np.bool_]) -> PosAccuracy | None:
    if aligned.pos is None:
        return None
    tags = context_of(aligned, "pos")
    words = tags.histogram(np.broadcast_to(aligned.base.heads >= 0, correct.shape))[0]
    order = np.argsort(-words, kind="stable")[: np.count_nonzero(words)]
    accuracy = _ratio(tags.histogram(correct)[:, order], words[order])
    return PosAccuracy(tuple(tags.names[i] for i in order.tolist()), words[order], accuracy)


def _minorities(aligned: Aligned, correctness: Correctness, labelled: bool) -> dict[str, Minority]:
    """`aligned` and `correctness` end with the ensemble, which has no vote."""
    labels = _compared_labels(aligned, labelled)
    _, support = tally(aligned.heads[:-1], None if labels is None else labels[:-1])
    lost = np.zeros_like(correctness.judged)
    lost[:-1] = correctness.judged[:-1] & (support < support.max(axis=0))
    found = {}
    for name in _MINORITY_CONTEXTS:
        if name in available_contexts(aligned):
            context = context_of(aligned, name)
            proposed, correct = (
                context.histogram(lost)[:-1],
                context.histogram(lost & correctness.correct)[:-1],
            )
            seen = np.flatnonzero(proposed.any(axis=0))
            values = tuple(context.names[i] for i in seen.tolist())
            found[name] = Minority(values, proposed[:, seen], correct[:, seen])
    return found


def analyze(
    parses: Parses | Aligned,
    gold: Parse | None = None,
    *,
    ensemble: Parse | None = None,
    labelled: bool = False,
    base: int | Parse = 0,
) -> Analysis:
    """Find how parsers differ, where each goes wrong, and how much an ensemble could gain.

    Parameters
    ----------
    parses
        One corpus or path per parser, as a list or ``{name: corpus}``, or the result of `align`.
    gold
        The right trees. Accuracy is over its words and by its tags, or else by the parsers'.
    ensemble
        The parse to show beside the parsers; by default ``aggregate(parses)``.
    labelled
        Compare labels, up to the first colon, as well as heads.
    base
        The parse whose words the parsers vote on.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> parses = [ensdep.Corpus.from_heads([heads]) for heads in ([2, 0, 2, 3], [2, 0, 4, 2])]
    >>> analysis = analyze(parses, ensdep.Corpus.from_heads([[2, 0, 2, 2]]))
    >>> analysis.agreement.tolist(), analysis.accuracy[:2].tolist(), analysis.oracle
    ([[1.0, 0.5], [0.5, 1.0]], [0.75, 0.75], 1.0)
    """
    aligned = align(parses, base=base)
    own = corpora_of(aligned)
    if ensemble is None:
        ensemble = aggregate_aligned(aligned)
    else:
        ensemble = as_corpus(ensemble, "ensemble")
        align([ensemble], base=aligned.base, warn=False)  # refuses a parse of another text
    names = tuple(f"{name} (parser)" if name in _OWN_ROWS else name for name in aligned.names)
    corpora = (*own, aggregate_aligned(aligned, decoder="word"), ensemble)
    analysis = Analysis(
        names,
        labelled,
        dict(zip(names + _OWN_ROWS, map(count_faults, corpora), strict=True)),
        aligned.coverage,
        _agreement(aligned, labelled),
    )
    if gold is None:
        return analysis
    gold = as_corpus(gold, "gold")
    on_gold = align([*own, ensemble], base=gold, warn=False)
    correctness = judge(on_gold, gold, labelled=labelled)
    n_words = int(np.count_nonzero(gold.heads >= 0))
    return replace(
        analysis,
        accuracy=correctness.correct.sum(axis=1) / n_words,
        oracle=int(np.count_nonzero(correctness.correct[:-1].any(axis=0))) / n_words,
        by_pos=_by_pos(on_gold, correctness.correct),
        minority=_minorities(on_gold, correctness, labelled),
    )


def best_to_worst(
    parses: Parses | Aligned, gold: Parse, *, labelled: bool = False
) -> tuple[list[int], _Floats, _Floats]:
    """How the plain vote fares as the parsers join it, the most accurate first.

    Returns that order, then in it each parser's share of gold's words that are right, and the same
    for the vote of it and those before it. The vote is on the words of the most accurate parser,
    so that the curve starts at that parser.
    """
    own, truth = corpora_of(align(parses, warn=False)), as_corpus(gold, "gold")

    def accuracy(corpora: Parses) -> _Floats:
        correct = judge(align(corpora, base=truth, warn=False), truth, labelled=labelled).correct
        return np.asarray(correct.sum(axis=1) / truth.n_heads)

    alone = accuracy(own)
    order: list[int] = np.argsort(-alone, kind="stable").tolist()
    aligned = align(own, base=order[0], warn=False)
    votes = (aggregate_aligned(only(aligned, order[:size])) for size in range(2, len(order) + 1))
    together = [alone[order[0]], *(accuracy([each])[0] for each in votes)]
    return order, alone[order], np.array(together)
