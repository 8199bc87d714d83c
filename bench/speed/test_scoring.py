"""Every CoNLL 2018 metric on the panel's 198 submissions, against the official scorer."""

import lzma
import time

import pytest
from udtools import udeval

import ensdep

METRICS = (
    *("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    *("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
)
TARGET = 30


def ours(gold_path, paths):
    gold = ensdep.read(gold_path)
    for path in paths:
        scores = ensdep.evaluate(ensdep.read(path), gold)
        for metric in METRICS:
            counts = scores.counts(metric.lower())
            yield path, metric, counts.correct.sum(), counts.gold.sum(), counts.system.sum()


def official(gold_path, paths):
    gold = udeval.load_conllu_file(str(gold_path))
    for path in paths:
        scores = udeval.evaluate(gold, udeval.load_conllu_file(str(path)))
        for metric in METRICS:
            score = scores[metric]
            yield path, metric, score.correct, score.gold_total, score.system_total


@pytest.mark.filterwarnings("ignore::ensdep.InputWarning")
def test_all_metrics_on_the_panel(data, tmp_path, one_core, capsys):
    """The two take turns on each treebank's plain files, and each reads its gold once."""
    seconds, n_files = {ours: 0.0, official: 0.0}, 0
    for folder in sorted(path.parent for path in data.glob("conll18-panel/*/gold.conllu.xz")):
        paths = []
        for packed in sorted(folder.glob("*.xz"), key=lambda path: path.stem != "gold.conllu"):
            paths.append(tmp_path / packed.stem)
            paths[-1].write_bytes(lzma.decompress(packed.read_bytes()))
        counts = []
        for scorer in seconds:
            start = time.process_time()
            counts.append(list(scorer(paths[0], paths[1:])))
            seconds[scorer] += time.process_time() - start
        assert counts[0] == counts[1], folder.name
        n_files += len(paths) - 1
    assert n_files == 198
    ratio = seconds[official] / seconds[ours]
    own, theirs = (1000 * each / n_files for each in seconds.values())
    with capsys.disabled():
        print(f"\nper file: ensdep {own:.1f} ms, udtools {theirs:.0f} ms")
        print(f"ratio {ratio:.1f}×, target {TARGET}×")
