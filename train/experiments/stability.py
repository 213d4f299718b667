# SPDX-License-Identifier: GPL-3.0-or-later
"""The paper's Figure 6: how the number of samples affects an explanation's stability and its time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from train.common.analyser import Analyser, seconds_per_explanation
from train.common.library import Floats
from train.common.markdown import heading, row
from train.common.plots import save
from train.experiments.listening import FILL, PAPER_NETWORK
from train.experiments.windows import CENTRE, Excerpt

SAMPLERS = ("coded", "coin", "uniform")
SAMPLE_COUNTS = (64, 256, 1024, 4096)
SEEDS = range(5)
TOPS = (3, 5)
PAPER_SECONDS_PER_SAMPLE = 0.03


def count_distinct_components(excerpts: Sequence[Excerpt], sampler: str, samples: int) -> list[float]:
    """The mean U_n for each k. It ranks all the weights, so that a short list of positive ones cannot flatter it."""
    rankings = []
    for seed in SEEDS:
        analyser = Analyser(PAPER_NETWORK, fill=FILL, sampler=sampler, samples=samples, seed=seed)
        rankings.append([np.argsort(analyser.explain(excerpt.samples, CENTRE)["weights"]) for excerpt in excerpts])
    by_excerpt = np.swapaxes(rankings, 0, 1)
    return [float(np.mean([len(np.unique(seeds[:, -top:])) for seeds in by_excerpt])) for top in TOPS]


def print_stability_table(excerpts: Sequence[Excerpt], music: Floats, images: Path) -> None:
    heading("Sampler", "N_s", *(f"U_n, top {top}" for top in TOPS), "Time")
    figure = Figure(figsize=(10, 2.8), dpi=85, layout="constrained")
    panels = figure.subplots(1, len(TOPS) + 1)
    for sampler in SAMPLERS:
        results = []
        for samples in SAMPLE_COUNTS:
            counts = count_distinct_components(excerpts, sampler, samples)
            seconds = seconds_per_explanation(PAPER_NETWORK, music, fill=FILL, sampler=sampler, samples=samples)
            row(sampler, str(samples), *(f"{count:.2f}" for count in counts), f"{seconds * 1e3:.0f} ms")
            results.append([*counts, seconds])
        for axes, values in zip(panels, np.transpose(results), strict=True):
            axes.plot(SAMPLE_COUNTS, values, "o-", label=sampler)
    for axes, top in zip(panels, TOPS, strict=False):
        axes.axhline(top, color="grey", linewidth=0.5)
        axes.set_ylabel(f"$U_n$, top {top}")
    panels[-1].plot(SAMPLE_COUNTS, np.multiply(SAMPLE_COUNTS, PAPER_SECONDS_PER_SAMPLE), "k--", label="paper, 2017")
    panels[-1].set(ylabel="Seconds per explanation", yscale="log")
    for axes in panels:
        axes.set_xscale("log", base=2)
        axes.set_xticks(SAMPLE_COUNTS, map(str, SAMPLE_COUNTS))
        axes.set_xlabel("$N_s$")
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside right center", frameon=False)
    save(figure, images / "soundlime-stability.png")
