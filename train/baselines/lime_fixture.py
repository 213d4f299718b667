# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes tests/data/lime.safetensors: the `lime` package's fits, for the C tests to match."""

from pathlib import Path

import numpy as np

from train.baselines.surrogate import lime_fit
from train.common.model_file import write_model

if __name__ == "__main__":
    random = np.random.default_rng(0)
    masks = random.integers(0, 2, (200, 24), dtype=np.uint8)
    masks[0], masks[1] = 1, 0
    scores = (0.5 + np.tanh((masks - 0.5) @ random.normal(size=24)) / 2).astype(np.float32)
    fits = {selection: lime_fit(masks, scores, selection) for selection in ("none", "forward_selection")}
    write_model(Path("tests/data/lime.safetensors"), {"masks": masks, "scores": scores, **fits}, name="lime")
