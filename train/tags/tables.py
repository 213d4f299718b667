# SPDX-License-Identifier: GPL-3.0-or-later
"""The feature tables of Lyberatos et al., with their labels and splits."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MID_LEVEL = ("Melody", "Articulation", "Rhythm Complexity", "Rhythm Stability", "Dissonance", "Atonality", "Mode")
GENRES = ("blues", "classical", "country", "disco", "hiphop", "jazz", "metal", "pop", "reggae", "rock")
FIRST_HARMONIC, FIRST_SIGNAL, FEATURE_COUNT, TOTAL_FEATURE_COUNT = 7, 39, 62, 84
MOOD_COLUMNS = slice(10, 66)


@dataclass(frozen=True)
class Table:
    """A row for each track. `features` has all 62 columns in the extractor's order; one that a table lacks is 0."""

    columns: list[str]
    features: np.ndarray
    tags: list[str]
    labels: np.ndarray
    exclusive: bool  # Each track has exactly one tag.
    tracks: np.ndarray
    groups: np.ndarray  # No artist is in two groups.

    def select_rows(self, chosen: np.ndarray) -> "Table":
        return Table(
            self.columns,
            self.features[chosen],
            self.tags,
            self.labels[chosen],
            self.exclusive,
            self.tracks[chosen],
            self.groups[chosen],
        )

    def get_column_indices(self, names: Sequence[str]) -> list[int]:
        return [self.columns.index(name) for name in names]


def read_rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def parse_numbers(rows: list[dict[str, str]], names: Sequence[str]) -> np.ndarray:
    return np.array([[float(row.get(name, 0)) for name in names] for row in rows])


def read_mood_table(directory: Path) -> Table:
    """MTG-Jamendo's validation tracks, grouped by artist."""
    rows = read_rows(directory / "jamendo-features.csv")
    header = list(rows[0])
    tags = header[MOOD_COLUMNS]
    columns = [name for name in header[1:] if name not in tags]
    artists = {row["track"]: row["artist"] for row in read_rows(directory / "jamendo-artists.tsv", "\t")}
    tracks = [row["Track"].removesuffix(".0") for row in rows]
    groups = np.array([artists[track] for track in tracks])
    return Table(
        columns, parse_numbers(rows, columns), tags, parse_numbers(rows, tags), False, np.array(tracks), groups
    )


def read_genre_table(directory: Path) -> Table:
    """GTZAN. The groups are the parts of the artist-disjoint split, and "none" for the clips that it leaves out."""
    columns = read_mood_table(directory).columns
    rows = read_rows(directory / "gtzan-features.csv")
    for row in rows:
        row |= {"Dominants": row["dom"], "Subdominants": row["sub"]}
    clips = [f"{GENRES[int(row['Track']) // 100000]}.{int(row['Track']) % 100000:05}" for row in rows]
    part_of = {
        Path(line).stem: part
        for part in ("train", "valid", "test")
        for line in (directory / f"gtzan-filtered-{part}.txt").read_text().split()
    }
    groups = np.array([part_of.get(clip, "none") for clip in clips])
    return Table(
        columns, parse_numbers(rows, columns), list(GENRES), parse_numbers(rows, GENRES), True, np.array(clips), groups
    )


def read_paper_test_mask(directory: Path) -> np.ndarray:
    return np.array([row["part"] == "test" for row in read_rows(directory / "gtzan-paper-split.tsv", "\t")])
