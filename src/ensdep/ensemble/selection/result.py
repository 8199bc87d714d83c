"""What `select` returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..._cached import cached_property
from .pool import Pool


class Pick(NamedTuple):
    """A member as the search found it, with the set's two scores once it had joined."""

    parser: int
    accuracy: float
    diversity: float


@dataclass(frozen=True)
class SelectionStep:
    """The ensemble after one more member has joined. Scores are on the validation set.

    Examples
    --------
    >>> gold = ensdep.Corpus.from_heads([[2, 0]])
    >>> ensdep.select([gold], gold, 1, method="none").trace[0]
    SelectionStep(index=0, name='parser 1', accuracy=1.0, diversity=None, objective=1.0, uas=1.0)
    """

    index: int
    """The new member's place among the parses."""
    name: str
    accuracy: float
    """The members' mean UAS, or their sum with ``accuracy="sum"``."""
    diversity: float | None
    """None for the methods ``none`` and ``validation``."""
    objective: float
    """What the method maximises."""
    uas: float
    """The UAS of the members' unweighted vote."""


class Selection:
    """The parsers that `select` chose.

    Attributes
    ----------
    indices, names
        The members, in the order in which they joined.
    method
        As given to `select`.
    alpha
        The weight of diversity, given or tuned. None for the methods ``none`` and ``validation``.
    tuning
        The validation UAS under each α that was tried. Empty if α was not tuned.

    Examples
    --------
    >>> parses = [ensdep.Corpus.from_heads([heads]) for heads in ([0, 1], [2, 0])]
    >>> selection = ensdep.select(parses, parses[1], 1)
    >>> selection.indices, selection.uas, selection.trace[0].name
    ([1], 1.0, 'parser 2')
    """

    def __init__(
        self,
        pool: Pool,
        picks: Sequence[Pick],
        method: str,
        alpha: float | None,
        tuning: dict[float, float],
    ) -> None:
        self._pool, self._picks = pool, picks
        self.indices = [pick.parser for pick in picks]
        self.names = [pool.names[index] for index in self.indices]
        self.method = method
        self.alpha = alpha
        self.tuning = tuning

    @property
    def uas(self) -> float:
        """The validation UAS of the members' unweighted vote."""
        return self._pool.uas([pick.parser for pick in self._picks])

    @cached_property
    def trace(self) -> tuple[SelectionStep, ...]:
        """One step per member. It decodes each step's ensemble, so it is made on first use."""
        steps, members = [], []
        for parser, accuracy, diversity in self._picks:
            members.append(parser)
            uas = self._pool.uas(members)
            objective = accuracy + (self.alpha or 0) * diversity
            steps.append(
                SelectionStep(
                    index=parser,
                    name=self._pool.names[parser],
                    accuracy=accuracy,
                    diversity=None if self.alpha is None else diversity,
                    objective=uas if self.method == "validation" else objective,
                    uas=uas,
                )
            )
        return tuple(steps)

    def to_dict(self) -> dict[str, Any]:
        """Everything above, as JSON can hold it."""
        return {
            "method": self.method,
            "alpha": self.alpha,
            "indices": self.indices,
            "names": self.names,
            "uas": self.uas,
            "tuning": [{"alpha": alpha, "uas": uas} for alpha, uas in self.tuning.items()],
            "trace": [asdict(step) for step in self.trace],
        }

    def __repr__(self) -> str:
        return f"Selection(indices={self.indices}, method={self.method!r}, alpha={self.alpha})"
