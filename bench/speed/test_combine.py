"""`combine` from file to file, on three submissions for English-EWT's test set."""

import subprocess
import sys

import ensdep

SECTION = "Combining"
SYSTEMS = "HIT-SCIR-18", "TurkuNLP-18", "UDPipe-Future"
COPIES = 40


def test_a_million_words(race, data, tmp_path):
    """The commands as a user runs them, start-up included. Every run must write the same bytes."""
    folder, paths = data / "conll18/en_ewt", [tmp_path / f"{name}.conllu" for name in SYSTEMS]
    for path in paths:
        path.write_bytes((folder / path.name).read_bytes() * COPIES)

    def command(name, threads):
        output = tmp_path / f"{name}-{threads}.conllu"
        line = [sys.executable, "-m", "ensdep", name, *paths, "-o", output, f"--threads={threads}"]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    title = "`combine`, a million words"
    race(title, command("combine", 1), {"`aggregate`": command("aggregate", 1)}, pinned=False)
    rivals = {"one thread": command("combine", 1)}
    race("the same, two threads", command("combine", 2), rivals, pinned=False)
    one, two = (tmp_path / f"combine-{threads}.conllu" for threads in (1, 2))
    assert one.read_bytes() == two.read_bytes()
    gold = ensdep.Corpus.concatenate([ensdep.read(folder / "gold.conllu")] * COPIES)
    for output in one, tmp_path / "aggregate-1.conllu":
        assert ensdep.evaluate(ensdep.read(output), gold).las > 0.83
