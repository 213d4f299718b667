# SPDX-License-Identifier: GPL-3.0-or-later
"""Repeats the SoundLIME paper's experiments. Prints the tables of docs/experiments.md and draws its plots."""

import argparse
import csv
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from train.common.analyser import Analyser
from train.common.audio import audio_files, read_mono
from train.common.errors import InputError, run
from train.common.library import BUILD, SAMPLE_RATE, Floats, resample
from train.common.markdown import heading, row
from train.common.plots import BLUE, save
from train.experiments import listening, stability, windows
from train.experiments.listening import DETECTORS, PAPER_NETWORK, format_mean_percentage
from train.experiments.windows import CENTRE, DECISION_SAMPLES, Excerpt
from train.shallow.examples import Song

SCORES = ("accuracy", "precision", "recall", "f")
PAPER_TABLE_1 = {"tree": ("71.4%", "0.72", "0.81", "0.75"), "forest": ("76.3%", "0.75", "0.88", "0.79")}
PAPER_AGREEMENT = 46.5
PLANTED_TRIALS = 100


def print_accuracy_table(directory: Path) -> None:
    heading("Detector", "Accuracy", "Precision", "Recall", "F")
    for detector, model in DETECTORS.items():
        option = "--model" if isinstance(model, Path) else "--detector"
        command: list[str | Path] = [BUILD / "voxlime", "evaluate", option, model, directory.absolute()]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise InputError(result.stderr.strip())
        rows = csv.DictReader(result.stdout.splitlines())
        *songs, pooled = np.array([[float(cells[score] or "nan") for score in SCORES] for cells in rows])
        for method, (accuracy, *others) in (("pooled", pooled), ("mean of songs", np.nanmean(songs, axis=0))):
            row(f"{detector}, {method}", f"{accuracy:.1%}", *(f"{value:.2f}" for value in others))
        if detector in PAPER_TABLE_1:
            row(f"{detector}, the paper", *PAPER_TABLE_1[detector])


def print_agreement_table(excerpts: Sequence[Excerpt], images: Path) -> None:
    heading("Fill", "Windows", "Agreement", "Sung windows", "Other windows")
    sung = np.array([excerpt.is_sung_at_centre for excerpt in excerpts])
    figure = Figure(figsize=(10, 2.4), dpi=85, layout="constrained")
    for fill, axes in zip(("window-mean", "training-mean"), figure.subplots(1, 2, sharey=True), strict=True):
        analyser = Analyser(PAPER_NETWORK, fill=fill)
        shares = np.zeros(len(excerpts))
        for index, excerpt in enumerate(excerpts):
            analyser.explain(excerpt.samples, CENTRE)
            shares[index] = analyser.measure_agreement()
        row(
            fill,
            str(len(shares)),
            format_mean_percentage(shares),
            format_mean_percentage(shares[sung]),
            format_mean_percentage(shares[~sung]),
        )
        axes.hist(100 * shares, np.linspace(0, 100, 11), color=BLUE, rwidth=0.9)
        axes.axvline(100 * shares.mean(), color="black", label="Mean")
        axes.axvline(PAPER_AGREEMENT, color="black", linestyle="--", label="The paper's mean")
        axes.set(title=fill, xlabel="Agreement with saliency, %", ylabel="Windows")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    save(figure, images / "soundlime-agreement.png")


def read_unbroken_phrases(directory: Path, length: int) -> list[Floats]:
    """Stretches of solo singing without a pause, so that any slot of them holds voice."""
    phrases = []
    for path in audio_files(directory):
        samples = resample(*read_mono(path))
        for phrase in samples[: len(samples) // length * length].reshape(-1, length):
            if phrase.reshape(-1, DECISION_SAMPLES).std(axis=1).min() > 0.3 * samples.std():
                phrases.append(phrase)
    if not phrases:
        raise InputError(f"{directory}: holds no unbroken singing")
    return phrases


def run_planted_voice_test(songs: Sequence[Song], directory: Path) -> None:
    random = np.random.default_rng(3)
    candidates = windows.sample_excerpts(songs, 100, random)
    backings = [excerpt.samples for excerpt in candidates if not excerpt.voice and excerpt.samples.std() > 1e-2]
    phrases = read_unbroken_phrases(directory, len(backings[0]))
    listening.print_planted_voice_table(
        [backings[index] for index in random.choice(len(backings), PLANTED_TRIALS)],
        [phrases[index] for index in random.choice(len(phrases), PLANTED_TRIALS)],
        random,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path, help="audio files, each with a .lab file of the same name")
    parser.add_argument("vocals", type=Path, help="recordings of solo singing, to plant")
    parser.add_argument("images", type=Path, help="where to write the plots")
    options = parser.parse_args()
    options.images.mkdir(parents=True, exist_ok=True)
    print_accuracy_table(options.songs)
    songs = [Song.read(path) for path in audio_files(options.songs)]
    boundaries = list(windows.iterate_boundary_excerpts(songs))
    listening.print_localisation_table(boundaries, options.images)
    listening.print_sung_side_table(boundaries)
    print_agreement_table(windows.sample_excerpts(songs, 20, np.random.default_rng(1)), options.images)
    music = songs[0].samples[30 * SAMPLE_RATE : 35 * SAMPLE_RATE]
    stability.print_stability_table(windows.sample_excerpts(songs, 5, np.random.default_rng(2)), music, options.images)
    run_planted_voice_test(songs, options.vocals)


if __name__ == "__main__":
    run(main)
