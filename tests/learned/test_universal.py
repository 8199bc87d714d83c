"""The rules of UD against the validator's own, and results that keep to them."""

from collections import Counter

import numpy as np
import pytest
from made_up import flat

from ensdep import Corpus, combine
from ensdep.ensemble.learned.universal import ud_errors
from ensdep.ensemble.learned.universal.inventory import OUTER, RELATIONS, UPOS
from ensdep.ensemble.learned.universal.rules import check_corpus

LABELS = [name for name in RELATIONS if name not in ("", "root", OUTER)]
LABELS += ["nsubj:outer", "nsubj:pass", *4 * ["punct", "obl", "obj", "det", "advmod"]]
FEATS = "_", "_", "_", "Polarity=Neg", "Poss=Yes", "ExtPos=ADV"


def random_sentence(rng, size):
    """As columns."""
    order, heads = rng.permutation(size), np.zeros(size, int)
    heads[order[1:]] = 1 + order[rng.integers(np.arange(1, size))]
    labels = np.where(heads > 0, rng.choice(LABELS, size), "root")
    tags = np.where(labels == "punct", "PUNCT", rng.choice(UPOS[1:], size))
    return {"head": heads, "deprel": labels, "upos": tags, "feats": rng.choice(FEATS, size)}


def random_parse(seed, sizes):
    rng = np.random.default_rng(seed)
    texts = []
    for number, size in enumerate(sizes):
        forms = " ".join(f"w{k}" for k in range(size))
        columns = {key: " ".join(map(str, x)) for key, x in random_sentence(rng, size).items()}
        texts.append(flat(forms, f"# sent_id = {number}\n# text = {forms}\n", **columns))
    return Corpus.from_string("".join(texts))


def errors_of(corpus):
    return check_corpus(corpus).errors


def arcs(corpus):
    return [
        (head, corpus.label_names[k]) for head, k in zip(corpus.heads, corpus.labels, strict=True)
    ]


def test_the_errors_are_the_validators():
    pytest.importorskip("udtools", reason="udtools is not installed")
    from bench.quality.panel.official import syntax_errors

    corpus = random_parse(0, 40 * [*range(1, 13)])
    theirs, found = syntax_errors(corpus), ud_errors(corpus)
    assert errors_of(corpus).sum() == theirs.total()
    by_kind = Counter()
    for test, count in theirs.items():
        by_kind[next((kind for kind in found if test.startswith(kind)), "rel-upos")] += count
    for kind, words in found.items():
        # One word can break several rules on its tag.
        assert 0 < words.sum() == by_kind[kind] or kind == "rel-upos"


@pytest.mark.parametrize("seed", range(5))
def test_no_more_errors_than_the_cleanest_parser(seed):
    sizes = 3 * [*range(1, 25)]
    parses = [random_parse(10 * seed + k, sizes) for k in range(3)]
    plain = "".join(flat(" ".join(f"w{k}" for k in range(size))) for size in sizes)
    assert errors_of(combine(parses)).sum() <= min(errors_of(each).sum() for each in parses)
    result = combine([*parses, Corpus.from_string(plain)])
    assert errors_of(result).sum() == 0
    assert np.count_nonzero(result.heads == 0) == len(result)


def parsers(*analyses, words="a b c"):
    keys = "upos", "head", "deprel"
    return [Corpus.from_string(flat(words, **dict(zip(keys, x, strict=True)))) for x in analyses]


def test_a_majority_does_not_give_a_verb_two_objects():
    both = "VERB NOUN NOUN", "0 1 1"
    labels = "root obj iobj", "root iobj obj", "root obj obj"
    result = combine(parsers(*((*both, each) for each in labels)))
    assert [label for _, label in arcs(result)].count("obj") < 2


def test_a_label_fits_its_tag():
    inputs = parsers(
        ("VERB AUX NOUN", "0 1 1", "root aux obj"),
        ("VERB VERB NOUN", "0 1 1", "root aux obj"),
        ("VERB VERB NOUN", "0 1 1", "root xcomp obj"),
    )
    result = combine(inputs)
    assert (result.column("upos").tolist()[1], arcs(result)[1][1]) in [
        ("AUX", "aux"),
        ("VERB", "xcomp"),
    ]


def test_other_label_sets_get_no_rules():
    both = "VERB NOUN NOUN NOUN NOUN", "0 1 1 1 1"
    labels = [f"root {each} comp mod" for each in ("obj subj", "subj obj", *3 * ["obj obj"])]
    result = combine(parsers(*((*both, each) for each in labels), words="a b c d e"))
    assert [label for _, label in arcs(result)][1:3] == ["obj", "obj"]
    assert ud_errors(result) == {}


def test_a_correction_is_not_overruled():
    pytest.importorskip("scipy", reason="SciPy is not installed")
    valid, wrong = parsers(
        ("VERB NOUN NOUN", "0 1 1", "root obj iobj"), ("VERB NOUN NOUN", "0 1 1", "root obj obj")
    )
    assert arcs(combine([valid], wrong)) == arcs(wrong)


@pytest.mark.parametrize("seed", range(3))
def test_a_tag_keeps_features_that_came_with_it(seed):
    parses = [random_parse(3 * seed + k, 20 * [8]) for k in range(3)]
    pairs = [
        list(zip(each.column("upos").tolist(), each.column("feats").tolist(), strict=True))
        for each in (combine(parses), *parses)
    ]
    assert all(ours in theirs for ours, *theirs in zip(*pairs, strict=True))
