"""Aggregation of real parser outputs against published figures."""

import functools
import json

import numpy as np
import pytest

import ensdep
from ensdep import aggregate, estimate_weights, evaluate
from ensdep.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::ensdep.InputWarning")

RUNS = range(5)
CORRECT = {5: [33003, 32465, 31991, 32765, 33286], 6: [34017, 33637, 33808, 33567, 33898]}
WEIGHTED_UAS = {5: 66.57, 6: 68.36}


@pytest.fixture(scope="module")
def wsj(wsj_paths):
    read = functools.cache(ensdep.read)

    def corpora(*args):
        files, gold = wsj_paths(*args)
        return [read(file) for file in files], read(gold)

    return corpora


@pytest.fixture(scope="module")
def scores(wsj):
    def five_runs(n_parsers=5, scheme=None, **options):
        for run in RUNS:
            parses, gold = wsj("te", run, n_parsers)
            weights = scheme and estimate_weights(*wsj("d", run, n_parsers), scheme=scheme)
            yield evaluate(aggregate(parses, **{"weights": weights, **options}), gold)

    return five_runs


def mean(scores, metric="uas"):
    return 100 * np.mean([getattr(each, metric) for each in scores])


@pytest.mark.parametrize("n_parsers", [5, 6])
def test_table_1(scores, n_parsers):
    assert [each.n_correct for each in scores(n_parsers)] == CORRECT[n_parsers]
    assert mean(scores(n_parsers, "accuracy")) == pytest.approx(WEIGHTED_UAS[n_parsers], abs=0.05)


@pytest.mark.parametrize("n_parsers", [5, 6])
def test_table_1_on_the_command_line(wsj_paths, capsys, n_parsers):
    def ensemble(run, *more):
        files, gold = wsj_paths("te", run, n_parsers)
        assert main(list(map(str, ["aggregate", *files, "--gold", gold, "--json", *more]))) == 0
        return json.loads(capsys.readouterr().out)["ensemble"]

    assert [ensemble(run)["n_correct"] for run in RUNS] == CORRECT[n_parsers]
    weighted = [
        ensemble(run, "--weights", "accuracy", "--validation", *files, "--validation-gold", gold)
        for run in RUNS
        for files, gold in [wsj_paths("d", run, n_parsers)]
    ]
    uas = 100 * np.mean([each["uas"] for each in weighted])
    assert uas == pytest.approx(WEIGHTED_UAS[n_parsers], abs=0.05)


def test_the_cim_row(scores):
    assert mean(scores(weights="cim_threshold", decoder="word")) == pytest.approx(58.8, abs=0.2)


@pytest.mark.parametrize(
    ("decoder", "scheme", "uas", "f1"),
    [
        ("dpst", None, 59.2, 64.5),
        ("eisner", None, 65.7, 63.1),
        ("dpst", "accuracy", 62.0, 66.6),
        ("eisner", "accuracy", 66.6, 63.7),
    ],
)
def test_table_4(scores, decoder, scheme, uas, f1):
    found = list(scores(scheme=scheme, decoder=decoder))
    assert (mean(found), mean(found, "f1")) == pytest.approx((uas, f1), abs=0.1)


@pytest.mark.parametrize(
    ("folder", "base", "least"),
    [
        ("af_afribooms_aligned", None, 87.4),
        ("af_afribooms", None, 87.0),
        ("en_ewt", "Stanford-18", 85.2),
    ],
)
def test_conll_2018(data, folder, base, least):
    corpora = {path.stem: ensdep.read(path) for path in (data / "conll18" / folder).iterdir()}
    gold = corpora.pop("gold")
    if not folder.endswith("aligned"):
        del corpora["conll18-baseline"], corpora["ONLP-lab"]
    parses = sorted(corpora.values(), key=lambda each: -evaluate(each, gold).las)
    assert len(parses) == 9
    assert 100 * evaluate(aggregate(parses, base=corpora.get(base, 0)), gold).las >= least
