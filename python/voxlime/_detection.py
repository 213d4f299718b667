# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands `detect`, `regions` and `explain` on arrays, and their logs."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core
from voxlime._arrays import Audio, Floats, to_real_array
from voxlime._model import Detector, FilePath, Model, resolve_detector
from voxlime._moment import Moment, Moments, MomentSource
from voxlime._progress import Progress, run_interruptibly, show_progress
from voxlime._settings import ExplanationSettings, check_keywords, make_settings, resolve_thread_count


@dataclass(frozen=True, eq=False)
class Decisions:
    """The columns of `voxlime detect`, with a row every 129 ms."""

    time: NDArray[np.float64]
    probability: Floats
    voice: NDArray[np.bool_]
    speech: Floats
    voice_early: Floats

    def __len__(self) -> int:
        return len(self.time)


class Region(NamedTuple):
    start: float
    end: float
    type: str
    """Either "singing" or "speech"."""


@dataclass(frozen=True, eq=False)
class Log:
    header: dict[str, Any]
    decisions: Decisions
    explanations: Moments
    regions: list[Region]
    is_complete: bool
    """False if the log stops before its end record."""


def build_log(result: "_core.Pass", source: MomentSource | None) -> Log:
    rows, text, found_regions, is_complete = result
    time, probability, voice, speech, voice_early = np.frombuffer(rows).reshape(-1, 5).T
    decisions = Decisions(
        time.copy(),
        probability.astype(np.float32),
        voice != 0,
        speech.astype(np.float32),
        voice_early.astype(np.float32),
    )
    header, *lines = text.rstrip("\n").split("\n")
    moments = Moments([Moment(line, source) for line in lines])
    return Log(json.loads(header), decisions, moments, [Region(*region) for region in found_regions], is_complete)


def choose_thread_count(model: Model, threads: int | None) -> int:
    """A Python function need not be thread-safe, so it gets several threads only on request."""
    return 1 if threads is None and model._callback_errors is not None else resolve_thread_count(threads)


def run_pass(
    source: MomentSource, threads: int | None, progress: Progress, limits: tuple[float, float] = (0, 0)
) -> Log:
    audio, model, monitor = source.audio, source.model, _core.create_monitor()
    arguments = (audio.rate, model._handle, source.settings, choose_thread_count(model, threads), limits, monitor)
    with model._raise_callback_errors():
        result = run_interruptibly(
            lambda: _core.analyse(audio.read_mono(), *arguments),
            monitor,
            progress,
            len(audio.frames),
        )
    return build_log(result, source)


def make_detection_source(audio: Audio, model: Detector, threshold: float | None) -> MomentSource:
    return MomentSource(audio, resolve_detector(model), make_settings({"threshold": threshold, "explain_every": 0}))


def detect(
    audio: ArrayLike,
    rate: int,
    *,
    model: Detector = "cnn",
    threshold: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Decisions:
    """Detects voice. `audio` is (frames,), (frames, channels) or (channels, frames); integers are PCM at full scale."""
    return run_pass(make_detection_source(Audio(audio, rate), model, threshold), threads, progress).decisions


def regions(
    audio: ArrayLike,
    rate: int,
    *,
    min_duration: float = 0,
    merge_gap: float = 0,
    model: Detector = "cnn",
    threshold: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> list[Region]:
    """Finds the regions with voice. Merges those at most `merge_gap` seconds apart, then drops the short ones."""
    if not (min_duration >= 0 and merge_gap >= 0):
        raise ValueError(f"min_duration and merge_gap must be at least 0, got {min_duration} and {merge_gap}")
    source = make_detection_source(Audio(audio, rate), model, threshold)
    return run_pass(source, threads, progress, (min_duration, merge_gap)).regions


@overload
def explain(
    audio: ArrayLike,
    rate: int,
    at: float,
    *,
    model: Detector = ...,
    threads: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[ExplanationSettings],
) -> Moment: ...
@overload
def explain(
    audio: ArrayLike,
    rate: int,
    at: Sequence[float] | NDArray[Any] | None = ...,
    *,
    model: Detector = ...,
    explain_every: int | None = ...,
    threads: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[ExplanationSettings],
) -> Moments: ...
def explain(
    audio: ArrayLike,
    rate: int,
    at: ArrayLike | None = None,
    *,
    model: Detector = "cnn",
    explain_every: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **settings: Unpack[ExplanationSettings],
) -> Moment | Moments:
    """Explains the decision nearest to each time in `at`, in seconds.

    Without `at`, explains one in `explain_every` decisions of the whole input in one pass, as `voxlime analyze` does.
    """
    check_keywords(settings, ExplanationSettings.__optional_keys__)
    if at is not None and explain_every is not None:
        raise ValueError("give either at or explain_every, not both")
    source = MomentSource(
        Audio(audio, rate), resolve_detector(model), make_settings({**settings, "explain_every": explain_every})
    )
    if at is None:
        return run_pass(source, threads, progress).explanations
    times = to_real_array("at", at)
    if times.ndim > 1:
        raise ValueError(f"at must be a number or a sequence of numbers, got shape {times.shape}")
    decisions = [source.audio.find_decision(float(seconds)) for seconds in times.flat]
    moments: list[Moment] = []
    executor = ThreadPoolExecutor(choose_thread_count(source.model, threads), "voxlime")
    try:
        with show_progress(progress) as report_progress:
            for line, standard_errors in executor.map(
                lambda decision: source.explain_decision(decision)[:2], decisions
            ):
                moments.append(Moment(line, source, standard_errors))
                report_progress(len(moments) / len(decisions))
    finally:
        # A moment in progress cannot be cancelled, and Ctrl-C should not wait for it.
        executor.shutdown(wait=False, cancel_futures=True)
    return Moments(moments) if times.ndim else moments[0]


def read_log(path: FilePath) -> Log:
    """Reads a log of the plugin or of `voxlime analyze`."""
    monitor = _core.create_monitor()
    try:
        return build_log(run_interruptibly(lambda: _core.read_log(os.fsencode(path), monitor), monitor), None)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
