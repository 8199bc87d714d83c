"""A correction is the last word: how `combine` reads corrections, and writes them out."""

import io
import json
import re

import pytest
from made_up import flat, written

from ensdep import Corpus, InputError, InputWarning, combine, count_faults
from ensdep.cli import main
from ensdep.ensemble.learned.status import mark_unchecked

pytest.importorskip("scipy", reason="learning from gold needs SciPy")

BLANK = {"upos": "_ _ _ _", "head": "_ _ _ _", "deprel": "_ _ _ _"}
KETTLE = {"head": "2 3 0 3", "deprel": "det nsubj root punct", "upos": "DET NOUN VERB PUNCT"}
RAIN = flat("Rain fell on the old town", "# sent_id = s2\n")


def kettle(comments="# sent_id = s1\n", words="The kettle boils .", **columns):
    return flat(words, comments, **KETTLE | columns)


def answer(**columns):
    return kettle(**BLANK | columns)


def corrected(text, *corrections, **options):
    parses = [Corpus.from_string(text) for _ in range(3)]
    return combine(parses, [io.StringIO(each) for each in corrections], **options)


def sentences(corpus):
    """Without the comments that `combine` adds."""
    text = re.sub(r"(?m)^# (text|review_\w+) = .*\n", "", written(corpus))
    return [each + "\n\n" for each in text.split("\n\n")[:-1]]


def cells(corpus, name):
    return " ".join(corpus.column(name).tolist())


def test_a_whole_correction_comes_out_as_written():
    parsed = kettle(
        "# sent_id = s1\n# note = wrong\n",
        xpos="DT NN VBZ .",
        feats="_ Number=Sing Tense=Pres _",
        misc="_ NER=B-ORG Typo=Yes _",
    )
    done = kettle(
        "# sent_id = mine\n# by = me\n",
        lemma="the kettle boil .",
        xpos="DT _ VBZ .",
        deps="2:det 3:nsubj|4.1:nsubj 0:root 3:punct",
    )
    done = done[:-1] + "4.1\tx\tx\tX\t_\t_\t_\t_\t3:conj\t_\n\n"
    result = corrected(parsed + RAIN, done)
    assert sentences(result)[0] == done
    assert result.comment("review_status").tolist() == ["checked", "_"]
    assert cells(result[1:], "deps") == "0:root" + " 1:dep" * 5


def test_a_column_that_the_whole_file_leaves_empty_stays_voted():
    columns = {"lemma": "a b c d", "feats": "_ A=1 _ _", "misc": "_ NE=B _ _"}
    parsed, done = kettle("# sent_id = s1\n# by = a\n", **columns), kettle("", head="3 3 0 3")
    expected = kettle("# sent_id = s1\n# by = a\n", **columns, head="3 3 0 3")
    # That another file fills those columns changes nothing.
    other = flat("Rain fell on the old town", lemma="a b c d e f", feats="A=1 _ _ _ _ _")
    assert sentences(corrected(parsed + RAIN, done, other))[0] == expected


def test_a_correction_keeps_its_spaces_and_the_documents_marks():
    text = flat("10000 a b", "# newdoc\n# speaker = A\n", misc="_ SpaceAfter=No _") + flat("c")
    done = flat("10~000 a b", "# text = 10~000 a b\n").replace("~", " ")
    result = written(corrected(text, done))
    assert result.startswith("# newdoc\n# sent_id = 1\n# text = 10 000 a b\n# review_status")
    assert "SpaceAfter" not in result


def test_features_of_a_multiword_token():
    words = flat("It s cold", head="3 3 0", deprel="nsubj cop root")
    token = "1-2\tIts\t_\t_\t_\t{}\t_\t_\t_\t_\n"
    result = corrected(token.format("_") + words, token.format("Typo=Yes") + words)
    assert token.format("Typo=Yes") in written(result)


def test_the_later_correction_wins_and_the_earlier_still_counts():
    rain, first = RAIN.replace("\tX\t", "\tSYM\t"), kettle(upos="X X X X")
    with pytest.warns(InputWarning, match="replaced by a later"):
        result = corrected(kettle() + RAIN, first + rain, kettle(head="3 3 0 3"))
    assert sentences(result) == [kettle(head="3 3 0 3"), rain]


def test_sentences_with_one_text_are_found_by_their_ids():
    ids = [f"# sent_id = s{k}\n" for k in (1, 3)]
    done = kettle(ids[0], head="3 3 0 3"), kettle(ids[1], upos="X X X X")
    result = corrected(kettle(ids[0]) + RAIN + kettle(ids[1]), done[1] + done[0])
    assert sentences(result) == [done[0], RAIN, done[1]]


def test_one_correction_changes_one_sentence():
    said = [
        flat("mhm .", f"# sent_id = u{k}\n# speaker_id = {k}\n", misc=f"Begin={k} _")
        for k in range(7)
    ]
    done = said[3].replace("\tX\t", "\tINTJ\t", 1)
    assert sentences(corrected("".join(said), done)) == [*said[:3], done, *said[4:]]


def test_one_text_may_be_split_in_one_place_and_not_in_another():
    halves = "He ran away very quickly .", "Nobody ever saw him again ."
    text = flat(" ".join(halves)) + flat("The old dog barked") + "".join(map(flat, halves))
    assert corrected(text, text).lengths.tolist() == [12, 4, 6, 6]


def test_a_later_split_wins():
    halves = "He ran away very quickly .", "Nobody ever saw him again ."
    joined = flat(" ".join(halves))
    with pytest.warns(InputWarning, match="1 of the 3 .* replaced by a later"):
        result = corrected(RAIN + joined, joined + "".join(map(flat, halves)))
    assert result.lengths.tolist() == [6, 6, 6]


def test_a_sentence_of_another_text_cuts_no_word():
    text = RAIN + flat("She said that the long meeting was cancelled yesterday")
    with pytest.warns(InputWarning, match="go unused"):
        result = corrected(text, RAIN + flat("that the long meeting was cancel"))
    assert "cancelled" in result.forms(1)


def test_a_mended_typo_is_taken():
    parsed = kettle("# sent_id = s1\n# text = The ketle boils .\n", "The ketle boils .")
    result = corrected(parsed + RAIN, parsed.replace("\tketle\t", "\tkettle\t"))
    assert sentences(result) == [kettle(), RAIN]
    assert result.comment("text").tolist()[0] == "The kettle boils ."


def test_a_correction_keeps_its_id_when_an_earlier_sentence_would_take_it():
    text = flat("Rain fell on the old town") + kettle("")
    assert cells(corrected(text, kettle("# sent_id = 1\n")), "sent_id") == "1-1 1"


def test_a_partial_correction_needs_no_option():
    parsed = kettle(lemma="a b c d", feats="_ A=1 _ _", misc="_ NE=B SpaceAfter=No _")
    given = answer(head="_ 3 _ _", deprel="_ obj _ _", feats="_ _ B=2 _", misc="Gloss=g _ _ _")
    result = corrected(parsed + RAIN, given)
    expected = parsed.replace("nsubj", "obj").replace("det\t_\t_", "det\t_\tGloss=g")
    assert sentences(result)[0] == expected.replace("VERB\t_\t_", "VERB\t_\tB=2")
    assert (result.confidence[:4] == 1).tolist() == [False, True, False, False]
    assert "# review_status = partly checked\n# review_cells = 2:HEAD,DEPREL 3:FEATS\n" in written(
        result
    )


def test_the_rest_of_a_sentence_is_decided_around_an_answer():
    result = corrected(kettle() + RAIN, answer(head="_ 0 _ _"))
    assert result.heads[1] == 0 and count_faults(result).not_tree == 0


def test_answers_of_two_rounds_add_up():
    first = answer(head="3 3 _ _", deprel="amod obj _ _")
    second = answer(deprel="_ iobj _ _", upos="ADJ _ _ _")
    expected = kettle(head="3 3 0 3", deprel="amod iobj root punct", upos="ADJ NOUN VERB PUNCT")
    assert sentences(corrected(kettle() + RAIN, first, second))[0] == expected


def test_a_later_answer_overrules_arcs_that_clash_with_it():
    first = kettle("# sent_id = s1\n# by = me\n", upos="X X X X")
    result = corrected(kettle() + RAIN, first, answer(head="_ 0 2 _", deprel="_ root acl _"))
    assert result.heads[1:3].tolist() == [0, 2] and cells(result[:1], "upos") == "X X X X"
    assert result.comment("by").tolist() == ["me", "_"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"head": "_ 4 _ 2"}, r"line 3: the heads form a cycle \(2 -> 4 -> 2\)"),
        ({"head": "_ _ 3 _"}, r"line 4: the heads form a cycle \(3 -> 3\)"),
        ({"head": "2 3 4 1"}, "line 2: the heads form a cycle"),
        ({"head": "0 _ 0 _"}, "line 4: words 1 and 3 are both roots"),
        ({"head": "0 _ _ _", "deprel": "_ _ _ root"}, "line 5: words 1 and 4 are both roots"),
        ({"head": "_ 3 _ 3", "deprel": "det _ obj _"}, "line 2: .* none can be the root"),
        ({"head": "_ 9 _ _"}, "line 3: HEAD is '9'; expected 0 to 4"),
        ({"head": "_ obj _ _"}, "line 3: HEAD is 'obj'"),
    ],
)
def test_cells_that_allow_no_tree(columns, message):
    with pytest.raises(InputError, match=message):
        corrected(kettle(), answer(**columns))


def test_several_roots_where_they_are_allowed():
    result = corrected(kettle(), answer(head="0 _ 0 _"), single_root=False)
    assert result.heads[[0, 2]].tolist() == [0, 0]


def test_slips_of_the_pen_get_a_warning_with_the_line():
    done = kettle(upos="DET ADVV VERB PUNCT", deprel="det nsubj root advmdo")
    with pytest.warns(InputWarning, match="UPOS 'ADVV' at .*line 3; DEPREL 'advmdo' at .*line 5"):
        assert sentences(corrected(kettle(), done)) == [done]


def test_other_labels_than_uds_get_no_such_warning():
    parsed = kettle(upos="A N V Z", deprel="Atr Sb Pred AuxK")
    done = parsed.replace("Sb", "Obj").replace("\tN\t", "\tP\t")
    assert sentences(corrected(parsed, done)) == [done]


def marked(text):
    return written(mark_unchecked(Corpus.from_string(text, lenient=True)))


def test_what_comes_back_from_review_untouched_is_not_gold():
    todo = marked(kettle(misc="B=1|A=2|RunnerUpHead=3 _ _ _") + RAIN)
    # Tools sort attributes, add comments, and may save with CRLF.
    saved = todo.replace("B=1|A=2|RunnerUpHead=3", "A=2|B=1").replace("# sent", "# by = x\n# sent")
    with pytest.warns(InputWarning, match="2 of the 2 sentences .* as `review` wrote them"):
        result = corrected(kettle() + RAIN, saved.replace("\n", "\r\n"))
    assert result.confidence.max() < 1 and "review_" not in written(result)

    result = corrected(kettle() + RAIN, todo, all_checked=True)
    assert result.confidence.min() == 1 and not re.search("unchecked|RunnerUp", written(result))


@pytest.mark.parametrize(
    "edit",
    [("nsubj", "obj"), ("NOUN", "X"), ("unchecked", "checked"), ("det\t_\t_", "det\t_\tA=1")],
)
def test_any_edit_makes_a_sentence_checked(edit):
    with pytest.warns(InputWarning, match="1 of the 2 sentences"):
        result = corrected(kettle() + RAIN, marked(kettle() + RAIN).replace(*edit, 1))
    assert result.comment("review_status").tolist() == ["checked", "_"]


def test_questions_as_a_tool_returns_them():
    asked = answer(misc="_ Ask=Yes|AskArc=3:obj,3:nsubj _ _", head="_ 3 _ _", deprel="_ obj _ _")
    unanswered = re.sub(r"\tX\t_\t_\t\d\t\w+\t_\t_", "\t_" * 6 + "\tAsk=Yes", RAIN)
    with pytest.warns(InputWarning, match="1 of the 2 sentences"):
        result = corrected(kettle(misc="_ NE=B _ _") + RAIN, asked + unanswered)
    assert sentences(result) == [kettle(deprel="det obj root punct", misc="_ NE=B _ _"), RAIN]


def test_an_answer_with_every_head_removes_nothing():
    parsed = kettle(lemma="a b c d")
    given = kettle("# review_status = answered\n", upos="_ _ _ _", lemma="_ x _ _")
    assert sentences(corrected(parsed, given)) == [kettle(lemma="a x c d")]


def test_the_command_takes_files_and_folders_and_sums_up(tmp_path, capsys):
    text = kettle() + RAIN + flat("Nobody saw the owls leave", "# sent_id = s3\n")
    contents = {
        "a": text,
        "b": text.replace("nsubj", "obj"),
        "round1/x": answer(upos="X _ _ _") + flat("This stands in no parser's file"),
        "round1/y": RAIN.replace("\tX\t", "\tSYM\t"),
        "round2": marked(text[text.index("# sent_id = s3") :]) + answer(upos="PRON _ _ _"),
    }
    (tmp_path / "round1").mkdir()
    (tmp_path / "round1" / "questions.html").write_text("<!doctype html>", encoding="utf-8")
    for name, content in contents.items():
        (tmp_path / f"{name}.conllu").write_text(content, encoding="utf-8")
    names = "a.conllu", "b.conllu", "round1", "round2.conllu", "out.conllu"
    a, b, one, two, out = (str(tmp_path / name) for name in names)
    assert not main(["combine", a, b, "--corrected", one, "--corrected", two, "-o", out, "--json"])
    report, errors = capsys.readouterr()
    assert json.loads(report)["corrections"] == {
        "used": 3,
        "partial": 2,
        "unused": 1,
        "unchecked": 1,
    }
    assert "3 used (2 of them partial), 1 unused, 1 skipped" in errors and "--all-checked" in errors
    tags = cells(Corpus.from_string((tmp_path / "out.conllu").read_bytes()), "upos")
    assert tags.startswith("PRON NOUN VERB PUNCT SYM")


def test_answers_are_utf8_conllu_however_the_parsers_are_read(tmp_path, capsys):
    for name in "ab":
        (tmp_path / name).write_text("Caf\xe9\t2\tnsubj\nopens\t0\troot\n\n", encoding="latin-1")
    done = flat("Caf\xe9 opens", head="2 _", deprel="obj _")
    (tmp_path / "done.conllu").write_text(done, encoding="utf-8")
    a, b, gold = (str(tmp_path / name) for name in ("a", "b", "done.conllu"))
    reading = "--columns", "form,head,deprel", "--encoding", "latin-1"
    assert not main(["combine", a, b, *reading, "--corrected", gold])
    assert "\tCaf\xe9\t_\tX\t_\t_\t2\tobj\t" in capsys.readouterr().out


def test_an_answer_adds_to_a_correction_in_its_place_whatever_its_id_and_spelling():
    typo = "The ketle boils ."
    whole, later = kettle(head="3 3 0 3"), answer(comments="", words=typo, deprel="_ obj _ _")
    result = corrected(kettle(words=typo) + RAIN, whole, later)
    assert sentences(result)[0] == whole.replace("nsubj", "obj")


def test_an_answer_on_other_tokens_replaces_a_correction():
    later = answer(words="Theket tle boils .", head="3 _ _ _")
    with pytest.warns(InputWarning, match="replaced by a later"):
        assert corrected(kettle(), kettle(), later).forms(0)[0] == "Theket"


def test_a_result_that_is_given_back_is_no_more_checked_than_it_was():
    first = written(
        corrected(kettle(), answer(head="_ 3 _ _", deprel="_ obj _ _")), confidence=True
    )
    again = corrected(kettle(), first)
    assert written(again) == written(Corpus.from_string(first).with_misc({"Confidence": None}))
    assert (again.confidence == 1).tolist() == [False, True, False, False]
    assert corrected(kettle(), first.replace("DET", "PRON")).confidence.min() == 1


@pytest.mark.parametrize(
    ("words", "comment", "text"),
    [
        ("Rain fell on the quiet old town", "", "Rain fell on the quiet old town"),
        ("So Rain fell on the old town", "", "So Rain fell on the old town"),
        ("Rain fell , on the old town", "Rain fell, on the old town", "Rain fell, on the old town"),
    ],
)
def test_a_word_that_is_added_has_its_own_spacing(words, comment, text):
    done = flat(words, "# sent_id = s2\n" + f"# text = {comment}\n" * bool(comment))
    assert corrected(kettle() + RAIN, done).comment("text").tolist()[1] == text
