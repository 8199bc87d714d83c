"""Partial corrections: each filled cell is kept, and the rest is decided around it."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import flat

from ensdep import Corpus
from ensdep.corpus.alignment.stretches import Placed
from ensdep.ensemble.learned import Settings, built_in_scorers
from ensdep.ensemble.learned.annotation import annotate
from ensdep.ensemble.learned.passage import TAGS, Passage


def placed(corpus):
    return Placed(corpus, corpus.parts.text.edges[corpus.offsets[:-1]])


def annotated(passage, **settings):
    scorers, marks = built_in_scorers(), np.zeros(0, np.int64)
    return annotate(
        passage, lambda each: scorers[each.task](each), Settings(**settings), marks, corrected=True
    )


@pytest.mark.parametrize("decoder", ["auto", "eisner", "mst"])
@pytest.mark.parametrize("seed", range(3))
def test_cells_of_any_tree_are_kept(parses, gold, decoder, seed):
    rng = np.random.default_rng(seed)
    passage = Passage(list(map(placed, parses[:3])), "abc", placed(gold))
    words = passage.gold
    parents = np.full(len(words.parents), -1)
    for first, stop in zip(words.offsets, words.offsets[1:], strict=False):
        order = first + rng.permutation(stop - first)
        parents[order[1:]] = order[rng.integers(np.arange(1, len(order)))]
    columns = {name: rng.permutation(words.columns[name]) for name in TAGS}
    others = np.delete(np.arange(len(passage.names["deprel"])), passage.root)
    columns["deprel"] = np.where(parents < 0, passage.root, rng.choice(others, len(parents)))
    for name, codes in columns.items():
        columns[name] = np.where(rng.random(len(codes)) < 0.3, codes, -1).astype(np.int32)
    has_head = rng.random(len(parents)) < 0.4
    passage.gold = replace(
        words, parents=np.where(has_head, parents, -2), columns=words.columns | columns
    )

    result = annotated(passage, decoder=decoder)
    tree = Corpus.from_heads(np.split(result.parse.heads, words.offsets[1:-1]))
    assert (tree.parents == parents)[has_head].all()
    assert np.count_nonzero(tree.parents == -1) == len(gold)
    assert np.array_equal(result.parse.labels == passage.root, tree.parents == -1)
    found = {**result.words.columns, "deprel": result.parse.labels}
    for name, codes in columns.items():
        assert (found[name] == codes)[codes >= 0].all()
    is_sure = has_head & (columns["deprel"] >= 0)
    assert (result.parse.confidence[is_sure] == 1).all()
    assert (result.parse.confidence[~is_sure & (parents >= 0)] < 1).all()


@pytest.mark.parametrize("trusted", "ab")
def test_a_trusted_parser_decides_a_tie(trusted):
    heads = {"a": "0 1 1", "b": "0 1 2"}
    texts = [flat("x y z", head=each, deprel="root dep dep") for each in heads.values()]
    passage = Passage([placed(Corpus.from_string(text)) for text in texts], "ab")
    assert " ".join(map(str, annotated(passage, trust=trusted).parse.heads)) == heads[trusted]
