"""The hosts that decode NumPy arrays or lists."""

import importlib.util
import runpy
import sys
import types
import warnings
from pathlib import Path

import numpy as np
import pytest

from ensdep import NoTreeError, compat
from ensdep._decoders.labelled import unique_groups


@pytest.mark.parametrize(
    "module",
    ["stanza.models.common.chuliu_edmonds", "hopsparser.mst", "trankit.utils.chuliu_edmonds"],
)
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


def test_stanzas_constraints_are_kept_with_trees_at_least_as_good(host, matrices):
    model = host("stanza.models.depparse.model")
    if not hasattr(model, "resolve_head_constraint_violations"):
        pytest.skip("this stanza has no head constraints")
    rules, rng = host("stanza.models.depparse.head_constraints"), np.random.default_rng(0)
    names = ["root", "amod", "obl", "iobj", "obj:x", "case", "det", *rules.DEPREL_TO_GROUP]
    units = [*host("stanza.models.common.vocab").VOCAB_PREFIX, *names]
    vocab = types.SimpleNamespace(unmap=lambda ids: [units[i] for i in ids])
    groups = sorted(sorted(names[label] for label in group) for group in unique_groups(names))
    assert groups == sorted(map(sorted, rules.SINGLETON_DEPREL_GROUPS.values()))

    sizes = [len(matrix) for matrix in matrices]
    arcs = np.stack([np.pad(m, (0, 31 - len(m)), constant_values=-np.inf) for m in matrices])
    labels = rng.normal(size=(*arcs.shape, len(names))).astype(np.float32)
    preds = [arcs, labels.argmax(-1) + len(units) - len(names), labels]

    def decode(constrained):
        return model.GraphParser.decode_graph_predictions(
            vocab, len(arcs), preds, sizes, constrained
        )

    def total(index, parse):
        words = [(word, head, names.index(name)) for word, (head, name) in enumerate(parse, 1)]
        return sum(float(arcs[index][word[:2]]) + float(labels[index][word]) for word in words)

    def violations(parse):
        heads, relations = zip(*parse, strict=True)
        return rules.find_head_constraint_violations([0, *heads], relations)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # stanza gives up after five repairs.
        plain, theirs = decode(False), decode(True)
    with compat.enable("stanza"):
        assert decode(False) == plain
        ours = decode(True)
        for index, size in enumerate(sizes):
            own = (part[index, :size, :size] for part in (arcs, labels))
            tree = np.array([0] + [head for head, _ in plain[index]])
            heads, ids = rules.resolve_head_constraint_violations(*own, tree, vocab)
            assert ours[index] == [[h, names[i]] for h, i in zip(heads[1:], ids, strict=True)]
    assert 10 < sum(map(bool, map(violations, plain))) < len(plain) - 10
    for index, parse in enumerate(ours):
        assert not violations(parse)
        assert violations(plain[index]) or parse == theirs[index]
        assert (
            violations(theirs[index]) or total(index, parse) >= total(index, theirs[index]) - 1e-9
        )


def test_trankit_is_switched_where_it_predicts_and_trains(host):
    modules = [host(f"trankit.{name}") for name in ("pipeline", "tpipeline")]
    with compat.enable("trankit"):
        assert {m.chuliu_edmonds_one_root for m in modules} == {compat.chuliu_edmonds_one_root}
    assert {m.chuliu_edmonds_one_root.__module__ for m in modules} == {
        "trankit.utils.chuliu_edmonds"
    }


@pytest.fixture(params=["allennlp", "hanlp"])
def decode_mst(request, host, monkeypatch):
    if request.param == "hanlp":
        return host("hanlp.components.parsers.chu_liu_edmonds").decode_mst
    # AllenNLP needs a torch and a spaCy too old to install here, so its one file is run alone.
    package = importlib.util.find_spec("allennlp")
    if package is None:
        pytest.skip("allennlp is not installed: see tests/hosts/requirements-no-deps.txt")
    checks = types.SimpleNamespace(ConfigurationError=ValueError)
    monkeypatch.setitem(sys.modules, "allennlp.common.checks", checks)
    path = Path(package.origin).parent / "nn" / "chu_liu_edmonds.py"
    return runpy.run_path(str(path))["decode_mst"]


@pytest.mark.parametrize("has_labels", [False, True])
def test_decode_mst_matches_the_host(decode_mst, matrices, has_labels):
    rng = np.random.default_rng(0)
    for matrix in matrices[:30]:
        energy = np.pad(np.exp(matrix.T.astype(float)), (0, 2), constant_values=9)
        if has_labels:
            energy = energy * rng.random((3, *energy.shape))
        ours = compat.decode_mst(energy, len(matrix), has_labels)
        theirs = decode_mst(energy.copy(), len(matrix), has_labels)
        for own, expected in zip(ours, theirs, strict=True):
            assert np.array_equal(own, expected)
            assert np.asarray(own).dtype == np.asarray(expected).dtype


def test_ltp_decodes_through_the_switch(host, batch):
    module, torch = host("ltp.nerual"), host("torch")
    scores, mask = batch
    relations = torch.rand(*scores.shape, 3, generator=torch.manual_seed(0))
    parser = types.SimpleNamespace(dep_vocab="abc", sdp_vocab="xyz")

    def decode(arcs):
        results = [module.GraphResult(arcs.clone(), relations, mask[:, 1:]) for _ in range(2)]
        steps = (module.LTP._dep_post, module.LTP._sdp_post)
        return [step(parser, result, {}, {}) for step, result in zip(steps, results, strict=True)]

    before = decode(scores)
    with compat.enable("ltp"):
        assert decode(scores) == before
        with pytest.raises(NoTreeError):
            decode(scores - torch.inf)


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
