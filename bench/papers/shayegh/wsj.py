"""The published outputs of 30 unsupervised parser runs on the WSJ."""

from functools import cached_property
from pathlib import Path

import ensdep
from ensdep import Corpus, InputError

# Each architecture's folder, best first, and the folders of the paper's five runs inside it.
RUNS = {
    "SibLNDMV": (1, 2, 3, 4, 5),
    "SibNDMV": (1, 2, 3, 4, 5),
    "LNDMV": (1, 2, 3, 4, 5),
    "CRFAE": (1, 3, 6, 9, 13),
    "NEDMV": (6, 8, 11, 13, 15),
    "NDMV": (2, 3, 7, 16, 20),
}
TITLES = ("Sib&L-NDMV", "Sib-NDMV", "L-NDMV", "CRFAE", "NE-DMV", "NDMV")

# Parsers are numbered run by run. "Five" and the pool of 25 leave out Sib&L-NDMV.
NAMES = [f"{kind}/{runs[run]}" for run in range(5) for kind, runs in RUNS.items()]
SIX = [list(range(6 * run, 6 * run + 6)) for run in range(5)]
FIVE = [run[1:] for run in SIX]
POOL_30 = [parser for run in SIX for parser in run]
POOL_25 = [parser for run in FIVE for parser in run]

HOW_TO_GET = "get it with `git clone https://github.com/MANGA-UOFA/ED4UDP`, and give that folder"


def find_individuals(folder: Path) -> Path:
    for inner in ("individuals", "wsj/individuals", "."):
        if (folder / inner / "Gold").is_dir():
            return folder / inner
    raise InputError(f"{folder} has no individuals/Gold with the published outputs; {HOW_TO_GET}")


class Split:
    """Gold and all 30 parsers on the validation set (``d``) or the test set (``te``)."""

    def __init__(self, individuals: Path, stem: str) -> None:
        self._individuals, self._stem = individuals, stem
        self.gold = self._read("Gold")
        self.parses = [self._read(name) for name in NAMES]
        self._voted: dict[frozenset[int], float] = {}

    def _read(self, folder: str) -> Corpus:
        for ending in ("txt", "out"):
            if (path := self._individuals / folder / f"{self._stem}.{ending}").is_file():
                return ensdep.read(path, format="numbered-heads")
        raise InputError(f"{path.parent} has no {self._stem}.txt or {self._stem}.out; {HOW_TO_GET}")

    def of(self, parsers: list[int]) -> list[Corpus]:
        return [self.parses[parser] for parser in parsers]

    def uas(self, parse: Corpus) -> float:
        return ensdep.evaluate(parse, self.gold).uas

    @cached_property
    def individual_uas(self) -> list[float]:
        return [self.uas(parse) for parse in self.parses]

    def vote_uas(self, parsers: list[int]) -> float:
        """The UAS of the parsers' unweighted vote."""
        if (key := frozenset(parsers)) not in self._voted:
            self._voted[key] = self.uas(ensdep.aggregate(self.of(parsers), decoder="eisner"))
        return self._voted[key]


class Wsj:
    def __init__(self, folder: Path) -> None:
        self.individuals = find_individuals(folder)
        self.validation = Split(self.individuals, "d")
        self.test = Split(self.individuals, "te")

    def select(
        self, pool: list[int], k: int, method: str, alpha: float | None = None
    ) -> tuple[list[int], float | None]:
        """The parsers chosen from the pool on the validation set, and α."""
        parses, gold = self.validation.of(pool), self.validation.gold
        chosen = ensdep.select(parses, gold, k, method=method, alpha=alpha, decoder="eisner")
        return [pool[index] for index in chosen.indices], chosen.alpha

    def weighted(self, parsers: list[int], scheme: str, decoder: str = "eisner") -> Corpus:
        """The test parse under weights estimated on the validation set."""
        parses, gold = self.validation.of(parsers), self.validation.gold
        weights = ensdep.estimate_weights(parses, gold, scheme=scheme)
        return ensdep.aggregate(self.test.of(parsers), weights, decoder=decoder)
