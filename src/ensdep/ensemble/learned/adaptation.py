"""Adapts a scorer to gold: the most probable change under a normal prior around no change.

With little gold the prior wins, and the result is the scorer that it started from.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...corpus.arrays import Mask
from ._model import probabilities
from .choices import Choices, Floats, Template
from .scorer import Scorer, keys_of, spelled


class Prior(NamedTuple):
    """The standard deviation of each kind of coefficient."""

    scale: float
    """Of the factor on the starting score."""
    features: float
    parsers: float
    parsers_in_context: float
    others: float


PRIORS = {
    "token": Prior(0.3, 0.5, 0.7, 0.4, 1.4),
    "break": Prior(0.3, 0.5, 0.5, 0.3, 0.8),
    "tag": Prior(0.3, 0.34, 0.35, 0.25, 1.3),
    "arc": Prior(0.3, 0.17, 0.17, 0.12, 0.32),
}
# The network's weights move every decision at once, and a few sentences are no fair sample of a
# text. So with fewer gold words than this, their prior is tighter in proportion.
ENOUGH_WORDS = 500
# The standard deviation of a parser's overall log-odds, in a small pool. It is wide, since the
# built-in model's large losses come from misjudging one parser.
_TRUST = 0.5
_MAX_STEPS = 100
_DIGITS = 3
_MAX_INDICATORS = 10_000  # of one template, so that a saved model stays within its limit


class Adaptation:
    """The candidates that gold covers, as a design matrix."""

    def __init__(
        self, start: Scorer, choices: Choices, right: Floats, known: Mask, n_words: int
    ) -> None:
        from scipy import sparse

        self._start, self._items = start, choices.items
        self.right, self.known = right, known
        prior = PRIORS.get(choices.task, PRIORS["tag"])
        inputs = [*start.inputs(choices), np.ones(len(known))]
        self.scores = start.scores(choices)
        """Before any change."""
        # Where gold allows several candidates, it says nothing of how they compare.
        allowed = probabilities(self.scores, self._items) * (right > 0)
        totals = np.bincount(self._items, allowed)[self._items]
        credit = np.bincount(self._items, right)[self._items]
        self._right = credit * np.divide(allowed, totals, out=allowed, where=totals > 0)
        n_direct = len(start.network.features) + 1
        # Trust in a parser is relative to the others, so that it says nothing of "none is right".
        self._parsers = choices.parsers
        votes = choices.proposers.T - choices.proposers.mean(axis=1)
        self._dense = np.array([self.scores, *inputs, *votes], np.float32)
        self._dense_spread = np.array([prior.scale, *[prior.features] * (n_direct - 1), 1])
        self._dense_spread *= min(1, max(n_words, 1) / ENOUGH_WORDS)
        trust = np.full(len(votes), _TRUST * min(1, 4 / len(votes)) ** 0.5)
        self._dense_spread = np.append(self._dense_spread, trust)

        self._templates = list(choices.templates())
        self._keys, rows, columns = [], [], []
        spread: list[float] = []
        for template in self._templates:
            entries = np.arange(len(known)) if template.candidates is None else template.candidates
            keys = keys_of(template)
            distinct, column = np.unique(keys, return_inverse=True)
            is_seen = np.bincount(column, known[entries], len(distinct)) > 0
            rows.append(entries[is_seen[column]])
            columns.append((np.cumsum(is_seen) - 1 + len(spread))[column[is_seen[column]]])
            spread += [_spread(template, prior)] * int(is_seen.sum())
            self._keys.append(distinct[is_seen])
        cells = np.concatenate(rows), np.concatenate(columns)
        ones = np.ones(len(cells[0]), np.float32)
        self._sparse: Any = sparse.csr_matrix((ones, cells), (len(known), len(spread)))
        self._sparse_spread = np.array(spread)

    def solve(self, among: Mask) -> Floats:
        """The change of each coefficient, learned from some of the known candidates."""
        from scipy.linalg import cholesky, solve_triangular
        from scipy.optimize import minimize

        rows = np.flatnonzero(among & self.known)
        items = np.unique(self._items[rows], return_inverse=True)[1]
        start, right = self.scores[rows], self._right[rows]
        dense, sparse = self._dense[:, rows], self._sparse[rows]
        transposed = sparse.T

        # In units that make the curvature at the start about 1, L-BFGS needs few steps.
        chances = probabilities(start, items)
        curvature = (chances * (1 - chances)).astype(np.float32)
        hessian = (dense * curvature).astype(np.float64) @ dense.T + np.diag(self._dense_spread**-2)
        whiten = solve_triangular(cholesky(hessian), np.eye(len(hessian)))
        stretch = (transposed @ curvature + self._sparse_spread**-2) ** -0.5
        precision = np.concatenate([self._dense_spread, self._sparse_spread]) ** -2

        def change_of(units: Floats) -> Floats:
            return np.concatenate([whiten @ units[: len(dense)], stretch * units[len(dense) :]])

        def loss(units: Floats) -> tuple[float, Floats]:
            change = change_of(units)
            single = change.astype(np.float32)
            scores = start + single[: len(dense)] @ dense + sparse @ single[len(dense) :]
            odds = np.exp(np.minimum(scores, 200))
            totals = 1 + np.bincount(items, odds)
            errors = (odds / totals[items] - right).astype(np.float32)
            slope = np.concatenate([dense @ errors, transposed @ errors]) + precision * change
            value = np.log(totals).sum() - right @ scores + precision @ change**2 / 2
            return value, np.concatenate(
                [slope[: len(dense)] @ whiten, stretch * slope[len(dense) :]]
            )

        options = {"maxiter": _MAX_STEPS, "maxcor": 5, "ftol": 1e-4}
        found = minimize(
            loss, np.zeros(len(precision)), jac=True, method="L-BFGS-B", options=options
        )
        return change_of(found.x)

    def chances(self, change: Floats) -> Floats:
        """Of all the candidates, under a change."""
        dense, sparse = np.split(change, [len(self._dense)])
        return probabilities(self.scores + dense @ self._dense + self._sparse @ sparse, self._items)

    def scorer(self, change: Floats) -> Scorer:
        network = self._start.network
        dense, sparse = np.split(change, [len(self._dense)])
        dense, trust = np.split(dense, [-len(self._parsers)])
        output = np.array(network.output) * (1 + dense[0])
        output[: len(dense) - 1] += dense[1:]
        sizes = np.cumsum([len(keys) for keys in self._keys])[:-1]
        indicators = {}
        for template, keys, values in zip(
            self._templates, self._keys, np.split(sparse.round(_DIGITS), sizes), strict=True
        ):
            kept = np.argsort(-np.abs(values), kind="stable")[:_MAX_INDICATORS]
            kept = kept[np.abs(values[kept]) >= 0.01]
            pairs = zip(spelled(template, keys[kept]), values[kept].tolist(), strict=True)
            indicators[template.name] = dict(sorted(pairs))
        own = indicators["parser"]
        for name, value in zip(self._parsers, (trust - trust.mean()).tolist(), strict=True):
            own[name] = round(own.get(name, 0) + value, _DIGITS)
        network = replace(network, output=output.round(_DIGITS + 1).tolist())
        if judge := self._start.judge:
            output = np.array(judge.output) * (1 + dense[0])
            judge = replace(judge, output=output.round(_DIGITS + 1).tolist())
        return replace(self._start, network=network, indicators=indicators, judge=judge)


def _spread(template: Template, prior: Prior) -> float:
    if template.candidates is None:
        return prior.others
    return prior.parsers if len(template.parts) == 1 else prior.parsers_in_context
