"""What the parsers know before they see any text, as scores [sentence, dependent, head]."""

from __future__ import annotations

import torch
from torch import Tensor

from .text import TAGS, Batch

ROOT = len(TAGS)

# After the universal rules of Naseem et al. (2010), turned to UD's content heads.
_NOMINAL = "ADJ ADP CCONJ DET NOUN NUM PROPN"
RULES = {
    "ROOT": "VERB",
    "VERB": "ADV AUX CCONJ NOUN PART PRON PROPN SCONJ VERB",
    "NOUN": _NOMINAL,
    "PROPN": _NOMINAL,
    "ADJ": "ADV",
}
FUNCTION_WORDS = "ADP AUX CCONJ DET PART SCONJ"


def _table(pairs: dict[str, str]) -> Tensor:
    names, table = (*TAGS, "ROOT"), torch.zeros(ROOT + 1, ROOT + 1)
    for head, dependents in pairs.items():
        table[[names.index(name) for name in dependents.split()], names.index(head)] = 1
    return table


_RULES = _table(RULES)
_FROM_FUNCTION_WORD = _table(dict.fromkeys(FUNCTION_WORDS.split(), " ".join(TAGS)))


def _by_tags(table: Tensor, batch: Batch) -> Tensor:
    tags = torch.nn.functional.pad(batch.tags, (1, 0), value=ROOT)
    return table[tags[:, :, None], tags[:, None, :]]


def rules(batch: Batch) -> Tensor:
    """1 for an arc that follows a rule."""
    return _by_tags(_RULES, batch)


def leaves(batch: Batch) -> Tensor:
    """UD's convention that a function word has no dependents. Some sentences must break it."""
    return -20 * _by_tags(_FROM_FUNCTION_WORD, batch)


def harmonic(batch: Batch) -> Tensor:
    """The start of Klein and Manning (2004): an arc weighs the inverse of its length."""
    position = torch.arange(batch.tags.shape[1] + 1)
    scores = -(position[:, None] - position).abs().clamp(min=1).log()
    scores[:, 0] = 0
    return scores.expand(len(batch.tags), -1, -1)
