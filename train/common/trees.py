# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns scikit-learn's and XGBoost's trees into the tensors that core/model/trees.h describes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xgboost
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

type Tensors = dict[str, NDArray[np.generic]]


@dataclass(frozen=True)
class LinkedTree:
    """Arrays by node, the root first. A leaf's children are -1. A feature at or above a threshold goes right."""

    left: NDArray[np.int64]
    right: NDArray[np.int64]
    features: NDArray[np.int64]
    values: NDArray[np.float32]
    covers: NDArray[np.float32]
    output: int = 0

    def breadth_first(self) -> NDArray[np.int64]:
        levels = [np.zeros(1, np.int64)]
        while (splits := levels[-1][self.left[levels[-1]] >= 0]).size:
            levels.append(np.column_stack([self.left[splits], self.right[splits]]).ravel())
        return np.concatenate(levels)


def _tensors(name: str, trees: Sequence[LinkedTree], base: NDArray[np.float32]) -> Tensors:
    ordered = [(tree, tree.breadth_first()) for tree in trees]
    features = [np.where(tree.left < 0, -1, tree.features)[order] for tree, order in ordered]
    return {
        f"{name}.base": base.astype(np.float32),
        f"{name}.sizes": np.array([len(order) for _, order in ordered], np.int32),
        f"{name}.outputs": np.array([tree.output for tree in trees], np.int32),
        f"{name}.features": np.concatenate(features).astype(np.int32),
        f"{name}.values": np.concatenate([tree.values[order] for tree, order in ordered]).astype(np.float32),
        f"{name}.covers": np.concatenate([tree.covers[order] for tree, order in ordered]).astype(np.float32),
    }


def _first_float_above(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """scikit-learn sends a single-precision feature right when it exceeds a double-precision threshold."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, nearest, np.nextafter(nearest, np.float32(np.inf)))


def from_sklearn(model: DecisionTreeClassifier | RandomForestClassifier, name: str = "trees") -> Tensors:
    """A two-class tree or forest, as one output: the probability of the second class. Leaves out the covers."""
    if len(model.classes_) != 2:
        raise ValueError(f"the classifier must have two classes, not {len(model.classes_)}")
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = []
    for tree in members:
        share = tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1) / len(members)
        values = np.where(tree.children_left < 0, share, _first_float_above(tree.threshold))
        trees.append(
            LinkedTree(tree.children_left, tree.children_right, tree.feature, values, tree.weighted_n_node_samples)
        )
    tensors = _tensors(name, trees, np.zeros(1, np.float32))
    del tensors[f"{name}.covers"]
    return tensors


def _base_margins(booster: xgboost.Booster) -> NDArray[np.float32]:
    """The stored base score is in each objective's own units, so ask a copy whose leaves are all zero."""
    model = json.loads(booster.save_raw("json"))
    for tree in model["learner"]["gradient_booster"]["model"]["trees"]:
        tree["split_conditions"] = [0.0] * len(tree["split_conditions"])
    silent = xgboost.Booster(model_file=bytearray(json.dumps(model), "utf-8"))
    case = xgboost.DMatrix(np.zeros((1, booster.num_features())))
    return silent.predict(case, output_margin=True, validate_features=False).ravel()


def from_xgboost(boosters: Sequence[xgboost.Booster], name: str = "trees") -> Tensors:
    """The margins of boosters on the same features, side by side: one output per class or label of each."""
    trees = []
    base: list[float] = []
    for booster in boosters:
        model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        for tree, output in zip(model["trees"], model["tree_info"], strict=True):
            if any(tree["split_type"]) or int(tree["tree_param"]["size_leaf_vector"]) > 1:
                raise ValueError("categorical splits and leaves with several outputs are not supported")
            keys = ("left_children", "right_children", "split_indices", "split_conditions", "sum_hessian")
            left, right, features, values, covers = (np.array(tree[key]) for key in keys)
            trees.append(LinkedTree(left, right, features, values, covers, len(base) + output))
        base.extend(_base_margins(booster))
    return _tensors(name, trees, np.array(base, np.float32))
