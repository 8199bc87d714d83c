import json
import sys
from functools import partial

import numpy as np
import pytest

import ensdep
from ensdep.cli import latency, main
from ensdep.cli.latency import contenders, timing

QUICK = ["bench", "--seconds", "0.001", "--lengths", "6", "3", "--batch", "4"]


@pytest.fixture
def spend(monkeypatch):
    """A clock that moves only when `spend(seconds)` is called."""
    spent = [0.0]
    monkeypatch.setattr(timing, "perf_counter", lambda: spent[0])
    return lambda seconds: spent.__setitem__(0, spent[0] + seconds)


@pytest.fixture
def peers(monkeypatch):
    """Make these the only peers, and installed."""

    def install(**loaders):
        for name in list(latency.PEERS):
            monkeypatch.delitem(latency.PEERS, name)
        for name, loader in loaders.items():
            monkeypatch.setitem(latency.PEERS, name, loader)
        monkeypatch.setattr(contenders.metadata, "version", lambda _: "1.0")

    return install


def test_percentiles_are_per_sentence_and_leave_out_the_warm_up(spend):
    costs = iter([1000, *range(200, 0, -1)])
    contender = latency.Contender("x", "mst", lambda _: lambda: spend(next(costs)))
    result = latency.measure(contender, latency.random_batches(4, 2), batch=True, seconds=20100)
    assert result == latency.Timing(median=100.5 / 4, p99=198 / 4, calls=200)


@pytest.mark.parametrize(("cost", "calls"), [(1, 128), (2, 100), (64, 10), (1000, 1)])
def test_slow_calls_get_more_time(spend, cost, calls):
    contender = latency.Contender("x", "mst", lambda _: partial(spend, cost))
    result = latency.measure(contender, latency.random_batches(4, 2), batch=False, seconds=128)
    assert result == latency.Timing(cost, cost, calls)


def test_json_covers_every_decoder(capsys):
    assert main([*QUICK, "--json", "--peers"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["machine"]["simd"] == ensdep.simd()
    assert report["machine"]["cpu"]
    rows = report["results"]
    assert {(r["decoder"], r["words"]) for r in rows} == {
        (decoder, words) for decoder in latency.DECODERS for words in (3, 6)
    }
    assert {r["mode"] for r in rows if r["decoder"] == "eisner"} == {"single", "batch"}
    assert all(0 < r["median"] <= r["p99"] and r["package"] == "ensdep" for r in rows)


def test_the_table_gives_a_peers_ratio(capsys, monkeypatch, spend, peers):
    def contender(package, cost, **options):
        return [latency.Contender(package, "mst", lambda _: partial(spend, cost), **options)]

    monkeypatch.setattr(latency, "ours", lambda: contender("ensdep", 2e-6, batches=True))
    peers(slow=lambda: contender("slow", 3e-3))
    assert main([*QUICK, "--decoders", "mst"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "ensdep 3 2.00 2.00 0.50 0.50" in lines
    assert "slow 6 3,000 3,000* 1,500x - - -" in lines


def test_noisy_and_broken_peers_do_not_spoil_the_report(capsys, peers):
    def noisy():
        print("hello")
        return [latency.Contender("noisy", "mst", lambda _: lambda: 1 / 0)]

    peers(noisy=noisy, broken=lambda: __import__("no_such_module"))
    assert main([*QUICK, "--json", "--decoders", "mst"]) == 0
    out, err = capsys.readouterr()
    assert {row["package"] for row in json.loads(out)["results"]} == {"ensdep"}
    assert "noisy failed on mst with 3 words" in err
    assert "broken is installed but fails to import" in err
    assert main([*QUICK, "--peers", "broken"]) == 2


def test_a_missing_peer_says_how_to_get_it(capsys, monkeypatch):
    monkeypatch.setattr(latency, "load_peer", lambda _: None)
    assert main([*QUICK, "--decoders", "mst"]) == 0
    assert "pip install supar" in capsys.readouterr().err
    assert main([*QUICK, "--peers", "stanza"]) == 2
    assert "pip install stanza" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--lengths 0", "--lengths"),
        ("--lengths 9000", "--lengths"),
        ("--lengths 8000", "lower --batch"),
        ("--batch 0", "--batch"),
        ("--seconds nan", "--seconds"),
        ("--decoders cky", "invalid choice"),
    ],
)
def test_bad_options(capsys, arguments, message):
    assert main(["bench", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_plot(tmp_path, capsys):
    pytest.importorskip("matplotlib", reason="the plot extra is not installed")
    command = [*QUICK, "--decoders", "mst", "--peers", "--plot"]
    assert main([*command, str(tmp_path / "latency.txt")]) == 2
    assert not capsys.readouterr().out
    assert main([*command, str(tmp_path / "latency.svg")]) == 0
    assert "MST, batch" in (tmp_path / "latency.svg").read_text(encoding="utf-8")


def test_plot_without_the_extra(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "ensdep.plot", raising=False)
    assert main([*QUICK, "--plot", str(tmp_path / "latency.png")]) == 2
    assert "pip install matplotlib" in capsys.readouterr().err


def test_the_scores_leave_the_decoders_work_to_do():
    scores = latency.random_batches(50, 20)[0]
    np.testing.assert_allclose(np.exp(scores).sum(-1), 1, rtol=1e-5)
    assert (ensdep.mst(scores) != scores.argmax(-1))[:, 1:].any(1).mean() > 0.9
