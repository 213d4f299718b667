# SPDX-License-Identifier: GPL-3.0-or-later
"""The C library's MFCC features, as in voxlime/mfcc.h."""

import numpy as np
from numpy.typing import NDArray
from voxlime import front_end

from train.common.library import SAMPLE_RATE, Floats

FRAMES = 11
BANDS = 30
FEATURES = 4 * BANDS


def windows_at(samples: Floats, seconds: NDArray[np.floating]) -> Floats:
    """The second of audio around each time, with silence beyond the ends."""
    padded = np.pad(samples, (SAMPLE_RATE // 2, SAMPLE_RATE // 2 + 1))
    starts = np.round(seconds * SAMPLE_RATE).astype(np.int64)
    return np.lib.stride_tricks.sliding_window_view(padded, SAMPLE_RATE)[starts]


def extract(windows: Floats) -> tuple[Floats, Floats]:
    """Returns each window's features, and its mel levels by frame and band."""
    return front_end.compute_mfcc(windows)
