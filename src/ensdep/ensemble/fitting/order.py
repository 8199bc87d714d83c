"""Notices when an ensemble is given other parsers than it was fitted on, or another order.

File names change between validation and use, so two weaker signs stand in for identity: the
parts of the names that tell the files apart, and how much each pair of parsers agrees.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_WATCHED = 48
"""Parsers whose agreement is recorded, which takes space in the square of their number."""

# Formats and the splits of a treebank say nothing of a parser.
_ENDINGS = re.compile(r"(\.(conll\w*|txt|out|gz|bz2|xz|zst))+$")
_SPLITS = {"train", "dev", "valid", "validation", "test"}


def _is_unnamed(name: str) -> bool:
    """Whether `short_names` made the name up, for a corpus that has none."""
    return re.fullmatch(r"parser \d+", name) is not None


def _keys(names: Sequence[str]) -> list[tuple[str, ...]]:
    """What tells each name from the others: its words and numbers, less those that all have."""
    found = (re.findall(r"\d+|[^\W\d_]+", _ENDINGS.sub("", name.casefold())) for name in names)
    parts = [Counter(word for word in words if word not in _SPLITS) for words in found]
    named = [part for name, part in zip(names, parts, strict=True) if not _is_unnamed(name)]
    common = reduce(and_, named if len(named) > 1 else parts)
    return [tuple(sorted((part - common).elements())) for part in parts]


def identify_parsers(names: Sequence[str]) -> bool:
    """Whether the names differ by more than numbers, which may be mere positions."""
    return any(not part.isdigit() for key in _keys(names) for part in key)


def saved_places(saved: Sequence[str], given: Sequence[str]) -> list[int | None]:
    """For each given name, the position of the one saved name that means the same parser."""
    if sorted(saved) == sorted(given) and len(set(saved)) == len(saved):
        return [saved.index(name) for name in given]
    saved_keys, given_keys = _keys(saved), _keys(given)
    saved_count, given_count = Counter(saved_keys), Counter(given_keys)
    places = {key: place for place, key in enumerate(saved_keys)}
    if saved_count != given_count:
        places.pop((), None)  # two names with nothing of their own need not be alike
    elif saved_keys == given_keys:
        return list(range(len(saved)))
    return [
        places.get(key) if saved_count[key] == given_count[key] == 1 else None for key in given_keys
    ]


def misplaced_name(saved: Sequence[str], given: Sequence[str]) -> tuple[int, int] | None:
    """The position of a given name that was saved at another, and that other position."""
    for position, place in enumerate(saved_places(saved, given)):
        if place is not None and place != position:
            return position, place
    return None


def match_names(saved: Sequence[str], given: Sequence[str]) -> list[int] | None:
    """The saved position of each given name, if the names show them all."""
    is_same = sorted(saved) == sorted(given) and not _is_unnamed(saved[0])
    places = [place for place in saved_places(saved, given) if place is not None]
    return places if len(places) == len(saved) and (is_same or identify_parsers(saved)) else None


class Fingerprint(NamedTuple):
    """The share of `words` on which each two of `parsers` chose the same head."""

    parsers: tuple[int, ...]
    words: int
    agreement: tuple[tuple[float, ...], ...]

    @classmethod
    def take(cls, heads: NDArray[np.int32], parsers: Sequence[int]) -> "Fingerprint":
        rows = heads[list(parsers)]
        shares = np.array([(rows == row).mean(axis=1) for row in rows]).round(4)
        return cls(tuple(parsers), heads.shape[1], tuple(map(tuple, shares.tolist())))

    @classmethod
    def of_pool(cls, heads: NDArray[np.int32], ranking: Sequence[int]) -> "Fingerprint":
        """In a large pool, watch parsers spread evenly from the best to the worst."""
        ranks = np.linspace(0, len(ranking) - 1, min(len(ranking), MAX_WATCHED)).round().astype(int)
        return cls.take(heads, sorted(ranking[rank] for rank in ranks))

    def misplaced(
        self, heads: NDArray[np.int32], weights: Sequence[float]
    ) -> tuple[int, int] | None:
        """A parser that behaves like another saved one, and that one, if the mix-up matters."""
        size = len(self.parsers)
        if size < 3 or heads.shape[1] == 0:
            return None
        # The square root of a rate has the same sampling variance, 1/4n, at any rate.
        then = np.sqrt(1 - np.array(self.agreement))
        now = np.sqrt(1 - np.array(self.take(heads, self.parsers).agreement))
        if not now.any():
            return None
        then *= now.sum() / max(then.sum(), 1e-9)  # other text is easier or harder for all alike

        def misfit(order: NDArray[np.intp]) -> float:
            return float(np.sum((now - then[np.ix_(order, order)]) ** 2))

        given = np.arange(size)
        by_rank = then.sum(axis=1).argsort()[now.sum(axis=1).argsort().argsort()]
        order = min((_improve(start, then, now) for start in (given, by_rank)), key=misfit)
        noise = size * (1 / self.words + 1 / heads.shape[1])
        if misfit(given) < max(1.5 * misfit(order), misfit(order) + 4 * noise):
            return None
        weight = np.array(weights)[list(self.parsers)]
        wrong_by = np.abs(weight - weight[order])
        if wrong_by.max() <= 0.1 * weight.max():
            return None
        worst = int(wrong_by.argmax())
        return self.parsers[worst], self.parsers[order[worst]]


def _improve(
    start: NDArray[np.intp], then: NDArray[np.float64], now: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Which row of `then` each row of `now` fits, by making the best swap while one helps."""
    order = start.copy()
    for _ in range(4 * len(then)):
        placed = then[np.ix_(order, order)]
        fit = now @ placed
        own = fit.diagonal()
        gain = fit + fit.T - own[:, None] - own[None, :] + 2 * now * placed
        i, j = np.unravel_index(gain.argmax(), gain.shape)
        if gain[i, j] < 1e-12:
            break
        order[[i, j]] = order[[j, i]]
    return order
