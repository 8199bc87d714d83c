"""From a passage to its annotation: tokens, then sentences, then tags, then trees."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int64
from .arc_features import ArcEvidence, Context
from .arcs import Arcs, ArcVotes, arc_votes, gold_cells
from .breaks import vote_breaks
from .choices import Decide, Floats
from .decoding import Parse, Settings, decode, given, runner_up
from .matching import Match, Matcher
from .passage import Passage, Words
from .quality import trusting
from .spelling import Spelling
from .tags import vote_tags
from .tokens import vote_tokens


class Annotation(NamedTuple):
    passage: Passage
    words: Words
    parse: Parse
    matches: list[Match]
    gold: Match | None
    votes: ArcVotes
    arcs: Arcs
    chances: Floats
    """The probability of each of `arcs`."""

    @property
    def runner_up(self) -> Parse:
        """Each word's likeliest other arc; the head is -1 where there is none."""
        return runner_up(self.passage, self.votes, self.arcs, self.chances, self.parse)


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
    forms = Spelling(passage.spelled("form"))
    segmented = vote_tokens(passage, decide, corrected=corrected)
    matches = list(map(Matcher(passage, segmented.words), passage.parses))
    offsets, breaks = vote_breaks(
        passage, segmented, forms, matches, marked, decide, corrected=corrected
    )
    segmented = segmented._replace(words=replace(segmented.words, offsets=offsets))
    gold = Matcher(passage, segmented.words)(passage.gold) if passage.gold else None
    tags = vote_tags(passage, segmented, forms, matches, gold, decide, corrected=corrected)
    words = replace(segmented.words, columns=tags.columns)
    votes = arc_votes(passage, offsets, passage.parses, matches)
    cells = gold_cells(passage, offsets, gold)
    context = Context(words, forms, tags.agreeing, segmented.certainty, breaks)
    evidence = ArcEvidence(passage, votes, context, cells)
    arcs, chances = evidence.arcs, evidence.chances(decide)
    if kept := cells if corrected else None:
        arcs, chances = given(passage, arcs, chances, kept)
    analyses = tags.analyses
    parse, changed = decode(passage, evidence.syntax, arcs, chances, analyses, settings, kept)
    for name, values in analyses.columns.items():
        words.columns[name][analyses.words[changed]] = values[changed]
    return Annotation(passage, words, parse, matches, gold, votes, arcs, chances)
