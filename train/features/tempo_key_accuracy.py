# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores the tempo and key of `voxlime tag`, and Essentia's, on the held-out half of the GTZAN clips."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from essentia import standard

from train.common.audio import read_mono
from train.common.errors import run
from train.features.annotations import TEMPO_TOLERANCE, Clip, add_clip_arguments, is_development_clip, read_clips
from train.tags import tables

METRICAL_LEVELS = (1, 2, 3, 1 / 2, 1 / 3)
CONFIDENCE_THRESHOLD = 0.7


def parse_key(name: str) -> int:
    """Converts a name such as "C# minor" to the numbering of `Clip.key`. An empty name gives -1."""
    if not name:
        return -1
    tonic = "C D EF G A B".index(name[0]) + {"#": 1, "b": -1}.get(name[1], 0)
    return tonic % 12 + 12 * name.endswith("minor")


def estimate_essentia_key(path: Path) -> int:
    samples, rate = read_mono(path)
    # The default frame lasts 93 ms at 44.1 kHz, so it is scaled to the clip's rate.
    frame_size = 4096 * rate // 44100
    tonic, mode, _ = standard.KeyExtractor(sampleRate=rate, frameSize=frame_size, hopSize=frame_size)(samples)
    return parse_key(f"{tonic} {mode}")


def print_scores(name: str, clips: list[Clip], is_correct: np.ndarray, confidences: np.ndarray | None = None) -> None:
    genres = np.array([clip.genre for clip in clips])
    genre_mean = np.mean([is_correct[genres == genre].mean() for genre in np.unique(genres)])
    print(f"{name}: {is_correct.mean():.1%} of {len(clips)} clips, {genre_mean:.1%} as a mean over genres")
    if confidences is not None:
        is_confident = confidences >= CONFIDENCE_THRESHOLD
        for label, selected in (("at least", is_confident), ("below", ~is_confident)):
            print(f"  confidence {label} {CONFIDENCE_THRESHOLD}: {is_correct[selected].sum()} of {selected.sum()}")


def print_tempo_scores(source: str, clips: list[Clip], bpm: np.ndarray, confidences: np.ndarray | None = None) -> None:
    hits = np.abs(bpm / np.outer(METRICAL_LEVELS, [clip.bpm for clip in clips]) - 1) <= TEMPO_TOLERANCE
    print_scores(f"Tempo, {source}", clips, hits[0], confidences)
    print_scores(f"Tempo at any metrical level, {source}", clips, hits.any(axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voxlime", type=Path)
    add_clip_arguments(parser)
    arguments = parser.parse_args()

    clips = [clip for clip in read_clips(arguments.clips, arguments.tables) if not is_development_clip(clip)]
    command = [arguments.voxlime, "tag", "--json", "--threads=1", "--", *(clip.path for clip in clips)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    results = [json.loads(line) for line in lines]
    bpm, bpm_confidences, key_confidences = (
        np.array([result.get(name, 0) for result in results]) for name in ("bpm", "bpm_confidence", "key_confidence")
    )
    print_tempo_scores("Voxlime", clips, bpm, bpm_confidences)
    print(f"No pulse: {np.sum(bpm == 0)} clips, which count as errors")
    table = tables.read_genre_table(arguments.tables)
    table_bpm = dict(zip(table.tracks, table.features[:, table.get_column_indices(["BPM"])[0]], strict=True))
    print_tempo_scores("Essentia (the paper's table)", clips, np.array([table_bpm[clip.path.stem] for clip in clips]))

    has_key = np.array([clip.key is not None for clip in clips])
    clips = [clip for clip in clips if clip.key is not None]
    expected = np.array([clip.key for clip in clips])
    actual = np.array([parse_key(result.get("key", "")) for result in results])[has_key]
    print_scores("Key, Voxlime", clips, actual == expected, key_confidences[has_key])
    print_scores("Key, Essentia", clips, np.array([estimate_essentia_key(clip.path) for clip in clips]) == expected)


if __name__ == "__main__":
    run(main)
