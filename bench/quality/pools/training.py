"""Trains a scorer for each task.

Each stage learns from what the earlier ones give on languages that they have not seen, since that
is how they will be used. So training also yields a model without each fold of the languages.
"""

import json
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from tqdm import tqdm

from bench.papers.shayegh.wsj import Wsj
from ensdep.ensemble.learned import Scorer
from ensdep.ensemble.learned.passage import TAGS, Passage

from . import data
from .examples import (
    POOLS,
    TAG_POOLS,
    UNDISPUTED,
    Examples,
    collect,
    passages,
    unsupervised_passages,
)
from .networks import Recipe, train_scorer

STAGES = ("token", "break"), ("upos",), ("xpos", "feats", "lemma", "arc", UNDISPUTED)
"""The examples of a stage are drawn from the decisions of those before."""

# Chosen by leaving languages out. With the direct path, the units fill whole blocks of sixteen.
RECIPES = {
    "token": Recipe(15, 16, 3000, decay=0.3),
    "break": Recipe(15, 16, 1800),
    **dict.fromkeys(TAGS, Recipe(31, 16, 2500, decay=0.2)),
    "arc": Recipe(63, 48, 4500),
    UNDISPUTED: Recipe(15, 0, 3000),
}


def train_task(task: str, folds: Sequence[Sequence[Examples]]) -> list[Scorer]:
    """One scorer without each fold, and last one with all. Every one learns from the last fold."""
    return [
        train_scorer(
            [each for k, pools in enumerate(folds) if k != without for each in pools], RECIPES[task]
        )
        for without in tqdm([*range(data.N_FOLDS), None], task, disable=None)
    ]


def stage_examples(
    folder: Path, cache: Path, tasks: Sequence[str], models: Sequence[dict[str, Scorer]]
) -> dict[str, list[list[Examples]]]:
    path = cache / f"examples-{tasks[0]}.pickle"
    if path.exists():
        with path.open("rb") as file:
            return pickle.load(file)
    found = {task: [[] for _ in models] for task in tasks}

    def add(fold: int, own: Iterable[Passage], wanted: Sequence[str] = tasks) -> None:
        for passage in own:
            for task, examples in collect(passage, models[fold], wanted).items():
                found[task][fold].append(examples)

    fold_of = data.folds(folder)
    for archive in tqdm(data.archives(folder), ", ".join(tasks), disable=None):
        treebank = data.Treebank(archive, cache)
        add(fold := fold_of[treebank.language], passages(treebank, POOLS, "training"))
        if tags := [task for task in tasks if task in TAGS]:
            add(fold, passages(treebank, TAG_POOLS, "tags"), tags)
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
