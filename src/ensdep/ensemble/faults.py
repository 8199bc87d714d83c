"""Counts of the sentences that are not trees (Surdeanu and Manning 2010, Table 4)."""

from dataclasses import asdict, astuple, dataclass

import numpy as np

from .._decoders._core import CYCLE, MANY_ROOTS, NO_ROOT, NON_PROJECTIVE
from ..corpus.inputs import Parse, as_corpus
from ..corpus.notices import no_tree_faults
from ..errors import warn

_NOT_TREE = no_tree_faults(single_root=True)


@dataclass(frozen=True)
class TreeFaults:
    """How many of ``sentences`` have each fault. One sentence can have several.

    ``not_tree`` counts those with no root, several roots or a cycle. A non-projective tree is
    still a tree. `count_faults` makes one, and two can be added.

    Examples
    --------
    >>> (TreeFaults(sentences=3, cycle=1) + TreeFaults(sentences=1)).shares()["cycle"]
    0.25
    """

    sentences: int = 0
    no_root: int = 0
    many_roots: int = 0
    cycle: int = 0
    not_tree: int = 0
    non_projective: int = 0

    def __add__(self, other: "TreeFaults") -> "TreeFaults":
        return TreeFaults(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def shares(self) -> dict[str, float]:
        """Each count as a fraction of the sentences."""
        counts = asdict(self)
        total = max(counts.pop("sentences"), 1)
        return {name: count / total for name, count in counts.items()}


def count_faults(corpus: Parse) -> TreeFaults:
    """Count the sentences with no root, several roots, a cycle or crossing arcs.

    Parameters
    ----------
    corpus
        A corpus, or the path of one.

    Returns
    -------
    TreeFaults

    Examples
    --------
    >>> faults = count_faults(ensdep.Corpus.from_heads([[0, 1], [0, 0], [2, 1]]))
    >>> faults.not_tree, faults.many_roots, faults.cycle
    (2, 1, 1)
    """
    corpus = as_corpus(corpus, "count_faults")
    flags = corpus.faults * (corpus.lengths > 0)
    kinds = (NO_ROOT, MANY_ROOTS, CYCLE, _NOT_TREE, NON_PROJECTIVE)
    return TreeFaults(len(flags), *(int(np.count_nonzero(flags & kind)) for kind in kinds))


def warn_of_non_trees(faults: TreeFaults, single_root: bool = True) -> None:
    """Report the sentences that word-by-word voting left ill-formed, if any."""
    # Where every word has a head, a sentence with no root has a cycle.
    count = faults.not_tree if single_root else faults.cycle
    if count:
        roots = f"several roots: {faults.many_roots:,}, " if single_root else ""
        warn(
            f"voting word by word left {count:,} of {faults.sentences:,} sentences that are not "
            f"trees (no root: {faults.no_root:,}, {roots}a cycle: {faults.cycle:,}); every other "
            "decoder gives trees"
        )
