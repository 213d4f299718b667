# SPDX-License-Identifier: GPL-3.0-or-later
"""Fits the log-linear tempo and key models to the development half of GTZAN and to synthetic music."""

import argparse
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from train.common.audio import read_mono
from train.common.errors import run
from train.features import synthesis
from train.features.annotations import TEMPO_TOLERANCE, Clip, add_clip_arguments, is_development_clip, read_clips

TEMPO_PENALTY, KEY_PENALTY = 1.0, 1.0
RENDERS_PER_PATTERN = 16
FOLD_COUNT = 4
BLUES_MODE = 2
# Sha'ath's major and minor profiles are the prior for the weights of the treble distribution.
KEY_PROFILES = np.array(
    [
        [6.6, 2.0, 3.5, 2.3, 4.6, 4.0, 2.5, 5.2, 2.4, 3.7, 2.3, 3.4],
        [6.5, 2.7, 3.5, 5.4, 2.6, 3.5, 2.5, 5.2, 4.0, 2.7, 4.3, 3.2],
    ]
)


class Example(NamedTuple):
    inputs: np.ndarray
    """A row for each candidate."""
    is_target: np.ndarray
    """For each candidate."""
    is_synthetic: bool


def compute_inputs(program: Path, samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the key model's distributions, and a row for each tempo candidate that starts with its BPM."""
    data = samples.astype(np.float32).tobytes()
    lines = subprocess.run([program, str(rate)], input=data, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    rows = [[float(value) for value in line.split()] for line in lines]
    return np.reshape(rows[0], (-1, 12)), np.array(rows[1:])


def make_tempo_example(candidates: np.ndarray, bpm: float, *, is_synthetic: bool) -> Example:
    return Example(candidates[:, 1:], np.abs(candidates[:, 0] / bpm - 1) <= TEMPO_TOLERANCE, is_synthetic)


def make_key_example(distributions: np.ndarray, key: int, *, is_synthetic: bool) -> Example:
    """The candidates are the 12 tonics of each mode. Only the inputs of a candidate's own mode are not 0."""
    rotations = [np.append(np.roll(distributions, -tonic, axis=1), 1) for tonic in range(12)]
    return Example(np.kron(np.eye(BLUES_MODE + 1), rotations), np.arange(12 * (BLUES_MODE + 1)) == key, is_synthetic)


def choose_tempi(pattern: synthesis.DrumPattern) -> np.ndarray:
    """Spans the pattern's range, with a log-normal density around 115 BPM as in real music."""
    tempi = np.geomspace(pattern.min_bpm, pattern.max_bpm, 200)
    cumulative = np.cumsum(np.exp(-2 * np.log2(tempi / 115) ** 2))
    return np.asarray(np.interp(np.linspace(0, cumulative[-1], RENDERS_PER_PATTERN), cumulative, tempi))


def collect_examples(program: Path, clips: list[Clip]) -> tuple[list[Example], list[Example]]:
    """Returns the tempo examples and the key examples."""
    tempo_examples, key_examples = [], []
    for clip in clips:
        distributions, candidates = compute_inputs(program, *read_mono(clip.path))
        tempo_examples.append(make_tempo_example(candidates, clip.bpm, is_synthetic=False))
        if clip.key is not None:
            key = 12 * BLUES_MODE + clip.key % 12 if clip.genre == "blues" and clip.key >= 12 else clip.key
            key_examples.append(make_key_example(distributions, key, is_synthetic=False))
    generator = np.random.default_rng(1)
    for pattern in synthesis.DRUM_PATTERNS:
        for bpm in choose_tempi(pattern):
            _, candidates = compute_inputs(program, synthesis.render_drums(generator, pattern, bpm), synthesis.RATE)
            tempo_examples.append(make_tempo_example(candidates, bpm, is_synthetic=True))
    for mode, progressions in enumerate((synthesis.MAJOR_PROGRESSIONS, synthesis.MINOR_PROGRESSIONS)):
        for progression in progressions:
            samples = synthesis.render_progression(generator, progression, is_minor=bool(mode))
            distributions, _ = compute_inputs(program, samples, synthesis.RATE)
            key_examples.append(make_key_example(distributions, 12 * mode, is_synthetic=True))
    return tempo_examples, key_examples


def fit_weights(examples: list[Example], prior: np.ndarray, penalty: float) -> np.ndarray:
    """Maximises the log-probability of the target candidates, with an L2 penalty on the distance from `prior`."""
    examples = [example for example in examples if example.is_target.any()]
    inputs = np.zeros((len(examples), max(len(example.inputs) for example in examples), len(prior)))
    is_target, is_present = np.zeros((2, *inputs.shape[:2]), dtype=bool)
    for index, example in enumerate(examples):
        count = len(example.inputs)
        inputs[index, :count], is_target[index, :count], is_present[index, :count] = *example[:2], True

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(np.where(is_present, inputs @ weights, -np.inf), axis=1)
        totals = (probabilities * is_target).sum(axis=1, keepdims=True) + 1e-12
        gradient = np.tensordot(probabilities * (1 - is_target / totals), inputs)
        offset = weights - prior
        return penalty * offset @ offset - np.log(totals).sum(), gradient + 2 * penalty * offset

    return np.asarray(minimize(compute_loss, prior, jac=True, method="L-BFGS-B").x)


def is_correct(example: Example, weights: np.ndarray, *, is_key: bool) -> bool:
    probabilities, is_target = softmax(example.inputs @ weights), example.is_target
    if is_key:
        merged_keys = np.r_[0:24, 12:24]
        probabilities, is_target = np.bincount(merged_keys, probabilities), np.bincount(merged_keys, is_target)
    return bool(is_target[probabilities.argmax()])


def fit_model(name: str, examples: list[Example], prior: np.ndarray, penalty: float, directory: Path) -> None:
    """Prints the cross-validated accuracy, and writes the weights as a C initialiser list."""
    results: dict[bool, list[bool]] = {False: [], True: []}
    for fold in range(FOLD_COUNT):
        weights = fit_weights([e for i, e in enumerate(examples) if i % FOLD_COUNT != fold], prior, penalty)
        for example in examples[fold::FOLD_COUNT]:
            results[example.is_synthetic].append(is_correct(example, weights, is_key=name == "key"))
    print(f"{name}, cross-validated: {np.mean(results[False]):.1%} of clips, {np.mean(results[True]):.1%} of renders")
    values = [f"{weight:.4f}F," for weight in fit_weights(examples, prior, penalty)]
    lines = [" ".join(values[start : start + 9]) for start in range(0, len(values), 9)]
    (directory / f"{name}-weights.inc").write_text("\n".join(["// Generated by `make fit-estimators`.", *lines, ""]))


def make_key_prior(weight_count: int) -> np.ndarray:
    profiles = np.vstack([KEY_PROFILES, KEY_PROFILES.mean(axis=0)])
    profiles -= profiles.mean(axis=1, keepdims=True)
    prior = np.zeros(weight_count).reshape(len(profiles), -1)
    prior[:, :12] = 4 * profiles / np.linalg.norm(profiles, axis=1, keepdims=True)
    return prior.ravel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the build of tests/bench/estimator_inputs.c")
    add_clip_arguments(parser)
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()

    clips = list(filter(is_development_clip, read_clips(arguments.clips, arguments.tables)))
    tempo_examples, key_examples = collect_examples(arguments.program, clips)
    tempo_prior = np.zeros(tempo_examples[0].inputs.shape[1])
    fit_model("tempo", tempo_examples, tempo_prior, TEMPO_PENALTY, arguments.output_directory)
    key_prior = make_key_prior(key_examples[0].inputs.shape[1])
    fit_model("key", key_examples, key_prior, KEY_PENALTY, arguments.output_directory)


if __name__ == "__main__":
    run(main)
