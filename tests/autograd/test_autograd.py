import itertools
import math

import pytest

import ensdep

torch = pytest.importorskip("torch", reason="torch is not installed")

from ensdep.autograd import (  # noqa: E402
    entropy,
    kl_divergence,
    log_partition,
    marginals,
    tree_crf_loss,
)

every_kind = pytest.mark.parametrize(
    "kind",
    [{"projective": p, "single_root": s} for p in (False, True) for s in (False, True)],
    ids=str,
)


def random_scores(*shape, dtype=torch.float64):
    return torch.randn(*shape, generator=torch.manual_seed(0)).to(dtype).requires_grad_()


LENGTHS, GOLD = torch.tensor([3, 2]), torch.tensor([[0, 2, 0, 2], [-100, -100, 0, -100]])
FUNCTIONS = {
    "log_partition": log_partition,
    "marginals": marginals,
    "entropy": entropy,
    "kl_divergence": lambda s, lengths, **kind: kl_divergence(s, s * 0.3, lengths, **kind),
    "loss": lambda s, lengths, **kind: tree_crf_loss(
        s, GOLD, lengths, reduction="word_mean", **kind
    ),
}
every_function = pytest.mark.parametrize("name", FUNCTIONS)


def all_trees(n, *, projective, single_root):
    for column in itertools.product(range(n + 1), repeat=n):
        heads = (0, *column)
        reached = range(n + 1)
        for _ in range(n):
            reached = [heads[word] for word in reached]
        spans = [sorted(arc) for arc in enumerate(column, 1)]
        crossing = any(a < c < b < d for a, b in spans for c, d in spans)
        if not (any(reached) or (projective and crossing) or (single_root and column.count(0) > 1)):
            yield heads


@every_kind
def test_gradient_check(kind):
    scores, lengths = random_scores(4, 6, 6), torch.tensor([5, 3, 1, 0])
    assert torch.autograd.gradcheck(lambda s: log_partition(s, lengths, **kind), scores)
    assert torch.autograd.gradcheck(lambda s: log_partition(s, **kind), random_scores(4, 4))


@every_kind
@every_function
@pytest.mark.parametrize("mask", [0, -1e32, -math.inf])
def test_gradient_checks_with_masks(kind, name, mask):
    masks = torch.zeros(2, 4, 4, dtype=torch.float64)
    masks[0, 1, 3] = masks[0, 3, 0] = masks[1, 1, 0] = mask

    def function(scores):
        return FUNCTIONS[name](scores + masks, LENGTHS, **kind)

    assert torch.autograd.gradcheck(function, random_scores(2, 4, 4))
    if name in ("log_partition", "loss"):
        assert torch.autograd.gradgradcheck(function, random_scores(2, 4, 4))


@every_kind
def test_values_are_those_of_the_plain_functions(kind):
    p, q = random_scores(2, 2, 4, 4)
    for name in ("log_partition", "marginals", "entropy"):
        expected = getattr(ensdep, name)(p, LENGTHS, **kind)
        torch.testing.assert_close(FUNCTIONS[name](p, LENGTHS, **kind), expected)
        with torch.no_grad():
            torch.testing.assert_close(FUNCTIONS[name](p, [3, 2], **kind), expected)
    expected = ensdep.kl_divergence(p, q.float(), LENGTHS, **kind)
    torch.testing.assert_close(kl_divergence(p, q.float(), LENGTHS, **kind), expected)


@pytest.mark.parametrize("projective", [False, True])
def test_a_term_built_from_the_marginals_has_its_gradient(projective):
    scores = random_scores(5, 5)
    built = log_partition(scores, projective=projective)
    built = built - (marginals(scores, projective=projective) * scores).sum()
    direct = entropy(scores, projective=projective)
    torch.testing.assert_close(*(torch.autograd.grad(x, scores) for x in (built, direct)))


@every_function
def test_function_transforms(name):
    def function(scores, lengths=LENGTHS):
        return FUNCTIONS[name](scores, lengths, projective=False).square().sum()

    stack = random_scores(3, 2, 4, 4)
    values = torch.stack([function(scores) for scores in stack])
    (gradients,) = torch.autograd.grad(values.sum(), stack)
    torch.testing.assert_close(torch.func.grad(function)(stack[1]), gradients[1])
    torch.testing.assert_close(torch.vmap(torch.func.grad(function))(stack), gradients)
    mapped = torch.vmap(function, (2, 0))(stack.movedim(0, 2), LENGTHS.expand(3, 2))
    torch.testing.assert_close(mapped, values)
    torch.testing.assert_close(torch.autograd.grad(mapped.sum(), stack)[0], gradients)


@every_function
def test_a_mask_or_a_list_stands_in_for_lengths(name):
    scores, mask = random_scores(2, 4, 4), torch.arange(4) <= LENGTHS[:, None]
    matrices = [scores[0], scores[1, :3, :3]]
    expected = FUNCTIONS[name](scores, LENGTHS, projective=True)
    results = [FUNCTIONS[name](scores, given, projective=True) for given in (mask, mask[:, 1:])]
    if name == "loss":
        heads = [GOLD[0], GOLD[1, :3].tolist()]
        results.append(tree_crf_loss(matrices, heads, projective=True, reduction="word_mean"))
    elif name == "kl_divergence":
        results.append(kl_divergence(matrices, [m * 0.3 for m in matrices], projective=True))
    else:
        results.append(FUNCTIONS[name](matrices, None, projective=True))
    results.append(FUNCTIONS[name](scores, mask.long(), projective=True))
    for result in results:
        torch.testing.assert_close(result, expected)
        sums = [x.square().sum() for x in (result, expected)]
        torch.testing.assert_close(
            *(torch.autograd.grad(x, scores, retain_graph=True) for x in sums)
        )


def test_a_gradient_for_each_sentence_by_vmap():
    def loss(scores, heads, length):
        return tree_crf_loss(scores, heads, length, projective=True, reduction="sum")

    scores = random_scores(2, 4, 4)
    expected = torch.autograd.grad(loss(scores, GOLD, LENGTHS), scores)[0]
    torch.testing.assert_close(torch.vmap(torch.func.grad(loss))(scores, GOLD, LENGTHS), expected)


def test_the_hessian_is_the_jacobian_of_the_marginals():
    scores, jacobian = random_scores(4, 4), torch.func.jacrev
    hessian = jacobian(jacobian(lambda s: log_partition(s, projective=True)))(scores)
    expected = torch.autograd.functional.jacobian(lambda s: marginals(s, projective=True), scores)
    assert expected.abs().max() > 0.1
    torch.testing.assert_close(hessian, expected)


@pytest.mark.parametrize("transform", [torch.func.grad, lambda function: function])
def test_compiling_an_input_that_shows_no_gradient(transform):
    def total(scores):
        return sum(f(scores, LENGTHS, projective=True).square().sum() for f in FUNCTIONS.values())

    function, scores = torch.vmap(transform(total)), random_scores(3, 2, 4, 4).detach()
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(scores), function(scores))


@every_kind
@pytest.mark.parametrize("mask", [-1e5, -1e9, -1e32, torch.finfo(torch.float32).min])
@pytest.mark.parametrize("heads", [[0, 0, 1], [0, 0, -1]])
def test_a_masked_row_does_not_swamp_the_loss(kind, mask, heads):
    plain = torch.zeros(2, 3, 3, requires_grad=True)
    masked = plain + torch.tensor([[0, mask, 0], [0, 0, 0]])[..., None]
    losses = [tree_crf_loss(s, [heads] * 2, reduction="none", **kind) for s in (masked, plain)]
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), plain) for x in losses))
    if kind["single_root"]:
        assert losses[0].tolist() == pytest.approx([math.log(2)] * 2)


@every_kind
def test_a_masked_gold_arc_costs_the_mask_and_a_sure_tree_costs_nothing(kind):
    scores = torch.zeros(3, 3)
    scores[2, 1] = -1e32
    assert tree_crf_loss(scores, [0, 0, 1], **kind).item() == pytest.approx(1e32)
    scores = 1000 * random_scores(50, 9, 9, dtype=torch.float32)
    decode = ensdep.eisner if kind["projective"] else ensdep.mst
    best = decode(scores, single_root=kind["single_root"])
    losses = tree_crf_loss(scores, best, reduction="none", **kind)
    assert losses.min() >= 0 and losses.median() < 1e-6


@every_kind
@pytest.mark.parametrize("gold", [[0, 2, 0, 4, 2], [0, -1, 0, 4, -100], [0, -1, -1, -1, -1]])
def test_loss_and_gradient_equal_brute_force(kind, gold):
    scores = random_scores(5, 5)
    trees = torch.tensor(list(all_trees(4, **kind)))
    totals = scores[torch.arange(1, 5), trees[:, 1:]].sum(1)
    agrees = ((trees == torch.tensor(gold)) | (torch.tensor(gold) < 0)).all(1)
    expected = totals.logsumexp(0) - totals[agrees].logsumexp(0)
    loss = tree_crf_loss(scores, gold, **kind)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(x, scores) for x in (loss, expected)))


@every_kind
@pytest.mark.parametrize("last", [2, -1])
def test_padding_and_forbidden_arcs_get_no_gradient(kind, last):
    scores = random_scores(3, 4, 4).detach()
    alone = [
        tree_crf_loss(scores[0], [0, 2, 0, last], **kind),
        tree_crf_loss(scores[1, :3, :3], [0, 0, 1], **kind),
        torch.tensor(0.0).double(),
    ]
    scores[:, 0] = scores[1, 3] = scores[1, :, 3] = scores[2] = torch.nan
    scores.diagonal(dim1=1, dim2=2).fill_(torch.nan)
    heads = [[7, 2, 0, last], [0, 0, 1, -100], [9, 9, 9, 9]]

    def loss(reduction):
        return tree_crf_loss(scores, heads, [3, 2, 0], reduction=reduction, **kind)

    torch.testing.assert_close(loss("none"), torch.stack(alone))
    for reduction, count in [("sum", 1), ("mean", 3), ("word_mean", 5)]:
        torch.testing.assert_close(loss(reduction), sum(alone) / count)
    scores[0, 1, 3] = -torch.inf
    scores.requires_grad_()
    loss("sum").backward()
    assert scores.grad.isfinite().all()
    assert not scores.grad[~scores.isfinite()].any()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_narrow_scores_give_a_float32_loss(dtype):
    scores = random_scores(3, 3, dtype=dtype)
    loss = tree_crf_loss(scores, [0, 0, 1], projective=False)
    loss.backward()
    assert (loss.dtype, scores.grad.dtype) == (torch.float32, dtype)
    wide = tree_crf_loss(scores.double(), [0, 0, 1], projective=False)
    assert loss.item() == pytest.approx(wide.item(), abs=1e-5)


@pytest.mark.parametrize("projective", [False, True])
def test_training_learns_the_gold_trees(projective):
    gold = ensdep.eisner(random_scores(8, 10, 10))
    scores = torch.zeros(8, 10, 10, requires_grad=True)
    optimizer = torch.optim.SGD([scores], lr=16)
    for _ in range(60):
        optimizer.zero_grad()
        loss = tree_crf_loss(scores, gold, projective=projective)
        loss.backward()
        optimizer.step()
    assert 0 < loss.item() < 0.2
    assert torch.equal(ensdep.mst(scores), gold)


def test_an_empty_batch_has_no_loss():
    scores = random_scores(0, 3, 3)
    loss = tree_crf_loss(scores, torch.zeros(0, 3, dtype=torch.long), [], projective=True)
    loss.backward()
    assert (loss.item(), scores.grad.shape) == (0, scores.shape)


def test_lengths_may_change_before_the_backward_pass():
    scores, lengths = random_scores(1, 4, 4), torch.tensor([3])
    total = log_partition(scores, lengths, projective=True)
    lengths -= 2
    total.backward()
    assert scores.grad.sum().item() == pytest.approx(3)


@pytest.mark.parametrize("name", ["marginals", "entropy", "kl_divergence"])
def test_an_unknown_derivative_fails_loudly(name):
    scores = random_scores(2, 4, 4)
    total = FUNCTIONS[name](scores, LENGTHS, projective=True).square().sum()
    (gradient,) = torch.autograd.grad(total, scores, create_graph=True)
    with pytest.raises(NotImplementedError, match="first derivatives"):
        (gradient * scores).sum().backward()


@pytest.mark.parametrize(
    ("heads", "error", "message"),
    [
        ([0, 2, 1, 0], ensdep.NoTreeError, "has a cycle"),
        ([0, 1, 0, 2], ensdep.NoTreeError, "has a cycle"),
        ([0, 0, 0, 2], ensdep.NoTreeError, "several roots"),
        ([0, 3, 0, 2], ensdep.NoTreeError, "not projective"),
        ([0, 3, 0, -1], ensdep.NoTreeError, "sentence"),
        ([0, 0, 1, 1], ensdep.NoTreeError, "word 3: the gold arc's score is -inf"),
        ([0, 0, 1, 4], ensdep.InputError, "word 3: gold head 4"),
        ([0, 1, 2], ensdep.InputError, "expected shape"),
        ([0, 0, 1, 2.5], ensdep.InputError, "expected integers"),
    ],
)
def test_impossible_gold_is_refused(heads, error, message):
    scores = torch.zeros(4, 4)
    scores[3, 1] = -torch.inf
    with pytest.raises(error, match=message):
        tree_crf_loss(scores, heads, projective=True)


def test_bad_arguments():
    with pytest.raises(ensdep.InputError, match="floating-point tensor, got list"):
        log_partition([[0.0]], projective=True)
    for lengths in ([1.0], ["a"], torch.ones(1)):
        with pytest.raises(ensdep.InputError, match="lengths: expected integers"):
            entropy(torch.zeros(1, 2, 2), lengths, projective=True)
    with pytest.raises(ensdep.InputError, match="shape"):
        entropy(torch.zeros(2, 3), projective=True)
    with pytest.raises(ensdep.InputError, match="the limit"):
        entropy(torch.zeros(1).half().expand(10**6, 10**6), projective=True)
    with pytest.raises(ensdep.InputError, match="reduction"):
        tree_crf_loss(torch.zeros(2, 2), [0, 0], projective=True, reduction="median")
