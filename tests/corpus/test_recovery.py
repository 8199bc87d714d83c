"""Under lenient reading, damage costs only its sentence: in memory, streamed and in scoring."""

import io
import random
import unicodedata
import warnings

import numpy as np
import pytest
from corpus_helpers import conllu, load, parse, random_tree, written

import ensdep
from ensdep import InputError, InputWarning, align, stream_aligned
from ensdep.corpus.alignment import opening, placement

GOLD = ["Owls/2 hunt/0 mice/2", "Rain/2 fell/0 on/4 Zoë/2 today/2", "Bees/2 hum/0"]
CLEAN = conllu(*GOLD)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (300, 300))


def files(*texts):
    result = [io.BytesIO(text.encode("utf-8", "surrogateescape")) for text in texts]
    for file, name in zip(result, "abcdef", strict=False):
        file.name = name
    return result


def votes(*texts, lenient=True):
    """The second parser's votes on each sentence, which every way of aligning must agree on."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        whole = align(files(*texts), lenient=lenient)
        for threads in 1, 3:
            runs = list(stream_aligned(files(*texts), lenient=lenient, threads=threads))
            assert np.array_equal(np.hstack([run.heads for run in runs]), whole.heads)
    return [heads.tolist() for heads in np.split(whole.heads[1], whole.offsets[1:-1])]


def without(sentences, lost):
    return [[-1] * len(heads) if i in lost else list(heads) for i, heads in enumerate(sentences)]


DAMAGES = {
    "missing": (conllu(GOLD[0], GOLD[2]), {1}, "1 sentence missing, the first at a, line 5"),
    "missing first": (conllu(*GOLD[1:]), {0}, "1 sentence missing"),
    "crashed": (CLEAN[: CLEAN.index("Zoë") + 9], {1, 2}, "skipped 1 unreadable"),
    "repeated word": (conllu(GOLD[0] + " mice/3", *GOLD[1:]), {0}, "1 sentence with other text"),
    "repeated at the end": (conllu(*GOLD[:2], GOLD[2] + " hum/2"), {2}, "other text"),
    "word in front": (conllu(GOLD[0], GOLD[1], "So/3 Bees/3 hum/0"), {2}, "other text"),
    "word dropped": (conllu("Owls/2 hunt/0", *GOLD[1:]), {0}, "other text, the first at b, line 1"),
    "other text": (conllu(GOLD[0], "Sorry/0 no/1", GOLD[2]), {1}, "other text"),
    "extra": (conllu(GOLD[0], "Sure/0 thing/1", *GOLD[1:]), set(), "1 sentence extra"),
    "extra at the end": (conllu(*GOLD, "Done/0", "Bye/0"), set(), "2 sentences extra"),
    "placeholder": (CLEAN.replace("mice", "<num>"), set(), "1 sentence spelled differently"),
    "lower case": (CLEAN.lower().replace("\tx\t", "\tX\t"), set(), "3 sentences spelled"),
    "line break as a word": (CLEAN.replace("\thunt\t", "\t\n\t"), {0}, "skipped 1 unreadable"),
    "as form and lemma": (CLEAN.replace("\thunt\t_", "\t\n\t\n"), {0}, "skipped 1 unreadable"),
    "wrapped comment": (CLEAN.replace("1\tRain", "# text = Rain\nfell\n1\tRain"), {1}, "line 6"),
    "log line first": ("Loading the model\n" + CLEAN, {0}, "skipped 1 unreadable"),
    "wrong ID": (CLEAN.replace("3\ton", "7\ton"), {1}, "expected word 3"),
    "lost column": (CLEAN.replace("on\t_", "on"), {1}, "expected 10 columns"),
    "bad byte": (CLEAN.replace("ë", "\udceb"), {1}, "encoding"),
    "zero byte": (CLEAN.replace("ë", "\0"), {1}, "zero byte"),
    "no blank line": (CLEAN.replace("\n\n1\tRain", "\n# c\n1\tRain"), set(), "1 missing blank"),
}


@pytest.mark.parametrize("kind", DAMAGES)
def test_only_the_damaged_sentence_is_lost(kind):
    text, lost, message = DAMAGES[kind]
    gold = load(CLEAN, "a")
    assert votes(CLEAN, text) == without(gold, lost)
    with pytest.warns(InputWarning) as caught:
        scores = ensdep.evaluate(ensdep.read(files("", text)[1], lenient=True), gold)
    assert scores.n_correct == sum(len(heads) for i, heads in enumerate(gold) if i not in lost)
    assert message in str(caught[0].message)
    assert len(caught) == 1 or kind == "crashed"
    for strictly in align, lambda paths: list(stream_aligned(paths)):
        with pytest.raises(InputError, match="encoding" if kind == "bad byte" else "lenient=True"):
            strictly(files(CLEAN, text))


def test_a_lost_sentence_leaves_nothing_behind():
    text = conllu(GOLD[0], "a/0/odd b/1 c/1 d/1", GOLD[2]).replace("4\td", "9\td")
    with pytest.warns(InputWarning, match="skipped 1 unreadable sentence, the first on line 8"):
        corpus = load(text, lenient=True)
    assert written(corpus) == conllu(GOLD[0], GOLD[2])
    assert corpus.label_names == ("dep", "root")


def test_a_comment_goes_with_its_sentence_when_a_blank_line_is_added():
    text = CLEAN.replace("1\tRain", "# sent_id = 2\n1\tRain")
    with pytest.warns(InputWarning, match="added 2 missing blank lines"):
        assert written(load(text.replace("\n\n", "\n"), lenient=True)) == text


def test_words_that_a_multiword_token_spells_otherwise_pair_by_position():
    assert votes(conllu(GOLD[0], "zum=2 zu/2 dem/0"), conllu(GOLD[0], "zu/0 dem/1"))[1] == [0, 1]


def test_white_space_tokens_add_no_text():
    spaced = conllu("Owls/3 ~/1 hunt/0 mice/3 ~/4", *GOLD[1:])
    for space in " ", "  ", "\u00a0", "\x0c", "\u2028":
        text = spaced.replace("~", space)
        assert votes(CLEAN, text, lenient=False)[0] == [2, 0, 2]
        assert votes(text, CLEAN, lenient=False)[0] == [3, -1, 0, 3, -1]
        # Parsers that both have the token vote on it, whatever else they differ in.
        other = text.replace(conllu(GOLD[2]), conllu("Beeshum/0"))
        assert votes(text, other, lenient=False)[0] == [3, 1, 0, 3, 4]


def test_composed_and_decomposed_accents_are_one_text():
    text = conllu(*GOLD * 9, "déjà=2 dé/2 jà/0 각/2", *GOLD)
    decomposed = unicodedata.normalize("NFD", text)
    expected = [heads.tolist() for heads in load(text)]
    assert (
        votes(text, decomposed, lenient=False) == votes(decomposed, text, lenient=False) == expected
    )
    assert written(ensdep.aggregate(files(decomposed, text))) == decomposed
    assert votes(conllu("é/0"), conllu("e/0 \u0301/1"), lenient=False) == [[-1]]


def prose(chance, n_sentences):
    """Sentences as lists of words. Short ones recur, as greetings do."""
    words = ["".join(chance.choices("abcdefgé", k=chance.randint(1, 6))) for _ in range(300)]
    return [
        ["Thanks", "."] if chance.random() < 0.1 else chance.choices(words, k=chance.randint(3, 20))
        for _ in range(n_sentences)
    ]


def parsed(chance, sentences):
    return [
        " ".join(f"{w}/{h}" for w, h in zip(words, random_tree(chance, len(words)), strict=True))
        for words in sentences
    ]


@pytest.mark.parametrize("seed", range(6))
def test_scattered_and_long_gaps(seed, monkeypatch):
    monkeypatch.setattr(placement, "_FIRST_WINDOW", 1 << 10)
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (3000, 3000))
    chance = random.Random(seed)
    words = prose(chance, 500)
    sentences = parsed(chance, words)
    lost = {*range(seed, 500, [20, 3][seed % 2]), *range(100, 300)}
    kept = [each for i, each in enumerate(sentences) if i not in lost]
    found, expected = votes(conllu(*sentences), conllu(*kept)), without(parse(*sentences), lost)
    back = votes(conllu(*kept), conllu(*sentences))
    # Which of two equal greetings beside a gap is missing, nothing can tell.
    telling = [i for i in range(500) if words[i][0] != "Thanks"]
    assert [found[i] for i in telling] == [expected[i] for i in telling]
    assert all(
        heads == list(parse(each)[0])
        for heads, each in zip(back, kept, strict=True)
        if "Thanks" not in each
    )


def test_a_long_gap_between_files_that_never_share_a_break(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (1 << 15, 1 << 15))
    chance = random.Random(0)
    words = prose(chance, 900)
    kept = words[:100] + words[700:]
    joined = [sum(kept[i : i + 5], []) for i in range(0, len(kept), 5)]  # noqa: RUF017
    chains = [" ".join(f"{word}/{i}" for i, word in enumerate(each)) for each in joined]
    found = votes(conllu(*parsed(chance, words)), conllu(*chains))
    assert [i for i, heads in enumerate(found) if heads[-1] < 0] == list(range(100, 700))


def test_sentences_of_one_pattern_are_not_paired_by_position_across_a_gap():
    sentences = [f"the/2 cat/0 number/2 n{i}/{1 + i % 3}" for i in range(60)]
    kept = sentences[:10] + sentences[11:30] + sentences[33:]
    assert votes(conllu(*sentences), conllu(*kept)) == without(parse(*sentences), {10, 30, 31, 32})


def test_a_missing_sentence_is_not_sought_in_a_later_quotation():
    chance = random.Random(3)
    before, quoted, after = (
        [[f"{part}{i}{word}" for word in each] for i, each in enumerate(prose(chance, 8))]
        for part in "bqa"
    )
    sentences, lost = parsed(chance, [*before, *quoted, *quoted, *after]), {10, 21}
    kept = [each for i, each in enumerate(sentences) if i not in lost]
    assert votes(conllu(*sentences), conllu(*kept)) == without(parse(*sentences), lost)


def test_a_sentence_that_only_opens_alike_is_lost():
    long, opening = "Nobody/2 expected/0 thunderstorms/2", "Everybody/2 remembered/0 umbrellas/2"
    ours = conllu(*GOLD, long, opening + " that/5 afternoon/2")
    theirs = conllu(*GOLD, "So/3 Nobody/3 expected/0 thunderstorms/3", opening)
    assert votes(ours, theirs) == without(load(ours), {3, 4})


def test_a_blank_line_is_added_after_a_single_word():
    text = conllu("Thanks/0", *GOLD)
    with pytest.warns(InputWarning, match="added 1 missing blank line"):
        assert written(load(text.replace("\n\n", "\n", 1), lenient=True)) == text


def test_head_lists_recover_by_their_lengths():
    chance = random.Random(1)
    lengths = [chance.randint(2, 30) for _ in range(200)]
    lengths[49:53] = 3, 7, 7, 4
    trees = [random_tree(chance, length) for length in lengths]

    def listed(lost):
        return "".join(f"{tree}\n" for i, tree in enumerate(trees) if i not in lost)

    assert votes(listed(()), listed({9, *range(100, 130)})) == without(trees, {9, *range(100, 130)})
    # Of two neighbours with equal lengths, either may be the missing one.
    assert votes(listed(()), listed({50})) == without(trees, {50, 51})


@pytest.mark.parametrize("n_sentences", [3, 1500])
def test_another_text_is_refused(n_sentences, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (1 << 16, 1 << 16))
    chance = random.Random(2)
    words = prose(chance, n_sentences)
    ours = conllu(*parsed(chance, words))
    for other in prose(chance, n_sentences), [["x" + word for word in each] for each in words]:
        for run in align, lambda *paths, **options: list(stream_aligned(*paths, **options)):
            with pytest.raises(InputError, match=r"the texts differ: a, line 1 .*too little"):
                run(files(ours, conllu(*parsed(chance, other))), lenient=True)


def test_a_file_with_nothing_usable_is_refused():
    headless = conllu("a/_ b/_")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        for run in align, lambda *paths, **options: list(stream_aligned(*paths, **options)):
            with pytest.raises(InputError, match=r"b has no usable head.*columns="):
                run(files(conllu("a/0 b/1"), headless), lenient=True)
    with pytest.raises(InputError, match=r"line 2: .*no sentence is readable"):
        load(conllu("a/0 b/1").replace("2\tb", "3\tb"), lenient=True)
    assert votes(CLEAN, "") == without(load(CLEAN), {0, 1, 2})


@pytest.mark.parametrize("damaged", range(3))
@pytest.mark.parametrize("folder", ["en_ewt", "en_ewt_aligned"])
def test_real_files_keep_every_other_vote(data, folder, damaged, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (1 << 17, 1 << 17))
    names = "HIT-SCIR-18", "Stanford-18", "TurkuNLP-18"
    corpora = [ensdep.read(data / "conll18" / folder / f"{name}.conllu") for name in names]
    before = ensdep.aggregate(corpora)
    is_kept = np.ones(len(corpora[damaged]), bool)
    is_kept[19::20] = is_kept[1000:1030] = False
    texts = [written(each[is_kept] if k == damaged else each) for k, each in enumerate(corpora)]
    with pytest.warns(InputWarning):
        runs = stream_aligned(files(*texts), lenient=True)
        after = ensdep.Corpus.concatenate(map(ensdep.aggregate, runs))
        assert written(after) == written(ensdep.aggregate(align(files(*texts), lenient=True)))
    if damaged == 0:
        assert written(after) == written(before[is_kept])
        return

    def sizes(corpus):
        return np.diff(corpus.parts.text.edges[corpus.offsets])

    is_gone = np.repeat(~is_kept, sizes(corpora[damaged]))
    is_whole = np.add.reduceat(is_gone, np.cumsum(sizes(before)) - sizes(before)) == 0
    assert 0.85 < is_whole.mean() < 0.95
    assert written(after[is_whole]) == written(before[is_whole])
