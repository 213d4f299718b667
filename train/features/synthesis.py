# SPDX-License-Identifier: GPL-3.0-or-later
"""Synthetic drum patterns and chord progressions whose tempo or key is known."""

from typing import NamedTuple

import numpy as np

RATE = 22050
DURATION_SECONDS = 12


class DrumPattern(NamedTuple):
    min_bpm: float
    max_bpm: float
    steps_per_beat: int
    kick: str
    snare: str
    hi_hat: str


DRUM_PATTERNS = [
    DrumPattern(60, 210, 2, "x.x.x.x.", "..x...x.", "xxxxxxxx"),
    DrumPattern(60, 200, 2, "x...x...", "..x...x.", "xxxxxxxx"),
    DrumPattern(85, 160, 2, "x...x...", "..x...x.", "xxxxxxxx"),
    DrumPattern(90, 150, 2, "x...x...", "........", "xxxxxxxx"),
    DrumPattern(70, 190, 2, "x...xx..", "..x...x.", "xxxxxxxx"),
    DrumPattern(110, 180, 2, "x.x.x.x.", "..x...x.", ".x.x.x.x"),
    DrumPattern(110, 160, 4, "x...x...x...x...", "....x.......x...", "xxxxxxxxxxxxxxxx"),
    DrumPattern(70, 110, 4, "x......x..x.....", "....x.......x...", "x.x.x.x.x.x.x.x."),
    DrumPattern(65, 105, 4, "x.......x.x.....", "....x.......x...", "xxxxxxxxxxxxxxxx"),
    DrumPattern(160, 180, 2, "x....x..", "..x...x.", "xxxxxxxx"),
    DrumPattern(80, 170, 3, "x.....x.....", "...x.....x..", "x.xx.xx.xx.x"),
    DrumPattern(80, 200, 1, "x.", ".x", "xx"),
    DrumPattern(60, 200, 1, "x", ".", "."),
    DrumPattern(50, 210, 1, ".", "x", "."),
    DrumPattern(50, 210, 1, ".", ".", "x"),
]

# Triads in C major and C minor. Lower case is minor.
MAJOR_PROGRESSIONS = [
    "CFGC",
    "CGaFC",
    "CaFGC",
    "CdGC",
    "CFCG",
    "CadGC",
    "CGaeFCFG",
    "CCCCFFCCGFCC",
    "CGaF",
    "CaFG",
    "C",
]
MINOR_PROGRESSIONS = ["cfGc", "cfgc", "cAEBc", "cBAGc", "cAfGc", "cfcG", "cABc", "cfBEAfGc", "cfGAc", "cAEB", "c"]
MAJOR_SCALE = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
MINOR_SCALE = dict(zip("CDEFGAB", (0, 2, 3, 5, 7, 8, 10), strict=True))


def render_drums(generator: np.random.Generator, pattern: DrumPattern, bpm: float) -> np.ndarray:
    """Returns the pattern with random timbres and levels, often with bass notes on the kick and a chord."""
    uniform = generator.uniform
    time = np.arange(int(0.3 * RATE)) / RATE
    kick_phase = uniform(45, 65) * time + uniform(0, 4) * (1 - np.exp(-30 * time))
    kick = np.sin(2 * np.pi * kick_phase) * np.exp(-uniform(14, 35) * time)
    snare_tone = uniform(0, 0.6) * np.sin(2 * np.pi * 190 * time)
    snare_envelope = 2 ** uniform(-2.5, 0.5) * np.exp(-uniform(18, 40) * time)
    hi_hat_envelope = uniform(0.1, 0.5) * np.exp(-uniform(50, 150) * time)
    hi_hat_filter = [0.5, -1, 0.5] if generator.random() < 0.5 else [1]
    offbeat_gain = min(uniform(0.6, 1.4), 1)
    has_notes = generator.random() < 0.5 and pattern.steps_per_beat > 1
    note_envelope = has_notes * np.minimum(time / 0.005, 1) * np.exp(-uniform(8, 15) * time) * (1 - time / time[-1])
    bass_level, arpeggio_level = uniform(0.3, 1.2), uniform(0, 0.4)
    bass_note, *arpeggio_notes = (
        note_envelope * sum(np.sin(2 * np.pi * hertz * overtone * time) / overtone**2 for overtone in range(1, 6))
        for hertz in uniform(55, 90) * np.array([1, 4, 5, 6, 8])
    )
    samples = np.zeros(DURATION_SECONDS * RATE + len(time))
    steps_per_second = bpm / 60 * pattern.steps_per_beat
    for step in range(int(DURATION_SECONDS * steps_per_second)):
        noise = uniform(-0.5, 0.5, len(time))
        index = step % len(pattern.kick)
        hit = samples[int(step / steps_per_second * RATE) :][: len(time)]
        if pattern.kick[index] == "x":
            hit += kick + bass_level * bass_note
        if pattern.snare[index] == "x":
            hit += (noise + snare_tone) * snare_envelope
        if pattern.hi_hat[index] == "x":
            hit += arpeggio_level * arpeggio_notes[generator.integers(len(arpeggio_notes))]
            gain = offbeat_gain if step % pattern.steps_per_beat else 1
            hit += gain * np.convolve(noise, hi_hat_filter, "same") * hi_hat_envelope
    if generator.random() < 0.4:
        phases = np.outer(uniform(100, 200) * np.array([1, 1.5, 2, 2.5]), np.arange(len(samples)) / RATE)
        samples += uniform(0.01, 0.05) * np.sin(2 * np.pi * phases).sum(axis=0)
    return 0.3 * samples[: DURATION_SECONDS * RATE]


def render_progression(generator: np.random.Generator, progression: str, *, is_minor: bool) -> np.ndarray:
    """Returns the triads, a second each, with random overtones and sometimes the root in the bass."""
    time = np.arange(RATE, dtype=np.float32) / RATE
    overtones = np.arange(1, 6)
    amplitudes = generator.uniform(0.1, 0.7) ** overtones
    has_bass = generator.random() < 0.6
    triads = {}
    for name in sorted(set(progression)):
        root = (MINOR_SCALE if is_minor else MAJOR_SCALE)[name.upper()]
        notes = [60 + (root + interval) % 12 for interval in (0, 3 if name.islower() else 4, 7)]
        frequencies = 440 * 2 ** ((np.array(notes + [36 + root] * has_bass) - 69) / 12)
        phases = (2 * np.pi * np.outer(frequencies, overtones)).astype(np.float32)[..., None] * time
        triads[name] = 0.1 * amplitudes @ np.sin(phases).sum(axis=0)
    return np.concatenate([triads[name] for name in progression * (1 if len(progression) > 3 else 4)])
