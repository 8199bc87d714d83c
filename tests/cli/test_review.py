"""``ensdep.review`` and ``ensdep review``."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import ensdep
from ensdep import Corpus, InputError, InputWarning, review

FILES = "parser_a.conllu parser_b.conllu parser_c.conllu"


def with_confidence(*sentences):
    """CoNLL-U with one sentence for each list of its words' confidence."""
    return "".join(
        f"# newpar\n# sent_id = {number}\n"
        + "".join(
            f"{i}\tw\t_\tX\t_\t_\t{i - 1}\tdep\t_\t{'_' if p is None else f'Confidence={p}'}\n"
            for i, p in enumerate(words, 1)
        )
        + "\n"
        for number, words in enumerate(sentences)
    )


TEXT = with_confidence([0.9, 0.9], [0.5], [0.7, 0.7, 0.7], [1], [0.5])


def ids(text):
    return re.findall(r"# sent_id = (\S+)", text)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [2, 1, 4, 0, 3]),
        ({"top": 2}, [2, 1]),
        ({"top": 10**30, "per_word": True}, [1, 4, 2, 0, 3]),
        ({"min_confidence": 0.7}, [0, 2, 3]),
        ({"min_confidence": 0}, [0, 1, 2, 3, 4]),
    ],
)
def test_confidence_is_read_back_and_chooses_the_sentences(cli, options, expected):
    Path("in.conllu").write_text(TEXT)
    result = review("in.conllu", **options)
    assert result.sentences.tolist() == expected
    assert result.expected_errors == pytest.approx(np.array([0.2, 0.5, 0.9, 0, 0.5])[expected])
    flags = (f"--{k.replace('_', '-')}{f'={v}' * (v is not True)}" for k, v in options.items())
    out = cli("review in.conllu", *flags).out
    assert out == result.corpus.to_bytes().decode()
    assert ids(out) == list(map(str, expected)) and "newpar" not in out


def test_a_review_can_be_reviewed(cli):
    Path("in.conllu").write_text(TEXT)
    cli("review in.conllu --top 2 -o once.conllu")
    once = Path("once.conllu").read_text()
    assert once.startswith("# sent_id = 2\n# review_rank = 1\n# expected_errors = 0.90\n")
    assert cli("review once.conllu").out == once


def test_a_threshold_that_keeps_nothing_says_so(cli):
    Path("in.conllu").write_text(with_confidence([0.5], [0.75]))
    out, err = cli("review in.conllu --min-confidence 0.8")
    assert not out and "none is kept; the highest is 0.7500" in err
    with pytest.warns(InputWarning, match="none is kept"):
        assert len(review("in.conllu", min_confidence=0.8).corpus) == 0


def test_a_word_without_confidence_is_not_safe():
    with pytest.warns(InputWarning, match="count as wrong, the first on line 4"):
        result = review(Corpus.from_string(with_confidence([1, None], [1])), min_confidence=0.9)
    assert result.sentences.tolist() == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has no confidence"),
        ({"top": 0}, "top: expected"),
        ({"min_confidence": 90}, "expected a fraction"),
        ({"doubt": float("nan")}, "expected a fraction"),
        ({"min_confidence": 0.5, "top": 1}, "does not go with"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        review(Corpus.from_heads([[0]]), **options)


def test_doubtful_words_have_another_reading(cli):
    out = cli(f"review {FILES} --doubt 0.7").out
    assert out == review(FILES.split(), doubt=0.7).corpus.to_bytes().decode()
    n_doubtful = 0
    for row in (line.split("\t") for line in out.splitlines() if re.match(r"\d+\t", line)):
        misc = dict(each.split("=") for each in row[9].split("|"))
        if "RunnerUpHead" in misc:
            n_doubtful += 1
            assert float(misc["Confidence"]) <= 0.7
            assert (misc["RunnerUpHead"], misc["RunnerUpDeprel"]) != (row[6], row[7])
    assert n_doubtful


def test_the_loop(cli):
    """The sentences ranked first are corrected, and then are neither wrong nor asked for again."""
    cli(f"review {FILES} --top 4 -o todo.conllu")
    todo, gold = ensdep.read("todo.conllu"), ensdep.read("gold.conllu")
    chosen = review(FILES.split(), top=4).sentences
    right = gold.take(chosen)
    done = todo.with_parse(right.heads, right.labels, right.label_names)
    done.with_comments({"review_status": None}).write("done.conllu")
    again = cli(f"combine {FILES} --corrected done.conllu").out
    assert ensdep.evaluate(Corpus.from_string(again).take(chosen), right).las == 1
    assert not re.search("review_rank|expected_errors|RunnerUp|Confidence", again)
    assert not set(review(FILES.split(), "done.conllu", top=4).sentences) & set(chosen)


def test_folders_are_ranked_together(cli):
    Path("in/sub").mkdir(parents=True)
    Path("in/one").write_text(with_confidence([0.9], [0.5]))
    Path("in/sub/two").write_text(with_confidence([0.1]))
    Path("in/three").write_text(with_confidence([1]))
    report = json.loads(cli("review in --top 2 -o out --json").out)
    assert (report["sentences"], report["total_sentences"]) == (2, 4)
    assert report["expected_errors"] == pytest.approx(1.4)
    texts = [Path("out", name).read_text() for name in ("one", "sub/two", "three")]
    assert [re.findall(r"rank = (\d)", text) for text in texts] == [["2"], ["1"], []]
    cli("review in --min-confidence 0.9 -o out")
    assert (ids(Path("out/one").read_text()), Path("out/sub/two").read_text()) == (["0"], "")


def test_invalid_sentences_come_first_on_request(cli):
    text = TEXT.replace("0\tdep", "0\troot").replace(
        "1\tdep\t_\tConfidence=0.9", "1\taux\t_\tConfidence=0.9"
    )
    Path("in.conllu").write_text(text)
    assert ids(cli("review in.conllu --invalid-first").out) == ["0", "2", "1", "4", "3"]


def test_an_untouched_review_is_no_gold(cli):
    cli(f"review {FILES} --top 4 -o todo.conllu")
    assert cli(f"combine {FILES} --corrected todo.conllu").out == cli(f"combine {FILES}").out
    assert "review_status" not in cli(f"review {FILES} --min-confidence 0").out
