"""Records what a release offers and saves, for test_released.py.

Run it with that release installed, from the root of a clone of that release:

    python tests/released/record.py tests/released/COMMIT
"""

import argparse
import importlib
import inspect
import io
import json
import pickle
import re
import sys
from pathlib import Path
from unittest import mock

import ensdep
from ensdep.cli import main

SAMPLE = Path(__file__).parents[2] / "examples" / "sample"
HOSTS = "diaparser", "hopsparser", "stanza", "supar", "ufal"
MODULES = (
    "ensdep",
    *(f"ensdep.{name}" for name in ("autograd", "compat", "dmv", "jobs", "limits", "plot")),
    *(f"ensdep.compat.{host}" for host in HOSTS),
)
COMMANDS = (
    *("aggregate", "analyze", "bench", "combine", "compare", "evaluate", "fit", "info"),
    *("review", "select"),
)
SCHEMES = (
    *("uniform", "agreement", "crh", "cim", "cim_threshold", "accuracy", "log_odds"),
    *("pos", "label", "arc_length", "sentence_length", "meta"),
)


def parameters(function):
    """Each as ``name``, ``name=default`` or ``*name``, with a bare ``*`` before keywords."""
    result = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in result:
            result.append("*")
        result.append(str(each.replace(annotation=each.empty)))
    return result


def members(kind):
    fields = [name for each in kind.__mro__ for name in getattr(each, "__annotations__", ())]
    own = [each for each in kind.__mro__ if each.__module__.startswith("ensdep")]
    return {*fields, *(name for each in own for name in vars(each))}


def describe_module(name):
    """Each public name, with its parameters if it is a function or a method."""
    module, result = importlib.import_module(name), {}
    defined = [
        key
        for key, value in vars(module).items()
        if key.startswith("MAX_") or getattr(value, "__module__", "") == name
    ]
    for key in getattr(module, "__all__", [key for key in defined if key[0] != "_"]):
        value = getattr(module, key)
        result[key] = parameters(value) if inspect.isroutine(value) else None
        for member in members(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            if member[0] != "_" or member in ("__len__", "__iter__", "__getitem__", "__add__"):
                is_method = inspect.isroutine(method) and callable(method)
                result[f"{key}.{member}"] = parameters(method) if is_method else None
    return dict(sorted(result.items()))


def documented(description, docs):
    """Without the members that no page shows, which are free to change."""
    return {
        name: value
        for name, value in description.items()
        if "." not in name or "__" in name or re.search(rf"[`., ]{name.split('.')[1]}[`(,]", docs)
    }


def describe_command(name):
    """Each flag's choices; None if it takes any value, and False if it takes none."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as printer:
        main([name, "--help"])
    return {
        flag: action.nargs != 0 and (list(action.choices) if action.choices else None)
        for action in printer.call_args.args[0]._actions
        for flag in action.option_strings
    }


def describe_compiled():
    """The C table's fields in order, the C declarations, and those for Cython."""

    def statements(text):
        return [" ".join(each.split()) for each in text.split(";") if each.strip()]

    header = re.sub(r"(?s)/\*.*?\*/", "", Path(ensdep.get_include(), "ensdep.h").read_text())
    pxd = re.sub(r"#.*", "", Path(ensdep.__file__).with_name("cython_api.pxd").read_text())
    return {
        "table": statements(re.search(r"(?s)struct ensdep_api \{(.*?)\}", header)[1]),
        "declarations": statements(
            ";".join(
                re.findall(r"typedef int [^;]*|ENSDEP_\w+ = \d+", header)
                + re.findall(r"(?s)cdef (?:int|void).*?nogil|\w+ = \d+", pxd)
            )
        ),
    }


def sample():
    parses = [ensdep.read(SAMPLE / f"parser_{name}.conllu") for name in "abc"]
    return parses, ensdep.read(SAMPLE / "gold.conllu")


def outcome(weights):
    result = ensdep.aggregate(sample()[0], weights, decoder="mst", confidence=True)
    return {"heads": result.heads.tolist(), "confidence": result.confidence.round(6).tolist()}


def results():
    """Objects that have no format of their own, but that a program may have pickled."""
    *parses, gold = (
        ensdep.read(io.BytesIO((SAMPLE / f"{name}.conllu").read_bytes())).take(slice(3))
        for name in ("parser_a", "parser_b", "parser_c", "gold")
    )
    return {
        "aligned": ensdep.align(parses),
        "scores": ensdep.evaluate(parses[2], gold, punctuation="upos", max_length=8),
        "selection": ensdep.select(parses, gold, 2),
        "analysis": ensdep.analyze(parses, gold),
        "ensemble": ensdep.fit(parses, gold),
    }


def further_results():
    """More such objects. Their methods may improve, so `uses` records what each one gave."""
    *parses, gold = (
        ensdep.read(io.BytesIO((SAMPLE / f"{name}.conllu").read_bytes())).take(slice(6))
        for name in ("parser_a", "parser_b", "parser_c", "gold")
    )
    return {
        "parses": parses,
        "combined": ensdep.combine(parses),
        "comparison": ensdep.compare(*parses[:2], gold),
        "learned": ensdep.fit(parses, gold, method="learned"),
        "review": ensdep.review(parses),
    }


def uses(results):
    return {
        "combined": [results["combined"].to_bytes(confidence=True).decode()],
        "comparison": [results["comparison"].p_value, *results["comparison"].interval],
        "learned": results["learned"].aggregate(results["parses"]).heads.tolist(),
        "review": [results["review"].corpus.to_bytes().decode()],
    }


def dump(content, path):
    """JSON with one entry on each line."""
    sections = (
        f' "{title}": {{\n'
        + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in section.items())
        + "\n }"
        for title, section in content.items()
    )
    path.write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "weights").mkdir(parents=True, exist_ok=True)
    docs = "".join(path.read_text("utf-8") for path in Path("docs").glob("*.md"))
    interface = {name: documented(describe_module(name), docs) for name in MODULES}
    interface |= {f"ensdep {name}": describe_command(name) for name in COMMANDS}
    dump(interface | {"compiled": describe_compiled()}, folder / "interface.json")
    outcomes = {}
    for scheme in SCHEMES:
        weights = ensdep.estimate_weights(*sample(), scheme=scheme)
        (folder / "weights" / f"{scheme}.pickle").write_bytes(pickle.dumps(weights, 4))
        outcomes[scheme] = outcome(weights)
    dump(outcomes, folder / "weights" / "outcomes.json")
    (folder / "results.pickle").write_bytes(pickle.dumps(results(), 4))
    further = further_results()
    (folder / "further.pickle").write_bytes(pickle.dumps((further, uses(further)), 4))
