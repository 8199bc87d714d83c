"""stanza's decoders: the plain one, and the one that gives a head one subject and one object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import mst
from .._decoders.labelled import best_labels, decode_labelled, unique_groups
from ._patching import Function, Host, Member

__all__ = [
    "chuliu_edmonds_one_root",
    "decode_graph_predictions",
    "resolve_head_constraint_violations",
]

_FIRST_LABEL = 4  # stanza's vocabularies begin with four special entries, which have no scores.


def chuliu_edmonds_one_root(scores: NDArray[Any]) -> NDArray[np.int64]:
    """Return the best tree with one root.

    Parameters
    ----------
    scores : array, (n+1, n+1)
        ``scores[dependent, head]``.

    Returns
    -------
    int64 array, (n+1,)
        Each word's head, with 0 at position 0.

    Examples
    --------
    >>> chuliu_edmonds_one_root(np.array([[0, 0, 0], [5, 0, 1], [4, 2, 0]])).tolist()
    [0, 0, 1]
    """
    heads: NDArray[np.int64] = mst(scores)
    return heads


def resolve_head_constraint_violations(
    scores: NDArray[Any],
    label_log_probs: NDArray[Any],
    tree: NDArray[Any],
    vocab: Any,
    max_iterations: int = 5,
) -> tuple[NDArray[np.int64], list[int]]:
    """Label a tree. If a head then has two subjects or objects, return the best valid tree instead.

    Parameters
    ----------
    scores, label_log_probs : arrays, (n+1, n+1) and (n+1, n+1, labels)
        The scores of arcs, and of their labels.
    tree : integers, (n+1,)
        The unconstrained tree.
    vocab : stanza's vocabulary of relations
    max_iterations : int
        Not used: the search is that of `ensdep.decode_labelled`.

    Returns
    -------
    heads : int64 array, (n+1,)
    labels : list of int
        Each word's index into the last axis of `label_log_probs`.

    Examples
    --------
    >>> resolve_head_constraint_violations(scores, label_log_probs, tree, vocab)  # doctest: +SKIP
    (array([0, 2, 0, 2]), [1, 0, 2])
    """
    heads, names = np.array([tree], np.int64), _label_names(vocab, label_log_probs)
    labels = _resolve(scores[None], label_log_probs[None], heads, np.array([len(tree) - 1]), names)
    return heads[0], labels[0, 1:].tolist()


def decode_graph_predictions(
    vocab: Any,
    batch_size: int,
    preds: Sequence[Any],
    sentlens: Sequence[int],
    resolve_head_constraints: bool = False,
) -> list[list[list[Any]]]:
    """Decode a whole batch of stanza's graph parser at once.

    Parameters
    ----------
    vocab : stanza's vocabulary of relations
    batch_size : int
    preds : sequence of padded arrays
        The arcs' scores, each arc's best label, and for the constraints, all labels' scores.
    sentlens : sequence of int
        The length of each sentence, with ROOT.
    resolve_head_constraints : bool
        Whether to go on as `resolve_head_constraint_violations` does.

    Returns
    -------
    list of lists
        ``[head, relation]`` for each word of each sentence.

    Examples
    --------
    >>> decode_graph_predictions(vocab, 1, preds, [3], True)  # doctest: +SKIP
    [[[2, 'nsubj'], [0, 'root']]]
    """
    if not isinstance(preds[0], np.ndarray):  # a list of matrices that are not padded
        return [
            decode_graph_predictions(
                vocab, 1, [part[index][None] for part in preds], [size], resolve_head_constraints
            )[0]
            for index, size in enumerate(sentlens)
        ]
    lengths = np.asarray(sentlens) - 1
    heads = mst(preds[0], lengths)
    sentences, words = _words(heads, lengths)
    if resolve_head_constraints:
        names = _label_names(vocab, preds[2])
        labels = _resolve(preds[0], preds[2], heads, lengths, names)[sentences, words]
        relations = np.array(names, object)[labels]
    else:
        relations = vocab.unmap(preds[1][sentences, words, heads[sentences, words]].tolist())
    pairs = np.empty((len(words), 2), object)
    pairs[:, 0], pairs[:, 1] = heads[sentences, words], relations
    flat, ends = pairs.tolist(), lengths.cumsum().tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _label_names(vocab: Any, label_scores: NDArray[Any]) -> list[str]:
    return list(vocab.unmap(range(_FIRST_LABEL, _FIRST_LABEL + label_scores.shape[-1])))


def _words(heads: NDArray[np.int64], lengths: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sentence and position of every word."""
    sentences, before = np.nonzero(np.arange(heads.shape[1] - 1) < lengths[:, None])
    return sentences, before + 1


def _resolve(
    arc_scores: NDArray[Any],
    label_scores: NDArray[Any],
    heads: NDArray[np.int64],
    lengths: NDArray[Any],
    names: list[str],
) -> NDArray[np.int64]:
    """Return the labels of `heads`, in which the sentences that break a constraint are replaced."""
    sentences, words = _words(heads, lengths)
    own_heads, labels = heads[sentences, words], np.zeros_like(heads)
    labels[sentences, words] = best = best_labels(label_scores, sentences, words, own_heads)

    unique, group_of = unique_groups(names), np.full(len(names), -1)
    for index, group in enumerate(unique):
        group_of[group] = index
    per_sentence = heads.shape[1] * len(unique)
    slots = sentences * per_sentence + own_heads * len(unique) + group_of[best]
    crowded = np.flatnonzero(np.bincount(slots[group_of[best] >= 0]) > 1)
    if len(crowded):
        broken, searched = crowded // per_sentence, np.zeros_like(lengths)
        searched[broken] = lengths[broken]
        new_heads, new_labels = decode_labelled(
            label_scores, searched, projective=False, unique=unique, arc_scores=arc_scores
        )
        heads[broken], labels[broken] = new_heads[broken], new_labels[broken]
    return labels


_HOST = Host(
    "stanza",
    tested=("1.2.3", "1.15.1"),
    # The call moved from `trainer` to `model`, and `head_constraints` makes a second one.
    imports=("stanza.models.depparse.trainer",),
    targets=(
        Function(
            "stanza.models.common.chuliu_edmonds",
            "chuliu_edmonds_one_root",
            chuliu_edmonds_one_root,
            caller="stanza.models.depparse",
        ),
    ),
    optional=(
        Function(
            "stanza.models.depparse.head_constraints",
            "resolve_head_constraint_violations",
            resolve_head_constraint_violations,
        ),
        Member(
            "stanza.models.depparse.model",
            "GraphParser",
            "decode_graph_predictions",
            staticmethod(decode_graph_predictions),
        ),
    ),
)
