"""Reading and scoring English-EWT's test set."""

import pytest

import ensdep

SECTION = "Reading and scoring"
METRICS = (
    *("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    *("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
)


def test_reading(race, data):
    conllu, path = pytest.importorskip("conllu"), data / "conll18/en_ewt/gold.conllu"

    def theirs():
        return conllu.parse(path.read_text("utf-8"))

    heads = [word["head"] for words in theirs() for word in words if isinstance(word["id"], int)]
    assert heads == ensdep.read(path).heads.tolist()
    race("`read`", lambda: ensdep.read(path), {"conllu": theirs}, per=len(ensdep.read(path)))


def test_scoring(race, data):
    """The files are segmented differently. udtools also computes ELAS and EULAS."""
    udeval = pytest.importorskip("udtools.udeval")
    gold, system = (str(data / f"conll18/en_ewt/{name}.conllu") for name in ("gold", "HIT-SCIR-18"))

    def ours():
        scores = ensdep.evaluate(ensdep.read(system), ensdep.read(gold))
        return [scores.counts(metric.lower()).correct.sum() for metric in METRICS]

    def theirs():
        scores = udeval.evaluate(*map(udeval.load_conllu_file, (gold, system)))
        return [scores[metric].correct for metric in METRICS]

    assert ours() == theirs()
    race("`read` and `evaluate`", ours, {"udtools": theirs}, per=len(ensdep.read(gold)))
