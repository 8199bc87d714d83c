"""What the votes say without gold: who copies whom, who is reliable, and what is usual."""

from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ..votes import tally
from ._groups import sum_elsewhere, weighted
from .choices import Floats, Integers

# An agreement raised to each of these counts as the share of a vote that two parsers have in
# common: from any likeness at all to being the same but for a few items.
_LIKENESS = {"unrelated": 4, "distinct": 24, "not copied": 256}
_TINY = np.float32(1e-9)


class Voters(NamedTuple):
    """How far each parser's vote counts in one task."""

    weights: dict[str, Floats]
    """Several weightings. In each, parsers that copy one another share one vote."""
    reliability: Floats
    """How much more than the others a parser agrees with those it does not copy, in log-odds."""
    agreement: float
    """The mean agreement between such parsers."""

    @property
    def main(self) -> Floats:
        return self.weights["reliable"]


def weigh_voters(agreed: Floats, compared: Floats) -> Voters:
    """From the disputed items on which each two parsers agree, and on which both vote."""
    rate = agreed.astype(np.float64) / np.maximum(compared, 1)
    np.fill_diagonal(rate, 1)
    n_items = float(compared.max())
    # On a handful of items, parsers agree by chance. Copies then keep a part of their votes.
    weights = {
        name: (rate**power).sum(axis=1) ** -(n_items / (n_items + 1))
        for name, power in _LIKENESS.items()
    }
    distinct = weights["distinct"]
    judges = distinct * (1 - rate ** _LIKENESS["distinct"]) * compared
    mean = float(distinct @ (judges * rate).sum(axis=1) + 0.5) / float(
        distinct @ judges.sum(axis=1) + 1
    )
    own = ((judges * rate).sum(axis=1) + 20 * mean) / (judges.sum(axis=1) + 20)
    log_odds = np.log((own + 0.02) / (1.02 - own))
    reliability = np.clip(log_odds - np.average(log_odds, weights=distinct), -2, 1)
    weights["reliable"] = distinct * np.exp(2 * reliability)
    single = {name: each.astype(np.float32) for name, each in weights.items()}
    return Voters(single, reliability.astype(np.float32), mean)


def is_disputed(values: Integers) -> Mask:
    return np.asarray(((values >= 0) & (values != values.max(axis=0))).any(axis=0))


def voters_on_values(values: Integers) -> Voters:
    """For ``(parsers, items)`` values, of which a negative one abstains."""
    values = values.compress(is_disputed(values), axis=1)
    cast = values >= 0
    agreed = [[*map(np.count_nonzero, (values == row) & cast)] for row in values]
    present = cast.astype(np.float32)
    return weigh_voters(np.array(agreed, np.float32), present @ present.T)


def voters_on_proposals(proposers: Floats, cast: Floats) -> Voters:
    """For disputed ``(candidates, parsers)`` that each parser is for or against."""
    opponents = cast - proposers
    return weigh_voters(proposers.T @ proposers + opponents.T @ opponents, cast.T @ cast)


def share(proposers: Floats, cast: Floats, weights: Floats) -> Floats:
    """The proposers' part of the weight that was cast."""
    return weighted(proposers, weights) / np.maximum(weighted(cast, weights), _TINY)


def lead(proposers: Floats, cast: Floats, weights: Floats, trait: Floats) -> Floats:
    """How far the proposers' share of the vote rises when each parser's counts by its trait."""
    total, scaled = np.maximum(weighted(cast, weights), _TINY), weights * trait
    expected = weighted(proposers, weights) / total * weighted(cast, scaled)
    return np.asarray(4 * (weighted(proposers, scaled) - expected) / total)


def vote_features(
    name: str, proposers: Floats, cast: Floats, voters: Voters, **traits: Floats
) -> dict[str, Floats]:
    """The share of the vote under each weighting, and the proposers' lead in each trait."""
    features = {
        f"{name} share, {key}": share(proposers, cast, weights)
        for key, weights in voters.weights.items()
    }
    for key, trait in {"reliability": voters.reliability, **traits}.items():
        features[f"{name} lead in {key}"] = lead(proposers, cast, voters.weights["distinct"], trait)
    return features


def turnout_features(cast: Floats, voters: Voters) -> dict[str, Floats]:
    """How many parsers vote, and how alike they are."""
    distinct = voters.weights["distinct"]
    total = weighted(cast, distinct)
    return {
        "turnout": total / np.float32(distinct.sum(dtype=np.float64)),
        "few voters": 1 / np.maximum(total, 1),
        "agreement": np.full(len(cast), voters.agreement, np.float32),
    }


def key(first: Integers, *others: Integers) -> Int64:
    """One number for each combination of codes, such as a form and a tag.

    It is unique for three columns of up to two million codes, and a hash beyond that.
    """
    result = first.astype(np.int64)
    for column in others:
        result *= 2**21 + 1
        result += column
    return result


def usual(
    name: str,
    outcome: Integers,
    context: Int64,
    shares: Floats,
    items: Int64,
    rows: Int64,
    proposers: Floats,
) -> dict[str, Floats]:
    """How often the outcome of each of the `rows` comes up on other items with its context.

    That is counted in shares of the vote, on undisputed items alone, and in its proposers' output.
    """
    seen = sum_elsewhere(key(context, outcome), shares, items, rows, proposers)
    met = sum_elsewhere(context, shares, items, rows, proposers)
    met += 1
    rate = (seen[0] / met[0]).astype(np.float32)
    seen += 0.1
    seen /= met
    logs = np.log(seen, out=seen).astype(np.float32) / 4
    return {
        f"usual {name}": rate,
        f"rare {name}": logs[0],
        f"undisputed {name}": logs[1],
        f"consistent {name}": logs[2],
    }


def local_lead(proposers: Floats, cast: Floats, voters: Voters, trait: Floats) -> Floats:
    """As `lead`, for a ``(candidates, parsers)`` trait."""
    weights = voters.weights["distinct"]
    total = np.maximum(weighted(cast, weights), _TINY)
    expected = weighted(proposers, weights) / total * weighted(cast * trait, weights)
    return np.asarray(4 * (weighted(proposers * trait, weights) - expected) / total)


def leader(values: Int32, weights: Floats) -> Int32:
    """The heaviest of each item's ``(parsers, items)`` values. The earlier parser wins a tie."""
    result: Int32 = values.max(axis=0)
    disputed = np.flatnonzero(is_disputed(values))
    own = values.take(disputed, axis=1)
    weights = weights.take(disputed, axis=1) if weights.ndim == 2 else weights
    support = tally(own, None, weights.astype(np.float64))[1]
    result[disputed] = own[support.argmax(axis=0), np.arange(len(disputed))]
    return result
