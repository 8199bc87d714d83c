import errno
import gzip
import io
import multiprocessing
import os
import pickle
import stat
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from corpus_helpers import columns, conllu, load, parse, written

import ensdep
from ensdep import Corpus, InputError
from ensdep.corpus import atomic_output, pickling, short_names

SENTENCES = ["ab=2 a/2/det/DET b/0", "c/0", "d/0 é/1/obj f/1"]


def test_sequence_of_head_columns():
    corpus = Corpus.from_heads([np.array([2, 0], np.uint8), [], (0.0, 1.0)])
    assert columns(corpus) == [[2, 0], [], [0, 1]]
    assert corpus[-1].tolist() == [0, 1]
    assert columns(corpus[::2]) == [[2, 0], [0, 1]]
    assert (corpus.heads.dtype, corpus.offsets.dtype) == (np.int32, np.int64)
    assert corpus.labels is corpus.pos is corpus.forms(0) is None
    with pytest.raises(IndexError):
        corpus[3]
    assert columns(load(written(corpus))) == columns(corpus)
    assert len(Corpus.from_heads([])) == 0


@pytest.mark.parametrize(
    ("heads", "options", "message"),
    [
        ([[0], [0, 3]], {}, "sentence 2, word 2: expected a head from 0 to 2, found 3"),
        ([[-1]], {}, "found -1"),
        ([[2**32]], {}, "found 4294967296"),
        ([[0, 1.5]], {}, "found 1.5"),
        ([[float("nan")]], {}, "found nan"),
        ([2, 0], {}, "one sequence a sentence"),
        ("20", {}, "one sequence a sentence"),
        ([[[0]]], {}, "flat sequence"),
        ([[None]], {}, "as numbers"),
        ([np.ma.array([0, 1], mask=[0, 1])], {}, "masked"),
        (np.ma.array([[0, 1]]), {}, "masked"),
        ([[0]], {"labels": [["a", "b"]]}, "sentence 1: expected labels for 1 words, found 2"),
        ([[0]], {"labels": []}, "for 1 sentences, found 0"),
        ([[0]], {"labels": [["a\tb"]]}, "without tabs"),
        ([[0]], {"pos": [[1]]}, "strings"),
    ],
)
def test_bad_columns(heads, options, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_heads(heads, **options)


def test_corpus_never_changes():
    heads, labels = np.array([2, 0], np.int32), np.array([0, 1], np.int32)
    corpus = parse("a/0 b/1").with_parse(heads, labels, ("dep", "root"), confidence=[1, 1])
    heads[:] = labels[:] = 0
    assert (corpus.heads.tolist(), corpus.labels.tolist()) == ([2, 0], [0, 1])
    for each in corpus, corpus.take([0, 0]), pickle.loads(pickle.dumps(corpus)):
        for name in "heads", "offsets", "lengths", "labels", "pos", "confidence":
            assert not getattr(each, name).flags.writeable, name
    with pytest.raises(AttributeError):
        corpus.heads = heads


@pytest.mark.parametrize("picked", [[2, 0, 0], [1, 2], [], [-1], slice(1), [True, False, True]])
def test_take_keeps_the_lines(picked):
    expected = np.array(SENTENCES)[picked]
    taken = parse(*SENTENCES).take(picked)
    assert written(taken) == conllu(*expected)
    assert ensdep.evaluate(taken, parse(*expected)).n_correct == len(taken.heads)


@pytest.mark.parametrize("picked", [[3], [0.5], [[0]], 0, [True]])
def test_take_refuses(picked):
    with pytest.raises(InputError, match="of 3 sentences"):
        parse(*SENTENCES).take(picked)


def test_new_parse_changes_only_head_and_label():
    template = "# c\n1-2\tab" + "\t_" * 8 + "\n1\ta\tl\tX\tx\tF=1\t{}\t2:x\tM\n"
    template += "1.1\te\t_\t_\t_\t_\t_\t_\t1:y\t_\n2\tb\t_\tX\t_\t_\t{}\t0:root\t_\n\n"
    corpus = load(template.format("2\tx", "0\troot"))
    edited = corpus.with_parse([0, 1], [1, 0], ["é", "root"])
    assert written(edited) == template.format("0\troot", "1\té")
    assert written(corpus.with_parse([0, -1])) == template.format("0\t_", "_\t_")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"heads": [0]}, r"shape \(2,\)"),
        ({"heads": [0, 3]}, "word 2"),
        ({"labels": [0, 2]}, r"labels\[1\] is 2"),
        ({"labels": [0, 0], "label_names": ["a\nb"]}, "line breaks"),
        ({"confidence": [1, float("nan")]}, r"confidence\[1\]"),
    ],
)
def test_bad_parse(arguments, message):
    with pytest.raises(InputError, match=message):
        parse("a/0 b/1").with_parse(**{"heads": [0, 1], **arguments})


def test_confidence_goes_in_misc_on_request():
    text = conllu("a/0 b/1").replace("root\t_\t_", "root\t_\tConfidence=0.1|A=b")
    corpus = load(text)
    corpus = corpus.with_parse(corpus.heads, corpus.labels, confidence=[2 / 3, 1])
    assert written(corpus) == text
    misc = [line.split("\t")[9] for line in written(corpus, confidence=True).split("\n")[:2]]
    assert misc == ["A=b|Confidence=0.667", "Confidence=1.000"]
    with pytest.raises(InputError, match="MISC"):
        written(corpus, confidence=True, format="heads")


def test_conversions():
    corpus = parse("a/2 b/0", "c/0")
    assert written(corpus, format="heads") == "2 0\n0\n"
    assert written(corpus, format="numbered-heads") == "0 2 0\n1 0\n"
    assert written(load("1 a _ X X _ 0 root\n"), format="conllu") == conllu("a/0")
    assert written(Corpus.from_heads([[0]], labels=[["root"]], pos=[["X"]])) == conllu("_/0")
    with pytest.raises(InputError, match="cannot write conllu as conll09"):
        written(corpus, format="conll09")
    with pytest.raises(InputError, match="sentence 2 has no words"):
        written(Corpus.from_heads([[0], []]), format="heads")


def test_write_targets(tmp_path, capsysbinary):
    corpus, text = parse(*SENTENCES), conllu(*SENTENCES)
    for name in "a", "a.gz", "a.bz2", "a.xz":
        corpus.write(tmp_path / name)
        assert written(ensdep.read(tmp_path / name)) == text
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).decode() == text
    corpus.write(file := io.StringIO())
    corpus.write("-")
    assert file.getvalue() == capsysbinary.readouterr().out.decode() == text
    for path in tmp_path, tmp_path / "absent" / "a", f"{tmp_path}/new/":
        with pytest.raises(InputError, match="cannot write"):
            corpus.write(path)


def test_failed_output_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "out") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


class Narrow(io.RawIOBase):
    """An unbuffered file that takes seven bytes a call, and would block once it is full."""

    def __init__(self, room):
        self.room, self.taken = room, b""

    def writable(self):
        return True

    def write(self, data):
        if len(self.taken) >= self.room:
            return None
        self.taken += data[:7]
        return len(data[:7])


@pytest.mark.parametrize("is_standard_output", [False, True])
def test_short_writes_lose_nothing(monkeypatch, is_standard_output):
    def write_to(file):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file, write_through=True))
        parse(*SENTENCES).write("-" if is_standard_output else file)
        return file.taken.decode()

    assert write_to(Narrow(10_000)) == conllu(*SENTENCES)
    with pytest.raises(BlockingIOError):
        write_to(Narrow(20))


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_output_keeps_link_and_mode(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    parse("a/0").write(tmp_path / "link")
    assert (tmp_path / "file").read_text() == conllu("a/0")
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


def test_shards_go_through_a_process_pool():
    corpus = parse(*SENTENCES)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        shards = list(pool.map(Corpus.take, [corpus] * 2, [[0], [1, 2]]))
    assert "".join(map(written, shards)) == conllu(*SENTENCES)


def test_pickles_of_version_1_open():
    text, heads = pickle.loads((Path(__file__).parent / "version-1.pickle").read_bytes())
    assert written(text) == conllu("ab=2 a/0/root/DET b/1/obj")
    assert (text.confidence.tolist(), text.pos_names, text.name) == ([1, 0.5], ("DET", "X"), "e")
    assert written(heads) == "7\t2\t0\n8\t0\n"


def test_pickles_of_version_2_open():
    corpus = pickle.loads((Path(__file__).parent / "version-2.pickle").read_bytes())
    assert written(corpus).endswith("1\ta\t0\troot\tB\n2\tb\t1\tobj\tO\n\n")
    assert (corpus.heads.tolist(), corpus.column("my:ne").tolist()) == ([0, 1], ["B", "O"])


def test_pickle_from_a_later_version_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pickling, "VERSION", 99)
        data = pickle.dumps(parse("a/0"))
    with pytest.raises(InputError, match="upgrade"):
        pickle.loads(data)


def test_names_are_always_distinct():
    assert short_names(["x/A/1/te", "x/B/1/te"]) == ("A/1/te", "B/1/te")
    assert len(set(short_names(["a", "a", "a (2)", None, "parser 4"]))) == 5


def test_a_name_that_is_no_string_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="name: expected a string"):
        Corpus.from_heads([[0]], name=tmp_path)
    with pytest.raises(InputError, match="name: expected a string"):
        Corpus.from_heads([[0]]).with_parse([0], name=1)


def test_decoded_heads_outside_their_sentence_are_refused():
    with pytest.raises(InputError, match="sentence 1, word 2: expected a head from 0 to 2"):
        Corpus.from_heads([[2, 0], [0]]).with_decoded(np.array([0, 3, 0], np.int32))


def test_a_failed_sync_on_the_way_leaves_no_file(tmp_path, monkeypatch):
    errors = [OSError(errno.ENOSPC, "No space left on device")]

    def fail_once(_):
        if errors:
            raise errors.pop()

    monkeypatch.setattr("os.fsync", fail_once)
    with pytest.raises(InputError, match="No space"), atomic_output(tmp_path / "out") as file:
        file.writelines([bytes(1 << 23), b"more"])
    assert not list(tmp_path.iterdir())
