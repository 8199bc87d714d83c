import csv
import io
import random
import re
import unicodedata

import numpy as np
import pytest
from corpus_helpers import conllu, load, parse, random_segmentation, random_tree

import ensdep
from bench.papers.shayegh.wsj import RUNS
from ensdep import Corpus, InputError, InputWarning, evaluate
from ensdep.metrics.scores import METRICS


def totals(counts):
    return counts.correct.sum(), counts.gold.sum(), counts.system.sum()


OFFICIAL = (
    *("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    *("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
)


def with_random_tags(chance, text):
    """Few values in each column, so that words are often right in all of them."""
    feats = ["_", "Typo=Yes", "Case=Nom|Number=Sing", "Number=Sing|Typo=Yes|Case=Nom"]
    choices = [["x", "y", "_"], ["NOUN", "VERB"], ["N", "_"], feats]

    def tags(_):
        return "\t".join(
            each[0] if chance.random() < 0.6 else chance.choice(each) for each in choices
        )

    return re.sub(r"_\tX\t_\t_", tags, text)


@pytest.mark.filterwarnings("ignore:.*every value is _")
def test_counts_equal_the_official_scorers_on_random_segmentations():
    udeval = pytest.importorskip("udtools.udeval")
    chance = random.Random(0)
    for _ in range(600):
        text = "".join(chance.choices("abé", k=chance.randint(1, 30)))
        share = chance.choice([0, 0.2, 0.8])
        gold, system = (random_segmentation(chance, text, share) for _ in range(2))
        # A parse on gold's own trees has function words that are right, or nearly.
        gold, system = (with_random_tags(chance, e) for e in (gold, chance.choice([gold, system])))
        official = udeval.evaluate(
            *(udeval.load_conllu(io.StringIO(each), "", {}) for each in (gold, system))
        )
        scores = evaluate(load(system), load(gold))
        for name in OFFICIAL if scores.clas is not None else OFFICIAL[:-3]:
            expected = official[name]
            found = totals(scores.counts(name.lower()))
            assert found == (expected.correct, expected.gold_total, expected.system_total)


def test_long_multiword_token():
    words = [f"w{i}/0" for i in range(300)]
    scores = evaluate(parse(" ".join(["x=150", *words[::2]])), parse(" ".join(["x=300", *words])))
    assert totals(scores.counts("words")) == (150, 300, 150)


def phrases(heads, counted):
    """Every counted word's set of counted descendants. A word on a cycle has none."""

    def ancestors(word):
        seen = []
        while heads[word - 1] and heads[word - 1] not in seen:
            seen.append(word := heads[word - 1])
        return seen

    return {
        frozenset([top, *(word for word in counted if top in ancestors(word))])
        for top in counted
        if top not in ancestors(top)
    }


@pytest.mark.parametrize("punctuation", ["count", "upos"])
def test_phrases_are_compared_as_sets(punctuation):
    chance = random.Random(1)
    lengths = [chance.randint(1, 7) for _ in range(1500)]
    tags = [chance.choices(["NOUN", "NOUN", "PUNCT"], k=n) for n in lengths]
    gold, system = (
        [
            random_tree(chance, n) if chance.random() < 0.8 else chance.choices(range(n + 1), k=n)
            for n in lengths
        ]
        for _ in range(2)
    )
    counted = [
        [i for i, tag in enumerate(row, 1) if punctuation == "count" or tag != "PUNCT"]
        for row in tags
    ]
    scores = evaluate(
        Corpus.from_heads(system), Corpus.from_heads(gold, pos=tags), punctuation=punctuation
    )
    assert scores.counts("f1").correct.tolist() == [
        len(phrases(a, words) & phrases(b, words))
        for a, b, words in zip(gold, system, counted, strict=True)
    ]


def test_phrase_with_an_unaligned_word_is_wrong():
    scores = evaluate(parse("a/2 b/3 c/0 de/3"), parse("a/2 b/3 c/0 d/3 e/3"))
    assert totals(scores.counts("f1")) == (2, 5, 4)


@pytest.mark.filterwarnings("ignore:no word of")
def test_options():
    gold = parse("a/0/root/VERB %/1/obj:x/SYM $/1/punct/PUNCT", "b/0 c/1 d/1")
    system = parse("a/0 %/1/obj $/2/punct", "b/0 c/1 d/2")
    for options, expected in [
        ({}, (4, 6, 6)),
        ({"full_labels": True}, (3, 6, 6)),
        ({"punctuation": "upos"}, (4, 5, 5)),
        ({"punctuation": "conllx"}, (3, 5, 5)),
        ({"max_length": 2}, (0, 0, 0)),
        ({"max_length": 2, "punctuation": "upos"}, (2, 2, 2)),
        ({"max_length": 10**30}, (4, 6, 6)),
    ]:
        assert totals(evaluate(system, gold, **options).counts("las")) == expected


def test_options_across_segmentations():
    gold = parse("a/0/root/VERB !!/1/punct/PUNCT", "b/0 c/1 d/1")
    system = parse("a/0 !/1 !/1 b/1 cd/1")
    assert totals(evaluate(system, gold, punctuation="conllx").counts("uas")) == (1, 4, 3)
    assert totals(evaluate(system, gold, max_length=2).counts("uas")) == (1, 2, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"punctuation": "upos"}, "no UPOS tags"),
        ({"punctuation": "conllx"}, "no word forms"),
        ({"punctuation": True}, "expected one of count"),
        ({"max_length": 0}, "at least 1"),
        ({"max_length": 2.5}, "whole number"),
    ],
)
def test_option_that_cannot_apply(options, message):
    corpus = Corpus.from_heads([[0]], pos=[["SYM"]])
    with pytest.raises(InputError, match=message):
        evaluate(corpus, corpus, **options)


def test_scores_that_need_labels():
    scores = evaluate(Corpus.from_heads([[0]]), parse("a/0"))
    assert (scores.uas, scores.las, scores.clas) == (1, None, None)
    with pytest.raises(InputError, match="las needs labels"):
        scores.counts("las")
    assert evaluate(parse("a/0/TOP"), parse("a/0/TOP")).clas is None


def test_an_empty_column_is_scored_as_officially_with_a_warning():
    scores = evaluate(parse("a/0 b/1"), parse("a/0 b/1", name="gold"))
    assert scores.upos == 1
    with pytest.warns(InputWarning, match="gold has no LEMMA"):
        assert scores.blex == 1


def test_by_label():
    gold = parse("a/0 b/1/obj c/1/obj:x d/1/obj ef/1/det")
    system = parse("a/0 b/1/obj c/2/obj d/1/obl e/1/det f/1/det")
    scores = evaluate(system, gold).by_label()
    assert scores.labels == ["obj", "det", "root", "obl"]
    assert scores.precision == {"obj": 1 / 2, "det": 0, "root": 1, "obl": 0}
    assert scores.recall == {"obj": 1 / 3, "det": 0, "root": 1, "obl": None}
    assert scores.f1["obj"] == 2 / 5
    assert scores.confusions == {("obj", "obl"): 1}
    full = evaluate(system, gold, full_labels=True).by_label()
    assert full.confusions == {("obj", "obl"): 1, ("obj:x", "obj"): 1}


def test_joined_scores():
    parts = [evaluate(parse("a/0 b/1/obj"), parse("a/0 b/1/obl")), evaluate(*[parse("c/0")] * 2)]
    total = ensdep.Scores.join(parts, ["las"], by_label=True)
    assert total.counts("las").correct.tolist() == [1, 1]
    assert total.by_label().correct == {"root": 2}
    with pytest.raises(InputError, match="joined without clas"):
        total.counts("clas")


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
@pytest.mark.parametrize(
    "middle", [[], ["other/0 words/1 here/1"], ["cat/0 cat/1 sat/1"], ["cat/0 sat/1"]]
)
def test_a_lost_sentence_counts_as_wrong_in_every_metric(middle):
    first, last = "the/2/det dog/0/root/NOUN ran/2", "ab=2 a/0 b/1 end/1"
    gold = parse(first, "cat/0 sat/1", last)
    scores = evaluate(load(conllu(first, *middle, last), lenient=True), gold)
    for metric in METRICS:
        counts, whole = scores.counts(metric), evaluate(gold, gold).counts(metric).gold.tolist()
        assert counts.gold.tolist() == counts.system.tolist() == whole
        assert counts.correct.tolist() == [
            whole[0],
            whole[1] * (middle == ["cat/0 sat/1"]),
            whole[2],
        ]


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
def test_lenient_scores_of_odd_parses():
    gold = parse("a/0 12/1", "b/0")
    respelled = evaluate(load(conllu("a/0 NUM/1", "b/0"), lenient=True), gold)
    assert (respelled.las, respelled.tokens, respelled.sentences) == (1, 1, 1)
    empty = evaluate(load("", lenient=True), gold)
    assert {empty.get(metric) for metric in METRICS} == {0}
    assert empty.by_label().recall == {"root": 0, "dep": 0}
    for nothing in load("", lenient=True), gold.take([]):
        assert not any(
            evaluate(load(conllu("b/0"), lenient=True), nothing).to_dict(METRICS).values()
        )
    assert evaluate(gold, load(conllu("b/0"), lenient=True)).las == 1
    lists = evaluate(load("0 1\n0 1 1 1\n2 0 2\n", lenient=True), load("0 1\n0\n2 0 2\n"))
    assert totals(lists.counts("uas")) == (5, 6, 6)


@pytest.mark.filterwarnings("ignore:.*every value is _")
@pytest.mark.parametrize(("multiword", "metrics"), [(0, METRICS), (0.3, ["tokens", "sentences"])])
def test_decomposed_accents_change_no_score(multiword, metrics):
    chance = random.Random(2)
    for _ in range(30):
        text = "".join(chance.choices("abé", k=20))
        gold, system = (random_segmentation(chance, text, multiword) for _ in range(2))
        decomposed = unicodedata.normalize("NFD", system)
        found, expected = (evaluate(load(each), load(gold)) for each in (decomposed, system))
        assert list(map(found.get, metrics)) == list(map(expected.get, metrics))


def test_a_token_of_white_space_is_no_word():
    spaced, plain = parse("a/0 \u00a0/1 b/1"), parse("a/0 b/1")
    for scores in evaluate(spaced, plain), evaluate(plain, spaced), evaluate(spaced, spaced):
        assert (scores.n_words, scores.las, scores.f1, scores.tokens) == (2, 1, 1, 1)


def test_paths(tmp_path):
    for name, sentence in ("system", "a/0 b/1"), ("gold", "a/2 b/0"):
        (tmp_path / name).write_text(conllu(sentence, "c/0 d/1"))
    system, gold = tmp_path / "system", str(tmp_path / "gold")
    assert evaluate(system, gold).uas == -ensdep.compare(system, gold, gold).difference == 0.5
    assert list(ensdep.compare_many([system, gold], gold)) == [("system", "gold")]


def test_a_sentence_too_long_to_decode_is_scored():
    chain = Corpus.from_heads([list(range(14_000))])
    assert evaluate(chain, chain).f1 == 1


def test_dropped_heads():
    full = Corpus.from_heads([[0, 1]])
    partial = full.with_parse([0, -1])
    assert totals(evaluate(partial, full).counts("uas")) == (1, 2, 2)
    assert totals(evaluate(partial, partial).counts("uas")) == (1, 1, 1)


def test_upper_case_root():
    with pytest.warns(InputWarning, match="ROOT where gold has root"):
        assert evaluate(parse("a/0/ROOT"), parse("a/0/root")).las == 0
    assert evaluate(parse("a/0/root"), parse("a/0/ROOT")).las == 1


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
def test_official_scores(data):
    with open(data / "conll18/official-scores.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 40
    for row in rows:
        folder = data / "conll18" / row["set"]
        scores = evaluate(*(ensdep.read(folder / f"{n}.conllu") for n in (row["system"], "gold")))
        assert (f"{100 * scores.uas:.2f}", f"{100 * scores.las:.2f}") == (row["UAS"], row["LAS"])


@pytest.mark.filterwarnings("ignore:.*every value is _")
@pytest.mark.parametrize("case", ["sys1", "sys2", "sys-space", "case", "func"])
def test_official_scorers_own_cases(data, case):
    folder = data / "format/scorer"
    names = (case, "gold") if case.startswith("sys") else (f"{case}-sys", f"{case}-gold")
    scores = evaluate(*(ensdep.read(folder / f"{name}.conllu") for name in names))
    lines = next(folder.glob(f"{case}-expected.*")).read_text().splitlines()
    expected = {row[0]: row[1:4] for row in (line.replace("|", "").split() for line in lines)}
    for name in OFFICIAL:
        counts = scores.counts(name.lower())
        shares = [f"{100 * each:.2f}" for each in (counts.precision, counts.recall, counts.score)]
        assert (list(map(str, totals(counts))) if case == "func" else shares) == expected[name]


@pytest.mark.parametrize(
    ("parser", "published"),
    [
        ("CRFAE", [53.0, 4.5, 50.4, 4.2]),
        ("NDMV", [48.1, 3.6, 52.0, 1.8]),
        ("NEDMV", [51.0, 3.4, 53.6, 0.9]),
        ("LNDMV", [62.4, 0.6, 63.4, 0.5]),
        ("SibNDMV", [64.3, 0.2, 64.9, 0.3]),
    ],
)
def test_individuals_in_table_4_of_shayegh_et_al(data, parser, published):
    runs = RUNS[parser]
    folder = data / "wsj/individuals"
    gold = ensdep.read(folder / "Gold/te.txt")
    scores = [evaluate(ensdep.read(next(folder.glob(f"{parser}/{n}/te.*"))), gold) for n in runs]
    uas, f1 = 100 * np.array([[each.uas, each.f1] for each in scores]).T
    assert [uas.mean(), uas.std(), f1.mean(), f1.std()] == pytest.approx(published, abs=0.1)
