"""The command line as a process: pipes, signals and large input."""

import csv
import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ensdep
from ensdep.cli import main
from ensdep.corpus.alignment import opening

ROOT = Path(__file__).parents[2]
A, B, C, GOLD = (
    ROOT / "examples" / "sample" / f"{name}.conllu"
    for name in ("parser_a", "parser_b", "parser_c", "gold")
)
ENSDEP = [sys.executable, "-m", "ensdep"]
PIPE = subprocess.PIPE

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and /dev")


def test_standard_input_to_standard_output(tmp_path):
    ensdep.aggregate([ensdep.read(path) for path in (A, B, C)]).write(tmp_path / "expected")
    done = subprocess.run(
        [*ENSDEP, "aggregate", "-", B, C],
        input=gzip.compress(A.read_bytes()),
        capture_output=True,
        check=True,
    )
    assert (done.stdout, done.stderr) == ((tmp_path / "expected").read_bytes(), b"")


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_stopping_leaves_no_partial_file(tmp_path, name):
    number, out = getattr(signal, name), tmp_path / "out"
    out.write_text("old")
    with subprocess.Popen(
        [*ENSDEP, "aggregate", "-", "-o", out],
        stdin=PIPE,
        stderr=PIPE,
        # A job that a shell put in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(A.read_bytes() * 1200)
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while not any(path.stat().st_size > 1000 for path in tmp_path.iterdir()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert process.stderr.read() == b""
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
@pytest.mark.parametrize("arguments", [["aggregate", A, B], ["evaluate", A, "--gold", GOLD]])
def test_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ENSDEP, *arguments], stdout=writer, stderr=PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*ENSDEP, "aggregate", A], stdout=full, stderr=PIPE, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(b"ensdep: error: ") and done.stderr.count(b"\n") == 1


@posix
def test_more_files_than_the_soft_limit_on_open_ones(tmp_path):
    for number in range(100):
        (tmp_path / str(number)).write_text("2 0\n")
    command = ["sh", "-c", 'ulimit -Sn 32 && exec "$@"', "sh", *ENSDEP, "aggregate"]
    done = subprocess.run([*command, *tmp_path.iterdir()], capture_output=True, check=True)
    assert done.stdout == b"2 0\n"


def test_difference_late_in_a_stream_leaves_no_output(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (500, 500))
    (tmp_path / "b").write_bytes(B.read_bytes().replace(b"\ticy\ticy", b"\twet\twet"))
    assert main(["aggregate", str(A), str(tmp_path / "b"), "-o", str(tmp_path / "out")]) == 2
    assert "has 'icy', but" in capsys.readouterr().err
    assert os.listdir(tmp_path) == ["b"]


@pytest.mark.parametrize(
    ("treebank", "base", "las"),
    [("af_afribooms", "HIT-SCIR-18", 87.0), ("en_ewt", "Stanford-18", 85.2)],
)
def test_raw_submissions_beat_the_winner(data, tmp_path, monkeypatch, treebank, base, las):
    udeval = pytest.importorskip("udtools.udeval")
    with open(data / "conll18/official-scores.tsv") as file:
        ranked = [row[1] for row in csv.reader(file, delimiter="\t") if row[0] == treebank]
    folder = data / "conll18" / treebank
    files = [str(folder / f"{name}.conllu") for name in ranked[:9]]
    command = ["aggregate", *files, "--base", f"{base}.conllu", "-o"]
    assert main([*command, str(tmp_path / "out")]) == 0
    with open(folder / "gold.conllu", encoding="utf-8") as gold:
        loaded = udeval.load_conllu(gold, "gold", {})
    with open(tmp_path / "out", encoding="utf-8") as out:
        assert 100 * udeval.evaluate(loaded, udeval.load_conllu(out, "out", {}))["LAS"].f1 >= las

    monkeypatch.setattr(opening, "_BLOCK_BYTES", (20_000, 20_000))
    assert main([*command, str(tmp_path / "in-pieces")]) == 0
    assert (tmp_path / "in-pieces").read_bytes() == (tmp_path / "out").read_bytes()
