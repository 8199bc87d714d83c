"""DEPS and empty nodes.

A sentence with an input's words and tree has that input's graph. Any other has the arcs of its own
tree, and each further edge of an input whose two words both have that input's arcs.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ....corpus import Corpus
from ....corpus.arrays import Int32, Int64, Mask
from ....corpus.formats.layouts import CONLLU
from .._model import number
from ..lines import Strings, join, ranks_among_equal
from ..passage import Words
from .carrying import Carrier, Carriers, all_in_sentence


class Tree(NamedTuple):
    """The result's words with their `parents`, and its HEAD and DEPREL columns."""

    words: Words
    heads: Int32
    labels: Int32
    label_names: Strings
    numbers: Strings
    """From 0 to the longest sentence's length."""


class Graph(NamedTuple):
    cells: Strings | None
    """DEPS of each word."""
    empty_nodes: Strings
    sentences: Int64
    words_before: Int64
    """For each empty node, the words of its sentence that stand before it."""


class _Input:
    """An input that has DEPS, with its arrays over the result's words."""

    def __init__(self, carrier: Carrier, tree: Tree) -> None:
        self.carrier, match, source = carrier, carrier.match, carrier.source
        self.own = np.append(source.kept, 0)[match.partners]
        self.cells = carrier.lines.field(carrier.lines.words, "deps")[self.own]
        self.is_filled = match.exact & ~self.cells.equals("_")
        self.has_arc = match.exact_arc & (match.parents == tree.words.parents)
        self.has_arc &= match.carry(source.words.columns["deprel"]) == tree.labels
        self.has_words = carrier.in_result(carrier.has_same_words)
        self.has_graph = self.has_words & all_in_sentence(
            self.has_arc & self.is_filled, tree.words.offsets
        )


def has_graph(corpus: Corpus) -> bool:
    deps = corpus.column("deps")
    return bool(deps and set(deps.names) - {"_"})


def carry_graphs(
    carriers: Carriers, tree: Tree, *, is_wanted: bool, is_whole_text: bool, lost: Counter[str]
) -> Graph:
    """With `is_wanted`, there is a graph even if no input has one in this part of the text."""
    offsets = tree.words.offsets
    lengths, nothing = np.diff(offsets), np.zeros(0, np.int64)
    having = [c for c in carriers.all if len(c.lines.filled(c.lines.words, "deps")[1])]
    inputs = [_Input(each, tree) for each in having]
    chosen = _choose(inputs, carriers.gold, offsets)

    nodes, sentences, before, n_dropped = [], [nothing], [nothing], np.zeros(len(lengths), np.int64)
    for carrier in carriers.all:
        if not len((lines := carrier.lines).empty_nodes):
            continue
        own = lines.empty_node_sentences
        items = carrier.sentence_at[own]
        kept = chosen[items] == (having.index(carrier) if carrier in having else -2)
        if carrier is carriers.gold:
            kept = carrier.has_same_words[own]
        fields = [lines.field(lines.empty_nodes[kept], name) for name in CONLLU.columns]
        nodes.append(join(*fields, between="\t"))
        sentences.append(items[kept])
        before.append((lines.words_before_empty - carrier.source.placed.corpus.offsets[own])[kept])
        n_dropped = np.maximum(n_dropped, np.bincount(items[~kept], minlength=len(lengths)))
    graph = Graph(None, Strings.concatenate(nodes), *map(np.concatenate, (sentences, before)))
    is_open = chosen < 0
    lost["empty nodes"] += int(n_dropped[is_open].sum())
    if not (inputs or is_wanted):
        return graph

    source_of = np.repeat(chosen, lengths)
    for k, each in enumerate(inputs):
        source_of[(source_of == k) & ~each.is_filled] = -1
    labels = tree.label_names[tree.labels]
    if len(graph.empty_nodes) or not is_whole_text:
        # UD allows no orphan in the graphs of a file that has empty nodes.
        orphans = np.flatnonzero(labels.field(":", 0).equals("orphan"))
        labels = labels.replaced(orphans, Strings.repeated("dep", len(orphans)))
    cells = _new_cells(inputs, tree, labels, source_of < 0, lost)
    pool = Strings.concatenate([*(each.cells for each in inputs), cells])
    words = np.arange(len(source_of))
    return graph._replace(cells=pool[source_of % (len(inputs) + 1) * len(words) + words])


def _choose(inputs: list[_Input], gold: Carrier | None, offsets: Int64) -> Int64:
    """For each sentence, the input whose graph it has, or -1. Like graphs vote together."""
    if not inputs:
        return np.full(len(offsets) - 1, -1)
    has_graph = np.stack([each.has_graph for each in inputs])
    graphs = np.stack([_sentence_hashes(each.cells, offsets) for each in inputs])
    ballots = number(graphs.ravel(), np.tile(np.arange(len(offsets) - 1), len(inputs)))
    votes = np.bincount(ballots, has_graph.ravel())[ballots].reshape(graphs.shape) * has_graph
    if (first := inputs[0]).carrier is gold:
        has_any = ~all_in_sentence(~first.is_filled, offsets)
        votes[0, first.has_words & has_any] = len(inputs) + 1
    return np.where(votes.any(axis=0), votes.argmax(axis=0), -1)


def _sentence_hashes(cells: Strings, offsets: Int64) -> Int64:
    sentences = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return cells.grouped(sentences, len(offsets) - 1, " ").hashes()


def _new_cells(
    inputs: list[_Input], tree: Tree, labels: Strings, is_open: Mask, lost: Counter[str]
) -> Strings:
    """DEPS for the open words."""
    offsets = tree.words.offsets
    sentence_of = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    is_free = is_open.copy()
    words, heads, names, unfit = [], [], [], np.zeros(len(is_open), np.int64)
    for each in inputs:
        rows = np.flatnonzero(is_open & each.is_filled)
        edges, owners = each.cells[rows].split("|")
        dependents, (targets, relations) = rows[owners], edges.partition(":")
        corpus, own, ids = (
            each.carrier.source.placed.corpus,
            each.own[dependents],
            targets.integers(),
        )
        sentences = np.searchsorted(corpus.offsets, own, side="right") - 1
        is_word = (ids > 0) & (ids <= corpus.lengths[sentences]) & (relations.sizes > 0)
        found = each.carrier.word_of[np.where(is_word, corpus.offsets[sentences] + ids - 1, 0)]
        is_word &= (found >= 0) & (found != dependents)
        is_word &= sentence_of[found] == sentence_of[dependents]
        fits = is_word & each.has_arc[dependents]
        fits &= each.has_arc[found] | (found == tree.words.parents[dependents])
        is_further = ids != corpus.heads[own]
        unfit = np.maximum(unfit, np.bincount(dependents[is_further & ~fits], minlength=len(unfit)))
        fits &= is_free[dependents]
        is_free[dependents[fits]] = False
        words.append(dependents[fits])
        heads.append((found + 1 - offsets[sentence_of[dependents]])[fits])
        names.append(relations[fits])
    lost["edges in DEPS"] += int(unfit.sum())

    # An edge such as 4:obl:in stands for the tree's 4:obl.
    lacks_arc = is_open.copy()
    for own_words, own_heads, relations in zip(words, heads, names, strict=True):
        basic = labels[own_words]
        stops = np.minimum(relations.starts + basic.sizes + 1, relations.stops)
        opening = Strings.between(relations.data, relations.starts, stops).strip(":")
        is_arc = (own_heads == tree.heads[own_words]) & opening.equals(basic)
        lacks_arc[own_words[is_arc]] = False
    all_words = np.concatenate([*words, np.flatnonzero(lacks_arc)])
    all_heads = np.concatenate([*heads, tree.heads[lacks_arc]])
    coded = Strings.concatenate([*names, labels[lacks_arc]]).column()
    ranks = np.argsort(np.argsort(np.array(coded.names, object)))[coded.codes]
    order = np.lexsort((ranks, all_heads, all_words))
    order = order[ranks_among_equal(all_words, all_heads, ranks)[order] == 0]
    spelled = Strings.of(coded.names)[coded.codes[order]]
    edges = join(tree.numbers[all_heads[order]], ":", spelled)
    return edges.grouped(all_words[order], len(is_open), "|")
