"""Corrected sentences, as a person or an annotation tool hands them in.

A sentence in which every word has a head is taken as written. In any other, ``_`` is no answer.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._decoders._core import CYCLE, MANY_ROOTS, NO_ROOT, tree_faults
from ...corpus import Corpus
from ...corpus.arrays import Int32, Mask, piece_of
from ...corpus.formats.layouts import CONLLU, UPOS_TAGS
from ...corpus.reading import Reader
from ...errors import InputError, warn
from ...metrics.universal import universal_label
from . import status
from .lines import Lines
from .passage import TAGS
from .schemes import UD_RELATIONS

_HEAD, _DEPREL, _DEPS, _MISC = map(CONLLU.index, ("head", "deprel", "deps", "misc"))
_NO_REMARKS = frozenset({*status.OWN_COMMENTS, "global.columns"})


class Gold(NamedTuple):
    files: list[Corpus]
    """The sentences to use. Their comments say how each is to be taken."""
    n_unchecked: int
    not_in_ud: dict[tuple[str, str], str]
    """Where each UPOS tag or relation that UD lacks first stands, by column and value."""


def take_corrections(files: Sequence[Corpus], *, all_checked: bool, single_root: bool) -> Gold:
    """The sentences that a person has checked. Of two answers for one cell, the later counts."""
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
            _check_trees(corpus, single_root)
            not_in_ud = dict(_not_in_ud(corpus)) | not_in_ud
            kept.append(_marked(corpus))
    if files and not kept and not n_unchecked:
        names = ", ".join(map(_name, files))
        raise InputError(f"{names} has no words; expected corrected sentences of the parsers' text")
    return Gold(_with_earlier_answers(kept, single_root), n_unchecked, not_in_ud)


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
    is_whole = status.is_whole(corpus) & ~_has_question(corpus)
    return corpus.with_comments({
        status.STATUS: np.where(is_whole, status.CHECKED, status.ANSWERED).tolist(),
        status.LEFT_EMPTY: [" ".join(empty) or "_"] * len(corpus),
    })  # fmt: skip


def _with_earlier_answers(files: list[Corpus], single_root: bool) -> list[Corpus]:
    """A partial correction adds to an earlier one with its ``sent_id`` and its words."""
    if all(status.is_whole(corpus).all() for corpus in files):
        return files
    latest: dict[tuple[str, ...], tuple[int, int]] = {}
    merged: dict[tuple[int, int], str | None] = {}

    def lines(number: int, sentence: int) -> str:
        own = files[number][sentence : sentence + 1]
        return merged.get((number, sentence)) or own.to_bytes().decode()

    for number, corpus in enumerate(files):
        ids, is_whole = corpus.comment("sent_id"), status.is_whole(corpus)
        if not ids or corpus.format != "conllu":
            continue
        for sentence, name in enumerate(ids.tolist()):
            key, place = (name, *(corpus.forms(sentence) or ())), (number, sentence)
            if name != "_" and key in latest and not is_whole[sentence]:
                merged[place] = _overlaid(lines(*latest[key]), lines(*place), single_root)
                merged[latest[key]] = None
            latest[key] = place
    result = []
    for number, corpus in enumerate(files):
        own = {sentence: text for (k, sentence), text in merged.items() if k == number}
        order = np.arange(len(corpus))
        order[list(own)] = -1
        if new := {sentence: text for sentence, text in own.items() if text}:
            order[list(new)] = len(corpus) + np.arange(len(new))
            corpus += Reader("conllu").read_words(io.StringIO("".join(new.values())))
        result.append(
            Corpus(replace(corpus.take(order[order >= 0]).parts, name=files[number].name))
        )
    return [corpus for corpus in result if len(corpus)]


def _overlaid(earlier: str, later: str, single_root: bool) -> str:
    """The earlier sentence with each cell that the later fills, less any arcs that clash."""
    old, new = (
        {
            line.partition("\t")[0]: line.split("\t")
            for line in text.split("\n")
            if line[:1].isdigit()
        }
        for text in (earlier, later)
    )
    words = [key for key in old if key.isdigit()]
    merged = {key: list(cells) for key, cells in old.items()}
    for key in old.keys() & new.keys():
        cells = merged[key] = [
            a if b == "_" else b for a, b in zip(old[key], new[key], strict=False)
        ]
        given = f"{old[key][_MISC]}|{new[key][_MISC]}".split("|")
        attributes = {each.partition("=")[0]: each for each in given if each != "_"}
        cells[_MISC] = "|".join(attributes.values()) or "_"
        if cells[_HEAD] != old[key][_HEAD] != "_":
            cells[_DEPREL] = new[key][_DEPREL]
        if cells[_HEAD:_DEPS] != old[key][_HEAD:_DEPS]:
            cells[_DEPS] = new[key][_DEPS]
    heads = np.array([int(merged[key][_HEAD].replace("_", "-1")) for key in words], np.int32)
    if tree_faults(heads, np.array([0, len(words)], np.int64))[0] & (
        CYCLE | MANY_ROOTS * single_root
    ):
        for key in words:
            merged[key][_HEAD : _DEPS + 1] = new[key][_HEAD : _DEPS + 1]
    comments = dict.fromkeys(re.findall(r"(?m)^#.*", earlier))
    keys = {line.partition("=")[0] for line in comments} | {f"# {status.LEFT_EMPTY} "}
    added = [line for line in re.findall(r"(?m)^#.*", later) if line.partition("=")[0] not in keys]
    return "\n".join([*comments, *added, *map("\t".join, merged.values()), "\n"])
