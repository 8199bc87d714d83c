"""The training pools, and their candidates with all features.

Most pools are small and unequal, as people's are. Some lack tags, labels or forms, or have little
text, so that the model serves whatever parsers there are.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import numpy as np

from bench.papers.shayegh.wsj import Split
from ensdep import Corpus
from ensdep.corpus.alignment.stretches import Placed
from ensdep.ensemble.learned import Scorer, Settings
from ensdep.ensemble.learned.annotation import annotate
from ensdep.ensemble.learned.choices import Choices
from ensdep.ensemble.learned.learning import score
from ensdep.ensemble.learned.passage import TAGS, Passage

from .data import N_STRONG, Treebank

UNDISPUTED = "undisputed arc"
_LAST_UNDISPUTED_FEATURE = "rare arc for the form"
_UNDISPUTED_ROWS = 800  # of each pool


class Pool(NamedTuple):
    size: int
    among: int = N_STRONG
    """Its parsers are of the so many strongest."""
    has_leader: bool = False
    """Whether one is of the three strongest, and the others of the weaker half."""
    lacks: str = ""
    share: float = 1.0
    """Of the text."""
    is_noisy: bool = False


POOLS = (
    *(Pool(size) for size in (2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4)),
    *(Pool(2, 25), Pool(3, 25), Pool(2, 6), Pool(3, 6), Pool(6, 20, share=0.5)),
    *(Pool(9, 10, share=0.5), Pool(4, 6), Pool(1, share=0.2)),
    *(Pool(size, has_leader=True) for size in (2, 3, 4)),
    *(Pool(3, lacks="UD", share=0.5), Pool(2, lacks="tags", share=0.5)),
    *(Pool(3, lacks="labels", share=0.3), Pool(2, lacks="forms"), Pool(5, lacks="forms")),
    *(Pool(2, share=0.05), Pool(3, share=0.02), Pool(4, share=0.005)),
)
# Only for the tags. In the shared task the better tagger is often the less consistent one, which
# must not make noise look like skill.
TAG_POOLS = (
    *(Pool(size, share=0.4, is_noisy=True) for size in (2, 2, 2, 3)),
    *(Pool(size, size + 3, share=0.5) for size in (7, 9, 9)),
)


class Examples(NamedTuple):
    """One pool's candidates in one task."""

    parsers: tuple[str, ...]
    best: int
    """The parser with the highest LAS."""
    n_words: int
    names: list[str]
    values: np.ndarray
    """``(candidates, features)``."""
    categories: dict[str, np.ndarray]
    right: np.ndarray
    known: np.ndarray
    items: np.ndarray
    proposers: np.ndarray
    cast: np.ndarray
    places: tuple[np.ndarray, np.ndarray] | None

    def choices(self) -> Choices:
        features = dict(zip(self.names, self.values.T.astype(np.float32), strict=True))
        votes = self.proposers.astype(np.float32), self.cast.astype(np.float32)
        items = self.items.astype(np.int64)
        places = self.places and tuple(each.astype(np.int64) for each in self.places)
        return Choices("", items, items, features | self.categories, None, None, *votes, (), places)


def passages(treebank: Treebank, pools: Sequence[Pool], purpose: str) -> Iterator[Passage]:
    random, characters = treebank.random(purpose), treebank.gold.parts.text.characters
    ranked = [k for k, each in treebank.parses.items() if each.parts.text.characters == characters]
    for pool in pools:
        names = ranked[len(ranked) // 2 :] if pool.has_leader else ranked[: pool.among]
        names = random.choice(names, pool.size, replace=False).tolist()
        if pool.has_leader:
            names[0] = ranked[random.integers(3)]
        parses = [_without(treebank.parses[name], pool.lacks) for name in names]
        corpora = _part([*parses, treebank.gold], pool.share, random)
        if pool.is_noisy:
            corpora[:-1] = [_with_noise(each, random) for each in corpora[:-1]]
        if pool.lacks == "forms":
            corpora = _head_lists(corpora)
        if len(corpora[0]):
            passage = _passage(corpora, names)
            passage.is_ud &= pool.lacks != "UD"
            yield passage


def unsupervised_passages(validation: Split) -> Iterator[Passage]:
    """Such parsers share far more of their mistakes than any in the shared task."""
    random = np.random.default_rng(0)
    for size in 4 * [2, 3, 5, 6, 10, 15, 20, 25]:
        chosen = random.choice(len(validation.parses), size, replace=False).tolist()
        yield _passage([*validation.of(chosen), validation.gold], list(map(str, chosen)))


def _passage(corpora: Sequence[Corpus], names: Sequence[str]) -> Passage:
    *parses, gold = (Placed(each, _breaks(each)[:-1]) for each in corpora)
    return Passage(parses, names, gold)


def _breaks(corpus: Corpus) -> np.ndarray:
    text = corpus.parts.text
    return text.edges[corpus.offsets] if text and text.has_words else corpus.offsets


def _without(parse: Corpus, lacks: str) -> Corpus:
    if lacks in ("tags", "labels"):
        blank = ["_"] * len(parse.heads)
        parse = parse.with_columns(lemma=blank, upos=blank, xpos=blank, feats=blank)
    return parse.with_parse(parse.heads) if lacks == "labels" else parse


def _with_noise(parse: Corpus, random: np.random.Generator) -> Corpus:
    """Some values of each column are those of other words, or all that of one word."""
    rate, size, columns = random.choice([0, 0.03, 0.1, 0.2, 0.35]), len(parse.heads), {}
    for name in TAGS:
        values = np.array(parse.column(name).tolist(), object)
        others = random.choice(values, random.choice([1, size]))
        columns[name] = np.where(random.random(size) < rate, others, values).tolist()
    return parse.with_columns(**columns)


def _part(corpora: list[Corpus], share: float, random: np.random.Generator) -> list[Corpus]:
    """A run of the text, between sentence breaks that all have."""
    if share == 1:
        return corpora
    breaks = list(map(_breaks, corpora))
    shared = reduce(np.intersect1d, breaks)
    count = max(1, round(share * (len(shared) - 1)))
    first = random.integers(len(shared) - count)
    ends = shared[[first, first + count]]
    return [
        each[slice(*np.searchsorted(own, ends))] for each, own in zip(corpora, breaks, strict=True)
    ]


def _head_lists(corpora: list[Corpus]) -> list[Corpus]:
    """Of the sentences that have the same span and length in all."""
    keys = [
        (_breaks(each)[:-1] << 40) + (_breaks(each)[1:] << 16) + each.lengths for each in corpora
    ]
    shared = reduce(np.intersect1d, keys)
    kept = [each.take(np.isin(own, shared)) for each, own in zip(corpora, keys, strict=True)]
    return [Corpus.from_heads(list(each)) for each in kept]


class _Done(Exception):
    """The later decisions are not needed."""


def collect(
    passage: Passage, scorers: Mapping[str, Scorer], tasks: Sequence[str]
) -> dict[str, Examples]:
    """The earlier tasks are decided by their `scorers`, and those that have none by plain vote."""
    found = {}
    best = int(np.argmax([score(passage, each, labelled=True) for each in passage.parses]))

    def decide(choices: Choices) -> np.ndarray:
        if choices.task in scorers:
            return scorers[choices.task](choices)
        task = choices.task if choices.is_disputed else UNDISPUTED
        if task not in tasks:
            raise _Done
        examples = _examples(choices, best, len(passage.gold.starts))
        if examples.known.any():
            found[task] = examples
        if task == tasks[-1]:
            raise _Done
        name = next(name for name in choices.features if name.endswith("share, not copied"))
        return 0.005 + 0.98 * choices.features[name].astype(np.float64)

    with suppress(_Done):
        annotate(passage, decide, Settings("mst"), np.zeros(0, np.int64))
    return found


def _examples(choices: Choices, best: int, n_words: int) -> Examples:
    with suppress(KeyError):  # asking for a feature that there is not computes all
        choices.features["" if choices.is_disputed else _LAST_UNDISPUTED_FEATURE]
    rows = slice(
        None, None, 1 if choices.is_disputed else 1 + len(choices.items) // _UNDISPUTED_ROWS
    )
    features = {name: each[rows] for name, each in choices.features.items()}
    categories = {name: x.astype(np.uint8) for name, x in features.items() if x.dtype.kind == "i"}
    names = [name for name in features if name not in categories]
    right, known = choices.truth()
    places = choices.places if choices.is_disputed else None
    return Examples(
        choices.parsers,
        best,
        n_words,
        names,
        np.stack([features[name] for name in names], dtype=np.float32).T.astype(np.float16, "C"),
        categories,
        right[rows].astype(np.float32),
        known[rows],
        choices.items[rows].astype(np.int32),
        choices.proposers[rows].astype(np.uint8),
        choices.cast[rows].astype(np.uint8),
        places and (places[0].astype(np.int32), places[1].astype(np.int32)),
    )
