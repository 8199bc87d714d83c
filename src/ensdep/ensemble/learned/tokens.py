"""The voted tokens, with the words inside multiword tokens.

Every token that a parser proposes gets a probability. The result is the path through them, from
the start of the text to its end, with the most expected right words over wrong ones.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ...corpus.columns import Column
from . import evidence
from ._loops import arcs_between, best_path, count_codes, distinct_tokens, letter_classes
from ._model import number
from .choices import Choices, Decide, Floats, Template, by_parser, numbered, ranks_in_group, rows_of
from .matching import Matcher
from .passage import Passage, Words

_CERTAIN = 1e6  # a gain that no vote outweighs
_CLASSES = "CLNPZ"
_SHAPES = tuple(
    "".join(kind for k, kind in enumerate(_CLASSES) if bits >> k & 1) for bits in range(32)
)


class Tokens(NamedTuple):
    """The distinct tokens of all the parses, in the order of their starts."""

    starts: Int64
    ends: Int64
    sizes: Int64
    """The words in each."""
    words: Int64
    """A hash of those of a multiword token, and 0 for any other."""
    first_words: Int64
    """Where a token's words are, among those of all the parses laid end to end."""
    forms: Int32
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
    tokens, n_parsers = Tokens(*distinct_tokens(list(map(_spelled, parses)))), len(passage.parses)
    proposers = np.zeros((n_parsers, len(tokens.starts)), bool)
    for row, own in zip(proposers, tokens.of_word, strict=False):
        row[own] = True
    cast = np.stack([each.covers(tokens.starts, tokens.ends) for each in passage.parses])
    is_proposed, is_opposed = proposers.any(axis=0), (cast > proposers).any(axis=0)
    is_agreed = np.asarray(is_proposed & ~is_opposed)
    quality = _parsing_quality(passage, tokens.of_word, is_agreed)
    certainty = np.ones(len(tokens.starts))
    if len(disputed := np.flatnonzero(is_proposed & is_opposed)):
        having, voting = (
            rows_of(each.T, disputed).astype(np.float32) for each in (proposers, cast)
        )
        choices = _choices(passage, tokens, is_agreed, disputed, having, voting)
        certainty[disputed] = decide(choices)
    gains = tokens.sizes * (certainty - 0.5)
    for k, parse in enumerate(given, n_parsers):
        opens = np.flatnonzero(parse.opens_token)
        fixed = tokens.of_word[k][opens]
        gains[fixed], certainty[fixed] = _CERTAIN ** (2 if parse is passage.gold else 1), 1
        # Equal tokens may differ in the spaces within them, or in a typo that gold mends.
        tokens.first_words[fixed] = sum(len(each.starts) for each in parses[:k]) + opens
        tokens.forms[fixed] = parse.columns["token"][opens]
    chosen, starts, ends = best_path(tokens.starts, tokens.ends, gains, tokens.sizes, -_CERTAIN)
    voted = _as_sentence(starts, ends, np.append(tokens.forms, np.int32(-1))[chosen])
    if len(inner := np.flatnonzero(voted.multiword)):
        words = tokens.first_words[chosen[inner]] + ranks_in_group(chosen[inner])
        voted.columns["form"][inner] = np.concatenate([p.columns["form"] for p in parses])[words]
    return Segmented(voted, np.append(certainty, 0.5)[chosen], quality)


def _spelled(words: Words) -> tuple[Int64, Int64, Int32, Int32]:
    return words.starts, words.ends, words.columns["form"], words.columns["token"]


def _has_same_tokens(one: Words, other: Words) -> bool:
    return all(starmap(np.array_equal, zip(_spelled(one), _spelled(other), strict=True)))


def _undisputed(passage: Passage) -> Segmented:
    words = passage.parses[0]
    token_of = np.cumsum(words.opens_token, dtype=np.int64) - 1
    is_agreed = np.ones(token_of[-1] + 1, bool)
    quality = _parsing_quality(passage, [token_of] * len(passage.parses), is_agreed)
    voted = _as_sentence(words.starts, words.ends, words.columns["token"])
    np.copyto(voted.columns["form"], words.columns["form"], where=voted.multiword)
    return Segmented(voted, np.ones(len(token_of)), quality)


def _as_sentence(starts: Int64, ends: Int64, tokens: Int32) -> Words:
    """Each word is spelled as its token. So a multiword token of one word is a plain word."""
    offsets, parents = np.array([0, len(starts)], np.int64), np.full(len(starts), -2, np.int64)
    return Words(starts, ends, offsets, parents, {"form": tokens.copy(), "token": tokens})


def _parsing_quality(passage: Passage, token_of: list[Int64], is_agreed: Mask) -> Floats:
    """Reliability on the arcs between tokens that nobody disputes."""
    arcs, relations = np.empty((len(passage.parses), len(is_agreed)), np.int64), passage.relations
    for row, parse, own in zip(arcs, passage.parses, token_of, strict=False):
        arcs_between(row, is_agreed, own, parse.parents, parse.columns["deprel"], relations.codes)
    return evidence.voters_on_values(arcs).reliability


def _choices(
    passage: Passage,
    tokens: Tokens,
    is_agreed: Mask,
    disputed: Int64,
    proposers: Floats,
    cast: Floats,
) -> Choices:
    voters = evidence.voters_on_proposals(proposers, cast)
    own = evidence.share(proposers, cast, voters.weights["not copied"])
    starts, ends, sizes = tokens.starts[disputed], tokens.ends[disputed], tokens.sizes[disputed]
    forms, names = tokens.forms[disputed], passage.spelled("form")
    letters, classes = letter_classes(names.data.decode(), len(names), _bit)
    lengths, shapes = letters[forms].astype(np.int64), Column(classes[forms], _SHAPES)

    # The shares of the tokens that start before each end of a disputed one, and of those at it.
    before = np.zeros(len(is_agreed) + 1)
    before[1:], before[disputed + 1] = is_agreed, own
    before, edges = np.cumsum(before), np.stack([starts, ends])
    left, right = (before[tokens.starts.searchsorted(edges + step)] for step in (0, 1))
    edge = np.where(edges == passage.size, 1, right - left)
    span = number(starts, ends)

    # Each token's spelling: its form, or after those, a multiword token's form and words.
    spelled, multiword = tokens.forms + 1, np.flatnonzero(tokens.sizes > 1)
    later = len(classes) + 1 + number(tokens.forms[multiword], tokens.words[multiword])
    kinds = np.zeros(later.max(initial=len(classes)) + 1, np.int64)
    kinds[: len(classes) + 1] = 2 * np.append(classes[-1:], classes)
    spelled[multiword], kinds[later] = later, 2 * classes[tokens.forms[multiword]] + 1
    spellings, n_agreed = spelled[disputed], count_codes(spelled[is_agreed], len(kinds))

    def per_spelling(values: Floats | Mask) -> Floats:
        return np.asarray(n_agreed + np.bincount(spellings, values, len(kinds)))

    all_met, all_unopposed = per_spelling(own > 0), per_spelling(own > 0.999)
    won, met = per_spelling(own)[spellings] - own, all_met[spellings] - 1
    unopposed = all_unopposed[spellings]
    kind_rate = (np.bincount(kinds, all_unopposed) + 0.5) / (np.bincount(kinds, all_met) + 1)
    attested = {
        "share elsewhere": (won + 0.5 * own) / (met + 0.5) - own,
        "proposed elsewhere": met / (met + 2),
        "unopposed elsewhere": unopposed / (unopposed + 1),
        "shape unopposed elsewhere": np.log(kind_rate[kinds[spellings]] + 0.02) / 2,
    }
    traits = {"brevity": _brevity(passage, letters, voters, len(disputed))}
    for name in "unopposed elsewhere", "shape unopposed elsewhere":
        means = attested[name] @ proposers / (proposers.sum(axis=0) + 5)
        traits[name] = (means - np.average(means, weights=voters.weights["distinct"])).astype(
            np.float32
        )
    features = {
        **evidence.vote_features("token", proposers, cast, voters, **traits),
        **evidence.turnout_features(cast, voters),
        **attested,
        "span share": np.bincount(span, own)[span],
        "weaker end": edge.min(axis=0),
        "stronger end": edge.max(axis=0),
        "ends inside": np.minimum(left[1] - right[0], 2),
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


def _brevity(passage: Passage, letters: Int32, voters: evidence.Voters, n_disputed: int) -> Floats:
    """How much more briefly than the others each parser's words and their vocabulary encode."""
    costs = []
    for parse in passage.parses:
        counts = count_codes(parse.columns["form"], len(letters))
        used = np.flatnonzero(counts)
        counts, spelling = counts[used], 2.5 * (letters[used] + 1).sum()
        cost = spelling - counts @ np.log(counts / max(counts.sum(), 1))
        covered = np.subtract(*parse.sentence_spans[::-1]).sum()
        costs.append(cost * passage.size / covered if cost else np.nan)
    known = np.isfinite(costs)
    mean = np.average(np.array(costs)[known], weights=voters.weights["distinct"][known])
    return np.asarray(
        np.tanh(np.nan_to_num(mean - np.array(costs)) / (n_disputed + 50)).astype(np.float32)
    )


def _is_any(column: Column, *names: str) -> Mask:
    return np.array([name in names for name in column.names])[column.codes]


@cache
def _bit(character: str) -> int:
    """That of its Unicode class in a shape, such as LP for "e.g."."""
    kind = unicodedata.category(character)[0].replace("M", "L").replace("S", "P")
    return 1 << _CLASSES.index(kind)
