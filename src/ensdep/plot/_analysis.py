"""The pictures of an error analysis."""

import numpy as np
from matplotlib.figure import Figure

from ..corpus import Aligned, Corpus
from ..ensemble.analysis import Analysis, best_to_worst
from ..ensemble.votes import aggregate_aligned
from ..errors import InputError
from . import _charts as charts
from ._arcs import sentence_votes

_LEGIBLE_WORDS = 20  # of the longest sentence that is drawn unasked


def analysis_figures(
    analysis: Analysis, aligned: Aligned, gold: Corpus | None, n_tags: int, sentence: int | None
) -> dict[str, Figure]:
    """Every picture that the input allows, by name. ``sentence`` counts from 1."""
    names, labelled = analysis.names, analysis.labelled
    metric = "labelled recall" if labelled else "recall"
    figures = {"agreement": charts.agreement(names, analysis.agreement, labelled=labelled)}
    parse = aggregate_aligned(aligned)
    if (sentence := _most_disputed(parse, aligned) if sentence is None else sentence) is not None:
        if not 1 <= sentence <= len(parse):
            raise InputError(f"`sentence=` is {sentence}; expected 1 to {len(parse):,}")
        figures["votes"] = _votes(parse, aligned, gold, sentence)
    if gold is not None:
        order, alone, together = best_to_worst(aligned, gold, labelled=labelled)
        ranked = [names[parser] for parser in order]
        figures["best-to-worst"] = charts.best_to_worst(ranked, alone, together, metric=metric)
    if by_pos := analysis.by_pos:
        figures["accuracy-by-pos"] = charts.accuracy_by_pos(
            by_pos.tags[:n_tags],
            names,
            by_pos.accuracy[:-1, :n_tags],
            ensemble=by_pos.accuracy[-1, :n_tags],
            counts=by_pos.words[:n_tags],
            metric=metric,
        )
    return figures


def _most_disputed(parse: Corpus, aligned: Aligned) -> int | None:
    """The short sentence with the most votes that lost."""
    legible = np.flatnonzero((parse.lengths > 0) & (parse.lengths <= _LEGIBLE_WORDS))
    lost = ((aligned.heads >= 0) & (aligned.heads != parse.heads)).sum(axis=0)
    by_sentence = np.diff(np.append(0, lost.cumsum())[parse.offsets])
    return int(legible[by_sentence[legible].argmax()]) + 1 if len(legible) else None


def _votes(parse: Corpus, aligned: Aligned, gold: Corpus | None, sentence: int) -> Figure:
    words, labels = slice(*parse.offsets[sentence - 1 : sentence + 1]), parse.parts.labels
    return sentence_votes(
        parse.heads[words],
        aligned.heads[:, words],
        forms=parse.forms(sentence - 1),
        labels=labels.take(words).tolist() if labels else None,
        names=aligned.names,
        gold=None if gold is None else aligned.project(gold)[0][words],
        title=f"sentence {sentence}",
    )
