"""How to call each decoder: ensdep's, and those of the peers that may be installed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from ... import dpst, eisner, kbest, marginals, mst

Scores = NDArray[np.float32]
Call = Callable[[], Any]

DECODERS: Final = {
    "eisner": "Eisner",
    "mst": "MST",
    "dpst": "DPST",
    "inside_outside": "Projective marginals",
    "matrix_tree": "Matrix-tree marginals",
    "kbest_eisner": "5 best projective trees",
    "kbest_mst": "5 best trees",
}
"""Each decoder's name on the command line, and its title."""


@dataclass(frozen=True)
class Contender:
    """One package's implementation of one of `DECODERS`.

    `bind` turns one matrix, or a batch if `batches` is set, into a call that is ready to time.
    """

    package: str
    decoder: str
    bind: Callable[[Scores], Call]
    batches: bool = False


def ours() -> list[Contender]:
    def contender(decoder: str, function: Any, *, batches: bool, **options: Any) -> Contender:
        return Contender("ensdep", decoder, lambda s: partial(function, s, **options), batches)

    return [
        contender("eisner", eisner, batches=True),
        contender("mst", mst, batches=True),
        contender("dpst", dpst, batches=True),
        contender("inside_outside", marginals, batches=True, projective=True),
        contender("matrix_tree", marginals, batches=True, projective=False),
        contender("kbest_eisner", kbest, batches=False, k=5, projective=True),
        contender("kbest_mst", kbest, batches=False, k=5, projective=False),
    ]


def _tensor(scores: Scores) -> Any:
    torch = import_module("torch")
    torch.set_num_threads(1)
    return torch.from_numpy(scores.reshape(-1, *scores.shape[-2:]))


def _supar() -> list[Contender]:
    structs = import_module("supar.structs")
    projective, any_tree = structs.DependencyCRF, structs.MatrixTree

    def contender(decoder: str, distribution: Any, read: Callable[[Any], Any]) -> Contender:
        def bind(scores: Scores) -> Call:
            tensor = _tensor(scores)
            return lambda: read(distribution(tensor))

        # ensdep's k-best takes one sentence, so a batch would have nothing to stand beside.
        return Contender("supar", decoder, bind, batches=decoder != "kbest_eisner")

    return [
        contender("eisner", projective, lambda crf: crf.argmax),
        contender("mst", any_tree, lambda crf: crf.argmax),
        contender("inside_outside", projective, lambda crf: crf.marginals),
        contender("matrix_tree", any_tree, lambda crf: crf.marginals),
        contender("kbest_eisner", projective, lambda crf: crf.topk(5)),
    ]


def _diaparser() -> list[Contender]:
    algorithms = import_module("diaparser.utils.alg")

    def bind(function: Any, scores: Scores) -> Call:
        tensor = _tensor(scores)
        mask = tensor.new_ones(tensor.shape[:2]).bool()
        mask[:, 0] = False
        return partial(function, tensor, mask)

    return [
        Contender("diaparser", name, partial(bind, getattr(algorithms, name)), batches=True)
        for name in ("eisner", "mst")
    ]


def _one_root(package: str, module: str) -> list[Contender]:
    decode = import_module(f"{package}.{module}").chuliu_edmonds_one_root
    return [Contender(package, "mst", lambda scores: partial(decode, scores))]


def _ufal() -> list[Contender]:
    decode = import_module("ufal.chu_liu_edmonds").chu_liu_edmonds
    return [Contender("ufal.chu_liu_edmonds", "mst", lambda s: partial(decode, s.astype(float)))]


def _ltp() -> list[Contender]:
    decode = import_module("ltp_extension").algorithms.eisner

    def bind(scores: Scores) -> Call:
        size = scores.shape[-1]
        return partial(decode, scores.ravel().tolist(), [size] * (scores.size // size**2), False)

    return [Contender("ltp-extension", "eisner", bind, batches=True)]


PEERS: Final[dict[str, Callable[[], list[Contender]]]] = {
    "supar": _supar,
    "stanza": partial(_one_root, "stanza", "models.common.chuliu_edmonds"),
    "hopsparser": partial(_one_root, "hopsparser", "mst"),
    "diaparser": _diaparser,
    "ufal.chu_liu_edmonds": _ufal,
    "ltp-extension": _ltp,
}
"""Each peer's package name, and the function that imports it."""


def load_peer(name: str) -> tuple[str, list[Contender]] | None:
    """The version and decoders of one of `PEERS`, or None if it is not installed."""
    try:
        version = metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
    return version, PEERS[name]()
