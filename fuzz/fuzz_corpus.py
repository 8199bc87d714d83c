"""Coverage-guided fuzzing of the readers, the writer and the aligner. Run it by `corpus.sh`."""

import gzip
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ensdep.corpus", "ensdep.metrics"]):
    import corpus_properties


def conllu(*rows):
    return "".join(f"{i}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for i, form, head in rows) + "\n"


def seeds():
    whole = conllu(("1-2", "can't", "_"), (1, "ca", 0), (2, "n't", 1), ("2.1", "_", "_"))
    split = conllu((1, "Ca n", 0)).lower() + conllu(("1-2", "'t", "_"), (1, "N'T", 0), (2, "é", 1))
    pairs = [
        ("# text\n" + whole * 2, split * 2),
        (conllu((1, "a", 2), (2, "bc", 0)), conllu((1, "ab", 0)) + conllu((1, "c", 0))),
        ("0 2 0\n1 0 1 1\n", "[2, 0]\r\n[0, 1.0, 1]\r\n"),
        ("1 a _ N N a _ N 0 ROOT _\n", "1\ta\t_\t_\tN\tN\t_\t_\t_\t0\t_\tROOT\t_\t_\n"),
        ("1 a a N O 2 x\n2 b b N O 0 ROOT\n", "<s>\n" + conllu((1, "ab", 0)) + "</s>\n"),
        ('"# a, b"\t\r\n' + conllu((1, '""""', 0)) + "\t\t\r\n", conllu((1, '"', 0))),
        ("# global.columns = FORM HEAD ID\na\t0\t1\n\n#\t0\t1\n", conllu((1, "a", 0), (3, "#", 1))),
    ]
    for pair in pairs:
        yield b"\x1f" + corpus_properties.SEPARATOR.join(text.encode() for text in pair)
    yield b"\x18" + b"1\ta\t_\tN\t0\troot\textra\n\n" * 2
    yield b"\x19" + b"#\tN\t2\tx\nb\tN\t0\troot\n\n" * 2
    yield b"\x1a" + b"7\t1\t0\ta\tConfidence=0.5\n\n" * 2
    for first in b"\x10", b"\x70", b"\xd0":
        yield first + bytes(range(3, 250, 13))
    yield b"\x0f" + whole.encode("utf-16")
    yield b"\x0f" + gzip.compress(whole.encode())


if __name__ == "__main__":
    for number, seed in enumerate(seeds()):
        Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, corpus_properties.check)
    atheris.Fuzz()
