"""Trains the built-in scorers on the validation parts of some treebanks.

Beside all nine systems, each treebank gives smaller pools, some of them without tags or labels and
some on little text, so that the model serves whatever parsers people have.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ensdep import Corpus
from ensdep.corpus.alignment.blocks import stream_blocks
from ensdep.ensemble.learned import Network, Scorer, Settings, find_corrections
from ensdep.ensemble.learned.annotation import annotate, segment
from ensdep.ensemble.learned.choices import Choices
from ensdep.ensemble.learned.comments import Comments
from ensdep.ensemble.learned.learning import excerpt
from ensdep.ensemble.learned.passage import Passage

from .data import TREEBANKS, Part, load


class Recipe(NamedTuple):
    units: int
    decay: float
    balance: float
    """A pool with n items weighs as n ** (1 - balance) of them."""


# Chosen by cross-validation over the treebanks, on their validation parts.
RECIPES = {
    "token": Recipe(8, 1e-2, 0.5),
    "break": Recipe(8, 1e-2, 1.0),
    **dict.fromkeys(("upos", "xpos", "feats", "lemma"), Recipe(4, 3e-3, 0.5)),
    "arc": Recipe(32, 1e-3, 0.5),
}
# Each pool's size, whether it has tags and labels, and how many pieces of text if not all.
POOLS = (
    *((size, True, True, None) for size in (9, 1, 2, 3, 3, 4, 5, 7)),
    *((5, False, True, None), (3, False, False, None), (8, False, False, None)),
    *((size, True, True, pieces) for size, pieces in ((2, 8), (5, 8), (3, 2), (3, 1))),
    (3, False, False, 2),
)
STEPS, BATCH = 800, 512


class Examples(NamedTuple):
    """One pool's candidates in one task."""

    names: list[str]
    features: np.ndarray
    right: np.ndarray
    items: np.ndarray


def pools(part: Part, seed: int) -> Iterator[Passage]:
    random = np.random.default_rng(seed)
    for size, has_tags, has_labels, n_pieces in POOLS:
        own = part
        if n_pieces:
            few = random.choice(np.unique(part.pieces[-1]), n_pieces)
            own = part.where(lambda pieces, few=few: np.isin(pieces, few))
        parses = [own.parses[k] for k in random.choice(len(own.parses), size, replace=False)]
        if not has_tags:
            parses = [_bare(parse, labels=has_labels) for parse in parses]
        corrections = find_corrections([stream_blocks(parses)], own.gold)
        yield excerpt([stream_blocks(parses)], corrections, [str(k) for k in range(size)])


def _bare(parse: Corpus, *, labels: bool) -> Corpus:
    blank = ["_"] * len(parse.heads)
    parse = parse.with_columns(lemma=blank, upos=blank, xpos=blank, feats=blank)
    return parse if labels else parse.with_parse(parse.heads)


def _plain_vote(choices: Choices) -> np.ndarray:
    name = next(name for name in choices.features if name.endswith("share, not copied"))
    return 0.005 + 0.98 * choices.features[name].astype(np.float64)


def collect(passage: Passage, scorers: Mapping[str, Scorer]) -> dict[str, Examples]:
    """The examples of segmentation or, given its scorers, of the rest. They go by plain vote."""
    found = {}

    def decide(choices: Choices) -> np.ndarray:
        if choices.task in scorers:
            return scorers[choices.task](choices)
        right, known = choices.truth()
        if known.any():
            table = np.stack([each[known] for each in choices.features.values()], 1, dtype="f4")
            items = np.unique(choices.items[known], return_inverse=True)[1]
            found[choices.task] = Examples(list(choices.features), table, right[known], items)
        return _plain_vote(choices)

    marks = Comments(passage.sources).marks
    if scorers:
        annotate(passage, decide, Settings("mst"), marks)
    else:
        segment(passage, decide, marks)
    return found


def train_network(pools: Sequence[Examples], recipe: Recipe) -> Network:
    counts = [each.items[-1] + 1 for each in pools]
    firsts = np.cumsum([0, *counts])
    items = np.concatenate([each.items + first for each, first in zip(pools, firsts, strict=False)])
    shuffled = np.random.default_rng(0).permutation(firsts[-1])
    order = np.argsort(shuffled[items], kind="stable")
    items = shuffled[items][order]
    weights = np.repeat((np.array(counts) + 20.0) ** -recipe.balance, counts)[np.argsort(shuffled)]
    features = np.concatenate([each.features for each in pools])[order]
    mean, spread = (
        features.mean(axis=0, dtype="f8"),
        np.maximum(features.std(axis=0, dtype="f8"), 0.1),
    )
    features -= mean.astype("f4")
    features /= spread.astype("f4")
    right = torch.tensor(np.concatenate([each.right for each in pools])[order], dtype=torch.float32)
    weight = torch.tensor(weights / weights.mean(), dtype=torch.float32)
    inputs, item = torch.from_numpy(features), torch.from_numpy(items)
    edges = np.searchsorted(items, np.arange(0, firsts[-1] + BATCH, BATCH))

    torch.manual_seed(0)
    hidden, direct = torch.nn.Linear(len(mean), recipe.units), torch.nn.Linear(len(mean), 1)
    output = torch.nn.Linear(recipe.units, 1, bias=False)
    groups = [
        {"params": [*hidden.parameters(), output.weight], "weight_decay": recipe.decay},
        {"params": direct.parameters(), "weight_decay": 0.3 * recipe.decay},
    ]
    optimiser = torch.optim.Adam(groups, 0.01, betas=(0.9, 0.99))
    n_steps = max(STEPS, 3 * len(edges))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda t: min(1, 2 - 2 * t / n_steps))
    for step in range(n_steps):
        batch = step % (len(edges) - 1)
        rows, own = slice(*edges[batch : batch + 2]), weight[batch * BATCH : (batch + 1) * BATCH]
        scores = (direct(inputs[rows]) + output(hidden(inputs[rows]).relu()))[:, 0]
        totals = torch.ones(len(own)).index_add(0, item[rows] - batch * BATCH, scores.exp())
        loss = own @ totals.log() - (weight[item[rows]] * right[rows]) @ scores
        optimiser.zero_grad()
        (loss / BATCH).backward()
        optimiser.step()
        schedule.step()

    def unscaled(layer: torch.nn.Linear) -> np.ndarray:
        slopes = layer.weight.detach().numpy() / spread
        return np.column_stack([slopes, layer.bias.detach().numpy() - slopes @ mean])

    units, outputs = unscaled(hidden), output.weight.detach().numpy()[0].astype(float)
    alive = np.abs(outputs) >= min(1e-3, np.abs(outputs).max())
    final = np.append(unscaled(direct)[0], outputs[alive])
    return Network(pools[0].names, units[alive].round(3).tolist(), final.round(3).tolist())


def train(passages: Sequence[Passage]) -> dict[str, Scorer]:
    """Segmentation first, since the other decisions are made on its result."""
    scorers: dict[str, Scorer] = {}
    for tasks in ("token", "break"), ("upos", "xpos", "feats", "lemma", "arc"):
        collected = [collect(passage, scorers) for passage in passages]
        for task in tasks:
            examples = [each[task] for each in collected if task in each]
            scorers[task] = Scorer(train_network(examples, RECIPES[task]))
    return scorers


def save(scorers: Mapping[str, Scorer], path: Path) -> None:
    """JSON with one unit on each line."""
    networks = {task: vars(scorer.network) for task, scorer in scorers.items()}
    text = json.dumps(networks, separators=(",", ":"))
    for mark in "],", "},":
        text = text.replace(mark, mark + "\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")


@cache
def _passages(data: Path, treebank: str) -> list[Passage]:
    return list(pools(load(data, treebank).validation, TREEBANKS.index(treebank)))


def passages_of(data: Path, treebanks: Sequence[str]) -> list[Passage]:
    return [passage for treebank in treebanks for passage in _passages(data, treebank)]
