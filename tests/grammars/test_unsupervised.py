"""The unsupervised parsers of bench/, in a tiny run on a made-up treebank."""

import importlib
import itertools
import sys

import pytest

import ensdep

torch = pytest.importorskip("torch")
study = importlib.import_module("bench.papers.unsupervised")
text, torch_charts = (
    importlib.import_module(f"bench.papers.unsupervised_parsers.{name}")
    for name in ("text", "torch_charts")
)

SENTENCES = [
    "the/DET/2 dog/NOUN/3 barks/VERB/0 ./PUNCT/3",
    "she/PRON/2 saw/VERB/0 a/DET/5 small/ADJ/5 cat/NOUN/2",
    "birds/NOUN/2 sing/VERB/0 ,/PUNCT/6 in/ADP/6 the/DET/6 rain/NOUN/2",
    "yes/INTJ/0",
    "!/PUNCT/0",
]


@pytest.fixture
def treebank(tmp_path):
    for split, n_copies in (("train", 12), ("dev", 1), ("test", 1)):
        with open(tmp_path / f"toy-{split}.conllu", "w", encoding="utf-8") as file:
            for sentence in SENTENCES * n_copies:
                for number, word in enumerate(sentence.split(), 1):
                    form, tag, head = word.split("/")
                    head = "_" if split == "train" else head
                    print(
                        number, form, "_", tag, "_", "_", head, "_", "_", "_", sep="\t", file=file
                    )
                print(file=file)
    return tmp_path


def test_punctuation_is_removed(treebank):
    sentences = text.Text(treebank)
    assert [len(sentences.train), len(sentences.validation), len(sentences.test)] == [48, 3, 4]
    assert sentences.test_gold[2].tolist() == [2, 0, 5, 5, 2]
    assert text.heads_among([2, 3, 0, 1], kept=[0, 2, 3]) == [2, 0, 1]


def test_the_study_runs_and_resumes(treebank, monkeypatch, capsys):
    options = ["--treebank", treebank, "--cache", treebank, "--seeds", "1", "--epochs", "1"]
    monkeypatch.setattr(sys, "argv", ["unsupervised.py", *map(str, options)])
    monkeypatch.setattr(study, "pin", lambda: "any core")
    study.main()
    first = capsys.readouterr()
    assert first.err.count("trained") == 6
    assert "| head is the next word | 53.8 | 57.1 |" in first.out
    assert "| aggregation of the six |" in first.out

    next(treebank.glob("*/L-NDMV-1.pt")).unlink()
    study.main()
    second = capsys.readouterr()
    assert second.err.count("trained") == 1
    assert second.out.partition("Table 3")[0] == first.out.partition("Table 3")[0]


@pytest.mark.parametrize(("n", "has_siblings"), list(itertools.product([1, 2, 9], [False, True])))
def test_the_torch_charts_agree_with_ensdep(n, has_siblings):
    torch.manual_seed(n)
    lengths = torch.tensor([n, 1, n // 2 + 1, n])
    *weights, siblings = (torch.randn(4, n, *rest) for rest in ((), (n, 2), (2, 2, 2), (n, n)))
    siblings = siblings if has_siblings else None
    expected = ensdep.dmv.viterbi(*weights, lengths, siblings=siblings)
    assert torch_charts.viterbi(*weights, lengths, siblings).equal(expected)
    counts = ensdep.dmv.expected_counts(*weights, lengths)
    torch.testing.assert_close(torch_charts.expected_counts(*weights, lengths), counts)
    scores = torch.randn(4, n + 1, n + 1)
    assert torch_charts.eisner(scores, lengths).equal(ensdep.eisner(scores, lengths))
