"""A fitted ensemble: applying it, saving it and loading it."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...corpus import Aligned, Corpus, align, atomic_output, short_names
from ...corpus.alignment.aligned import corpora_of, only
from ...corpus.inputs import Parses, as_corpora
from ...corpus.names import path_name
from ...errors import InputError, warn
from ..learned import Combiner, Settings
from ..votes import aggregate_aligned
from . import order, storage
from .record import Record


class Ensemble(Record):
    """What `fit` found for one list of parsers. `fit` and `Ensemble.load` make one.

    Attributes
    ----------
    method
        ``weights`` or ``learned``, as given to `fit`.
    names, weights
        Of every parser that was given to `fit`, in order. A weight of 0 leaves the parser out.
        Under the learned method, the weights only summarise how far each parser's arcs count.
    weighting
        How the weights were found.
    decoder, votes, base, single_root
        As in `aggregate`.
    report
        The scores on the validation set.

    Examples
    --------
    >>> paths = [f"examples/sample/parser_{name}.conllu" for name in "abc"]
    >>> ensdep.fit(paths, "examples/sample/gold.conllu").save("model.json")
    >>> len(Ensemble.load("model.json").aggregate(paths))
    16
    """

    @property
    def members(self) -> list[int]:
        """The indices of the parsers that vote."""
        return [index for index, weight in enumerate(self.weights) if weight > 0]

    def aggregate(
        self,
        parses: Parses | Aligned,
        *,
        confidence: bool = False,
        threads: int = 1,
        check: bool = True,
    ) -> Corpus:
        """Combine new output of the same parsers: all of them, in the order given to `fit`.

        Parameters
        ----------
        parses, confidence, threads
            As in `aggregate`. Under the learned method, the confidence is a probability.
        check
            Whether names that show other parsers or another order are an error, and a pattern of
            agreement that suggests another order gives a warning. A learned ensemble knows its
            parsers by name in any order.

        Returns
        -------
        Corpus
        """
        if self.scorers is not None:
            return self._combine(parses, confidence, threads, check)
        if isinstance(parses, Aligned):
            aligned = parses
        else:
            corpora = as_corpora(parses)
            # Counted first, so that a missing parser is not reported as a bad base.
            self._check_count(len(corpora))
            aligned = align(corpora, base=self.base, single_root=self.single_root)
        self._check_count(len(aligned.names))
        if check:
            self.check_names(aligned.names)
            self._check_behaviour(aligned)
        members = self.members
        if self.votes == "pairs" and aligned.labels is None and aligned.heads.size:
            raise InputError(
                "the ensemble votes on (head, label) pairs, and these parses have no labels: give "
                'CoNLL files with a DEPREL column, or fit again with `votes="heads"`'
            )
        return aggregate_aligned(
            only(aligned, members),
            np.array(self.weights)[members] / max(self.weights),
            decoder=self.decoder,
            votes=self.votes,
            confidence=confidence,
            threads=threads,
            single_root=self.single_root,
        )

    def _combine(
        self, parses: Parses | Aligned, confidence: bool, threads: int, check: bool
    ) -> Corpus:
        corpora = corpora_of(parses)
        names = short_names([corpus.name for corpus in corpora])
        result = self.combiner(names, check=check, threads=threads).whole(corpora)
        if check and order.match_names(self.names, names) is None:
            self._check_behaviour(align(corpora, warn=False))
        return result if confidence else result.with_parse(result.heads, result.labels)

    def combiner(
        self,
        names: Sequence[str],
        *,
        check: bool = True,
        threads: int = 1,
        runner_up_below: float = 0,
    ) -> Combiner:
        """The learned method for parsers with these names, to apply to a stream of sentences."""
        if self.scorers is None:
            raise InputError(
                "this ensemble holds weights, which `aggregate` applies; to combine with a "
                'model, fit one with `method="learned"`'
            )
        self._check_count(len(names))
        places = order.match_names(self.names, names) if check else None
        if check and places is None:
            self._refuse_others(names)
        known = [self.names[place] for place in places or range(len(names))]
        settings = Settings(self.decoder, self.single_root)
        return Combiner(self.scorers, known, settings, runner_up_below, threads)

    def check_names(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        """Raise `InputError` if these are too few, too many, others or plainly out of order."""
        self._check_count(len(paths))
        names = short_names([path_name(path) for path in paths])
        if self.scorers is not None:
            self.combiner(names)
            return
        if misplaced := order.misplaced_name(self.names, names):
            given, saved = misplaced
            raise InputError(
                f"{names[given]} is parser {given + 1} here, but {self.names[saved]} was parser "
                f"{saved + 1} when the ensemble was fitted; expected the order "
                f"{_listed(self.names)}. If the names mislead, pass `check=False`"
            )
        places = order.saved_places(self.names, names)
        # Where no name is known, the files were named anew, and only their agreement can tell.
        if set(places) != {None} and any(places[member] is None for member in self.members):
            self._refuse_others(names)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the ensemble as JSON. The file appears whole or not at all."""
        content = storage.dumps(self)
        with atomic_output(path_name(path)) as file:
            file.write(content)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Ensemble":
        """Read a file that `save` wrote. A damaged or newer one is an `InputError`."""
        return cls(**vars(storage.load(path)))

    def to_dict(self) -> dict[str, Any]:
        """The content of the saved file."""
        return storage.to_dict(self)

    def _check_count(self, count: int) -> None:
        if count != len(self.names):
            raise InputError(
                f"the ensemble was fitted on {len(self.names)} parsers, but {count} are given; "
                "expected all of them, also those with weight 0, in the order "
                + _listed(self.names)
            )

    def _refuse_others(self, names: Sequence[str]) -> None:
        if order.identify_parsers(self.names) and order.identify_parsers(names):
            raise InputError(
                f"the ensemble was fitted on other parsers, {_listed(self.names)}, than these, "
                f"{_listed(names)}. If they are the same ones in the same order, pass `check=False`"
            )

    def _check_behaviour(self, aligned: Aligned) -> None:
        if order.identify_parsers(self.names) and order.match_names(self.names, aligned.names):
            return
        if misplaced := self.fingerprint.misplaced(aligned.heads, self.weights):
            given, saved = misplaced
            warn(
                f"the parsers may be out of order: parser {given + 1} ({aligned.names[given]}) "
                f"agrees with the others as parser {saved + 1} ({self.names[saved]}) did when the "
                f"ensemble was fitted; expected the order {_listed(self.names)}"
            )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
