"""Which words a score counts: the rules for punctuation and sentence length."""

import unicodedata

import numpy as np

from .._options import check_choice, check_whole
from ..corpus import Corpus
from ..corpus.alignment.pairing import text_of
from ..corpus.arrays import Int64, Mask
from ..corpus.formats.layouts import UPOS_TAGS
from ..errors import InputError
from ._counting import count_flags

PUNCTUATION_RULES = ("count", "upos", "conllx")


def check_scope(gold: Corpus, punctuation: str, max_length: int | None) -> None:
    name = gold.name or "gold"
    check_choice("punctuation", punctuation, PUNCTUATION_RULES)
    if max_length is not None:
        check_whole("max_length", max_length, 1)
    # The Penn Treebank has SYM too.
    if punctuation == "upos" and not (UPOS_TAGS - {"SYM", "X"}).intersection(gold.pos_names):
        raise InputError(
            f"{name} has no UPOS tags to find punctuation by; set `punctuation=` "
            "to count, or to conllx if it has word forms"
        )
    if punctuation == "conllx" and text_of(gold) is None:
        raise InputError(
            f"{name} has no word forms to find punctuation by; set `punctuation=` "
            "to count, or to upos if it has UPOS tags"
        )


def is_scored(corpus: Corpus, punctuation: str) -> Mask:
    """False for tokens that are only white space, and for what the rule calls punctuation."""
    text = corpus.parts.text
    scored = np.ones(len(corpus.heads), bool)
    if text and text.has_words:
        scored = (text.widths > 0) | (text.multiword > 0)
    if punctuation == "upos" and corpus.pos is not None:
        scored &= np.array([name != "PUNCT" for name in corpus.pos_names], bool)[corpus.pos]
    elif punctuation == "conllx" and text:
        table = np.array([not _is_punctuation(name) for name in text.forms.names], bool)
        scored &= table[text.forms.codes]
    return scored


def _is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in form)


def per_sentence(flags: Mask, offsets: Int64) -> Int64:
    """How many words of each sentence are flagged."""
    return count_flags(flags.view(np.uint8), offsets)
