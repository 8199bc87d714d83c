"""The evidence for each candidate arc: its votes, its fit with the other arcs, and the text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ...corpus.columns import Column
from . import evidence
from ._groups import best_of, number
from .arcs import Arcs, ArcVotes, Cells, candidates, pair_keys
from .choices import (
    Choices,
    Floats,
    Integers,
    Template,
    best_rival,
    by_parser,
    group_starts,
    numbered,
    per_group,
)
from .passage import Passage, Words


class Context(NamedTuple):
    """What was decided before the arcs."""

    words: Words
    agreeing: dict[str, Floats]
    """For each column, ``(words, parsers)``: who agrees with its voted value."""
    certainty: Floats
    """The probability of each word's token."""
    breaks: Floats
    """The probability of a sentence break before each word."""


def arc_choices(
    passage: Passage, votes: ArcVotes, context: Context, gold: Cells | None
) -> tuple[Choices, Arcs]:
    relations, n_labels = passage.relation_of(votes.labels), len(passage.relations.names) + 1
    pairs = pair_keys(votes.heads, relations, n_labels)
    voters = evidence.voters_on_values(pairs)
    arcs = candidates(votes.heads, relations, voters.main, n_labels)
    words, heads, labels = arcs
    offsets = context.words.offsets
    lengths = np.diff(offsets)
    sentence_of = np.repeat(np.arange(len(lengths)), lengths)
    n_words = len(sentence_of)
    # Index -1 is ROOT in every array that has one more entry than there are words.
    parents = np.where(heads > 0, offsets[sentence_of[words]] + heads - 1, -1)

    their_heads, their_labels, is_exact = (
        np.ascontiguousarray(each.T).take(words, axis=0)
        for each in (votes.heads, relations, votes.exact.astype(np.float32))
    )
    cast = (their_heads >= 0).astype(np.float32)
    with_head = (their_heads == heads[:, None]).astype(np.float32)
    with_label = (their_labels == labels[:, None]) * cast
    with_pair = with_head * np.maximum(with_label, their_labels < 0)
    shares, head_shares = (
        evidence.share(each, cast, voters.main) for each in (with_pair, with_head)
    )
    leading = best_of(shares + head_shares / 4, words)
    tree, tree_labels, tree_shares = (
        np.full(n_words + 1, -1),
        np.full(n_words + 1, -2),
        np.ones(n_words + 1),
    )
    tree[words[leading]], tree_labels[words[leading]] = parents[leading], labels[leading]
    tree_shares[words[leading]] = shares[leading]

    features = {
        **evidence.vote_features("pair", with_pair, cast, voters),
        **evidence.vote_features("head", with_head, cast, voters),
        **evidence.vote_features("label", with_label, cast, voters),
        **evidence.turnout_features(cast, voters),
        "plain share": evidence.share(with_pair, cast, np.ones_like(voters.main)),
        "not proposed": shares == 0,
        "unopposed": shares > 0.999,
        "best rival": best_rival(shares, words),
        "concentration": per_group(np.add, shares**2, words),
        "labelled": labels >= 0,
        "exact votes": evidence.share(with_head * is_exact, with_head, voters.main),
        "certain token": context.certainty[words],
        "certain head token": np.append(context.certainty, 1)[parents],
        "head's own share": tree_shares[parents],
    }

    # How each parser fares around this word says how far to trust it here.
    support = np.zeros((n_words + 1, len(pairs)), np.float32)
    support[words[group_starts(words)]] = np.add.reduceat(
        with_pair * shares[:, None], group_starts(words)
    )
    totals = np.add.reduceat(support[:-1], offsets[:-1])[sentence_of]
    around = (totals - support[:-1]) / (lengths[sentence_of, None] + 1).astype(np.float32)
    on_tag = np.vstack([context.agreeing["upos"], support[-1:]])
    beside = (np.roll(support, 1, axis=0) + np.roll(support, -1, axis=0)) / 2
    traits = {
        "the sentence": around.take(words, axis=0),
        "the neighbours": beside.take(words, axis=0),
        "the head's arc": support.take(parents, axis=0),
        "the tag": on_tag.take(words, axis=0),
        "the head's tag": on_tag.take(parents, axis=0),
        "the features": context.agreeing["feats"].take(words, axis=0),
        "exact votes": is_exact,
    }
    for name, trait in traits.items():
        features[f"lead in {name}"] = evidence.local_lead(with_pair, cast, voters, trait)
    for name, trait in ("sentence", around), ("tag", on_tag):
        features[f"agreement on the {name}"] = (trait @ voters.main / voters.main.sum())[words]

    steps = np.where(parents >= 0, parents - words, 0)
    sides, reach = np.sign(steps), np.sign(steps) * np.digitize(np.abs(steps), [1, 2, 3, 5, 8, 13])
    features |= _shape_features(arcs, parents, tree, shares, context, sentence_of)
    features |= {
        "root": parents < 0,
        "adjacent": np.abs(steps) == 1,
        "distance": np.log1p(np.minimum(np.abs(steps), 30)) / 2,
        "sentence length": np.log(np.minimum(lengths, 60))[sentence_of[words]] / 3,
        "punctuation": passage.is_relation(labels, "punct"),
    }

    form, tag, feats = (
        np.append(context.words.columns[name], np.int32(-2)) for name in ("form", "upos", "feats")
    )
    label_and_side = labels * 3 + sides + 4
    patterns: dict[str, tuple[Integers, tuple[Integers, ...]]] = {
        "arc for the tag": (number(label_and_side, tag[parents]), (tag[words],)),
        "arc for the form": (number(label_and_side, tag[parents]), (form[words],)),
        "label for the form": (labels, (form[words],)),
        "label for the features": (label_and_side, (tag[words], feats[words])),
        "label for the head's label": (label_and_side, (tree_labels[parents],)),
        "label for the head's form": (label_and_side, (form[parents],)),
        "reach for the nearby tags": (
            labels * 13 + reach + 19,
            (tag[words - 1], tag[words], tag[words + 1]),
        ),
        "reach for the label": (reach + 6, (labels, tag[words])),
    }
    for name, (outcome, columns) in patterns.items():
        features |= evidence.usual(name, outcome, number(*columns), shares, words)

    def templates() -> Iterator[Template]:
        def named(name: str, codes: Int32) -> Column:
            names = passage.relations.names if name == "deprel" else passage.names[name]
            return Column(np.where(codes == -2, len(names), codes), (*names, "<root>"))

        parsers, label = passage.parsers, named("deprel", labels)
        own_tag, head_tag = named("upos", tag[words]), named("upos", tag[parents])
        own_form, distance = named("form", form[words]), numbered(reach, -6, 6)
        side = numbered(sides, -1, 1)
        yield by_parser("parser", with_pair, parsers)
        yield by_parser("parser of the head", with_head, parsers)
        if (labels < 0).all():
            yield Template({"upos": own_tag, "head upos": head_tag, "side": side})
            return
        yield by_parser("parser of the label", with_label, parsers)
        yield by_parser("parser", with_pair, parsers, label=label)
        yield by_parser("parser of the head", with_head, parsers, upos=own_tag)
        yield Template({"label": label})
        yield Template({"label": label, "distance": distance})
        yield Template({"label": label, "form": own_form})
        yield Template({"label": label, "upos": own_tag})
        yield Template({"label": label, "feats": named("feats", feats[words])})
        yield Template({"label": label, "head upos": head_tag, "side": side})
        yield Template({"label": label, "head form": named("form", form[parents])})
        yield Template({"label": label, "head label": named("deprel", tree_labels[parents])})
        yield Template({"label": label, "previous form": named("form", form[words - 1])})
        yield Template({"label": label, "next form": named("form", form[words + 1])})
        yield Template({"form": own_form, "side": side})
        yield Template({"upos": own_tag, "head upos": head_tag, "distance": distance})

    def truth() -> tuple[Floats, Mask]:
        assert gold
        head, relation = gold.heads[words], passage.relation_of(gold.labels)[words]
        if (labels < 0).all():
            relation = labels
        is_known = (head >= 0) | (relation >= 0)
        right = ((head == heads) | (head < 0)) & ((relation == labels) | (relation < 0))
        right &= is_known & ~gold.is_lost[words]
        # Where gold fills one cell of the two, the candidates that fit it share the credit.
        credit = right / np.maximum(per_group(np.add, right.astype(np.float64), words), 1)
        return credit, is_known | gold.is_lost[words]

    return Choices(
        "arc",
        words,
        context.words.starts[words],
        features,
        templates,
        truth,
        with_pair,
        cast,
        passage.parsers.names,
    ), arcs


def _shape_features(
    arcs: Arcs, parents: Int64, tree: Int64, shares: Floats, context: Context, sentence_of: Int64
) -> dict[str, Floats]:
    """How an arc fits the leading arcs of the other words, which `tree` holds."""
    words, _, labels = arcs
    has_head = parents >= 0
    low = np.minimum(words, np.where(has_head, parents, words))
    high = np.maximum(words, parents)
    has_inside = high - low > 1
    edges = np.stack([low + 1, high], axis=1)[has_inside].ravel()
    crosses = np.zeros(len(words), bool)
    if len(edges):
        lowest, highest = (each.reduceat(tree, edges)[::2] for each in (np.minimum, np.maximum))
        crosses[has_inside] = (lowest < low[has_inside]) | (highest > high[has_inside])
    ancestor, closes_cycle = parents, np.zeros(len(words), bool)
    for _ in range(4):
        ancestor = tree[ancestor]
        closes_cycle |= ancestor == words

    slot = number(np.where(has_head, parents, len(tree) + sentence_of[words]), labels)
    rivals = np.clip(np.bincount(slot, shares)[slot] - shares, 0, 1)
    repeated = np.bincount(labels + 1, shares * (rivals > 0.8)) / (
        np.bincount(labels + 1, shares) + 1
    )
    siblings = np.bincount(parents + 1, shares, len(tree))
    doubt = np.cumsum(np.minimum(context.breaks, 1 - context.breaks))
    offsets = context.words.offsets
    sentence_doubt = doubt[offsets[1:]] - np.append(0, doubt)[offsets[:-1]]
    return {
        "crosses": crosses,
        "crossing is usual": np.full(len(words), np.sqrt(crosses @ shares / (shares.sum() + 1e-9))),
        "reverses": has_head & (tree[parents] == words),
        "closes a cycle": closes_cycle,
        "same label under the head": rivals,
        "label repeats": repeated[labels + 1],
        "unusual repeat": rivals * (repeated[labels + 1] < 0.05),
        "head's other dependents": np.log1p(np.clip(siblings[parents + 1] - shares, 0, 5))
        * has_head,
        "dependents": np.log1p(np.minimum(siblings[words + 1], 5)),
        "doubtful break within": np.minimum(doubt[high] - doubt[low], 1),
        "doubtful sentence": np.minimum(sentence_doubt, 1)[sentence_of[words]],
    }
