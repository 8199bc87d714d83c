"""Which set of labels the result keeps to, when the parsers use several."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ...corpus.columns import Column
from ...metrics.universal import CONTENT_RELATIONS, FUNCTION_RELATIONS, universal_label
from ._loops import count_codes

UD_RELATIONS = CONTENT_RELATIONS | FUNCTION_RELATIONS | {"punct"}
_STRAY = 0.03  # a UD parser may make up a label now and then
_UNLABELLED = {"root", "dep"}  # a parser with only these fits any set
_ENOUGH_WORDS = 20  # to tell apart two sets of which neither is UD's


class Scheme(NamedTuple):
    is_ud: bool
    others: dict[str, list[str]]
    """The parsers that use another set, each with its commonest labels that differ."""
    kept: dict[str, list[str]]
    """Likewise for those whose set is kept, if there are `others`."""


def is_ud(labels: Column) -> bool:
    """Whether there are labels, and nearly all are relations of Universal Dependencies 2."""
    return _is_ud(_counted(labels))


def choose_scheme(parsers: Mapping[str, Column], gold: Column | None, trust: str | None) -> Scheme:
    """The set of gold, or else of the trusted parser, or else of most parsers. UD's wins a tie."""
    counts = {name: _counted(labels) for name, labels in parsers.items()}
    telling = {name: own for name, own in counts.items() if own.keys() - _UNLABELLED}
    if not telling:
        return Scheme(any(counts.values()), {}, {})
    in_ud = {name: _is_ud(own) for name, own in telling.items()}
    of_gold = _counted(gold) if gold else Counter()

    def peers(name: str) -> list[str]:
        same = (other for other in telling if in_ud[other] == in_ud[name])
        return [other for other in same if in_ud[name] or _overlap(telling[name], telling[other])]

    def merit(name: str) -> tuple[bool, bool, int, bool]:
        fits_gold = bool(of_gold.keys() - _UNLABELLED) and _is_ud(of_gold) == in_ud[name]
        own = peers(name)
        return (
            fits_gold and (in_ud[name] or _overlap(of_gold, telling[name])),
            trust in own,
            len(own),
            in_ud[name],
        )

    leader = next(iter(telling)) if all(in_ud.values()) else max(telling, key=merit)
    kept = {name: telling[name] for name in peers(leader)}
    others = {name: own for name, own in telling.items() if name not in kept}
    return Scheme(in_ud[leader], _apart(others, kept), _apart(kept, others) if others else {})


def _counted(labels: Column) -> Counter[str]:
    counts = count_codes(labels.codes, len(labels.names))
    return +Counter(dict(zip(labels.names, counts.tolist(), strict=True)))


def _is_ud(counts: Counter[str]) -> bool:
    stray = sum(n for name, n in counts.items() if universal_label(name) not in UD_RELATIONS)
    return stray < _STRAY * counts.total()


def _overlap(one: Counter[str], other: Counter[str]) -> bool:
    if min(one.total(), other.total()) < _ENOUGH_WORDS:
        return True
    shared = one.keys() & other.keys()
    return any(2 * sum(own[name] for name in shared) > own.total() for own in (one, other))


def _apart(
    ours: Mapping[str, Counter[str]], theirs: Mapping[str, Counter[str]]
) -> dict[str, list[str]]:
    used = set().union(*theirs.values())

    def examples(own: Counter[str]) -> list[str]:
        labels = [label for label, _ in own.most_common() if label not in used]
        return sorted(labels, key=UD_RELATIONS.__contains__)[:3]

    return {name: examples(own) for name, own in ours.items()}
