"""The scores that are timed: made up, or a parser's own from a file."""

from __future__ import annotations

import zipfile
import zlib
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import mst
from ..._decoders.batches import padded_scores
from ...errors import InputError

# Enough that the CPU's branch predictor cannot learn the sentences.
_POOL_SENTENCES: Final = 512
_POOL_SCORES: Final = 1 << 20

Matrices = list[NDArray[Any]]


class Batch(NamedTuple):
    """Padded matrices and their lengths, or one matrix alone."""

    scores: NDArray[Any]
    lengths: NDArray[np.int64] | None = None

    def sizes(self) -> list[int]:
        """Each sentence's positions, with ROOT's."""
        if self.lengths is not None:
            return [length + 1 for length in self.lengths.tolist()]
        return [self.scores.shape[-1]] * (len(self.scores) if self.scores.ndim == 3 else 1)

    def matrices(self) -> Matrices:
        padded = self.scores.reshape(-1, *self.scores.shape[-2:])
        return [each[:size, :size] for each, size in zip(padded, self.sizes(), strict=True)]


def made_up(n_words: int, batch_size: int, *, peaked: bool) -> Matrices:
    """Head log-probabilities from normal logits. If `peaked`, they favour one projective tree.

    The margin is set so that the best heads form a tree about as often as a trained parser's do.
    """
    size, rng = n_words + 1, np.random.default_rng(0)
    count = batch_size * max(1, min(_POOL_SENTENCES, _POOL_SCORES // size**2) // batch_size)
    scores = rng.standard_normal((count, size, size), dtype=np.float32)
    for matrix in scores if peaked else ():
        matrix *= 2
        matrix[np.arange(size), _projective_tree(n_words, rng)] = rng.normal(11, 3, size)
    scores -= np.log(np.exp(scores).sum(axis=-1, keepdims=True))
    return list(scores)


def _projective_tree(n_words: int, rng: np.random.Generator) -> list[int]:
    heads, spans = [0] * (n_words + 1), [(1, n_words + 1, 0)]
    for share in rng.random(n_words).tolist():
        start, end, head = spans.pop()
        word = start + int(share * (end - start))
        heads[word] = head
        spans += [(a, b, word) for a, b in ((start, word), (word + 1, end)) if a < b]
    return heads


def read_scores(path: str) -> Matrices:
    """The sentences of a file that have words, or an even sample of them if they are many."""
    try:
        matrices = [matrix for matrix in _read(path) if len(matrix) > 1]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not matrices:
        raise InputError(f"{path}: it holds no sentence with a word")
    step = -(-sum(matrix.size for matrix in matrices) // _POOL_SCORES)
    return sorted(matrices, key=len)[min(step, len(matrices)) // 2 :: step]


def _read(path: str) -> Matrices:
    try:
        with open(path, "rb") as file:
            loaded = np.load(file)
            arrays = {"scores": loaded} if isinstance(loaded, np.ndarray) else loaded
            if "scores" not in arrays:
                raise InputError(f"expected an array named scores, found {', '.join(arrays)}")
            scores, lengths = arrays["scores"], arrays.get("lengths")
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError("expected a file of numbers from numpy.savez or numpy.save") from None
    if scores.ndim != 1:
        mst(scores, lengths)  # for its checks, which name the place
        if lengths is not None and lengths.size > np.prod(scores.shape[:-2]):  # a mask
            lengths = lengths[..., lengths.shape[-1] - scores.shape[-1] + 1 :].sum(-1)
        matrices = Batch(scores, None if lengths is None else np.ravel(lengths)).matrices()
    else:
        if lengths is None or lengths.ndim != 1 or lengths.dtype.kind not in "iu":
            raise InputError("flat scores need an array named lengths, of each sentence's words")
        sizes = lengths.astype(np.int64) + 1
        if (sizes < 1).any() or (sizes**2).sum() != len(scores):
            raise InputError(
                f"{len(scores):,} scores do not make an (n+1, n+1) matrix for each of the lengths, "
                "which count words without ROOT"
            )
        parts = np.split(scores, (sizes**2).cumsum())
        matrices = [part.reshape(size, size) for part, size in zip(parts, sizes, strict=False)]
        if matrices:
            mst(matrices)
    dtype = np.float64 if scores.dtype == np.float64 else np.float32
    return [np.array(matrix, dtype, order="C") for matrix in matrices]


def batches_of(matrices: Matrices, size: int | None) -> list[Batch]:
    """Batches of like lengths, or with no `size` single sentences, in a seeded random order."""
    batches = [Batch(matrix) for matrix in matrices]
    if size is not None:
        ordered = sorted(matrices, key=len)
        parts = [ordered[start : start + size] for start in range(0, len(ordered), size)]
        batches = [Batch(*padded_scores(part, None, "scores")) for part in parts]
    return [batches[index] for index in np.random.default_rng(0).permutation(len(batches))]
