"""The score of a candidate: a small network, a second pass over all, and indicator coefficients.

A result has the same bytes on every machine. So sums in float32 run in one order, in `_model`,
and whatever BLAS or libm gives is computed in float64 and then rounded to float32.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64
from ._model import BLOCK, COMPARISONS, apply_layer, compare, probabilities
from .choices import SEGMENTATION, Choices, Features, Floats, Group, Template
from .quality import trust_features

BUILT_IN = Path(__file__).with_name("built_in.json")
SEPARATOR = "\t"
"""Between the values in an indicator's key. No field of a file holds one."""
_LARGEST_POOL = 9  # of supervised parsers that the built-in model has learned from


Float32 = NDArray[np.float32]


class _Layer:
    """From each unit's weights with its bias last, and a table of more for each category."""

    def __init__(self, units: ArrayLike, n_rectified: int = 0, tables: Sequence[Any] = ()) -> None:
        parts = [np.array(units, np.float32).T, *tables]
        self.width = parts[0].shape[1] + -parts[0].shape[1] % BLOCK
        self._bounds = np.cumsum(list(map(len, parts)), dtype=np.int32)
        weights = np.zeros((self._bounds[-1], self.width), np.float32)
        for part, stop in zip(map(np.asarray, parts), self._bounds, strict=True):
            weights[stop - len(part) : stop, : part.shape[1]] = part
        self._weights = weights.reshape(len(weights), -1, BLOCK).transpose(1, 0, 2).copy()
        self._floors = np.where(np.arange(self.width) < n_rectified, 0, -np.inf).astype(np.float32)

    def __call__(
        self, inputs: list[Float32] | Float32, size: int, codes: Sequence[Int32] = (), room: int = 0
    ) -> Float32:
        """A row of units for each candidate, with `room` for further columns."""
        units = np.empty((size, self.width + room), np.float32)
        return apply_layer(inputs, [*codes], self._weights, self._bounds, self._floors, units)


@dataclass(frozen=True)
class Network:
    """One layer of rectified units, beside a direct path from each feature to the score."""

    features: list[str]
    hidden: list[list[float]]
    """For each unit, the weight of each feature and then its bias."""
    output: list[float]
    """The weight of each feature, of the bias and of each unit."""
    categories: dict[str, list[list[float]]] | None = None
    """For each feature that is a small whole number, what each value adds to each unit."""


@dataclass(frozen=True)
class Judge:
    """A second pass, which knows how each parser fares on the other disputed items.

    Two parsers always tie in a vote, and three weak ones outvote a good one. On one word the
    features say little against that, but a parser's mean lead over thousands of words says much.
    """

    measures: list[list[float]]
    """For each, the weight of each of the network's units and then a bias."""
    hidden: list[list[float]]
    """For each unit, the weights of the network's units and of the comparisons, and a bias."""
    output: list[float]
    """The weight of each unit."""


@dataclass(frozen=True)
class Scorer:
    network: Network
    indicators: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each template by name, the coefficient of each combination of values."""
    follows: str | None = None
    """The parser whose segmentation wins wherever it has one."""
    judge: Judge | None = None
    undisputed: "Scorer | None" = None
    """A smaller one for the items that have one candidate, where only the confidence is open."""

    @cached_property
    def _layers(self) -> list[_Layer]:
        """The direct path is one more unit of the first, and the score a measure of the second."""
        network, judge = self.network, self.judge
        n_units, n_direct = len(network.hidden), len(network.features) + 1
        tables = list((network.categories or {}).values())
        first = _Layer([*network.hidden, network.output[:n_direct]], n_units, tables)
        measures = [[*each[:-1], 0, each[-1]] for each in judge.measures] if judge else []
        layers = [first, _Layer([*measures, [*network.output[n_direct:], 1, 0]])]
        if judge:
            hidden = np.insert(judge.hidden, [n_units] * (first.width - n_units), 0, axis=1)
            layers += [_Layer(hidden, len(hidden)), _Layer([[*judge.output, 0]])]
        return layers

    def inputs(self, choices: Choices) -> list[Float32]:
        features: Group = Features(choices.features, [trust_features(choices)])
        return [np.ascontiguousarray(features[name], np.float32) for name in self.network.features]

    def scores(self, choices: Choices) -> Floats:
        """Of the networks, without the indicators."""
        size, (first, second, *judging) = len(choices.items), self._layers
        codes = [
            np.ascontiguousarray(choices.features[name], np.int32)
            for name in self.network.categories or ()
        ]
        units = first(self.inputs(choices), size, codes, COMPARISONS if judging else 0)
        measures = second(units, size)
        if not self.judge:
            return measures[:, 0].astype(np.float64)
        votes = choices.proposers, choices.cast
        compare(measures, choices.items, *votes, choices.places, units, first.width)
        judged = judging[1](judging[0](units, size), size)[:, 0]
        return measures[:, len(self.judge.measures)].astype(np.float64) + judged

    def __call__(self, choices: Choices) -> Floats:
        """Each candidate's probability."""
        if self.undisputed and not choices.is_disputed:
            return self.undisputed(choices)
        scores = self.scores(choices)
        for template in choices.templates() if self.indicators else ():
            if table := self.indicators.get(template.name):
                values = _look_up(template, table)
                if template.candidates is not None:
                    scores += np.bincount(template.candidates, values, len(scores))
                else:
                    scores += values
        chances = probabilities(scores, choices.items)
        if not (self.indicators or self.follows):
            return _toward_the_vote(choices, chances)
        if self.follows is None:
            return chances
        column = choices.parsers.index(self.follows)
        followed = (chances + 1.001 * choices.proposers[:, column]) / 2.001
        return np.where(choices.cast[:, column] > 0, followed, chances)


def _toward_the_vote(choices: Choices, chances: Floats) -> Floats:
    """With no gold, the vote takes over where the built-in model has little to go on."""
    task, features, n_parsers = choices.task, choices.features, len(choices.parsers)
    if task == "arc" and n_parsers > _LARGEST_POOL and not features["labelled"].any():
        # So many bare heads give the model nothing that a count lacks. The worth of a vote is a
        # short decimal, so that equal counts stay equal when the decoder rounds them.
        worth = round(0.9 / n_parsers, 4)
        return np.asarray(worth * choices.proposers.sum(axis=1, dtype=np.float64))
    if not choices.is_disputed:
        return chances
    # A handful of disputes says too little about the parsers.
    kind = task if task in SEGMENTATION else "pair" if task == "arc" else "value"
    vote, weight = features[f"{kind} share, not copied"], 100 / (len(chances) ** 2 + 100)
    return np.asarray((1 - weight) * chances + weight * vote.astype(np.float64))


@cache
def built_in_scorers() -> Mapping[str, Scorer]:
    """Those that need no gold. ``bench/quality/train_built_in.py`` trains them."""
    return {task: _scorer(each) for task, each in json.loads(BUILT_IN.read_bytes()).items()}


def _scorer(content: dict[str, Any]) -> Scorer:
    judge, undisputed = content.get("judge"), content.get("undisputed")
    return Scorer(
        Network(**content["network"]),
        judge=judge and Judge(**judge),
        undisputed=undisputed and _scorer(undisputed),
    )


def shape_of(template: Template) -> tuple[int, ...]:
    return tuple(len(part.names) + 1 for part in template.parts.values())


def keys_of(template: Template) -> Int64:
    """One number for each entry's combination of values."""
    codes = tuple(part.codes + 1 for part in template.parts.values())
    return np.asarray(np.ravel_multi_index(codes, shape_of(template)), np.int64)


def spelled(template: Template, keys: Int64) -> list[str]:
    """The keys as text. A missing value is empty."""
    places = np.unravel_index(keys, shape_of(template))
    values: list[Sequence[str]] = [
        np.array(["", *part.names], object)[codes].tolist()
        for part, codes in zip(template.parts.values(), places, strict=True)
    ]
    return list(map(SEPARATOR.join, zip(*values, strict=True)))


def _look_up(template: Template, table: Mapping[str, float]) -> Floats:
    keys = keys_of(template)
    if np.prod(shape_of(template), dtype=float) <= 16 * len(keys):
        present = np.bincount(keys) > 0
        distinct, entry = np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    else:
        distinct, entry = np.unique(keys, return_inverse=True)
    texts = spelled(template, distinct)
    return np.asarray(np.array(list(map(table.get, texts, [0.0] * len(texts))))[entry])
