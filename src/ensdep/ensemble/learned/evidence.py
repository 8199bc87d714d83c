"""What the votes say without gold: who copies whom, who is reliable, and what is usual."""

from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Mask
from ._model import Counts, agreement, leanings, weighted
from ._model import share as share
from .choices import Floats, Group, Integers

# An agreement raised to each of these counts as the share of a vote that two parsers have in
# common: from any likeness at all to being the same but for a few items.
_LIKENESS = {"unrelated": 4, "distinct": 24, "not copied": 256}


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
    reliability = np.minimum(np.maximum(log_odds - log_odds @ distinct / distinct.sum(), -2), 1)
    weights["reliable"] = distinct * np.exp(2 * reliability)
    single = {name: each.astype(np.float32) for name, each in weights.items()}
    return Voters(single, reliability.astype(np.float32), mean)


def is_disputed(values: Integers) -> Mask:
    return np.asarray(((values >= 0) & (values != values.max(axis=0))).any(axis=0))


def voters_on_values(values: Integers) -> Voters:
    """For ``(parsers, items)`` values, of which a negative one abstains."""
    return weigh_voters(*agreement(values))


def voters_on_proposals(proposers: Floats, cast: Floats) -> Voters:
    """For disputed ``(candidates, parsers)`` that each parser is for or against."""
    return voters_on_values(np.where(cast > 0, proposers, -1).T.astype(np.int64))


def vote_features(
    name: str, proposers: Floats, cast: Floats, voters: Voters, **traits: Floats
) -> dict[str, Floats]:
    """The share of the vote under each weighting, and the proposers' lead in each trait."""
    features = {
        f"{name} share, {key}": share(proposers, cast, weights)
        for key, weights in voters.weights.items()
    }
    leaning = leanings(proposers, cast, voters.weights["distinct"])
    for key, trait in {"reliability": voters.reliability, **traits}.items():
        features[f"{name} lead in {key}"] = weighted(leaning, trait)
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


def usual(counts: Counts, name: str, outcome: list[Int32], context: list[Int32]) -> Group:
    """How often a candidate's outcome comes up on other items with its context."""
    return dict(zip((f"usual {name}", f"rare {name}"), counts.rates(outcome, context), strict=True))


def frequencies(codes: Int32) -> Floats:
    """Half the logarithm of how often each value occurs."""
    counts = np.bincount(codes + 2)
    return (np.log(np.maximum(counts, 1)) / 2).astype(np.float32)[codes + 2]
