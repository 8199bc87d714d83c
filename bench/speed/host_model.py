"""Parse a treebank's test set with a real supar model, before and after the switch to ensdep.

    python -m bench.speed.host_model --treebank UD_Afrikaans-AfriBooms

The first run trains a small CRF parser on the CPU and caches it. The script prints the time of the
tree algorithms and of all parsing both ways, and then gives the model's scores to stanza's decoder.
It exits with 1 if a parse that is decoded straight from the scores differs.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import ensdep
from bench.papers.parsers.command import markdown
from bench.speed.host_stanza import stanza_decoders, stanza_predictions, stanza_totals, stanza_vocab
from ensdep import compat
from ensdep.cli.latency import cpu_name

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
STRUCTURES = ("DependencyCRF", "MatrixTree")


class Run(NamedTuple):
    parses: list[tuple[list[int], list[str]]]
    trees: float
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
    path = cache / f"supar-crf-{digest}.pt"
    if not path.exists():
        print(f"training {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            unfinished = str(Path(folder) / "model")
            options = MODEL | OPTIMIZER | {"build": True, "checkpoint": False, "train": train}
            options["proj"] = False  # It is trained on all trees, and decodes both kinds.
            parser = supar.CRFDependencyParser.build(unfinished, **options)
            # supar wants a test file to report on after each epoch; the real one stays unseen.
            with compat.enable("supar"):
                parser.train(train, dev, dev, epochs=epochs, punct=True, verbose=False, **SCHEDULE)
            os.replace(unfinished, path)
    return supar.Parser.load(str(path))


@contextmanager
def timing_trees() -> Iterator[list[float]]:
    """Collect the time of each marginal, best tree and tree check that supar's parser asks for."""
    spent: list[float] = []

    def timed(function: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        spent.append(time.perf_counter() - start)
        return result

    class Timed:
        def __init__(self, structure: type, *arguments: Any) -> None:
            self.ask = lambda name: getattr(structure(*arguments), name)

        def __getattr__(self, name: str) -> Any:
            return timed(self.ask, name)

    models, parsers = supar.models.dep, supar.parsers.dep
    structures = {name: partial(Timed, getattr(models, name)) for name in STRUCTURES}
    check = SimpleNamespace(istree=partial(timed, models.CoNLL.istree))
    with patch.multiple(models, CoNLL=check, **structures), patch.multiple(parsers, **structures):
        yield spent


def parse(parser: Any, test: str, **options: bool) -> Run:
    """Time the whole of `predict`, from reading the file on, and the tree algorithms within it."""
    torch.manual_seed(0)  # supar draws its length buckets at random.
    with timing_trees() as spent:
        start = time.perf_counter()
        dataset = parser.predict(test, tree=True, verbose=False, **options)
        total = time.perf_counter() - start
    return Run([(list(s.arcs), list(s.rels)) for s in dataset.sentences], sum(spent), total)


def compare_backends(parser: Any, test: str, rounds: int, **options: bool) -> list[Any]:
    """The row of one way to decode. It ends with the number of parses that are not supar's."""
    runs: dict[str, list[Run]] = {"supar": [], "ensdep": []}
    for _ in range(1 + rounds):  # The first round warms up.
        for backend, results in runs.items():
            with compat.enable("supar") if backend == "ensdep" else nullcontext():
                results.append(parse(parser, test, **options))
    row = ["projective" if options["proj"] else "any", "marginals" if options["mbr"] else "scores"]
    for _, *timed in runs.values():
        trees = statistics.median(run.trees for run in timed)
        total = statistics.median(run.total for run in timed)
        row.append(f"{1e3 * trees:,.0f} of {1e3 * total:,.0f}")
    before, after = (results[0].parses for results in runs.values())
    return [*row, sum(a != b for a, b in zip(before, after, strict=True))]


def stanza_batches(parser: Any, test: str) -> list[tuple[Any, ...]]:
    """The model's scores on the test set, as the arguments that stanza's decoder takes."""
    vocab, batches = stanza_vocab(parser.REL.vocab.itos), []

    def keep(arcs: torch.Tensor, labels: torch.Tensor, mask: torch.Tensor, *_: bool) -> Any:
        arcs = arcs.masked_fill(torch.eye(arcs.shape[-1], dtype=torch.bool), -torch.inf)
        preds = stanza_predictions(arcs.log_softmax(-1).numpy(), labels.log_softmax(-1).numpy())
        batches.append((vocab, len(mask), preds, (mask.sum(1) + 1).tolist(), True))
        return mask.long(), mask.long()

    with patch.object(parser.model, "decode", keep):
        parser.predict(test, mbr=False, verbose=False)
    return batches


def compare_stanza(parser: Any, test: str, rounds: int) -> list[list[Any]]:
    batches, rows, first = stanza_batches(parser, test), [], None
    decoders = stanza_decoders()
    del decoders["stanza"]  # With its own MST, one round takes longer than all else here.
    for backend, decode in decoders.items():
        times = []
        for _ in range(1 + rounds):
            start = time.perf_counter()
            parses = [decode(*batch) for batch in batches]
            times.append(time.perf_counter() - start)
        totals = np.concatenate(list(map(stanza_totals, batches, parses)))
        first = totals if first is None else first
        better, worse = (totals > first + 1e-4).sum(), (totals < first - 1e-4).sum()
        rows.append([backend, f"{1e3 * statistics.median(times[1:]):.1f}", better, worse])
    return rows


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ensdep" / "hosts"
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("--treebank", type=Path, required=True, help="folder of a UD treebank")
    cli.add_argument("--cache", type=Path, default=cache, help="folder of trained models")
    cli.add_argument("--epochs", type=int, default=8)
    cli.add_argument("--rounds", type=int, default=3, help="timed runs; the median is printed")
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
    rows = [
        compare_backends(parser, test, args.rounds, mbr=mbr, proj=proj)
        for mbr, proj in itertools.product((False, True), repeat=2)
    ]
    header = ["Trees", "Decoded from", "supar, ms", "With ensdep, ms", "Parses changed"]
    print(markdown(header, rows, n_left=2), end="")
    header = ["stanza's constrained decoding", "ms", "better trees", "worse trees"]
    print("", markdown(header, compare_stanza(parser, test, args.rounds)), sep="\n")
    return int(any(row[-1] for row in rows if row[1] == "scores"))


if __name__ == "__main__":
    sys.exit(main())
