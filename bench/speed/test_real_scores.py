"""The decoders on a trained parser's scores, against the fastest peers."""

import ensdep
from bench.speed import peers
from ensdep.cli.latency import batches_of

SECTION = "Real scores"


def test_mst(race, real):
    batches = batches_of(real, 32)
    rivals = {"plain C": peers.plain_c(ensdep.mst, batches)}
    for name in "spacy-experimental", "ufal.chu_liu_edmonds":
        rivals[name] = peers.package(name, real, None)
    ours, floor = peers.over(ensdep.mst, batches), {"the floor": peers.floor(batches)}
    race("`mst`, batches", ours, rivals | floor, per=len(real))
    ours, name = peers.over(ensdep.mst, batches_of(real, None)), "spacy-experimental"
    race("`mst`, singly", ours, {name: rivals[name]}, per=len(real))


def test_eisner(race, real):
    batches, name = batches_of(real, 32), "ltp-extension"
    rivals = {
        "plain C": peers.plain_c(ensdep.eisner, batches),
        name: peers.package(name, real, 32),
        "the floor": peers.floor(batches),
    }
    race("`eisner`, batches", peers.over(ensdep.eisner, batches), rivals, per=len(real))
    ours = peers.over(ensdep.eisner, batches_of(real, None))
    race("`eisner`, singly", ours, {name: peers.package(name, real, None)}, per=len(real))
