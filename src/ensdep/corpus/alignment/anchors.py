"""Finds sentences that two stretches of text share, for alignment to go on from after damage.

This is the first step of a patience diff (Bram Cohen's): take the sentences that each side has
exactly once, and keep the longest run of them that is in the same order on both.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from .cursor import Outline

# Sentence lengths alone say little, so without word forms several sentences make a key.
_SENTENCES_IN_A_KEY = 6
_N_PROBES, _ENOUGH_PROBES, _PROBE_CHARACTERS = 16, 4, 32


class Anchor(NamedTuple):
    sentence: int
    """One of ours."""
    position: int
    """Where it starts in their characters."""


def find_anchors(
    ours: Outline, sentence: int, theirs: Outline, position: int, width: int
) -> tuple[list[Anchor], bool]:
    """Anchors within ``width`` characters of these places, and whether they are enough to trust.

    Two texts share a greeting or a signature by chance, but not an eighth of their characters.
    """
    start = int(ours.breaks[sentence])
    our_keys, our_repeats = _keys(ours, start, width)
    their_keys, their_repeats = _keys(theirs, position, width)
    shared = [key for key in our_keys if key in their_keys]
    unique = [key for key in shared if key not in our_repeats and key not in their_repeats]
    # In text that repeats itself, first occurrences have to serve.
    keys = unique if 2 * len(unique) >= len(shared) else shared
    chain = _in_order([Anchor(our_keys[key], int(theirs.breaks[their_keys[key]])) for key in keys])
    sizes = np.diff(ours.breaks[sentence : (chain[-1].sentence if chain else sentence) + 2])
    covered = sum(sizes[anchor.sentence - sentence] for anchor in chain)
    if 8 * covered >= min(width, len(ours.characters) - start, len(theirs.characters) - position):
        return chain, True
    probes = _probes(our_keys, theirs, position, width) if ours.tokens else []
    return (probes, True) if len(probes) >= _ENOUGH_PROBES else (chain, False)


def _keys(outline: Outline, start: int, width: int) -> tuple[dict[bytes, int], set[bytes]]:
    """The first sentence with each key within a window, and the keys that come again."""
    span = 1 if outline.tokens else _SENTENCES_IN_A_KEY
    first = int(np.searchsorted(outline.breaks, start))
    breaks = outline.breaks[first : outline.sentence_at(start + width) + 1].tolist()
    firsts: dict[bytes, int] = {}
    repeats = set()
    for sentence, (begin, end) in enumerate(zip(breaks, breaks[span:], strict=False), first):
        key = outline.characters[begin:end]
        if key and firsts.setdefault(key, sentence) != sentence:
            repeats.add(key)
    return firsts, repeats


def _probes(keys: dict[bytes, int], theirs: Outline, position: int, width: int) -> list[Anchor]:
    """A few long sentences sought anywhere in their text, for files that share no breaks."""
    long = [key for key in keys if len(key) >= _PROBE_CHARACTERS]
    found = (
        Anchor(keys[key], theirs.characters.find(key, position, position + width))
        for key in long[:: len(long) // _N_PROBES + 1]
    )
    return _in_order([anchor for anchor in found if anchor.position >= 0])


def _in_order(anchors: list[Anchor]) -> list[Anchor]:
    """The longest subsequence whose positions rise."""
    ends: list[int] = []  # the lowest last position of a subsequence of each length
    lengths = []
    for anchor in anchors:
        length = bisect_left(ends, anchor.position)
        ends[length : length + 1] = [anchor.position]
        lengths.append(length + 1)
    chain: list[Anchor] = []
    for anchor, length in zip(reversed(anchors), reversed(lengths), strict=True):
        if length == len(ends) - len(chain):
            chain.append(anchor)
    return chain[::-1]
