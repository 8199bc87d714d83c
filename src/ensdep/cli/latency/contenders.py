"""How to call each decoder: ensdep's, and those of the peers that may be installed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any, Final

import numpy as np

from ... import decode_labelled, dpst, eisner, kbest, marginals, mst
from ..._decoders._algorithms import best_heads
from .scores import Batch

Call = Callable[[], Any]

N_LABELS: Final = 40
DECODERS: Final = {
    "eisner": "Eisner",
    "mst": "MST",
    "dpst": "DPST",
    "inside_outside": "Projective marginals",
    "matrix_tree": "Matrix-tree marginals",
    "kbest_eisner": "5 best projective trees",
    "kbest_mst": "5 best trees",
    "labelled": f"MST with {N_LABELS} labels",
}
"""Each decoder's name on the command line, and its title."""

_OURS: Final[dict[str, Callable[..., Any]]] = {
    "eisner": eisner,
    "mst": mst,
    "dpst": dpst,
    "inside_outside": partial(marginals, projective=True),
    "matrix_tree": partial(marginals, projective=False),
    "kbest_eisner": partial(kbest, k=5, projective=True),
    "kbest_mst": partial(kbest, k=5, projective=False),
}


@dataclass(frozen=True)
class Contender:
    """One package's implementation of one of `DECODERS`.

    `bind` turns one matrix, or a batch if `batches` is set, into a call that is ready to time.
    `read` turns the call's result into each sentence's heads or marginals, ROOT's place included.
    """

    package: str
    decoder: str
    bind: Callable[[Batch], Call]
    batches: bool = False
    read: Callable[[Any], Any] | None = None
    single_root: bool = True

    def count_agreeing(self, batch: Batch) -> int:
        """The sentences whose marginals are ensdep's, or whose trees score as ensdep's do."""
        assert self.read is not None
        answers, count = self.read(self.bind(batch)()), 0
        for matrix, answer in zip(batch.matrices(), answers, strict=True):
            own, size = _OURS[self.decoder](matrix, single_root=self.single_root), len(matrix)
            own = own[0] if isinstance(own, tuple) else own
            if own.dtype.kind == "f":
                count += np.allclose(np.asarray(answer)[1:size, :size], own[1:], atol=1e-3)
                continue
            trees = np.array(np.atleast_2d(answer)[: len(np.atleast_2d(own)), 1:size], np.int64)
            if ((trees >= 0) & (trees < size)).all():
                arcs = [matrix[np.arange(1, size), heads] for heads in (trees, own[..., 1:])]
                theirs, best = (each.sum(-1, np.float64) for each in arcs)
                count += np.allclose(theirs, best, rtol=1e-6, atol=1e-4)
        return count


def _call(function: Callable[..., Any], batch: Batch) -> Call:
    if batch.lengths is None:
        return partial(function, batch.scores)
    return partial(function, batch.scores, batch.lengths)


def _on_tensors(function: Any, with_mask: bool, batch: Batch) -> Call:
    scores = _tensors(batch)[0].reshape(batch.scores.shape)
    if with_mask:
        return partial(function, scores, _mask(batch).reshape(batch.scores.shape[:-1]))
    return partial(function, scores, None if batch.lengths is None else _tensors(batch)[1])


def _labelled(batch: Batch) -> Call:
    """One subject and one object for each head, with label scores that seldom conflict."""
    labels = np.random.default_rng(0).random((*batch.scores.shape, N_LABELS), np.float32)
    options: Any = {"projective": False, "unique": [[0, 1], [2]], "arc_scores": batch.scores}
    return partial(decode_labelled, labels, batch.lengths, **options)


def ours() -> list[Contender]:
    """ensdep on arrays comes first. The floor is a pass that only finds each word's best head."""
    contenders = [
        Contender("ensdep", name, partial(_call, function), not name.startswith("kbest"))
        for name, function in _OURS.items()
    ]
    contenders.append(Contender("ensdep", "labelled", _labelled, True))
    kinds = {"ensdep, tensor": False, "ensdep, tensor and mask": True} if find_spec("torch") else {}
    for name in "eisner", "mst":
        contenders.append(Contender("floor", name, partial(_call, best_heads), True))
        for package, with_mask in kinds.items():
            bind = partial(_on_tensors, _OURS[name], with_mask)
            contenders.append(Contender(package, name, bind, True))
    return contenders


def _tensors(batch: Batch) -> tuple[Any, Any]:
    """A copy of the scores with a batch axis, since some peers write to theirs; and the lengths."""
    torch = import_module("torch")
    torch.set_num_threads(1)
    scores = torch.tensor(batch.scores.reshape(-1, *batch.scores.shape[-2:]))
    return scores, torch.tensor(batch.sizes()) - 1


def _mask(batch: Batch) -> Any:
    positions = np.arange(batch.scores.shape[-1])
    mask = (positions > 0) & (positions < np.array(batch.sizes())[:, None])
    return import_module("torch").from_numpy(mask)


def _arrays(result: Any) -> Any:
    return result.detach().numpy()


def _supar() -> list[Contender]:
    structs = import_module("supar.structs")
    projective, any_tree = structs.DependencyCRF, structs.MatrixTree

    def contender(decoder: str, distribution: Any, ask: Callable[[Any], Any]) -> Contender:
        def bind(batch: Batch) -> Call:
            scores, lengths = _tensors(batch)
            return lambda: ask(distribution(scores, lengths))

        # ensdep's k-best takes one sentence, so a batch would have nothing to stand beside.
        return Contender("supar", decoder, bind, decoder != "kbest_eisner", _arrays)

    return [
        contender("eisner", projective, lambda crf: crf.argmax),
        contender("mst", any_tree, lambda crf: crf.argmax),
        contender("inside_outside", projective, lambda crf: crf.marginals),
        contender("matrix_tree", any_tree, lambda crf: crf.marginals),
        contender("kbest_eisner", projective, lambda crf: crf.topk(5).mT),
    ]


def _diaparser() -> list[Contender]:
    algorithms = import_module("diaparser.utils.alg")

    def bind(name: str, batch: Batch) -> Call:
        return partial(getattr(algorithms, name), _tensors(batch)[0], _mask(batch))

    return [
        Contender("diaparser", name, partial(bind, name), True, _arrays)
        for name in ("eisner", "mst")
    ]


def _one_root(package: str, module: str) -> list[Contender]:
    decode = import_module(f"{package}.{module}").chuliu_edmonds_one_root

    def bind(batch: Batch) -> Call:
        return partial(decode, batch.scores.copy())

    return [Contender(package, "mst", bind, read=lambda heads: [heads])]


def _ufal() -> list[Contender]:
    name = "ufal.chu_liu_edmonds"
    decode = import_module(name).chu_liu_edmonds

    def bind(batch: Batch) -> Call:
        return partial(decode, batch.scores.astype(float))

    return [Contender(name, "mst", bind, read=lambda result: result[:1], single_root=False)]


def _spacy() -> list[Contender]:
    decode = import_module("spacy_experimental.biaffine_parser.mst").chu_liu_edmonds

    def bind(batch: Batch) -> Call:  # It reads [head, dependent], and refuses -inf.
        return partial(decode, np.maximum(batch.scores.T, -1e9).astype(np.float32, order="C"), 0)

    def read(heads: list[int]) -> Any:
        return [[0, *heads[1:]]]

    return [Contender("spacy-experimental", "mst", bind, read=read, single_root=False)]


def _ltp() -> list[Contender]:
    decode = import_module("ltp_extension").algorithms.eisner

    def bind(batch: Batch) -> Call:
        return partial(decode, batch.scores.ravel().tolist(), batch.sizes(), False)

    return [Contender("ltp-extension", "eisner", bind, True, list)]


PEERS: Final[dict[str, Callable[[], list[Contender]]]] = {
    "supar": _supar,
    "stanza": partial(_one_root, "stanza", "models.common.chuliu_edmonds"),
    "hopsparser": partial(_one_root, "hopsparser", "mst"),
    "diaparser": _diaparser,
    "ufal.chu_liu_edmonds": _ufal,
    "spacy-experimental": _spacy,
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
