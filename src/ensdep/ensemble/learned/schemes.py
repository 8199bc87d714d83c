"""Which set of labels a parse uses."""

import numpy as np

from ...corpus.columns import Column
from ...metrics.universal import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_label

UD_RELATIONS = CONTENT_RELATIONS | FUNCTION_RELATIONS | {"punct"}
_STRAY = 0.03  # UD parsers make up a label now and then; version 1 differs on 8% of words


def is_ud(labels: Column) -> bool:
    """Whether there are labels, and nearly all are relations of Universal Dependencies 2."""
    counts = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1)[1:]
    is_other = [universal_label(name) not in UD_RELATIONS for name in labels.names]
    return bool(counts[np.array(is_other, bool)].sum() < _STRAY * counts.sum())
