# SPDX-License-Identifier: GPL-3.0-or-later
"""Masked training must use the block edges and the fill of the default explanations."""

import torch

from train.voice.masking import compute_trailing_mean, sample_mask


def test_mask_edges_lie_on_the_explanation_grids():
    torch.manual_seed(0)
    mask = sample_mask(torch.zeros(64, 115, 80))
    time_edges, band_edges = (mask.diff(dim=1).any(2).any(0), mask.diff(dim=2).any(1).any(0))
    assert (time_edges.nonzero()[:, 0] + 1).tolist() == list(range(8, 115, 9))
    assert (band_edges.nonzero()[:, 0] + 1).tolist() == [8, 17, 20, 26, 35, 40, 44, 53, 60, 62, 71]


def test_fill_is_the_mean_of_the_last_115_frames():
    frames = torch.arange(200.0)[None, :, None].expand(1, 200, 80)
    assert compute_trailing_mean(frames)[0, [10, 114, 199], 0].tolist() == [5, 57, 142]
