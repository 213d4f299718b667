# SPDX-License-Identifier: GPL-3.0-or-later
"""Labelled features from songs, with or without augmentation."""

import contextlib
import io
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import scipy.fft
import soundfile
from numpy.typing import NDArray

from train.common import labels
from train.common.audio import read_mono
from train.common.errors import InputError
from train.common.library import BUILD, DECISION_FRAMES, FRAME_RATE, SAMPLE_RATE, Floats, resample
from train.shallow.features import BANDS, FEATURES, extract, windows_at

SPEEDS = (6 / 7, 13 / 14, 1, 15 / 14, 8 / 7)
EQUALISER_POINTS_HZ = np.geomspace(40, SAMPLE_RATE / 2, 7)
EQUALISER_DEVIATION_DB = 4
BAND_LIMITED_SHARE = 0.15
_CHUNK = 1024


@dataclass(frozen=True)
class Song:
    samples: Floats
    voice: list[labels.Span]
    artist: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """A song without an artist tag counts as its own artist."""
        voice = labels.voice_spans(path.with_suffix(".lab"))
        samples = resample(*read_mono(path))
        artist = ""
        with contextlib.suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as file:
            artist = file.artist
        return cls(samples, voice, (artist or path.stem).casefold())

    @classmethod
    def label_with_network(cls, path: Path) -> Self:
        """Labels the song with the built-in network's voice flag."""
        samples = resample(*read_mono(path))
        wave = io.BytesIO()
        soundfile.write(wave, samples, SAMPLE_RATE, "FLOAT", format="WAV")
        rows = subprocess.run([BUILD / "voxlime", "detect", "-"], input=wave.getvalue(), capture_output=True)
        if rows.returncode:
            raise InputError(f"{path}: {rows.stderr.decode(errors='replace').strip()}")
        times, _, voice = np.loadtxt(io.BytesIO(rows.stdout), delimiter=",", skiprows=1, ndmin=2).T
        reach = DECISION_FRAMES / FRAME_RATE / 2
        return cls(samples, labels.bridge([(time - reach, time + reach) for time in times[voice > 0]], reach), "")

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True)
class Examples:
    features: Floats
    voice: NDArray[np.bool_]
    mean_levels: Floats  # By example and band.

    @classmethod
    def from_windows(cls, windows: Floats, voice: NDArray[np.bool_]) -> Self:
        features, levels = extract(windows)
        return cls(features, voice, levels.mean(axis=1))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        every = [cls(np.empty((0, FEATURES), "f"), np.empty(0, np.bool_), np.empty((0, BANDS), "f")), *parts]
        return cls(
            np.concatenate([part.features for part in every]),
            np.concatenate([part.voice for part in every]),
            np.concatenate([part.mean_levels for part in every]),
        )


def _split_times(times: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """Keeps the windows of a long recording from filling the memory."""
    return (times[start : start + _CHUNK] for start in range(0, len(times), _CHUNK))


def plain(song: Song) -> Examples:
    """One example for each of the detector's decisions."""
    times = np.arange(0, song.seconds, DECISION_FRAMES / FRAME_RATE)
    return Examples.join(
        Examples.from_windows(windows_at(song.samples, chunk), labels.covered(song.voice, chunk))
        for chunk in _split_times(times)
    )


def apply_random_equaliser(windows: Floats, random: np.random.Generator) -> Floats:
    """Gives each window its own equaliser curve, and some the band limit of a low sample rate."""
    count = len(windows)
    hertz = scipy.fft.rfftfreq(SAMPLE_RATE, 1 / SAMPLE_RATE).astype(np.float32)
    points = len(EQUALISER_POINTS_HZ)
    shapes = np.array([np.interp(np.log1p(hertz), np.log1p(EQUALISER_POINTS_HZ), row) for row in np.eye(points)], "f")
    heights = random.normal(0, EQUALISER_DEVIATION_DB, (count, points))
    decibels = heights.astype(np.float32) @ shapes
    limited = np.flatnonzero(random.random(count) < BAND_LIMITED_SHARE)
    above = hertz - random.uniform(7000, 10000, (len(limited), 1)).astype(np.float32)
    decibels[limited] -= np.clip(above / 10, 0, 60)
    return scipy.fft.irfft(scipy.fft.rfft(windows) * np.exp(decibels * np.float32(np.log(10) / 20)))


def augment_examples(song: Song, per_second: float, random: np.random.Generator) -> Examples:
    """Windows at random times, played faster or slower and equalised."""
    parts = []
    for speed in SPEEDS:
        samples = resample(song.samples, round(SAMPLE_RATE * speed))
        times = np.sort(random.uniform(0, song.seconds, round(song.seconds * per_second / len(SPEEDS))))
        for chunk in _split_times(times):
            windows = apply_random_equaliser(windows_at(samples, chunk / speed), random)
            parts.append(Examples.from_windows(windows, labels.covered(song.voice, chunk)))
    return Examples.join(parts)


def generate_noise_examples(count: int, random: np.random.Generator) -> Examples:
    """Noise, hum and digital silence, which are rare in songs, labelled as no voice."""
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    windows = np.zeros((count, SAMPLE_RATE), np.float32)
    for window in windows[count // 4 :]:
        slope = np.arange(1, SAMPLE_RATE // 2 + 2) ** -random.uniform(0, 1)
        noise = scipy.fft.irfft(scipy.fft.rfft(random.normal(size=SAMPLE_RATE)) * slope)
        window += noise / noise.std() * 10 ** random.uniform(-5, -1)
        if random.random() < 0.5:
            mains = random.choice([50, 60])
            for harmonic in range(1, random.integers(2, 12)):
                window += 10 ** random.uniform(-3, -1) / harmonic * np.sin(2 * np.pi * mains * harmonic * time)
    return Examples.from_windows(windows, np.zeros(count, np.bool_))
