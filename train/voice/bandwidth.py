# SPDX-License-Identifier: GPL-3.0-or-later
"""Refits a network's first dense layer, so that 16 kHz files give the same probabilities as full-band ones.

Resampling to 16 kHz attenuates the top mel bands, which only the last column of the convolutions' output covers. Least
squares replaces that column with its best estimate from the last two columns that the attenuation does not move.
"""

import argparse
from pathlib import Path

import soxr
import torch
from torch import Tensor, nn

from train.common import library
from train.common.audio import Samples, audio_files, read_mono
from train.common.errors import InputError, run
from train.voice.checkpoint import Checkpoint, load_checkpoint

LOW_RATE = 16000
EXCERPT_START_SECONDS, EXCERPT_END_SECONDS = 40, 48
# The weight of the squared change at LOW_RATE, relative to that of the squared estimation error.
INVARIANCE_WEIGHT = 3
RIDGE = 1e-2


def _compute_regressors(model: Checkpoint, flatten_index: int, samples: Samples) -> Tensor:
    """For each time step: the channels of the last two columns, and a constant 1."""
    frames = model.stage(torch.from_numpy(library.log_mel(samples)))
    columns = model.network[:flatten_index](frames[None, None, model.layout.first_frame : -2])[0]
    return torch.cat([columns[..., -2], columns[..., -1], torch.ones_like(columns[:1, :, 0])]).T.double()


@torch.no_grad()
def refit_dense_layer(model: Checkpoint, directory: Path) -> None:
    index = next(index for index, layer in enumerate(model.network) if isinstance(layer, nn.Flatten))
    full_band, low_rate = [], []
    for samples, rate in map(read_mono, audio_files(directory)):
        if len(samples) >= EXCERPT_END_SECONDS * rate:
            excerpt = samples[EXCERPT_START_SECONDS * rate : EXCERPT_END_SECONDS * rate]
            full_band.append(_compute_regressors(model, index, soxr.resample(excerpt, rate, library.SAMPLE_RATE)))
            limited = library.resample(soxr.resample(excerpt, rate, LOW_RATE), LOW_RATE)
            low_rate.append(_compute_regressors(model, index, limited))
    if not full_band:
        raise InputError(f"{directory}: no audio file lasts {EXCERPT_END_SECONDS} s")
    regressors = torch.cat(full_band)
    changes, channel_count = torch.cat(low_rate) - regressors, regressors.shape[1] // 2
    gram = regressors.T @ regressors + INVARIANCE_WEIGHT * changes.T @ changes + RIDGE * torch.eye(changes.shape[1])
    mapping = torch.linalg.solve(gram, regressors.T @ regressors[:, channel_count:-1]).float()

    _, dense, norm = model.network[index + 1 : index + 4]
    column_count = model.network[:index](torch.zeros(1, 1, library.WINDOW_FRAMES, library.BANDS)).shape[3]
    weights = dense.weight.view(len(dense.weight), channel_count, -1, column_count)
    mapped = torch.einsum("oct,rc->ort", weights[..., -1], mapping)
    weights[..., -2] += mapped[:, :channel_count]
    weights[..., -1] = mapped[:, channel_count:-1]
    norm.running_mean -= mapped[:, -1].sum(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the output of train.voice.train")
    parser.add_argument("songs", type=Path, help="a directory of full-band training songs")
    parser.add_argument("output", type=Path, help="the checkpoint to write")
    options = parser.parse_args()
    model = load_checkpoint(options.checkpoint)
    refit_dense_layer(model, options.songs)
    model.provenance["bandwidth_refit"] = True
    model.save(options.output)


if __name__ == "__main__":
    run(main)
