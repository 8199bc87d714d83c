"""UDPipe's transition-based parser, reading from either end of the sentence."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ufal import udpipe

from .treebank import Sentence, SetupError

# Two passes, not UDPipe's ten, keep training to a few minutes a model.
ITERATIONS = 2


def train(sentences: Sequence[Sentence], system: str, *, backward: bool) -> bytes:
    """Return a model for one transition system: projective, swap or link2."""
    trees = udpipe.Sentences()
    for sentence in sentences:
        if backward:
            sentence = sentence.mirrored()
        tree = _words(sentence)
        for word, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True), 1):
            tree.setHead(word, head, label)
        trees.push_back(tree)
    options = (
        f"transition_system={system};iterations={ITERATIONS};use_gold_tags=1;embedding_feats=0"
    )
    error = udpipe.ProcessingError()
    model: bytes = udpipe.Trainer.train(
        "morphodita_parsito", trees, udpipe.Sentences(), "none", "none", options, error
    )
    if error.occurred():
        raise SetupError(f"UDPipe cannot train on this treebank: {error.message}")
    return model


class Parser:
    """A saved model, with the direction it was trained in."""

    def __init__(self, path: Path, *, backward: bool) -> None:
        self._model = udpipe.Model.load(str(path))
        if self._model is None:
            raise SetupError(f"{path} is not a UDPipe model; delete it to train it again")
        self._backward = backward

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if self._backward:
            return [self._parse(sentence.mirrored()).mirrored() for sentence in sentences]
        return [self._parse(sentence) for sentence in sentences]

    def _parse(self, sentence: Sentence) -> Sentence:
        tree = _words(sentence)
        error = udpipe.ProcessingError()
        if not self._model.parse(tree, udpipe.Model.DEFAULT, error):
            raise SetupError(f"UDPipe cannot parse a sentence: {error.message}")
        words = list(tree.words)[1:]
        return sentence._replace(
            heads=[word.head for word in words], labels=[word.deprel for word in words]
        )


def _words(sentence: Sentence) -> udpipe.Sentence:
    """The sentence's forms and tags, without its tree."""
    tree = udpipe.Sentence()
    for form, tag in zip(sentence.forms, sentence.tags, strict=True):
        tree.addWord(form).upostag = tag
    return tree
