import itertools
import json
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from pools import random_gold, spoil, write_conllu, write_heads, wsj

import ensdep
from ensdep import Corpus, InputError, diversity, select, society_entropy
from ensdep.cli import main

METRICS = ("society_entropy", "disagreement", "kw_variance", "fleiss_kappa", "kuncheva", "pcdm")


def oracle(metric, heads, gold, weights=None):
    """The paper's equations, a word at a time."""
    k, n = len(heads), len(gold)
    weights = weights or [1] * k
    if metric == "society_entropy":
        total = 0
        for word in range(n):
            votes = Counter()
            for row, weight in zip(heads, weights, strict=True):
                if row[word] >= 0:
                    votes[row[word]] += weight
            total -= sum(c / votes.total() * math.log(c / votes.total()) for c in votes.values())
        return total / n
    if k == 1:
        return 0
    right = [[int(row[word] == gold[word]) for row in heads] for word in range(n)]
    if metric == "disagreement":
        pairs = list(itertools.product(range(k), repeat=2))
        split = sum(weights[a] * weights[b] * (r[a] ^ r[b]) for r in right for a, b in pairs)
        return split / (n * sum(weights) ** 2)
    shares = [Fraction(int(np.dot(r, weights)), sum(weights)) for r in right]
    mean, products = sum(shares) / n, sum(k * p * (k - k * p) for p in shares)
    if metric == "kw_variance":
        return float(products / (n * k * k))
    if metric == "fleiss_kappa":
        return float(products / (n * k * (k - 1) * mean * (1 - mean))) if 0 < mean < 1 else 0
    if metric == "kuncheva":
        return float(sum(k * min(p, 1 - p) for p in shares) / (n * (k - math.ceil(k / 2))))
    return sum(Fraction(1, 10) <= p <= Fraction(9, 10) for p in shares) / n


def make_pool(seed, n_parsers, abstain=0.0, n_sentences=8):
    rng = np.random.default_rng(seed)
    gold = random_gold(rng, n_sentences)
    parses = [spoil(rng, gold, rng.uniform(0.1, 0.9)) for _ in range(n_parsers)]
    silent = rng.random((n_parsers, len(gold.heads))) < abstain
    heads = np.where(silent, -1, [parse.heads for parse in parses])
    return [gold.with_parse(row) for row in heads], gold, heads


def objective(metric, heads, gold, members, alpha, summed=False):
    accuracy = (heads[list(members)] == gold.heads).mean(axis=1).sum()
    spread = oracle(metric, heads[list(members)], gold.heads)
    return round(accuracy / (1 if summed else len(members)) + alpha * spread, 10)


def vote_uas(parses, gold, members):
    return ensdep.evaluate(ensdep.aggregate([parses[i] for i in members]), gold).uas


@pytest.mark.parametrize("abstain", [0, 0.3])
@pytest.mark.parametrize("metric", METRICS)
class TestAgainstTheEquations:
    def test_subsets(self, metric, abstain):
        parses, gold, heads = make_pool(0, 10, abstain)
        subsets = [[3], [0, 1], [4, 2, 7], [1, 1, 5, 6], range(10)]
        expected = [oracle(metric, heads[list(each)], gold.heads) for each in subsets]
        assert diversity(parses, gold, metric, subsets) == pytest.approx(expected)
        assert diversity(parses, gold, metric) == pytest.approx(expected[-1])

    def test_weights(self, metric, abstain):
        parses, gold, heads = make_pool(1, 4, abstain)
        expected = oracle(metric, heads, gold.heads, [1, 2, 3, 4])
        for scale in 1, 0.1, 1e-200, 1e200:
            weights = scale * np.arange(1, 5)
            assert diversity(parses, gold, metric, weights=weights) == pytest.approx(expected)
        without = diversity(parses[1:], gold, metric)
        assert diversity(parses, gold, metric, weights=[0, 2, 2, 2]) == pytest.approx(without)

    @pytest.mark.parametrize("accuracy", ["mean", "sum"])
    def test_forward_search(self, simd, metric, abstain, accuracy):
        parses, gold, heads = make_pool(2, 16, abstain, n_sentences=3)
        result = select(parses, gold, 15, method=metric, alpha=0.7, accuracy=accuracy)
        members = []
        for step in result.trace:
            scores = {
                new: objective(metric, heads, gold, [*members, new], 0.7, accuracy == "sum")
                for new in range(16)
                if new not in members
            }
            members.append(max(scores, key=scores.get))
            assert (step.index, step.objective) == (members[-1], pytest.approx(scores[step.index]))
        assert result.indices == members

    @pytest.mark.parametrize(("k", "groups"), [(1, None), (4, None), (7, None), (3, "aabbcdd")])
    def test_exhaustive_search(self, metric, abstain, k, groups):
        parses, gold, heads = make_pool(3, 7, abstain)
        sets = itertools.combinations(range(7), k)
        sets = [each for each in sets if not groups or len({groups[i] for i in each}) == k]
        best = max(sets, key=lambda each: objective(metric, heads, gold, each, 0.9))
        found = select(
            parses, gold, k, method=metric, alpha=0.9, search="exhaustive", groups=groups
        )
        assert sorted(found.indices) == list(best)


def test_counts_past_sixteen_bits(simd):
    gold = Corpus.from_heads([[0, 1, 1]] * 50_000)
    parses = [gold, gold.with_parse(gold.heads), Corpus.from_heads([[0, 1, 2]] * 50_000)]
    for metric in "society_entropy", "pcdm":
        step = select(parses, gold, 3, method=metric, alpha=0).trace[-1]
        assert step.diversity == pytest.approx(diversity(parses, gold, metric))


def test_forms_of_subsets():
    parses, _, _ = make_pool(4, 3)
    expected = society_entropy([parses[0], parses[2]])
    for subsets in [{0, 2}], np.array([[2, 0]], np.uint8), [[True, False, True]], iter([(0, 2)]):
        assert society_entropy(parses, subsets) == pytest.approx([expected])
    assert society_entropy(parses, []).shape == (0,)


@pytest.mark.parametrize("subsets", [[0, 1], [[]], [[0, 3]], [[-1]], [[0.5]], [[True]], 2, ["ab"]])
def test_bad_subsets(subsets):
    with pytest.raises(InputError, match="subsets"):
        society_entropy(make_pool(4, 3)[0], subsets)


def test_bad_metric_arguments():
    parses, gold, _ = make_pool(4, 3)
    with pytest.raises(InputError, match="pcdm needs gold"):
        diversity(parses, None, "pcdm")
    with pytest.raises(InputError, match="expected one of society_entropy"):
        diversity(parses, gold, "entropy")
    with pytest.raises(InputError, match=r"subsets\[1\] has no weight"):
        society_entropy(parses, [[0, 2], [0, 1]], weights=[0, 0, 1])
    with pytest.raises(InputError, match="empty"):
        society_entropy([Corpus.from_heads([])])


@pytest.mark.parametrize("search", ["forward", "exhaustive"])
def test_alpha_is_the_first_with_the_best_ensemble(search):
    parses, gold, _ = make_pool(5, 9, n_sentences=30)
    scores = {
        alpha: vote_uas(parses, gold, select(parses, gold, 3, alpha=alpha, search=search).indices)
        for alpha in (tenths / 10 for tenths in range(11))
    }
    result = select(parses, gold, 3, search=search)
    assert result.tuning == pytest.approx(scores)
    assert result.alpha == max(scores, key=scores.get)
    assert result.uas == result.trace[-1].uas == pytest.approx(scores[result.alpha])


def test_accuracy_alone():
    parses, gold, heads = make_pool(6, 8)
    result = select(parses, gold, 4, method="none")
    ranking = np.argsort(-(heads == gold.heads).sum(axis=1), kind="stable")
    assert (result.indices, result.alpha) == (ranking[:4].tolist(), None)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_ensemble_validation():
    parses, gold, _ = make_pool(7, 6, n_sentences=20)
    members = []
    for _ in range(3):
        rest = [new for new in range(6) if new not in members]
        members.append(max(rest, key=lambda new: vote_uas(parses, gold, [*members, new])))
    assert select(parses, gold, 3, method="validation").indices == members
    best = max(vote_uas(parses, gold, each) for each in itertools.combinations(range(6), 3))
    assert select(parses, gold, 3, method="validation", search="exhaustive").uas == best


@pytest.mark.parametrize("search", ["forward", "exhaustive"])
@pytest.mark.parametrize("method", ["society_entropy", "none", "validation"])
def test_one_parser_a_group(method, search):
    parses, gold, _ = make_pool(8, 3)
    parses += [gold.with_parse(gold.heads) for _ in range(3)]
    groups = ["a", "b", "b", "perfect", "perfect", "perfect"]
    chosen = select(parses, gold, 3, method=method, search=search, groups=groups).indices
    assert sorted(groups[index] for index in chosen) == ["a", "b", "perfect"]


def test_other_tokens_abstain_and_count_as_wrong(tmp_path):
    gold = write_conllu(tmp_path / "gold", ["I/2/nsubj ca/0/root n't/2/advmod ./2/punct"])
    joined = write_conllu(tmp_path / "joined", ["I/2/nsubj can't/0/root ./2/punct"])
    split = write_conllu(tmp_path / "split", ["I/2/nsubj ca/0/root n't/2/advmod ./3/punct"])
    result = select([joined, split], gold, 2, alpha=0.5)
    assert result.names == ["split", "joined"]
    assert [(step.accuracy, step.diversity) for step in result.trace] == [(0.75, 0), (0.375, 0)]


def test_words_without_a_gold_head_are_left_out():
    whole = Corpus.from_heads([[0, 1, 1, 1]])
    gold, parse = whole.with_parse([0, 1, -1, 2]), whole.with_parse([0, 1, -1, 1])
    step = select([parse], gold, 1).trace[0]
    assert step.accuracy == step.uas == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"k": k}, "k: expected a whole number from 1 to 4")
            for k in (0, 5, -1, 2.0, True, None)
        ),
        *(({"alpha": alpha}, "alpha is") for alpha in (-1, math.nan, math.inf, "0.4")),
        ({"method": "validation", "alpha": 0.4}, "does not use"),
        ({"method": "best"}, "method is 'best'"),
        ({"search": "all"}, "forward, exhaustive"),
        ({"groups": "aab"}, "3 group labels for 4 parsers"),
        ({"groups": "aaaa"}, "only 1 group"),
        ({"groups": [[], [], [], []]}, "list of labels"),
        ({"gold": Corpus.from_heads([])}, "validation set .* is empty"),
    ],
)
def test_bad_options(options, message):
    parses, gold, _ = make_pool(9, 4)
    with pytest.raises(InputError, match=message):
        select(parses, **{"gold": gold, "k": 2, **options})


def test_1024_parsers():
    parses, gold, _ = make_pool(10, 1024, n_sentences=100)
    parses[700] = gold
    assert select(parses, gold, 8).indices[0] == 700
    assert sorted(select(parses, gold, 1024, alpha=0.4).indices) == list(range(1024))
    for k, method in (5, "society_entropy"), (512, "pcdm"), (1020, "none"), (3, "validation"):
        with pytest.raises(InputError, match="too large to finish"):
            select(parses, gold, k, method=method, search="exhaustive")
    with pytest.raises(InputError, match="too large to finish"):
        select(parses, gold, 1024, method="validation")


def test_command(tmp_path, capsys):
    parses, gold, _ = make_pool(11, 5, n_sentences=20)
    files = [write_heads(tmp_path / f"{i}" / "dev.txt", parse) for i, parse in enumerate(parses)]
    command = ["select", *files, "--gold", write_heads(tmp_path / "gold.txt", gold), "-k"]
    expected = select(parses, gold, 3, groups="aabcc")
    assert main([*command, "3", "--groups", "a,a,b,c,c", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["files"] == [files[index] for index in expected.indices]
    assert (report["alpha"], report["uas"]) == (expected.alpha, expected.uas)
    assert main([*command, "3", "--groups", "a,a,b,c,c"]) == 0
    assert f"{expected.indices[0]}/dev.txt" in capsys.readouterr().out.splitlines()[1]
    assert main([*command, "6"]) == 2
    assert "from 1 to 5" in capsys.readouterr().err
    pytest.importorskip("matplotlib")
    assert main([*command, "3", "--plot", str(tmp_path / "curve.png")]) == 0
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_published_metrics(data):
    parses, gold = wsj(data, "d", 25)
    values = [diversity(parses[:5], gold, metric) for metric in METRICS]
    expected = [0.403828, 0.200346, 0.100173, 0.589692, 0.383151, 0.485863]
    assert values == pytest.approx(expected, abs=1e-6)


def test_table_1_rows_9_to_12(data):
    (parses, gold), test = wsj(data, "d", 25), wsj(data, "te", 25)
    for method, alpha, uas in (
        ("none", None, 63.77),
        ("kuncheva", 0.1, 65.79),
        ("validation", None, 67.82),
        ("society_entropy", 0.4, 67.31),
    ):
        result = select(parses, gold, 5, method=method)
        assert result.alpha == alpha
        assert 100 * vote_uas(*test, result.indices) == pytest.approx(uas, abs=0.005)
    members = [name.rpartition("/")[0] for name in result.names]
    assert members == ["LNDMV/5", "NDMV/20", "SibNDMV/1", "CRFAE/13", "LNDMV/1"]
