"""The score of a candidate: a small network over its features, plus indicator coefficients.

A result has the same bytes on every machine. So sums in float32 run in one order, in `_groups`,
and whatever BLAS or libm gives is computed in float64 and then rounded to float32.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64
from . import quality
from ._groups import BLOCK, network_scores
from .choices import SEGMENTATION, Choices, Features, Floats, Group, Template, probabilities

BUILT_IN = Path(__file__).with_name("built_in.json")
SEPARATOR = "\t"
"""Between the values in an indicator's key. No field of a file holds one."""
_LARGEST_POOL = 9  # of supervised parsers that the built-in model has learned from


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

    def __call__(self, features: Group, size: int) -> Floats:
        values = [np.ascontiguousarray(features[name], np.float32) for name in self.features]
        codes = [np.ascontiguousarray(features[name], np.int32) for name in self.categories or ()]
        return network_scores(size, values, codes, *self._arrays)

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats, Int32]:
        tables = [np.array(self.hidden).T, *map(np.array, (self.categories or {}).values())]
        spare = -len(self.hidden) % BLOCK
        weights = np.pad(np.vstack(tables), [(0, 0), (0, spare)])
        weights = weights.reshape(len(weights), -1, BLOCK).transpose(1, 0, 2)
        output = np.array(self.output + [0] * spare, np.float32)
        return (
            output[: len(tables[0])],
            np.ascontiguousarray(weights, np.float32),
            output[len(tables[0]) :],
            np.cumsum([len(table) for table in tables], dtype=np.int32),
        )


@dataclass(frozen=True)
class Judge:
    """Estimates each parser's quality from all its disputed choices. See `quality`."""

    first_pass: Network
    """Scores a candidate without regard to who proposes it."""
    weights: dict[str, float]
    """Of a parser's mean lead in each feature."""

    def __call__(self, choices: Choices) -> Group:
        """The features of the choices, and those that follow from this judgement."""
        scores = self.first_pass(choices.features, len(choices.items))
        features = Features(choices.features, [quality.first_pass_features(choices, scores)])
        merits = np.zeros(len(scores), np.float32)
        for name, weight in self.weights.items():
            merits += np.float32(weight) * features[name].astype(np.float32, copy=False)
        qualities = quality.mean_leads(choices, merits).astype(np.float32)
        return Features(features, quality.features(choices, features["first chance"], qualities))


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

    def features(self, choices: Choices) -> Group:
        return self.judge(choices) if self.judge else choices.features

    def __call__(self, choices: Choices) -> Floats:
        """Each candidate's probability."""
        if self.undisputed and not choices.is_disputed:
            return self.undisputed(choices)
        scores = self.network(self.features(choices), len(choices.items)).astype(np.float64)
        for template in choices.templates() if self.indicators else ():
            if table := self.indicators.get(template.name):
                values = _look_up(template, table)
                if template.candidates is not None:
                    scores += np.bincount(template.candidates, values, len(scores))
                else:
                    scores += values
        chances = probabilities(scores, choices.items).astype(np.float32).astype(np.float64)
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
    if task in SEGMENTATION:
        # A handful of disputed tokens or breaks says too little about a tokeniser.
        vote, weight = features[f"{task} share, not copied"], 100 / (len(chances) ** 2 + 100)
    elif task in ("feats", "lemma"):
        # Among many parsers, one with odd conventions can look the most consistent.
        vote, weight = features["value share, reliable"], min(max(n_parsers - 4, 0) / 7, 0.7)
    elif task == "arc" and n_parsers > _LARGEST_POOL and not features["labelled"].any():
        # So many bare heads give the model nothing that a count lacks. The worth of a vote is a
        # short decimal, so that equal counts stay equal when the decoder rounds them.
        worth = round(0.9 / n_parsers, 4)
        return np.asarray(worth * choices.proposers.sum(axis=1, dtype=np.float64))
    else:
        return chances
    return np.asarray((1 - weight) * chances + weight * vote.astype(np.float64))


@cache
def built_in_scorers() -> Mapping[str, Scorer]:
    """Those that need no gold. ``bench/quality/train_built_in.py`` trains them."""
    return {task: _scorer(each) for task, each in json.loads(BUILT_IN.read_bytes()).items()}


def _scorer(content: dict[str, Any]) -> Scorer:
    judge, undisputed = content.get("judge"), content.get("undisputed")
    return Scorer(
        Network(**content.get("network", content)),
        judge=judge and Judge(Network(**judge["first_pass"]), judge["weights"]),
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
