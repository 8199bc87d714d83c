"""Inputs that the fuzzer found faults with, replayed against the properties that it checks."""

import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("findings/*.bin")), ids=lambda path: path.stem)
def test_finding_stays_mended(path):
    properties = runpy.run_path(str(HERE.parents[1] / "fuzz" / "corpus_properties.py"))
    properties["check"](path.read_bytes())
