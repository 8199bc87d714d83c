import itertools

import numpy as np
import pytest

import ensdep
from ensdep import Corpus, InputError, aggregate, aggregate_soft

UNSURE = np.array([[0, 0, 0], [0.6, 0, 0.4], [0.4, 0.6, 0]])


def one_hot(corpus):
    return [np.eye(len(heads) + 1)[[0, *heads]] for heads in corpus]


@pytest.mark.parametrize("decoder", ["auto", "eisner", "mst"])
def test_certain_probabilities_vote_like_trees(made_up, decoder):
    parses, _ = made_up([0.3, 0.5, 0.4], n_words=5)
    weights = [4, 2, 3]
    hard = aggregate(parses, weights, decoder=decoder, confidence=True)
    mixed = [one_hot(parses[0]), parses[1], np.array(one_hot(parses[2]))]
    soft = aggregate_soft(mixed, weights, decoder=decoder, confidence=True)
    # Equally good trees may differ, so compare each sentence's total.
    totals = [np.add.reduceat(each.confidence, each.offsets[:-1]) for each in (hard, soft)]
    np.testing.assert_allclose(*totals)


def test_the_result_has_the_most_expected_right_arcs():
    rng = np.random.default_rng(0)
    lengths, weights = [4, 1, 0, 3, 4, 2], np.array([1, 2, 0.5])
    batches = np.full((3, len(lengths), 6, 6), np.nan)
    for i, n in enumerate(lengths):
        batches[:, i, 1 : n + 1, : n + 1] = rng.dirichlet(np.ones(n + 1), (3, n))
    given = batches.copy()
    result = aggregate_soft(given, weights, lengths=lengths, decoder="mst")
    np.testing.assert_array_equal(given, batches)
    for heads, scores in zip(result, np.tensordot(weights, batches, 1), strict=True):
        n = len(heads)
        trees = [
            tree
            for tree in itertools.product(range(n + 1), repeat=n)
            if not ensdep.count_faults(Corpus.from_heads([tree])).not_tree
        ]
        assert tuple(heads) == max(
            trees, key=lambda t: sum(scores[i + 1, h] for i, h in enumerate(t))
        )


def test_labels_and_words_come_from_the_trees(conllu):
    tree = ensdep.read(conllu("a.conllu", "go/VERB/2/advcl home/ADV/0/root"))
    result = aggregate_soft([UNSURE, tree], [9, 1], confidence=True)
    assert (result.forms(0), result[0].tolist()) == (["go", "home"], [0, 1])
    assert [result.label_names[i] for i in result.labels] == ["root", "dep"]
    np.testing.assert_allclose(result.confidence, 0.54)
    assert aggregate_soft([UNSURE], base=tree).forms(0) == ["go", "home"]


def test_word_by_word_counts_its_non_trees():
    with pytest.warns(ensdep.InputWarning, match="several roots: 1"):
        assert aggregate_soft([np.eye(3)[[0, 0, 0]]], decoder="word")[0].tolist() == [0, 0]


def test_tensors():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(UNSURE, dtype=torch.bfloat16, requires_grad=True)
    assert aggregate_soft([tensor[None], [tensor]], lengths=torch.tensor([2]))[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (-UNSURE, {}, "parser 2, sentence 1, word 1, head 0: .*softmax"),
        (UNSURE * np.nan, {}, "found nan"),
        (np.ones((3, 3)), {}, "word 1: .* sum to 2"),
        ([UNSURE, UNSURE], {}, "for 2 sentences; expected 1"),
        ([np.eye(4)], {}, "sentence 1: expected 3 rows"),
        (np.eye(2), {}, "sentence 1: expected 3 rows"),
        (UNSURE[1:], {}, r"shape \(2, 3\)"),
        ("a.conllu", {}, "expected a Corpus, a batch"),
        (UNSURE, {"lengths": [-1]}, "lengths must be"),
        (Corpus.from_heads([[0, 1]]), {"lengths": [1]}, "lengths differs"),
        (UNSURE, {"decoder": "dpst"}, "expected one of auto, eisner, mst, word"),
        (UNSURE, {"weights": [1]}, "1 weights for 2"),
    ],
)
def test_bad_input(other, options, message):
    with pytest.raises(InputError, match=message):
        aggregate_soft([UNSURE, other], **options)
