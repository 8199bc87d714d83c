"""ensdep against supar's and stanza's decoders, each side given the host's own input type."""

import numpy as np
import pytest

import ensdep
from ensdep import compat

BATCH = 64
HOW = "is not installed: run `pip install -r tests/hosts/requirements.txt`"

pytestmark = pytest.mark.parametrize("n", [20, 40])


def head_log_probabilities(n):
    """Seeded random scores with a -inf diagonal. Their best heads seldom form a tree."""
    scores = np.random.default_rng(n).standard_normal((BATCH, n + 1, n + 1), dtype=np.float32)
    scores[:, range(n + 1), range(n + 1)] = -np.inf
    return scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)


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
    race(f"Eisner, batch, n={n}", ours, {"supar": theirs}, targets={"supar": 100}, per=BATCH)


@pytest.mark.parametrize(
    ("title", "structure", "target"),
    [("Projective marginals", "DependencyCRF", 20), ("Matrix-tree marginals", "MatrixTree", 4)],
)
def test_marginals_against_supar(race, structs, tensors, n, title, structure, target):
    def ours():
        return ensdep.marginals(*tensors, projective=structure == "DependencyCRF")

    def theirs():
        return getattr(structs, structure)(*tensors).marginals

    assert (ours() - theirs()).abs().max() < 1e-4
    race(f"{title}, batch, n={n}", ours, {"supar": theirs}, targets={"supar": target}, per=BATCH)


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
    title = f"MST, one call at a time, n={n}"
    race(title, ours, {"stanza": theirs}, targets={"stanza": 200}, per=BATCH)
