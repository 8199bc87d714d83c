"""Finds where texts that have parted agree again, so that what lies before can be settled alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import Int64, piece_of
from .diff import SENTENCE_BREAK, Window, diff, locate

_MANY_CANDIDATES = 1 << 18  # of a diff; each doubling of a repetitive window gives four times more
_FAR_FROM_A_GAP = 256


def rejoin(
    windows: Sequence[Window], has_ended: Sequence[bool], least: int, *, is_widest: bool
) -> list[int] | None:
    """One place in the text, as a position in each window. None if it takes wider windows.

    The texts part after `least` bytes. Those that have ended are whole in their windows.
    """
    if all(has_ended):
        return [len(window.text) for window in windows]
    going_on = [window for window, ended in zip(windows, has_ended, strict=True) if not ended]
    counts = Counter(window.text for window in going_on)
    ours = max(going_on, key=lambda each: (counts[each.text], each.text, each.marks.tobytes()))
    # Near the end of a window, the partner of a sentence may lie outside it.
    last = 3 * len(ours.text) // 4
    places = np.flatnonzero(ours.marks[least + 1 : last] == SENTENCE_BREAK) + least + 1
    found = [
        _in_theirs(ours, window, places, ended, is_widest)
        for window, ended in zip(windows, has_ended, strict=True)
    ]
    positions, distances = (np.array(each) for each in zip(*found, strict=True))
    is_known = (positions >= 0).all(axis=0)
    is_known &= (positions[~np.array(has_ended)] <= last).all(axis=0)
    if not is_known.any():
        return None
    # Beside a gap, a repeated sentence could stand on either side of it.
    merits = np.where(is_known, distances.sum(axis=0), -1)
    result: list[int] = positions[:, len(merits) - 1 - merits[::-1].argmax()].tolist()
    return result


def _in_theirs(
    ours: Window, theirs: Window, places: Int64, has_ended: bool, is_widest: bool
) -> tuple[Int64, Int64]:
    """Where each of our places is for sure, or -1, and how far it is from a gap."""
    runs, unique, n_candidates = diff(ours, theirs)
    sure = int(runs[0, 2]) if len(runs) and not runs[0, :2].any() else 0
    rest = min(len(ours.text), len(theirs.text)) - sure
    unique = unique[unique[:, 0] >= sure]
    # Two texts share a greeting or a signature by chance, but not an eighth of themselves.
    is_repetitive = n_candidates > _MANY_CANDIDATES and 2 * (runs[:, 2].sum() - sure) > rest
    if not rest or is_repetitive or (has_ended and is_widest):
        sure = len(ours.text)
    elif 8 * unique[:, 2].sum() > rest:
        sure = int(unique[-1, 0] + unique[-1, 2])
    if has_ended and len(runs) and piece_of(runs[:, 0], sure) == len(runs) - 1:
        sure = len(ours.text) if runs[-1, 1] + runs[-1, 2] == len(theirs.text) else sure

    # Where they only lack our text, their place is the same all through it.
    ends = np.vstack([np.zeros(2, np.int64), runs[:, :2] + runs[:, 2:]])
    previous = np.searchsorted(runs[:, 0], places, side="right")
    their_next = np.append(runs[:, 1], len(theirs.text) if has_ended else -1)[previous]
    is_lacking = (ends[previous, 1] == their_next) | (previous == len(runs)) & has_ended & is_widest
    positions = locate(runs, places, places)
    distances = np.minimum(ends[previous, 0] - places, places - np.append(0, runs[:, 0])[previous])
    positions = np.where((positions < 0) & is_lacking, their_next, positions)
    return np.where(places <= sure, positions, -1), distances.clip(0, _FAR_FROM_A_GAP)
