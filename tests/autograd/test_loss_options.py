import math

import pytest

import ensdep

torch = pytest.importorskip("torch", reason="torch is not installed")

from ensdep.autograd import sibling_log_partition, tree_crf_loss  # noqa: E402

with_and_without_siblings = pytest.mark.parametrize("second_order", [False, True])


def random_scores(count, second_order):
    torch.manual_seed(0)
    arcs = torch.randn(count, 4, 4, dtype=torch.float64)
    siblings = torch.randn(count, 4, 4, 4, dtype=torch.float64)
    return [each.requires_grad_() for each in (arcs, siblings)[: 1 + second_order]]


def loss_of(scores, heads, lengths=None, **options):
    siblings = scores[1] if scores[1:] else None
    return tree_crf_loss(scores[0], heads, lengths, projective=True, siblings=siblings, **options)


def assert_same_with_gradients(first, second, scores):
    torch.testing.assert_close(first, second)
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), scores) for x in (first, second)))


@with_and_without_siblings
@pytest.mark.parametrize("reduction", ["mean", "word_mean", "sum"])
def test_skipping_equals_leaving_out(second_order, reduction):
    # The last gold has no crossing arcs yet, but word 2 lies between word 1 and its own dependent.
    heads = torch.tensor([[0, 2, 0, 2], [0, 3, 0, 2], [0, -1, 0, 0], [0, 3, -1, 2]])
    scores, lengths, kept = random_scores(4, second_order), torch.tensor([3, 3, 2, 3]), [0, 2]
    skipping = loss_of(scores, heads, lengths, reduction=reduction, skip_non_projective=True)
    rest = loss_of([each[kept] for each in scores], heads[kept], lengths[kept], reduction=reduction)
    assert_same_with_gradients(skipping, rest, scores)


def test_skipped_sentences_have_no_second_derivative_either():
    def loss(scores):
        return loss_of([scores], [[0, 2, 0, 2], [0, 3, 0, 2]], skip_non_projective=True)

    assert torch.autograd.gradgradcheck(loss, random_scores(2, False))


def test_only_crossing_is_skipped():
    scores = [torch.zeros(4, 4)]
    assert loss_of(scores, [0, 3, 0, 2], skip_non_projective=True).item() == 0
    with pytest.raises(ensdep.NoTreeError, match="cycle"):
        loss_of(scores, [0, 2, 1, 0], skip_non_projective=True)
    with pytest.raises(ensdep.NoTreeError, match="skip_non_projective=True"):
        loss_of(scores, [0, 3, 0, 2])


@with_and_without_siblings
@pytest.mark.parametrize("overflow", [math.nan, math.inf, -math.inf])
def test_an_overflow_gives_nan_in_its_own_sentence(second_order, overflow):
    scores, heads = random_scores(3, second_order), torch.tensor([[0, 0, 1, 1]] * 3)
    sound = loss_of(scores, heads, [3, 3, 2], reduction="none")
    expected = torch.autograd.grad(sound.sum(), scores)
    scores = [each.detach().clone() for each in scores]
    scores[-1][(1, 3, 1, 2)[: scores[-1].ndim]] = overflow
    scores[0][2, 3] = scores[0][0, 1, 1] = math.nan  # never read
    scores = [each.requires_grad_() for each in scores]
    with pytest.raises(ensdep.InputError, match="sentence 2"):
        loss_of(scores, heads, [3, 3, 2])
    losses = loss_of(scores, heads, [3, 3, 2], reduction="none", allow_nan=True)
    gradients = torch.autograd.grad(losses.sum(), scores)
    assert losses[1].isnan() and gradients[0][1, 1, 0].isnan()
    for found, right in zip([losses, *gradients], [sound, *expected], strict=True):
        torch.testing.assert_close(found[::2], right[::2])


def test_allowing_nan_hides_no_fault_in_the_gold():
    scores = [torch.full((4, 4), math.nan)]
    assert loss_of(scores, [0, 2, 0, 2], allow_nan=True).isnan()
    assert loss_of(scores, [0, 3, 0, 2], allow_nan=True, skip_non_projective=True) == 0
    with pytest.raises(ensdep.NoTreeError, match="cycle"):
        loss_of(scores, [0, 2, 1, 0], allow_nan=True)


def test_a_gradient_scaler_skips_the_step_that_overflowed():
    weights = torch.nn.Parameter(torch.ones(3, 3))
    optimizer, scaler = torch.optim.SGD([weights], lr=1), torch.amp.GradScaler("cpu", 2.0)
    for size, has_moved in [(1e6, False), (1, True)]:
        optimizer.zero_grad()
        scaler.scale(loss_of([(weights * size).half()], [0, 2, 0], allow_nan=True)).backward()
        scaler.step(optimizer)
        scaler.update()
        assert weights.isfinite().all() and (weights != 1).any() == has_moved


@pytest.mark.parametrize("single_root", [False, True])
def test_the_sibling_loss_is_a_difference_of_two_sums(single_root):
    scores, heads = random_scores(2, True), [[0, 0, 1, 1], [0, -100, 3, 0]]
    whole, given = (
        sibling_log_partition(*scores, single_root=single_root, fixed=fixed)
        for fixed in (None, heads)
    )
    loss = loss_of(scores, heads, single_root=single_root, reduction="none")
    assert_same_with_gradients(loss, whole - given, scores)


@with_and_without_siblings
@pytest.mark.parametrize("mask", [-1e9, -1e30])
@pytest.mark.parametrize(("score", "expected"), [(-3, math.log(1 + math.exp(3))), (-1e4, 1e4)])
def test_a_mask_that_every_tree_needs_leaves_the_loss(second_order, mask, score, expected):
    arcs = torch.tensor([[0, 0, 0], [mask, 0, mask], [score, 0, 0]])
    scores = [arcs, torch.zeros(3, 3, 3)][: 1 + second_order]
    assert loss_of(scores, [0, 2, 0]).item() == pytest.approx(expected, rel=1e-6)
    arcs[1, 0] = 0  # Now only the gold needs it.
    assert loss_of(scores, [0, 2, 0]).item() == pytest.approx(-mask, rel=1e-4)
