# SPDX-License-Identifier: GPL-3.0-or-later
"""SoundLIME for any model. The C core draws the masks, renders the inputs and fits; this module calls the model."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any, Literal, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core
from voxlime._arrays import Audio, Floats, check_integer, to_floats, to_real_array, view_floats
from voxlime._display import Background, compute_background
from voxlime._model import Model, Predictor, call_predictor
from voxlime._progress import Progress, run_interruptibly, show_progress
from voxlime._results import Explanation, Explanations, Faithfulness, Part, get_part_index
from voxlime._settings import Axis, FitSettings, Grid, check_keywords, make_settings

DEFAULT_GRID = (6, 4)
DEFAULT_BATCH_SIZE = 32
MAX_DEFAULT_BATCH_BYTES = 16 << 20

Targets: TypeAlias = Sequence[int] | NDArray[np.integer] | Literal["all"]
Stems: TypeAlias = Mapping[str, ArrayLike] | Sequence[ArrayLike] | NDArray[Any]
Masks: TypeAlias = NDArray[np.uint8]


@dataclass(frozen=True)
class Division:
    """An input divided into components."""

    shape: tuple[int, ...]
    """Of the weights."""
    input_shape: tuple[int, ...]
    handle: _core.Handle | None = None
    """None if the C core evaluates the model, and so needs no rendered inputs."""
    time_edges: NDArray[np.float64] | None = None
    band_edges: NDArray[np.float64] | None = None
    names: Sequence[str] | None = None
    get_background: Callable[[], Background | None] = field(default=lambda: None)

    def render_inputs(self, masks: Masks) -> Floats:
        assert self.handle is not None
        return view_floats(_core.render_inputs(self.handle, masks), len(masks), *self.input_shape)


class ModelExplanation(Explanation):
    """One class of one input, explained."""

    def __init__(
        self,
        fit: Mapping[str, Any],
        division: Division,
        target: int,
        probability: float,
        measure_curves: Callable[[], dict[str, Any]],
    ) -> None:
        super().__init__(fit, view_floats(fit["weights"], *division.shape), probability)
        self._standard_errors = view_floats(fit["standard_errors"], *division.shape)
        self._division, self._measure_curves, self.target = division, measure_curves, target
        self.time_edges, self.band_edges, self.component_names = (
            division.time_edges,
            division.band_edges,
            division.names,
        )

    @property
    def standard_errors(self) -> Floats:
        return self._standard_errors

    def measure_faithfulness(self) -> Faithfulness:
        return Faithfulness._from_core(self._measure_curves())

    def to_audio(
        self, part: Part = "supporting", audio: ArrayLike | None = None, rate: int = 0, max_hertz: float | None = None
    ) -> Floats:
        """The sound of the `supporting` or `opposing` components, of the `rest`, or of `all`.

        An explanation of features needs the `audio` and `rate` that they came from. Its frames are taken to span the
        audio evenly, and its bands to be mel bands from 0 to `max_hertz`, which is half the rate by default.
        """
        get_part_index(part)
        division = (
            self._division if len(self._division.input_shape) == 1 else self._divide_audio(audio, rate, max_hertz)
        )
        ranked = {
            "supporting": self.supporting,
            "opposing": self.opposing,
            "rest": self.supporting + self.opposing,
            "all": [],
        }
        is_listed = np.isin(np.arange(self.weights.size), ranked[part])
        masks = np.array([is_listed, np.zeros_like(is_listed), np.ones_like(is_listed)], np.uint8)
        listed, background, unmasked = division.render_inputs(masks)
        # Subtracting the fully masked input removes the fill, and whatever belongs to no component.
        sound: Floats = listed - background
        return sound if part in ("supporting", "opposing") else unmasked - sound

    def _divide_audio(self, audio: ArrayLike | None, rate: int, max_hertz: float | None) -> Division:
        if audio is None or self.time_edges is None or self.band_edges is None:
            raise ValueError("to_audio of features needs a grid, and the audio: to_audio(audio=samples, rate=rate)")
        source = Audio(audio, rate)
        frame_count, band_count = self._division.input_shape
        hertz = np.frombuffer(_core.compute_mel_edges(max_hertz or source.rate / 2, band_count))
        seconds = self.time_edges / frame_count * source.duration
        return divide_spectrum(source, seconds, hertz[self.band_edges.astype(int)], "silence")

    def _get_background(self) -> Background | None:
        return self._division.get_background()


Result: TypeAlias = ModelExplanation | Explanations[ModelExplanation]


def resolve_targets(target: int | Targets | None, scores: Floats) -> list[int]:
    if target is None:
        return [int(scores.argmax())]
    if isinstance(target, str) and target == "all":
        return list(range(len(scores)))
    return [check_integer("target", index, 0, len(scores) - 1) for index in np.ravel(target).tolist()]


def pack_results(target: int | Targets | None, results: list[ModelExplanation]) -> Result:
    return (
        results[0]
        if target is None or (not isinstance(target, str) and np.ndim(target) == 0)
        else Explanations(results)
    )


def explain_division(
    division: Division,
    predict: Predictor,
    target: int | Targets | None,
    settings: FitSettings,
    batch_size: int | None,
    progress: Progress,
) -> Result:
    if not callable(predict):
        raise TypeError(f"predict must be callable, got {type(predict).__name__}")
    component_count = math.prod(division.shape)
    packed_settings = make_settings(settings, component_count)
    max_batch_size = max(1, min(DEFAULT_BATCH_SIZE, MAX_DEFAULT_BATCH_BYTES // 4 // math.prod(division.input_shape)))
    step = max_batch_size if batch_size is None else check_integer("batch_size", batch_size, 1, 2**31)
    explainer, planned_masks = _core.create_explainer(packed_settings, component_count)
    unmasked_scores = call_predictor(predict, division.render_inputs(np.ones((1, component_count), np.uint8)), None)[
        0
    ].copy()

    def score_masks(classes: list[int], buffer: bytearray) -> Floats:
        """Returns (classes, masks)."""
        masks = np.frombuffer(buffer, np.uint8).reshape(-1, component_count)
        scores = np.empty((len(classes), len(masks)), np.float32)
        with show_progress(progress) as report_progress:
            for first in range(0, len(masks), step):
                report_progress(first / len(masks))
                inputs = division.render_inputs(masks[first : first + step])
                scores[:, first : first + step] = call_predictor(predict, inputs, len(unmasked_scores)).T[classes]
        return scores

    targets = resolve_targets(target, unmasked_scores)
    results = []
    for index, scores in zip(targets, score_masks(targets, planned_masks), strict=True):
        fit = _core.fit_scores(explainer, scores)
        measure_curves = partial(
            _core.measure_faithfulness, view_floats(fit["weights"]), packed_settings, partial(score_masks, [index])
        )
        results.append(ModelExplanation(fit, division, index, float(unmasked_scores[index]), measure_curves))
    return pack_results(target, results)


def describe_grid(features: Floats, time_edges: list[int], band_edges: list[int]) -> Division:
    shape = (len(time_edges) - 1, len(band_edges) - 1)
    edges = (np.array(time_edges, float), np.array(band_edges, float))
    return Division(shape, features.shape, None, *edges, get_background=partial(get_feature_background, features))


def get_feature_background(features: Floats, segments: NDArray[np.integer] | None = None) -> Background:
    frame_count, band_count = features.shape
    return Background(features, np.arange(frame_count + 1), np.arange(band_count + 1), segments=segments)


def explain_natively(features: Floats, model: Model, target: int | Targets | None, settings: bytes) -> Result:
    """Uses the C core's evaluator, which tabulates a network."""

    def measure_curves(index: int) -> dict[str, Any]:
        with model._acquire_session(settings) as (session, monitor):
            _core.predict(model._handle, session, features)
            return run_interruptibly(lambda: _core.explain_output(session, index, True), monitor)

    def explain_targets(session: _core.Handle) -> list[ModelExplanation]:
        scores = view_floats(_core.predict(model._handle, session, features))
        division = describe_grid(features, *_core.get_session_edges(session))
        return [
            ModelExplanation(
                _core.explain_output(session, index, False),
                division,
                index,
                float(scores[index]),
                partial(measure_curves, index),
            )
            for index in resolve_targets(target, scores)
        ]

    with model._acquire_session(settings) as (session, monitor):
        return pack_results(target, run_interruptibly(partial(explain_targets, session), monitor))


def make_replacement(features: Floats, fill: str | ArrayLike) -> Floats:
    if isinstance(fill, str):
        return view_floats(_core.fill_features(features, features.shape, make_settings({"fill": fill})))
    values = to_real_array("fill", fill)
    try:
        return to_floats("fill", np.broadcast_to(values, features.shape))
    except ValueError:
        raise ValueError(f"fill must broadcast to the features' shape {features.shape}, got {values.shape}") from None


def divide_by_segments(features: Floats, replacement: Floats, segments: ArrayLike) -> Division:
    labels = to_real_array("segments", segments)
    if labels.shape != features.shape or labels.dtype.kind == "f":
        raise ValueError(f"segments must be integers of shape {features.shape}, got {labels.dtype} of {labels.shape}")
    names, indices = np.unique(labels, return_inverse=True)
    check_integer("the number of segments", len(names), 1, _core.MAX_COMPONENTS)
    indices = np.ascontiguousarray(indices.reshape(features.shape), np.uint16)
    handle = _core.divide_by_segments(features, replacement, indices)
    get_background = partial(get_feature_background, features, indices)
    return Division(names.shape, features.shape, handle, names=list(map(str, names)), get_background=get_background)


@overload
def explain_model(
    features: ArrayLike,
    predict: Predictor | Model,
    *,
    grid: Grid | None = ...,
    segments: ArrayLike | None = ...,
    target: int | None = ...,
    fill: str | ArrayLike = ...,
    batch_size: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[FitSettings],
) -> ModelExplanation: ...
@overload
def explain_model(
    features: ArrayLike,
    predict: Predictor | Model,
    *,
    grid: Grid | None = ...,
    segments: ArrayLike | None = ...,
    target: Targets,
    fill: str | ArrayLike = ...,
    batch_size: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[FitSettings],
) -> Explanations[ModelExplanation]: ...
def explain_model(
    features: ArrayLike,
    predict: Predictor | Model,
    *,
    grid: Grid | None = None,
    segments: ArrayLike | None = None,
    target: int | Targets | None = None,
    fill: str | ArrayLike = "window-mean",
    batch_size: int | None = None,
    progress: Progress = None,
    **settings: Unpack[FitSettings],
) -> Result:
    """Explains a model's scores for `features`, of shape (frames, bands).

    `predict` maps (batch, frames, bands) to (batch, classes), or is a `Model`, which is much faster. The components are
    the blocks of `grid`, 6 x 4 by default, or the labels in `segments`, an integer array shaped as `features`. `target`
    is a class, a list of classes or "all", and defaults to the class with the highest score. `fill` is the name of a
    fill, or values that broadcast to `features`.
    """
    check_keywords(settings, FitSettings.__optional_keys__)
    values = to_floats("features", features).copy()
    if values.ndim != 2 or not values.size:
        raise ValueError(f"features must be non-empty, with shape (frames, bands), got {values.shape}")
    if grid is not None and segments is not None:
        raise ValueError("give either grid or segments, not both")
    if grid is None:
        grid = (min(DEFAULT_GRID[0], values.shape[0]), min(DEFAULT_GRID[1], values.shape[1]))
    if isinstance(predict, Model):
        if values.shape != predict.input_shape:
            raise ValueError(f"features must have the model's shape {predict.input_shape}, got {values.shape}")
        if segments is None and isinstance(fill, str):
            return explain_natively(values, predict, target, make_settings({**settings, "grid": grid, "fill": fill}))
        predict = predict.predict
    replacement = make_replacement(values, fill)
    if segments is None:
        handle, *edges = _core.divide_by_grid(values, replacement, values.shape, make_settings({"grid": grid}))
        division = replace(describe_grid(values, *edges), handle=handle)
    else:
        division = divide_by_segments(values, replacement, segments)
    return explain_division(division, predict, target, settings, batch_size, progress)


def divide_spectrum(
    audio: Audio, time_axis: Axis | NDArray[np.float64], band_axis: Axis | NDArray[np.float64], fill: str
) -> Division:
    if isinstance(time_axis, Integral):
        time_axis = np.linspace(0, audio.duration, check_integer("grid[0]", time_axis, 1, _core.MAX_COMPONENTS) + 1)
    if isinstance(band_axis, Integral):
        band_axis = np.frombuffer(
            _core.compute_mel_edges(audio.rate / 2, check_integer("grid[1]", band_axis, 1, _core.MAX_COMPONENTS))
        )
    seconds, hertz = np.array(time_axis, np.float64), np.array(band_axis, np.float64)
    if seconds.ndim != 1 or hertz.ndim != 1 or min(len(seconds), len(hertz)) < 2:
        raise ValueError(f"each axis of grid must be a count or at least two edges, got {time_axis} and {band_axis}")
    mono = audio.read_mono().copy()
    handle = _core.divide_by_spectrum(mono, audio.rate, seconds, hertz, make_settings({"fill": fill}))
    shape = (len(seconds) - 1, len(hertz) - 1)
    return Division(
        shape, mono.shape, handle, seconds, hertz, get_background=partial(compute_background, mono, audio.rate)
    )


def divide_by_stems(audio: Audio, stems: Stems, time_blocks: int) -> Division:
    named_stems = stems if isinstance(stems, Mapping) else {str(index): stem for index, stem in enumerate(stems)}
    signals = [Audio(stem, audio.rate).read_mono() for stem in named_stems.values()]
    if {len(signal) for signal in signals} != {len(audio.frames)}:
        raise ValueError(f"each stem must have the audio's {len(audio.frames)} frames, got {list(map(len, signals))}")
    time_blocks = check_integer("time_blocks", time_blocks, 1, min(len(audio.frames), _core.MAX_COMPONENTS))
    handle = _core.divide_by_stems(audio.read_mono(), np.array(signals), len(signals), time_blocks)
    if time_blocks == 1:
        return Division((len(signals),), signals[0].shape, handle, names=list(map(str, named_stems)))
    step = audio.duration / time_blocks
    names = [
        f"{name}, {block * step:.2f} to {(block + 1) * step:.2f} s"
        for block in range(time_blocks)
        for name in named_stems
    ]
    return Division((time_blocks, len(signals)), signals[0].shape, handle, names=names)


@overload
def explain_waveform(
    audio: ArrayLike,
    rate: int,
    predict: Predictor,
    *,
    grid: tuple[Axis, Axis] | None = ...,
    stems: Stems | None = ...,
    time_blocks: int = ...,
    target: int | None = ...,
    fill: str = ...,
    batch_size: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[FitSettings],
) -> ModelExplanation: ...
@overload
def explain_waveform(
    audio: ArrayLike,
    rate: int,
    predict: Predictor,
    *,
    grid: tuple[Axis, Axis] | None = ...,
    stems: Stems | None = ...,
    time_blocks: int = ...,
    target: Targets,
    fill: str = ...,
    batch_size: int | None = ...,
    progress: Progress = ...,
    **settings: Unpack[FitSettings],
) -> Explanations[ModelExplanation]: ...
def explain_waveform(
    audio: ArrayLike,
    rate: int,
    predict: Predictor,
    *,
    grid: tuple[Axis, Axis] | None = None,
    stems: Stems | None = None,
    time_blocks: int = 1,
    target: int | Targets | None = None,
    fill: str = "silence",
    batch_size: int | None = None,
    progress: Progress = None,
    **settings: Unpack[FitSettings],
) -> Result:
    """Explains a model that takes mono samples: `predict` maps (batch, samples) to (batch, classes).

    The components are blocks of the STFT. Each axis of `grid` is a number of blocks, even in time or in mel, or their
    edges in seconds or hertz. With `stems`, the components are instead those signals, each cut into `time_blocks`.
    """
    check_keywords(settings, FitSettings.__optional_keys__)
    source = Audio(audio, rate)
    if stems is not None and (grid is not None or fill != "silence"):
        raise ValueError("stems take neither a grid nor a fill; time_blocks divides them in time")
    if stems is None and time_blocks != 1:
        raise ValueError("time_blocks applies only to stems; use grid")
    if not isinstance(grid, tuple | list | None) or (grid is not None and len(grid) != 2):
        raise ValueError(f"grid must be (time, bands), each a number of blocks or a list of edges, got {grid!r}")
    division = (
        divide_spectrum(source, *(grid or DEFAULT_GRID), fill)
        if stems is None
        else divide_by_stems(source, stems, time_blocks)
    )
    return explain_division(division, predict, target, settings, batch_size, progress)
