"""The text that `combine` settles on has each sentence once and in order, or is refused."""

import io
import random
import re
import tracemalloc
import unicodedata
import warnings
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from corpus_helpers import conllu, written

import ensdep
from ensdep import Corpus, InputError, InputWarning
from ensdep.corpus.alignment import opening, placement, stretches
from ensdep.corpus.alignment.diff import SENTENCE_BREAK, Window, diff
from ensdep.corpus.alignment.stretches import ParsedText
from ensdep.corpus.reading import Reader

pytestmark = pytest.mark.filterwarnings("ignore::ensdep.InputWarning")

STORY = [
    "The harbour lay still at dawn .",
    "Two men mended their nets .",
    "A gull watched from the crane .",
    "Nobody spoke of the storm .",
    "Later the baker lit her oven .",
]


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", (4000, 4000))
    monkeypatch.setattr(placement, "_FIRST_WINDOW", 1 << 12)
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 2000)


def file(sentences, name="parser"):
    """Each sentence is a list of words or a string of them, and is parsed as a chain."""
    lines = (
        "".join(
            f"{i + 1}\t{form}\t_\tX\t_\t_\t{i}\t{'dep' if i else 'root'}\t_\t_\n"
            for i, form in enumerate(each.split() if isinstance(each, str) else each)
        )
        for each in sentences
    )
    result = io.BytesIO("\n".join(lines).encode())
    result.name = name
    return result


def text_of(*parsers, lenient=True):
    """The settled text, after a check that the parsers' words cover it and stand where they are."""
    result = b""
    for stretch in ParsedText([*map(file, parsers)], Reader(lenient=lenient)).stretches():
        covered = np.zeros(stretch.size, bool)
        for parse in stretch.parses:
            forms = parse.corpus.column("form").tolist() if len(parse.positions) else []
            for form, start, end in zip(forms, *parse.spans, strict=True):
                assert stretch.characters[start:end] == form.encode()
                covered[start:end] = True
        assert covered.all() and stretch.start == len(result)
        result += stretch.characters
    return result.decode()


def combined(*parsers, names="abcd", **options):
    corpora = [ensdep.read(file(*each), lenient=True) for each in zip(parsers, names, strict=False)]
    result = ensdep.combine(corpora, **options)
    return [" ".join(result.forms(k)) for k in range(len(result))]


def prose(chance, n_sentences, n_distinct=None):
    words = ["".join(chance.choices("abcdefgé", k=chance.randint(1, 6))) for _ in range(300)]

    def sentence():
        return [*chance.choices(words, k=chance.randint(2, 14)), "."]

    refrains = [sentence() for _ in range(n_distinct or 0)] or [["Thanks", "."], ["Yes"]]
    return [
        chance.choice(refrains) if n_distinct or chance.random() < 0.1 else sentence()
        for _ in range(n_sentences)
    ]


def cut(chance, sentences, kept=0.85, added=0.02):
    """The spans of words of one parser's sentences."""
    true = set(np.cumsum([len(each) for each in sentences]).tolist())
    size = max(true)
    breaks = [at for at in range(1, size) if chance.random() < (kept if at in true else added)]
    return list(pairwise([0, *breaks, size]))


@pytest.mark.parametrize("seed", range(40))
def test_the_diff_shares_as_much_as_any_choice_of_sentences(seed):
    chance = random.Random(seed)
    sides = [chance.choices([b"<a>", b"<bb>", b"<ccccc>"], k=chance.randint(1, 8)) for _ in "ab"]
    windows = []
    for side in sides:
        marks = np.zeros(sum(map(len, side)) + 1, np.uint8)
        marks[np.cumsum([0, *map(len, side)])] = SENTENCE_BREAK
        windows.append(Window(b"".join(side), marks))
    ours, theirs = ({each for n in range(9) for each in combinations(side, n)} for side in sides)
    runs = diff(*windows).runs
    assert runs[:, 2].sum() == max(len(b"".join(each)) for each in ours & theirs)
    assert all(windows[0].text[i : i + n] == windows[1].text[j : j + n] for i, j, n in runs)
    assert (runs[:-1, :2] + runs[:-1, 2:] <= runs[1:, :2]).all()


@pytest.mark.parametrize("n_distinct", [None, 1, 3, 12])
@pytest.mark.parametrize("seed", range(10))
def test_one_damaged_copy_changes_nothing(seed, n_distinct):
    chance = random.Random(seed)
    sentences = prose(chance, chance.choice([6, 40, 300]), n_distinct)
    words = [word for each in sentences for word in each]
    parsers = [[words[a:b] for a, b in cut(chance, sentences)] for _ in range(2 + seed % 3)]
    parsers[0] = [each for each in parsers[0] if chance.random() > 0.15]
    if len(parsers) > 2:  # its own sentences are outvoted too
        parsers[0] = [[*each, "oops"] if chance.random() < 0.05 else each for each in parsers[0]]
    chance.shuffle(parsers)
    assert text_of(*parsers) == "".join(words)


def check_damage_everywhere(chance, sentences, n_parsers, share):
    """Returns whether the text could be known."""
    words = [word for each in sentences for word in each]
    parsers, counts = [], np.zeros(len(words))
    for _ in range(n_parsers):
        spans = [span for span in cut(chance, sentences) if chance.random() > share]
        parsers.append([words[a:b] for a, b in spans])
        for a, b in spans:
            counts[a:b] += 1
    try:
        text = text_of(*parsers)
    except InputError as error:
        assert n_parsers != 3 and "order" in str(error) and "lenient" not in str(error)
        return False
    needed = min(n_parsers - 1, 2)
    pattern = "".join(
        re.escape(word) if count >= needed else f"(?:{re.escape(word)})?"
        for word, count in zip(words, counts, strict=True)
        if count
    )
    assert re.fullmatch(pattern, text)
    assert text_of(*parsers[::-1]) == text
    return True


@pytest.mark.parametrize("n_parsers", [2, 3, 4])
def test_damage_in_every_copy(n_parsers):
    known = 0
    for seed in range(30):
        chance = random.Random(seed)
        numbers = iter(chance.sample(range(10**5, 10**6), 2000))
        sentences = [[str(next(numbers)) for _ in each] for each in prose(chance, 80)]
        known += check_damage_everywhere(chance, sentences, n_parsers, 0.08)
    assert known > 15


@pytest.mark.parametrize("damaged", range(3))
def test_real_files_with_one_damaged(data, damaged):
    names = "HIT-SCIR-18", "Stanford-18", "TurkuNLP-18"
    corpora = [ensdep.read(data / "conll18" / "en_ewt" / f"{name}.conllu") for name in names]
    truth = corpora[0].parts.text.characters
    is_kept = np.random.default_rng(damaged).random(len(corpora[damaged])) > 0.08
    is_kept[900:1200] = False
    corpora[damaged] = corpora[damaged][is_kept]
    for parsers in corpora, [corpora[damaged], corpora[damaged - 1]]:
        text = ParsedText(parsers, Reader(lenient=True))
        assert b"".join(stretch.characters for stretch in text.stretches()) == truth


@pytest.mark.parametrize("lost", list(permutations(range(1, 4))))
def test_parsers_that_lack_neighbouring_sentences(lost):
    assert combined(*(STORY[:k] + STORY[k + 1 :] for k in lost)) == STORY


def test_a_sentence_that_one_parser_doubles_beside_the_gaps_of_others():
    doubled = [STORY[0], *STORY]
    assert combined(doubled, STORY[:1] + STORY[2:], STORY[:2] + STORY[3:]) == STORY


def test_a_short_sentence_that_lacks_a_word():
    assert combined(["I .", *STORY], ["I see .", *STORY]) == ["I see .", *STORY]


def test_a_missing_refrain():
    refrain = "Then the rain came down ."
    whole = [STORY[0], refrain, *STORY[1:3], refrain, STORY[3]]
    joined = [*whole[:2], f"{whole[2]} {whole[3]}", *whole[4:]]
    assert combined([whole[0], *whole[2:]], joined, whole) == whole


@pytest.mark.parametrize("names", ["amn", "zmn"])
def test_two_parsers_outvote_the_order_of_a_third(names):
    swapped = [STORY[0], STORY[2], STORY[1], *STORY[3:]]
    assert combined(swapped, STORY, STORY, names=names) == STORY


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("n_sentences", [0, 600])
def test_another_order_is_named_as_the_cause(lenient, n_sentences):
    sentences = prose(random.Random(0), n_sentences) or STORY
    moved = sentences[len(sentences) // 2 :] + sentences[: len(sentences) // 2]
    a, b = (ensdep.read(file(each), lenient=lenient) for each in (sentences, moved))
    for run in lambda: ensdep.combine([a, b]), lambda: ensdep.evaluate(a, b):
        with pytest.raises(InputError, match="different orders") as caught:
            run()
        assert "lenient" not in str(caught.value)


def test_a_moved_sentence_that_opens_like_the_next():
    a, b = STORY, [*STORY[1:], STORY[0]]
    with pytest.raises(InputError, match="different orders"):
        ensdep.evaluate(file(a), file(b))


def test_neighbours_that_nobody_has_both_of_have_no_order():
    one, other = STORY[:2] + STORY[3:], STORY[:1] + STORY[2:]
    with pytest.raises(InputError, match=r"cannot be known: .* [ab], line 9 .*`base=`"):
        combined(one, other)
    text = ParsedText([file(one), file(other)], Reader(lenient=True), file(STORY))
    (stretch,) = text.stretches()
    assert [len(each.positions) for each in (*stretch.parses, stretch.base)] == [4, 4, 5]


def test_text_that_one_of_three_has_is_left_out_and_counted():
    with pytest.warns(
        InputWarning, match="a .* 2 sentences extra, the first at a, line 9.*left out"
    ):
        assert combined(STORY, *[STORY[:1] + STORY[3:]] * 2) == STORY[:1] + STORY[3:]


def test_overlapping_sentences_that_nobody_spans_are_both_kept():
    first = [STORY[0], f"{STORY[1]} {STORY[2]}", STORY[4]]
    second = [STORY[0], f"{STORY[2]} {STORY[3]}", STORY[4]]
    assert " ".join(combined(first, second)) == " ".join(STORY)
    assert " ".join(combined(first, second, STORY[::4])).count(STORY[2]) == 1


@pytest.mark.parametrize("n_sound", [1, 2])
def test_a_garbled_sentence_comes_once(n_sound):
    garbled = [STORY[0], STORY[2].replace("watched", "w@t"), *STORY[3:]]
    assert combined(garbled, *[STORY] * n_sound) == STORY


def test_a_sentence_that_every_parser_spells_otherwise_is_kept():
    parsers = [[each.replace("gull", bird) for each in STORY] for bird in ("gull", "owl", "tern")]
    assert combined(*parsers) in parsers


def test_a_parser_that_respells_still_votes():
    lowered, masked = [each.lower() for each in STORY], [s.replace("nets", "<w>") for s in STORY]
    (stretch,) = ParsedText(
        [*map(file, (lowered, masked, STORY, STORY))], Reader(lenient=True)
    ).stretches()
    assert len({written(each.corpus) for each in stretch.parses}) == 1


def test_decomposed_accents_in_one_file_change_nothing():
    sentences = [*[STORY[0]] * 100, *map(" ".join, prose(random.Random(0), 100))]
    composed = [file(sentences).getvalue().decode()] * 3
    mixed = [unicodedata.normalize("NFD", composed[0]), *composed[1:]]
    results = [
        written(ensdep.combine([Corpus.from_string(text) for text in texts]))
        for texts in (composed, mixed, mixed[:1] * 3)
    ]
    assert results[0] == results[1] and results[2] == unicodedata.normalize("NFD", results[0])


def out_of_step(n_words):
    words = [f"w{k}" for k in range(n_words)]
    tens = [words[k : k + 10] for k in range(0, n_words, 10)]
    return words, tens, [words[:5], *(words[k : k + 10] for k in range(5, n_words, 10))]


def test_a_parser_that_shares_no_break_is_cut_at_the_ends_of_stretches():
    words, tens, shifted = out_of_step(3000)
    assert text_of(tens, shifted, tens, lenient=False) == "".join(words)
    assert text_of(tens, [words], lenient=False) == "".join(words)
    assert " ".join(combined(tens, shifted, tens)) == " ".join(words)


def test_memory_does_not_grow_with_a_text_that_has_no_shared_break():
    peaks = []
    for n_words in 3000, 30_000:
        text = ParsedText([*map(file, out_of_step(n_words)[1:])])
        tracemalloc.start()
        assert max(stretch.size for stretch in text.stretches()) < 2 * stretches.STRETCH_BYTES
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_cut_keeps_the_arcs_and_tokens_on_either_side(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 6)
    one = "# note = x\n" + conllu("aaa/2 bbb/0 cd=2 c/4 d/2 eeeee/4")
    two = conllu("aaa/2 bbb/0", "cd=2 c/0 d/1 eeeee/1")
    parts = ParsedText([*map(Corpus.from_string, (one, two, two))]).stretches()
    first, second = (written(stretch.parses[0].corpus) for stretch in parts)
    assert first == "# note = x\n" + conllu("aaa/2 bbb/0")
    assert second == conllu("cd=2 c/2 d/_ eeeee/2")


def test_head_lists_beside_words():
    heads = Corpus.from_heads([[2, 0, *[2] * (len(each.split()) - 2)] for each in STORY])
    lacking = Corpus.from_string(written(heads[[0, 1, 2, 4]], format="heads"), lenient=True)
    (stretch,) = ParsedText([heads, file(STORY), lacking]).stretches()
    whole, words, rest = stretch.parses
    assert np.array_equal(whole.corpus.heads, heads.heads)
    assert np.array_equal(whole.spans, words.spans)
    assert rest.positions.tolist() == words.positions[[0, 1, 2, 4]].tolist()
    assert ensdep.combine([heads, ensdep.read(file(STORY))]).forms(3) == STORY[3].split()


def test_head_lists_alone():
    chance = random.Random(0)
    whole = Corpus.from_heads([range(chance.randint(1, 30)) for _ in range(3000)])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        lacking = Corpus.from_string(written(whole[np.arange(3000) % 70 > 0]), lenient=True)
    assert np.array_equal(ensdep.combine([lacking, whole]).heads, whole.heads)
