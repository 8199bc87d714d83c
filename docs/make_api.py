"""Write docs/api.md from the docstrings. It needs torch and matplotlib.

python docs/make_api.py
"""

import ast
import importlib
import inspect
import itertools
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import GenericAlias
from typing import Any

PAGE = Path(__file__).with_name("api.md")
MODULES = ("ensdep", *(f"ensdep.{name}" for name in ("dmv", "autograd", "compat", "plot", "jobs")))
LISTS = ("Parameters", "Attributes", "Raises", "Warns")
INTRODUCTION = """# API reference

`python docs/make_api.py` makes this page from the docstrings. The examples assume `import ensdep`,
`import numpy as np` and the names of the module that they describe.
"""


def markdown(docstring: str) -> str:
    """A NumPy-style docstring as Markdown."""
    text = re.sub(r":\w+:`~?([^`]+)`", r"`\1`", inspect.cleandoc(docstring)).replace("``", "`")
    summary, *sections = re.split(r"^(\w+)\n-{3,}\n", text, flags=re.MULTILINE)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in LISTS or (
            re.search(r"^\S.*\n    \S", body, re.MULTILINE) and title != "Examples"
        ):
            entries = re.findall(r"^(\S.*)\n?((?: .*\n?)*)", body, re.MULTILINE)
            body = "\n".join(_entry(name, " ".join(about.split())) for name, about in entries)
        parts.append(f"*{title}*\n\n{body.strip()}")
    return re.sub(
        r"^>>> .*(?:\n.+)*", r"```pycon\n\g<0>\n```", "\n\n".join(parts), flags=re.MULTILINE
    )


def _entry(heading: str, about: str) -> str:
    name, _, kind = heading.partition(" : ")
    name = f"`{name}`" if re.fullmatch(r"[\w*]+(, [\w*]+)*", name) else name
    return f"- {name}{f' ({kind})' if kind else ''}{f': {about}' if about else ''}"


def signature(function: Any) -> str:
    found = inspect.signature(function)
    plain = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return str(found.replace(parameters=plain, return_annotation=found.empty))


def documented_names(owner: Any) -> Iterator[tuple[str, str]]:
    """The fields or constants that a string follows in the source."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(owner)))
    body = tree.body[0].body if inspect.isclass(owner) else tree.body
    for node, after in itertools.pairwise(body):
        if isinstance(node, ast.AnnAssign) and isinstance(after, ast.Expr):
            yield node.target.id, " ".join(markdown(after.value.value).split())


def describe_class(title: str, kind: type) -> Iterator[str]:
    yield f"### `{title}`\n\n{markdown(kind.__doc__)}"
    lines, methods = {}, {}
    for owner in reversed([each for each in kind.__mro__ if each.__module__.startswith("ensdep")]):
        lines |= documented_names(owner)
        for name, member in vars(owner).items():
            if name[0] == "_" or name in lines or not getattr(member, "__doc__", None):
                continue
            if isinstance(member, (classmethod, staticmethod)) or inspect.isfunction(member):
                methods[name] = getattr(kind, name)
            elif isinstance(member, property) or type(member).__name__ == "cached_property":
                lines[name] = " ".join(markdown(member.__doc__).split("\n\n")[0].split())
    if public := [_entry(name, about) for name, about in lines.items() if name[0] != "_"]:
        yield "\n".join(public)
    for name, method in methods.items():
        yield f"#### `{title}.{name}`\n\n`{name}{signature(method)}`\n\n{markdown(method.__doc__)}"


def public_objects() -> Iterator[tuple[str, str, Any]]:
    for module in map(importlib.import_module, MODULES):
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            value = getattr(module, name)
            is_class = inspect.isclass(value) and not isinstance(value, GenericAlias)
            if is_class or inspect.isroutine(value):
                yield module.__name__, name, value


def page() -> str:
    parts, seen = [INTRODUCTION.strip()], set()
    for module, name, value in public_objects():
        if module not in seen:
            seen.add(module)
            parts.append(f"## {module}\n\n{markdown(importlib.import_module(module).__doc__)}")
        title = f"{module}.{name}".removeprefix("ensdep.")
        if inspect.isclass(value):
            parts += describe_class(title, value)
        else:
            parts.append(
                f"### `{title}`\n\n`{name}{signature(value)}`\n\n{markdown(value.__doc__)}"
            )
    limits = importlib.import_module("ensdep.limits")
    rows = (
        f"| `{name}` | {getattr(limits, name):,} | {about} |"
        for name, about in documented_names(limits)
    )
    table = "\n".join(["| name | value | counts |", "| --- | ---: | --- |", *rows])
    return "\n\n".join([*parts, "## ensdep.limits", limits.__doc__, table]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
