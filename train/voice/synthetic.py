# SPDX-License-Identifier: GPL-3.0-or-later
"""Sounds that are not voice and that music collections lack: hum, noise, test tones and synthesiser leads."""

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from train.common.audio import Samples
from train.common.library import SAMPLE_RATE

type Wave = NDArray[np.float64]


def synthesise_harmonics(hertz: Wave, amplitudes: Wave) -> Wave:
    """A band-limited tone that follows a pitch curve."""
    phase = 2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE
    count = int(SAMPLE_RATE / 2 / hertz.max())
    table_phase = np.linspace(0, 2 * np.pi, 4096, endpoint=False)
    table = amplitudes[:count] @ np.sin(np.outer(np.arange(1, len(amplitudes[:count]) + 1), table_phase))
    return np.interp(phase, table_phase, table, period=2 * np.pi)


def apply_resonances(wave: Wave, formants: Wave, bandwidth: float = 100) -> Wave:
    """Passes a wave through fixed resonances, as a vocal tract or an instrument's body does."""
    radius = np.exp(-np.pi * bandwidth / SAMPLE_RATE)
    for hertz in formants:
        wave = signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / SAMPLE_RATE), radius**2], wave)
    return wave


def generate_coloured_noise(random: np.random.Generator, length: int, exponent: float) -> Wave:
    """Power falls as frequency to the minus `exponent`: 0 is white, 1 pink, 2 brown."""
    hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE).clip(min=20)
    return np.fft.irfft(np.fft.rfft(random.standard_normal(length)) * hertz ** (-exponent / 2), length)


def _sample_log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** random.random()


def _generate_lead(random: np.random.Generator, time: Wave) -> Wave:
    note = (time / _sample_log_uniform(random, 0.15, 8)).astype(int)
    semitones = random.integers(-5, 6, note[-1] + 1)[note].astype(float)
    glide = np.exp(-1 / (SAMPLE_RATE * _sample_log_uniform(random, 0.002, 0.1)))
    semitones = signal.lfilter([1 - glide], [1, -glide], semitones)
    semitones += _sample_log_uniform(random, 0.03, 8) * np.sin(2 * np.pi * random.uniform(0.3, 11) * time)
    amplitudes = np.arange(1, 80) ** -random.uniform(0.5, 2.5)
    amplitudes[1::2] *= random.choice([1, 1, 0.05])
    wave = synthesise_harmonics(_sample_log_uniform(random, 100, 700) * 2 ** (semitones / 12), amplitudes)
    formants = random.uniform([250, 800, 2200], [900, 2400, 3400])[: random.choice([0, 0, 2, 3])]
    return apply_resonances(wave, formants, random.uniform(60, 300))


def _generate_hum(random: np.random.Generator, time: Wave) -> Wave:
    amplitudes = random.random(150) * np.arange(1, 151) ** -random.uniform(0.3, 3)
    return synthesise_harmonics(np.full_like(time, random.choice([50, 60, 100, 120])), amplitudes)


def _generate_noise(random: np.random.Generator, time: Wave) -> Wave:
    swell = 1 + random.choice([0, 0.9]) * np.sin(2 * np.pi * _sample_log_uniform(random, 0.2, 8) * time)
    return swell * generate_coloured_noise(random, len(time), random.uniform(-0.5, 2.5))


def _generate_sweep(random: np.random.Generator, time: Wave) -> Wave:
    start = _sample_log_uniform(random, 30, 9000)
    end = start if random.random() < 0.5 else _sample_log_uniform(random, 30, 9000)
    return signal.chirp(time, start, time[-1], end, "logarithmic")


def generate_non_voice_sound(seed: int) -> Samples:
    """A few seconds of one such sound."""
    random = np.random.default_rng(seed)
    time = np.arange(random.integers(3, 7) * SAMPLE_RATE) / SAMPLE_RATE
    wave = (_generate_lead, _generate_lead, _generate_lead, _generate_hum, _generate_noise, _generate_sweep)[seed % 6](
        random, time
    )
    return (0.5 * wave / np.abs(wave).max()).astype(np.float32)
