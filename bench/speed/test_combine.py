"""`combine` and learning against the earlier release's `aggregate` and `fit`, file to file."""

import subprocess
import sys

import pytest

import ensdep
from bench.quality.panel import data as panel


def command(python, *arguments):
    line = [python, "-m", "ensdep", *map(str, arguments)]
    environment = None if python == sys.executable else {}
    return lambda: subprocess.run(line, check=True, capture_output=True, env=environment)


def written(part, folder, times=1):
    """The parsers' files, and last gold's."""
    paths = [folder / f"{name}.conllu" for name in (*panel.SYSTEMS, "gold")]
    for corpus, path in zip([*part.parses, part.gold], paths, strict=True):
        ensdep.Corpus.concatenate([corpus] * times).write(path)
    return paths


@pytest.mark.parametrize(("treebank", "times"), [("he_htb", 1), ("kk_ktb", 1), ("en_ewt", 4)])
def test_combine(race, data, release_python, tmp_path, treebank, times):
    part = panel.load(data, treebank)
    arguments = *written(part, tmp_path, times)[:-1], "-o", tmp_path / "out"
    n_words = times * len(part.gold.heads)
    race(
        f"combine, {treebank}, {n_words:,} words",
        command(sys.executable, "combine", *arguments),
        {"the release's aggregate": command(release_python, "aggregate", *arguments)},
        targets={"the release's aggregate": 1 / 3},
        per=n_words,
        unit="word",
    )


@pytest.mark.parametrize("treebank", ["en_ewt", "kk_ktb"])
def test_learning(race, data, release_python, tmp_path, treebank):
    *files, gold = written(panel.load(data, treebank).validation, tmp_path)
    arguments = "fit", *files, "--gold", gold, "-o", tmp_path / "model.json"
    race(
        f"fit --method learned, {treebank}",
        command(sys.executable, *arguments, "--method", "learned"),
        {"the release's fit": command(release_python, *arguments)},
        targets={"the release's fit": 1 / 5},
        unit="job",
    )
