"""Pairs sentences by position where one input spells them otherwise, in as many words."""

from collections.abc import Iterator
from typing import NamedTuple

from ..parts import Parts
from .cursor import Outline
from .diff import Window

_REACH = 8  # sentences


class Twin(NamedTuple):
    start: int
    position: int
    """Where the other sentence starts in the text."""
    forms: list[str]
    """The other's. Empty if it has a multiword token."""
    n_equal_bytes: int


class Span(NamedTuple):
    """Some of the characters that a cursor holds."""

    held: Parts
    outline: Outline
    start: int
    stop: int

    @property
    def text(self) -> bytes:
        return self.outline.characters[self.start : self.stop]

    @property
    def sentences(self) -> range:
        """Those that lie wholly within it."""
        first = int(self.outline.breaks.searchsorted(self.start))
        return range(first, self.outline.sentence_at(self.stop))

    def window(self, sentence: int) -> Window:
        return self.outline.window(*self.outline.breaks[sentence : sentence + 2]).in_lower_case()


def twins(ours: Span, theirs: Span, position: int, *, by_lengths: bool) -> Iterator[Twin]:
    """Two sentences pair if half their tokens are equal. `theirs` starts at `position` in the text.

    With `by_lengths`, it is enough that all the sentences have the same lengths in turn.
    """
    lengths, others = (each.held.lengths[each.sentences].tolist() for each in (ours, theirs))
    text, later = theirs.held.text, theirs.sentences
    assert text
    for i, n_words in zip(ours.sentences, lengths, strict=True):
        for j in (j for j in later[:_REACH] if theirs.held.lengths[j] == n_words):
            n_equal = ours.window(i).n_equal_bytes(theirs.window(j))
            if n_equal or (by_lengths and lengths == others):
                is_plain = not text.multiword[theirs.held.offsets[j] :][:n_words].any()
                forms = text.sentence_forms(j, n_words) if is_plain else []
                there = int(theirs.outline.breaks[j]) - theirs.start + position
                yield Twin(int(ours.outline.breaks[i]), there, forms, n_equal)
                later = range(j + 1, later.stop)
                break
