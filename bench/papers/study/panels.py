"""The groups of parsers that the study is run on, each with validation and test outputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import ensdep
from bench.papers.parsers import Pool, SetupError

HOW_TO_GET = (
    "name a folder with one test set's gold.conllu and at least five submissions (*.conllu) to "
    "the CoNLL 2018 shared task; https://github.com/pkolachi/depparse-conll-data has them"
)
_LEAST_SUBMISSIONS = 5  # The best two, and three more to vote against them.


def _las(parse: ensdep.Corpus, reference: ensdep.Corpus) -> float:
    return ensdep.evaluate(parse, reference).counts("las").score


class Outputs(NamedTuple):
    """Some parsers' trees for one text, by name, and the right trees."""

    parses: Mapping[str, ensdep.Corpus]
    gold: ensdep.Corpus

    def of(self, names: Sequence[str]) -> list[ensdep.Corpus]:
        return [self.parses[name] for name in names]

    def ranking(self) -> list[str]:
        """The parsers by falling LAS."""
        return sorted(self.parses, key=lambda name: -_las(self.parses[name], self.gold))

    def take(self, sentences: slice) -> Outputs:
        parses = {name: parse.take(sentences) for name, parse in self.parses.items()}
        return Outputs(parses, self.gold.take(sentences))


class Panel:
    """Parsers whose order and weights come from `dev`, and whose ensembles are scored on `test`."""

    def __init__(self, name: str, dev: Outputs, test: Outputs) -> None:
        self.name, self.dev, self.test = name, dev, test
        self.members = dev.ranking()

    def ensemble(
        self, decoder: str, scheme: str = "uniform", members: Sequence[str] | None = None
    ) -> ensdep.Corpus:
        """Vote on (head, label) pairs, as the paper does. A tie goes to the better parser."""
        members = members or self.members
        weights = ensdep.estimate_weights(
            self.dev.of(members), self.dev.gold, scheme=scheme, votes="pairs"
        )
        return ensdep.aggregate(
            self.test.of(members), weights, decoder=decoder, votes="pairs", ties="parser"
        )


def trained_panel(pool: Pool, names: Sequence[str]) -> Panel:
    dev, test = (
        Outputs({name: pool.output(name, split) for name in names}, pool.treebank.splits[split])
        for split in ("dev", "test")
    )
    return Panel("trained", dev, test)


def read_submissions(folder: Path) -> Outputs:
    gold = folder / "gold.conllu"
    paths = sorted(set(folder.glob("*.conllu")) - {gold})
    if not gold.is_file() or len(paths) < _LEAST_SUBMISSIONS:
        raise SetupError(f"{folder} has no gold.conllu, or too few submissions: {HOW_TO_GET}")
    return Outputs({path.stem: ensdep.read(path) for path in paths}, ensdep.read(gold))


def same_words(outputs: Outputs) -> Outputs:
    """The gold sentences that every parser segmented as gold does."""
    gold = _sentence_index(outputs.gold)
    indices = {name: _sentence_index(parse) for name, parse in outputs.parses.items()}
    shared = [key for key in gold if all(key in index for index in indices.values())]
    if len(shared) < 2:
        raise SetupError(f"the submissions are not for the text of {outputs.gold.name}")
    parses = {
        name: parse.take([indices[name][key] for key in shared])
        for name, parse in outputs.parses.items()
    }
    return Outputs(parses, outputs.gold.take([gold[key] for key in shared]))


def _sentence_index(corpus: ensdep.Corpus) -> dict[tuple[tuple[str, ...], int], int]:
    """Each sentence's position, by its words and by how often they have come so far."""
    seen: Counter[tuple[str, ...]] = Counter()
    index = {}
    for i in range(len(corpus)):
        forms = tuple(corpus.forms(i) or ())
        seen[forms] += 1
        index[forms, seen[forms]] = i
    return index


def submitted_panel(name: str, submissions: Outputs) -> Panel:
    """The task published only test outputs, so every other sentence serves for validation."""
    shared = same_words(submissions)
    return Panel(name, shared.take(slice(0, None, 2)), shared.take(slice(1, None, 2)))


def blind_ensemble(parses: Sequence[ensdep.Corpus], decoder: str) -> ensdep.Corpus:
    """An unweighted ensemble made without gold, of parses that may be segmented differently.

    The parse that agrees best with the others gives the segmentation and wins ties.
    """
    ordered = sorted(parses, key=lambda one: -sum(_las(other, one) for other in parses))
    return ensdep.aggregate(ordered, decoder=decoder, votes="pairs", ties="parser")
