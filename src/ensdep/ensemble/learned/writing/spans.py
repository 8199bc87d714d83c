"""Attributes that span words, such as ``ner=B-PER`` and ``Entity=(e1``.

A vote word by word would break them, so each comes from one parser. Where the result has other
tokens, a span is written anew on those, or left out whole.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ....corpus.arrays import Int64, Mask
from .._model import number
from ..lines import Strings
from .carrying import Carrier

Kind = Literal["tags", "brackets", "numbers"]

_TAG = re.compile(r"O|[BIESLU](-.+)?")
_BRACKET = re.compile(r"\([^()]*\)?|[^()]+\)")
# Their values hold IDs of words, or count within the sentence or the document.
_NUMBERED = re.compile(r"Cxn|CxnElt|Bridge|SplitAnte|coref_chains|(?i:(.*:)?mwe|[pg](head|deprel))")
_FOLLOWS = {"Bridge": "Entity", "SplitAnte": "Entity", "CxnElt": "Cxn"}


def spanning_keys(carriers: Sequence[Carrier]) -> dict[str, dict[Carrier, tuple[Kind, Mask]]]:
    """For each such key, the inputs that give it: how each marks spans, and in which sentences.

    It is the one that agrees most with the others, and where that lacks a sentence, the next.
    """
    found: dict[str, list[tuple[Carrier, Kind | None, Int64]]] = defaultdict(list)
    for carrier in carriers:
        entries, keys, _, _ = carrier.lines.attributes
        order = np.argsort(keys.codes.astype(np.min_scalar_type(len(keys.names))), kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(keys.codes)))
        for key, rows in zip(keys.names, groups, strict=False):
            found[key].append((carrier, _kind(key, entries, rows), rows))
    chosen: dict[str, dict[Carrier, tuple[Kind, Mask]]] = {}
    for key, rivals in found.items():
        # A parser that finds no entity has only O, which may stand for anything.
        if kinds := [kind for _, kind, _ in rivals if kind]:
            chosen[key], is_open = {}, np.ones(len(carriers[0].result.offsets) - 1, bool)
            for carrier, kind, _ in (rivals[k] for k in _by_agreement(rivals, kinds[0])):
                starts, ends = carrier.result.sentence_spans
                covers = carrier.source.words.covers
                own = is_open & (covers(starts, starts + 1) | covers(ends - 1, ends))
                if own.any():
                    chosen[key][carrier] = (
                        kind or ("tags" if kinds[0] == "tags" else "numbers"),
                        own,
                    )
                    is_open &= ~own
    for key, leader in _FOLLOWS.items():
        if key in chosen and leader in chosen:
            chosen[key] = {each: ("numbers", own) for each, (_, own) in chosen[leader].items()}
    return chosen


def _kind(key: str, entries: Strings, rows: Int64) -> Kind | None:
    if _NUMBERED.fullmatch(key):
        return "numbers"
    (first,) = entries[rows[:1]].partition("=")[1].tolist()
    if not (_TAG.fullmatch(first) or first.startswith("(") or key == "Entity"):
        return None
    values = entries[rows].partition("=")[1].column().names
    if all(map(_TAG.fullmatch, values)):
        is_tagged = "B" in values or any("-" in value for value in values)
        return "tags" if is_tagged else None
    has_brackets = all(len(each) > 1 and (each[0] == "(" or each[-1] == ")") for each in values)
    return "brackets" if has_brackets else None


def _by_agreement(rivals: Sequence[tuple[Carrier, Kind | None, Int64]], kind: Kind) -> Int64:
    places, values = [], []
    for carrier, _, rows in rivals:
        entries, _, words, _ = carrier.lines.attributes
        places.append(carrier.source.starts[words[rows]])
        values.append(entries[rows].hashes())
    ballots = number(np.concatenate(places), np.concatenate(values))
    sources = np.repeat(np.arange(len(rivals)), list(map(len, places)))
    agreeing = np.bincount(sources, np.bincount(ballots)[ballots] - 1)
    if kind != "brackets":
        return np.argsort(-agreeing, kind="stable")
    # Entities are numbered through a document. So chance must not change the parser within it, and
    # only one that numbers them alike can stand in for another.
    agreeing = np.round(agreeing / np.bincount(sources))
    order = np.argsort(-agreeing, kind="stable")
    return order[: max(np.count_nonzero(agreeing == agreeing.max()) * (agreeing.max() > 0), 1)]


def carry_spans(
    carrier: Carrier, key: str, kind: Kind, rows: Int64, items: Int64, has_empty_nodes: Mask
) -> tuple[Mask, Strings, Int64]:
    """Which of the attributes in `rows` stay on their `items`; and new ones, with their items."""
    entries, _, words, on_range = carrier.lines.attributes
    corpus = carrier.source.placed.corpus
    sentences = np.searchsorted(corpus.offsets, words[rows], side="right") - 1
    stays = carrier.has_same_words[sentences] & (items >= 0)
    cells: dict[int, str] = {}
    outside = np.zeros(0, np.int64)
    if kind == "brackets" and (not stays.all() or len(carrier.lines.empty_nodes)):
        # The other bracket may be on an empty node.
        may_stay_alone = stays & has_empty_nodes[carrier.sentence_at[sentences]]
        values = entries[rows].partition("=")[1].tolist()
        cells = _brackets(_Units(carrier, False), values, words[rows], sentences, may_stay_alone)
        before = dict(zip(items.tolist(), values, strict=True))
        stays = np.array([cells.get(k) == before[k] for k in items.tolist()], bool) & (items >= 0)
        cells = {item: cell for item, cell in cells.items() if before.get(item) != cell}
    elif kind == "tags" and not stays.all():
        units = _Units(carrier, bool(on_range[rows].any()))
        tags = entries[rows].partition("=")[1]
        is_outside = tags.equals("O")
        moved = np.flatnonzero(~stays & ~is_outside)
        moved = moved[np.argsort(words[rows[moved]], kind="stable")]
        letters = {name[:1] for name in tags.column().names}
        cells, is_taken = _tags(units, tags[moved].tolist(), words[rows[moved]], letters)
        if is_outside.any():
            is_free = ~is_taken & carrier.source.words.covers(units.starts, units.ends)
            is_free &= ~carrier.in_result(carrier.has_same_words)[units.sentences]
            outside = units.items[is_free]
    spelled = Strings.of([*(f"{key}={cell}" for cell in cells.values()), f"{key}=O"])
    picked = np.minimum(np.arange(len(cells) + len(outside)), len(cells))
    return stays, spelled[picked], np.append(np.fromiter(cells, np.int64), outside)


class _Units:
    """The words of the result, or its tokens, with the first and last for each input word."""

    def __init__(self, carrier: Carrier, of_tokens: bool) -> None:
        result, source = carrier.result, carrier.source
        words = np.flatnonzero(result.opens_token | (not of_tokens))
        self.items = 2 * words + ~(result.multiword[words] & of_tokens)
        self.starts, self.ends = result.starts[words], result.ends[words]
        self.sentences = np.searchsorted(result.offsets, words, side="right") - 1
        self.source = source
        first = np.minimum(np.searchsorted(self.starts, source.starts), len(words) - 1)
        last = np.searchsorted(self.ends, source.ends, side="right") - 1
        self.first = np.where(self.starts[first] == source.starts, first, -1)
        self.last = np.where(self.ends[last] == source.ends, last, -1)
        if not of_tokens:
            for edges in self.first, self.last:
                np.copyto(edges, carrier.word_of, where=carrier.word_of >= 0)

    def of_span(self, first: int, last: int, *, may_cross: bool = False) -> range:
        """Empty if an end of the span lies within a token, or a sentence ends within it."""
        start, stop = int(self.first[first]), int(self.last[last])
        fits = 0 <= start <= stop and (may_cross or self.sentences[start] == self.sentences[stop])
        return range(start, stop + 1) if fits else range(0)


def _tags(
    units: _Units, tags: list[str], words: Int64, letters: set[str]
) -> tuple[dict[int, str], Mask]:
    """The tag of each item, and which units any span touches."""
    source = units.source
    spans: list[tuple[int, int, str]] = []
    closing, single = ("L", "U") if letters & {"L", "U"} else ("E", "S")
    if not letters & {closing, single}:
        closing, single = "I", "B"
    is_open = False
    for tag, word in zip(tags, words.tolist(), strict=True):
        if is_open and tag[0] in "IEL" and source.starts[word] <= source.ends[spans[-1][1]]:
            spans[-1] = spans[-1][0], word, spans[-1][2]
        else:
            spans.append((word, word, tag[1:]))
        is_open = tag[0] in "BI"
    cells: dict[int, str] = {}
    is_taken = np.zeros(len(units.items), bool)
    for first, last, label in spans:
        own = units.of_span(first, last)
        if not own:
            start = np.searchsorted(units.ends, source.starts[first], side="right")
            is_taken[start : np.searchsorted(units.starts, source.ends[last])] = True
        elif not is_taken[own.start : own.stop].any():
            is_taken[own.start : own.stop] = True
            prefixes = single if len(own) == 1 else "B" + "I" * (len(own) - 2) + closing
            cells |= {int(units.items[k]): p + label for k, p in zip(own, prefixes, strict=True)}
    return cells, is_taken


def _brackets(
    units: _Units, values: list[str], words: Int64, sentences: Int64, may_stay_alone: Mask
) -> dict[int, str]:
    """The value of each item."""
    brackets = [(row, each) for row, value in enumerate(values) for each in _BRACKET.findall(value)]
    opened: list[int] = []
    partners = {}
    for k, (_, text) in enumerate(brackets):
        if text[0] == "(" and text[-1] == ")":
            partners[k] = k
        elif text[0] == "(":
            opened.append(k)
        else:
            fitting = (j for j in opened[::-1] if f"{brackets[j][1]}-".startswith(f"({text[:-1]}-"))
            if (j := next(fitting, None)) is not None:
                opened.remove(j)
                partners[j], partners[k] = k, j
    cells: dict[int, str] = defaultdict(str)
    for k, (row, text) in enumerate(brackets):
        if k not in partners:
            if may_stay_alone[row]:
                cells[int(units.items[units.first[words[row]]])] += text
            continue
        first, last = sorted([row, brackets[partners[k]][0]])
        own = units.of_span(words[first], words[last], may_cross=sentences[first] < sentences[last])
        if own and k <= partners[k]:
            cells[int(units.items[own[0]])] += text.rstrip(")") + ")" * (len(own) == 1)
        if len(own) > 1 and k >= partners[k]:
            closing = text[1:-1].partition("-")[0] + ")" if k == partners[k] else text
            cells[int(units.items[own[-1]])] += closing
    return cells
