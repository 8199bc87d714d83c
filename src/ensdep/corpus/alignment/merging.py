"""Merges texts into a graph in which each is a path: a partial order alignment (Lee et al. 2002).

A byte is known by its index in all the texts laid end to end, and takes another's index when it is
found to be the same. A node is a range of bytes that no path enters or leaves in the middle.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ..arrays import Int64, bounds
from .diff import SENTENCE_BREAK, Runs, Window, diff

_GRAM = 4
_COMPARED = 32  # sentences at either end of a node


class Node(NamedTuple):
    ids: Int64
    owners: frozenset[int]
    """The inputs that have it, in any spelling."""
    earlier: int
    """A bit for each node that is known to come before it."""


class Graph:
    """The inputs join it in an order that their content fixes, so theirs does not matter."""

    def __init__(self, windows: Sequence[Window]) -> None:
        self._copies: dict[bytes, list[int]] = {}
        for number, window in enumerate(windows):
            self._copies.setdefault(window.text, []).append(number)
        texts = sorted(self._copies, key=lambda t: (-len(self._copies[t]), -len(t), t))
        marks = [np.max([windows[k].marks for k in self._copies[t]], axis=0) for t in texts]
        self.text = np.frombuffer(b"".join(texts), np.uint8)
        self._opens = np.concatenate([each[:-1] for each in marks])
        self._closes = np.concatenate([each[1:] for each in marks])
        self._paths: dict[bytes, Int64] = {}
        self._rows: dict[bytes, Int64] = {}
        self.nodes: list[Node] = []
        """In an order that agrees with every path."""
        for text, (start, stop) in zip(texts, pairwise(bounds(np.array([*map(len, texts)])))):  # noqa: B905
            ours, theirs = np.arange(start, stop, dtype=np.int64), self.order
            # If one input has a sentence twice, the others have the same one of the two.
            sizes, counts = [len(n.ids) for n in self.nodes], [len(n.owners) for n in self.nodes]
            is_shared = np.repeat(np.array(counts) > 1, np.array(sizes, np.int64))
            runs = diff(self.window(ours), self.window(theirs), is_shared).runs
            self._paths[text] = self._rows[text] = ours
            self._identify(ours, theirs, runs)
        # Where no path has both of two nodes, the guess at their order may hide a match.
        while best := max(self._matches(), default=None, key=lambda each: each[2][:, 2].sum()):
            self._identify(*best)
        while rivals := next(self._rivals(), None):
            self._respell(*rivals)
        self.rows = [self._rows[window.text] for window in windows]
        """For each input, the byte that each of its own has become."""

    @property
    def order(self) -> Int64:
        return np.concatenate([np.zeros(0, np.int64), *(node.ids for node in self.nodes)])

    def window(self, ids: Int64) -> Window:
        marks = np.zeros(len(ids) + 1, np.uint8)
        marks[:-1] = self._opens[ids]
        marks[1:] = np.maximum(marks[1:], self._closes[ids])
        return Window(self.text[ids].tobytes(), marks)

    def unordered(self) -> Iterator[tuple[Node, Node]]:
        for later, node in enumerate(self.nodes):
            others = ~node.earlier & (1 << later) - 1
            while others:
                yield self.nodes[others.bit_length() - 1], node
                others ^= 1 << others.bit_length() - 1

    def _matches(self) -> Iterator[tuple[Int64, Int64, Runs]]:
        for one, other in self.unordered():
            windows = self.window(one.ids), self.window(other.ids)
            for window in windows:
                window.marks[[0, -1]] = SENTENCE_BREAK
            if len(runs := diff(*windows).runs):
                yield one.ids, other.ids, runs

    def _rivals(self) -> Iterator[tuple[Int64, Int64]]:
        """Two spellings of the same sentences: the one that fewer have, or the shorter, first."""
        for pair in self.unordered():
            if spans := _alike(*(self.window(node.ids) for node in pair)):
                sides = [node.ids[a:b] for node, (a, b) in zip(pair, spans, strict=True)]
                merits = [(self._n_spelling(ids[0]), len(ids)) for ids in sides]
                yield (sides[0], sides[1]) if merits[0] < merits[1] else (sides[1], sides[0])

    def _n_spelling(self, byte: int) -> int:
        return sum(len(self._copies[text]) for text, row in self._rows.items() if byte in row)

    def _identify(self, ours: Int64, theirs: Int64, runs: Runs) -> None:
        same = np.arange(len(self.text), dtype=np.int64)
        for start, their_start, size in runs.tolist():
            old, new = ours[start : start + size], theirs[their_start : their_start + size]
            same[old] = new
            for marks in self._opens, self._closes:
                marks[new] = np.maximum(marks[new], marks[old])
        for table in self._paths, self._rows:
            table.update({text: same[ids] for text, ids in table.items()})
        self._sort()

    def _respell(self, loser: Int64, winner: Int64) -> None:
        for text, path in self._paths.items():
            for at in np.flatnonzero(path == loser[0]).tolist():
                self._paths[text] = np.concatenate([path[:at], winner, path[at + len(loser) :]])
        self._sort()

    def _sort(self) -> None:
        """Find the nodes, and sort them topologically."""
        paths = {text: path for text, path in self._paths.items() if len(path)}
        is_cut = np.zeros(len(self.text) + 1, bool)
        for path in paths.values():
            jumps = np.flatnonzero(np.diff(path) != 1)
            is_cut[path[np.append(0, jumps + 1)]] = is_cut[path[np.append(jumps, -1)] + 1] = True
        stops = dict(pairwise(np.flatnonzero(is_cut).tolist()))
        owners: dict[int, list[int]] = {}
        before: dict[int, set[int]] = {}
        after: dict[int, set[int]] = {}
        for text, path in paths.items():
            starts = path[is_cut[path]].tolist()
            for start in starts:
                owners.setdefault(start, []).extend(self._copies[text])
            for one, other in pairwise(starts):
                after.setdefault(one, set()).add(other)
                before.setdefault(other, set()).add(one)

        def turn(start: int) -> tuple[bool, bool, int]:
            """The parts of a sentence stay together."""
            closes = self._closes[stops[start] - 1] == SENTENCE_BREAK
            return self._opens[start] == SENTENCE_BREAK, not closes, start

        ready, earlier = sorted(map(turn, owners.keys() - before)), dict.fromkeys(owners, 0)
        self.nodes = []
        while ready:
            start = heappop(ready)[-1]
            for other in after.get(start, ()):
                earlier[other] |= earlier[start] | 1 << len(self.nodes)
                before[other].remove(start)
                if not before[other]:
                    heappush(ready, turn(other))
            ids = np.arange(start, stops[start], dtype=np.int64)
            self.nodes.append(Node(ids, frozenset(owners[start]), earlier[start]))


def _alike(ours: Window, theirs: Window) -> list[tuple[int, int]] | None:
    """On each side, the span of the sentences that share most of their letters with the other."""

    def sentences(window: Window) -> Iterator[tuple[tuple[int, int], set[bytes]]]:
        spans = list(pairwise(window.cut_at(SENTENCE_BREAK)))
        for start, stop in {*spans[:_COMPARED], *spans[-_COMPARED:]}:
            text = window.text[start:stop]
            yield (start, stop), {text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)}

    found = [
        (span, other_span)
        for (span, grams), (other_span, others) in product(sentences(ours), sentences(theirs))
        if 2 * len(grams & others) > max(min(len(grams), len(others)), _GRAM)
    ]
    if not found:
        whole = [(0, len(ours.text)), (0, len(theirs.text))]
        fewer, more = sorted([ours.tokens(), theirs.tokens()], key=len)
        is_part = 2 * len(fewer) > len(more) and set(fewer) <= set(more)
        return whole if is_part or ours.n_equal_bytes(theirs) else None
    return [(min(spans)[0], max(spans)[1]) for spans in zip(*found, strict=True)]
