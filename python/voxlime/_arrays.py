# SPDX-License-Identifier: GPL-3.0-or-later
"""Converts the caller's arrays to the contiguous float32 that the C core takes."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxlime import _core

Floats: TypeAlias = NDArray[np.float32]


def to_real_array(name: str, values: ArrayLike) -> NDArray[Any]:
    if hasattr(values, "detach"):  # A PyTorch tensor.
        tensor = values.detach().cpu()
        values = tensor.float() if tensor.is_floating_point() else tensor
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be an array of floats or integers, got {type(values).__name__} of {array.dtype}")
    return array


def to_floats(name: str, values: ArrayLike) -> Floats:
    return np.require(to_real_array(name, values), np.float32, ["C", "A"])


def view_floats(buffer: bytearray, *shape: int) -> Floats:
    return np.frombuffer(buffer, np.float32).reshape(shape or -1)


def scale_samples(samples: NDArray[Any]) -> Floats:
    """Maps the full range of an integer type to -1 to 1."""
    floats = to_floats("audio", samples)
    if samples.dtype.kind in "iu":
        floats *= 2.0 ** (1 - 8 * samples.itemsize)
        floats -= samples.dtype.kind == "u"
    return floats


def check_integer(name: str, value: object, minimum: int, maximum: int) -> int:
    if not isinstance(value, Real) or not minimum <= float(value) <= maximum or float(value) % 1:
        raise ValueError(f"{name} must be an integer from {minimum} to {maximum}, got {value!r}")
    return int(float(value))


def check_rate(rate: int) -> int:
    return check_integer("rate", rate, _core.MIN_RATE, _core.MAX_RATE)


class Audio:
    """The caller's samples as (frames, channels). Only the part that a call needs is converted."""

    def __init__(self, audio: ArrayLike, rate: int) -> None:
        self.rate = check_rate(rate)
        array = to_real_array("audio", audio)
        if array.ndim not in (1, 2) or not array.size or (array.ndim == 2 and min(array.shape) > _core.MAX_CHANNELS):
            raise ValueError(
                "audio must be non-empty, with shape (frames,), (frames, channels) or (channels, frames) and at most "
                f"{_core.MAX_CHANNELS} channels, got shape {array.shape}"
            )
        if array.dtype.kind == "i" and array.itemsize == 8 and 0 < max(int(array.max()), -int(array.min())) <= 2**31:
            raise ValueError("audio is int64 but uses at most 32 bits; convert it to its own integer type or to floats")
        self._is_flat = array.ndim == 1
        self._is_planar = array.ndim == 2 and array.shape[1] > _core.MAX_CHANNELS
        self.frames = array.T if self._is_planar else array.reshape(len(array), -1)
        self.duration = len(self.frames) / self.rate

    def read_frames(self, start: int = 0, end: int | None = None) -> Floats:
        return scale_samples(self.frames[start:end])

    def read_mono(self, start: int = 0, end: int | None = None) -> Floats:
        frames = self.read_frames(start, end)
        if frames.shape[1] == 1:
            return frames.reshape(-1)
        return view_floats(_core.downmix(frames, frames.shape[1], self.rate, start))

    def find_excerpt(self, decision: int) -> tuple[int, int]:
        """The range of frames on which a decision depends."""
        time = decision * _core.DECISION_SECONDS
        history = _core.SECONDS_BEFORE + (0 if self.frames.shape[1] == 1 else _core.DOWNMIX_SECONDS_BEFORE)
        return max(0, math.floor((time - history) * self.rate)), math.ceil((time + _core.SECONDS_AFTER) * self.rate)

    def find_decision(self, seconds: float) -> int:
        """The index of the decision nearest to a time."""
        if not 0 <= seconds <= self.duration + _core.DECISION_SECONDS / 2:
            raise ValueError(f"at must be from 0 to the duration of {self.duration:.2f} s, got {seconds}")
        last_decision = int((len(self.frames) - 1) / self.rate / _core.DECISION_SECONDS)
        return min(math.floor(seconds / _core.DECISION_SECONDS + 0.5), last_decision)

    def restore_layout(self, frames: Floats) -> Floats:
        """Gives (frames, channels) the axes of the caller's array."""
        return frames[:, 0] if self._is_flat else frames.T if self._is_planar else frames
