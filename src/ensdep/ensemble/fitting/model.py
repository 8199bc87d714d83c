"""A fitted ensemble: applying it, saving it and loading it."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...corpus import Aligned, Corpus, align, atomic_output, short_names
from ...corpus.alignment import only
from ...corpus.names import path_name
from ...errors import InputError, InputWarning
from ..voting import aggregate_aligned
from . import order, storage
from .record import Record


class Ensemble(Record):
    """Weights and settings for one list of parsers. `fit` and `Ensemble.load` make one.

    Attributes
    ----------
    names, weights
        Of every parser that was given to `fit`, in order. A weight of 0 leaves the parser out.
    weighting
        How the weights were found.
    decoder, votes, base
        As in `aggregate`.
    report
        The scores on the validation set.
    """

    @property
    def members(self) -> list[int]:
        """The indices of the parsers that vote."""
        return [index for index, weight in enumerate(self.weights) if weight > 0]

    def aggregate(
        self,
        parses: Sequence[Corpus] | Aligned,
        *,
        confidence: bool = False,
        threads: int = 1,
        check: bool = True,
    ) -> Corpus:
        """Combine new output of the same parsers: all of them, in the order given to `fit`.

        With `check`, names that show another order are an error, and a pattern of agreement
        that suggests one gives a warning. `confidence` and `threads` are as in `aggregate`.
        """
        if isinstance(parses, Aligned):
            aligned = parses
        else:
            # Counted first, so that a missing parser is not reported as a bad base.
            if isinstance(parses, Sequence):
                self._check_count(len(parses))
            aligned = align(parses, base=self.base)
        self._check_count(len(aligned.names))
        if check:
            self.check_names(aligned.names)
            self._check_behaviour(aligned)
        members = self.members
        if self.votes == "pairs" and aligned.labels is None and aligned.heads.size:
            raise InputError(
                "the ensemble votes on (head, label) pairs, and these parses have no labels: give "
                "CoNLL files with a DEPREL column, or fit again with --votes heads (votes=)"
            )
        return aggregate_aligned(
            only(aligned, members),
            np.array(self.weights)[members] / max(self.weights),
            decoder=self.decoder,
            votes=self.votes,
            confidence=confidence,
            threads=threads,
        )

    def check_names(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        """Raise `InputError` if these files are too few, too many, or plainly out of order."""
        self._check_count(len(paths))
        names = short_names([path_name(path) for path in paths])
        if misplaced := order.misplaced_name(self.names, names):
            given, saved = misplaced
            raise InputError(
                f"{names[given]} is parser {given + 1} here, but {self.names[saved]} was parser "
                f"{saved + 1} when the ensemble was fitted; expected the order {self._listed()}. "
                "If the names mislead, pass --no-order-check (check=False)"
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the ensemble as JSON. The file appears whole or not at all."""
        text = storage.dumps(self)
        with atomic_output(path_name(path)) as file:
            file.write(text.encode("ascii"))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Ensemble":
        """Read a file that `save` wrote. A damaged or newer one is an `InputError`."""
        return cls(**vars(storage.load(path)))

    def to_dict(self) -> dict[str, Any]:
        """The content of the saved file."""
        return storage.to_dict(self)

    def _listed(self) -> str:
        return ", ".join(self.names[:12]) + (", ..." if len(self.names) > 12 else "")

    def _check_count(self, count: int) -> None:
        if count != len(self.names):
            raise InputError(
                f"the ensemble was fitted on {len(self.names)} parsers, but {count} are given; "
                f"expected all of them, also those with weight 0, in the order {self._listed()}"
            )

    def _check_behaviour(self, aligned: Aligned) -> None:
        if order.names_confirm(self.names, aligned.names):
            return
        if misplaced := self._fingerprint.misplaced(aligned.heads, self.weights):
            given, saved = misplaced
            warnings.warn(
                f"the parsers may be out of order: parser {given + 1} ({aligned.names[given]}) "
                f"agrees with the others as parser {saved + 1} ({self.names[saved]}) did when the "
                f"ensemble was fitted; expected the order {self._listed()}",
                InputWarning,
                stacklevel=3,
            )
