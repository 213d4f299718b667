# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares `voxlime features` on GTZAN clips with the paper's table."""

import argparse
import csv
import subprocess
from pathlib import Path

import numpy as np

from train.common.audio import audio_files
from train.common.errors import InputError, run
from train.features.annotations import add_clip_arguments
from train.tags import tables

TARGET_ERROR, TARGET_COUNT = 0.03, 18


def build_features_command(voxlime: Path, files: list[Path]) -> list[str | Path]:
    """Prints the 22 signal features that GTZAN's table has."""
    return [voxlime, "features", "--threads=1", "--only=signal", "--without=Vocal-Instrumental", "--", *files]


def extract_rows(voxlime: Path, files: list[Path]) -> list[dict[str, str]]:
    result = subprocess.run(build_features_command(voxlime, files), stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise InputError(f"{voxlime} failed")
    return list(csv.DictReader(result.stdout.splitlines()))


def is_held_out(clip: str) -> bool:
    """Every third clip had no part in any choice of method."""
    return int(clip.split(".")[1]) % 3 == 2


def print_errors(names: list[str], ours: np.ndarray, theirs: np.ndarray) -> None:
    errors = np.abs(ours / theirs - 1)
    medians, tails = np.median(errors, axis=0), np.quantile(errors, 0.9, axis=0)
    print("| Feature | Median error | 90th percentile | Correlation |\n|---|---|---|---|")
    for index, name in enumerate(names):
        correlation = np.corrcoef(ours[:, index], theirs[:, index])[0, 1]
        print(f"| {name} | {medians[index]:.2%} | {tails[index]:.2%} | {correlation:.3f} |")
    print(f"\n{np.sum(medians <= TARGET_ERROR)} of {len(names)} within {TARGET_ERROR:.0%} (target: {TARGET_COUNT})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voxlime", type=Path)
    add_clip_arguments(parser)
    parser.add_argument("--part", choices=("held-out", "development", "all"), default="held-out")
    arguments = parser.parse_args()

    table = tables.read_genre_table(arguments.tables)
    row_of = {clip: row for row, clip in enumerate(table.tracks)}
    files = [path for path in audio_files(arguments.clips) if path.stem in row_of]
    if arguments.part != "all":
        files = [path for path in files if is_held_out(path.stem) == (arguments.part == "held-out")]
    if not files:
        raise InputError(f"{arguments.clips}: no GTZAN clips")

    rows = extract_rows(arguments.voxlime, files)
    names = list(rows[0])[1:]
    ours = tables.parse_numbers(rows, names)
    theirs = table.features[[row_of[path.stem] for path in files]][:, table.get_column_indices(names)]
    print(f"{len(files)} clips ({arguments.part})\n")
    print_errors(names, ours, theirs)


if __name__ == "__main__":
    run(main)
