"""How each of the six parsers starts and learns. Only the validation trees are ever seen."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

import ensdep
from ensdep import autograd, dmv

from . import priors
from .models import (
    ENSDEP,
    Charts,
    CRFAutoencoder,
    JointDMV,
    NeuralDMV,
    SiblingDMV,
    TableDMV,
    ValenceModel,
)
from .text import Batch, Sentence, Text

LEARNING_RATE = 0.001
START_EPOCHS = 2
MAX_EPOCHS = 20
PATIENCE = 5
EM_ROUNDS = 20
RULE_BONUS = 2.0
CRFAE_RULE_BONUS = 3.0
CRFAE_RATE = 0.1


def parse(
    model: nn.Module, text: Text, sentences: list[Sentence], charts: Charts = ENSDEP
) -> ensdep.Corpus:
    columns: list[np.ndarray] = [np.empty(0)] * len(sentences)
    for batch in text.batches(sentences):
        for index, heads in zip(batch.indices, model.parse(batch, charts).numpy(), strict=True):
            columns[index] = heads[1 : len(sentences[index]) + 1]
    return ensdep.Corpus.from_heads(columns)


class Trainer:
    """One seeded run. Its ways of training yield after each epoch, for the model to be judged."""

    def __init__(self, text: Text, seed: int) -> None:
        torch.manual_seed(seed)
        self.text, self.rng = text, np.random.default_rng(seed)
        self.whole = text.batches(text.train, size=len(text.train))[0]

    def epoch(self, optimiser: torch.optim.Optimizer, objective: Callable[[Batch], Tensor]) -> None:
        for batch in self.text.batches(self.text.train, self.rng):
            optimiser.zero_grad()
            (-objective(batch) / len(batch.lengths)).backward()
            optimiser.step()

    def descend(
        self,
        model: nn.Module,
        start: Callable[[Batch], Tensor],
        objective: Callable[[Batch], Tensor],
    ) -> Iterator[None]:
        optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
        for _ in range(START_EPOCHS):
            self.epoch(optimiser, start)
        while True:
            self.epoch(optimiser, objective)
            yield

    def em(self, prior: Tensor, sharpness: Callable[[int], float]) -> TableDMV:
        """EM from the harmonic start, on posteriors that are given a prior and then sharpened."""
        table = TableDMV()
        noise = torch.randn(prior.shape)
        start = prior + priors.harmonic(self.whole) + noise
        table.maximise(table(self.whole).plus(start).log_partition(self.whole))
        for round in range(EM_ROUNDS):
            weights = table(self.whole).plus(prior).times(sharpness(round))
            table.maximise(weights.log_partition(self.whole) / sharpness(round))
        return table

    def viterbi_em(self, model: ValenceModel, start: Callable[[Batch], Tensor]) -> Iterator[None]:
        def objective(batch: Batch) -> Tensor:
            weights = model(batch)
            return weights.score(batch, weights.viterbi(batch))

        return self.descend(model, start, objective)

    def from_distances(self, model: ValenceModel) -> Iterator[None]:
        flat = TableDMV()

        def start(batch: Batch) -> Tensor:
            guess = flat(batch).plus(priors.harmonic(batch) + priors.leaves(batch))
            counts = dmv.expected_counts(*guess[:3], batch.lengths)
            return sum(torch.sum(c * w) for c, w in zip(counts, model(batch)[:3], strict=True))

        return self.viterbi_em(model, start)

    def from_unambiguous_em(self, model: ValenceModel) -> Iterator[None]:
        """Tu and Honavar (2012): EM that begins nearly hard, and softens round by round."""
        table = self.em(priors.leaves(self.whole), lambda round: EM_ROUNDS / (round + 1))

        def start(batch: Batch) -> Tensor:
            weights = table(batch).plus(priors.leaves(batch))
            return model(batch).score(batch, weights.viterbi(batch))

        return self.viterbi_em(model, start)

    def from_rules(self, model: ValenceModel) -> Iterator[None]:
        """Learn the trees of a DMV that is drawn to the rules, then raise the text's likelihood."""

        def prior(batch: Batch) -> Tensor:
            return RULE_BONUS * priors.rules(batch) + priors.leaves(batch)

        table = self.em(prior(self.whole), lambda round: 1)

        def start(batch: Batch) -> Tensor:
            return model(batch).score(batch, table(batch).plus(prior(batch)).viterbi(batch))

        return self.descend(model, start, lambda batch: model(batch).log_partition(batch))

    def alternate(self, model: CRFAutoencoder) -> Iterator[None]:
        """In turn, count the decoder from the best trees, and move the encoder towards them."""

        def prior(batch: Batch) -> Tensor:
            return CRFAE_RULE_BONUS * priors.rules(batch) + priors.leaves(batch)

        def best_arcs(scores: Tensor, batch: Batch) -> Tensor:
            heads = ensdep.eisner(scores + prior(batch), batch.lengths)
            position = torch.arange(heads.shape[1])
            is_word = (position > 0) & (position <= batch.lengths[:, None])
            return (heads[..., None] == position) & is_word[..., None]

        def count(arcs: Tensor) -> None:
            cells = model.decoder_cells(self.whole).flatten()
            counts = cells.bincount(arcs.flatten().float(), model.decoder.numel()) + 0.1
            model.decoder = counts.view_as(model.decoder).log().log_softmax(-1)

        def objective(batch: Batch, guide: Callable[[Batch], Tensor] | None = None) -> Tensor:
            scores = model.encode(batch)
            decoded = model.decoder.take(model.decoder_cells(batch))
            arcs = best_arcs(decoded + (scores if guide is None else guide(batch)), batch)
            log_z = autograd.log_partition(scores, batch.lengths, projective=True)
            return (scores * arcs).sum() - log_z.sum()

        optimiser = torch.optim.Adagrad(model.parameters(), CRFAE_RATE, fused=True)
        guess = priors.harmonic(self.whole) + prior(self.whole)
        count(ensdep.marginals(guess, self.whole.lengths, projective=True))
        self.epoch(optimiser, partial(objective, guide=priors.harmonic))
        while True:
            with torch.no_grad():
                count(best_arcs(model(self.whole), self.whole))
            self.epoch(optimiser, objective)
            yield


# In the order of the paper's Table 3: each parser's model, and its way of training.
PARSERS: dict[str, tuple[Callable[[Text], nn.Module], Callable[..., Iterator[None]]]] = {
    "CRFAE": (lambda text: CRFAutoencoder(), Trainer.alternate),
    "NDMV": (lambda text: NeuralDMV(extended=False), Trainer.from_distances),
    "NE-DMV": (lambda text: NeuralDMV(extended=True), Trainer.from_unambiguous_em),
    "L-NDMV": (
        lambda text: NeuralDMV(extended=True, token_tags=text.token_tags),
        Trainer.from_rules,
    ),
    "Sib-NDMV": (lambda text: SiblingDMV(), Trainer.from_rules),
    "Sib&L-NDMV": (lambda text: JointDMV(text.token_tags), Trainer.from_rules),
}


def train(name: str, text: Text, seed: int, max_epochs: int = MAX_EPOCHS) -> nn.Module:
    """The parser after its best epoch on the validation sentences."""
    trainer, (build, learn) = Trainer(text, seed), PARSERS[name]
    model, scores = build(text), []
    for _ in learn(trainer, model):
        scores.append(
            ensdep.evaluate(parse(model, text, text.validation), text.validation_gold).uas
        )
        if np.argmax(scores) == len(scores) - 1:
            best = copy.deepcopy(model)
        if len(scores) == max_epochs or len(scores) - 1 - np.argmax(scores) == PATIENCE:
            break
    return best
