"""What the letters of forms and lemmas say, in any script and with no word list."""

import unicodedata
from functools import cache

import numpy as np

from ..._cached import cached_property
from ...corpus.arrays import Int32, Int64
from ._model import number
from .lines import Strings

# Saved models index their weights by these kinds of a form's first character. 0 is no form.
_COMMA, _STOP, _COLON, _OPENING, _CLOSING, _DASH, _QUOTE, _SYMBOL = range(1, 9)
DIGIT, CAPITAL, LOWER_CASE, _CASELESS = range(9, 13)
_MARKS = {
    **dict.fromkeys(",،，、", _COMMA),
    **dict.fromkeys(".。۔।!?؟！？…", _STOP),
    **dict.fromkeys(":;：；·؛", _COLON),
    **dict.fromkeys("\"'`", _QUOTE),
    "\n": 0,
}
_CATEGORIES = {"Ps": _OPENING, "Pi": _OPENING, "Pe": _CLOSING, "Pf": _CLOSING, "Pd": _DASH}


class Spelling:
    """A vocabulary as code points in lower case. The last entry, which -1 finds, is empty."""

    def __init__(self, names: Strings) -> None:
        self._text = names.data.decode() + "\n"
        self.letters, self.bounds = _points(self._text.lower())

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def kinds(self) -> Int32:
        letters, bounds = _points(self._text)
        firsts = letters[bounds[:-1]]
        table = np.zeros(firsts.max() + 1, np.int32)
        table[firsts] = 1
        used = np.flatnonzero(table)
        table[used] = list(map(_kind, used.tolist()))
        return table[firsts]

    @cached_property
    def endings(self) -> Int32:
        """A number for each word's last two letters."""
        starts, stops = self.bounds[:-1], self.bounds[1:]
        last = (self.letters[np.maximum(stops - back, starts)] for back in (2, 3))
        return number(*last).astype(np.int32)


def _points(lines: str) -> tuple[Int32, Int64]:
    """The code points, and where each line starts and the last ends."""
    letters = np.frombuffer(lines.encode("utf-32-le"), "<i4")
    return letters, np.append(np.int64(0), np.flatnonzero(letters == ord("\n")) + 1)


@cache
def _kind(point: int) -> int:
    character = chr(point)
    category = unicodedata.category(character)
    if category[0] in "PSC":
        return _MARKS.get(character, _CATEGORIES.get(category, _SYMBOL))
    if character.isupper() or character.islower():
        return CAPITAL if character.isupper() else LOWER_CASE
    return DIGIT if category[0] == "N" else _CASELESS
