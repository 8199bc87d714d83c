import json
import sys
from functools import partial
from importlib.util import find_spec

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
    result = latency.measure(contender, [latency.Batch(np.zeros((4, 3, 3)))], 20100)
    assert result == latency.Timing(median=100.5 / 4, p99=198 / 4, mean=100.5 / 4, calls=200)


@pytest.mark.parametrize(("cost", "calls"), [(1, 128), (2, 100), (64, 10), (1000, 1)])
def test_slow_calls_get_more_time(spend, cost, calls):
    contender = latency.Contender("x", "mst", lambda _: partial(spend, cost))
    result = latency.measure(contender, [latency.Batch(np.zeros((3, 3)))], 128)
    assert result == latency.Timing(cost, cost, cost, calls)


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
    assert all(0 < r["median"] <= r["p99"] for r in rows)
    tensors = {"ensdep, tensor", "ensdep, tensor and mask"} if find_spec("torch") else set()
    assert {r["package"] for r in rows if r["decoder"] == "mst"} == {"ensdep", "floor", *tensors}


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
    assert {"ensdep", "noisy"} & {row["package"] for row in json.loads(out)["results"]} == {
        "ensdep"
    }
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
        ("--scores s.npz --random", "do not go with --scores"),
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


@pytest.mark.parametrize(("peaked", "low", "high"), [(True, 0.9, 0.99), (False, 0, 0.1)])
def test_how_often_the_best_heads_form_the_tree(peaked, low, high):
    scores = np.array(latency.made_up(20, 50, peaked=peaked))
    np.testing.assert_allclose(np.exp(scores).sum(-1), 1, rtol=1e-5)
    scores[:, range(21), range(21)] = -np.inf
    assert low <= (ensdep.mst(scores) == scores.argmax(-1))[:, 1:].all(1).mean() <= high


def test_other_work_runs_before_each_cold_call_and_is_not_timed(spend):
    contender = latency.Contender("x", "mst", lambda _: partial(spend, 1))
    result = latency.measure(contender, [latency.Batch(np.zeros((3, 3)))], 8, partial(spend, 9))
    assert result == latency.Timing(1, 1, 1, 4)


def test_a_peer_with_worse_trees_shows(capsys, peers):
    def peer(name, decode):
        def bind(batch):
            return partial(decode, batch.scores)

        return lambda: [latency.Contender(name, "mst", bind, read=lambda heads: [heads])]

    peers(right=peer("right", ensdep.mst), wrong=peer("wrong", lambda s: ensdep.mst(-s)))
    assert main([*QUICK, "--decoders", "mst"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    shares = {(line[0], line[-1]) for line in lines if line[:1] in (["right"], ["wrong"])}
    assert shares == {("right", "100%"), ("wrong", "0%")}


PADDED, LENGTHS = np.random.default_rng(0).normal(size=(4, 6, 6)), np.array([5, 0, 2, 4])
MATRICES = [each[: n + 1, : n + 1] for each, n in zip(PADDED, LENGTHS, strict=True)]
FLAT = np.concatenate([matrix.ravel() for matrix in MATRICES])


@pytest.mark.parametrize(
    "arrays",
    [
        {"scores": FLAT, "lengths": LENGTHS.astype(np.uint8)},
        {"scores": PADDED, "lengths": LENGTHS},
        {"scores": PADDED, "lengths": np.arange(6) <= LENGTHS[:, None]},
    ],
)
def test_a_parsers_own_scores(tmp_path, capsys, arrays):
    np.savez_compressed(path := str(tmp_path / "scores.npz"), **arrays)
    np.testing.assert_equal(latency.read_scores(path), [MATRICES[at] for at in (2, 3, 0)])
    assert (
        main(["bench", "--scores", path, "--seconds", "1e-4", "--cold", "--json", "--peers"]) == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert (report["scores"], report["cold"]) == (path, True)
    found = {(row["decoder"], row["words"]) for row in report["results"]}
    assert found == {(decoder, 3.7) for decoder in latency.DECODERS}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"arcs": PADDED}, "named scores, found arcs"),
        ({"scores": FLAT}, "named lengths"),
        ({"scores": FLAT, "lengths": LENGTHS + 1}, "without ROOT"),
        ({"scores": PADDED, "lengths": LENGTHS + 1}, "without ROOT"),
        ({"scores": FLAT * np.nan, "lengths": LENGTHS}, "sentence 1"),
        ({"scores": PADDED[:0]}, "no sentence"),
        ({"scores": np.array([PADDED, None], object)}, "file of numbers"),
        (None, "file of numbers"),
    ],
)
def test_a_bad_file_of_scores(tmp_path, capsys, arrays, message):
    (path := tmp_path / "scores.npz").write_text("1 2 3")
    if arrays:
        np.savez(path, **arrays)
    assert main(["bench", "--scores", str(path)]) == 2
    error = capsys.readouterr().err
    assert message in error and "scores.npz" in error


@pytest.mark.filterwarnings("ignore")  # The peers call what torch has deprecated.
@pytest.mark.parametrize("name", latency.PEERS)
def test_each_peer_is_given_ensdeps_problem(name):
    peer = latency.load_peer(name)
    if peer is None:
        pytest.skip(f"{name} is not installed")
    matrices = [latency.made_up(n, 1, peaked=False)[n] for n in (7, 4, 6)]
    for matrix in matrices:  # With one clear root, peers that choose among a few must agree too.
        matrix[:, 0] -= 20
        matrix[4, 0] += 20
    for contender in peer[1]:
        for size in [None, 3] if contender.batches else [None]:
            assert sum(map(contender.count_agreeing, latency.batches_of(matrices, size))) == 3
