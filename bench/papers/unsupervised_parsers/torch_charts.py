"""The charts in plain torch, as such parsers usually have them: the baseline for ensdep's.

A loop over widths fills all spans of all sentences at once, and autograd gives the best tree or
the expected counts. Charts are [width, start, sentence], so reductions run over contiguous rows,
and they grow by concatenation, since autograd copies a whole chart for each write in place.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

Reduce = Callable[[Tensor], Tensor]


def _best(terms: Tensor) -> Tensor:
    return terms.max(0).values


def _sum(terms: Tensor) -> Tensor:
    return terms.logsumexp(0)


def _by_width(arcs: Tensor) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
    """From [sentence, head, dependent], the leftward and the rightward arcs of each width."""
    n = arcs.shape[1]
    start = torch.arange(n)
    end = (start + start[:, None]).clamp(max=n - 1)
    arcs = arcs.permute(1, 2, 0)
    return arcs[end, start].unbind(), arcs[start, end].unbind()


def _from_start(chart: Tensor, row: Tensor) -> Tensor:
    """Items that share their start, narrowest first, with one more width."""
    return torch.cat([chart[:, : len(row)], row[None]])


def _to_end(chart: Tensor, row: Tensor) -> Tensor:
    """Items that share their end, widest first."""
    return torch.cat([row[None], chart[:, -len(row) :]])


def _inside(
    reduce: Reduce,
    root: Tensor,
    nearest: Tensor,
    further: Tensor | None,
    empty: Tensor,
    siblings: Tensor | None,
    lengths: Tensor,
) -> Tensor:
    """`nearest` scores a head's nearest dependent, and `further`, if given, its others."""
    n_sentences, n = root.shape
    lefts, rights = [empty[..., 0].T], [empty[..., 1].T]
    left_from = left_to = lefts[0][None]
    right_from = right_to = rights[0][None]
    arcs_from = arcs_to = between_from = between_to = root.new_zeros(0, n, n_sentences)
    near_left, near_right = _by_width(nearest)
    if further is not None:
        far_left, far_right = _by_width(further)
    for width in range(1, n):
        m = n - width
        before, after = right_from[:, :m], left_to[:, 1:]
        facing = before + after
        if further is None:
            inner = reduce(facing)
            left_arc, right_arc = inner + near_left[width][:m], inner + near_right[width][:m]
        else:
            if siblings is None:
                to_left, to_right = facing[:-1], facing[1:]
            else:
                start = torch.arange(m)
                inside, end = start + torch.arange(1, width)[:, None], start + width
                pairs = siblings.permute(1, 2, 3, 0)
                to_left = between_from[:, :m] + arcs_to[:, -m:] + pairs[end, start, inside]
                to_right = arcs_from[:, :m] + between_to[:, -m:] + pairs[start, end, inside]
                between = reduce(facing)
                between_from = _from_start(between_from, between)
                between_to = _to_end(between_to, between)
            first_left = before[-1:] + near_left[width][:m]
            first_right = after[:1] + near_right[width][:m]
            left_arc = reduce(torch.cat([first_left, to_left + far_left[width][:m]]))
            right_arc = reduce(torch.cat([first_right, to_right + far_right[width][:m]]))
        arcs_from, arcs_to = _from_start(arcs_from, right_arc), _to_end(arcs_to, left_arc)
        left, right = reduce(left_from[:, :m] + arcs_to), reduce(arcs_from + right_to[:, 1:])
        left_from, left_to = _from_start(left_from, left), _to_end(left_to, left)
        right_from, right_to = _from_start(right_from, right), _to_end(right_to, right)
        lefts.append(left[:1])
        rights.append(right)
    word = torch.arange(n)[:, None]
    width = (lengths - 1 - word).clamp(min=0)
    last = torch.cat(rights).gather(0, width * n - width * (width - 1) // 2 + word)
    totals = root.T + torch.cat([lefts[0][:1], *lefts[1:]]) + last
    return reduce(totals.masked_fill(word >= lengths, -torch.inf))


def _valence(
    reduce: Reduce,
    root: Tensor,
    attach: Tensor,
    decision: Tensor,
    lengths: Tensor,
    siblings: Tensor | None,
) -> Tensor:
    word = torch.arange(root.shape[1])
    is_right = word > word[:, None]

    def by_side(steps: Tensor) -> Tensor:
        return torch.where(is_right, steps[..., 1:], steps[..., :1])

    nearest = attach[..., 0] + by_side(decision[..., 0, 0] + decision[..., 1, 1])
    further = attach[..., 1] + by_side(decision[..., 1, 0])
    return _inside(reduce, root, nearest, further, decision[..., 0, 1], siblings, lengths)


def _leaves(*tensors: Tensor) -> list[Tensor]:
    return [tensor.detach().requires_grad_() for tensor in tensors]


def _heads(by_root: Tensor, by_arc: Tensor) -> Tensor:
    heads = torch.cat([by_root[:, None], by_arc], 1).argmax(1)
    return torch.nn.functional.pad(heads, (1, 0))


@torch.enable_grad()
def eisner(scores: Tensor, lengths: Tensor) -> Tensor:
    """As `ensdep.eisner`."""
    root, arcs = _leaves(scores[:, 1:, 0], scores[:, 1:, 1:].mT)
    total = _inside(_best, root, arcs, None, root.new_zeros(*root.shape, 2), None, lengths).sum()
    return _heads(*torch.autograd.grad(total, [root, arcs], materialize_grads=True))


@torch.enable_grad()
def viterbi(
    root: Tensor, attach: Tensor, decision: Tensor, lengths: Tensor, siblings: Tensor | None = None
) -> Tensor:
    """As `ensdep.dmv.viterbi`."""
    root, attach = _leaves(root, attach)
    total = _valence(_best, root, attach, decision, lengths, siblings).sum()
    by_root, by_arc = torch.autograd.grad(total, [root, attach], materialize_grads=True)
    return _heads(by_root, by_arc[..., 0] + by_arc[..., 1])


@torch.enable_grad()
def expected_counts(
    root: Tensor, attach: Tensor, decision: Tensor, lengths: Tensor
) -> tuple[Tensor, ...]:
    """As `ensdep.dmv.expected_counts`."""
    weights = _leaves(root, attach, decision)
    total = _valence(_sum, *weights, lengths, None).sum()
    return torch.autograd.grad(total, weights, materialize_grads=True)
