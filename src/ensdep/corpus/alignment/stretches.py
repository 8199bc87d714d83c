"""One text with several parses of it, in the stretches that are annotated together.

A learned ensemble draws evidence from the text around a word: who copies whom, and what is usual.
The cuts depend on the text alone, so memory is bounded and the size of a read changes nothing.
"""

from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Int64
from ..inputs import Parse, Parses, listed
from ..reading import Reader, can_be_reread, is_file
from .cutting import Cutter
from .opening import open_parses
from .spans import Placed as Placed
from .spans import Stretch as Stretch
from .spans import around as around

# Each is about 60,000 words of English. The last stretch may be half as long again.
STRETCH_BYTES = 1 << 18
STRETCH_WORDS = 1 << 16

_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class ParsedText:
    """Each parser's parse of one text. That is the base's, or else the one that they share."""

    parses: Parses
    reader: Reader = field(default_factory=Reader)
    base: int | Parse | None = None
    single_root: bool = True
    name: str = ""
    """Its path within folders."""

    def hold_pipes(self) -> None:
        """So that the text can be gone through again."""
        for each in listed(self.parses)[0]:
            if is_file(each) and not can_be_reread(each):
                self.reader.read(each)
        if is_file(self.base) and not can_be_reread(self.base):
            self.reader.read_words(self.base)

    def stretches(
        self, starts: Int64 = _NONE, ends: Int64 = _NONE, *, warns: bool = True, threads: int = 1
    ) -> Generator[Stretch, None, None]:
        """None ends within a span from `starts` to `ends`. An empty text has one empty stretch."""
        reader = self.reader
        with open_parses(
            self.parses, reader, self.base, self.single_root, threads, needs_base=False
        ) as inputs:
            cursors = [inputs.cursors[key] for key in inputs.keys]
            cutter = Cutter(
                cursors, inputs.base, reader.lenient, starts, ends, (STRETCH_BYTES, STRETCH_WORDS)
            )
            while not cutter.is_done:
                yield cutter.next_stretch()
        if warns:
            cutter.warn()
            inputs.ill_formed.warn()
