# SPDX-License-Identifier: GPL-3.0-or-later
"""Choosing the windows to explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from train.common import labels, library
from train.common.analyser import DECISION_SECONDS, Record
from train.common.library import DECISION_FRAMES, HOP, SAMPLE_RATE, WINDOW_FRAMES, Floats
from train.shallow.examples import Song

# An excerpt is centred on this decision, and so holds the whole of any detector's window.
CENTRE = 7
CENTRE_SECONDS = CENTRE * DECISION_SECONDS
DECISION_SAMPLES = DECISION_FRAMES * HOP


@dataclass(frozen=True)
class Excerpt:
    samples: Floats
    voice: list[labels.Span]  # In seconds of the excerpt.

    def is_sung(self, times: NDArray[np.float64]) -> NDArray[np.bool_]:
        return labels.covered(self.voice, times)

    @property
    def is_sung_at_centre(self) -> bool:
        return bool(self.is_sung(np.array([CENTRE_SECONDS]))[0])

    def log_mel(self) -> Floats:
        """The network's window."""
        first = CENTRE * DECISION_FRAMES - WINDOW_FRAMES // 2
        return library.log_mel(self.samples)[first : first + WINDOW_FRAMES]


def get_block_centres(record: Record) -> NDArray[np.float64]:
    edges = np.array(record["edges_seconds"])
    return (edges[:-1] + edges[1:]) / 2


def _get_decision_range(song: Song) -> range:
    return range(CENTRE, len(song.samples) // DECISION_SAMPLES - CENTRE)


def _cut_excerpt(song: Song, decision: int) -> Excerpt:
    first, length = (decision - CENTRE) * DECISION_SAMPLES, 2 * CENTRE * DECISION_SAMPLES
    spans = [(start - first / SAMPLE_RATE, end - first / SAMPLE_RATE) for start, end in song.voice]
    inside = [(start, end) for start, end in labels.bridge(spans, 1e-3) if end > 0 and start < 2 * CENTRE_SECONDS]
    return Excerpt(song.samples[first : first + length], inside)


def sample_excerpts(songs: Sequence[Song], per_song: int, random: np.random.Generator) -> list[Excerpt]:
    return [
        _cut_excerpt(song, int(decision))
        for song in songs
        for decision in random.choice(_get_decision_range(song), per_song)
    ]


def iterate_boundary_excerpts(songs: Sequence[Song]) -> Iterator[Excerpt]:
    """Centred where singing starts or stops, when it does so only once in the excerpt."""
    for song in songs:
        for boundary in np.ravel(labels.bridge(song.voice, 1e-3)):
            decision = round(boundary / DECISION_SECONDS)
            if decision in _get_decision_range(song):
                excerpt = _cut_excerpt(song, decision)
                if sum(0 < edge < 2 * CENTRE_SECONDS for span in excerpt.voice for edge in span) == 1:
                    yield excerpt
