# SPDX-License-Identifier: GPL-3.0-or-later
"""Studio effects on batches of mel power, shaped (crops, frames, bands). Each crop draws its own settings."""

import math

import torch
from torch import Tensor

from train.common.library import FRAME_RATE


def sample_uniform(like: Tensor, low: float, high: float) -> Tensor:
    """One value for each crop, shaped to broadcast."""
    return torch.empty(len(like), 1, 1, device=like.device).uniform_(low, high)


def sample_bernoulli(like: Tensor, probability: float | Tensor) -> Tensor:
    return sample_uniform(like, 0, 1) < probability


def from_decibels(decibels: Tensor) -> Tensor:
    return torch.exp(decibels * (math.log(10) / 10))


def _get_band_indices(power: Tensor) -> Tensor:
    return torch.arange(power.shape[2], device=power.device)


def get_frame_indices(power: Tensor) -> Tensor:
    return torch.arange(power.shape[1], device=power.device)[:, None]


def _compute_frame_power(power: Tensor) -> Tensor:
    return power.mean(2, keepdim=True) + 1e-20


def _apply_decay(power: Tensor, seconds: Tensor, delay: Tensor) -> Tensor:
    """Spreads each frame over later ones, falling by 60 dB in `seconds`, with the same total power."""
    lag = get_frame_indices(power) - get_frame_indices(power).T - delay
    decay = 6 * math.log(10) / (seconds * FRAME_RATE)
    return (torch.exp(-decay * lag.clamp(min=0)) * (lag >= 0)) @ power * -torch.expm1(-decay)


def apply_equaliser(power: Tensor, decibels: float) -> Tensor:
    """A tilt and two bells."""
    position = _get_band_indices(power) / power.shape[2]
    curve = sample_uniform(power, -decibels, decibels) * (position - 0.5) * 1.5
    for _ in range(2):
        distance = (position - sample_uniform(power, 0, 1)) / sample_uniform(power, 0.03, 0.2)
        curve = curve + sample_uniform(power, -decibels, decibels) * torch.exp(-0.5 * distance.square())
    return power * from_decibels(curve)


def add_reverb(power: Tensor, probability: Tensor) -> Tensor:
    wet = _apply_decay(power, sample_uniform(power, 0.3, 2.8), sample_uniform(power, 1, 4))
    # Summed powers are too smooth: a real tail's reflections interfere.
    wet = wet * torch.exp(0.6 * torch.randn_like(wet))
    damping = sample_uniform(power, 0, 12) * _get_band_indices(power) / power.shape[2]
    return power + wet * (sample_bernoulli(power, probability) * from_decibels(sample_uniform(power, -18, 1) - damping))


def add_echo(power: Tensor, probability: float) -> Tensor:
    source = get_frame_indices(power) - sample_uniform(power, 5, 30).long()
    delayed = power.gather(1, source.clamp(min=0).expand_as(power))
    return power + delayed * (
        (source >= 0) * sample_bernoulli(power, probability) * from_decibels(sample_uniform(power, -22, -7))
    )


def apply_compressor(power: Tensor, probability: float) -> Tensor:
    level = _compute_frame_power(power)
    envelope = torch.maximum(level, _apply_decay(level, sample_uniform(power, 0.3, 3), sample_uniform(power, 0, 0)))
    threshold = level.mean(1, keepdim=True) * from_decibels(sample_uniform(power, -12, 0))
    return power * (envelope / threshold).clamp(min=1) ** (
        -sample_uniform(power, 0.3, 0.85) * sample_bernoulli(power, probability)
    )


def apply_gate(power: Tensor, probability: Tensor) -> Tensor:
    """Digital silence between phrases, as an edited track has. Recordings have a level of 1."""
    threshold = from_decibels(sample_uniform(power, -42, -24)) * sample_bernoulli(power, probability)
    return power * (_compute_frame_power(power) >= threshold)


def add_noise(power: Tensor, probability: float) -> Tensor:
    colour = sample_uniform(power, -45, -5) * _get_band_indices(power) / power.shape[2]
    level = sample_bernoulli(power, probability) * from_decibels(sample_uniform(power, -50, -8) + colour)
    # Narrow bands fluctuate more than wide ones.
    spread = 1.1 - 0.7 * _get_band_indices(power) / power.shape[2]
    return power + level * torch.exp(spread * torch.randn_like(power))


def _apply_low_pass(power: Tensor, edge: Tensor) -> Tensor:
    """Falls steeply above band `edge`, as a resampler or a codec does."""
    above = (_get_band_indices(power) - edge).clamp(min=0)
    return power * from_decibels(-sample_uniform(power, 4, 40) * above**1.5)


def limit_bands(power: Tensor, probability: float) -> Tensor:
    power = _apply_low_pass(power, sample_uniform(power, 52, 80) + 100 * ~sample_bernoulli(power, probability))
    below = (sample_uniform(power, 0, 14) - _get_band_indices(power)).clamp(min=0)
    return power * from_decibels(-sample_uniform(power, 0, 5) * sample_bernoulli(power, probability) * below)


def apply_fade(power: Tensor, voice: Tensor, probability: float) -> tuple[Tensor, Tensor]:
    """Starts or ends in silence, abruptly or slowly. `voice` is shaped (crops, frames, 1)."""
    direction = torch.where(sample_bernoulli(power, 0.5), 1, -1)
    distance = direction * (get_frame_indices(power) - sample_uniform(power, 0, power.shape[1]))
    gain = (distance / torch.exp(sample_uniform(power, -3, 5.5))).clamp(0, 1)
    gain = torch.where(sample_bernoulli(power, probability), gain, 1)
    return power * gain.square(), voice * (gain > 0)
