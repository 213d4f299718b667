# SPDX-License-Identifier: GPL-3.0-or-later
"""The paper's classifiers, and its measures of importance."""

from dataclasses import dataclass

import numpy as np
import xgboost

from train.tags.scores import compute_score
from train.tags.tables import Table

GENRE_SETTINGS = {"objective": "multi:softprob", "num_class": 10, "max_depth": 2, "eta": 0.3, "tree_method": "exact"}
MOOD_SETTINGS = {
    "objective": "binary:logistic",
    "max_depth": 3,
    "eta": 0.1,
    "gamma": 7.5628,
    "min_child_weight": 6,
    "max_bin": 64,
}
SHUFFLES = 5


@dataclass(frozen=True)
class Classifier:
    booster: xgboost.Booster
    columns: list[int]

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.booster.inplace_predict(features[:, self.columns])

    def count_splits(self) -> np.ndarray:
        counts = self.booster.get_score(importance_type="weight")
        return np.array([counts.get(f"f{index}", 0) for index in range(len(self.columns))])

    def compute_permutation_losses(self, table: Table, shuffles: int = SHUFFLES) -> np.ndarray:
        """How far the score falls when each column is shuffled."""
        random = np.random.default_rng(0)
        losses = np.full(len(self.columns), compute_score(table, self.predict(table.features)))
        for index, column in enumerate(self.columns):
            shuffled = table.features.copy()
            for _ in range(shuffles):
                random.shuffle(shuffled[:, column])
                losses[index] -= compute_score(table, self.predict(shuffled)) / shuffles
        return losses

    def compute_shap_values(self, table: Table) -> np.ndarray:
        """Tracks by tags by columns."""
        return self.booster.predict(xgboost.DMatrix(table.features[:, self.columns]), pred_contribs=True)[..., :-1]


def fit(table: Table, columns: list[int]) -> Classifier:
    labels = table.labels.argmax(axis=1) if table.exclusive else table.labels
    settings, rounds = (GENRE_SETTINGS, 100) if table.exclusive else (MOOD_SETTINGS, 70)
    data = xgboost.DMatrix(table.features[:, columns], labels)
    return Classifier(xgboost.train(settings | {"nthread": 1, "base_score": 0.5}, data, rounds), columns)
