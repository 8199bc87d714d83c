"""A first-order dependency parser: an averaged perceptron with ensdep in its training loop.

    python examples/perceptron.py TRAIN.conllu TEST.conllu [-o PARSED.conllu]

Every possible arc is scored from the forms and tags around its two ends, and
`ensdep.eisner` finds the best projective tree (McDonald, Crammer and Pereira 2005).
A second perceptron then labels the tree's arcs.

With `--guides TRAIN_PARSED TEST_PARSED`, another parser's trees become features too
(stacking; Nivre and McDonald 2008). Make TRAIN_PARSED by jackknifing: parse each part of
TRAIN with a model trained on the other parts. A parser is too good on the sentences it
was trained on, and the perceptron would learn to copy it.
"""

from __future__ import annotations

import argparse
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

import ensdep

EPOCHS = 5
BITS = 22  # Features are hashed into 2**BITS weights.

# A template is a conjunction of facts about an arc. h is the head and d the dependent;
# w is the form, e its ending and t the tag; t- and t+ are the neighbours' tags.
WORD_TEMPLATES = [
    *("hw", "ht", "hw ht", "dw", "dt", "dw dt"),
    *("ht dt", "hw dw", "hw ht dt", "ht dw dt", "he ht dt", "ht de dt"),
    *("ht ht+ dt- dt", "ht- ht dt- dt", "ht ht+ dt dt+", "ht- ht dt dt+"),
    *("ht- ht dt", "ht ht+ dt", "ht dt- dt", "ht dt dt+", "ht dw- dt", "hw- ht dt"),
    *("ht dt VERB", "ht dt PUNCT", "ht dt CCONJ", "ht dt ADP", "ht dt NOUN"),
]
GUIDE_TEMPLATES = [
    *("guided", "guided ht dt", "guided label", "guided label ht dt"),
    *("reversed ht dt", "grandparent ht dt", "label ht dt"),
]

Indices = NDArray[np.intp]
Facts = dict[str, NDArray[Any]]


@lru_cache(maxsize=1 << 16)
def code(text: str) -> int:
    """A 64-bit hash that, unlike `hash`, is the same in every run."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")


def codes(texts: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([code(text) for text in texts], dtype=np.uint64)


def span(corpus: ensdep.Corpus, i: int) -> slice:
    """Where sentence `i` lies in the corpus's flat arrays."""
    return slice(corpus.offsets[i], corpus.offsets[i + 1])


def word_facts(corpus: ensdep.Corpus, i: int) -> Facts:
    """Facts about each arc of a sentence, as arrays that broadcast to [dependent, head]."""
    written = corpus.forms(i)
    assert written is not None and corpus.pos is not None
    forms = ["<root>", *(form.lower() for form in written)]
    tags = codes(["<root>", *(corpus.pos_names[tag] for tag in corpus.pos[span(corpus, i)])])
    words = codes(forms)
    columns = {
        "w": words,
        "w-": np.roll(words, 1),
        "e": codes(form[-3:] for form in forms),
        "t": tags,
        "t-": np.roll(tags, 1),
        "t+": np.roll(tags, -1),
    }
    facts: Facts = {f"h{name}": column[None, :] for name, column in columns.items()}
    facts |= {f"d{name}": column[:, None] for name, column in columns.items()}

    dependent, head = np.indices((len(forms), len(forms)))
    left, right = np.minimum(dependent, head), np.maximum(dependent, head)
    facts["side"] = head < dependent
    facts["distance"] = np.digitize(right - left, [2, 3, 4, 5, 6, 11])
    for tag in ("VERB", "PUNCT", "CCONJ", "ADP", "NOUN"):  # How many lie between the two ends.
        seen = np.cumsum(tags == np.uint64(code(tag)))
        facts[tag] = (seen[right - 1] - seen[left]).clip(0, 2)
    return facts


def guide_facts(guide: ensdep.Corpus, i: int) -> Facts:
    """How each arc of a sentence relates to another parser's tree."""
    assert guide.labels is not None
    heads = np.concatenate([[0], guide[i]])
    names = (*guide.label_names, "_")  # A word without a label has the index -1.
    labels = codes(["<root>", *(names[k] for k in guide.labels[span(guide, i)])])
    guided = heads[:, None] == np.arange(len(heads))
    return {
        "guided": guided,
        "reversed": guided.T,
        "grandparent": guided[heads],
        "label": labels[:, None],
    }


def arc_features(corpus: ensdep.Corpus, i: int, guide: ensdep.Corpus | None) -> Indices:
    """The weights that each arc of a sentence uses: [dependent, head, feature]."""
    facts, templates = word_facts(corpus, i), WORD_TEMPLATES
    if guide is not None:
        facts, templates = facts | guide_facts(guide, i), templates + GUIDE_TEMPLATES
    facts = {name: fact.astype(np.uint64) for name, fact in facts.items()}
    mix = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio; products wrap around.
    keys = []
    for template in templates:
        key = codes([template])
        for name in template.split():
            key = (key ^ facts[name]) * mix
        # Each template fires twice: with the arc's direction, and with its length as well.
        keys.append((key ^ facts["side"]) * mix)
        keys.append((keys[-1] ^ facts["distance"]) * mix)
    return np.asarray(np.stack(keys, axis=-1) >> np.uint64(64 - BITS), dtype=np.intp)


def label_features(arcs: Indices, n_labels: int) -> Indices:
    """Give each label its own copy of the arcs' features: [word, label, feature]."""
    return (arcs[:, None, :] + np.arange(n_labels)[:, None]) % (1 << BITS)


class Perceptron:
    """Weights that also keep what is needed for their average over all steps."""

    def __init__(self) -> None:
        self.weights = np.zeros(2**BITS)
        self._missed = np.zeros(2**BITS)  # Each change times the steps that went without it.
        self._steps = 0

    def update(self, right: Indices, wrong: Indices) -> None:
        for features, change in ((right, 1.0), (wrong, -1.0)):
            np.add.at(self.weights, features, change)
            np.add.at(self._missed, features, change * self._steps)
        self._steps += 1

    def averaged(self) -> NDArray[np.float32]:
        return (self.weights - self._missed / self._steps).astype(np.float32)


@dataclass
class Parser:
    arc_weights: NDArray[np.float32]
    label_weights: NDArray[np.float32]
    label_names: list[str]
    stacked: bool

    @classmethod
    def train(
        cls, gold: ensdep.Corpus, guide: ensdep.Corpus | None = None, *, epochs: int = EPOCHS
    ) -> Parser:
        check(gold, guide)
        if gold.labels is None or (gold.labels < 0).any():
            raise ensdep.InputError(f"{gold.name}: expected a label on every word")
        if epochs < 1:
            raise ensdep.InputError(f"expected at least one epoch, found {epochs}")
        attacher, labeller = Perceptron(), Perceptron()
        shuffler = np.random.default_rng(0)
        for _ in range(epochs):
            for i in shuffler.permutation(len(gold)).tolist():
                features = arc_features(gold, i, guide)
                heads, labels = gold[i], gold.labels[span(gold, i)]
                words = np.arange(1, len(heads) + 1)

                guess = ensdep.eisner(attacher.weights[features].sum(axis=-1))[1:]
                wrong = guess != heads
                attacher.update(features[words, heads][wrong], features[words, guess][wrong])

                choices = label_features(features[words, heads], len(gold.label_names))
                guess = labeller.weights[choices].sum(axis=-1).argmax(axis=-1)
                wrong = guess != labels
                labeller.update(choices[wrong, labels[wrong]], choices[wrong, guess[wrong]])
        return cls(
            attacher.averaged(), labeller.averaged(), list(gold.label_names), guide is not None
        )

    def parse(self, corpus: ensdep.Corpus, guide: ensdep.Corpus | None = None) -> ensdep.Corpus:
        """Return the corpus with this parser's heads and labels in place of its own."""
        check(corpus, guide)
        if self.stacked != (guide is not None):
            raise ensdep.InputError("give a guide if and only if the parser was trained with one")
        heads, labels = np.empty_like(corpus.heads), np.empty_like(corpus.heads)
        for i in range(len(corpus)):
            features = arc_features(corpus, i, guide)
            tree = ensdep.eisner(self.arc_weights[features].sum(axis=-1))
            arcs = features[np.arange(len(tree)), tree][1:]
            choices = label_features(arcs, len(self.label_names))
            heads[span(corpus, i)] = tree[1:]
            labels[span(corpus, i)] = self.label_weights[choices].sum(axis=-1).argmax(axis=-1)
        return corpus.with_parse(heads, labels, self.label_names)

    def save(self, file: Path | BinaryIO) -> None:
        np.savez_compressed(file, **vars(self))

    @classmethod
    def load(cls, file: Path | BinaryIO) -> Parser:
        with np.load(file) as saved:
            weights = saved["arc_weights"], saved["label_weights"]
            return cls(*weights, saved["label_names"].tolist(), bool(saved["stacked"]))


def check(corpus: ensdep.Corpus, guide: ensdep.Corpus | None) -> None:
    if len(corpus) == 0 or corpus.forms(0) is None or corpus.pos is None:
        raise ensdep.InputError(f"{corpus.name}: expected sentences with forms and POS tags")
    if guide is not None and (
        guide.labels is None or not np.array_equal(guide.offsets, corpus.offsets)
    ):
        raise ensdep.InputError(
            f"{guide.name}: expected labelled trees over the same words as {corpus.name}"
        )


def main(argv: list[str] | None = None) -> int:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("train", help="trees to learn from")
    options.add_argument("test", help="trees to parse again and to score against")
    options.add_argument("-o", "--output", help="where to write the parsed test sentences")
    options.add_argument("--epochs", type=int, default=EPOCHS, help="passes over the training set")
    options.add_argument(
        "--guides",
        nargs=2,
        metavar=("TRAIN_PARSED", "TEST_PARSED"),
        help="another parser's output on the two files",
    )
    args = options.parse_args(argv)
    try:
        train, test = ensdep.read(args.train), ensdep.read(args.test)
        train_guide, test_guide = map(ensdep.read, args.guides) if args.guides else (None, None)
        check(test, test_guide)
        parsed = Parser.train(train, train_guide, epochs=args.epochs).parse(test, test_guide)
        if args.output:
            parsed.write(args.output)
        scores = ensdep.evaluate(parsed, test)
    except (ensdep.InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    las = "-" if scores.las is None else f"{100 * scores.las:.2f}"
    print(f"UAS {100 * scores.uas:.2f}  LAS {las}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
