"""Learns from gold: each decision of the annotation is adapted in turn, and feeds the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from ..._decoders._core import INCOMPLETE, NON_PROJECTIVE
from ...corpus import Corpus
from ...corpus.alignment.corrections import Corrections, find_corrections
from ...corpus.alignment.search import Combine
from ...corpus.alignment.stretches import ParsedText, Placed, around
from ...corpus.arrays import Int32, Mask, bounds
from ...errors import InputError
from ...limits import MAX_LEARNED_WORDS
from .adaptation import Adaptation
from .annotation import annotate
from .choices import SEGMENTATION, Choices, Floats
from .decoding import Settings
from .matching import Matcher
from .passage import Passage, Words, check_parsers
from .quality import mean_leads
from .scorer import Scorer, built_in_scorers

_SEGMENTATION_FOLDS = 3
_SEGMENTATION_TRUST = 16  # log-odds for each unit of a parser's lead in accuracy on disputed arcs
_WORDS_AROUND_GOLD = 20_000
_PROJECTIVE_SENTENCES = 100  # without one crossing arc, to conclude that the annotation has none


def require_scipy() -> None:
    if find_spec("scipy") is None:
        raise InputError(
            "learning from gold needs SciPy: install ensdep's `learn` extra, or run "
            "`pip install scipy`. Combining without gold, or with a saved model, needs no extra"
        )


def learn(
    texts: Sequence[ParsedText],
    golds: Sequence[Corpus],
    names: Sequence[str],
    decoder: str | None,
    single_root: bool,
    combine: Combine | None = None,
) -> tuple["Learner", list[Corrections]]:
    """`combine` is as in `find_corrections`."""
    check_parsers(len(names))
    corrections = find_corrections(texts, golds, combine)
    settings = Settings(decoder or _decoder_for(Corpus.concatenate(golds)), single_root)
    passage = excerpt(texts, corrections, names)
    return Learner(passage, built_in_scorers(), settings), corrections


def excerpt(
    texts: Sequence[ParsedText], corrections: Sequence[Corrections], names: Sequence[str]
) -> Passage:
    """The gold sentences with the parsers' sentences around them, laid end to end.

    A parser is judged from its other work too, so the first stretches with gold are kept whole.
    """
    step = -(-sum(found.placed.corpus.n_heads for found in corrections) // MAX_LEARNED_WORDS)
    stretches, size, n_words = [], 0, 0
    for text, found in zip(texts, corrections, strict=True):
        if step > 1:
            is_partial = found.placed.corpus.faults & INCOMPLETE != 0
            found = found.take(is_partial | (np.arange(len(is_partial)) % step == 0))
        for stretch in (
            text.stretches(found.starts, found.ends, warns=False) if len(found.ends) else ()
        ):
            if gold := found.within(stretch):
                parses = [*stretch.parses, gold, *filter(None, [stretch.base])]
                parses = parses if n_words < _WORDS_AROUND_GOLD else around(gold, parses)
                stretches.append([each.moved(size) for each in parses])
                size += max(int(each.ends.max(initial=0)) for each in parses)
                n_words += len(parses[0].corpus.heads)
            if stretch.start + stretch.size >= found.ends[-1]:
                break
    joined = [Placed.join(pieces) for pieces in zip(*stretches, strict=True)]
    gold, *base = joined[len(names) :]
    return Passage(joined[: len(names)], names, gold, base[0] if base else None)


def _decoder_for(gold: Corpus) -> str:
    """Under `auto`, one parser's crossing arc is enough to lose a constraint that gold obeys."""
    n_whole = np.count_nonzero(gold.faults & INCOMPLETE == 0)
    is_projective = n_whole >= _PROJECTIVE_SENTENCES and not (gold.faults & NON_PROJECTIVE).any()
    return "eisner" if is_projective else "auto"


class Learner:
    """Adapts the `start` scorers to the gold of a passage."""

    def __init__(self, passage: Passage, start: Mapping[str, Scorer], settings: Settings) -> None:
        assert passage.gold
        self.scorers = dict(start)
        self._passage, self._start, self.settings = passage, start, settings
        gold = passage.gold
        self._sentence_starts = gold.sentence_spans[0]
        self._whole = _whole_sentences(gold)
        self.n_sentences, self.n_words = len(self._sentence_starts), int((gold.parents > -2).sum())
        # Gold is to teach whom to trust, so a trusted parser gets no head start here.
        self._annotation = annotate(
            passage, self._adapt, settings._replace(trust=None), self._passage.marks
        )

    def _adaptation(self, choices: Choices) -> Adaptation | None:
        right, known = choices.truth()
        if choices.task in SEGMENTATION:
            # A partial correction only repeats the tokens and breaks that it was given.
            known = known & self._whole.covers(choices.positions, choices.positions)
        if not known.any():
            return None
        start = self._start[choices.task]
        if not choices.is_disputed:
            start = start.undisputed or start
        return Adaptation(start, choices, right, known, self.n_words)

    def _adapt(self, choices: Choices) -> Floats:
        if adaptation := self._adaptation(choices):
            learned = self._learned(choices, adaptation, adaptation.known)
            if not choices.is_disputed:
                learned = replace(self.scorers[choices.task], undisputed=learned)
            self.scorers[choices.task] = learned
        chances = self.scorers[choices.task](choices)
        if adaptation and choices.task == "arc" and choices.is_disputed:
            self._favour_the_best(choices, chances)
        return chances

    def _favour_the_best(self, arcs: Choices, chances: Floats) -> None:
        """A parser with clearly the best arcs wins close calls, and likely has the best tokens."""
        leads = mean_leads(arcs, chances)
        margins = leads - np.sort(leads)[-2:][0]
        shifts = dict.fromkeys(SEGMENTATION, _SEGMENTATION_TRUST * leads)
        # Answers on disputed words show enough by themselves. A few whole sentences do not.
        if len(self._whole.starts):
            shifts = {task: each / 2 for task, each in shifts.items()}
            shifts["arc"] = np.clip(4 * margins, 0, 0.4)
        for task, shift in shifts.items():
            indicators = self.scorers[task].indicators
            own = indicators.get("parser", {})
            pairs = zip(arcs.parsers, (shift - shift.mean()).tolist(), strict=True)
            own = {name: round(own.get(name, 0) + value, 3) for name, value in pairs}
            self.scorers[task] = replace(
                self.scorers[task], indicators=indicators | {"parser": own}
            )

    def _learned(self, choices: Choices, adaptation: Adaptation, among: Mask) -> Scorer:
        scorer = adaptation.scorer(adaptation.solve(among))
        if choices.task not in SEGMENTATION:
            return scorer
        chances = np.zeros(len(among))
        for own in self._folds(choices, _SEGMENTATION_FOLDS):
            chances[own] = adaptation.chances(adaptation.solve(among & ~own))[own]
        known = among & adaptation.known
        return replace(scorer, follows=_better_parser(choices, chances, adaptation.right, known))

    def _folds(self, choices: Choices, n_folds: int) -> list[Mask]:
        """The candidates in each fold of the gold sentences."""
        folds = (np.searchsorted(self._sentence_starts, choices.positions, "right") - 1) % n_folds
        return [own for fold in range(n_folds) if (own := folds == fold).any()]

    @property
    def heads(self) -> Int32:
        """``(parsers, words)``: the votes, with the parsers in the order given."""
        return self._annotation.votes.heads[self._passage.given_order]

    def influence(self) -> tuple[float, ...]:
        """Shares that say how much more than the others each parser's arcs have come to count."""
        tables = self.scorers["arc"].indicators
        roles = "parser", "parser of the head", "parser of the label"
        names = [self._passage.parsers.names[k] for k in self._passage.given_order]
        odds = np.exp([sum(tables.get(role, {}).get(name, 0) for role in roles) for name in names])
        return tuple(np.maximum(odds / odds.sum(), 1e-6).round(6).tolist())

    def single_scores(self, *, labelled: bool) -> Floats:
        """Each parser's LAS or UAS on the gold, in the order given."""
        scores = [score(self._passage, each, labelled=labelled) for each in self._passage.parses]
        return np.array(scores)[self._passage.given_order]

    def cross_validated(self, n_folds: int, *, labelled: bool) -> float:
        """The LAS or UAS on the gold, with every decision learned from the other folds."""

        def held_out(choices: Choices) -> Floats:
            if not (adaptation := self._adaptation(choices)):
                return self._start[choices.task](choices)
            chances = np.zeros(len(choices.items))
            for own in self._folds(choices, n_folds):
                if choices.task in SEGMENTATION:
                    chances[own] = self._learned(choices, adaptation, ~own)(choices)[own]
                else:
                    chances[own] = adaptation.chances(adaptation.solve(~own))[own]
            return chances

        annotation = annotate(self._passage, held_out, self.settings, self._passage.marks)
        words, parse = annotation.words, annotation.parse
        parents = np.repeat(words.offsets[:-1], np.diff(words.offsets)) * (parse.heads > 0)
        columns = {**words.columns, "deprel": parse.labels}
        voted = replace(words, parents=parents + parse.heads - 1, columns=columns)
        return score(self._passage, voted, labelled=labelled)


def score(passage: Passage, words: Words, *, labelled: bool) -> float:
    """The F1 of a parse's arcs, over the part of the passage that gold covers."""
    gold = passage.gold
    assert gold
    match = Matcher(passage, gold)(words)
    right = match.exact_arc & (match.parents == gold.parents) & (gold.parents > -2)
    if labelled:
        ours, theirs = match.carry(words.columns["deprel"]), gold.columns["deprel"]
        right &= passage.relation_of(ours) == passage.relation_of(theirs)
    whole = _whole_sentences(gold)
    n_partial = np.count_nonzero(gold.parents > -2) - len(whole.starts)
    n_found = np.count_nonzero(whole.covers(words.starts, words.ends))
    return 2 * int(right.sum()) / max(int(len(whole.starts) + n_found + 2 * n_partial), 1)


def _whole_sentences(gold: Words) -> Words:
    """The spans of the sentences in which every word has a head."""
    lengths = np.diff(gold.offsets)
    is_whole = np.diff(bounds((gold.parents == -2).view(np.uint8))[gold.offsets]) == 0
    kept = np.repeat(is_whole, lengths)
    return Words(gold.starts[kept], gold.ends[kept], bounds(lengths[is_whole]), gold.parents[kept])


def _better_parser(choices: Choices, chances: Floats, right: Floats, known: Mask) -> str | None:
    """The parser whose own segmentation beats the vote by more than a standard error, if any."""
    changes = (choices.proposers - (chances > 0.5)[:, None]) * choices.cast
    gains = (changes * (2 * right - 1)[:, None])[known]
    leads = gains.sum(axis=0) - np.sqrt((gains**2).sum(axis=0))
    best = int(leads.argmax())
    return choices.parsers[best] if leads[best] > 0 else None
