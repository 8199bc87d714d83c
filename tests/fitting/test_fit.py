from pathlib import Path

import numpy as np
import pytest
from pools import halves, random_gold, scramble, spoil, write_conllu, wsj

from ensdep import Corpus, InputError, InputWarning, aggregate, align, evaluate, fit, read
from ensdep.ensemble.fitting.logit import _Disputes
from ensdep.ensemble.fitting.prior import find_prior
from ensdep.ensemble.fitting.trials import Recipe, Trials, lead
from ensdep.ensemble.selection import overlap
from ensdep.metrics import Counts


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def held_out(parses, gold):
    """The model fitted on even sentences; its UAS on odd ones, and the best parser's there."""
    validation, (test, test_gold) = halves(parses, gold)
    model = fit(*validation)
    best = max(evaluate(parse, test_gold).uas for parse in test)
    return model, evaluate(model.aggregate(test), test_gold).uas, best


def test_independent_parsers_all_vote(rng):
    gold = random_gold(rng, 600)
    model, score, best = held_out([spoil(rng, gold, 0.3) for _ in range(5)], gold)
    assert model.members == [0, 1, 2, 3, 4]
    assert sum(model.weights) == pytest.approx(1, abs=1e-5)
    assert score > best + 0.1
    assert model.report.score == pytest.approx(score, abs=0.02)


def test_a_dominant_parser_is_not_outvoted(rng):
    gold = random_gold(rng, 600)
    parses = [spoil(rng, gold, rate) for rate in (0.5, 0.5, 0.02, 0.5)]
    _, score, best = held_out(parses, gold)
    assert score >= best


def test_a_group_with_shared_errors_does_not_outvote_the_rest(rng):
    gold = random_gold(rng, 800)
    ancestor = spoil(rng, gold, 0.2)
    parses = [spoil(rng, gold, 0.2) for _ in range(3)]
    parses += [spoil(rng, ancestor, 0.05) for _ in range(12)]
    _, score, _ = held_out(parses, gold)
    test, test_gold = halves(parses, gold)[1]
    assert score > evaluate(aggregate(test), test_gold).uas + 0.05
    assert (
        score
        > evaluate(aggregate([*test[:3], ancestor.take(slice(1, None, 2))]), test_gold).uas - 0.01
    )


def test_copies_and_degraded_variants_change_nothing(rng):
    gold = random_gold(rng, 400)
    parses = [spoil(rng, gold, rate) for rate in (0.2, 0.25, 0.3, 0.4)]
    flood = [spoil(rng, parses[3], rate) for rate in (0, 0.2, 0.3) * 15]
    assert fit(parses + flood, gold).weights == fit(parses, gold).weights + (0,) * 45


def test_falls_back_to_the_best_parser(rng):
    gold = random_gold(rng, 50)
    parses = [spoil(rng, gold, 0.3), gold, spoil(rng, gold, 0.3)]
    model = fit(parses, gold)
    assert (model.weighting, model.members, model.base) == ("best single parser", [1], 1)
    assert model.report.score == model.report.best_single_score == 1
    assert np.array_equal(model.aggregate(parses).heads, gold.heads)


def test_parsers_that_are_mostly_wrong_still_combine(rng):
    gold = random_gold(rng, 300, longest=40)
    _, score, best = held_out([spoil(rng, gold, 0.75) for _ in range(15)], gold)
    assert best < 0.5 < score


def test_the_order_of_the_parsers_does_not_matter(rng):
    gold = random_gold(rng, 300)
    parses = [spoil(rng, gold, rate) for rate in (0.2, 0.3, 0.4, 0.5)]
    assert fit(parses[::-1], gold).weights[::-1] == pytest.approx(fit(parses, gold).weights)


def test_cross_validation_does_not_see_the_fold_that_it_scores():
    # Each parser is right on one fold only, so nothing learned elsewhere can help.
    right, wrong = [0, 1, 2, 3], [2, 3, 4, 0]
    gold = Corpus.from_heads([right] * 20)
    parses = [Corpus.from_heads(pair * 10) for pair in ([right, wrong], [wrong, right])]
    trials = Trials(align(parses), gold, "uas", 2)
    assert trials.cross_validate(Recipe("log-odds", "heads", "auto")).score == 0
    report = fit(parses, gold, folds=2).report
    assert (report.score, report.best_single_score) == (0, 0.5)


def test_the_base_is_the_best_segmentation_not_the_best_parser(tmp_path):
    def parse(name, heads, joined=False):
        tail = "ef/1/dep" if joined else "e/1/dep f/1/dep"
        words = " ".join(f"{form}/{head}/dep" for form, head in zip("bcdghi", heads, strict=True))
        return write_conllu(tmp_path / name, [f"a/0/root {words} {tail}"] * 20)

    gold = parse("gold", [1] * 6)
    parses = [
        parse("joined", [1] * 6, joined=True),
        parse("x", [3, 1, 3, 1, 1, 1]),
        parse("y", [1, 2, 1, 2, 1, 1]),
        parse("z", [1, 1, 1, 1, 2, 2]),
    ]
    model = fit(parses, gold)
    assert (model.report.best_single, model.report.metric) == ("joined", "las")
    assert model.base != 0
    assert model.report.score == evaluate(model.aggregate(parses), gold).las == 1
    assert fit(parses, gold, base=0).base == 0


def test_given_settings_are_kept(rng):
    gold = random_gold(rng, 100)
    model = fit([spoil(rng, gold, 0.3) for _ in range(4)], gold, decoder="attardi", base=-1)
    assert (model.decoder, model.base) == ("attardi", 3)
    assert all(name.endswith("attardi") for name, _ in model.report.candidates[1:])


@pytest.mark.parametrize("sentences", [[[0]], [[2, 0]], [[], [2, 0], []], [[0], [0, 1]]])
def test_tiny_validation_sets(sentences):
    gold = Corpus.from_heads(sentences)
    parses = [gold.with_parse(gold.heads) for _ in range(2)]
    assert np.array_equal(fit(parses, gold).aggregate(parses).heads, gold.heads)


def test_1024_parsers(rng):
    gold = random_gold(rng, 100)
    model, score, best = held_out([spoil(rng, gold, 0.5) for _ in range(1024)], gold)
    assert len(model.members) <= 100 and len(model.weights) == 1024
    assert best < 0.9 and score > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gold": Corpus.from_heads([])}, "validation set .* is empty"),
        ({"parses": []}, "expected 1 to"),
        ({"folds": 1}, "folds: expected"),
        ({"metric": "las"}, "las needs labels"),
        ({"metric": "f1"}, "expected one of las, uas"),
        ({"votes": "pairs"}, "need labels"),
        ({"decoder": "best"}, "decoder is"),
        ({"base": 2}, "base: expected"),
    ],
)
def test_bad_options(rng, options, message):
    gold = random_gold(rng, 10)
    with pytest.raises(InputError, match=message):
        fit(**{"parses": [gold, spoil(rng, gold, 0.5)], "gold": gold, **options})


def test_the_logit_reaches_the_maximum_of_its_posterior(rng):
    gold = rng.integers(0, 4, 200)
    answers = np.where(
        rng.random((3, 200)) < [[0.7], [0.5], [0]], gold, rng.integers(-1, 4, (3, 200))
    )
    answers[2, answers[2] == gold] = -1  # never right, so its weight stops at 0
    mean, precision = np.ones(3), np.diag([2.0, 1.0, 0.1])

    def log_posterior(weights):
        total = -(weights - mean) @ precision @ (weights - mean) / 2
        for votes, right in zip(answers.T, gold, strict=True):
            if right in votes:
                scores = [weights[votes == each].sum() for each in set(votes) - {-1}]
                total += weights[votes == right].sum() - np.log(np.exp(scores).sum())
        return total

    choices = _Disputes(answers, gold)
    best = choices.maximise(choices.voters, mean, precision)
    assert best[2] == 0
    for step in (*np.eye(3), *-np.eye(3)[:2]):
        assert log_posterior(best + 0.002 * step) < log_posterior(best)


def test_overlap(rng):
    answers = rng.integers(-1, 3, (5, 101), dtype=np.int32)
    gold = rng.integers(0, 3, 101, dtype=np.int32)
    same = answers[[4, 0, 2]] == answers[2]
    expected = same.sum(axis=1), (same & (answers[2] == gold)).sum(axis=1)
    assert np.array_equal(overlap(answers, gold, 2, [4, 0, 2]), expected)


def test_only_a_group_larger_than_the_best_parsers_is_cut():
    gold = np.zeros(1000, np.int32)
    answers = np.zeros((4, 1000), np.int32)
    answers[0, :100] = 1
    for relative in 1, 2, 3:  # 150 shared errors, and 50 of its own
        answers[relative, 100:250] = answers[relative, 200 + 50 * relative :][:50] = 1
    prior = find_prior(answers, gold)
    assert prior.members.tolist() == [0, 1, 2, 3]
    assert prior.cut == pytest.approx([0, *[1 - 1 / (1 + 2 * 0.75**2)] * 3])


def test_lead_is_the_paired_z_score():
    words = np.full(4, 5)
    a, b = (
        Counts(np.array([5, 4, 3, 3]), words, words),
        Counts(np.array([3, 3, 4, 3]), words, words),
    )
    assert lead(a, b) == -lead(b, a) == pytest.approx(2 / np.sqrt(6))
    assert lead(a, a) == 0


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
@pytest.mark.parametrize(("size", "target"), [(30, 0.693), (25, 0.682)])
def test_wsj_with_and_without_a_flood(data, rng, size, target):
    (parses, gold), (test, test_gold) = wsj(data, "d", size), wsj(data, "te", size)
    clean = evaluate(fit(parses, gold).aggregate(test), test_gold).uas
    assert clean >= target
    weakest = sorted(range(size), key=lambda i: evaluate(parses[i], gold).uas)[:5] * 9
    for rate in 0, 0.1:
        flooded, flooded_test = (
            pool + [scramble(rng, pool[i], rate) for i in weakest] for pool in (parses, test)
        )
        assert evaluate(fit(flooded, gold).aggregate(flooded_test), test_gold).uas >= clean - 0.003


@pytest.mark.parametrize(("treebank", "gain"), [("en_ewt", 0.005), ("af_afribooms", 0.014)])
def test_conll_2018(data, treebank, gain):
    files = {path.stem: read(path) for path in sorted(data.glob(f"conll18/{treebank}_aligned/*"))}
    gold = files.pop("gold")
    validation, (test, test_gold) = halves(list(files.values()), gold)
    score = evaluate(fit(*validation).aggregate(test), test_gold).las
    assert score >= max(evaluate(parse, test_gold).las for parse in test) + gain


def test_a_missing_sentence_is_reported_once(tmp_path):
    sample = Path(__file__).parents[2] / "examples" / "sample"
    sentences = (sample / "parser_a.conllu").read_bytes().split(b"\n\n")
    (tmp_path / "short.conllu").write_bytes(b"\n\n".join(sentences[:3] + sentences[4:]))
    paths = tmp_path / "short.conllu", sample / "parser_b.conllu", sample / "parser_c.conllu"
    with pytest.warns(InputWarning) as caught:
        fit([read(path, lenient=True) for path in paths], read(sample / "gold.conllu"))
    assert len({str(each.message) for each in caught if "1 sentence " in str(each.message)}) == 1
