# SPDX-License-Identifier: GPL-3.0-or-later
"""A detector's explanations of single decisions."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core
from voxlime._arrays import Audio, Floats, view_floats
from voxlime._display import Background
from voxlime._model import Model
from voxlime._results import Explanation, Explanations, Faithfulness, Part, get_part_index


@dataclass(frozen=True)
class MomentSource:
    """What is needed to explain a decision."""

    audio: Audio
    model: Model
    settings: bytes

    def explain_decision(
        self, decision: int, with_curves: bool = False
    ) -> tuple[str, bytearray, bytearray, dict[str, Any]]:
        start, end = self.audio.find_excerpt(decision)
        rate = self.audio.rate
        with self.model._acquire_state(
            (self.settings, rate), lambda: _core.create_analyser(self.model._handle, self.settings, rate)
        ) as analyser:
            return _core.explain_moment(analyser, self.audio.read_mono(start, end), start, decision, with_curves)


class Moment(Explanation):
    """One decision, explained. It refers to the caller's audio, which must not change while it is in use."""

    time_edges: NDArray[np.float64]
    band_edges: NDArray[np.float64]
    record: dict[str, Any]
    """What `voxlime explain` prints."""
    time: float
    voice: bool

    def __init__(self, line: str, source: MomentSource | None, standard_errors: bytearray | None = None) -> None:
        self._line, self._source, self._standard_errors = line, source, standard_errors
        self.record = record = json.loads(line)
        self.time, self.voice = record["time"], record["voice"]
        self.time_edges, self.band_edges = np.array(record["edges_seconds"]), np.array(record["edges_hertz"])
        weights = np.array(record["weights"], np.float32).reshape(len(self.time_edges) - 1, -1)
        super().__init__(record, weights, record["probability"])
        self._decision = round(self.time / _core.DECISION_SECONDS)

    def _get_source(self) -> MomentSource:
        if self._source is None:
            raise ValueError(
                "an explanation from a log has no audio; call voxlime.explain(audio, rate, at=moment.time)"
            )
        return self._source

    @property
    def sentence(self) -> str:
        return _core.describe_record(self._line)[0]

    @property
    def names_area(self) -> bool:
        """Whether the sentence names components, which it does only if masking them has a measurable effect."""
        return _core.describe_record(self._line)[1]

    @property
    def standard_errors(self) -> Floats:
        if self._standard_errors is None:
            self._standard_errors = self._get_source().explain_decision(self._decision)[1]
        return view_floats(self._standard_errors, *self.weights.shape)

    @cached_property
    def log_mel(self) -> Floats:
        """The window, as (115, 80)."""
        return view_floats(self._get_source().explain_decision(self._decision)[2], _core.WINDOW_FRAMES, _core.BANDS)

    def measure_faithfulness(self) -> Faithfulness:
        return Faithfulness._from_core(self._get_source().explain_decision(self._decision, with_curves=True)[3])

    def compute_saliency(self, rule: Literal["deconvnet", "gradient"] = "deconvnet") -> tuple[Floats, float]:
        """A network's saliency map of the window, and its agreement with the supporting components."""
        if rule not in ("deconvnet", "gradient"):
            raise ValueError(f"rule must be 'deconvnet' or 'gradient', got {rule!r}")
        model = self._get_source().model
        saliency, agreement = _core.compute_saliency(model._handle, self.log_mel, rule == "gradient", self._line)
        return view_floats(saliency, *self.log_mel.shape), agreement

    def to_audio(self, part: Part = "supporting") -> Floats:
        audio = self._get_source().audio
        start, end = audio.find_excerpt(self._decision)
        frames = audio.read_frames(start, end).copy()
        _core.render_part(self._line, get_part_index(part), frames, frames.shape[1], audio.rate, start)
        first, last = (max(0, round(seconds * audio.rate) - start) for seconds in self.time_edges[[0, -1]])
        return audio.restore_layout(frames[first:last])

    def _get_title(self) -> str:
        return self.sentence

    def _get_known_errors(self) -> Floats | None:
        return self.standard_errors if self._source else None

    def _get_background(self) -> Background | None:
        if self._source is None:
            return None
        frame_edges = np.arange(_core.WINDOW_FRAMES + 1) - _core.WINDOW_FRAMES / 2
        hertz = np.array([_core.get_band_edge(edge) for edge in range(_core.BANDS + 1)])
        return Background(self.log_mel, self.time + frame_edges * _core.HOP / _core.RATE, hertz, is_audio=True)


class Moments(Explanations[Moment]):
    @property
    def time(self) -> NDArray[np.float64]:
        return np.array([moment.time for moment in self], np.float64)

    @property
    def voice(self) -> NDArray[np.bool_]:
        return np.array([moment.voice for moment in self], np.bool_)

    def mask_audio(self, audio: ArrayLike, rate: int, part: Part = "supporting") -> Floats:
        """Keeps one part of a whole track, in mono, as the plugin's Listen does. The moments must ascend in time."""
        source, part_index = Audio(audio, rate), get_part_index(part)
        audition, latency = _core.create_audition(source.rate)
        samples = np.pad(source.read_mono(), (0, latency))
        blocks = np.split(samples, [max(0, round(moment.time * source.rate)) for moment in self])
        for block, moment in zip(blocks, self, strict=False):
            _core.process_audition(audition, part_index, block, moment._line)
        _core.process_audition(audition, part_index, blocks[-1])
        return samples[latency:]
