"""A small neural parser after Dozat and Manning (2017): a BiLSTM under two biaffine scorers."""

from __future__ import annotations

import io
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils import rnn
from tqdm import trange

import ensdep

from .treebank import Sentence

EPOCHS = 20
_BATCH = 16
_WIDTH = 128
_DROPOUT = 0.33
_UNKNOWN, _ROOT = 0, 1


def _symbols(sentence: Sentence) -> list[list[str]]:
    """Each word's form, ending and tag, marked so that the three share one vocabulary."""
    return [
        [f"form {form.lower()}", f"ending {form[-3:].lower()}", f"tag {tag}"]
        for form, tag in zip(sentence.forms, sentence.tags, strict=True)
    ]


def _batches(sentences: Sequence[Sentence]) -> list[list[int]]:
    """Sentence indices, grouped by length so that little is padding."""
    order = sorted(range(len(sentences)), key=lambda i: len(sentences[i].forms))
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]


class _Network(nn.Module):
    def __init__(self, symbols: list[str], labels: list[str]) -> None:
        super().__init__()
        self.labels = labels
        self.ids = {symbol: i for i, symbol in enumerate(symbols, _ROOT + 1)}
        self.embed = nn.Embedding(len(symbols) + 2, _WIDTH // 2)
        self.lstm = nn.LSTM(
            3 * (_WIDTH // 2), _WIDTH, 2, batch_first=True, bidirectional=True, dropout=_DROPOUT
        )
        self.roles = nn.Sequential(
            nn.Dropout(_DROPOUT), nn.Linear(2 * _WIDTH, 3 * _WIDTH), nn.LeakyReLU(0.1)
        )
        self.drop = nn.Dropout(_DROPOUT)
        self.arc = nn.Parameter(torch.zeros(_WIDTH + 1, _WIDTH))
        self.label = nn.Parameter(torch.zeros(len(labels), _WIDTH // 2 + 1, _WIDTH // 2 + 1))
        nn.init.normal_(self.embed.weight, std=0.3)

    def forward(self, batch: Sequence[Sentence]) -> tuple[Tensor, Tensor, Tensor]:
        """Return arc scores [sentence, dependent, head], the labeller's input, and lengths."""
        rows = [
            torch.tensor(
                [[_ROOT] * 3]
                + [[self.ids.get(symbol, _UNKNOWN) for symbol in word] for word in _symbols(s)]
            )
            for s in batch
        ]
        sizes = torch.tensor([len(row) for row in rows])
        vectors = self.drop(self.embed(rnn.pad_sequence(rows, batch_first=True)).flatten(2))
        packed = rnn.pack_padded_sequence(vectors, sizes, batch_first=True, enforce_sorted=False)
        states, _ = rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        dependent, head, for_labels = self.drop(self.roles(states)).chunk(3, dim=-1)
        scores = pad(dependent, (0, 1), value=1.0) @ self.arc @ head.mT
        return scores, for_labels, sizes - 1

    def label_scores(self, for_labels: Tensor, heads: Tensor) -> Tensor:
        dependent, head = (pad(half, (0, 1), value=1.0) for half in for_labels.chunk(2, dim=-1))
        head = head.take_along_dim(heads[..., None], dim=1)
        return torch.einsum("bwi,lij,bwj->bwl", dependent, self.label, head)

    def loss(self, batch: Sequence[Sentence]) -> Tensor:
        scores, for_labels, lengths = self(batch)
        heads = rnn.pad_sequence([torch.tensor([0, *s.heads]) for s in batch], batch_first=True)
        labels = torch.tensor([self.labels.index(label) for s in batch for label in s.labels])
        position = torch.arange(scores.shape[1])
        present = position <= lengths[:, None]
        words = present & (position > 0)
        scores = scores.masked_fill(~present[:, None, :], -torch.inf)
        return cross_entropy(scores[words], heads[words]) + cross_entropy(
            self.label_scores(for_labels, heads)[words], labels
        )


def train(sentences: Sequence[Sentence]) -> bytes:
    """Return the saved network after a fixed number of passes."""
    # The caller may be pinned to one core, where torch's threads would spin waiting for each other.
    torch.set_num_threads(1)
    torch.manual_seed(0)
    shuffler = random.Random(0)
    counts = Counter(symbol for s in sentences for word in _symbols(s) for symbol in word)
    # Symbols seen once stay unknown, which trains the unknown symbol's vector.
    symbols = sorted(symbol for symbol, count in counts.items() if count > 1)
    labels = sorted({label for s in sentences for label in s.labels})
    network = _Network(symbols, labels)
    optimizer = torch.optim.Adam(network.parameters(), lr=4e-3, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, EPOCHS)
    batches = _batches(sentences)
    for _ in trange(EPOCHS, desc="biaffine", unit="epoch", disable=None):
        shuffler.shuffle(batches)
        for batch in batches:
            optimizer.zero_grad()
            network.loss([sentences[i] for i in batch]).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()
        schedule.step()
    saved = io.BytesIO()
    torch.save({"symbols": symbols, "labels": labels, "weights": network.state_dict()}, saved)
    return saved.getvalue()


class Parser:
    """A saved network, run on one thread and decoded with `ensdep.mst`."""

    def __init__(self, path: Path) -> None:
        torch.set_num_threads(1)
        saved = torch.load(path, weights_only=True)
        self._network = _Network(saved["symbols"], saved["labels"]).eval().requires_grad_(False)
        self._network.load_state_dict(saved["weights"])

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        parsed = list(sentences)
        for batch, (scores, for_labels, lengths) in self._run(sentences):
            heads = ensdep.mst(scores, lengths)
            labels = self._network.label_scores(for_labels, heads).argmax(-1)
            for row, i in enumerate(batch):
                words = slice(1, len(sentences[i].forms) + 1)
                parsed[i] = sentences[i]._replace(
                    heads=heads[row, words].tolist(),
                    labels=[self._network.labels[k] for k in labels[row, words].tolist()],
                )
        return parsed

    def scores(
        self, sentences: Sequence[Sentence]
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Return the arc scores as the decoder gets them, padded with zeros, and the lengths."""
        lengths = np.array([len(s.forms) for s in sentences], dtype=np.int64)
        side = lengths.max() + 1
        padded = np.zeros((len(sentences), side, side), dtype=np.float32)
        for batch, (scores, _, _) in self._run(sentences):
            for i, matrix in zip(batch, scores.numpy(), strict=True):
                size = lengths[i] + 1
                padded[i, :size, :size] = matrix[:size, :size]
        return padded, lengths

    def _run(
        self, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[list[int], tuple[Tensor, Tensor, Tensor]]]:
        for batch in _batches(sentences):
            yield batch, self._network([sentences[i] for i in batch])
