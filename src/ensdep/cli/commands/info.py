"""Show the version and the instruction set in use."""

import argparse
import platform

import numpy as np

from ..._decoders._core import simd, simd_available
from ..._version import __version__
from ..output import Table, print_json, print_tables
from ..parser import add_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_report(parser)


def run(args: argparse.Namespace) -> None:
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    if args.json:
        print_json(
            {"version": __version__, "simd": simd(), "simd_available": simd_available(), **versions}
        )
    else:
        rows = [("instruction set", simd()), ("available", " ".join(simd_available()))]
        table = Table(["ensdep", __version__], [*rows, *versions.items()], n_left=2)
        print_tables([table], csv=args.csv)
