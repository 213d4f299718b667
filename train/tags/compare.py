# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares the C tagger's margins and SHAP values with XGBoost's own, on the trees of a tagger's file."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import xgboost
from safetensors.numpy import load_file

from train.common.errors import run
from train.tags.tables import TOTAL_FEATURE_COUNT
from train.tags.tagger import Tagger

TOLERANCE = 1e-5
CASES = 200
NO_PARENT = 2**31 - 1


def _build_tree(index: int, features: np.ndarray, values: np.ndarray, covers: np.ndarray) -> dict[str, object]:
    splits = features >= 0
    left = np.where(splits, 2 * np.cumsum(splits) - 1, -1)
    zeros = [0] * len(features)
    shape = {"num_deleted": 0, "num_feature": TOTAL_FEATURE_COUNT, "num_nodes": len(features), "size_leaf_vector": 1}
    return {
        "id": index,
        "tree_param": {key: str(value) for key, value in shape.items()},
        "left_children": left.tolist(),
        "right_children": (left + splits).tolist(),
        "parents": [NO_PARENT, *np.flatnonzero(splits).repeat(2).tolist()],
        "split_indices": features.clip(0).tolist(),
        "sum_hessian": covers.tolist(),
        **{key: values.tolist() for key in ("split_conditions", "base_weights", "loss_changes")},
        **{key: zeros for key in ("default_left", "split_type")},
        **{f"categories{key}": [] for key in ("", "_nodes", "_segments", "_sizes")},
    }


def read_trees(path: Path) -> dict[str, np.ndarray]:
    """Returns the tensors of the trees that the command uses, without the prefix of their names."""
    tensors = load_file(path)
    prefix = "extended_trees." if "extended_trees.base" in tensors else "trees."
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def build_booster(path: Path) -> xgboost.Booster:
    """Puts the trees into an empty booster whose objective leaves margins as they are."""
    tensors = read_trees(path)
    base, count = tensors["base"], len(tensors["sizes"])
    data = xgboost.DMatrix(np.zeros((1, TOTAL_FEATURE_COUNT)), base[None])
    model = json.loads(xgboost.train({"base_score": base.tolist()}, data, 0).save_raw("json"))
    ends = np.cumsum(tensors["sizes"])[:-1]
    parts = zip(*(np.split(tensors[key], ends) for key in ("features", "values", "covers")), strict=True)
    model["learner"]["gradient_booster"]["model"] |= {
        "gbtree_model_param": {"num_parallel_tree": "1", "num_trees": str(count)},
        "iteration_indptr": [0, count],
        "tree_info": tensors["outputs"].tolist(),
        "trees": [_build_tree(index, *arrays) for index, arrays in enumerate(parts)],
    }
    return xgboost.Booster(model_file=bytearray(json.dumps(model), "utf-8"))


def draw_threshold_cases(path: Path, count: int = CASES) -> np.ndarray:
    """Every feature lies exactly on one of the model's thresholds, or just below it."""
    tensors, random = read_trees(path), np.random.default_rng(0)
    rows = np.zeros((count, TOTAL_FEATURE_COUNT), np.float32)
    for column in set(tensors["features"]) - {-1}:
        rows[:, column] = random.choice(tensors["values"][tensors["features"] == column], count)
    return np.where(random.random(rows.shape) < 0.5, rows, np.nextafter(rows, -np.inf))


def compare_with_xgboost(path: Path) -> None:
    """Exits if they differ by more than the tolerance."""
    tagger, booster, rows = Tagger(path), build_booster(path), draw_threshold_cases(path)
    margins = booster.predict(xgboost.DMatrix(rows), output_margin=True)
    contributions = booster.predict(xgboost.DMatrix(rows), pred_contribs=True)
    shap = np.array([[tagger.compute_shap(features, tag) for tag in range(margins.shape[1])] for features in rows])
    margin_error = np.abs(tagger.get_field("margin", rows) - margins).max()
    shap_error = np.abs(np.dstack([shap, tagger.get_field("base", rows)]) - contributions).max()
    print(f"{path}: on {len(rows)} cases, margins differ by at most {margin_error:.1e}, SHAP by {shap_error:.1e}")
    if not max(margin_error, shap_error) <= TOLERANCE:
        sys.exit(f"error: the difference exceeds {TOLERANCE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    for path in parser.parse_args().models:
        compare_with_xgboost(path)


if __name__ == "__main__":
    run(main)
