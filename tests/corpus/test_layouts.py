"""Layouts beyond the CoNLL formats, named columns, and corpora made from other things."""

import csv
import io
import pickle

import numpy as np
import pytest
from corpus_helpers import columns, conllu, load, parse, written

import ensdep
from ensdep import Column, Corpus, InputError, align, stream_aligned
from ensdep.corpus.alignment import opening


def table(template, header=""):
    words = [(1, "#", "SYM", 2, "nmod"), (2, "bark", "VBP", 0, "root")]
    sentence = "".join(template.format(*word) + "\n" for word in words).replace(" ", "\t") + "\n"
    return header + sentence * 3


PLUS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
REORDERED = "# global.columns = FORM HEAD DEPREL XPOS ID\n"
# The text, how to read it, its format, and one more column.
LAYOUTS = {
    "CoreNLP": (table("{0} {1} l {2} O {3} {4}"), None, "corenlp", "ner"),
    "Plus": (table("{0} {1} _ _ {2} _ {3} {4} _ _ O", PLUS), None, "conllu", "parseme:mwe"),
    "Plus, reordered": (table("{1} {3} {4} {2} {0}", REORDERED), None, "conllu-plus", None),
    "further columns": (table("{0} {1} _ X {2} _ {3} {4} _ _ O A0"), None, "conllu", "column11"),
    "NLP4J": (
        table("{0} {1} _ {2} _ {3} {4} _ O"),
        "id,form,_,xpos,_,head,deprel",
        "columns",
        "column9",
    ),
    "Malt-TAB": (table("{1} {2} {3} {4} O"), "FORM POSTAG HEAD DEPREL ner", "columns", "ner"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_is_read_and_written_back(name):
    text, names, format, extra = LAYOUTS[name]
    spaced = text.replace("\t", "  ")
    for variant in text, text.replace("\n", "\r\n"), spaced, text.replace("\t_\t", "\t\t"):
        corpus = load(variant, columns=names)
        assert (corpus.format, columns(corpus)) == (format, [[2, 0]] * 3)
        assert (corpus.forms(2), corpus.label_names) == (["#", "bark"], ("nmod", "root"))
        assert corpus.column("xpos").tolist() == ["SYM", "VBP"] * 3
        assert extra is None or corpus.column(extra).names == ("O",)
        assert written(corpus) == written(pickle.loads(pickle.dumps(corpus))) == text
    edited = corpus.with_parse([0, 1] * 3, [1, 0] * 3)
    assert written(edited) == text.replace("2\tnmod", "@").replace("0\troot", "1\tnmod").replace(
        "@", "0\troot"
    )
    assert columns(load(written(corpus[1:]), columns=names)) == [[2, 0]] * 2
    converted = load(written(corpus, format="conllu"))
    assert converted.column("xpos").tolist() == ["SYM", "VBP"] * 3


def test_a_stream_has_its_header_once(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (32, 32))
    text = LAYOUTS["Plus"][0]
    runs = [written(ensdep.aggregate(run)) for run in stream_aligned([io.StringIO(text)])]
    assert (len(runs), "".join(runs)) == (3, text)


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAYOUTS["NLP4J"][0], "columns="),
        (LAYOUTS["Malt-TAB"][0], "columns="),
        (table("{0} {1} {3} {4}"), "columns="),
        (table("{0} {1} _ {3} {4} _ _ _ _ _"), "columns="),
        ("a\tb\nN\tV\nx\troot\n2\t0\n\n", "MSTParser"),
    ],
)
def test_an_unknown_layout_is_never_guessed(text, message, lenient):
    with pytest.raises(InputError, match=message) as caught:
        load(text, lenient=lenient)
    assert "lenient=True" not in str(caught.value)


def test_columns_leave_a_known_layout_alone():
    gold = conllu("#/2 bark/0") * 3
    texts = LAYOUTS["NLP4J"][0], gold, "2 0\n" * 3
    aligned = align(map(io.StringIO, texts), columns=LAYOUTS["NLP4J"][1], base=1)
    assert (aligned.heads.tolist(), written(aligned.base)) == ([[2, 0] * 3] * 3, gold)


@pytest.mark.parametrize("names", ["id,form", "head,head", 3, [1]])
def test_bad_columns(names):
    with pytest.raises(InputError, match="columns="):
        load("2 0\n", columns=names)


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ("id,form,deprel,upos,xpos,feats,head", [0, 1, 7, 3, 4, 5, 6]),
        ("id,form,upos,lemma,xpos,feats,head,deprel,deps,misc", [0, 1, 3, 2, *range(4, 10)]),
    ],
)
def test_columns_with_the_head_seventh_leave_conllu_alone(names, order):
    plain = conllu("Owls/2/nsubj hunt/0/root")
    rows = (line.split("\t") for line in plain.strip().split("\n"))
    other = "".join("\t".join(row[index] for index in order) + "\n" for row in rows)
    for text in plain, other:
        corpus = Corpus.from_string(text, columns=names)
        assert corpus.label_names == ("nsubj", "root") and corpus.pos_names == ("X",)


@pytest.mark.parametrize("lenient", [False, True])
def test_joined_files_must_have_one_header(lenient):
    first = "# global.columns = ID FORM UPOS HEAD DEPREL\n1\tHi\tX\t0\troot\n\n"
    second = "# global.columns = ID FORM DEPREL HEAD UPOS\n1\tHi\troot\t0\tX\n\n"
    assert len(Corpus.from_string(first * 2)) == 2
    with pytest.raises(InputError, match=r"line 4: .*header differs from the first"):
        Corpus.from_string(first + second, lenient=lenient)


def test_xml_tags_mark_sentences():
    text = conllu("a/0 b/1", "c/0")
    tagged = "<doc>\n<s id='1'>\n" + text.replace("\n\n", "\n</s>\n<s>\n").replace(
        "\n2", "\n<g/>\n2"
    )
    assert written(load(tagged)) == written(load(f"```conllu\n{text}```")) == text


@pytest.mark.parametrize("padding", ["", "\t\t"])
@pytest.mark.parametrize("gap", ["\t", " "])
def test_markup_and_comments_without_ids(gap, padding):
    rows = ["<b> 2 dep", "#rain 0 root", "<3 2 <dep>"]
    lines = ["<doc a='1' b='2'>", "# a b", "<s>", *rows, "</s>", "<s>", rows[1], "<g/>", "</s>"]
    text = "".join((x.replace(" ", gap) if x in rows else x + padding) + "\n" for x in lines)
    corpus = load(text, columns="form,head,deprel")
    assert columns(corpus) == [[2, 0, 2], [0]]
    assert corpus.column("form").tolist() == ["<b>", "#rain", "<3", "#rain"]


QUOTATION = '# text = "Go, go"\n' + conllu('"/2 Go/0 ,/2 "go"/2 a""b/2', "1,000/0")


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("width", [0, 10])
@pytest.mark.parametrize("text", [QUOTATION, QUOTATION.partition("\n")[2]])
def test_a_spreadsheet_puts_fields_in_quotes(text, width, quoting):
    rows = [line.split("\t") if line else [] for line in text.splitlines()]
    saved = io.StringIO()
    csv.writer(saved, "excel-tab", quoting=quoting).writerows(
        row + [""] * (width - len(row)) for row in rows
    )
    assert written(load(saved.getvalue())) == text


def test_a_sheet_saved_as_csv():
    assert columns(load("```csv\n2;0;2\n0;1;\n```\n")) == [[2, 0, 2], [0, 1]]
    for separator in ",;":
        with pytest.raises(InputError, match="tab-delimited"):
            load(conllu("a/0 b/1").replace("\t", separator))


@pytest.mark.parametrize("line", ['"', '"\v"', "\f"])
def test_a_line_of_quotation_marks_or_white_space(line):
    with pytest.raises(InputError, match="line 2"):
        load(conllu("a/0 b/1").replace("\n2", f"\n{line}\n2"))


def test_other_quotation_marks_are_text():
    assert written(load(QUOTATION)) == written(load(QUOTATION.replace("\n", "\r\n"))) == QUOTATION


@pytest.mark.parametrize("date", ["2-Jan", "Jan-02", "02. Jan", "1/2/2026", "2026-01-02"])
def test_a_range_that_became_a_date(date):
    with pytest.raises(InputError, match=r"line 4: .*spreadsheet"):
        load(conllu("a/0 b/1") + RICH.partition("s1\n")[2].replace("1-2", date))


def test_encoding():
    text = conllu("Zoë/0")
    assert written(load(text.encode("latin-1"), encoding="latin-1")) == text
    with pytest.raises(InputError, match=r"line 1: .*`encoding=`"):
        load(text.encode("latin-1"))
    for name in "klingon", "hex", 8:
        with pytest.raises(InputError, match="encoding is"):
            load(text, encoding=name)


def test_text_is_valid_where_python_finds_it_so():
    edges = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
    for first in 0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xEC, 0xED, 0xEF, 0xF0, 0xF4, 0xF5:
        for form in (bytes([first, second]) + b"\x80" * n for second in edges for n in range(3)):
            data = conllu("x@/0").encode().replace(b"@", form)
            try:
                expected = ["x" + form.decode()]
            except UnicodeDecodeError:
                with pytest.raises(InputError, match="expected UTF-8"):
                    load(data)
            else:
                assert load(data).forms(0) == expected


RICH = (
    "# newdoc\n# sent_id = s1\n"
    "1-2\tzum\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
    "1\tzu\tzu\tADP\tAPPR\t_\t2\tcase\t_\t_\n"
    "1.1\te\te\tX\tX\t_\t_\t_\t2:x\t_\n"
    "2\tdem\tder\tDET\tART\tCase=Dat|Definite=Def|Number=Sing\t0\troot\t0:root\tA=b\n\n"
    "1\tja\tja\tINTJ\t_\t_\t0\troot\t_\t_\n\n"
)


def test_named_columns():
    corpus = load(RICH)
    assert corpus.column_names == ("form", "lemma", "upos", "xpos", "feats", "deps", "misc")
    found = corpus.columns("LEMMA", "xpos", "token", "token_misc", "sent_id")
    assert [column.tolist() for column in found] == [
        ["zu", "der", "ja"],
        ["APPR", "ART", "_"],
        ["zum", "zum", "ja"],
        ["SpaceAfter=No", "SpaceAfter=No", "_"],
        ["s1", "_"],
    ]
    assert corpus[::-1].column("feats").tolist() == ["_", "_", "Case=Dat|Definite=Def|Number=Sing"]
    assert corpus.column("ner") is Corpus.from_heads([[0]]).column("form") is None


def test_many_distinct_values():
    forms = [f"{'long' * (i % 7)}{i % 2500}" for i in range(6000)]
    assert parse(*(f"{form}/0" for form in forms)).column("form").tolist() == forms


def test_replaced_columns_are_written():
    corpus = load(RICH).with_columns(
        lemma=[["a", "b"], ["c"]],
        upos=Column(np.array([0, 0, -1]), ("X",)),
        form=["zu", "dem", "nein"],
        sent_id=["_", "s2"],
    )
    expected = (
        RICH.replace("# sent_id = s1\n", "").replace("zu\tADP", "a\tX").replace("der\tDET", "b\tX")
    )
    assert written(corpus) == expected.replace("1\tja\tja\tINTJ", "# sent_id = s2\n1\tnein\tc\t_")
    assert corpus.pos_names == ("X", "_")
    assert corpus.parts.text.characters == b"zumnein"
    for bad in {"ner": ["a"] * 3}, {"head": [0] * 3}, {"lemma": ["a"]}, {"lemma": ["a\tb"] * 3}:
        with pytest.raises(InputError):
            corpus.with_columns(**bad)


def test_attributes_and_comments():
    corpus = load(RICH).with_misc({"A": None, "B": ["1", "_", "3"]})
    assert corpus.column("misc").tolist() == ["B=1", "_", "B=3"]
    text = written(load(RICH).with_comments({"newdoc": None, "k": ["v", "_"]}))
    assert text == RICH.replace("# newdoc\n", "").replace("s1\n", "s1\n# k = v\n")


def test_confidence_is_read_back_and_never_stale():
    first = parse("a/0 b/1 c/1")
    text = written(
        ensdep.aggregate([first, parse("a/0 b/1 c/2")], confidence=True), confidence=True
    )
    again = load(text)
    assert again.confidence.tolist() == [1, 1, 0.5]
    assert np.isnan(load(text.replace("Confidence=0.500", "_")).confidence).tolist() == [0, 0, 1]
    assert first.confidence is None
    voted = ensdep.aggregate([again, parse("a/0 b/1 c/2"), parse("a/0 b/1 c/2")])
    assert (written(voted), voted.confidence) == (conllu("a/0 b/1 c/2"), None)
    corrected = load(written(again.with_parse([0, 1, 3 - again.heads[2]], again.labels)))
    assert np.isnan(corrected.confidence).tolist() == [0, 0, 1]


def test_root_is_spelled_alike_streamed_and_in_memory(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (64, 64))

    def files():
        labels = ["Pred"] * 9, ["root"] * 8 + ["ROOT"], ["root"] * 9
        return [io.StringIO("".join(f"1 a _ N N _ 0 {x} _ _\n\n" for x in each)) for each in labels]

    whole = written(ensdep.aggregate(files()))
    assert "".join(written(ensdep.aggregate(run)) for run in stream_aligned(files())) == whole
    assert (whole.count("root"), whole.count("ROOT")) == (8, 1)


def test_corpora_are_joined():
    first, second = load(RICH, "a"), load(conllu("x/0 y/2"), "b")
    assert written(first + second) == RICH + conllu("x/0 y/2")
    assert (first + second).parts.place(4) == "line 2 of b"
    edited = second.with_parse([2, 0], second.labels, confidence=[1, 0.5])
    joined = Corpus.concatenate([first, edited, load("1 x l N O 0 root"), Corpus.from_heads([[0]])])
    assert columns(load(written(joined))) == [[2, 0], [0], [2, 0], [0], [0]]
    assert joined.column("lemma").tolist() == ["zu", "der", "ja", "_", "_", "l", "_"]
    assert np.nan_to_num(joined.confidence).tolist() == [0, 0, 0, 1, 0.5, 0, 0]
    assert written(load("2 0\n") + load("0\n")) == "2 0\n0\n"
    assert len(Corpus.concatenate([])) == 0


def test_paths_names_and_masks(tmp_path):
    for name, text in ("a", "2 0\n"), ("b", "[0, 1]\n"):
        (tmp_path / name).write_text(text)
    aligned = align({"x/left": tmp_path / "a", "y/right": str(tmp_path / "b")}, base="y/right")
    assert (aligned.names, aligned.base.heads.tolist()) == (("x/left", "y/right"), [0, 1])
    assert align(aligned) is aligned
    corpus = Corpus.from_string(RICH)
    assert columns(corpus[corpus.lengths < 2]) == columns(corpus[[1]]) == [[0]]


def test_text_in_place_of_a_path_gets_a_short_error():
    for given in RICH * 1000, "0 " * 5000, np.zeros(3), [RICH]:
        with pytest.raises(InputError, match="expected the path") as caught:
            ensdep.read(given)
        assert len(str(caught.value)) < 200
