"""The tables and JSON of scores, which several commands print."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from .. import jobs
from ..jobs import Scoreboard
from ..metrics import Scores
from ..metrics.scores import DEFAULT_METRICS, TITLES
from .output import MISSING, STANDARD_OUTPUT, Table, percent, print_json, print_tables

Record = dict[str, Any]


def score_records(board: Scoreboard) -> list[Record]:
    """One record per system. With folders it covers all the files, and holds each file's too."""
    records: list[Record] = [
        {"name": name, **scores.to_dict(board.metrics)}
        for name, scores in zip(board.names, board.totals(), strict=True)
    ]
    if board.has_folders:
        for k, (record, mean) in enumerate(zip(records, board.macro_averages(), strict=True)):
            record["macro_average"] = mean
            record["files"] = {
                file: scores[k].to_dict(board.metrics) for file, scores in board.files.items()
            }
    return records


def score_table(board: Scoreboard, *, csv: bool = False, right_heads: bool = True) -> Table:
    """One row per system, and with folders per file too.

    The default table leaves out a metric that no system has, and Words if all have 100.
    """
    rows: list[tuple[list[str], Mapping[str, Any]]] = []
    for record in score_records(board):
        if board.has_folders:
            parts = [*record["files"].items(), ("macro-average", record["macro_average"])]
            rows += [([record["name"], file], each) for file, each in [*parts, ("all", record)]]
        else:
            rows.append(([record["name"]], record))
    shown = board.metrics
    if shown == DEFAULT_METRICS:
        shown = [
            metric
            for metric in shown
            if any(record[metric] != (1 if metric == "words" else None) for _, record in rows)
        ]

    def heads(record: Mapping[str, Any]) -> Sequence[object]:
        counts = [record.get(key, MISSING) for key in ("n_correct", "n_words")]
        if not right_heads:
            return []
        # A spreadsheet would take 5/10 for a date.
        return counts if csv else ["{}/{}".format(*counts) if "n_words" in record else MISSING]

    places = ["system", "file"][: 1 + board.has_folders]
    counts = ["right heads", "gold words"][: right_heads * (1 + csv)]
    return Table(
        [*places, *(TITLES[metric] for metric in shown), *counts],
        [[*place, *(percent(each[m]) for m in shown), *heads(each)] for place, each in rows],
        n_left=len(places),
    )


def label_record(scores: Scores) -> Record:
    by_label = scores.by_label()
    columns = {
        name: getattr(by_label, name)
        for name in ("gold", "system", "correct", "precision", "recall", "f1")
    }
    return {
        "labels": {
            label: {name: column[label] for name, column in columns.items()}
            for label in by_label.labels
        },
        "confusions": [
            {"gold": gold, "system": system, "count": count}
            for (gold, system), count in by_label.confusions.most_common()
        ],
    }


def label_tables(board: Scoreboard, n_confusions: int) -> list[Table]:
    """Over all the files."""
    records = dict(zip(board.names, map(label_record, board.totals()), strict=True))
    labels = Table(
        ["system", "label", "in gold", "in system", "correct", "precision", "recall", "F1"],
        [
            [name, label, *values[:3], *map(percent, values[3:])]
            for name, record in records.items()
            for label, columns in record["labels"].items()
            for values in [list(columns.values())]
        ],
        "Head and label right, by label",
        n_left=2,
    )
    confusions = Table(
        ["system", "gold label", "given as", "words"],
        [
            [name, *confusion.values()]
            for name, record in records.items()
            for confusion in record["confusions"][:n_confusions]
        ],
        "Commonest confusions",
        n_left=3,
    )
    return [labels, confusions]


def print_run(
    args: Namespace, report: "jobs.Report", details: Mapping[str, Any] | None = None
) -> None:
    """Report on a command that wrote a parse. ``details`` go into the JSON."""
    file: TextIO = sys.stderr if args.output in STANDARD_OUTPUT else sys.stdout
    board = report.scores if report.scores and report.scores.files else None
    if args.json:
        content = {"parsers": report.names, "sentences": report.n_sentences}
        content |= {"words": report.n_words, **(details or {})}
        if board:
            *systems, ensemble = score_records(board)
            content |= {"systems": systems, "ensemble": ensemble}
        print_json(content, file=file)
    elif board:
        print_tables([score_table(board, csv=args.csv)], csv=args.csv, file=file)
