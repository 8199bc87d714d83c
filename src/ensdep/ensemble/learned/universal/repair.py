"""Makes a tree keep to the rules of UD, at the least loss of expected right arcs and tags.

An error goes wherever that is cheap, since the rule is then better evidence than the votes. Dearer
ones go, cheapest first, until the result has no more errors than the cleanest parser has.
"""

from typing import NamedTuple

import numpy as np

from ....corpus.arrays import Int32, Int64, Mask
from .._loops import group_bounds
from .._model import best_of
from ..choices import Floats
from ..passage import Passage, Words
from ..tags import Analyses
from ._rules import Search
from .inventory import RELATIONS
from .rules import RULES
from .syntax import Syntax

# What removing one error may cost, in expected right arcs: always, and then in turn as needed.
_CHEAP = 0.15
_DEARER = 0.15, 0.22, 0.3, 0.4, 0.55, 0.75, 1.0, 1.5, 3.0, 10.0, 10.0


class Tree(NamedTuple):
    heads: Int32
    relations: Int32
    """As the `inventory` codes them."""
    keeps_head: Mask
    keeps_label: Mask
    is_projective: Mask
    """For each sentence, whether it must stay so."""


def repair(
    passage: Passage,
    syntax: Syntax,
    tree: Tree,
    arcs: tuple[Int64, Int32, Int32, Floats],
    analyses: Analyses,
    head_alone: float,
    single_root: bool,
) -> tuple[Int32, Int32, Int64]:
    """The new heads and relations, and the `analyses` that words change to.

    `arcs` has where each word's candidates start, and their heads, relations and chances.
    """
    words, votes = syntax.words, syntax.votes
    size, offsets = len(tree.heads), words.offsets
    heads, relations = tree.heads.copy(), tree.relations.copy()
    morphology = syntax.morphology(words.columns["upos"], words.columns["feats"])
    best = best_of(analyses.scores, analyses.words)
    chosen = np.full(size, -1, np.int32)
    chosen[analyses.words[best]] = best
    before = chosen.copy()

    search = Search(
        RULES,
        offsets,
        (tree.keeps_head + 2 * tree.keeps_label).astype(np.uint8),
        tree.is_projective.view(np.uint8),
        (heads, relations, morphology, chosen),
        arcs,
        (
            group_bounds(analyses.words, size),
            syntax.morphology(analyses.columns["upos"], analyses.columns["feats"]),
            analyses.scores,
        ),
        (votes.heads, syntax.relations),
        [
            RELATIONS.index(name) * (name == "dep" or name in passage.names["deprel"])
            for name in ("dep", "nmod", "punct")
        ],
        head_alone,
        single_root,
    )
    search.run(_CHEAP, size * size, False)
    # The errors of a correction are its author's to answer for.
    excess = int(search.open_errors.sum())
    if excess:
        excess -= _fewest_errors(passage, syntax, excess)
    for limit in _DEARER:
        if excess > 0:
            excess -= search.run(limit, excess, True)
    return heads, relations, chosen[chosen != before].astype(np.int64)


def _fewest_errors(passage: Passage, syntax: Syntax, at_most: int) -> int:
    """Among the parsers that the validator can fault in every way: with labels, and tags if any."""

    def has(parse: Words, name: str) -> bool:
        return bool((parse.columns[name] >= 0).any())

    for parse in passage.parses:
        if has(parse, "deprel") and (has(parse, "upos") or not passage.names["upos"]):
            columns, covered = parse.columns, max(int(np.subtract(*parse.runs[::-1]).sum()), 1)
            n_errors = RULES.count_errors(
                parse.offsets,
                parse.parents,
                syntax.of_label.take(columns["deprel"]),
                syntax.morphology(columns["upos"], columns["feats"]),
                at_most * covered // passage.size + 1,
            )
            at_most = min(at_most, n_errors * passage.size // covered)
    return at_most
