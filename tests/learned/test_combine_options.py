"""The base, the trusted parser, and the command's summary."""

import io
import json
import re

import pytest
from made_up import flat, written

from ensdep import Corpus, InputError, InputWarning, combine, evaluate
from ensdep.cli import main

TOKENS = (
    "# newdoc id = d\n# sent_id = t1\n# text = I cannot go.\n# speaker = A\n"
    + "".join(
        f"{k}\t{form}" + "\t_" * 7 + f"\t{misc}\n"
        for k, (form, misc) in enumerate(
            [("I", "Begin=0"), ("cannot", "_"), ("go", "SpaceAfter=No"), (".", "_")], 1
        )
    )
    + "\n"
)
SPLIT = flat("I can not", head="2 0 2", deprel="nsubj root advmod") + flat("go .")


def copies(text):
    return [Corpus.from_string(text) for _ in range(3)]


def test_a_base_without_heads_gives_all_but_the_annotation():
    result = combine(copies(SPLIT), base=io.StringIO(TOKENS))
    blanked = re.sub(r"(?m)^(\d\t[^\t]*)(\t[^\t]*){7}", r"\1" + "\t_" * 7, written(result))
    assert blanked == TOKENS and result.heads[0] == 2 and (result.heads == 0).sum() == 1


def test_what_the_base_displaces_is_counted():
    parsed = flat("I cannot go .", "# speaker = B\n# model = m\n", misc="Begin=9|NE=O _ _ _")
    with pytest.warns(InputWarning, match=r": # model \(1\), NE in MISC \(1\)$"):
        result = combine(copies(parsed), base=io.StringIO(TOKENS))
    assert result.column("misc").tolist()[0] == "Begin=0" and "# speaker = A" in written(result)


@pytest.mark.parametrize("way", ["index", "name", "corpus"])
def test_a_parser_as_the_base(parses, way, short_stretches):
    base = {"index": 4, "name": "fir", "corpus": parses[4]}[way]
    scores = evaluate(combine({each.name: each for each in parses}, base=base), parses[4])
    assert scores.words == scores.sentences == 1 and scores.las < 1


def test_a_correction_overrules_the_base():
    pytest.importorskip("scipy", reason="learning from gold needs SciPy")
    done = Corpus.from_string(flat("I can not go ."))
    result = combine(copies(SPLIT), done, base=io.StringIO(TOKENS))
    assert result.forms(0) == done.forms(0) and result.column("sent_id").tolist() == ["t1"]


@pytest.mark.parametrize("trusted", range(2))
def test_the_trusted_parser_wins_a_tie(trusted, tmp_path):
    texts = [
        flat("a b c", f"# by = {k}\n", head=heads, upos=tags, misc=f"By={k} _ _")
        for k, (heads, tags) in enumerate([("0 1 1", "X X X"), ("0 1 2", "X SYM X")])
    ]
    paths = [tmp_path / name for name in ("a.conllu", "b.conllu")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    for trust in trusted, paths[trusted], paths[trusted].name:
        assert written(combine(paths, trust=trust)).endswith(texts[trusted])


def test_trust_chooses_the_set_of_labels():
    ud, other = flat("a b", deprel="root obj"), flat("a b", deprel="root dobj")
    with pytest.warns(InputWarning, match="different sets of labels"):
        assert "dobj" in written(combine([*copies(ud), Corpus.from_string(other)], trust=3))


@pytest.mark.parametrize("trust", [5, "oak", True, 0.5])
def test_only_a_parser_can_be_trusted(parses, trust):
    with pytest.raises(InputError, match="expected one of the parsers: alder, birch"):
        combine(parses, trust=trust)


def test_the_summary(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, heads in ("a", "0 1 1 1"), ("b", "0 1 1 1"), ("c d", "0 1 2 1"):
        (tmp_path / name).write_text(flat("w x y z", head=heads), encoding="utf-8")
    assert not main(["combine", "a", "b", "c d", "--trust", "a"])
    lines = capsys.readouterr().err.replace('"', "'").splitlines()
    assert lines[0].startswith("Combined 4 words in 1 sentence.") and "75.0%" in lines[0]
    assert lines[2:5] == ["  100.0%  a", "  100.0%  b", "    0.0%  c d"]
    assert lines[-1] == "  ensdep review a b 'c d' --words 100 -o questions.html"

    assert not main(["combine", "c d", "b", "a", "--trust", "a", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["words"], report["agreement"], report["disputed_words"]) == (4, 0.75, 1)
    assert report["followed"] == {"a": 1, "b": 1, "c d": 0} and "--words 100" in report["next"]

    assert not main(["combine", "a", "b"])
    assert "review" not in capsys.readouterr().err


def test_folders_to_standard_output_have_unique_ids(tmp_path, capsys):
    for folder in "pq":
        (tmp_path / folder).mkdir()
        for name, comments in ("a", ""), ("b", "# sent_id = 1\n"), ("c", ""):
            text = flat(f"{name} b", comments)
            (tmp_path / folder / f"{name}.conllu").write_text(text, encoding="utf-8")
    assert not main(["combine", str(tmp_path / "p"), str(tmp_path / "q")])
    assert re.findall("sent_id = (.*)", capsys.readouterr().out) == ["1", "1-2", "3"]
