"""Applies the scorers of a learned ensemble to a text, stretch by stretch."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from numbers import Real
from pathlib import Path

import numpy as np

from ..._options import check_whole
from ...corpus import Corpus
from ...corpus.alignment.blocks import stream_blocks
from ...corpus.threads import map_in_order
from ...errors import InputError
from .annotation import Annotation, annotate, with_corrections
from .comments import Comments, SentenceIds
from .corrections import Corrections
from .cutting import Blocks, Stretch, stretches
from .decoding import Settings
from .passage import Passage, check_parsers
from .scorer import Network, Scorer
from .writing import as_conllu, as_parse

BUILT_IN = Path(__file__).with_name("built_in.json")


@cache
def built_in_scorers() -> Mapping[str, Scorer]:
    """Those that need no gold. ``bench/quality/train_built_in.py`` trains them."""
    networks = json.loads(BUILT_IN.read_bytes())
    return {task: Scorer(Network(**each)) for task, each in networks.items()}


@dataclass(frozen=True)
class Combiner:
    scorers: Mapping[str, Scorer]
    names: Sequence[str]
    """Of the parsers as the scorers know them, in the order in which they are given."""
    settings: Settings
    runner_up_below: float = 0.0
    threads: int = 1

    def __post_init__(self) -> None:
        check_parsers(len(self.names))
        check_whole("threads", self.threads, 1)
        if not (isinstance(self.runner_up_below, Real) and self.runner_up_below >= 0):
            raise InputError(f"runner_up_below is {self.runner_up_below!r}; expected a probability")

    def whole(self, parses: Sequence[Corpus], corrections: Corrections | None = None) -> Corpus:
        blocks = stream_blocks(parses, single_root=self.settings.single_root)
        return Corpus.concatenate(list(self(blocks, corrections)))

    def __call__(self, blocks: Blocks, corrections: Corrections | None = None) -> Iterator[Corpus]:
        """The result in runs of sentences."""

        def work(stretch: Stretch) -> tuple[Stretch, tuple[Passage, Comments, Annotation] | None]:
            if not stretch.cuts[-1]:
                return stretch, None
            gold = corrections and corrections.within(stretch)
            passage = Passage(stretch.parses, self.names, gold)
            comments = Comments(passage.sources, gold)
            annotation = annotate(
                passage,
                lambda choices: self.scorers[choices.task](choices),
                self.settings,
                comments.marks,
                corrected=True,
            )
            annotation = with_corrections(passage, annotation, self.settings.single_root)
            return stretch, (passage, comments, annotation)

        def write(stretch: Stretch, done: tuple[Passage, Comments, Annotation] | None) -> Corpus:
            if done is None:
                empty = stretch.parses[0].corpus if stretch.parses else Corpus.from_heads([])
                return empty.with_parse(empty.heads, confidence=np.zeros(0))
            passage, comments, annotation = done
            if not passage.has_text:
                return as_parse(passage, annotation)
            return as_conllu(
                passage, annotation, stretch.characters, comments, ids, self.runner_up_below
            )

        # Unlike a loop's variables, this holds nothing of one stretch while the next is worked on.
        ids, whole = SentenceIds(), (corrections.starts, corrections.ends) if corrections else ()
        yield from starmap(write, map_in_order(work, stretches(blocks, *whole), self.threads))
