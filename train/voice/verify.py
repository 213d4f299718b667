# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks that the C evaluator, given an exported model, matches PyTorch given its checkpoint."""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from train.common import library
from train.common.audio import Samples, read_mono
from train.common.errors import run
from train.voice.checkpoint import Checkpoint, load_checkpoint
from train.voice.detect import detect_samples
from train.voice.options import add_bias_option

TOLERANCE = 1e-4
SECONDS = 30


@torch.no_grad()
def compute_probabilities(trained: Checkpoint, samples: Samples) -> NDArray[np.float32]:
    """PyTorch's probabilities by decision and output, with silence beyond both ends."""
    # The first frames past the end still overlap the last samples, and so do those before the start.
    margin = library.WINDOW_FRAMES // 2 * library.HOP
    log_mel = torch.from_numpy(library.log_mel(np.pad(samples, margin)))
    return trained.compute_logits(log_mel[None])[0].sigmoid().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the output of train.voice.train")
    parser.add_argument("model", type=Path, help="its export by train.voice.export, with the same --bias")
    parser.add_argument("audio", type=Path, nargs="+", help=f"files, of which the first {SECONDS} s are used")
    parser.add_argument("--save", type=Path, help="a CSV file for PyTorch's probabilities on the first file")
    add_bias_option(parser)
    options = parser.parse_args()
    trained = load_checkpoint(options.checkpoint)
    trained.add_voice_bias(options.bias)
    differences: list[np.ndarray] = []
    for path in options.audio:
        samples, rate = read_mono(path)
        samples = library.resample(samples[: SECONDS * rate], rate)
        # The command shifts `voice_early` to the time that it describes, so it has no column to compare directly.
        extra_columns = ["speech"] if "speech" in trained.layout.outputs else []
        indices = [list(trained.layout.outputs).index(name) for name in ["voice", *extra_columns]]
        decisions = detect_samples(options.model, samples, extra_columns=extra_columns)
        expected = compute_probabilities(trained, samples)[:, indices]
        if options.save and not differences:
            rows = np.column_stack([decisions.time, expected])
            np.savetxt(
                options.save, rows, "%.6f", ",", header=",".join(["time", "probability", *extra_columns]), comments=""
            )
        differences.append(np.abs(np.column_stack([decisions.probability, decisions.outputs]) - expected))
    max_difference = np.concatenate(differences).max()
    print(f"largest difference in probability: {max_difference:.1e} over {sum(map(len, differences))} decisions")
    if not max_difference <= TOLERANCE:
        sys.exit(f"error: the difference exceeds the tolerance of {TOLERANCE}")


if __name__ == "__main__":
    run(main)
