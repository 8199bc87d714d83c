"""Which parser is the better one, with no gold.

Two parsers always tie in a vote, and three weak ones outvote a good one. So a first pass scores
each candidate without the votes: by what is likely in UD, and by what is usual in the text. On one
word that says little, but a parser's mean lead over thousands of words says much.
"""

from collections.abc import Iterator

import numpy as np

from . import evidence
from ._groups import weighted
from .choices import (
    SEGMENTATION,
    Choices,
    Decide,
    Floats,
    best_rival,
    group_starts,
    probabilities,
    rows_of,
)

_PRIOR_ITEMS = 100  # so many ties are added, since a lead on a few items is chance
_BONUS, _SEGMENTATION_BONUS = 0.3, 1.8  # on the log-odds of what a trusted parser proposes
_PER_DEFICIT, _PER_DISPUTE = 14, 2.5


def first_pass_features(choices: Choices, scores: Floats) -> dict[str, Floats]:
    chances = probabilities(scores, choices.items)
    total = np.bincount(choices.items, chances)[choices.items]
    found = {
        "first chance": chances,
        "first log-chance": np.log(chances + 1e-3) / 2,
        "first chance among the candidates": chances / total,
        "first chance of any": total,
    }
    return {name: values.astype(np.float32) for name, values in found.items()}


def mean_leads(choices: Choices, values: Floats) -> Floats:
    """For each parser: the value of what it proposes, less the mean for all that vote on the item.

    `values` has a last axis of candidates, which the result has of parsers.
    """
    proposers, cast = choices.proposers, choices.cast
    shares = evidence.share(proposers, cast, np.ones(cast.shape[1], np.float32))
    leads = (proposers - cast * shares[:, None]).astype(np.float64)
    n_items = len(group_starts(choices.items))
    return np.asarray(values.astype(np.float64) @ leads / (n_items + _PRIOR_ITEMS))


def features(choices: Choices, chances: Floats, qualities: Floats) -> Iterator[dict[str, Floats]]:
    """From the first pass's `chances`, and each parser's estimated lead in accuracy."""
    proposers, cast = choices.proposers, choices.cast
    voters = evidence.voters_on_proposals(proposers, cast)
    distinct = voters.weights["distinct"]
    # In this form a parser's standing is 1 for the best, and falls toward 0.
    standing = np.exp(4 * (qualities.astype(np.float64) - qualities.max())).astype(np.float32)
    best_for = (proposers * standing).max(axis=1)
    best_against = ((cast - proposers) * standing).max(axis=1)
    square = standing * standing
    yield {
        "judged first rival": best_rival(chances, choices.items),
        "judged lead": evidence.lead(proposers, cast, distinct, 4 * qualities),
        "judged share": evidence.share(proposers, cast, distinct * standing),
        "judged share, steeper": evidence.share(proposers, cast, distinct * square * square),
        "judged best proposer": best_for,
        "judged best opponent": best_against,
    }
    if choices.places is None:
        return

    # Wrong arcs come in clusters, so the first pass on the words around speaks of this one too.
    words, (parents, sentences) = choices.items, choices.places
    size = len(sentences) + 1
    plain = np.ones_like(distinct)
    turnout = np.maximum(weighted(cast, plain), 1)
    expected = np.bincount(words, chances * weighted(proposers, plain) / turnout)[words]
    gains = proposers.T * (chances - expected)
    own, below, around = (
        np.array([np.bincount(groups, row, size) for row in gains], np.float32).T
        for groups in (words, parents % size, sentences[words])
    )
    traits = {
        "the head's arc": rows_of(own, parents),
        "the dependents": rows_of(below, words),
        "the head's dependents": rows_of(below, parents),
        "the neighbours": rows_of(own, words - 1) + rows_of(own, words + 1),
        "the sentence": (rows_of(around, sentences[words]) - rows_of(own, words)) / 2,
    }
    yield {
        f"judged lead in {name}": evidence.local_lead(proposers, cast, voters, trait)
        for name, trait in traits.items()
    }


def trusting(decide: Decide, parser: int) -> Decide:
    """Departs from a parser that is known to be the best only on strong evidence."""

    def biased(choices: Choices) -> Floats:
        chances, items = decide(choices), choices.items
        own, cast = (each[:, parser].astype(float) for each in (choices.proposers, choices.cast))
        if choices.task in SEGMENTATION:
            odds = chances * np.exp(_SEGMENTATION_BONUS * (2 * own - cast))
            return np.asarray((odds / (odds + 1 - chances)).astype(np.float32), float)
        bonus = _BONUS + 30 / (len(items) + 20)  # a short text tells the model little
        if choices.task == "arc" and choices.is_disputed:
            # A model that ranks this parser low is wrong about the text, and more dispute gives
            # it more room to be wrong in.
            leads = mean_leads(choices, chances)
            deficit = np.delete(leads, parser).max(initial=-1) - leads[parser]
            disputed = 1 - choices.features["undisputed words"][0]
            bonus += _PER_DEFICIT * max(deficit + 0.02, 0) + _PER_DISPUTE * max(disputed - 0.35, 0)
        odds = chances * np.exp(bonus * own)
        scale = np.bincount(items, chances) / np.maximum(np.bincount(items, odds), 1e-300)
        return np.asarray((odds * scale[items]).astype(np.float32).astype(float))

    return biased
