import sys

import numpy as np
import pytest

import ensdep
from bench import timing
from bench.papers.parsers import SetupError, Treebank, command, open_pool, pool
from bench.papers.parsers.treebank import Sentence, sentences, with_trees


def test_mirroring_keeps_each_arc():
    sentence = Sentence(["a", "b", "c"], ["A", "B", "C"], [0, 3, 1], ["root", "x", "y"])
    assert sentence.mirrored() == (["c", "b", "a"], ["C", "B", "A"], [3, 1, 0], ["y", "x", "root"])


def test_sentences_go_back_into_a_corpus(treebank):
    corpus = Treebank(treebank).splits["dev"]
    changed = [s._replace(heads=s.mirrored().heads, labels=s.tags) for s in sentences(corpus)]
    assert sentences(with_trees(corpus, changed)) == changed


def test_jackknifing_never_runs_a_model_on_its_own_training_items():
    def fit(_fold, seen):
        return lambda items: [(item, item in seen, len(seen)) for item in items]

    assert pool.jackknife(range(9), 3, fit) == [(item, False, 6) for item in range(9)]


def test_a_model_is_trained_once_for_each_treebank(treebank, tmp_path, capsys):
    def trains():
        open_pool(treebank, tmp_path / "cache").parser("perceptron")
        return "making" in capsys.readouterr().err

    assert [trains(), trains()] == [True, False]
    (treebank / "toy-ud-train.conllu").write_bytes((treebank / "toy-ud-dev.conllu").read_bytes())
    assert trains()


def test_biaffine_scores_are_those_that_the_parser_decodes(treebank, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(pool.backend("biaffine"), "EPOCHS", 2)
    parsers = open_pool(treebank, tmp_path)
    with pytest.raises(SetupError, match="not trained"):
        parsers.biaffine_scores(train=False)
    scores, lengths = parsers.biaffine_scores()
    assert scores.dtype == np.float32
    trees = [
        row[1 : n + 1].tolist() for row, n in zip(ensdep.mst(scores, lengths), lengths, strict=True)
    ]
    assert trees == [heads.tolist() for heads in parsers.output("biaffine", "test")]


def test_udpipe_learns_from_either_end(treebank, tmp_path):
    pytest.importorskip("ufal.udpipe")
    parsers = open_pool(treebank, tmp_path)
    gold = parsers.treebank.splits["test"]
    for name in ("udpipe-projective-forward", "udpipe-projective-backward"):
        assert ensdep.evaluate(parsers.output(name, "test"), gold).las > 0.8


def test_what_is_missing_comes_with_a_way_to_get_it(treebank, tmp_path, monkeypatch):
    monkeypatch.delenv("ENSDEP_DATA", raising=False)
    with pytest.raises(SetupError, match=r"--treebank.*UD_Afrikaans"):
        open_pool()
    with pytest.raises(SetupError, match=r"absent is not a folder.*UD_Afrikaans"):
        open_pool(tmp_path / "absent")

    monkeypatch.delitem(sys.modules, "parsers.udpipe", raising=False)
    monkeypatch.setitem(sys.modules, "ufal", None)
    with pytest.raises(SetupError, match=r"ufal.*pip install"):
        open_pool(treebank, tmp_path).check()

    (treebank / "toy-ud-dev.conllu").unlink()
    with pytest.raises(SetupError, match="0 dev files"):
        open_pool(treebank)


def test_timing_leaves_out_the_making_of_input(monkeypatch):
    now = [0.0]

    def spend(seconds):
        now[0] += seconds
        return seconds

    costs = iter([0.1, 0.4, 0.2])
    monkeypatch.setattr(timing, "perf_counter", lambda: now[0])
    seconds, result = timing.measure(lambda _: spend(next(costs)), lambda: spend(0.15))
    assert (seconds, result) == (pytest.approx(0.2), 0.2)
    assert timing.share(1, 19) == "5%"


def test_a_name_cannot_break_a_table():
    assert command.markdown(["a", "b"], [["x|y\n", 1]]).splitlines()[1:] == [
        "| --- | ---: |",
        r"| x\|y\n | 1 |",
    ]
