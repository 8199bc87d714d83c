"""The comment that says whether a person has checked a sentence.

``review`` writes ``# review_status = unchecked`` with a checksum of the cells, so a sentence that
comes back shows whether it was edited. The result of ``combine`` has ``checked`` or
``partly checked`` on its corrected sentences.
"""

import re
import zlib
from itertools import compress

import numpy as np

from ...corpus import Corpus
from ...corpus.alignment.answers import ANSWERED as ANSWERED
from ...corpus.alignment.answers import MERGED, says
from ...corpus.alignment.answers import STATUS as STATUS
from ...corpus.arrays import Mask
from ...corpus.columns import Column

CHECKED, PARTLY_CHECKED, UNCHECKED = "checked", "partly checked", "unchecked"
CELLS = "review_cells"
"""On a partly checked sentence of the result, the cells that were given."""
CHECKSUM = "review_checksum"
"""Beside that, what shows whether the sentence has been edited since."""
LEFT_EMPTY = "review_left_empty"
"""While a corrected sentence is on its way, the columns that its whole file leaves empty."""

# What these say is true of one run only, so they never pass from an input to the result.
OWN_COMMENTS = frozenset(
    {STATUS, CELLS, CHECKSUM, LEFT_EMPTY, MERGED, "review_rank", "expected_errors"}
)
_COLUMNS = "lemma", "upos", "xpos", "feats", "head", "deprel", "deps"
_OWN_ATTRIBUTE = re.compile("Ask([A-Z][A-Za-z]*)?|Confidence|RunnerUpHead|RunnerUpDeprel")


def is_own_attribute(key: str) -> bool:
    return bool(_OWN_ATTRIBUTE.fullmatch(key))


def fills(gold: Corpus, column: str) -> Mask:
    """Whether the file of each corrected sentence has any value in a column, or in "comments"."""
    return np.asarray(~says(gold, LEFT_EMPTY, column) & bool(gold.parts.text))


def mark_unchecked(corpus: Corpus) -> Corpus:
    """Mark each sentence of a CoNLL-U corpus. Any later change to its cells counts as an edit."""
    return corpus.with_comments({STATUS: _marks(corpus)})


def is_unchecked(corpus: Corpus) -> Mask:
    """Whether each sentence is still marked as unchecked, and unedited."""
    is_marked = says(corpus, STATUS, UNCHECKED)
    marked = corpus.take(is_marked)
    if len(marked) and (found := marked.comment(STATUS)):
        is_marked[is_marked.copy()] = np.array(found.tolist()) == np.array(_marks(marked))
    return is_marked


def with_checksums(result: Corpus) -> Corpus:
    """A result with a checksum on each sentence that lists the cells which were given."""
    listed = result.comment(CELLS)
    assert listed
    values = np.array(listed.tolist(), object)
    values[values != "_"] = _checksums(result.take(values != "_"))
    return result.with_comments({CHECKSUM: values.tolist()})


def only_given_cells(corpus: Corpus) -> Corpus:
    """Where a partly checked sentence of a result comes back unedited, blank what was voted."""
    listed, sums = corpus.comment(CELLS), corpus.comment(CHECKSUM)
    if not (listed and sums and set(sums.names) - {"_"} and corpus.format == "conllu"):
        return corpus
    is_unedited = np.array(sums.tolist()) == np.array(_checksums(corpus))
    is_voted = {name: np.repeat(is_unedited, corpus.lengths) for name in _COLUMNS}
    for first, cells in compress(zip(corpus.offsets, listed.tolist(), strict=False), is_unedited):
        for word, names in re.findall(r"(\d+):(\S+)", cells):
            for name in is_voted.keys() & names.lower().split(","):
                is_voted[name][first + int(word) - 1 : first + int(word)] = False
    heads = np.where(is_voted.pop("head"), -1, corpus.heads)
    labels = None if corpus.labels is None else np.where(is_voted["deprel"], -1, corpus.labels)
    del is_voted["deprel"]
    columns = {
        name: Column(np.where(blank, np.int32(-1), column.codes), column.names)
        for name, blank in is_voted.items()
        if (column := corpus.column(name))
    }
    statuses = corpus.comment(STATUS) or listed
    edited = corpus.with_parse(heads, labels, name=corpus.name).with_columns(**columns)
    return edited.with_comments(
        {STATUS: np.where(is_unedited, ANSWERED, statuses.tolist()).tolist()}
    )


def _marks(corpus: Corpus) -> list[str]:
    return [f"{UNCHECKED} {each}" for each in _checksums(corpus)]


def _checksums(corpus: Corpus) -> list[str]:
    sentences = corpus.to_bytes().decode().split("\n\n")[: len(corpus)]
    return [f"{zlib.crc32(_cells(each).encode()):08x}" for each in sentences]


def _cells(sentence: str) -> str:
    """Without what annotation tools change unasked: comments and the order of attributes."""
    cells = []
    for line in sentence.split("\n"):
        for cell in () if line.startswith("#") else line.split("\t"):
            kept = (a for a in cell.split("|") if not is_own_attribute(a.partition("=")[0]))
            cells.append("|".join(sorted(kept)) or "_")
    return "\t".join(cells)
