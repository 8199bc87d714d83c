"""What the scripts that use the parsers share: options, error messages and Markdown tables."""

from __future__ import annotations

import argparse
import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import ensdep
from ensdep.cli.output import note, printable

from .pool import Pool, default_cache
from .treebank import HOW_TO_GET, SetupError, Treebank


def in_data(*parts: str) -> Path | None:
    """A place under ENSDEP_DATA, if that is set."""
    data = os.environ.get("ENSDEP_DATA")
    return Path(data, *parts) if data else None


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--treebank",
        type=Path,
        metavar="DIR",
        help="a UD treebank (default: $ENSDEP_DATA/treebanks/Afrikaans-AfriBooms)",
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help=f"where models are kept ({default_cache()})"
    )
    return parser


def open_pool(treebank: Path | None = None, cache: Path | None = None) -> Pool:
    """The parsers of a treebank folder, by default the Afrikaans one under ENSDEP_DATA."""
    treebank = treebank or in_data("treebanks", "Afrikaans-AfriBooms")
    if treebank is None:
        raise SetupError(f"no treebank: with --treebank, {HOW_TO_GET}")
    return Pool(Treebank(treebank), cache)


def run(main: Callable[[], None]) -> NoReturn:
    """Run a script. Each warning is said once; an error takes one line and exits with 2."""
    note_once = functools.cache(note)
    warnings.showwarning = lambda message, *_: note_once(f"warning: {message}")
    try:
        main()
    except (SetupError, ensdep.InputError, OSError) as error:
        note(f"error: {error}")
        sys.exit(2)
    sys.exit(0)


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]], *, n_left: int = 1) -> str:
    """A table whose first `n_left` columns are aligned left, and the others right."""
    rule = ["---" if column < n_left else "---:" for column in range(len(header))]
    return "".join(
        "| " + " | ".join(printable(str(cell)).replace("|", r"\|") for cell in row) + " |\n"
        for row in (header, rule, *rows)
    )
