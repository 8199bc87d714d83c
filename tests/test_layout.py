"""The shape of the package: imports point one way, and no folder grows large."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "ensdep"
SOURCES = ".py", ".pyx", ".pxd", ".pxi", ".c", ".h"

# A part imports only from itself and from the rows above it. "" is the package's own __init__,
# and a module that is not named here is one of the kernels.
LAYERS = [
    {"kernels"},
    {"corpus"},
    {"metrics"},
    {"ensemble"},
    {"jobs", "cython_api"},
    {""},
    {"autograd", "plot"},
    {"compat"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}

_CYTHON_IMPORT = re.compile(
    r"^ *(from [.\w]+ c?import (?:\([^)]*\)|.*)|c?import .*)", flags=re.MULTILINE
)


def module_of(path):
    """An included file is part of the extension that includes it."""
    if path.suffix == ".pxi":
        extensions = [*path.parent.glob("*.pyx"), *path.parent.parent.glob("*.pyx")]
        path = next(each for each in extensions if f'{path.name}"' in each.read_text("utf-8"))
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def part_of(module):
    part = [*module.split("."), ""][1]
    return part if part in RANK else "kernels"


def imported_by(path, modules):
    """The package's modules that a file imports, also inside functions."""
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        source = "\n".join(_CYTHON_IMPORT.findall(source)).replace("cimport", "import")
    folder = path.relative_to(PACKAGE.parent).parts[:-1]
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in modules)
        elif isinstance(node, ast.ImportFrom):
            start = folder[: len(folder) - node.level + 1] if node.level else ()
            origin = ".".join(filter(None, [*start, node.module]))
            for alias in node.names:
                inner = f"{origin}.{alias.name}"
                if inner in modules or origin in modules:
                    yield inner if inner in modules else origin


@pytest.fixture(scope="module")
def imports():
    paths = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd", ".pxi")]
    graph = {module_of(path): set() for path in paths}
    for path in paths:
        graph[module_of(path)].update(imported_by(path, graph))
    assert "ensdep._decoders._core" in graph["ensdep._eisner"]
    assert "ensdep.corpus" in graph["ensdep"]
    return graph


def test_imports_point_one_way(imports):
    backward = [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if part_of(other) != part_of(module) and RANK[part_of(other)] >= RANK[part_of(module)]
    ]
    assert backward == []


def test_no_modules_import_each_other(imports):
    assert set(TopologicalSorter(imports).static_order()) == set(imports)


def test_folders_stay_small_and_the_extensions_few():
    sources = [path for path in PACKAGE.parent.rglob("*") if path.suffix in SOURCES]
    assert {str(k): n for k, n in Counter(path.parent for path in sources).items() if n > 25} == {}
    extensions = list(PACKAGE.rglob("*.pyx"))
    assert len(extensions) <= 14
    assert [path.name for path in extensions if not path.with_suffix(".pyi").exists()] == []


def private_uses(path):
    """Private attributes and functions that a module uses but does not define."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    own = {getattr(node, "name", None) for node in nodes if not isinstance(node, ast.alias)}
    own |= {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own |= {node.attr for node in attributes if getattr(node.value, "id", None) in ("self", "cls")}
    used = {
        node.attr for node in attributes if not ast.unparse(node).startswith(("torch.", "sys."))
    }
    used |= {
        a.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.level
        for a in node.names
    }
    modules = {each.name.partition(".")[0] for each in PACKAGE.rglob("_*")}
    return {name for name in used - own - modules if re.fullmatch(r"_[^_].*", name)}


def test_no_module_reaches_into_another():
    paths = [path for path in PACKAGE.rglob("*.py") if path.parent.name != "compat"]
    named_tuples = {"_replace", "_asdict", "_fields"}
    found = {path.name: uses for path in paths if (uses := private_uses(path) - named_tuples)}
    assert found == {}
