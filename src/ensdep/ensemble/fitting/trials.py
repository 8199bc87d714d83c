"""Cross-validated scores of candidate ensembles, and the test that compares two of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...corpus import Aligned, Corpus
from ...corpus.alignment.aligned import only
from ...errors import InputError
from ...limits import MAX_WORDS
from ...metrics import Counts, evaluate
from ..correctness import universal_ids
from ..votes import aggregate_aligned, elect
from .logit import Logit
from .prior import find_prior

SINGLE = "best single parser"
UNIFORM = "uniform"
LOG_ODDS = "log-odds"
LOGITS = {f"logit within {freedom:.0%}": freedom for freedom in (0.1, 0.25, 0.5, 1.0)}
"""From cautious to bold: how far each weight is expected to lie from its log-odds."""

_MAX_LABELS = 2**31 // (MAX_WORDS + 1) - 1  # so that a head and a label fit one int32


class Recipe(NamedTuple):
    weighting: str
    votes: str
    decoder: str

    def __str__(self) -> str:
        if self.weighting == SINGLE:
            return SINGLE
        return f"{self.weighting}, {self.votes}, {self.decoder}"


def lead(a: Counts, b: Counts) -> float:
    """By how many standard errors `a` beats `b`, pairing them by sentence.

    This is the normal approximation to Bikel's randomisation test. The second term, which is 0
    if the two are segmented alike, charges for extra words as an F1 score does.
    """
    gains = (a.correct - b.correct) - (a.score + b.score) / 4 * (a.system - b.system)
    return float(gains.sum() / np.sqrt(gains @ gains)) if gains.any() else 0.0


class Weigher:
    """Every weighting, fitted on some sentences."""

    def __init__(self, answers: NDArray[np.int32], gold: NDArray[np.int32]) -> None:
        self._prior = find_prior(answers, gold)
        self.members: list[int] = self._prior.members.tolist()
        self._answers, self._gold = answers[self.members], gold
        self._weights = {
            UNIFORM: np.full(len(self.members), 1 / len(self.members)),
            LOG_ODDS: self._prior.weights,
        }

    def weights(self, weighting: str) -> dict[int, float]:
        """Each voter's weight, rounded so that a file shows it plainly and exactly."""
        if weighting not in self._weights:
            # All at once, so that the logit's large table is built once and not kept.
            logit = Logit(self._answers, self._gold, self._prior)
            self._weights |= {name: logit.weights(freedom) for name, freedom in LOGITS.items()}
        rounded = self._weights[weighting].round(6).tolist()
        return {each: weight for each, weight in zip(self.members, rounded, strict=True) if weight}


class Trials:
    """Scores ensembles of the `aligned` parsers against `gold`, on the words of their base."""

    def __init__(
        self, aligned: Aligned, gold: Corpus, metric: str, n_folds: int, single_root: bool = True
    ) -> None:
        self._single_root = single_root
        self.aligned, self._gold, self._metric = aligned, gold, metric
        self._answers, self._right_answers = _answers(aligned, gold, metric)
        self._fold_of_sentence = np.arange(len(aligned.base)) % n_folds
        self._fold_of_word = np.repeat(self._fold_of_sentence, aligned.base.lengths)
        self._folds: list[tuple[NDArray[np.bool_], Aligned, Weigher]] = []
        self.on_all = self._weigher(self._right_answers >= 0)
        """Fitted on all sentences."""
        self.counts: dict[Recipe, Counts] = {}
        """The cross-validated result of each recipe tried."""

    def _weigher(self, words: NDArray[np.bool_]) -> Weigher:
        words = words & (self._right_answers >= 0)
        return Weigher(self._answers.compress(words, axis=1), self._right_answers[words])

    def in_sample(self, recipe: Recipe) -> float:
        """The score with weights that have seen the sentences. It suits a fixed weighting."""
        weights = self.on_all.weights(recipe.weighting)
        parse = aggregate_aligned(
            only(self.aligned, list(weights)),
            np.array([*weights.values()]),
            decoder=recipe.decoder,
            votes=recipe.votes,
            single_root=self._single_root,
        )
        return evaluate(parse, self._gold).counts(self._metric).score

    def cross_validate(self, recipe: Recipe) -> Counts:
        """Parse each fold with members and weights found on the other folds."""
        if recipe in self.counts:
            return self.counts[recipe]
        if not self._folds:
            for fold in np.unique(self._fold_of_word):
                words = self._fold_of_word == fold
                held_out = self.aligned.take(self._fold_of_sentence == fold)
                self._folds.append((words, held_out, self._weigher(~words)))
        heads, labels = np.full((2, len(self._fold_of_word)), -1, np.int32)
        names: Sequence[str] = ()
        for words, held_out, weigher in self._folds:
            weights = weigher.weights(recipe.weighting)
            heads[words], voted, given, _ = elect(
                only(held_out, list(weights)),
                np.array([*weights.values()]),
                decoder=recipe.decoder,
                votes=recipe.votes,
                single_root=self._single_root,
            )
            if voted is not None:
                labels[words], names = voted, given
        parse = self.aligned.base.with_parse(heads, labels, names)
        self.counts[recipe] = evaluate(parse, self._gold).counts(self._metric)
        return self.counts[recipe]


def cross_validate_single(singles: Sequence[Counts], n_folds: int) -> Counts:
    """Parse each fold with the parser that is best on the other folds."""
    correct = np.array([each.correct for each in singles])
    system = np.array([each.system for each in singles])
    gold = singles[0].gold
    sentences = np.arange(len(gold))
    chosen = np.zeros(len(gold), np.intp)
    for fold in range(n_folds):
        seen = sentences % n_folds != fold
        words = np.maximum(system[:, seen].sum(axis=1) + gold[seen].sum(), 1)
        chosen[~seen] = np.argmax(correct[:, seen].sum(axis=1) / words)
    return Counts(correct[chosen, sentences], gold, system[chosen, sentences])


def _answers(
    aligned: Aligned, gold: Corpus, metric: str
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The parsers' and gold's answers: one number for all that the metric compares, -1 for none."""
    gold_heads, gold_labels = aligned.project(gold)
    if metric == "uas" or aligned.labels is None or gold_labels is None:
        return aligned.heads, gold_heads
    # The empty name stands for a gold label that no parser uses.
    ids = universal_ids([*aligned.label_names, ""]).astype(np.int32) + 1
    if len(ids) > _MAX_LABELS:
        raise InputError(f"the parses have over {_MAX_LABELS:,} labels; check the DEPREL column")

    def paired(heads: NDArray[np.int32], labels: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.where(heads >= 0, heads * np.int32(len(ids)) + ids[labels], np.int32(-1))

    return paired(aligned.heads, aligned.labels), paired(gold_heads, gold_labels)
