# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a PyTorch network into a Voxlime model file."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from train.common.errors import InputError, run
from train.common.library import WINDOW_FRAMES
from train.common.model_file import write_model
from train.voice.checkpoint import load_checkpoint
from train.voice.network import InputStage
from train.voice.options import add_bias_option


@dataclass
class Layer:
    description: dict[str, Any]
    weight: Tensor | None = None
    bias: Tensor | None = None


def _to_pair(value: int | tuple[int, ...]) -> list[int]:
    return [value, value] if isinstance(value, int) else list(value)


def _convert_weighted(module: nn.Conv2d | nn.Linear) -> Layer:
    description: dict[str, Any] = {"type": "dense"}
    if isinstance(module, nn.Conv2d):
        padding = (0, 0) if module.padding == "valid" else module.padding
        if module.groups != 1 or module.dilation != (1, 1) or module.padding_mode != "zeros" or padding == "same":
            raise InputError(f"{module}: needs one group, no dilation, and zero padding given as numbers")
        description = {"type": "conv", "stride": _to_pair(module.stride), "padding": _to_pair(padding)}
    weight = module.weight.detach().cpu().double()
    bias = weight.new_zeros(len(weight)) if module.bias is None else module.bias.detach().cpu().double()
    return Layer(description, weight, bias)


def _convert_pool(module: nn.MaxPool2d | nn.AvgPool2d) -> Layer:
    is_max = isinstance(module, nn.MaxPool2d)
    is_plain = _to_pair(module.dilation) == [1, 1] if is_max else module.divisor_override is None
    if any(_to_pair(module.padding)) or module.ceil_mode or not is_plain:
        raise InputError(f"{module}: padding, dilation, ceil_mode and divisor_override are not supported")
    kind = "max_pool" if is_max else "mean_pool"
    return Layer({"type": kind, "size": _to_pair(module.kernel_size), "stride": _to_pair(module.stride)})


def _find_weighted_layer(layers: list[Layer], module: nn.Module, commutes_with: set[str]) -> Layer:
    """The convolution or dense layer that `module` folds into, looking back through pools that it commutes with."""
    for layer in reversed(layers):
        if layer.weight is not None and "slope" not in layer.description:
            return layer
        if layer.description["type"] not in commutes_with:
            break
    raise InputError(f"{module}: must follow a convolution or a dense layer, before its activation")


def _fold_batch_norm(layers: list[Layer], norm: nn.BatchNorm1d | nn.BatchNorm2d) -> None:
    if not norm.track_running_stats:
        raise InputError(f"{norm}: needs running statistics")
    scale = (norm.running_var.double() + norm.eps).rsqrt() * (norm.weight.detach() if norm.affine else 1)
    shift = (norm.bias.detach() if norm.affine else 0) - scale * norm.running_mean
    layer = _find_weighted_layer(layers, norm, {"mean_pool", "max_pool"} if scale.min() > 0 else {"mean_pool"})
    assert layer.weight is not None and layer.bias is not None
    if len(scale) != len(layer.weight):
        raise InputError(f"{norm}: must have one feature for each output of the layer before it")
    layer.weight = (layer.weight.movedim(0, -1) * scale.cpu()).movedim(-1, 0)
    layer.bias = layer.bias * scale.cpu() + shift.cpu()


def convert_layers(network: nn.Sequential, output_count: int) -> list[Layer]:
    layers: list[Layer] = []
    # One activation object may occur at several indices.
    named = network.named_modules(remove_duplicate=False)
    modules = [module for _, module in named if not isinstance(module, nn.Sequential)]
    # The evaluator applies the sigmoid itself.
    for module in modules[:-1] if modules and isinstance(modules[-1], nn.Sigmoid) else modules:
        match module:
            case nn.Conv2d() | nn.Linear():
                layers.append(_convert_weighted(module))
            case nn.MaxPool2d() | nn.AvgPool2d():
                layers.append(_convert_pool(module))
            case nn.BatchNorm1d() | nn.BatchNorm2d():
                _fold_batch_norm(layers, module)
            case nn.ReLU() | nn.LeakyReLU():
                slope = getattr(module, "negative_slope", 0)
                _find_weighted_layer(layers, module, {"max_pool"} if slope >= 0 else set()).description["slope"] = slope
            case nn.Flatten() | nn.Dropout() | nn.Dropout2d() | nn.Identity():
                pass
            case _:
                raise InputError(f"{type(module).__name__} layers are not supported")
    if not layers or layers[-1].bias is None or len(layers[-1].bias) != output_count:
        raise InputError(f"the last layer must have {output_count} output(s), one logit for each output name")
    return layers


def export(
    path: Path,
    network: nn.Sequential,
    stage: InputStage,
    name: str,
    provenance: object = "",
    outputs: Mapping[str, int] | None = None,
    first_frame: int = 0,
) -> None:
    """Writes a network that maps `stage(log_mel)`, shaped (batch, 1, 115 - first_frame, bands), to logits.

    `outputs` maps each logit's name to the offset of its frame from the window's centre. Without it and
    `first_frame`, the network has one logit and the file has version 1.
    """
    layers = convert_layers(network, len(outputs) if outputs else 1)
    tensors = {"input.mean": stage.mean, "input.deviation": stage.deviation}
    for index, layer in enumerate(layers):
        if layer.weight is not None:
            tensors |= {f"layers.{index}.weight": layer.weight, f"layers.{index}.bias": layer.bias}
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError("the network has weights that are not finite")
    shape: dict[str, float] = {"frames": WINDOW_FRAMES, "bands": len(stage.mean)}
    if stage.dynamic_range is not None:
        shape["range"] = stage.dynamic_range
    version_2_fields: dict[str, object] = {}
    if outputs or first_frame:
        shape["first_frame"] = first_frame
        offsets = (outputs or {"voice": 0}).items()
        descriptions = [{"name": key, "frame_offset": offset} if offset else {"name": key} for key, offset in offsets]
        version_2_fields = {"version": "2", "outputs": descriptions}
    write_model(
        path,
        {key: tensor.to("cpu", torch.float32).numpy() for key, tensor in tensors.items()},
        type="network",
        name=name,
        provenance=provenance,
        input=shape,
        layers=[layer.description for layer in layers],
        **version_2_fields,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the output of train.voice.train")
    parser.add_argument("model", type=Path, help="the .safetensors file to write")
    parser.add_argument("--name", help="the name that logs show (default: the file's)")
    add_bias_option(parser)
    options = parser.parse_args()
    trained = load_checkpoint(options.checkpoint)
    trained.add_voice_bias(options.bias)
    provenance = trained.provenance | {"bias": options.bias}
    name, layout = options.name or options.model.stem, trained.layout
    outputs = layout.outputs if len(layout.outputs) > 1 else None
    export(options.model, trained.network, trained.stage, name, provenance, outputs, layout.first_frame)


if __name__ == "__main__":
    run(main)
