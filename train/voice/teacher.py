# SPDX-License-Identifier: GPL-3.0-or-later
"""The teacher: the lower layers of Whisper's speech encoder (Radford et al., 2022), with 6 s of context."""

import math
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from train.common import library
from train.common.errors import InputError
from train.voice.corpus import get_filterbank

CONTEXT_FRAMES = 6 * library.FRAME_RATE
WHISPER_FRAME_RATE = 100
HEAD_WIDTH = 64
LAYERS = 8
PREFIX = "model.encoder."


def _compute_band_mapping() -> Tensor:
    """Interpolates Voxlime's bands at the centres of Whisper's, which follow Slaney's mel scale."""
    weights = get_filterbank().numpy()
    centres = np.fft.rfftfreq(library.FRAME_SIZE, 1 / library.SAMPLE_RATE)[: len(weights)] @ weights
    step = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(8) / step, 82)[1:-1]
    whisper_centres = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    return torch.tensor(np.array([np.interp(whisper_centres, centres, band) for band in np.eye(len(centres))])).float()


class _Block(nn.Module):
    """Its attributes are named as in Whisper's file."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        names = ("q_proj", "k_proj", "v_proj", "out_proj")
        self.self_attn = nn.ModuleDict({name: nn.Linear(width, width, bias=name != "k_proj") for name in names})
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        normal = self.self_attn_layer_norm(tokens)
        heads = [
            self.self_attn[f"{part}_proj"](normal).unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for part in "qkv"
        ]
        attended = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        tokens = tokens + self.self_attn["out_proj"](attended)
        return tokens + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(tokens))))


def _read_encoder(path: Path) -> dict[str, Tensor]:
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(PREFIX)]  # noqa: SIM118 (not a dict)
            weights = {name.removeprefix(PREFIX): file.get_tensor(name).float() for name in names}
    except SafetensorError as error:
        raise InputError(f"{path}: {error}") from None
    if "conv1.weight" not in weights or weights["conv1.weight"].shape[1] != 80:
        raise InputError(f"{path}: not a Whisper model of 80 bands")
    return weights


class Teacher(nn.Module):
    def __init__(self, whisper: Path) -> None:
        super().__init__()
        weights = _read_encoder(whisper)
        width = len(weights["conv1.weight"])
        self.conv1, self.conv2 = nn.Conv1d(80, width, 3, padding=1), nn.Conv1d(width, width, 3, 2, padding=1)
        self.layers = nn.Sequential(*(_Block(width) for i in range(LAYERS) if f"layers.{i}.fc1.weight" in weights))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))
        self.register_buffer("positions", weights["embed_positions.weight"])
        self.register_buffer("band_mapping", _compute_band_mapping())

    def forward(self, log_mel: Tensor) -> Tensor:
        """Maps (batch, frames, bands) to a logit for each frame."""
        frames = log_mel.shape[1]
        decades = (log_mel @ self.band_mapping).transpose(1, 2) * (2 / math.log(10))
        # Whisper's input spans eight decades of power, scaled to end near 1.4.
        scaled = (decades - decades.amax((1, 2), keepdim=True)).clamp(min=-8) / 4 + 1.4
        scaled = functional.interpolate(scaled, frames * WHISPER_FRAME_RATE // library.FRAME_RATE, mode="linear")
        with torch.autocast("cuda", torch.bfloat16, enabled=log_mel.is_cuda):
            tokens = functional.gelu(self.conv2(functional.gelu(self.conv1(scaled)))).transpose(1, 2)
            logits = self.head(self.layers(tokens + self.positions[: tokens.shape[1]]))
        return functional.interpolate(logits.float().transpose(1, 2), frames, mode="linear")[:, 0]
