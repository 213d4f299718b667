# SPDX-License-Identifier: GPL-3.0-or-later
"""Masks blocks of training crops as the default explanations do, so that block edges are not evidence of voice."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from train.common.library import BANDS, DECISION_FRAMES, WINDOW_FRAMES
from train.voice.effects import get_frame_indices, sample_bernoulli, sample_uniform

# Time edges lie at this window frame, plus multiples of DECISION_FRAMES.
FIRST_TIME_EDGE = 8
COARSE_BLOCK_FRAMES = 2 * DECISION_FRAMES
COARSE_BAND_EDGES = (20, 40, 60)
FINE_BAND_EDGES = (8, 17, 26, 35, 44, 53, 62, 71)
FINE_GRID_SHARE = 0.3
MASK_RATE_RANGE = (0.15, 0.65)


@cache
def _get_block_columns(edges: tuple[int, ...], device: torch.device) -> Tensor:
    return torch.bucketize(torch.arange(BANDS), torch.tensor(edges), right=True).to(device)


def compute_trailing_mean(frames: Tensor) -> Tensor:
    """The mean of the WINDOW_FRAMES frames that end at each frame, or of all earlier ones; (crops, frames, 1)."""
    sums = frames.mean(2, keepdim=True).cumsum(1)
    sums = sums - functional.pad(sums, (0, 0, WINDOW_FRAMES, 0))[:, : frames.shape[1]]
    return sums / (get_frame_indices(frames) + 1).clamp(max=WINDOW_FRAMES)


def sample_mask(frames: Tensor) -> Tensor:
    """True at the cells to mask in (crops, frames, bands). Each crop has its own grid and rate."""
    is_fine = sample_bernoulli(frames, FINE_GRID_SHARE)
    offset = DECISION_FRAMES - FIRST_TIME_EDGE + DECISION_FRAMES * sample_bernoulli(frames, 0.5)
    rows = (get_frame_indices(frames) + offset) // torch.where(is_fine, DECISION_FRAMES, COARSE_BLOCK_FRAMES)
    fine_columns = _get_block_columns(FINE_BAND_EDGES, frames.device)
    columns = torch.where(is_fine, fine_columns, _get_block_columns(COARSE_BAND_EDGES, frames.device))
    column_count = len(FINE_BAND_EDGES) + 1
    draws = torch.rand(len(frames), (frames.shape[1] // DECISION_FRAMES + 3) * column_count, device=frames.device)
    mask_rate = sample_uniform(frames, *MASK_RATE_RANGE)
    return draws.gather(1, (rows * column_count + columns).flatten(1)).view_as(frames) < mask_rate
