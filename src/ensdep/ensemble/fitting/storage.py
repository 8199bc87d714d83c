"""The JSON file of a saved ensemble. Every version ever written must keep opening."""

import json
import os
import re
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ...corpus.formats.source import Source
from ...errors import InputError
from ...limits import MAX_COMBINED_PARSERS, MAX_MODEL_BYTES
from ..learned import DECODERS as LEARNED_DECODERS
from ..learned import Network, Scorer, built_in_scorers
from ..votes import check_options
from .order import Fingerprint
from .record import FitReport, Record

if TYPE_CHECKING:
    from . import schema

FORMAT = "ensdep-ensemble"
VERSION = 2


def to_dict(record: Record) -> dict[str, Any]:
    """In the lowest version that holds the record, which the most releases read."""
    report, fingerprint = record.report, record.fingerprint
    added: dict[str, Any] = {}
    if record.scorers or not record.single_root:
        added["single_root"] = record.single_root
    if record.scorers:
        added["scorers"] = {
            task: {**vars(scorer), "network": dict(vars(scorer.network))}
            for task, scorer in record.scorers.items()
        }
    return {
        "format": FORMAT,
        "version": VERSION if added else 1,
        "weighting": record.weighting,
        "decoder": record.decoder,
        "votes": record.votes,
        "base": record.base,
        "parsers": [
            {"name": name, "weight": weight}
            for name, weight in zip(record.names, record.weights, strict=True)
        ],
        "report": {
            **asdict(report),
            "candidates": [{"name": name, "score": score} for name, score in report.candidates],
        },
        "fingerprint": {
            "parsers": list(fingerprint.parsers),
            "words": fingerprint.words,
            "agreement": [list(row) for row in fingerprint.agreement],
        },
        **added,
    }


def dumps(record: Record) -> bytes:
    """Indented JSON, with each list of numbers on one line."""
    text = json.dumps(to_dict(record), indent=2, allow_nan=False, ensure_ascii=False)
    # No string can match: JSON escapes the line breaks inside strings.
    numbers = re.compile(r"\[\n[-+.,\de\s]+\]")
    text = numbers.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"
    # A file name that is not valid text holds lone surrogates, whose escapes JSON reads back.
    return text.encode("utf-8", "backslashreplace")


def load(path: str | os.PathLike[str]) -> Record:
    data = bytearray()
    with closing(Source(path)) as source:
        while len(data) <= MAX_MODEL_BYTES and (piece := source.read(1 << 20)):
            data += piece
    return loads(bytes(data), source.name)


def loads(data: bytes, name: str) -> Record:
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{name} is not a saved ensemble: it is over {MAX_MODEL_BYTES >> 20} MiB")
    try:
        content = json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: not a saved ensemble, or a damaged one: "
            f"expected JSON ({error.msg})"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a saved ensemble, or a damaged one: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'{name} is not a saved ensemble: expected "format": "{FORMAT}"')
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(
            f"{name} has format version {version}, which is newer than this ensdep reads "
            f"(up to {VERSION}); upgrade ensdep, or fit the ensemble again"
        )
    from . import schema  # msgspec is loaded only to read a file

    try:
        return _record(schema.checked(content))
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key[:40]!r} is given twice")
    return result


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _record(file: "schema.File") -> Record:
    """Checks what the types cannot: that the values fit one another."""
    names, weights = zip(*((each.name, each.weight) for each in file.parsers), strict=True)
    last, saved, report = len(names) - 1, file.fingerprint, file.report
    _require(any(weights), "parsers: all weights are 0; at least one must be positive")
    _require(
        file.base <= last, f"base: expected a whole number from 0 to {last}, found {file.base}"
    )
    check_options(file.decoder, file.votes, "leftmost")
    _require(max(saved.parsers, default=0) <= last, f"fingerprint.parsers: expected 0 to {last}")
    _require(
        {len(saved.agreement), *map(len, saved.agreement)} == {len(saved.parsers)},
        f"fingerprint.agreement: expected {len(saved.parsers)} rows and columns",
    )
    scores: dict[str, Any] = {field: getattr(report, field) for field in report.__struct_fields__}
    scores["candidates"] = tuple((each.name, each.score) for each in report.candidates)
    return Record(
        names,
        weights,
        file.weighting,
        file.decoder,
        file.votes,
        file.base,
        FitReport(**scores),
        Fingerprint(tuple(saved.parsers), saved.words, tuple(map(tuple, saved.agreement))),
        file.single_root,
        None if file.scorers is None else _scorers(file, file.scorers, names),
    )


def _scorers(
    file: "schema.File", saved: dict[str, "schema.Scorer"], names: tuple[str, ...]
) -> dict[str, Scorer]:
    known = built_in_scorers()
    _require(saved.keys() == known.keys(), f"scorers: expected {', '.join(known)}")
    _require(file.decoder in LEARNED_DECODERS, f"decoder: expected {', '.join(LEARNED_DECODERS)}")
    _require(
        len(set(names)) == len(names) <= MAX_COMBINED_PARSERS,
        f"parsers: expected up to {MAX_COMBINED_PARSERS} distinct names",
    )
    scorers = {}
    for task, scorer in saved.items():
        features, hidden, output = (
            scorer.network.features,
            scorer.network.hidden,
            scorer.network.output,
        )
        place, n_inputs = f"scorers.{task}", len(features) + 1
        _require(set(features) <= set(known[task].network.features), f"{place}: unknown feature")
        _require(
            set(map(len, hidden)) == {n_inputs} and len(output) == n_inputs + len(hidden),
            f"{place}: the numbers of weights do not fit {len(features)} features",
        )
        _require(scorer.follows in (None, *names), f"{place}.follows: expected a parser's name")
        scorers[task] = Scorer(Network(features, hidden, output), scorer.indicators, scorer.follows)
    return scorers
