# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains a tagger on a directory that holds a directory of audio files for each tag.

A track that lies in several tags' directories has all those tags. Tracks in the same directory below a tag's, such as
TAG/ARTIST/, are kept together when reliability is measured.
"""

import argparse
import hashlib
import sys
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from train.common.audio import audio_files, read_mono
from train.common.errors import InputError, run
from train.common.trees import from_xgboost
from train.tags import distil, export
from train.tags.columns import STABLE_COLUMNS
from train.tags.extractor import extract, feature_names
from train.tags.scores import predict_held_out
from train.tags.tables import FEATURE_COUNT, Table

FOLDS = 4
MAX_TAGS, MAX_NAME_BYTES, MAX_GROUP_BYTES = 128, 47, 31  # As in voxlime/tags.h.
RESERVED_GROUP_NAMES = ("type", "version", "file", "start", "end", "message", "groups")


@dataclass
class Track:
    features: np.ndarray
    artist: str
    tags: set[str] = field(default_factory=set)


def check_name(name: str, max_bytes: int) -> None:
    if any(unicodedata.category(letter) in {"Cc", "Cs"} for letter in name) or not 0 < len(name.encode()) <= max_bytes:
        raise InputError(f"{name!r}: a name must be printable text of 1 to {max_bytes} bytes")


def list_tag_directories(directory: Path) -> list[Path]:
    directories = sorted(
        path for path in directory.iterdir() if path.is_dir() and not path.name.startswith((".", "__MACOSX"))
    )
    if not 2 <= len(directories) <= MAX_TAGS:
        raise InputError(f"{directory}: expected 2 to {MAX_TAGS} subdirectories (one per tag), got {len(directories)}")
    for path in directories:
        check_name(path.name, MAX_NAME_BYTES)
    return directories


def read_tracks(directories: list[Path]) -> list[Track]:
    """Files with identical samples are one track, so that no copy is tested against its original."""
    tracks: dict[str, Track] = {}
    for directory in directories:
        files = audio_files(directory)
        print(f"{directory.name}: {len(files)} files", flush=True)
        for path in files:
            try:
                samples, rate = read_mono(path)
                key = hashlib.sha256(samples).hexdigest()
                if key not in tracks:
                    artist, *below = path.relative_to(directory).parts
                    tracks[key] = Track(extract(samples, rate).paper_values, artist if below else key)
                tracks[key].tags.add(directory.name)
            except InputError as error:
                print(f"warning: skipped {path}: {str(error).removeprefix(f'{path}: ')}", file=sys.stderr)
    return list(tracks.values())


def build_table(tracks: list[Track], tags: list[str]) -> Table:
    """Returns a table whose groups are the folds, which share no artist and are stratified by tag."""
    for tag in tags:
        artists = {track.artist for track in tracks if tag in track.tags}
        if len(artists) < FOLDS:
            raise InputError(f"{tag}: expected at least {FOLDS} tracks or artist directories, got {len(artists)}")
        if all(tag in track.tags for track in tracks):
            raise InputError(f"{tag}: every track has this tag, so it has no negative examples")
    labels = np.array([[tag in track.tags for tag in tags] for track in tracks], dtype=float)
    names, groups = np.array([track.artist for track in tracks]), np.zeros(len(tracks), int)
    rarest = (labels / labels.sum(axis=0)).argmax(axis=1)
    for fold, (_, held_out) in enumerate(StratifiedGroupKFold(FOLDS).split(labels, rarest, names)):
        groups[held_out] = fold
    features = np.array([track.features for track in tracks])
    return Table(
        feature_names()[:FEATURE_COUNT], features, tags, labels, bool(labels.sum() == len(labels)), names, groups
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("model", type=Path, help="the .safetensors file to write")
    parser.add_argument("--group", default="tags", help="what the output calls these tags (default: tags)")
    arguments = parser.parse_args()
    check_name(arguments.group, MAX_GROUP_BYTES)
    if arguments.group in RESERVED_GROUP_NAMES:
        raise InputError(f"--group {arguments.group!r} is a reserved key of the tag JSON")
    if arguments.model.suffix != ".safetensors":
        raise InputError(f"{arguments.model}: the model's name must end in .safetensors")
    directories = list_tag_directories(arguments.directory)
    table = build_table(read_tracks(directories), [directory.name for directory in directories])
    hyperparameters = distil.Hyperparameters(table.get_column_indices(STABLE_COLUMNS))
    predicted = predict_held_out(table, len(set(table.groups)), lambda part: distil.fit(part, hyperparameters))
    tags = [
        export.describe_tag(name, labels.mean(), labels, scores, table.tracks)
        for name, labels, scores in zip(table.tags, table.labels.T, predicted.T, strict=True)
    ]
    tensors = from_xgboost([distil.fit(table, hyperparameters)])
    provenance = f"Trained on {len(table.features)} tracks"
    export.write_tagger(arguments.model, tensors, arguments.group, tags, table.exclusive, provenance=provenance)
    for tag in tags:
        print(
            f"{tag['name']}: ROC-AUC {tag['reliability']}{'' if tag['reliable'] else ', too near chance to headline'}"
        )
    print(f"wrote {arguments.model}")


if __name__ == "__main__":
    run(main)
