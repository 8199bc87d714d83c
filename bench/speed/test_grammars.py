"""The sibling and valence charts against supar's and against plain torch, in batches of 64."""

from functools import partial

import pytest

import ensdep
from ensdep import dmv

torch = pytest.importorskip("torch")

SECTION = "Against parsers' own code"
N_SENTENCES = 64
pytestmark = pytest.mark.parametrize("n_words", [20, 40])


@pytest.fixture(autouse=True)
def seeded_on_one_thread():
    torch.manual_seed(0)
    torch.set_num_threads(1)


@pytest.fixture
def race(race, n_words):
    return partial(race, per=N_SENTENCES, column=f"{n_words} words")


def test_siblings(race, n_words):
    """Scores as large as a trained parser's are the slow case: they are summed in log space."""
    crf = pytest.importorskip("supar.structs").Dependency2oCRF
    arcs, pairs = (10 * torch.randn(N_SENTENCES, *[n_words + 1] * rank) for rank in (2, 3))

    def best():
        return ensdep.eisner(arcs, siblings=pairs)

    def marginals():
        return ensdep.marginals(arcs, siblings=pairs, projective=True)

    def supars_best():
        return crf((arcs.detach(), pairs.detach())).argmax

    def supars_marginals():
        distribution = crf((arcs.detach(), pairs.detach()))
        return torch.autograd.grad(distribution.log_partition.sum(), distribution.scores)

    assert best().equal(supars_best())
    torch.testing.assert_close(marginals(), supars_marginals(), atol=1e-3, rtol=0)
    race("`eisner` with siblings", best, {"supar": supars_best})
    race("marginals with siblings", marginals, {"supar": supars_marginals})


def test_valence(race, n_words):
    from bench.papers.unsupervised_parsers import torch_charts

    weights = (
        torch.randn(N_SENTENCES, n_words).log_softmax(1),
        torch.randn(N_SENTENCES, n_words, n_words, 2).log_softmax(2),
        torch.randn(N_SENTENCES, n_words, 2, 2, 2).log_softmax(4),
        torch.full((N_SENTENCES,), n_words),
    )
    for name in "viterbi", "expected_counts":
        ours, theirs = (partial(getattr(module, name), *weights) for module in (dmv, torch_charts))
        torch.testing.assert_close(ours(), theirs(), atol=1e-3, rtol=0)
        race(f"`dmv.{name}`", ours, {"a torch chart": theirs}, shown=name == "expected_counts")
