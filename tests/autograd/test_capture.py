"""Exported, compiled, traced and mapped calls give the eager results and gradients, or raise."""

import io
import subprocess
import sys

import numpy as np
import pytest

import ensdep

torch = pytest.importorskip("torch", reason="torch is not installed")

from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402

from ensdep import autograd  # noqa: E402

# torch calls its own deprecated functions while it records.
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")


def cube(scores):
    return scores[..., None] * scores[..., None, :].cos()


def labels(scores):
    return torch.stack([scores.sin(), scores.cos() + 1, -scores], -1)


def valence(scores):
    words = scores[..., 1:, 1:]
    attach = torch.stack([words, words.cos()], -1)
    decision = scores[..., 1:, 0, None, None, None] * torch.arange(8).view(2, 2, 2)
    return scores[..., 0, 1:], attach, decision.sin()


def decoders(scores, heads, lengths):
    mask = torch.arange(scores.shape[-1]) <= lengths[..., None]
    fixed = torch.where(heads == 1, heads, -1)
    return (
        ensdep.mst(scores),
        ensdep.mst(scores.bfloat16(), mask, single_root=False, fixed=fixed),
        ensdep.eisner(scores.mT, lengths=lengths),
        ensdep.eisner(scores, lengths, siblings=cube(scores), allow_no_tree=True),
        *ensdep.decode_labelled(
            labels(scores), lengths, projective=False, unique=[[1], [1, 2]], arc_scores=scores
        ),
        ensdep.marginals(scores.float(), mask, projective=False),
        *ensdep.marginals(scores, lengths, projective=True, siblings=cube(scores)),
        ensdep.log_partition(scores.half(), lengths, projective=True, fixed=fixed),
        *ensdep.partition_and_marginals(scores, projective=True),
    )


def sums(scores, heads, lengths):
    options = {"projective": True, "reduction": "word_mean", "skip_non_projective": True}
    return (
        autograd.tree_crf_loss(scores, heads, lengths, projective=False) + scores.square().mean(),
        autograd.tree_crf_loss(scores, heads, lengths, siblings=cube(scores), **options),
        autograd.log_partition(scores, lengths, projective=True),
        autograd.marginals(scores, lengths, projective=False),
        autograd.entropy(scores, lengths, projective=False),
        autograd.kl_divergence(scores, scores.cos(), lengths, projective=True),
        autograd.sibling_log_partition(scores, cube(scores), lengths),
        autograd.dmv_log_partition(*valence(scores), lengths),
    )


def inputs(count, side, seed=0):
    scores = torch.randn(count, side, side, generator=torch.manual_seed(seed), dtype=torch.float64)
    chain = torch.arange(-1, side - 1).repeat(count, 1)
    return scores, chain, side - 1 - torch.arange(count) % 3


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, scores, heads, lengths):
        return self.function(scores, heads, lengths)


def exported(function, *, strict=False, decompose=False):
    batch, side = torch.export.Dim("batch"), torch.export.Dim("side", min=3, max=512)
    shapes = {0: batch, 1: side, 2: side}, {0: batch, 1: side}, {0: batch}
    with torch.no_grad():
        program = torch.export.export(
            Module(function), inputs(2, 5), dynamic_shapes=shapes, strict=strict
        )
    file = io.BytesIO()
    torch.export.save(program.run_decompositions() if decompose else program, file)
    return torch.export.load(io.BytesIO(file.getvalue())).module()


def compiled(function):
    torch.compiler.reset()
    call = torch.compile(function, fullgraph=True, dynamic=True, backend="aot_eager")
    call(*inputs(2, 5))
    return call


def assert_same(captured, function, arguments):
    scores = arguments[0].requires_grad_()
    results = [call(*arguments) for call in (captured, function)]
    torch.testing.assert_close(*results)
    for pair in zip(*results, strict=True):
        assert pair[0].requires_grad == pair[1].requires_grad == (function is sums)
    if function is sums:
        totals = [sum(part.square().sum() for part in result) for result in results]
        torch.testing.assert_close(*(torch.autograd.grad(total, scores) for total in totals))


each_function = pytest.mark.parametrize("function", [decoders, sums])


@each_function
@pytest.mark.parametrize(
    "capture",
    [
        pytest.param(exported, id="export"),
        pytest.param(lambda f: exported(f, strict=True, decompose=True), id="strict export"),
        pytest.param(compiled, id="compile"),
        pytest.param(lambda f: make_fx(f, tracing_mode="symbolic")(*inputs(2, 5)), id="make_fx"),
    ],
)
def test_one_graph_serves_other_scores_and_sizes(function, capture):
    assert_same(capture(function), function, inputs(4, 8, seed=1))


@each_function
@pytest.mark.parametrize("pre_dispatch", [False, True])
def test_a_graph_made_from_real_tensors_holds_no_result(function, pre_dispatch):
    graph = make_fx(function, pre_dispatch=pre_dispatch)(*inputs(3, 6))
    assert_same(graph, function, inputs(3, 6, seed=1))


@each_function
@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this torch has no torch.jit.trace")
@pytest.mark.filterwarnings("ignore:Converting a tensor")
def test_a_trace_follows_its_input(function):
    assert_same(torch.jit.trace(function, inputs(3, 6)), function, inputs(3, 6, seed=1))


@each_function
@pytest.mark.parametrize("of_batches", [False, True])
def test_vmap_equals_a_loop(function, of_batches):
    arguments = [each.unflatten(0, (3, 2)) if of_batches else each for each in inputs(6, 5)]
    scores = arguments[0].requires_grad_()
    looped = tuple(map(torch.stack, zip(*map(function, *arguments), strict=True)))
    mapped = torch.vmap(function, (1, 0, 0))(scores.movedim(0, 1), *arguments[1:])
    torch.testing.assert_close(mapped, looped)
    if function is sums:
        totals = [sum(part.square().sum() for part in result) for result in (mapped, looped)]
        torch.testing.assert_close(*(torch.autograd.grad(total, scores) for total in totals))


def test_a_decoder_inside_a_gradient_transform():
    def best_total(scores):
        return scores.gather(-1, ensdep.mst(scores)[..., None])[1:].sum()

    scores = inputs(3, 6)[0]
    gradients = torch.vmap(torch.func.grad(best_total))(scores)
    assert torch.equal(gradients.argmax(-1), ensdep.mst(scores))


def test_only_the_lengths_are_mapped():
    scores, lengths = inputs(1, 6)[0][0].numpy(), torch.tensor([5, 2])
    heads = torch.vmap(lambda length: ensdep.eisner(scores, length))(lengths)
    assert heads.tolist() == ensdep.eisner(np.stack([scores] * 2), [5, 2]).tolist()


def test_a_list_of_matrices_is_captured():
    def decode(scores):
        return ensdep.mst([scores[0], scores[1, :3, :3]], fixed=[[-1] * 5, [-1, 2, -1]])

    scores = inputs(2, 5, seed=1)[0]
    assert make_fx(decode)(inputs(2, 5)[0])(scores).tolist() == decode(scores).tolist()


def test_lengths_in_a_list_of_tensors_are_not_frozen():
    graph = make_fx(lambda lengths: ensdep.mst(np.zeros((2, 5, 5)), list(lengths)))
    heads = graph(torch.tensor([4, 4]))(torch.tensor([1, 2]))
    assert heads.tolist() == ensdep.mst(np.zeros((2, 5, 5)), [1, 2]).tolist()


def test_a_graph_reports_bad_scores_when_it_runs():
    graph, (scores, *rest) = make_fx(decoders)(*inputs(2, 5)), inputs(2, 5)
    scores[1, 2, 3] = torch.nan
    with pytest.raises(ensdep.InputError, match=r"sentence 2 .* word 2, head 3"):
        graph(scores, *rest)


@pytest.mark.parametrize(
    "function",
    [
        ensdep.dpst,
        lambda scores: ensdep.kbest(scores, 2, projective=False),
        lambda scores: ensdep.entropy(scores, projective=False),
        lambda scores: ensdep.sample(scores, 1, projective=True, seed=0),
        lambda scores: ensdep.dmv.viterbi(*valence(scores)),
    ],
)
def test_what_cannot_be_captured_raises(function):
    scores, module = inputs(2, 5)[0], Module(lambda scores, *_: function(scores))
    for capture in (
        lambda: make_fx(lambda scores: function(scores))(scores),
        lambda: torch.vmap(function)(scores),
        lambda: torch.export.export(module, inputs(2, 5), strict=False),
    ):
        with pytest.raises(ensdep.InputError, match="cannot be exported"):
            capture()
    with torch.device("cpu"):  # a mode that records nothing
        torch.testing.assert_close(function(scores), function(scores.clone()))


def test_an_array_inside_compiled_code_still_gives_an_array():
    def decode(scores):
        return ensdep.mst((scores * 2).numpy())

    scores = inputs(2, 5)[0]
    heads = torch.compile(decode, backend="eager")(scores)
    assert isinstance(heads, np.ndarray) and heads.tolist() == ensdep.mst(scores).tolist()


@pytest.mark.parametrize("imports", ["ensdep, torch", "torch._dynamo, ensdep"])
def test_a_new_process_compiles_and_loads_with_no_further_step(tmp_path, imports):
    module = Module(lambda scores, *_: ensdep.mst(scores))
    torch.export.save(torch.export.export(module, inputs(2, 5)), tmp_path / "parser.pt2")
    code = f"""if True:
        import sys, {imports}
        scores = torch.randn(2, 5, 5, dtype=torch.float64)
        rest = torch.zeros(2, 5).long(), torch.zeros(2).long()
        loaded = torch.export.load(sys.argv[1]).module()(scores, *rest)
        decode = torch.compile(lambda s: ensdep.mst(s), fullgraph=True, backend="eager")
        assert decode(scores).tolist() == loaded.tolist() == ensdep.mst(scores.numpy()).tolist()
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "parser.pt2"], check=True)
