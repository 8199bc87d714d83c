"""Reading, scoring and voting from files, against `conllu`, the official scorer and the release."""

import os
import subprocess
import sys

import conllu
import pytest
from udtools import udeval

import ensdep


def test_reading(race, data):
    path = data / "conll18/en_ewt/gold.conllu"
    race(
        "read CoNLL-U, English EWT test",
        lambda: ensdep.read(path),
        {"conllu": lambda: conllu.parse(path.read_text("utf-8"))},
        targets={"conllu": 50},
        per=len(ensdep.read(path)),
    )


def test_scoring(race, data):
    """The files are segmented differently. udtools also scores tags, which cannot be left out."""
    paths = [data / f"conll18/en_ewt/{name}.conllu" for name in ("gold", "HIT-SCIR-18")]

    def ours(gold, system):
        scores = ensdep.evaluate(system, gold)
        return scores.uas, scores.las, scores.clas

    def theirs(gold, system):
        scores = udeval.evaluate(gold, system)
        return scores["UAS"].f1, scores["LAS"].f1, scores["CLAS"].f1

    def load(path):
        with open(path, encoding="utf-8") as file:
            return udeval.load_conllu(file, str(path), {})

    corpora, loaded = [ensdep.read(path) for path in paths], [load(path) for path in paths]
    assert ours(*corpora) == theirs(*loaded)
    options = {"targets": {"udtools": 30}, "per": len(corpora[0])}
    race(
        "read and score, English EWT test",
        lambda: ours(*map(ensdep.read, paths)),
        {"udtools": lambda: theirs(*map(load, paths))},
        **options,
    )
    race(
        "score files already read",
        lambda: ours(*corpora),
        {"udtools": lambda: theirs(*loaded)},
        **options,
    )


@pytest.fixture(scope="module", params=[40, 160], ids=["1M", "4M"])
def english(request, data, tmp_path_factory):
    """The five best systems' files of English EWT, each repeated; and the words in each."""
    folder = tmp_path_factory.mktemp("english")
    for name in "HIT-SCIR-18", "LATTICE-18", "Stanford-18", "TurkuNLP-18", "UDPipe-Future":
        text = (data / f"conll18/en_ewt/{name}.conllu").read_bytes()
        (folder / f"{name}.conllu").write_bytes(text * request.param)
    paths = sorted(folder.iterdir())
    yield paths, len(ensdep.read(paths[0]).heads)
    for path in paths:
        path.unlink()


def command(python, paths, output=os.devnull, threads=1):
    """`ensdep aggregate` as a user runs it, start-up included."""
    flags = [] if python == sys.executable else ["-I"]
    arguments = [*paths, "-o", output, "--threads", str(threads)]
    return lambda: subprocess.run(
        [python, *flags, "-m", "ensdep", "aggregate", *arguments], check=True, capture_output=True
    )


def test_file_to_file(race, english, release_python, tmp_path):
    paths, n_words = english
    outputs = tmp_path / "ours", tmp_path / "theirs"
    for python, output in zip((sys.executable, release_python), outputs, strict=True):
        command(python, paths, output)()
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    race(
        f"ensdep aggregate, five English files of {n_words / 1e6:.0f}M words",
        command(sys.executable, paths),
        {"the release": command(release_python, paths)},
        targets={"the release": 3},
        per=n_words,
        unit="word",
    )


def test_file_to_file_on_two_threads(race, english):
    paths, n_words = english
    race(
        f"ensdep aggregate --threads 2, five English files of {n_words / 1e6:.0f}M words",
        command(sys.executable, paths, threads=2),
        {"one thread": command(sys.executable, paths)},
        targets={"one thread": 1.5},
        per=n_words,
        unit="word",
        pinned=False,
    )
