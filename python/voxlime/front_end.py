# SPDX-License-Identifier: GPL-3.0-or-later
"""The detectors' own front end, for training and comparison. Frame t is centred on sample HOP * t at RATE."""

from numpy.typing import ArrayLike

from voxlime import _core
from voxlime._arrays import Audio, Floats, check_rate, to_floats, to_real_array, view_floats

RATE = _core.RATE
HOP = _core.HOP
BINS = _core.BINS
BANDS = _core.BANDS
WINDOW_FRAMES = _core.WINDOW_FRAMES


def resample(audio: ArrayLike, rate: int, to_rate: int = RATE) -> Floats:
    """Downmixes and resamples."""
    array = to_real_array("audio", audio)
    mono = Audio(array, rate).read_mono() if array.size else to_floats("audio", array).reshape(0)
    rate, to_rate = check_rate(rate), check_rate(to_rate)
    return mono.copy() if rate == to_rate else view_floats(_core.resample(mono, rate, to_rate))


def compute_spectrogram(audio: ArrayLike, rate: int = RATE) -> Floats:
    """Magnitudes, as (frames, BINS)."""
    return view_floats(_core.compute_frames(resample(audio, rate), False), -1, BINS)


def compute_log_mel(audio: ArrayLike, rate: int = RATE) -> Floats:
    """Natural logarithms of mel magnitudes, as (frames, BANDS)."""
    return view_floats(_core.compute_frames(resample(audio, rate), True), -1, BANDS)


def compute_mel_filters(pitch: float = 1) -> Floats:
    """Weights as (BANDS, BINS), which shift the spectrum up by the factor `pitch`."""
    if not 0.7 <= pitch <= 1.4:
        raise ValueError(f"pitch must be from 0.7 to 1.4, got {pitch}")
    return view_floats(_core.compute_mel_filters(pitch), BANDS, BINS)


def compute_mfcc(windows: ArrayLike) -> tuple[Floats, Floats]:
    """The trees' features for each second of audio in (count, RATE), and their mel levels by frame and band."""
    samples = to_floats("windows", windows)
    if samples.shape[1:] != (RATE,):
        raise ValueError(f"windows must have shape (count, {RATE}), got {samples.shape}")
    features, levels = _core.compute_mfcc(samples)
    return view_floats(features, -1, _core.MFCC_FEATURES), view_floats(levels, -1, _core.MFCC_FRAMES, _core.MFCC_BANDS)
