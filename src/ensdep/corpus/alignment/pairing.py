"""Finds which words of two corpora are the same word."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...limits import MAX_WORDS
from .._text import OverlapError, number_lines, pair_words
from ..arrays import Int32, Int64, Mask, piece_of, word_indices
from ..core import Corpus
from ..parts import Parts
from ..text import Text
from .cursor import Cursor, View
from .diff import locate, swapped
from .placement import Placement, Purpose


@dataclass(frozen=True)
class Named:
    """A corpus with what messages call it."""

    corpus: Corpus
    name: str


class Cover(NamedTuple):
    """Their sentences that cover a run of ours."""

    theirs: Parts
    name: str
    view: View
    starts: Int64
    """Where each of ours starts in their text, or -1."""
    respelled: Mask | None
    """Those that pair by position. None if the texts are the same throughout."""


class Follower:
    """Keeps another input in step with ours, which the caller moves on."""

    def __init__(self, ours: Cursor, theirs: Cursor, purpose: Purpose, *, lenient: bool) -> None:
        self._theirs = theirs
        self._placement = Placement([ours, theirs], purpose, lenient=lenient)
        self._position = 0  # in their first sentence, after what earlier runs have covered

    def cover(self, n_sentences: int) -> Cover:
        """Their sentences for our first ones. Those that are used up are dropped."""
        placement = self._placement
        while (size := int(placement.outline(0).breaks[n_sentences])) > placement.size:
            placement.step(size - placement.size)
        breaks, theirs = placement.outline(0).breaks[: n_sentences + 1], placement.outline(1)
        starts = locate(swapped(placement.runs[1]), breaks[:-1], breaks[1:])
        stops, respelled = np.where(starts < 0, 0, starts + np.diff(breaks)), np.zeros(0, bool)
        is_intact = np.array_equal(starts, np.append(self._position, stops)[:-1])
        if not is_intact:
            respelled = np.zeros(n_sentences, bool)
            for start, position, *_ in placement.twins[1]:
                if position < size:
                    ours = piece_of(breaks, position)
                    starts[ours], respelled[ours] = start, True
                    stops[ours] = theirs.breaks[theirs.sentence_at(start) + 1]
        stop = int(stops.max(initial=self._position))
        n_used_up = theirs.sentence_at(stop)
        self._position = stop - int(theirs.breaks[n_used_up])
        given = self._theirs.first(n_used_up + (self._position > 0))
        self._theirs.drop(n_used_up)
        placement.forget([size, stop - self._position], size)
        name = self._theirs.name
        return Cover(given, name, placement.view, starts, None if is_intact else respelled)

    def finish(self) -> None:
        """After our last sentence has been dropped: their text must end too."""
        placement = self._placement
        while not placement.has_ended:
            placement.step(1)
            n_placed = placement.outline(1).sentence_at(placement.done[1])
            placement.forget([0, int(placement.outline(1).breaks[n_placed])], 0)
            self._theirs.drop(n_placed)
        placement.finish()

    def warn(self) -> None:
        self._placement.warn()


def text_of(corpus: Corpus) -> Text | None:
    """The text to align by; None if words can only be paired by position."""
    return corpus.parts.text if corpus.parts.has_words else None


def pair(ours: Named, theirs: Named, *, by_sentence: bool, lenient: bool = False) -> Int64 | None:
    """Each of our words' partner among theirs, or -1. None if the two are segmented alike.

    ``by_sentence`` starts afresh at each of our sentences, so that the result is the same
    wherever a stream is cut. The official scorer does not. If either corpus was read leniently,
    or with ``lenient``, a difference in their texts costs only its sentence.
    """
    a, b = ours.corpus.parts, theirs.corpus.parts
    our_text, their_text = text_of(ours.corpus), text_of(theirs.corpus)
    if not (our_text and their_text):
        if a.offsets is b.offsets or np.array_equal(a.offsets, b.offsets):
            return None
    elif our_text.characters == their_text.characters:
        pieces = a.offsets if by_sentence else a.offsets[[0, -1]]
        return _by_characters(a, b, View.CHARACTERS, pieces, None, (ours.name, theirs.name))
    base = Cursor(iter([a]), ours.name)
    purpose: Purpose = "voting" if by_sentence else "scoring"
    follower = Follower(base, Cursor(iter([b]), theirs.name), purpose, lenient=lenient)
    cover = follower.cover(len(base))
    base.drop(len(base))
    follower.finish()
    follower.warn()
    partners = pair_cover(a, ours.name, cover)
    if partners is None and len(cover.theirs.lengths) < len(b.lengths):
        return np.arange(len(a.heads), dtype=np.int64)
    return partners


def pair_cover(ours: Parts, name: str, cover: Cover) -> Int64 | None:
    """As ``pair``, for a run of sentences and the sentences of theirs that cover it."""
    theirs, their_name, view, starts, respelled = cover
    names = name, their_name
    if respelled is None:
        if view is View.LENGTHS:
            return None
        is_level = not len(starts) or starts[0] == 0
        return _by_characters(ours, theirs, view, ours.offsets, None if is_level else starts, names)
    if not len(theirs.heads):
        return np.full(len(ours.heads), -1, np.int64)
    if view is View.LENGTHS:
        by_position, partners = starts >= 0, np.full(len(ours.heads), -1, np.int64)
    else:
        by_position, places = respelled, np.where(respelled, -1, starts)
        found = _by_characters(ours, theirs, view, ours.offsets, places, names)
        assert found is not None
        partners = found
    sentences = np.flatnonzero(by_position)
    others = np.searchsorted(view.breaks(theirs), starts[sentences], side="right") - 1
    # A sentence that is only white space starts where its neighbour does.
    is_like = np.append(theirs.lengths, -1)[others] == ours.lengths[sentences]
    words = word_indices(ours.offsets, sentences[is_like])
    partners[words] = word_indices(theirs.offsets, others[is_like])
    return partners


def _by_characters(
    ours: Parts,
    theirs: Parts,
    view: View,
    pieces: Int64,
    places: Int64 | None,
    names: tuple[str, str],
) -> Int64 | None:
    """Pair words, where each of our pieces is at its place in their text: by default its own."""
    assert ours.text and theirs.text
    a, b = view.tokens(ours), view.tokens(theirs)
    is_alike = (
        places is None
        and np.array_equal(ours.offsets, theirs.offsets)
        and np.array_equal(a.edges, b.edges)
    )
    if is_alike and _split_alike(ours.text, theirs.text):
        return None
    our_forms, their_forms = _form_codes(ours.text, theirs.text)
    try:
        return pair_words(
            (*a.spans, a.multiword, our_forms),
            (*b.spans, b.multiword, their_forms),
            pieces,
            places,
            theirs.offsets,
        )
    except OverlapError as error:
        raise InputError(
            f"{names[0]}, {ours.place(error.args[0])}: multiword tokens here and in {names[1]} "
            f"overlap for more than {MAX_WORDS:,} words, which is the limit"
        ) from None


def _split_alike(ours: Text, theirs: Text) -> bool:
    """Whether two texts with the same tokens also have the same words in multiword tokens."""
    if not (ours.has_multiword or theirs.has_multiword):
        return True
    return (
        np.array_equal(ours.multiword, theirs.multiword)
        and ours.forms.names == theirs.forms.names
        and np.array_equal(ours.forms.codes, theirs.forms.codes)
    )


def _form_codes(ours: Text, theirs: Text) -> tuple[Int32, Int32]:
    """Numbers that are equal where the official scorer finds two forms equal, accents aside."""
    if not (ours.has_multiword or theirs.has_multiword):
        # No form is looked at.
        return np.empty(len(ours.multiword), np.int32), np.empty(len(theirs.multiword), np.int32)
    # The scorer takes spaces out of a plain word, but not out of a multiword token's words.
    table = number_lines(b"".join((*ours.folded_forms, *theirs.folded_forms)))

    def codes(text: Text, start: int) -> tuple[Int32, int]:
        n_names, n_variants = len(text.forms.names), len(text.folded_forms)
        inside = n_names * text.multiword.astype(np.int64) if n_variants > 1 else 0
        return table[start:].take(text.forms.codes + inside), start + n_names * n_variants

    our_codes, start = codes(ours, 0)
    return our_codes, codes(theirs, start)[0]
