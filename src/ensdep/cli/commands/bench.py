"""Measure each decoder's latency on this machine, beside the peers that are installed.

Every call is timed by itself, on one thread and random float32 scores. Times are per sentence.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any

from ...errors import InputError
from ...jobs import progress
from ...limits import MAX_WORDS
from .. import latency, options
from ..output import Figure, Table, note, print_json, print_table, print_tables
from ..plotting import load_plot

_MAX_SCORES = 1 << 27
_MAX_BATCH = 1 << 16
_MAX_SECONDS = 3600

Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--decoders",
        nargs="+",
        choices=latency.DECODERS,
        default=list(latency.DECODERS),
        metavar="D",
        help=f"of {', '.join(latency.DECODERS)} (default: all)",
    )
    parser.add_argument(
        "--lengths",
        nargs="+",
        type=int,
        default=[10, 20, 40, 80],
        metavar="N",
        help="words per sentence (default: 10 20 40 80)",
    )
    parser.add_argument(
        "--batch", type=int, default=32, metavar="B", help="sentences per batch (default: 32)"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=0.1,
        metavar="S",
        help="time for each row; a slow one gets five times as much (default: 0.1)",
    )
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=latency.PEERS,
        metavar="PEER",
        help=f"of {', '.join(latency.PEERS)}; alone, none (default: all that are installed)",
    )
    parser.add_argument("--plot", metavar="FILE", help="also draw a .png, .svg or .pdf file")
    options.add_report(parser, json="times in seconds")


def run(args: argparse.Namespace) -> None:
    args.lengths, args.decoders = sorted(set(args.lengths)), list(dict.fromkeys(args.decoders))
    _check(args)
    plot = None if args.plot is None else load_plot(args.plot)
    machine = latency.describe_machine()
    # What peers print or warn of must not end up in the report.
    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        versions, peers = _load_peers(args.peers)
        with progress("timing", len(args.decoders) * len(args.lengths), "lengths") as advance:
            rows = _measure([*latency.ours(), *peers], args, advance)
    if args.json:
        print_json({"machine": machine, "peers": versions, "batch": args.batch, "results": rows})
    elif args.csv:
        print_tables([_flat_table(rows)], csv=True)
    else:
        _print(rows, machine, versions, args.batch)
    if plot:
        _draw(plot, rows, machine, args)


def _check(args: argparse.Namespace) -> None:
    if not 1 <= args.lengths[0] <= args.lengths[-1] <= MAX_WORDS:
        raise InputError(f"--lengths: expected 1 to {MAX_WORDS} words")
    if not 1 <= args.batch <= _MAX_BATCH:
        raise InputError(f"--batch: expected 1 to {_MAX_BATCH} sentences")
    if args.batch * (args.lengths[-1] + 1) ** 2 > _MAX_SCORES:
        raise InputError(
            f"{args.batch} sentences of {args.lengths[-1]} words hold more than {_MAX_SCORES:,} "
            "scores: lower --batch"
        )
    if not 0 < args.seconds <= _MAX_SECONDS:
        raise InputError(f"--seconds: expected more than 0 and at most {_MAX_SECONDS}")


def _load_peers(named: list[str] | None) -> tuple[dict[str, str], list[latency.Contender]]:
    """Import the peers. One that fails is an error if the user named it, and else a note."""
    versions, contenders, missing = {}, [], []
    for name in dict.fromkeys(latency.PEERS if named is None else named):
        try:
            peer = latency.load_peer(name)
        except Exception as error:
            fault = f"{name} is installed but fails to import: {type(error).__name__}: {error}"
            if named:
                raise InputError(fault) from error
            note(f"ensdep: warning: {fault}")
            continue
        if peer is None:
            missing.append(name)
        else:
            versions[name] = peer[0]
            contenders += peer[1]
    if missing:
        advice = f"not installed: {', '.join(missing)}. To time one, run `pip install {missing[0]}`"
        if named:
            raise InputError(advice)
        note(f"ensdep: {advice}")
    return versions, contenders


def _measure(
    contenders: list[latency.Contender], args: argparse.Namespace, advance: Callable[[int], object]
) -> list[Row]:
    rows = []
    for decoder in args.decoders:
        for n_words in args.lengths:
            scores = latency.random_batches(args.batch, n_words)
            for mode in ("single", "batch"):
                batch = mode == "batch"
                rivals = [
                    c for c in contenders if c.decoder == decoder and (c.batches or not batch)
                ]
                for contender in rivals:
                    ours = contender.package == "ensdep"
                    try:
                        timing = latency.measure(
                            contender, scores, batch=batch, seconds=args.seconds
                        )
                    except Exception as error:
                        if ours:
                            raise
                        note(
                            f"ensdep: warning: {contender.package} failed on {decoder} with "
                            f"{n_words} words ({mode}): {type(error).__name__}: {error}"
                        )
                        continue
                    if ours:  # ensdep comes first.
                        reference = timing.median
                    place = {"decoder": decoder, "words": n_words, "mode": mode}
                    ratio = timing.median / reference
                    rows.append(
                        {**place, "package": contender.package, **vars(timing), "ratio": ratio}
                    )
            advance(1)
    return rows


def _flat_table(rows: list[Row]) -> Table:
    """One row per measurement, with times in microseconds."""
    places = "decoder", "words", "mode", "package", "calls"
    return Table(
        [*places, "median (us)", "p99 (us)", "ratio"],
        [
            [
                *(row[key] for key in places),
                *(
                    Figure(f"{x:.3f}")
                    for x in (1e6 * row["median"], 1e6 * row["p99"], row["ratio"])
                ),
            ]
            for row in rows
        ],
    )


def _figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _cells(row: Row | None) -> list[str]:
    if row is None:
        return ["-", "- ", "-"]
    mark = "*" if row["calls"] < latency.ENOUGH_CALLS else " "
    ratio = "" if row["package"] == "ensdep" else f"{_figure(row['ratio'])}x"
    return [_figure(1e6 * row["median"]), _figure(1e6 * row["p99"]) + mark, ratio]


def _print(rows: list[Row], machine: dict[str, str], versions: dict[str, str], batch: int) -> None:
    print("{cpu}, instruction set {simd}, {system}, Python {python}".format(**machine))
    print(", ".join(map(" ".join, {"ensdep": machine["ensdep"], **versions}.items())))
    print(
        f"Microseconds per sentence: median and 99th percentile, singly and in batches of {batch}."
    )
    tables: dict[str, dict[tuple[str, int], dict[str, Row]]] = {}
    for row in rows:
        line = tables.setdefault(row["decoder"], {}).setdefault((row["package"], row["words"]), {})
        line[row["mode"]] = row
    for decoder, lines in tables.items():
        print()
        print_table(
            [
                latency.DECODERS[decoder],
                "words",
                "single",
                "p99 ",
                "ratio",
                "batch",
                "p99 ",
                "ratio",
            ],
            [
                [*key, *_cells(line.get("single")), *_cells(line.get("batch"))]
                for key, line in lines.items()
            ],
        )
    if any(row["calls"] < latency.ENOUGH_CALLS for row in rows):
        print(f"\n* The slowest of fewer than {latency.ENOUGH_CALLS} calls; --seconds gives more.")


def _draw(
    plot: ModuleType, rows: list[Row], machine: dict[str, str], args: argparse.Namespace
) -> None:
    panels: dict[str, dict[str, list[list[float]]]] = {}
    for row in rows:
        title = latency.DECODERS[row["decoder"]] + (", batch" if row["mode"] == "batch" else "")
        gaps = [[float("nan")] * len(args.lengths) for _ in range(2)]
        median, p99 = panels.setdefault(title, {}).setdefault(row["package"], gaps)
        index = args.lengths.index(row["words"])
        median[index], p99[index] = row["median"], row["p99"]
    title = "Median and 99th percentile: {cpu}, {simd}".format(**machine)
    plot.save(plot.latency(args.lengths, panels, title=title), args.plot)
