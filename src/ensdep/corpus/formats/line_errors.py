"""How the scanners report a bad line. The reader adds the file's name."""

import re

from ...errors import InputError

LENIENT = "`lenient=True`"


class LineError(InputError):
    """A fault on one line of a file. ``remedy`` says what lenient reading does about it."""

    def __init__(self, line: int, cause: str, remedy: str | None = "skips the sentence") -> None:
        super().__init__(line, cause, remedy)
        self.line, self.cause, self.remedy = line, cause, remedy

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" + f"; {LENIENT} {self.remedy}" * bool(self.remedy)


class LimitError(LineError):
    """Input past a limit, which lenient reading refuses too."""

    def __init__(self, line: int, limit: int, what: str) -> None:
        super().__init__(line, f"more than {limit:,} {what}, which is the limit", None)


def bad_head(line: int, word: int, value: str, n_words: int | None = None) -> LineError:
    """The error for a HEAD that names no word. ``n_words`` is given once it is known."""
    expected = "a word's number or 0" if n_words is None else f"0 to {n_words}"
    return LineError(line, f"word {word} has HEAD {value}, expected {expected}", "drops such heads")


def bad_id(line: int, value: str) -> LineError:
    cause = f"expected an ID such as 3, 3-4 or 3.1, found {value}"
    if re.fullmatch(r"'(\d+[-. ]+[^\W\d]{3}\.?|[^\W\d]{3}[- ]\d+|\d+([-./])\d+\2\d+)'", value):
        cause += " (a spreadsheet makes a date of a range, unless the column is imported as text)"
    return LineError(line, cause)


def bad_byte(line: int, value: int) -> LineError:
    if not value:
        return LineError(line, "expected text, found a zero byte")
    cause = f"expected UTF-8, found the byte 0x{value:02x}; name the encoding with `encoding=`"
    return LineError(line, f"{cause}, as in latin-1", None)
