# SPDX-License-Identifier: GPL-3.0-or-later
"""GTZAN clips with their tempo and key annotations, divided into a development half and a held-out half."""

import argparse
from pathlib import Path
from typing import NamedTuple

from train.common.errors import InputError
from train.tags import tables

TEMPO_TOLERANCE = 0.04


class Clip(NamedTuple):
    path: Path
    genre: str
    number: int
    bpm: float
    key: int | None
    """0 to 11 for the major keys from C, 12 to 23 for the minor keys."""


def add_clip_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clips", type=Path, help="a directory of files named like blues.00012.wav")
    parser.add_argument("tables", type=Path, help="the directory with gtzan-features.csv and gtzan-tempo-key.tsv")


def is_development_clip(clip: Clip) -> bool:
    """The tempo and key models are fitted to the clips with even numbers."""
    return clip.number % 2 == 0


def read_clips(clip_directory: Path, table_directory: Path) -> list[Clip]:
    rows = {row["clip"]: row for row in tables.read_rows(table_directory / "gtzan-tempo-key.tsv", "\t")}
    clips = []
    for path in sorted(clip_directory.iterdir()):
        if row := rows.get(path.stem):
            genre, number = path.stem.split(".")
            # The annotations count from A.
            mode, tonic = divmod(int(row["key"]), 12)
            key = None if mode < 0 else 12 * mode + (tonic + 9) % 12
            clips.append(Clip(path, genre, int(number), float(row["bpm"]), key))
    if not clips:
        raise InputError(f"{clip_directory}: no GTZAN clips")
    return clips
