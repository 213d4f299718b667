# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs `voxlime detect`, so that figures come from the code that ships."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from train.common.errors import InputError
from train.common.library import BUILD, SAMPLE_RATE


@dataclass(frozen=True)
class Decisions:
    """`outputs` has a column for each of the extra columns that were requested."""

    time: NDArray[np.float64]
    probability: NDArray[np.float64]
    voice: NDArray[np.bool_]
    outputs: NDArray[np.float64]


def detect_file(model: Path, audio: Path, extra_columns: Sequence[str] = ()) -> Decisions:
    columns = ",".join(["time", "probability", "voice", *extra_columns])
    command: list[str | Path] = [BUILD / "voxlime", "detect", "--model", model, "--columns", columns, audio.absolute()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise InputError(result.stderr.strip())
    rows = np.loadtxt(result.stdout.splitlines()[1:], delimiter=",", ndmin=2)
    return Decisions(rows[:, 0], rows[:, 1], rows[:, 2] > 0, rows[:, 3:])


def detect_samples(
    model: Path, samples: NDArray[np.floating], rate: int = SAMPLE_RATE, extra_columns: Sequence[str] = ()
) -> Decisions:
    with tempfile.TemporaryDirectory() as directory:
        audio = Path(directory) / "audio.wav"
        soundfile.write(audio, samples, rate, "FLOAT")
        return detect_file(model, audio, extra_columns)
