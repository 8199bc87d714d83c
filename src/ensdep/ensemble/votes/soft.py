"""Soft ensembles: parsers vote with arc probabilities, beside others that vote with trees.

The tree with the most expected correct arcs is the best tree under the weighted sum of the
probabilities. A tree is the special case of probability 1 on each of its arcs.

Each weighted probability is rounded to a whole number, as the counter's weights are, so that the
sum is exact and does not depend on the order of the parsers.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._decoders import mst
from ..._decoders._core import NON_PROJECTIVE, tree_faults
from ..._eisner import eisner
from ..._options import check_choice
from ...corpus import Aligned, Corpus, align
from ...corpus.alignment.aligned import corpora_of
from ...corpus.conversion import text_of_object
from ...corpus.inputs import Parse, as_corpus, check_parser_count
from ...corpus.reading import Reader, is_file
from ...errors import InputError
from ..faults import count_faults, warn_of_non_trees
from ._votes import VoteCounter
from .checks import check_lengths, check_weights
from .probabilities import ArcProbabilities, is_probabilities, read_probabilities
from .voting import vote_labels

_DECODERS = ("auto", "eisner", "mst", "word")
_BLOCK_CELLS = 1 << 20
_DIGITS = 13  # of the weight of all the parsers together


def _blocks(lengths: NDArray[np.int64]) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Sentences of one length, few enough at a time to bound the memory of their matrices."""
    for n_words in np.unique(lengths[lengths > 0]).tolist():
        sentences = np.flatnonzero(lengths == n_words).astype(np.int64)
        step = max(1, _BLOCK_CELLS // (n_words + 1) ** 2)
        for start in range(0, len(sentences), step):
            yield n_words, sentences[start : start + step]


def _decode(
    scores: NDArray[np.float64],
    favourites: list[NDArray[np.int32]],
    decoder: str,
    single_root: bool,
    threads: int,
) -> NDArray[np.int64]:
    """HEAD columns for a block. `favourites` holds each parser's best heads, for ``auto``."""
    n_sentences, size, _ = scores.shape
    if decoder == "word":
        scores[:, np.arange(size), np.arange(size)] = -1
        return np.asarray(scores.argmax(axis=2)[:, 1:], dtype=np.int64)
    projective = np.full(n_sentences, decoder == "eisner")
    if decoder == "auto":
        offsets = np.arange(n_sentences + 1, dtype=np.int64) * (size - 1)
        faults = np.array([tree_faults(row.ravel(), offsets) for row in favourites])
        projective = np.all(faults & NON_PROJECTIVE == 0, axis=0)
    heads = np.empty((n_sentences, size), dtype=np.int64)
    heads[projective] = eisner(scores[projective], single_root=single_root, threads=threads)
    heads[~projective] = mst(scores[~projective], single_root=single_root, threads=threads)
    return heads[:, 1:]


def _voters(parses: Any) -> dict[str, Corpus | ArcProbabilities]:
    """Each parser's trees or probabilities, by its name."""
    if isinstance(parses, Aligned):
        parses = dict(zip(parses.names, corpora_of(parses), strict=True))
    if isinstance(parses, Corpus | str) or not isinstance(parses, Iterable):
        raise InputError(f"expected one entry per parser, found {type(parses).__name__}")
    if not isinstance(parses, Mapping):
        parses = {f"parser {number}": parse for number, parse in enumerate(parses, 1)}
    check_parser_count(len(parses))

    def voter(name: str, parse: Any) -> Corpus | ArcProbabilities:
        if is_probabilities(parse):
            return read_probabilities(parse)
        if isinstance(parse, Corpus) or is_file(parse):
            return as_corpus(parse, name)
        if (text := text_of_object(parse)) is not None:
            return Corpus.from_string(text, format="conllu")
        return parse if isinstance(parse, ArcProbabilities) else ArcProbabilities(parse, name)

    return {name: voter(name, parse) for name, parse in parses.items()}


def _among(rows: NDArray[np.int32], places: list[int], n_parsers: int) -> list[NDArray[np.int32]]:
    """The trees' rows in their places among all the parsers. The others abstain."""
    given, silent = dict(zip(places, rows, strict=True)), np.full(rows.shape[1], -1, np.int32)
    return [given.get(parser, silent) for parser in range(n_parsers)]


def _frame(
    trees: Aligned | None,
    matrices: Sequence[ArcProbabilities],
    base: Corpus | None,
    lengths: ArrayLike | None,
) -> Corpus:
    """The corpus whose words the result has."""
    frame = trees.base if trees is not None else base
    if frame is None:
        return matrices[0].blank_corpus(lengths)
    if lengths is not None and not np.array_equal(lengths, frame.lengths):
        raise InputError(f"lengths differs from the sentence lengths of {frame.name}; leave it out")
    return frame


def aggregate_soft(
    parses: Iterable[Any] | Mapping[str, Any] | Aligned,
    weights: ArrayLike | None = None,
    *,
    lengths: ArrayLike | None = None,
    decoder: str = "auto",
    base: Parse | None = None,
    confidence: bool = False,
    threads: int = 1,
    single_root: bool = True,
) -> Corpus:
    """Combine parsers' arc probabilities, and other parsers' trees, into one parse.

    Parameters
    ----------
    parses
        A list or ``{name: entry}``. For each parser, a corpus of trees, or its probabilities
        ``p[dependent, head]``: a padded batch ``(sentences, L+1, L+1)``, a list of ``(n+1, n+1)``
        matrices, or one such matrix. Row 0, the diagonal and padding are ignored. A row of zeros
        abstains. A path is read, as probabilities if it ends in ``.npy`` or ``.npz``.
    weights
        One number per parser.
    lengths
        The words in each sentence. Needed only for padded batches with no corpus beside them.
    decoder
        ``eisner``, ``mst``, ``word``, or ``auto``: Eisner on a sentence where every parser's most
        probable heads are projective, else MST.
    base
        The corpus that gives the words and other columns; by default the first in `parses`.
        Probabilities must be over its words. Labels are voted among the trees.
    confidence
        Keep the ensemble's probability of each chosen head in the result's ``confidence``.
    threads, single_root
        As in `aggregate`.

    Returns
    -------
    Corpus
        The trees with the most expected right arcs.

    Examples
    --------
    >>> unsure = [[0, 0, 0], [0.6, 0, 0.4], [0.4, 0.6, 0]]
    >>> sure = [[0, 0, 0], [0.1, 0, 0.9], [0.9, 0.1, 0]]
    >>> aggregate_soft([unsure, unsure, sure])[0].tolist()
    [2, 0]
    >>> aggregate_soft([Corpus.from_heads([[0, 1]]), unsure, sure])[0].tolist()
    [0, 1]
    """
    check_choice("for probabilities, decoder", decoder, _DECODERS)
    voters = _voters(parses)
    if base is None and isinstance(parses, Aligned):
        base = parses.base
    checked = check_weights(weights, list(voters))
    soft = {k: each for k, each in enumerate(voters.values()) if isinstance(each, ArcProbabilities)}
    hard = {k: each for k, each in enumerate(voters.values()) if isinstance(each, Corpus)}
    if base is not None:
        base = Reader().read_words(base)
    trees = None
    if hard:
        trees = align([*hard.values()], base=0 if base is None else base, single_root=single_root)
    frame = _frame(trees, list(soft.values()), base, lengths)
    check_lengths(frame.lengths)
    for matrices in soft.values():
        matrices.check_fit(frame.lengths)

    votes = np.empty((0, len(frame.heads)), np.int32) if trees is None else trees.heads
    rows, labels = _among(votes, list(hard), len(voters)), None
    if trees is not None and trees.labels is not None:
        labels = _among(trees.labels, list(hard), len(voters))
    counter = VoteCounter(
        rows, frame.offsets, checked, labels=labels, single_root=single_root, threads=threads
    )
    exact = counter.weights
    unit = 10.0 ** max(0, _DIGITS - math.ceil(math.log10(exact.sum())))

    heads, shares = np.empty_like(frame.heads), np.zeros(len(frame.heads))
    for n_words, sentences in _blocks(frame.lengths):
        words = frame.offsets[sentences, None] + np.arange(n_words)
        scores = counter.arc_scores(sentences, n_words, unit)
        favourites = [rows[k][words] for k in hard if exact[k]]
        for k, matrices in soft.items():
            block = matrices.block(sentences, n_words)
            if exact[k] and decoder == "auto":
                best = block.argmax(axis=2)
                best[(best == 0) & (block[:, :, 0] == 0)] = -1  # a row of zeros abstains
                favourites.append(best[:, 1:].astype(np.int32))
            block *= exact[k] * unit
            scores += np.rint(block, out=block)
        # A power of two is exact. The decoders take a slower route for scores as large as a mask.
        scores *= 2.0**-44
        cast = scores[:, 1:].sum(axis=2)
        heads[words] = chosen = _decode(scores, favourites, decoder, single_root, threads)
        won = np.take_along_axis(scores[:, 1:], chosen[..., None], axis=2)[..., 0]
        shares[words] = won / np.where(cast > 0, cast, 1)

    codes, names = (None, ()) if trees is None else vote_labels(counter, trees, heads)
    result = frame.with_decoded(heads, codes, names, confidence=shares if confidence else None)
    if decoder == "word":
        warn_of_non_trees(count_faults(result), single_root)
    return result
