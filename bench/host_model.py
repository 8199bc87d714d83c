"""Parse a treebank's test set with a real supar model, before and after the switch to ensdep.

    python bench/host_model.py --treebank UD_Afrikaans-AfriBooms

The first run trains a small biaffine parser on the CPU and caches it. The script prints decoding
and total time both ways, and exits with 1 if any tree or label differs.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import statistics
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import ensdep
from ensdep import compat
from ensdep._latency import cpu_name

try:
    import supar
    import torch
except ModuleNotFoundError as error:
    sys.exit(f"{error.name} is missing: run `pip install -r tests/hosts/requirements.txt`")

MODEL = {
    "encoder": "lstm",
    "feat": ["tag"],
    "embed": None,
    "n_pretrained": 0,
    "n_embed": 64,
    "n_feat_embed": 64,
    "n_lstm_hidden": 128,
    "n_lstm_layers": 2,
    "n_arc_mlp": 128,
    "n_rel_mlp": 48,
}
OPTIMIZER = {"lr": 4e-3, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0}
SCHEDULE = {"decay": 0.75, "decay_steps": 5000, "batch_size": 500, "buckets": 16}


class Run(NamedTuple):
    parses: list[tuple[list[int], list[str]]]
    decoding: float
    total: float


def find_split(treebank: Path, name: str) -> str:
    found = sorted(treebank.glob(f"*-{name}.conllu"))
    if not found:
        sys.exit(
            f"{treebank} has no *-{name}.conllu: name the folder of a treebank from "
            "https://universaldependencies.org"
        )
    return str(found[0])


def load_parser(treebank: Path, cache: Path, epochs: int) -> Any:
    """The model for this treebank and recipe, trained first if the cache lacks it."""
    train, dev = find_split(treebank, "train"), find_split(treebank, "dev")
    recipe = repr((MODEL, OPTIMIZER, SCHEDULE, epochs, supar.__version__)).encode()
    digest = hashlib.sha256(Path(train).read_bytes() + recipe).hexdigest()[:12]
    path = cache / f"supar-{digest}.pt"
    if not path.exists():
        print(f"training {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            unfinished = str(Path(folder) / "model")
            options = MODEL | OPTIMIZER | {"build": True, "checkpoint": False, "train": train}
            parser = supar.BiaffineDependencyParser.build(unfinished, **options)
            # supar wants a test file to report on after each epoch; the real one stays unseen.
            parser.train(train, dev, dev, epochs=epochs, punct=True, verbose=False, **SCHEDULE)
            os.replace(unfinished, path)
    return supar.Parser.load(str(path))


def parse(parser: Any, test: str, *, projective: bool) -> Run:
    """Time the whole of `predict`, from reading the file on, and `decode` within it."""
    decode, spent = parser.model.decode, []

    def timed_decode(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = decode(*arguments)
        spent.append(time.perf_counter() - start)
        return result

    parser.model.decode = timed_decode
    torch.manual_seed(0)  # supar draws its length buckets at random.
    try:
        start = time.perf_counter()
        dataset = parser.predict(test, tree=True, proj=projective, verbose=False)
        total = time.perf_counter() - start
    finally:
        del parser.model.decode
    return Run([(list(s.arcs), list(s.rels)) for s in dataset.sentences], sum(spent), total)


def report(parser: Any, test: str, rounds: int, *, projective: bool) -> int:
    """Print the two rows of one decoder, and return the number of sentences that differ."""
    runs: dict[str, list[Run]] = {"supar": [], "ensdep": []}
    for _ in range(1 + rounds):  # The first round warms up.
        for backend, results in runs.items():
            with compat.enable("supar") if backend == "ensdep" else nullcontext():
                results.append(parse(parser, test, projective=projective))
    gold, before = ensdep.read(test), runs["supar"][0].parses
    for backend, results in runs.items():
        parses = results[0].parses
        uas = ensdep.evaluate(ensdep.Corpus.from_heads([heads for heads, _ in parses]), gold).uas
        same = sum(a == b for a, b in zip(before, parses, strict=True))
        print(
            f"{'Eisner' if projective else 'MST':8}{backend:8}"
            f"{1e3 * statistics.median(run.decoding for run in results[1:]):13.1f}"
            f"{1e3 * statistics.median(run.total for run in results[1:]):10.1f}"
            f"{100 * uas:8.2f}{f'{same}/{len(parses)}':>13}"
        )
    return len(parses) - same


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ensdep" / "hosts"
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("--treebank", type=Path, required=True, help="folder of a UD treebank")
    cli.add_argument("--cache", type=Path, default=cache, help="folder of trained models")
    cli.add_argument("--epochs", type=int, default=12)
    cli.add_argument("--rounds", type=int, default=5, help="timed runs; the median is printed")
    args = cli.parse_args()
    if min(args.epochs, args.rounds) < 1:
        cli.error("--epochs and --rounds must be at least 1")

    # supar pickles whole objects, which torch 2.6 and later load only on request. The only files
    # loaded are the ones this script wrote.
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    warnings.filterwarnings("ignore", module="supar")  # It uses torch calls that are deprecated.
    torch.set_num_threads(1)
    test = find_split(args.treebank, "test")
    parser = load_parser(args.treebank, args.cache, args.epochs)
    print(f"supar {supar.__version__}, torch {torch.__version__}, {Path(test).name}")
    print(f"{cpu_name()}, {ensdep.simd()}, one thread, median of {args.rounds}\n")
    print(
        f"{'trees':8}{'backend':8}{'decoding ms':>13}{'total ms':>10}{'UAS':>8}{'same parse':>13}"
    )
    differing = [report(parser, test, args.rounds, projective=p) for p in (False, True)]
    return int(any(differing))


if __name__ == "__main__":
    sys.exit(main())
