"""The examples in docstrings, the README and docs/ run as written."""

import doctest
import importlib
import math
import pkgutil
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import ensdep
from ensdep.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES = [page for page in PAGES if page.name != "api.md"]  # whose examples are the docstrings'
MODULES = sorted(
    {each.name for each in pkgutil.walk_packages(ensdep.__path__, "ensdep.", lambda name: None)}
    - {"ensdep.__main__"}
)
EXTRAS = {
    "ensdep.autograd": "torch",
    "training.md": "torch",
    "ensdep.compat._supar_siblings": "torch",
    "ensdep.plot": "matplotlib",
    "plots.md": "matplotlib",
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def require_extra(name):
    for prefix, package in EXTRAS.items():
        if name.startswith(prefix):
            pytest.importorskip(package, reason=f"{package} is not installed")


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    require_extra(name)
    names = {"ensdep": ensdep, "np": np, "math": math}
    assert not doctest.testmod(importlib.import_module(name), extraglobs=names).failed


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_python_examples(page):
    require_extra(page.name)
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_commands():
    blocks = re.findall(r"```sh\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    commands = re.findall(r"(?:^|&& )ensdep (.*)", "".join(blocks), re.MULTILINE)
    assert commands
    for command in commands:
        words = shlex.split(command, comments=True)
        assert main([str(p) for word in words for p in sorted(Path().glob(word)) or [word]]) == 0


@pytest.fixture
def reference():
    for name in "ensdep.autograd", "ensdep.plot":
        require_extra(name)
    return runpy.run_path(str(ROOT / "docs" / "make_api.py"))


def test_the_api_reference_is_current(reference):
    is_current = reference["page"]() == (ROOT / "docs" / "api.md").read_text("utf-8")
    assert is_current, "run python docs/make_api.py"


def test_public_functions_are_documented(reference):
    lacking = [
        f"{module}.{name}"
        for module, name, value in reference["public_objects"]()
        if not isinstance(value, type)
        and not (
            ("Parameters\n" in value.__doc__ or reference["signature"](value) == "()")
            and ">>>" in value.__doc__
        )
    ]
    assert lacking == []
