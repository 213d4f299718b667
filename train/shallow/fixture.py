# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes tests/data/peers.safetensors: what librosa, scikit-learn and XGBoost give, for the C tests to match."""

from pathlib import Path

import numpy as np
import xgboost
from sklearn.ensemble import RandomForestClassifier

from train.common.library import SAMPLE_RATE
from train.common.model_file import write_model
from train.common.trees import Tensors, from_sklearn, from_xgboost
from train.shallow.peer import SLOT, librosa_features

CASES = 16


def compute_tree_references() -> Tensors:
    # Coarse values land exactly on thresholds, where the libraries' comparisons differ.
    table = np.round(np.random.default_rng(0).normal(size=(200, 6)) * 2).astype(np.float32)
    classes = np.abs(table[:, 0] + table[:, 1] * table[:, 2]).astype(np.int64) % 3
    cases = table[:CASES] + np.float32(0.5) * (np.arange(CASES, dtype=np.float32)[:, None] % 2)
    forest = RandomForestClassifier(4, max_depth=5, random_state=0).fit(table, classes > 0)
    boosters = [
        xgboost.XGBClassifier(n_estimators=4, max_depth=4).fit(table, target).get_booster()
        for target in (classes, classes > 0)
    ]
    matrix = xgboost.DMatrix(cases)
    margins = [booster.predict(matrix, output_margin=True).reshape(CASES, -1) for booster in boosters]
    contributions = [booster.predict(matrix, pred_contribs=True).reshape(CASES, -1) for booster in boosters]
    return {
        **from_sklearn(forest, "forest"),
        **from_xgboost(boosters, "boosted"),
        "cases": cases.ravel(),
        "probabilities": forest.predict_proba(cases)[:, 1].astype(np.float32),
        "margins": np.hstack(margins).ravel(),
        "contributions": np.hstack(contributions).ravel(),
    }


def compute_feature_references() -> Tensors:
    """For the signal that tests/unit/test_mfcc.c makes: whole, then with slots 1 to 3 and 8 silenced."""
    index = np.arange(SAMPLE_RATE, dtype=np.float64)
    signal = 0.3 * np.sin(2e-5 * index**2) + 0.02 * np.sin(index**2) * (1.2 + np.sin(index / 900))
    kept = ~np.isin(index // SLOT, (1, 2, 3, 8))
    return {"mfcc": librosa_features(np.array([signal, signal * kept], np.float32)).astype(np.float32).ravel()}


if __name__ == "__main__":
    write_model(
        Path("tests/data/peers.safetensors"), compute_tree_references() | compute_feature_references(), name="peers"
    )
