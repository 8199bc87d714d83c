"""Makes one text of several that differ, by a vote on the parts of their graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Int64, Mask, word_indices
from .diff import SENTENCE_BREAK, Runs, Window
from .merging import Graph, Node


class Disputed(NamedTuple):
    """Text that some of the inputs lack."""

    window: Window
    owners: frozenset[int]
    owner: int
    position: int
    """Where it starts in that one of them."""
    is_kept: bool


class Settled(NamedTuple):
    window: Window
    runs: list[Runs]
    """From each input to that."""
    disputed: list[Disputed]
    unordered: Sequence[Disputed] = ()
    """Two neighbours that no input has both of, so that either may come first."""


def settle(windows: Sequence[Window], lowered: Sequence[Window], needed: int) -> Settled:
    """The text that `needed` inputs have. Of two spellings of a sentence, the commoner wins."""
    graph = Graph(lowered)
    order, rows = graph.order, graph.rows
    is_wanted, is_beaten = np.zeros(len(graph.text), bool), np.ones(len(graph.text), bool)
    for node in graph.nodes:
        is_wanted[node.ids], is_beaten[node.ids] = len(node.owners) >= needed, False
    is_kept = _whole_sentences(order, rows, windows, is_wanted, is_beaten)
    kept = order[is_kept[order]]
    positions = np.full(len(is_kept), -2)
    positions[kept] = np.arange(len(kept))

    def disputed(node: Node) -> Disputed:
        found = ((k, np.flatnonzero(rows[k] == node.ids[0])) for k in sorted(node.owners))
        owner, position = next((k, int(at[0])) for k, at in found if len(at))
        window = graph.window(node.ids)
        return Disputed(window, node.owners, owner, position, len(node.owners) >= needed)

    pairs = (pair for pair in graph.unordered() if all(len(n.owners) >= needed for n in pair))
    return Settled(
        Window(_spelling(windows, rows, len(is_kept))[kept].tobytes(), graph.window(kept).marks),
        [_runs(positions[row]) for row in rows],
        [disputed(node) for node in graph.nodes if len(node.owners) < len(rows)],
        list(map(disputed, next(pairs, ()))),
    )


def _whole_sentences(
    order: Int64, rows: Sequence[Int64], windows: Sequence[Window], is_wanted: Mask, is_beaten: Mask
) -> Mask:
    """The bytes to keep. Words come in sentences, so each needs an input's sentence around it."""
    edges = [np.array(window.cut_at(SENTENCE_BREAK)) for window in windows]
    inputs = [(row, own) for row, own in zip(rows, edges, strict=True) if len(row)]

    def covered(is_kept: Mask) -> Mask:
        positions, result = np.full(len(is_kept), -1), np.zeros(len(is_kept), bool)
        positions[order[is_kept[order]]] = np.arange(np.count_nonzero(is_kept[order]))
        for row, own in inputs:
            is_whole = np.logical_and.reduceat(is_kept[row], own[:-1])
            is_whole &= positions[row[own[1:] - 1]] - positions[row[own[:-1]]] == np.diff(own) - 1
            result[row[word_indices(own, np.flatnonzero(is_whole))]] = True
        return result

    is_covered = covered(is_wanted)
    if np.array_equal(is_covered, is_wanted):
        return is_covered
    for row, own in sorted(inputs, key=lambda each: (each[0].tolist(), each[1].tolist())):
        # One input's sentence may run on into text that only it has.
        is_needed = np.logical_or.reduceat((is_wanted & ~is_covered)[row], own[:-1])
        is_needed &= ~np.logical_or.reduceat(is_beaten[row], own[:-1])
        if is_needed.any():
            more = is_wanted.copy()
            more[row[word_indices(own, np.flatnonzero(is_needed))]] = True
            if not (is_covered & ~(now := covered(more))).any():
                is_wanted, is_covered = more, now
    return is_covered


def _spelling(windows: Sequence[Window], rows: Sequence[Int64], size: int) -> Flags:
    """Each byte in the case that most inputs give it. Capitals win a tie, as their bytes do."""
    spelled = np.full((len(rows), size), 256, np.int16)
    for own, window, row in zip(spelled, windows, rows, strict=True):
        own[row] = np.frombuffer(window.text, np.uint8)
    result = spelled.min(axis=0)
    differs = np.flatnonzero(((spelled != result) & (spelled < 256)).any(axis=0))
    for own in spelled[:, differs]:
        votes = (spelled[:, differs] == own).sum(axis=0) * (own < 256)
        is_more = votes > (spelled[:, differs] == result[differs]).sum(axis=0)
        result[differs[is_more]] = own[is_more]
    return np.asarray(result, np.uint8)


def _runs(positions: Int64) -> Runs:
    """From where each of our bytes is, or -2."""
    edges = np.flatnonzero(np.diff(positions, prepend=-2, append=-2) != 1)
    runs = np.stack([edges[:-1], positions[edges[:-1]], np.diff(edges)], axis=1).astype(np.int64)
    return np.asarray(runs[runs[:, 1] >= 0])
