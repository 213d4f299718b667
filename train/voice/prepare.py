# SPDX-License-Identifier: GPL-3.0-or-later
"""Converts the public data sets into a corpus of WAV and .lab files, with a held-out part."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from train.common.errors import InputError, run
from train.common.labels import write_labels
from train.common.library import SAMPLE_RATE
from train.voice.sources import READERS, Job, Recording
from train.voice.synthetic import generate_non_voice_sound

SYNTHETIC_SOUNDS = 600


def _generate_recording(seed: int) -> list[Recording]:
    return [Recording(f"train/instrumentals/synthetic/{seed:03}", generate_non_voice_sound(seed), [])]


def _write_recordings(corpus: Path, job: Job) -> None:
    for recording in job():
        path = corpus / f"{recording.name}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        peak = max(np.abs(recording.samples).max(), 1e-6)
        soundfile.write(path, recording.samples * (0.9 / peak), SAMPLE_RATE)
        if recording.voice is not None:
            write_labels(path.with_suffix(".lab"), recording.voice, len(recording.samples) / SAMPLE_RATE)


def prepare_corpus(data: Path, corpus: Path) -> None:
    present = [name for name in READERS if (data / name).is_dir()]
    if not present:
        raise InputError(f"{data}: contains none of the data sets ({', '.join(READERS)})")
    for name in sorted(READERS.keys() - present):
        print(f"{data / name}: missing, skipped")
    jobs = [job for name in present for job in READERS[name](data / name)]
    jobs += [partial(_generate_recording, seed) for seed in range(SYNTHETIC_SOUNDS)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_write_recordings, corpus), jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory with a subdirectory for each data set")
    parser.add_argument("corpus", type=Path, help="the directory to write (about 6 GB)")
    options = parser.parse_args()
    prepare_corpus(options.data, options.corpus)


if __name__ == "__main__":
    run(main)
