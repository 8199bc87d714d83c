"""The argument parser: it loses no value, and expands patterns where the shell has not."""

import argparse
import glob
import os
from typing import Any, NoReturn

from .output import printable

_INPUTS = ("FILE", "GOLD", "MODEL")
"""The metavars of arguments that name something to read."""


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(allow_abbrev=False, **keywords)
        for name, action in (None, _Store), ("append", _Collect), ("extend", _Collect):
            self.register("action", name, action)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _Store(argparse.Action):
    """An option that takes several values adds them up. Another may be given only one."""

    collects = False
    given: tuple[Any, ...] = ()

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        values = values if isinstance(values, list) else [values]
        if (self.metavar or self.dest.upper()) in _INPUTS and self.dest != "output":
            values = [path for pattern in values for path in self._matches(pattern)]
        self.given += tuple(values)
        if self.collects or self.nargs not in (None, "?"):
            setattr(namespace, self.dest, list(self.given))
            return
        first, *others = dict.fromkeys(self.given)
        if others:
            raise argparse.ArgumentError(self, f"expected one value, found {first} and {others[0]}")
        setattr(namespace, self.dest, first)

    def _matches(self, pattern: str) -> list[str]:
        """The shells of Windows leave ``parser_*.conllu`` to the program."""
        if os.path.lexists(pattern) or "\0" in pattern:
            return [pattern]
        paths = sorted(glob.glob(pattern))
        if not paths and ("*" in pattern or "?" in pattern):
            raise argparse.ArgumentError(self, f"no file matches {pattern}")
        return paths or [pattern]


class _Collect(_Store):
    collects = True


def add_report(parser: argparse.ArgumentParser, *, json: str = "scores as fractions") -> None:
    """The options that every command has."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--json", action="store_true", help=f"report in JSON, {json}")
    group.add_argument("--csv", action="store_true", help="print the tables as CSV")
