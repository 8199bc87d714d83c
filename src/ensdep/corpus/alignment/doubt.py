"""Takes out of a diff what it shares by chance, so that no vote lands on another sentence."""

import numpy as np

from .._text import common_prefix
from .diff import SENTENCE_BREAK, Runs, Window

_SURE_SENTENCES = 4  # fewer have the same lengths by chance


def by_sentences(runs: Runs, ours: Window, theirs: Window) -> Runs:
    """Between files with the same breaks, part of a sentence is a sentence with other text."""
    trims = []
    for start, position, size in runs.tolist():
        own = ours.marks[start : start + size + 1] == SENTENCE_BREAK
        other = theirs.marks[position : position + size + 1] == SENTENCE_BREAK
        if (own != other)[1:-1].any():
            return runs
        is_edge = own & other
        is_edge[0] |= start == position == 0
        is_edge[-1] |= (start + size, position + size) == (len(ours.text), len(theirs.text))
        trims.append((is_edge.argmax(), is_edge[::-1].argmax()) if is_edge.any() else (size, 0))
    return _trimmed(runs, np.array(trims, np.int64).reshape(-1, 2))


def by_lengths(runs: Runs, ours: Window, theirs: Window) -> Runs:
    """Where neighbours have equal lengths, either may be the missing one, so both are lost."""
    ends = np.vstack([np.zeros(2, np.int64), runs[:, :2] + runs[:, 2:]]).tolist()
    starts = [*runs[:, :2].tolist(), [len(ours.text), len(theirs.text)]]
    trims = np.zeros((len(runs) + 2, 2), np.int64)  # with one before the first and after the last
    for after, (end, start) in enumerate(zip(ends, starts, strict=True), 1):
        sides = [each for each in zip((ours, theirs), end, start, strict=True) if each[1] < each[2]]
        if len(sides) == 1:
            (((text, _), first, stop),) = sides
            later = text[first:][: common_prefix(text, first, text, stop)]
            backwards = text[:stop][::-1]
            earlier = backwards[: common_prefix(backwards, 0, backwards, stop - first)]
            trims[after, 0] = later.rfind(b")") + 1
            trims[after - 1, 1] = max(trims[after - 1, 1], earlier.rfind(b"(") + 1)
        for run in range(max(after - 2, 0), min(after, len(runs))) if len(sides) == 2 else ():
            first, size = runs[run, ::2].tolist()
            is_inner = runs[run, :2].any() and ends[run + 1] != starts[-1]
            if is_inner and ours.text.count(b")", first, first + size) < _SURE_SENTENCES:
                trims[run + 1, 1] = size
    return _trimmed(runs, trims[1:-1])


def _trimmed(runs: Runs, trims: Runs) -> Runs:
    """Less so many bytes at the start and at the end of each."""
    result = runs + np.stack([trims[:, 0], trims[:, 0], -trims.sum(axis=1)], axis=1)
    return np.asarray(result[result[:, 2] > 0])
