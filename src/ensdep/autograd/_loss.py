"""The negative log-probability of gold trees, and its gradients, on arrays."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import eisner, log_partition, partition_and_marginals
from .._decoders._algorithms import moments, subtract_gold
from .._decoders.grammars._charts import lower
from ..errors import InputError

Array = NDArray[Any]

_LARGEST_TOTAL = 1e6  # The difference of larger totals has lost too many digits.
_SLACK = 256.0  # A lowered mask stays this far below each real score, so its weight is still 0.


class Loss(NamedTuple):
    """log Z less the log of the sum over the trees that agree with `heads`."""

    scores: Array
    siblings: Array | None
    heads: Array
    lengths: Array | None
    projective: bool
    single_root: bool
    threads: int
    skip_non_projective: bool
    allow_nan: bool
    gradients: bool

    def compute(self) -> list[Array]:
        """Each sentence's loss, its words or -1 if it is skipped, and any gradients."""
        try:
            return self._of_sound_scores()
        except InputError:
            if not self.allow_nan:
                raise
        return self._of_overflowed_scores()

    def _sums(
        self, fixed: Array | None = None, allow_no_tree: bool = False
    ) -> tuple[Any, list[Array]]:
        function: Any = partition_and_marginals if self.gradients else log_partition
        result = function(
            self.scores, self.lengths, projective=self.projective, single_root=self.single_root,
            fixed=fixed, threads=self.threads, allow_no_tree=allow_no_tree, siblings=self.siblings,
        )  # fmt: skip
        if not self.gradients:
            return result, []
        return result[0], [result[1]] if self.siblings is None else list(result[1])

    def _of_sound_scores(self) -> list[Array]:
        total, gradients = self._sums()
        if self.heads.shape != self.scores.shape[:-1]:
            expected = self.scores.shape[:-1]
            raise InputError(f"heads: expected shape {expected}, got {self.heads.shape}")
        heads, by_arcs = np.array(self.heads, np.int64, order="C"), self.siblings is None
        gold, n_words, largest = subtract_gold(
            self.scores, heads, self.lengths, self.projective, self.single_root,
            gradients[0] if gradients and by_arcs else None, self.skip_non_projective,
        )  # fmt: skip
        if by_arcs and largest < _LARGEST_TOTAL:  # and so not NaN
            return [np.maximum(total - gold, 0), n_words, *gradients]

        is_skipped, is_partial = gold == -np.inf, np.isnan(gold)
        if self.skip_non_projective and is_partial.any():  # Its arcs need not cross to be so.
            options: Any = {"single_root": self.single_root, "fixed": heads, "allow_no_tree": True}
            trees = eisner(np.zeros_like(self.scores), n_words * is_partial, **options)
            is_skipped = is_skipped | (trees[..., 0] < 0)
        is_summed = (is_partial | (not by_arcs)) & ~is_skipped
        if is_summed.any():
            agreeing, marginals = self._replace(lengths=n_words * is_summed)._sums(heads)
            gold = np.where(is_summed, agreeing, gold)
            for gradient, given in zip(gradients, marginals, strict=True):
                gradient -= given
        with np.errstate(invalid="ignore", over="ignore"):
            loss = np.array(np.maximum(total - gold, 0))
        if (is_masked := ~(abs(gold) < _LARGEST_TOTAL) & ~is_skipped).any():
            masked = self._replace(heads=heads, lengths=n_words * is_masked)
            exact = masked._divergence() if by_arcs else masked._on_lowered_masks()
            np.copyto(loss, exact, where=is_masked)
        for result in (loss, *gradients):
            result[is_skipped] = 0
        return [loss, np.where(is_skipped, -1, n_words), *gradients]

    def _divergence(self) -> Any:
        """The loss is also the divergence from the distribution given the gold arcs."""
        heads = self.heads[..., None]
        is_rival = (heads >= 0) & (heads != np.arange(self.scores.shape[-1]))
        given = np.where(is_rival, -np.inf, self.scores)
        options = (self.lengths, self.projective, self.single_root, None, self.threads, False)
        return moments("divergence", given, self.scores, *options)[0]

    def _on_lowered_masks(self) -> Array:
        """Lower the masks alike for both sums, and then add what the gold tree pays more of."""
        assert self.lengths is not None and self.siblings is not None
        losses = np.zeros(self.scores.shape[:-2])
        for index in map(tuple, np.argwhere(self.lengths)):
            one = self._replace(lengths=self.lengths[index], gradients=True)
            are_read, arrays = one._are_read(), (self.scores[index], self.siblings[index])
            parts = [np.where(*pair, 0).ravel() for pair in zip(are_read, arrays, strict=True)]
            cells = np.concatenate(parts, dtype=np.float64)
            lowered, largest = cells.copy(), abs(cells[np.isfinite(cells)]).max()
            lower(lowered, 2 * int(self.lengths[index]), largest, _SLACK)
            arcs, pairs = np.split(lowered, [arrays[0].size])
            one = one._replace(
                scores=arcs.reshape(arrays[0].shape), siblings=pairs.reshape(arrays[1].shape)
            )
            (total, whole), (gold, given) = one._sums(), one._sums(self.heads[index])
            excess = np.concatenate([(a - b).ravel() for a, b in zip(whole, given, strict=True)])
            is_mask = cells != lowered
            taken, mask_of = np.unique(cells[is_mask] - lowered[is_mask], return_inverse=True)
            # The likely trees use a mask equally often, and its size would magnify a rounded count.
            losses[index] = max(
                total - gold + np.bincount(mask_of, excess[is_mask]).round() @ taken, 0
            )
        return losses

    def _are_read(self) -> list[Array]:
        """Which scores of arcs, and of any siblings, some tree uses. `lengths` counts words."""
        last, side = np.asarray(self.lengths)[..., None, None], self.scores.shape[-1]
        word, head = np.ogrid[:side, :side]
        is_arc = (word > 0) & (word != head) & (np.maximum(word, head) <= last)
        if self.siblings is None:
            return [is_arc]
        word, head, sibling = np.ogrid[:side, :side, :side]
        is_between = (sibling - word) * (sibling - head) < 0
        return [is_arc, is_arc[..., None] & is_between & (head >= self.single_root)]

    def _with(self, arrays: list[Array]) -> Loss:
        return self._replace(scores=arrays[0], siblings=arrays[1] if arrays[1:] else None)

    def _of_overflowed_scores(self) -> list[Array]:
        """NaN for a sentence with NaN or +inf on an arc, or in which -inf rules the gold out."""
        arrays = [array for array in (self.scores, self.siblings) if array is not None]
        # Any fault that is not in the scores is raised here.
        blank = self._with([np.zeros_like(array) for array in arrays])._replace(gradients=False)
        n_words = blank._of_sound_scores()[1]
        counted = self._replace(lengths=np.maximum(n_words, 0), gradients=False)
        are_read, is_bad = counted._are_read(), np.zeros(n_words.shape, bool)
        for is_read, array in zip(are_read, arrays, strict=True):
            is_bad |= (is_read & ~(array < np.inf)).any(tuple(range(is_bad.ndim, array.ndim)))
        rest = counted._replace(lengths=np.maximum(n_words, 0) * ~is_bad)
        is_bad |= (
            rest._sums(np.maximum(self.heads, -1, dtype=np.int64), allow_no_tree=True)[0] == -np.inf
        )
        rest = self._replace(lengths=np.maximum(n_words, 0) * ~is_bad)
        loss, _, *gradients = rest._of_sound_scores()
        loss = np.where(is_bad, np.nan, loss)
        for is_read, gradient in zip(are_read, gradients, strict=False):
            gradient[is_bad] = np.where(is_read[is_bad], np.nan, 0)
        return [loss, n_words, *gradients]
