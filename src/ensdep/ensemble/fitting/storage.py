"""The JSON file of a saved ensemble. Every version ever written must keep opening."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Any, NoReturn

from ...corpus.source import Source
from ...errors import InputError
from ...limits import MAX_MODEL_BYTES, MAX_PARSERS
from ..checks import DECODERS, VOTES
from ..voting import check_options
from .order import MAX_WATCHED, Fingerprint
from .record import FitReport, Record

FORMAT = "ensdep-ensemble"
VERSION = 1

_MAX_COUNT = 2**63


def to_dict(record: Record) -> dict[str, Any]:
    report, fingerprint = record.report, record._fingerprint
    return {
        "format": FORMAT,
        "version": VERSION,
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
    }


def dumps(record: Record) -> str:
    """Indented JSON, with each list of numbers on one line."""
    text = json.dumps(to_dict(record), indent=2, allow_nan=False)
    # No string can match: JSON escapes the line breaks inside strings.
    numbers = re.compile(r"\[\n[-+.,\de\s]+\]")
    return numbers.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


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
    root = _Node(content, name, "")
    if (version := root["version"].whole(1, _MAX_COUNT)) > VERSION:
        raise InputError(
            f"{name} has format version {version}, which is newer than this ensdep reads "
            f"(up to {VERSION}); upgrade ensdep, or fit the ensemble again"
        )
    return _version_1(root)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key[:40]!r} is given twice")
    return result


class _Node:
    """A JSON value that knows its place, for reading with checks."""

    def __init__(self, value: object, file: str, place: str) -> None:
        self._value, self._file, self._place = value, file, place

    def fail(self, expected: str) -> NoReturn:
        value = self._value
        if isinstance(value, (list, dict)):
            found = f"a list of {len(value)}" if isinstance(value, list) else "an object"
        else:
            found = "nothing" if value is None else json.dumps(value)[:40]
        self.refuse(f"expected {expected}, found {found}")

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self._file} is damaged: {self._place or 'top level'}: {cause}")

    def __getitem__(self, key: str) -> "_Node":
        if not isinstance(self._value, dict):
            self.fail("an object")
        return _Node(self._value.get(key), self._file, f"{self._place}.{key}".lstrip("."))

    def having_only(self, *keys: str) -> "_Node":
        """An unknown key may be a misspelt setting, which must not pass unnoticed."""
        if isinstance(self._value, dict) and (unknown := sorted(self._value.keys() - set(keys))):
            self.refuse(f"unknown key {unknown[0][:40]!r}; expected only {', '.join(keys)}")
        return self

    def items(self, fewest: int, most: int) -> list["_Node"]:
        if not isinstance(self._value, list) or not fewest <= len(self._value) <= most:
            self.fail(f"a list of {most}" if fewest == most else f"a list of {fewest} to {most}")
        return [_Node(v, self._file, f"{self._place}[{i}]") for i, v in enumerate(self._value)]

    def text(self, choices: Sequence[str] = ()) -> str:
        if not isinstance(self._value, str) or (choices and self._value not in choices):
            self.fail(f"one of {', '.join(choices)}" if choices else "text")
        return self._value

    def whole(self, lowest: int, highest: int) -> int:
        if type(self._value) is not int or not lowest <= self._value <= highest:
            limit = "" if highest == _MAX_COUNT else f" to {highest}"
            self.fail(f"a whole number from {lowest}{limit}")
        return self._value

    def number(self, highest: float = 1) -> float:
        value = self._value
        if isinstance(value, bool) or not (
            isinstance(value, (int, float)) and 0 <= value <= highest
        ):
            self.fail(f"a number from 0 to {highest:g}")
        return float(value)


def _version_1(root: _Node) -> Record:
    root.having_only(
        *("format", "version", "weighting", "decoder", "votes", "base"),
        *("parsers", "report", "fingerprint"),
    )
    parsers = [node.having_only("name", "weight") for node in root["parsers"].items(1, MAX_PARSERS)]
    weights = tuple(parser["weight"].number(1e100) for parser in parsers)
    if not any(weights):
        root["parsers"].refuse("all weights are 0; at least one must be positive")
    decoder, votes = root["decoder"].text(DECODERS), root["votes"].text(VOTES)
    try:
        check_options(decoder, votes, "leftmost")
    except InputError as error:
        root["votes"].refuse(str(error))
    return Record(
        names=tuple(parser["name"].text() for parser in parsers),
        weights=weights,
        weighting=root["weighting"].text(),
        decoder=decoder,
        votes=votes,
        base=root["base"].whole(0, len(parsers) - 1),
        report=_report(root["report"]),
        _fingerprint=_fingerprint(root["fingerprint"], len(parsers)),
    )


def _report(node: _Node) -> FitReport:
    return FitReport(
        metric=node["metric"].text(("las", "uas")),
        score=node["score"].number(),
        best_single=node["best_single"].text(),
        best_single_score=node["best_single_score"].number(),
        sentences=node["sentences"].whole(1, _MAX_COUNT),
        words=node["words"].whole(1, _MAX_COUNT),
        folds=node["folds"].whole(1, _MAX_COUNT),
        candidates=tuple(
            (each["name"].text(), each["score"].number())
            for each in node["candidates"].items(0, 1000)
        ),
        ensdep=node["ensdep"].text(),
    )


def _fingerprint(node: _Node, n_parsers: int) -> Fingerprint:
    parsers = tuple(each.whole(0, n_parsers - 1) for each in node["parsers"].items(0, MAX_WATCHED))
    rows = node["agreement"].items(len(parsers), len(parsers))
    return Fingerprint(
        parsers,
        node["words"].whole(1, _MAX_COUNT),
        tuple(tuple(each.number() for each in row.items(len(rows), len(rows))) for row in rows),
    )
