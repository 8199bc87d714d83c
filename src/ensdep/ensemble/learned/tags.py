"""The voted UPOS, XPOS, FEATS and lemma of each word.

Each column gets its own probabilities. A word then takes a UPOS together with values that came
with it, so that the result is no splice of analyses that contradict one another.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64, Mask
from ..votes import tally
from . import evidence
from ._loops import count_codes
from ._model import Counts, best_of, carried, distinct_values, leanings, lemmatisation, local_lead
from .choices import (
    Choices,
    Decide,
    Features,
    Floats,
    Group,
    Template,
    best_rival,
    by_parser,
    group_starts,
)
from .matching import Match
from .passage import TAGS, Passage
from .spelling import Spelling
from .tokens import Segmented
from .universal.inventory import relation_codes, tag_codes

# What a right value is worth, beside 1 for a right arc.
_WORTH = {"upos": 0.4, "feats": 0.2, "xpos": 0.1, "lemma": 0.2}
_SAMPLE = 100  # disputed lemmas, to tell whether a parser has a lemmatiser
_TRAITS = "head", "upos", "feats"  # agreeing on these says something of a parser's other columns


class Candidates(NamedTuple):
    """The distinct values of each word in one column."""

    words: Int64
    values: Int32
    rivals: Int64
    """The candidates of the disputed words."""


class Analyses(NamedTuple):
    """For each word with a disputed column, one for each of its UPOS."""

    words: Int64
    columns: dict[str, Int32]
    scores: Floats
    """The expected worth of the right values."""


class Tags(NamedTuple):
    columns: dict[str, Int32]
    agreeing: dict[str, Floats]
    """For UPOS and FEATS, ``(words, parsers)``: who agrees with the voted value."""
    analyses: Analyses


def proposals(passage: Passage, matches: Sequence[Match], name: str) -> Int32:
    """``(parsers, words)``: the values of a column. Only a word that nobody has borrows any."""
    return carried([each.columns[name] for each in passage.parses], matches)


def vote_tags(
    passage: Passage,
    segmented: Segmented,
    forms: Spelling,
    matches: Sequence[Match],
    gold: Match | None,
    decide: Decide,
    *,
    corrected: bool,
) -> Tags:
    """Each column is scored in turn: a parser counts for more where it agrees on the earlier."""
    state = _State(passage, segmented, forms, matches, gold)
    voted, agreeing = state.voted, state.agreeing
    values, chances, cells, is_open = {}, {}, {}, np.zeros(len(voted["form"]), bool)
    for name in TAGS:
        own = values[name] = proposals(passage, matches, name)
        if name == "lemma":
            own[state.copies_forms(own)] = -1
        voted[name], chances[name] = own.max(axis=0), (own >= 0).astype(np.float32)
        if len((found := Candidates(*distinct_values(own))).rivals):
            choices = state.choices(name, own, found)
            probabilities = decide(choices)
            best = best_of(probabilities, choices.items)
            voted[name][choices.items[best]] = found.values[found.rivals[best]]
            is_open[choices.items] = True
            for row, proposes in zip(chances[name], choices.proposers.T > 0, strict=True):
                rows = np.flatnonzero(proposes)
                row[choices.items[rows]] = probabilities[rows]
        if corrected and gold and passage.gold:
            cell = np.where(gold.exact, gold.carry(passage.gold.columns[name]), np.int32(-1))
            voted[name], cells[name] = np.where(cell >= 0, cell, voted[name]), cell
            chances[name] = np.where(cell >= 0, own == cell, chances[name])
        if name in _TRAITS:
            agreeing[name] = _agreeing(own, voted[name])

    analyses = _analyses(values, chances, cells, is_open)
    best = best_of(analyses.scores, analyses.words)
    for name in TAGS:
        voted[name][analyses.words[best]] = analyses.columns[name][best]
    agreeing = {name: _agreeing(values[name], voted[name]) for name in ("upos", "feats")}
    return Tags(voted, agreeing, analyses)


def _agreeing(values: Int32, voted: Int32) -> Floats:
    return np.asarray(((values == voted) & (values >= 0)).astype(np.float32).T)


def _analyses(
    values: dict[str, Int32], chances: dict[str, Floats], cells: dict[str, Int32], is_open: Mask
) -> Analyses:
    """`chances` are of each parser's value, and `cells` are the corrected ones."""
    tags = values["upos"]
    if cells:
        tags = np.where(cells["upos"] >= 0, cells["upos"], tags)
    opened = np.flatnonzero(is_open & (tags.max(axis=0) >= 0))
    places, tag, _ = distinct_values(tags.take(opened, axis=1))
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
        self,
        passage: Passage,
        segmented: Segmented,
        forms: Spelling,
        matches: Sequence[Match],
        gold: Match | None,
    ) -> None:
        self._passage, self._segmented, self._forms = passage, segmented, forms
        self._matches, self._gold = matches, gold
        self.voted = dict(segmented.words.columns)
        self._parents = parents = np.stack([match.parents for match in matches], dtype=np.int32)
        support = np.ones(parents.shape, np.float32)
        words = np.flatnonzero(parents.min(axis=0) < parents.max(axis=0, initial=-1))
        support[:, words] = tally(parents.take(words, axis=1) + 1)[1] / len(parents)
        self.agreeing = {"head": support.T}

    @cached_property
    def _lemmas(self) -> Spelling:
        return Spelling(self._passage.spelled("lemma"))

    @cached_property
    def _syntax(self) -> tuple[Int64, Int32]:
        """Each word's head and relation, from a parser with its commonest head."""
        passage = self._passage
        labels = proposals(passage, self._matches, "deprel")
        parents, own, most = (
            self._parents[0].astype(np.int64),
            labels[0],
            self.agreeing["head"][:, 0].copy(),
        )
        for k, share in enumerate(self.agreeing["head"].T[1:], 1):
            better = np.flatnonzero(share > most)
            parents[better], own[better] = self._parents[k, better], labels[k, better]
            most[better] = share[better]
        return np.maximum(parents, -1), passage.relation_of(own)

    @cached_property
    def _frequencies(self) -> Floats:
        return evidence.frequencies(self.voted["form"])

    def _made(self, words: Int64, lemmas: Int32) -> Group:
        """How each lemma is made from its word's form."""
        form = self.voted["form"][words].astype(np.int64) % len(self._forms)
        return lemmatisation(self._forms, self._lemmas, form, lemmas.astype(np.int64))

    def copies_forms(self, lemmas: Int32) -> Mask:
        """The parsers that write each form for its lemma, beside one that has a lemmatiser."""
        words = np.flatnonzero(evidence.is_disputed(lemmas))
        if len(words) < max(_SAMPLE, lemmas.shape[1] // 20):
            return np.zeros(len(lemmas), bool)
        words = words[:: len(words) // _SAMPLE]
        own = lemmas[:, words]
        made = self._made(np.tile(words, len(own)), own.ravel() % len(self._lemmas))
        changed = ((made["the form itself"].reshape(own.shape) == 0) & (own >= 0)).mean(axis=1)
        copies = changed < 0.02
        n_copies, n_changing = np.count_nonzero(copies), np.count_nonzero(changed > 0.5)
        # Where nearly all change little, the language has no inflection and the odd one is wrong.
        return np.asarray(
            copies & (2 * n_changing > len(own) - n_copies) & (n_copies <= 2 * n_changing)
        )

    def choices(self, name: str, values: Int32, found: Candidates) -> Choices:
        """Of the disputed words."""
        passage, segmented, gold, forms = self._passage, self._segmented, self._gold, self._forms
        voted, agreeing, rows = dict(self.voted), dict(self.agreeing), found.rivals
        words, own = found.words[rows], found.values[rows]
        theirs = values.take(words, axis=1)
        voters = evidence.voters_on_values(theirs.take(group_starts(words), axis=1))
        proposers, cast = (theirs == own).astype(np.float32).T, (theirs >= 0).astype(np.float32).T
        shares = np.ones(len(found.words), np.float32)
        shares[rows] = evidence.share(proposers, cast, voters.main)
        parents, relations = self._syntax
        form = voted["form"]
        # For UPOS, it is the previous word's.
        tag = voted["upos"] if name != "upos" else np.append(np.int32(-1), voted["upos"][:-1])

        def groups() -> Iterator[Group]:
            leaning = leanings(proposers, cast, voters.weights["distinct"])
            unopposed = np.bincount(found.values, shares > 0.999)[own]
            # A parser that writes much the same everywhere would else look the most consistent.
            used = [np.count_nonzero(count_codes(row, len(passage.names[name]))) for row in values]
            traits = {"parsing": segmented.quality, "variety": np.log1p(used) / 2}
            tags = tag_codes(passage.names["upos"])
            codes = relation_codes(passage.relations.names) * np.int32(passage.is_ud)
            yield {
                **evidence.vote_features("value", proposers, cast, voters, **traits),
                **evidence.turnout_features(cast, voters),
                "best rival": best_rival(shares[rows], words),
                **{f"lead in {each}": np.zeros(len(rows), np.float32) for each in _TRAITS},
                **{f"lead in {k}": local_lead(leaning, x, words) for k, x in agreeing.items()},
                "unopposed elsewhere": unopposed / (unopposed + 1),
                "disputed words": np.full(len(rows), len(rows) / len(shares), np.float32),
                "frequency": self._frequencies[words],
                "tag": tags[own if name == "upos" else tag[words]],
                "relation": codes[relations[words]],
                "kind of form": forms.kinds[form[words]],
            }
            usual = partial(evidence.usual, Counts(shares, found.words, rows))
            value, at = [found.values], found.words
            their_form, their_tag = form.take(at), tag.take(at)
            yield usual("for the form", value, [their_form])
            yield usual("for the tag", value, [their_tag])
            yield usual("for the form and tag", value, [their_form, their_tag])
            if name == "lemma":
                yield self._made(words, own)
                endings = self._lemmas.endings.take(found.values)
                yield usual("ending for the tag", [endings], [their_tag])
                return
            relation = relations.take(at)
            if name == "xpos":
                yield usual("for the relation", value, [relation])
                return
            # The column's other values are provisional.
            column, ending = np.append(voted[name], np.int32(-2)), forms.endings.take(their_form)
            yield usual("under the head's value", value, [column.take(parents.take(at)), relation])
            if name == "upos":
                yield usual("for the ending", value, [ending])
                yield {"previous tag": tags[tag[words]]}
                return
            yield usual("for the ending and tag", value, [ending, their_tag])
            yield usual("after the previous value", value, [column.take(at - 1), their_tag])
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
            (parents[words], segmented.words.sentence_of),
        )
