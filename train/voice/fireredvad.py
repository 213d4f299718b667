# SPDX-License-Identifier: GPL-3.0-or-later
"""Labels the songs of a directory with FireRedVAD's event detector, for train.voice.train --teacher-labels."""

import argparse
import os
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from train.common import library
from train.common.audio import Samples, audio_files, read_mono
from train.common.errors import InputError, run
from train.voice.corpus import Role, get_role, write_frame_labels
from train.voice.detect import detect_file

# Kaldi's default filterbank, which the model was trained on.
SAMPLE_RATE = 16000
FRAME_SIZE = 400
HOP = 160
FFT_SIZE = 512
BANDS = 80
PRE_EMPHASIS = 0.97
CMVN_HEADER = b"\0BDM " + struct.pack("<bibi", 4, 2, 4, BANDS + 1)


def _compute_log_mel(samples: Samples) -> Samples:
    frames = sliding_window_view(np.pad(samples * 2**15, (0, FRAME_SIZE)), FRAME_SIZE)[::HOP]
    frames = frames - frames.mean(1, keepdims=True)
    frames[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]
    power = np.abs(np.fft.rfft(frames * (np.hanning(FRAME_SIZE) ** 0.85).astype(np.float32), FFT_SIZE)) ** 2
    mels = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    edges, spacing = np.linspace(np.log1p(20 / 700), mels[-1], BANDS + 2, retstep=True)
    weights = (1 - np.abs(mels[:, None] - edges[1:-1]) / spacing).clip(min=0).astype(np.float32)
    return np.log((power @ weights).clip(min=np.finfo(np.float32).eps))


class FireRedVad:
    """`model_directory` contains fireredvad_aed.onnx and cmvn.ark."""

    def __init__(self, model_directory: Path) -> None:
        content = (model_directory / "cmvn.ark").read_bytes()
        if not content.startswith(CMVN_HEADER):
            raise InputError(f"{model_directory / 'cmvn.ark'}: expected a Kaldi matrix of 2 x {BANDS + 1} doubles")
        sums = np.frombuffer(content, "<f8", offset=len(CMVN_HEADER)).reshape(2, -1)
        self._mean, mean_square = (sums[:, :BANDS] / sums[0, BANDS]).astype(np.float32)
        self._deviation = np.sqrt(mean_square - self._mean**2)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession((model_directory / "fireredvad_aed.onnx").read_bytes(), options)

    def label_frames(self, path: Path) -> Samples:
        """The larger of the speech and singing probabilities, at each of Voxlime's frames of an audio file."""
        samples, rate = read_mono(path)
        features = (_compute_log_mel(signal.resample_poly(samples, SAMPLE_RATE, rate)) - self._mean) / self._deviation
        events = self._session.run(None, {self._session.get_inputs()[0].name: features[None]})[0][0]
        times = np.arange(-(-len(samples) * library.SAMPLE_RATE // rate), step=library.HOP) / library.SAMPLE_RATE
        event_times = (np.arange(len(events)) * HOP + FRAME_SIZE / 2) / SAMPLE_RATE
        return np.interp(times, event_times, events[:, :2].max(1)).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the training directory")
    parser.add_argument("model_directory", type=Path, help="pretrained_models/onnx_models of FireRedVAD's repository")
    parser.add_argument("labels", type=Path, help="the .npz file to write")
    parser.add_argument("--average-with", type=Path, help="a Voxlime model file, which supplies half of each label")
    options = parser.parse_args()
    model = FireRedVad(options.model_directory)
    names = [path.relative_to(options.directory) for path in audio_files(options.directory)]
    names = [name for name in names if get_role(name) == Role.SONGS]

    def label_song(name: Path) -> tuple[str, torch.Tensor]:
        probabilities = model.label_frames(options.directory / name)
        if options.average_with:
            decisions = detect_file(options.average_with, options.directory / name)
            times = np.arange(len(probabilities)) / library.FRAME_RATE
            probabilities = (probabilities + np.interp(times, decisions.time, decisions.probability)) / 2
        return name.as_posix(), torch.from_numpy(probabilities)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        labels = dict(pool.map(label_song, names))
    write_frame_labels(options.labels, labels)


if __name__ == "__main__":
    run(main)
