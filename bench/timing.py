"""Time real parsers beside the aggregation of their trees (Shayegh et al. 2025, Table 3).

    python -m bench.timing --treebank UD_Afrikaans-AfriBooms

Prints Markdown. The first run trains the parsers, which takes about 25 minutes.
"""

from __future__ import annotations

import os
import statistics
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import TypeVar

import numpy as np

import ensdep
from bench.papers.parsers import PARSERS, command
from ensdep.cli.latency import cpu_name
from ensdep.cli.output import percent

DECODERS = ("auto", "eisner", "mst", "dpst", "attardi", "word")

# Milliseconds per sentence in the paper's Table 3: the WSJ test set on an i9-9940X at 3.3 GHz.
QUOTED_PARSERS = {
    "CRFAE": 14.9,
    "NDMV": 22.3,
    "NE-DMV": 22.3,
    "L-NDMV": 56.4,
    "Sib-NDMV": 114.2,
    "Sib&L-NDMV": 174.5,
}
QUOTED_AGGREGATION = 19.6

_SECONDS = 1.0  # A task is repeated until it has had this long.

In = TypeVar("In")
Out = TypeVar("Out")


def measure(task: Callable[[In], Out], make_input: Callable[[], In]) -> tuple[float, Out]:
    """The median seconds that `task` takes on a new input, and its result."""
    times: list[float] = []
    deadline = perf_counter() + _SECONDS
    while True:
        given = make_input()
        start = perf_counter()
        result = task(given)
        end = perf_counter()
        times.append(end - start)
        if end > deadline:
            return statistics.median(times), result


def copies(parses: Sequence[ensdep.Corpus]) -> list[ensdep.Corpus]:
    """The same parses, without the checks that a corpus remembers from an earlier call."""
    return [parse.with_parse(parse.heads, parse.labels) for parse in parses]


def vote_each(sentences: Sequence[np.ndarray], decoder: str) -> list[np.ndarray]:
    return [ensdep.vote(heads, decoder=decoder) for heads in sentences]


def share(aggregation: float, parsing: float) -> str:
    """Aggregation's part of the time for parsing and aggregation together."""
    return f"{100 * aggregation / (aggregation + parsing):.2g}%"


def pin() -> str:
    """Keep this process on one core, where the system allows, and describe that core."""
    if not hasattr(os, "sched_setaffinity"):
        return f"one thread (not pinned) of {cpu_name()}"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return f"one pinned core of {cpu_name()}"


def quoted_table() -> str:
    parsing = sum(QUOTED_PARSERS.values())
    return command.markdown(
        ["", *QUOTED_PARSERS, "all six", "aggregation", "share"],
        [
            [
                "ms per sentence",
                *QUOTED_PARSERS.values(),
                f"{parsing:.1f}",
                QUOTED_AGGREGATION,
                share(QUOTED_AGGREGATION, parsing),
            ]
        ],
    )


def main() -> None:
    args = command.options(__doc__).parse_args()
    pool = command.open_pool(args.treebank, args.cache)
    pool.check()
    core = pin()
    gold = pool.treebank.splits["test"]

    def ms(seconds: float) -> str:
        return np.format_float_positional(1000 * seconds / len(gold), 3, fractional=False, trim="-")

    def scores(parse: ensdep.Corpus) -> list[str]:
        result = ensdep.evaluate(parse, gold)
        return [percent(result.uas), percent(result.las)]

    parses, parser_rows, parsing = [], [], 0.0
    for name in PARSERS:
        parser = pool.parser(name)
        parser(gold.take(slice(10)))  # Warm up.
        seconds, parse = measure(parser, lambda: gold)
        parses.append(parse)
        parser_rows.append([name, ms(seconds), scores(parse)[1]])
        parsing += seconds

    # Word-by-word voting is timed although it does not always give trees.
    warnings.simplefilter("ignore", ensdep.InputWarning)
    sentences = [np.stack(columns) for columns in zip(*parses, strict=True)]
    decoder_rows, ensemble_rows = [], []
    for join in ensdep.aggregate, ensdep.combine:
        seconds, parse = measure(join, lambda: copies(parses))
        ensemble_rows.append([f"`{join.__name__}` of all eight", ms(seconds), scores(parse)[1]])
    for decoder in DECODERS:
        whole, parse = measure(partial(ensdep.aggregate, decoder=decoder), lambda: copies(parses))
        each, _ = measure(partial(vote_each, decoder=decoder), lambda: sentences)
        times = [ms(whole), share(whole, parsing), ms(each), share(each, parsing)]
        decoder_rows.append([decoder, *times, *scores(parse)])

    print(
        f"{pool.treebank.name}, test set: {len(gold):,} sentences, {gold.lengths.mean():.1f} words "
        f"on average; {core} ({ensdep.simd()}). Milliseconds per sentence, from tagged words in "
        "memory to labelled trees.\n",
        command.markdown(["Step", "ms", "LAS"], [*parser_rows, *ensemble_rows]),
        "Aggregation of all eight, unweighted. `aggregate` takes the whole set and votes heads and "
        "labels; `vote` is called once per sentence and votes heads. A share is of parsing and "
        "aggregation together.\n",
        command.markdown(
            ["decoder", "`aggregate` ms", "share", "`vote` ms", "share", "UAS", "LAS"], decoder_rows
        ),
        "Quoted from the paper, not rerun: other parsers, the WSJ test set and another CPU "
        "(Intel Core i9-9940X, 3.3 GHz).\n",
        quoted_table(),
        sep="\n",
        end="",
    )


if __name__ == "__main__":
    command.run(main)
