"""The comment that says whether a person has checked a sentence.

``review`` writes ``# review_status = unchecked`` with a checksum of the cells, so a sentence that
comes back shows whether it was edited. The result of ``combine`` has ``checked`` or
``partly checked`` on its corrected sentences.
"""

import zlib

import numpy as np

from ...corpus import Corpus
from ...corpus.arrays import Mask

STATUS = "review_status"
CHECKED, PARTLY_CHECKED, UNCHECKED = "checked", "partly checked", "unchecked"
VOTED = "review_voted"
"""On a corrected sentence, the columns that its file leaves empty."""

# What these say is true of one run only, so they never pass from an input to the result.
OWN_COMMENTS = frozenset({STATUS, VOTED, "review_rank", "expected_errors"})
OWN_ATTRIBUTES = frozenset({"Ask", "Confidence", "RunnerUpHead", "RunnerUpDeprel"})


def mark_unchecked(corpus: Corpus) -> Corpus:
    """Mark each sentence of a CoNLL-U corpus. Any later change to its cells counts as an edit."""
    return corpus.with_comments({STATUS: _marks(corpus)})


def is_unchecked(corpus: Corpus) -> Mask:
    """Whether each sentence is still marked as unchecked, and unedited."""
    found = corpus.comment(STATUS)
    if not found or not any(name.startswith(UNCHECKED) for name in found.names):
        return np.zeros(len(corpus), bool)
    return np.asarray(np.array(found.tolist()) == np.array(_marks(corpus)))


def _marks(corpus: Corpus) -> list[str]:
    sentences = corpus.to_bytes().decode().split("\n\n")[: len(corpus)]
    return [f"{UNCHECKED} {zlib.crc32(_cells(each).encode()):08x}" for each in sentences]


def _cells(sentence: str) -> str:
    """Without what annotation tools change unasked: comments and the order of attributes."""
    cells = []
    for line in sentence.split("\n"):
        for cell in () if line.startswith("#") else line.split("\t"):
            kept = (a for a in cell.split("|") if a.partition("=")[0] not in OWN_ATTRIBUTES)
            cells.append("|".join(sorted(kept)) or "_")
    return "\t".join(cells)
