# SPDX-License-Identifier: GPL-3.0-or-later
"""Essentia computing the paper's 22 signal features and nothing else, as the peer for speed.

Its streaming mode keeps every per-frame step in C++. It reads the file a second time, which is far quicker than
streaming from an array.
"""

from pathlib import Path
from typing import Any

import essentia
import numpy as np
from essentia import standard, streaming

BANDS = {"Low": (20, 150), "Middle-Low": (150, 800), "Middle-High": (800, 4000), "High": (4000, 20000)}
NYQUIST = 22050

type Port = Any  # Essentia has no type information.


class Network:
    def __init__(self, path: Path, gain: float) -> None:
        self.source = streaming.MonoLoader(filename=str(path))
        self.pool = essentia.Pool()
        self._steps: list[Any] = []  # Connections do not keep their ends alive.
        (self.samples,) = self.add(streaming.Scale(factor=gain, clipping=True), self.source.audio)

    def add(self, step: Any, *inputs: Port) -> list[Port]:  # noqa: ANN401
        self._steps.append(step)
        for port, name in zip(inputs, step.inputNames(), strict=True):
            port >> getattr(step, name)
        return [getattr(step, name) for name in step.outputNames()]

    def keep(self, name: str, step: Any, *inputs: Port) -> None:  # noqa: ANN401
        first, *others = self.add(step, *inputs)
        first >> (self.pool, name)
        for port in others:
            port >> None

    def spectrum(self, samples: Port, size: int) -> tuple[Port, Port]:
        """The frames and their magnitudes."""
        frames = self.add(streaming.FrameCutter(frameSize=size, hopSize=size // 2), samples)
        windowed = self.add(streaming.Windowing(type="blackmanharris62"), *frames)
        return frames[0], self.add(streaming.Spectrum(), *windowed)[0]


def add_spectral(network: Network) -> None:
    frames, plain = network.spectrum(network.samples, 2048)
    network.keep("Zerocrossingrate", streaming.ZeroCrossingRate(), frames)
    network.keep("Pitch-Salience", streaming.PitchSalience(), plain)
    network.keep("Spectral-Complexity", streaming.SpectralComplexity(), plain)
    network.keep("Spectral-Flux", streaming.Flux(), plain)
    network.keep("Spectral-Rolloff", streaming.RollOff(), plain)
    powers = network.add(streaming.UnaryOperator(type="square"), plain)
    network.keep("Spectral-Decrease", streaming.Decrease(range=NYQUIST), *powers)
    for name, (low, high) in BANDS.items():
        band = streaming.EnergyBand(startCutoffFrequency=low, stopCutoffFrequency=high)
        network.keep(f"Spectral-Energyband-{name}", band, plain)

    _, weighted = network.spectrum(network.add(streaming.EqualLoudness(), network.samples)[0], 2048)
    powers = network.add(streaming.UnaryOperator(type="square"), weighted)
    network.keep("Spectral-Centroid", streaming.Centroid(range=NYQUIST), *powers)
    network.keep("Spectral-Entropy", streaming.Entropy(), weighted)
    moments = network.add(streaming.CentralMoments(range=NYQUIST), weighted)
    network.keep("Spectral-Spread", streaming.DistributionShape(), *moments)


def add_profiles(network: Network) -> None:
    """In one pass, at standard tuning: that spares Essentia the pass that finds the tuning."""
    _, magnitudes = network.spectrum(network.samples, 4096)
    peaks = network.add(streaming.SpectralPeaks(maxPeaks=10000, minFrequency=40), magnitudes)
    profile = streaming.HPCP(size=36, harmonics=8, weightType="cosine", windowSize=0.5, nonLinear=True)
    network.keep("profiles", profile, *peaks)


def extract_signal_features(path: Path) -> dict[str, float]:
    samples = standard.MonoLoader(filename=str(path))()
    gain = 10 ** ((standard.ReplayGain()(samples) + 6) / 20)
    samples = np.clip(samples * np.float32(gain), -1, 1)
    network = Network(path, gain)
    add_spectral(network)
    add_profiles(network)
    network.keep("levels", streaming.LevelExtractor(), network.samples)
    essentia.run(network.source)

    pool = network.pool
    values = {name: np.mean(pool[name]) for name in pool.descriptorNames() if name[0].isupper()}
    chords = standard.ChordsDescriptors()(standard.ChordsDetection()(pool["profiles"])[0], "C", "major")
    bpm, beats, *_ = standard.RhythmExtractor2013(method="degara")(samples)
    level = 10 * np.log10(np.maximum(pool["levels"] / pool["levels"].max(), 1e-4).mean())
    values |= {
        "Chords-Number-Rate": chords[1],
        "Chords-Changes-Rate": chords[2],
        "Loudness": 0.5 + 0.5 * np.tanh(2 * (level + 5) / 3 - 1),
        "Danceability": standard.Danceability()(samples)[0],
        "Dynamic-Complexity": standard.DynamicComplexity()(samples)[0],
        "Onset-Rate": standard.OnsetRate()(samples)[1],
        "Length": len(samples) / (2 * NYQUIST),
        "BPM": bpm,
        "Beats-Loud": standard.BeatsLoudness(beats=beats)(samples)[0].mean(),
    }
    return {name: float(value) for name, value in values.items()}
