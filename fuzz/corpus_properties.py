"""What must hold for any bytes given to the readers and the aligner.

The fuzzer searches for input that breaks these; the tests replay what it has found.
"""

import io
import pickle
import random
import warnings
from unittest import mock

import numpy as np

import ensdep
from ensdep.corpus import FORMATS
from ensdep.corpus.alignment import opening, placement
from ensdep.corpus.alignment.stretches import ParsedText
from ensdep.corpus.formats import scanning
from ensdep.corpus.reading import Reader

SEPARATOR = b"\n====\n"
FORMAT_OPTIONS = [
    *({"format": format} for format in FORMATS if format != "corenlp"),
    {"format": "corenlp"},
    {"columns": "id,form,_,xpos,head,deprel"},
    {"columns": "form,xpos,head,deprel"},
    {"columns": "_,id,head,form,misc"},
    *[{}] * 5,
]


def check(data):
    """The first byte picks the options. The rest is one file, or two around ``SEPARATOR``."""
    if not data:
        return
    options = {**FORMAT_OPTIONS[data[0] & 15], "lenient": bool(data[0] & 16)}
    block_bytes = 8 << (data[0] >> 5)
    files = data[1:].split(SEPARATOR)[:2]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ensdep.InputWarning)
        corpora = [check_reading(file, options, block_bytes) for file in files]
        if len(corpora) == 2 and None not in corpora:
            check_alignment(files, corpora, options, block_bytes)
        if len(files) == 1 and options["lenient"] and not data[0] & 15:
            check_recovery(data, block_bytes)


def attempt(function, *args, **options):
    try:
        return function(*args, **options)
    except ensdep.InputError:
        return None


def written(corpus, **options):
    file = io.BytesIO()
    corpus.write(file, **options)
    return file.getvalue()


def check_reading(data, options, block_bytes):
    corpus = attempt(ensdep.read, io.BytesIO(data), **options)
    with mock.patch.object(scanning, "BLOCK_BYTES", block_bytes):
        in_pieces = attempt(ensdep.read, io.BytesIO(data), **options)
    assert (corpus is None) == (in_pieces is None)
    if corpus is None:
        return None
    limits = np.repeat(corpus.lengths, corpus.lengths)
    assert ((corpus.heads >= -options["lenient"]) & (corpus.heads <= limits)).all()
    if not corpus.lengths.all():
        return corpus
    clean = written(corpus)
    assert written(in_pieces) == written(pickle.loads(pickle.dumps(corpus))) == clean
    if b"global.columns" in data:  # a header is a comment, which moves with its sentence
        return corpus
    assert written(corpus[::-1][::-1]) == written(corpus[:1] + corpus[1:]) == clean

    heads = (corpus.heads + 1) % (limits + 1)
    edited = corpus.with_parse(heads, heads % 2, ["a", "b"], confidence=1 / limits)
    data = written(edited, confidence=corpus.format == "conllu")
    # Lines of uneven width are a layout or a fault by their majority, which a loss can move.
    is_even = not any(name.startswith("column") for name in corpus.column_names)
    if is_even:
        converted = ensdep.read(io.BytesIO(written(edited, format="conllu")), format="conllu")
        assert np.array_equal(converted.heads, heads)
    if corpus.column_names:
        # Making a column anew scans the written lines again, by the same layout.
        name = corpus.column_names[-1]
        again = edited.with_columns(**{name: ["x"] * len(heads)}, sent_id=["s"] * len(corpus))
        assert again.column("sent_id").tolist() == ["s"] * len(corpus)
        assert all(len(each) == len(heads) for each in corpus.columns(*corpus.column_names))
    if corpus.format in FORMATS and is_even:
        again = ensdep.read(io.BytesIO(data), format=corpus.format)
        assert np.array_equal(again.heads, heads) and np.array_equal(again.offsets, corpus.offsets)
        if len(corpus) and corpus.forms(0):
            assert corpus.forms(-1) == again.forms(-1)
    return corpus


def check_alignment(files, corpora, options, block_bytes):
    with (
        mock.patch.object(opening, "_BLOCK_BYTES", (block_bytes, block_bytes)),
        mock.patch.object(placement, "_FIRST_WINDOW", 64),
    ):
        aligned = attempt(ensdep.align, corpora)
        runs = attempt(list, ensdep.stream_aligned(map(io.BytesIO, files), **options))
        parsed = ParsedText(list(map(io.BytesIO, [*files, files[1]])), Reader(**options))
        stretches = attempt(list, parsed.stretches())
    # A stream judges by its first block whether a file has words at all.
    firsts = ["".join(corpus.forms(0) or "a") for corpus in corpora if len(corpus)]
    if not all(any(map(str.isalnum, first)) for first in firsts):
        return
    assert (aligned is None) == (runs is None)
    if aligned is None:
        return
    # Whether a sentence of white space alone has partners depends on its neighbours.
    text = corpora[0].parts.text
    if not (text and (np.diff(text.edges[corpora[0].offsets]) == 0).any()):
        assert np.array_equal(aligned.heads, np.hstack([run.heads for run in runs]))
    for stretch in stretches or ():
        for parse in stretch.parses:
            assert (parse.positions[1:] >= parse.ends[:-1]).all()
            assert parse.positions.min(initial=0) >= 0 and parse.ends.max(initial=0) <= stretch.size
    limits = np.repeat(corpora[0].lengths, corpora[0].lengths)
    assert ((aligned.heads >= -1) & (aligned.heads <= limits)).all()
    for system, gold in corpora, corpora[::-1]:
        scores = attempt(ensdep.evaluate, system, gold, max_length=block_bytes // 8)
        assert scores or options["lenient"]
        assert all(
            0 <= (getattr(scores, name, 0) or 0) <= 1 for name in ("uas", "las", "f1", "words")
        )


def check_recovery(data, block_bytes):
    """Bytes seldom make two long files of one text, so here they direct the damage to one."""
    chance = random.Random(0)
    words = [
        "a",
        "b",
        "ab",
        "é",
        "e\u0301",
        "\u00a0",
        "Thanks",
        ".",
        "cat",
        "Cat",
        "abcdefgh",
        "42",
    ]
    sentences = [["go", *chance.choices(words, k=chance.randint(0, 6))] for _ in range(30)]
    copies = [list(map(list, sentences)), sentences]
    for place, action in zip(data[1:41:2], data[2:41:2], strict=False):
        copy = copies[action & 1]
        at, word = place % len(copy), words[place % len(words)]
        first, rest = copy[at], copy[at + 1 :]
        copy[at:] = (
            [
                rest,
                rest[place >> 5 :],
                [first, first, *rest],
                [[*first, word], *rest],
                [[word, *first[1:]], *rest],
                [first + sum(rest[:1], []), *rest[1:]],  # noqa: RUF017
                [first[:1], first[1:] or [word], *rest],
                [["".join(first)], *rest],
            ][action >> 1 & 7]
            or [first]
        )
    files = [
        "\n".join(
            "".join(f"{i + 1}\t{form}\t_\tX\t_\t_\t{i}\tdep\t_\t_\n" for i, form in enumerate(each))
            for each in copy
        ).encode()
        for copy in copies
    ]
    corpora = [ensdep.read(io.BytesIO(file), lenient=True) for file in files]
    check_alignment(files, corpora, {"lenient": True}, 8 * block_bytes)
