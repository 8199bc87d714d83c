"""`combine` keeps what the inputs say beside their words and trees, or counts it in a warning."""

import lzma
import os
import re
from pathlib import Path

import numpy as np
import pytest
from made_up import flat, written

from ensdep import Corpus, InputWarning, combine

EVERYTHING = """\
# generator = by hand
# newdoc id = d1
# newdoc_title = Tea
# global.Entity = eid-etype-head-other
# newpar
# newpar_block = p (2 s)
# text = Its  cold\u00a0now.
# sent_id=d1-1
# note = one
# note = two
# a remark without a key
0.1 so so ADV _ _ _ _ 3:advmod Entity=(e0-time
1-2 Its _ _ _ Typo=Yes _ _ _ CorrectForm=It's|SpacesAfter=\\s\\s
1 It it PRON PRP Case=Nom 3 nsubj 3:nsubj Entity=e0)(e1-object)
2 s be AUX VBZ _ 3 cop 3:cop Flag|Alt=a|Alt=b
3 cold cold ADJ JJ _ 0 root 0:root _
4 now _ ADV RB _ 3 advmod 3:advmod SpaceAfter=No|Gloss=(
5 . . PUNCT . _ 3 punct 3:punct Translit=.

# sent_id = d1-2
# text = Sue likes tea, Bill milk
1 Sue Sue PROPN _ _ 2 nsubj 2:nsubj ner=S-PER
2 likes like VERB _ _ 0 root 0:root ner=O
3 tea tea NOUN _ _ 2 obj 2:obj ner=O|SpaceAfter=No
4 , , PUNCT _ _ 5 punct 5.1:punct ner=O
5 Bill Bill PROPN _ _ 2 conj 5.1:nsubj ner=S-PER
5.1 likes like VERB _ _ _ _ 2:conj CopyOf=2
6 milk milk NOUN _ _ 5 orphan 5.1:obj ner=O

"""


def tabbed(text):
    return re.sub(r"(?m)^\d.*", lambda line: line[0].replace(" ", "\t"), text)


def combined(*texts, **options):
    return combine([Corpus.from_string(text, format="conllu") for text in texts], **options)


def cells(corpus, name="misc"):
    return " ".join(corpus.column(name).tolist())


def comments(corpus):
    return re.findall(r"(?m)^# (.*)", written(corpus))


def real(pattern):
    paths = sorted(Path(os.environ.get("ENSDEP_DATA", "absent")).glob(pattern))
    if not paths:
        pytest.skip("ENSDEP_DATA has no such files")
    return [(lzma.decompress if p.suffix == ".xz" else bytes)(p.read_bytes()) for p in paths]


def level_2_errors(corpus):
    pytest.importorskip("udtools", reason="udtools is not installed")
    from bench.quality.panel import official

    return official.level_2_errors(corpus)


@pytest.mark.parametrize("n_copies", [1, 2, 3])
def test_copies_of_a_file_combine_into_that_file(n_copies):
    assert written(combined(*[tabbed(EVERYTHING)] * n_copies)) == tabbed(EVERYTHING)


@pytest.mark.parametrize("pattern", ["format/validator/valid/*", "treebanks/*/*-dev.conllu*"])
def test_copies_of_real_files(pattern):
    for data in real(pattern):
        assert combined(data, data, threads=2).to_bytes() == data


def test_what_only_one_parser_gives_is_kept():
    full = tabbed(EVERYTHING)
    bare = re.sub(r"(?m)^(#|\d+\.\d).*\n", "", full)
    bare = re.sub(r"(?m)\t[^\t]*\t[^\t\n]*$", "\t_\t_", bare).replace("Typo=Yes", "_")
    assert written(combined(bare, full, bare)) == full


def test_misc_is_voted_attribute_by_attribute():
    misc = "Gloss=x|A=1 _", "Gloss=y B=2", "Gloss=y|C=3 B=4", "_ B=4"
    first, second = cells(combined(*(flat("a b", misc=each) for each in misc))).split()
    assert (set(first.split("|")), second) == ({"Gloss=y", "A=1", "C=3"}, "B=4")


def test_comments_are_voted_key_by_key():
    blocks = "# speaker = A\n# newdoc\n", "# speaker = B\n# newdoc id = d\n", "# speaker = B\n# x\n"
    found = comments(combined(*(flat("a b", each) for each in blocks)))
    assert found[:3] == ["newdoc id = d", "sent_id = 1", "text = a b"]
    assert sorted(found[3:]) == ["speaker = B", "x"]


def test_joined_sentences_have_each_key_once():
    two = flat("a b", "# sent_id = s1\n# parallel_id = p/1\n# speaker = A\n") + flat(
        "c d", "# sent_id = s2\n# parallel_id = p/2\n# speaker = A\n# note = n\n"
    )
    with pytest.warns(InputWarning, match=r": # parallel_id \(1\), # sent_id \(1\)$"):
        result = combined(two, flat("a b c d"), flat("a b c d"))
    assert comments(result) == [
        *("sent_id = s1", "text = a b c d", "parallel_id = p/1", "speaker = A", "note = n")
    ]


def test_names_are_better_ids_than_numbers():
    counted, named = flat("a b", "# sent_id = 0\n"), flat("a b", "# sent_id = news-7\n")
    assert cells(combined(counted, counted, named), "sent_id") == "news-7"


def test_one_parser_gives_the_ids_throughout(short_stretches):
    texts = [
        "".join(flat(f"aaaa b{k}", f"# sent_id = {k + first}\n") for k in range(900))
        for first in (0, 1)
    ]
    ids = list(map(int, combined(*texts).column("sent_id").tolist()))
    assert set(np.diff(ids)) == {1}


def test_a_parser_that_marks_every_line_as_a_paragraph_is_outvoted():
    whole = [flat("a b c d", head=heads) * 8 for heads in ("0 1 1 1", "0 1 2 1", "0 1 2 2")]
    broken = (flat("a b", "# newpar\n") + flat("c d", "# newpar\n")) * 8
    with pytest.warns(InputWarning, match=r"# newpar \(8\)"):
        result = combined(*whole, broken)
    assert result.lengths.tolist() == [4] * 8


def test_tags_that_span_words_come_from_one_parser():
    tags = "B-X E-X O", "O B-X E-X", "S-X O O", "B-X E-X S-Y"
    texts = [flat("a b c", misc=re.sub(r"(\S+)", r"ner=\1", each)) for each in tags]
    assert cells(combined(*texts)) == "ner=B-X ner=E-X ner=O"


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("ner=O ner=S-LOC ner=O", "ner=O ner=B-LOC ner=I-LOC ner=E-LOC ner=O"),
        ("_ NE=B-LOC NE=I-LOC", "_ NE=B-LOC NE=I-LOC NE=I-LOC NE=I-LOC"),
        ("ner=U-X ner=O ner=O", "ner=U-X ner=O ner=O ner=O ner=O"),
        ("Entity=(e1-x Entity=e1) _", "Entity=(e1-x _ _ Entity=e1) _"),
        ("Entity=(e1 Entity=(e2-x)e1) _", "Entity=(e1 Entity=(e2-x _ Entity=e2)e1) _"),
    ],
)
def test_a_span_is_written_anew_on_other_tokens(theirs, ours):
    split = flat("in New - York today")
    result = combined(flat("in New-York today", misc=theirs), split, split, split)
    assert cells(result).replace("SpaceAfter=No", "_").replace("|_", "") == ours


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("Entity=(e1 Entity=e1) _ Entity=(e2)", "_ _ Entity=(e2)"),
        ("ner=B-X ner=E-X ner=O ner=O", "_ _ ner=O"),
    ],
)
def test_a_span_that_ends_within_a_token_is_left_out_whole(theirs, ours):
    glued = flat("New York-based firms")
    with pytest.warns(InputWarning, match=r"(Entity|ner) in MISC \(\d\)"):
        result = combined(flat("New York -based firms", misc=theirs), glued, glued, glued)
    assert cells(result) == ours


def test_a_span_across_a_new_sentence_break_is_left_out_whole():
    one, two = (
        flat("a b c d", misc="Entity=(e2) Entity=(e1 Entity=e1) _"),
        flat("a b") + flat("c d"),
    )
    with pytest.warns(InputWarning, match=r"Entity in MISC \(2\)"):
        assert cells(combined(one, two, two, two)) == "Entity=(e2) _ _ _"


def test_attributes_with_word_ids_need_the_same_words():
    theirs, ours = flat("a bc d", misc="Cxn=Q _ CxnElt=1:Q.Wh"), flat("a b c d")
    with pytest.warns(InputWarning, match=r"Cxn in MISC \(1\), CxnElt in MISC \(1\)"):
        assert "Cxn" not in written(combined(theirs, ours, ours, ours))


def test_offsets_are_kept_where_they_are_true_of_the_token():
    theirs = flat("du pain.", misc="start_char=0|end_char=2 start_char=3|end_char=8")
    ours = "1-2\tdu" + "\t_" * 8 + "\n" + flat("de le pain .")
    with pytest.warns(InputWarning, match=r"end_char in MISC \(1\), start_char in MISC \(1\)"):
        result = combined(theirs, ours, ours, ours)
    assert cells(result, "token_misc").split()[0] == "start_char=0|end_char=2"
    assert cells(result) == "_ _ SpaceAfter=No _"


def test_the_space_after_a_token_goes_to_its_last_part():
    theirs, ours = flat("a b.", misc="_ SpacesAfter=\\n"), flat("a b .")
    assert cells(combined(theirs, ours, ours, ours)) == "_ SpaceAfter=No SpacesAfter=\\n"


GRAPH = {
    "head": "2 0 4 2 6 4",
    "deprel": "nsubj root cc conj case obl",
    "deps": "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 6:case 4:obl:in",
}


def test_another_tree_keeps_the_edges_that_still_fit():
    words, plain = "Al sat and ate in bed", {**GRAPH, "deps": "_ _ _ _ _ _"}
    other = flat(words, **{**plain, "head": "2 0 4 2 6 2"})
    result = combined(flat(words, **GRAPH), other, other, trust=1)
    assert cells(result, "deps") == "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 6:case 2:obl"
    other = flat(words, **{**plain, "deprel": "nsubj root cc advcl case obl"})
    with pytest.warns(InputWarning, match=r"edges in DEPS \(1\)"):
        result = combined(flat(words, **GRAPH), other, other, trust=1)
    assert cells(result, "deps") == "2:nsubj 0:root 4:cc 2:advcl 6:case 4:obl:in"


def test_edges_follow_their_words_into_a_joined_sentence():
    first = {"head": "0", "deprel": "root", "deps": "0:root"}
    two = flat("Well", **first) + flat("Al sat and ate in bed", **GRAPH)
    one = flat(
        "Well Al sat and ate in bed", head="3 3 0 5 3 7 5", deprel=f"discourse {GRAPH['deprel']}"
    )
    expected = "3:discourse 3:nsubj|5:nsubj 0:root 5:cc 3:conj:and 7:case 5:obl:in"
    assert cells(combined(two, one, one, one), "deps") == expected


def test_empty_nodes_go_with_their_tree():
    full = tabbed(EVERYTHING).split("\n\n")[1] + "\n\n"
    other = flat(
        "Sue likes tea , Bill milk", head="2 0 2 5 3 5", deprel="nsubj root obj punct conj orphan"
    )
    with pytest.warns(InputWarning, match=r"edges in DEPS \(3\), empty nodes \(1\)"):
        result = combined(full, other, other, trust=1)
    assert cells(result, "deps") == "2:nsubj 0:root 2:obj 5:punct 3:conj 5:orphan"
    assert "5.1" not in written(result)


@pytest.mark.filterwarnings("ignore:not carried over")
def test_a_treebank_that_is_outvoted_still_gives_valid_graphs():
    (data,) = real("treebanks/English-EWT/*-dev.conllu*")
    treebank, rng = Corpus.from_string(data)[:300], np.random.default_rng(0)
    bare = Corpus.from_string(re.sub(r"(?m)^\d+\..*\n", "", written(treebank)))
    bare = bare.with_columns(deps=["_"] * len(bare.heads))
    # Some words move up to their grandparent, which leaves a tree.
    above = bare.heads[bare.parents]
    heads = np.where(
        (bare.heads > 0) & (above > 0) & (rng.random(len(above)) < 0.1), above, bare.heads
    )
    result = combine([treebank, *(bare.with_parse(heads, bare.labels) for _ in range(2))], trust=1)
    assert np.count_nonzero(result.heads != treebank.heads) > 20
    assert "_" not in result.column("deps").names and level_2_errors(result) == {}


def test_columns_that_conllu_lacks_go_into_misc():
    header = "# global.columns = ID FORM HEAD DEPREL SEM:Role\n"
    plus = Corpus.from_string(header + "1\tAl\t0\troot\ta|b\n2\tsat\t1\tdep\t_\n\n")
    corenlp = Corpus.from_string("1\tAl\tAl\tNNP\tPERSON\t0\tROOT\n2\tsat\tsit\tVBD\tO\t1\tdep\n\n")
    result = combine([plus, corenlp])
    assert sorted(re.split("[| ]", cells(result))) == ["SEM:Role=a\\pb", "ner=O", "ner=PERSON"]
    assert comments(result) == ["sent_id = 1", "text = Al sat"]


def test_the_arguments_of_conll_2009_are_counted():
    text = (
        "1 Al al al N N _ _ 2 2 SBJ SBJ _ _ A0\n2 sat sit sit V V _ _ 0 0 ROOT ROOT Y sit.01 _\n\n"
    )
    with pytest.warns(InputWarning, match=r"columns without a name \(1\)"):
        result = combine([Corpus.from_string(tabbed(text), format="conll09")])
    assert "pred=sit.01" in cells(result)


def test_a_word_that_begins_with_a_hash_is_no_comment():
    text = "# note = n\n#rain\tNOUN\t2\tnsubj\nfell\tVERB\t0\troot\n\n"
    result = combine([Corpus.from_string(text, columns="form,upos,head,deprel")])
    assert comments(result) == ["sent_id = 1", "text = #rain fell", "note = n"]


def test_a_space_token_leaves_its_space():
    text = flat(
        "Walk ten ~ miles", "# text = Walk ten~miles\n", misc="_ SpaceAfter=No SpaceAfter=No _"
    ).replace("~", "\u00a0")
    result = combined(text, text, flat("Walk ten miles"))
    assert (comments(result)[1], cells(result)) == ("text = Walk ten\u00a0miles", "_ _ _")


@pytest.mark.parametrize(
    ("heads", "labels", "expected"),
    [
        ("3 3 0 5 3", "intj punct root amod appos", [(4, "intj"), (4, "punct"), (0, "root")]),
        ("0 1 2 5 3", "root punct dep amod appos", [(0, "root"), (1, "punct"), (1, "appos")]),
    ],
)
def test_the_dependents_of_a_space_token_keep_their_labels(heads, labels, expected):
    text = flat("Oh ... ~ nice hat", head=heads, deprel=labels).replace("~", " ")
    result = combined(text, text)
    arcs = [(h, result.label_names[k]) for h, k in zip(result.heads, result.labels, strict=True)]
    assert arcs == [*expected[:2], (4, "amod"), expected[2]]


@pytest.mark.filterwarnings("ignore:.*not trees")
def test_a_root_that_heads_itself():
    text = flat("It boils", head="2 2", deprel="nsubj ROOT")
    assert "\t0\troot\t" in written(combined(text, text))


def test_the_result_keeps_to_one_set_of_labels():
    ud = flat("She sat on it", head="2 0 4 2", deprel="nsubj root case obl")
    other = flat("She sat on it", head="2 0 2 3", deprel="nsubj ROOT prep pobj")
    parses = {"ud": Corpus.from_string(ud), "spacy": Corpus.from_string(other)}
    message = r"keeps to that of ud \(case, obl\), and leaves out the arcs of spacy \(pobj, prep\)"
    with pytest.warns(InputWarning, match=message):
        assert written(combine(parses)).endswith(ud)
    with pytest.warns(InputWarning, match=r"leaves out the arcs of ud "):
        result = combine({**parses, "spacy2": Corpus.from_string(other)})
    assert written(result).endswith(other.replace("ROOT", "root"))


def test_two_sets_of_labels_of_which_neither_is_uds():
    texts = [
        flat("a b c", deprel=labels) * 10 for labels in ("Pred Sb Obj", "-- SB OA", "-- SB DA")
    ]
    with pytest.warns(InputWarning, match="different sets of labels"):
        assert "Sb" not in written(combined(*texts))


def test_a_sentence_has_one_id_and_one_text():
    text = flat("a b", "# sent_id = s\n# sent_id = t u\n# text = a b\n# text = b\n")
    with pytest.warns(InputWarning, match=r"# sent_id \(1\)"):
        assert comments(combined(text, text)) == ["sent_id = s", "text = a b"]


def random_parse(rng, letters):
    """The letters in any tokens and sentences, with a graph, an empty node and spans in each."""
    tokens = ["".join(each) for each in np.split(letters, np.flatnonzero(rng.random(40) < 0.7))]
    tokens, lines = [each for each in tokens if each], []
    while tokens:
        size = rng.integers(1, 7)
        own, tokens = tokens[:size], tokens[size:]
        lines += [f"# sent_id = s{len(tokens)}", f"# by = {rng.integers(2)}"]
        words = [(t, w) for t in own for w in (t if len(t) == 2 and rng.random() < 0.5 else [t])]
        first, last = np.sort(rng.integers(1, len(words) + 1, 2))
        tags = {**dict.fromkeys(range(first, last), "I-X"), first: "B-X", last: "E-X"}
        brackets = {first: f"|Entity=(e{len(tokens)}-x", last: f"|Entity=e{len(tokens)})"}
        if first == last:
            tags, brackets = {first: "S-X"}, {first: f"|Entity=(e{len(tokens)}-x)"}
        n_left = 0
        for k, (token, word) in enumerate(words, 1):
            if token != word and not n_left:
                n_left = 2
                lines.append(f"{k}-{k + 1}\t{token}" + "\t_" * 8)
            n_left = max(n_left - 1, 0)
            head, label = (int(rng.integers(1, k)), "dep") if k > 1 else (0, "root")
            deps = (
                f"{head}:{label}"
                + "|1.1:obj" * (head == 1)
                + f"|{k - 1}:nsubj" * (1 < head < k - 1)
            )
            misc = f"ner={tags.get(k, 'O')}{brackets.get(k, '')}"
            lines.append(f"{k}\t{word}\t_\tX\t_\t_\t{head}\t{label}\t{deps}\t{misc}")
            if k == 1:
                lines.append("1.1\tx\t_\tX\t_\t_\t_\t_\t1:conj\t_")
        lines.append("")
    return "\n".join([*lines, ""])


@pytest.mark.filterwarnings("ignore:not carried over")
def test_any_segmentations_give_whole_spans_and_valid_graphs():
    rng, results = np.random.default_rng(0), []
    for _ in range(25):
        letters = rng.choice(list("abcdefgh"), 40)
        results.append(combined(*(random_parse(rng, letters) for _ in range(3))))
        for sentence in written(results[-1]).split("\n\n"):
            assert re.fullmatch("(O|S|BI*E)*", "".join(re.findall(r"ner=(.)", sentence)))
            brackets = "".join(re.findall(r"Entity=([^|\n]*)", sentence))
            assert re.fullmatch(r"(\((e\d+)-x(\2)?\))*", brackets)
    joined = written(Corpus.concatenate(results))
    assert joined.count("Entity=") > 50 and joined.count("1.1\tx") > 5
    assert set(level_2_errors(Corpus.from_string(joined))) <= {"non-unique-sent-id"}


def test_a_paragraph_follows_a_space_unless_every_input_has_it_otherwise():
    first, marked = flat("a b", misc="_ SpaceAfter=No"), flat("c", "# newpar\n")
    assert cells(combined(first + flat("c"), flat("a b") + marked, first + flat("c"))) == "_ _ _"
    assert cells(combined(first + marked, first + marked)) == "_ SpaceAfter=No _"


@pytest.mark.filterwarnings("ignore:.*against")
@pytest.mark.parametrize("lacking", range(3))
def test_another_parser_stands_in_where_one_lacks_a_sentence(lacking):
    words = "Owls were out", "Nobody saw them", "Rain fell today", "Dogs barked twice"
    misc = "Entity=(e{0}-x|ner=B-X Entity=e{0})|ner=E-X Cxn=Q|ner=O"
    whole = [
        flat(line, f"# sent_id = s{k}\n# text = {line}\n", misc=misc.format(k))
        for k, line in enumerate(words)
    ]
    texts = ["".join(whole[:k] + whole[k + 1 :]) for k in (lacking, 3)] + ["".join(whole)]
    result = combine([Corpus.from_string(text, lenient=True) for text in texts], trust=0)
    assert written(result) == texts[-1]


def test_most_parsers_name_a_sentence():
    texts = [flat("a b", "# sent_id = s1\n") + flat("c", f"# sent_id = s{k}\n") for k in (9, 2, 2)]
    assert cells(combined(*texts, trust=0), "sent_id") == "s1 s2"
