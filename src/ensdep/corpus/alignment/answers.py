"""Adds each partial correction to an earlier correction of the same words, cell by cell."""

import io
import re
from dataclasses import replace

import numpy as np

from ..._decoders._core import CYCLE, INCOMPLETE, MANY_ROOTS, tree_faults
from ..arrays import Int64, Mask
from ..core import Corpus
from ..formats.layouts import CONLLU
from ..reading import Reader

STATUS, ANSWERED = "review_status", "answered"
"""In a sentence with this comment ``_`` is no answer, even if every word has a head."""
MERGED = "review_merged"
"""The comment that counts the earlier corrections within one."""

_FORM, _HEAD, _DEPREL, _DEPS, _MISC = map(CONLLU.index, ("form", "head", "deprel", "deps", "misc"))


def says(corpus: Corpus, key: str, word: str) -> Mask:
    """Whether each sentence has this word in its comment with the key."""
    if not (found := corpus.comment(key)):
        return np.zeros(len(corpus), bool)
    return np.array([word in name.split() for name in found.names], bool)[found.codes]


def is_whole(gold: Corpus) -> Mask:
    """Whether each corrected sentence is to be taken as written."""
    return np.asarray((gold.faults & INCOMPLETE == 0) & ~says(gold, STATUS, ANSWERED))


def add_up(gold: Corpus, starts: Int64, ends: Int64, single_root: bool) -> tuple[Corpus, Mask]:
    """Gold with the earlier cells in each partial sentence, and which sentences gave theirs.

    The sentences stand between `starts` and `ends`, or nowhere if those are negative.
    """
    text, is_added = gold.parts.text, np.zeros(len(gold), bool)
    order = np.lexsort((ends, starts))
    earlier, later = order[:-1], order[1:]
    is_pair = (starts[later] >= 0) & ~is_whole(gold)[later]
    for values in starts, ends, gold.lengths:
        is_pair &= values[earlier] == values[later]
    if not (text and gold.format == "conllu" and is_pair.any()):
        return gold, is_added
    merged: dict[int, str] = {}
    for pair in zip(earlier[is_pair].tolist(), later[is_pair].tolist(), strict=True):
        old, new = (merged.get(k) or gold[k : k + 1].to_bytes().decode() for k in pair)
        spelled = [list(map(text.tokens.token, range(*gold.offsets[k : k + 2]))) for k in pair]
        if both := _overlaid(old, new, *spelled, single_root=single_root):
            merged[pair[1]], is_added[pair[0]] = both, True
    order = np.arange(len(gold))
    order[list(merged)] = len(gold) + np.arange(len(merged))
    added = Reader("conllu").read_words(io.StringIO("".join(merged.values())))
    parts = (gold + added).take(order).parts
    assert parts.text
    places = {name: getattr(gold.parts, name) for name in ("name", "lines", "files")}
    return Corpus(replace(parts, text=replace(parts.text, tokens=text.tokens), **places)), is_added


def _overlaid(
    earlier: str, later: str, old_text: list[str], new_text: list[str], *, single_root: bool
) -> str | None:
    """The earlier sentence with each cell that the later fills, less any arcs that clash.

    The texts are the parsers' characters under each word. None if the words are not the same.
    """
    old, new = (
        {row[0]: row for line in text.split("\n") if (row := line.split("\t"))[0][:1].isdigit()}
        for text in (earlier, later)
    )
    words = [key for key in old if key.isdigit()]
    if {key for key in old.keys() ^ new.keys() if "." not in key}:
        return None
    for key, ours, theirs in zip(words, old_text, new_text, strict=True):
        if new[key][_FORM] == theirs != old[key][_FORM]:
            if old[key][_FORM] == ours:
                return None
            new[key][_FORM] = "_"  # only the earlier has mended it
    merged = {key: list(cells) for key, cells in old.items()}
    for key in old.keys() & new.keys():
        pairs = zip(old[key], new[key], strict=False)
        cells = merged[key] = [a if b == "_" else b for a, b in pairs]
        given = f"{old[key][_MISC]}|{new[key][_MISC]}".split("|")
        attributes = {each.partition("=")[0]: each for each in given if each != "_"}
        cells[_MISC] = "|".join(attributes.values()) or "_"
        if cells[_HEAD] != old[key][_HEAD] != "_":
            cells[_DEPREL] = new[key][_DEPREL]
        if cells[_HEAD:_DEPS] != old[key][_HEAD:_DEPS]:
            cells[_DEPS] = new[key][_DEPS]
    heads = np.array([int(merged[key][_HEAD].replace("_", "-1")) for key in words], np.int32)
    faults = tree_faults(heads, np.array([0, len(words)], np.int64))[0]
    if faults & (CYCLE | MANY_ROOTS * single_root):
        for key in words:
            merged[key][_HEAD : _DEPS + 1] = new[key][_HEAD : _DEPS + 1]
    lines = [*_comments(earlier, later), *map("\t".join, merged.values())]
    return "\n".join([*lines, "\n"])


def _comments(earlier: str, later: str) -> list[str]:
    """The earlier sentence's, and the later one's other keys, but for how to read its cells."""
    old, new = (re.findall(r"(?m)^#.*", text) for text in (earlier, later))
    counter = f"# {MERGED} = "
    count = 1 + sum(
        int(line.removeprefix(counter)) for line in old if re.fullmatch(counter + r"\d+", line)
    )
    keys = {line.partition("=")[0] for line in old}
    new = [line for line in new if line.partition("=")[0] not in keys and "# review_" not in line]
    return [*(line for line in old if not line.startswith(counter)), *new, f"{counter}{count}"]
