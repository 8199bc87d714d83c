"""Follows the base through another input: which of its sentences cover a run of the base's."""

import unicodedata
from typing import NamedTuple

import numpy as np

from ..arrays import Int64, Mask
from ..parts import Parts
from .cursor import Cursor, View
from .damage import mismatch, strict_error
from .recovery import Recovery


class Placement(NamedTuple):
    """Where each of a run of our sentences lies in their text."""

    starts: Int64
    """-1 for one that is lost."""
    stops: Int64
    """For one that is lost, where the last before it stops."""
    respelled: Mask | None
    """Those that pair by position. None if the texts are the same throughout."""


class Cover(NamedTuple):
    """Their sentences that cover a run of ours."""

    theirs: Parts
    name: str
    view: View
    placement: Placement


class Follower:
    def __init__(self, ours: Cursor, theirs: Cursor, *, lenient: bool) -> None:
        self._ours, self.theirs = ours, theirs
        self.view = View.DECOMPOSED if lenient else View.CHARACTERS
        if not (ours.has_text and theirs.has_text):
            self.view = View.LENGTHS
        self._recovery = Recovery(ours, theirs, self.view) if lenient else None
        self.position = 0
        """The characters of their first sentence that earlier runs have covered."""

    def locate(self, n_sentences: int) -> Placement:
        """Place the first sentences that our cursor holds. Their cursor reads on to hold them."""
        if recovery := self._recovery:
            recovery.advance(n_sentences)
            starts = np.array(recovery.starts[:n_sentences], np.int64)
            stops = np.array(recovery.stops[:n_sentences], np.int64)
            respelled = np.array(recovery.respelled[:n_sentences], bool)
            is_intact = np.array_equal(starts, np.append(self.position, stops)[:-1])
            return Placement(
                starts, stops, None if is_intact and not respelled.any() else respelled
            )
        ours = self._ours.outline(self.view)
        breaks = ours.breaks[: n_sentences + 1] + self.position
        theirs = self.theirs.outline(self.view, int(breaks[-1]))
        wanted = memoryview(ours.characters)[: ours.breaks[n_sentences]]
        if theirs.characters.startswith(wanted, self.position):
            return Placement(breaks[:-1], breaks[1:], None)
        if self.view is not View.CHARACTERS:
            raise self._error()
        covered = theirs.characters[: self.position].decode()
        self.position = len(unicodedata.normalize("NFD", covered).encode())
        self.view = View.DECOMPOSED
        return self.locate(n_sentences)

    def cover(self, n_sentences: int) -> Cover:
        """Their sentences for our first ones. Those that are used up are dropped."""
        placement = self.locate(n_sentences)
        stop = int(placement.stops[-1]) if n_sentences else self.position
        theirs = self.theirs.outline(self.view)
        n_given = theirs.sentence_at(stop) + (not theirs.is_break(stop))
        given = self.theirs.first(n_given)
        self.forget(n_sentences, stop)
        return Cover(given, self.theirs.name, self.view, placement)

    def forget(self, n_sentences: int, position: int) -> None:
        """Go on after so many of our sentences, and from this place in their text."""
        theirs = self.theirs.outline(self.view)
        n_used_up = theirs.sentence_at(position)
        n_characters = int(theirs.breaks[n_used_up])
        self.theirs.drop(n_used_up)
        self.position = position - n_characters
        if self._recovery:
            self._recovery.forget(n_sentences, n_characters)

    @property
    def has_more(self) -> bool:
        return len(self.theirs.outline(self.view, self.position + 1).characters) > self.position

    def finish(self, *, counts_rest: bool = True) -> None:
        """After our last sentence has been dropped: their text must end too."""
        if self._recovery:
            self._recovery.finish(counts_rest=counts_rest)
            self._recovery.damage.warn()
        elif self.has_more:
            raise self._error()

    def _error(self) -> Exception:
        return strict_error(mismatch(self._ours, self.theirs, self.view, 0, self.position))
