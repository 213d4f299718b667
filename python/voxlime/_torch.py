# SPDX-License-Identifier: GPL-3.0-or-later
"""Traces a PyTorch module into a LayerStack, by intercepting the functions that it calls on its input."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from voxlime._stack import ConversionError, LayerStack, UnsupportedOperatorError, compute_same_padding, require

LAYOUT_FUNCTIONS = {
    "contiguous",
    "clone",
    "detach",
    "flatten",
    "movedim",
    "permute",
    "reshape",
    "squeeze",
    "swapaxes",
    "transpose",
    "unflatten",
    "unsqueeze",
    "view",
    "getitem",
}
QUERY_FUNCTIONS = {"size", "dim", "numel", "len", "is_contiguous", "is_floating_point"}
# The positional parameters after the input, by the function's name without its number of axes.
PARAMETER_NAMES = {
    "conv": ("weight", "bias", "stride", "padding", "dilation", "groups"),
    "linear": ("weight", "bias"),
    "max_pool": ("kernel_size", "stride", "padding", "dilation", "ceil_mode"),
    "avg_pool": ("kernel_size", "stride", "padding", "ceil_mode", "count_include_pad", "divisor_override"),
    "batch_norm": ("running_mean", "running_var", "weight", "bias", "training", "momentum", "eps"),
    "leaky_relu": ("negative_slope",),
    "prelu": ("weight",),
    "mean": ("dim", "keepdim"),
    "amax": ("dim", "keepdim"),
    "softmax": ("dim",),
    "dropout": ("p", "training"),
    "pad": ("pad", "mode", "value"),
    **dict.fromkeys(("add", "sub", "mul", "div", "truediv"), ("other",)),
}


def to_numpy(value: Any) -> Any:  # noqa: ANN401
    return value.detach().cpu().double().numpy() if isinstance(value, torch.Tensor) else value


def add_spatial_call(stack: LayerStack, name: str, parameters: Mapping[str, Any]) -> None:
    def get_lengths(key: str, default: int | list[int]) -> list[int]:
        lengths: list[int] = np.broadcast_to(parameters.get(key) or default, stack.indices.ndim - 2).tolist()
        return lengths

    size = list(parameters["weight"].shape[2:]) if name == "conv" else get_lengths("kernel_size", 1)
    stride, dilation = get_lengths("stride", 1 if name == "conv" else size), get_lengths("dilation", 1)
    if parameters.get("padding") == "same":
        extents = [(length - 1) * step + 1 for length, step in zip(size, dilation, strict=True)]
        padding = compute_same_padding(stack.indices.shape[2:], extents, stride)
    else:
        padding = [
            (length, length) for length in get_lengths("" if parameters.get("padding") == "valid" else "padding", 0)
        ]
    if name == "conv":
        stack.add_conv(
            parameters["weight"], parameters.get("bias"), stride, padding, dilation, parameters.get("groups", 1)
        )
        return
    require(
        set(dilation) == {1} and not parameters.get("divisor_override"), "it must have no dilation or divisor_override"
    )
    stack.add_pool(
        name == "max_pool",
        size,
        stride,
        padding,
        parameters.get("ceil_mode", False),
        parameters.get("count_include_pad", True),
    )


def add_call(stack: LayerStack, name: str, parameters: Mapping[str, Any], output_shape: Sequence[int]) -> None:
    match name:
        case "conv" | "max_pool" | "avg_pool":
            add_spatial_call(stack, name, parameters)
        case "adaptive_avg_pool" | "adaptive_max_pool":
            stack.add_adaptive_pool(name == "adaptive_max_pool", output_shape[2:])
        case "mean" | "amax":
            axes = np.ravel(parameters.get("dim", parameters.get("axis", 0))).tolist()
            (stack.add_mean if name == "mean" else stack.add_maximum)(axes, len(output_shape) == stack.indices.ndim)
        case "linear":
            stack.add_dense(parameters["weight"], parameters.get("bias"))
        case "batch_norm":
            require(not parameters["training"], "it must have running statistics")
            weight, bias = (
                default if parameters[key] is None else parameters[key] for key, default in (("weight", 1), ("bias", 0))
            )
            stack.add_batch_norm(parameters["running_mean"], parameters["running_var"], weight, bias, parameters["eps"])
        case "add" | "sub":
            stack.add_affine(1, parameters["other"] * parameters.get("alpha", 1) * (1 if name == "add" else -1))
        case "mul" | "div" | "truediv":
            require(not parameters.get("rounding_mode"), "it must not round")
            stack.add_affine(parameters["other"] if name == "mul" else 1 / parameters["other"], 0)
        case "relu" | "leaky_relu":
            stack.add_leaky_relu(parameters.get("negative_slope", 0 if name == "relu" else 0.01))
        case "prelu":
            require(not np.ptp(parameters["weight"]), "its slope must be the same for all channels")
            stack.add_leaky_relu(parameters["weight"].flat[0])
        case "pad":
            require(
                parameters.get("mode", "constant") == "constant" and not parameters.get("value"),
                "it must pad with zeros",
            )
            pairs = np.reshape(parameters["pad"], (-1, 2))[::-1].tolist()
            stack.add_padding([[0, 0]] * (stack.indices.ndim - len(pairs)) + pairs)
        case "sigmoid":
            stack.set_activation("sigmoid")
        case "softmax":
            stack.set_activation("softmax", -1 if parameters.get("dim") is None else parameters["dim"])
        case "dropout":
            require(not parameters.get("training", True), "it must be in evaluation mode")
        case "float" | "double":
            pass
        case _:
            raise ConversionError("")


class Tracer(TorchFunctionMode):
    def __init__(self, example: torch.Tensor) -> None:
        super().__init__()
        self.stack = LayerStack(example.shape)
        self.tensors = [example]
        """The chain of activations so far."""

    def is_traced(self, value: object) -> bool:
        if isinstance(value, list | tuple):
            return any(map(self.is_traced, value))
        return any(value is tensor for tensor in self.tensors)

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:  # noqa: ANN401
        keywords = dict(kwargs or {})
        result = func(*args, **keywords)
        full_name = func.__name__.strip("_")
        is_query = full_name in QUERY_FUNCTIONS or (full_name == "get" and not isinstance(result, torch.Tensor))
        if is_query or not self.is_traced([*args, *keywords.values()]):
            return result
        name = full_name.removesuffix("1d").removesuffix("2d")
        name = name[1:] if name in ("iadd", "isub", "imul", "itruediv", "radd", "rmul") else name
        try:
            require(isinstance(result, torch.Tensor), "")
            is_chain = args and args[0] is self.tensors[-1] and not self.is_traced([*args[1:], *keywords.values()])
            require(is_chain, "it joins or starts a branch, and only a single chain of layers is supported")
            if name in LAYOUT_FUNCTIONS:
                indices = torch.from_numpy(np.ascontiguousarray(self.stack.indices))
                self.stack.set_indices(func(indices, *args[1:], **keywords).numpy())
            else:
                parameters = dict(zip(PARAMETER_NAMES.get(name, ()), args[1:], strict=False)) | keywords
                add_call(self.stack, name, {key: to_numpy(value) for key, value in parameters.items()}, result.shape)
        except ConversionError as error:
            raise UnsupportedOperatorError(full_name, str(error)) from None
        self.tensors.append(result)
        return result


def find_example_input(module: torch.nn.Module, input_shape: Sequence[int]) -> torch.Tensor:
    """Adds a batch axis to `input_shape`, and a channel axis if the module's first layer needs one."""
    parameter = next(module.parameters(), torch.zeros(0))
    example = torch.zeros(1, *input_shape, dtype=parameter.dtype, device=parameter.device)
    errors: list[Exception] = []
    for candidate in (
        (example[:, None], example) if len(input_shape) == 2 and parameter.ndim == 4 else (example, example[:, None])
    ):
        try:
            # With a batch of two, PyTorch cannot mistake the batch axis for the channels of an unbatched input.
            if len(module(torch.cat([candidate, candidate]))) == 2:
                return candidate
        except (RuntimeError, ValueError, IndexError) as error:
            errors.append(error)
    raise ValueError(f"the module does not take a batch of input_shape {tuple(input_shape)}: {errors[:1]}")


def convert_torch(module: torch.nn.Module, input_shape: Sequence[int]) -> LayerStack:
    if not isinstance(module, torch.nn.Module) or isinstance(module, torch.jit.ScriptModule):
        raise TypeError(f"module must be an eager torch.nn.Module, got {type(module).__name__}")
    modes = {submodule: submodule.training for submodule in module.modules()}
    module.eval()
    try:
        with torch.no_grad():
            tracer = Tracer(find_example_input(module, input_shape))
            with tracer:
                output = module(tracer.tensors[0])
    finally:
        for submodule, is_training in modes.items():
            submodule.training = is_training
    if output is not tracer.tensors[-1]:
        raise UnsupportedOperatorError(
            "output", "the module must return the one tensor at the end of its chain of layers"
        )
    return tracer.stack
