"""Tests against the real host packages. docs/hosts.md says how to install them."""

import importlib
import importlib.util
import warnings

import numpy as np
import pytest

from ensdep import InputWarning, compat


@pytest.fixture(scope="session")
def host():
    """Import a host's module, or skip. A host that is installed but broken is a failure."""

    def load(module):
        package = module.partition(".")[0] if not module.startswith("ufal") else module
        try:
            found = importlib.util.find_spec(package)
        except ModuleNotFoundError:
            found = None
        if found is None:
            pytest.skip(f"{package} is not installed: see tests/hosts/requirements.txt")
        return importlib.import_module(module)

    return load


@pytest.fixture(autouse=True)
def only_our_warnings_fail():
    """The hosts give many of their own, some while they are imported."""
    warnings.simplefilter("ignore")
    warnings.filterwarnings("error", module=r"ensdep\b")
    for category in InputWarning, compat.HostWarning:
        warnings.simplefilter("error", category)


@pytest.fixture(autouse=True)
def switch_off():
    yield
    compat.disable()


@pytest.fixture
def matrices():
    """Asymmetric log-probabilities of heads, as a parser gives them, for 1 to 30 words."""
    rng = np.random.default_rng(0)
    result = []
    for n in [*range(1, 31)] * 3:
        scores = rng.normal(scale=3, size=(n + 1, n + 1))
        scores[:, 0] += rng.choice([0, 4])  # In half of them, several words want to be the root.
        np.fill_diagonal(scores, -np.inf)
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        result.append(scores.astype(np.float32))
    return result


@pytest.fixture
def batch(host, matrices):
    """The matrices padded as supar pads them, and their mask."""
    torch = host("torch")
    scores = torch.full((len(matrices), 31, 31), -1e32)
    mask = torch.zeros(len(matrices), 31, dtype=torch.bool)
    for i, matrix in enumerate(matrices):
        size = len(matrix)
        scores[i, :size, :size] = torch.from_numpy(matrix).clamp(min=-1e32)
        mask[i, 1:size] = True
    return scores, mask


@pytest.fixture
def at_least_as_good():
    """Assert that `ours` is a tree that scores no less than `theirs`; say if they are equal."""

    def check(scores, ours, theirs, *, single_root=True):
        words = np.arange(1, len(scores))
        ours, theirs = np.asarray(ours)[: len(scores)], np.asarray(theirs)[: len(scores)]
        for word in words:
            for _ in words:
                word = ours[word] if word else 0
            assert word == 0
        assert not single_root or (ours[1:] == 0).sum() == 1
        total = [scores[words, heads[1:]].sum(dtype=np.float64) for heads in (ours, theirs)]
        assert total[0] >= total[1] - 1e-5
        return (ours == theirs).all()

    return check
