# SPDX-License-Identifier: GPL-3.0-or-later
import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

os.environ["MPLBACKEND"] = "agg"
ROOT = Path(__file__).resolve().parents[2]
CLIP_SECONDS = (1, 9)  # The demo clip has singing from 4 to 12 s.


def write_wav(path, samples, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Stereo int16 samples, their rate, and a WAV file of them."""
    path = tmp_path_factory.mktemp("audio") / "clip.wav"
    subprocess.run(["sndfile-convert", "-pcm16", ROOT / "demo/clip.opus", path], check=True)
    with wave.open(str(path)) as file:
        rate = file.getframerate()
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, file.getnchannels())
    samples = samples[CLIP_SECONDS[0] * rate : CLIP_SECONDS[1] * rate]
    samples = np.column_stack([samples[:, 0], samples[:, -1] // 2])
    write_wav(path, samples, rate)
    return samples, rate, path


@pytest.fixture(scope="session")
def run_command():
    def run(*arguments):
        command = [os.environ.get("VOXLIME", ROOT / "build/voxlime"), *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)
