# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a tagger's file, with each tag's measured reliability."""

from pathlib import Path

import numpy as np

from train.common.model_file import write_model
from train.common.trees import Tensors
from train.tags.scores import compute_tag_aucs

# A tag is reliable if its ROC-AUC reaches the first, and stays above the second in 95% of resamplings of the artists.
MIN_AUC, MIN_AUC_LOWER_BOUND = 0.62, 0.55
RESAMPLINGS = 200


def describe_tag(
    name: str, prior: float, labels: np.ndarray, scores: np.ndarray, artists: np.ndarray
) -> dict[str, object]:
    """Returns the tag's metadata. `scores` are held-out predictions for the rows of `labels`."""
    _, artist_indices = np.unique(artists, return_inverse=True)
    artist_count = artist_indices.max() + 1
    counts = np.random.default_rng(0).multinomial(artist_count, np.full(artist_count, 1 / artist_count), RESAMPLINGS)
    samples = (np.arange(len(labels)).repeat(draw[artist_indices]) for draw in counts)
    resampled = np.nan_to_num([compute_tag_aucs(labels[rows], scores[rows]) for rows in samples], nan=0.5)
    auc = float(compute_tag_aucs(labels, scores))
    is_reliable = auc >= MIN_AUC and np.quantile(resampled, 0.05) > MIN_AUC_LOWER_BOUND
    return {"name": name, "prior": round(float(prior), 5), "reliability": round(auc, 3), "reliable": bool(is_reliable)}


def write_tagger(
    path: Path, tensors: Tensors, group: str, tags: list[dict[str, object]], exclusive: bool, **metadata: object
) -> None:
    link = "softmax" if exclusive else "logistic"
    write_model(path, tensors, type="tagger", name=path.stem, group=group, link=link, tags=tags, **metadata)
