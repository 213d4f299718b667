# SPDX-License-Identifier: GPL-3.0-or-later
"""The network's layouts, and how to run one over a whole recording."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from train.common.library import BANDS, DECISION_FRAMES, WINDOW_FRAMES

CENTRE_FRAME = WINDOW_FRAMES // 2
# The name of each output, and the frame that it describes as an offset from CENTRE_FRAME.
OUTPUT_OFFSETS = {"voice": 0, "voice_early": 54, "speech": 0}


@dataclass(frozen=True)
class Layout:
    """`stages` has the widths of the 3 x 3 convolutions before each of two reductions by 3.

    With `projection` channels, the reductions are strides, a 1 x 1 convolution follows, and the network has all of
    OUTPUT_OFFSETS. Without, they are max pools and the only output is `voice`, as in every version 1 checkpoint.
    The budgets are millions of multiply-adds with a non-zero input, per explanation and per decision.
    """

    stages: tuple[tuple[int, ...], tuple[int, ...]]
    dense: tuple[int, ...]
    slope: float = 0.0
    dropout: float = 0.0
    projection: int = 0
    explanation_budget: float = 40
    detection_budget: float = 10

    @property
    def first_frame(self) -> int:
        """Strides read 107 frames. They start late enough to include the window's newest frame."""
        return 8 if self.projection else 0

    @property
    def outputs(self) -> dict[str, int]:
        return OUTPUT_OFFSETS if self.projection else {"voice": 0}


LAYOUTS = {
    "voxlime": Layout(((32, 64), (128, 128)), (128, 64), projection=64, explanation_budget=16, detection_budget=2.2),
    "paper": Layout(((64, 32), (128, 64)), (256, 64), slope=0.01, dropout=0.5),
}


class InputStage(nn.Module):
    """Floors each frame `dynamic_range` nepers under its loudest band, then normalises the bands."""

    def __init__(self, mean: Tensor, deviation: Tensor, dynamic_range: float | None = None) -> None:
        super().__init__()
        self.register_buffer("mean", mean.float())
        self.register_buffer("deviation", deviation.float().expand_as(mean).clone())
        self.dynamic_range = dynamic_range

    def forward(self, log_mel: Tensor) -> Tensor:
        if self.dynamic_range is not None:
            log_mel = torch.maximum(log_mel, log_mel.amax(-1, keepdim=True) - self.dynamic_range)
        return (log_mel - self.mean) / self.deviation


def build_network(layout: Layout) -> nn.Sequential:
    """Maps normalised windows (batch, 1, frames, bands), from `layout.first_frame` on, to logits."""

    def create_activation() -> nn.Module:
        return nn.LeakyReLU(layout.slope) if layout.slope else nn.ReLU()

    layers: list[nn.Module] = []
    channel_count, frame_count, band_count = 1, WINDOW_FRAMES - layout.first_frame, BANDS
    for stage in layout.stages:
        for index, width in enumerate(stage, 1):
            stride = 3 if layout.projection and index == len(stage) else 1
            layers.append(nn.Conv2d(channel_count, width, 3, stride, bias=False))
            channel_count, frame_count, band_count = width, *((n - 3) // stride + 1 for n in (frame_count, band_count))
            # Pooling first leaves a ninth of the values to normalise, and commutes with a positive scale.
            if not layout.projection and index == len(stage):
                layers.append(nn.MaxPool2d(3))
                frame_count, band_count = frame_count // 3, band_count // 3
            layers += [nn.BatchNorm2d(width), create_activation()]
    if layout.projection:
        layers.append(nn.Conv2d(channel_count, layout.projection, 1, bias=False))
        layers += [nn.BatchNorm2d(layout.projection), create_activation()]
        channel_count = layout.projection
    layers.append(nn.Flatten())
    input_count = channel_count * frame_count * band_count
    for width in layout.dense:
        layers += [
            nn.Dropout(layout.dropout),
            nn.Linear(input_count, width, bias=False),
            nn.BatchNorm1d(width),
            create_activation(),
        ]
        input_count = width
    return nn.Sequential(*layers, nn.Linear(input_count, len(layout.outputs)))


def count_windows(frame_count: int) -> int:
    return (frame_count - WINDOW_FRAMES) // DECISION_FRAMES + 1


def compute_sliding_logits(network: nn.Sequential, frames: Tensor, first_frame: int) -> Tensor:
    """Logits (batch, windows, outputs) of every ninth window of normalised (batch, frames, bands).

    Overlapping windows share their convolutions.
    """
    window_count = count_windows(frames.shape[1])
    values = frames[:, None, first_frame : WINDOW_FRAMES + DECISION_FRAMES * (window_count - 1)]
    for layer in network:
        if isinstance(layer, nn.Flatten):
            values = values.unfold(2, values.shape[2] - window_count + 1, 1).permute(0, 2, 1, 4, 3).flatten(0, 1)
        values = layer(values)
    return values.view(len(frames), window_count, -1)


@torch.no_grad()
def constrain_weights(network: nn.Sequential) -> None:
    """Restores what export and gain invariance need after a training step."""
    # Gain adds a constant to the log spectrum, which a kernel that sums to zero ignores.
    kernels = network[0].weight
    kernels -= kernels.mean((1, 2, 3), keepdim=True)
    for layer in network:
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.weight.clamp_(min=0.05)
