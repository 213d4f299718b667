# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the tree and the forest on a directory of audio and .lab files, and writes them as model files."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sklearn
from scipy.ndimage import median_filter
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from train.common.audio import audio_files
from train.common.errors import InputError, run
from train.common.model_file import write_model
from train.common.trees import from_sklearn
from train.shallow.examples import Examples, Song, augment_examples, generate_noise_examples, plain
from train.shallow.features import FEATURES

type Classifier = DecisionTreeClassifier | RandomForestClassifier

# Many short recordings teach more than many windows of each.
UNLABELLED_WINDOWS_PER_SECOND = 2
NOISE_SHARE = 0.01
FOLDS = 4
SMOOTHING = 7  # Decisions, as in the detector's voice flag.


@dataclass(frozen=True)
class LabelledSong:
    artist: str
    examples: Examples


def create_classifiers() -> dict[str, Classifier]:
    """The depths and the number of trees are the paper's. The limit on leaves keeps the forest's file small."""
    return {
        "tree": DecisionTreeClassifier(criterion="entropy", max_depth=8, min_samples_leaf=50, random_state=0),
        "forest": RandomForestClassifier(
            64, criterion="entropy", max_depth=16, max_features=30, max_samples=0.3, min_samples_leaf=4,
            max_leaf_nodes=4096, random_state=0, n_jobs=-1,
        ),
    }  # fmt: skip


def fit_classifier(classifier: Classifier, examples: Examples) -> Classifier:
    if examples.voice.all() or not examples.voice.any():
        raise InputError("the labels must mark some time as sing, and leave some without")
    features = examples.features.copy()
    features[:, 0] = 0  # Gain moves this feature alone, so trees that never test it ignore gain.
    return classifier.fit(features, examples.voice)


def read_labelled(directory: Path) -> list[LabelledSong]:
    songs = []
    for path in audio_files(directory):
        if not path.with_suffix(".lab").exists():
            print(f"{path}: left out: it has no .lab file")
            continue
        song = Song.read(path)
        songs.append(LabelledSong(song.artist, plain(song)))
    if not songs:
        raise InputError(f"{directory}: no audio file has a .lab file of the same name beside it")
    return songs


def read_unlabelled(directories: Iterable[Path], random: np.random.Generator) -> Examples:
    paths = [path for directory in directories for path in audio_files(directory)]
    return Examples.join(
        augment_examples(Song.label_with_network(path), UNLABELLED_WINDOWS_PER_SECOND, random) for path in paths
    )


def cross_validate(classifier: Classifier, songs: list[LabelledSong], extra: Examples) -> float:
    """The pooled accuracy on songs whose artists were left out of training."""
    artists = sorted({song.artist for song in songs})
    if len(artists) < FOLDS:
        raise InputError(f"cross-validation needs songs by at least {FOLDS} artists")
    is_correct = []
    for fold in range(FOLDS):
        held_out = set(artists[fold::FOLDS])
        fit_classifier(
            classifier, Examples.join([extra, *(song.examples for song in songs if song.artist not in held_out)])
        )
        for scoring in (song.examples for song in songs if song.artist in held_out):
            smoothed = median_filter(classifier.predict_proba(scoring.features)[:, 1], SMOOTHING)
            is_correct.append((smoothed > 0.5) == scoring.voice)
    return float(np.concatenate(is_correct).mean())


def export(path: Path, classifier: Classifier, examples: Examples, provenance: dict[str, object]) -> None:
    if classifier.n_features_in_ != FEATURES:
        raise InputError(f"the classifier must take {FEATURES} features, not {classifier.n_features_in_}")
    tensors = from_sklearn(classifier) | {"training_mean": examples.mean_levels.mean(axis=0, dtype="d").astype("f")}
    write_model(path, tensors, type="trees", name=path.stem, provenance=provenance)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="audio files, each with a .lab file of the same name")
    parser.add_argument(
        "output", type=Path, help="the directory for voice-tree.safetensors and voice-forest.safetensors"
    )
    parser.add_argument("--unlabelled", type=Path, nargs="+", default=[], help="more music, for the CNN to label")
    parser.add_argument("--cross-validate", action="store_true", help="also print the accuracy on held-out artists")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    songs = read_labelled(options.directory)
    music = [read_unlabelled(options.unlabelled, random), *(song.examples for song in songs)]
    noise = generate_noise_examples(round(NOISE_SHARE * sum(len(part.voice) for part in music)), random)
    provenance: dict[str, object] = {
        "trainer": f"train.shallow.train, scikit-learn {sklearn.__version__}",
        "labelled_songs": len(songs),
        "model_labelled": [directory.name for directory in options.unlabelled],
    }
    for name, classifier in create_classifiers().items():
        if options.cross_validate:
            accuracy = cross_validate(classifier, songs, Examples.join([music[0], noise]))
            print(f"{name}: {accuracy:.1%} on held-out artists", flush=True)
        path = options.output / f"voice-{name}.safetensors"
        export(path, fit_classifier(classifier, Examples.join([*music, noise])), Examples.join(music), provenance)
        print(f"wrote {path}")


if __name__ == "__main__":
    run(main)
