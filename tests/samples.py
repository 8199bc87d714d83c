"""Seeded random inputs for the decoders, and a way to run them on every instruction set."""

import numpy as np

import ensdep

KINDS = ("normal", "ties", "sparse", "peaked")


def random_tree(rng, n_words):
    """A projective HEAD column with one root."""
    heads = np.zeros(n_words, np.int32)
    spans = [(0, n_words, 0)] if n_words else []
    while spans:
        begin, end, head = spans.pop()
        cut = rng.integers(begin + 1, end + 1) if head else end
        word = rng.integers(begin, cut)
        heads[word] = head
        parts = [(begin, word, word + 1), (word + 1, cut, word + 1), (cut, end, head)]
        spans += [part for part in parts if part[0] < part[1]]
    return heads


def random_scores(rng, n_words, kind, dtype=np.float64):
    """A score matrix with NaN wherever a decoder must not look."""
    shape = (n_words + 1, n_words + 1)
    # Multiples of 1/1024 add up exactly, so the best total does not depend on the dtype.
    scores = np.round(rng.normal(size=shape) * 1024) / 1024
    if kind == "ties":
        scores = rng.integers(0, 3, shape).astype(float)
    elif kind == "sparse":
        scores = np.where(rng.random(shape) < 0.45, -np.inf, np.round(scores))
    elif kind == "peaked":
        scores[np.arange(1, n_words + 1), random_tree(rng, n_words)] += 5
    scores[0] = np.nan
    np.fill_diagonal(scores, np.nan)
    return scores.astype(dtype)


def nearly_a_tree(rng, n_words, step):
    """Multiples of `step` that favour one projective tree, and a few other arcs about as much."""
    scores = rng.normal(-20, 4, (n_words + 1, n_words + 1))
    words = np.arange(1, n_words + 1)
    scores[words, random_tree(rng, n_words)] = rng.normal(size=n_words)
    rivals = rng.choice(words, rng.integers(1, 6))
    scores[rivals, rng.integers(0, n_words + 1, len(rivals))] = rng.normal(1, 1, len(rivals))
    scores[0] = np.nan
    np.fill_diagonal(scores, np.nan)
    return np.round(scores / step) * step


def random_votes(rng, n_parsers, n_words, noise):
    """Projective parses that partly agree. A share `noise` of the heads is then anything."""
    trees = [random_tree(rng, n_words) for _ in range(min(n_parsers, 4))]
    votes = np.array([trees[i] for i in rng.integers(len(trees), size=n_parsers)])
    anything = rng.integers(-1, n_words + 1, votes.shape)
    return np.where(rng.random(votes.shape) < noise, anything, votes).astype(np.int32)


def on_every_simd(function):
    """The function's result on each instruction set."""
    before, results = ensdep.simd(), []
    try:
        for name in ensdep.simd_available():
            ensdep._decoders._core.use_simd(name)
            results.append(function())
    finally:
        ensdep._decoders._core.use_simd(before)
    return results
