# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the tree's and the forest's explanations, beside librosa and scikit-learn making the same ones."""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree
from threadpoolctl import threadpool_limits

from train.common.analyser import DECISION_SECONDS, Analyser, seconds_per_explanation
from train.common.audio import audio_files, read_mono
from train.common.errors import run
from train.common.library import BUILD, SAMPLE_RATE, Floats, resample
from train.common.markdown import heading, row
from train.shallow.features import FEATURES, windows_at
from train.shallow.peer import SLOT, SLOTS, librosa_features

DETECTORS = ("tree", "forest")
SECONDS = 20
COMPARED_DECISIONS = (40, 80, 120)


def rebuild_tree(features: NDArray[np.int32], values: Floats, tree_count: int) -> DecisionTreeClassifier:
    """Undoes train.common.trees.from_sklearn."""
    splits = features >= 0
    nodes = np.zeros(len(features), NODE_DTYPE)
    nodes["left_child"] = np.where(splits, 2 * np.cumsum(splits) - 1, -1)
    nodes["right_child"] = np.where(splits, 2 * np.cumsum(splits), -1)
    nodes["feature"], nodes["threshold"] = features, np.nextafter(values, np.float32(-np.inf))
    voice = values.astype(np.float64) * tree_count
    tree = DecisionTreeClassifier().fit(np.eye(2, FEATURES), [False, True])
    tree.tree_ = Tree(FEATURES, np.array([2]), 1)
    shares = np.stack([1 - voice, voice], axis=-1)[:, None].copy()
    tree.tree_.__setstate__({"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": shares})
    return tree


def rebuild_classifier(detector: str) -> DecisionTreeClassifier | RandomForestClassifier:
    """The built-in model, as scikit-learn had it."""
    tensors = load_file(BUILD.parent / "models" / f"voice-{detector}.safetensors")
    ends = np.cumsum(tensors["trees.sizes"])
    parts = zip(*(np.split(tensors[name], ends[:-1]) for name in ("trees.features", "trees.values")), strict=True)
    trees = [rebuild_tree(features, values, len(ends)) for features, values in parts]
    forest = RandomForestClassifier(len(trees)).fit(np.eye(2, FEATURES), [False, True])
    forest.estimators_ = trees
    return forest if len(trees) > 1 else trees[0]


def compute_baseline_weights(classifier: DecisionTreeClassifier | RandomForestClassifier, window: Floats) -> Floats:
    """Every mask goes through each library in one call."""
    masks = np.array(list(itertools.product((0, 1), repeat=SLOTS)), np.float32)
    scores = classifier.predict_proba(librosa_features(np.repeat(masks, SLOT, axis=1) * window))[:, 1]
    distance = 1 - np.sqrt(masks.mean(axis=1))
    return Ridge(alpha=1).fit(masks, scores, sample_weight=np.exp(-8 * distance**2)).coef_


def compare_detector(detector: str, samples: Floats) -> None:
    classifier, analyser = rebuild_classifier(detector), Analyser(detector, kind="temporal")
    times, difference = [], 0.0
    for decision in COMPARED_DECISIONS:
        window = windows_at(samples, np.array([decision * DECISION_SECONDS]))[0]
        start = time.process_time()
        weights = compute_baseline_weights(classifier, window)
        times.append(time.process_time() - start)
        difference = max(difference, np.abs(weights - analyser.explain(samples, decision)["weights"]).max())
    ours, theirs = seconds_per_explanation(detector, samples, kind="temporal"), min(times)
    row(detector, f"{ours * 1e3:.2f} ms", f"{theirs * 1e3:.0f} ms", f"{theirs / ours:.0f}", f"{difference:.0e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path, help="a directory, whose first song is used, from 30 s on")
    samples = resample(*read_mono(audio_files(parser.parse_args().songs)[0]))
    samples = samples[30 * SAMPLE_RATE : (30 + SECONDS) * SAMPLE_RATE]
    threadpool_limits(1)
    heading("Temporal explanation", "Voxlime", "librosa and scikit-learn", "Times faster", "Largest weight difference")
    for detector in DETECTORS:
        compare_detector(detector, samples)


if __name__ == "__main__":
    run(main)
