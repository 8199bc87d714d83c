"""stanza, hopsparser and ufal.chu_liu_edmonds, which decode one NumPy matrix a call."""

import sys
import warnings

import numpy as np
import pytest

from ensdep import NoTreeError, compat


@pytest.mark.parametrize("module", ["stanza.models.common.chuliu_edmonds", "hopsparser.mst"])
def test_one_root_matches_the_host(host, module, matrices, at_least_as_good):
    original = host(module).chuliu_edmonds_one_root
    same = 0
    for matrix in matrices:
        view = np.pad(matrix, (0, 3), constant_values=np.nan)[:-3, :-3]
        ours, theirs = compat.chuliu_edmonds_one_root(view), original(matrix.copy())
        assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
        assert ours[0] == theirs[0] == 0
        assert np.array_equal(view, matrix)
        same += at_least_as_good(matrix, ours, theirs)
    assert same > 0.8 * len(matrices)


def test_stanza_decodes_through_the_switch(host, matrices):
    model = host("stanza.models.depparse.model")
    original = host("stanza.models.common.chuliu_edmonds").chuliu_edmonds_one_root

    class Vocab:
        unmap = staticmethod(list)

    labels = [np.arange(m.size).reshape(m.shape) for m in matrices]

    def decode(scores):
        lengths = [len(m) for m in scores]
        return model.GraphParser.decode_graph_predictions(
            Vocab, len(scores), [scores, labels], lengths
        )

    if not hasattr(getattr(model, "GraphParser", None), "decode_graph_predictions"):
        pytest.skip("this stanza decodes inside its trainer")
    before = decode(matrices)
    with compat.enable("stanza"):
        assert decode(matrices) == before
        with pytest.raises(NoTreeError):  # Only ensdep's decoder raises this.
            decode([np.full((3, 3), -np.inf)])
    assert model.chuliu_edmonds_one_root is original


def test_stanza_is_switched_in_every_module(host):
    host("stanza.models.depparse.trainer")
    name = "chuliu_edmonds_one_root"
    holders = [m for n, m in sys.modules.items() if n.startswith("stanza.") and name in vars(m)]
    assert len(holders) >= 2
    with compat.enable("stanza"):
        assert {getattr(m, name) for m in holders} == {compat.chuliu_edmonds_one_root}
    assert {getattr(m, name).__module__ for m in holders} == {"stanza.models.common.chuliu_edmonds"}


def test_hopsparser_decodes_through_the_switch(host, matrices):
    module, torch = host("hopsparser.parser"), host("torch")
    if not hasattr(module.BiAffineParser, "_scores_to_tree"):
        pytest.skip("this hopsparser decodes inside its prediction loop")
    graphs, bidict = host("hopsparser.deptree"), host("bidict").bidict
    matrix = matrices[11]
    size = len(matrix)
    tree = graphs.DepGraph.from_conllu([f"{i}\tw" + "\t_" * 8 for i in range(1, size)])

    class Parser:
        tagset = labels = bidict(a=0, b=1)
        annotation_lexicons = bidict()

    def decode(scores):
        relations = torch.arange(2.0 * size * size).reshape(size, size, 2).sin()
        output = module.BiaffineParserOutput(torch.ones(size, 2), scores, relations, {})
        return module.BiAffineParser._scores_to_tree(Parser, False, output, tree).to_conllu()

    before = decode(torch.tensor(matrix))
    with compat.enable("hopsparser"):
        assert decode(torch.tensor(matrix)) == before
        with pytest.raises(NoTreeError):
            decode(torch.full((size, size), -torch.inf))
    assert module.chuliu_edmonds.__module__ == "hopsparser.mst"


@pytest.mark.parametrize("as_udpipe", [False, True])
def test_ufal_matches_the_host(host, matrices, at_least_as_good, as_udpipe):
    module = host("ufal.chu_liu_edmonds")
    for matrix in matrices:
        matrix = matrix.astype(np.float64)
        if as_udpipe:  # UDPipe 2 forces one root by removing the other root arcs.
            root = 1 + matrix[1:, 0].argmax()
            matrix[:, 0] = np.nan
            matrix[root, 0] = 0
        theirs = module.chu_liu_edmonds(matrix)
        with compat.enable("ufal.chu_liu_edmonds"):
            assert module.chu_liu_edmonds is compat.ufal.chu_liu_edmonds
            ours = module.chu_liu_edmonds(score_matrix=matrix)
        assert at_least_as_good(matrix, ours[0], theirs[0], single_root=as_udpipe)
        assert ours[1] == pytest.approx(theirs[1])
        assert [type(x) for x in (ours, *ours, *ours[0])] == [
            type(x) for x in (theirs, *theirs, *theirs[0])
        ]
    assert compat.ufal.chu_liu_edmonds(np.ones((1, 1))) == module.chu_liu_edmonds(np.ones((1, 1)))


@pytest.mark.parametrize("name", compat.HOSTS)
def test_the_pinned_versions_count_as_tested(host, name):
    host(name)
    with warnings.catch_warnings():
        warnings.simplefilter("error", compat.HostWarning)
        compat.enable(name)
    assert compat.enabled() == (name,)
