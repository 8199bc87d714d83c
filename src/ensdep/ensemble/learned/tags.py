"""The voted UPOS, XPOS, FEATS and lemma of each word."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ..votes import tally
from . import evidence
from ._groups import best_of, number
from .choices import Choices, Decide, Floats, Template, best_rival, by_parser
from .matching import Match
from .passage import TAGS, Passage
from .tokens import Segmented


def proposals(passage: Passage, matches: Sequence[Match], name: str) -> Int32:
    """``(parsers, words)``: the values of a column. Only a word that nobody has borrows any."""
    values = np.stack(
        [
            match.carry(each.columns[name])
            for each, match in zip(passage.parses, matches, strict=True)
        ]
    )
    exact = np.stack([match.exact for match in matches])
    return np.where(exact | ~exact.any(axis=0), values, np.int32(-1))


def candidates(values: Int32) -> tuple[Int64, Int32, Mask]:
    """The distinct values of each word: their word, the value, and whether it has a rival."""
    is_open = evidence.is_disputed(values)
    disputed, only = np.flatnonzero(is_open), values.max(axis=0)
    own = values.take(disputed, axis=1)
    places, parsers = np.divmod(np.flatnonzero(np.arange(len(own)) == tally(own)[0].T), len(own))
    counts = (only >= 0).astype(np.int64)
    counts[disputed] = np.bincount(places, minlength=len(disputed))
    words = np.repeat(np.arange(len(only)), counts)
    found, has_rival = only[words], is_open[words]
    found[has_rival] = own[parsers, places]
    return words, found, has_rival


def vote_tags(
    passage: Passage,
    segmented: Segmented,
    matches: Sequence[Match],
    gold: Match | None,
    decide: Decide,
    *,
    corrected: bool,
) -> tuple[dict[str, Int32], dict[str, Floats]]:
    """Each column's values, and for each, ``(words, parsers)``: who agrees with them.

    The columns are decided in turn, and a parser counts for more where it agrees on the earlier.
    """
    voted = dict(segmented.words.columns)
    arcs = np.stack([match.parents for match in matches]).astype(np.int32) + 1
    agreeing = {"head": (tally(arcs)[1] / len(arcs)).T.astype(np.float32, order="C")}
    for name in TAGS:
        values = proposals(passage, matches, name)
        voted[name] = values.max(axis=0)
        if evidence.is_disputed(values).any():
            choices, own = _choices(passage, segmented, name, values, voted, agreeing, gold)
            best = best_of(decide(choices), choices.items)
            voted[name][choices.items[best]] = own[best]
        if corrected and gold and passage.gold:
            cells = gold.carry(passage.gold.columns[name])
            voted[name] = np.where(gold.exact & (cells >= 0), cells, voted[name])
        agreeing[name] = ((values == voted[name]) & (values >= 0)).T.astype(np.float32, order="C")
    return voted, agreeing


def _choices(
    passage: Passage,
    segmented: Segmented,
    name: str,
    values: Int32,
    voted: dict[str, Int32],
    agreeing: dict[str, Floats],
    gold: Match | None,
) -> tuple[Choices, Int32]:
    voters = evidence.voters_on_values(values)
    all_words, all_values, has_rival = candidates(values)
    disputed = np.flatnonzero(has_rival)
    words, own = all_words[disputed], all_values[disputed]
    theirs = values.T[words]
    proposers, cast = (theirs == own[:, None]).astype(np.float32), (theirs >= 0).astype(np.float32)
    shares = np.ones(len(all_words), np.float32)
    shares[disputed] = evidence.share(proposers, cast, voters.main)

    form = voted["form"]
    tag = voted["upos"] if name != "upos" else np.append(np.int32(-1), voted["upos"][:-1])
    features = {
        **evidence.vote_features("value", proposers, cast, voters, parsing=segmented.quality),
        **evidence.turnout_features(cast, voters),
        "best rival": best_rival(shares[disputed], words),
    }
    for earlier in "head", "upos", "feats":
        trait = agreeing.get(earlier, np.zeros_like(agreeing["head"])).take(words, axis=0)
        features[f"lead in {earlier}"] = evidence.local_lead(proposers, cast, voters, trait)
    contexts = {"form": (form,), "tag": (tag,), "form and tag": (form, tag)}
    for key, columns in contexts.items():
        context = number(*columns)[all_words]
        found = evidence.usual(f"for the {key}", all_values, context, shares, all_words)
        features |= {each: rates[disputed] for each, rates in found.items()}
    unopposed = np.bincount(all_values, shares > 0.999)[own]
    features["unopposed elsewhere"] = unopposed / (unopposed + 1)

    def templates() -> Iterator[Template]:
        value, parsers = passage.column(name, own), passage.parsers
        upos = passage.column("upos", tag[words])
        yield by_parser("parser", proposers, parsers)
        yield Template({"value": value})
        yield Template({"value": value, "form": passage.column("form", form[words])})
        if name != "lemma":
            yield by_parser("parser", proposers, parsers, value=value)
            yield Template({"value": value, "upos": upos})
        if name != "upos":
            yield by_parser("parser", proposers, parsers, upos=upos)

    def truth() -> tuple[Floats, Mask]:
        assert gold and passage.gold
        right = gold.carry(passage.gold.columns[name])[words]
        return (right == own).astype(np.float64), gold.exact[words] & (right >= 0)

    return Choices(
        name,
        words,
        segmented.words.starts[words],
        features,
        templates,
        truth,
        proposers,
        cast,
        passage.parsers.names,
    ), own
