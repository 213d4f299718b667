# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores the chord recogniser on progressions that FluidSynth renders: the share of the time with the right triad."""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from train.common.audio import read_mono
from train.common.errors import run
from train.common.markdown import heading, row
from train.tags.extractor import extract
from train.tags.progressions import Arrangement, compose_arrangement

# General MIDI programs. The recogniser was developed on the first set; the second has other instruments and seeds.
DEVELOPMENT = {
    "grand piano": 0,
    "tine piano": 4,
    "drawbar organ": 16,
    "nylon guitar": 24,
    "clean guitar": 27,
    "strings": 48,
    "brass": 61,
    "warm pad": 89,
    "overdriven guitar": 29,
    "choir": 52,
}
HELD_OUT = {
    "bright piano": 1,
    "FM piano": 5,
    "harpsichord": 6,
    "vibraphone": 11,
    "church organ": 19,
    "accordion": 21,
    "steel guitar": 25,
    "jazz guitar": 26,
    "distorted guitar": 30,
    "harp": 46,
    "slow strings": 49,
    "polysynth": 90,
}


def measure_accuracy(arrangement: Arrangement, soundfont: Path) -> float:
    with tempfile.TemporaryDirectory() as directory:
        midi, audio = Path(directory, "arrangement.mid"), Path(directory, "arrangement.wav")
        midi.write_bytes(arrangement.encode_midi())
        options = ["-niq", "-o", "synth.dynamic-sample-loading=1", "-r", "22050", "-g", "0.5"]
        subprocess.run(["fluidsynth", *options, "-F", audio, soundfont, midi], check=True)
        detected = extract(*read_mono(audio), frozenset(), chords=True).chords
    beat = arrangement.seconds_per_beat
    overlaps = (
        min(chord.end, played.end * beat) - max(chord.start, played.start * beat)
        for played in arrangement.chords
        for chord in detected
        if (chord.root, chord.minor) == (played.root, played.minor)
    )
    return sum(max(overlap, 0) for overlap in overlaps) / (arrangement.chords[-1].end * beat)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soundfont", type=Path, default=Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"))
    parser.add_argument("--development", action="store_true", help="use the renders on which it was developed")
    arguments = parser.parse_args()
    instruments, first_seed, rounds = (DEVELOPMENT, 0, 3) if arguments.development else (HELD_OUT, 1000, 5)
    scores = defaultdict(list)
    for seed, name in enumerate(list(instruments) * rounds, first_seed):
        arrangement = compose_arrangement(seed, instruments[name])
        score = measure_accuracy(arrangement, arguments.soundfont)
        for condition in (*arrangement.conditions, name):
            scores[condition].append(score)
    heading("Renders", "Count", "Accuracy")
    for condition in sorted(scores, key=lambda condition: (condition in instruments, condition)):
        row(condition, str(len(scores[condition])), float(np.mean(scores[condition])))


if __name__ == "__main__":
    run(main)
