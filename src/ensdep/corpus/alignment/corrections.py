"""Gives each corrected sentence its span of the parsers' text, or none."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from ...errors import InputError, warn
from ..arrays import Int64, Mask, bounds
from ..core import Corpus
from ..tokens import Tokens
from .answers import add_up
from .choosing import Choice
from .pairing import text_of
from .search import NEXT_TEXT, Combine, Search, spellings_of
from .stretches import ParsedText, Placed, Stretch


class Corrections(NamedTuple):
    """The corrected sentences of one text, in its order."""

    placed: Placed
    ends: Int64
    """Gold without word forms does not show these itself."""

    @property
    def starts(self) -> Int64:
        return self.placed.positions

    def take(self, kept: Mask) -> "Corrections":
        return Corrections(self.placed.take(kept), self.ends[kept])

    def within(self, stretch: Stretch) -> Placed | None:
        kept = (self.starts >= stretch.start) & (self.ends <= stretch.start + stretch.size)
        return self.placed.take(kept).moved(-stretch.start) if kept.any() else None


def find_corrections(
    texts: Sequence[ParsedText],
    golds: Sequence[Corpus],
    combine: Combine | None = None,
) -> list[Corrections]:
    """One entry for each text. Of two that overlap the later wins, or if partial, adds its cells.

    They may have the `sent_id`s of the result, which `combine` gives. Without word
    forms on both sides, gold must be the whole of the texts.
    """
    for text in texts:
        text.hold_pipes()
    golds = [gold for gold in golds if len(gold.heads)] or golds[:1]
    name = (golds[0].name or "gold") + " or the other corrections" * (len(golds) > 1)
    if not len(golds[0].heads):
        raise InputError(f"{name} has no words; expected corrected sentences of the parsers' text")
    search = Search(Corpus.concatenate(golds), texts)
    if not (search.has_text and text_of(search.gold)):
        return _by_position(search.gold, texts)
    choice = Choice(search, golds, combine)
    starts = choice.starts
    if (starts < 0).all():
        raise InputError(
            f"no sentence of {name} occurs in the parsers' text; expected corrected sentences of "
            "that text, with the same characters"
        )
    gold = _as_spelled(search.gold, choice.spellings)
    ends = Placed(gold, starts).ends
    gold, is_added = add_up(gold, starts, ends, texts[0].single_root)
    is_kept = _latest(starts, ends)
    _warn_of(gold, starts < 0, "are not in the parsers' text, or too short to be placed in it,")
    _warn_of(gold, (starts >= 0) & ~is_kept & ~is_added, "are replaced by a later correction")
    kept = np.flatnonzero(is_kept)[np.argsort(starts[is_kept])]
    result = []
    for own in np.split(kept, np.searchsorted(starts[kept] // NEXT_TEXT, range(1, len(texts)))):
        placed = Placed(gold.take(own), starts[own] % NEXT_TEXT)
        result.append(Corrections(placed, ends[own] % NEXT_TEXT))
    return result


def _warn_of(gold: Corpus, is_unused: Mask, cause: str) -> None:
    if len(unused := np.flatnonzero(is_unused)):
        warn(
            f"{len(unused):,} of the {len(gold):,} sentences of {gold.name or 'the corrections'} "
            f"{cause} and go unused, the first at {gold.parts.place(int(gold.offsets[unused[0]]))}"
        )


def _latest(starts: Int64, ends: Int64) -> Mask:
    """The spans that no later one that is kept overlaps."""
    is_kept = starts >= 0
    order = np.flatnonzero(is_kept)[np.argsort(starts[is_kept], kind="stable")]
    is_clear = starts[order[1:]] >= np.maximum.accumulate(ends[order])[:-1]
    groups = np.split(order, np.flatnonzero(is_clear) + 1) if not is_clear.all() else []
    for group in groups:
        for sentence in np.sort(group)[::-1] if len(group) > 1 else ():
            overlaps = (starts[group] < ends[sentence]) & (starts[sentence] < ends[group])
            is_kept[group[overlaps & (group < sentence) & is_kept[sentence]]] = False
    return is_kept


def _as_spelled(gold: Corpus, spellings: dict[int, bytes]) -> Corpus:
    """Gold whose words stand on the parsers' characters. Its lines keep the mended forms."""
    text = gold.parts.text
    assert text
    if not spellings:
        return gold
    spelled, widths = spellings_of(gold, range(len(gold))), np.diff(text.edges)
    for sentence, other in spellings.items():
        words = slice(*gold.offsets[sentence : sentence + 2])
        ours, theirs = spelled[sentence].decode(), other.decode()
        own, others = (bounds(np.array([len(c.encode()) for c in s])) for s in (ours, theirs))
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        points = [(0, 0), *((i + n, j + n) for i, j, size in blocks for n in (0, size))]
        letters = np.searchsorted(own, bounds(widths[words]))
        edges = (
            np.interp(letters, [i for i, _ in points], [j for _, j in points])
            .round()
            .astype(np.int64)
        )
        edges[letters == 0], edges[letters == len(ours)] = 0, len(theirs)
        # A word that the annotator has added takes a byte from its neighbours.
        least = bounds(widths[words].clip(0, 1))
        spare = np.maximum.accumulate(others[edges] - least).clip(0, max(len(other) - least[-1], 0))
        spelled[sentence], widths[words] = other, np.diff(np.minimum(spare + least, len(other)))
    tokens = Tokens(b"".join(spelled), bounds(widths), text.multiword)
    return Corpus(replace(gold.parts, text=replace(text, tokens=tokens)))


def _by_position(gold: Corpus, texts: Sequence[ParsedText]) -> list[Corrections]:
    name, found, lengths = gold.name or "gold", [], []
    for text in texts:
        spans = []
        for stretch in text.stretches(warns=False):
            first = max(stretch.parses, key=lambda parse: len(parse.corpus.heads))
            if stretch.characters and not all(
                np.array_equal(first.corpus.offsets, each.corpus.offsets) for each in stretch.parses
            ):
                raise InputError(
                    f"{name} has no word forms, so the parsers must segment their text alike"
                )
            lengths.append(first.corpus.lengths)
            spans.append(np.stack([first.positions, first.ends]) + stretch.start)
        found.append(np.hstack(spans))
    if not np.array_equal(theirs := np.concatenate(lengths), gold.lengths):
        raise InputError(
            f"{name} has {len(gold):,} sentences and {len(gold.heads):,} words, and the parses "
            f"{len(theirs):,} and {theirs.sum():,}; without word forms on both sides, gold must "
            "have the parsers' sentences, all of them and of the same lengths"
        )
    result, n_before = [], 0
    for starts, ends in found:
        own = np.flatnonzero(starts < ends)
        result.append(Corrections(Placed(gold.take(own + n_before), starts[own]), ends[own]))
        n_before += len(starts)
    return result
