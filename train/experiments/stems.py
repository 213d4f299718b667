# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores explanations against separate vocal and backing tracks, and checks them for bias where there is no voice."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import yaml
from numpy.typing import NDArray
from voxlime import Moment, Moments

from train.common import library
from train.common.audio import audio_files
from train.common.errors import InputError, run
from train.common.library import FRAME_RATE, FRAME_SIZE, SAMPLE_RATE, Floats
from train.common.markdown import heading, row
from train.experiments.records import explain_signals

GRID_OPTIONS = {"6 × 4": (), "12 × 9": ("--grid", "12x9")}  # noqa: RUF001
STEM_SECONDS = 20
SONG_SECONDS = 30


@dataclass(frozen=True)
class Stems:
    """A vocal and a backing of equal energy."""

    name: str
    vocal: Floats
    backing: Floats


def _read_start(path: Path, seconds: int) -> Floats:
    samples, rate = soundfile.read(path, seconds * soundfile.info(path).samplerate, dtype="float32", always_2d=True)
    return library.resample(samples.mean(axis=1), rate)


def _mix_tracks(tracks: Sequence[Floats], length: int) -> Floats:
    mix = np.sum([np.pad(track, (0, length - len(track))) for track in tracks], axis=0)
    return np.asarray(0.05 * mix / mix.std(), np.float32)


def read_stems(directory: Path) -> Iterator[Stems]:
    """Reads the MedleyDB songs under `directory` that have a singer."""
    for metadata in sorted(directory.glob("*/*_METADATA.yaml")):
        tracks: dict[bool, list[Floats]] = {True: [], False: []}
        for stem in yaml.safe_load(metadata.read_text())["stems"].values():
            for raw in stem["raw"].values():
                samples = _read_start(metadata.with_name(raw["filename"]), STEM_SECONDS)
                tracks["singer" in raw["instrument"]].append(samples)
        if tracks[True]:
            length = max(map(len, tracks[True] + tracks[False]))
            yield Stems(metadata.parent.name, _mix_tracks(tracks[True], length), _mix_tracks(tracks[False], length))


def _find_vocal_components(excess_power: Floats, explanation: Moment) -> NDArray[np.bool_]:
    """`excess_power` is the vocal's power spectrogram minus the backing's."""
    frames = np.maximum(np.ceil(np.array(explanation.record["edges_seconds"]) * FRAME_RATE), 0).astype(int)
    bins = np.ceil(np.array(explanation.record["edges_hertz"]) * FRAME_SIZE / SAMPLE_RATE).astype(int)
    spectra = [spectrogram.sum(axis=0) for spectrogram in np.split(excess_power, frames)[1:-1]]
    return np.array([band.sum() > 0 for spectrum in spectra for band in np.split(spectrum, bins)[1:-1]])


def _format_decibels(energy: float, reference: float) -> str:
    return f"{10 * np.log10(energy / reference):+.1f} dB" if energy else "silent"


def _compute_energy(samples: Floats) -> float:
    return float(np.square(samples, dtype=np.float64).sum())


def score_stems(songs: Sequence[Stems], logs: dict[str, Moments]) -> list[str]:
    top_hits, all_hits, drops, is_named = [], [], [], []
    input_energy = vocal_energy = backing_energy = 0.0
    for song in songs:
        explanations = logs[song.name]
        excess_power = library.spectrogram(song.vocal) ** 2 - library.spectrogram(song.backing) ** 2
        for explanation in (explanation for explanation in explanations if explanation.record["voice"]):
            is_vocal = _find_vocal_components(excess_power, explanation)
            top_hits.extend(is_vocal[explanation.record["mask"]])
            all_hits.extend(is_vocal)
            drops.append(explanation.record["drop"])
            is_named.append(explanation.names_area)
        input_energy += _compute_energy(song.backing)
        vocal_energy += _compute_energy(explanations.mask_audio(song.vocal, SAMPLE_RATE))
        backing_energy += _compute_energy(explanations.mask_audio(song.backing, SAMPLE_RATE))
    return [
        str(len(drops)),
        *(f"{np.mean(values):.0%}" for values in (is_named, top_hits, all_hits)),
        f"{np.mean(drops):.2f}",
        _format_decibels(vocal_energy, backing_energy),
        _format_decibels(vocal_energy, input_energy),
    ]


def print_stem_table(songs: Sequence[Stems], model_options: Sequence[str]) -> None:
    mixes = {song.name: song.vocal + song.backing for song in songs}
    heading(
        *("Grid", "Voiced windows", "Area named", "Top components on the voice", "Chance", "Mean drop"),
        *("Listen: voice over backing", "Listen: voice level"),
    )
    for grid, options in GRID_OPTIONS.items():
        row(grid, *score_stems(songs, explain_signals(mixes, *options, *model_options)))


def _format_leading_band(explanations: Sequence[Moment], rank: Callable[[Floats], Floats]) -> str:
    """Returns the band that most often holds the highest positive value of `rank(weights)`, and how often it does."""
    scores = [(rank(np.array(item.record["weights"], np.float32)), item.weights.shape[1]) for item in explanations]
    counts = np.bincount([values.argmax() % band_count for values, band_count in scores if values.max() > 0])
    low, high = explanations[0].record["edges_hertz"][counts.argmax() :][:2]
    return f"{counts.max() / len(explanations):.0%} ({low:.0f} to {high:.0f} Hz)"


def score_voiceless_windows(logs: dict[str, Moments]) -> list[str]:
    voiceless = [item for explanations in logs.values() for item in explanations if not item.record["voice"]]
    return [
        str(len(voiceless)),
        f"{np.mean([item.names_area for item in voiceless]):.0%}",
        *(_format_leading_band(voiceless, rank) for rank in (np.abs, np.positive, np.negative)),
    ]


def print_voiceless_table(songs: Sequence[Stems], song_directory: Path, model_options: Sequence[str]) -> None:
    starts = {path.stem: _read_start(path, SONG_SECONDS) for path in audio_files(song_directory)}
    logs = explain_signals({song.name: song.backing for song in songs}, *model_options)
    heading("Audio", "Voiceless windows", "Area named", "Largest weight", "Top supporting", "Top opposing")
    row("Backings", *score_voiceless_windows(logs))
    row("Songs", *score_voiceless_windows(explain_signals(starts, "--explain-every", "4", *model_options)))
    played = [_compute_energy(logs[song.name].mask_audio(song.backing, SAMPLE_RATE)) for song in songs]
    level = _format_decibels(sum(played), sum(_compute_energy(song.backing) for song in songs))
    print(f"\nListen on the backings alone: {level}; digital silence for {played.count(0)} of {len(songs)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("multitracks", type=Path, help="MedleyDB songs: a directory of raw tracks and metadata each")
    parser.add_argument("songs", type=Path, help="audio files with instrumental passages")
    parser.add_argument("--model", help="a model file to use instead of the built-in network")
    options = parser.parse_args()
    model_options = ("--model", options.model) if options.model else ()
    songs = list(read_stems(options.multitracks))
    if not songs:
        raise InputError(f"{options.multitracks}: no */*_METADATA.yaml names a singer's track")
    print_stem_table(songs, model_options)
    print_voiceless_table(songs, options.songs, model_options)


if __name__ == "__main__":
    run(main)
