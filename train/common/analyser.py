# SPDX-License-Identifier: GPL-3.0-or-later
"""Explanations by decision index, for experiments and benchmarks."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import voxlime
from numpy.typing import NDArray

from train.common.library import DECISION_FRAMES, FRAME_RATE, SAMPLE_RATE, Floats, convert_input_errors

type Record = dict[str, Any]

DECISION_SECONDS = DECISION_FRAMES / FRAME_RATE


def default_masks(components: int) -> NDArray[np.uint8]:
    """What an explanation scores at the default settings, by mask and component."""
    batches: list[Floats] = []

    def record_batch(batch: Floats) -> Floats:
        batches.append(batch[:, 0])
        return batch[:, 0, 0]

    voxlime.explain_model(np.ones((1, components)), record_batch, segments=[range(components)], fill=0)
    return np.concatenate(batches[1:]).astype(np.uint8)  # The first batch is the unmasked input.


def _load_detector(detector: str | Path) -> voxlime.Model | str:
    with convert_input_errors():
        return voxlime.Model.from_file(detector) if isinstance(detector, Path) else detector


class Analyser:
    """A built-in detector or a model file on mono audio at SAMPLE_RATE. Settings are named as the command's options."""

    def __init__(self, detector: str | Path, **choices: str | int) -> None:
        self._options = {"model": _load_detector(detector), "progress": False, **choices}

    def explain(self, samples: Floats, decision: int) -> Record:
        """The explanation record of one decision."""
        self._moment = voxlime.explain(samples, SAMPLE_RATE, decision * DECISION_SECONDS, **self._options)
        return self._moment.record

    def measure_agreement(self) -> float:
        """Between the last explanation and the paper's saliency map of its window."""
        return self._moment.compute_saliency()[1]


def seconds_per_explanation(detector: str | Path, music: Floats, **choices: str | int) -> float:
    """The processor time in a pass that explains every decision, detection included."""
    model, start = _load_detector(detector), time.process_time()
    moments = voxlime.explain(music, SAMPLE_RATE, model=model, explain_every=1, threads=1, progress=False, **choices)
    return (time.process_time() - start) / len(moments)
