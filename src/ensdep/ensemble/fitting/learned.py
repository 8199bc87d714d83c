"""Fitting by the learned method, with its report."""

from collections.abc import Sequence

import numpy as np

from ..._options import check_choice
from ..._version import __version__
from ...corpus import Corpus
from ...corpus.alignment.stretches import ParsedText
from ..learned import DECODERS, learn
from .model import Ensemble
from .order import Fingerprint
from .record import FitReport


def fit_learned(
    parses: Sequence[Corpus],
    gold: Corpus,
    names: tuple[str, ...],
    metric: str,
    decoder: str | None,
    folds: int,
    single_root: bool,
) -> Ensemble:
    if decoder is not None:
        check_choice("for the learned method, decoder", decoder, DECODERS)
    learner, _ = learn(
        [ParsedText(parses, single_root=single_root)], [gold], names, decoder, single_root
    )
    singles = learner.single_scores(labelled=metric == "las")
    ranking = np.argsort(-singles, kind="stable").tolist()
    score = learner.cross_validated(folds, labelled=metric == "las")
    report = FitReport(
        metric=metric,
        score=score,
        best_single=names[ranking[0]],
        best_single_score=float(singles.max()),
        sentences=learner.n_sentences,
        words=learner.n_words,
        folds=folds,
        candidates=(("learned", score),),
        ensdep=__version__,
    )
    return Ensemble(
        names,
        learner.influence(),
        "learned",
        learner.settings.decoder,
        "pairs" if metric == "las" else "heads",
        0,
        report,
        Fingerprint.of_pool(learner.heads, ranking),
        single_root,
        learner.scorers,
    )
