"""Chooses k parsers out of many on a validation set."""

import itertools
import numbers
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._options import check_choice, check_whole
from ...corpus import Aligned
from ...corpus.inputs import Parse, Parses
from ...errors import InputError
from ..votes import DECODERS
from . import effort
from ._search import METRICS, SubsetSearch
from .pool import Pool
from .result import Pick, Selection

METHODS = (*METRICS, "none", "validation")
SEARCHES = ("forward", "exhaustive")
ACCURACIES = ("mean", "sum")

_ALPHAS = tuple(tenths / 10 for tenths in range(11))
_MAX_ALPHA = 1e6


def select(
    parses: Parses | Aligned,
    gold: Parse,
    k: int,
    *,
    method: str = "society_entropy",
    alpha: float | None = None,
    search: str = "forward",
    groups: Iterable[Hashable] | None = None,
    accuracy: str = "mean",
    decoder: str = "auto",
) -> Selection:
    """Choose the `k` parsers that promise the best unweighted ensemble.

    The objective is the members' accuracy plus `alpha` times their diversity. Among equal
    candidates, and equal values of `alpha`, the first wins.

    Parameters
    ----------
    parses, gold
        Each parser's output on a validation set, as `aggregate` takes them, and the right trees.
    k
        How many parsers to choose.
    method
        A metric of `diversity`; ``none`` for accuracy alone; or ``validation``, which decodes
        each candidate ensemble and maximises its UAS.
    alpha
        By default the one of 0.0, 0.1, … 1.0 whose ensemble has the best validation UAS.
    search
        ``forward`` adds the best member `k` times; ``exhaustive`` tries every set.
    groups
        One label per parser, such as its architecture. At most one of each group is chosen.
    accuracy
        The ``mean`` of the members' UAS, as in the paper's results, or the ``sum``, as in its
        Eq. 8.
    decoder
        As in `aggregate`, wherever an ensemble is decoded.

    Returns
    -------
    Selection

    Examples
    --------
    >>> gold = ensdep.Corpus.from_heads([[2, 0, 2, 2]])
    >>> outputs = [2, 0, 2, 3], [2, 0, 2, 3], [3, 0, 2, 2]
    >>> parses = [ensdep.Corpus.from_heads([heads]) for heads in outputs]
    >>> select(parses, gold, 2, alpha=0.5).indices
    [0, 2]
    """
    check_choice("method", method, METHODS)
    check_choice("search", search, SEARCHES)
    check_choice("accuracy", accuracy, ACCURACIES)
    check_choice("decoder", decoder, DECODERS)
    alphas = _alphas(alpha, method)
    pool = Pool(parses, gold, decoder)
    n_parsers, n_words = pool.heads.shape
    check_whole("k", k, 1, n_parsers)
    k = int(k)
    group_ids = _group_ids(groups, n_parsers, k)
    if search == "forward":
        effort.check_forward(n_parsers, k, n_words, method, len(alphas))
    else:
        effort.check_exhaustive(group_ids, k, n_words, method)

    if method == "validation":
        members = _validate(pool, group_ids, k, search)
        return Selection(pool, _picks_of(pool, members, accuracy), method, None, {})
    metric = method if method in METRICS else None
    kernel = SubsetSearch(pool.heads, pool.gold, metric, k, group_ids, accuracy == "sum")
    # The members of an exhaustive search are listed as a forward search would add them.
    sets = kernel.exhaustive(np.array(alphas)) if search == "exhaustive" else [None] * len(alphas)
    found = {
        each: [Pick(*step) for step in kernel.forward(each, among)]
        for each, among in zip(alphas, sets, strict=True)
    }
    best, tuning = alphas[0], {}
    if len(alphas) > 1:
        tuning = {each: pool.uas([pick.parser for pick in found[each]]) for each in alphas}
        best = max(alphas, key=tuning.__getitem__)
    return Selection(pool, found[best], method, best if metric else None, tuning)


def _alphas(alpha: object, method: str) -> tuple[float, ...]:
    if alpha is None:
        return _ALPHAS if method in METRICS else (0.0,)
    if not isinstance(alpha, numbers.Real) or not 0 <= alpha <= _MAX_ALPHA:  # type: ignore[operator]
        raise InputError(f"alpha is {alpha!r}; expected a number from 0 to {_MAX_ALPHA:,.0f}")
    if method not in METRICS and alpha != 0:
        raise InputError(f"alpha weighs diversity, which the method {method} does not use")
    return (float(alpha),)


def _group_ids(groups: Iterable[Hashable] | None, n_parsers: int, k: int) -> NDArray[np.int32]:
    if groups is None:
        return np.arange(n_parsers, dtype=np.int32)
    index: dict[Hashable, int] = {}
    try:
        ids = [index.setdefault(label, len(index)) for label in groups]
    except TypeError:
        raise InputError("groups must be a list of labels, one per parser") from None
    if len(ids) != n_parsers:
        raise InputError(f"got {len(ids)} group labels for {n_parsers} parsers; expected one each")
    if k > len(index):
        raise InputError(f"k is {k}, but there are only {len(index)} groups to take one from each")
    return np.array(ids, dtype=np.int32)


def _validate(pool: Pool, groups: NDArray[np.int32], k: int, search: str) -> list[int]:
    """Ensemble validation (Caruana et al. 2004): the members whose vote scores best."""
    labels: list[int] = groups.tolist()
    candidates = list(range(len(labels)))
    if search == "exhaustive":
        candidates = list(max(_all_sets(labels, k), key=pool.decode_and_score))
    members: list[int] = []
    for _ in range(k):
        best = max(candidates, key=lambda parser: pool.decode_and_score([*members, parser]))
        members.append(best)
        candidates = [parser for parser in candidates if labels[parser] != labels[best]]
    return members


def _all_sets(labels: Sequence[int], k: int) -> Iterator[tuple[int, ...]]:
    groups: dict[int, list[int]] = {}
    for parser, label in enumerate(labels):
        groups.setdefault(label, []).append(parser)
    for chosen in itertools.combinations(groups.values(), k):
        yield from itertools.product(*chosen)


def _picks_of(pool: Pool, members: list[int], accuracy: str) -> list[Pick]:
    totals = (pool.heads[members] == pool.gold).mean(axis=1).cumsum()
    if accuracy == "mean":
        totals /= np.arange(1, len(members) + 1)
    return [Pick(parser, float(total), 0.0) for parser, total in zip(members, totals, strict=True)]
