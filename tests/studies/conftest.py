import random
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def conllu(sentences):
    """CoNLL-U for sentences of (form, tag, head, label)."""
    return "".join(
        "".join(
            f"{i}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
            for i, (form, tag, head, label) in enumerate(words, 1)
        )
        + "\n"
        for words in sentences
    )


def clause(random):
    """A made-up sentence whose tree follows from its tags."""
    adjectives = random.randrange(3)
    subject = adjectives + 1
    return [
        *[(random.choice(["old", "red"]), "ADJ", subject, "amod")] * adjectives,
        (random.choice(["cats", "dogs"]), "NOUN", subject + 1, "nsubj"),
        (random.choice(["see", "like"]), "VERB", 0, "root"),
        (random.choice(["cats", "mice"]), "NOUN", subject + 1, "obj"),
    ]


@pytest.fixture
def write(tmp_path):
    def write(name, sentences):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(conllu(sentences), encoding="utf-8")
        return path

    return write


@pytest.fixture
def treebank(write):
    """A treebank folder of made-up sentences."""
    for seed, split in enumerate(("train", "dev", "test")):
        generator = random.Random(seed)
        path = write(f"toy/toy-ud-{split}.conllu", [clause(generator) for _ in range(30)])
    return path.parent
