"""Checks of a result by Universal Dependencies' own scorer and validator."""

import io
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from udtools import udeval

from ensdep import Corpus


def text_of(corpus: Corpus) -> str:
    file = io.StringIO()
    corpus.write(file)
    return file.getvalue()


def check_scores(parse: Corpus, gold: Corpus, ours: dict[str, float]) -> None:
    """`ours` are percentages, by udeval's names."""
    loaded = [udeval.load_conllu(io.StringIO(text_of(each)), "", {}) for each in (gold, parse)]
    theirs = udeval.evaluate(*loaded)
    for metric, score in ours.items():
        if abs(100 * theirs[metric].f1 - score) > 1e-9:
            raise AssertionError(f"{metric} is {score}, but {100 * theirs[metric].f1} by udeval")


def _report(corpus: Corpus, level: int) -> str:
    command = [sys.executable, "-X", "utf8", "-c", "from udtools.cli import main; main()"]
    options = ["--lang", "ud", "--level", str(level), "--max-err", "0"]
    with tempfile.TemporaryDirectory() as folder:
        corpus.write(path := Path(folder, "parse.conllu"))
        done = subprocess.run([*command, *options, path], capture_output=True, encoding="utf-8")
    if not re.search(r"PASSED|FAILED", report := done.stdout + done.stderr):
        raise RuntimeError(done.stderr)
    return report


def level_2_errors(corpus: Corpus) -> Counter[str]:
    """How often udvalidate reports each of its tests."""
    return Counter(re.findall(r"\[L\d (?!WARNING)\w+ ([\w-]+)\]", _report(corpus, 2)))


def syntax_errors(corpus: Corpus) -> Counter[str]:
    """Likewise, for the tests of syntax at level 3."""
    return Counter(re.findall(r"\[L3 SYNTAX ([\w-]+)\]", _report(corpus, 3)))
