"""Surdeanu and Manning's meta-classifier: L2 logistic regression on each proposed dependency.

The features are those of their footnote 4: the parsers that proposed it, the POS of its head and
dependent, its label and length, the sentence's length, and combinations of these.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned
from ...errors import InputError
from ..contexts import available_contexts, context_of
from ..correctness import Correctness
from ..votes import pair_labels, tally
from .accuracy import accuracy
from .base import Weights, share_among_voters

_INVERSE_PENALTY = 0.1
_RUN_VOTES = 100_000


def _runs(aligned: Aligned) -> Iterator[tuple[slice, Aligned]]:
    """Runs of sentences and their words. A whole text's features would not fit in memory."""
    run_of = aligned.offsets[:-1] * len(aligned.names) // _RUN_VOTES
    starts = np.flatnonzero(np.diff(run_of, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(run_of)]):
        yield slice(aligned.offsets[start], aligned.offsets[end]), aligned.take(slice(start, end))


class MetaClassifier(Weights):
    """A dependency scores its probability of being right, and its voters share that score."""

    def __init__(self, aligned: Aligned, correctness: Correctness, *, pairs: bool) -> None:
        try:
            from sklearn.linear_model import LogisticRegression
        except ImportError as error:
            raise InputError(
                "the meta-classifier needs scikit-learn: install ensdep's `learn` extra, "
                "or use another weighting, such as log_odds"
            ) from error
        super().__init__("meta", accuracy(correctness))
        self._pairs = pairs
        self._vocabulary: dict[str, Sequence[str]] = {}
        for name in available_contexts(aligned):
            seen = (each for _, run in _runs(aligned) for each in context_of(run, name).names)
            self._vocabulary[name] = list(dict.fromkeys(seen))
        design, targets = self._examples(aligned, correctness)
        if targets.all():
            raise InputError(
                "the meta-classifier needs wrong votes to learn from, and the validation set has "
                "none: give a larger one, or vote unweighted"
            )
        # The same as a penalty, whose keyword differs between versions of scikit-learn.
        weights = np.full(len(targets), _INVERSE_PENALTY)
        model = LogisticRegression(max_iter=1000).fit(design, targets, sample_weight=weights)
        self._coefficients: NDArray[np.float64] = model.coef_[0]
        self._intercept = float(model.intercept_[0])

    def _examples(
        self, aligned: Aligned, correctness: Correctness
    ) -> tuple[Any, NDArray[np.bool_]]:
        """The sparse features of each proposed dependency, and whether it is right."""
        from scipy.sparse import csr_matrix, hstack

        # Room for every feature of every vote. What is never filled takes no memory.
        room = 2 * (len(self._vocabulary) + 1) * np.count_nonzero(correctness.judged)
        values, columns = np.empty(room), np.empty(room, np.int32)
        starts, targets, filled = [np.zeros(1, np.int64)], [], 0
        for words, run in _runs(aligned):
            judged = correctness.judged[:, words]
            candidate, voters = self._candidates(run)
            _, first, rows = np.unique(candidate[judged], return_index=True, return_inverse=True)
            templates = [
                csr_matrix((value[judged], (rows, ids[judged])), shape=(len(first), size))
                for ids, size, value in self._features(run, voters)
            ]
            block = hstack(templates, format="csr")
            values[filled:][: block.nnz], columns[filled:][: block.nnz] = block.data, block.indices
            starts.append(block.indptr[1:].astype(np.int64) + filled)
            targets.append(correctness.correct[:, words][judged][first])
            filled += block.nnz
        right = np.concatenate(targets)
        cells = values[:filled], columns[:filled], np.concatenate(starts)
        return csr_matrix(cells, shape=(len(right), block.shape[1])), right

    def _candidates(self, aligned: Aligned) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each vote, an id that equal votes on its word share, and how many they are."""
        first, voters = tally(aligned.heads, pair_labels(aligned) if self._pairs else None)
        n_parsers, n_words = first.shape
        own = np.where(first < 0, np.arange(n_parsers)[:, None], first).astype(np.intp)
        return own * n_words + np.arange(n_words), voters

    def _features(
        self, aligned: Aligned, voters: NDArray[np.float64]
    ) -> Iterator[tuple[NDArray[np.intp], int, NDArray[np.float64]]]:
        """Each template as (feature of each vote, number of features, value of each vote).

        A dependency's vector is the sum over its votes, so its voters share the value of a
        feature that names no parser.
        """
        n_parsers = len(voters)
        parser = np.broadcast_to(np.arange(n_parsers)[:, None], voters.shape)
        ones = np.broadcast_to(1.0, voters.shape)
        shared = share_among_voters(ones, voters)
        yield parser, n_parsers, ones
        yield voters.astype(np.intp), n_parsers + 1, shared
        for name, known in self._vocabulary.items():
            ids, size = context_of(aligned, name).lookup(known), len(known) + 1
            yield ids, size, shared
            yield parser * size + ids, n_parsers * size, ones

    def _weigh(self, aligned: Aligned) -> tuple[Aligned, NDArray[np.float64]]:
        weights = np.empty(aligned.heads.shape)
        for words, run in _runs(aligned):
            weights[:, words] = self._weigh_run(run)
        return aligned, weights

    def _weigh_run(self, aligned: Aligned) -> NDArray[np.float64]:
        candidate, voters = self._candidates(aligned)
        terms, start = np.zeros_like(voters), 0
        for ids, size, value in self._features(aligned, voters):
            terms += self._coefficients[start + ids] * value
            start += size
        logits = self._intercept + np.bincount(candidate.ravel(), terms.ravel())[candidate]
        return share_among_voters(np.exp(-np.logaddexp(0, -logits)), voters)
