"""The comment that says whether a person has checked a sentence.

``review`` writes ``# review_status = unchecked`` with a checksum of the cells, so a sentence that
comes back shows whether it was edited. The result of ``combine`` has ``checked`` or
``partly checked`` on its corrected sentences.
"""

import re
import zlib

import numpy as np

from ..._decoders._core import INCOMPLETE
from ...corpus import Corpus
from ...corpus.arrays import Mask

STATUS = "review_status"
CHECKED, PARTLY_CHECKED, UNCHECKED = "checked", "partly checked", "unchecked"
ANSWERED = "answered"
"""In such a sentence ``_`` is no answer, even if every word has a head."""
CELLS = "review_cells"
"""On a partly checked sentence of the result, the cells that were given."""
LEFT_EMPTY = "review_left_empty"
"""While a corrected sentence is on its way, the columns that its whole file leaves empty."""

# What these say is true of one run only, so they never pass from an input to the result.
OWN_COMMENTS = frozenset({STATUS, CELLS, LEFT_EMPTY, "review_rank", "expected_errors"})
_OWN_ATTRIBUTE = re.compile("Ask([A-Z][A-Za-z]*)?|Confidence|RunnerUpHead|RunnerUpDeprel")


def is_own_attribute(key: str) -> bool:
    return bool(_OWN_ATTRIBUTE.fullmatch(key))


def is_whole(gold: Corpus) -> Mask:
    """Whether each corrected sentence is to be taken as written."""
    return np.asarray((gold.faults & INCOMPLETE == 0) & ~_says(gold, STATUS, ANSWERED))


def fills(gold: Corpus, column: str) -> Mask:
    """Whether the file of each corrected sentence has any value in a column, or in "comments"."""
    return np.asarray(~_says(gold, LEFT_EMPTY, column) & bool(gold.parts.text))


def _says(corpus: Corpus, key: str, word: str) -> Mask:
    if not (found := corpus.comment(key)):
        return np.zeros(len(corpus), bool)
    return np.array([word in name.split() for name in found.names], bool)[found.codes]


def mark_unchecked(corpus: Corpus) -> Corpus:
    """Mark each sentence of a CoNLL-U corpus. Any later change to its cells counts as an edit."""
    return corpus.with_comments({STATUS: _marks(corpus)})


def is_unchecked(corpus: Corpus) -> Mask:
    """Whether each sentence is still marked as unchecked, and unedited."""
    is_marked = _says(corpus, STATUS, UNCHECKED)
    marked = corpus.take(is_marked)
    if len(marked) and (found := marked.comment(STATUS)):
        is_marked[is_marked.copy()] = np.array(found.tolist()) == np.array(_marks(marked))
    return is_marked


def _marks(corpus: Corpus) -> list[str]:
    sentences = corpus.to_bytes().decode().split("\n\n")[: len(corpus)]
    return [f"{UNCHECKED} {zlib.crc32(_cells(each).encode()):08x}" for each in sentences]


def _cells(sentence: str) -> str:
    """Without what annotation tools change unasked: comments and the order of attributes."""
    cells = []
    for line in sentence.split("\n"):
        for cell in () if line.startswith("#") else line.split("\t"):
            kept = (a for a in cell.split("|") if not is_own_attribute(a.partition("=")[0]))
            cells.append("|".join(sorted(kept)) or "_")
    return "\t".join(cells)
