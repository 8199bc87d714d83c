import random

import numpy as np
import pytest

import ensdep
from bench.papers.parsers.pool import backend

perceptron = backend("perceptron")


def coin_flips(seed):
    """Two-word sentences whose words say nothing about their trees."""
    generator = random.Random(seed)
    trees = (
        [("a", "X", 2, "dep"), ("a", "X", 0, "root")],
        [("a", "X", 0, "root"), ("a", "X", 1, "dep")],
    )
    return [generator.choice(trees) for _ in range(40)]


def test_the_command_learns_a_grammar(treebank, tmp_path, capsys):
    train, test = (str(treebank / f"toy-ud-{split}.conllu") for split in ("train", "test"))
    output = tmp_path / "parsed.conllu"
    assert perceptron.main([train, test, "-o", str(output), "--epochs", "2"]) == 0
    assert capsys.readouterr().out == "UAS 100.00  LAS 100.00\n"
    assert ensdep.evaluate(ensdep.read(output), ensdep.read(test)).las == 1


def test_stacking_learns_what_only_the_guide_knows(write, tmp_path):
    train, test = (ensdep.read(write(f"{seed}.conllu", coin_flips(seed))) for seed in (0, 1))
    plain = perceptron.Parser.train(train, epochs=2)
    assert ensdep.evaluate(plain.parse(test), test).uas < 0.75

    perceptron.Parser.train(train, train, epochs=2).save(tmp_path / "model.npz")
    stacked = perceptron.Parser.load(tmp_path / "model.npz")
    assert ensdep.evaluate(stacked.parse(test, test), test).las == 1
    with pytest.raises(ensdep.InputError, match="guide"):
        stacked.parse(test)


def test_the_average_is_the_mean_of_the_weights_after_each_step():
    model, history = perceptron.Perceptron(), []
    for right, wrong in np.random.default_rng(0).integers(8, size=(20, 2, 3)):
        model.update(right, wrong)
        history.append(model.weights[:8].copy())
    np.testing.assert_allclose(model.averaged()[:8], np.mean(history, axis=0), atol=1e-6)


def test_bad_input_is_named(treebank, tmp_path, capsys):
    train, test = (str(treebank / f"toy-ud-{split}.conllu") for split in ("train", "test"))
    heads = tmp_path / "heads.txt"
    heads.write_text("2 0 2\n")
    for arguments, message in [
        ([str(heads), test], "heads.txt: expected sentences with forms"),
        ([train, test, "--guides", test, train], "over the same words"),
        ([train, test, "--epochs", "0"], "at least one epoch"),
        ([train, str(tmp_path / "absent.conllu")], "absent.conllu"),
    ]:
        assert perceptron.main(arguments) == 2
        assert message in capsys.readouterr().err
