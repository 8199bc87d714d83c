"""The arguments, errors and warnings of the labelled decoders."""

from __future__ import annotations

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, NoTreeError, warn
from ...limits import MAX_LABELLED_EFFORT, MAX_WORDS
from .._core import checked_lengths
from ..batches import padded_scores, place
from ..tensors import CaptureError, captured, like
from . import _search
from .groups import Groups, make_rules, read_groups

# How the search of one sentence ended: with the best valid tree, at its limit with a valid tree,
# with the proof that there is none, or at its limit with none.
EXACT: Final = 0
CUT_SHORT: Final = 1
IMPOSSIBLE: Final = 2
NONE_FOUND: Final = 3


def decode_labelled(
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    unique: Groups = (),
    arc_scores: Any = None,
    fixed: Any = None,
    max_effort: int = MAX_LABELLED_EFFORT,
    threads: int = 1,
    allow_no_tree: bool = False,
) -> tuple[Any, Any]:
    """Return the best tree and its labels, with at most one dependent per head from each group.

    Parameters
    ----------
    scores : array or tensor, (n+1, n+1, labels) or (batch, L+1, L+1, labels), or a list
        ``scores[dependent, head, label]``, with ROOT at index 0. ``-inf`` forbids a label on an
        arc. Row 0, the diagonal and padding are never used.
    lengths, single_root, fixed, threads, allow_no_tree
        As in :func:`eisner`.
    projective : bool
        Whether arcs may not cross.
    unique : sequence of sequences of int
        Groups of label indices, which may overlap. A head, ROOT included, takes at most one
        dependent from each.
    arc_scores : array or tensor, shaped like ``scores`` without its last axis, optional
        Added to every label of an arc, for parsers that score arcs and labels apart.
    max_effort : int
        Scores that the search may visit for one sentence. With `unique` the problem is NP-hard.

    Returns
    -------
    heads, labels : int64 arrays, (n+1,) or (batch, L+1), or tensors on the device of ``scores``
        Both have 0 at position 0 and in padding.

    Warns
    -----
    InputWarning
        If a search reached `max_effort`. Its tree is then the best valid one that it found.

    Raises
    ------
    InputError
        For a wrong shape, dtype or group, and for NaN or ``+inf`` on an arc.
    NoTreeError
        If no tree is valid, or if the search found none within `max_effort`.

    Examples
    --------
    >>> scores = np.full((4, 4, 2), -9.0)
    >>> scores[2, 0], scores[1, 2], scores[3, 2] = [0, 0], [1, 5], [3, 4]
    >>> [result.tolist() for result in decode_labelled(scores, projective=True)]
    [[0, 2, 0, 2], [0, 1, 0, 1]]
    >>> [result.tolist() for result in decode_labelled(scores, projective=True, unique=[[1]])]
    [[0, 2, 0, 2], [0, 1, 0, 0]]
    """
    try:
        return _decode(
            scores, lengths, projective, single_root, unique, arc_scores, fixed, max_effort,
            threads, allow_no_tree,
        )  # fmt: skip
    except CaptureError:
        pass
    results: tuple[Any, Any] = captured(
        "decode_labelled", scores, lengths, projective=projective, single_root=single_root,
        unique=unique, arc_scores=arc_scores, fixed=fixed, max_effort=max_effort, threads=threads,
        allow_no_tree=allow_no_tree,
    )  # fmt: skip
    return results


def _decode(
    scores: Any,
    lengths: Any,
    projective: bool,
    single_root: bool,
    unique: Groups,
    arc_scores: Any,
    fixed: Any,
    max_effort: int,
    threads: int,
    allow_no_tree: bool,
) -> tuple[Any, Any]:
    array, lengths = padded_scores(scores, lengths, "scores", 3)
    array = _read_scores(array)
    shape, n_labels = array.shape[:-1], array.shape[-1]
    arcs: NDArray[Any]
    if arc_scores is None:
        arcs = np.ndarray(shape, float, np.zeros(shape[-1]), strides=(0, 0, 8)[-len(shape) :])
    else:
        arcs, sizes = padded_scores(arc_scores, None, "arc_scores")
        if arcs.shape != shape:
            raise InputError(f"arc_scores has shape {arcs.shape}; expected {shape}")
        if (
            sizes is not None
            and (sizes != checked_lengths(lengths, shape[:-1], MAX_WORDS)[0]).any()
        ):
            raise InputError("scores and arc_scores differ in the sizes of their sentences")
    groups = read_groups(unique, n_labels)
    rules = make_rules(groups, n_labels, projective, single_root, max_effort)
    grouped = np.array(sorted(set().union(*groups)), np.int32)
    penalties = np.zeros(n_labels, array.dtype)
    penalties[grouped] = -np.inf

    heads, labels = np.zeros(shape[:-1], np.int64), np.zeros(shape[:-1], np.int64)
    outcomes = np.zeros(shape[:-2], np.uint8)
    if bad := _search.search_tensor(
        array, arcs, lengths, fixed, rules, grouped, penalties, threads, heads, labels, outcomes
    ):
        raise _bad_score(array, *bad)
    if allow_no_tree:
        failed = outcomes >= IMPOSSIBLE
        heads[failed], labels[failed], outcomes[failed] = -1, -1, EXACT
    if outcomes.any():
        _report(outcomes, projective, single_root, max_effort)
    return like(heads, scores), like(labels, scores)


def choose_candidates(
    heads: NDArray[Any],
    labels: NDArray[Any],
    scores: NDArray[Any],
    starts: NDArray[Any],
    offsets: NDArray[Any],
    *,
    projective: bool,
    single_root: bool = True,
    unique: Groups = (),
    max_effort: int = MAX_LABELLED_EFFORT,
    threads: int = 1,
) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """`decode_labelled` over a corpus whose words each have a few candidates.

    Word w has entries ``starts[w] : starts[w + 1]`` of `heads`, `labels` and `scores`, and sentence
    s has words ``offsets[s] : offsets[s + 1]``. A candidate is skipped if its score is ``-inf`` or
    its head is the word itself. A negative label is in no group.

    Returns each word's entry, and each sentence's outcome. The entry is -1 throughout a sentence
    whose outcome is `IMPOSSIBLE` or `NONE_FOUND`.
    """
    starts, offsets = (np.ascontiguousarray(bounds, np.int64) for bounds in (starts, offsets))
    for bounds, end in ((starts, len(scores)), (offsets, len(starts) - 1)):
        if not len(bounds) or bounds[0] or bounds[-1] != end or (np.diff(bounds) < 0).any():
            raise ValueError("starts and offsets must rise from 0 to the size of what they divide")
    for index in np.flatnonzero(np.diff(offsets) > MAX_WORDS)[:1]:
        raise InputError(f"sentence {index + 1} is too long; the limit is {MAX_WORDS} words")
    labels = np.maximum(labels, -1, dtype=np.int32, casting="unsafe")
    n_labels = int(labels.max(initial=0)) + 1
    rules = make_rules(read_groups(unique), n_labels, projective, single_root, max_effort)
    choice, outcomes = np.full(len(starts) - 1, -1, np.int64), np.zeros(len(offsets) - 1, np.uint8)
    heads, scores = np.ascontiguousarray(heads, np.int32), np.ascontiguousarray(scores, np.float64)
    if bad := _search.search_lists(
        heads, labels, scores, starts, offsets, rules, threads, choice, outcomes
    ):
        raise InputError(
            f"sentence {bad[0] + 1}, word {bad[1]}, head {bad[2]}: the head is outside the "
            "sentence, or the score is NaN or +inf"
        )
    return choice, outcomes


def best_labels(scores: NDArray[Any], *arcs: NDArray[np.int64]) -> NDArray[np.int64]:
    """``scores[sentences, words, heads].argmax(-1)``, without NumPy's cost for each row."""
    scores, (sentences, words, heads) = _read_scores(scores), np.array(arcs, np.int64)
    np.ravel_multi_index(arcs, scores.shape[:-1])  # refuses an arc outside the scores
    penalties, labels = np.zeros(scores.shape[-1], scores.dtype), np.empty(len(heads), np.int64)
    _search.label_arcs(scores, penalties, sentences, words, heads, labels)
    return labels


def _read_scores(array: NDArray[Any]) -> NDArray[Any]:
    """The scores in float32 or float64, and side by side along one of a sentence's axes."""
    if array.ndim not in (3, 4) or array.shape[-3] != array.shape[-2] or 0 in array.shape[-2:]:
        raise InputError(
            f"scores has shape {array.shape}; expected (n+1, n+1, labels) or "
            "(batch, L+1, L+1, labels)"
        )
    if array.dtype.kind not in "biuf":
        raise InputError(f"scores must be real numbers, not {array.dtype}")
    dtype = np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64
    if array.dtype == dtype and array.itemsize in array.strides[-3:] and array.flags.aligned:
        return array
    return np.array(array, dtype, order="C")


def _bad_score(scores: NDArray[Any], index: int, word: int, head: int) -> InputError:
    batched = scores.ndim == 4
    row = (scores[index] if batched else scores)[word, head]
    fault = "the arc's score is NaN or +inf"
    for label in np.flatnonzero(~(row < np.inf))[:1]:
        fault = f"label {label}: the score is {'NaN' if np.isnan(row[label]) else '+inf'}"
    return InputError(
        f"{place(index, batched)}, word {word}, head {head}, {fault}; "
        "expected a finite number, or -inf to forbid it"
    )


def _report(
    outcomes: NDArray[np.uint8], projective: bool, single_root: bool, max_effort: int
) -> None:
    """Raise for the first sentence without a tree, or else warn once of those cut short."""
    tree = ("projective tree" if projective else "tree") + (" with one root" if single_root else "")
    limit = f"the search reached its limit (max_effort={max_effort:,})"
    for index in np.flatnonzero(outcomes >= IMPOSSIBLE)[:1]:
        fault = f"no {tree} keeps to the unique groups and any fixed heads, and avoids -inf"
        if outcomes.flat[index] == NONE_FOUND:
            fault = f"{limit} before it found a {tree} that keeps to the unique groups"
        raise NoTreeError(f"{place(index, outcomes.ndim > 0)}: {fault}", index)
    first, *others = np.flatnonzero(outcomes).tolist()
    warn(
        f"{place(first, outcomes.ndim > 0)}{f' and {len(others)} more' if others else ''}: "
        f"{limit}. The result is the best valid tree found, and a better one may exist"
    )
