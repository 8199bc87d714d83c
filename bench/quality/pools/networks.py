"""Trains one network, as a conditional logit with an outcome for "none is right"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ensdep.ensemble.learned import Network

from .examples import Examples

_BATCH = 512
_DIGITS = 3


class Recipe(NamedTuple):
    units: int
    decay: float
    steps: int
    balance: float = 0.5
    """A pool with n items weighs as n ** (1 - balance) of them."""


class Sample:
    """Items drawn from pools, in random order. A treebank's pools repeat one another's words."""

    def __init__(
        self,
        pools: Sequence[Examples],
        names: list[str],
        categories: list[str],
        recipe: Recipe,
    ) -> None:
        random = np.random.default_rng(0)
        sizes = np.array([len(np.unique(each.items[each.known])) for each in pools])
        wanted = sizes * (sizes + 20.0) ** -recipe.balance
        counts = np.minimum(np.ceil(wanted * recipe.steps * _BATCH / wanted.sum()), sizes)
        parts, first = [], 0
        for each, size, count in zip(pools, sizes, counts.astype(int), strict=True):
            rows = np.flatnonzero(each.known)
            items = random.permutation(size)[np.unique(each.items[rows], return_inverse=True)[1]]
            rows, items = rows[items < count], items[items < count]
            values = each.values[list(map(each.names.index, names))].take(rows, axis=1).T
            codes = np.array([each.categories[name][rows] for name in categories], np.uint8)
            parts.append((items + first, values, codes.reshape(-1, len(rows)).T, each.right[rows]))
            first += count
        items, values, codes, right = map(np.concatenate, zip(*parts, strict=True))
        shuffled = random.permutation(first)
        order = np.argsort(shuffled[items], kind="stable")
        weights = np.repeat(wanted / counts, counts.astype(int))[np.argsort(shuffled)]
        self.weights = torch.tensor(weights / weights.mean(), dtype=torch.float32)
        self.items, self.values, self.codes, self.right = (
            torch.from_numpy(np.ascontiguousarray(each).take(order, axis=0))
            for each in (shuffled[items], values, codes, right)
        )
        self.edges = np.searchsorted(self.items.numpy(), np.arange(0, first + _BATCH, _BATCH))


def train_network(
    pools: Sequence[Examples], names: list[str], categories: list[str], recipe: Recipe
) -> Network:
    sample = Sample(pools, names, categories, recipe)
    some = sample.values[:100_000].float()
    mean, spread = some.mean(0), some.std(0).clamp(min=0.1)
    # A last row, which no example reaches, serves any higher value.
    sizes = [int(column.max()) + 2 for column in sample.codes.T]
    firsts = torch.tensor(np.cumsum([0, *sizes])[:-1])

    torch.manual_seed(0)
    hidden, direct = torch.nn.Linear(len(names), recipe.units), torch.nn.Linear(len(names), 1)
    output = torch.nn.Linear(recipe.units, 1, bias=False)
    table = torch.nn.Parameter(0.05 * torch.randn(sum(sizes), recipe.units))
    groups = [
        {"params": [*hidden.parameters(), output.weight], "weight_decay": recipe.decay},
        {"params": [table], "weight_decay": 0.3 * recipe.decay, "lr": 0.03},
        {"params": direct.parameters(), "weight_decay": 0.3 * recipe.decay},
    ]
    optimiser = torch.optim.Adam(groups, 0.007, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda t: 1 - t / recipe.steps)
    torch.set_flush_denormal(True)
    for step in range(recipe.steps):
        batch = step % (len(sample.edges) - 1)
        rows = slice(*sample.edges[batch : batch + 2])
        weights = sample.weights[batch * _BATCH : (batch + 1) * _BATCH]
        items, inputs = sample.items[rows] - batch * _BATCH, (sample.values[rows] - mean) / spread
        units = hidden(inputs)
        if categories:
            units = (
                units
                + torch.embedding_bag(
                    table,
                    (sample.codes[rows] + firsts).ravel(),
                    torch.arange(len(items)) * len(categories),
                )[0]
            )
        scores = (direct(inputs) + output(units.relu()))[:, 0].clamp(max=30)
        totals = torch.ones(len(weights)).index_add(0, items, scores.exp())
        loss = weights @ totals.log() - (weights[items] * sample.right[rows]) @ scores
        optimiser.zero_grad()
        (loss / _BATCH).backward()
        optimiser.step()
        schedule.step()
    torch.set_flush_denormal(False)

    def unscaled(layer: torch.nn.Linear) -> np.ndarray:
        slopes = (layer.weight.detach() / spread).double()
        return torch.column_stack([slopes, layer.bias.detach() - slopes @ mean.double()]).numpy()

    def rounded(values: np.ndarray) -> list:
        return (values.round(_DIGITS) + 0.0).tolist()

    outputs = output.weight.detach().double().numpy()[0]
    alive = np.abs(outputs) >= min(2e-3, np.abs(outputs).max())
    tables = np.split(table.detach().double().numpy()[:, alive], firsts[1:].tolist())
    return Network(
        names,
        rounded(unscaled(hidden)[alive]),
        rounded(np.append(unscaled(direct)[0], outputs[alive])),
        dict(zip(categories, map(rounded, tables), strict=False)) or None,
    )
