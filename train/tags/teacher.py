# SPDX-License-Identifier: GPL-3.0-or-later
"""Labels excerpts with musicnn, the teacher of the built-in taggers."""

import csv
from pathlib import Path

import numpy as np

from train.tags.excerpts import Excerpt
from train.tags.tables import read_rows

# Each network sees other patches, given as positions from 0 to 1 in the excerpt.
PATCH_POSITIONS = {"MSD": (0.15, 0.65), "MTT": (0.4, 0.9)}
# The other sets have real labels, and model labels only where teacher-tags.csv has them.
LABELLED_SETS = {"4q-emotion", "instrumental-debian", "instrumental-real", "jamendo", "ultrastar-cc"}


def label_excerpts(excerpts: list[Excerpt], tables_directory: Path, cache_directory: Path) -> dict[str, np.ndarray]:
    """Returns each excerpt's probability by tag, such as "msd:rock", or NaN. Runs only on uncached excerpts."""
    rows = read_rows(tables_directory / "teacher-tags.csv")
    tags = [name for name in rows[0] if ":" in name]
    labels = {f"{row['set']}/{row['path']}@{row['start_seconds']}": [row[tag] for tag in tags] for row in rows}
    cache_directory.mkdir(parents=True, exist_ok=True)
    with (cache_directory / "teacher.csv").open("a+", buffering=1, newline="") as file:
        file.seek(0)
        labels |= {key: values for key, *values in csv.reader(file)}
        if missing := [
            excerpt for excerpt in excerpts if excerpt.set_name in LABELLED_SETS and excerpt.key not in labels
        ]:
            from train.tags.musicnn import Musicnn, compute_patch

            networks = {name: Musicnn(name) for name in PATCH_POSITIONS}
            for excerpt in missing:
                samples, rate = excerpt.read_samples()
                probabilities = []
                for name, positions in PATCH_POSITIONS.items():
                    patches = [compute_patch(samples, rate, position) for position in positions]
                    probabilities += list(np.mean([networks[name].predict(patch) for patch in patches], axis=0))
                labels[excerpt.key] = [f"{probability:.3f}" for probability in probabilities]
                csv.writer(file).writerow([excerpt.key, *labels[excerpt.key]])
    return dict(
        zip(
            tags, np.array([labels.get(excerpt.key, ["nan"] * len(tags)) for excerpt in excerpts], float).T, strict=True
        )
    )
