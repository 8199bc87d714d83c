"""Measure each decoder's latency on this machine, beside the peers that are installed.

Every call is timed by itself, on one thread. Times are per sentence.
"""

import argparse
import math
import sys
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import product
from types import ModuleType
from typing import Any

from ...errors import InputError
from ...jobs import progress
from ...limits import MAX_WORDS
from .. import latency, options
from ..output import Figure, Table, note, percent, print_json, print_table, print_tables, printable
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
        "--scores",
        metavar="SCORES",
        help="your parser's scores, as an .npz file with the arrays scores and lengths "
        "(default: made up, and as peaked as a trained parser's)",
    )
    parser.add_argument(
        "--random", action="store_true", help="the hard case: scores that favour no tree"
    )
    parser.add_argument(
        "--cold", action="store_true", help="empty the caches between calls, as a network does"
    )
    parser.add_argument(
        "--lengths",
        nargs="+",
        type=int,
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
    parser.add_argument("--plot", metavar="PICTURE", help="also draw a .png, .svg or .pdf file")
    options.add_report(parser, json="times in seconds")


def run(args: argparse.Namespace) -> None:
    if args.scores is not None and (args.lengths or args.random):
        raise InputError("--lengths and --random make scores up, so they do not go with --scores")
    args.lengths = sorted(set(args.lengths or (10, 20, 40, 80)))
    args.decoders = list(dict.fromkeys(args.decoders))
    _check(args)
    given = None if args.scores is None else latency.read_scores(args.scores)
    if given:
        args.lengths = [round(sum(map(len, given)) / len(given) - 1, 1)]
    source = args.scores or ("random" if args.random else "peaked")
    plot = None if args.plot is None else load_plot(args.plot)
    machine = latency.describe_machine()
    # What peers print or warn of must not end up in the report.
    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        versions, peers = _load_peers(args.peers)
        with progress("timing", len(args.decoders) * len(args.lengths), "lengths") as advance:
            contenders = [*latency.ours(), *peers]
            rows: list[Row] = []
            for decoder, words in product(args.decoders, args.lengths):
                matrices = given or latency.made_up(words, args.batch, peaked=not args.random)
                rivals = [each for each in contenders if each.decoder == decoder]
                rows += _measure(rivals, matrices, {"decoder": decoder, "words": words}, args)
                advance(1)
    if args.json:
        setting = {"batch": args.batch, "scores": source, "cold": args.cold}
        print_json({"machine": machine, "peers": versions, **setting, "results": rows})
    elif args.csv:
        print_tables([_flat_table(rows)], csv=True)
    else:
        print("{cpu}, instruction set {simd}, {system}, Python {python}".format(**machine))
        print(", ".join(map(" ".join, {"ensdep": machine["ensdep"], **versions}.items())))
        print(f"Scores: {printable(source)}. Caches: {'cold' if args.cold else 'warm'}.")
        _print(rows, args.batch)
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
    rivals: list[latency.Contender],
    matrices: latency.Matrices,
    place: Row,
    args: argparse.Namespace,
) -> Iterator[Row]:
    """The rows of one decoder and length. ensdep is the first of the `rivals`."""
    between, where = latency.other_work() if args.cold else None, "{decoder} with {words} words"
    for mode, size in ("single", None), ("batch", args.batch):
        batches, here = latency.batches_of(matrices, size), f"{where.format(**place)} ({mode})"
        n_scores = sum(batch.scores.size for batch in batches)
        if place["decoder"] == "labelled" and n_scores * latency.N_LABELS > _MAX_SCORES:
            note(f"ensdep: warning: left out {here}, which needs over {_MAX_SCORES:,} scores")
            continue
        for contender in rivals:
            if size and not contender.batches:
                continue
            try:
                timing = latency.measure(contender, batches, args.seconds, between)
            except Exception as error:
                if contender is rivals[0]:
                    raise
                fault = f"{type(error).__name__}: {error}"
                note(f"ensdep: warning: {contender.package} failed on {here}: {fault}")
                continue
            if contender is rivals[0]:
                reference = timing.median
            row = {**place, "mode": mode, "package": contender.package, **vars(timing)}
            yield {**row, "ratio": timing.median / reference}


def _flat_table(rows: list[Row]) -> Table:
    """One row per measurement, with times in microseconds."""
    places = "decoder", "words", "mode", "package", "calls"
    return Table(
        [*places, "median (us)", "p99 (us)", "ratio", "mean (us)", "agreement"],
        [
            [
                *(row[key] for key in places),
                *(
                    Figure(f"{x:.3f}")
                    for x in (
                        1e6 * row["median"],
                        1e6 * row["p99"],
                        row["ratio"],
                        1e6 * row["mean"],
                    )
                ),
                percent(row["agreement"]),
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


def _agreement(line: dict[str, Row]) -> str:
    shares = [row["agreement"] for row in line.values() if row["agreement"] is not None]
    return f"{math.floor(1000 * min(shares)) / 10:g}%" if shares else ""


def _print(rows: list[Row], batch: int) -> None:
    print(
        f"Microseconds per sentence: median and 99th percentile, singly and in batches of {batch}."
    )
    tables: dict[str, dict[tuple[str, int], dict[str, Row]]] = {}
    for row in rows:
        line = tables.setdefault(row["decoder"], {}).setdefault((row["package"], row["words"]), {})
        line[row["mode"]] = row
    for decoder, lines in tables.items():
        header = [latency.DECODERS[decoder], "words", "single", "p99 ", "ratio"]
        body = [
            [*key, *_cells(line.get("single")), *_cells(line.get("batch")), _agreement(line)]
            for key, line in lines.items()
        ]
        print()
        print_table([*header, "batch", "p99 ", "ratio", "agree"], body)
    if any(row["agreement"] is not None for row in rows):
        print(
            "\nagree: the share of a peer's trees that score as ensdep's do, or of its marginals."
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
