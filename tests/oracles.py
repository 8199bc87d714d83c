"""Slow and obvious versions of the decoders. They share nothing with the kernels.

A tree here is a HEAD column.
"""

import itertools
from fractions import Fraction
from functools import cache

import numpy as np


def ancestors(heads, word):
    """The words above `word`, nearest first. The list stops at ROOT, a gap or a repeat."""
    found = []
    while (word := heads[word - 1]) > 0 and word not in found:
        found.append(word)
    return found


def is_tree(heads, single_root=True):
    heads = list(heads)
    words = range(1, len(heads) + 1)
    return (
        all(0 <= head <= len(heads) for head in heads)
        and all(word not in ancestors(heads, word) for word in words)
        and (not single_root or not heads or heads.count(0) == 1)
    )


def is_projective(heads):
    arcs = [sorted((word, head)) for word, head in enumerate(heads, 1) if head >= 0]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


@cache
def all_trees(n_words, projective, single_root):
    trees = [
        heads
        for heads in itertools.product(range(n_words + 1), repeat=n_words)
        if is_tree(heads, single_root) and (not projective or is_projective(heads))
    ]
    return np.array(trees, dtype=np.int64).reshape(len(trees), n_words)


def totals(scores, trees):
    trees = np.asarray(trees)
    return np.asarray(scores, np.float64)[np.arange(1, trees.shape[-1] + 1), trees].sum(-1)


def exact_total(scores, heads):
    return sum(Fraction(float(scores[word][head])) for word, head in enumerate(heads, 1))


def sums_over_trees(scores, projective, single_root):
    """The log partition function and the marginals, or None if there is no tree."""
    n_words = len(scores) - 1
    trees = all_trees(n_words, projective, single_root)
    logits = totals(scores, trees)
    if logits.max() == -np.inf:
        return None
    weights = np.exp(logits - logits.max())
    marginals = np.zeros((n_words + 1, n_words + 1))
    np.add.at(marginals, (np.arange(1, n_words + 1), trees), (weights / weights.sum())[:, None])
    return logits.max() + np.log(weights.sum()), marginals


def eisner(scores, single_root=True):
    """Textbook Eisner with back-pointers and leftmost ties, in the dtype of `scores`."""
    n = len(scores) - 1
    complete = np.zeros_like(scores)  # [head, far end]
    incomplete = np.zeros_like(scores)  # [head, dependent]
    split = {}
    for width in range(1, n + 1):
        for s in range(single_root, n + 1 - width):
            t = s + width
            options = complete[s, s:t] + complete[t, s + 1 : t + 1]
            split["arc", s, t] = s + options.argmax()
            incomplete[s, t] = options.max() + scores[t, s]
            incomplete[t, s] = options.max() + scores[s, t] if s else -np.inf
            options = complete[s:t, s] + incomplete[t, s:t]
            split["span", t, s], complete[t, s] = s + options.argmax(), options.max()
            options = incomplete[s, s + 1 : t + 1] + complete[s + 1 : t + 1, t]
            split["span", s, t], complete[s, t] = s + 1 + options.argmax(), options.max()
    heads = [0] * n
    options = complete[1:, 1] + complete[1:, n] + scores[1:, 0] if single_root else complete[0, n:]
    if options.max() == -np.inf:
        return None
    root = options.argmax() + 1
    spans = [(root, 1), (root, n)] if single_root else [(0, n)]
    while spans:
        head, end = spans.pop()
        if head != end:
            word = split["span", head, end]
            heads[word - 1] = int(head)
            s, t = sorted((head, word))
            spans += [(word, end), (s, split["arc", s, t]), (t, split["arc", s, t] + 1)]
    return heads


def phrases(heads):
    """Each word's phrase as (begin, end), for the words that have an unbroken one."""
    words = range(1, len(heads) + 1)
    above = {word: ancestors(heads, word) for word in words}
    found = {}
    for word in words:
        below = [other for other in words if other == word or word in above[other]]
        unbroken = below[-1] - below[0] + 1 == len(below)
        if unbroken and word not in above[word] and heads[word - 1] >= 0:
            found[word] = (below[0] - 1, below[-1])
    return found


def dpst(scores):
    """Eqs. 23 to 25 of Shayegh et al. `max` keeps the first of equal options."""

    @cache
    def phrase(b, e):
        j = max(range(b, e), key=lambda j: forest(b, j)[0] + forest(j + 1, e)[0])
        children = forest(b, j)[1] + forest(j + 1, e)[1]
        return forest(b, j)[0] + forest(j + 1, e)[0] + scores[b][e], ((j + 1, children),)

    @cache
    def forest(b, e):
        if b == e:
            return 0, ()
        pairs = [(forest(b, j), forest(j, e)) for j in range(b + 1, e)]
        options = [phrase(b, e)] + [(x[0] + y[0], x[1] + y[1]) for x, y in pairs]
        return max(options, key=lambda option: option[0])

    heads = [0] * (len(scores) - 1)
    for b in reversed(range(len(heads))):  # keeps the recursion shallow
        for e in range(b, len(scores)):
            forest(b, e)
    nodes = list(phrase(0, len(heads))[1])
    for word, children in nodes:
        nodes += children
        for child, _ in children:
            heads[child - 1] = word
    return heads


def count_votes(votes, weights, *, by_phrase=False, by_parser=False):
    """Whole-number scores of arcs or phrases. `weights` has one entry a vote."""
    n_parsers, n_words = np.shape(votes)
    scores = np.zeros((n_words + 1, n_words + 1))
    ranks = np.zeros_like(scores)
    for parser, heads in enumerate(np.asarray(votes).tolist()):
        arcs = {word: (word, head) for word, head in enumerate(heads, 1) if head not in (-1, word)}
        for word, cell in (phrases(heads) if by_phrase else arcs).items():
            if weights[parser][word - 1]:
                scores[cell] += weights[parser][word - 1]
                ranks[cell] = max(ranks[cell], n_parsers - parser)
    return scores * 1e6 + ranks if by_parser else scores


def attardi(scores):
    words = range(1, len(scores))
    heads, root = {}, 0
    while len(heads) < len(words):
        free = [word for word in words if word not in heads]
        arcs = [(-scores[w, h], w, h) for w in free for h in heads if scores[w, h] > 0]
        _, word, head = min(arcs or [(-scores[w, 0], w, root) for w in free])
        heads[word] = head
        root = root or word
    return [heads[word] for word in words]
