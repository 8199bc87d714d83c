"""Warnings about input that is used, but is probably not what its author meant."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from .._decoders._core import CYCLE, MANY_ROOTS, NO_ROOT
from ..errors import InputError, InputWarning, warn
from .core import Corpus

_N_LISTED = 5


@contextmanager
def without_warnings() -> Iterator[None]:
    """For further work on inputs that have had their warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        yield


def warn_of_repeats(names: Sequence[str], origins: Sequence[Hashable]) -> None:
    """Warn once of all parsers that are given more than once. An origin of None is unknown."""
    if len(set(origins)) == len(origins):
        return
    repeats = [
        f"{names[origins.index(origin)]} is given {times}, so it votes {times}"
        for origin, count in Counter(origins).items()
        if origin is not None and count > 1
        for times in ["twice" if count == 2 else f"{count} times"]
    ]
    if repeats:
        warn(_listed(repeats))


def no_heads(name: str) -> InputError:
    """The error for a voter whose every head the reader has dropped."""
    return InputError(
        f"{name} has no usable head, so it cannot vote; if its heads are in another column, "
        "describe its layout with `columns=`"
    )


def no_tree_faults(single_root: bool) -> int:
    """The ``tree_faults`` with which heads are no tree."""
    return NO_ROOT | CYCLE | (MANY_ROOTS if single_root else 0)


class IllFormed:
    """Counts the input sentences that are not trees, for one warning at the end."""

    def __init__(self, names: Sequence[str] = (), *, single_root: bool = True) -> None:
        """The `names` come first and in their order, whichever thread counts them."""
        self._single_root = single_root
        self._counts: Counter[str] = Counter(dict.fromkeys(names, 0))
        self._first: dict[str, str] = {}

    def add(self, name: str, corpus: Corpus) -> None:
        sentences = corpus.ill_formed
        if len(sentences) and not self._single_root:
            sentences = sentences[corpus.faults[sentences] & no_tree_faults(single_root=False) != 0]
        if len(sentences):
            self._counts[name] += len(sentences)
            self._first.setdefault(name, corpus.parts.place(int(corpus.offsets[sentences[0]])))

    def warn(self, outcome: str = "the votes count") -> None:
        if not (total := self._counts.total()):
            return
        places = [
            f"{count:,} in {name}, first at {self._first[name]}"
            for name, count in (+self._counts).items()
        ]
        subject = "sentences are not trees" if total > 1 else "sentence is not a tree"
        causes = "a cycle, or no or several roots" if self._single_root else "a cycle, or no root"
        warn(f"{total:,} input {subject} ({causes}), but {outcome}: {_listed(places)}")


def _listed(items: list[str]) -> str:
    more = [f"and {len(items) - _N_LISTED} more files"] if len(items) > _N_LISTED else []
    return "; ".join(items[:_N_LISTED] + more)
