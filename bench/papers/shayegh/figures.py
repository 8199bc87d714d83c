"""The numbers behind Figures 1 to 3, as fractions, and their pictures."""

from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import ensdep
from ensdep.cli.output import percent, print_table
from ensdep.corpus import read_tags
from ensdep.ensemble.selection.search import METHODS

from .wsj import FIVE, POOL_25, SIX, TITLES, Wsj


def figure_1(wsj: Wsj) -> dict[str, Any]:
    """The six architectures alone, and joining an ensemble from best to worst, in each run."""
    return {
        "names": TITLES,
        "individual": [[wsj.test.individual_uas[parser] for parser in run] for run in SIX],
        "ensemble": [[wsj.test.vote_uas(run[:k]) for k in range(1, 7)] for run in SIX],
    }


def figure_2(wsj: Wsj) -> dict[str, list[float]]:
    """Test UAS by the number of parsers selected from 25, with α tuned at five."""
    curves = {}
    for method in METHODS:
        alpha = wsj.select(POOL_25, 5, method)[1]
        members = wsj.select(POOL_25, 25, method, alpha)[0]
        curves[method] = [wsj.test.vote_uas(members[:k]) for k in range(1, 26)]
    return curves


def figure_3(wsj: Wsj) -> dict[str, Any]:
    """UAS on the ten commonest tags, for five parsers and their weighted vote, over the runs."""
    gold = read_tags(wsj.individuals / "Gold" / "te_pos_tags.txt", wsj.test.gold)
    runs = [
        ensdep.analyze(wsj.test.of(run), gold, ensemble=wsj.weighted(run, "accuracy")).by_pos
        for run in FIVE
    ]
    accuracy = np.mean([run.accuracy[:, :10] for run in runs], axis=0)
    return {
        "tags": runs[0].tags[:10],
        "names": TITLES[1:],
        "accuracy": accuracy[:-1],
        "ensemble": accuracy[-1],
        "counts": runs[0].words[:10],
    }


def print_figures(one: dict[str, Any], two: dict[str, list[float]], three: dict[str, Any]) -> None:
    print("\nFigure 1: best to worst, mean UAS of five runs\n")
    print_table(
        ["", *one["names"]],
        [[key, *map(percent, np.mean(one[key], axis=0))] for key in ("individual", "ensemble")],
    )
    print("\nFigure 2: UAS by the number of parsers selected from 25\n")
    sizes = 2, 3, 4, 5, 7, 10, 15, 20, 25
    print_table(
        ["", *map(str, sizes)],
        [[method, *(percent(curve[k - 1]) for k in sizes)] for method, curve in two.items()],
    )
    print("\nFigure 3: UAS by the dependent's tag, mean of five runs\n")
    names, scores = [*three["names"], "ensemble"], [*three["accuracy"], three["ensemble"]]
    print_table(
        ["", *three["tags"]],
        [[name, *map(percent, each)] for name, each in zip(names, scores, strict=True)],
    )


def draw(
    plot: ModuleType,
    folder: Path,
    one: dict[str, Any],
    two: dict[str, list[float]],
    three: dict[str, Any],
) -> None:
    def curves(*methods: str) -> Any:
        return plot.selection_curves({name.replace("_", " "): two[name] for name in methods})

    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in {
        "1": plot.best_to_worst(**one),
        "2a": curves("society_entropy", "none", "validation", "kuncheva"),
        "2b": curves("society_entropy", "disagreement", "kw_variance", "fleiss_kappa", "pcdm"),
        "3": plot.accuracy_by_pos(**three),
    }.items():
        plot.save(figure, folder / f"figure-{name}.png")
