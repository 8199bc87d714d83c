import bz2
import gzip
import io
import lzma
import os
import threading
import time
import unicodedata
from itertools import product

import pytest
from corpus_helpers import columns, conllu, load, written

import ensdep
from ensdep import InputError, InputWarning
from ensdep.corpus import read_tags
from ensdep.corpus._text import scan_columns
from ensdep.corpus.formats import scanning
from ensdep.corpus.formats.layouts import CONLLU as CONLLU_LAYOUT
from ensdep.corpus.formats.line_errors import LineError
from ensdep.limits import MAX_LINE_BYTES, MAX_WORDS

CONLLU = (
    "# text = Zoë can't 100 000\n"
    "1\tZoë\tZoë\tPROPN\t_\t_\t2\tnsubj\t2:nsubj\t_\n"
    "2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tca\tcan\tAUX\t_\t_\t0\troot\t0:root\t_\n"
    "3\tn't\tnot\tPART\t_\t_\t2\tadvmod\t2:advmod\t_\n"
    "3.1\tpay\tpay\tVERB\t_\t_\t_\t_\t2:xcomp\t_\n"
    "4\t100 000\t_\tNUM\t_\t_\t2\tobj\t3.1:obj\tSpaceAfter=No\n"
    "\n"
    "1\t#\t#\tSYM\t_\t_\t0\troot\t_\t_\n"
    "\n"
)


def table(template):
    words = [(1, "Dogs", "NNS", 2, "SBJ"), (2, "bark", "VBP", 0, "ROOT")]
    return ("".join(template.format(*word) + "\n" for word in words) + "\n").replace(" ", "\t") * 2


FILES = {
    "conllu": CONLLU,
    "conllx": table("{0} {1} _ {2} {2} _ {3} {4} _ _"),
    "conll08": table("{0} _ _ _ _ {1} _ {2} {3} {4} _"),
    "conll09": table("{0} {1} _ _ _ {2} _ _ {3} _ {4} _ Y bark.01 A0"),
    "conll09-predicted": table("{0} {1} _ _ {2} _ _ _ -1 {3} _ {4} _ _"),
    "heads": "2 0 2\n0 1\n",
    "numbered-heads": "1\t2\t0\t2\n2\t0\t1\n",
}

DRESSES = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 LE": lambda text: text.encode("utf-16-le"),
    "UTF-16 BE": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n \t\n\n") + "\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "indented": lambda text: " " + text.replace("\n", "\n "),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "gzip in members": lambda text: b"".join(gzip.compress(c.encode()) for c in text),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


@pytest.fixture(params=[8, 1 << 22], ids=["pieces", "whole"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(scanning, "BLOCK_BYTES", request.param)


@pytest.mark.parametrize("format", FILES)
def test_format_is_found_and_written_back(format, any_block_size):
    corpus = load(FILES[format] * (1 if "heads" in format else 40))
    assert corpus.format == format
    assert written(corpus) == FILES[format] * (1 if "heads" in format else 40)


@pytest.mark.parametrize("format", ["conllx", "conll08", "conll09", "conll09-predicted"])
def test_older_formats_give_the_same_parse(format):
    for text in FILES[format], FILES[format].replace("\t", "  "):
        corpus = load(text)
        assert columns(corpus) == [[2, 0], [2, 0]]
        assert corpus.forms(1) == ["Dogs", "bark"]
        assert [corpus.label_names[code] for code in corpus.labels[:2]] == ["SBJ", "ROOT"]
        assert [corpus.pos_names[code] for code in corpus.pos[:2]] == ["NNS", "VBP"]
        assert written(corpus) == FILES[format]


def test_comments_mark_conllu_whatever_the_tags():
    assert load("# sent_id = 1\n" + FILES["conllx"]).format == "conllu"


def test_only_words_are_counted():
    corpus = load(CONLLU)
    assert columns(corpus) == [[2, 0, 2, 2], [0]]
    assert corpus.forms(0) == ["Zoë", "ca", "n't", "100 000"]
    assert corpus.forms(1) == ["#"]


@pytest.mark.parametrize("dress", DRESSES)
@pytest.mark.parametrize("format", FILES)
def test_dressed_file_is_the_clean_file(format, dress, any_block_size):
    corpus = load(DRESSES[dress](FILES[format]))
    assert (corpus.format, written(corpus)) == (format, FILES[format])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\t_", "\t"),
        ("\t", " \t "),
        ("can't\t_\t_\t_\t_\t_\t_", "can't\t_\t_\t_\t_\t2\tdep"),
        ("can't" + "\t_" * 8, "can't"),
        ("\n\n1", "\n\n\ufeff1"),
        ("000\n1", "000\n\n1"),
    ],
)
def test_read_as_meant(old, new):
    assert old in CONLLU
    assert written(load(CONLLU.replace(old, new))) == CONLLU


def test_comments_are_kept_wherever_they_are(any_block_size):
    text = CONLLU.replace("3.1\tpay", "# inside\n3.1\tpay") * 20 + "# the end\n"
    corpus = load(text)
    assert written(corpus.with_parse(corpus.heads, corpus.labels)) == text


def test_conll09_with_two_parses_says_which_it_reads():
    text = FILES["conll09"].replace("\t2\t_\tSBJ", "\t2\t0\tSBJ").replace("\t0\t_\tR", "\t0\t1\tR")
    with pytest.warns(InputWarning, match="conll09-predicted"):
        assert columns(load(text))[0] == [2, 0]
    assert columns(load(text, format="conll09-predicted"))[0] == [0, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 2 0\n", [[2, 0]]),
        ("0 1 1\n", [[0, 1, 1]]),
        ("2 0\n", [[2, 0]]),
        ("0\n", [[0]]),
        ("0 1\n2 0\n3 3 0\n", [[0, 1], [2, 0], [3, 3, 0]]),
        ("0 2 1\n1 0 0\n", [[2, 1], [0, 0]]),
        ("0 0\n0 0\n2 0\n2 1\n", [[0, 0], [0, 0], [2, 0], [2, 1]]),
        ("0 0\n1\n2 0 1\n", [[0], [], [0, 1]]),
        ("700 2 0\n705 0\n", [[2, 0], [0]]),
        ("0 2 0\n1 0\n0 2 0\n1 0\n", [[2, 0], [0]] * 2),
        ("[2, 0]\n[0]\n", [[2, 0], [0]]),
        ("# heads\n2.0,0.0,,\n0,1,1\n", [[2, 0], [0, 1, 1]]),
    ],
)
def test_sentence_numbers_are_told_from_heads(text, expected):
    assert columns(load(text)) == expected


def test_ambiguous_head_list_names_the_option():
    with pytest.raises(InputError, match=r"line 1: cannot tell.*format=.*numbered-heads"):
        load("0 2 1\n")
    assert columns(load("0 2 1\n", format="heads")) == [[0, 2, 1]]
    assert columns(load("0 2 1\n", format="numbered-heads")) == [[2, 1]]


@pytest.mark.parametrize("head", ["_", "-1", "3", "x", "1.5", "9" * 30, "", "２"])
@pytest.mark.parametrize(
    ("template", "line"), [(conllu("a/0", "b/0 c/{}"), 4), ("0,0\n1,{},0\n2,0\n", 2)]
)
def test_unusable_head(template, line, head):
    text = template.format(head)
    with pytest.raises(InputError, match=f"^p, line {line}: word . has HEAD .*lenient=True"):
        load(text, "p")
    with pytest.warns(InputWarning, match=f"p: dropped 1 unusable head, the first on line {line}"):
        corpus = load(text, "p", lenient=True)
    assert sorted(corpus[1]) == [-1, 0]
    assert written(corpus) == template.format("_")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3\tn't", "4\tn't", "line 5: expected word 3, found ID '4'"),
        ("No\n\n", "No\n", "line 8: expected word 5, found ID '1'; is a blank line missing"),
        ("3\tn't", "x\tn't", "line 5: expected an ID"),
        ("3\tn't", "3 x\tn't", "line 5: expected a tab after the ID"),
        ("3.1\tpay", "4.1\tpay", "line 6: expected word 4"),
        ("2-3", "2-1", "line 3: the range 2-1 runs backwards"),
        ("2-3", "2-9", "line 3: the multiword token ends at word 9"),
        ("3\tn't", "3-4\tx\n3\tn't", "line 5: this multiword token overlaps the one on line 3"),
        ("\tnot", "", "line 5: expected 10 columns, found 9"),
        ("\tnot", "\tn\tot", "line 5: expected 10 columns, found 11"),
        ("1\t#", "0.1\t#", "line 9: the sentence has no words"),
        ("root\t_\t_\n\n", "ro", "line 9: expected 10 columns, found 8"),
        ("not", "n\0t", "line 5: expected text, found a zero byte"),
        ("# text", "# global.columns = ID FORM HEAD\n#", "line 1: CoNLL-U Plus"),
        ("# text", "Loading model", "line 1: expected a CoNLL word line or a list of heads"),
    ],
)
def test_broken_line_is_named(old, new, message, any_block_size):
    with pytest.raises(InputError, match=f"^p, ({message})"):
        load(CONLLU.replace(old, new), "p")


def test_line_numbers_hold_across_pieces(any_block_size):
    with pytest.raises(InputError, match="line 1002: expected UTF-8, found the byte 0xeb"):
        load((CONLLU * 100).encode() + CONLLU.encode("latin-1").replace(b"\xeb", b"e", 1))


def test_utf8_is_checked_as_python_does_wherever_a_vector_ends(simd):
    edges = b"a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf4\xf5"
    endings = b"", b"\x80", b"\xbf\x80", b"\x80\x80\x80"
    first, rest = b"1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n2\tb\t", b"\t_\t_\t_\t1\tdep\t_\t_\n\n"
    for lead, second, ending, at in product(edges, edges, endings, (40, 61, 62, 63)):
        lemma = b"x" * (at - len(first)) + bytes([lead, second]) + ending
        data = first + lemma + rest + b"# padding for the scanner\n"
        if lemma.decode(errors="ignore").encode() == lemma:
            assert len(scan_columns(data, CONLLU_LAYOUT)["heads"]) == 2
        else:
            with pytest.raises(LineError, match="line 2: expected UTF-8"):
                scan_columns(data, CONLLU_LAYOUT)


def test_spaces_are_found_anywhere_in_a_token():
    spaces = [chr(code) for code in range(0x3001) if unicodedata.category(chr(code)) == "Zs"]
    forms = [
        letter * before + middle + letter
        for letter, before, middle in product("aяक한", range(1, 20), [*spaces, "«", "–", "あ"])
    ]
    lines = (f"{i}\t{form}\t_\t_\t_\t_\t0\troot\t_\t_\n" for i, form in enumerate(forms, 1))
    expected = "".join(forms).translate(dict.fromkeys(map(ord, spaces)))
    assert load("".join(lines)).parts.text.characters.decode() == expected


def test_blank_line_inside_a_sentence_is_blamed():
    with pytest.raises(InputError, match="line 2: a blank line in the middle"):
        load(conllu("a/2 b/0").replace("\n", "\n\n", 1))


def test_spreadsheet_error_is_no_comment():
    with pytest.raises(InputError, match="line 2: word 1 has HEAD '#N/A'"):
        load("2 0\n#N/A 0\n2 0\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(CONLLU.encode())[:-9], "ended before"),
        (gzip.compress(b"")[:10] + b"\xff" * 20, "[Ii]nvalid.* block"),
        (b"\xfd7zXZ\0" + b"x" * 30, "Corrupt|not supported"),
        (CONLLU.encode("utf-16")[:-1], "not valid utf-16"),
    ],
    ids=["cut", "gzip", "xz", "utf-16"],
)
def test_damaged_file(data, cause):
    with pytest.raises(InputError, match=f"cannot read p: .*({cause})"):
        load(data, "p")


def test_archive_is_named():
    with pytest.raises(InputError, match=r"p, line 1: expected text.*zip"):
        load(b"PK\x03\x04", "p")


def test_unreadable_path(tmp_path):
    for path in tmp_path / "absent", tmp_path, 3, None, "a\0b":
        with pytest.raises(InputError):
            ensdep.read(path)
    with pytest.raises(InputError, match="format is 'csv'"):
        load(CONLLU, format="csv")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe_that_trickles(tmp_path):
    def feed():
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            for byte in gzip.compress(CONLLU.encode("utf-16")):
                pipe.write(bytes([byte]))

    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=feed, daemon=True).start()
    assert written(ensdep.read(tmp_path / "pipe")) == CONLLU


@pytest.mark.skipif(os.name != "posix", reason="needs non-blocking pipes")
@pytest.mark.parametrize(("mode", "buffering"), [("rb", 0), ("rb", -1), ("r", -1)])
def test_pause_in_a_non_blocking_pipe_is_not_its_end(mode, buffering):
    def feed():
        with open(writer, "wb", buffering=0) as pipe:
            time.sleep(0.2)
            pipe.write(b"0 1\n")

    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.write(writer, b"2 0\n")
    with open(reader, mode, buffering) as pipe:
        threading.Thread(target=feed, daemon=True).start()
        assert ensdep.read(pipe).heads.tolist() == [2, 0, 0, 1]


def test_sentences_too_long_to_decode_are_read():
    n_words = MAX_WORDS + 1
    chain = conllu(" ".join(f"a/{head}" for head in range(n_words)))
    for text in chain, " ".join(map(str, range(n_words))):
        corpus = load(text)
        assert columns(corpus) == [list(range(n_words))]
        assert ensdep.evaluate(corpus, corpus).n_correct == n_words
        with pytest.raises(InputError, match=r"8,?192"):
            ensdep.aggregate([corpus])


def test_line_length_limit():
    assert len(load("#" * MAX_LINE_BYTES + "\n" + CONLLU)) == 2
    with pytest.raises(InputError, match="line 11: more than 1,048,576 bytes in a line"):
        load(CONLLU + "#" * (MAX_LINE_BYTES + 1) + "\n")


@pytest.mark.parametrize(
    ("unit", "limit"), [(b"1", "line"), (b"#" * 1023 + b"\n", "sentence")], ids=["line", "comments"]
)
def test_endless_input_is_refused(unit, limit):
    class Endless:
        def read(self, size):
            return unit * (size // len(unit) + 1)

    with pytest.raises(InputError, match=f"bytes in a {limit}"):
        ensdep.read(Endless())


def test_tag_list():
    corpus = load(FILES["heads"])
    for text in "0\tA\tB\tA\r\n1\tC\tA\r\n", "A B A\n\nC A":
        tagged = read_tags(io.StringIO(text), corpus)
        assert (tagged.pos.tolist(), tagged.pos_names) == ([0, 1, 0, 2, 0], ("A", "B", "C"))
    with pytest.raises(InputError, match="sentence 2: expected tags for 2 words, found 1"):
        read_tags(io.StringIO("A B A\nC\n"), corpus)


def test_clean_real_files_round_trip(data):
    paths = [*data.glob("format/validator/valid/*"), *data.glob("conll18/*/gold.conllu")]
    assert len(paths) == 13
    for path in [*paths, data / "wsj/individuals/Gold/te.txt"]:
        corpus = ensdep.read(path)
        assert written(corpus).encode() == path.read_bytes()
        assert written(corpus.with_parse(corpus.heads, corpus.labels)).encode() == path.read_bytes()


def test_invalid_files_are_refused_or_read_right(data):
    n_read = 0
    for path in data.glob("format/validator/invalid*/*"):
        try:
            corpus = ensdep.read(path)
        except InputError as error:
            assert str(error).startswith(f"{path}, line ")
            continue
        rows = [line.split("\t") for line in path.read_text("utf-8").split("\n")]
        words = [row for row in rows if row[0].strip().isdigit()]
        assert corpus.heads.tolist() == [int(row[6]) for row in words], path
        assert len(corpus) == sum(int(row[0]) == 1 for row in words), path
        n_read += 1
    assert n_read > 40


def test_the_format_is_found_past_thousands_of_comments_and_blank_lines():
    filler = "# note\n \n" * 3000
    word = "1\ta\t_\tNN\t_\t_\t0\troot\t_\t_\n"
    assert (load(word).format, load(filler + word).format) == ("conllx", "conllu")
    with pytest.raises(InputError, match="line 6001: expected a CoNLL word line"):
        load(filler + "plain text\n")
    with pytest.raises(InputError, match="line 6001: CoNLL-U Plus"):
        load(filler + "# global.columns = ID FORM\n" + word)
