"""A conditional logit over each word's proposed answers, shrunk toward the prior weights.

An answer scores the sum of its voters' weights, and is right with probability proportional to
the exponential of that score. Parsers that err together explain the same evidence, so they end
up sharing one weight. The best tree under these scores is an ordinary weighted vote.
"""

import numpy as np
from numpy.typing import NDArray

from .prior import PriorWeights

_MAX_STEPS = 50
_MAX_CELLS = 1 << 22  # answers times members: a large pool on much text is fitted on a sample
_SETTLED = 1e-6  # a fall in the negative log-posterior too small to go on for


class _Disputes:
    """The words at which a right answer competes with a wrong one, one row an answer."""

    def __init__(self, answers: NDArray[np.int32], gold: NDArray[np.int32]) -> None:
        right = answers == gold
        disputed = np.flatnonzero(right.any(axis=0) & (~right & (answers >= 0)).any(axis=0))
        ordered = np.sort(answers[:, disputed], axis=0)
        n_answers = len(disputed) + np.count_nonzero(ordered[1:] != ordered[:-1])
        disputed = disputed[:: 1 + n_answers * len(answers) // _MAX_CELLS]
        answers, right = answers[:, disputed], right[:, disputed]
        parser, word = np.nonzero(answers >= 0)
        span = int(answers.max(initial=0)) + 1
        keys, row = np.unique(
            word.astype(np.int64) * span + answers[parser, word], return_inverse=True
        )
        self.voters = np.zeros((len(keys), len(answers)))
        self.voters[row, parser] = 1
        self.word = keys // span
        self.starts = np.searchsorted(self.word, np.arange(answers.shape[1]))
        self.right = np.zeros(len(keys))
        self.right[row] = right[parser, word]

    def loss(self, scores: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """The negative log-likelihood, and each answer's probability."""
        scores = scores - np.maximum.reduceat(scores, self.starts)[self.word]
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, self.starts)
        return float(np.log(totals).sum() - scores @ self.right), odds / totals[self.word]

    def maximise(
        self,
        features: NDArray[np.float64],
        mean: NDArray[np.float64],
        precision: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """The most probable non-negative weights under a normal prior, by projected Newton."""

        def posterior(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            loss, probability = self.loss(features @ weights)
            return loss + float((weights - mean) @ precision @ (weights - mean)) / 2, probability

        weights = mean
        loss, probability = posterior(weights)
        for _ in range(_MAX_STEPS):
            gradient = features.T @ (probability - self.right) + precision @ (weights - mean)
            weighted = features * probability[:, None]
            expected = np.add.reduceat(weighted, self.starts)
            hessian = features.T @ weighted - expected.T @ expected + precision
            free = (weights > 0) | (gradient < 0)
            step = np.zeros_like(weights)
            step[free] = np.linalg.solve(hessian[np.ix_(free, free)], -gradient[free])
            for halvings in range(30):
                trial = np.maximum(weights + step / 2**halvings, 0)
                trial_loss, trial_probability = posterior(trial)
                if trial_loss < loss:
                    break
            else:
                break
            fall = loss - trial_loss
            weights, loss, probability = trial, trial_loss, trial_probability
            if fall < _SETTLED:
                break
        return weights


class Logit:
    """Fits the weights of `prior.members`, whose rows `answers` holds."""

    def __init__(
        self, answers: NDArray[np.int32], gold: NDArray[np.int32], prior: PriorWeights
    ) -> None:
        self._prior = prior
        self._disputes = _Disputes(answers, gold)
        self._mean = prior.weights
        if self._disputes.starts.size:
            # The prior fixes only ratios. One fitted factor turns them into log-odds.
            vote = (self._disputes.voters @ prior.weights)[:, None]
            scale = self._disputes.maximise(vote, np.array([3.0]), np.array([[0.01]]))[0]
            self._mean = prior.weights * max(scale, 0.1)

    def weights(self, freedom: float) -> NDArray[np.float64]:
        """Weights that sum to 1. Each is expected within the fraction `freedom` of its prior."""
        prior, mean = self._prior, self._mean
        if not self._disputes.starts.size:
            return prior.weights
        # Relative to its prior, a weight moves alone, with those that share its errors as far as
        # they were cut (the cut is a guess), and with all others (which changes no vote).
        relative = (
            freedom**2 * np.eye(len(mean)) + np.outer(prior.cut, prior.cut) * prior.correlation
        )
        precision = np.linalg.inv(relative + 1) / np.outer(mean, mean)
        weights = self._disputes.maximise(self._disputes.voters, mean, precision)
        return np.asarray(weights / weights.sum()) if weights.any() else prior.weights
