import io
import re
from itertools import permutations

import numpy as np
import pytest
from made_up import corpus_of, flat, parsed, written
from pools import random_gold, scramble, spoil

from ensdep import Corpus, InputError, InputWarning, align, combine, count_faults, evaluate
from ensdep.corpus.alignment import opening
from ensdep.corpus.alignment.stretches import ParsedText
from ensdep.ensemble.learned import Combiner, Settings, built_in_scorers

COLUMNS = "las", "upos", "ufeats", "lemmas", "words", "sentences"


def combined(*texts, **options):
    return combine([Corpus.from_string(text, format="conllu") for text in texts], **options)


def column(corpus, name):
    return " ".join(corpus.column(name).tolist())


def comments(corpus, key=""):
    return re.findall(rf"^# {key}.*", written(corpus), re.MULTILINE)


def test_every_column_beats_the_best_parser(parses, gold):
    ours, theirs = evaluate(combine(parses), gold), [evaluate(each, gold) for each in parses]
    for name in COLUMNS:
        assert getattr(ours, name) > max(getattr(each, name) for each in theirs), name


@pytest.mark.parametrize("n_copies", [1, 3])
def test_what_all_agree_on_is_kept(gold, n_copies):
    lines = re.sub(r"(?m)^#.*\n", "", written(combine([gold[:] for _ in range(n_copies)])))
    assert lines == written(gold)


def test_neither_order_nor_threads_matter(parses, short_stretches):
    expected = combine(parses)
    for order in [4, 3, 2, 1, 0], [2, 0, 4, 1, 3]:
        found = combine(
            [parses[k].with_parse(parses[k].heads, parses[k].labels) for k in order], threads=2
        )
        assert written(found) == written(expected)
        assert np.array_equal(found.confidence, expected.confidence)


def test_the_size_of_blocks_does_not_matter(sentences, short_stretches, monkeypatch):
    parses = [corpus_of(parsed(sentences, seed, glued=0.1)) for seed in range(3)]
    combiner, results = Combiner(built_in_scorers(), "abc", Settings()), set()
    for size in 16, 1000, 10**6:
        monkeypatch.setattr(opening, "_BLOCK_BYTES", (size, size))
        runs = list(combiner(ParsedText(parses)))
        results.add("".join(written(run, confidence=True) for run in runs))
    assert len(runs) > 3 and len(results) == 1


def test_copies_of_a_tokeniser_do_not_win_by_number(sentences, gold):
    copied = parsed(sentences, 0, 0, glued=0.3, joined=0.3)
    others = [parsed(sentences, seed, glued=0.02, joined=0.02) for seed in (1, 2)]
    copies = [corpus_of(copied) for _ in range(5)]
    scores = evaluate(combine([*copies, *map(corpus_of, others)]), gold)
    assert evaluate(copies[0], gold).words < 0.96 and scores.words > 0.995
    assert evaluate(copies[0], gold).sentences < 0.7 and scores.sentences > 0.9


def test_on_one_sentence_the_majority_wins():
    split, whole = flat("I can not go"), flat("I cannot go")
    assert combined(whole, split, split).forms(0) == ["I", "can", "not", "go"]
    assert combined(whole, split, whole).forms(0) == ["I", "cannot", "go"]
    one, two = flat("It rains . We stay ."), flat("It rains .") + flat("We stay .")
    assert (len(combined(one, two, two)), len(combined(one, two, one))) == (2, 1)
    tags = [flat("a b", upos=each) for each in ("NOUN VERB", "ADJ VERB", "ADJ AUX")]
    assert column(combined(*tags), "upos") == "ADJ VERB"


@pytest.mark.parametrize("name", ["lemma", "upos", "xpos", "feats"])
def test_an_empty_column_abstains(name):
    empty, full = flat("a b", **{name: "_ _"}), flat("a b", **{name: "P=1 Q=2"})
    assert column(combined(empty, empty, full), name) == "P=1 Q=2"


def test_a_word_that_no_tagger_has():
    untagged = "1-2\tdu" + "\t_" * 8 + "\n" + flat("de le pain", upos="_ _ _")
    result = combined(untagged, untagged, untagged, flat("du pain", upos="ADP NOUN"))
    assert column(result, "upos") == "X X NOUN"


def test_no_features_is_a_vote_if_the_parser_gives_any():
    some, more = flat("a b", feats="P=1 _"), flat("a b", feats="P=1 Q=2")
    assert column(combined(some, some, more), "feats") == "P=1 _"


def test_a_multiword_token_of_one_word_becomes_a_word():
    text = "1-1\tdu" + "\t_" * 8 + "\n" + flat("de")
    assert written(combined(text)).endswith("\n1\tdu\t_\tX\t_\t_\t0\troot\t_\t_\n\n")


def test_text_follows_the_parsers_that_know_the_spaces():
    bare, spaced = flat("Hi , you !"), flat("Hi , you !", misc="SpaceAfter=No _ SpaceAfter=No _")
    by_text = flat("Hi , you !", "# text = Hi, you!\n")
    for informed in spaced, by_text:
        result = combined(bare, bare, informed)
        assert comments(result, "text") == ["# text = Hi, you!"]
        assert column(result, "misc") == "SpaceAfter=No _ SpaceAfter=No _"
    assert comments(combined(bare, bare, flat("Hi, you !")), "text") == ["# text = Hi, you !"]
    assert comments(combined(flat("a b", "# text = other\n")), "text") == ["# text = a b"]


def test_marks_and_comments_are_kept_and_begin_a_sentence():
    marked = flat("a b", "# newdoc id = d\n# sent_id = s\n# speaker = A\n") + flat(
        "c d", "# newpar\n"
    )
    assert comments(combined(flat("a b c d"), flat("a b c d"), marked)) == [
        *("# newdoc id = d", "# sent_id = s", "# text = a b", "# speaker = A"),
        *("# newpar", "# sent_id = s-2", "# text = c d"),
    ]


def test_sentence_ids_are_unique(short_stretches):
    text = "".join(flat("aaaa bbbb", f"# sent_id = {number % 7}\n") for number in range(900))
    ids = combined(text, text).column("sent_id").tolist()
    assert len(set(ids)) == 900 and ids[:7] == list("0123456")


def test_misc_is_kept_without_stale_values():
    text = flat("a b", deps="0:root 1:obj", misc="NE=B|Confidence=0.1 RunnerUpHead=0")
    result = combined(text, flat("a b"))
    assert (column(result, "misc"), column(result, "deps")) == ("NE=B _", "0:root 1:obj")


def test_the_runner_up():
    texts = [flat("a b c", head=heads) for heads in ("0 1 1", "0 1 1", "0 1 2")]
    result = combined(*texts, runner_up_below=1)
    assert column(result, "misc") == "_ _ RunnerUpHead=2|RunnerUpDeprel=dep"


def test_a_lone_vote_is_not_certain():
    silent = Corpus.from_heads([[2, 0, 2]]).with_parse([2, 0, -1])
    confidence = combine([silent, silent[:], Corpus.from_heads([[2, 0, 2]])]).confidence
    assert confidence[2] < confidence[0] < 1


def test_white_space_tokens_are_no_words():
    spaced = flat("a SPACE b", head="0 1 1").replace("SPACE", " ")
    assert combined(spaced, spaced, flat("a b")).forms(0) == ["a", "b"]


def test_several_roots():
    text = flat("a b c", head="0 0 2", deprel="root root dep")
    assert combined(text, text, single_root=False).heads.tolist() == [0, 0, 2]
    with pytest.warns(InputWarning, match="not trees"):
        result = combined(text, text)
    assert written(result).count("\troot\t") == np.count_nonzero(result.heads == 0) == 1


@pytest.mark.parametrize("label", ["Pred", "ROOT"])
def test_other_labels_of_the_root(label):
    text = flat("a b", deprel=f"{label} Sb")
    result = combined(text, text)
    assert [result.label_names[each] for each in result.labels] == [
        label.replace("ROOT", "root"),
        "Sb",
    ]


def test_head_lists(short_stretches):
    rng = np.random.default_rng(0)
    gold = Corpus.concatenate([random_gold(rng, 200), Corpus.from_heads([[], [0]])])
    parses = [spoil(rng, gold, 0.25) for _ in range(5)]
    result = combine(parses)
    assert result.format == "numbered-heads" and np.array_equal(result.offsets, gold.offsets)
    assert evaluate(result, gold).uas > max(evaluate(each, gold).uas for each in parses) + 0.05


def test_head_lists_beside_files(sentences, gold):
    full, *others = [corpus_of(parsed(sentences, seed)) for seed in range(3)]
    result = combine([*(Corpus.from_heads(list(each)) for each in others), full])
    assert column(result, "form") == column(gold, "form")
    assert evaluate(result, gold).uas > evaluate(full, gold).uas


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
@pytest.mark.parametrize("seed", range(10))
def test_any_votes_give_trees(seed):
    rng = np.random.default_rng(seed)
    base = random_gold(rng, 30)
    parses = [scramble(rng, base, 0.7) for _ in range(rng.integers(1, 5))]
    parses = [
        each.with_parse(np.where(rng.random(len(base.heads)) < 0.3, -1, each.heads))
        for each in parses
    ]
    result = combine(parses)
    assert count_faults(result).not_tree == 0 and result.heads.min() >= 0
    assert ((result.confidence >= 0) & (result.confidence < 1)).all()


def test_empty_files_and_alignments(parses):
    assert written(combined("", "")) == ""
    assert written(combine(align(parses))) == written(combine(parses))


def test_errors(parses):
    with pytest.raises(InputError, match="texts differ"):
        combined(flat("a b"), flat("a c"))
    with pytest.raises(InputError, match="1 to 256 parsers"):
        combine([Corpus.from_heads([[0]]) for _ in range(257)])
    with pytest.raises(InputError, match="runner_up_below"):
        combine(parses, runner_up_below="high")
    with pytest.raises(InputError, match="expected an Ensemble"):
        combine(parses, model=io.BytesIO())


def test_the_result_is_valid(parses):
    pytest.importorskip("udtools", reason="udtools is not installed")
    from bench.quality.panel.official import level_2_errors

    assert "missing-text" in level_2_errors(parses[0][:2])
    assert level_2_errors(combine(parses)[:60]) == {}


def test_a_head_gets_one_subject_where_that_is_cheap():
    def parses(*labels):
        return [flat("a b c d", deprel=f"root {each}") for each in labels]

    result = combined(*parses("nsubj nsubj amod", "obj nsubj amod", "nsubj amod nsubj"))
    assert written(result).count("\tnsubj\t") == 1
    for agreed in "obj obj amod", "nsubj:outer nsubj amod":
        result = combined(*parses(agreed, agreed, agreed.replace("amod", "nmod")))
        assert [result.label_names[each] for each in result.labels[1:]] == agreed.split()


def test_only_the_whole_key_removes_a_space():
    text = flat("a b c", misc="CorrectSpaceAfter=No SpaceAfter=No _")
    assert comments(combined(text, text), "text") == ["# text = a bc"]


def test_a_root_that_gives_way_keeps_a_label_of_its_own_scheme():
    text = flat("a b c", head="2 0 0", deprel="Sb Pred AuxK")
    with pytest.warns(InputWarning, match="not trees"):
        result = combined(text, text)
    assert [result.label_names[each] for each in result.labels] == ["Sb", "Pred", "AuxK"]
    assert count_faults(result).not_tree == 0


def test_a_text_without_one_usable_arc():
    text = flat("a SPACE b", head="2 0 2", deprel="dep root dep").replace("SPACE", " ")
    result = combined(text, text)
    assert result.forms(0) == ["a", "b"] and count_faults(result).not_tree == 0


def results_in_every_order(texts, name=lambda k: None):
    corpora = [Corpus.from_string(text, lenient=True, name=name(k)) for k, text in enumerate(texts)]
    return {written(combine(order), confidence=True) for order in permutations(corpora)}


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
def test_order_does_not_matter_where_files_are_damaged():
    before, after = flat("The owls were out all night"), flat("Nobody saw them leave again")
    spelled = [before + flat(f"It rained {n} times") + after for n in ("12", "12", "<n>", "<n>")]
    assert len(results_in_every_order(spelled)) == 1
    lacking = [before + after, before + after, spelled[0]]
    assert len(results_in_every_order(lacking, "abc".__getitem__)) == 1


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
@pytest.mark.parametrize("place", range(3))
def test_a_line_of_underscores_that_one_parser_lacks(place):
    sentences = [flat("The owls were out all night"), flat("Nobody saw them leave again")]
    whole = "".join([*sentences[:place], flat("_____"), *sentences[place:]])
    texts = whole, whole, "".join(sentences)
    result = combine([Corpus.from_string(text, lenient=True) for text in texts])
    assert re.sub(r"(?m)^#.*\n", "", written(result)) == whole


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
def test_a_head_list_hides_no_difference_between_the_texts():
    sentences = [
        flat("The owls were out all night"),
        flat("Nobody saw them"),
        flat("So it goes on"),
    ]
    whole, heads = "".join(sentences), "[0, 1, 1, 1, 1, 1]\n[0, 1, 1]\n[0, 1, 1, 1]\n"
    texts = heads, whole.replace("saw", "noticed"), whole, whole
    with pytest.raises(InputError, match="texts differ"):
        combine(list(map(Corpus.from_string, texts)))
    result = combine([Corpus.from_string(text, lenient=True) for text in texts])
    assert re.sub(r"(?m)^#.*\n", "", written(result)) == whole
    texts = heads, heads, sentences[0] + sentences[2]
    result = combine([Corpus.from_string(text, lenient=True) for text in texts])
    assert re.sub(r"(?m)^#.*\n", "", written(result)) == texts[2]
