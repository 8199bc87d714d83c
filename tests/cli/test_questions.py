"""``ensdep review --words``: which words are asked, and the questions as CoNLL-U."""

import json
import pickle
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import ensdep
from ensdep import Corpus, InputError, InputWarning, review

FILES = ["parser_a.conllu", "parser_b.conllu", "parser_c.conllu"]


def cells(text):
    """The row of each word, under its sent_id and ID."""
    rows = {}
    for line in text.splitlines():
        if line.startswith("# sent_id"):
            name = line.split()[-1]
        elif line[:1].isdigit():
            rows[name, line.split("\t")[0]] = line.split("\t")
    return rows


def asked(text):
    return {key for key, row in cells(text).items() if "Ask=Yes" in row[9].split("|")}


def filled(text, arcs):
    """The questions as they come back from an annotation tool, with these heads and labels."""
    rows = cells(text)
    for key in asked(text):
        rows[key][6:8] = arcs[key]
    edited = iter(rows.values())
    lines = ("\t".join(next(edited)) if line[:1].isdigit() else line for line in text.split("\n"))
    return "\n".join(lines)


def answered(text):
    gold = cells(Path("gold.conllu").read_text("utf-8"))
    return filled(text, {key: row[6:8] for key, row in gold.items()})


def two_word_sentences(*parsers):
    """A corpus for each parser, from its ``(lemma, feats, label)`` of each first word."""
    lines = "1\tw{}\t{}\tNOUN\t_\t{}\t2\t{}\t_\t_\n2\tgo\tgo\tVERB\t_\tMood=Ind\t0\troot\t_\t_\n\n"
    return [
        Corpus.from_string("".join(lines.format(n, *word) for n, word in enumerate(words)))
        for words in parsers
    ]


def test_questions_are_disputed_words_with_nothing_filled_in(cli):
    text = cli("review --words 10", *FILES).out
    assert text == review(FILES, words=10).corpus.to_bytes().decode()
    combined = cells(cli("combine", *FILES).out)
    parsers = [cells(Path(name).read_text("utf-8")) for name in FILES]
    assert len(asked(text)) == 10
    for key, row in cells(text).items():
        assert row[:9] == [*combined[key][:2], *"_______"]
    for key in asked(text):
        arcs = {":".join(each[key][6:8]) for each in parsers}
        assert len(arcs) > 1
        assert set(cells(text)[key][9].partition("AskArc=")[2].split(";")) == arcs


def test_the_order_of_the_parsers_does_not_matter(cli):
    assert len({cli("review --words 7", *files).out for files in permutations(FILES)}) == 1


def test_questions_spread_over_the_text_and_the_parsers():
    """Each parser stands alone on every third word."""
    labels = [[("x", "_", "obj" if n % 3 == k else "nsubj") for n in range(300)] for k in range(3)]
    sentences = review(two_word_sentences(*labels), words=30).sentences
    assert np.bincount(sentences % 3).tolist() == [10, 10, 10]
    assert np.bincount(sentences // 60).min() >= 5


def test_answers_are_kept_and_not_asked_again(cli):
    first = cli("review --words 8", *FILES).out
    Path("one.conllu").write_text(answered(first))
    second = cli("review --words 8 --corrected one.conllu", *FILES).out
    Path("two.conllu").write_text(answered(second))
    both = "--corrected", "one.conllu", "--corrected", "two.conllu"
    third = cli("review --words 1000", *both, *FILES).out
    assert len(asked(second)) == 8 and asked(third)
    assert not asked(first) & asked(second) and not asked(third) & (asked(first) | asked(second))
    result, gold = cli("combine", *both, *FILES).out, cells(Path("gold.conllu").read_text("utf-8"))
    assert all(cells(result)[key][6:8] == gold[key][6:8] for key in asked(first) | asked(second))
    assert "Ask" not in result


def test_questions_that_come_back_untouched_change_nothing(cli):
    cli("review --words 8 -o questions.conllu", *FILES)
    assert cli("combine --corrected questions.conllu", *FILES).out == cli("combine", *FILES).out


def test_each_column_gets_its_share_and_is_asked_once():
    one = [("a", "Case=Nom|Number=Sing", "nsubj")] * 12
    other = [("b", *one[0][1:])] * 4 + [("a", "Case=Acc", "nsubj")] * 4 + [(*one[0][:2], "obj")] * 4
    parses = two_word_sentences(one, other)
    text = review(parses, words=6, ask=["arc", "lemma", "feats"]).corpus.to_bytes().decode()
    spelled = "AskArc=2:nsubj;2:obj", "AskLemma=a;b", r"AskFeats=Case=Acc;Case=Nom\pNumber=Sing"
    assert [text.count(each) for each in spelled] == [2, 2, 2]

    first = review(parses, words=2, ask="lemma")
    answers = first.corpus.with_columns(lemma=["b", "_"] * 2)
    second = review(parses, answers, words=2, ask="lemma")
    assert sorted([*first.sentences, *second.sentences]) == [0, 1, 2, 3]


def test_neither_a_subtype_nor_a_blank_is_asked_about():
    parses = two_word_sentences([("a", "_", "nsubj")], [("a", "Case=Nom", "nsubj:pass")])
    with pytest.warns(InputWarning, match="only 0 disputed words"):
        assert len(review(parses, words=5, ask="arc,feats").corpus) == 0


def test_folders_give_one_file_of_questions_whose_answers_find_their_document(cli):
    """Both documents have the same text and the same ids."""
    folders = [name[:8] for name in FILES]
    for name, folder in zip(FILES, folders, strict=True):
        Path(folder).mkdir()
        for part in "one", "two":
            ensdep.read(name).write(f"{folder}/{part}.conllu")
    report = cli("review --words 9 -o questions.conllu --json", *folders).out
    text = Path("questions.conllu").read_text("utf-8")
    assert json.loads(report)["asked_words"] == len(asked(text)) == 9

    combined = cells(cli("combine", *folders).out)
    answers = {key: [combined[key][6], f"{combined[key][7]}:mine"] for key in asked(text)}
    Path("answers.conllu").write_text(filled(text, answers), "utf-8")
    result = cells(cli("combine --corrected answers.conllu", *folders).out)
    assert {key: row[6:8] for key, row in result.items() if "mine" in row[7]} == answers


def test_questions_have_the_sentences_of_the_base(cli):
    base = ensdep.read("gold.conllu")
    base.with_columns(sent_id=[f"base-{n}" for n in range(len(base))]).write("base.conllu")
    text = cli("review --words 5 --base base.conllu --trust parser_b.conllu", *FILES).out
    assert all(name.startswith("base-") for name, _ in asked(text))
    same = review(FILES, words=5, base="base.conllu", trust=Path(FILES[1]))
    assert same.corpus.to_bytes().decode() == text


def test_a_review_survives_pickling(cli):
    questions = review(FILES, words=3)
    assert pickle.loads(pickle.dumps(questions)).to_html() == questions.to_html()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--words 0", "words: expected"),
        ("--words 5 --top 5", "does not go with"),
        ("--words 5 --ask lemmas", "expected some of arc, lemma"),
        ("--top 5 --ask lemma", "goes only with"),
        ("--min-confidence 0.5 -o safe.html", "need no page"),
    ],
)
def test_refusals(cli, options, message):
    assert message in cli(f"review {options}", *FILES, code=2).err


def test_questions_need_several_parsers_and_their_words(cli):
    with pytest.raises(InputError, match="two or more"):
        review(ensdep.combine(FILES), words=5)
    with pytest.raises(InputError, match="no word forms"):
        review([Corpus.from_heads([[2, 0]]), Corpus.from_heads([[0, 1]])], words=1)
