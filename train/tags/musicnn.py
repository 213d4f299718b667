# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the two musicnn networks (Pons and Serra; ISC licence) in NumPy, with the weights of their PyPI package."""

import importlib.metadata
import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import soxr
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_RATE, FFT_SIZE, HOP, BAND_COUNT, PATCH_FRAMES = 16000, 512, 256, 96, 187
BATCH_NORM_EPSILON = 1e-3
BLOCK_COUNT = 24  # Blocks of frames per patch: keeps a convolution's intermediate values in the L2 cache.
INDEX_FOOTER_BYTES = 48
SHAPE_FIELD, OFFSET_FIELD, SIZE_FIELD = 2, 4, 5  # Of TensorFlow's BundleEntryProto.


def _read_varint(stream: io.BytesIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value | byte << shift


def _read_block(table: bytes, handle: io.BytesIO) -> Iterator[tuple[bytes, bytes]]:
    """Yields the keys and values of the uncompressed LevelDB block whose offset and size `handle` holds."""
    offset, size = _read_varint(handle), _read_varint(handle)
    (restart_count,) = struct.unpack_from("<I", table, offset + size - 4)
    stream, key = io.BytesIO(table[offset : offset + size]), b""
    while stream.tell() < size - 4 * (restart_count + 1):
        shared_length, suffix_length, value_length = (_read_varint(stream) for _ in range(3))
        key = key[:shared_length] + stream.read(suffix_length)
        yield key, stream.read(value_length)


def _parse_fields(message: bytes) -> list[tuple[int, Any]]:
    return [(field.field_number, field.data) for field in UnknownFieldSet(Empty.FromString(message))]


def read_checkpoint(directory: Path) -> dict[str, np.ndarray]:
    """Returns the float32 variables of a TensorFlow checkpoint by name. Importing TensorFlow 1 needs Python 3.7."""
    table, data = (directory / ".index").read_bytes(), (directory / ".data-00000-of-00001").read_bytes()
    footer = io.BytesIO(table[-INDEX_FOOTER_BYTES:])
    _read_varint(footer), _read_varint(footer)  # The handle of the metaindex block.
    variables = {}
    for _, handle in _read_block(table, footer):
        for name, entry in _read_block(table, io.BytesIO(handle)):
            if name:  # The empty key is the header.
                fields = dict(_parse_fields(entry))
                shape = [_parse_fields(dimension)[0][1] for _, dimension in _parse_fields(fields[SHAPE_FIELD])]
                values = np.frombuffer(data, "<f4", fields[SIZE_FIELD] // 4, fields.get(OFFSET_FIELD, 0))
                variables[name.decode()] = values.reshape(shape)
    return variables


def compute_patch(samples: np.ndarray, rate: int, position: float) -> np.ndarray:
    """Returns the network's input, by frame and band, for the 3 s at `position`: 0 is the start and 1 the end."""
    length = (PATCH_FRAMES - 1) * HOP + FFT_SIZE
    source_length = -(-length * rate // SAMPLE_RATE)
    start = int(position * max(len(samples) - source_length, 0))
    patch = librosa.util.fix_length(
        soxr.resample(samples[start : start + source_length], rate, SAMPLE_RATE), size=length
    )
    frames = sliding_window_view(patch, FFT_SIZE)[::HOP] * _WINDOW
    return np.log10(10000 * (np.abs(np.fft.rfft(frames)) ** 2 @ _MEL_FILTERS.T) + 1).astype(np.float32)


_WINDOW = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)
_MEL_FILTERS = librosa.filters.mel(sr=SAMPLE_RATE, n_fft=FFT_SIZE, n_mels=BAND_COUNT)


class Correlator:
    """Correlates an input, by frame and band, with a kernel, by frame, band and filter. Pads in time only."""

    def __init__(self, kernel: np.ndarray) -> None:
        self.height, self.width, self.filter_count = kernel.shape
        self.weights = kernel.reshape(-1, self.filter_count)
        self.uses_dft = self.width > 1 and self.filter_count > BAND_COUNT
        if self.uses_dft:
            # Along the bands, a product of spectra needs under half of the multiplications.
            spectra = np.fft.rfft(kernel, BAND_COUNT, axis=1).swapaxes(0, 1)
            parts = [[spectra.real, -spectra.imag], [spectra.imag, spectra.real]]
            self.weights = np.concatenate([np.stack(part, axis=1) for part in parts], axis=2)
            units = np.eye(len(spectra)).repeat(2, axis=0) * np.tile([1, 1j], len(spectra))[:, None]
            self.inverse_dft = np.fft.irfft(units)[:, : BAND_COUNT - self.width + 1].T.astype(np.float32)

    def compute_maxima(self, values: np.ndarray) -> np.ndarray:
        """Returns the maximum over the bands, by frame and filter."""
        padded = np.pad(values, (((self.height - 1) // 2, self.height // 2), (0, 0)))
        if self.uses_dft:
            spectra = sliding_window_view(np.fft.rfft(padded), self.height, axis=0).swapaxes(0, 1)
            windows = np.concatenate([spectra.real, spectra.imag], axis=2)
        else:
            windows = sliding_window_view(padded, (self.height, self.width)).swapaxes(0, 1)
        maxima = []
        for block in np.array_split(windows, BLOCK_COUNT if len(windows) > 1 else 1, axis=1):
            if self.uses_dft:
                outputs = self.inverse_dft @ (block[:, None] @ self.weights).reshape(2 * len(block), -1)
            else:
                outputs = block.reshape(-1, len(self.weights)) @ self.weights
            maxima.append(outputs.reshape(-1, block.shape[1], self.filter_count).max(axis=0))
        return np.vstack(maxima)


class Musicnn:
    """`name` is "MSD" or "MTT", the data set that the network was trained on."""

    def __init__(self, name: str) -> None:
        directory = importlib.metadata.distribution("musicnn").locate_file(f"musicnn/{name}_musicnn")
        self.variables = read_checkpoint(Path(str(directory)))
        self.correlators: dict[int, Correlator] = {}

    def _get_variable(self, layer: str, index: int, name: str) -> np.ndarray:
        return self.variables[f"{layer}_{index}/{name}" if index else f"{layer}/{name}"]

    def _normalize(self, index: int, values: np.ndarray) -> np.ndarray:
        names = ("gamma", "beta", "moving_mean", "moving_variance")
        gamma, beta, mean, variance = (self._get_variable("batch_normalization", index, name) for name in names)
        return (values - mean) * (gamma / np.sqrt(variance + BATCH_NORM_EPSILON)) + beta

    def _convolve(self, index: int, values: np.ndarray) -> np.ndarray:
        """Convolution (same size in time), ReLU, batch normalisation, and the maximum over the remaining bands.

        The last three are monotonic, so the maximum is taken first, or the minimum where gamma is negative.
        """
        sign = np.copysign(np.float32(1), self._get_variable("batch_normalization", index + 1, "gamma"))
        if index not in self.correlators:
            self.correlators[index] = Correlator(self._get_variable("conv2d", index, "kernel")[:, :, 0] * sign)
        pooled = self.correlators[index].compute_maxima(values) * sign
        return self._normalize(index + 1, np.maximum(pooled + self._get_variable("conv2d", index, "bias"), 0))

    def _apply_dense(self, index: int, values: np.ndarray) -> np.ndarray:
        return values @ self._get_variable("dense", index, "kernel") + self._get_variable("dense", index, "bias")

    def predict(self, patch: np.ndarray) -> np.ndarray:
        """Returns the probabilities of the network's 50 tags."""
        normalized = self._normalize(0, patch)
        front_end = np.hstack([self._convolve(index, normalized) for index in range(5)])
        first = self._convolve(5, front_end)
        second = self._convolve(6, first) + first
        third = self._convolve(7, second) + second
        features = np.hstack([front_end, first, second, third])
        pooled = np.stack([features.max(axis=0), features.mean(axis=0)], axis=1).ravel()
        hidden = self._normalize(10, np.maximum(self._apply_dense(0, self._normalize(9, pooled)), 0))
        return 1 / (1 + np.exp(-self._apply_dense(1, hidden)))
