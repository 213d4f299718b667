# SPDX-License-Identifier: GPL-3.0-or-later
"""A trained network in PyTorch's form, before export folds its batch normalisation."""

import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from train.common.errors import InputError
from train.voice.network import InputStage, Layout, build_network, compute_sliding_logits

# Version 2 adds fields to the layout, whose defaults describe the networks of version 1.
VERSION = 2


@dataclass
class Checkpoint:
    layout: Layout
    stage: InputStage
    network: nn.Sequential
    provenance: dict[str, Any]

    def compute_logits(self, log_mel: Tensor) -> Tensor:
        """Maps (batch, frames, bands) to logits (batch, windows, outputs) for every ninth window."""
        return compute_sliding_logits(self.network, self.stage(log_mel), self.layout.first_frame)

    def add_voice_bias(self, bias: float) -> None:
        self.network[-1].bias.data[list(self.layout.outputs).index("voice")] += bias

    def to(self, device: torch.device) -> Self:
        """Moves the tensors to `device`, in the channels-last format that convolutions run fastest in."""
        self.stage.to(device)
        self.network.to(device, memory_format=torch.channels_last)
        return self

    def save(self, path: Path) -> None:
        content = {
            "version": VERSION,
            "layout": asdict(self.layout),
            "stage": {**self.stage.state_dict(), "dynamic_range": self.stage.dynamic_range},
            "network": self.network.state_dict(),
            "provenance": self.provenance,
        }
        partial = path.with_name(path.name + ".partial")
        torch.save(content, partial)
        partial.replace(path)


def load_checkpoint(path: Path) -> Checkpoint:
    """Returns the network on the CPU, ready for inference."""
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
        if content["version"] not in range(1, VERSION + 1):
            raise InputError(f"{path}: checkpoint version {content['version']} is not from 1 to {VERSION}")
        layout = Layout(**content["layout"])
        network = build_network(layout)
        network.load_state_dict(content["network"])
        return Checkpoint(layout, InputStage(**content["stage"]), network.eval(), content["provenance"])
    except (pickle.UnpicklingError, EOFError, KeyError, RuntimeError):
        raise InputError(f"{path}: not a checkpoint from train.voice.train") from None
