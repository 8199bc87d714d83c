"""The voted tokens, with the words inside multiword tokens.

Every token that a parser proposes gets a probability. The result is the path through them, from
the start of the text to its end, with the most expected right words over wrong ones.
"""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask, bounds, word_indices
from ...corpus.columns import Column
from . import evidence
from ._groups import number
from .choices import Choices, Decide, Floats, Template, by_parser, group_starts, numbered
from .matching import Matcher
from .passage import Passage, Words

_CERTAIN = 1e6  # a gain that no vote outweighs
_CLASSES = "CLNPZ"
_SHAPES = tuple(
    "".join(kind for k, kind in enumerate(_CLASSES) if bits >> k & 1) for bits in range(32)
)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """The distinct tokens of all the parses, in the order of their starts."""

    starts: Int64
    ends: Int64
    sizes: Int64
    """The words in each."""
    spellings: Int64
    """Equal for tokens that have the same form and the same words, wherever they stand."""
    forms: Int32
    first_words: Int64
    """Where a token's words are, among those of all the parses laid end to end."""
    of_word: list[Int64]
    """For each parse, each word's token."""


class Segmented(NamedTuple):
    words: Words
    """As one sentence. A word whose form is -1 is what a correction left of a token."""
    certainty: Floats
    """The probability of each word's token."""
    quality: Floats
    """Each parser's reliability in parsing, which says something of its other work too."""


def vote_tokens(passage: Passage, decide: Decide, *, corrected: bool) -> Segmented:
    """The base's tokens win, and with `corrected`, gold's win over all wherever it has any."""
    given = [each for each in (passage.base, passage.gold if corrected else None) if each]
    parses = [*passage.parses, *given]
    if all(_has_same_tokens(parses[0], each) for each in parses[1:]):
        return _undisputed(passage)
    tokens, n_parsers = _distinct_tokens(parses), len(passage.parses)
    proposed = np.zeros((len(tokens.starts), len(parses)), np.float32)
    for column, own in enumerate(tokens.of_word):
        proposed[own, column] = 1
    proposers = proposed[:, :n_parsers]
    cast = np.stack([each.covers(tokens.starts, tokens.ends) for each in passage.parses], axis=1)
    is_proposed, is_opposed = proposers.any(axis=1), (cast > proposers).any(axis=1)
    quality = _parsing_quality(passage, tokens.of_word, np.asarray(is_proposed & ~is_opposed))
    certainty = np.ones(len(tokens.starts))
    if len(disputed := np.flatnonzero(is_proposed & is_opposed)):
        votes = proposers, cast.astype(np.float32)
        certainty[disputed] = decide(_choices(passage, tokens, *votes, disputed, quality))
    gains = tokens.sizes * (certainty - 0.5)
    for k, parse in enumerate(given, n_parsers):
        opens = np.flatnonzero(parse.opens_token)
        fixed = tokens.of_word[k][opens]
        gains[fixed], certainty[fixed] = _CERTAIN ** (2 if parse is passage.gold else 1), 1
        # Equal tokens may differ in the spaces within them, or in a typo that gold mends.
        tokens.first_words[fixed] = sum(len(each.starts) for each in parses[:k]) + opens
    chosen, starts, ends = _best_tokens(tokens, gains)

    sizes = np.where(chosen >= 0, tokens.sizes[chosen], 1)
    words = np.repeat(tokens.first_words[chosen] - bounds(sizes)[:-1], sizes)
    words = np.where(np.repeat(chosen, sizes) >= 0, words + np.arange(len(words)), -1)
    forms, surface = (
        np.concatenate([*(each.columns[name] for each in parses), [np.int32(-1)]])[words]
        for name in ("form", "token")
    )
    voted = _as_sentence(np.repeat(starts, sizes), np.repeat(ends, sizes), forms, surface)
    return Segmented(voted, np.repeat(np.append(certainty, 0.5)[chosen], sizes), quality)


def _has_same_tokens(one: Words, other: Words) -> bool:
    pairs = ([w.starts, w.ends, w.columns["form"], w.columns["token"]] for w in (one, other))
    return all(map(np.array_equal, *pairs))


def _undisputed(passage: Passage) -> Segmented:
    words = passage.parses[0]
    token_of = np.cumsum(words.opens_token, dtype=np.int64) - 1
    is_agreed = np.ones(token_of[-1] + 1, bool)
    quality = _parsing_quality(passage, [token_of] * len(passage.parses), is_agreed)
    voted = _as_sentence(words.starts, words.ends, words.columns["form"], words.columns["token"])
    return Segmented(voted, np.ones(len(token_of)), quality)


def _as_sentence(starts: Int64, ends: Int64, forms: Int32, tokens: Int32) -> Words:
    words = Words(starts, ends, np.array([0, len(starts)], np.int64), np.full(len(starts), -2))
    # A multiword token of one word is a plain word, spelled as the text is.
    words.columns.update(form=np.where(words.multiword, forms, tokens), token=tokens)
    return words


def _best_tokens(tokens: Tokens, gains: Floats) -> tuple[Int64, Int64, Int64]:
    """As `best_path`, which is spared the many tokens that overlap no other."""
    starts, ends = tokens.starts, tokens.ends
    is_clear = np.concatenate([[True], starts[1:] >= np.maximum.accumulate(ends)[:-1], [True]])
    is_alone = is_clear[:-1] & is_clear[1:]
    alone, rivals = np.flatnonzero(is_alone), np.flatnonzero(~is_alone)
    if not len(rivals):
        return alone, starts, ends
    chosen, firsts, lasts = best_path(starts[rivals], ends[rivals], gains[rivals])
    places = np.searchsorted(starts[alone], firsts)
    return (
        np.insert(alone, places, np.append(rivals, -1)[chosen]),
        np.insert(starts[alone], places, firsts),
        np.insert(ends[alone], places, lasts),
    )


def _distinct_tokens(parses: list[Words]) -> Tokens:
    starts, ends, opens, forms, surface = map(
        np.concatenate,
        zip(
            *(
                (
                    each.starts,
                    each.ends,
                    each.opens_token,
                    each.columns["form"],
                    each.columns["token"],
                )
                for each in parses
            ),
            strict=True,
        ),
    )
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(opens))
    ranks = np.zeros(len(firsts), np.int64)
    if len(multiword := np.flatnonzero(sizes > 1)):
        inner, edges = word_indices(bounds(sizes), multiword), bounds(sizes[multiword])
        place = inner - np.repeat(firsts[multiword], sizes[multiword])
        mixed = (forms[inner] * 64 + place + 65).astype(np.uint64) * _MIX
        hashes = np.add.reduceat((mixed ^ mixed >> np.uint64(29)) * _MIX, edges[:-1])
        ranks[multiword] = np.unique(hashes >> np.uint64(8), return_inverse=True)[1] + 1
    widths = ends[firsts] - starts[firsts]
    keys = (starts[firsts] * (widths.max() + 1) + widths) * (ranks.max() + 1) + ranks
    # Of equal tokens, the first that has a form stands for all.
    order = np.argsort(2 * keys + (surface[firsts] < 0), kind="stable")
    is_new = np.diff(keys[order], prepend=-1) != 0
    token_of = np.empty(len(order), np.int64)
    token_of[order] = np.cumsum(is_new) - 1
    kept = order[is_new]
    words = firsts[kept]
    splits = np.cumsum([len(each.starts) for each in parses])[:-1]
    return Tokens(
        starts[words],
        ends[words],
        sizes[kept],
        number(surface[words], ranks[kept]),
        surface[words],
        words,
        np.split(np.repeat(token_of, sizes), splits),
    )


def _parsing_quality(passage: Passage, token_of: list[Int64], agreed: Mask) -> Floats:
    """Reliability on the arcs between tokens that nobody disputes."""
    arcs = np.full((len(passage.parses), len(agreed)), -1)
    n_labels = len(passage.relations.names) + 1
    for row, parse, own in zip(arcs, passage.parses, token_of, strict=False):
        heads = np.append(np.where(agreed[own], own + 1, -1), [-1, 0])[parse.parents]
        values = heads * n_labels + passage.relation_of(parse.columns["deprel"]) + 1
        row[own] = np.where((heads >= 0) & agreed[own], values, -1)
    return evidence.voters_on_values(arcs).reliability


def _choices(
    passage: Passage,
    tokens: Tokens,
    all_proposers: Floats,
    all_cast: Floats,
    disputed: Int64,
    quality: Floats,
) -> Choices:
    proposers, cast = all_proposers[disputed], all_cast[disputed]
    voters = evidence.voters_on_proposals(proposers, cast)
    shares = evidence.share(all_proposers, all_cast, voters.weights["not copied"])
    starts, ends, sizes = tokens.starts[disputed], tokens.ends[disputed], tokens.sizes[disputed]
    forms, spellings = tokens.forms[disputed], tokens.spellings[disputed]
    own = shares[disputed]

    edge = np.bincount(tokens.starts, shares, passage.size + 1)
    edge[-1] = 1
    inner = np.cumsum(edge)
    span = number(tokens.starts, tokens.ends)
    all_lengths, all_shapes = _shapes(passage.names["token"], tokens.forms)
    lengths, shapes = all_lengths[disputed], all_shapes.take(disputed)
    is_unopposed = shares > 0.999
    won = np.bincount(tokens.spellings, shares)[spellings] - own
    met = np.bincount(tokens.spellings, shares > 0)[spellings] - 1
    unopposed = np.bincount(tokens.spellings, is_unopposed)[spellings]
    kinds = number(all_shapes.codes, tokens.sizes > 1)
    kind_rate = (np.bincount(kinds, is_unopposed) + 0.5) / (np.bincount(kinds, shares > 0) + 1)
    attested = {
        "share elsewhere": (won + 0.5 * own) / (met + 0.5) - own,
        "proposed elsewhere": met / (met + 2),
        "unopposed elsewhere": unopposed / (unopposed + 1),
        "shape unopposed elsewhere": np.log(kind_rate[kinds[disputed]] + 0.02) / 2,
    }
    traits = {"brevity": _brevity(passage, voters, len(disputed))}
    for name in "unopposed elsewhere", "shape unopposed elsewhere":
        means = attested[name] @ proposers / (proposers.sum(axis=0) + 5)
        traits[name] = (means - np.average(means, weights=voters.weights["distinct"])).astype(
            np.float32
        )
    features = {
        **evidence.vote_features("token", proposers, cast, voters, **traits),
        **evidence.turnout_features(cast, voters),
        **attested,
        "span share": np.bincount(span, shares)[span[disputed]],
        "weaker end": np.minimum(edge[starts], edge[ends]),
        "stronger end": np.maximum(edge[starts], edge[ends]),
        "ends inside": np.minimum(inner[ends - 1] - inner[starts], 2),
        "multiword": sizes > 1,
        "length": np.log(np.minimum(lengths, 20)) / 2,
        "letters with punctuation": _is_any(shapes, "LP", "LNP", "LPZ"),
        "punctuation": _is_any(shapes, "P"),
    }
    nodes, inverse = np.unique(np.append(starts, ends), return_inverse=True)
    tails, tips = np.split(inverse, 2)
    for name, values in attested.items():
        steps = np.bincount(inverse, np.append(own * values, -own * values))
        running = np.append(0, np.cumsum(np.cumsum(steps)[:-1] * np.diff(nodes)))
        features[f"{name}, over rivals"] = values - (running[tips] - running[tails]) / (
            ends - starts
        )

    def templates() -> Iterator[Template]:
        token, size = passage.column("token", forms), numbered(sizes, 1, 4)
        length = numbered(lengths, 1, 6)
        yield by_parser("parser", proposers, passage.parsers)
        yield by_parser("parser", proposers, passage.parsers, words=size)
        yield by_parser("parser", proposers, passage.parsers, shape=shapes)
        yield Template({"token": token, "words": size})
        yield Template({"shape": shapes, "length": length, "words": size})

    def truth() -> tuple[Floats, Mask]:
        assert passage.gold
        right, seen = np.zeros((2, len(tokens.starts)))
        match = Matcher(passage, passage.gold)
        for parse, token_of in zip(passage.parses, tokens.of_word, strict=False):
            found = match(parse)
            right += np.bincount(token_of[found.partners[found.exact]], minlength=len(right))
            seen += np.bincount(token_of, minlength=len(seen))
        return right[disputed] / seen[disputed], passage.gold.covers(starts, ends)

    return Choices(
        "token",
        disputed,
        starts,
        features,
        templates,
        truth,
        proposers,
        cast,
        passage.parsers.names,
    )


def _brevity(passage: Passage, voters: evidence.Voters, n_disputed: int) -> Floats:
    """How much more briefly than the others each parser's words and their vocabulary encode."""
    letters = np.fromiter(map(len, passage.names["form"]), np.int64)
    costs = []
    for parse in passage.parses:
        counts = np.bincount(parse.columns["form"] + 1, minlength=len(letters) + 1)[1:]
        used = counts > 0
        spelling = 2.5 * (letters[used] + 1).sum()
        cost = spelling - counts[used] @ np.log(counts[used] / max(counts.sum(), 1))
        covered = np.subtract(*parse.sentence_spans[::-1]).sum()
        costs.append(cost * passage.size / covered if cost else np.nan)
    known = np.isfinite(costs)
    mean = np.average(np.array(costs)[known], weights=voters.weights["distinct"][known])
    return np.asarray(
        np.tanh(np.nan_to_num(mean - np.array(costs)) / (n_disputed + 50)).astype(np.float32)
    )


def _is_any(column: Column, *names: str) -> Mask:
    return np.array([name in names for name in column.names])[column.codes]


def _shapes(names: tuple[str, ...], forms: Int32) -> tuple[Int64, Column]:
    """Each form's characters, and the Unicode classes among them, such as LP for "e.g."."""
    points = np.frombuffer("\n".join([*names, ""]).encode("utf-32-le"), "<u4")
    stops = np.flatnonzero(points == ord("\n"))
    starts = np.append(0, stops[:-1] + 1)
    bits = np.zeros(points.max() + 1, np.uint8)
    for point in np.flatnonzero(np.bincount(points)).tolist():
        kind = unicodedata.category(chr(point))[0].replace("M", "L").replace("S", "P")
        bits[point] = (point != ord("\n")) << _CLASSES.index(kind)
    shapes = np.bitwise_or.reduceat(bits[points], starts).astype(np.int32)
    return (stops - starts)[forms], Column(shapes[forms], _SHAPES)


def best_path(starts: Int64, ends: Int64, gains: Floats) -> tuple[Int64, Int64, Int64]:
    """The spans that tile the text with the largest gain: their indices, starts and ends.

    Where none fit, a span with the index -1 fills the gap. The text falls into stretches that no
    span leaves, and the Viterbi search takes a step in all of them at once.
    """
    nodes, inverse = np.unique(np.concatenate([starts, ends]), return_inverse=True)
    tails, tips = np.split(inverse, 2)
    n_spans, n_nodes = len(starts), len(nodes)
    is_inside = np.cumsum(np.bincount(tails + 1, minlength=n_nodes) - np.bincount(tips)) > 0
    gaps = np.flatnonzero(is_inside[:-1] | is_inside[1:])
    tails, tips = np.append(tails, gaps), np.append(tips, gaps + 1)
    gains = np.append(gains, -_CERTAIN * np.diff(nodes)[gaps])

    opened = np.maximum.accumulate(np.where(is_inside, 0, np.arange(n_nodes)))
    steps = tips - opened[tips - 1]
    order = np.argsort(steps, kind="stable")
    best, last = np.full(n_nodes, -np.inf), np.full(n_nodes, -1)
    for spans in np.split(order, group_starts(steps[order])[1:]):
        totals = gains[spans] + np.where(is_inside[tails[spans]], best[tails[spans]], 0)
        ranked = np.argsort(totals, kind="stable")
        best[tips[spans[ranked]]], last[tips[spans[ranked]]] = totals[ranked], spans[ranked]

    path, reached = [], np.flatnonzero(~is_inside & (last >= 0))
    while len(reached):
        path.append(last[reached])
        reached = tails[path[-1]][is_inside[tails[path[-1]]]]
    chosen = np.concatenate(path)
    chosen = chosen[np.argsort(tails[chosen])]
    is_joined = np.append(False, (chosen[1:] >= n_spans) & (chosen[:-1] >= n_spans))
    firsts, lasts = chosen[~is_joined], chosen[~np.append(is_joined[1:], False)]
    return np.where(firsts < n_spans, firsts, -1), nodes[tails[firsts]], nodes[tips[lasts]]
