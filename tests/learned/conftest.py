import pytest
from made_up import corpus_of, parsed, treebank

from ensdep.corpus.alignment import stretches

NAMES = "alder", "birch", "cedar", "elm", "fir"


@pytest.fixture(scope="session")
def sentences():
    return treebank(300)


@pytest.fixture(scope="session")
def gold(sentences):
    return corpus_of(sentences, "gold")


@pytest.fixture(scope="session")
def parses(sentences):
    """Five parsers that err independently, also in their tokens and sentence breaks."""
    return [
        corpus_of(parsed(sentences, seed, 0.08 + 0.02 * seed, glued=0.05, joined=0.05), name)
        for seed, name in enumerate(NAMES)
    ]


@pytest.fixture
def files(parses, tmp_path):
    for parse in parses:
        parse.write(tmp_path / f"{parse.name}.conllu")
    return [str(tmp_path / f"{name}.conllu") for name in NAMES]


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 1500)
    monkeypatch.setattr(stretches, "STRETCH_WORDS", 300)
