"""The voted sentence breaks."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...corpus.arrays import Int64, Mask, bounds
from ...limits import MAX_WORDS
from . import evidence
from ._groups import best_of
from .choices import Choices, Decide, Floats, Template, by_parser, numbered
from .matching import Match
from .passage import Passage
from .tokens import Segmented


def vote_breaks(
    passage: Passage,
    segmented: Segmented,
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
    has_break = np.zeros((passage.size + 2, len(passage.parses)), bool)
    for column, parse in enumerate(passage.parses):
        has_break[np.concatenate(parse.sentence_spans), column] = True
    proposers = has_break[positions].astype(np.float32)
    cast = np.stack([each.covers(positions, positions) for each in passage.parses], axis=1)
    chances = proposers.max(axis=1).astype(np.float64)
    is_settled = np.isin(positions, marked)
    is_settled[[0, -1]] = True
    disputed = np.flatnonzero((chances > 0) & (cast > proposers).any(axis=1) & ~is_settled)
    chances[is_settled] = 1
    if len(disputed):
        votes = proposers, cast.astype(np.float32)
        chances[disputed] = decide(_choices(passage, segmented, matches, *votes, disputed))
        _split_runs(chances, proposers, cast, disputed)
    for given in passage.base, passage.gold if corrected else None:
        if given:
            known = given.covers(positions, positions)
            chances[known] = np.isin(positions[known], np.concatenate(given.sentence_spans))
    chances[[0, -1]] = 1
    return np.flatnonzero(chances > 0.5), chances


def _split_runs(chances: Floats, proposers: Floats, cast: Mask, disputed: Int64) -> None:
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


def _choices(
    passage: Passage,
    segmented: Segmented,
    matches: Sequence[Match],
    all_proposers: Floats,
    all_cast: Floats,
    places: Int64,
) -> Choices:
    words, n_places = segmented.words, len(all_cast)
    proposers, cast = all_proposers[places], all_cast[places]
    voters = evidence.voters_on_proposals(proposers, cast)
    weights = voters.weights["not copied"]
    shares = evidence.share(all_proposers, all_cast, weights)
    opponents = (cast - proposers) * weights.astype(np.float64)
    opponents /= opponents.sum(axis=1, keepdims=True)

    # A parser that sees one sentence here, yet joins its halves by one loose arc, half agrees.
    crossing, loose = np.zeros((2, *proposers.shape))
    for column, (parse, match) in enumerate(zip(passage.parses, matches, strict=True)):
        dependents = np.flatnonzero(match.parents >= 0)
        labels = passage.relation_of(match.carry(parse.columns["deprel"]))[dependents]
        heads = match.parents[dependents]
        left, right = np.minimum(dependents, heads) + 1, np.maximum(dependents, heads) + 1
        counted = ~passage.is_relation(labels, "punct")
        is_loose = passage.is_relation(labels, "parataxis", "list", "discourse")
        for counts, arcs in (crossing, counted), (loose, is_loose):
            change = np.bincount(left, arcs, n_places) - np.bincount(right, arcs, n_places)
            counts[:, column] = np.cumsum(change)[places]

    likely = np.flatnonzero(np.concatenate([[True], shares[1:-1] > 0.5, [True]]))
    before = places - likely[np.searchsorted(likely, places) - 1]
    after = likely[np.searchsorted(likely, places, side="right")] - places
    forms = words.columns["form"]
    names = (*passage.names["form"], "")
    previous = [names[code] for code in forms[places - 1].tolist()]
    following = [names[code][:1] for code in forms[places].tolist()]
    is_capital = np.fromiter(map(str.isupper, following), bool)
    ends_in_word = np.fromiter(map(str.isalnum, previous), bool)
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
        "before lower case": np.fromiter(map(str.islower, following), bool),
        "before a word": np.fromiter(map(str.isalnum, following), bool),
    }
    padded = np.pad(forms.astype(np.int64) + 1, 1)
    for name, context in ("after", padded[:-1]), ("before", padded[1:]):
        met = np.bincount(context)[context[places]] - 1
        seen = np.bincount(context, shares)[context[places]] - shares[places]
        features[f"usual {name} this form"] = seen / (met + 1)

    def templates() -> Iterator[Template]:
        last = passage.column("form", forms[places - 1])
        capital, word = numbered(is_capital, 0, 1), numbered(ends_in_word, 0, 1)
        yield by_parser("parser", proposers, passage.parsers)
        yield Template({"previous form": last})
        yield Template({"next form": passage.column("form", forms[places])})
        yield Template({"after a word": word, "before a capital": capital})

    def truth() -> tuple[Floats, Mask]:
        assert passage.gold
        positions = words.starts[places]
        right = np.isin(positions, np.concatenate(passage.gold.sentence_spans))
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
