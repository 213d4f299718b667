# SPDX-License-Identifier: GPL-3.0-or-later
"""Learns the authors' mid-level values from the signal features, and compares that with a network on MFCCs."""

from pathlib import Path

import librosa
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from train.common.audio import read_mono
from train.common.markdown import heading, row
from train.common.model_file import write_model
from train.tags.columns import STABLE_COLUMNS
from train.tags.corpus import GTZAN_RATE, Corpus
from train.tags.mlp import Scaler, fit_network, optimise_network
from train.tags.scores import compute_correlations, split_folds
from train.tags.tables import FIRST_HARMONIC, MID_LEVEL, Table

PARTS = ("train", "valid", "test")
CROP_FRAMES = 256
GAIN = 10  # The targets vary by about a tenth.


class FromSignal:
    def __init__(self, tables: list[Table]) -> None:
        features = np.vstack([table.features for table in tables])
        weights = np.concatenate([np.full(len(table.features), 1 / len(table.features)) for table in tables])
        self.scaler = Scaler.fit(features, tables[0].get_column_indices(STABLE_COLUMNS))
        targets = GAIN * (features[:, :FIRST_HARMONIC] - 0.5)
        self.network = fit_network(self.scaler(features), targets, weights, functional.mse_loss, 2e-4)
        last = self.network[-1]
        last.weight /= GAIN
        last.bias.copy_(last.bias / GAIN + 0.5)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.network(self.scaler(features)).numpy()

    def write(self, path: Path) -> None:
        first, activation, last = self.network
        tensors = {f"input.{name}": np.array(value, np.float32) for name, value in vars(self.scaler).items()}
        for index, layer in enumerate((first, last)):
            tensors |= {f"layers.{index}.{name}": value.numpy() for name, value in layer.state_dict().items()}
        write_model(
            path,
            tensors,
            type="network",
            name=path.stem,
            provenance="Approximates the mid-level columns of the tables of Lyberatos et al.; see docs/tagging.md",
            input={"frames": 1, "bands": first.in_features},
            layers=[{"type": "dense", "slope": activation.negative_slope}, {"type": "dense"}],
        )


def compute_mfccs(files: list[Path]) -> torch.Tensor:
    """The paper's 40 coefficients, by clip, coefficient and frame."""
    clips = (librosa.util.fix_length(read_mono(file)[0], size=30 * GTZAN_RATE) for file in files)
    values = torch.tensor(np.array([librosa.feature.mfcc(y=clip, sr=GTZAN_RATE, n_mfcc=40) for clip in clips]))
    return (values - values.mean((0, 2), keepdim=True)) / values.std((0, 2), keepdim=True)


def predict_from_mfccs(inputs: torch.Tensor, targets: np.ndarray, held_out: torch.Tensor) -> np.ndarray:
    torch.manual_seed(0)
    blocks = [nn.Sequential(nn.Conv1d(width, 32, 5), nn.ReLU(), nn.MaxPool1d(2)) for width in (40, 32, 32)]
    network = nn.Sequential(*blocks, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(32, FIRST_HARMONIC))
    standardized_targets = torch.tensor((targets - targets.mean(axis=0)) / targets.std(axis=0), dtype=torch.float32)

    def batch_loss(rows: torch.Tensor) -> torch.Tensor:
        start = int(torch.randint(inputs.shape[2] - CROP_FRAMES, ()))
        return functional.mse_loss(network(inputs[rows, :, start : start + CROP_FRAMES]), standardized_targets[rows])

    optimise_network(network, batch_loss, np.ones(len(inputs)), 1000, 16)
    return network(held_out).detach().numpy() * targets.std(axis=0) + targets.mean(axis=0)


def compare_with_mfccs(corpus: Corpus) -> None:
    """Both from audio, on the same clips: each part of the artist-disjoint split is held out in turn."""
    clips, features, files = corpus.extract_gtzan()
    inputs, targets = compute_mfccs(files), clips.features[:, :FIRST_HARMONIC]
    by_mfccs, by_signal = np.zeros_like(targets), np.zeros_like(targets)
    for part in PARTS:
        others = [other for other in PARTS if other != part]
        held, training = clips.groups == part, np.isin(clips.groups, others)
        by_mfccs[held] = predict_from_mfccs(inputs[training], targets[training], inputs[held])
        rows = corpus.genres.select_rows(np.isin(corpus.genres.groups, others))
        by_signal[held] = FromSignal([rows, corpus.moods]).predict(features[held])
    scored = np.isin(clips.groups, PARTS)
    training_tracks, tracks = next(split_folds(corpus.moods, 5))
    on_tracks = FromSignal([corpus.genres, training_tracks]).predict(tracks.features)
    columns = [compute_correlations(targets[scored], predicted[scored]) for predicted in (by_mfccs, by_signal)]
    columns.append(compute_correlations(tracks.features[:, :FIRST_HARMONIC], on_tracks))
    heading("Feature", f"MFCCs ({scored.sum()} clips)", "Signal features", "Signal features, Jamendo table")
    for name, values in zip(MID_LEVEL, np.transpose(columns), strict=True):
        row(name, *values)
    row("Mean", *np.mean(columns, axis=1))


def main() -> None:
    corpus = Corpus(__doc__, "the model file to write")
    FromSignal([corpus.genres, corpus.moods]).write(corpus.paths.output)
    compare_with_mfccs(corpus)


if __name__ == "__main__":
    main()
