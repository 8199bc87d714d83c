"""The JSON file of a saved ensemble. Every version ever written must keep opening."""

import json
import os
import re
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from typing import Any

from ...corpus.formats.source import InputFile
from ...errors import InputError
from ...limits import MAX_MODEL_BYTES
from .order import Fingerprint
from .record import FitReport, Record

FORMAT = "ensdep-ensemble"
VERSION = 3
_SINCE_3 = "judge", "undisputed", "categories"


def to_dict(record: Record) -> dict[str, Any]:
    """In the lowest version that holds the record, which the most releases read."""
    report, fingerprint = record.report, record.fingerprint
    added: dict[str, Any] = {}
    scorers = record.scorers or {}
    if record.scorers or not record.single_root:
        added["single_root"] = record.single_root
    if record.scorers:
        added["scorers"] = {
            task: asdict(scorer, dict_factory=_without_unused) for task, scorer in scorers.items()
        }
    is_new = any(
        each.judge or each.undisputed or each.network.categories for each in scorers.values()
    )
    return {
        "format": FORMAT,
        "version": 3 if is_new else 2 if added else 1,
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


def _without_unused(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if value is not None or key not in _SINCE_3}


def dumps(record: Record) -> bytes:
    """Indented JSON, with each list of numbers on one line."""
    text = json.dumps(to_dict(record), indent=2, allow_nan=False, ensure_ascii=False)
    # No string can match: JSON escapes the line breaks inside strings.
    numbers = re.compile(r"\[\n[-+.,\de\s]+\]")
    text = numbers.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"
    # A file name that is not valid text holds lone surrogates, whose escapes JSON reads back.
    return text.encode("utf-8", "backslashreplace")


def load(path: str | os.PathLike[str]) -> Record:
    with closing(InputFile(path)) as source:
        return loads(source.read(MAX_MODEL_BYTES + 1), source.name)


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
        file = schema.checked(content)
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from None
    candidates = tuple((each["name"], each["score"]) for each in file.report["candidates"])
    report: dict[str, Any] = {**file.report, "candidates": candidates}
    return Record(
        tuple(parser.name for parser in file.parsers),
        tuple(parser.weight for parser in file.parsers),
        file.weighting,
        file.decoder,
        file.votes,
        file.base,
        FitReport(**report),
        Fingerprint(**file.fingerprint),
        file.single_root,
        file.scorers,
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key[:40]!r} is given twice")
    return result
