# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands `features` and `tag` on arrays."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core
from voxlime._arrays import Audio, Floats, view_floats
from voxlime._model import FilePath
from voxlime._progress import Progress, run_interruptibly
from voxlime._settings import resolve_thread_count


class Chord(NamedTuple):
    start: float
    end: float
    root: int
    """Semitones above C."""
    minor: bool


@dataclass(frozen=True, eq=False)
class Features:
    """The columns of `voxlime features`. Index it by name: `result["BPM"]`."""

    names: list[str]
    values: NDArray[np.float64]
    chords: list[Chord]

    def to_dict(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))

    def __getitem__(self, name: str) -> float:
        return self.to_dict()[name]


def run_extractor(audio: Audio, feature_bits: int, threads: int | None, progress: Progress) -> dict[str, Any]:
    thread_count, monitor = resolve_thread_count(threads), _core.create_monitor()
    return run_interruptibly(
        lambda: _core.extract_features(audio.read_mono(), audio.rate, feature_bits, thread_count, monitor),
        monitor,
        progress,
        len(audio.frames),
    )


def find_feature_indices(names: Iterable[str]) -> list[int]:
    names = [names] if isinstance(names, str) else list(names)
    if unknown_names := [name for name in names if name not in _core.FEATURE_NAMES]:
        raise ValueError(f"{unknown_names[0]!r} is not a feature; the names are {_core.FEATURE_NAMES}")
    return [_core.FEATURE_NAMES.index(name) for name in names]


def features(
    audio: ArrayLike,
    rate: int,
    *,
    only: Iterable[str] | None = None,
    without: Iterable[str] = (),
    extended: bool = False,
    chords: bool = False,
    threads: int | None = None,
    progress: Progress = None,
) -> Features:
    """Computes the 62 perceptual features, or all with `extended`, or `only` those named. `chords` adds the chords."""
    all_indices = range(len(_core.FEATURE_NAMES) if extended else _core.FEATURE_COUNT)
    excluded_indices = find_feature_indices(without)
    indices = [
        index
        for index in (all_indices if only is None else find_feature_indices(only))
        if index not in excluded_indices
    ]
    feature_bits = sum({_core.get_feature_bit(index) for index in indices + [-1] * chords})
    result = run_extractor(Audio(audio, rate), feature_bits, threads, progress)
    found_chords = [Chord(*chord) for chord in result["chords"]] if chords else []
    return Features(
        [_core.FEATURE_NAMES[index] for index in indices], np.frombuffer(result["values"])[indices], found_chords
    )


class Tagger:
    """The built-in tagger, or the one in a model file."""

    def __init__(self, path: FilePath | None = None) -> None:
        try:
            self._handle, self._feature_bits = (
                _core.load_tagger() if path is None else _core.load_tagger(os.fsencode(path))
            )
        except (OSError, ValueError) as error:
            raise type(error)(f"{path}: {error}") from None

    def tag_features(self, values: ArrayLike, with_reasons: bool = True) -> dict[str, Any]:
        """Tags the `values` of `features(..., extended=True)`."""
        result: dict[str, Any] = json.loads(
            _core.tag_features(self._handle, np.asarray(values, np.float64).tobytes(), with_reasons)
        )
        return result

    def compute_shap(self, values: ArrayLike, tag_index: int) -> Floats:
        """The SHAP value of each feature for one tag, in log-odds."""
        return view_floats(_core.compute_shap(self._handle, np.asarray(values, np.float64).tobytes(), tag_index))


@cache
def load_builtin_tagger() -> Tagger:
    return Tagger()


def tag(
    audio: ArrayLike,
    rate: int,
    *,
    model: Tagger | FilePath | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> dict[str, Any]:
    """Tags a track with genres and moods. Returns what `voxlime tag --json` prints, with every tag's reasons."""
    tagger = load_builtin_tagger() if model is None else model if isinstance(model, Tagger) else Tagger(model)
    extracted = run_extractor(Audio(audio, rate), tagger._feature_bits, threads, progress)
    result: dict[str, Any] = json.loads(_core.tag_features(tagger._handle, extracted["struct"], True))
    return result
