# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps activations sparse. The evaluator skips zero inputs, so its cost is proportional to their density."""

import torch
from torch import Tensor, nn

from train.common.library import BANDS, DECISION_FRAMES, WINDOW_FRAMES
from train.voice.masking import COARSE_BAND_EDGES, COARSE_BLOCK_FRAMES
from train.voice.network import Layout

MASK_COUNT = 1024


def _count_blocks(starts: range, field: int, edges: tuple[int, ...]) -> Tensor:
    """The number of blocks that a receptive field of `field` cells overlaps, at each start."""
    return torch.tensor([1 + sum(start < edge < start + field for edge in edges) for start in starts])


def compute_dense_costs(network: nn.Sequential) -> Tensor:
    """Millions of multiply-adds if no input is zero: (2, weighted layers), per explanation and per decision.

    An explanation on the default grid convolves COARSE_BLOCK_FRAMES new frames, each position once for every subset
    of the blocks that it overlaps.
    """
    costs = []
    field, stride, is_after_dense = 1, 1, False
    time_edges = tuple(range(0, WINDOW_FRAMES, COARSE_BLOCK_FRAMES))
    for layer in network:
        if isinstance(layer, nn.Conv2d | nn.Linear):
            time_blocks = _count_blocks(range(0, COARSE_BLOCK_FRAMES, stride), field, time_edges)
            band_blocks = _count_blocks(range(0, BANDS - field + 1, stride), field, COARSE_BAND_EDGES)
            pattern_counts = 2.0 ** torch.outer(time_blocks, band_blocks)
            if isinstance(layer, nn.Conv2d):
                position_count = pattern_counts.numel() * DECISION_FRAMES / COARSE_BLOCK_FRAMES
                row_counts = torch.tensor([pattern_counts.sum(), position_count]) / layer.stride[0] ** 2
            else:
                row_counts = torch.tensor([MASK_COUNT if is_after_dense else pattern_counts.mean(), 1.0])
                is_after_dense = True
            costs.append(row_counts * layer.weight.numel() / 1e6)
        if isinstance(layer, nn.Conv2d):
            field, stride = field + (layer.kernel_size[0] - 1) * stride, stride * layer.stride[0]
        elif isinstance(layer, nn.MaxPool2d):
            field, stride = field + (layer.kernel_size - 1) * stride, stride * layer.stride
    return torch.stack(costs, 1)


class SparsityPenalty:
    """Zero while both costs are within the layout's budgets. Its gradient reaches only the batch normalisations."""

    def __init__(self, network: nn.Sequential, layout: Layout) -> None:
        self._network, self._first_frame = network, layout.first_frame
        self._norms = [layer for layer in network if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)]
        self._dense_costs = compute_dense_costs(network).to(network[0].weight.device)
        self._budgets = self._dense_costs.new_tensor([layout.explanation_budget, layout.detection_budget])
        self._correction = self._dense_costs.new_ones(len(self._norms))
        self.densities = torch.ones_like(self._correction)

    def _estimate_densities(self) -> Tensor:
        """The densities if normalised values were Gaussian. Unlike a count, this has a gradient."""
        return torch.stack([torch.special.ndtr(norm.bias / norm.weight).mean() for norm in self._norms])

    def compute_costs(self, densities: Tensor) -> Tensor:
        """Per explanation and per decision. The first layer's input is dense."""
        return self._dense_costs[:, 0] + (self._dense_costs[:, 1:] * densities).sum(1)

    @torch.no_grad()
    def measure_densities(self, frames: Tensor) -> None:
        """Counts the non-zero activations on normalised (batch, frames, bands), and calibrates the estimate."""
        values = frames[:, None, self._first_frame : WINDOW_FRAMES]
        densities = []
        self._network.eval()
        for layer in self._network:
            values = layer(values)
            if isinstance(layer, nn.ReLU | nn.LeakyReLU):
                densities.append((values != 0).float().mean())
        self._network.train()
        self.densities = torch.stack(densities)
        self._correction.copy_(self.densities / self._estimate_densities())

    def __call__(self) -> Tensor:
        costs = self.compute_costs(self._estimate_densities() * self._correction)
        return (costs / self._budgets).log().clamp(min=0).square().sum()
