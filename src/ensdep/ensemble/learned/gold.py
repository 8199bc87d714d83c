"""Corrected sentences, as a person or an annotation tool hands them in.

A sentence in which every word has a head is taken as written. In any other, ``_`` is no answer.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._decoders._core import CYCLE, MANY_ROOTS, NO_ROOT, tree_faults
from ...corpus import Corpus
from ...corpus.alignment.answers import MERGED, is_whole
from ...corpus.arrays import Int32, Mask, piece_of
from ...corpus.formats.layouts import UPOS_TAGS
from ...errors import InputError, warn
from ...metrics.universal import universal_label
from . import status
from .lines import Lines
from .passage import TAGS
from .schemes import UD_RELATIONS

_NO_REMARKS = frozenset({*status.OWN_COMMENTS, "global.columns"})


class Gold(NamedTuple):
    files: list[Corpus]
    """The sentences to use. Their comments say how each is to be taken."""
    n_unchecked: int
    not_in_ud: dict[tuple[str, str], str]
    """Where each UPOS tag or relation that UD lacks first stands, by column and value."""


def take_corrections(files: Sequence[Corpus], *, all_checked: bool, single_root: bool) -> Gold:
    """The sentences that a person has checked."""
    kept, n_unchecked = [], 0
    not_in_ud: dict[tuple[str, str], str] = {}
    for corpus in files:
        if not all_checked and (is_skipped := _is_untouched(corpus)).any():
            n_unchecked += (count := int(np.count_nonzero(is_skipped)))
            warn(
                f"{count:,} of the {len(corpus):,} sentences of {_name(corpus)} are as `review` "
                "wrote them, so they are not used; where one is right, delete its line "
                f"'# {status.STATUS}', or take all with `all_checked=True`"
            )
            corpus = corpus.take(~is_skipped)
        if len(corpus):
            corpus = corpus if all_checked else status.only_given_cells(corpus)
            _check_trees(corpus, single_root)
            not_in_ud = dict(_not_in_ud(corpus)) | not_in_ud
            kept.append(_marked(corpus))
    if files and not kept and not n_unchecked:
        names = ", ".join(map(_name, files))
        raise InputError(f"{names} has no words; expected corrected sentences of the parsers' text")
    return Gold(kept, n_unchecked, not_in_ud)


def _name(corpus: Corpus) -> str:
    return corpus.name or "corrected"


def _place(corpus: Corpus, word: int) -> str:
    return f"{_name(corpus)}, {corpus.parts.place(int(word))}"


def _in_sentence(corpus: Corpus, words: np.ndarray) -> Mask:
    """Whether each sentence has any of the words."""
    return np.asarray(np.diff(np.searchsorted(np.sort(words), corpus.offsets)) > 0)


def _has_question(corpus: Corpus) -> Mask:
    if not corpus.parts.text:
        return np.zeros(len(corpus), bool)
    entries, _, words, _ = Lines(corpus.parts.text).attributes
    return _in_sentence(corpus, words[entries.equals("Ask=Yes")])


def _is_untouched(corpus: Corpus) -> Mask:
    """Some tools drop comments. A question without any answer is untouched all the same."""
    is_blank = _has_question(corpus)
    if is_blank.any():
        is_filled = corpus.heads >= 0
        for column in filter(None, (corpus.parts.labels, *corpus.columns(*TAGS))):
            is_filled |= np.array([name != "_" for name in (*column.names, "_")])[column.codes]
        is_blank &= ~_in_sentence(corpus, np.flatnonzero(is_filled))
    return np.asarray(is_blank | status.is_unchecked(corpus))


def _check_trees(corpus: Corpus, single_root: bool) -> None:
    """Refuse cells that no tree has."""
    heads, parts = corpus.heads.copy(), corpus.parts
    if parts.text and not (parts.is_edited or parts.is_lenient):
        lines = Lines(parts.text)
        cells, words = lines.filled(lines.words, "head")
        for k in np.flatnonzero(heads[words] < 0)[:1]:
            length = corpus.lengths[piece_of(corpus.offsets, words[k])]
            raise InputError(
                f"{_place(corpus, words[k])}: HEAD is {cells[k : k + 1].tolist()[0]!r:.40}; "
                f"expected 0 to {length}, or _ to leave it to the parsers"
            )
    may_be_root = heads < 0
    if parts.labels:
        relations = [universal_label(name).lower() for name in parts.labels.names]
        is_root = np.array([*(name == "root" for name in relations), False])[parts.labels.codes]
        heads[is_root & may_be_root] = 0
        if UD_RELATIONS.issuperset(relations):
            may_be_root &= parts.labels.codes < 0
    faults = tree_faults(heads, corpus.offsets)
    has_root = _in_sentence(corpus, np.flatnonzero((heads == 0) | may_be_root))
    faults = np.where(
        has_root | (corpus.lengths == 0), faults & ~np.uint8(NO_ROOT), faults | NO_ROOT
    )
    for sentence in np.flatnonzero(faults & (CYCLE | NO_ROOT | MANY_ROOTS * single_root))[:1]:
        first, stop = corpus.offsets[sentence : sentence + 2]
        word, cause = _fault(heads[first:stop])
        raise InputError(f"{_place(corpus, first + word - 1)}: {cause}")


def _fault(heads: Int32) -> tuple[int, str]:
    """The ID of a word at which a sentence is no tree, and the reason."""
    above, reached = [-1, *heads.tolist()], {}
    for start in range(1, len(above)):
        word = start
        while word > 0 and word not in reached:
            reached[word], word = start, above[word]
        if word > 0 and reached[word] == start:
            cycle = [word]
            while above[cycle[-1]] != word:
                cycle.append(above[cycle[-1]])
            path = " -> ".join(map(str, [*cycle[:20], word]))
            return word, f"the heads form a cycle ({path}), so no tree has them"
    roots = np.flatnonzero(heads == 0) + 1
    if len(roots) > 1:
        return int(roots[1]), (
            f"words {roots[0]} and {roots[1]} are both roots; attach one to the other, "
            "or allow several with `single_root=False`"
        )
    return 1, "every word has a head or a label other than root, so none can be the root"


def _not_in_ud(corpus: Corpus) -> Iterator[tuple[tuple[str, str], str]]:
    columns = (
        ("UPOS", corpus.column("upos"), UPOS_TAGS),
        ("DEPREL", corpus.parts.labels, UD_RELATIONS),
    )
    for name, column, known in columns:
        if column:
            for code, word in zip(*np.unique(column.codes, return_index=True), strict=True):
                value = universal_label(column.names[code]) if code >= 0 else "_"
                if value not in known and value not in ("_", "ROOT"):
                    yield (name, value), _place(corpus, word)


def _marked(corpus: Corpus) -> Corpus:
    """With what only the whole file shows in the comments of each sentence."""
    if not corpus.parts.text:
        return corpus
    lines = Lines(corpus.parts.text)
    empty = [name for name in (*TAGS, "deps") if not len(lines.filled(lines.words, name)[1])]
    if all(map(status.is_own_attribute, lines.attributes.keys.names)):
        empty.append("misc")
    # A word may well have no features and no MISC. With all else filled, that is what _ says.
    if set(empty) <= {"feats", "misc"}:
        empty = []
    if _NO_REMARKS.issuperset(lines.comments.keys.names):
        empty.append("comments")
    is_written = is_whole(corpus) & ~_has_question(corpus)
    return corpus.with_comments({
        status.STATUS: np.where(is_written, status.CHECKED, status.ANSWERED).tolist(),
        MERGED: None,
        status.LEFT_EMPTY: [" ".join(empty) or "_"] * len(corpus),
    })  # fmt: skip
