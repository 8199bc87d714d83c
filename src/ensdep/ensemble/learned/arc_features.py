"""The evidence for each candidate arc: its votes, its fit with the other arcs, and the text.

Saved models name these features, so a name keeps its meaning for good.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64, Mask
from ...corpus.columns import Column
from . import evidence
from ._groups import best_of, number, weighted
from .arcs import ArcVotes, Cells, candidates, pair_keys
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
    numbered,
    per_group,
    rows_of,
)
from .passage import Passage, Words
from .universal.syntax import Syntax

_REACH = np.digitize(np.arange(14), [1, 2, 3, 5, 8, 13])


class Context(NamedTuple):
    """What was decided before the arcs."""

    words: Words
    agreeing: dict[str, Floats]
    """For each column, ``(words, parsers)``: who agrees with its voted value."""
    certainty: Floats
    """The probability of each word's token."""
    breaks: Floats
    """The probability of a sentence break before each word."""


class ArcEvidence:
    """All the candidates. An array with one more entry than there are words has ROOT last."""

    def __init__(
        self, passage: Passage, votes: ArcVotes, context: Context, gold: Cells | None
    ) -> None:
        self.passage, self.votes, self.context, self.gold = passage, votes, context, gold
        relations, n_labels = passage.relation_of(votes.labels), len(passage.relations.names) + 1
        self.voters = evidence.voters_on_values(pair_keys(votes.heads, relations, n_labels))
        self.arcs = candidates(votes.heads, relations, self.voters.main, n_labels)
        words, heads, labels = self.arcs
        offsets = context.words.offsets
        self.lengths = np.diff(offsets)
        self.sentence_of = np.repeat(np.arange(len(self.lengths)), self.lengths)
        size = len(self.sentence_of) + 1
        self.parents = np.where(heads > 0, offsets[self.sentence_of[words]] + heads - 1, -1)
        self.steps = np.where(heads > 0, self.parents - words, 0)
        self.sides = np.sign(self.steps)
        self.reach = self.sides * _REACH[np.minimum(np.abs(self.steps), len(_REACH) - 1)]
        self.has_rival = np.bincount(words)[words] > 1

        their_heads, their_labels = votes.heads.take(words, axis=1), relations.take(words, axis=1)
        cast, with_head = their_heads >= 0, their_heads == heads
        with_label = (their_labels == labels) & cast
        with_pair = with_head & (with_label | (their_labels < 0))
        self.cast, self.with_head, self.with_label, self.with_pair = (
            each.astype(np.float32).T for each in (cast, with_head, with_label, with_pair)
        )
        self.shares, head_shares = (
            evidence.share(each, self.cast, self.voters.main)
            for each in (self.with_pair, self.with_head)
        )
        leading = best_of(self.shares + head_shares / 4, words)
        self.tree, self.tree_labels, self.tree_shares = (np.full(size, x) for x in (-1, -2, 1.0))
        at = words[leading]
        self.tree[at], self.tree_labels[at] = self.parents[leading], labels[leading]
        self.tree_shares[at] = self.shares[leading]
        self.form, self.tag, self.feats = (
            np.append(context.words.columns[name], np.int32(-2))
            for name in ("form", "upos", "feats")
        )
        self.syntax = Syntax(passage, context.words, votes)

        # How each parser fares around a word says how far to trust it there.
        support = np.stack([np.bincount(words, row * self.shares, size) for row in with_pair])
        totals = np.add.reduceat(support[:, :-1], offsets[:-1], axis=1)
        others = totals.take(self.sentence_of, axis=1) - support[:, :-1]
        self.around = (others / (self.lengths + 1)[self.sentence_of]).astype(np.float32).T
        self.support = support.astype(np.float32).T
        self.on_tag = np.pad(context.agreeing["upos"].T, [(0, 0), (0, 1)]).T
        doubt = self.doubt = np.cumsum(np.minimum(context.breaks, 1 - context.breaks))
        self.sentence_doubt = doubt[offsets[1:]] - np.pad(doubt, (1, 0))[offsets[:-1]]

    def chances(self, decide: Decide) -> Floats:
        """Each candidate's probability. Most words are undisputed, and those need few features."""
        chances = np.zeros(len(self.shares))
        for is_disputed in True, False:
            if len(rows := np.flatnonzero(self.has_rival == is_disputed)):
                chances[rows] = decide(_Part(self, rows).choices(is_disputed))
        return chances

    @cached_property
    def label_and_side(self) -> Int64:
        return np.asarray(self.arcs.relations * 3 + self.sides + 4)

    @cached_property
    def label_side_and_head(self) -> Int64:
        return number(self.label_and_side, self.tag[self.parents])

    @cached_property
    def crosses(self) -> Mask:
        """Whether each arc crosses one of the leading arcs."""
        words, parents = self.arcs.words, self.parents
        low, high = np.minimum(words, words + self.steps), np.maximum(words, parents)
        has_inside = high - low > 1
        edges = np.stack([low + 1, high], axis=1)[has_inside].ravel()
        crosses = np.zeros(len(words), bool)
        if len(edges):
            lowest, highest = (f.reduceat(self.tree, edges)[::2] for f in (np.minimum, np.maximum))
            crosses[has_inside] = (lowest < low[has_inside]) | (highest > high[has_inside])
        return crosses


class _Part:
    """The candidates of some of the words."""

    def __init__(self, whole: ArcEvidence, rows: Int64) -> None:
        self._whole, self._rows = whole, rows
        words, heads, labels = whole.arcs
        self._words, self._heads, self._labels = words[rows], heads[rows], labels[rows]
        self._parents, self._shares = whole.parents[rows], whole.shares[rows]
        self._with_pair, self._cast = rows_of(whole.with_pair, rows), rows_of(whole.cast, rows)

    def choices(self, is_disputed: bool) -> Choices:
        whole = self._whole
        return Choices(
            "arc",
            self._words,
            whole.context.words.starts[self._words],
            Features({}, self._groups()),
            self._templates,
            self._truth,
            self._with_pair,
            self._cast,
            whole.passage.parsers.names,
            (self._parents, whole.sentence_of),
            is_disputed,
        )

    def _groups(self) -> Iterator[Group]:
        """Those come first that undisputed words need."""
        whole, words, parents = self._whole, self._words, self._parents
        steps = whole.steps[self._rows]
        yield self._surroundings(steps)
        yield whole.syntax.categories(words, parents, self._labels, whole.reach[self._rows])
        yield self._usual("arc for the form", whole.label_side_and_head, whole.form)
        yield self._votes()
        yield self._shape()
        yield from self._patterns()
        with_head = rows_of(whole.with_head, self._rows)
        sources = ((self._with_pair + with_head) * (2 + whole.voters.main / 64)).argmax(axis=1)
        yield whole.syntax.details(words, parents, self._labels, sources)

    def _surroundings(self, steps: Int64) -> Group:
        whole, words, parents = self._whole, self._words, self._parents
        voters, certainty, sentences = (
            whole.voters,
            whole.context.certainty,
            whole.sentence_of[words],
        )
        main = voters.main.astype(np.float64) / voters.main.sum(dtype=np.float64)
        doubt = np.abs(whole.doubt[words + steps] - whole.doubt[words])
        n_undisputed = len(whole.shares) - np.count_nonzero(whole.has_rival)
        return {
            **evidence.turnout_features(self._cast, voters),
            "undisputed words": np.full(len(words), (n_undisputed + 35) / (len(whole.tree) + 50)),
            "one parser": np.full(len(words), n_undisputed == len(whole.shares) > 100),
            "labelled": self._labels >= 0,
            "certain token": certainty[words],
            "certain head token": np.append(certainty, np.float64(1))[parents],
            "head's own share": whole.tree_shares[parents],
            "neighbours' own share": whole.tree_shares[words - 1] + whole.tree_shares[words + 1],
            "agreement on the sentence": weighted(whole.around, main)[words],
            "agreement on the tag": weighted(whole.on_tag, main)[words],
            "agreement on the head's tag": weighted(whole.on_tag, main)[parents],
            "agreement on the features": weighted(whole.context.agreeing["feats"], main)[words],
            "doubtful break within": np.minimum(doubt, 1),
            "doubtful sentence": np.minimum(whole.sentence_doubt, 1)[sentences],
            "root": parents < 0,
            "adjacent": np.abs(steps) == 1,
            "distance": (np.log1p(np.arange(31)) / 2)[np.minimum(np.abs(steps), 30)],
            "sentence length": (np.log(whole.lengths.clip(1, 60)) / 3)[sentences],
            "punctuation": whole.passage.is_relation(self._labels, "punct"),
        }

    def _votes(self) -> Group:
        whole, words, parents, shares = self._whole, self._words, self._parents, self._shares
        with_pair, cast, voters = self._with_pair, self._cast, whole.voters
        with_head, with_label = (
            rows_of(x, self._rows) for x in (whole.with_head, whole.with_label)
        )
        is_exact = rows_of(whole.votes.exact.T, words).astype(np.float32)
        support = whole.support
        traits = {
            "the sentence": rows_of(whole.around, words),
            "the neighbours": (rows_of(support, words - 1) + rows_of(support, words + 1)) / 2,
            "the head's arc": rows_of(support, parents),
            "the tag": rows_of(whole.on_tag, words),
            "the head's tag": rows_of(whole.on_tag, parents),
            "the features": rows_of(whole.context.agreeing["feats"], words),
            "exact votes": is_exact,
        }
        return {
            **evidence.vote_features("pair", with_pair, cast, voters),
            **evidence.vote_features("head", with_head, cast, voters),
            **evidence.vote_features("label", with_label, cast, voters),
            "plain share": evidence.share(with_pair, cast, np.ones_like(voters.main)),
            "not proposed": shares == 0,
            "unopposed": shares > 0.999,
            "best rival": best_rival(shares, words),
            "concentration": np.bincount(words, shares * shares)[words],
            "exact votes": evidence.share(with_head * is_exact, with_head, voters.main),
            **{
                f"lead in {name}": evidence.local_lead(with_pair, cast, voters, trait)
                for name, trait in traits.items()
            },
        }

    def _shape(self) -> Group:
        """How an arc fits the leading arcs of the other words."""
        whole, rows, words, parents = self._whole, self._rows, self._words, self._parents
        tree, shares, labels = whole.tree, whole.shares, whole.arcs.relations + 1
        ancestor, closes_cycle = parents, np.zeros(len(words), bool)
        for _ in range(4):
            ancestor = tree[ancestor]
            closes_cycle |= ancestor == words
        roots = len(tree) + whole.sentence_of[whole.arcs.words]
        slot = number(np.where(whole.parents >= 0, whole.parents, roots), labels)
        rivals = np.clip(np.bincount(slot, shares)[slot] - shares, 0, 1)
        repeats = np.bincount(labels, shares * (rivals > 0.8)) / (np.bincount(labels, shares) + 1)
        repeated, siblings = (
            repeats[labels[rows]],
            np.bincount(whole.parents + 1, shares, len(tree)),
        )
        crossing = np.bincount(whole.crosses.view(np.uint8), shares, 2)
        others = np.clip(siblings[parents + 1] - self._shares, 0, 5)
        return {
            "crosses": whole.crosses[rows],
            "crossing is usual": np.full(len(rows), np.sqrt(crossing[1] / (crossing.sum() + 1e-9))),
            "reverses": (parents >= 0) & (tree[parents] == words),
            "closes a cycle": closes_cycle,
            "same label under the head": rivals[rows],
            "label repeats": repeated,
            "unusual repeat": rivals[rows] * (repeated < 0.05),
            "head's other dependents": np.log1p(others) * (parents >= 0),
            "dependents": np.log1p(np.minimum(siblings[words + 1], 5)),
        }

    def _usual(
        self, name: str, outcome: Integers, context: Integers, *, of_head: bool = False
    ) -> Group:
        """`context` is of each word, and `outcome` of each of all the candidates."""
        whole = self._whole
        keys = context.astype(np.int64).take(whole.parents if of_head else whole.arcs.words)
        return evidence.usual(
            name, outcome, keys, whole.shares, whole.arcs.words, self._rows, self._with_pair
        )

    def _patterns(self) -> Iterator[Group]:
        whole, usual = self._whole, self._usual
        form, tag, feats, side = whole.form, whole.tag, whole.feats, whole.label_and_side
        words, _, labels = whole.arcs
        yield usual("arc for the tag", whole.label_side_and_head, tag)
        yield usual("label for the form", labels, form)
        yield usual("label for the features", side, evidence.key(tag, feats))
        yield usual("label for the head's label", side, whole.tree_labels, of_head=True)
        yield usual("label for the head's form", side, form, of_head=True)
        nearby = evidence.key(np.roll(tag, 1), tag, np.roll(tag, -1))
        yield usual("reach for the nearby tags", labels * 13 + whole.reach + 19, nearby)
        yield evidence.usual(
            "reach for the label",
            whole.reach + 6,
            evidence.key(labels, tag[words]),
            whole.shares,
            words,
            self._rows,
            self._with_pair,
        )
        marked = evidence.key(form[whole.syntax.markers], tag)
        yield usual("arc for the marker", whole.label_side_and_head, marked)
        yield usual("head's form for the form", form[whole.parents], form)

    def _templates(self) -> Iterator[Template]:
        whole, words, parents = self._whole, self._words, self._parents
        passage, form, tag = whole.passage, whole.form, whole.tag

        def named(name: str, codes: Integers) -> Column:
            names = passage.relations.names if name == "deprel" else passage.names[name]
            return Column(np.where(codes == -2, len(names), codes), (*names, "<root>"))

        with_pair = self._with_pair
        with_head, with_label = (
            rows_of(x, self._rows) for x in (whole.with_head, whole.with_label)
        )
        parsers, label = passage.parsers, named("deprel", self._labels)
        own_tag, head_tag = named("upos", tag[words]), named("upos", tag[parents])
        own_form, distance = named("form", form[words]), numbered(whole.reach[self._rows], -6, 6)
        side = numbered(whole.sides[self._rows], -1, 1)
        yield by_parser("parser", with_pair, parsers)
        yield by_parser("parser of the head", with_head, parsers)
        if (whole.arcs.relations < 0).all():
            yield Template({"upos": own_tag, "head upos": head_tag, "side": side})
            return
        yield by_parser("parser of the label", with_label, parsers)
        yield by_parser("parser", with_pair, parsers, label=label)
        yield by_parser("parser of the head", with_head, parsers, upos=own_tag)
        yield Template({"label": label})
        yield Template({"label": label, "distance": distance})
        yield Template({"label": label, "form": own_form})
        yield Template({"label": label, "upos": own_tag})
        yield Template({"label": label, "feats": named("feats", whole.feats[words])})
        yield Template({"label": label, "head upos": head_tag, "side": side})
        yield Template({"label": label, "head form": named("form", form[parents])})
        yield Template({"label": label, "head label": named("deprel", whole.tree_labels[parents])})
        yield Template({"label": label, "previous form": named("form", form[words - 1])})
        yield Template({"label": label, "next form": named("form", form[words + 1])})
        yield Template({"form": own_form, "side": side})
        yield Template({"upos": own_tag, "head upos": head_tag, "distance": distance})

    def _truth(self) -> tuple[Floats, Mask]:
        whole, words, labels = self._whole, self._words, self._labels
        gold = whole.gold
        assert gold
        head: Int32 = gold.heads[words]
        relation = whole.passage.relation_of(gold.labels)[words]
        if (whole.arcs.relations < 0).all():
            relation = labels
        is_known = (head >= 0) | (relation >= 0)
        right = ((head == self._heads) | (head < 0)) & ((relation == labels) | (relation < 0))
        right &= is_known & ~gold.is_lost[words]
        # Where gold fills one cell of the two, the candidates that fit it share the credit.
        credit = right / np.maximum(per_group(np.add, right.astype(np.float64), words), 1)
        return credit, is_known | gold.is_lost[words]
