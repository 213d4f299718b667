# SPDX-License-Identifier: GPL-3.0-or-later
"""Explanation records from `voxlime analyze`."""

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import soundfile
import voxlime

from train.common.errors import InputError
from train.common.library import BUILD, SAMPLE_RATE, Floats


def explain_signals(signals: Mapping[str, Floats], *options: str) -> dict[str, voxlime.Moments]:
    """Runs `voxlime analyze` with `options` on mono signals at SAMPLE_RATE, and returns their explanations by name."""
    with tempfile.TemporaryDirectory() as directory:
        paths = {name: Path(directory, f"{index}.wav") for index, name in enumerate(signals)}
        for name, path in paths.items():
            soundfile.write(path, signals[name], SAMPLE_RATE, "FLOAT")
        command: list[str | Path] = [BUILD / "voxlime", "analyze", "-o", directory, *options, *paths.values()]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise InputError(result.stderr.strip())
        return {name: voxlime.read_log(path.with_suffix(".jsonl")).explanations for name, path in paths.items()}
