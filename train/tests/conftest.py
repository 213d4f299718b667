# SPDX-License-Identifier: GPL-3.0-or-later
"""Fixtures that the training tests share."""

import numpy as np
import pytest
import soundfile

from train.common.library import SAMPLE_RATE
from train.voice.synthetic import generate_non_voice_sound


@pytest.fixture(scope="session")
def samples():
    """Four seconds of a synthesiser lead, then noise."""
    lead = np.resize(generate_non_voice_sound(0), 4 * SAMPLE_RATE)
    lead[2 * SAMPLE_RATE :] = 0
    return (lead + np.random.default_rng(0).normal(0, 0.01, len(lead))).astype(np.float32)


@pytest.fixture
def song_path(tmp_path, samples):
    """`samples` in a file, with the lead labelled as voice."""
    path = tmp_path / "songs" / "song.wav"
    path.parent.mkdir()
    soundfile.write(path, samples, SAMPLE_RATE, "FLOAT")
    path.with_suffix(".lab").write_text("0 2 sing\n2 4 nosing\n")
    return path
