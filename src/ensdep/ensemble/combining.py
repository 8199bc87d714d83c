"""One whole annotation from several parsers', with nothing to choose."""

from collections.abc import Sequence
from dataclasses import replace

from ..corpus import Aligned, Corpus, short_names
from ..corpus.alignment.aligned import corpora_of
from ..corpus.alignment.corrections import Corrections, find_corrections
from ..corpus.alignment.stretches import ParsedText
from ..corpus.inputs import Parse, Parses, as_corpus
from ..corpus.notices import IllFormed
from ..errors import InputError
from .fitting import Ensemble
from .learned import (
    Combiner,
    Settings,
    built_in_scorers,
    learn,
    require_scipy,
)


def combine(
    parses: Parses | Aligned,
    corrected: Parse | None = None,
    *,
    model: Ensemble | None = None,
    single_root: bool = True,
    runner_up_below: float = 0.0,
    threads: int = 1,
) -> Corpus:
    """Combine several parsers' output on one text into one better annotation.

    A learned model decides the tokens, the sentence breaks, the lemmas, tags and features, and the
    trees. The result does not depend on the order of the parsers.

    Parameters
    ----------
    parses
        One corpus or path per parser, or ``{name: corpus}``. Tokens and sentence breaks may differ.
    corrected
        Gold sentences from anywhere in the text. The model learns from them, as by
        ``fit(method="learned")``, and they come out as corrected. This needs the ``learn`` extra.
    model
        An ensemble fitted by the learned method, in place of the built-in model. It learns no more
        from `corrected`.
    single_root
        Whether exactly one word of each sentence attaches to ROOT.
    runner_up_below
        A word with less confidence than this gets its next likeliest arc in MISC, as
        ``RunnerUpHead`` and ``RunnerUpDeprel``.
    threads
        How many threads work on a long text.

    Returns
    -------
    Corpus
        CoNLL-U, unless no parse has word forms. Its ``confidence`` is each word's probability of
        having the right head and label.

    Examples
    --------
    >>> result = combine([f"examples/sample/parser_{name}.conllu" for name in "abc"])
    >>> len(result), bool(result.confidence.mean() > 0.8)
    (16, True)
    """
    if corrected is not None and model is None:
        require_scipy()
    corpora = corpora_of(parses)
    combiner, corrections = prepare(
        [ParsedText(corpora, single_root=single_root)],
        short_names([corpus.name for corpus in corpora]),
        None if corrected is None else as_corpus(corrected, "corrected"),
        model,
        single_root=single_root,
        runner_up_below=runner_up_below,
        threads=threads,
    )
    return combiner.whole(corpora, *corrections)


def prepare(
    texts: Sequence[ParsedText],
    names: Sequence[str],
    corrected: Corpus | None,
    model: Ensemble | None,
    *,
    single_root: bool,
    runner_up_below: float,
    threads: int,
    check: bool = True,
) -> tuple[Combiner, list[Corrections]]:
    """What to apply to the texts, and any corrections in each."""
    if not isinstance(model, Ensemble | None):
        raise InputError(
            f"model: expected an Ensemble, found {type(model).__name__}; "
            "get one from ensdep.fit or Ensemble.load(path)"
        )
    single_root = bool(single_root) and (model is None or model.single_root)
    if corrected is not None:
        ill_formed = IllFormed(single_root=single_root)
        ill_formed.add(corrected.name or "corrected", corrected)
        ill_formed.warn("the result has the parsers' tree there")
    if model is not None:
        combiner = replace(model, single_root=single_root).combiner(
            names, check=check, threads=threads, runner_up_below=runner_up_below
        )
        return combiner, [] if corrected is None else find_corrections(texts, [corrected], combiner)
    settings = Settings(single_root=single_root)
    combiner = Combiner(built_in_scorers(), names, settings, runner_up_below, threads)
    if corrected is None:
        return combiner, []
    learner, corrections = learn(texts, [corrected], names, None, settings.single_root, combiner)
    return replace(combiner, scorers=learner.scorers, settings=learner.settings), corrections
