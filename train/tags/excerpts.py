# SPDX-License-Identifier: GPL-3.0-or-later
"""Lists the excerpts of the audio sets that the built-in taggers are trained and evaluated on."""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from train.common.audio import audio_files
from train.tags.tables import read_rows

EXCERPT_SECONDS = 30
# Limits on the training time, by set. Raising them should improve the models.
MAX_EXCERPTS = {
    "4q-emotion": 594,
    "gtzan": 77,
    "instrumental-debian": 387,
    "irmas": 397,
    "mir-1k": 30,
    "soundtracks": 167,
    "ultrastar-cc": 43,
}
MIN_TRACK_SECONDS = 20
MAX_EXCERPTS_PER_TRACK = 3
IRMAS_STRIDES = {"cla": 2, "pop_roc": 5, "cou_fol": 3, "jaz_blu": 12}  # Every nth recording of each genre is used.
GTZAN_STRIDE = 5  # After the first 8 clips of a genre: only blues and jazz have more.
MIR_1K_CLIPS_PER_EXCERPT, MIR_1K_STRIDE = 3, 2
SPEECH_CLIPS_PER_EXCERPT, SPEECH_STRIDE = 6, 3
TRAINING_SPEECH = "speech-debian/fillets-ng-data-cs"


@dataclass(frozen=True)
class Excerpt:
    """At most EXCERPT_SECONDS from `start_seconds` of the concatenated `files`."""

    set_name: str
    files: tuple[Path, ...]
    artist: str  # Or the nearest known unit: a game, a recording, a range of clips.
    start_seconds: int = 0

    @property
    def key(self) -> str:
        parts = self.files[0].parts
        return f"{'/'.join(parts[len(parts) - parts[::-1].index(self.set_name) - 1 :])}@{self.start_seconds}"

    def read_samples(self, max_seconds: int = EXCERPT_SECONDS) -> tuple[np.ndarray, int]:
        """Returns the mean of the channels, at the first file's rate, and that rate. Decodes only the excerpt."""
        clips, rate = [], 0
        for path in self.files:
            with soundfile.SoundFile(path) as file:
                file_rate = file.samplerate
                file.seek(self.start_seconds * file_rate)
                frames = file.read(max_seconds * file_rate, dtype="float32", always_2d=True)
            mono = frames @ np.full(frames.shape[1], 1 / frames.shape[1], np.float32)
            rate = rate or file_rate
            clips.append(mono if file_rate == rate else soxr.resample(mono, file_rate, rate))
        return np.concatenate(clips)[: max_seconds * rate], rate


def _list_clips(data_directory: Path) -> Iterator[Excerpt]:
    for row in read_rows(data_directory / "4q-emotion" / "panda_dataset_taffc_metadata.csv"):
        path = data_directory / "4q-emotion" / "audios" / f"{row['Song']}.mp3"
        yield Excerpt("4q-emotion", (path,), row["Artist"] or row["Song"])
    for path in audio_files(data_directory / "gtzan"):
        if int(path.stem[-2:]) < 8 or int(path.stem[-2:]) % GTZAN_STRIDE == 0:
            yield Excerpt("gtzan", (path,), path.stem[:-1])  # An artist's clips are consecutive.
    for path in audio_files(data_directory / "soundtracks"):
        yield Excerpt("soundtracks", (path,), f"soundtracks {(int(path.stem) - 1) % 30}")


def list_tracks(data_directory: Path) -> Iterator[Excerpt]:
    """Yields the first excerpt of each full-length track."""
    for set_name in ("jamendo", "ultrastar-cc", "instrumental-debian", "instrumental-real"):
        for path in audio_files(data_directory / set_name):
            artist = path.stem if set_name in {"jamendo", "instrumental-real"} else path.parent.name.split(" - ")[0]
            yield Excerpt(set_name, (path,), artist)


def _list_track_excerpts(tables_directory: Path, data_directory: Path) -> Iterator[Excerpt]:
    """Yields the excerpts that teacher-tags.csv has labelled, then others from the track's middle outwards."""
    labelled_starts: dict[Path, list[int]] = {}
    for row in read_rows(tables_directory / "teacher-tags.csv"):
        labelled_starts.setdefault(data_directory / row["set"] / row["path"], []).append(int(row["start_seconds"]))
    for track in list_tracks(data_directory):
        duration = soundfile.info(track.files[0]).duration
        if duration < MIN_TRACK_SECONDS:
            continue
        starts = labelled_starts.get(track.files[0], [])
        candidates = range(0, int(duration) - MIN_TRACK_SECONDS + 1, 10)
        for start in sorted(candidates, key=lambda start: abs(start + EXCERPT_SECONDS / 2 - duration / 2)):
            if len(starts) < MAX_EXCERPTS_PER_TRACK and all(abs(start - other) >= EXCERPT_SECONDS for other in starts):
                starts.append(start)
        yield from (Excerpt(track.set_name, track.files, track.artist, start) for start in starts)


def get_irmas_genre(path: Path) -> str:
    return re.findall(r"\[(\w+)\]", path.stem)[-1]


def _list_joined_clips(data_directory: Path) -> Iterator[Excerpt]:
    """Yields excerpts of the sets whose files are too short alone."""
    recordings = itertools.groupby(audio_files(data_directory / "irmas"), lambda path: path.stem.split("__")[0])
    triples = [clips for _, group in recordings if len(clips := tuple(group)) > 2]
    for genre, stride in IRMAS_STRIDES.items():
        for clips in [clips for clips in triples if get_irmas_genre(clips[0]) == genre][::stride]:
            yield Excerpt("irmas", clips, clips[0].stem)
    songs = itertools.groupby(audio_files(data_directory / "mir-1k"), lambda path: path.stem.rsplit("_", 1)[0])
    for song, group in itertools.islice(songs, 0, None, MIR_1K_STRIDE):
        yield Excerpt("mir-1k", tuple(group)[:MIR_1K_CLIPS_PER_EXCERPT], song.split("_")[0])
    speech = itertools.batched(audio_files(data_directory / TRAINING_SPEECH), SPEECH_CLIPS_PER_EXCERPT, strict=False)
    for clips in list(speech)[::SPEECH_STRIDE]:
        yield Excerpt("speech-debian", clips, clips[0].stem)


def list_excerpts(tables_directory: Path, data_directory: Path) -> list[Excerpt]:
    """Returns the excerpts of all sets in a fixed random order."""
    excerpts = [
        *_list_clips(data_directory),
        *_list_track_excerpts(tables_directory, data_directory),
        *_list_joined_clips(data_directory),
    ]
    random.Random(0).shuffle(excerpts)
    counters = {excerpt.set_name: itertools.count() for excerpt in excerpts}
    return [
        excerpt
        for excerpt in excerpts
        if next(counters[excerpt.set_name]) < MAX_EXCERPTS.get(excerpt.set_name, len(excerpts))
    ]
