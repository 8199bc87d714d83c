"""Reads the treebanks' archives, and draws pools of parsers from them."""

import tarfile
import warnings
import zlib
from functools import cached_property
from pathlib import Path

import numpy as np

import ensdep
from ensdep import Corpus

N_FOLDS = 4
N_STRONG = 15


class Treebank:
    """Gold and the parsers' outputs, from an archive that is unpacked into `cache`."""

    def __init__(self, archive: Path, cache: Path) -> None:
        self.name = archive.name.partition(".")[0]
        self.language = self.name.partition("_")[0]
        self._archive, self.folder = archive, cache / archive.parent.name / self.name

    def read(self, name: str) -> Corpus:
        if not self.folder.exists():
            self.folder.mkdir(parents=True)
            with tarfile.open(self._archive) as archive:
                for member in filter(tarfile.TarInfo.isfile, archive):
                    path = self.folder / Path(member.name).name
                    path.write_bytes(archive.extractfile(member).read())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ensdep.InputWarning)
            return ensdep.read(self.folder / f"{name}.conllu")

    @cached_property
    def gold(self) -> Corpus:
        return self.read("gold")

    @cached_property
    def parses(self) -> dict[str, Corpus]:
        """By name, the best in LAS first."""
        gold = self.gold
        names = sorted({path.stem for path in self.folder.iterdir()} - {"gold"})
        found = {name: self.read(name) for name in names}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ensdep.InputWarning)
            ranked = sorted(names, key=lambda name: -ensdep.evaluate(found[name], gold).las)
        return {name: found[name] for name in ranked}

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(f"{self.name} {purpose}".encode()))

    def pools(self, size: int, count: int) -> list[dict[str, Corpus]]:
        """For scoring: drawn from the strongest systems, each pool with its best parser first."""
        names, random = list(self.parses)[:N_STRONG], self.random(f"scoring {size}")
        drawn = (sorted(random.choice(len(names), size, replace=False)) for _ in range(count))
        return [{names[k]: self.parses[names[k]] for k in own} for own in drawn]


def archives(data: Path, folder: str = "conll18-pools") -> list[Path]:
    """`folder` may also be ``modern``."""
    if not (found := sorted((data / folder).glob("*.tar.xz"))):
        raise SystemExit(f"{data / folder} has no archives")
    return found


def folds(data: Path) -> dict[str, int]:
    """Each language's fold. Those with the most treebanks are dealt out first."""
    languages = [path.name.partition("_")[0] for path in archives(data)]
    ranked = sorted(set(languages), key=lambda each: (-languages.count(each), each))
    return {language: place % N_FOLDS for place, language in enumerate(ranked)}


def model_path(cache: Path, fold: int) -> Path:
    """Where `train_built_in` leaves the model that has not seen a fold's languages."""
    return cache / f"without-fold-{fold}.json"
