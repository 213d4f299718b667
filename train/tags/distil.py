# SPDX-License-Identifier: GPL-3.0-or-later
"""Boosted trees that learn from a network's probabilities instead of the raw labels.

The trees are what runs and what SHAP explains. The network only supplies targets, for as many rows as they need.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import xgboost
from scipy.special import expit, logit, softmax
from torch.nn import functional

from train.tags.mlp import Scaler, compress_features, expand_features, fit_network
from train.tags.scores import compute_score
from train.tags.tables import FEATURE_COUNT, Table

DECAYS = (0.001, 0.003, 0.01, 0.03)
MAX_ROWS_PER_TRACK = 100


@dataclass(frozen=True)
class Hyperparameters:
    columns: list[int]
    decay: float = 0.01  # What `choose_hyperparameters` finds on both of the paper's tables.


class Teacher:
    def __init__(self, table: Table, hyperparameters: Hyperparameters) -> None:
        self.exclusive = table.exclusive
        self.scaler = Scaler.fit(table.features, hyperparameters.columns)
        self.offsets = 0 if table.exclusive else logit((table.labels.sum(axis=0) + 1) / (len(table.labels) + 2))
        _, group_of, sizes = np.unique(table.groups, return_inverse=True, return_counts=True)
        # An artist tags whole albums alike, so that many tracks by one say less than as many by several.
        weights = np.ones(len(group_of)) if table.exclusive else sizes[group_of] ** -0.5
        self.network = fit_network(
            self.scaler(table.features), table.labels, weights, self.compute_loss, hyperparameters.decay
        )

    def compute_loss(self, outputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        if self.exclusive:
            return functional.cross_entropy(outputs, labels)
        margins = outputs + torch.tensor(self.offsets, dtype=torch.float32)
        return functional.binary_cross_entropy_with_logits(margins, labels, reduction="sum") / len(labels)

    def predict(self, features: np.ndarray) -> np.ndarray:
        margins = self.network(self.scaler(features)).numpy() + self.offsets
        return softmax(margins, axis=1) if self.exclusive else expit(margins)


def choose_hyperparameters(splits: Sequence[tuple[Table, Table]], column_sets: Sequence[list[int]]) -> Hyperparameters:
    """Returns the hyperparameters whose teacher scores highest on the held-out parts."""

    def score_hyperparameters(hyperparameters: Hyperparameters) -> float:
        return sum(
            compute_score(held, Teacher(training, hyperparameters).predict(held.features)) for training, held in splits
        )

    return max(
        (Hyperparameters(columns, decay) for columns in column_sets for decay in DECAYS), key=score_hyperparameters
    )


def draw_neighbours(features: np.ndarray, exclusive: bool) -> np.ndarray:
    """Rows near the given ones, each moved by a share of the difference between two others."""
    # Exclusive tags have sharper borders, which take more rows and more trees to trace.
    count, share = (40000, 0.6) if exclusive else (12000, 0.3)
    count = min(count, MAX_ROWS_PER_TRACK * len(features))
    rows, first, second = np.random.default_rng(0).integers(len(features), size=(3, count))
    compressed = compress_features(features)
    return expand_features(compressed[rows] + share * (compressed[first] - compressed[second]), features[rows])


def fit_student(features: np.ndarray, targets: np.ndarray, columns: list[int], exclusive: bool) -> xgboost.Booster:
    """Trees over all 62 columns that split only on `columns`."""
    visible = np.zeros((len(features), FEATURE_COUNT), np.float32)
    visible[:, columns] = features[:, columns]
    settings = {"max_depth": 4, "eta": 0.25, "max_bin": 64, "nthread": 1}
    if not exclusive:
        return xgboost.train(settings | {"objective": "binary:logistic"}, xgboost.DMatrix(visible, targets), 50)

    def compute_gradients(margins: np.ndarray, _: xgboost.DMatrix) -> tuple[np.ndarray, np.ndarray]:
        probabilities = softmax(margins, axis=1)
        return probabilities - targets, np.maximum(2 * probabilities * (1 - probabilities), 1e-6)

    settings |= {"max_depth": 3, "eta": 0.8, "num_class": targets.shape[1], "base_score": 0}
    data = xgboost.DMatrix(visible, targets.argmax(axis=1))
    return xgboost.train(settings | {"objective": "multi:softprob"}, data, 300, obj=compute_gradients)


def fit(table: Table, hyperparameters: Hyperparameters, unlabelled: np.ndarray | None = None) -> xgboost.Booster:
    rows = draw_neighbours(table.features, table.exclusive)
    if unlabelled is not None:
        rows = np.vstack([rows, unlabelled])
    return fit_student(rows, Teacher(table, hyperparameters).predict(rows), hyperparameters.columns, table.exclusive)
