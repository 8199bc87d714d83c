"""A program loads only what it uses, and still sees every name."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import ensdep

SAMPLE = Path(__file__).parents[1] / "examples" / "sample"


def output_of(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split()


def loaded_by(code):
    return set(
        output_of(
            f"import sys, numpy; old = {{*sys.modules}}; {code}; print(*{{*sys.modules}} - old)"
        )
    )


def test_a_first_tree_loads_the_decoders_alone():
    loaded = loaded_by("import ensdep; ensdep.mst(numpy.zeros((3, 3)))")
    parts = {name.split(".")[1] for name in loaded if name.startswith("ensdep.")}
    assert "_decoders" in parts
    assert {part for part in parts if not part.startswith("_")} <= {"errors", "limits"}
    packages = {name.partition(".")[0] for name in loaded if "cython" not in name}
    assert packages - sys.stdlib_module_names - {"numpy"} == {"ensdep"}
    assert "ensdep._decoders.labelled" not in loaded


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("info", ("ensdep.corpus", "xopen")),
        ("evaluate parser_*.conllu --gold gold.conllu", ("ensdep.ensemble", "wcwidth")),
        ("aggregate parser_*.conllu", ("ensdep.ensemble.learned", "ensdep.ensemble.selection")),
        ("combine parser_*.conllu", ("ensdep.ensemble.review", "ensdep.ensemble.selection")),
    ],
)
def test_a_command_loads_only_what_it_needs(command, unused, monkeypatch):
    monkeypatch.chdir(SAMPLE)
    loaded = loaded_by(f"from ensdep.cli import main; assert main({command.split()}) == 0")
    assert not loaded & {*unused, "matplotlib", "msgspec", "scipy", "torch", "tqdm"}


def names_for_type_checkers(package):
    """The names, other than modules, that the package imports under ``if TYPE_CHECKING``."""
    tree = ast.parse(Path(package.__file__).read_text("utf-8"))
    (block,) = (node.body for node in tree.body if isinstance(node, ast.If))
    names = {"__name__": package.__name__, "__package__": package.__name__}
    exec("\n".join(ast.unparse(node) for node in block if getattr(node, "module", None)), names)
    return {name: value for name, value in names.items() if not name.startswith("_")}


@pytest.mark.parametrize(
    "name", ["ensdep", "ensdep.ensemble", "ensdep.ensemble.fitting", "ensdep.jobs"]
)
def test_type_checkers_see_the_same_names(name):
    package = importlib.import_module(name)
    names = set(package.__all__) - {"__version__", "limits"}
    assert names_for_type_checkers(package) == {name: getattr(package, name) for name in names}


def test_names_are_listed_before_they_are_loaded():
    assert set(ensdep.__all__) <= set(output_of("import ensdep; print(*dir(ensdep))"))
    assert set(ensdep.__all__) <= set(output_of("from ensdep import *; print(*dir())"))
    with pytest.raises(AttributeError, match="'ensdep' has no attribute 'msst'"):
        _ = ensdep.msst


def test_no_module_hides_the_function_of_its_name():
    code = "import ensdep.ensemble.review, ensdep.ensemble.fitting.fit, ensdep"
    assert (
        output_of(f"{code}; print(callable(ensdep.review), callable(ensdep.fit))") == ["True"] * 2
    )
