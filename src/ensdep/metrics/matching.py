"""Compares a parse with gold word by word, as the CoNLL 2018 scorer does (Zeman et al. 2018)."""

from collections import Counter
from functools import reduce
from typing import NamedTuple

import numpy as np

from .._cached import cached_property
from ..corpus import Corpus
from ..corpus.alignment.pairing import Named, pair, text_of
from ..corpus.arrays import Flags, Int32, Int64, Mask, frozen
from ..corpus.columns import BLANK, Column
from ..corpus.tokens import Tokens
from ..errors import warn
from ._counting import same_dependents, same_heads, same_spans, same_values, shared_phrases
from .counts import Counts, LabelScores
from .scope import is_scored, per_sentence
from .universal import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_features, universal_label


class Rule(NamedTuple):
    """What must be right about a word for it to be correct."""

    columns: tuple[str, ...]
    content_only: bool = False
    """Only content words count."""
    function_words: bool = False
    """The word's function words must be the same, and right in the same columns."""


RULES = {
    "words": Rule(()),
    "upos": Rule(("upos",)),
    "xpos": Rule(("xpos",)),
    "ufeats": Rule(("feats",)),
    "alltags": Rule(("upos", "xpos", "feats")),
    "lemmas": Rule(("lemma",)),
    "uas": Rule(("head",)),
    "las": Rule(("head", "label")),
    "clas": Rule(("head", "label"), content_only=True),
    "mlas": Rule(("head", "label", "upos", "feats"), content_only=True, function_words=True),
    "blex": Rule(("head", "label", "lemma"), content_only=True),
}


class _Totals(NamedTuple):
    """The items that a metric counts: flags on gold's words, and both sides' sums by sentence."""

    counted: Mask
    gold: Int64
    system: Int64


class Matching:
    """The words of a parse paired with those of gold, and which of them count."""

    def __init__(
        self,
        system: Corpus,
        gold: Corpus,
        *,
        punctuation: str,
        full_labels: bool,
        max_length: int | None,
    ) -> None:
        self._system, self._gold, self._full_labels = system, gold, full_labels
        self._system_name, self._gold_name = system.name or "the system", gold.name or "gold"
        self._scope = punctuation, max_length
        self._agreement: dict[str, Mask] = {}
        self._partners = pair(
            Named(gold, self._gold_name), Named(system, self._system_name), by_sentence=False
        )
        counted = is_scored(gold, punctuation) & (gold.heads >= 0)
        self._is_short = np.ones(len(gold), bool)
        if max_length is not None:
            self._is_short = per_sentence(counted, gold.offsets) <= min(max_length, len(counted))
            counted &= np.repeat(self._is_short, gold.lengths)
        if len(counted) and not counted.any():
            warn(f"no word of {self._gold_name} counts under these options, so every score is 0")
        self._gold_counted = self._system_counted = counted
        if self._partners is not None:
            # A system word counts if its partner does; one without is judged on its own.
            alone = is_scored(system, punctuation) & self._system_in_scope
            self._system_counted = np.where(
                self._gold_of >= 0, np.append(counted, False)[self._gold_of], alone
            )

    def lacks(self, metric: str) -> str | None:
        """What a metric needs and does not have, if anything."""
        # An empty parse has lost every sentence, and scores 0 on whatever gold has.
        gold, system = self._gold, self._system if len(self._system.heads) else self._gold
        if metric in ("tokens", "sentences"):
            return None if text_of(gold) and text_of(system) else "word forms"
        rule = RULES.get(metric, Rule(()))
        if "label" in rule.columns:
            is_labelled = gold.labels is not None and system.labels is not None
            if rule.content_only and not (is_labelled and self._gold_is_universal):
                return "Universal Dependencies labels"
            if not is_labelled:
                return "labels"
        columns = {"head", "label", *set(gold.column_names).intersection(system.column_names)}
        for name in rule.columns:
            if name not in columns:
                return f"the column {name.upper()}"
        return None

    def count(self, metric: str) -> Counts:
        """The counts of a metric that lacks nothing."""
        if not len(self._system.heads) and len(self._gold.heads):
            total = self._perfect.count(metric).gold
            return Counts(frozen(np.zeros_like(total)), total, total)
        if metric in ("tokens", "sentences"):
            return self._count_spans(metric)
        gold, system = self._gold_counted, self._system_counted
        if metric == "f1":
            correct = shared_phrases(
                self._gold.parents,
                _bytes(gold),
                self._system.parents,
                _bytes(system),
                self._gold_of,
            ).view(bool)
            return self._counts(correct, self._all_words)
        rule = RULES[metric]
        correct = reduce(np.logical_and, map(self._agrees, rule.columns), self._is_paired)
        if rule.function_words:
            correct = correct & self._has_function_words(correct)
        return self._counts(correct, self._content_words if rule.content_only else self._all_words)

    def by_label(self) -> LabelScores:
        gold, system = self._labels
        names = sorted({*gold.names, *system.names})
        ours, theirs = (
            np.searchsorted(np.array(names, object), column.names).take(column.codes)
            for column in (gold, system)
        )

        def counter(codes: Int64) -> Counter[str]:
            counts = np.bincount(codes, minlength=len(names)).tolist()
            return +Counter(dict(zip(names, counts, strict=True)))

        counted = self._gold_counted & self._is_paired
        confused = np.flatnonzero(counted & ~self._agrees("label"))
        given = theirs[confused if self._partners is None else self._partners[confused]]
        kinds, counts = np.unique(ours[confused] * len(names) + given, return_counts=True)
        pairs = ((names[kind // len(names)], names[kind % len(names)]) for kind in kinds.tolist())
        return LabelScores(
            counter(ours[counted & self._agrees("head") & self._agrees("label")]),
            counter(ours[self._gold_counted]),
            counter(theirs[self._system_counted]),
            Counter(dict(zip(pairs, counts.tolist(), strict=True))),
        )

    def _counts(self, correct: Mask, totals: _Totals) -> Counts:
        return Counts(
            frozen(per_sentence(correct & totals.counted, self._gold.offsets)),
            totals.gold,
            totals.system,
        )

    def _totals(self, gold: Mask, system: Mask) -> _Totals:
        """From flags on the words that count, in gold and in the parse."""
        n_gold = n_system = frozen(per_sentence(gold, self._gold.offsets))
        if system is not gold:
            # A lost sentence counts as if the system had its words, and all of them wrong.
            n_system = per_sentence(system, self._system_offsets)
            n_system = frozen(np.where(self._is_lost, n_gold, n_system))
        return _Totals(gold, n_gold, n_system)

    @cached_property
    def _all_words(self) -> _Totals:
        return self._totals(self._gold_counted, self._system_counted)

    @cached_property
    def _content_words(self) -> _Totals:
        return self._totals(
            self._gold_counted & _where_label(self._gold, CONTENT_RELATIONS),
            self._system_counted & _where_label(self._system, CONTENT_RELATIONS),
        )

    @cached_property
    def _perfect(self) -> "Matching":
        """Gold against itself."""
        punctuation, max_length = self._scope
        return Matching(
            self._gold,
            self._gold,
            punctuation=punctuation,
            full_labels=False,
            max_length=max_length,
        )

    # Pairing

    @cached_property
    def _is_paired(self) -> Mask:
        return (
            np.ones(len(self._gold.heads), bool) if self._partners is None else self._partners >= 0
        )

    @cached_property
    def _gold_of(self) -> Int64:
        """Each system word's partner in gold, or -1."""
        if self._partners is None:
            return np.arange(len(self._system.heads), dtype=np.int64)
        result = np.full(len(self._system.heads), -1, np.int64)
        paired = np.flatnonzero(self._is_paired)
        result[self._partners[paired]] = paired
        return result

    @cached_property
    def _tokens(self) -> tuple[Tokens, Tokens] | None:
        """Gold's and the system's, if their characters are the same: no sentence is lost."""
        gold_text, text = text_of(self._gold), text_of(self._system)
        if not (gold_text and text):
            return None
        gold, system = gold_text.tokens, text.tokens
        if gold.characters != system.characters:
            gold, system = gold.decomposed, system.decomposed
        return (gold, system) if gold.characters == system.characters else None

    @cached_property
    def _is_lost(self) -> Mask:
        """The gold sentences for which the system has nothing."""
        if self._tokens:
            return np.zeros(len(self._gold), bool)
        return np.equal(per_sentence(self._is_paired, self._gold.offsets), 0)

    @cached_property
    def _system_offsets(self) -> Int64:
        """Offsets that group the system's words by the gold sentence in which they start."""
        if self._partners is None:
            return self._gold.offsets
        if self._tokens:
            gold, system = self._tokens
            starts, breaks = system.spans[0], gold.edges[self._gold.offsets]
        else:
            starts, breaks = np.maximum.accumulate(self._gold_of.clip(0)), self._gold.offsets
        offsets = np.searchsorted(starts, breaks).astype(np.int64)
        offsets[-1] = len(starts)
        return offsets

    @cached_property
    def _system_in_scope(self) -> Mask:
        """The system's words, less those of long sentences and of ones that gold does not have."""
        system = self._system
        if not len(self._gold):
            return np.zeros(len(system.heads), bool)
        in_scope = np.repeat(self._is_short, np.diff(self._system_offsets))
        if not self._tokens:
            n_paired = per_sentence(self._gold_of >= 0, system.offsets)
            in_scope &= np.repeat(n_paired > 0, system.lengths)
        return in_scope

    # Tokens and sentences

    def _count_spans(self, metric: str) -> Counts:
        """A token or a sentence is correct if it starts and ends where one of gold's does."""
        gold, system = _firsts(self._gold, metric), _firsts(self._system, metric)
        if self._tokens:
            edges = [each.edges for each in self._tokens]
            correct = same_spans(_bytes(gold), edges[0], _bytes(system), edges[1]).view(bool)
        else:  # without common characters, the first words must be partners, and the last too
            first, own = np.flatnonzero(gold), np.flatnonzero(system)
            last_of = np.full(len(system) + 1, -2)
            last_of[own] = np.append(own, len(system))[1:] - 1
            partners = np.arange(len(gold)) if self._partners is None else self._partners
            correct = np.zeros_like(gold)
            correct[first] = (
                last_of[partners[first]] == partners[np.append(first, len(gold))[1:] - 1]
            )
        is_short = np.repeat(self._is_short, self._gold.lengths)
        return self._counts(correct, self._totals(gold & is_short, system & self._system_in_scope))

    # Columns

    def _agrees(self, name: str) -> Mask:
        """For each gold word, whether it has a partner that agrees with it in a column."""
        if name not in self._agreement:
            if name == "head" and self._partners is None:
                agrees = np.equal(self._system.heads, self._gold.heads)
            elif name == "head":
                agrees = same_heads(self._gold.parents, self._system.parents, self._partners).view(
                    bool
                )
            else:
                gold, system = self._labels if name == "label" else self._values(name)
                agrees = same_values(
                    gold.codes, gold.names, system.codes, system.names, self._partners
                ).view(bool)
                if name == "lemma" and BLANK in gold.names:  # where gold has none, any is right
                    agrees |= self._is_paired & (gold.codes == gold.names.index(BLANK))
            self._agreement[name] = agrees
        return self._agreement[name]

    @cached_property
    def _gold_is_universal(self) -> bool:
        return not CONTENT_RELATIONS.isdisjoint(map(universal_label, self._gold.label_names))

    @cached_property
    def _labels(self) -> tuple[Column, Column]:
        """Gold's and the system's labels as they are compared. The last name is for no label."""
        gold_names = self._gold.label_names
        # Gold that writes ROOT is not UD, so no official score holds us to its spelling.
        spelling = {"root": "ROOT"} if "ROOT" in gold_names else {}
        if "root" in gold_names and "ROOT" in self._system.label_names and not spelling:
            warn(
                f"{self._system_name} has the label ROOT where gold has root, which counts as "
                "wrong, as it does for the official scorer"
            )

        def compared(corpus: Corpus) -> Column:
            own = corpus.label_names
            names = own if self._full_labels else map(universal_label, own)
            return Column(_label_codes(corpus), (*(spelling.get(n, n) for n in names), BLANK))

        return compared(self._gold), compared(self._system)

    def _values(self, name: str) -> tuple[Column, Column]:
        """Gold's and the system's tags, features or lemmas as they are compared."""
        gold, system = _column(self._gold, name), _column(self._system, name)
        for column, owner in (gold, self._gold_name), (system, self._system_name):
            if column.names == (BLANK,):
                warn(
                    f"{owner} has no {name.upper()}: every value is _, which the metrics that "
                    "need it compare as the official scorer does"
                )
                break
        if name == "feats":
            gold, system = (
                Column(each.codes, tuple(map(universal_features, each.names)))
                for each in (gold, system)
            )
        return gold, system

    def _has_function_words(self, correct: Mask) -> Mask:
        """For each gold word, whether its function words are `correct`, and all its partner has."""
        gold, system = self._gold, self._system
        ours, theirs = (_bytes(_where_label(each, FUNCTION_RELATIONS)) for each in (gold, system))
        return same_dependents(
            gold.parents, ours, _bytes(correct), system.parents, theirs, self._partners
        ).view(bool)


def _bytes(mask: Mask) -> Flags:
    return mask.view(np.uint8)


def _where_label(corpus: Corpus, relations: frozenset[str]) -> Mask:
    table = [universal_label(name) in relations for name in corpus.label_names]
    return np.array([*table, False]).take(_label_codes(corpus))


def _label_codes(corpus: Corpus) -> Int32:
    """-1 for no label, which picks the last entry of a table."""
    return np.full(len(corpus.heads), -1, np.int32) if corpus.labels is None else corpus.labels


def _firsts(corpus: Corpus, metric: str) -> Mask:
    """The first word of each token or sentence that is more than white space."""
    text = corpus.parts.text
    assert text
    if metric == "tokens":
        return text.widths > 0
    firsts = np.zeros(len(corpus.heads), bool)
    firsts[corpus.offsets[:-1][np.diff(text.edges[corpus.offsets]) > 0]] = True
    return firsts


def _column(corpus: Corpus, name: str) -> Column:
    """Whoever wants one of these usually wants them all, and one pass reads them."""
    names = "lemma", "upos", "xpos", "feats"
    column = corpus.columns(*names)[names.index(name)]
    assert column
    return column
