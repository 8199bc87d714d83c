"""Two to four parsers of unequal strength, with no gold or a few answers."""

import json
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from made_up import corpus_of, flat, parsed
from pools import random_gold, spoil, wsj

from ensdep import Corpus, aggregate, combine, evaluate
from ensdep.ensemble.learned.scorer import BUILT_IN


def test_the_better_of_two_is_told_from_the_text(sentences, gold):
    good, poor = (corpus_of(parsed(sentences, seed, rate)) for seed, rate in ((1, 0.05), (2, 0.3)))
    ours, best = evaluate(combine([good, poor]), gold), evaluate(good, gold)
    assert ours.las > best.las and ours.upos > best.upos


@pytest.fixture(scope="module")
def outvoted():
    """Gold, and a good parser beside three that share their mistakes."""
    rng = np.random.default_rng(0)
    gold = random_gold(rng, 400)
    weak = spoil(rng, gold, 0.3)
    parses = [spoil(rng, gold, 0.05), *(spoil(rng, weak, 0.1) for _ in range(3))]
    return gold, dict(zip(["good", "a", "b", "c"], parses, strict=True))


def test_a_trusted_parser_outweighs_three(outvoted):
    gold, parses = outvoted
    alone, plain = evaluate(parses["good"], gold).uas, evaluate(combine(parses), gold).uas
    assert plain < alone - 0.05
    assert evaluate(combine(parses, trust="good"), gold).uas > alone - 0.01


def test_a_hundred_answers_teach_whom_to_trust(outvoted):
    pytest.importorskip("scipy", reason="SciPy is not installed")
    gold, parses = outvoted
    disputed = np.flatnonzero(np.ptp([each.heads for each in parses.values()], axis=0))
    asked = np.random.default_rng(0).choice(disputed, 100, replace=False)
    heads = np.full(len(gold.heads), -1)
    heads[asked] = gold.heads[asked]
    result = combine(parses, gold.with_parse(heads))
    ours, best = ((each.heads == gold.heads)[heads < 0].mean() for each in (result, parses["good"]))
    assert ours > best - 0.01 and (result.heads == heads)[asked].all()


def test_a_parser_with_no_lemmatiser_abstains(sentences, gold):
    def copying(parse):
        return parse.with_columns(lemma=parse.column("form").tolist())

    lemmas = [form + "a" for form in gold.column("form").tolist()]
    parses = [corpus_of(parsed(sentences, seed)) for seed in range(3)]
    result = combine([parses[0].with_columns(lemma=lemmas), *map(copying, parses[1:])])
    assert result.column("lemma").tolist() == lemmas


def test_parsers_that_never_break_together_still_give_sentences():
    def cut(first, size):
        edges = [0, *range(first, 600, size), 600]
        lines = (" ".join(f"w{k}" for k in range(*span)) for span in pairwise(edges))
        return Corpus.from_string("".join(map(flat, lines)))

    assert combine([cut(10, 10), cut(5, 10), cut(3, 10)]).lengths.max() <= 30


def test_the_bytes_do_not_depend_on_the_instruction_set(files):
    """NumPy and BLAS round in another way on their plainest kernels."""
    wide = np.show_config("dicts")["SIMD Extensions"]["found"] if np.__version__ >= "2" else []
    plain = {"NPY_DISABLE_CPU_FEATURES": " ".join(wide), "OPENBLAS_CORETYPE": "Nehalem"}
    program = "import ensdep, sys; print(ensdep.combine(sys.argv[1:]).confidence.tobytes().hex())"
    done = subprocess.run(
        [sys.executable, "-c", program, *files],
        env=os.environ | plain,
        capture_output=True,
        check=True,
    )
    assert done.stdout.strip().decode() == combine(files).confidence.tobytes().hex()


def test_the_built_in_model_is_small_and_has_no_words():
    assert BUILT_IN.stat().st_size < 2_000_000
    for scorer in json.loads(BUILT_IN.read_bytes()).values():
        assert not scorer["indicators"] and not (scorer["undisputed"] or scorer)["indicators"]


def test_the_wsj_without_gold(data):
    parses, gold = wsj(data, "te", 30)
    assert evaluate(combine(parses), gold).uas >= evaluate(aggregate(parses), gold).uas
