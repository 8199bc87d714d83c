"""One whole annotation from several parsers', with nothing to choose."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from pathlib import PurePath
from typing import Any, NamedTuple, TypeGuard

from ..corpus import Aligned, Corpus, short_names
from ..corpus.alignment.aligned import corpora_of, find_base
from ..corpus.alignment.corrections import Corrections, find_corrections
from ..corpus.alignment.stretches import ParsedText
from ..corpus.folders import files_in, is_folder
from ..corpus.inputs import Parse, Parses, listed
from ..corpus.names import path_name
from ..corpus.reading import Reader, can_be_reread, is_file, key_of
from ..errors import InputError
from .fitting import Ensemble
from .learned import Combiner, Settings, Summary, built_in_scorers, has_graph, learn, require_scipy
from .learned.gold import take_corrections

Corrected = Parse | Sequence[Parse] | None


def combine(
    parses: Parses | Aligned,
    corrected: Parse | Sequence[Parse] | None = None,
    *,
    all_checked: bool = False,
    trust: int | Parse | None = None,
    base: int | Parse | None = None,
    model: Ensemble | None = None,
    single_root: bool = True,
    runner_up_below: float = 0.0,
    threads: int = 1,
) -> Corpus:
    """Combine several parsers' output on one text into one better annotation.

    A learned model decides the tokens, the sentence breaks, the lemmas, tags and features, and the
    trees. MISC, comments and enhanced graphs are carried over, and a warning counts what cannot be.
    The result does not depend on the order of the parsers.

    Parameters
    ----------
    parses
        One corpus or path per parser, or ``{name: corpus}``. Tokens and sentence breaks may differ.
    corrected
        Corrected sentences from anywhere in the text: a corpus, a file or a folder, or a list of
        them, of which the later wins. They may leave heads and other cells as ``_``. What they fill
        is kept, and the model learns from it. This needs the ``learn`` extra.
    all_checked
        Also take the corrected sentences that are still as `review` wrote them.
    trust
        The parser that is known to be the best, by its index, its name, or as given in `parses`.
    base
        What gives the tokens, sentences, comments and MISC: one of the parsers, or another file or
        corpus, which needs no heads.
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
    if model is None and listed_corrections(corrected):
        require_scipy()
    if isinstance(parses, Aligned):
        parses = dict(zip(parses.names, corpora_of(parses), strict=True))
    given, keys = listed(parses)
    corpora = corpora_of(parses if isinstance(parses, Mapping) else given)
    if base is not None and (index := find_base(base, given, keys)) is not None:
        base = index
    names = short_names([corpus.name for corpus in corpora])
    text = ParsedText(corpora, base=base, single_root=single_root)
    combiner, corrections, summary = prepare(
        [text],
        names,
        read_corrections(corrected, Reader()),
        model,
        all_checked=all_checked,
        trust=find_trusted(trust, given, names),
        single_root=single_root,
        runner_up_below=runner_up_below,
        threads=threads,
    )
    result = Corpus.concatenate(list(combiner(text, corrections[0], summary=summary)))
    summary.warn()
    return result


def find_trusted(
    trust: int | Parse | None, parses: Sequence[Parse], names: Sequence[str]
) -> int | None:
    """The index of a parser that is given by that, by its name, or as it is among `parses`."""
    if trust is None:
        return None
    if isinstance(trust, Integral) and not isinstance(trust, bool):
        if -len(names) <= int(trust) < len(names):
            return int(trust) % len(names)
    elif key_of(trust) in (keys := list(map(key_of, parses))):
        return keys.index(key_of(trust))
    elif isinstance(trust, str) and trust in names:
        return names.index(trust)
    given = path_name(trust) if isinstance(trust, os.PathLike) else trust
    listing = ", ".join(names[:10]) + ", ..." * (len(names) > 10)
    raise InputError(f"`trust=` is {given!r:.200}; expected one of the parsers: {listing}")


def listed_corrections(corrected: Corrected) -> list[Any]:
    """The corpora and files, and after each folder its files in the order of their names."""
    # A list may also be one parse, such as spaCy's documents.
    if isinstance(corrected, list | tuple):
        if all(isinstance(each, Corpus) or is_file(each) for each in corrected):
            return [file for each in corrected for file in listed_corrections(each)]
    elif _is_folder(corrected):
        files = files_in(path_name(corrected)).values()
        return [corrected, *(each for each in files if not each.endswith(".html"))]  # review's page
    return [] if corrected is None else [corrected]


def _is_folder(given: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(given, str | os.PathLike) and is_folder(path_name(given))


def read_corrections(corrected: Corrected, reader: Reader) -> list[Corpus]:
    def read(given: Any) -> Corpus:
        # What `review` writes is CoNLL-U in UTF-8, however the parsers' files must be read.
        if (
            can_be_reread(given)
            and ".conllu" in PurePath(given).suffixes
            and not reader.gold_format
        ):
            with suppress(InputError):
                return Reader().read(given, needs_heads=False)
        return reader.read(given, gold=True, needs_heads=False, role="corrected")

    return [read(each) for each in listed_corrections(corrected) if not _is_folder(each)]


class Prepared(NamedTuple):
    combiner: Combiner
    corrections: Sequence[Corrections | None]
    """Those of each text."""
    summary: Summary


def prepare(
    texts: Sequence[ParsedText],
    names: Sequence[str],
    corrected: Sequence[Corpus],
    model: Ensemble | None,
    *,
    all_checked: bool,
    trust: int | None,
    single_root: bool,
    runner_up_below: float,
    threads: int,
    check: bool = True,
) -> Prepared:
    """What to apply to the texts, after learning from any corrections."""
    if not isinstance(model, Ensemble | None):
        raise InputError(
            f"model: expected an Ensemble, found {type(model).__name__}; "
            "get one from ensdep.fit or Ensemble.load(path)"
        )
    single_root = bool(single_root) and (model is None or model.single_root)
    if model is None:
        settings = Settings(single_root=single_root)
        combiner = Combiner(built_in_scorers(), names, settings, runner_up_below, threads)
    else:
        combiner = replace(model, single_root=single_root).combiner(
            names, check=check, threads=threads, runner_up_below=runner_up_below
        )
    trusted = None if trust is None else combiner.names[trust]
    combiner = replace(combiner, settings=combiner.settings._replace(trust=trusted))
    gold = take_corrections(corrected, all_checked=all_checked, single_root=single_root)
    summary = Summary(names, not_in_ud=gold.not_in_ud)
    summary.corrections.update(given=sum(map(len, gold.files)), unchecked=gold.n_unchecked)
    if not gold.files:
        return Prepared(combiner, [None] * len(texts), summary)
    combiner = replace(combiner, needs_graph=any(map(has_graph, gold.files)))
    if model is not None:
        return Prepared(combiner, find_corrections(texts, gold.files, combiner.quietly), summary)
    learner, corrections = learn(texts, gold.files, names, None, single_root, combiner.quietly)
    settings = learner.settings._replace(trust=trusted)
    return Prepared(
        replace(combiner, scorers=learner.scorers, settings=settings), corrections, summary
    )
