"""Reads several parses together when none of them is the base.

One input keeps the others in step: the first by name that has word forms, so that their order does
not matter. Blocks are cut where every parser ends a sentence, and under lenient reading also around
each damaged stretch.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from itertools import chain, compress, pairwise

import numpy as np
from numpy.typing import NDArray

from ..arrays import Int64, Mask, bounds, piece_of
from ..core import Corpus
from ..formats.layouts import ReadOptions
from ..inputs import Parses
from ..parts import Parts
from ..threads import workers
from .cursor import Cursor
from .following import Follower, Placement
from .merging import Block, merge, view_of
from .streaming import Inputs

_INTACT, _ABSENT, _RESPELLED, _DAMAGED = range(4)
_MOST_RESPELLED = 8  # stretches in one merge, since a parser may respell every sentence
_Stretch = tuple[Block, int]
"""With the worst of the parsers' states."""


def stream_blocks(
    parses: Parses,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
    single_root: bool = True,
    threads: int = 1,
) -> Generator[list[Corpus | None], None, None]:
    """Successive stretches of the text, each as one corpus per parser with equal characters.

    A parser has None where its text is missing or is not that of most parsers. Text that the
    first by name lacks is kept if two others have it, or the only other. No block is empty.
    """
    options = ReadOptions(format, columns, encoding, lenient)
    with ExitStack() as stack, workers(threads) as pool:
        inputs = Inputs(parses, 0, options, stack, pool, single_root, needs_tags=True)
        given = inputs.cursors
        keys = sorted(given, key=lambda key: (not given[key].has_text, given[key].name))
        rows = list(map(keys.index, inputs.keys))
        cursors = [given[key] for key in keys]
        spelled = [cursor.has_text for cursor in cursors]
        for block in _blocks(_stretches(inputs, cursors, is_whole=True)):
            if any(spelled) and not any(compress(block, spelled)):
                continue  # only head lists have it, so there are no words to write
            corpora = [Corpus(parts) if parts else None for parts in _spelled_alike(block)]
            yield [corpora[row] for row in rows]
    inputs.warn()


def _stretches(inputs: Inputs, cursors: list[Cursor], *, is_whole: bool) -> Iterator[_Stretch]:
    """Only whole inputs are warned of, or refused for sharing too little."""
    ours, followers = cursors[0], [inputs.follow(cursors[0], other) for other in cursors[1:]]
    n_sentences, n_taken = 0, [0] * len(followers)
    while ours.fill():
        n_sentences = max(inputs.run_end(ours.held), 2 * n_sentences)
        is_last = not ours.fill(n_sentences + 1)
        n_sentences = min(n_sentences, len(ours))
        cuts = _Cuts(ours, followers, n_sentences)
        if is_last and cuts.last < n_sentences and not cuts.others_take_over():
            n_taken = cuts.close()
        if cuts.last:
            yield from cuts.stretches()
        if cuts.last or is_last:
            cuts.forget(n_sentences if is_last else cuts.last)
            n_sentences = 0
    yield from _rest(inputs, followers, n_taken, is_whole=is_whole)


def _rest(
    inputs: Inputs, followers: list[Follower], firsts: list[int], *, is_whole: bool
) -> Iterator[_Stretch]:
    """What the others have after our last sentence, from these of their held sentences on."""
    cursors = [
        each.theirs if each.has_more and each.theirs.fill(first + 1) else None
        for each, first in zip(followers, firsts, strict=True)
    ]
    n_going_on = len(cursors) - cursors.count(None)
    is_lone = n_going_on == 1 < len(cursors)
    if is_lone:  # its opening may still be the end of another parser's last sentence
        pairs = zip(cursors, firsts, strict=True)
        yield [None, *(None if c is None else c.held.between(k, k + 1) for c, k in pairs)], _DAMAGED
    for follower, cursor, first in zip(followers, cursors, firsts, strict=True):
        if is_whole:
            follower.finish(counts_rest=is_lone or cursor is None)
        if cursor is not None and not is_lone:
            cursor.drop(first)
    if n_going_on and not is_lone:
        yield from _among(inputs, [None, *cursors])


def _among(inputs: Inputs, cursors: list[Cursor | None]) -> Iterator[_Stretch]:
    """The stretches of the parsers that have a cursor."""
    present = [each for each in cursors if each is not None]
    for block, state in _stretches(inputs, present, is_whole=False):
        found = iter(block)
        yield [None if each is None else next(found) for each in cursors], state


def _blocks(stretches: Iterator[_Stretch]) -> Iterator[Block]:
    """Damaged stretches that touch are merged as one, since a sentence may be in either.

    So is the start of a gap after them: what a parser seems to lack there may have come too early.
    """
    held: list[Block] = []
    before = _INTACT
    for block, state in chain(stretches, [([], _INTACT)]):
        if held and state < _RESPELLED and not all(block):
            first, block = _at_first_cut(block)
            held.append(first)
        is_long = state == before == _RESPELLED and len(held) >= _MOST_RESPELLED
        if held and (state < _RESPELLED or is_long):
            pieces = (list(filter(None, own)) for own in zip(*held, strict=True))
            yield from merge([Parts.join(own) if own else None for own in pieces])
            held = []
        if state >= _RESPELLED:
            held.append(block)
        elif any(block):
            yield block
        before = state


def _at_first_cut(block: Block) -> tuple[Block, Block]:
    """A block of one text, split where all its parsers first end a sentence."""
    view = view_of(block)
    breaks = {k: view.outline(parts).breaks for k, parts in enumerate(block) if parts}
    cut = reduce(np.intersect1d, breaks.values())[:2][-1]
    first, rest = list(block), list(block)
    for k, parts in enumerate(block):
        if parts:
            count, total = piece_of(breaks[k], cut), len(parts.lengths)
            first[k] = parts.between(0, count)
            rest[k] = parts.between(count, total) if count < total else None
    return first, rest


class _Side:
    """One follower's sentences at each break among our first sentences."""

    def __init__(self, follower: Follower, count: int) -> None:
        self.follower, self.placement = follower, follower.locate(count)
        self.outline = follower.theirs.outline(follower.view, int(self.placement.stops[-1]) + 1)
        breaks = self.outline.breaks
        ends, starts, is_known = _edges(self.placement, follower.position, int(breaks[-1]))
        self.ends = np.searchsorted(breaks, ends, side="right") - 1
        """The sentence at which its text before each break ends."""
        self.starts = np.searchsorted(breaks, starts, side="right") - 1
        """The one at which its text after the break starts. We lack any between the two."""
        self.is_cut = is_known & (breaks[self.ends] == ends) & (breaks[self.starts] == starts)
        self.follows_other_text = ends > np.append(follower.position, self.placement.stops)
        # Sentences that are only white space go with the text before them, if there is any.
        self.ends[0] = 0
        self.starts[0] *= starts[0] > 0

    def states(self, ours: Cursor, cuts: Int64) -> NDArray[np.int_]:
        """How it stands between each two cuts."""
        breaks, (starts, _, respelled) = self.outline.breaks, self.placement
        sizes = breaks[self.ends[cuts[1:]]] - breaks[self.starts[cuts[:-1]]]

        def any_between(flags: Mask) -> Mask:
            return np.asarray(np.diff(bounds(flags.view(np.uint8))[cuts]) > 0)

        is_lost = any_between(starts < 0)
        our_sizes = np.diff(ours.outline(self.follower.view).breaks[cuts])
        states = np.where(is_lost | (sizes != our_sizes), _DAMAGED, _INTACT)
        if respelled is not None:
            states[any_between(respelled) & ~is_lost] = _RESPELLED
        return np.where((states != _INTACT) & (sizes <= 0), _ABSENT, states)

    def between(self, first: int, last: int) -> Parts | None:
        return self.follower.theirs.held.between(first, last) if first < last else None


class _Cuts:
    """The breaks among our first sentences at which every other parser can be cut too."""

    def __init__(self, ours: Cursor, followers: list[Follower], count: int) -> None:
        self._ours, self._count = ours, count
        self._sides = [_Side(follower, count) for follower in followers]
        is_cut = np.ones(count + 1, bool)
        for side in self._sides:
            is_cut[1:] &= side.is_cut[1:]
        self._cuts = np.flatnonzero(is_cut)
        # What one has in place of our text may be what another has after it, so both go with it.
        follows_other_text = np.zeros(count + 1, bool)
        for side in self._sides:
            follows_other_text |= side.follows_other_text
        for side in self._sides:
            side.ends[follows_other_text] = side.starts[follows_other_text]

    @property
    def last(self) -> int:
        return int(self._cuts[-1])

    def others_take_over(self) -> bool:
        """Whether our text after the last cut is outvoted, or else was cut short."""
        n_differing = sum(not side.is_cut[-1] for side in self._sides)
        n_more = self._count - self.last + 1
        n_longer = sum(s.follower.theirs.fill(int(s.ends[-1]) + n_more) for s in self._sides)
        return 2 * n_differing > len(self._sides) + 1 or 2 * n_longer > len(self._sides)

    def close(self) -> list[int]:
        """Cut after our last sentence, and take along what stands against it.

        Returns how many of each follower's sentences that takes beyond what `forget` drops.
        """
        self._cuts, n_taken = np.append(self._cuts, self._count), []
        for side in self._sides:
            n_lost = int(np.append(True, side.placement.starts >= 0)[::-1].argmax())
            side.follower.theirs.fill(int(side.ends[-1]) + n_lost)
            n_left = len(side.follower.theirs) - int(side.ends[-1])
            n_taken.append(0 if side.is_cut[-1] else min(max(n_lost, 1), n_left))
            side.ends[-1] += n_taken[-1]
            side.outline = side.follower.theirs.outline(side.follower.view)
        return n_taken

    def forget(self, n_sentences: int) -> None:
        """Drop so many of our sentences, and theirs up to the last cut."""
        for side in self._sides:
            position = int(side.outline.breaks[side.ends[self.last]])
            side.follower.forget(n_sentences, min(position, int(side.placement.stops[-1])))
        self._ours.drop(n_sentences)

    def stretches(self) -> Iterator[_Stretch]:
        cuts, sides = self._cuts, self._sides
        states = np.zeros((len(sides), len(cuts) - 1), np.int8)
        has_extra = np.zeros(len(cuts) - 1, bool)
        for row, side in zip(states, sides, strict=True):
            row[:] = side.states(self._ours, cuts)
            has_extra |= (side.starts > side.ends)[cuts[:-1]]
        worst = states.max(axis=0, initial=_INTACT)
        is_new = has_extra | (worst > _ABSENT)
        is_new[1:] |= (states[:, 1:] != states[:, :-1]).any(axis=0)
        is_new[0] = True
        for first, stop in pairwise([*np.flatnonzero(is_new), len(cuts) - 1]):
            a, b = cuts[first], cuts[stop]
            if has_extra[first]:
                extra = (side.between(side.ends[a], side.starts[a]) for side in sides)
                yield [None, *extra], _DAMAGED
            theirs = (
                None if state == _ABSENT else side.between(side.starts[a], side.ends[b])
                for side, state in zip(sides, states[:, first], strict=True)
            )
            yield [self._ours.held.between(a, b), *theirs], int(worst[first])


def _edges(placement: Placement, first: int, size: int) -> tuple[Int64, Int64, Mask]:
    """At each of our breaks: where their text before it ends and their text after it starts.

    Text that stands against lost sentences goes with those, so a break among them is not known.
    """
    is_placed = placement.starts >= 0
    reached = np.append(first, placement.stops)
    unknown = size if size == reached[-1] else size + 1
    upcoming = np.append(np.where(is_placed, placement.starts, unknown), unknown)
    upcoming = np.minimum.accumulate(upcoming[::-1])[::-1]
    follows_loss, is_placed = np.append(False, ~is_placed), np.append(is_placed, False)
    ends = np.where(follows_loss & is_placed, upcoming, reached)
    starts = np.where(is_placed, upcoming, reached)
    return ends, starts, ~follows_loss | is_placed | (upcoming == reached)


def _spelled_alike(block: Block) -> Block:
    """With accents decomposed in all the parses, if they differ in that."""
    texts = [parts.text for parts in block if parts and parts.text and parts.text.has_words]
    if all(text.characters == texts[0].characters for text in texts):
        return block
    return [
        replace(parts, text=replace(parts.text, tokens=parts.text.tokens.decomposed))
        if parts and parts.text
        else parts
        for parts in block
    ]
