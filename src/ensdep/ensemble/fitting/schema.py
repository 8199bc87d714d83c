"""The content of a saved ensemble's file, as msgspec checks it.

Version 1 holds weights. Version 2 adds `single_root` and `scorers`. Version 3 adds a scorer's
`judge` and `undisputed`, and a network's `categories`.
"""

from typing import Annotated, Any, Literal, TypedDict

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ...limits import MAX_COMBINED_PARSERS, MAX_PARSERS
from ..learned import COMPARISONS, DECODERS, MEASURES, Judge, Network, Scorer, built_in_scorers
from ..votes import check_options
from .order import MAX_WATCHED

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Index = Annotated[int, Meta(ge=0)]


class Parser(Struct, forbid_unknown_fields=True):
    name: str
    weight: Annotated[float, Meta(ge=0, le=1e100)]


class Candidate(TypedDict):
    name: str
    score: Share


class Report(TypedDict):
    metric: Literal["las", "uas"]
    score: Share
    best_single: str
    best_single_score: Share
    sentences: Count
    words: Count
    folds: Count
    candidates: list[Candidate]
    ensdep: str


class Agreement(TypedDict):
    parsers: Annotated[tuple[Index, ...], Meta(max_length=MAX_WATCHED)]
    words: Count
    agreement: tuple[tuple[Share, ...], ...]


# An unknown key may be a misspelt setting, which must not pass unnoticed.
class File(Struct, forbid_unknown_fields=True):
    format: str
    version: Count
    weighting: str
    decoder: str
    votes: str
    base: Index
    parsers: Annotated[list[Parser], Meta(min_length=1, max_length=MAX_PARSERS)]
    report: Report
    fingerprint: Agreement
    single_root: bool = True
    scorers: dict[str, Scorer] | None = None


def checked(content: dict[str, Any]) -> File:
    """Raises a `ValueError` that names the place of the first wrong value."""
    try:
        file = msgspec.convert(content, File)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise ValueError(f"{place[:-1][:100] or 'top level'}: {cause[:200]}") from None
    last = len(file.parsers) - 1
    watched, agreement = file.fingerprint["parsers"], file.fingerprint["agreement"]
    _require(
        any(parser.weight for parser in file.parsers),
        "parsers: all weights are 0; at least one must be positive",
    )
    _require(
        file.base <= last, f"base: expected a whole number from 0 to {last}, found {file.base}"
    )
    check_options(file.decoder, file.votes, "leftmost")
    _require(max(watched, default=0) <= last, f"fingerprint.parsers: expected 0 to {last}")
    _require(
        {len(agreement), *map(len, agreement)} == {len(watched)},
        f"fingerprint.agreement: expected {len(watched)} rows and columns",
    )
    if file.scorers is not None:
        _check_learned(file, file.scorers, content["scorers"])
    return file


def _check_learned(file: File, scorers: dict[str, Scorer], content: dict[str, Any]) -> None:
    known, names = built_in_scorers(), {parser.name for parser in file.parsers}
    _require(scorers.keys() == known.keys(), f"scorers: expected {', '.join(known)}")
    _require(file.decoder in DECODERS, f"decoder: expected {', '.join(DECODERS)}")
    _require(
        len(names) == len(file.parsers) <= MAX_COMBINED_PARSERS,
        f"parsers: expected up to {MAX_COMBINED_PARSERS} distinct names",
    )
    for task, scorer in scorers.items():
        _check_scorer(f"scorers.{task}", scorer, content[task], known[task], names)


def _check_scorer(
    place: str, scorer: Scorer, content: dict[str, Any], built_in: Scorer, parsers: set[str]
) -> None:
    """The built-in scorer has every feature that there is for its task."""
    # msgspec passes over the unknown keys of a dataclass.
    _require(content.keys() <= set(Scorer.__match_args__), f"{place}: unknown field")
    _require(scorer.follows in (None, *parsers), f"{place}.follows: expected a parser's name")
    for table in scorer.indicators.values():
        _check_range(f"{place}.indicators", list(table.values()))
    _check_network(place, scorer.network, built_in.network)
    if scorer.judge:
        _check_judge(f"{place}.judge", scorer.judge, len(scorer.network.hidden))
    if own := scorer.undisputed:
        _require(not own.undisputed, f"{place}.undisputed: unknown field")
        _check_scorer(f"{place}.undisputed", own, content["undisputed"], built_in, parsers)


def _check_network(place: str, network: Network, built_in: Network) -> None:
    n_inputs, n_units = len(network.features) + 1, len(network.hidden)
    tables = network.categories or {}
    _require(
        set(network.features) <= set(built_in.features)
        and tables.keys() <= (built_in.categories or {}).keys(),
        f"{place}: unknown feature",
    )
    _require(max(n_inputs, n_units) <= 1000, f"{place}: over 1,000 features or units")
    _require(
        set(map(len, network.hidden)) == {n_inputs}
        and len(network.output) == n_inputs + n_units
        and all(set(map(len, table)) == {n_units} for table in tables.values()),
        f"{place}: the numbers of weights do not fit {n_inputs - 1} features",
    )
    for values in network.hidden, network.output, *tables.values():
        _check_range(f"{place}.network", values)


def _check_judge(place: str, judge: Judge, n_units: int) -> None:
    _require(len(judge.hidden) <= 1000, f"{place}: over 1,000 units")
    _require(
        list(map(len, judge.measures)) == [n_units + 1] * MEASURES
        and set(map(len, judge.hidden)) == {n_units + COMPARISONS + 1}
        and len(judge.output) == len(judge.hidden),
        f"{place}: the numbers of weights do not fit {n_units} units",
    )
    for values in judge.measures, judge.hidden, judge.output:
        _check_range(place, values)


def _check_range(place: str, values: Any) -> None:
    _require((np.abs(values) <= 1e6).all(), f"{place}: expected -1e6 to 1e6")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
