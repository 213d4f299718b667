# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures which columns a shipped model can trust. columns.py records the choice."""

import numpy as np
from scipy.stats import rankdata

from train.common.markdown import heading, row
from train.tags.corpus import Corpus
from train.tags.mlp import compress_features
from train.tags.scores import compute_correlations
from train.tags.tables import FEATURE_COUNT


def measure_agreement(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By column: the rank correlation, and the mean shift from first to second in standard deviations of the first."""
    first, second = (compress_features(values.reshape(-1, FEATURE_COUNT)) for values in (first, second))
    shift = (second - first).mean(axis=0) / np.maximum(first.std(axis=0), 1e-9)
    return compute_correlations(rankdata(first, axis=0), rankdata(second, axis=0)), shift


def main() -> None:
    corpus = Corpus(__doc__)
    clips, features, _ = corpus.extract_gtzan()
    songs = corpus.extract_songs()
    whole = np.broadcast_to(songs.whole[:, None], songs.excerpts.shape)
    pairs = ((clips.features, features), (whole, songs.excerpts), (songs.excerpts, songs.narrow))
    results = np.transpose([measure for pair in pairs for measure in measure_agreement(*pair)])
    heading("Column", "Table and ours", "Shift", "Song and excerpt", "Shift", "Full band and 22 kHz", "Shift")
    for name, values in zip(clips.columns[:-1], results, strict=False):
        row(name, *(f"{value:.2f}" for value in values))


if __name__ == "__main__":
    main()
