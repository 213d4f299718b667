# SPDX-License-Identifier: GPL-3.0-or-later
"""Plots, and HTML for notebooks."""

import html
import itertools
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from voxlime._results import Explanation, Faithfulness

SUPPORTING_COLOUR = "#e69f00"
OPPOSING_COLOUR = "#56b4e9"
DYNAMIC_RANGE_NEPERS = 7
PANEL_INCHES = (6.4, 3.8)


@dataclass(frozen=True)
class Background:
    """The input as (frames, bands), with the edges of its cells on both axes."""

    image: NDArray[np.floating]
    time_edges: NDArray[Any]
    band_edges: NDArray[Any]
    is_audio: bool = False
    """Whether the axes are seconds and hertz, and the values natural logarithms."""
    segments: NDArray[np.integer] | None = None


def compute_background(samples: NDArray[np.float32], rate: int) -> Background:
    from matplotlib import mlab

    size = 2 ** round(math.log2(0.04 * rate))
    hop = max(size // 4, min(size, len(samples) // 1000))
    power, hertz, _ = mlab.specgram(np.pad(samples, size // 2), size, rate, noverlap=size - hop)
    seconds = np.linspace(0, len(samples) / rate, power.shape[1] + 1)
    return Background(np.log(power.T + 1e-20) / 2, seconds, np.linspace(0, rate / 2, len(hertz) + 1), is_audio=True)


def create_panels(row_count: int, column_count: int) -> tuple["Figure", list["Axes"]]:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot requires Matplotlib: pip install matplotlib") from error
    size = (PANEL_INCHES[0] * column_count, PANEL_INCHES[1] * row_count)
    figure, panels = pyplot.subplots(row_count, column_count, figsize=size, layout="constrained", squeeze=False)
    return figure, list(panels.flat)


def draw_background(axes: "Axes", background: Background) -> None:
    lowest, highest = np.percentile(background.image, [1, 99.8])
    if background.is_audio:
        lowest = highest - DYNAMIC_RANGE_NEPERS
        mel_scale = (lambda hertz: np.log1p(np.maximum(hertz, 0) / 700), lambda mel: 700 * np.expm1(mel))
        axes.set_yscale("function", functions=mel_scale)
        axes.set_yticks(
            [tick for tick in (200, 500, 1000, 2000, 4000, 8000, 16000) if tick <= background.band_edges[-1]]
        )
    edges = (background.time_edges, background.band_edges)
    axes.pcolormesh(*edges, background.image.T, cmap="gray_r", vmin=lowest, vmax=highest, rasterized=True)


def plot_explanation(explanation: "Explanation", axes: "Axes | None") -> "Figure":
    axes = axes or create_panels(1, 1)[1][0]
    from matplotlib import cm, colors

    weights = explanation.weights
    limit = float(np.abs(weights).max()) or 1
    stops = [(OPPOSING_COLOUR, 0.8), (OPPOSING_COLOUR, 0), (SUPPORTING_COLOUR, 0), (SUPPORTING_COLOUR, 0.8)]
    colour_map = colors.LinearSegmentedColormap.from_list(
        "weights", list(zip((0, 0.5, 0.5, 1), map(colors.to_rgba, stops), strict=True))
    )
    scale = cm.ScalarMappable(colors.Normalize(-limit, limit), colour_map)
    style: dict[str, Any] = {"cmap": scale.cmap, "norm": scale.norm}
    background = explanation._get_background()
    if background:
        draw_background(axes, background)
    if explanation.time_edges is not None and explanation.band_edges is not None:
        axes.pcolormesh(
            explanation.time_edges, explanation.band_edges, weights.T, edgecolors="#8884", linewidth=0.5, **style
        )
    elif background and background.segments is not None:
        axes.pcolormesh(background.time_edges, background.band_edges, weights[background.segments].T, **style)
    else:
        names = get_component_names(explanation)
        errors = explanation.standard_errors.ravel()
        axes.barh(names, weights.ravel(), xerr=errors, color=scale.to_rgba(weights.ravel()), edgecolor="#888")
        axes.axvline(0, color="#888", linewidth=0.8)
        axes.invert_yaxis()
        axes.set_xlabel("Weight")
    if background or explanation.time_edges is not None:
        is_audio = not background or background.is_audio
        axes.set(xlabel="Time (s)" if is_audio else "Frame", ylabel="Frequency (Hz)" if is_audio else "Band")
    axes.set_title(textwrap.fill(explanation._get_title(), 64), fontsize="medium")
    axes.figure.colorbar(scale, ax=axes, label="Weight")
    return axes.get_figure(root=True)


def plot_panels(explanations: Sequence["Explanation"]) -> "Figure":
    column_count = min(len(explanations), 2)
    figure, panels = create_panels(math.ceil(len(explanations) / column_count), column_count)
    for explanation, axes in itertools.zip_longest(explanations, panels):
        if explanation is None:
            axes.remove()
        else:
            plot_explanation(explanation, axes)
    return figure


def plot_faithfulness(curves: "Faithfulness") -> "Figure":
    figure, panels = create_panels(1, 2)
    for axes, name, verb in zip(panels, ("deletion", "insertion"), ("masked", "restored"), strict=True):
        for key, label, style in (
            (name, "By weight", {"color": SUPPORTING_COLOUR}),
            (f"random_{name}", "Random", {"color": "#888", "linestyle": "--"}),
        ):
            axes.plot(curves.fractions, getattr(curves, key), label=f"{label}: area {curves.areas[key]:.3f}", **style)
        axes.set(title=name.capitalize(), xlabel=f"Fraction of components {verb}", ylabel="Score")
        axes.legend()
    return figure


def get_component_names(explanation: "Explanation") -> list[str]:
    return list(explanation.component_names or map(str, range(explanation.weights.size)))


def format_ranges(edges: NDArray[np.float64]) -> list[str]:
    numbers = [np.format_float_positional(edge, 0 if edges[-1] - edges[0] > 200 else 2, trim="-") for edge in edges]
    return [f"{start}&ndash;{end}" for start, end in itertools.pairwise(numbers)]


def format_table(explanation: "Explanation") -> str:
    """The weights as a heat map, with time running to the right and frequency upwards."""
    errors = explanation._get_known_errors()
    limit = float(np.abs(explanation.weights).max()) or 1

    def format_cell(index: int) -> str:
        weight = explanation.weights.flat[index]
        colour = f"{SUPPORTING_COLOUR if weight > 0 else OPPOSING_COLOUR}{round(200 * abs(weight) / limit):02x}"
        error = "" if errors is None else f" <small>± {errors.flat[index]:.2g}</small>"
        return f'<td style="background:{colour}">{weight:+.3f}{error}</td>'

    indices = np.arange(explanation.weights.size)
    if explanation.time_edges is None or explanation.band_edges is None:
        row_names, column_names = list(map(html.escape, get_component_names(explanation))), ["weight"]
        rows = indices[:, None]
    else:
        row_names, column_names = format_ranges(explanation.band_edges)[::-1], format_ranges(explanation.time_edges)
        rows = indices.reshape(explanation.weights.shape).T[::-1]
    head = "".join(f"<th>{name}</th>" for name in ["", *column_names])
    body = "".join(
        f"<tr><th>{name}</th>{''.join(map(format_cell, row))}</tr>" for name, row in zip(row_names, rows, strict=True)
    )
    return f"<table><caption>{html.escape(explanation._get_title())}</caption><tr>{head}</tr>{body}</table>"
