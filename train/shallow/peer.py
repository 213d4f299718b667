# SPDX-License-Identifier: GPL-3.0-or-later
"""The same features by librosa, to check and to time the C ones against."""

import librosa
import numpy as np

from train.common.library import SAMPLE_RATE, Floats
from train.shallow.features import BANDS, FRAMES

SLOTS = FRAMES - 1
SLOT = SAMPLE_RATE // SLOTS


def librosa_features(windows: Floats) -> Floats:
    """Takes all the windows in one call, which is librosa's fastest way."""
    # librosa 0.5, which the paper used, reflected like this. Later releases differ in the very last sample.
    padded = np.pad(windows, ((0, 0), (SLOT, SLOT)), "reflect")
    power = librosa.feature.melspectrogram(
        y=padded, sr=SAMPLE_RATE, n_fft=2 * SLOT, hop_length=SLOT, window="boxcar", center=False, n_mels=BANDS
    )
    coefficients = librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=BANDS)
    both = np.concatenate([coefficients, librosa.feature.delta(coefficients, width=9, mode="nearest")], axis=-2)
    return np.concatenate([np.median(both, axis=-1), both.std(axis=-1)], axis=-1)
