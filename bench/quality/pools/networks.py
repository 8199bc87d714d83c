"""Trains one scorer, as a conditional logit with an outcome for "none is right".

The judge compares all the candidates of a text, so each step of training takes one whole pool.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ensdep.ensemble.learned import COMPARISONS, MEASURES, Judge, Network, Scorer
from ensdep.ensemble.learned._model import number
from ensdep.ensemble.learned.quality import TRUST_FEATURES

from .examples import Examples

_DIGITS = 3
_KEPT_UNITS = 32
_TRUSTED = 0.25  # the share of the steps in which the best parser is known
# The weights of two further losses: on the first measure as a score, and on the second as an
# estimate of each parser's lead in being right, times ten.
_FIRST_PASS, _RANKING = 0.5, 0.1


class Recipe(NamedTuple):
    units: int
    judge_units: int
    steps: int
    rate: float = 0.006
    decay: float = 0.1
    unit_dropout: float = 0.15
    category_dropout: float = 0.3
    """Every pool of a treebank has the same words, which a network would learn by heart."""


def _sums(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros((count, *values.shape[1:])).index_add(0, groups, values)


class Pool:
    """`Examples` as tensors, with the items numbered from 0."""

    def __init__(self, examples: Examples, is_trusted: bool) -> None:
        self.examples = examples
        self.proposers, self.cast, self.right, known = (
            torch.from_numpy(each).float()
            for each in (examples.proposers, examples.cast, examples.right, examples.known)
        )
        self.words, items = np.unique(examples.items, return_inverse=True)
        self.items, self.n_items = torch.from_numpy(items), len(self.words)
        self.right, self.known = self.right * known, self.sums(known).clamp(max=1)
        proposes, votes = (is_trusted * x[:, examples.best] for x in (self.proposers, self.cast))
        values = torch.from_numpy(examples.values).float()
        self.values = torch.column_stack([values, proposes, votes - proposes])
        codes = np.array([*examples.categories.values()], np.int64).reshape(-1, len(items))
        self.codes = torch.from_numpy(codes.T.copy())

    def sums(self, values: Tensor) -> Tensor:
        return _sums(values, self.items, self.n_items)

    def spread(self, values: Tensor) -> Tensor:
        """From the items to their candidates."""
        return values.index_select(0, self.items)

    def loss(self, scores: Tensor) -> Tensor:
        scores = scores.clamp(max=30)
        return self.known @ self.sums(scores.exp()).log1p() - self.right @ scores

    def compare(self, measures: Tensor) -> tuple[Tensor, Tensor]:
        """What the package's `compare` gives, and the error in the parsers' estimated leads."""
        proposers, cast, n_items = self.proposers, self.cast, self.n_items
        odds = measures[:, :1].clamp(max=30).exp()
        measures = torch.cat([3 * odds / (1 + self.spread(self.sums(odds))), measures[:, 1:]], 1)
        turnout = cast.sum(1, keepdim=True).clamp(min=1)
        shares = proposers.sum(1, keepdim=True) / turnout
        excess = proposers - cast * shares
        leanings, own = 4 * excess / turnout, measures - self.spread(self.sums(measures * shares))
        leads, truth = (excess.T @ each / (n_items + 100) for each in (measures, 10 * self.right))
        standing = (leads[:, 1] - leads[:, 1].max()).exp()
        groups = torch.from_numpy(number(*self.examples.proposers.T))
        sizes = torch.bincount(groups)[:, None].float()
        coalitions = (_sums(own, groups, len(sizes)) / (sizes + 50)).index_select(0, groups)
        parts = [
            *(own, leanings @ leads, coalitions, measures[:, :1]),
            *((side * standing).amax(1, keepdim=True) for side in (proposers, cast - proposers)),
            (sizes * cast.shape[1] / n_items + 0.01).log()[groups] / 2,
            self._around(own, leanings),
        ]
        return torch.cat(parts, 1), ((leads[:, 1] - truth) ** 2).mean()

    def _around(self, own: Tensor, leanings: Tensor) -> Tensor:
        if not self.examples.places:
            return torch.zeros(len(own), 5 * MEASURES)
        words, (parents, sentence_of) = self.examples.items, self.examples.places
        sentences, size = sentence_of[words], len(sentence_of)
        # Only the words that occur get a row. ROOT and the words past either end get an empty one.
        heads = np.where(parents < 0, size + 1 + sentences, parents)
        used, rows = np.unique([words, words - 1, words + 1, parents, heads], return_inverse=True)
        word, before, after, parent, head = torch.from_numpy(rows.reshape(5, -1))
        sentence = torch.from_numpy(sentences.astype(np.int64))
        gains = self.proposers[:, :, None] * own[:, None, :]
        at, under = (_sums(gains, each, len(used)).index_select for each in (word, head))
        within = _sums(gains, sentence, sentences.max() + 1).index_select(0, sentence)
        traits = [at(0, parent), under(0, word), under(0, head) - gains]
        traits += [at(0, before) + at(0, after), (within - at(0, word)) / 2]
        return (leanings[:, :, None] * torch.cat(traits, 2)).sum(1)


class Model(nn.Module):
    def __init__(self, pools: Sequence[Examples], recipe: Recipe) -> None:
        super().__init__()
        self.recipe, self.names, self.categories = recipe, pools[0].names, [*pools[0].categories]
        some = torch.from_numpy(
            np.concatenate([each.values[:: 1 + len(each.values) // 50] for each in pools])
        ).float()
        self.mean = torch.cat([some.mean(0), torch.zeros(2)])
        self.spread = torch.cat([some.std(0).clamp(min=0.1), torch.full((2,), 0.3)])
        # A last row, which no example reaches, serves any higher value.
        sizes = [max(int(x.categories[name].max()) for x in pools) + 2 for name in self.categories]
        self.firsts = torch.tensor(np.cumsum([0, *sizes])[:-1])
        self.table = nn.Parameter(0.05 * torch.randn(sum(sizes), recipe.units))
        self.first = nn.Linear(len(self.mean), 1 + recipe.units)
        self.second = nn.Linear(recipe.units, 1 + MEASURES)
        if recipe.judge_units:
            self.judge = nn.Linear(recipe.units + COMPARISONS, recipe.judge_units)
            self.verdict = nn.Linear(recipe.judge_units, 1, bias=False)
            # A mean probability differs little between parsers.
            self.scale = torch.ones(recipe.units + COMPARISONS)
            self.scale[[recipe.units + MEASURES, recipe.units + 2 * MEASURES]] = 10

    def _kept(self, pool: Pool, count: int, dropout: float) -> tuple[Tensor, float]:
        """The same for all of an item's candidates, and the factor that makes up for the rest."""
        dropout *= self.training
        return pool.spread(torch.rand(pool.n_items, count) >= dropout), 1 / (1 - dropout)

    def forward(self, pool: Pool) -> tuple[Tensor, Tensor]:
        """The scores, and the loss."""
        sums = self.first((pool.values - self.mean) / self.spread)
        direct, units = sums[:, 0], sums[:, 1:]
        if self.categories:
            kept, factor = self._kept(pool, len(self.categories), self.recipe.category_dropout)
            counts, rows = kept.sum(1), (pool.codes + self.firsts)[kept]
            rows = rows.clamp(max=len(self.table) - 1)
            bags = torch.embedding_bag(self.table, rows, counts.cumsum(0) - counts)[0]
            units = units + factor * bags
        kept, factor = self._kept(pool, self.recipe.units, self.recipe.unit_dropout)
        units = units.relu() * (kept * factor)
        measures = self.second(units)
        scores, loss, error = direct + measures[:, 0], 0, 0
        if self.recipe.judge_units:
            comparisons, error = pool.compare(measures[:, 1:])
            inputs = torch.cat([units, comparisons], 1) * self.scale
            scores = scores + self.verdict(self.judge(inputs).relu())[:, 0]
            loss = _FIRST_PASS * pool.loss(measures[:, 1])
        # A pool with n items weighs as the root of n.
        weight = (2000 * (pool.n_items + 20)) ** -0.5
        return scores, weight * (loss + pool.loss(scores)) + _RANKING * error

    @torch.no_grad()
    def scorer(self) -> Scorer:
        def rounded(values: Tensor) -> list:
            return (values.double().numpy().round(_DIGITS) + 0.0).tolist()

        slopes = self.first.weight / self.spread
        first = torch.column_stack([slopes, self.first.bias - slopes @ self.mean])
        first[0, -1] += self.second.bias[0]
        tables = map(rounded, self.table.tensor_split(self.firsts[1:].tolist()))
        network = Network(
            [*self.names, *TRUST_FEATURES],
            rounded(first[1:]),
            rounded(torch.cat([first[0], self.second.weight[0]])),
            dict(zip(self.categories, tables, strict=False)) or None,
        )
        if not self.recipe.judge_units:
            return Scorer(network)
        measures = torch.column_stack([self.second.weight, self.second.bias])[1:]
        hidden = torch.column_stack([self.judge.weight * self.scale, self.judge.bias])
        return Scorer(
            network, judge=Judge(*map(rounded, (measures, hidden, self.verdict.weight[0])))
        )


def train_scorer(pools: Sequence[Examples], recipe: Recipe, seed: int = 0) -> Scorer:
    torch.manual_seed(seed)
    random, model = np.random.default_rng(seed), Model(pools, recipe)
    layers = [each for each in model.parameters() if each is not model.table]
    groups = [{"params": layers}, {"params": [model.table], "lr": 3 * recipe.rate}]
    optimiser = torch.optim.AdamW(
        groups, recipe.rate, (0.9, 0.99), weight_decay=recipe.decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1 - step / recipe.steps)
    )
    order = [random.permutation(len(pools)) for _ in range(recipe.steps // len(pools) + 1)]
    torch.set_flush_denormal(True)
    for index in np.concatenate(order)[: recipe.steps]:
        optimiser.zero_grad()
        model(Pool(pools[index], random.random() < _TRUSTED))[1].backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    torch.set_flush_denormal(False)
    scorer = model.eval().scorer()
    ours, theirs = scorer.scores(pools[0].choices()), model(Pool(pools[0], False))[0].detach()
    if (error := np.abs(ours - theirs.numpy()).mean()) > 0.05:
        raise SystemExit(f"the package's scores differ from those of training by {error:.3f}")
    return pruned(scorer)


def pruned(scorer: Scorer) -> Scorer:
    """Without the judge's weakest units. About a third of a wide one's die in training."""
    if not (judge := scorer.judge):
        return scorer
    strengths = np.abs(judge.output) * np.linalg.norm(judge.hidden, axis=1)
    kept = np.sort(np.argsort(-strengths, kind="stable")[:_KEPT_UNITS])
    hidden, output = ([each[k] for k in kept] for each in (judge.hidden, judge.output))
    return replace(scorer, judge=replace(judge, hidden=hidden, output=output))
