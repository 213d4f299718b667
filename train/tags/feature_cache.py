# SPDX-License-Identifier: GPL-3.0-or-later
"""Extracts the features of excerpts and of altered copies of them, once."""

import csv
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr

from train.common.errors import InputError
from train.tags.excerpts import Excerpt
from train.tags.extractor import EXTENDED_FEATURES, SIGNAL_FEATURES_BUT_VOICE, extract
from train.tags.tables import TOTAL_FEATURE_COUNT

FEATURE_SECONDS = 18  # Of each excerpt: two windows of the rhythm features. Extraction dominates the training time.
NARROW_RATES = (16000, 22050)
MAX_SPEED_SEMITONES = 2
EXTRACTOR_RATE, SYNTHETIC_SECONDS = 44100, 10

type Audio = tuple[np.ndarray, int]


def change_speed(excerpt: Excerpt) -> Audio:
    """Shifts tempo and pitch together by whole semitones, by declaring another rate, and lowers the gain."""
    samples, rate = excerpt.read_samples(FEATURE_SECONDS)
    random = np.random.default_rng(zlib.crc32(excerpt.key.encode()))
    semitones = random.integers(1, MAX_SPEED_SEMITONES + 1) * random.choice((-1, 1))
    return samples * random.uniform(0.1, 1), round(rate * 2 ** (semitones / 12) / 50) * 50


def reduce_rate(excerpt: Excerpt, narrow_rate: int) -> Audio:
    samples, rate = excerpt.read_samples(FEATURE_SECONDS)
    return soxr.resample(samples, rate, narrow_rate), narrow_rate


def synthesize_non_music(seed: int) -> Audio:
    """Returns coloured noise, a steady tone, a hum with harmonics or a sweep, by `seed` modulo 4."""
    random = np.random.default_rng(seed)
    seconds = np.arange(EXTRACTOR_RATE * SYNTHETIC_SECONDS) / EXTRACTOR_RATE
    frequency = np.exp(random.uniform(np.log(50), np.log(4000)))
    match seed % 4:
        case 0:
            spectrum = np.fft.rfft(random.standard_normal(len(seconds)))
            slope = random.choice((0, 0.5, 1))  # White, pink or brown.
            samples = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 20 * SYNTHETIC_SECONDS) ** slope)
        case 1:
            samples = np.sin(2 * np.pi * frequency * seconds)
        case 2:
            samples = np.tanh(random.uniform(2, 20) * np.sin(2 * np.pi * min(frequency, 500) * seconds) + 0.5)
        case _:
            samples = np.sin(
                2 * np.pi * np.cumsum(np.geomspace(frequency / 3, 4 * frequency, len(seconds))) / EXTRACTOR_RATE
            )
    noise = random.standard_normal(len(seconds)) * 10 ** random.uniform(-5, -2.5)
    return 0.3 * samples / np.abs(samples).max() + noise, EXTRACTOR_RATE


class FeatureCache:
    """A CSV file with a row for each key: the sample rate, then the features."""

    def __init__(self, cache_directory: Path) -> None:
        cache_directory.mkdir(parents=True, exist_ok=True)
        self.path = cache_directory / "features.csv"
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        self.rows = {key: np.array(values, float) for key, *values in csv.reader(lines)}

    def get_rate(self, key: str) -> int:
        return int(self.rows[key][0])

    def get_features[*Arguments](
        self, key: str, load_audio: Callable[[*Arguments], Audio], *arguments: *Arguments
    ) -> np.ndarray:
        """Returns all columns, which are NaN if the extractor rejects the audio, such as a silent stem."""
        if key not in self.rows:
            samples, rate = load_audio(*arguments)
            try:
                # libsoxr is several times faster than the extractor's resampler.
                resampled = soxr.resample(samples, rate, EXTRACTOR_RATE) if rate != EXTRACTOR_RATE else samples
                values = extract(resampled, EXTRACTOR_RATE, SIGNAL_FEATURES_BUT_VOICE | EXTENDED_FEATURES).values
            except InputError:
                values = np.full(TOTAL_FEATURE_COUNT, np.nan)
            self.rows[key] = np.array([rate, *values])
            with self.path.open("a", newline="") as file:
                csv.writer(file).writerow([key, *self.rows[key].tolist()])
        return self.rows[key][1:]

    def get_originals(self, excerpts: list[Excerpt]) -> np.ndarray:
        return np.array([self.get_features(excerpt.key, excerpt.read_samples, FEATURE_SECONDS) for excerpt in excerpts])

    def get_speed_changes(self, excerpts: list[Excerpt]) -> np.ndarray:
        return np.array([self.get_features(f"{excerpt.key} speed", change_speed, excerpt) for excerpt in excerpts])

    def get_narrow_copies(self, excerpts: list[Excerpt], rate: int) -> np.ndarray:
        return np.array(
            [self.get_features(f"{excerpt.key} {rate}", reduce_rate, excerpt, rate) for excerpt in excerpts]
        )

    def get_non_music(self, count: int) -> np.ndarray:
        return np.array([self.get_features(f"synthetic {seed}", synthesize_non_music, seed) for seed in range(count)])
