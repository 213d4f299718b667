# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores, and the folds on which they are measured."""

from collections.abc import Callable, Iterator

import numpy as np
import xgboost
from scipy.stats import rankdata
from sklearn.model_selection import GroupKFold

from train.tags.tables import Table


def compute_tag_aucs(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The ROC-AUC of each column; NaN where it has only one class."""
    positives = labels.sum(axis=0)
    pairs = positives * (len(labels) - positives)
    wins = (rankdata(scores, axis=0) * labels).sum(axis=0) - positives * (positives + 1) / 2
    return wins / np.where(pairs > 0, pairs, np.nan)


def compute_score(table: Table, predicted: np.ndarray) -> float:
    """Accuracy for exclusive tags, and otherwise the mean ROC-AUC of the tags that occur."""
    if table.exclusive:
        return float(np.mean(predicted.argmax(axis=1) == table.labels.argmax(axis=1)))
    return float(np.nanmean(compute_tag_aucs(table.labels, predicted)))


def split_folds(table: Table, count: int) -> Iterator[tuple[Table, Table]]:
    """Training and held-out parts that share no group."""
    for training, held_out in GroupKFold(count).split(table.features, groups=table.groups):
        yield table.select_rows(training), table.select_rows(held_out)


def predict_held_out(table: Table, count: int, fit: Callable[[Table], xgboost.Booster]) -> np.ndarray:
    """For each row, the scores from a model that saw nothing of its group."""
    predicted = np.zeros(table.labels.shape)
    for training, held_out in split_folds(table, count):
        booster = fit(training)
        scores = booster.inplace_predict(held_out.features)
        if not table.exclusive:
            # A tag that is common in one fold is rare in the rest, so its raw scores would be lowest just there.
            scores = scores / booster.inplace_predict(training.features).mean(axis=0)
        predicted[np.isin(table.groups, held_out.groups)] = scores
    return predicted


def compute_correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's, column by column; 0 where a column is constant."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    return (first * second).sum(axis=0) / np.maximum(np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0)), 1e-30)
