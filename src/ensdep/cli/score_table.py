"""The report of several systems' scores."""

from collections.abc import Sequence
from typing import Any, TextIO

from ..metrics import Scores
from .output import percent, print_table

_TITLES = {"uas": "UAS", "las": "LAS", "clas": "CLAS", "f1": "F1", "words": "Words"}


def score_records(names: Sequence[str], scores: Sequence[Scores]) -> list[dict[str, Any]]:
    """One record a system, for JSON."""
    return [{"name": name, **each.to_dict()} for name, each in zip(names, scores, strict=True)]


def print_scores(
    names: Sequence[str], scores: Sequence[Scores], *, file: TextIO | None = None
) -> None:
    """One row a system. A column is left out if no system has it, and Words if all are 100."""
    records = score_records(names, scores)
    shown = [
        metric
        for metric in _TITLES
        if any(record[metric] != (1 if metric == "words" else None) for record in records)
    ]
    print_table(
        ["system", *(_TITLES[metric] for metric in shown), "right heads"],
        [
            [
                record["name"],
                *(percent(record[metric]) for metric in shown),
                f"{record['n_correct']}/{record['n_words']}",
            ]
            for record in records
        ],
        file=file,
    )
