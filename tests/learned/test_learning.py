import json
import re
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up import corpus_of, flat, parsed, treebank, written
from pools import halves, random_gold, spoil, wsj

from ensdep import Corpus, Ensemble, InputError, InputWarning, combine, evaluate, fit, read
from ensdep.cli import main

pytest.importorskip("scipy", reason="SciPy is not installed")

VERSION_2 = Path(__file__).parents[1] / "fitting" / "saved" / "version-2.json"
VERSION_3 = VERSION_2.with_name("version-3.json")


@pytest.fixture(scope="module")
def model(parses, gold):
    return fit(parses, gold[:100], method="learned")


def test_gold_overrules_a_majority_that_errs_together(sentences, gold):
    wrong = parsed(sentences, 0, 0.3, glued=0.3, joined=0.2)
    parses = [corpus_of(parsed(wrong, seed, 0.05, blank=())) for seed in (1, 2, 3)]
    parses.append(corpus_of(parsed(sentences, 4, 0.02)))
    scores = evaluate(fit(parses, gold[:80], method="learned").aggregate(parses), gold)
    best = evaluate(parses[-1], gold)
    assert scores.las >= best.las - 0.003 and scores.upos >= best.upos
    assert scores.words == scores.sentences == 1


@pytest.mark.parametrize("n_sentences", [1, 3])
def test_scarce_gold_does_no_harm(parses, gold, n_sentences):
    adapted = fit(parses, gold[:n_sentences], method="learned").aggregate(parses)
    assert evaluate(adapted, gold).las >= evaluate(combine(parses), gold).las - 0.005


def test_one_approved_sentence_does_not_raise_all_confidence(parses):
    result = combine(parses)
    adapted = combine(parses, result[:1])
    assert adapted.confidence.mean() == pytest.approx(result.confidence.mean(), abs=0.01)
    assert written(adapted, confidence=True).count("Confidence=1.000") == result.lengths[0]


def test_slips_on_the_command_line(files, tmp_path, capsys):
    assert main(["combine", files[0]]) == 0
    assert "only one parser" in capsys.readouterr().err
    assert main(["combine", *files, "--corrected", files[0]]) == 0
    assert "also counts as one of the parsers" in capsys.readouterr().err
    assert main(["review", files[0], "--corrected", files[1]]) == 0
    assert "confidence in it goes unused" in capsys.readouterr().err


def test_confidence_is_calibrated(parses, gold, model):
    result = model.aggregate(parses, confidence=True)
    assert result.confidence.mean() == pytest.approx(evaluate(result, gold).las, abs=0.02)
    assert model.aggregate(parses).confidence is None
    assert model.report.best_single == "alder" and model.report.sentences == 100
    assert model.report.score == pytest.approx(evaluate(result, gold).las, abs=0.02)


def test_head_lists():
    rng = np.random.default_rng(0)
    gold = random_gold(rng, 600)
    weak = spoil(rng, gold, 0.5)
    (parses, known), (test, truth) = halves(
        [spoil(rng, gold, 0.1), *(spoil(rng, weak, 0.1) for _ in range(4))], gold
    )
    model = fit(parses, known, method="learned")
    assert evaluate(model.aggregate(test), truth).uas >= evaluate(test[0], truth).uas - 0.005
    with pytest.raises(InputError, match="without word forms on both sides"):
        fit(parses, known[:10], method="learned")


def test_corrected_sentences_come_out_as_corrected(parses, sentences, short_stretches):
    """These corrections are ones that no parser proposes, and they come in another order."""
    odd = parsed([sentences[k] for k in (250, 251, 30, 120)], 9, 0.9, glued=1)
    merged = parsed(sentences[60:64], 9, joined=1)
    corrected = corpus_of([*odd, *merged])
    result = combine(parses, corrected)
    lines = re.sub(r"(?m)^#.*\n", "", written(result))
    for sentence in written(corrected).split("\n\n")[:-1]:
        assert f"\n\n{sentence}\n\n" in lines
    assert np.count_nonzero(result.confidence == 1) == len(corrected.heads)
    assert written(combine(parses[::-1], corrected)) == written(result)


def test_several_roots_may_be_a_correction():
    corrected = Corpus.from_string(flat("a b c", head="0 0 1"))
    result = combine([Corpus.from_string(flat("a b c"))], corrected, single_root=False)
    assert result.heads.tolist() == [0, 0, 1] and result.confidence.min() == 1


def test_the_later_of_two_corrections_counts():
    twice = Corpus.from_string(flat("a b c") + flat("a b c", head="0 1 2"), name="fixed")
    with pytest.warns(
        InputWarning, match=r"1 of the 2 .* replaced by a later correction .* line 1"
    ):
        result = combine([Corpus.from_string(flat("a b c"))], twice)
    assert result.heads.tolist() == [0, 1, 2]


@pytest.mark.parametrize("n_labelled", [0, 50])
def test_corrections_of_heads_alone(parses, gold, n_labelled):
    bare = re.sub(r"(?m)^(\d+(?:\t[^\t]*){6})\t[^\t]*", r"\1\t_", written(gold[n_labelled:100]))
    result = combine(parses, Corpus.from_string(written(gold[:n_labelled]) + bare))
    n_sure, n_corrected = gold.offsets[[n_labelled, 100]]
    assert np.array_equal(result.heads[:n_corrected], gold.heads[:n_corrected])
    assert np.count_nonzero(result.confidence == 1) == n_sure
    las = evaluate(result, gold).las
    assert las >= evaluate(combine(parses), gold).las
    assert result.confidence.mean() == pytest.approx(las, abs=0.02)


def test_a_corrected_head_takes_the_label_that_parsers_gave_it():
    texts = [flat("a b c", deprel="root dep obl")] * 2
    texts.append(flat("a b c", head="0 1 2", deprel="root dep nmod"))
    corrected = Corpus.from_string(flat("a b c", head="0 1 2", deprel="_ _ _"))
    result = combine(list(map(Corpus.from_string, texts)), corrected)
    assert [result.label_names[each] for each in result.labels] == ["root", "dep", "nmod"]


def test_a_multiword_token_after_a_gap_is_not_paired_with_words_in_the_gap():
    token = "1-2\tdu" + "\t_" * 8 + "\n"
    before, parsed = flat("Il vient de le dire"), token + flat("de le pain")
    fixed = token + flat("de le pain", head="3 3 0", deprel="case det root", upos="ADP DET NOUN")
    result = combine([Corpus.from_string(before + parsed)], Corpus.from_string(fixed))
    assert re.sub(r"(?m)^#.*\n", "", written(result)) == before + fixed
    # The same for a parser that lacks the sentence before.
    texts = before + parsed.replace("\tX\t", "\t_\t"), fixed
    with pytest.warns(InputWarning, match="missing"):
        result = combine([Corpus.from_string(text, lenient=True) for text in texts])
    assert result.column("upos").tolist() == [*"XXXXX", "ADP", "DET", "NOUN"]


def test_combine_is_fit_and_then_its_aggregate(parses, gold, model):
    assert written(combine(parses, gold[:100])) == written(combine(parses, gold[:100], model=model))


def test_a_correction_may_end_within_a_token():
    text = flat("It was a long night indeed.Then we left")
    corrected = Corpus.from_string(flat("It was a long night indeed ."))
    result = combine([Corpus.from_string(text)], corrected)
    assert result.forms(0)[-2:] == ["indeed", "."] and result.forms(1) == ["Then", "we", "left"]


def test_gold_of_another_text(parses, gold):
    other = corpus_of(
        [[("Nothing", [parsed(treebank(1), 0)[0][1][1][0] | {"form": "Nothing"}])]], "g"
    )
    with pytest.raises(InputError, match="no sentence of g occurs in the parsers' text"):
        combine(parses, other)
    with pytest.raises(InputError, match="gold has no words"):
        combine(parses, gold[:0])
    with pytest.warns(InputWarning, match="1 of the 3 sentences"):
        combine(parses, Corpus.concatenate([gold[:2], other]))


def test_without_scipy(parses, gold, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    with pytest.raises(InputError, match="`learn` extra"):
        combine(["missing.conllu"], "missing too.conllu")
    assert len(combine(parses, model=model)) > 0


def test_options_of_the_other_method(parses, gold):
    with pytest.raises(InputError, match="takes no `votes=`"):
        fit(parses, gold, method="learned", base=0)
    with pytest.raises(InputError, match="expected one of auto, eisner, mst"):
        fit(parses, gold, method="learned", decoder="dpst")
    with pytest.raises(InputError, match='method="learned"'):
        combine(parses, model=fit(parses, gold))


def test_a_model_knows_its_parsers(parses, model):
    expected = written(model.aggregate(parses))
    renamed = {f"test/{each.name}_v2.conllu": each for each in parses[::-1]}
    assert written(model.aggregate(renamed)) == expected
    others = dict(zip(["oak", "pine", "yew", "ash", "lime"], parses, strict=True))
    with pytest.raises(InputError, match="fitted on other parsers"):
        model.aggregate(others)
    assert written(model.aggregate(others, check=False)) == expected
    with pytest.raises(InputError, match="fitted on 5 parsers, but 4"):
        model.aggregate(parses[:4])


def test_round_trip(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert Ensemble.load(tmp_path / "model.json") == model
    text = (tmp_path / "model.json").read_text("utf-8")
    assert json.loads(text)["version"] == 3 and "ře" in text


@pytest.mark.parametrize("path", [VERSION_2, VERSION_3], ids=["2", "3"])
def test_a_saved_model_keeps_giving_its_parse(path, tmp_path):
    sample = Path(__file__).parents[2] / "examples" / "sample"
    result = Ensemble.load(path).aggregate(sorted(sample.glob("parser_*")), confidence=True)
    expected = json.loads(path.with_suffix(".expected").read_bytes())
    assert result.heads.tolist() == expected["heads"]
    assert result.confidence == pytest.approx(expected["confidence"], abs=1e-3)
    Ensemble.load(path).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(path.read_bytes())


def test_a_model_of_version_2_counts_any_set_of_tags(parses):
    """With no indicators and other labels than UD's, nothing asks what a tag is called."""
    model = Ensemble.load(VERSION_2)
    scorers = {task: replace(each, indicators={}) for task, each in model.scorers.items()}
    model = replace(model, scorers=scorers)

    def confidence(prefix):
        renamed = [
            each.with_columns(upos=[prefix + x for x in each.column("upos").tolist()]).with_parse(
                each.heads, each.labels, ["x" + label for label in each.label_names]
            )
            for each in parses[:3]
        ]
        return model.aggregate(renamed, check=False, confidence=True).confidence

    assert confidence("my").tolist() == confidence("").tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda scorers: scorers.pop("arc"), "scorers: expected token"),
        (lambda scorers: scorers["arc"]["network"]["output"].pop(), "scorers.arc: the numbers"),
        (lambda scorers: scorers["arc"]["network"]["features"].append("?"), "unknown feature"),
        (lambda scorers: scorers["token"].update(follows="oak"), "token.follows"),
        (lambda scorers: scorers["arc"]["indicators"].update(label={"a": 1e9}), "indicators"),
        (lambda scorers: scorers["arc"]["judge"]["measures"].pop(), "judge: the numbers"),
        (lambda scorers: scorers["arc"]["judge"]["hidden"][0].pop(), "judge: the numbers"),
        (lambda scorers: scorers["arc"]["network"]["categories"].update(odd=[]), "unknown feature"),
        (lambda scorers: scorers["arc"]["network"]["categories"]["relation"].append([]), "numbers"),
        (lambda scorers: scorers["arc"]["undisputed"].update(follows="oak"), "undisputed.follows"),
    ],
)
def test_damaged_scorers(tmp_path, damage, message):
    content = json.loads(VERSION_3.read_bytes())
    damage(content["scorers"])
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"m.json is damaged: .*{message}"):
        Ensemble.load(tmp_path / "m.json")


def test_following_a_parser(parses, gold, model):
    scorers = {
        task: replace(scorer, follows="fir") if task in ("token", "break") else scorer
        for task, scorer in model.scorers.items()
    }
    scores = evaluate(replace(model, scorers=scorers).aggregate(parses), parses[-1])
    assert scores.words == scores.sentences == 1


def test_commands(files, parses, gold, tmp_path, capsys):
    out, part, saved = (str(tmp_path / name) for name in ("out", "part", "model.json"))
    gold[:100].write(part)
    assert main(["combine", *files, "-o", out, "--corrected", part, "--confidence"]) == 0
    assert Path(out).read_text("utf-8") == written(combine(files, part), confidence=True)
    assert main(["fit", *files, "--gold", part, "--method", "learned", "-o", saved]) == 0
    assert "cross-validated" in capsys.readouterr().out
    for command in "combine", "aggregate":
        assert main([command, *files[::-1], "--model", saved]) == 0
        assert capsys.readouterr().out == written(Ensemble.load(saved).aggregate(parses))
    assert main(["combine", *files[1:], "--model", saved, "-o", out + "2"]) == 2
    assert main(["combine", *files, "--corrected", part, "-o", part]) == 2
    assert not Path(out + "2").exists() and len(read(part)) == 100


def test_folders(sentences, tmp_path):
    for seed, name in enumerate("abc"):
        for file, part in ("one", sentences[:50]), ("more/two", sentences[50:100]):
            (tmp_path / name / "more").mkdir(parents=True, exist_ok=True)
            corpus_of(parsed(part, seed, 0.3)).write(tmp_path / name / f"{file}.conllu")
    corpus_of(sentences[50:100]).write(tmp_path / "fixed")
    folders = [str(tmp_path / name) for name in "abc"]
    assert (
        main(
            [
                "combine",
                *folders,
                "--corrected",
                str(tmp_path / "fixed"),
                "-o",
                str(tmp_path / "out"),
            ]
        )
        == 0
    )
    assert evaluate(read(tmp_path / "out/more/two.conllu"), read(tmp_path / "fixed")).las == 1
    assert len(read(tmp_path / "out/one.conllu")) == 50


def test_a_damaged_sentence_costs_only_that_parser(files, gold, tmp_path):
    pieces = Path(files[0]).read_text("utf-8").split("\n\n")
    Path(files[0]).write_text("\n\n".join(pieces[:40] + pieces[45:]), "utf-8")
    assert main(["combine", *files, "-o", str(tmp_path / "out")]) == 2
    assert main(["combine", *files, "-o", str(tmp_path / "out"), "--lenient"]) == 0
    assert evaluate(read(tmp_path / "out"), gold).las > 0.97


@pytest.mark.parametrize("treebank", ["he_htb", "hsb_ufal"])
def test_the_panel(data, treebank):
    from bench.quality.panel.data import load

    whole = load(data, treebank)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        model = fit(whole.validation.parses, whole.validation.gold, method="learned")
        test = whole.test
        best = max(evaluate(each, test.gold).las for each in test.parses)
        assert evaluate(model.aggregate(test.parses), test.gold).las > best


def test_the_wsj(data):
    (parses, gold), (test, truth) = wsj(data, "d", 30), wsj(data, "te", 30)
    assert evaluate(fit(parses, gold, method="learned").aggregate(test), truth).uas >= 0.693
