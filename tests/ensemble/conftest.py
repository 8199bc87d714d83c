import numpy as np
import pytest

import ensdep
from bench.papers.shayegh.wsj import RUNS


@pytest.fixture(scope="session")
def wsj_paths(data):
    """``wsj_paths(split, run, n_parsers)`` gives a run's files of Shayegh et al., and gold."""
    folder = data / "wsj" / "individuals"

    def paths(split, run, n_parsers=5):
        files = [
            next((folder / name / str(runs[run])).glob(f"{split}.*")) for name, runs in RUNS.items()
        ]
        return files[-n_parsers:], folder / "Gold" / f"{split}.txt"

    return paths


@pytest.fixture(scope="session")
def made_up():
    """``made_up(accuracies)`` gives parsers that miss gold's heads at random, and gold."""

    def pool(accuracies, seed=0, n_sentences=150, n_words=8):
        rng = np.random.default_rng(seed)
        shape = (n_sentences, n_words)

        def draw():
            """Each word takes an earlier one as its head, so the result is a tree."""
            return np.ceil(rng.random(shape) * np.arange(n_words)).astype(int)

        gold = draw()
        parses = [np.where(rng.random(shape) < each, gold, draw()) for each in accuracies]
        return [ensdep.Corpus.from_heads(each) for each in parses], ensdep.Corpus.from_heads(gold)

    return pool


@pytest.fixture
def conllu(tmp_path):
    """``conllu(name, *sentences)`` writes a file; a word is ``form/POS/head/label``."""

    def write(name, *sentences):
        lines = []
        for sentence in sentences:
            for number, word in enumerate(sentence.split(), 1):
                form, pos, head, label = word.split("/")
                lines.append(f"{number}\t{form}\t_\t{pos}\t_\t_\t{head}\t{label}\t_\t_\n")
            lines.append("\n")
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def tokenised(conllu):
    """Three parses, of which the last does not split `can't`, and gold."""
    right = "I/PRON/4/nsubj ca/AUX/4/aux n't/PART/4/advmod go/VERB/0/root"
    return [
        conllu("a.conllu", right.replace("I/PRON/4/nsubj", "I/PRON/2/obj")),
        conllu("b.conllu", right.replace("PART/4", "PART/2")),
        conllu("c.conllu", "I/PRON/3/nsubj can't/AUX/3/aux go/VERB/0/root"),
    ], conllu("gold.conllu", right)
