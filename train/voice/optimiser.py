# SPDX-License-Identifier: GPL-3.0-or-later
"""Muon (Jordan et al., 2024) for kernels and matrices of any rank; PyTorch's own takes only matrices."""

import math
import time
from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
MAX_WARM_UP_STEPS = 200


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value of a wide matrix near 1, taken on its small Gram matrix."""
    # The steps amplify rounding, of which a GPU's single-precision products have too much.
    unit = (matrix.double() if matrix.is_cuda else matrix) / (matrix.norm() + 1e-12)
    gram = unit @ unit.T
    product = identity = torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
    for _ in range(5):
        factor = torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315).add_(identity, alpha=3.4445)
        product, gram = factor @ product, factor @ gram @ factor
    return (product @ unit).to(matrix.dtype)


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so that the two share a learning rate."""

    def __init__(self, parameters: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
                momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.view(weight.shape), alpha=-group["lr"] * 0.2 * max(update.shape) ** 0.5)


def iterate_schedule(step_count: int, max_minutes: float | None) -> Iterator[tuple[float, float]]:
    """Yields each step's progress from 0 to 1, and its share of the peak learning rate.

    The rate has a short warm-up, then falls linearly to zero at `step_count` or `max_minutes`, whichever is first.
    """
    deadline_seconds, start_time = 60 * (max_minutes or math.inf), time.monotonic()
    for step in range(step_count):
        progress = max(step / step_count, (time.monotonic() - start_time) / deadline_seconds)
        if progress >= 1:
            return
        yield progress, min((step + 1) / min(0.02 * step_count + 1, MAX_WARM_UP_STEPS), 1 - progress)
