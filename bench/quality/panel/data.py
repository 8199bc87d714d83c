"""Reads the panel, and splits each treebank into a validation part and a test part."""

import warnings
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

import ensdep

TREEBANKS = (
    *("af_afribooms", "da_ddt", "de_gsd", "en_ewt", "fa_seraji", "fi_ftb", "fr_gsd", "ga_idt"),
    *("got_proiel", "he_htb", "hsb_ufal", "hu_szeged", "id_gsd", "ja_gsd", "kk_ktb", "ko_gsd"),
    *("la_proiel", "pt_bosque", "ru_taiga", "tr_imst", "vi_vtb", "zh_gsd"),
)
SYSTEMS = (
    *("HIT-SCIR-18", "TurkuNLP-18", "UDPipe-Future", "LATTICE-18", "ICS-PAS", "CEA-LIST"),
    *("Stanford-18", "Uppsala-18", "NLP-Cube"),
)
"""In the task's overall order."""


@dataclass(frozen=True)
class Part:
    parses: list[ensdep.Corpus]
    gold: ensdep.Corpus
    pieces: list[np.ndarray]
    """For each parse and last for gold, the piece of the text that each sentence lies in."""

    def where(self, is_kept) -> "Part":
        """The pieces for whose numbers `is_kept` is true."""
        masks = [is_kept(each) for each in self.pieces]
        *parses, gold = (
            corpus.take(mask) for corpus, mask in zip([*self.parses, self.gold], masks, strict=True)
        )
        return Part(parses, gold, [each[m] for each, m in zip(self.pieces, masks, strict=True)])

    def of_systems(self, chosen: list[int]) -> "Part":
        pieces = [self.pieces[k] for k in (*chosen, -1)]
        return Part([self.parses[k] for k in chosen], self.gold, pieces)

    @property
    def validation(self) -> "Part":
        return self.where(lambda pieces: pieces % 3 == 0)

    @property
    def test(self) -> "Part":
        return self.where(lambda pieces: pieces % 3 != 0)

    def first_words(self, n_words: int) -> "Part":
        """The first pieces, as far as the one that reaches so many gold words."""
        sentence = min(np.searchsorted(self.gold.offsets[1:], n_words), len(self.gold) - 1)
        return self.where(lambda pieces: pieces <= self.pieces[-1][sentence])


def find_file(data: Path, treebank: str, system: str) -> Path:
    """In the data folder, or in a clone of pkolachi/depparse-conll-data."""
    folder = "00-gold-standard" if system == "gold" else system
    paths = [
        *data.glob(f"conll18-panel/{treebank}/{system}.conllu*"),
        *data.glob(f"official-submissions/{folder}/{treebank}.conllu"),
    ]
    if not paths:
        raise SystemExit(f"{data} has no file of {system} on {treebank}")
    return paths[0]


def load(data: Path, treebank: str) -> Part:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ensdep.InputWarning)
        corpora = [ensdep.read(find_file(data, treebank, name)) for name in (*SYSTEMS, "gold")]
    return in_pieces(corpora[:-1], corpora[-1])


def in_pieces(parses: list[ensdep.Corpus], gold: ensdep.Corpus) -> Part:
    """A whole text, in pieces that end at every sentence break which all the files share."""
    corpora = [*parses, gold]
    breaks = [corpus.parts.text.edges[corpus.offsets] for corpus in corpora]
    shared = reduce(np.intersect1d, breaks)
    pieces = [np.searchsorted(shared, each[:-1], side="right") - 1 for each in breaks]
    return Part(parses, gold, pieces)
