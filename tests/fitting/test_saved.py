import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pools import halves, random_gold, spoil, write_heads, wsj

from ensdep import Corpus, Ensemble, InputError, InputWarning, aggregate, align, fit, read
from ensdep.cli import main

VERSION_1 = Path(__file__).parent / "saved" / "version-1.json"


@pytest.fixture(scope="module")
def pool():
    rng = np.random.default_rng(0)
    gold = random_gold(rng, 1000)
    return halves([spoil(rng, gold, rate) for rate in (0.15, 0.25, 0.35, 0.6)], gold)


@pytest.fixture(scope="module")
def model(pool):
    return fit(*pool[0])


def test_version_1_keeps_opening():
    model = Ensemble.load(VERSION_1)
    assert model.weights == (0.2, 0.45, 0.35)
    assert (model.decoder, model.votes, model.base) == ("eisner", "pairs", 1)
    parses = [
        Corpus.from_heads([heads], labels=[labels.split()])
        for heads, labels in (
            ([2, 0, 2], "nsubj root obj"),
            ([3, 0, 2], "det root obj"),
            ([2, 0, 2], "nsubj root iobj"),
        )
    ]
    result = model.aggregate(parses)
    assert result.heads.tolist() == [2, 0, 2]
    assert [result.label_names[label] for label in result.labels] == ["nsubj", "root", "obj"]


@pytest.mark.parametrize("name", ["model.json", "model.json.gz"])
def test_round_trip(model, tmp_path, name):
    odd = replace(model, names=('a "[\n1]"', "b\udcff", "ü\x1b[31m", "$d$"))
    odd.save(tmp_path / name)
    assert Ensemble.load(tmp_path / name) == odd


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saved_again_by_a_windows_editor(tmp_path, encoding):
    (tmp_path / "model").write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    assert Ensemble.load(tmp_path / "model") == Ensemble.load(VERSION_1)


def test_applying_is_a_weighted_vote_whole_or_in_chunks(model, pool):
    parses = pool[1][0]
    expected = aggregate(parses, model.weights, decoder=model.decoder, confidence=True)
    result = model.aggregate(parses, confidence=True)
    assert np.array_equal(result.heads, expected.heads)
    assert result.confidence == pytest.approx(expected.confidence)
    chunks = [align(parses).take(part) for part in (slice(7), slice(7, None))]
    assert np.array_equal(np.concatenate([model.aggregate(c).heads for c in chunks]), result.heads)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "version 4, which is newer"),
        ('"version": 1', '"version": "1"', "version: Expected `int`"),
        ('"version": 1', '"version": ' + "9" * 5000, "damaged"),
        ("ensdep-ensemble", "other", "not a saved ensemble"),
        ('"base": 1', '"base": 3', "base: expected a whole number from 0 to 2, found 3"),
        ('"base": 1', '"base": true', "base: Expected `int`, got `bool`"),
        ('"base": 1,', "", "missing required field `base`"),
        ('"base": 1', '"base": 1, "base": 0', "'base' is given twice"),
        ('"base": 1', '"base": 1, "ties": "parser"', "unknown field `ties`"),
        ('"base": 1', '"base": 1,', "line 7: not a saved ensemble"),
        ('"decoder": "eisner"', '"decoder": "best"', "decoder is 'best'; expected one of auto"),
        ('"decoder": "eisner"', '"decoder": "dpst"', "the dpst decoder"),
        *(
            ("0.45", bad, r"parsers\[1\].weight")
            for bad in ("-1", "NaN", "1e999", '"1"', "9" * 400)
        ),
        ("[0, 1, 2]", "[0, 1, 3]", "fingerprint.parsers: expected 0 to 2"),
        ("[0, 1, 2]", "[0, 1]", "agreement: expected 2 rows and columns"),
    ],
    ids=lambda value: value[:24],
)
def test_damaged_values(tmp_path, old, new, message):
    assert old in VERSION_1.read_text()
    (tmp_path / "m.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        Ensemble.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\x80\x04K\x01.", b"[" * 100_000, b" " * (33 << 20)], ids=len
)
def test_other_files(tmp_path, content):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match="not a saved ensemble"):
        Ensemble.load(tmp_path / "m")


def test_missing_cut_or_weightless_files(model, tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        Ensemble.load(tmp_path / "m")
    content = VERSION_1.read_bytes().rstrip()
    for end in range(0, len(content), 13):
        (tmp_path / "m").write_bytes(content[:end])
        with pytest.raises(InputError):
            Ensemble.load(tmp_path / "m")
    replace(model, weights=(0.0,) * 4).save(tmp_path / "m")
    with pytest.raises(InputError, match="all weights are 0"):
        Ensemble.load(tmp_path / "m")


def test_wrong_number_of_parsers(model, pool):
    with pytest.raises(InputError, match="fitted on 4 parsers, but 3 are given"):
        model.aggregate(pool[1][0][:3], check=False)


@pytest.mark.parametrize(
    ("saved", "given"),
    [
        ("{}.dev.conllu", "out/{}.test.conllu"),
        ("{}/dev.txt", "runs/{}/test.txt"),
        ("dev1_{}", "test2_{}.gz"),
    ],
)
@pytest.mark.parametrize("parts", [["udpipe", "stanza", "supar", "spacy"], [1, 2, 3, 10]])
def test_names_show_a_changed_order(model, saved, given, parts):
    model = replace(model, names=tuple(saved.format(part) for part in parts))
    model.check_names([given.format(part) for part in parts])
    model.check_names(["w", "x", "y", "z"])
    with pytest.raises(InputError, match=r"is parser 2 here, but .* was parser 4"):
        model.check_names([given.format(parts[i]) for i in (0, 3, 2, 1)])


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("other", ["udpipe-large", "spacy-small", "spacy", "spacy-large-2"])
def test_a_model_takes_only_its_own_parsers(version, other):
    model = Ensemble.load(VERSION_1.with_stem(f"version-{version}"))
    own = "stanza-small", "trankit-large", "spacy-large"
    model = replace(model, names=tuple(f"{name}.dev.conllu" for name in own))
    model.check_names([f"test/{name}.conllu" for name in own])
    model.check_names([f"{own[0]}.test.conllu", f"{own[1]}.conllu.gz", f"{own[2]}-test.txt"])
    with pytest.raises(InputError, match=r"fitted on other parsers.*`check=False`"):
        model.check_names([f"test/{name}.conllu" for name in (*own[:2], other)])


def test_agreement_shows_a_changed_order(model, pool):
    parses = pool[1][0]
    with pytest.warns(InputWarning, match="may be out of order"):
        model.aggregate(parses[::-1])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.aggregate(parses[::-1], check=False)
        for size in 0, 1, 5, 50, 500:
            model.aggregate([parse.take(slice(size)) for parse in parses])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [5, 25])
def test_agreement_is_recognised_on_longer_sentences(data, size):
    (parses, gold), (test, _) = wsj(data, "d", 25), wsj(data, "te", 25)
    model = fit(parses[:size], gold)
    unnamed = [parse.with_parse(parse.heads) for parse in test[:size]]
    model = replace(model, names=tuple(f"parser {i + 1}" for i in range(size)))
    model.aggregate(unnamed)
    with pytest.warns(InputWarning, match="may be out of order"):
        model.aggregate(unnamed[::-1])


def test_command(model, pool, tmp_path, capsys):
    (parses, gold), (test, _) = pool
    files = [write_heads(tmp_path / f"{n}.dev", p) for n, p in zip("abcd", parses, strict=True)]
    saved = tmp_path / "model.json"
    command = ["fit", *files, "--gold", write_heads(tmp_path / "gold", gold), "-o"]
    assert main([*command, str(saved)]) == 0
    output = capsys.readouterr().out
    assert f"{100 * model.report.score:.2f}" in output and "best single parser, a.dev" in output
    assert Ensemble.load(saved).weights == model.weights
    assert main([*command, str(saved), "--json", "--decoder", "mst"]) == 0
    assert json.loads(capsys.readouterr().out)["decoder"] == "mst"
    assert main([*command, "-"]) == 0
    assert json.loads(capsys.readouterr().out)["version"] == 1
    assert main([*command, files[0]]) == 2
    assert np.array_equal(read(files[0]).heads, parses[0].heads)
    assert main([*command, str(saved), "--base", str(tmp_path / "gold")]) == 2

    new = [write_heads(tmp_path / f"{n}.test", p) for n, p in zip("abcd", test, strict=True)]
    apply = ["--model", str(saved), "-o", str(tmp_path / "out")]
    assert main(["aggregate", *new, *apply]) == 0
    assert np.array_equal(read(tmp_path / "out").heads, Ensemble.load(saved).aggregate(test).heads)
    assert main(["aggregate", *new[::-1], *apply]) == main(["aggregate", *new[1:], *apply]) == 2
