"""Finds the parses in a folder, so that several folders can be matched file by file."""

import os
import re
from collections.abc import Iterable
from typing import NoReturn

from ..errors import InputError
from .formats.source import identity

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
# What systems and editors leave behind, and what is usually published beside a treebank.
_NOT_A_PARSE = re.compile(
    r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|.*~|(README|LICENSE)(\.\w+)?|.*\.(md|log|json|xml)",
    flags=re.IGNORECASE | re.DOTALL,
)


def is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)


def files_in(folder: str) -> dict[str, str]:
    """The path of each parse under a folder, by its relative path less any ``.gz`` and the like."""
    found: dict[str, str] = {}
    visited = set()
    for parent, children, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        if (key := identity(parent)) is not None and key in visited:
            children.clear()
            continue
        visited.add(key)
        children[:] = sorted(name for name in children if not name.startswith((".", "__MACOSX")))
        below = os.path.relpath(parent, folder)
        for name in names:
            if not _NOT_A_PARSE.fullmatch(name):
                path = os.path.join(parent, name)
                relative = os.path.normpath(os.path.join(below, _COMPRESSED.sub("", name)))
                if (other := found.setdefault(relative.replace(os.sep, "/"), path)) != path:
                    raise InputError(f"{other} and {path} differ only in compression; keep one")
    if not found:
        raise InputError(f"the folder {folder} has no parses in it")
    return dict(sorted(found.items()))


def matched(folders: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each folder's files, by names under which ``t.conll`` in one is ``t.conllu`` in another."""
    listings = {folder: files_in(folder) for folder in folders}
    owners: dict[str, list[tuple[str, str]]] = {}
    for folder, files in listings.items():
        for name in files:
            owners.setdefault(os.path.splitext(name)[0], []).append((name, folder))
    for found in owners.values():
        if len({folder for _, folder in found}) == len(found):
            for name, folder in found:
                listings[folder][max(found)[0]] = listings[folder].pop(name)
    return listings


def _unreadable(error: OSError) -> NoReturn:
    raise InputError(f"cannot read {error.filename}: {error.strerror}")
