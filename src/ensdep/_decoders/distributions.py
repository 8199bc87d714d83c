"""Entropy, divergence and samples of the distribution over a sentence's trees."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._options import check_whole
from ..errors import InputError
from ._algorithms import draw_samples, moments
from .tensors import like, values_like


def entropy(
    scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    fixed: Any = None,
    threads: int = 1,
    allow_no_tree: bool = False,
) -> Any:
    """Return the entropy of the distribution over trees, in nats, in O(n³) time.

    Parameters
    ----------
    scores, lengths, projective, single_root, fixed, threads
        As in :func:`marginals`. A tree's probability is proportional to exp(its total score).
    allow_no_tree : bool
        Whether a sentence without a tree gets NaN, in place of the error.

    Returns
    -------
    float, float64 array (batch,), or tensor
        As :func:`log_partition` gives it. For its gradient, see :mod:`ensdep.autograd`.

    Examples
    --------
    >>> round(math.exp(ensdep.entropy(np.zeros((5, 5)), projective=False)))  # 64 equal trees
    64
    """
    values, _, _ = moments(
        "entropy",
        scores,
        None,
        lengths,
        projective,
        single_root,
        fixed,
        threads,
        False,
        allow_no_tree,
    )
    return values_like(values, scores)


def kl_divergence(
    p_scores: Any,
    q_scores: Any,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    fixed: Any = None,
    threads: int = 1,
    allow_no_tree: bool = False,
) -> Any:
    """Return KL(p ‖ q) between two distributions over the same trees, in nats, in O(n³) time.

    Parameters
    ----------
    p_scores, q_scores : arrays or tensors of one shape
        The scores of each distribution, as :func:`marginals` takes them.
    lengths, projective, single_root, fixed, threads
        As in :func:`marginals`. They apply to both distributions.
    allow_no_tree : bool
        Whether a sentence without a tree gets NaN, in place of the error.

    Returns
    -------
    float, float64 array (batch,), or tensor
        As :func:`log_partition` gives it for `p_scores`. It is ``inf`` if p allows a tree that has
        a ``-inf`` arc in q.

    Examples
    --------
    >>> p, q = np.zeros((3, 3)), np.zeros((3, 3))
    >>> p[1, 0] = -np.inf  # leaves one tree of two
    >>> round(math.exp(ensdep.kl_divergence(p, q, projective=True)))
    2
    >>> ensdep.kl_divergence(q, p, projective=True)
    inf
    """
    values, _, _ = moments(
        "divergence",
        p_scores,
        q_scores,
        lengths,
        projective,
        single_root,
        fixed,
        threads,
        False,
        allow_no_tree,
    )
    return values_like(values, p_scores)


def sample(
    scores: Any,
    n_samples: int,
    lengths: Any = None,
    *,
    projective: bool,
    single_root: bool = True,
    seed: int | np.random.Generator | None = None,
    fixed: Any = None,
    threads: int = 1,
    allow_no_tree: bool = False,
) -> Any:
    """Draw independent trees, each with probability proportional to exp(its total score).

    Parameters
    ----------
    scores, lengths, projective, single_root, fixed, threads
        As in :func:`marginals`. The result does not depend on `threads`.
    n_samples : int
        Trees to draw for each sentence.
    seed : int or numpy.random.Generator, optional
        The same seed and arguments give the same trees. By default, each call draws new ones.
    allow_no_tree : bool
        Whether a sentence without a tree gets rows of -1, in place of the error.

    Returns
    -------
    int64 array, (n_samples, n+1) or (batch, n_samples, L+1), or a tensor on the scores' device
        Each word's head, with 0 at position 0 and in padding.

    Examples
    --------
    >>> trees = ensdep.sample(np.zeros((3, 3)), 100, projective=True, seed=0)
    >>> np.unique(trees, axis=0).tolist()
    [[0, 0, 1], [0, 2, 0]]
    """
    check_whole("n_samples", n_samples, 0)
    try:
        generator = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"seed is {seed!r}; expected a whole number of at least 0, or a NumPy generator"
        ) from None
    heads = draw_samples(
        scores,
        int(n_samples),
        lengths,
        projective,
        single_root,
        fixed,
        threads,
        generator,
        allow_no_tree,
    )
    return like(heads, scores)
