# SPDX-License-Identifier: GPL-3.0-or-later
"""A directory of recordings, held on the training device as one long spectrogram."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from train.common import library
from train.common.audio import audio_files, read_mono
from train.common.errors import InputError
from train.common.labels import voice_at


class Role(IntEnum):
    """A recording's kind, given by the name of one of its parent directories."""

    SONGS = 0
    VOCALS = 1
    INSTRUMENTALS = 2
    SPEECH = 3


@dataclass(frozen=True)
class Entry:
    name: str
    role: Role
    frames: slice
    is_labelled: bool

    @property
    def collection(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def length(self) -> int:
        return self.frames.stop - self.frames.start


@cache
def get_filterbank(stretch: float = 1) -> Tensor:
    """Weights by bin and band."""
    return torch.from_numpy(library.mel_filterbank(stretch)).T


def get_role(name: Path) -> Role:
    directories = {part.upper() for part in name.parent.parts}
    return next((role for role in reversed(Role) if role.name in directories), Role.SONGS)


def _load_recording(directory: Path, device: torch.device, path: Path) -> tuple[Tensor, Tensor | None]:
    """Magnitudes, scaled so that the mel power of the loud frames is about 1, and the labels if there are any."""
    spectrum = torch.from_numpy(library.spectrogram(library.resample(*read_mono(path)))).to(device)
    if not len(spectrum):
        raise InputError(f"{path}: contains no audio")
    level = (spectrum @ get_filterbank().to(device)).square().mean(1).quantile(0.8)
    # A mostly silent stem has no level at that quantile. Half precision ends at 65504.
    spectrum = (spectrum / level.sqrt().clamp(min=1e-9).maximum(spectrum.max() / 300)).half()
    if path.with_suffix(".lab").exists():
        voice = voice_at(path.with_suffix(".lab"), np.arange(len(spectrum)) / library.FRAME_RATE)
        return spectrum, torch.from_numpy(voice).float()
    return spectrum, torch.zeros(len(spectrum)) if get_role(path.relative_to(directory)) == Role.INSTRUMENTALS else None


class Corpus:
    """`spectrum` is (frames, bins); `voice` has each frame's label, 0 where the recording has none."""

    def __init__(self, directory: Path, device: torch.device) -> None:
        paths = audio_files(directory)
        if not paths:
            raise InputError(f"{directory}: contains no audio files")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            analysed = list(pool.map(partial(_load_recording, directory, device), paths))
        self.entries: list[Entry] = []
        total = sum(len(spectrum) for spectrum, _ in analysed)
        self.spectrum = torch.empty(total, analysed[0][0].shape[1], dtype=torch.half, device=device)
        self.voice = torch.zeros(total, device=device)
        start = 0
        for path in paths:
            # Popping frees each recording once it is copied, which halves the peak memory.
            spectrum, voice = analysed.pop(0)
            name, frames = path.relative_to(directory), slice(start, start + len(spectrum))
            self.entries.append(Entry(name.as_posix(), get_role(name), frames, voice is not None))
            self.spectrum[frames] = spectrum
            if voice is not None:
                self.voice[frames] = voice
            start = frames.stop

    def count_hours(self) -> dict[str, float]:
        frames: Counter[str] = Counter()
        for entry in self.entries:
            frames[entry.collection or "."] += entry.length
        return {name: round(count / library.FRAME_RATE / 3600, 3) for name, count in frames.items()}


@dataclass(frozen=True)
class Targets:
    """The training target at each frame of a corpus, and the entries that have targets."""

    voice: Tensor
    entries: list[Entry]


def write_frame_labels(path: Path, probabilities: dict[str, Tensor]) -> None:
    """Writes each recording's voice probability by frame, in 8 bits."""
    levels = {name: (values * 255).round().byte().cpu().numpy() for name, values in probabilities.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **levels)


def read_frame_labels(path: Path, corpus: Corpus) -> dict[str, Tensor]:
    """Reads the output of `write_frame_labels` for the recordings of `corpus` that it covers."""
    probabilities = {}
    with np.load(path) as levels:
        for entry in corpus.entries:
            if entry.name in levels:
                values = torch.from_numpy(levels[entry.name]).to(corpus.voice.device) / 255
                if len(values) != entry.length:
                    raise InputError(f"{path}: {entry.name} has {entry.length} frames but {len(values)} labels")
                probabilities[entry.name] = values
    return probabilities


def load_targets(corpus: Corpus, teacher_labels: Path | None) -> Targets:
    """The corpus's own labels, blended with those that train.voice.teach wrote."""
    voice, entries = corpus.voice.clone(), []
    probabilities = read_frame_labels(teacher_labels, corpus) if teacher_labels else {}
    for entry in corpus.entries:
        if entry.name in probabilities:
            voice[entry.frames] = voice[entry.frames].lerp(probabilities[entry.name], 0.5 if entry.is_labelled else 1)
        if entry.is_labelled or entry.name in probabilities:
            entries.append(entry)
    if not entries:
        raise InputError("no recording has a .lab file of the same name beside it")
    if len(entries) < len(corpus.entries):
        print(f"{len(corpus.entries) - len(entries)} recordings have no labels and are left out")
    return Targets(voice, entries)
