import json
import os
from pathlib import Path

import pytest
from corpus_helpers import conllu

from ensdep.cli import main

SAMPLE = Path(__file__).parents[2] / "examples" / "sample"
A, B, GOLD = (str(SAMPLE / f"{name}.conllu") for name in ("parser_a", "parser_b", "gold"))


def test_evaluate_prints_one_table(capsys):
    assert main(["evaluate", A, "--gold", GOLD, B]) == 0
    assert capsys.readouterr() == (
        "system             UAS    LAS   CLAS     F1  right heads\n"
        "parser_a.conllu  96.03  94.70  91.01  95.36      145/151\n"
        "parser_b.conllu  93.38  92.05  88.76  92.72      141/151\n",
        "",
    )


def test_evaluate_in_json(capsys):
    assert main(["evaluate", A, "--gold", GOLD, "--json", "--punctuation", "upos"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["systems"][0]["uas"] == 128 / 134
    assert report["signature"].startswith("punctuation:upos|")


def test_files_of_one_name_are_told_apart_and_warnings_come_once(tmp_path, capsys):
    for name, text in {"1": "2 0\n0 0\n", "2": "2 0\n0 _\n", "gold": "2 0\n0 1\n"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "te").write_text(text)
    one, two, gold = (str(tmp_path / name / "te") for name in ("1", "2", "gold"))
    assert main(["evaluate", one, two, "--gold", gold, "--lenient", "--format", "heads"]) == 0
    out, err = capsys.readouterr()
    assert [line.split()[:2] for line in out.splitlines()[1:]] == [
        ["1/te", "75.00"],
        ["2/te", "75.00"],
    ]
    dropped, ill_formed = err.splitlines()
    assert dropped.startswith("ensdep: warning: ") and "dropped 1 unusable head" in dropped
    assert "1 input sentence is not a tree" in ill_formed


@pytest.mark.skipif(os.name != "posix", reason="needs odd file names")
def test_file_names_stay_text(tmp_path, capsys):
    paths = [tmp_path / name for name in ("a\x1b[31m\n", "日本語", "e\u0301")]
    for path in paths:
        path.write_text(conllu("a/0"))
    assert main(["evaluate", *map(str, paths), "--gold", str(paths[0])]) == 0
    assert [line.split("100.00")[0] for line in capsys.readouterr().out.splitlines()[1:]] == [
        r"a\x1b[31m\n  ",
        "日本語       ",
        "e\u0301            ",
    ]
    assert main(["evaluate", str(paths[0]), "--gold", GOLD]) == 2
    assert "\x1b" not in capsys.readouterr().err


def test_compare(capsys):
    assert main(["compare", GOLD, B, "--gold", GOLD, "--json", "--metric", "uas"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["difference"] == pytest.approx(10 / 151)
    # B errs in nine sentences, and only two of the 512 ways to swap them are as extreme.
    assert report["p_value"] == pytest.approx(2 / 512, abs=0.002)
    assert main(["compare", A, A, "--gold", GOLD]) == 0
    assert "\np = 1 (two-sided, 10000 rounds, seed 0)\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "absent", "--gold", GOLD], "cannot read absent"),
        (["evaluate", A, "--gold", os.devnull], "no words to score against"),
        (["evaluate", os.devnull, "--gold", GOLD], "has no words"),
        (["evaluate", "--gold", GOLD, "--", "-absent"], "cannot read -absent"),
        (["evaluate", A], "--gold"),
        (["compare", A, B, "--gold", GOLD, "--level", "95"], "level: expected a fraction"),
        (["evalute"], "invalid choice"),
    ],
)
def test_bad_input_exits_2(arguments, message, capsys):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert not out and message in err


def test_help_lists_the_commands(capsys):
    assert main(["--help"]) == 0
    assert "Score parses against gold." in capsys.readouterr().out
