"""The matrix decoders against their peers. Each race first checks that both find the same trees.

The peers get their input ready-made, in the form that is fastest for them.
"""

import numpy as np
import pytest

import ensdep
from bench.papers import parsers
from bench.speed import baseline

LENGTHS = [5, 10, 20, 40, 120, 500]
BATCH = {5: 1000, 10: 1000, 20: 256, 40: 256, 120: 16, 500: 2}
LTP, SCALAR, UFAL = "ltp-extension", "scalar C", "ufal.chu_liu_edmonds"
RELEASE = "the release"


def peer(module):
    return pytest.importorskip(module, reason=f'{module} is missing; pip install ".[bench]"')


def random_batch(n_words, n_sentences=None):
    shape = (n_sentences or BATCH[n_words], n_words + 1, n_words + 1)
    return np.random.default_rng(n_words).standard_normal(shape, np.float32)


@pytest.fixture(scope="module")
def biaffine(data):
    try:
        return parsers.open_pool().biaffine_scores(train=False)
    except parsers.SetupError as error:
        pytest.skip(str(error))


def ltp_eisner(scores, lengths):
    """It reads one flat list."""
    decode = peer("ltp_extension.algorithms").eisner
    sides = [int(n) + 1 for n in lengths]
    flat = scores[:, : max(sides), : max(sides)].ravel().tolist()
    expected = ensdep.eisner(scores, lengths)
    found = decode(flat, sides, True)
    assert found == [heads[1:side].tolist() for heads, side in zip(expected, sides, strict=True)]
    return lambda: decode(flat, sides, True)


def ufal_mst(scores, lengths):
    """It takes one float64 matrix per call, and lets several words attach to ROOT."""
    decode = peer("ufal.chu_liu_edmonds").chu_liu_edmonds
    matrices = [s[: n + 1, : n + 1].astype(float) for s, n in zip(scores, lengths, strict=True)]
    for matrix in matrices:
        assert decode(matrix)[0][1:] == ensdep.mst(matrix, single_root=False)[1:].tolist()
    return lambda: [decode(matrix) for matrix in matrices]


@pytest.mark.parametrize("n", LENGTHS)
def test_eisner(race, n):
    scores = random_batch(n)
    np.testing.assert_array_equal(baseline.eisner(scores), ensdep.eisner(scores)[:, 1:])
    race(
        f"`eisner`, n={n}",
        lambda: ensdep.eisner(scores),
        {LTP: ltp_eisner(scores, [n] * len(scores)), SCALAR: lambda: baseline.eisner(scores)},
        targets={20: {LTP: 20}, 40: {LTP: 35, SCALAR: 5}}.get(n),
        per=len(scores),
    )


@pytest.mark.parametrize("n", [20, 40, 120, 500])
def test_share_of_the_limit(race, n):
    scores = random_batch(n)
    limit = baseline.peak([n] * len(scores), "float", products=2)
    race(f"`eisner`, n={n}", lambda: ensdep.eisner(scores), {"the limit": limit}, per=len(scores))


@pytest.mark.parametrize("n", LENGTHS)
def test_mst(race, n):
    scores = random_batch(n)
    race(
        f"`mst`, n={n}",
        lambda: ensdep.mst(scores),
        {UFAL: ufal_mst(scores, [n] * len(scores))},
        targets={UFAL: 15} if n in (20, 40) else None,
        per=len(scores),
    )


@pytest.mark.parametrize(
    ("decode", "name", "rival"), [(ensdep.eisner, LTP, ltp_eisner), (ensdep.mst, UFAL, ufal_mst)]
)
def test_a_real_parsers_scores(race, biaffine, decode, name, rival):
    scores, lengths = biaffine
    race(
        f"`{decode.__name__}`, biaffine parser's scores",
        lambda: decode(scores, lengths),
        {name: rival(scores, lengths)},
        per=len(scores),
    )


@pytest.mark.parametrize(
    ("decode", "dtype"),
    [(ensdep.eisner, "float32"), (ensdep.eisner, "float64"), (ensdep.mst, "float32")],
)
def test_one_call_per_sentence(race, decode, dtype):
    scores = random_batch(20).astype(dtype)
    sentences = list(scores)

    def one_by_one():
        for sentence in sentences:
            decode(sentence)

    race(
        f"`{decode.__name__}`, n=20, {dtype}, one call per sentence",
        one_by_one,
        {"one batch": lambda: decode(scores)},
        targets={"one batch": 1 / 1.5} if decode is ensdep.eisner else None,
        per=len(scores),
    )


@pytest.mark.parametrize("decode", [ensdep.eisner, ensdep.mst])
def test_two_threads(race, decode):
    scores = random_batch(40, 4096)
    race(
        f"`{decode.__name__}`, n=40, two threads",
        lambda: decode(scores, threads=2),
        {"one thread": lambda: decode(scores)},
        targets={"one thread": 1.8},
        per=len(scores),
        pinned=False,
    )


def race_the_release(race, release, title, expression, target=1, **values):
    """Both versions evaluate `expression` on `scores`, and must agree."""
    ours = eval(f"lambda: {expression}", {"ensdep": ensdep, **values})
    theirs = release(expression, **values)
    np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-6)
    race(title, ours, {RELEASE: theirs}, targets={RELEASE: target}, per=len(values["scores"]))


BATCHED = "ensdep.eisner(scores)"
ONE_BY_ONE = "[ensdep.eisner(matrix) for matrix in scores]"


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize("kind", ["float32", "float64", "tied"])
def test_eisner_against_the_release(race, release, kind, n):
    scores = np.round(random_batch(n)) if kind == "tied" else random_batch(n).astype(kind)
    target = {20: 1.5, 40: 2, 120: 2.5}.get(n, 1) if kind == "float32" else 1
    race_the_release(race, release, f"`eisner`, n={n}, {kind}", BATCHED, target, scores=scores)


@pytest.mark.parametrize("n", LENGTHS[:-1])
def test_one_call_against_the_release(race, release, n):
    title, scores = f"`eisner`, n={n}, one call per sentence", list(random_batch(n))
    race_the_release(race, release, title, ONE_BY_ONE, 1.3 if n == 40 else 1, scores=scores)


@pytest.mark.parametrize("n", LENGTHS)
def test_mst_against_the_release(race, release, n):
    race_the_release(race, release, f"`mst`, n={n}", "ensdep.mst(scores)", scores=random_batch(n))


@pytest.mark.parametrize("n", [5, 10, 20, 40, 120])
@pytest.mark.parametrize("batched", [True, False])
@pytest.mark.parametrize("projective", [True, False])
def test_marginals_against_the_release(race, release, projective, batched, n):
    call = f"ensdep.marginals(scores, projective={projective})"
    race_the_release(
        race,
        release,
        f"`marginals`, {projective=}, n={n}, {'batch' if batched else 'one call per sentence'}",
        call if batched else f"[{call} for scores in scores]",
        (2.5 if projective else 2) if batched and n == 40 else 1,
        scores=random_batch(n, min(BATCH[n], 64)),
    )


@pytest.mark.parametrize(
    "call",
    [
        "eisner(scores, lengths)",
        "marginals(scores, lengths, projective=True)",
        "marginals(scores, lengths, projective=False)",
    ],
)
def test_real_scores_against_the_release(race, release, biaffine, call):
    scores, lengths = biaffine
    title = f"`{call}`, biaffine parser's scores"
    race_the_release(race, release, title, f"ensdep.{call}", scores=scores, lengths=lengths)
