"""ensdep against supar's and stanza's algorithms, each side given the host's own input type."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import ensdep
from bench.speed.host_stanza import stanza_decoders, stanza_predictions, stanza_totals, stanza_vocab
from ensdep import compat

SECTION = "Against parsers' own code"
BATCH = 64
HOW = "is not installed: run `pip install -r tests/hosts/requirements.txt`"

pytestmark = pytest.mark.parametrize("n", [20, 40])


def head_log_probabilities(n):
    """Seeded random scores with a -inf diagonal. Their best heads seldom form a tree."""
    scores = np.random.default_rng(n).standard_normal((BATCH, n + 1, n + 1), dtype=np.float32)
    scores[:, range(n + 1), range(n + 1)] = -np.inf
    return scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)


@pytest.fixture
def race(race, n):
    return partial(race, per=BATCH, column=f"{n} words")


@pytest.fixture
def structs():
    return pytest.importorskip("supar.structs", reason=f"supar {HOW}")


@pytest.fixture
def tensors(structs, n):
    import torch

    torch.set_num_threads(1)
    # supar's models mask with -1e32.
    return torch.from_numpy(head_log_probabilities(n)).clamp(min=-1e32), torch.full((BATCH,), n)


def test_eisner_against_supar(race, structs, tensors, n):
    def ours():
        return ensdep.eisner(*tensors)

    def theirs():
        return structs.DependencyCRF(*tensors).argmax

    assert ours().equal(theirs())
    race("`eisner`", ours, {"supar": theirs})


@pytest.mark.parametrize(
    ("title", "structure"),
    [("projective marginals", "DependencyCRF"), ("matrix-tree marginals", "MatrixTree")],
)
def test_marginals_against_supar(race, structs, tensors, n, title, structure):
    def ours():
        return ensdep.marginals(*tensors, projective=structure == "DependencyCRF")

    def theirs():
        return getattr(structs, structure)(*tensors).marginals

    assert (ours() - theirs()).abs().max() < 1e-4
    race(title, ours, {"supar": theirs})


def gradient_of(function, scores):
    scores = scores.detach().requires_grad_()
    function(scores).backward()
    return scores.grad


@pytest.mark.parametrize("structure", ["DependencyCRF", "MatrixTree"])
def test_entropy_against_supar(race, structs, tensors, n, structure):
    (scores, lengths), projective = tensors, structure == "DependencyCRF"
    entropy, distribution = ensdep.autograd.entropy, getattr(structs, structure)

    def ours():
        return gradient_of(lambda s: entropy(s, lengths, projective=projective).sum(), scores)

    def theirs():
        return gradient_of(lambda s: distribution(s, lengths).entropy.sum(), scores)

    assert (ours() - theirs())[scores > -1e32].abs().max() < 1e-3
    title = f"{'projective' if projective else 'matrix-tree'} entropy, with gradient"
    race(title, ours, {"supar": theirs})


def test_sampling_against_supar(race, structs, tensors, n, monkeypatch):
    """supar samples projective trees alone, and in 1.1.4 its sampler raises on a misread tuple."""
    step = structs.fn.SampledLogsumexp
    backward = step.backward

    def corrected(ctx, outer):
        (saved,) = ctx.saved_tensors
        return backward(
            SimpleNamespace(saved_tensors=saved, dim=ctx.dim, needs_input_grad=[1]), outer
        )

    def theirs():
        return structs.DependencyCRF(*tensors).sample()

    def ours():
        return ensdep.sample(tensors[0], 1, tensors[1], projective=True, seed=0)

    monkeypatch.setattr(step, "backward", staticmethod(corrected))
    for trees in theirs().argmax(-1), ours()[:, 0]:
        assert all(compat.supar.istree(tree[1:], True) for tree in trees.tolist())
    race("projective sample", ours, {"supar": theirs}, shown=False)


def test_constrained_decoding_against_stanza(race, n):
    pytest.importorskip("stanza.models.depparse.head_constraints", reason=f"stanza {HOW}")
    names = ["nsubj", "csubj", "nsubj:pass", "obj", *(f"other{index}" for index in range(36))]
    labels = np.random.default_rng(n).standard_normal((BATCH, n + 1, n + 1, 40), dtype=np.float32)
    preds = stanza_predictions(head_log_probabilities(n), labels)
    arguments = (stanza_vocab(names), BATCH, preds, [n + 1] * BATCH, True)
    peers = {name: partial(decode, *arguments) for name, decode in stanza_decoders().items()}
    ours = peers.pop("ensdep")
    assert (
        stanza_totals(arguments, ours()) >= stanza_totals(arguments, peers["stanza"]()) - 1e-4
    ).all()
    race("one subject and object per head", ours, {"stanza": peers["stanza"]})


def test_mst_against_stanza(race, n):
    stanza = pytest.importorskip("stanza.models.common.chuliu_edmonds", reason=f"stanza {HOW}")
    # stanza decodes slices of a padded batch.
    padded = np.pad(head_log_probabilities(n), ((0, 0), (0, 5), (0, 5)))
    matrices = list(padded[:, : n + 1, : n + 1])

    def ours():
        return [compat.chuliu_edmonds_one_root(matrix) for matrix in matrices]

    def theirs():
        return [stanza.chuliu_edmonds_one_root(matrix) for matrix in matrices]

    assert np.array_equal(ours(), theirs())
    race("`mst`, singly", ours, {"stanza": theirs})
