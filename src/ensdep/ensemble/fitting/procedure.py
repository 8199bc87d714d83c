"""Fitting weights: the order in which choices are made, and the evidence that each one needs."""

from collections.abc import Sequence

import numpy as np

from ..._decoders._core import NON_PROJECTIVE
from ..._options import check_choice
from ..._version import __version__
from ...corpus import Aligned, Corpus, align
from ...corpus.alignment.pairing import Named, pair, text_of
from ...corpus.notices import without_warnings
from ...metrics import Counts, evaluate
from ..votes import DECODERS, VOTES
from .model import Ensemble
from .order import Fingerprint
from .record import FitReport
from .trials import LOG_ODDS, LOGITS, SINGLE, UNIFORM, Recipe, Trials, cross_validate_single, lead

_MAX_BASES = 12

# Leads, in standard errors.
_SLIGHT = 1.0
_STRONG = 2.326  # one-sided p = 0.01: several settings challenge the default at once
_OVERWHELMING = 3.09  # p = 0.001


def fit_weights(
    parses: Sequence[Corpus],
    gold: Corpus,
    given: Aligned | None,
    *,
    metric: str,
    decoder: str | None,
    votes: str | None,
    base: int | None,
    folds: int,
    single_root: bool,
) -> Ensemble:
    """`given` is an alignment of the parses that the caller has made already."""
    names = given.names if given else align(parses, base=gold, single_root=single_root).names
    decoders, kinds_of_vote = _decoders(decoder, gold), _kinds_of_vote(votes, metric, decoder)
    singles = [evaluate(parse, gold).counts(metric) for parse in parses]
    ranking = sorted(range(len(parses)), key=lambda parser: -singles[parser].score)
    best = ranking[0]

    start = Recipe(LOG_ODDS, kinds_of_vote[0], decoders[0])
    # Each parser has been compared with gold, which says all that differs among them.
    with without_warnings():
        bases = _bases(parses, ranking) if base is None else [base]
        options = ((each, given or align(parses, base=each, warn=False)) for each in bases)
        chosen_base, trials = max(
            (
                (each, Trials(aligned, gold, metric, folds, single_root))
                for each, aligned in options
            ),
            key=lambda option: option[1].in_sample(start) if len(bases) > 1 else 0,
        )
        single = cross_validate_single(singles, folds)
        recipe = _choose_weighting(trials, start, single)
        for setting, values in (
            ("weighting", [LOG_ODDS, UNIFORM]),
            ("votes", kinds_of_vote),
            ("decoder", decoders),
        ):
            recipe = _challenge(trials, recipe, [recipe._replace(**{setting: v}) for v in values])

    result, weights = trials.cross_validate(recipe), trials.on_all.weights(recipe.weighting)
    if result.score <= single.score or len(weights) == 1:
        recipe = Recipe(SINGLE, votes or "heads", decoder or "auto")
        result, weights = single, {best: 1.0}
        chosen_base = best if base is None else chosen_base
    report = FitReport(
        metric=metric,
        score=result.score,
        best_single=names[best],
        best_single_score=singles[best].score,
        sentences=len(gold),
        words=int(single.gold.sum()),
        folds=folds,
        candidates=(
            (SINGLE, single.score),
            *((str(tried), counts.score) for tried, counts in trials.counts.items()),
        ),
        ensdep=__version__,
    )
    return Ensemble(
        names=names,
        weights=tuple(weights.get(parser, 0.0) for parser in range(len(parses))),
        weighting=recipe.weighting,
        decoder=recipe.decoder,
        votes=recipe.votes,
        base=chosen_base,
        report=report,
        _fingerprint=Fingerprint.of_pool(trials.aligned.heads, ranking),
        single_root=single_root,
    )


def _decoders(decoder: str | None, gold: Corpus) -> list[str]:
    """The decoders to try, the default first."""
    if decoder is not None:
        check_choice("decoder", decoder, DECODERS)
        return [decoder]
    # Under `auto`, one parser's crossing arc is enough to lose the constraint that gold obeys.
    crossing = (gold.faults & NON_PROJECTIVE).any()
    return ["auto", "eisner", "mst"] if crossing else ["eisner", "auto", "mst"]


def _kinds_of_vote(votes: str | None, metric: str, decoder: str | None) -> list[str]:
    """The kinds of vote to try, the default first."""
    if votes is not None:
        check_choice("votes", votes, VOTES)
        return [votes]
    return ["pairs", "heads"] if metric == "las" and decoder != "dpst" else ["heads"]


def _bases(parses: Sequence[Corpus], ranking: Sequence[int]) -> list[int]:
    """The best parser of each of the first few segmentations."""
    named = [Named(parse, f"parser {number}") for number, parse in enumerate(parses, 1)]
    bases: list[int] = []
    # A head list comes last: as the base, it would cost the result its words and labels.
    for parser in sorted(ranking, key=lambda parser: text_of(parses[parser]) is None):
        if len(bases) < _MAX_BASES and all(
            pair(named[other], named[parser], by_sentence=True) is not None for other in bases
        ):
            bases.append(parser)
    return bases


def _choose_weighting(trials: Trials, start: Recipe, single: Counts) -> Recipe:
    """The most cautious logit that beats the best single parser and yields to no bolder one.

    A small validation set is seldom quite like the text to come, and a bold fit learns the
    difference. So the more clearly a cautious fit beats the single parser, the more evidence
    a bolder one needs to replace it.
    """
    ladder = [start._replace(weighting=name) for name in LOGITS]
    results = [trials.cross_validate(recipe) for recipe in ladder]
    for rung, result in enumerate(results):
        bar = np.clip(2 * lead(result, single), _SLIGHT, _OVERWHELMING)
        outdone = any(lead(bolder, result) > bar for bolder in results[rung + 1 :])
        if result.score > single.score and not outdone:
            return ladder[rung]
    return ladder[-1]


def _challenge(trials: Trials, default: Recipe, rivals: Sequence[Recipe]) -> Recipe:
    """The default, unless the best rival beats it strongly."""
    rival = max(rivals, key=lambda recipe: trials.cross_validate(recipe).score)
    is_better = lead(trials.cross_validate(rival), trials.cross_validate(default)) > _STRONG
    return rival if is_better else default
