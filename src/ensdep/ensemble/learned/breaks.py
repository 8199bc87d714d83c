"""The voted sentence breaks."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask, bounds
from ...limits import MAX_WORDS
from . import evidence
from ._loops import count_codes
from ._model import best_of
from .choices import Choices, Decide, Floats, Template, by_parser, numbered
from .matching import Match
from .passage import Passage, Words
from .spelling import CAPITAL, DIGIT, LOWER_CASE, Spelling
from .tags import proposals
from .tokens import Segmented
from .universal.inventory import tag_codes


def vote_breaks(
    passage: Passage,
    segmented: Segmented,
    forms: Spelling,
    matches: Sequence[Match],
    marked: Int64,
    decide: Decide,
    *,
    corrected: bool,
) -> tuple[Int64, Floats]:
    """The sentences' offsets, and the probability of a break before each word and at the end.

    A sentence begins at each of the `marked` positions that lies between two tokens.
    """
    words = segmented.words
    # Place i is before word i. No position stands for a place inside a multiword token.
    positions = np.append(np.where(words.opens_token, words.starts, -1), words.ends[-1])
    proposers = np.stack([_is_break(each, positions) for each in passage.parses]).T
    cast = np.stack([each.covers(positions, positions) for each in passage.parses]).T
    chances = np.asarray(proposers.any(axis=1), np.float64)
    is_settled = np.isin(positions, marked, kind="table")
    is_settled[[0, -1]] = True
    disputed = np.flatnonzero((chances > 0) & (cast > proposers).any(axis=1) & ~is_settled)
    chances[is_settled] = 1
    if len(disputed):
        votes = proposers.astype(np.float32), cast.astype(np.float32)
        chances[disputed] = decide(_choices(passage, segmented, forms, matches, *votes, disputed))
        _split_runs(chances, proposers, cast, disputed)
    for given in passage.base, passage.gold if corrected else None:
        if given:
            known = given.covers(positions, positions)
            chances[known] = _is_break(given, positions[known])
    chances[[0, -1]] = 1
    return np.flatnonzero(chances > 0.5), chances


def _is_break(parse: Words, positions: Int64) -> Mask:
    return np.isin(positions, np.concatenate(parse.sentence_spans), kind="table")


def _split_runs(chances: Floats, proposers: Mask, cast: Mask, disputed: Int64) -> None:
    """Parsers that never break at the same place outvote every break, so some must be forced.

    A sentence is split if every parser has three or more in it, or if it is too long to decode.
    """
    counts = np.cumsum(proposers[disputed] + 2 * ~cast[disputed], axis=0, dtype=np.int64)
    counts = np.pad(counts, [(1, 0), (0, 0)])
    while True:
        breaks = np.flatnonzero(chances > 0.5)
        firsts, stops = np.searchsorted(disputed, [breaks[:-1] + 1, breaks[1:]])
        is_run = ((counts[stops] - counts[firsts]).min(axis=1) >= 2) | (np.diff(breaks) > MAX_WORDS)
        runs = np.flatnonzero(is_run & (firsts < stops))
        if not len(runs):
            return
        # The likeliest break in the middle half, so that few rounds are needed.
        firsts, sizes = firsts[runs], (stops - firsts)[runs]
        firsts, sizes = firsts + sizes // 4, sizes - sizes // 4 * 2
        places = disputed[np.repeat(firsts - bounds(sizes)[:-1], sizes) + np.arange(sizes.sum())]
        chances[places[best_of(chances[places], np.repeat(runs, sizes))]] = 0.501


def _distances(is_break: Mask, places: Int64) -> tuple[Int64, Int64]:
    """To the last other break and to the next. The ends of the text count as breaks."""
    breaks = np.concatenate([[0], np.flatnonzero(is_break[1:-1]) + 1, [len(is_break) - 1]])
    last, following = (breaks[breaks.searchsorted(places + k) + k - 1] for k in (0, 1))
    return places - last, following - places


def _arcs_across(passage: Passage, matches: Sequence[Match], places: Int64) -> Floats:
    """``(2, places, parsers)``: all but those of punctuation, and the loose ones.

    A parser that sees one sentence here, yet joins its halves by one loose arc, half agrees.
    """
    result = np.zeros((2, len(places), len(matches)))
    sizes = np.diff(places, prepend=0, append=len(matches[0].parents))
    n_passed = np.repeat(np.arange(len(sizes)), sizes)  # the places up to each word
    for column, (parse, match) in enumerate(zip(passage.parses, matches, strict=True)):
        above = n_passed.take(match.parents, mode="clip")
        across = np.flatnonzero((n_passed != above) & (match.parents >= 0))
        labels = passage.relation_of(parse.columns["deprel"][match.partners[across]])
        ends = (
            np.minimum(n_passed[across], above[across]),
            np.maximum(n_passed[across], above[across]),
        )
        is_loose = passage.is_relation(labels, "parataxis", "list", "discourse")
        for counts, arcs in zip(
            result, (~passage.is_relation(labels, "punct"), is_loose), strict=True
        ):
            opened, closed = (np.bincount(end, arcs, len(sizes)) for end in ends)
            counts[:, column] = np.cumsum(opened - closed)[:-1]
    return result


def _choices(
    passage: Passage,
    segmented: Segmented,
    spelling: Spelling,
    matches: Sequence[Match],
    all_proposers: Floats,
    all_cast: Floats,
    places: Int64,
) -> Choices:
    words = segmented.words
    proposers, cast = all_proposers[places], all_cast[places]
    voters = evidence.voters_on_proposals(proposers, cast)
    weights = voters.weights["not copied"]
    shares = evidence.share(all_proposers, all_cast, weights)
    opponents = (cast - proposers) * weights.astype(np.float64)
    opponents /= opponents.sum(axis=1, keepdims=True)
    crossing, loose = _arcs_across(passage, matches, places)
    lengths = np.zeros(proposers.shape)  # of a parser's sentence here, or the shorter of its two
    for column, row in enumerate(all_proposers.T > 0):
        before, after = _distances(row, places)
        lengths[:, column] = np.where(row[places], np.minimum(before, after), before + after)
    lengths, is_likely = np.log(lengths) / 2, shares > 0.5
    before, after = _distances(is_likely, places)

    forms = words.columns["form"]
    previous = forms[places - 1]
    ends_in_word = previous >= 0
    spelled = passage.spelled("form")[previous[ends_in_word]].tolist()
    ends_in_word[previous >= 0] = list(map(str.isalnum, spelled))
    voted = tag_codes(passage.names["upos"]).take(proposals(passage, matches, "upos").max(axis=0))
    padded, kinds, tags = table = np.zeros((3, len(shares) + 1), np.int32)
    table[:, 1:-1] = forms + 1, spelling.kinds.take(forms), voted
    is_capital, n_likely = kinds[places + 1] == CAPITAL, np.count_nonzero(is_likely[1:-1]) + 2
    features = {
        **evidence.vote_features("break", proposers, cast, voters, parsing=segmented.quality),
        **evidence.turnout_features(cast, voters),
        "one arc across": (opponents * (crossing <= 1)).sum(axis=1),
        "arcs across": (opponents * np.minimum(crossing, 4)).sum(axis=1) / 2,
        "loose arc across": (opponents * (loose > 0)).sum(axis=1),
        "near a break": 1 / np.minimum(before, after),
        "shorter side": np.log(np.minimum(np.minimum(before, after), 30)) / 2,
        "both sides": np.log(np.minimum(before + after, 80)) / 2,
        "after a word": ends_in_word,
        "before a capital": is_capital,
        "before lower case": kinds[places + 1] == LOWER_CASE,
        "before a word": kinds[places + 1] >= DIGIT,
        "length with the break": (proposers * lengths).sum(axis=1) / proposers.sum(axis=1),
        "length without it": (opponents * lengths).sum(axis=1),
        "disputed breaks": np.full(len(places), len(places) / (len(places) + n_likely)),
        "previous kind of form": kinds[places],
        "next kind of form": kinds[places + 1],
        "previous tag": tags[places],
        "next tag": tags[places + 1],
    }

    def elsewhere(context: Int32) -> tuple[Floats, Int64]:
        """The shares of the other places with each one's context, and how many they are, plus 1."""
        met, own = count_codes(context, int(context.max()) + 1), context[places]
        proposed = np.flatnonzero(shares > 0)
        seen = np.bincount(context[proposed], shares[proposed], len(met))
        return np.maximum(seen[own] - shares[places], 0), met[own]

    for name, context in ("after", padded[:-1]), ("before", padded[1:]):
        features[f"usual {name} this form"] = np.divide(*elsewhere(context))
    for name, codes in ("kinds of form", kinds), ("tags", tags):
        seen, met = elsewhere(codes[:-1] * 32 + codes[1:])
        features[f"rare between these {name}"] = np.log((seen + 0.1) / met) / 4

    def templates() -> Iterator[Template]:
        last = passage.column("form", previous)
        capital, word = numbered(is_capital, 0, 1), numbered(ends_in_word, 0, 1)
        yield by_parser("parser", proposers, passage.parsers)
        yield Template({"previous form": last})
        yield Template({"next form": passage.column("form", forms[places])})
        yield Template({"after a word": word, "before a capital": capital})

    def truth() -> tuple[Floats, Mask]:
        assert passage.gold
        positions = words.starts[places]
        right = _is_break(passage.gold, positions)
        return right.astype(np.float64), passage.gold.covers(positions, positions)

    return Choices(
        "break",
        places,
        words.starts[places],
        features,
        templates,
        truth,
        proposers,
        cast,
        passage.parsers.names,
    )
