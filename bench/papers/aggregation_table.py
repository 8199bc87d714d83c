"""Print the accuracy of each way of aggregating, as a Markdown table.

    python -m bench.papers.aggregation_table --data DIR

DIR has the folders ``wsj/individuals`` (the outputs that Shayegh et al. published) and ``conll18``.
"""

import argparse
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import ensdep
from bench.papers.shayegh.wsj import FIVE, Wsj
from ensdep import Corpus
from ensdep.ensemble.weights import SUPERVISED

ROWS: list[dict[str, str]] = [
    {},
    *({"decoder": name} for name in ("eisner", "mst", "dpst", "attardi", "word")),
    {"ties": "parser"},
    {"votes": "pairs"},
    *({"weights": name} for name in (*SUPERVISED, "agreement", "crh", "cim")),
    {"weights": "cim_threshold", "decoder": "word"},
]


class Text(NamedTuple):
    parses: list[Corpus]
    gold: Corpus


class Task(NamedTuple):
    validation: Text
    test: Text


def wsj_tasks(folder: Path) -> Iterator[Task]:
    wsj = Wsj(folder)
    for run in FIVE:
        yield Task(*(Text(split.of(run), split.gold) for split in (wsj.validation, wsj.test)))


def conll_task(folder: Path) -> Task:
    """Validate on the even sentences and test on the odd, with the best on validation first."""
    corpora = {path.stem: ensdep.read(path) for path in sorted(folder.glob("*.conllu"))}
    gold, halves = corpora.pop("gold"), (slice(0, None, 2), slice(1, None, 2))
    known = gold.take(halves[0])
    parses = sorted(corpora.values(), key=lambda c: -ensdep.evaluate(c.take(halves[0]), known).las)
    return Task(*(Text([each.take(half) for each in parses], gold.take(half)) for half in halves))


def score(parse: Corpus, gold: Corpus) -> float:
    scores = ensdep.evaluate(parse, gold)
    return 100 * (scores.uas if scores.las is None else scores.las)


def ensemble_score(task: Task, options: dict[str, str]) -> float:
    weights = options.get("weights")
    if weights in SUPERVISED:
        weights = ensdep.estimate_weights(*task.validation, scheme=weights)
    parse = ensdep.aggregate(task.test.parses, **{**options, "weights": weights})
    return score(parse, task.test.gold)


def cell(tasks: list[Task], options: dict[str, str]) -> str:
    needs_columns = options.get("weights") in ("pos", "label") or "votes" in options
    if needs_columns and tasks[0].test.gold.labels is None:
        return "-"
    return f"{mean(ensemble_score(task, options) for task in tasks):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    data = parser.parse_args().data
    for needed in ("wsj/individuals", "conll18/af_afribooms_aligned", "conll18/en_ewt_aligned"):
        if not (data / needed).is_dir():
            parser.error(f"{data} has no folder {needed}; docs/aggregation.md names the sources")
    if find_spec("sklearn") is None:
        parser.error('the meta-classifier needs scikit-learn; run `pip install ".[learn]"`')
    warnings.simplefilter("ignore", ensdep.InputWarning)
    columns = {
        "WSJ, UAS": list(wsj_tasks(data / "wsj" / "individuals")),
        "Afrikaans, LAS": [conll_task(data / "conll18" / "af_afribooms_aligned")],
        "English EWT, LAS": [conll_task(data / "conll18" / "en_ewt_aligned")],
    }

    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    row("options", *columns)
    row("---", *["---:"] * len(columns))
    best = (
        mean(max(score(parse, task.test.gold) for parse in task.test.parses) for task in tasks)
        for tasks in columns.values()
    )
    row("best single parser", *(f"{each:.2f}" for each in best))
    for options in ROWS:
        title = ", ".join(f'`{key}="{value}"`' for key, value in options.items())
        row(title or "default", *(cell(tasks, options) for tasks in columns.values()))


if __name__ == "__main__":
    main()
