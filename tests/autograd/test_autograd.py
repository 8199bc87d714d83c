import itertools

import pytest

import ensdep

torch = pytest.importorskip("torch", reason="torch is not installed")

from ensdep.autograd import log_partition, tree_crf_loss  # noqa: E402

every_kind = pytest.mark.parametrize(
    "kind",
    [{"projective": p, "single_root": s} for p in (False, True) for s in (False, True)],
    ids=str,
)


def random_scores(*shape, dtype=torch.float64):
    return torch.randn(*shape, generator=torch.manual_seed(0)).to(dtype).requires_grad_()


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
@pytest.mark.parametrize("gold", [[0, 2, 0, 4, 2], [0, -1, 0, 4, -1], [0, -1, -1, -1, -1]])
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


def test_a_second_derivative_fails_loudly():
    scores = random_scores(4, 4)
    total = log_partition(scores, projective=True)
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
    with pytest.raises(ensdep.InputError, match="reduction"):
        tree_crf_loss(torch.zeros(2, 2), [0, 0], projective=True, reduction="median")
