# SPDX-License-Identifier: GPL-3.0-or-later
"""A small network on the features: smooth where trees fitted to a few noisy labels are ragged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from train.tags.tables import FIRST_SIGNAL

FLOOR = 1e-12  # As in core/tagging/mid_level.c.
BATCH = 256
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def compress_features(features: np.ndarray) -> np.ndarray:
    """Takes logarithms of the signal features, so that their ratios become differences."""
    return np.hstack([features[:, :FIRST_SIGNAL], np.log(np.maximum(np.abs(features[:, FIRST_SIGNAL:]), FLOOR))])


def expand_features(compressed: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Undoes `compress_features`, with the signs of `like`."""
    signal = np.exp(compressed[:, FIRST_SIGNAL:]) * np.sign(like[:, FIRST_SIGNAL:])
    return np.hstack([compressed[:, :FIRST_SIGNAL], signal])


@dataclass(frozen=True)
class Scaler:
    """Standardises some compressed columns, after holding them to the range seen in training."""

    columns: list[int]
    lowest: np.ndarray
    highest: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @staticmethod
    def fit(features: np.ndarray, columns: list[int]) -> "Scaler":
        values = compress_features(features)[:, columns]
        lowest, highest = np.quantile(values, [0.002, 0.998], axis=0)
        values = values.clip(lowest, highest)
        return Scaler(columns, lowest, highest, values.mean(axis=0), values.std(axis=0) + 1e-6)

    def __call__(self, features: np.ndarray) -> torch.Tensor:
        values = compress_features(features)[:, self.columns].clip(self.lowest, self.highest)
        return torch.tensor((values - self.mean) / self.deviation, dtype=torch.float32)


def optimise_network(
    network: nn.Module, batch_loss: Callable[[torch.Tensor], torch.Tensor], weights: np.ndarray, steps: int, batch: int
) -> None:
    """Minimises the loss of batches of row indices, which are drawn by `weights`."""
    torch.set_num_threads(1)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps, pct_start=0.1)
    for rows in torch.multinomial(torch.tensor(weights), steps * batch, replacement=True).view(steps, batch):
        optimiser.zero_grad()
        batch_loss(rows).backward()
        optimiser.step()
        schedule.step()
    network.eval()


def fit_network(
    inputs: torch.Tensor, targets: np.ndarray, weights: np.ndarray, loss: Loss, decay: float, hidden: int = 64
) -> nn.Sequential:
    """One hidden layer. The penalty on both layers makes the outputs share few hidden units, which helps rare tags."""
    torch.manual_seed(0)
    first, last = nn.Linear(inputs.shape[1], hidden), nn.Linear(hidden, targets.shape[1])
    network = nn.Sequential(first, nn.LeakyReLU(0.01), last)
    target_tensor = torch.tensor(targets, dtype=torch.float32)

    def batch_loss(rows: torch.Tensor) -> torch.Tensor:
        penalty = first.weight.square().sum() + last.weight.square().sum()
        return loss(network(inputs[rows]), target_tensor[rows]) + decay * penalty

    optimise_network(network, batch_loss, weights, 800, BATCH)
    return network.requires_grad_(False)
