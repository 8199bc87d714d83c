"""Made-up pools of parsers, and the published WSJ pool, for the tests of `select` and `fit`."""

from itertools import pairwise

import numpy as np

from bench.papers.shayegh.wsj import POOL_25, POOL_30, Split, find_individuals
from ensdep import Corpus, read


def wsj(data, stem, size):
    """The pool of 25 or 30, and gold, on the validation set ("d") or the test set ("te")."""
    split = Split(find_individuals(data), stem)
    return split.of({25: POOL_25, 30: POOL_30}[size]), split.gold


def random_gold(rng, n_sentences, longest=12):
    """Trees in which each word hangs from an earlier one."""
    lengths = rng.integers(1, longest + 1, n_sentences)
    return Corpus.from_heads([[0, *rng.integers(1, np.arange(2, n + 1))] for n in lengths])


def spoil(rng, corpus, rate, name=None):
    """A share of the words moved to a random earlier word, so `random_gold` stays a tree."""
    place = np.arange(len(corpus.heads)) - np.repeat(corpus.offsets[:-1], corpus.lengths)
    moved = (rng.random(len(place)) < rate) & (place > 0)
    heads = np.where(moved, rng.integers(1, np.maximum(place, 1) + 1), corpus.heads)
    return corpus.with_parse(heads, name=name)


def scramble(rng, corpus, rate):
    """A share of the words moved to any other word or to ROOT. The result may be no tree."""
    size = np.repeat(corpus.lengths, corpus.lengths)
    place = np.arange(1, len(size) + 1) - np.repeat(corpus.offsets[:-1], corpus.lengths)
    other = (place + rng.integers(1, size + 1)) % (size + 1)
    return corpus.with_parse(np.where(rng.random(len(size)) < rate, other, corpus.heads))


def halves(parses, gold):
    """(parses, gold) on the even sentences, and on the odd ones."""
    parts = slice(0, None, 2), slice(1, None, 2)
    return [([parse.take(part) for parse in parses], gold.take(part)) for part in parts]


def write_conllu(path, sentences):
    """Write sentences given as "form/head/label form/head/label ..." and read them back."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, head, label = word.split("/")
            lines.append(f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    path.write_text("".join(lines), encoding="utf-8")
    return read(path)


def write_heads(path, corpus):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (corpus.heads[start:end] for start, end in pairwise(corpus.offsets))
    path.write_text("".join(f"{i} {' '.join(map(str, row))}\n" for i, row in enumerate(rows)))
    return str(path)
