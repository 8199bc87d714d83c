"""One folder per parser, in every command that reads parses."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ensdep
from ensdep.cli import main

PARTS = {"news.conllu": slice(5), "web/blogs.conllu": slice(5, None)}
FILES = "parser_a.conllu parser_b.conllu parser_c.conllu"
FOLDERS = "a b c"


@pytest.fixture(autouse=True)
def folders(cli):
    """The sample, cut into two files in the folders a, b, c and gold."""
    for folder in "a", "b", "c", "gold":
        corpus = ensdep.read("gold.conllu" if folder == "gold" else f"parser_{folder}.conllu")
        Path(folder, "web").mkdir(parents=True)
        for name, part in PARTS.items():
            corpus[part].write(Path(folder, name))


def contents(folder):
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--weights crh --confidence",
        "--base {c}",
        "--base {gold}",
        "--weights pos --validation {a} {b} {c} --validation-gold {gold}",
    ],
)
def test_the_output_mirrors_the_folders(cli, options):
    files = {name: f"parser_{name}.conllu" for name in "abc"} | {"gold": "gold.conllu"}
    whole = cli(f"aggregate {FILES} {options.format(**files)}").out
    in_folders = options.format(**{name: name for name in files})
    assert cli(f"aggregate a/ b/ c/ -o new/out {in_folders}") == ("", "")
    assert list(contents("new/out")) == list(PARTS)
    assert "".join(contents("new/out").values()) == whole
    assert cli(f"aggregate {FOLDERS} {in_folders}").out == whole


@pytest.mark.filterwarnings("ignore:.*has no FEATS")
def test_scores_by_file_on_average_and_in_all(cli):
    rows = [line.split() for line in cli("evaluate a b --gold gold").out.splitlines()]
    assert [row[:2] for row in rows[1:5]] == [["a", x] for x in (*PARTS, "macro-average", "all")]
    whole = cli("evaluate parser_a.conllu --gold gold.conllu").out.splitlines()[1].split()
    assert rows[4][2:] == whole[1:]
    record = json.loads(cli("evaluate a --gold gold --json --all-metrics").out)["systems"][0]
    mlas = [ensdep.evaluate(*(ensdep.read(f"{f}/{n}") for f in ("a", "gold"))).mlas for n in PARTS]
    assert [record["files"][name]["mlas"] for name in PARTS] == mlas
    assert record["macro_average"]["mlas"] == pytest.approx(sum(mlas) / 2)
    assert record["macro_average"]["mlas"] != pytest.approx(record["mlas"])


@pytest.mark.parametrize(
    ("command", "pick"),
    [
        ("aggregate", lambda report: report["ensemble"]["n_correct"]),
        ("combine", lambda report: report["ensemble"]["n_words"]),
        ("compare", lambda report: [each["p_adjusted"] for each in report["comparisons"]]),
        ("select -k 2", lambda report: report["indices"]),
        ("analyze", lambda report: (report["accuracy"], report["agreement"])),
        (
            "fit -o model.json",
            lambda report: (report["report"]["score"], report["report"]["words"]),
        ),
    ],
)
def test_folders_count_as_their_files_together(cli, command, pick):
    whole = json.loads(cli(f"{command} {FILES} --gold gold.conllu --json").out)
    assert pick(json.loads(cli(f"{command} {FOLDERS} --gold gold --json").out)) == pick(whole)


def test_a_model_knows_the_folders_names(cli):
    for name in "abc":
        os.rename(name, f"parser_{name}")
    cli("fit parser_a parser_b parser_c --gold gold -o model.json")
    assert cli("aggregate parser_a parser_b parser_c --model model.json -o out") == ("", "")
    swapped = cli("aggregate parser_b parser_a parser_c --model model.json", code=2)
    assert "expected the order parser_a, parser_b, parser_c" in swapped.err


def test_compare_each_file(cli):
    tests = json.loads(cli("compare a b --gold gold --each-file --json").out)["comparisons"]
    assert [each["file"] for each in tests] == list(PARTS)
    assert "Holm's adjustment for 2 tests" in cli("compare a b --gold gold --each-file").out
    assert "macro-average" in cli("compare a b --gold gold").out


def test_clutter_and_compression_do_not_matter(cli):
    expected = cli(f"aggregate {FOLDERS}").out
    for name in ".DS_Store", "README.md", "LICENSE.txt", "web/blogs.conllu~", "run.log":
        Path("a", name).write_text("no parse")
    ensdep.read("b/news.conllu").write("b/news.conllu.gz")
    assert "differ only in compression" in cli(f"aggregate {FOLDERS}", code=2).err
    os.remove("b/news.conllu")
    assert cli(f"aggregate {FOLDERS}").out == expected


@pytest.mark.parametrize("command", ["aggregate -o out", "evaluate", "fit -o out", "analyze"])
def test_a_missing_file_is_named(cli, command):
    os.remove("b/web/blogs.conllu")
    errors = cli(f"{command} {FOLDERS} --gold gold", code=2).err
    assert "b lacks web/blogs.conllu" in errors and "--lenient" in errors
    assert not os.path.exists("out")


@pytest.mark.parametrize("lacking", "ab")
def test_lenient_goes_on_without_a_missing_file(cli, lacking):
    os.remove(f"{lacking}/web/blogs.conllu")
    others = " ".join(f"{name}/web/blogs.conllu" for name in "abc" if name != lacking)
    assert f"{lacking} lacks web/blogs.conllu" in cli(f"aggregate {FOLDERS} -o out --lenient").err
    assert contents("out")["web/blogs.conllu"] == cli(f"aggregate {others}").out
    record = json.loads(cli(f"evaluate {lacking} --gold gold --lenient --json").out)["systems"][0]
    assert record["files"]["web/blogs.conllu"]["las"] == 0
    assert record["uas"] == record["files"]["news.conllu"]["n_correct"] / 151
    cli(f"fit {FOLDERS} --gold gold --lenient -o model.json")


@pytest.mark.parametrize("command", ["aggregate -o out", "fit --gold gold -o model.json"])
def test_a_bad_file_is_named_and_leaves_only_whole_files(cli, command):
    shutil.copy("c/news.conllu", "c/web/blogs.conllu")
    assert os.path.join("c", "web", "blogs.conllu") in cli(f"{command} {FOLDERS}", code=2).err
    if "aggregate" in command:
        whole = cli("aggregate a/news.conllu b/news.conllu c/news.conllu").out
        assert contents("out") == {"news.conllu": whole}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("aggregate a parser_b.conllu", "give all files or all folders"),
        ("evaluate parser_a.conllu --gold gold", "give all files or all folders"),
        ("aggregate a absent", "cannot read absent"),
        ("aggregate a empty", "has no parses"),
        ("aggregate a b -o a", "in the input folder a"),
        ("aggregate a b --gold gold -o gold/web/out", "in the input folder gold"),
        ("aggregate a b -o gold.conllu", "cannot write in the folder gold.conllu"),
        ("fit a b --gold gold -o a/news.conllu", "one of the input files"),
        ("fit a b --gold gold -o empty", "cannot write empty"),
    ],
)
def test_slips(cli, line, message):
    os.mkdir("empty")
    before = contents(".")
    assert message in cli(line, code=2).err
    assert contents(".") == before


def test_a_fault_in_every_file_is_not_told_of_each(cli):
    os.mkdir("many")
    for number in range(30):
        Path("many", f"{number}.txt").write_text("2 0\n0 0\n")
    errors = cli("aggregate many -o out --format heads").err.splitlines()
    assert len(errors) == 11 and "20 more" in errors[-1]


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
def test_more_files_than_descriptors():
    for folder in "x", "y":
        os.mkdir(folder)
        for number in range(100):
            Path(folder, str(number)).write_text("2 0\n")
    limited = ["sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", sys.executable, "-m", "ensdep"]
    subprocess.run([*limited, "aggregate", "x", "y", "-o", "out"], check=True)
    assert contents("out") == contents("x")


def test_files_pair_whatever_their_extension_and_an_unreadable_one_abstains(tmp_path, capsys):
    text = "1\tRain\t_\tX\t_\t_\t2\tdep\t_\t_\n2\tfell\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    files = {"p/t.conllu": text, "q/t.conll": text, "r/t.conllu": "Traceback: no model\n"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content.encode())
    folders = [str(tmp_path / name) for name in "rpq"]
    assert main(["aggregate", *folders]) == 2
    capsys.readouterr()
    assert main(["aggregate", *folders, "--lenient"]) == 0
    written = capsys.readouterr()
    assert written.out == text and "abstains on that file" in written.err
