"""A UD treebank by the paper's protocol: no punctuation, and short sentences to learn from."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

import ensdep
from bench.papers.parsers.treebank import HOW_TO_GET, SetupError
from ensdep.corpus.reading import Reader

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN"),
    *("NUM", "PART", "PRON", "PROPN", "SCONJ", "SYM", "VERB", "X"),
)
MAX_TRAINING_WORDS = 10
N_VALIDATION_SENTENCES = 250
BATCH_SIZE = 64
MIN_WORD_COUNT = 10  # A rarer word is known by its tag alone.

Sentence = list[tuple[str, int]]  # each word's form and tag


class Batch(NamedTuple):
    """Padded sentences. A token is a pair of word and tag."""

    tags: torch.Tensor
    tokens: torch.Tensor
    lengths: torch.Tensor
    indices: list[int]  # among all the sentences


class Text:
    """The training sentences without trees, and the validation and test sentences with theirs."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.resolve().name
        train, dev, test = (_read(folder, split) for split in ("train", "dev", "test"))
        self.train = [s for s, _ in train if len(s) <= MAX_TRAINING_WORDS]
        # A sentence of one word tells no parsers apart. The rest are taken from all over the file.
        dev = [pair for pair in dev if 1 < len(pair[0]) <= MAX_TRAINING_WORDS]
        if not (self.train and dev and test):
            raise SetupError(f"{folder} has too few sentences of 2 to {MAX_TRAINING_WORDS} words")
        n_kept = min(len(dev), N_VALIDATION_SENTENCES)
        dev = [dev[index * len(dev) // n_kept] for index in range(n_kept)]
        self.validation, self.validation_gold = _with_gold(dev)
        self.test, self.test_gold = _with_gold(test)

        counts = Counter(token for sentence in self.train for token in sentence)
        frequent = sorted(token for token, count in counts.items() if count >= MIN_WORD_COUNT)
        self.tokens = {token: index for index, token in enumerate(frequent, len(TAGS))}
        self.token_tags = torch.tensor([*range(len(TAGS)), *(tag for _, tag in frequent)])
        self.digest = hashlib.sha256(repr((self.train, dev, test)).encode()).hexdigest()[:12]

    def batches(
        self,
        sentences: Sequence[Sentence],
        rng: np.random.Generator | None = None,
        size: int = BATCH_SIZE,
    ) -> list[Batch]:
        """Batches of similar length, or with `rng` of random sentences."""
        lengths = [len(sentence) for sentence in sentences]
        order = np.argsort(lengths, kind="stable") if rng is None else rng.permutation(len(lengths))
        batches = []
        for start in range(0, len(order), size):
            indices = order[start : start + size].tolist()
            n_words = np.array([lengths[index] for index in indices])
            tokens = np.zeros((len(indices), n_words.max()), np.int64)
            tokens[np.arange(n_words.max()) < n_words[:, None]] = [
                self.tokens.get(token, token[1]) for index in indices for token in sentences[index]
            ]
            ids = torch.from_numpy(tokens)
            batches.append(Batch(self.token_tags[ids], ids, torch.from_numpy(n_words), indices))
        return batches


def _with_gold(pairs: list[tuple[Sentence, list[int]]]) -> tuple[list[Sentence], ensdep.Corpus]:
    return [words for words, _ in pairs], ensdep.Corpus.from_heads([heads for _, heads in pairs])


def _read(folder: Path, split: str) -> list[tuple[Sentence, list[int]]]:
    """Each sentence's words and heads without punctuation. Training sentences get no heads."""
    paths = list(folder.glob(f"*-{split}.conllu*"))
    if len(paths) != 1:
        raise SetupError(f"{folder} has {len(paths)} {split} files: {HOW_TO_GET}")
    corpus = Reader().read(paths[0], needs_heads=split != "train")
    if corpus.pos is None or not set(corpus.pos_names) & set(TAGS):
        raise SetupError(f"{paths[0]} lacks UPOS tags: {HOW_TO_GET}")
    if split != "train" and len(corpus.ill_formed):
        raise SetupError(f"{paths[0]}: sentence {corpus.ill_formed[0] + 1} has no tree to score by")
    names = [corpus.pos_names[tag] if tag >= 0 else "X" for tag in corpus.pos.tolist()]
    sentences = []
    for index, (start, end) in enumerate(pairwise(corpus.offsets.tolist())):
        forms, tags = corpus.forms(index), names[start:end]
        kept = [word for word, tag in enumerate(tags) if tag != "PUNCT"]
        words = [(forms[w].lower(), TAGS.index(tags[w] if tags[w] in TAGS else "X")) for w in kept]
        if words:
            heads = [] if split == "train" else heads_among(corpus[index].tolist(), kept)
            sentences.append((words, heads))
    return sentences


def heads_among(heads: list[int], kept: list[int]) -> list[int]:
    """The tree over the kept words, counted from 0: each attaches to its nearest kept ancestor."""
    numbers = {0: 0} | {word + 1: number for number, word in enumerate(kept, 1)}

    def number_of(head: int) -> int:
        return numbers[head] if head in numbers else number_of(heads[head - 1])

    return [number_of(heads[word]) for word in kept]
