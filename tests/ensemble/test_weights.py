import pickle
import sys

import numpy as np
import pytest

import ensdep
from ensdep import Corpus, InputError, InputWarning, aggregate, align, estimate_weights
from ensdep.ensemble.weights import SCHEMES
from ensdep.ensemble.weights.base import weigh


def uas(system, gold):
    return (system.heads == gold.heads).mean()


def test_accuracy_and_log_odds():
    gold = Corpus.from_heads([[0, 1, 1, 1]])
    parses = [Corpus.from_heads([tree]) for tree in ([0, 1, 1, 1], [0, 1, 1, 3], [0, 3, 4, 1])]
    assert estimate_weights(parses, gold).per_parser.tolist() == [1, 0.75, 0.5]
    weights = estimate_weights(parses, gold, scheme="log_odds").per_parser
    np.testing.assert_allclose(weights, np.log([4.5 / 0.5, 3.5 / 1.5, 1]))
    with pytest.warns(InputWarning, match="by accuracy instead"):
        assert estimate_weights(parses[2:], gold, scheme="log_odds").per_parser.tolist() == [0.5]


def test_pair_votes_count_labels_up_to_the_colon():
    def labelled(label):
        return Corpus.from_heads([[0, 1]], labels=[["root", label]])

    parses = [labelled("nmod"), labelled("obj"), labelled("nmod:tmod")]
    weights = estimate_weights(parses, labelled("nmod:poss"), votes="pairs")
    assert weights.per_parser.tolist() == [1, 0.5, 1]


def test_an_abstention_is_neither_right_nor_wrong(tokenised):
    paths, gold = tokenised
    weights = estimate_weights([ensdep.read(path) for path in paths], ensdep.read(gold))
    assert weights.per_parser.tolist() == [0.75, 0.75, 1]


def random_corpus(rng, lengths, tags, names):
    return Corpus.from_heads(
        [np.ceil(rng.random(n) * np.arange(n)).astype(int) for n in lengths],
        labels=[rng.choice(names, n).tolist() for n in lengths],
        pos=tags,
    )


def votes_in_context(corpus, scheme):
    for i, heads in enumerate(corpus):
        for word, head in enumerate(heads):
            at = corpus.offsets[i] + word
            yield {
                "pos": corpus.pos_names[corpus.pos[at]],
                "label": corpus.label_names[corpus.labels[at]],
                "arc_length": head and min(abs(head - word - 1), 10),
                "sentence_length": min((len(heads) - 1) // 5, 10),
            }[scheme]


@pytest.mark.parametrize("scheme", ["pos", "label", "arc_length", "sentence_length"])
def test_context_weights_are_smoothed_accuracies(scheme):
    rng = np.random.default_rng(0)

    def text(longest, names):
        lengths = rng.integers(1, longest, 30)
        tags = [rng.choice(names, n).tolist() for n in lengths]
        return [random_corpus(rng, lengths, tags, names) for _ in range(3)]

    (*seen, gold), unseen = text(9, ["b", "c"]), text(70, ["a", "c"])[:2]
    _, found = weigh(estimate_weights(seen, gold, scheme=scheme), align(unseen))
    for parser, new, row in zip(seen, unseen, found, strict=True):
        right = parser.heads == gold.heads
        contexts = np.array(list(votes_in_context(parser, scheme)))
        expected = [
            (right[contexts == value].sum() + 5 * right.mean()) / ((contexts == value).sum() + 5)
            for value in votes_in_context(new, scheme)
        ]
        np.testing.assert_allclose(row, expected)


@pytest.mark.parametrize("scheme", ["agreement", "crh", "cim"])
def test_parsers_are_ranked_without_gold(made_up, scheme):
    parses, gold = made_up([0.3, 0.9, 0.3, 0.6, 0.3], n_sentences=600)
    weights = estimate_weights(parses, scheme=scheme).per_parser
    assert weights.argsort()[-2:].tolist() == [3, 1]
    assert uas(aggregate(parses, scheme), gold) > uas(aggregate(parses), gold)


def test_crh_stops_at_a_fixed_point(made_up):
    parses, _ = made_up([0.5, 0.7, 0.6, 0.6])
    weights = estimate_weights(parses, scheme="crh").per_parser
    consensus = aggregate(parses, weights, decoder="word").heads
    loss = np.array([(each.heads != consensus).sum() + 0.5 for each in parses])
    np.testing.assert_allclose(weights, -np.log(loss / loss.sum()))


@pytest.mark.parametrize("decoder", ["auto", "eisner", "attardi", "word"])
def test_the_meta_classifier_learns_whom_to_trust_where(decoder):
    pytest.importorskip("sklearn")
    flat, chain = [0, 1, 1], [0, 1, 2]
    tags = [["V", "N", "ADV"], ["V", "N", "ADJ"]] * 100
    gold = Corpus.from_heads([flat, chain] * 100)
    parses = [Corpus.from_heads([tree] * 200, pos=tags) for tree in (flat, flat, chain)]
    weights = estimate_weights(parses, gold, scheme="meta")
    assert uas(aggregate(parses, weights, decoder=decoder), gold) == 1
    assert uas(aggregate(parses, decoder=decoder), gold) < 0.9


def test_the_meta_classifier_names_its_extra(made_up, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    with pytest.raises(InputError, match="`learn` extra"):
        estimate_weights(*made_up([0.5, 0.6]), scheme="meta")


@pytest.mark.parametrize("votes", ["heads", "pairs"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_takes_different_tokens_and_pickles(tokenised, scheme, votes):
    if scheme == "meta":
        pytest.importorskip("sklearn")
    paths, gold = tokenised
    parses = [ensdep.read(path) for path in paths]
    weights = estimate_weights(parses, ensdep.read(gold), scheme=scheme, votes=votes)
    result = aggregate(parses, pickle.loads(pickle.dumps(weights)), votes=votes, confidence=True)
    assert ensdep.count_faults(result).not_tree == 0
    assert result[0][1] == 4
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()


@pytest.mark.parametrize("scheme", ["agreement", "crh", "cim"])
def test_identical_parsers_weigh_the_same(made_up, scheme):
    parses, gold = made_up([1, 1, 1])
    assert uas(aggregate(parses, scheme), gold) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "pos"}, "need POS tags.*arc_length"),
        ({"scheme": "label"}, "need dependency labels"),
        ({"votes": "pairs"}, "no dependency labels"),
    ],
)
def test_head_lists_lack_what_some_schemes_need(made_up, options, message):
    with pytest.raises(InputError, match=message):
        estimate_weights(*made_up([0.5, 0.6]), **options)


def test_weights_fit_one_number_of_parsers(made_up):
    parses, gold = made_up([0.5, 0.6, 0.7])
    with pytest.raises(InputError, match="for 3 parsers, but there are 2"):
        aggregate(parses[:2], estimate_weights(parses, gold))


def test_an_empty_validation_set_is_refused():
    with pytest.raises(InputError, match="gold has no word"):
        estimate_weights([Corpus.from_heads([])], Corpus.from_heads([]))


@pytest.mark.parametrize("scheme", ["agreement", "crh"])
def test_no_parser_takes_over_by_agreeing_with_itself(made_up, scheme):
    parses, _ = made_up([1, 0.5, 0.5])
    weights = estimate_weights(parses, scheme=scheme).per_parser
    assert weights.max() < weights.sum() / 2


def test_the_meta_classifier_learns_the_same_from_runs(made_up, monkeypatch):
    pytest.importorskip("sklearn")
    parses, gold = made_up([0.8, 0.5, 0.6])
    aligned = ensdep.align(parses)
    _, whole = weigh(ensdep.estimate_weights(aligned, gold, scheme="meta"), aligned)
    monkeypatch.setattr("ensdep.ensemble.weights.meta._RUN_VOTES", 500)
    _, pieces = weigh(ensdep.estimate_weights(aligned, gold, scheme="meta"), aligned)
    np.testing.assert_allclose(pieces, whole, atol=1e-6)


def test_look_alikes_that_take_the_weight_are_named(made_up, recwarn):
    parses, _ = made_up([0.1, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2], n_words=20)
    ensdep.estimate_weights(parses, scheme="agreement")
    assert not recwarn
    copy = parses[0].with_parse(parses[0].heads, name="copy")
    with pytest.warns(ensdep.InputWarning, match=r"2 of the 8 parsers \(parser 1, copy\).* 100%"):
        ensdep.aggregate([*parses, copy], "agreement")
