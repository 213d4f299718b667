# SPDX-License-Identifier: GPL-3.0-or-later
"""A network's model file, rebuilt for PyTorch and ONNX Runtime."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path

import onnxruntime
import torch
from onnxruntime import quantization
from safetensors import safe_open
from torch import nn

from train.common.library import BANDS, WINDOW_FRAMES, Floats
from train.voice.network import InputStage

type Scorer = Callable[[Floats], Floats]


class _DropFrames(nn.Module):
    def __init__(self, frame_count: int) -> None:
        super().__init__()
        self._frame_count = frame_count

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return windows[:, :, self._frame_count :]


def build_paper_network() -> nn.Sequential:
    """The layout that the SoundLIME paper explains, with random weights, which do not change its speed."""
    layers: list[nn.Module] = []
    for inputs, outputs, is_pooled in ((1, 64, False), (64, 32, True), (32, 128, False), (128, 64, True)):
        layers += [nn.Conv2d(inputs, outputs, 3), nn.LeakyReLU(0.01), *([nn.MaxPool2d(3)] if is_pooled else [])]
    layers += [nn.Flatten(), nn.Linear(64 * 11 * 7, 256), nn.LeakyReLU(0.01), nn.Linear(256, 64), nn.LeakyReLU(0.01)]
    return nn.Sequential(*layers, nn.Linear(64, 1), nn.Sigmoid()).eval()


def load_network(path: Path) -> tuple[InputStage, nn.Sequential]:
    """The input stage, and what turns its (batch, 1, frames, bands) into probabilities, voice first."""
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
        tensor = file.get_tensor
        description = json.loads(metadata["input"])
        stage = InputStage(tensor("input.mean"), tensor("input.deviation"), description.get("range"))
        modules: list[nn.Module] = [_DropFrames(description["first_frame"])] if "first_frame" in description else []
        for index, layer in enumerate(json.loads(metadata["layers"])):
            if layer["type"].endswith("pool"):
                pool = nn.MaxPool2d if layer["type"] == "max_pool" else nn.AvgPool2d
                modules.append(pool(layer["size"], layer.get("stride")))
            else:
                weight, bias = tensor(f"layers.{index}.weight"), tensor(f"layers.{index}.bias")
                outputs, inputs, *size = weight.shape
                if size:
                    modules.append(nn.Conv2d(inputs, outputs, size, layer.get("stride", 1), layer.get("padding", 0)))
                else:
                    modules += [nn.Flatten(), nn.Linear(inputs, outputs)]
                modules[-1].load_state_dict({"weight": weight, "bias": bias})
            if "slope" in layer:
                modules.append(nn.LeakyReLU(layer["slope"]) if layer["slope"] else nn.ReLU())
    return stage, nn.Sequential(*modules, nn.Sigmoid()).eval()


def create_session(path: Path) -> onnxruntime.InferenceSession:
    """On one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def create_scorer(path: Path) -> Scorer:
    session = create_session(path)
    return lambda windows: session.run(None, {"windows": windows})[0][:, 0]


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, windows: Floats) -> None:
        self._batches = ({"windows": window[None]} for window in windows)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._batches, None)


def export_onnx(network: nn.Sequential, path: Path) -> Path:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.zeros(1, 1, WINDOW_FRAMES, BANDS),),
            path,
            input_names=["windows"],
            dynamic_axes={"windows": {0: "batch"}},
            dynamo=False,
        )
    return path


def quantise_onnx(path: Path, calibration: Floats) -> Path:
    """Writes an int8 copy beside `path`."""
    quantised = path.with_suffix(".int8.onnx")
    quantization.quant_pre_process(path, quantised, skip_symbolic_shape=True)
    quantization.quantize_static(
        quantised, quantised, _Calibration(calibration), activation_type=quantization.QuantType.QUInt8
    )
    return quantised
