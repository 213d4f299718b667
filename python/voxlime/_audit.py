# SPDX-License-Identifier: GPL-3.0-or-later
"""The command `audit` on arrays."""

import html
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core
from voxlime._arrays import Audio, check_integer
from voxlime._detection import make_detection_source, run_pass
from voxlime._model import Detector, FilePath, resolve_detector
from voxlime._progress import Progress, show_progress
from voxlime._settings import ExplanationSettings, check_keywords, make_settings


class Track(NamedTuple):
    name: str
    audio: ArrayLike
    rate: int
    labels: FilePath | ArrayLike | None = None
    """A label file, or the (start, end) seconds of each span of voice."""


@dataclass(frozen=True, eq=False)
class Audit:
    results: dict[str, Any]
    """What `voxlime audit --json` prints."""
    page: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Writes the self-contained HTML page."""
        Path(path).write_text(self.page, encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


def read_labels(path: FilePath) -> NDArray[np.float64]:
    """Reads a label file. Returns the spans of voice as rows of (start, end) seconds, ascending and disjoint."""
    try:
        return np.frombuffer(_core.load_labels(os.fsencode(path))).reshape(-1, 2)
    except (OSError, ValueError) as error:
        raise type(error)(f"{path}: {error}") from None


def encode_labels(labels: FilePath | ArrayLike | None) -> bytes | None:
    if labels is None:
        return None
    spans = read_labels(labels) if isinstance(labels, str | os.PathLike) else np.asarray(labels, np.float64)
    if spans.size and (spans.shape[1:] != (2,) or not (np.diff(spans.flat) >= 0).all()):
        raise ValueError(f"labels must be ascending, disjoint (start, end) pairs in seconds, got {labels!r}")
    return spans.tobytes()


def audit(
    tracks: Iterable[Track | tuple[Any, ...]],
    *,
    model: Detector = "cnn",
    versus: Detector | None = None,
    moments: int = _core.DEFAULT_AUDIT_MOMENTS,
    cases: int = _core.DEFAULT_AUDIT_CASES,
    threads: int | None = None,
    progress: Progress = None,
    **settings: Unpack[ExplanationSettings],
) -> Audit:
    """Audits a detector on `Track`s, or on tuples of their fields.

    Measures faithfulness at `moments` random decisions. Lists up to `cases` false positives and misses against the
    labels, and as many disagreements with `versus`, each with its explanation.
    """
    check_keywords(settings, ExplanationSettings.__optional_keys__)
    models = [resolve_detector(detector) for detector in (model, versus) if detector is not None]
    counts = [
        check_integer(name, count, 0, _core.MAX_AUDIT_CASES) for name, count in (("moments", moments), ("cases", cases))
    ]
    handle = _core.create_audit(
        make_settings(settings), counts[0], counts[1], *(detector._handle for detector in models)
    )
    inputs = [
        (name, Audio(audio, rate), encode_labels(labels))
        for name, audio, rate, labels in (Track(*track) for track in tracks)
    ]
    if not inputs:
        raise ValueError("tracks is empty")
    with show_progress(progress) as report_progress:
        for index, (name, audio, spans) in enumerate(inputs):
            sources = [make_detection_source(audio, detector, settings.get("threshold")) for detector in models]
            passes = [run_pass(source, threads, False).decisions for source in sources]
            pairs = [np.column_stack([decisions.probability, decisions.voice]) for decisions in passes]
            _core.add_audit_track(handle, os.fsencode(name), spans, *pairs)
            report_progress((index + 1) / len(inputs) / 2)
        selected_cases = _core.list_audit_cases(handle)
        for index, (track_index, decision) in enumerate(selected_cases):
            audio = inputs[track_index][1]
            start, end = audio.find_excerpt(decision)
            with models[0]._raise_callback_errors(), models[-1]._raise_callback_errors():
                _core.explain_audit_case(handle, index, audio.read_mono(start, end), start, audio.rate)
            report_progress((1 + (index + 1) / len(selected_cases)) / 2)
    return Audit(json.loads(_core.format_audit(handle, False)), _core.format_audit(handle, True))
