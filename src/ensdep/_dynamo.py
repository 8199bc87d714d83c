"""Register the decoders with torch's compiler when that is imported, and never import it here.

The compiler reads bytecode, so it cannot see into a compiled function, and must be told of each
before it meets one. A Python function around each decoder would do too, but every call would pay.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_COMPILER = "torch._dynamo"


def _register() -> None:
    if sys.modules["torch"].__version__ >= "2.5":  # torch's version compares as a version
        import_module("ensdep.autograd._compiler")


class _Finder:
    """Finds the compiler as Python would, and adds a last step to its import."""

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _COMPILER else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register()

            loader.exec_module = execute_and_register
        return spec


def watch() -> None:
    if _COMPILER in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _Finder())
