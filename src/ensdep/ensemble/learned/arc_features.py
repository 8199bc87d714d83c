"""The evidence for each candidate arc: its votes, its fit with the other arcs, and the text.

Saved models name these features, so a name keeps its meaning for good.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64, Mask
from ...corpus.columns import Column
from . import evidence
from ._model import ArcTable, Counts, leanings, local_lead, weighted
from .arcs import ArcVotes, Cells, candidates, pair_keys
from .choices import (
    Choices,
    Decide,
    Features,
    Floats,
    Group,
    Integers,
    Template,
    by_parser,
    numbered,
    per_group,
    rows_of,
)
from .passage import Passage, Words
from .spelling import Spelling
from .universal.syntax import Syntax

# What is counted over the text: an outcome and its context, as names of `ArcTable.patterns`.
_ARC = ["label and side", "head's tag"]
_PATTERNS = {
    "arc for the form": (_ARC, ["form"]),
    "arc for the tag": (_ARC, ["tag"]),
    "arc for the marker": (_ARC, ["marker", "tag"]),
    "arc for the ending": (_ARC, ["ending", "tag"]),
    "label for the form": (["label"], ["form"]),
    "label for the features": (["label and side"], ["tag", "feats"]),
    "label for the dependents": (["label"], ["dependents", "tag"]),
    "label for the sibling": (["label"], ["sibling", "head's tag", "side"]),
    "label for the head's label": (["label and side"], ["head's leading label"]),
    "label for the head's form": (["label and side"], ["head's form"]),
    "reach for the nearby tags": (["label", "reach"], ["previous tag", "tag", "next tag"]),
    "reach for the label": (["reach"], ["label", "tag"]),
    "reach after the previous form": (["label", "reach"], ["previous form", "form"]),
    "reach before the next form": (["label", "reach"], ["form", "next form"]),
    "agreement for the arc": (["agreement"], ["label", "head's tag", "tag"]),
    "head's features for the arc": (["head's tag", "head's feats"], ["label and side", "case"]),
    "head's arc for the form": (["head's arc", "side"], ["form"]),
    "words between for the arc": (["between"], _ARC),
}


class Context(NamedTuple):
    """What was decided before the arcs."""

    words: Words
    forms: Spelling
    agreeing: dict[str, Floats]
    """As in `Tags`."""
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
        main, words = self.voters.main, context.words
        self.arcs = candidates(votes.heads, relations, main)
        self.syntax = syntax = Syntax(passage, words, votes)
        self.table = table = ArcTable(
            words.offsets, votes.heads, relations, self.arcs, main, syntax.tags, n_labels
        )
        self.has_rival = np.bincount(self.arcs.words)[self.arcs.words] > 1
        self.form, self.tag = (np.append(words.columns[x], np.int32(-2)) for x in ("form", "upos"))
        self.on_tag = np.pad(context.agreeing["upos"].T, [(0, 0), (0, 1)]).T
        form = np.maximum(self.form, -1)
        weights = main.astype(np.float64) / main.sum(dtype=np.float64)
        arrays = {
            "forms": self.form,
            "upos": self.tag,
            "kinds": context.forms.kinds.take(form),
            "endings": context.forms.endings.take(form),
            "markers": self.form.take(syntax.markers()),
            "frequencies": evidence.frequencies(self.form),
            "certainty": np.append(context.certainty, np.float64(1)).astype(np.float32),
            "on_sentence": weighted(table.around, weights),
            "on_tag": weighted(self.on_tag, weights),
            "on_features": np.pad(weighted(context.agreeing["feats"], weights), (0, 1)),
            "doubt": np.pad(np.cumsum(np.minimum(context.breaks, 1 - context.breaks)), (1, 0)),
        }
        names = passage.relations.names
        table.attach(arrays | syntax.arrays(), names.index("punct") if "punct" in names else -2)

    def chances(self, decide: Decide) -> Floats:
        """Each candidate's probability. Most words are undisputed, and those need few features."""
        chances = np.zeros(len(self.has_rival))
        for is_disputed in True, False:
            if len(rows := np.flatnonzero(self.has_rival == is_disputed)):
                chances[rows] = decide(_Part(self, rows).choices(is_disputed))
        return chances

    @cached_property
    def codes(self) -> dict[str, Int32]:
        return self.table.patterns()


class _Part:
    """The candidates of some of the words."""

    def __init__(self, whole: ArcEvidence, rows: Int64) -> None:
        self._whole, self._rows = whole, rows
        self._words, self._parents = whole.arcs.words[rows], whole.table.parents[rows]
        self._cast, self._with_head, self._with_label, self._with_pair = whole.table.votes(rows)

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
            (self._parents, whole.context.words.sentence_of),
            is_disputed,
        )

    def _groups(self) -> Iterator[Group]:
        """Those come first that undisputed words need."""
        whole, rows = self._whole, self._rows
        n_undisputed = len(whole.has_rival) - np.count_nonzero(whole.has_rival)
        constants = {
            "undisputed words": (n_undisputed + 35) / (len(whole.context.words.starts) + 51),
            "one parser": n_undisputed == len(whole.has_rival) > 100,
        }
        yield {name: np.full(len(rows), value, np.float32) for name, value in constants.items()}
        yield evidence.turnout_features(self._cast, whole.voters)
        yield whole.table.places(rows)
        counts = Counts(whole.table.shares, whole.arcs.words, rows)
        for name, parts in _PATTERNS.items():
            outcome, context = ([whole.codes[each] for each in part] for part in parts)
            yield evidence.usual(counts, name, outcome, context)
        yield self._votes()
        yield whole.table.fits(rows)

    def _votes(self) -> Group:
        whole, words, parents, voters = self._whole, self._words, self._parents, self._whole.voters
        with_pair, with_head, cast = self._with_pair, self._with_head, self._cast
        is_exact, support = whole.votes.exact.T, whole.table.support
        lead = partial(local_lead, leanings(with_pair, cast, voters.weights["distinct"]))
        return {
            **evidence.vote_features("pair", with_pair, cast, voters),
            **evidence.vote_features("head", with_head, cast, voters),
            **evidence.vote_features("label", self._with_label, cast, voters),
            "plain share": evidence.share(with_pair, cast, np.ones_like(voters.main)),
            "exact votes": evidence.share(
                with_head * rows_of(is_exact, words), with_head, voters.main
            ),
            # How each parser fares around a word says how far to trust it there.
            "lead in the sentence": lead(whole.table.around, words),
            "lead in the neighbours": (lead(support, words - 1) + lead(support, words + 1)) / 2,
            "lead in the head's arc": lead(support, parents),
            "lead in the tag": lead(whole.on_tag, words),
            "lead in the head's tag": lead(whole.on_tag, parents),
            "lead in the features": lead(whole.context.agreeing["feats"], words),
            "lead in exact votes": lead(is_exact, words),
        }

    def _templates(self) -> Iterator[Template]:
        whole, words, parents = self._whole, self._words, self._parents
        passage, form, tag = whole.passage, whole.form, whole.tag

        def named(name: str, codes: Integers) -> Column:
            names = passage.relations.names if name == "deprel" else passage.names[name]
            return Column(np.where(codes == -2, len(names), codes), (*names, "<root>"))

        def own(name: str) -> Int32:
            return whole.codes[name][self._rows]

        with_pair, with_head, with_label = self._with_pair, self._with_head, self._with_label
        parsers, label = passage.parsers, named("deprel", own("label"))
        own_tag, head_tag = named("upos", tag[words]), named("upos", tag[parents])
        own_form, distance = named("form", form[words]), numbered(own("reach") - 6, -6, 6)
        side = numbered(own("side"), -1, 1)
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
        yield Template({"label": label, "feats": named("feats", own("feats"))})
        yield Template({"label": label, "head upos": head_tag, "side": side})
        yield Template({"label": label, "head form": named("form", form[parents])})
        yield Template({"label": label, "head label": named("deprel", own("head's leading label"))})
        yield Template({"label": label, "previous form": named("form", form[words - 1])})
        yield Template({"label": label, "next form": named("form", form[words + 1])})
        yield Template({"form": own_form, "side": side})
        yield Template({"upos": own_tag, "head upos": head_tag, "distance": distance})

    def _truth(self) -> tuple[Floats, Mask]:
        whole, words = self._whole, self._words
        heads, labels = whole.arcs.heads[self._rows], whole.arcs.relations[self._rows]
        gold = whole.gold
        assert gold
        head: Int32 = gold.heads[words]
        relation = whole.passage.relation_of(gold.labels)[words]
        if (whole.arcs.relations < 0).all():
            relation = labels
        is_known = (head >= 0) | (relation >= 0)
        right = ((head == heads) | (head < 0)) & ((relation == labels) | (relation < 0))
        right &= is_known & ~gold.is_lost[words]
        # Where gold fills one cell of the two, the candidates that fit it share the credit.
        credit = right / np.maximum(per_group(np.add, right.astype(np.float64), words), 1)
        return credit, is_known | gold.is_lost[words]
