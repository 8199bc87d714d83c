"""What the letters of forms and lemmas say, in any script and with no word list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.arrays import Int32, Int64, Mask
from ._groups import number
from .choices import Floats

_WIDTH = 24  # of a longer word, only so many letters count
_MIX = 0x110001  # more than the code points


class Spelling:
    """A vocabulary in lower case. The last entry, which -1 finds, is empty."""

    def __init__(self, names: Sequence[str]) -> None:
        self.lowered = "\n".join([*names, ""]).lower().split("\n")
        self.letters = np.array(self.lowered, f"U{_WIDTH}").view(np.int32).reshape(-1, _WIDTH)
        self.lengths = np.fromiter(map(len, self.lowered), np.int64).clip(0, _WIDTH)
        firsts = np.array([*names, ""], "U1").view(np.int32)
        self.is_capital: Mask = firsts != self.letters[:, 0]

    def ending(self, size: int) -> Int64:
        """A number for each word's last letters."""
        result, words = np.zeros(len(self.lengths), np.int64), np.arange(len(self.lengths))
        for back in range(1, size + 1):
            result = result * _MIX + self.letters[words, np.maximum(self.lengths - back, 0)]
        return number(result)


class Lemmatisation(NamedTuple):
    rules: Int64
    """Equal where the same letters leave the end of the form, and the same ones come in."""
    features: dict[str, Floats]


def lemmatisation(forms: Spelling, lemmas: Spelling, form: Int32, lemma: Int32) -> Lemmatisation:
    """How each lemma is made from its form."""
    pair = number(form, lemma)
    example = np.full(pair.max() + 1, -1)
    example[pair] = np.arange(len(pair))
    pair = (np.cumsum(example >= 0) - 1)[pair]
    form, lemma = form[example[example >= 0]], lemma[example[example >= 0]]

    old, new = forms.letters.take(form, axis=0), lemmas.letters.take(lemma, axis=0)
    differs = old != new
    is_same = ~differs.any(axis=1)
    stem = np.where(is_same, forms.lengths[form], differs.argmax(axis=1))
    lost, added = forms.lengths[form] - stem, lemmas.lengths[lemma] - stem
    rules = number(lost, added, lemmas.ending(2)[lemma] * (added > 0))
    is_a_form = np.fromiter(map(set(forms.lowered).__contains__, lemmas.lowered), bool)
    features = {
        "the form itself": is_same,
        "letters kept": stem / np.maximum(forms.lengths[form], 1),
        "letters lost": np.minimum(lost, 6) / 3,
        "letters added": np.minimum(added, 6) / 3,
        "form length": np.minimum(forms.lengths[form], 12) / 6,
        "capital form": forms.is_capital[form],
        "capital lemma": lemmas.is_capital[lemma],
        "is a form too": is_a_form[lemma] & ~is_same,
    }
    return Lemmatisation(rules[pair], {name: each[pair] for name, each in features.items()})
