"""One parser's arc probabilities, in the forms that users hold them."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from ..._decoders.tensors import as_array
from ...corpus import Corpus
from ...corpus.names import path_name
from ...errors import InputError
from .checks import check_lengths

# What rounding to bfloat16 can add to a distribution.
_SLACK = 0.02
_FORMS = "a Corpus, a batch (sentences, L+1, L+1), or a list of (n+1, n+1) matrices"

# A packed batch of more cells than this may be padded to so many times its longest sentence.
_SMALL_BATCH = 1 << 22
_MOST_PADDING = 16

_Header = tuple[tuple[int, ...], np.dtype[Any]]


class ArcProbabilities:
    """``p[dependent, head]`` for each sentence: a padded batch, a list of matrices, or one."""

    def __init__(self, given: Any, name: str) -> None:
        self._name = name
        self._matrices: NDArray[Any] | list[NDArray[Any]]
        is_list = isinstance(given, list | tuple)
        if is_list and not (given and as_array(given[0], name).ndim == 1):
            self._matrices = [as_array(matrix, name) for matrix in given]
            self._measure([(each.shape, each.dtype) for each in self._matrices], is_padded=False)
        else:
            batch = as_array(given, name)
            self._measure([(batch.shape, batch.dtype)], is_padded=True)
            self._matrices = batch if batch.ndim == 3 else batch[None]

    def _measure(self, headers: Sequence[_Header], *, is_padded: bool) -> None:
        """Check the shapes and types, and find how many words each sentence has room for."""
        for shape, dtype in dict.fromkeys(headers):
            is_square = 2 <= len(shape) <= 2 + is_padded and shape[-1] == shape[-2] > 0
            if not is_square or dtype.kind not in "biuf":
                raise InputError(f"{self._name}: expected {_FORMS}; found {dtype} of shape {shape}")
        self._is_padded = is_padded
        self._room = np.array([shape[-1] - 1 for shape, _ in headers], dtype=np.int64)
        if is_padded:
            self._room = np.broadcast_to(self._room, math.prod(headers[0][0][:-2]))

    def check_fit(self, lengths: NDArray[Any]) -> None:
        """A batch may be padded, but a listed matrix has its sentence's size."""
        if lengths.shape != self._room.shape:
            raise InputError(
                f"{self._name} has probabilities for {len(self._room):,} sentences; "
                f"expected {lengths.size:,}"
            )
        wrong = np.flatnonzero(self._room < lengths if self._is_padded else self._room != lengths)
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
            raise InputError("lengths must be one whole number per sentence, 0 or more")
        check_lengths(sizes)
        self.check_fit(sizes)
        return Corpus.from_heads([np.zeros(size, dtype=np.int32) for size in sizes])

    def block(self, sentences: NDArray[np.int64], n_words: int) -> NDArray[np.float64]:
        """A checked copy of sentences of one length, with 0 in row 0 and on the diagonal."""
        size = n_words + 1
        if isinstance(self._matrices, list):
            block = np.array([self._matrices[i] for i in sentences], dtype=np.float64)
        else:
            block = np.asarray(self._matrices[sentences, :size, :size], dtype=np.float64)
        block[:, 0] = block[:, np.arange(size), np.arange(size)] = 0
        if not 0 <= block.min() <= block.max() <= 1 + _SLACK:
            valid = (block >= 0) & (block <= 1 + _SLACK)
            i, word, head = np.argwhere(~valid)[0]
            raise InputError(
                f"{self._name}, sentence {sentences[i] + 1}, word {word}, head {head}: expected a "
                f"probability, found {block[i, word, head]}; turn scores into probabilities with "
                "ensdep.marginals or a softmax over heads"
            )
        totals = block @ np.ones(size)
        if totals.max() > 1 + _SLACK:
            i, word = np.argwhere(totals > 1 + _SLACK)[0]
            raise InputError(
                f"{self._name}, sentence {sentences[i] + 1}, word {word}: its heads' probabilities "
                f"sum to {totals[i, word]:.3g}; expected at most 1 in a row of p[dependent, head]"
            )
        return block


class _Archive(ArcProbabilities):
    """A ``.npz`` file. It is unpacked only once its shapes are known to fit the sentences."""

    def __init__(self, path: str, headers: Sequence[_Header]) -> None:
        self._name = path
        self._measure(headers, is_padded=len(headers) == 1)

    def check_fit(self, lengths: NDArray[Any]) -> None:
        super().check_fit(lengths)
        if hasattr(self, "_matrices"):
            return
        side, longest = int(self._room.max(initial=0)) + 1, int(lengths.max(initial=0))
        if side > _MOST_PADDING * (longest + 1) and len(lengths) * side**2 > _SMALL_BATCH:
            raise InputError(
                f"{self._name} has matrices of {side:,} rows, but the longest sentence has "
                f"{longest:,} words; save them with less padding, or with numpy.save"
            )
        with _reading(self._name), np.load(self._name, allow_pickle=False) as archive:
            arrays = [archive[name] for name in archive.files]
        super().__init__(arrays[0] if self._is_padded else arrays, self._name)
        super().check_fit(lengths)


def is_probabilities(path: object) -> bool:
    """Whether this is the path of a file of arc probabilities."""
    is_path = isinstance(path, str | os.PathLike)
    return is_path and path_name(path).lower().endswith((".npy", ".npz"))  # type: ignore[arg-type]


def read_probabilities(path: str | os.PathLike[str]) -> ArcProbabilities:
    """A padded batch from ``numpy.save``, or one matrix per sentence from ``numpy.savez``."""
    name = path_name(path)
    with _reading(name):
        loaded = np.load(name, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return ArcProbabilities(loaded, name)
        with loaded:
            return _Archive(name, [_header(loaded.zip.open(each)) for each in loaded.zip.filelist])


def _header(file: IO[bytes]) -> _Header:
    with file:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
    return shape, dtype


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None
    except Exception as error:  # NumPy, zipfile and each decompressor raise errors of their own
        cause = f" ({str(error)[:100]})" if isinstance(error, RuntimeError) else ""
        raise InputError(
            f"{name}: expected numbers saved by numpy.save or numpy.savez{cause}"
        ) from None
