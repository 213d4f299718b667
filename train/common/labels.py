# SPDX-License-Identifier: GPL-3.0-or-later
"""Label files: one `START END sing|nosing` span a line, in seconds."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import voxlime
from numpy.typing import NDArray

from train.common.library import convert_input_errors

type Span = tuple[float, float]


def voice_spans(path: Path) -> list[Span]:
    """The ascending, disjoint voice spans of a label file, read by the parser of `voxlime evaluate`."""
    with convert_input_errors():
        return [(start, end) for start, end in voxlime.read_labels(path).tolist()]


def covered(spans: Iterable[Span], times: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Whether each of the ascending times lies in a span."""
    inside = np.zeros(len(times), dtype=np.bool_)
    for span in spans:
        first, last = np.searchsorted(times, span)
        inside[first:last] = True
    return inside


def voice_at(path: Path, times: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Whether a label file has voice at each of the ascending times. Unlabelled time is not voice."""
    return covered(voice_spans(path), times)


def bridge(spans: Iterable[Span], gap: float) -> list[Span]:
    """Joins spans that are less than `gap` seconds apart."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < gap:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def write_labels(path: Path, voice: Iterable[Span], duration: float) -> None:
    """Writes ordered, disjoint voice spans, and `nosing` for the rest of the duration."""
    lines = []
    position = 0.0
    for start, end in [*voice, (duration, duration)]:
        start, end = min(max(start, position), duration), min(end, duration)
        if start > position:
            lines.append(f"{position:.3f} {start:.3f} nosing\n")
        if end > start:
            lines.append(f"{start:.3f} {end:.3f} sing\n")
        position = max(start, end)
    path.write_text("".join(lines))
