# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures a model through `voxlime detect` on held-out music, at other gains and rates, and on test signals."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import soxr
from safetensors import safe_open
from scipy import signal

from train.common.audio import audio_files, read_mono
from train.common.errors import run
from train.common.labels import voice_at
from train.common.library import SAMPLE_RATE
from train.voice import synthetic
from train.voice.detect import detect_file, detect_samples

type Rows = Iterator[tuple[str, str]]

GAINS_DB = (-24, -12, 12)
RATES = (8000, 11025, 16000, 22050, 44100, 96000, 192000)
EXCERPT_SECONDS = slice(40, 70)
VOICE_LEVELS_DB = (-12, -6, 0, 6, 12)
SPEECH_LEVELS_DB = (0, 10)
SPEAKER_SECONDS = 60
# The mean age of the latest `voice_early` in a live stream: its look-ahead plus half a decision.
LIVE_DELAY_SECONDS = 0.13
# The test of Lee, Choi and Nam (2018).
VIBRATO_HERTZ = (0.5, 1, 2, 4, 6, 8, 10)
VIBRATO_SEMITONES = (0.01, 0.1, 0.3, 0.6, 1, 2, 4, 8)
VOWEL_FORMANTS = {
    "plain": (),
    "a": (800, 1150, 2900),
    "e": (400, 2000, 2800),
    "i": (300, 2300, 3000),
    "o": (450, 800, 2830),
    "u": (325, 700, 2700),
}


def _format_percentage(flags: list[np.ndarray]) -> str:
    return f"{100 * np.concatenate(flags).mean():.1f}%"


def _measure_accuracy(model: Path, directory: Path, gate: bool = False) -> str:
    """With `gate`, all that the labels call voiceless becomes digital silence."""
    is_correct = []
    for path in audio_files(directory):
        samples, rate = read_mono(path)
        labels = path.with_suffix(".lab")
        if gate:
            samples *= voice_at(labels, np.arange(len(samples)) / rate)
        decisions = detect_samples(model, samples, rate)
        is_correct.append(decisions.voice == voice_at(labels, decisions.time))
    return _format_percentage(is_correct)


def measure_held_out_accuracy(model: Path, held_out: Path) -> Rows:
    yield "accuracy, songs of the second fold", _measure_accuracy(model, held_out / "songs")
    yield "accuracy, dry solo vocals", _measure_accuracy(model, held_out / "vocals")
    yield "accuracy, the same with digital silence", _measure_accuracy(model, held_out / "vocals", gate=True)


def measure_false_alarms(model: Path, held_out: Path) -> Rows:
    pooled = []
    for directory in [*sorted((held_out / "instrumentals").iterdir()), held_out / "backings"]:
        # Silence around a short clip would hide false alarms, so each collection is concatenated.
        pooled.append(
            detect_samples(model, np.concatenate([read_mono(path)[0] for path in audio_files(directory)])).voice
        )
        yield f"false alarms, {directory.name} ({len(pooled[-1])} decisions)", _format_percentage(pooled[-1:])
    yield "false alarms, all instrumentals", _format_percentage(pooled)


def measure_quiet_voice(model: Path, held_out: Path) -> Rows:
    """Levels are of the voice, while it sings, against its own backing."""
    for level in VOICE_LEVELS_DB:
        found, false = [], []
        for path in audio_files(held_out / "vocals"):
            vocal, backing = read_mono(path)[0], read_mono(held_out / "backings" / path.name)[0]
            vocal, backing = vocal[: len(backing)], backing[: len(vocal)]
            sings = voice_at(path.with_suffix(".lab"), np.arange(len(vocal)) / SAMPLE_RATE)
            gain = 10 ** (level / 20) * backing[sings].std() / vocal[sings].std()
            decisions = detect_samples(model, gain * vocal + backing)
            truth = voice_at(path.with_suffix(".lab"), decisions.time)
            found.append(decisions.voice[truth])
            false.append(decisions.voice[~truth])
        yield f"voice at {level:+} dB: found, false alarms", f"{_format_percentage(found)}, {_format_percentage(false)}"


def measure_invariance(model: Path, songs: Path) -> Rows:
    recordings = map(read_mono, audio_files(songs))
    rate = 48000
    excerpts = [soxr.resample(x[EXCERPT_SECONDS.start * r : EXCERPT_SECONDS.stop * r], r, rate) for x, r in recordings]
    music = np.concatenate(excerpts)
    reference = detect_samples(model, music, rate).probability

    def measure_shift(samples: np.ndarray, samples_rate: int) -> str:
        moved = detect_samples(model, samples, samples_rate).probability
        return f"{np.abs(moved[: len(reference)] - reference[: len(moved)]).mean():.4f}"

    for decibels in GAINS_DB:
        yield f"mean shift in probability, {decibels:+} dB", measure_shift(music * 10 ** (decibels / 20), rate)
    yield (
        "mean shift in probability, -24 dB in 16 bits",
        measure_shift(np.round(music * 10**-1.2 * 2**15) / 2**15, rate),
    )
    for other in RATES:
        yield f"mean shift in probability, {other} Hz", measure_shift(soxr.resample(music, rate, other), other)


def measure_vibrato(model: Path) -> Rows:
    time = np.arange(4 * SAMPLE_RATE) / SAMPLE_RATE
    low_pass = signal.butter(2, 5000, fs=SAMPLE_RATE, output="sos")
    for vowel, formants in VOWEL_FORMANTS.items():
        flags = []
        for hertz, semitones in product(VIBRATO_HERTZ, VIBRATO_SEMITONES):
            pitch = 220 * 2 ** (semitones * np.sin(2 * np.pi * hertz * time) / 12)
            sawtooth = signal.sosfilt(low_pass, synthetic.synthesise_harmonics(pitch, 1 / np.arange(1, 51)))
            wave = synthetic.apply_resonances(sawtooth, np.array(formants))
            flags.append(detect_samples(model, 0.5 * wave / np.abs(wave).max()).voice)
        yield f"false alarms, vibrato, {vowel}", _format_percentage(flags)


def measure_test_signals(model: Path) -> Rows:
    time = np.arange(10 * SAMPLE_RATE) / SAMPLE_RATE
    random = np.random.default_rng(0)
    sounds = {
        "silence": [0 * time],
        "hum": [
            synthetic.synthesise_harmonics(0 * time + hertz, 1 / np.arange(1, n))
            for hertz in (50, 60)
            for n in (2, 8, 100)
        ],
        "noise": [synthetic.generate_coloured_noise(random, len(time), exponent) for exponent in (0, 1, 2)],
        "tones and sweeps": [signal.chirp(time, low, 10, high) for low, high in ((440, 440), (20, 10000))],
    }
    for name, waves in sounds.items():
        faded = [wave * envelope for wave in waves for envelope in (1, time / 10, 10 ** (-time / 2))]
        results = [detect_samples(model, 0.5 * wave / max(np.abs(wave).max(), 1e-9)) for wave in faded]
        highest = max(result.probability.max() for result in results)
        flagged = _format_percentage([result.voice for result in results])
        yield f"{name}, steady and fading: false alarms, highest probability", f"{flagged}, {highest:.3f}"


def measure_speech_directory(model: Path, directory: Path | None) -> Rows:
    if directory:
        yield (
            "speech taken for voice",
            _format_percentage([detect_file(model, path).voice for path in audio_files(directory)]),
        )


def measure_extra_outputs(model: Path, held_out: Path, songs: Path) -> Rows:
    """Mixes each held-out speaker over the held-out backings. Also scores `speech` and `voice_early` on singing."""
    backings = np.concatenate([read_mono(path)[0] for path in audio_files(held_out / "backings")])
    for level in SPEECH_LEVELS_DB:
        found: list[np.ndarray] = []
        is_speech = []
        for path in audio_files(held_out / "speech"):
            speech = read_mono(path)[0][: SPEAKER_SECONDS * SAMPLE_RATE]
            backing = np.resize(np.roll(backings, -len(found) * 30 * SAMPLE_RATE), len(speech))
            mix = speech * (10 ** (level / 20) * backing.std() / speech.std()) + backing
            decisions = detect_samples(model, mix, extra_columns=["speech"])
            has_voice = voice_at(path.with_suffix(".lab"), decisions.time)
            found.append(decisions.voice[has_voice])
            is_speech.append(decisions.outputs[has_voice, 0] > 0.5)
        yield (
            f"speech at {level:+} dB: found, classed as speech",
            ", ".join(map(_format_percentage, (found, is_speech))),
        )
    is_speech, is_correct = [], []
    for path in audio_files(songs):
        decisions = detect_file(model, path, ["speech", "voice_early"])
        is_speech.append(decisions.outputs[decisions.voice, 0] > 0.5)
        has_voice = voice_at(path.with_suffix(".lab"), decisions.time + LIVE_DELAY_SECONDS)
        is_correct.append((decisions.outputs[:, 1] > 0.5) == has_voice)
    yield "voice_early against the present time", _format_percentage(is_correct)
    yield "singing classed as speech, songs", _format_percentage(is_speech)
    results = [detect_file(model, path, ["speech"]) for path in audio_files(held_out / "vocals")]
    is_speech = [result.outputs[result.voice, 0] > 0.5 for result in results]
    yield "singing classed as speech, dry solo vocals", _format_percentage(is_speech)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a .safetensors file")
    parser.add_argument("held_out", type=Path, help="the held-out directory that train.voice.prepare wrote")
    parser.add_argument("songs", type=Path, help="labelled songs of 70 s or more, for the tests of gain and rate")
    parser.add_argument("--speech", type=Path, help="a directory of spoken recordings")
    options = parser.parse_args()
    model = options.model
    with safe_open(model, "np") as file:
        has_speech_output = '"speech"' in file.metadata().get("outputs", "")
    tests = [
        test(model, options.held_out) for test in (measure_held_out_accuracy, measure_false_alarms, measure_quiet_voice)
    ]
    for rows in [
        *tests,
        measure_invariance(model, options.songs),
        measure_vibrato(model),
        measure_test_signals(model),
        measure_speech_directory(model, options.speech),
        measure_extra_outputs(model, options.held_out, options.songs) if has_speech_output else iter(()),
    ]:
        for name, figure in rows:
            print(f"{name}\t{figure}", flush=True)


if __name__ == "__main__":
    run(main)
