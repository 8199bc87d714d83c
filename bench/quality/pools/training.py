"""Trains the scorers: for each task a first pass, a judge of the parsers, and the final network.

Each step learns from what the earlier ones give on languages that they have not seen, since that is
how they will be used. So training also yields a model without each fold of the languages.
"""

import json
import pickle
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bench.papers.shayegh.wsj import Wsj
from ensdep.ensemble.learned import Network, Scorer, quality
from ensdep.ensemble.learned.scorer import Judge

from . import data
from .examples import UNDISPUTED, Examples, collect, passages, unsupervised_passages
from .networks import Recipe, train_network

STAGES = ("token", "break"), ("upos",), ("xpos", "feats", "lemma", "arc", UNDISPUTED)
"""The examples of a stage are drawn from the decisions of those before."""

# For the first pass and the final network, chosen by leaving languages out. Too few languages
# dispute their segmentation to train a judge on.
RECIPES = {
    "token": (None, Recipe(8, 2e-3, 400, 0.2)),
    "break": (None, Recipe(8, 2e-3, 400, 0.2)),
    **dict.fromkeys(
        ("upos", "xpos", "feats", "lemma"), (Recipe(32, 1e-3, 600), Recipe(16, 2e-3, 600))
    ),
    "arc": (Recipe(64, 1.5e-4, 2500), Recipe(48, 5e-5, 2500)),
    UNDISPUTED: (None, Recipe(32, 2e-4, 1000, 0.3)),
}
RIDGE = 0.1

# What tells who proposes a candidate, or how the majority parses, is kept from the first pass.
_OF_THE_VOTE = re.compile(
    "share|lead in|rival$|^usual|^rare|unopposed$|concentration|exact votes|turnout|few voters"
    "| end$|ends inside|across|crosses|reverses|cycle|under the head|unusual repeat|dependents$"
)

Folds = Sequence[Sequence[Examples]]
"""The pools of each fold of languages, and last those that every model may learn from."""


def first_pass_inputs(example: Examples) -> tuple[list[str], list[str]]:
    return [name for name in example.names if not _OF_THE_VOTE.search(name)], [*example.categories]


def joined(folds: Folds, without: int | None) -> list[Examples]:
    return [each for fold, pools in enumerate(folds) if fold != without for each in pools]


def extended(example: Examples, features: dict[str, np.ndarray]) -> Examples:
    values = np.vstack([example.values, np.array([*features.values()], np.float16)])
    return example._replace(names=[*example.names, *features], values=values)


def with_first_pass(example: Examples, network: Network) -> Examples:
    choices = example.choices()
    scores = network(choices.features, len(choices.items))
    return extended(example, quality.first_pass_features(choices, scores))


def leads(example: Examples) -> np.ndarray:
    """Each parser's mean lead in each feature, and last in being right."""
    return quality.mean_leads(example.choices(), np.vstack([example.values, example.right])).T


def judge_weights(tables: Sequence[np.ndarray], ridge: float = RIDGE) -> np.ndarray:
    """A ridge regression of the lead in being right on the others. Each pool counts once."""
    table = np.vstack([each / np.sqrt(len(each)) for each in tables])
    spread = np.sqrt((table[:, :-1] ** 2).mean(axis=0)) + 1e-3
    inputs = table[:, :-1] / spread
    normal = inputs.T @ inputs / len(inputs) + ridge * np.eye(len(spread))
    return (np.linalg.solve(normal, inputs.T @ table[:, -1] / len(inputs)) / spread).round(4)


def with_quality(example: Examples, qualities: np.ndarray) -> Examples:
    chances = example.values[example.names.index("first chance")].astype(np.float32)
    groups = quality.features(example.choices(), chances, qualities.astype(np.float32))
    return extended(example, {name: each for group in groups for name, each in group.items()})


def train_task(task: str, folds: list[list[Examples]]) -> list[Scorer]:
    """One scorer without each fold, and last one with all. `folds` is changed, to save memory."""
    models = [*range(data.N_FOLDS), None]
    first_recipe, recipe = RECIPES[task]
    if not first_recipe:
        inputs = folds[0][0].names, [*folds[0][0].categories]
        return [Scorer(train_network(joined(folds, each), *inputs, recipe)) for each in models]
    inputs = first_pass_inputs(folds[0][0])
    firsts = [train_network(joined(folds, each), *inputs, first_recipe) for each in models]
    for pools, first in zip(folds, firsts, strict=True):
        for k, example in enumerate(pools):
            pools[k] = with_first_pass(example, first)
    names, tables = folds[0][0].names, [list(map(leads, pools)) for pools in folds]
    weights = [judge_weights(joined(tables, each)) for each in models]
    for pools, own, slopes in zip(folds, tables, weights, strict=True):
        for k, table in enumerate(own):
            pools[k] = with_quality(pools[k], table[:, :-1] @ slopes)
    inputs = folds[0][0].names, ["relation", "tag", "head's tag"] * (task == "arc")
    return [
        Scorer(
            train_network(joined(folds, each), *inputs, recipe),
            judge=Judge(first, {k: x for k, x in zip(names, own.tolist(), strict=True) if x}),
        )
        for each, first, own in zip(models, firsts, weights, strict=True)
    ]


def stage_examples(
    folder: Path, cache: Path, tasks: Sequence[str], models: Sequence[dict[str, Scorer]]
) -> dict[str, list[list[Examples]]]:
    path = cache / f"examples-{tasks[0]}.pickle"
    if path.exists():
        with path.open("rb") as file:
            return pickle.load(file)
    found = {task: [[] for _ in models] for task in tasks}

    def add(fold: int, own: Sequence) -> None:
        for passage in own:
            for task, examples in collect(passage, models[fold], tasks).items():
                found[task][fold].append(examples)

    fold_of = data.folds(folder)
    for archive in tqdm(data.archives(folder), ", ".join(tasks), disable=None):
        treebank = data.Treebank(archive, cache)
        add(fold_of[treebank.language], passages(treebank))
    add(data.N_FOLDS, unsupervised_passages(Wsj(folder).validation))
    with path.open("wb") as file:
        pickle.dump(found, file, protocol=5)
    return found


def train(folder: Path, cache: Path) -> list[dict[str, Scorer]]:
    """A model without each fold, and last one with all. `cache` keeps each step's result."""
    models: list[dict[str, Scorer]] = [{} for _ in range(data.N_FOLDS + 1)]
    examples: dict[str, list[list[Examples]]] = {}
    for tasks in STAGES:
        for task in tasks:
            path = cache / f"scorers-{task}.pickle"
            if not path.exists():
                examples = (
                    examples if task in examples else stage_examples(folder, cache, tasks, models)
                )
                path.write_bytes(pickle.dumps(train_task(task, examples.pop(task))))
            for model, scorer in zip(models, pickle.loads(path.read_bytes()), strict=True):
                if task == UNDISPUTED:
                    model["arc"] = replace(model["arc"], undisputed=scorer)
                else:
                    model[task] = scorer
    return models


def save(scorers: dict[str, Scorer], path: Path) -> None:
    """JSON with one row of weights on each line."""
    text = json.dumps({task: asdict(each) for task, each in scorers.items()}, separators=(",", ":"))
    for mark in "],", "},":
        text = text.replace(mark, mark + "\n")
    path.write_bytes(text.encode() + b"\n")
