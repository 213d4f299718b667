# SPDX-License-Identifier: GPL-3.0-or-later
"""Finding and decoding audio files."""

import io
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from train.common.errors import InputError

type Samples = NDArray[np.float32]

# libsndfile has no AAC or G.722, and stops in Opus files whose timestamps jitter, as FFmpeg's do.
FFMPEG_SUFFIXES = {".g722", ".m4a", ".opus"}
AUDIO_SUFFIXES = {".aif", ".aiff", ".au", ".caf", ".flac", ".mp3", ".oga", ".ogg", ".w64", ".wav", *FFMPEG_SUFFIXES}


def audio_files(directory: Path) -> list[Path]:
    """Every audio file under a directory, in a fixed order, without hidden ones such as macOS's `._NAME`."""
    if not directory.is_dir():
        raise InputError(f"{directory}: not a directory")
    found = directory.rglob("[!.]*")
    return sorted(path for path in found if path.suffix.lower() in AUDIO_SUFFIXES and path.is_file())


def _through_ffmpeg(path: Path) -> io.BytesIO:
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(path.absolute()), "-c:a", "pcm_f32be", "-f", "au", "-"]
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode:
        raise InputError(f"{path}: FFmpeg cannot decode it")
    return io.BytesIO(result.stdout)


def read_channels(path: Path) -> tuple[Samples, int]:
    """Returns samples by frame and channel, and their rate. Non-finite samples count as silence."""
    source = _through_ffmpeg(path) if path.suffix.lower() in FFMPEG_SUFFIXES else path
    try:
        samples, rate = soundfile.read(source, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: {error.error_string}") from None
    return np.nan_to_num(samples, copy=False, posinf=0, neginf=0), rate


def read_mono(path: Path) -> tuple[Samples, int]:
    """Returns the mean of the channels, and its rate."""
    samples, rate = read_channels(path)
    return samples @ np.full(samples.shape[1], 1 / samples.shape[1], dtype=np.float32), rate
