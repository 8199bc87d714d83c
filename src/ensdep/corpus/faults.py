"""How the scanners report a bad line. The reader adds the file's name."""

from ..errors import InputError


class LineError(InputError):
    """A fault on one line of a file."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


def bad_head(line: int, word: int, value: str, n_words: int | None = None) -> LineError:
    """The error for a HEAD that names no word. ``n_words`` is given once it is known."""
    expected = "a word's number or 0" if n_words is None else f"0 to {n_words}"
    return LineError(
        line,
        f"word {word} has HEAD {value}, expected {expected}; "
        "--lenient (lenient=True) drops such heads",
    )


def too_many(line: int, limit: int, what: str) -> LineError:
    return LineError(line, f"more than {limit:,} {what}, which is the limit")
