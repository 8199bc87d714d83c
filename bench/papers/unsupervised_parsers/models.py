"""The models: what each makes of a batch of sentences, and how it parses them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

import ensdep
from ensdep import autograd, dmv

from . import torch_charts
from .text import TAGS, Batch

N_TAGS = len(TAGS)
EMBEDDING, HIDDEN = 32, 64


class Charts(NamedTuple):
    eisner: Callable[..., Tensor]
    viterbi: Callable[..., Tensor]


ENSDEP = Charts(ensdep.eisner, dmv.viterbi)
TORCH = Charts(torch_charts.eisner, torch_charts.viterbi)


class Weights(NamedTuple):
    """The arguments of `ensdep.dmv`."""

    root: Tensor
    attach: Tensor
    decision: Tensor
    siblings: Tensor | None = None

    def plus(self, arcs: Tensor) -> Weights:
        """With `arcs[sentence, dependent, head]` added, in which ROOT is position 0."""
        attach = self.attach + arcs[:, 1:, 1:].mT[..., None]
        return self._replace(root=self.root + arcs[:, 1:, 0], attach=attach)

    def times(self, factor: float) -> Weights:
        return Weights(*(factor * part for part in self if part is not None))

    def log_partition(self, batch: Batch) -> Tensor:
        return autograd.dmv_log_partition(*self[:3], batch.lengths, siblings=self.siblings).sum()

    def score(self, batch: Batch, heads: Tensor) -> Tensor:
        """The log weight of given trees: a partition function in which they have no rivals."""
        is_rival = heads[..., None] != torch.arange(heads.shape[1])
        return self.plus(torch.where(is_rival, -torch.inf, 0.0)).log_partition(batch)

    def viterbi(self, batch: Batch, charts: Charts = ENSDEP) -> Tensor:
        return charts.viterbi(*self[:3], batch.lengths, siblings=self.siblings)


def _directions(n_words: int) -> Tensor:
    """[head, dependent]: 0 for left and 1 for right."""
    word = torch.arange(n_words)
    return (word > word[:, None]).long()


def _look_up(attach: Tensor, heads: Tensor, dependents: Tensor) -> Tensor:
    """From [head, direction, dependent, x] by kind of word, [sentence, head, dependent, x]."""
    rows = 2 * heads[:, :, None] + _directions(heads.shape[1])
    cells = rows * attach.shape[2] + dependents[:, None, :]
    return attach.flatten(0, 2).index_select(0, cells.flatten()).unflatten(0, cells.shape)


class ValenceModel(nn.Module):
    """A model whose `forward` gives the `Weights` of a batch."""

    def parse(self, batch: Batch, charts: Charts = ENSDEP) -> Tensor:
        with torch.no_grad():
            return self(batch).viterbi(batch, charts)


class TableDMV(ValenceModel):
    """The plain model over tags, with valence in its attachments. It gives others their start."""

    def __init__(self) -> None:
        super().__init__()
        self.root = nn.Parameter(torch.zeros(N_TAGS))
        self.attach = nn.Parameter(torch.zeros(N_TAGS, 2, N_TAGS, 2))
        self.decision = nn.Parameter(torch.zeros(N_TAGS, 2, 2, 2))

    def forward(self, batch: Batch) -> Weights:
        tags = batch.tags
        return Weights(self.root[tags], _look_up(self.attach, tags, tags), self.decision[tags])

    def maximise(self, log_partition: Tensor, smoothing: float = 0.1) -> None:
        """The M step. The gradient of a log partition function holds the expected counts."""
        tables = (self.root, self.attach, self.decision)
        all_counts = torch.autograd.grad(log_partition, tables)
        for table, counts, axis in zip(tables, all_counts, (0, 2, 3), strict=True):
            table.data = (counts + smoothing).log().log_softmax(axis)


class _Context(nn.Module):
    """A head's hidden vector for each direction and valence."""

    def __init__(self, n_inputs: int) -> None:
        super().__init__()
        self.directed = nn.Linear(n_inputs, 2 * HIDDEN)
        self.valence = nn.Parameter(torch.randn(2, HIDDEN) / 2)
        self.mixed = nn.Linear(HIDDEN, HIDDEN)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = (self.directed(inputs).unflatten(-1, (2, 1, HIDDEN)) + self.valence).relu()
        return hidden + self.mixed(hidden).relu()


class NeuralDMV(ValenceModel):
    """A DMV whose probabilities come from a network over embeddings.

    It generates tags, or given `token_tags`, pairs of word and tag. With `extended`, an attachment
    depends on the valence too.
    """

    def __init__(self, *, extended: bool, token_tags: Tensor | None = None) -> None:
        super().__init__()
        self.extended, self.token_tags = extended, token_tags
        self.tags = nn.Parameter(torch.randn(N_TAGS, EMBEDDING))
        if token_tags is not None:
            self.words = nn.Parameter(torch.randn(len(token_tags), EMBEDDING) / 10)
        n_inputs = EMBEDDING * (1 if token_tags is None else 2)
        self.context = _Context(n_inputs)
        self.dependent = nn.Linear(n_inputs, HIDDEN)
        self.root = nn.Linear(HIDDEN, 1)
        self.decision = nn.Linear(HIDDEN, 2)

    def forward(self, batch: Batch) -> Weights:
        kinds, embeddings = batch.tags, self.tags
        if self.token_tags is not None:
            kinds, embeddings = batch.tokens, torch.cat([self.tags[self.token_tags], self.words], 1)
        present, heads = kinds.unique(return_inverse=True)
        context, dependents = self.context(embeddings[present]), self.dependent(embeddings)
        logits = (context if self.extended else context[:, :, :1]) @ dependents.T / HIDDEN**0.5
        attach = _look_up(logits.log_softmax(-1).mT, heads, kinds)
        return Weights(
            self.root(dependents)[:, 0].log_softmax(0)[kinds],
            attach.expand(-1, -1, -1, 2),
            self.decision(context).log_softmax(-1)[heads],
        )


class SiblingDMV(NeuralDMV):
    """Each dependent but the nearest is generated from its head and the sibling before it."""

    def __init__(self) -> None:
        super().__init__(extended=False)
        self.sibling = nn.Linear(EMBEDDING, HIDDEN)

    def forward(self, batch: Batch) -> Weights:
        root, attach, decision, _ = super().forward(batch)
        # [head, direction, sibling, hidden]: a score of low rank in the three tags
        context = self.context(self.tags)[:, :, 1:] * (1 + self.sibling(self.tags))
        table = (context @ self.dependent(self.tags).T / HIDDEN**0.5).log_softmax(-1).mT
        by_tag = _look_up(table, batch.tags, batch.tags)
        siblings = by_tag.gather(3, batch.tags[:, None, None].expand(*by_tag.shape[:3], -1))
        return Weights(root, attach * torch.tensor([1.0, 0.0]), decision, siblings)


class JointDMV(ValenceModel):
    """The product of a sibling and a lexical model, so trees weigh most where the two agree."""

    def __init__(self, token_tags: Tensor) -> None:
        super().__init__()
        self.sibling = SiblingDMV()
        self.lexical = NeuralDMV(extended=True, token_tags=token_tags)

    def forward(self, batch: Batch) -> Weights:
        first, second = self.sibling(batch), self.lexical(batch)
        return Weights(*map(torch.add, first[:3], second[:3]), first.siblings)


class CRFAutoencoder(nn.Module):
    """An arc-factored CRF over trees, and a decoder that generates each tag from its head's.

    The features of an arc are the tags of its two words, alone, together, and together with the
    tag before or after either. Each is joined with the arc's direction and length.
    """

    N_SYMBOLS = N_TAGS + 2  # with ROOT, and what lies beyond the sentence
    LONGEST = 5  # Longer arcs share their features.

    def __init__(self) -> None:
        super().__init__()
        size, n_spans = self.N_SYMBOLS, 2 * self.LONGEST + 1
        self.single = nn.Parameter(torch.zeros(2, n_spans * size))
        self.pair = nn.Parameter(torch.zeros(n_spans * size**2))
        self.triple = nn.Parameter(torch.zeros(4, n_spans * size**3))
        self.register_buffer("decoder", torch.zeros(size, 2, size))

    def _symbols(self, batch: Batch) -> Tensor:
        is_padding = torch.arange(batch.tags.shape[1]) >= batch.lengths[:, None]
        tags = batch.tags.masked_fill(is_padding, N_TAGS + 1)
        return nn.functional.pad(tags, (1, 0), value=N_TAGS)

    def encode(self, batch: Batch) -> Tensor:
        """[sentence, dependent, head]"""
        symbols, size = self._symbols(batch), self.N_SYMBOLS
        position = torch.arange(symbols.shape[1])
        span = (position[:, None] - position).clamp(-self.LONGEST, self.LONGEST) + self.LONGEST
        span[:, 0] = self.LONGEST  # An arc from ROOT has no length.
        head, dependent = symbols[:, None, :], symbols[:, :, None]
        pair = (span * size + head) * size + dependent
        scores = self.pair.take(pair) + self.single[0].take(span * size + head)
        scores = scores + self.single[1].take(span * size + dependent)
        wide = nn.functional.pad(symbols, (1, 1), value=N_TAGS + 1)
        before, after = wide[:, :-2], wide[:, 2:]
        neighbours = before[:, None, :], after[:, None, :], before[:, :, None], after[:, :, None]
        for weights, neighbour in zip(self.triple, neighbours, strict=True):
            scores = scores + weights.take(pair * size + neighbour)
        return scores

    def decoder_cells(self, batch: Batch) -> Tensor:
        """For each [sentence, dependent, head], its place in `decoder`."""
        symbols = self._symbols(batch)
        rows = 2 * symbols[:, None, :] + _directions(symbols.shape[1]).T
        return rows * self.N_SYMBOLS + symbols[:, :, None]

    def forward(self, batch: Batch) -> Tensor:
        return self.encode(batch) + self.decoder.take(self.decoder_cells(batch))

    def parse(self, batch: Batch, charts: Charts = ENSDEP) -> Tensor:
        with torch.no_grad():
            return charts.eisner(self(batch), batch.lengths)
