# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares the Python package with `lime`, Captum and the command, in processor time on one thread."""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kaldi_native_fbank
import kaldiio
import numpy as np
import soundfile
import torch
import voxlime
from captum._utils.models.linear_model import SkLearnRidge
from captum.attr import Lime
from lime.lime_image import LimeImageExplainer
from numpy.typing import NDArray
from torch import nn

from train.baselines import onnx_network
from train.common import library
from train.common.audio import audio_files, read_mono
from train.common.library import BUILD, WINDOW_FRAMES, Floats
from train.common.markdown import heading, row

type Predictor = Callable[[Floats], Floats]

GRID = (6, 4)
MASK_COUNT = 1024
REFERENCE_MASK_COUNT = 8192
BATCH_SIZE = 8
FIRERED_RATE = 16000
FIRERED_FRAMES = 100
FIRERED_SINGING = 1


def measure_seconds(function: Callable[[], object]) -> float:
    """Includes child processes."""

    def get_time() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = get_time()
    function()
    return get_time() - start


def make_segments(shape: tuple[int, ...]) -> NDArray[np.int64]:
    """The components of GRID, as Voxlime numbers them."""
    times, bands = (
        np.repeat(range(count), np.diff(np.arange(count + 1) * length // count))
        for count, length in zip(GRID, shape, strict=True)
    )
    return GRID[1] * times[:, None] + bands


def run_lime(features: Floats, predict: Predictor, seed: int = 0) -> Floats:
    segments = make_segments(features.shape)
    explanation = LimeImageExplainer(feature_selection="none", random_state=seed).explain_instance(
        features,
        lambda images: predict(np.ascontiguousarray(images[..., 0])),
        labels=(0,),
        top_labels=None,
        hide_color=features.mean(),
        num_samples=MASK_COUNT,
        batch_size=BATCH_SIZE,
        segmentation_fn=lambda _: segments,
    )
    return np.array([weight for _, weight in sorted(explanation.local_exp[0])])


def run_captum(features: Floats, predict: Predictor, seed: int) -> Floats:
    """With the kernel and the penalty of `lime`, so that all three estimate the same weights."""
    torch.manual_seed(seed)
    explainer = Lime(
        lambda batch: torch.from_numpy(predict(batch.numpy())),
        SkLearnRidge(alpha=1),
        lambda _input, _masked, mask, **_: torch.exp(-8 * (1 - mask.float().mean().sqrt()) ** 2),
    )
    weights = explainer.attribute(
        torch.from_numpy(features)[None],
        float(features.mean()),
        target=0,
        feature_mask=torch.from_numpy(make_segments(features.shape))[None],
        n_samples=MASK_COUNT,
        perturbations_per_eval=BATCH_SIZE,
        return_input_shape=False,
    )
    return weights.numpy().ravel()


def run_voxlime(features: Floats, predict: Predictor, seed: int, samples: int = MASK_COUNT) -> Floats:
    return voxlime.explain_model(
        features, predict, grid=GRID, target=0, samples=samples, seed=seed, batch_size=BATCH_SIZE
    ).weights.ravel()


def compare_black_box(name: str, predict: Predictor, inputs: list[Floats], seed_count: int) -> None:
    model_seconds = 0.0

    def predict_and_time(batch: Floats) -> Floats:
        nonlocal model_seconds
        start = time.process_time()
        scores = predict(batch)
        model_seconds += time.process_time() - start
        return scores

    references = [run_voxlime(features, predict, seed_count, REFERENCE_MASK_COUNT) for features in inputs]
    methods: list[tuple[str, int, Callable[[Floats, Predictor, int], Floats]]] = [
        ("`lime`", MASK_COUNT, run_lime),
        ("Captum", MASK_COUNT, run_captum),
        *(("Voxlime", count, partial(run_voxlime, samples=count)) for count in (MASK_COUNT // 4, MASK_COUNT)),
    ]
    for method_name, mask_count, run_method in methods:
        model_seconds, start = 0, time.process_time()
        errors = [
            np.linalg.norm(run_method(features, predict_and_time, seed) - reference) / np.linalg.norm(reference)
            for features, reference in zip(inputs, references, strict=True)
            for seed in range(seed_count)
        ]
        overhead = (time.process_time() - start) / model_seconds - 1
        row(name, method_name, str(mask_count), f"{np.sqrt(np.mean(np.square(errors))):.1%}", f"{overhead:.1%}")


def load_predictor(network: nn.Sequential, shape: tuple[int, ...], path: Path) -> Predictor:
    with warnings.catch_warnings(action="ignore"):
        axes = {"windows": {0: "batch"}}
        torch.onnx.export(
            network, (torch.zeros(1, 1, *shape),), path, input_names=["windows"], dynamic_axes=axes, dynamo=False
        )
    session = onnx_network.create_session(path)
    return lambda batch: session.run(None, {"windows": batch[:, None]})[0]


def compute_firered_features(samples: Floats, directory: Path) -> Floats:
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    filterbank = kaldi_native_fbank.OnlineFbank(options)
    filterbank.accept_waveform(
        FIRERED_RATE, (32768 * library.resample(samples, library.SAMPLE_RATE, FIRERED_RATE)).tolist()
    )
    statistics_matrix = kaldiio.load_mat(str(directory / "cmvn.ark"))
    mean, mean_square = statistics_matrix[:, :-1] / statistics_matrix[0, -1]
    frames = np.array([filterbank.get_frame(index) for index in range(FIRERED_FRAMES)])
    return ((frames - mean) / np.sqrt(mean_square - mean**2)).astype(np.float32)


def load_firered_predictor(directory: Path) -> Predictor:
    """The mean probability of singing over the frames."""
    session = onnx_network.create_session(directory / "fireredvad_aed.onnx")
    return lambda batch: session.run(None, {session.get_inputs()[0].name: batch})[0][..., [FIRERED_SINGING]].mean(
        axis=1
    )


def build_three_class_network() -> nn.Sequential:
    """A typical small classifier, for 128 frames of 64 bands."""
    layers: list[nn.Module] = []
    for inputs, outputs in ((1, 32), (32, 64), (64, 64)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(
        *layers, nn.Flatten(), nn.Linear(64 * 16 * 8, 64), nn.ReLU(), nn.Linear(64, 3), nn.Softmax(1)
    ).eval()


def compare_fast_path(name: str, network: nn.Sequential, features: Floats, path: Path) -> None:
    predict = load_predictor(network, features.shape, path)
    model = voxlime.Model.from_onnx(path)
    first, *later = (measure_seconds(lambda: voxlime.explain_model(features, model, target=0)) for _ in range(6))
    lime_seconds, seconds = measure_seconds(lambda: run_lime(features, predict)), statistics.median(later)
    actual, expected = (
        voxlime.explain_model(features, scorer, target=0, samples=64).weights for scorer in (model, predict)
    )
    if np.abs(actual - expected).max() > 0.01 * np.abs(expected).max():
        raise SystemExit(f"{name}: the imported model's weights differ from those of ONNX Runtime")
    row(
        name,
        f"{1000 * lime_seconds:.0f}",
        *(f"{1000 * own:.1f} ({lime_seconds / own:.0f}x)" for own in (first, seconds)),
    )


def compare_command(samples: Floats, rate: int, path: Path) -> None:
    soundfile.write(path, np.column_stack([samples, samples]) / 2, rate)
    audio, _ = soundfile.read(path, dtype="int16")
    times = np.linspace(5, len(samples) / rate - 5, 20).round(1)
    calls: dict[str, tuple[Callable[..., object], list[str]]] = {
        "detect": (voxlime.detect, []),
        "explain": (partial(voxlime.explain, at=times), [f"--at={seconds}" for seconds in times]),
        "features": (voxlime.features, []),
        "tag": (voxlime.tag, ["--json"]),
    }
    heading(f"{len(samples) / rate:.0f} s of stereo", "The command, ms", "Python, ms")
    for name, (function, options) in calls.items():
        run_command = partial(
            subprocess.run, [BUILD / "voxlime", name, path, "--threads=1", *options], check=True, capture_output=True
        )
        durations = [
            [measure_seconds(call) for call in (run_command, partial(function, audio, rate, threads=1))]
            for _ in range(3)
        ]
        row(f"`{name}`", *(f"{1000 * seconds:.0f}" for seconds in np.median(durations, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="songs")
    parser.add_argument("--firered", type=Path, help="FireRedVAD's directory onnx_models")
    parser.add_argument("--songs", type=int, default=3, help="songs that give one input each to the black-box test")
    parser.add_argument("--seeds", type=int, default=2, help="explanations of each input by each method")
    parser.add_argument("--only", choices=["command", "fast-path", "black-box", "firered"])
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    songs = [read_mono(path) for path in audio_files(options.directory)[: options.songs]]
    # Two seconds from the middle of each song's longest region of voice.
    excerpts = []
    for samples, rate in songs:
        region = max(voxlime.regions(samples, rate), key=lambda region: region.end - region.start)
        excerpts.append(library.resample(samples[int((region.start + region.end) / 2 * rate) :][: 2 * rate], rate))
    stage, detector = onnx_network.load_network(Path("models/voice-cnn.safetensors"))
    log_mels = [stage(torch.from_numpy(library.log_mel(excerpt))).numpy() for excerpt in excerpts]
    windows = [log_mel[:WINDOW_FRAMES] for log_mel in log_mels]

    with tempfile.TemporaryDirectory() as directory:
        if options.only in (None, "command"):
            compare_command(*songs[0], Path(directory, "song.wav"))
        path = Path(directory, "network.onnx")
        if options.only in (None, "fast-path"):
            heading("Network", "`lime` on ONNX Runtime, ms", "Voxlime's first call, ms", "Later calls, ms")
            compare_fast_path("The paper's CNN, 115 x 80", onnx_network.build_paper_network(), windows[0], path)
            compare_fast_path("Three classes, 128 x 64", build_three_class_network(), log_mels[0][:128, :64], path)
        if options.only in (None, "black-box", "firered"):
            heading("Model", "Explainer", "Masks", "Weight error", "Overhead")
        if options.only in (None, "black-box"):
            predict = load_predictor(detector, windows[0].shape, path)
            compare_black_box("The built-in CNN", predict, windows, options.seeds)
        if options.only in (None, "firered") and options.firered:
            inputs = [compute_firered_features(excerpt, options.firered) for excerpt in excerpts]
            compare_black_box("FireRedVAD", load_firered_predictor(options.firered), inputs, options.seeds)


if __name__ == "__main__":
    main()
