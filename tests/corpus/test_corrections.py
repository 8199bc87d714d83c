"""Each corrected sentence is found in one place."""

import unicodedata
from importlib.util import find_spec

import pytest
from made_up import flat

from ensdep import Corpus, InputError, InputWarning, combine
from ensdep.corpus.alignment import stretches
from ensdep.corpus.alignment.corrections import find_corrections
from ensdep.corpus.alignment.stretches import ParsedText

RAN, SAW, DOG = "He ran off at once .", "Nobody saw him again .", "The dog barked all night ."

needs_scipy = pytest.mark.skipif(not find_spec("scipy"), reason="SciPy is not installed")


def corpus(*sentences):
    """A sentence may start with its id, as in ``7: a b``."""
    pairs = (each.rpartition(": ") for each in sentences)
    return Corpus.from_string(
        "".join(flat(words, f"# sent_id = {id}\n" * bool(id)) for id, _, words in pairs)
    )


def found(text, *golds):
    """Where each correction starts, and its words."""
    (corrections,) = find_corrections([ParsedText([corpus(*text)])], [corpus(*g) for g in golds])
    own = corrections.placed.corpus
    return {start: " ".join(own.forms(k)) for k, start in enumerate(corrections.starts.tolist())}


def test_a_short_sentence_is_not_found_inside_another():
    text = ["Oh Yes", "Yes", "No", "Yes"]
    assert list(found(text, ["Yes"])) == [5]
    assert list(found(text, ["Yes", "Yes"])) == [5, 10]
    assert found(["a b c", "d"], ["a", "b", "c"]) == {0: "a", 1: "b", 2: "c"}


def test_neighbours_tell_repeats_apart():
    assert found(["mhm", "a", "mhm", "b", "mhm"], ["mhm", "b"]) == {4: "mhm", 7: "b"}
    whole = [f"{RAN} {SAW}", DOG, RAN, SAW]
    assert list(found(whole, whole).values()) == whole


def test_an_id_tells_repeats_apart():
    assert found(["x: m hm", "y: a", "z: m hm"], ["z: mh m", "x: mhm"]) == {0: "mhm", 4: "mh m"}
    # Sentences without ids go by their numbers, and an id outweighs a neighbour.
    assert list(found(["a", "mhm", "mhm", "mhm"], ["1: a", "3: mhm"])) == [0, 4]


def test_an_id_of_another_sentence_is_passed_over():
    assert list(found([f"1: {RAN}", f"2: {SAW}"], [f"1: {SAW}"])) == [15]


def test_the_id_is_the_results_where_parsers_break_otherwise():
    texts = ["a b", "mhm", "mhm", "mhm"], ["a b", "mhm", "mhm", "mhm"], ["a", "b", *["mhm"] * 3]
    text = ParsedText([corpus(*each) for each in texts])
    (corrections,) = find_corrections(
        [text], [corpus("3: mhm")], lambda texts: [[combine(text.parses)]]
    )
    assert corrections.starts.tolist() == [5]


def test_the_later_wins_also_where_it_breaks_otherwise():
    with pytest.warns(InputWarning, match="1 of the 3 .* replaced by a later correction"):
        result = found([DOG, f"{RAN} {SAW}"], [f"{RAN} {SAW}"], [RAN, SAW])
    assert list(result.values()) == [RAN, SAW]


def test_no_word_is_cut_in_two():
    with pytest.warns(InputWarning, match="1 of the 2 .* not in the parsers' text"):
        assert found([RAN, DOG], [RAN, "The dog barked all nig"[4:] + "h"]) == {0: RAN}


@pytest.mark.parametrize("ids", [True, False])
def test_a_mended_typo_is_found(ids):
    text, mended = [RAN, "Thé dgo barkd all night .", SAW], ["2: " + DOG] if ids else [RAN, DOG]
    (corrections,) = find_corrections([ParsedText([corpus(*text)])], [corpus(*mended)])
    last = corrections.placed.take(corrections.starts == 15)
    assert last.corpus.forms(0) == DOG.split()
    assert (last.spans[1] - last.spans[0]).tolist() == [4, 3, 5, 3, 5, 1]


@needs_scipy
def test_a_typo_is_found_with_an_added_word_or_other_breaks():
    text = [f"1: {RAN}", "2: Nobody saw him agian .", "3: mhm"]
    split = found(text, ["2: Nobody saw", "2b: him again ."])
    assert split == {15: "Nobody saw", 24: "him again ."}
    assert list(found(text, [f"2: {SAW} mhm"])) == [15]
    longer = corpus("2: Nobody ever saw him again .")
    assert combine([corpus(*text)], longer).forms(1) == longer.forms(0)


def test_a_sentence_that_the_parser_breaks_is_no_typo_of_the_part_with_its_id():
    assert list(found(["1: So .", f"2: {SAW} {DOG}", f"3: {RAN}"], [f"2: So . {SAW} {DOG}"])) == [0]


def test_a_mended_sentence_is_a_neighbour():
    text = ["mhm", RAN, "mhm", "Nobody saw him agian .", DOG]
    assert list(found(text, ["mhm", SAW, DOG])) == [18, 21, 39]


@needs_scipy
def test_numbers_count_the_sentences_that_an_earlier_round_left():
    parse = corpus(f"{RAN} {SAW}", "mhm", DOG, "mhm", "mhm")
    result = combine([parse], [corpus(RAN, SAW), corpus("6: m hm")])
    assert [result.forms(k) for k in (4, 5)] == [["mhm"], ["m", "hm"]]
    with pytest.warns(InputWarning, match="sentence 5 may be either of two"):
        assert combine([parse], [corpus(RAN, SAW), corpus("5: m hm")]).forms(4) == ["m", "hm"]


def test_accents_may_be_composed_on_one_side_only(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 20)
    composed, decomposed = (unicodedata.normalize(form, "déjà vu") for form in ("NFC", "NFD"))
    assert found([RAN, SAW, DOG, decomposed], [composed, RAN]) == {0: RAN, 54: decomposed}


def test_a_sentence_across_the_end_of_a_stretch(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 20)
    assert list(found([RAN, SAW, DOG, RAN], [f"{SAW} {DOG}"])) == [15]


def test_gold_of_another_text_is_refused():
    with pytest.raises(InputError, match="no sentence of gold occurs"):
        found([RAN], [DOG])
