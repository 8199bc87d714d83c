"""How ``ensdep aggregate`` counts votes: the options that choose a method, and the method."""

import argparse
import re
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus import Aligned, Corpus, align, short_names
from ..ensemble.aggregation import resolve_weights
from ..ensemble.checks import DECODERS, TIES, VOTES, check_weights
from ..ensemble.fitting import Ensemble
from ..ensemble.fitting.order import misplaced_name
from ..ensemble.probabilities import ArcProbabilities
from ..ensemble.soft import aggregate_soft
from ..ensemble.voting import aggregate_aligned, check_options
from ..ensemble.weights import GOLD_FREE, SCHEMES, SUPERVISED, Weights, estimate
from ..errors import InputError, InputWarning
from . import options

_SET_BY_MODEL = ("weights", "decoder", "votes", "ties", "validation", "validation_gold")
_NOT_FOR_PROBABILITIES = ("votes", "ties", "model", "validation", "validation_gold")


def add_method(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("voting")
    group.add_argument(
        "--decoder",
        choices=DECODERS,
        help="default: auto, which is eisner where every parse is projective and mst elsewhere",
    )
    group.add_argument(
        "--votes", choices=VOTES, help="on heads (the default) or on (head, label) pairs"
    )
    group.add_argument(
        "--ties",
        choices=TIES,
        help="leftmost (the default) ignores the files' order; parser prefers earlier files",
    )
    group.add_argument(
        "--weights",
        metavar="W",
        help=f"one number a file, as in 2,1,1; or a scheme: {', '.join(GOLD_FREE)}; or, with "
        f"--validation: {', '.join(SUPERVISED)}",
    )
    group.add_argument(
        "--validation",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="the same parsers' outputs on a validation set, in the same order",
    )
    group.add_argument("--validation-gold", metavar="GOLD", help="that set's correct parses")
    group.add_argument("--model", help="an ensemble saved by `ensdep fit`, which sets all these")
    group.add_argument(
        "--no-order-check",
        action="store_true",
        help="take the files for the model's parsers, in order, whatever their names",
    )


@dataclass
class Method:
    """A way of voting, to apply to each run of sentences in turn."""

    base: int | str
    weights: list[float] | Weights | str | None
    decoder: str
    votes: str
    ties: str
    confidence: bool
    threads: int

    @property
    def needs_whole_text(self) -> bool:
        return isinstance(self.weights, str)

    def apply(self, aligned: Aligned) -> Corpus:
        if isinstance(self.weights, str):
            self.weights = estimate(aligned, self.weights, None)
        return aggregate_aligned(
            *resolve_weights(aligned, self.weights),
            decoder=self.decoder,
            votes=self.votes,
            ties=self.ties,
            confidence=self.confidence,
            threads=self.threads,
        )

    def describe(self) -> dict[str, Any]:
        weights = self.weights
        return {
            "decoder": self.decoder,
            "votes": self.votes,
            "ties": self.ties,
            "scheme": weights.scheme if isinstance(weights, Weights) else None,
            "weights": weights.per_parser if isinstance(weights, Weights) else weights,
        }


class _SavedMethod(Method):
    """The method of an ensemble that `fit` saved."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._model = model = Ensemble.load(args.model)
        self._check = not args.no_order_check
        if len(args.files) != len(model.names) or self._check:
            model.check_names(args.files)
        weights = list(model.weights)
        super().__init__(
            model.base if args.base is None else options.find_base(args),
            weights,
            model.decoder,
            model.votes,
            "leftmost",
            args.confidence,
            args.threads,
        )

    def apply(self, aligned: Aligned) -> Corpus:
        # The first run of sentences is enough to show the parsers' order.
        check, self._check = self._check, False
        return self._model.aggregate(
            aligned, confidence=self.confidence, threads=self.threads, check=check
        )


def choose_method(args: argparse.Namespace) -> Method:
    """Check the options against each other, and estimate any weights on validation data."""
    if any(map(is_probabilities, args.files)):
        _refuse(args, _NOT_FOR_PROBABILITIES, "arc probabilities")
        if args.weights is not None and args.weights.replace("-", "_") in SCHEMES:
            raise InputError("arc probabilities take --weights as numbers, not a scheme")
    if args.model is not None:
        _refuse(args, _SET_BY_MODEL, "--model, which has its own settings")
        return _SavedMethod(args)
    if args.no_order_check:
        raise InputError("--no-order-check goes only with --model")
    decoder, votes, ties = args.decoder or "auto", args.votes or "heads", args.ties or "leftmost"
    check_options(decoder, votes, ties)
    base = options.find_base(args)
    weights = _weights(args, votes, base if isinstance(base, int) else 0)
    return Method(base, weights, decoder, votes, ties, args.confidence, args.threads)


def _refuse(args: argparse.Namespace, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} does not go with {reason}")


def _weights(args: argparse.Namespace, votes: str, base: int) -> list[float] | Weights | str | None:
    validates = args.validation is not None or args.validation_gold is not None
    text: str | None = "accuracy" if args.weights is None and validates else args.weights
    if text is None:
        return None
    scheme = text.replace("-", "_")
    if scheme in SUPERVISED:
        return _validated(args, scheme, votes, base)
    if validates:
        raise InputError(f"--validation serves only --weights {', '.join(SUPERVISED)}")
    if scheme in GOLD_FREE:
        return None if scheme == "uniform" else scheme
    try:
        numbers = [float(part) for part in re.split(r"\s*,\s*|\s+", text.strip())]
    except ValueError:
        raise InputError(
            f"--weights is {text!r}; expected one number a file, as in 2,1,1, or one of "
            + ", ".join(SCHEMES)
        ) from None
    check_weights(numbers, short_names(args.files))
    return numbers


def _validated(args: argparse.Namespace, scheme: str, votes: str, base: int) -> Weights:
    if args.validation is None or args.validation_gold is None:
        raise InputError(
            f"--weights {scheme} needs gold trees: add --validation FILE... and --validation-gold "
            "GOLD, or use a scheme that needs none (agreement, crh, cim)"
        )
    if len(args.validation) != len(args.files):
        raise InputError(
            f"--validation names {len(args.validation)} files for {len(args.files)} parsers; "
            "expected one each, in the same order"
        )
    options.warn_if_gold_votes(args.validation, args.validation_gold)
    names, validation_names = short_names(args.files), short_names(args.validation)
    if misplaced := misplaced_name(validation_names, names):
        given, validated = misplaced
        warnings.warn(
            f"{names[given]} is parser {given + 1}, but {validation_names[validated]} is parser "
            f"{validated + 1} of --validation; the weights go by order, not by name",
            InputWarning,
            stacklevel=2,
        )
    gold = options.read_file(args, args.validation_gold, args.gold_format)
    return estimate(
        align(options.read_files(args, args.validation), base=base), scheme, gold, votes
    )


def is_probabilities(path: str) -> bool:
    return path.lower().endswith((".npy", ".npz"))


def _read_probabilities(path: str) -> NDArray[Any] | list[NDArray[Any]]:
    """A padded batch from ``numpy.save``, or one matrix a sentence from ``numpy.savez``."""
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        with loaded:
            arrays = [np.asarray(loaded[name]) for name in loaded.files]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: expected numbers saved by numpy.save or numpy.savez") from None
    return arrays[0] if len(arrays) == 1 else arrays


def aggregate_probabilities(args: argparse.Namespace, method: Method) -> Corpus:
    """The soft ensemble of the files, of which some hold arc probabilities."""
    parses = [
        ArcProbabilities(_read_probabilities(path), path)
        if is_probabilities(path)
        else options.read_file(args, path)
        for path in args.files
    ]
    base = None
    if args.base is not None:
        path = args.files[method.base] if isinstance(method.base, int) else method.base
        if is_probabilities(path):
            raise InputError(f"--base {path} has no words; name a CoNLL file or a head list")
        given = options.read_base(args)
        base = options.read_file(args, path) if isinstance(given, int) else given
    elif all(map(is_probabilities, args.files)):
        raise InputError("arc probabilities have no words: name a file that does with --base")
    assert method.weights is None or isinstance(method.weights, list)
    return aggregate_soft(
        parses,
        method.weights,
        decoder=method.decoder,
        base=base,
        confidence=method.confidence,
        threads=method.threads,
    )
