"""The parsers of one treebank: each is trained on first use and then kept in a cache folder."""

from __future__ import annotations

import importlib
import importlib.util
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

import ensdep
from ensdep.cli.output import note
from ensdep.corpus import atomic_output

from .treebank import Sentence, SetupError, Treebank, sentences, with_trees

if TYPE_CHECKING:
    from . import biaffine, udpipe

UDPIPE = tuple(
    f"udpipe-{system}-{direction}"
    for system in ("projective", "swap", "link2")
    for direction in ("forward", "backward")
)
PARSERS = (*UDPIPE, "perceptron", "biaffine")
GUIDE = "udpipe-projective-forward"  # The parser whose trees the stacked perceptron sees.
FOLDS = 3
_RECIPE = 1  # Part of the cache folder's name: raise it when any parser's training changes.

_BIAFFINE = "biaffine.pt"
_EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "perceptron.py"
_INSTALL = {"udpipe": "pip install '.[bench]'", "biaffine": "pip install torch"}

Parse = Callable[[ensdep.Corpus], ensdep.Corpus]
T = TypeVar("T")


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ensdep"


def backend(name: str) -> ModuleType:
    """Import a parser's module, or say how to install what it lacks."""
    if name == "perceptron":
        return _example()
    try:
        return importlib.import_module(f".{name}", __package__)
    except ModuleNotFoundError as error:
        raise SetupError(
            f"the {name} parser needs the module {error.name}: run {_INSTALL[name]}"
        ) from error


@cache
def _example() -> ModuleType:
    spec = importlib.util.spec_from_file_location("perceptron", _EXAMPLE)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def jackknife(
    items: Sequence[T], folds: int, fit: Callable[[int, list[T]], Callable[[list[T]], list[T]]]
) -> list[T]:
    """Run every item through a model that `fit(fold, other_items)` made without seeing it."""
    results = list(items)
    for fold in range(folds):
        model = fit(fold, [item for i, item in enumerate(items) if i % folds != fold])
        results[fold::folds] = model(list(items[fold::folds]))
    return results


class Pool:
    def __init__(self, treebank: Treebank, cache: Path | None = None) -> None:
        self.treebank = treebank
        self.folder = (cache or default_cache()) / f"{treebank.name}-{treebank.digest}-{_RECIPE}"
        self._train = treebank.splits["train"]

    def check(self) -> None:
        """Fail now, not after minutes of training, if a parser is not installed."""
        for name in _INSTALL:
            backend(name)

    def parser(self, name: str) -> Parse:
        """Load one of `PARSERS`. It reads the forms and tags of a corpus, and nothing else."""
        if name == "perceptron":
            return cast(Parse, self._perceptron(name, lambda: None).parse)
        model = (
            self._biaffine() if name == "biaffine" else self._udpipe(name, sentences(self._train))
        )
        return lambda corpus: with_trees(corpus, model.parse(sentences(corpus)))

    def output(self, name: str, split: str) -> ensdep.Corpus:
        """A split as parsed by one of `PARSERS`, or by the perceptron "stacked" on `GUIDE`."""
        path = self.folder / split / f"{name}.conllu"
        if not path.exists():
            corpus = self.treebank.splits[split]
            if name == "stacked":
                model = self._perceptron(name, self._jackknifed_guide)
                parsed = model.parse(corpus, self.output(GUIDE, split))
            else:
                parsed = self.parser(name)(corpus)
            path.parent.mkdir(parents=True, exist_ok=True)
            parsed.write(path)
        return ensdep.read(path)

    def biaffine_scores(
        self, *, train: bool = True
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The test set's arc scores [sentence, dependent, head], zero-padded, and its lengths."""
        if not train and not (self.folder / _BIAFFINE).exists():
            raise SetupError("the biaffine parser is not trained yet: run python -m bench.timing")

        def make() -> bytes:
            scores, lengths = self._biaffine().scores(sentences(self.treebank.splits["test"]))
            file = io.BytesIO()
            np.savez_compressed(file, scores=scores, lengths=lengths)
            return file.getvalue()

        with np.load(self._cached("biaffine-test-scores.npz", make)) as saved:
            return saved["scores"], saved["lengths"]

    def _cached(self, name: str, make: Callable[[], bytes]) -> Path:
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            note(f"making {path} (once; a model takes up to a few minutes)")
            content = make()
            with atomic_output(path) as file:
                file.write(content)
        return path

    def _udpipe(self, name: str, trees: list[Sentence], suffix: str = "") -> udpipe.Parser:
        module = backend("udpipe")
        _, system, direction = name.split("-")
        backward = direction == "backward"
        path = self._cached(
            f"{name}{suffix}.udpipe", lambda: module.train(trees, system, backward=backward)
        )
        return cast("udpipe.Parser", module.Parser(path, backward=backward))

    def _biaffine(self) -> biaffine.Parser:
        module = backend("biaffine")
        path = self._cached(_BIAFFINE, lambda: module.train(sentences(self._train)))
        return cast("biaffine.Parser", module.Parser(path))

    def _perceptron(self, name: str, guide: Callable[[], ensdep.Corpus | None]) -> Any:
        module = backend("perceptron")

        def make() -> bytes:
            file = io.BytesIO()
            module.Parser.train(self._train, guide()).save(file)
            return file.getvalue()

        return module.Parser.load(self._cached(f"{name}.npz", make))

    def _jackknifed_guide(self) -> ensdep.Corpus:
        """The training set with the errors that `GUIDE` makes on sentences new to it."""
        parsed = jackknife(
            sentences(self._train),
            FOLDS,
            lambda fold, others: self._udpipe(GUIDE, others, f"-fold{fold}").parse,
        )
        return with_trees(self._train, parsed)
