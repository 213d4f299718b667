# SPDX-License-Identifier: GPL-3.0-or-later
"""The C front end, so that training hears exactly what the product does. `make` builds the library."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from voxlime import front_end

from train.common.errors import InputError

type Floats = NDArray[np.float32]

BUILD = Path(__file__).resolve().parents[2] / "build"

SAMPLE_RATE: int = front_end.RATE
HOP: int = front_end.HOP
BINS: int = front_end.BINS
FRAME_SIZE = 2 * (BINS - 1)
BANDS: int = front_end.BANDS
WINDOW_FRAMES: int = front_end.WINDOW_FRAMES
DECISION_FRAMES = 9
FRAME_RATE = SAMPLE_RATE // HOP
MEL_FLOOR = 1e-7


@contextmanager
def convert_input_errors() -> Iterator[None]:
    """Raises the package's ValueError and OSError as InputError."""
    try:
        yield
    except (ValueError, OSError) as error:
        raise InputError(str(error)) from None


def resample(samples: Floats, rate: int, to_rate: int = SAMPLE_RATE) -> Floats:
    with convert_input_errors():
        return front_end.resample(np.asarray(samples, np.float32), rate, to_rate)


def spectrogram(samples: Floats) -> Floats:
    """Magnitudes by frame and bin, of mono audio at SAMPLE_RATE. Frame t is centred on sample HOP * t."""
    return front_end.compute_spectrogram(np.asarray(samples, np.float32))


def log_mel(samples: Floats) -> Floats:
    """Values by frame and band, of mono audio at SAMPLE_RATE."""
    return front_end.compute_log_mel(np.asarray(samples, np.float32))


def mel_filterbank(pitch: float = 1) -> Floats:
    """Weights by band and bin, which hear the sound `pitch` times higher (0.7 to 1.4)."""
    return front_end.compute_mel_filters(pitch)
