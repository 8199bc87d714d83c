"""`fit`: checks the options, and hands over to a method."""

from collections.abc import Sequence

from ..._options import check_choice, check_whole
from ...corpus import Aligned, Corpus, short_names
from ...corpus.alignment.aligned import base_index, corpora_of
from ...corpus.inputs import Parse, Parses, as_corpus
from ...errors import InputError
from ...limits import MAX_FOLDS
from ..learned import require_scipy
from ..selection.pool import check_validation_set
from .learned import fit_learned
from .model import Ensemble
from .procedure import fit_weights

METHODS = ("weights", "learned")
FIT_METRICS = ("las", "uas")


def fit(
    parses: Parses | Aligned,
    gold: Parse,
    *,
    method: str = "weights",
    metric: str | None = None,
    decoder: str | None = None,
    votes: str | None = None,
    base: int | None = None,
    folds: int = 5,
    single_root: bool = True,
) -> Ensemble:
    """Find the ensemble that serves these parsers best, to apply to any text that they parse.

    Parameters
    ----------
    parses, gold
        Each parser's output on a validation set, and the correct parses. The base of an `Aligned`
        is kept if it is one of the parsers.
    method
        ``weights`` finds members, one weight for each and the settings of a vote; if no vote beats
        the best single parser, that is the result. ``learned`` adapts the model of `combine`, and
        gold may then cover any part of the text. It needs the ``learn`` extra.
    metric
        What to maximise and report: by default ``las`` if gold and all parses have labels, else
        ``uas``.
    decoder, votes, base
        As in `aggregate`, with `base` an index. Each is chosen if it is not given. The learned
        method has no `votes` or `base`, and decodes by ``auto``, ``eisner`` or ``mst``.
    folds
        Of the cross-validation. Sentence ``i`` is in fold ``i % folds``; nothing is random.
    single_root
        Whether exactly one word of each sentence attaches to ROOT.

    Returns
    -------
    Ensemble

    Examples
    --------
    >>> gold = Corpus.from_heads([[2, 0, 2, 2]] * 10)
    >>> outputs = [3, 0, 2, 2], [2, 0, 4, 2], [2, 0, 2, 3], [2, 0, 2, 3]
    >>> parses = [Corpus.from_heads([heads] * 10) for heads in outputs]
    >>> model = fit(parses, gold)
    >>> model.members, model.report.score, model.report.best_single_score
    ([0, 1, 2], 1.0, 0.75)
    >>> model.aggregate(parses)[0].tolist()
    [2, 0, 2, 2]
    """
    check_method(method, votes, base)
    gold = as_corpus(gold, "gold")
    check_validation_set(gold)
    check_whole("folds", folds, 2, MAX_FOLDS)
    folds = min(int(folds), len(gold))
    corpora = corpora_of(parses)
    names = short_names([corpus.name for corpus in corpora])
    metric = _metric(metric, [gold, *corpora], ("gold", *names))
    if method == "learned":
        return fit_learned(corpora, gold, names, metric, decoder, folds, bool(single_root))
    base, given = None if base is None else base_index(base, len(corpora)), None
    if isinstance(parses, Aligned):
        places = (k for k, corpus in enumerate(corpora) if corpus is parses.base)
        own = 0 if parses.parses is None else next(places, None)
        if own is not None and base in (None, own):
            base, given = own, parses
    return fit_weights(
        corpora,
        gold,
        given,
        metric=metric,
        decoder=decoder,
        votes=votes,
        base=base,
        folds=folds,
        single_root=bool(single_root),
    )


def check_method(method: str, votes: object, base: object) -> None:
    """What can be refused before any file is read."""
    check_choice("method", method, METHODS)
    if method == "learned":
        if votes is not None or base is not None:
            raise InputError(
                "the learned method votes on every column and on the segmentation, so it takes no "
                "`votes=` or `base=`"
            )
        require_scipy()


def _metric(metric: str | None, corpora: Sequence[Corpus], names: Sequence[str]) -> str:
    unlabelled = [name for name, each in zip(names, corpora, strict=True) if each.labels is None]
    if metric is None:
        return "uas" if unlabelled else "las"
    check_choice("metric", metric, FIT_METRICS)
    if metric == "las" and unlabelled:
        raise InputError(f"las needs labels, and {unlabelled[0]} has none; use uas")
    return metric
