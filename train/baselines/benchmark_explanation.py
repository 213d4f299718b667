# SPDX-License-Identifier: GPL-3.0-or-later
"""Times an explanation and detection on one core, beside an earlier build, `lime` on ONNX Runtime and FireRedVAD."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import soundfile
import torch
from lime.lime_image import LimeImageExplainer

from train.baselines import onnx_network
from train.baselines.onnx_network import Scorer
from train.baselines.surrogate import lime_fit
from train.common import library
from train.common.analyser import default_masks
from train.common.audio import audio_files, read_mono
from train.common.library import BANDS, BUILD, DECISION_FRAMES, FRAME_RATE, WINDOW_FRAMES, Floats
from train.common.markdown import heading, row

BUILT_IN_MODEL = Path("models/voice-cnn.safetensors")
POOLED_MODEL = Path("tests/data/voice-cnn-v1.safetensors")
SONG_COUNT = 3
DECISION = 400  # The window that both explain, 51 s into the first song.
MASK_COUNT = 1024
BATCH_SIZES = (1, 4, 16)
SEGMENTS = 4 * np.minimum(np.arange(WINDOW_FRAMES) // 19, 5)[:, None] + np.arange(BANDS) // 20
RATE = 44100


def measure_seconds(function: Callable[[], object], repeat_count: int = 1) -> float:
    """The median wall time of a call."""
    durations = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations)


def score_in_batches(score: Scorer, windows: Floats, batch_size: int) -> Floats:
    return np.concatenate([score(windows[first : first + batch_size]) for first in range(0, len(windows), batch_size)])


def time_passes(score: Scorer, windows: Floats) -> tuple[float, int]:
    """Seconds for MASK_COUNT forward passes at the best batch size, and that size."""

    def time_batch_size(batch_size: int) -> float:
        return measure_seconds(lambda: score_in_batches(score, windows[:64], batch_size), 3) * MASK_COUNT / 64

    return min((time_batch_size(batch_size), batch_size) for batch_size in BATCH_SIZES)


def run_lime(score: Scorer, window: Floats, batch_size: int) -> None:
    LimeImageExplainer(feature_selection="none").explain_instance(
        window,
        lambda images: score(np.ascontiguousarray(images[:, None, :, :, 0]))[:, None],
        hide_color=window.mean(),
        top_labels=1,
        num_samples=MASK_COUNT,
        batch_size=batch_size,
        segmentation_fn=lambda _: SEGMENTS,
    )


def run_command(build: Path, kernels: str, *arguments: str | Path) -> bytes:
    command: list[str | Path] = [build / "voxlime", *arguments, "--threads", "1"]
    environment = os.environ | {"VOXLIME_KERNELS": kernels}
    return subprocess.run(command, check=True, capture_output=True, env=environment).stdout


def time_analyze(build: Path, kernels: str, files: Sequence[Path], *options: str) -> float:
    """The whole command, from start to exit, for each explanation in its logs."""
    with tempfile.TemporaryDirectory() as directory:
        seconds = measure_seconds(lambda: run_command(build, kernels, "analyze", "-o", directory, *options, *files))
        return seconds / sum(log.read_text().count('"type":"explanation"') for log in Path(directory).glob("*.jsonl"))


def check_agreement_with_lime(path: Path, masks: Floats, scores: Floats) -> None:
    moment = str(DECISION * DECISION_FRAMES / FRAME_RATE)
    record = json.loads(run_command(BUILD, "", "explain", path, "--at", moment, "--fill", "window-mean"))
    difference = np.abs(lime_fit(masks, scores) - [*record["weights"], record["intercept"], record["r2"]]).max()
    print(f"\nOn the same masks, weights, intercept and R² differ from lime's by at most {difference:.1e}.\n")
    if difference > 1e-4:
        raise SystemExit("the explanations are not the same")


def compare_explanations(files: Sequence[Path], baseline: Path, directory: Path) -> None:
    stage, network = onnx_network.load_network(BUILT_IN_MODEL)
    first_frame = DECISION * DECISION_FRAMES - WINDOW_FRAMES // 2
    log_mel = library.log_mel(library.resample(*read_mono(files[0])))
    window = stage(torch.from_numpy(log_mel[first_frame : first_frame + WINDOW_FRAMES])).numpy()
    masks = default_masks(int(SEGMENTS.max()) + 1)
    masked = np.where(masks[:, None, SEGMENTS], window, window.mean())

    paper_path = onnx_network.export_onnx(onnx_network.build_paper_network(), directory / "paper.onnx")
    pooled_path = onnx_network.export_onnx(onnx_network.load_network(POOLED_MODEL)[1], directory / "pooled.onnx")
    paper = onnx_network.create_scorer(paper_path)
    built_in = onnx_network.create_scorer(onnx_network.export_onnx(network, directory / "built-in.onnx"))
    check_agreement_with_lime(files[0], masks, score_in_batches(built_in, masked, 16))
    paper_seconds, batch_size = time_passes(paper, masked)
    pass_seconds = {
        "the paper's network": paper_seconds,
        "the pooled network of release 0.1": time_passes(onnx_network.create_scorer(pooled_path), masked)[0],
        "the built-in network": time_passes(built_in, masked)[0],
    }
    int8 = onnx_network.create_scorer(onnx_network.quantise_onnx(paper_path, masked[:32]))
    rows = {
        "`lime` on ONNX Runtime, the paper's network": measure_seconds(lambda: run_lime(paper, window, batch_size)),
        "1024 passes of the paper's network, int8": time_passes(int8, masked)[0],
        **{f"1024 passes of {name}": seconds for name, seconds in pass_seconds.items()},
        "Baseline `analyze`": time_analyze(baseline, "", files[:1]),
        "`analyze`": time_analyze(BUILD, "", files),
        "Baseline `analyze`, AVX2 at most": time_analyze(baseline, "avx2", files[:1]),
        "`analyze`, AVX2 at most": time_analyze(BUILD, "avx2", files),
        "`analyze`, without AVX": time_analyze(BUILD, "baseline", files[:1]),
        "`analyze`, 12 x 9 with 4096 masks": time_analyze(BUILD, "", files[:1], "--grid", "12x9"),
    }
    for detector in ("forest", "tree"):
        for label, build in (("Baseline `analyze`", baseline), ("`analyze`", BUILD)):
            rows[f"{label}, {detector}"] = time_analyze(build, "", files[:1], "--detector", detector)
    heading("One explanation", "Milliseconds", *(f"Times faster than {name}" for name in pass_seconds))
    for name, seconds in rows.items():
        row(name, f"{1000 * seconds:.2f}", *(f"{passes / seconds:.1f}" for passes in pass_seconds.values()))


def compare_detection(path: Path, baseline: Path, firered_model: Path | None) -> None:
    duration = soundfile.info(path).duration

    def time_detect(build: Path, kernels: str, detector: str) -> str:
        seconds = measure_seconds(lambda: run_command(build, kernels, "detect", path, "--detector", detector), 3)
        return f"{duration / seconds:.0f}"

    print()
    heading(f"`detect` on {duration:.0f} s, times real time", "Baseline", "This build")
    for detector, kernels in (("cnn", ""), ("cnn", "avx2"), ("forest", ""), ("tree", "")):
        row(f"{detector} {kernels}", *(time_detect(build, kernels, detector) for build in (baseline, BUILD)))
    if firered_model:
        session = onnx_network.create_session(firered_model)
        # 30 s of its 80 bands at 100 frames a second. Decoding and its filterbank are not counted.
        inputs = {session.get_inputs()[0].name: np.random.default_rng(0).standard_normal((1, 3000, 80), np.float32)}
        row("FireRedVAD, the network alone", "", f"{30 / measure_seconds(lambda: session.run(None, inputs), 5):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song_directory", type=Path)
    parser.add_argument("baseline", type=Path, help="the build directory of an earlier commit")
    parser.add_argument("--firered-model", type=Path, help="FireRedVAD's event detector, as ONNX")
    options = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        songs = [library.resample(*read_mono(path), RATE) for path in audio_files(options.song_directory)[:SONG_COUNT]]
        *files, joined_file = (directory / f"{index}.wav" for index in range(len(songs) + 1))
        for path, samples in zip([*files, joined_file], [*songs, np.concatenate(songs)], strict=True):
            soundfile.write(path, np.tile(samples[:, None] / 2, 2), RATE)
        compare_explanations(files, options.baseline, directory)
        compare_detection(joined_file, options.baseline, options.firered_model)


if __name__ == "__main__":
    main()
