import io
import os
import random
import threading
import tracemalloc
import warnings

import numpy as np
import pytest
from corpus_helpers import conllu, load, parse, random_segmentation, written

import ensdep
from ensdep import Corpus, InputError, InputWarning, align, stream_aligned
from ensdep._decoders._core import INCOMPLETE, NON_PROJECTIVE
from ensdep.corpus.alignment import opening
from ensdep.limits import MAX_PARSERS, MAX_WORDS


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (200, 200))


def files(*texts):
    result = [io.BytesIO(text.encode()) for text in texts]
    for file, name in zip(result, "abcdef", strict=False):
        file.name = name
    return result


@pytest.fixture(params=["in memory", "streamed"])
def runs_of(request, small_blocks):
    if request.param == "streamed":
        return lambda *texts, **options: list(stream_aligned(files(*texts), **options))
    return lambda *texts, **options: [align(map(ensdep.read, files(*texts)), **options)]


def votes(runs):
    return np.hstack([run.heads for run in runs]).tolist()


def labels(runs):
    return np.hstack([np.array([*run.label_names, "_"])[run.labels] for run in runs]).tolist()


def test_words_pair_by_characters_not_position(runs_of):
    whole = conllu("I/3 can't/3 go/0 home/3 now/3")
    split = conllu("I/4 ca/4 n't/4 go/0 homenow/4")
    assert votes(runs_of(whole, split)) == [[3, 3, 0, 3, 3], [3, -1, 0, -1, -1]]
    (aligned,) = runs_of(whole, split, base=1)
    assert aligned.heads[0].tolist() == [4, -1, -1, 0, -1]
    assert aligned.coverage.tolist() == [0.4, 1]
    assert labels([aligned])[0] == ["dep", "_", "_", "root", "_"]
    assert written(aligned.base) == split


def test_multiword_tokens_pair_by_their_words(runs_of):
    texts = ["zum=2 zu/3 dem/3 Ohr/0", "zum=2 Zu/2 DEM/0 Ohr/2", "zum=2 z/3 dem/3 Ohr/0"]
    assert votes(runs_of(*map(conllu, texts))) == [[3, 3, 0], [2, 0, 2], [-1, 3, 0]]


def test_arc_across_a_base_sentence_break_abstains(runs_of):
    runs = runs_of(conllu("a/0 b/1", "c/0 d/1"), conllu("a/2 b/0 c/2 d/3"))
    assert votes(runs)[1] == [2, 0, -1, 1]


def test_without_forms_words_pair_by_position(runs_of):
    (aligned,) = runs_of("2 0\n", conllu("a/0/root/VERB b/1"), conllu("_/0 _/1"))
    assert aligned.heads.tolist() == [[2, 0], [0, 1], [0, 1]]
    assert labels([aligned])[:2] == [["_", "_"], ["root", "dep"]]
    assert aligned.pos_names[aligned.pos[0]] == "VERB"


def test_root_has_one_spelling(runs_of):
    (aligned,) = runs_of(conllu("a/0/ROOT b/1"), conllu("a/0/root b/1"))
    assert aligned.label_names == ("dep", "root")
    assert aligned.project(parse("a/0/ROOT b/1/obj"))[1].tolist() == [1, 2]
    older = "1 a _ N N _ 0 ROOT _ _\n"
    assert runs_of(older, older.replace("ROOT", "root"))[0].label_names == ("ROOT",)


def test_project_and_take():
    aligned = align([parse("a/0 b/1 c/1", "d/0")])
    heads, codes = aligned.project(parse("a/0 bc/1", "d/0/dep"))
    assert (heads.tolist(), codes.tolist()) == ([0, -1, -1, 0], [1, -1, -1, 0])
    assert aligned.take([1, 0]).heads.tolist() == [[0, 0, 1, 1]]


def test_faults_are_those_of_the_aligned_votes():
    base, crossing = parse("a/0 b/1 c/1", "d/0"), parse("a/3 b/0 c/2", "d/0")
    assert align([base, crossing]).faults.tolist() == [NON_PROJECTIVE, 0]
    assert align([base, crossing]).take([1, 0]).faults.tolist() == [0, NON_PROJECTIVE]
    assert align([base, parse("a/0 bc/1", "d/0")]).faults.tolist() == [INCOMPLETE, 0]


LEAD = ["x/0 y/1"] * 100  # 300 lines


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (
            ["é/0 cat/1"],
            ["écar/0"],
            "texts differ: a, line 302 has 'cat', but b, line 301 has 'écar'",
        ),
        (["a/0", "b/0"], ["a/0"], "b ends after line 301, but the text goes on at a, line 303"),
        (["a/0"], ["a/0 b/1"], "a ends after line 301, but the text goes on at b, line 302"),
        (["a/0"], ["a/0", "b/0"], "a ends after line 301, but the text goes on at b, line 303"),
    ],
)
def test_different_texts(runs_of, first, second, message):
    with pytest.raises(InputError, match=message):
        runs_of(conllu(*LEAD, *first), conllu(*LEAD, *second))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("2 0\n", "0\n", "a, line 101 has 2 words, but b, line 101 has 1"),
        ("2 0\n", "", "b ends after line 100, but the text goes on at a, line 101"),
        ("", "2 0\n", "a ends after line 100, but the text goes on at b, line 101"),
    ],
)
def test_different_head_lists(runs_of, first, second, message):
    with pytest.raises(InputError, match=message):
        runs_of("2 0\n" * 100 + first, "2 0\n" * 100 + second)


def test_empty_files(runs_of):
    assert votes(runs_of("", "")) == [[], []]
    for texts in ("", conllu("a/0")), (conllu("a/0"), ""):
        with pytest.raises(InputError, match="has no words, but the text goes on"):
            runs_of(*texts)


def test_one_warning_for_all_ill_formed_sentences(runs_of):
    with pytest.warns(InputWarning) as caught:
        runs = runs_of("2 0\n" * 99 + "2 1\n", "2 0\n" * 100, "2 0\n" * 50 + "0 0\n" * 50)
    assert [str(each.message) for each in caught] == [
        "51 input sentences are not trees (a cycle, or no or several roots), but the votes "
        "count: 1 in a, first at line 100; 50 in c, first at line 51"
    ]
    assert votes(runs)[0][-2:] == [2, 1]


def test_same_file_twice(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("2 0\n")
    paths = [tmp_path / "a", tmp_path / "b", f"{tmp_path}/./a"]
    for run in (lambda p: [align(map(ensdep.read, p))], lambda p: list(stream_aligned(p))):
        with pytest.warns(InputWarning, match="^a is given twice, so it votes twice$"):
            assert len(run(paths)[0].heads) == 3
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            run(paths[:2])


def test_bad_arguments():
    corpus = Corpus.from_heads([[0]])
    for parses in corpus, [], [[[0]]], "a.conllu", None, [corpus] * (MAX_PARSERS + 1):
        with pytest.raises(InputError, match="expected"):
            align(parses)
    for base in 1, "a", None:
        with pytest.raises(InputError, match="base"):
            align([corpus], base=base)


def test_endlessly_overlapping_multiword_tokens_are_refused():
    tokens = ["aa=2 x/0 y/1"] * MAX_WORDS
    with pytest.raises(InputError, match=r"line 2: multiword tokens .* overlap"):
        ensdep.evaluate(parse("a/0", *tokens, "a/0"), parse(*tokens, "aa/0"))


@pytest.mark.parametrize("seed", range(10))
def test_streaming_gives_the_votes_of_align(seed, small_blocks):
    chance = random.Random(seed)
    text = "".join(chance.choices("abé", k=400))
    texts = [random_segmentation(chance, text) for _ in range(4)]
    whole = align(map(load, texts[1:]), base=load(texts[0]))
    base, *voters = files(*texts)
    runs = list(stream_aligned(voters, base=base))
    assert len(runs) > 5
    assert (votes(runs), labels(runs)) == (votes([whole]), labels([whole]))
    assert "".join(written(run.base) for run in runs) == texts[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_memory_is_bounded_on_pipes_that_never_share_a_break(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (1 << 14, 1 << 14))
    body = conllu(*["a/0 b/1 c/1 d/1"] * 500).encode()
    shifted = conllu(*["c/0 d/1 ab/1"] * 500).encode()

    def feed(name, *pieces):
        with open(tmp_path / name, "wb") as pipe:
            pipe.writelines(pieces)

    def peak(n_copies):
        plans = [
            (f"a{n_copies}", *[body] * n_copies, conllu("ab/0").encode()),
            (f"b{n_copies}", conllu("ab/0").encode(), *[shifted] * n_copies),
        ]
        for plan in plans:
            os.mkfifo(tmp_path / plan[0])
            threading.Thread(target=feed, args=plan, daemon=True).start()
        tracemalloc.start()
        try:
            runs = stream_aligned([tmp_path / plan[0] for plan in plans])
            assert sum((run.heads[1] >= 0).sum() for run in runs) == 1000 * n_copies
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40) < 1.5 * peak(4)
