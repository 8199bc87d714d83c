"""Finds which words of two corpora are the same word."""

from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...limits import MAX_WORDS
from .._text import OverlapError, number_lines, pair_words
from ..arrays import Int32, Int64, word_indices
from ..core import Corpus
from ..parts import Parts
from ..text import Text
from .cursor import Cursor, View
from .following import Cover, Follower


@dataclass(frozen=True)
class Named:
    """A corpus with what messages call it."""

    corpus: Corpus
    name: str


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
    lenient = lenient or a.is_lenient or b.is_lenient
    follower = Follower(base, Cursor(iter([b]), theirs.name), lenient=lenient)
    cover = follower.cover(len(base))
    base.drop(len(base))
    follower.finish()
    partners = pair_cover(a, ours.name, cover)
    if partners is None and len(cover.theirs.lengths) < len(b.lengths):
        return np.arange(len(a.heads), dtype=np.int64)
    return partners


def pair_cover(ours: Parts, name: str, cover: Cover) -> Int64 | None:
    """As ``pair``, for a run of sentences and the sentences of theirs that cover it."""
    theirs, view, (starts, _, respelled) = cover.theirs, cover.view, cover.placement
    names = name, cover.name
    if respelled is None:
        if view is View.LENGTHS:
            return None
        is_level = not len(starts) or starts[0] == 0
        return _by_characters(ours, theirs, view, ours.offsets, None if is_level else starts, names)
    if view is View.LENGTHS:
        by_position, partners = starts >= 0, np.full(len(ours.heads), -1, np.int64)
    else:
        by_position, places = respelled, np.where(respelled, -1, starts)
        found = _by_characters(ours, theirs, view, ours.offsets, places, names)
        assert found is not None
        partners = found
    sentences = np.flatnonzero(by_position)
    others = np.searchsorted(view.outline(theirs).breaks, starts[sentences], side="right") - 1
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
