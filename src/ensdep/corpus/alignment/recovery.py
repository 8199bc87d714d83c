"""Finds each of our sentences in their text, where some are missing or damaged on either side.

While the texts agree, whole runs of sentences are placed by one comparison. At a difference, we
go back to the start of their sentence and place ours one at a time: at an anchor, else by a short
search, else by position; or it is lost. Every choice rests on windows of fixed widths, never on
how much happens to be held, so a stream gets the same result as a corpus in memory.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._text import common_prefix
from ..arrays import piece_of
from .anchors import Anchor, find_anchors
from .cursor import Cursor, Outline, View
from .damage import Damage, mismatch

LOST = -1

# In characters. Without word forms a word is one character, so the widest window is narrower.
_FIRST_WINDOW, _WIDEST_WINDOW, _WIDEST_WITHOUT_FORMS = 1 << 13, 1 << 23, 1 << 21
_REACH = 1 << 12  # of the search for one sentence
_TELLING = 16  # a shorter sentence is found inside others by chance
_PATIENCE = 1 << 16  # with nothing to go on from, after which texts that share little are refused
# In sentences.
_N_CANDIDATES = 8
_N_DOUBTFUL = 16


@dataclass
class _Gap:
    """Our sentences that have been lost since the last one that was placed."""

    place: str
    n_sentences: int = 0
    n_characters: int = 0


class Recovery:
    """Sentences and positions count from the first sentence that each cursor holds."""

    def __init__(self, ours: Cursor, theirs: Cursor, view: View) -> None:
        self._ours, self._theirs, self._view = ours, theirs, view
        self.damage = Damage(ours, theirs)
        self.starts: list[int] = []
        """Where each of our sentences starts in their text, or LOST."""
        self.stops: list[int] = []
        """Where it stops. For a lost one, where the last before it stopped."""
        self.respelled: list[bool] = []
        self._position = 0  # in their text, after the last sentence placed
        self._n_settled = 0  # sentences that are not looked at again
        self._repair_until: int | None = None  # our sentence with the difference
        self._gap: _Gap | None = None
        self._anchors: list[Anchor] = []  # the next is last
        self._searched_until = 0  # no anchor was found before this sentence
        self._is_sure = True  # of the anchors
        self._first_odd_break: int | None = None  # in their text: a break that only one side has

    def advance(self, n_sentences: int) -> None:
        """Settle so many of our sentences."""
        while self._n_settled < n_sentences:
            if not self._ours.fill(len(self.starts) + 1):
                self._end()
            elif self._repair_until is None:
                self._follow()
            else:
                self._repair()

    def forget(self, n_sentences: int, n_characters: int) -> None:
        """Count on from these, as the cursors have dropped them."""
        self.starts = [max(start - n_characters, LOST) for start in self.starts[n_sentences:]]
        self.stops = [stop - n_characters for stop in self.stops[n_sentences:]]
        del self.respelled[:n_sentences]
        self._anchors = [Anchor(s - n_sentences, at - n_characters) for s, at in self._anchors]
        self._position -= n_characters
        self._n_settled -= n_sentences
        self._searched_until -= n_sentences
        if self._repair_until is not None:
            self._repair_until -= n_sentences
        if self._first_odd_break is not None:
            self._first_odd_break -= n_characters

    def finish(self, *, counts_rest: bool = True) -> None:
        """After our last sentence: count what is left of theirs, and refuse another text."""
        theirs, damage = self._their_outline(1), self.damage
        n_left = len(theirs.characters) - self._position
        place = self._theirs.place(theirs.word_at(self._position))
        n_sentences = len(self._theirs) - theirs.sentence_at(self._position) if n_left else 0
        while n_left and counts_rest:
            self._theirs.drop(len(self._theirs))
            if not self._theirs.fill():
                break
            n_left += self._view.size(self._theirs.held)
            n_sentences += len(self._theirs)
        self._close_gap(n_left, n_sentences, place, len(self._theirs.held.heads))
        if damage.n_differing > 3 * damage.n_shared:
            raise damage.refuse()

    def _their_outline(self, n_more: int) -> Outline:
        return self._theirs.outline(self._view, self._position + n_more)

    def _they_have(self, text: bytes, start: int) -> bool:
        theirs = self._theirs.outline(self._view, start + len(text))
        return theirs.characters.startswith(text, start)

    # While the texts agree

    def _follow(self) -> None:
        first, ours = len(self.starts), self._ours.outline(self._view)
        start = int(ours.breaks[first])
        theirs = self._their_outline(int(ours.breaks[first + 1]) - start)
        n_equal = common_prefix(ours.characters, start, theirs.characters, self._position)
        last = ours.sentence_at(start + n_equal)
        if last == first:
            self._go_back()
            return
        breaks = ours.breaks[first : last + 1] + (self._position - start)
        if self._first_odd_break is None:
            within = theirs.breaks[
                theirs.sentence_at(breaks[0]) + 1 : piece_of(theirs.breaks, breaks[-1]) + 1
            ]
            odd = np.setxor1d(within, breaks[breaks > breaks[0]])
            self._first_odd_break = int(odd[0]) if len(odd) else None
        self.starts += breaks[:-1].tolist()
        self.stops += breaks[1:].tolist()
        self.respelled += [False] * (last - first)
        self._position = self.stops[-1]
        # What lies in a sentence of theirs that is not yet over may still turn out damaged.
        n_sure = last - _N_DOUBTFUL
        if theirs.tokens:
            their_break = theirs.breaks[theirs.sentence_at(self._position)]
            n_sure = first + piece_of(breaks, their_break) if their_break >= breaks[0] else 0
        self._settle(n_sure)

    def _settle(self, n_sentences: int) -> None:
        """Keep the sentences that agreed, up to this one."""
        if n_sentences > self._n_settled:
            self.damage.n_shared += self.stops[n_sentences - 1] - self.starts[self._n_settled]
            self._n_settled = n_sentences

    def _end(self) -> None:
        """We have no more sentences, but theirs may go on."""
        is_tentative = self._n_settled < len(self.starts) and self._view is not View.LENGTHS
        if is_tentative and self._is_segmented_alike():
            self._go_back()
        else:
            self._settle(len(self.starts))

    def _go_back(self) -> None:
        ours, sentence = self._ours.outline(self._view), len(self.starts)
        if self.damage.first is None:
            start = int(ours.breaks[sentence])
            self.damage.first = mismatch(
                self._ours, self._theirs, self._view, start, self._position
            )
        self._repair_until = sentence
        if self._view is View.LENGTHS:
            self._lose_doubtful()
        else:
            self._unplace(self._n_settled)

    def _unplace(self, sentence: int) -> None:
        if sentence < len(self.starts):
            self._position = self.starts[sentence]
            del self.starts[sentence:], self.stops[sentence:], self.respelled[sentence:]

    def _lose_doubtful(self) -> None:
        """Where neighbours have equal lengths, either may be the missing one, so both are lost."""
        sentence, position = len(self.starts), self._position
        anchor, n_doubtful = self._next_anchor(), 0
        while anchor and n_doubtful < sentence - self._n_settled:
            anchor = self._before(anchor, 0, 0)
            if anchor:
                n_doubtful += anchor.sentence < sentence or anchor.position < position
        self._settle(sentence - n_doubtful)
        self._unplace(sentence - n_doubtful)
        for _ in range(n_doubtful):
            self._lose()
        if n_doubtful:
            self._position = position
            self.stops[-1] = position

    def _is_segmented_alike(self) -> bool:
        """Whether the files have had the same breaks before their present sentence."""
        theirs = self._theirs.outline(self._view)
        their_break = theirs.breaks[theirs.sentence_at(self._position)]
        return self._first_odd_break is None or bool(self._first_odd_break > their_break)

    # After a difference

    def _repair(self) -> None:
        sentence, anchor = len(self.starts), self._next_anchor()
        text = self._ours.outline(self._view).text(sentence)
        start = LOST
        # An anchor may vouch for the sentence's opening alone.
        if anchor and anchor.sentence == sentence and self._they_have(text, anchor.position):
            start = anchor.position
        if start == LOST and self._view is not View.LENGTHS:
            start = self._search(text, anchor)
            if start > self._position and self._is_missing(start - self._position, anchor):
                self._lose()
                return
        if start != LOST:
            self._place_equal(start, len(text))
        elif self._view is View.LENGTHS or not self._place_by_position(sentence, anchor):
            self._lose()

    def _place_equal(self, start: int, size: int) -> None:
        theirs = self._their_outline(start + size - self._position + 1)
        is_whole = theirs.is_break(start) and theirs.is_break(start + size)
        if is_whole or not self._is_segmented_alike():
            self._place(start, start + size, size, False)
            return
        # Between files with the same breaks, part of a sentence is a sentence with other text.
        # Ours may also be the first that differs in its breaks, which shows in the next.
        ours, sentence = self._our_outline(_TELLING), len(self.starts)
        theirs = self._their_outline(start + size - self._position + _TELLING + 1)
        after = int(ours.breaks[sentence + 1])
        goes_on = common_prefix(ours.characters, after, theirs.characters, start + size) >= _TELLING
        follows = start == self._position and theirs.is_break(start + size)
        if follows or (goes_on and theirs.is_break(start)):
            self._first_odd_break = start + size * (not follows)
            self._place(start, start + size, size, False)
        else:
            self._lose()
            if theirs.is_break(start + size) and goes_on:
                self._anchors.append(Anchor(sentence + 1, start + size))
            elif goes_on:
                self._first_odd_break = LOST

    def _our_outline(self, n_more: int) -> Outline:
        """With so many characters after the sentence at hand."""
        end = self._ours.outline(self._view).breaks[len(self.starts) + 1]
        return self._ours.outline(self._view, int(end) + n_more)

    def _place(self, start: int, stop: int, n_shared: int, is_respelled: bool) -> None:
        theirs = self._theirs.outline(self._view)
        n_skipped = start - self._position
        n_sentences = theirs.sentence_at(start) - theirs.sentence_at(self._position)
        place = self._theirs.place(theirs.word_at(self._position)) if n_skipped else ""
        self._close_gap(n_skipped, max(n_sentences, n_skipped > 0), place, theirs.word_at(start))
        self.damage.n_shared += n_shared
        assert self._repair_until is not None
        if len(self.starts) >= self._repair_until:
            self._repair_until = None
        self._position = stop
        self._decide(start, is_respelled)

    def _decide(self, start: int, is_respelled: bool) -> None:
        self.starts.append(start)
        self.stops.append(self._position)
        self.respelled.append(is_respelled)
        self._n_settled = len(self.starts)

    def _lose(self) -> None:
        ours, sentence, damage = self._ours.outline(self._view), len(self.starts), self.damage
        gap = self._gap = self._gap or _Gap(self._ours.place(int(ours.offsets[sentence])))
        gap.n_sentences += 1
        gap.n_characters += int(ours.breaks[sentence + 1] - ours.breaks[sentence])
        self._decide(LOST, False)
        if not self._is_sure and gap.n_characters + damage.n_differing > _PATIENCE:
            n_left = len(self._their_outline(gap.n_characters).characters) - self._position
            if damage.n_differing + min(gap.n_characters, n_left) > 3 * damage.n_shared:
                raise damage.refuse()

    def _close_gap(self, n_characters: int, n_sentences: int, place: str, their_word: int) -> None:
        """Count our lost sentences, and so much of their text as was passed over."""
        gap, self._gap, damage = self._gap, None, self.damage
        if gap:
            damage.n_differing += min(gap.n_characters, n_characters)
            count = gap.n_sentences - damage.n_unreadable(self._theirs, their_word)
            damage.add(
                "other" if n_characters else "missing", count, place if n_characters else gap.place
            )
        elif n_characters:
            offsets = self._ours.held.offsets
            our_word = int(offsets[min(len(self.starts), len(offsets) - 1)])
            damage.add("extra", n_sentences - damage.n_unreadable(self._ours, our_word), place)

    # Anchors

    def _next_anchor(self) -> Anchor | None:
        """The first place ahead where the texts are known to agree, or where both end."""
        sentence, anchors = len(self.starts), self._anchors
        while anchors and (
            anchors[-1].sentence < sentence or anchors[-1].position < self._position
        ):
            anchors.pop()
        is_spent = len(self._their_outline(1).characters) == self._position
        if not anchors and sentence >= self._searched_until and not is_spent:
            self._find_anchors(sentence)
        while anchors and (earlier := self._before(anchors[-1], sentence, self._position)):
            anchors.append(earlier)
        return anchors[-1] if anchors else None

    def _before(self, anchor: Anchor, first: int, position: int) -> Anchor | None:
        """The anchor one sentence earlier, if the texts agree there and it is not before these."""
        if anchor.sentence <= first:
            return None
        ours, theirs = self._ours.outline(self._view), self._theirs.outline(self._view)
        text = ours.text(anchor.sentence - 1)
        start = anchor.position - len(text)
        if start < position or not theirs.characters.startswith(text, start):
            return None
        return Anchor(anchor.sentence - 1, start) if self._is_edge(theirs, start) else None

    @staticmethod
    def _is_edge(outline: Outline, position: int) -> bool:
        """Whether a token starts here."""
        if outline.tokens is None:
            return outline.is_break(position)
        return bool(outline.tokens.edges[outline.word_at(position)] == position)

    def _find_anchors(self, sentence: int) -> None:
        widest = _WIDEST_WITHOUT_FORMS if self._view is View.LENGTHS else _WIDEST_WINDOW
        start, width = int(self._ours.outline(self._view).breaks[sentence]), _FIRST_WINDOW
        while True:
            ours = self._ours.outline(self._view, start + width + 1)
            theirs = self._their_outline(width + 1)
            chain, self._is_sure = find_anchors(ours, sentence, theirs, self._position, width)
            is_all = (
                max(len(ours.characters) - start, len(theirs.characters) - self._position) <= width
            )
            if self._is_sure or is_all or width >= widest:
                break
            width *= 4
        if is_all:
            chain.append(Anchor(len(self._ours), len(theirs.characters)))
            self._searched_until = len(self._ours)
        else:
            # Near the window's end, a sentence's true partner may lie outside it.
            middle = ours.sentence_at(start + width // 2)
            near = [
                a for a in chain if a.sentence < middle and a.position < self._position + width // 2
            ]
            chain = near or chain[: self._is_sure]
            self._searched_until = sentence + 1 if self._is_sure else middle
        self._anchors[:] = reversed(chain)

    # Between anchors

    def _search(self, text: bytes, anchor: Anchor | None) -> int:
        """Where the text is, a little way ahead and before the anchor; else LOST."""
        n_lost = self._gap.n_characters if self._gap else 0
        reach = min(64 + 8 * len(text) + 2 * n_lost, _REACH) + len(text)
        theirs = self._their_outline(reach + 1)
        limit = min(self._position + reach, anchor.position if anchor else self._position + reach)
        start = theirs.characters.find(text, self._position, limit)
        while start >= 0:
            ends = start, start + len(text)
            if len(text) >= _TELLING or all(map(theirs.is_break, ends)):
                return start
            if start == self._position and self._is_edge(theirs, ends[1]):
                return start
            start = theirs.characters.find(text, start + 1, limit)
        return LOST

    def _is_missing(self, n_skipped: int, anchor: Anchor | None) -> bool:
        """Whether what the search found is a repeat: their text goes on with a later sentence of
        ours, and less is lost that way than by skipping so much of theirs."""
        sentence = len(self.starts)
        self._ours.fill(sentence + _N_CANDIDATES)
        ours = self._ours.outline(self._view)
        start, surplus = int(ours.breaks[sentence]), 0
        if anchor:
            surplus = int(ours.breaks[anchor.sentence]) - start - anchor.position + self._position
        for later in range(sentence + 1, min(sentence + _N_CANDIDATES, len(self._ours))):
            text, n_lost = ours.text(later), int(ours.breaks[later]) - start
            if text and self._they_have(text, self._position):
                return n_lost + abs(surplus - n_lost) < n_skipped + abs(surplus + n_skipped)
        return False

    def _place_by_position(self, sentence: int, anchor: Anchor | None) -> bool:
        """Pair it with a sentence of equally many words that is in its turn, or is much like it."""
        theirs = self._their_outline(1)
        first = int(np.searchsorted(theirs.breaks, self._position))
        n_candidates = min(1 + 2 * (self._gap.n_sentences if self._gap else 0), _N_CANDIDATES)
        self._theirs.fill(first + n_candidates + 1)
        self._ours.fill(sentence + 2)
        ours, theirs = self._ours.outline(self._view), self._theirs.outline(self._view)
        our_lengths, their_lengths = self._ours.held.lengths, self._theirs.held.lengths
        for other in range(first, min(first + n_candidates, len(their_lengths))):
            start, stop = theirs.breaks[other : other + 2].tolist()
            if anchor and stop > anchor.position:
                break
            if their_lengths[other] != our_lengths[sentence]:
                continue
            if anchor:
                n_between = theirs.sentence_at(anchor.position) - other
                is_in_turn = n_between == anchor.sentence - sentence
            else:
                following = our_lengths[sentence:][:2], their_lengths[other:][:2]
                is_in_turn = other == first and np.array_equal(*following)
            pairs = zip(_words(ours, sentence), _words(theirs, other), strict=True)
            equal = [len(a) for a, b in pairs if a == b]
            if is_in_turn or 2 * len(equal) >= our_lengths[sentence]:
                self._place(start, stop, sum(equal), True)
                self.damage.n_differing += max(
                    min(stop - start, len(ours.text(sentence))) - sum(equal), 0
                )
                self.damage.add("respelled", 1, self._theirs.place(int(theirs.offsets[other])))
                return True
        return False


def _words(outline: Outline, sentence: int) -> list[str]:
    assert outline.tokens
    edges = outline.tokens.edges[outline.offsets[sentence] : outline.offsets[sentence + 1] + 1]
    return [outline.characters[a:b].decode().lower() for a, b in pairwise(edges.tolist())]
