# SPDX-License-Identifier: GPL-3.0-or-later
"""Rewrites a framework's operators as the layers of a Voxlime model file.

The C core's activations are maps of (channels, time, bands). The framework's current tensor is described by an array of
indices with that tensor's shape. Reshapes and transposes are applied to the indices, and the next layer's weights are
permuted to match, so they cost nothing at run time.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Activation: TypeAlias = Literal["sigmoid", "softmax", "none"]
Doubles: TypeAlias = NDArray[np.float64]
Padding: TypeAlias = Sequence[Sequence[int]]
"""(before, after) for each spatial axis."""

MAX_NAME_BYTES = 63


class UnsupportedOperatorError(ValueError):
    """The network is not a stack that the C core can evaluate."""

    def __init__(self, operator: str, reason: str = "") -> None:
        super().__init__(operator, reason)

    def __str__(self) -> str:
        operator, reason = self.args
        return (
            f"unsupported operator {operator}{f': {reason}' if reason else ''}. "
            "Give explain_model a predict function instead, which works for any model"
        )


class ConversionError(Exception):
    """A supported operator is used in an unsupported way. The importer adds the operator's name."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise ConversionError(reason)


@dataclass
class Layer:
    description: dict[str, Any]
    weight: Doubles | None = None
    bias: Doubles | None = None


def compute_same_padding(
    lengths: Sequence[int], extents: Sequence[int], strides: Sequence[int], is_lower: bool = False
) -> Padding:
    totals = [
        max(0, (-(-length // stride) - 1) * stride + extent - length)
        for length, extent, stride in zip(lengths, extents, strides, strict=True)
    ]
    return [(total - total // 2, total // 2) if is_lower else (total // 2, total - total // 2) for total in totals]


class LayerStack:
    indices: NDArray[np.intp]

    def __init__(self, tensor_shape: Sequence[int]) -> None:
        """`tensor_shape` includes a batch axis of length 1."""
        lengths = list(tensor_shape[1:])
        while len(lengths) > 2 and 1 in lengths:
            lengths.remove(1)
        if len(lengths) > 2 or not lengths or min(lengths) < 1:
            raise UnsupportedOperatorError(
                "input", f"it must be one array of (frames, bands), got {tuple(tensor_shape[1:])}"
            )
        self.input_shape = (lengths[0], math.prod(lengths[1:]))
        self.input_mean, self.input_deviation = np.zeros(self.input_shape[1]), np.ones(self.input_shape[1])
        self.layers: list[Layer] = []
        self.activation: Activation = "none"
        self.pending_padding = np.zeros((len(tensor_shape), 2), int)
        self._reset_map((1, *self.input_shape))
        self.indices = self.indices.reshape(tensor_shape)

    def _reset_map(self, map_shape: Sequence[int]) -> None:
        self.map_shape = tuple(map_shape)
        self.indices = np.arange(math.prod(map_shape)).reshape(1, *map_shape)
        # Tensor element i is the mean of the map's cells `sources[indices[i]]`, times `scale`, plus `shift`.
        self.sources = self.indices.reshape(-1, 1)
        self.scale, self.shift = np.ones(self.indices.size), np.zeros(self.indices.size)

    def _append_layer(self, layer: Layer, map_shape: Sequence[int]) -> None:
        self.layers.append(layer)
        self._reset_map(map_shape)

    def _append_conv(
        self, weight: Doubles, bias: Doubles, stride: Sequence[int] = (1, 1), padding: Padding = ((0, 0), (0, 0))
    ) -> None:
        """Takes the map's axes. The file has symmetric padding only; zeros in the kernel make up the difference."""
        symmetric = [int(max(pair)) for pair in padding]
        weight = np.pad(
            weight,
            [
                (0, 0),
                (0, 0),
                *((size - before, size - after) for size, (before, after) in zip(symmetric, padding, strict=True)),
            ],
        )
        lengths = [
            (self.map_shape[1 + axis] + 2 * symmetric[axis] - weight.shape[2 + axis]) // stride[axis] + 1
            for axis in range(2)
        ]
        require(min(lengths) > 0, "its kernel is larger than its input")
        description = {"type": "conv", "stride": list(map(int, stride)), "padding": symmetric}
        self._append_layer(Layer(description, weight, bias), (len(weight), *lengths))

    def _append_identity(self, padding: Padding = ((0, 0), (0, 0))) -> None:
        self._append_conv(np.eye(self.map_shape[0])[:, :, None, None], np.zeros(self.map_shape[0]), padding=padding)

    def _materialise(self) -> None:
        """Turns a pending mean, scale or shift into a layer, so that each tensor element is one cell of the map."""
        tensor_shape, indices = self.indices.shape, self.indices.ravel()
        if self.sources.shape[1] == 1 and (self.scale == 1).all() and not self.shift.any():
            self.indices = self.sources[self.indices, 0]
            self.sources = np.arange(math.prod(self.map_shape)).reshape(-1, 1)
            self.scale, self.shift = np.ones(len(self.sources)), np.zeros(len(self.sources))
            return
        if self.sources.shape[1] > 1:
            self._materialise_mean(tensor_shape, indices)
            return
        cells = self.sources[self.indices, 0]
        scale, shift = np.ones(self.map_shape), np.zeros(self.map_shape)
        scale.flat[cells], shift.flat[cells] = self.scale[self.indices], self.shift[self.indices]
        last = self.layers[-1] if self.layers else None
        if all((values == values[:, :1, :1]).all() for values in (scale, shift)):
            scale, shift = scale[:, 0, 0], shift[:, 0, 0]
            if last and last.weight is not None and last.bias is not None and "slope" not in last.description:
                last.weight, last.bias = (last.weight.T * scale).T, last.bias * scale + shift
            elif last and last.description["type"] == "dense":
                self.layers.append(Layer({"type": "dense"}, np.diag(scale), shift))
            else:
                self._append_conv(np.diag(scale)[:, :, None, None], shift)
        else:
            is_per_band = all((values == values[:, :1]).all() for values in (scale, shift))
            require(not last and is_per_band and scale.min() > 0, "a scale or shift before it varies by position")
            self.input_mean = self.input_mean - self.input_deviation * shift[0, 0] / scale[0, 0]
            self.input_deviation = self.input_deviation / scale[0, 0]
        self._reset_map(self.map_shape)
        self.indices = cells

    def _materialise_mean(self, tensor_shape: tuple[int, ...], indices: NDArray[np.intp]) -> None:
        if len(indices) <= self.map_shape[0]:
            self.indices = indices[None]
            self.add_dense(np.eye(len(indices)), None)
            self.indices = self.indices.reshape(tensor_shape)
            return
        # The mean is over time or over bands alone, which is a pooling.
        channel, time, band = np.unravel_index(self.sources[indices], self.map_shape)
        size = [
            length if np.ptp(positions[0]) else 1
            for length, positions in zip(self.map_shape[1:], (time, band), strict=True)
        ]
        require(
            math.prod(size) == self.sources.shape[1] and not np.ptp(channel[0]),
            "a mean before it covers part of an axis, or channels",
        )
        scale, shift = self.scale[indices], self.shift[indices]
        self._append_pool("mean_pool", size, size)
        cells = np.ravel_multi_index((channel[:, 0], time[:, 0] // size[0], band[:, 0] // size[1]), self.map_shape)
        self.indices, self.scale[cells], self.shift[cells] = cells.reshape(tensor_shape), scale, shift
        self._materialise()

    def _align_map(self) -> bool:
        """Makes the map equal the tensor, (1, channels, height[, width]). Returns whether height is the band axis."""
        require(self.indices.ndim in (3, 4) and len(self.indices) == 1, "its input must have one or two spatial axes")
        self._materialise()
        tensor = self.indices.reshape(*self.indices.shape[1:3], -1)
        cells = np.arange(math.prod(self.map_shape)).reshape(self.map_shape)
        for is_swapped in (False, True):
            if np.array_equal(tensor, cells.swapaxes(1, 2) if is_swapped else cells):
                return is_swapped
        # One of the map's axes has become part of the channels. A convolution that spans that axis gathers them.
        channel, time, band = np.unravel_index(tensor.reshape(len(tensor), -1), self.map_shape)
        is_swapped = not (time == np.arange(time.shape[1])).all() or time.shape[1] != self.map_shape[1]
        kept, gathered = (band, time) if is_swapped else (time, band)
        require(
            (kept == np.arange(kept.shape[1])).all()
            and kept.shape[1] == self.map_shape[1 + is_swapped]
            and 1 in tensor.shape[1:]
            and not np.ptp(channel, axis=1).any()
            and not np.ptp(gathered, axis=1).any(),
            "its input was reshaped so that time, bands and channels are mixed",
        )
        weight = np.zeros((len(tensor), self.map_shape[0], self.map_shape[2 - is_swapped]))
        weight[np.arange(len(tensor)), channel[:, 0], gathered[:, 0]] = 1
        tensor_shape = self.indices.shape
        self._append_conv(np.expand_dims(weight, 3 if is_swapped else 2), np.zeros(len(weight)))
        self.indices = self.indices.reshape(tensor_shape)
        return self._align_map()

    def _begin_spatial_layer(self, padding: Padding) -> tuple[slice, list[list[int]]]:
        """Returns the slice that orders a pair by the map's axes, and all padding as such a pair."""
        pending, self.pending_padding = self.pending_padding, self.pending_padding * 0
        self._check_is_open()
        order = slice(None, None, -1 if self._align_map() else 1)
        total = np.array(padding) + (pending[2:] if pending.any() else 0)
        return order, [*total.tolist(), [0, 0]][:2][order]

    def _end_spatial_layer(self, order: slice, rank: int) -> None:
        indices = self.indices.swapaxes(2, 3) if order.step == -1 else self.indices
        self.indices = indices if rank == 4 else indices[..., 0]

    def _check_is_open(self) -> None:
        require(self.activation == "none", f"it follows a {self.activation}, which must be the last operator")
        require(not self.pending_padding.any(), "only a convolution or a pooling may follow a padding")

    def set_indices(self, indices: ArrayLike) -> None:
        """Takes `self.indices` after a reshape or a transpose."""
        require(not self.pending_padding.any(), "only a convolution or a pooling may follow a padding")
        self.indices = np.asarray(indices)

    def add_padding(self, padding: Padding) -> None:
        """Pads with zeros. `padding` has a pair for every axis of the tensor."""
        self._check_is_open()
        self.pending_padding = np.array(padding)
        require(
            self.pending_padding.min() >= 0 and not self.pending_padding[:2].any(), "it must add to spatial axes only"
        )

    def add_conv(
        self,
        weight: ArrayLike,
        bias: ArrayLike | None,
        stride: Sequence[int],
        padding: Padding,
        dilation: Sequence[int],
        group_count: int,
    ) -> None:
        """Dilated and grouped kernels are expanded with zeros."""
        rank = self.indices.ndim
        order, map_padding = self._begin_spatial_layer(padding)
        kernel = np.array(weight, np.float64, ndmin=3)
        kernel = kernel.reshape(*kernel.shape[:3], -1)
        (height_step, width_step, *_), (output_count, input_count, height, width) = (*dilation, 1), kernel.shape
        expanded = np.zeros(
            (output_count, input_count * group_count, (height - 1) * height_step + 1, (width - 1) * width_step + 1)
        )
        for output in range(output_count):
            first_input = output // (output_count // group_count) * input_count
            expanded[output, first_input : first_input + input_count, ::height_step, ::width_step] = kernel[output]
        biases = np.zeros(output_count) if bias is None else np.array(bias, np.float64)
        self._append_conv(
            expanded.swapaxes(2, 3) if order.step == -1 else expanded, biases, [*stride, 1][:2][order], map_padding
        )
        self._end_spatial_layer(order, rank)

    def _append_pool(self, layer_type: str, size: Sequence[int], stride: Sequence[int]) -> None:
        lengths = [(self.map_shape[1 + axis] - size[axis]) // stride[axis] + 1 for axis in range(2)]
        description = {"type": layer_type, "size": list(map(int, size)), "stride": list(map(int, stride))}
        self._append_layer(Layer(description), (self.map_shape[0], *lengths))

    def _is_rectified(self) -> bool:
        return next(
            (
                layer.description.get("slope") == 0
                for layer in reversed(self.layers)
                if layer.weight is not None or "slope" in layer.description
            ),
            False,
        )

    def add_pool(
        self,
        is_max: bool,
        size: Sequence[int],
        stride: Sequence[int],
        padding: Padding,
        is_ceil: bool,
        counts_padding: bool,
    ) -> None:
        rank, lengths = self.indices.ndim, self.indices.shape[2:]
        pairs = [list(pair) for pair in padding]
        for axis, pair in enumerate(pairs if is_ceil else []):
            require(not self.pending_padding.any(), "ceil_mode after a padding")
            slack = lengths[axis] + sum(pair) - size[axis]
            if slack % stride[axis] and -(-slack // stride[axis]) * stride[axis] < lengths[axis] + pair[0]:
                require(is_max, "ceil_mode is supported for max pooling only")
                pair[1] += -slack % stride[axis]
        order, map_padding = self._begin_spatial_layer(pairs)
        if np.any(pairs):
            require(not is_max or self._is_rectified(), "a padded max pooling must follow a ReLU")
            require(is_max or counts_padding, "a padded average pooling must count its padding")
        # A convolution's padding must be smaller than its kernel, which allows one side at a time.
        for one_side in ([(before, 0) for before, _ in map_padding], [(0, after) for _, after in map_padding]):
            if np.any(one_side):
                is_rectified = self._is_rectified()
                self._append_identity(one_side)
                if is_rectified:  # Changes no value, but records that none is negative.
                    self.layers[-1].description["slope"] = 0
        map_size, map_stride = [*size, 1][:2][order], [*stride, 1][:2][order]
        layer_type = "max_pool" if is_max else "mean_pool"
        if (
            list(size) == list(lengths) and min(map_size) > 1
        ):  # A global pooling would exceed the limit on kernel cells.
            self._append_pool(layer_type, (1, map_size[1]), (1, map_stride[1]))
            map_size[1] = map_stride[1] = 1
        self._append_pool(layer_type, map_size, map_stride)
        self._end_spatial_layer(order, rank)

    def add_adaptive_pool(self, is_max: bool, output_lengths: Sequence[int]) -> None:
        lengths = self.indices.shape[2:]
        if not is_max and set(output_lengths) == {1}:
            self.add_mean(range(2, self.indices.ndim), True)
            return
        require(not np.any(np.mod(lengths, output_lengths)), f"its input {lengths} is not a multiple of its output")
        size = [length // output_length for length, output_length in zip(lengths, output_lengths, strict=True)]
        self.add_pool(is_max, size, size, [(0, 0)] * len(size), False, False)

    def add_maximum(self, axes: Sequence[int], keeps_axes: bool) -> None:
        reduced = sorted(axis % self.indices.ndim for axis in axes)
        require(reduced and reduced[0] >= 2, "it must reduce spatial axes only")
        self.add_adaptive_pool(
            True, [1 if axis in reduced else length for axis, length in enumerate(self.indices.shape)][2:]
        )
        self.indices = self.indices if keeps_axes else self.indices.squeeze(tuple(reduced))

    def add_mean(self, axes: Sequence[int], keeps_axes: bool) -> None:
        """Stays pending until a dense layer absorbs it: as a pooling, it would depend on every component at once."""
        self._check_is_open()
        reduced = sorted(axis % self.indices.ndim for axis in axes)
        require(reduced and reduced[0] > 0, "it must not reduce the batch axis")
        if np.ptp(self.scale[self.indices], axis=tuple(reduced)).any():
            self._materialise()
        shape = [1 if axis in reduced else length for axis, length in enumerate(self.indices.shape)]
        groups = np.moveaxis(self.indices, reduced, range(-len(reduced), 0)).reshape(math.prod(shape), -1)
        self.sources = self.sources[groups].reshape(len(groups), -1)
        self.scale, self.shift = self.scale[groups[:, 0]], self.shift[groups].mean(axis=1)
        indices = np.arange(len(groups)).reshape(shape)
        self.indices = indices if keeps_axes else indices.squeeze(tuple(reduced))

    def add_affine(self, scale: ArrayLike, shift: ArrayLike) -> None:
        """Multiplies and adds constants that broadcast to the tensor."""
        self._check_is_open()
        shape = np.broadcast_shapes(self.indices.shape, np.shape(scale), np.shape(shift))
        require(math.prod(shape) == self.indices.size, "its constant is larger than its input")
        self.indices = self.indices.reshape(shape)
        self.scale[self.indices] *= np.asarray(scale, np.float64)
        self.shift[self.indices] = self.shift[self.indices] * np.asarray(scale, np.float64) + np.asarray(
            shift, np.float64
        )

    def add_batch_norm(
        self, mean: ArrayLike, variance: ArrayLike, weight: ArrayLike, bias: ArrayLike, epsilon: float
    ) -> None:
        scale = np.asarray(weight, np.float64) / np.sqrt(np.asarray(variance, np.float64) + epsilon)
        shape = (-1,) + (1,) * (self.indices.ndim - 2)
        self.add_affine(scale.reshape(shape), (np.asarray(bias) - scale * np.asarray(mean)).reshape(shape))

    def add_dense(self, weight: ArrayLike, bias: ArrayLike | None) -> None:
        """Applies `weight`, of shape (outputs, inputs), to the tensor's last axis."""
        self._check_is_open()
        matrix = np.asarray(weight, np.float64)
        biases = np.zeros(len(matrix)) + (0 if bias is None else np.asarray(bias, np.float64).ravel())
        leading_shape, indices = self.indices.shape[:-1], self.indices.ravel()
        if math.prod(leading_shape) > 1:  # The same weights at each position are a convolution.
            self.indices = self.indices.reshape(1, -1, matrix.shape[1]).swapaxes(1, 2)
            self.add_conv(matrix[:, :, None], biases, [1], [(0, 0)], [1], 1)
            self.indices = self.indices.swapaxes(1, 2).reshape(*leading_shape, -1)
            return
        folded = np.zeros((math.prod(self.map_shape), len(matrix)))
        np.add.at(folded, self.sources[indices], (matrix * self.scale[indices] / self.sources.shape[1]).T[:, None])
        self._append_layer(
            Layer({"type": "dense"}, folded.T, biases + matrix @ self.shift[indices]), (len(matrix), 1, 1)
        )
        self.indices = self.indices.reshape(*leading_shape, -1)

    def add_leaky_relu(self, slope: float) -> None:
        self._check_is_open()
        require(0 <= slope <= 1, f"its slope must be from 0 to 1, got {slope}")
        self._materialise()
        # It commutes with max pooling, and is cheapest as part of the layer that has the weights.
        owner = next((layer for layer in reversed(self.layers) if layer.description["type"] != "max_pool"), None)
        if owner is None or owner.weight is None:
            indices = self.indices
            self._append_identity()
            owner, self.indices = self.layers[-1], indices
        owner.description["slope"] = owner.description.get("slope", 1) * float(slope)

    def set_activation(self, activation: Activation, axis: int = -1) -> None:
        self._check_is_open()
        require(activation != "softmax" or self.indices.shape[axis] == self.indices.size, "it must span all outputs")
        self.activation = activation

    def serialise(self, name: str, activation: Activation | None, is_detector: bool) -> bytes:
        """Returns the bytes of a model file."""
        if activation not in (None, "sigmoid", "softmax", "none"):
            raise ValueError(f"activation must be 'sigmoid', 'softmax' or 'none', got {activation!r}")
        if self.activation != "none" and activation not in (None, self.activation):
            raise ValueError(f"activation is {activation!r}, but the network ends in a {self.activation}")
        final_activation = activation or ("sigmoid" if is_detector and self.activation == "none" else self.activation)
        self.activation, self.indices = "none", self.indices.reshape(1, -1)
        try:
            is_dense = bool(self.layers) and self.layers[-1].description["type"] == "dense"
            if is_dense:
                self._materialise()
            if not is_dense or not np.array_equal(self.indices[0], np.arange(self.map_shape[0])):
                require(self.indices.size <= 4096, f"it has {self.indices.size} values, and the limit is 4096")
                self.add_dense(np.eye(self.indices.size), None)
        except ConversionError as error:
            raise UnsupportedOperatorError("output", str(error)) from None
        tensors = {"input.mean": self.input_mean, "input.deviation": self.input_deviation}
        for index, layer in enumerate(self.layers):
            if layer.weight is not None and layer.bias is not None:
                tensors |= {f"layers.{index}.weight": layer.weight, f"layers.{index}.bias": layer.bias}
        frames, bands = self.input_shape
        metadata = {
            "format": "voxlime",
            "version": "2",
            "type": "network",
            "name": name.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore"),
            "activation": final_activation,
            "input": json.dumps(
                {"frames": int(frames), "bands": int(bands), "front_end": "log-mel" if is_detector else "none"}
            ),
            "layers": json.dumps([layer.description for layer in self.layers]),
        }
        return encode_safetensors(tensors, metadata)


def encode_safetensors(tensors: dict[str, Doubles], metadata: dict[str, str]) -> bytes:
    header: dict[str, Any] = {"__metadata__": metadata}
    data = bytearray()
    for name, tensor in tensors.items():
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [len(data), len(data) + 4 * tensor.size]}
        data += tensor.astype("<f4").tobytes()
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text + data
