"""Run every benchmark behind docs/performance.md and docs/hosts.md, and print their tables.

    python -m bench.speed [--write]

With --write, each table replaces the one under its heading in docs/. The first run trains parsers.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bench.speed import conftest
from ensdep.cli.latency import describe_machine

HERE = Path(__file__).parent
MODULES = "real_scores random_scores inputs hosts grammars combine aggregate selection files"
TABLE = r"(?:^\|.*\n)+"


def script_table(module, *arguments):
    """The first table that a script prints."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    print(f"\n## {module}\n\n{output}", flush=True)
    return re.search(TABLE, output, re.MULTILINE)[0]


def write(section, table):
    pattern = re.compile(rf"(^## {re.escape(section)}\n(?:[^|#\n].*\n|\n)*?){TABLE}", re.MULTILINE)
    for page in (HERE.parents[1] / "docs").glob("*.md"):
        text, count = pattern.subn(lambda match: match[1] + table, page.read_text("utf-8"))
        if count and page.stem in ("performance", "hosts"):
            page.write_text(text, "utf-8")


def main():
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("--write", action="store_true")
    args = cli.parse_args()
    if "ENSDEP_DATA" not in os.environ:
        cli.error("set ENSDEP_DATA to the folder of real data")
    print(describe_machine())
    files = [str(HERE / f"test_{name}.py") for name in MODULES.split()]
    status = pytest.main(["-q", "-W", "default", "--disable-warnings", "--tb=short", *files])
    tables = conftest.tables()
    treebank = Path(os.environ["ENSDEP_DATA"], "treebanks", "Afrikaans-AfriBooms")
    for section, module in [
        ("Beside the parsers", "bench.timing"),
        ("A real model, before and after", "bench.speed.host_model"),
    ]:
        try:
            tables[section] = script_table(module, "--treebank", treebank)
        except subprocess.CalledProcessError:  # It has said why.
            status = 1
    for section, table in tables.items() if args.write else ():
        write(section, table)
    return status


if __name__ == "__main__":
    sys.exit(main())
