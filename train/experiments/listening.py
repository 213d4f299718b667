# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether explanations point at the voice: where it starts or stops, and where it was planted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from train.common import library
from train.common.analyser import Analyser, Record
from train.common.library import FRAME_RATE, SAMPLE_RATE, Floats
from train.common.markdown import heading, row
from train.common.plots import save
from train.experiments.windows import CENTRE, Excerpt, get_block_centres

# The paper's CNN is pooled, unlike the built-in network.
PAPER_NETWORK = Path(__file__).resolve().parents[2] / "tests/data/voice-cnn-v1.safetensors"
DETECTORS: dict[str, str | Path] = {"tree": "tree", "forest": "forest", "cnn": PAPER_NETWORK}
# Any fill but the trailing mean has the paper's even time edges.
FILL = "window-mean"
FILLS = ("window-mean", "training-mean", "window-minimum", "silence")
SLOTS = 10
TOP = 3
FADE_SAMPLES = 111  # 5 ms, so that a planted voice does not click.


def format_mean_percentage(values: Sequence[float]) -> str:
    """The mean and its 95% interval."""
    return f"{np.mean(values):.1%} ± {196 * np.std(values) / np.sqrt(len(values)):.1f}"


def _find_onset_slots(excerpt: Excerpt, record: Record) -> NDArray[np.int64]:
    """The slots that hold the largest rises of the mel spectrum."""
    flux = np.maximum(np.diff(library.log_mel(excerpt.samples), axis=0), 0).sum(axis=1)
    edges = np.round(np.array(record["edges_seconds"]) * FRAME_RATE).astype(np.int64) - 1
    return np.argsort(np.maximum.reduceat(flux[: edges[-1]], edges[:-1]))[-TOP:]


def print_localisation_table(boundaries: Sequence[Excerpt], images: Path) -> None:
    heading("Detector", "Windows", "Top three sung", "Strongest sung", "Strongest at an onset", "Strongest at an end")
    figure = Figure(figsize=(10, 2.8), dpi=85, layout="constrained")
    for detector, axes in zip(DETECTORS, figure.subplots(1, len(DETECTORS), sharey=True), strict=True):
        analyser = Analyser(DETECTORS[detector], kind="temporal", selection="forward", fill=FILL)
        records = [(excerpt, analyser.explain(excerpt.samples, CENTRE)) for excerpt in boundaries]
        voiced = [(excerpt, record) for excerpt, record in records if record["probability"] > 0.5 and record["mask"]]
        sung = np.array([excerpt.is_sung(get_block_centres(record)) for excerpt, record in voiced])
        picks = [record["mask"] for _, record in voiced]
        row(
            detector,
            str(len(voiced)),
            format_mean_percentage([slots[pick].mean() for slots, pick in zip(sung, picks, strict=True)]),
            format_mean_percentage([slots[pick[0]] for slots, pick in zip(sung, picks, strict=True)]),
            format_mean_percentage(
                [record["mask"][0] in _find_onset_slots(excerpt, record) for excerpt, record in voiced]
            ),
            format_mean_percentage([pick[0] in (0, SLOTS - 1) for pick in picks]),
        )
        strongest = np.eye(SLOTS)[[pick[0] for pick in picks]] * 100
        for shift, label, chosen in ((-0.2, "Sung first", sung[:, 0]), (0.2, "Sung last", ~sung[:, 0])):
            axes.bar(np.arange(SLOTS) + shift, strongest[chosen].mean(axis=0), 0.4, label=label)
        axes.set(title=detector, xlabel="Slot", xticks=range(SLOTS))
    figure.axes[0].set_ylabel("Strongest slot, % of windows")
    figure.axes[0].legend(frameon=False)
    save(figure, images / "soundlime-slots.png")


def print_sung_side_table(boundaries: Sequence[Excerpt]) -> None:
    """On the 6 x 4 grid. A window without a supporting block counts as a miss."""
    heading("Detector", "Windows", "Strongest block on the sung side")
    for detector in DETECTORS:
        analyser = Analyser(DETECTORS[detector], fill=FILL)
        hits = []
        for excerpt in boundaries:
            record = analyser.explain(excerpt.samples, CENTRE)
            sung = np.repeat(excerpt.is_sung(get_block_centres(record)), len(record["edges_hertz"]) - 1)
            hits.append(bool(record["mask"] and sung[record["mask"][0]]))
        row(detector, str(len(hits)), format_mean_percentage(hits))


def _plant_vocal(backing: Floats, vocal: Floats, edges_seconds: Sequence[float], slots: NDArray[np.int64]) -> Floats:
    """The voice is as loud as the backing while it sounds."""
    times = np.arange(len(backing)) / SAMPLE_RATE
    inside = np.isin(np.searchsorted(edges_seconds, times) - 1, slots)
    gate = np.convolve(inside, np.full(FADE_SAMPLES, 1 / FADE_SAMPLES), "same")
    return (backing + vocal * gate * backing.std() / vocal[inside].std()).astype(np.float32)


def print_planted_voice_table(
    backings: Sequence[Floats], vocals: Sequence[Floats], random: np.random.Generator
) -> None:
    heading("Detector", "Fill", "Trials", "Planted slots among the top three", "Strongest planted", "All three found")
    choices = [random.choice(SLOTS, TOP, replace=False) for _ in backings]
    for detector, fill in (("tree", "silence"), ("forest", "silence"), *(("cnn", fill) for fill in FILLS)):
        analyser = Analyser(DETECTORS[detector], kind="temporal", fill=fill)
        edges = analyser.explain(backings[0], CENTRE)["edges_seconds"]
        found = np.zeros((len(backings), TOP), np.bool_)
        for trial, (backing, vocal, slots) in enumerate(zip(backings, vocals, choices, strict=True)):
            picks = analyser.explain(_plant_vocal(backing, vocal, edges, slots), CENTRE)["mask"]
            found[trial, : len(picks)] = np.isin(picks, slots)
        shares = (found.mean(axis=1), found[:, 0], found.all(axis=1))
        row(detector, fill, str(len(found)), *map(format_mean_percentage, shares))
