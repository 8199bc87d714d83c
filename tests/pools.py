"""Made-up pools of parsers, and the published WSJ pool, for the tests of `select` and `fit`."""

from itertools import pairwise

import numpy as np

from ensdep import Corpus, read

WSJ_RUNS = {
    "SibLNDMV": (1, 2, 3, 4, 5),
    "SibNDMV": (1, 2, 3, 4, 5),
    "LNDMV": (1, 2, 3, 4, 5),
    "CRFAE": (1, 3, 6, 9, 13),
    "NEDMV": (6, 8, 11, 13, 15),
    "NDMV": (2, 3, 7, 16, 20),
}


def wsj(data, stem, size):
    """The pool of 25 or 30, and gold, on the validation set ("d") or the test set ("te")."""
    kinds = list(WSJ_RUNS)[size == 25 :]
    folders = [f"{kind}/{WSJ_RUNS[kind][run]}" for run in range(5) for kind in kinds]
    root = data / "wsj" / "individuals"
    *parses, gold = (read(next((root / each).glob(f"{stem}.*"))) for each in [*folders, "Gold"])
    return parses, gold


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
