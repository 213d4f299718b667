# SPDX-License-Identifier: GPL-3.0-or-later
"""The experiments' figures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

BLUE = "#3572a5"


def save(figure: Figure, path: Path) -> None:
    """With a palette, which keeps the file small."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").quantize(64).save(path, optimize=True)


def bars(
    panels: Mapping[str, Mapping[str, float]], path: Path, rows: int = 1, origin: Mapping[str, float] = {}
) -> None:
    """A panel for each title, with its ten longest bars. They start at the title's `origin`, or at 0."""
    figure = Figure(figsize=(12, 3 * rows), dpi=85, layout="constrained")
    for axes, (title, values) in zip(figure.subplots(rows, len(panels) // rows).flat, panels.items(), strict=True):
        names = sorted(values, key=values.__getitem__)[-10:]
        axes.bar_label(axes.barh(names, [values[name] for name in names], color=BLUE), fmt="%.3g", padding=2, size=8)
        start = origin.get(title, 0)
        axes.set_xlim(start, start + 1.2 * (max(values.values()) - start))
        axes.set_title(title, size=10)
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    save(figure, path)


def swarms(panels: Mapping[str, tuple[list[str], np.ndarray, np.ndarray]], path: Path) -> None:
    """From each title's column names, features and SHAP values: a dot for each track, for the five leading columns."""
    figure = Figure(figsize=(12, 3), dpi=85, layout="constrained")
    random = np.random.default_rng(0)
    for axes, (title, (names, features, shap)) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        leading = np.argsort(np.abs(shap).mean(axis=0))[-5:]
        for row, column in enumerate(leading):
            ranks = features[:, column].argsort().argsort() / len(features)
            heights = row + random.uniform(-0.3, 0.3, len(features))
            dots = axes.scatter(shap[:, column], heights, c=ranks, s=6, cmap="coolwarm")
        axes.set_yticks(range(len(leading)), [names[column] for column in leading], size=8)
        axes.axvline(0, color="grey", linewidth=0.5)
        axes.set(title=title, xlabel="SHAP value (log-odds)")
    figure.colorbar(dots, ax=axes, label="Feature's value, low to high", ticks=[])
    save(figure, path)
