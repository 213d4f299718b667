# SPDX-License-Identifier: GPL-3.0-or-later
"""Our extractor's features for the audio sets, extracted once and kept in a cache directory."""

import argparse
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from train.common.audio import audio_files, read_mono
from train.common.library import resample
from train.tags import tables
from train.tags.excerpts import EXCERPT_SECONDS
from train.tags.extractor import extract

EXCERPT_POSITIONS = (0.3, 0.5, 0.7)
GTZAN_RATE = 22050
GAME_TRACKS = 5  # From each Debian package.


@dataclass(frozen=True)
class Songs:
    """Features of whole songs, and by song and position, of their excerpts: as they are, and at GTZAN's sample rate."""

    whole: np.ndarray
    excerpts: np.ndarray
    narrow: np.ndarray


def is_held_out(artist: str) -> bool:
    """True for the half of the artists whose scores are not used to choose settings."""
    return zlib.crc32(artist.encode()) % 2 == 1


def _extract_clip(path: Path) -> np.ndarray:
    return extract(*read_mono(path)).paper_values


def _extract_song(path: Path) -> np.ndarray:
    samples, rate = read_mono(path)
    starts = [max(int(position * len(samples)) - EXCERPT_SECONDS * rate // 2, 0) for position in EXCERPT_POSITIONS]
    excerpts = [samples[start : start + EXCERPT_SECONDS * rate] for start in starts]
    narrow = [extract(resample(excerpt, rate, GTZAN_RATE), GTZAN_RATE) for excerpt in excerpts]
    return np.array(
        [part.paper_values for part in (*(extract(audio, rate) for audio in (samples, *excerpts)), *narrow)]
    )


class Corpus:
    def __init__(self, description: str | None, output: str | None = None) -> None:
        """Takes its directories, and perhaps a path to write to, from the command line."""
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("tables", type=Path, help="the directory with the authors' tables")
        parser.add_argument("data", type=Path, help="the directory with the audio sets")
        parser.add_argument("cache", type=Path, help="where features are kept; delete it when the extractor changes")
        if output:
            parser.add_argument("output", type=Path, help=output)
        self.paths = parser.parse_args()
        self.genres, self.moods = tables.read_genre_table(self.paths.tables), tables.read_mood_table(self.paths.tables)

    def _load_or_extract(
        self, name: str, files: list[Path], measure: Callable[[Path], np.ndarray] = _extract_clip
    ) -> np.ndarray:
        path = self.paths.cache / f"{name}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, np.array([measure(file) for file in files]))
        return np.load(path)

    def extract_gtzan(self) -> tuple[tables.Table, np.ndarray, list[Path]]:
        """Returns, for the available clips, the authors' rows, our features and the files."""
        row_of = {clip: row for row, clip in enumerate(self.genres.tracks)}
        files = [file for file in audio_files(self.paths.data / "gtzan") if file.stem in row_of]
        return (
            self.genres.select_rows(np.array([row_of[file.stem] for file in files])),
            self._load_or_extract("gtzan", files),
            files,
        )

    def extract_songs(self) -> Songs:
        """Jamendo's songs, and game music whose file is large enough to hold a whole track."""
        files = audio_files(self.paths.data / "jamendo" / "train")
        for package in sorted((self.paths.data / "instrumental-debian").iterdir())[::2]:
            files += [file for file in audio_files(package) if 2e6 < file.stat().st_size < 8e6][:GAME_TRACKS]
        values = self._load_or_extract("songs", files, _extract_song)
        return Songs(values[:, 0], *np.split(values[:, 1:], 2, axis=1))
