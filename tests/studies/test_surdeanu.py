import numpy as np
import pytest

import ensdep
from bench.papers import surdeanu
from bench.papers.parsers import SetupError, Treebank
from bench.papers.study import panels, tables

pytestmark = pytest.mark.filterwarnings("ignore:voting word by word")


def damaged(gold, words):
    """Gold with a wrong label on the words picked."""
    labels = gold.labels.copy()
    labels[words] = len(gold.label_names)
    return gold.with_parse(gold.heads, labels, [*gold.label_names, "dep"])


def flat(text):
    return [
        [(form, "X", min(i, 1), "dep" if i else "root") for i, form in enumerate(sentence.split())]
        for sentence in text.split("|")
    ]


def test_only_sentences_segmented_alike_are_kept(write):
    gold = ensdep.read(write("gold.conllu", flat("a b|c d|e|f g|e|h")))
    parses = {
        "splits": ensdep.read(write("1.conllu", flat("a|b|c d|e|f g|e|h"))),
        "joins": ensdep.read(write("2.conllu", flat("a b|c d|e|fg|e|h"))),
    }
    shared = panels.same_words(panels.Outputs(parses, gold))
    for corpus in (shared.gold, *shared.parses.values()):
        assert [corpus.forms(i) for i in range(len(corpus))] == [["c", "d"], ["e"], ["e"], ["h"]]

    panel = panels.submitted_panel("toy", panels.Outputs(parses, gold))
    assert (panel.dev.gold.forms(0), panel.test.gold.forms(1)) == (["c", "d"], ["h"])


@pytest.mark.parametrize("scheme", ["uniform", *tables.CONTEXTS])
def test_order_and_weights_come_from_validation_alone(treebank, scheme):
    gold = Treebank(treebank).splits["test"]
    wrong = damaged(gold, slice(1, None))
    panel = panels.Panel(
        "toy",
        dev=panels.Outputs({"a": wrong, "b": gold}, gold),
        test=panels.Outputs({"a": gold, "b": wrong}, gold),
    )
    assert panel.members == ["b", "a"]
    assert ensdep.evaluate(panel.ensemble("eisner", scheme), gold).las < 0.5


def test_a_blind_ensemble_takes_the_segmentation_most_agreed_on(write):
    texts = ["a|b|c|d", "a b|c d", "a b|c d"]
    parses = [ensdep.read(write(f"{i}.conllu", flat(text))) for i, text in enumerate(texts)]
    assert panels.blind_ensemble(parses, "eisner").lengths.tolist() == [2, 2]


def test_stars_mark_significant_steps_only(treebank):
    gold = Treebank(treebank).splits["test"]
    systems = {"poor": damaged(gold, slice(None)), "close": damaged(gold, [0]), "best": gold}
    rows = [row.strip("| ").split(" | ") for row in tables.ranked(systems, gold).splitlines()[2:]]
    assert [(name, "*" in las, "*" in uas) for name, las, uas in rows] == [
        ("best", False, False),
        ("close", True, False),
        ("poor", False, False),
    ]
    assert tables.difference(systems["poor"], gold, gold) == "-100.00 (p < 0.001)"


def test_the_report_has_every_table(treebank):
    pytest.importorskip("sklearn")
    random = np.random.default_rng(0)

    class NoisyPool:
        def __init__(self):
            self.treebank = Treebank(treebank)

        def output(self, _name, split):
            gold = self.treebank.splits[split]
            return damaged(gold, random.random(len(gold.heads)) < 0.2)

    pool = NoisyPool()
    parses = {name: pool.output(name, "test") for name in "abcde"}
    submissions = {"task": panels.Outputs(parses, pool.treebank.splits["test"])}
    report = "\n".join(surdeanu.report(pool, submissions))
    assert all(f"## Table {number}:" in report for number in range(1, 8))
    assert "| Eisner, the other 3 |" in report
    assert "| Eisner, all − stacked | +" in report


def test_missing_submissions_come_with_a_way_to_get_them(tmp_path):
    with pytest.raises(SetupError, match=r"gold\.conllu.*github"):
        panels.read_submissions(tmp_path / "absent")
