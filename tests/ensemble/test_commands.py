"""``ensdep aggregate`` and ``ensdep analyze``."""

import json

import numpy as np
import pytest

import ensdep
from ensdep.cli import main
from ensdep.corpus.alignment import opening
from ensdep.ensemble.votes import DECODERS
from ensdep.ensemble.weights import SCHEMES, SUPERVISED


@pytest.fixture
def run(capsys):
    def command(*argv, code=0):
        status = main([str(each) for each in argv])
        printed = capsys.readouterr()
        assert status == code, printed.err
        return printed

    return command


@pytest.fixture
def lists(made_up, tmp_path):
    """Head lists of three made-up parsers, then gold."""
    parses, gold = made_up([0.5, 0.8, 0.6], n_sentences=1500)
    paths = [tmp_path / f"{name}.txt" for name in ("a", "b", "c", "gold")]
    for corpus, path in zip([*parses, gold], paths, strict=True):
        corpus.write(path)
    return paths[:3], paths[3]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(opening, "_ALL_BLOCKS_BYTES", 1)


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_the_parse_goes_to_standard_output(run, tokenised):
    paths, gold = tokenised
    printed = run("aggregate", *paths, "--weights", "2,1.5,1")
    assert printed.out == gold.read_text()
    assert ["c.conllu", "50.00"] in rows(printed.err)
    assert "`ensdep combine`" in printed.err and not run("aggregate", *paths[:2]).err


def test_gold_shows_each_parser_beside_the_ensemble(run, tokenised, tmp_path):
    paths, gold = tokenised
    command = ("aggregate", *paths, "--weights", "2,1.5,1", "--gold", gold)
    table = run(*command, "-o", tmp_path / "out").out
    assert [row[:2] for row in rows(table)[1::3]] == [["a.conllu", "75.00"], ["ensemble", "100.00"]]
    assert (tmp_path / "out").read_text() == gold.read_text()
    assert run(*command).out == table
    piped = run(*command, "-o", "-")
    assert piped.out == gold.read_text() and table in piped.err
    report = json.loads(run(*command, "--json").out)
    assert (report["coverage"], report["weights"]) == ([1, 1, 0.5], [2, 1.5, 1])
    assert (report["ensemble"]["las"], report["systems"][0]["uas"]) == (1, 0.75)


def test_base_and_confidence(run, tokenised):
    printed = run("aggregate", *tokenised[0], "--base", "c.conllu", "--confidence")
    assert [row[1] for row in rows(printed.out) if row] == ["I", "can't", "go"]
    assert rows(printed.out)[2][9].startswith("Confidence=1")


@pytest.mark.parametrize("decoder", DECODERS)
def test_streaming_equals_python(run, lists, small_blocks, tmp_path, decoder):
    files, _ = lists
    run("aggregate", *files, "--decoder", decoder, "--ties", "parser", "-o", tmp_path / "out")
    expected = ensdep.aggregate([ensdep.read(f) for f in files], decoder=decoder, ties="parser")
    np.testing.assert_array_equal(ensdep.read(tmp_path / "out").heads, expected.heads)


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
@pytest.mark.parametrize("scheme", [each for each in SCHEMES if each not in ("pos", "label")])
def test_schemes_equal_python(run, lists, small_blocks, tmp_path, scheme):
    if scheme == "meta":
        pytest.importorskip("sklearn")
    files, gold = lists
    validation = ["--validation", *files, "--validation-gold", gold] * (scheme in SUPERVISED)
    run("aggregate", *files, "--weights", scheme, *validation, "-o", tmp_path / "out")
    parses = [ensdep.read(file) for file in files]
    weights = ensdep.estimate_weights(parses, ensdep.read(gold), scheme=scheme)
    found = ensdep.read(tmp_path / "out").heads
    np.testing.assert_array_equal(found, ensdep.aggregate(parses, weights).heads)


def test_non_trees_are_counted_over_the_whole_stream(run, small_blocks, tmp_path):
    (tmp_path / "a").write_text("0 0 1\n2 0\n" * 3000)
    printed = run("aggregate", tmp_path / "a", "--decoder", "word", "--format", "heads", "--json")
    assert json.loads(printed.out)["not_trees"] == 3000
    assert printed.err.count("3,000 of 6,000 sentences") == 1


def test_lenient_drops_a_vote(run, conllu):
    good = conllu("good", "a/X/2/dep b/X/0/root")
    bad = conllu("bad", "a/X/7/dep b/X/0/root")
    assert "bad, line 1" in run("aggregate", bad, good, code=2).err
    printed = run("aggregate", bad, good, "--lenient")
    assert printed.out == good.read_text() and "dropped 1" in printed.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--weights 1,2", "2 weights for 3 parsers"),
        ("--weights=1,-2,1", "weight 2 (b.txt) is -2"),
        ("--weights 1,nan,1", "is nan"),
        ("--weights 0,0,0", "all weights are 0"),
        ("--weights best", "expected one number per file"),
        ("--weights accuracy", "add --validation"),
        ("--validation a.txt --validation-gold gold.txt", "1 files for 3 parsers"),
        ("--weights crh --validation a.txt", "--validation serves only"),
        ("--weights pos --validation a.txt b.txt c.txt --validation-gold gold.txt", "POS tags"),
        ("--votes pairs", "need labels"),
        ("--confidence", "--output-format conllu"),
        ("--threads 0", "threads"),
        ("--gold short.txt", "short.txt"),
        ("short.txt", "short.txt"),
        ("missing.txt", "missing.txt"),
        ("--model m.json --decoder mst", "--decoder does not go with --model"),
        ("--model missing.json", "missing.json"),
        ("--model gold.txt", "gold.txt"),
        ("--no-order-check", "only with --model"),
        ("missing.npy", "cannot read missing.npy"),
        ("short.npz", "expected numbers saved by numpy"),
        ("short.npz --ties parser", "--ties does not go with arc probabilities"),
    ],
)
def test_bad_input_leaves_the_output_alone(
    run, lists, small_blocks, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    for name in ("short.txt", "short.npz"):
        ensdep.read("a.txt").take(slice(-1)).write(name)
    (tmp_path / "out").write_text("kept")
    before = set(tmp_path.iterdir())
    assert message in run("aggregate", *lists[0], *options.split(), "-o", "out", code=2).err
    assert (tmp_path / "out").read_text() == "kept" and set(tmp_path.iterdir()) == before


def test_a_saved_ensemble(run, lists, small_blocks, tmp_path):
    files, gold = lists
    parses = [ensdep.read(file) for file in files]
    model = ensdep.fit(parses, ensdep.read(gold))
    model.save(tmp_path / "model.json")
    rest = ("--model", tmp_path / "model.json", "-o", tmp_path / "out")
    report = json.loads(run("aggregate", *files, *rest, "--json").out)
    assert report["weights"] == list(model.weights)
    np.testing.assert_array_equal(
        ensdep.read(tmp_path / "out").heads, model.aggregate(parses).heads
    )
    assert "--no-order-check" in run("aggregate", *files[::-1], *rest, code=2).err
    assert not run("aggregate", *files[::-1], *rest, "--no-order-check").err
    assert "but 2 are given" in run("aggregate", *files[:2], *rest, "--no-order-check", code=2).err


def test_a_learned_model(run, lists, tmp_path):
    pytest.importorskip("scipy")
    files, gold = lists
    model = "--model", tmp_path / "model.json"
    run("fit", *files, "--gold", gold, "--method", "learned", "-o", model[1])
    assert run("aggregate", *files, *model).out == run("combine", *files, *model).out
    assert "--base does not go" in run("aggregate", *files, *model, "--base", gold, code=2).err
    assert "fitted with" in run("aggregate", *files, *model, "--multiple-roots", code=2).err


def test_arc_probabilities(run, conllu, tmp_path):
    tree = conllu("a.conllu", "a/X/2/dep b/X/0/root", "c/X/0/root")
    first, second = np.eye(3)[[0, 0, 1]], np.eye(2)[[0, 0]]
    np.savez(tmp_path / "list.npz", first, second)
    np.save(tmp_path / "batch.npy", [first, np.pad(second, (0, 1))])
    soft = tmp_path / "list.npz", tmp_path / "batch.npy"
    for files in ([*soft, tree], [*soft, "--base", tree]):
        assert [row[6] for row in rows(run("aggregate", *files).out) if row] == ["0", "1", "0"]
    assert "--base" in run("aggregate", *soft, code=2).err
    assert rows(run("aggregate", *soft, tree, "--gold", tree).out)[-1][:2] == ["ensemble", "33.33"]


def test_analyze(run, tokenised):
    paths, gold = tokenised
    table = rows(run("analyze", *paths, "--gold", gold, "--labelled").out)
    assert ["oracle", "100.00"] in table
    assert ["3", "c.conllu", "50.00", "100.00", "100.00", "50.00"] in table
    assert ["a.conllu", "100.00", "100.00", "0.00", "100.00"] in table
    assert "need --gold" in run("analyze", *paths).err
    report = json.loads(run("analyze", *paths, "--gold", gold, "--json").out)
    assert report["accuracy"][:3] == [0.75, 0.75, 0.5]


def test_analyze_takes_tags_for_head_lists_and_plots(run, lists, tmp_path):
    pytest.importorskip("matplotlib")
    files, gold = lists
    assert "--pos FILE" in run("analyze", *files, "--gold", gold).err
    (tmp_path / "tags").write_text("V N N N A A N N\n" * 1500)
    more = ("--pos", tmp_path / "tags", "--plot", tmp_path / "new" / "plots")
    assert ["words", "7500", "3000", "1500"] in rows(
        run("analyze", *files, "--gold", gold, *more).out
    )
    drawn = sorted(path.name for path in (tmp_path / "new" / "plots").iterdir())
    assert drawn == ["accuracy-by-pos.png", "agreement.png", "best-to-worst.png", "votes.png"]
    assert "1 to 1,500" in run("analyze", *files, *more[2:], "--sentence", 0, code=2).err


@pytest.mark.parametrize("options", ["--ties parser", "--votes pairs --weights 3,2,2 --confidence"])
def test_streaming_raw_submissions_changes_no_byte(run, data, small_blocks, options):
    folder = data / "conll18" / "af_afribooms"
    files = [folder / f"{name}.conllu" for name in ("Stanford-18", "NLP-Cube", "ONLP-lab")]
    command = ("aggregate", *files, *options.split(), "-o", "-")
    assert run(*command).out == run(*command, "--gold", folder / "gold.conllu").out
