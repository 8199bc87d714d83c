"""Reading and scoring CoNLL-U, against the `conllu` package and the official scorer."""

import conllu
from udtools import udeval

import ensdep


def test_reading(race, data):
    path = data / "conll18/en_ewt/gold.conllu"
    race(
        "read CoNLL-U, English EWT test",
        lambda: ensdep.read(path),
        {"conllu": lambda: conllu.parse(path.read_text("utf-8"))},
        targets={"conllu": 50},
        per=len(ensdep.read(path)),
    )


def test_scoring(race, data):
    """The files are segmented differently. udtools also scores tags, which cannot be left out."""
    paths = [data / f"conll18/en_ewt/{name}.conllu" for name in ("gold", "HIT-SCIR-18")]

    def ours(gold, system):
        scores = ensdep.evaluate(system, gold)
        return scores.uas, scores.las, scores.clas

    def theirs(gold, system):
        scores = udeval.evaluate(gold, system)
        return scores["UAS"].f1, scores["LAS"].f1, scores["CLAS"].f1

    def load(path):
        with open(path, encoding="utf-8") as file:
            return udeval.load_conllu(file, str(path), {})

    corpora, loaded = [ensdep.read(path) for path in paths], [load(path) for path in paths]
    assert ours(*corpora) == theirs(*loaded)
    options = {"targets": {"udtools": 30}, "per": len(corpora[0])}
    race(
        "read and score, English EWT test",
        lambda: ours(*map(ensdep.read, paths)),
        {"udtools": lambda: theirs(*map(load, paths))},
        **options,
    )
    race(
        "score files already read",
        lambda: ours(*corpora),
        {"udtools": lambda: theirs(*loaded)},
        **options,
    )
