"""Applies the scorers of a learned ensemble to a text, stretch by stretch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from numbers import Real

import numpy as np

from ..._options import check_whole
from ...corpus import Corpus
from ...corpus.alignment.corrections import Corrections
from ...corpus.alignment.stretches import STRETCH_BYTES, ParsedText, Stretch
from ...corpus.threads import map_in_order
from ...errors import InputError
from .annotation import annotate
from .decoding import Settings
from .passage import Passage, check_parsers
from .scorer import Scorer
from .summary import Summary
from .writing import Draft, SentenceIds, Written, as_conllu, as_parse

_SENT_ID = re.compile(rb"sent_id *=.*")


@dataclass(frozen=True)
class Combiner:
    scorers: Mapping[str, Scorer]
    names: Sequence[str]
    """Of the parsers as the scorers know them, in the order in which they are given."""
    settings: Settings
    runner_up_below: float = 0.0
    threads: int = 1
    needs_graph: bool = False
    """Whether all sentences get DEPS, as a correction has them somewhere."""

    def __post_init__(self) -> None:
        check_parsers(len(self.names))
        check_whole("threads", self.threads, 1)
        if not (isinstance(self.runner_up_below, Real) and self.runner_up_below >= 0):
            raise InputError(f"runner_up_below is {self.runner_up_below!r}; expected a probability")

    def whole(self, parses: Sequence[Corpus]) -> Corpus:
        text = ParsedText(parses, single_root=self.settings.single_root)
        return Corpus.concatenate(list(self(text)))

    def quietly(self, texts: Sequence[ParsedText]) -> Iterator[Iterator[Corpus]]:
        """The results without corrections and without warnings, for the sake of their ids."""
        ids = SentenceIds()
        return (self(text, summary=Summary(self.names), ids=ids, warns=False) for text in texts)

    def __call__(
        self,
        text: ParsedText,
        corrections: Corrections | None = None,
        *,
        summary: Summary | None = None,
        ids: SentenceIds | None = None,
        warns: bool = True,
    ) -> Iterator[Corpus]:
        """The result in runs of sentences.

        Several texts may share their `ids`, and a `summary`, whose owner then gives its warnings.
        """
        for run in self.written(text, corrections, summary, ids, warns=warns):
            yield run.read() if isinstance(run, Written) else run

    def written(
        self,
        text: ParsedText,
        corrections: Corrections | None,
        summary: Summary | None,
        ids: SentenceIds | None,
        *,
        warns: bool = True,
    ) -> Iterator[Corpus | Written]:
        """The same, but with CoNLL-U left as bytes."""
        counts, ids = summary or Summary(self.names), ids or SentenceIds()
        ranking: list[int] = []
        if corrections:
            ids.reserve(corrections.placed.corpus)

        def ranked(stretch: Stretch) -> Stretch:
            ranking[:] = ranking or self._ranking(stretch)
            return stretch

        def work(stretch: Stretch) -> tuple[Corpus | Draft, Summary]:
            if not stretch.size:
                empty = stretch.parses[0].corpus
                return empty.with_parse(empty.heads, confidence=np.zeros(0)), Summary(self.names)
            gold = corrections and corrections.within(stretch)
            passage = Passage(stretch.parses, self.names, gold, stretch.base, self.settings.trust)
            annotation = annotate(
                passage,
                lambda choices: self.scorers[choices.task](choices),
                self.settings,
                passage.marks,
                corrected=True,
            )
            own = Summary.of(self.names, passage, annotation)
            if not passage.has_text:
                return as_parse(passage, annotation), own
            return as_conllu(
                passage,
                annotation,
                stretch.characters,
                ranking,
                own.lost,
                runner_up_below=self.runner_up_below,
                needs_graph=self.needs_graph,
                is_whole_text=stretch.start == 0 and passage.size < STRETCH_BYTES,
            ), own

        def finish(result: Corpus | Draft, own: Summary) -> Corpus | Written:
            counts.add(own)
            return result.finish(ids) if isinstance(result, Draft) else result

        # Unlike a loop's variables, this holds nothing of one stretch while the next is worked on.
        whole = (corrections.starts, corrections.ends) if corrections else ()
        parts = map(ranked, text.stretches(*whole, warns=warns, threads=self.threads))
        yield from starmap(finish, map_in_order(work, parts, self.threads))
        if summary is None:
            counts.warn()

    def _ranking(self, first: Stretch) -> list[int]:
        """Who wins a tie in comments and MISC, throughout the text and in any order of the files.

        The trusted parser comes first, and then those that share their first ``sent_id``.
        """
        texts = [each.corpus.parts.text for each in first.parses]
        data = [text.data if text else b"" for text in texts]
        ids = [found and found[0] for found in map(_SENT_ID.search, data)]
        return sorted(
            range(len(data)),
            key=lambda k: (self.names[k] != self.settings.trust, -ids.count(ids[k]), data[k]),
        )
