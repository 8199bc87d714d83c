"""From a passage to its annotation: tokens, then sentences, then tags, then trees."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int64
from .arc_features import Context, arc_choices
from .arcs import Arcs, ArcVotes, arc_votes, gold_cells
from .breaks import vote_breaks
from .choices import Decide, Floats, trusting
from .decoding import Parse, Settings, decode
from .matching import Match, Matcher
from .passage import Passage, Words
from .tags import vote_tags
from .tokens import Segmented, vote_tokens


class Annotation(NamedTuple):
    words: Words
    parse: Parse
    runner_up: Parse
    """Each word's likeliest other arc; the head is -1 where there is none."""
    matches: list[Match]
    gold: Match | None
    votes: ArcVotes
    arcs: Arcs
    chances: Floats
    """The probability of each of `arcs`."""


def segment(
    passage: Passage, decide: Decide, marked: Int64, *, corrected: bool = False
) -> tuple[Segmented, list[Match], Int64, Floats]:
    """The voted words, each parse's match with them, and the result of `vote_breaks`."""
    segmented = vote_tokens(passage, decide, corrected=corrected)
    matches = list(map(Matcher(passage, segmented.words), passage.parses))
    breaks = vote_breaks(passage, segmented, matches, marked, decide, corrected=corrected)
    return segmented, matches, *breaks


# BLAS now and then flags a product of finite numbers as invalid. The decoder refuses a real NaN.
@np.errstate(invalid="ignore")
def annotate(
    passage: Passage, decide: Decide, settings: Settings, marked: Int64, *, corrected: bool = False
) -> Annotation:
    """Sentences begin at the `marked` positions.

    With `corrected`, gold's segmentation wins, each cell that it fills is kept, and the rest is
    decided around those.
    """
    if settings.trust is not None:
        decide = trusting(decide, passage.parsers.names.index(settings.trust))
    segmented, matches, offsets, breaks = segment(passage, decide, marked, corrected=corrected)
    gold = Matcher(passage, segmented.words)(passage.gold) if passage.gold else None
    columns, agreeing = vote_tags(passage, segmented, matches, gold, decide, corrected=corrected)
    words = replace(segmented.words, offsets=offsets, columns=columns)
    votes = arc_votes(passage, offsets, passage.parses, matches)
    cells = gold_cells(passage, offsets, gold)
    context = Context(words, agreeing, segmented.certainty, breaks)
    choices, arcs = arc_choices(passage, votes, context, cells)
    chances = decide(choices)
    kept = cells if corrected else None
    parse, runner_up = decode(passage, votes, offsets, arcs, chances, settings, kept)
    return Annotation(words, parse, runner_up, matches, gold, votes, arcs, chances)


def with_corrections(passage: Passage, annotation: Annotation, single_root: bool) -> Annotation:
    return annotation
