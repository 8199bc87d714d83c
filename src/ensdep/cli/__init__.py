"""The command line: finds the command, runs it, and turns its failures into exit codes."""

import argparse
import errno
import gc
import importlib
import os
import re
import signal
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from .._version import __version__
from ..errors import InputError, InputWarning
from ..limits import MAX_PARSERS
from .output import note
from .parser import Parser
from .signals import Signalled, stopping_on_signals

__all__ = ["main"]

FAILED = 1
BAD_INPUT = 2
SIGNALLED = 128  # plus the signal's number, as shells report it
_SIGPIPE = 13

_COMMANDS = (
    *("combine", "review", "aggregate", "evaluate", "compare", "select", "fit", "analyze"),
    *("bench", "info"),
)
_KEYWORD = re.compile(r'`([a-z_]+)=(?:True|(False)|"([\w-]+)")?`')
_OPPOSITES = {"check": "--no-order-check", "single_root": "--multiple-roots"}
_MAX_WARNINGS = 10  # of one kind: a folder may have the same fault in every file


def main(argv: Sequence[str] | None = None) -> int:
    """Run ``ensdep`` with these arguments, and return its exit code."""
    if sys.stdout is None:  # closed by the caller, or under pythonw
        sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    _allow_many_files()
    try:
        with stopping_on_signals(), _warnings_on_stderr():
            _run(list(sys.argv[1:] if argv is None else argv), owns_process=argv is None)
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else FAILED
    except InputError as error:
        note(f"ensdep: error: {_with_options(error)}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return SIGNALLED + signal.SIGINT
    except Signalled as stop:
        return SIGNALLED + int(stop.args[0])
    except MemoryError:
        note("ensdep: error: out of memory")
        return FAILED
    except OSError as error:
        _discard_output()
        if _is_closed_pipe(error):
            return SIGNALLED + _SIGPIPE
        place = f"{error.filename}: " if error.filename else ""
        note(f"ensdep: error: {place}{error.strerror or error}")
        return FAILED
    return 0


def _run(argv: list[str], *, owns_process: bool) -> None:
    if owns_process:  # no collection need visit what is imported, either now or later
        gc.disable()
    parser = Parser(
        prog="ensdep",
        description="One better dependency parse from several parsers.",
        epilog="`ensdep COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"ensdep {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if argv[:1] == ["--version"]:  # which needs no command's module
        parser.parse_args(argv)
    chosen = argv[0] if argv and argv[0] in _COMMANDS else None
    for name in [chosen] if chosen else _COMMANDS:
        module = importlib.import_module(f"{__name__}.commands.{name}")
        description = module.__doc__ or ""
        command = choices.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        if chosen:
            if owns_process:
                gc.freeze()
                gc.enable()
            # Files may come before, between and after options. That parser loses `--`.
            parse = command.parse_args if "--" in argv else command.parse_intermixed_args
            module.run(parse(argv[1:]))
            return
    parser.parse_args(argv or ["--help"])
    parser.error("the command comes first")


def _with_options(message: object) -> str:
    """The library names its keywords. Here `lenient=True` is --lenient."""

    def option(found: re.Match[str]) -> str:
        keyword, is_false, value = found.groups("")
        if is_false:
            return _OPPOSITES.get(keyword, found[0])
        return f"--{keyword.replace('_', '-')} {value}".strip()

    return _KEYWORD.sub(option, str(message))


@contextmanager
def _warnings_on_stderr() -> Iterator[None]:
    """Show each warning once, as a plain line, and only count the later ones of a kind."""
    seen: set[str] = set()
    kinds: Counter[str] = Counter()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            # Without its paths and numbers, a message is its kind.
            kind = " ".join(word for word in str(message).split() if word.isalpha())
            kinds[kind] += 1
            if kinds[kind] <= _MAX_WARNINGS:
                note(f"ensdep: warning: {_with_options(message)}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show
        yield
    if n_hidden := sum(max(count - _MAX_WARNINGS, 0) for count in kinds.values()):
        note(f"ensdep: warning: and {n_hidden:,} more like those above")


def _allow_many_files() -> None:
    """Streaming keeps every parser's file open, and the usual soft limit is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_PARSERS + 64 if hard < 0 else min(MAX_PARSERS + 64, hard)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def _discard_output() -> None:
    """If standard output is broken, keep Python from failing to flush it again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError, ValueError), open(os.devnull, "wb") as null:
            os.dup2(null.fileno(), sys.stdout.fileno())
