"""The voted UPOS, XPOS, FEATS and lemma of each word.

Each column gets its own probabilities. A word then takes a UPOS together with values that came
with it, so that the result is no splice of analyses that contradict one another.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64, Mask
from ..votes import tally
from . import evidence
from ._groups import best_of
from .choices import (
    Choices,
    Decide,
    Features,
    Floats,
    Group,
    Integers,
    Template,
    best_rival,
    by_parser,
    rows_of,
)
from .matching import Match
from .passage import TAGS, Passage
from .spelling import Spelling, lemmatisation
from .tokens import Segmented
from .universal.inventory import relation_codes, tag_codes

# What a right value is worth, beside 1 for a right arc.
_WORTH = {"upos": 0.4, "feats": 0.2, "xpos": 0.1, "lemma": 0.2}
_SAMPLE = 100  # disputed lemmas, to tell whether a parser has a lemmatiser


class Analyses(NamedTuple):
    """For each word with a disputed column, one for each of its UPOS."""

    words: Int64
    columns: dict[str, Int32]
    scores: Floats
    """The expected worth of the right values."""


class Tags(NamedTuple):
    columns: dict[str, Int32]
    agreeing: dict[str, Floats]
    """For each column, ``(words, parsers)``: who agrees with its voted value."""
    analyses: Analyses


def proposals(passage: Passage, matches: Sequence[Match], name: str) -> Int32:
    """``(parsers, words)``: the values of a column. Only a word that nobody has borrows any."""
    pairs = zip(passage.parses, matches, strict=True)
    values = np.stack([match.carry(each.columns[name]) for each, match in pairs])
    exact = np.stack([match.exact for match in matches])
    return values if exact.all() else np.where(exact | ~exact.any(axis=0), values, np.int32(-1))


def candidates(values: Int32) -> tuple[Int64, Int32, Mask]:
    """The distinct values of each word: their word, the value, and whether it has a rival."""
    is_open = evidence.is_disputed(values)
    disputed, only = np.flatnonzero(is_open), values.max(axis=0)
    own = values.take(disputed, axis=1)
    places, parsers = np.divmod(np.flatnonzero(np.arange(len(own)) == tally(own)[0].T), len(own))
    counts = (only >= 0).astype(np.int64)
    counts[disputed] = np.bincount(places, minlength=len(disputed))
    words = np.repeat(np.arange(len(only), dtype=np.int64), counts)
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
) -> Tags:
    """Each column is scored in turn: a parser counts for more where it agrees on the earlier."""
    state = _State(passage, segmented, matches, gold)
    voted, agreeing = state.voted, state.agreeing
    values, chances, cells = {}, {}, {}
    for name in TAGS:
        own = values[name] = proposals(passage, matches, name)
        if name == "lemma":
            own[_copies_forms(passage, voted["form"], own)] = -1
        voted[name], chances[name] = own.max(axis=0), (own >= 0).astype(np.float32)
        if evidence.is_disputed(own).any():
            choices, found = state.choices(name, own)
            probabilities = decide(choices)
            best = best_of(probabilities, choices.items)
            voted[name][choices.items[best]] = found[best]
            parsers, rows = np.nonzero(choices.proposers.T)
            chances[name][parsers, choices.items[rows]] = probabilities[rows]
        if corrected and gold and passage.gold:
            cell = np.where(gold.exact, gold.carry(passage.gold.columns[name]), np.int32(-1))
            voted[name], cells[name] = np.where(cell >= 0, cell, voted[name]), cell
            chances[name] = np.where(cell >= 0, own == cell, chances[name])
        agreeing[name] = _agreeing(own, voted[name])

    analyses = _analyses(values, chances, cells)
    best = best_of(analyses.scores, analyses.words)
    for name in TAGS:
        voted[name][analyses.words[best]] = analyses.columns[name][best]
        agreeing[name] = _agreeing(values[name], voted[name])
    return Tags(voted, agreeing, analyses)


def _copies_forms(passage: Passage, forms: Int32, lemmas: Int32) -> Mask:
    """The parsers that write each form for its lemma, beside one that has a lemmatiser."""
    words = np.flatnonzero(evidence.is_disputed(lemmas))
    if len(words) < max(_SAMPLE, len(forms) // 20):
        return np.zeros(len(lemmas), bool)
    words = words[:: len(words) // _SAMPLE]

    def spelled(name: str, codes: Int32) -> NDArray[np.str_]:
        names = passage.names[name]
        return np.char.lower(np.array([names[code] for code in codes.ravel()]).reshape(codes.shape))

    own = lemmas[:, words]
    changed = ((spelled("lemma", own) != spelled("form", forms[words])) & (own >= 0)).mean(axis=1)
    copies = changed < 0.02
    n_copies, n_changing = np.count_nonzero(copies), np.count_nonzero(changed > 0.5)
    # Where nearly all change little, the language has no inflection and the odd parser is wrong.
    return np.asarray(
        copies & (2 * n_changing > len(own) - n_copies) & (n_copies <= 2 * n_changing)
    )


def _agreeing(values: Int32, voted: Int32) -> Floats:
    return np.asarray(((values == voted) & (values >= 0)).astype(np.float32).T)


def _analyses(
    values: dict[str, Int32], chances: dict[str, Floats], cells: dict[str, Int32]
) -> Analyses:
    """`chances` are of each parser's value, and `cells` are the corrected ones."""
    tags = values["upos"]
    if cells:
        tags = np.where(cells["upos"] >= 0, cells["upos"], tags)
    is_open = np.any([evidence.is_disputed(each) for each in values.values()], axis=0)
    opened = np.flatnonzero(is_open & (tags.max(axis=0) >= 0))
    places, tag, _ = candidates(tags.take(opened, axis=1))
    words, entries = opened[places], np.arange(len(places))
    theirs = values["upos"].take(words, axis=1)
    fits = (theirs == tag) | (theirs < 0)
    columns = {"upos": tag}
    scores = _WORTH["upos"] * (chances["upos"].take(words, axis=1) * fits).max(axis=0).astype(float)
    for name in "feats", "xpos", "lemma":
        own, chance = values[name].take(words, axis=1), chances[name].take(words, axis=1)
        # Where no parser with this UPOS has a value, any other's is better than none.
        parsers = np.where(own >= 0, chance + np.float32(2) * fits, -1).argmax(axis=0)
        columns[name] = own[parsers, entries]
        scores += _WORTH[name] * chance[parsers, entries].astype(float)
        if cells:
            columns[name] = np.where(cells[name][words] >= 0, cells[name][words], columns[name])
    return Analyses(words, columns, scores)


class _State:
    """The columns that have been voted so far, and the evidence for the next."""

    def __init__(
        self, passage: Passage, segmented: Segmented, matches: Sequence[Match], gold: Match | None
    ) -> None:
        self._passage, self._segmented = passage, segmented
        self._matches, self._gold = matches, gold
        self.voted = dict(segmented.words.columns)
        arcs = np.stack([match.parents for match in matches]).astype(np.int32) + 1
        self.agreeing = {"head": (tally(arcs)[1] / len(arcs)).astype(np.float32).T}

    @cached_property
    def _forms(self) -> Spelling:
        return Spelling(self._passage.names["form"])

    @cached_property
    def _endings(self) -> Int64:
        return self._forms.ending(2)[self.voted["form"]]

    @cached_property
    def _relations(self) -> Int32:
        """Each word's commonest relation."""
        passage = self._passage
        labels = passage.relation_of(proposals(passage, self._matches, "deprel"))
        return evidence.leader(labels, np.ones(len(labels)))

    def choices(self, name: str, values: Int32) -> tuple[Choices, Int32]:
        """The disputed words' candidates, and the value of each."""
        passage, segmented, gold = self._passage, self._segmented, self._gold
        voted, agreeing = dict(self.voted), dict(self.agreeing)
        voters = evidence.voters_on_values(values)
        all_words, all_values, has_rival = candidates(values)
        rows = np.flatnonzero(has_rival)
        words, own = all_words[rows], all_values[rows]
        theirs = values.take(words, axis=1)
        proposers, cast = (theirs == own).astype(np.float32).T, (theirs >= 0).astype(np.float32).T
        shares = np.ones(len(all_words), np.float32)
        shares[rows] = evidence.share(proposers, cast, voters.main)
        form = voted["form"]
        tag = voted["upos"] if name != "upos" else np.append(np.int32(-1), voted["upos"][:-1])

        def usual(key: str, outcome: Integers, *context: Integers) -> dict[str, Floats]:
            keys = evidence.key(*context).take(all_words)
            return evidence.usual(key, outcome, keys, shares, all_words, rows, proposers)

        def groups() -> Iterator[Group]:
            yield {
                **evidence.vote_features(
                    "value", proposers, cast, voters, parsing=segmented.quality
                ),
                **evidence.turnout_features(cast, voters),
                "best rival": best_rival(shares[rows], words),
            }
            for earlier in "head", "upos", "feats":
                trait = rows_of(agreeing[earlier], words) if earlier in agreeing else 0 * cast
                yield {f"lead in {earlier}": evidence.local_lead(proposers, cast, voters, trait)}
            yield usual("for the form", all_values, form)
            yield usual("for the tag", all_values, tag)
            yield usual("for the form and tag", all_values, form, tag)
            unopposed = np.bincount(all_values, shares > 0.999)[own]
            yield {"unopposed elsewhere": unopposed / (unopposed + 1)}

            yield {"disputed words": np.full(len(rows), 1 - np.mean(~has_rival))}
            tags = tag_codes(passage.names["upos"])
            relations = relation_codes(passage.relations.names) * passage.is_ud
            yield {
                "tag": tags[own if name == "upos" else tag[words]],
                "relation": relations[self._relations[words]],
            }
            if name == "lemma":
                lemmas = Spelling(passage.names["lemma"])
                made = lemmatisation(self._forms, lemmas, form[all_words], all_values)
                yield {key: each[rows] for key, each in made.features.items()}
                yield usual("rule for the ending", made.rules, self._endings, tag)
                yield usual("rule for the features", made.rules, tag, voted["feats"])
                yield usual("ending for the tag", lemmas.ending(2)[all_values], tag)
                return
            yield usual("for the relation", all_values, self._relations)
            if name == "upos":
                following = np.append(voted["upos"][1:], np.int32(-1))
                yield usual("for the ending", all_values, self._endings)
                yield {
                    "previous tag": tags[tag[words]],
                    "next tag": tags[following[words]],
                    "capital form": self._forms.is_capital[form[words]],
                }
                return
            yield usual("for the ending and tag", all_values, self._endings, tag)
            for side, step in ("previous", 1), ("next", -1):
                beside = np.roll(voted[name], step)
                yield usual(f"beside the {side} value", all_values, beside, tag)
            if name == "feats":
                sizes = np.array([each.count("=") for each in passage.names[name]])[own]
                yield {"features": np.minimum(sizes, 8) / 4, "no features": sizes == 0}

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
            Features({}, groups()),
            templates,
            truth,
            proposers,
            cast,
            passage.parsers.names,
        ), own
