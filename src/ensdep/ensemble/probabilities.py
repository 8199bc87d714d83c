"""One parser's arc probabilities, in the forms that users hold them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._tensors import as_array
from ..corpus import Corpus
from ..errors import InputError
from ..limits import MAX_WORDS

# What rounding to bfloat16 can add to a distribution.
_SLACK = 0.02
_FORMS = "a Corpus, a batch (sentences, L+1, L+1), or a list of (n+1, n+1) matrices"


class ArcProbabilities:
    """``p[dependent, head]`` for each sentence: a padded batch, a list of matrices, or one."""

    def __init__(self, given: Any, name: str) -> None:
        self._name = name
        self._matrices: NDArray[Any] | list[NDArray[Any]]
        is_list = isinstance(given, list | tuple)
        if is_list and not (given and as_array(given[0], name).ndim == 1):
            self._matrices = [self._square(matrix, ranks=(2,)) for matrix in given]
            sizes = np.array([len(matrix) for matrix in self._matrices], dtype=np.int64)
        else:
            batch = self._square(given, ranks=(2, 3))
            self._matrices = batch if batch.ndim == 3 else batch[None]
            sizes = np.full(len(self._matrices), batch.shape[-1])
        self._room = sizes - 1

    def _square(self, given: Any, ranks: tuple[int, ...]) -> NDArray[Any]:
        array = as_array(given, self._name)
        is_square = array.ndim in ranks and array.shape[-1] == array.shape[-2] > 0
        if not is_square or array.dtype.kind not in "biuf":
            raise InputError(
                f"{self._name}: expected {_FORMS}; found {array.dtype} of shape {array.shape}"
            )
        return array

    def check_fit(self, lengths: NDArray[Any]) -> None:
        """A batch may be padded, but a listed matrix has its sentence's size."""
        if lengths.shape != self._room.shape:
            raise InputError(
                f"{self._name} has probabilities for {len(self._room):,} sentences; "
                f"expected {lengths.size:,}"
            )
        exact = isinstance(self._matrices, list)
        wrong = np.flatnonzero(self._room != lengths if exact else self._room < lengths)
        if len(wrong):
            i = wrong[0]
            raise InputError(
                f"{self._name}, sentence {i + 1}: expected {lengths[i] + 1} rows, for ROOT and "
                f"{lengths[i]} words, found {self._room[i] + 1}"
            )

    def blank_corpus(self, lengths: ArrayLike | None) -> Corpus:
        """A corpus of these sentences, for a parse to go in."""
        sizes = self._room if lengths is None else as_array(lengths, "lengths")
        if sizes.ndim != 1 or (sizes.size and (sizes.dtype.kind not in "iu" or sizes.min() < 0)):
            raise InputError("lengths must be one whole number a sentence, 0 or more")
        self.check_fit(sizes)
        if sizes.max(initial=0) > MAX_WORDS:
            raise InputError(f"sentence {sizes.argmax() + 1} has more than {MAX_WORDS:,} words")
        return Corpus.from_heads([np.zeros(size, dtype=np.int32) for size in sizes])

    def block(self, sentences: NDArray[np.intp], n_words: int) -> NDArray[np.float64]:
        """A checked copy of sentences of one length, with 0 in row 0 and on the diagonal."""
        size = n_words + 1
        if isinstance(self._matrices, list):
            block = np.array([self._matrices[i] for i in sentences], dtype=np.float64)
        else:
            block = np.asarray(self._matrices[sentences, :size, :size], dtype=np.float64)
        block[:, 0] = block[:, np.arange(size), np.arange(size)] = 0
        valid = (block >= 0) & (block <= 1 + _SLACK)
        if not valid.all():
            i, word, head = np.argwhere(~valid)[0]
            raise InputError(
                f"{self._name}, sentence {sentences[i] + 1}, word {word}, head {head}: expected a "
                f"probability, found {block[i, word, head]}; turn scores into probabilities with "
                "ensdep.marginals or a softmax over heads"
            )
        totals = block.sum(axis=2)
        if totals.max() > 1 + _SLACK:
            i, word = np.argwhere(totals > 1 + _SLACK)[0]
            raise InputError(
                f"{self._name}, sentence {sentences[i] + 1}, word {word}: its heads' probabilities "
                f"sum to {totals[i, word]:.3g}; expected at most 1 in a row of p[dependent, head]"
            )
        return block
