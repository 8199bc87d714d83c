"""A Universal Dependencies treebank, and its sentences as the parsers take them."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ensdep

SPLITS = ("train", "dev", "test")
HOW_TO_GET = (
    "name a UD treebank folder with one *-train.conllu, *-dev.conllu and *-test.conllu, such as "
    "a clone of https://github.com/UniversalDependencies/UD_Afrikaans-AfriBooms"
)


class SetupError(Exception):
    """Something that a benchmark needs is missing; the message says how to get it."""


class Sentence(NamedTuple):
    forms: list[str]
    tags: list[str]
    heads: list[int]
    labels: list[str]

    def mirrored(self) -> Sentence:
        """The same tree with the words in the opposite order."""
        end = len(self.forms) + 1
        heads = [end - head if head else 0 for head in reversed(self.heads)]
        return Sentence(self.forms[::-1], self.tags[::-1], heads, self.labels[::-1])


class Treebank:
    """The three splits of a treebank folder, and a digest that changes when any of them does."""

    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder)
        if not folder.is_dir():
            raise SetupError(f"{folder} is not a folder: {HOW_TO_GET}")
        self.name = folder.resolve().name
        self.splits: dict[str, ensdep.Corpus] = {}
        digest = hashlib.sha256()
        for split in SPLITS:
            paths = list(folder.glob(f"*-{split}.conllu"))
            if len(paths) != 1:
                raise SetupError(f"{folder} has {len(paths)} {split} files: {HOW_TO_GET}")
            corpus = self.splits[split] = ensdep.read(paths[0])
            if corpus.pos is None or corpus.labels is None or (corpus.labels < 0).any():
                raise SetupError(f"{paths[0]} lacks UPOS tags or labels: {HOW_TO_GET}")
            digest.update(paths[0].read_bytes())
        self.digest = digest.hexdigest()[:12]


def sentences(corpus: ensdep.Corpus) -> list[Sentence]:
    assert corpus.pos is not None and corpus.labels is not None
    tags = [corpus.pos_names[k] for k in corpus.pos.tolist()]
    labels = [corpus.label_names[k] for k in corpus.labels.tolist()]
    return [
        Sentence(corpus.forms(i) or [], tags[start:end], corpus[i].tolist(), labels[start:end])
        for i, (start, end) in enumerate(pairwise(corpus.offsets.tolist()))
    ]


def with_trees(corpus: ensdep.Corpus, parsed: Sequence[Sentence]) -> ensdep.Corpus:
    """The corpus with the heads and labels of `parsed` in place of its own."""
    heads = np.array([head for sentence in parsed for head in sentence.heads])
    names, labels = np.unique([label for s in parsed for label in s.labels], return_inverse=True)
    return corpus.with_parse(heads, labels, names.tolist())
