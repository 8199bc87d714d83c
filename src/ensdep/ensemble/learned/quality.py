"""Which parser is the better one: by the model's probabilities, or on the user's word."""

from dataclasses import replace

import numpy as np

from ._model import share
from .choices import SEGMENTATION, Choices, Decide, Floats, Group, group_starts

TRUST_FEATURES = "trusted for", "trusted against"
_PRIOR_ITEMS = 100  # so many ties are added, since a lead on a few items is chance
# The built-in model has learned what to make of a trusted parser. Bonuses on the log-odds of that
# parser's proposals make a loss rarer still.
_BONUS, _SEGMENTATION_BONUS = 0.1, 1.0
_USUAL_LEAD, _PER_DEFICIT = 0.15, 6
_USUAL_DISPUTE, _PER_DISPUTE = 0.45, 2.5


def mean_leads(choices: Choices, values: Floats) -> Floats:
    """For each parser: the value of what it proposes, less the mean for all voters on the item."""
    proposers, cast = choices.proposers, choices.cast
    shares = share(proposers, cast, np.ones(cast.shape[1], np.float32))
    leads = (proposers - cast * shares[:, None]).astype(np.float64)
    n_items = len(group_starts(choices.items))
    return np.asarray(values.astype(np.float64) @ leads / (n_items + _PRIOR_ITEMS))


def trust_features(choices: Choices) -> Group:
    """Both are 0 unless a parser is known to be the best."""
    if choices.trusted is None:
        proposes = votes = np.zeros(len(choices.items), np.float32)
    else:
        proposes, votes = choices.proposers[:, choices.trusted], choices.cast[:, choices.trusted]
    return dict(zip(TRUST_FEATURES, (proposes, votes - proposes), strict=True))


def trusting(decide: Decide, parser: int) -> Decide:
    """Departs from a parser that is known to be the best only on strong evidence."""

    def biased(choices: Choices) -> Floats:
        chances, items = decide(replace(choices, trusted=parser)), choices.items
        own, cast = (each[:, parser].astype(float) for each in (choices.proposers, choices.cast))
        if choices.task in SEGMENTATION:
            odds = chances * np.exp(_SEGMENTATION_BONUS * (2 * own - cast))
            return np.asarray((odds / (odds + 1 - chances)).astype(np.float32), float)
        bonus = _BONUS + 30 / (len(items) + 20)  # a short text tells the model little
        if choices.task == "arc" and choices.is_disputed:
            # A model that does not put this parser well ahead may be wrong about the text, and
            # more dispute gives it more room to be wrong in.
            leads = mean_leads(choices, chances)
            lead = leads[parser] - np.delete(leads, parser).max(initial=-1)
            bonus += _PER_DEFICIT * max(_USUAL_LEAD - lead, 0)
            disputed = 1 - float(choices.features["undisputed words"][0])
            bonus += _PER_DISPUTE * max(disputed - _USUAL_DISPUTE, 0)
        odds = chances * np.exp(bonus * own)
        scale = np.bincount(items, chances) / np.maximum(np.bincount(items, odds), 1e-300)
        return np.asarray((odds * scale[items]).astype(np.float32).astype(float))

    return biased
