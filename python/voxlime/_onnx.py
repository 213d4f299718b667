# SPDX-License-Identifier: GPL-3.0-or-later
"""Walks an ONNX graph into a LayerStack."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxlime._stack import ConversionError, LayerStack, Padding, UnsupportedOperatorError, compute_same_padding, require

try:
    import onnx
    from google.protobuf.message import DecodeError
    from onnx.reference import ReferenceEvaluator
except ImportError as error:
    raise ImportError("Model.from_onnx requires the onnx package: pip install onnx") from error

LAYOUT_OPERATORS = {"Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"}


def resolve_input_shape(graph_input: Any, input_shape: Sequence[int] | None) -> list[int]:  # noqa: ANN401
    lengths = [dimension.dim_value for dimension in graph_input.type.tensor_type.shape.dim][1:]
    description = tuple(length or "?" for length in lengths)
    if input_shape is None:
        if not lengths or min(lengths) < 1:
            raise ValueError(f"input_shape is required, since the graph's input has shape {description}")
        return [1, *lengths]
    # The caller may leave out the axes that the graph fixes at 1.
    given = iter(input_shape)
    is_complete = len(input_shape) == len(lengths)
    resolved = [next(given, 0) if is_complete or length != 1 else 1 for length in lengths]
    if not lengths:
        return [1, *input_shape]
    if next(given, None) or any(
        new < 1 or (old > 0 and old != new) for old, new in zip(lengths, resolved, strict=True)
    ):
        raise ValueError(f"input_shape must match the graph's {description}, got {tuple(input_shape)}")
    return [1, *resolved]


def get_padding(
    stack: LayerStack, attributes: dict[str, Any], extents: Sequence[int], strides: Sequence[int]
) -> Padding:
    mode = attributes.get("auto_pad", b"NOTSET")
    if mode.startswith(b"SAME"):
        return compute_same_padding(stack.indices.shape[2:], extents, strides, mode == b"SAME_LOWER")
    pads = attributes.get("pads", [0] * 2 * len(extents))
    return list(zip(pads[: len(extents)], pads[len(extents) :], strict=True))


def add_spatial_node(stack: LayerStack, operator: str, attributes: dict[str, Any], constants: list[Any]) -> None:
    size = constants[1].shape[2:] if operator == "Conv" else attributes["kernel_shape"]
    strides, dilations = (attributes.get(key, [1] * len(size)) for key in ("strides", "dilations"))
    extents = [(length - 1) * dilation + 1 for length, dilation in zip(size, dilations, strict=True)]
    padding = get_padding(stack, attributes, extents, strides)
    if operator == "Conv":
        stack.add_conv(constants[1], constants[2], strides, padding, dilations, attributes.get("group", 1))
        return
    require(set(dilations) == {1}, "a pooling must not be dilated")
    is_ceil, counts_padding = (bool(attributes.get(key)) for key in ("ceil_mode", "count_include_pad"))
    stack.add_pool(operator == "MaxPool", size, strides, padding, is_ceil, counts_padding)


def add_node(stack: LayerStack, operator: str, attributes: dict[str, Any], constants: list[Any], position: int) -> None:
    """`constants` are the node's inputs, with None for absent ones and for the tensor, which is at `position`."""
    require(position == 0 or operator in ("Add", "Sub", "Mul"), "the network's tensor must be its first input")
    operand = constants[1 - position]
    match operator:
        case "Conv" | "MaxPool" | "AveragePool":
            add_spatial_node(stack, operator, attributes, constants)
        case "GlobalAveragePool" | "GlobalMaxPool":
            stack.add_adaptive_pool(operator == "GlobalMaxPool", [1] * (stack.indices.ndim - 2))
        case "ReduceMean" | "ReduceMax":
            axes = attributes.get("axes", [] if operand is None else operand.tolist())
            (stack.add_mean if operator == "ReduceMean" else stack.add_maximum)(axes, attributes.get("keepdims", 1))
        case "Gemm":
            require(not attributes.get("transA"), "transA must be 0")
            bias = None if constants[2] is None else attributes.get("beta", 1) * constants[2]
            stack.add_dense(attributes.get("alpha", 1) * (operand if attributes.get("transB") else operand.T), bias)
        case "MatMul":
            require(operand.ndim == 2, "its weights must be a matrix")
            stack.add_dense(operand.T, None)
        case "Add" | "Sub":
            sign = -1 if operator == "Sub" else 1
            stack.add_affine(*((sign, operand) if position else (1, sign * operand)))
        case "Mul" | "Div":
            stack.add_affine(operand if operator == "Mul" else 1 / operand, 0)
        case "BatchNormalization":
            require(not attributes.get("training_mode"), "it must be in inference mode")
            stack.add_batch_norm(
                constants[3], constants[4], constants[1], constants[2], attributes.get("epsilon", 1e-5)
            )
        case "Relu" | "LeakyRelu":
            stack.add_leaky_relu(attributes.get("alpha", 0.01 if operator == "LeakyRelu" else 0))
        case "PRelu":
            require(not np.ptp(operand), "its slope must be the same for all channels")
            stack.add_leaky_relu(operand.flat[0])
        case "Pad":
            pads = np.array(attributes.get("pads", operand)).reshape(2, -1).T
            is_zero = attributes.get("mode", b"constant") == b"constant" and not (
                attributes.get("value") or constants[2]
            )
            require(is_zero and constants[3] is None, "it must pad with zeros, and list all axes")
            stack.add_padding(pads.tolist())
        case "Sigmoid":
            stack.set_activation("sigmoid")
        case "Softmax":
            stack.set_activation("softmax", attributes.get("axis", -1))
        case "Cast":
            require(attributes["to"] in (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE), "it must cast to a float")
        case "Dropout":
            require(not constants[2], "it must be in inference mode")
        case _:
            raise ConversionError("")


def load_graph(model: Any) -> Any:  # noqa: ANN401
    try:
        loaded = onnx.load(model) if isinstance(model, str | os.PathLike) else model
    except DecodeError as error:
        raise ValueError(f"{model} is not an ONNX file") from error
    if not isinstance(loaded, onnx.ModelProto):
        raise TypeError(f"model must be a path or an onnx.ModelProto, got {type(model).__name__}")
    return loaded


def convert_onnx(model: Any, input_shape: Sequence[int] | None) -> LayerStack:  # noqa: ANN401
    loaded = load_graph(model)
    graph, opsets = loaded.graph, {opset.domain: opset.version for opset in loaded.opset_import}
    values = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    inputs = [graph_input for graph_input in graph.input if graph_input.name not in values]
    if len(inputs) != 1 or len(graph.output) != 1:
        raise UnsupportedOperatorError(
            "graph", f"it must have one input and one output, got {len(inputs)} and {len(graph.output)}"
        )
    stack = LayerStack(resolve_input_shape(inputs[0], input_shape))
    current, shapes = inputs[0].name, {inputs[0].name: stack.indices.shape}

    def evaluate_node(node: Any, known_values: dict[str, Any]) -> list[Any]:  # noqa: ANN401
        outputs: list[Any] = ReferenceEvaluator(node, opsets=opsets).run(None, known_values)
        return outputs

    for node in graph.node:
        variables = [name for name in node.input if name and name not in values]
        try:
            require(
                node.domain in ("", "ai.onnx") and not any(attribute.HasField("g") for attribute in node.attribute), ""
            )
            if not variables or node.op_type == "Shape":
                placeholders = {name: np.broadcast_to(0, shapes[name]) for name in variables if name in shapes}
                values |= zip(node.output, evaluate_node(node, values | placeholders), strict=False)
                continue
            require(
                variables == [current], "it joins or starts a branch, and only a single chain of layers is supported"
            )
            if node.op_type in LAYOUT_OPERATORS:
                stack.set_indices(evaluate_node(node, values | {current: stack.indices})[0])
            else:
                attributes = {
                    attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute
                }
                constants = [*map(values.get, node.input), None, None, None]
                add_node(stack, node.op_type, attributes, constants, list(node.input).index(current))
        except (ConversionError, ValueError) as error:
            raise UnsupportedOperatorError(
                node.op_type + (f" (node {node.name!r})" if node.name else ""), str(error)
            ) from None
        current = node.output[0]
        shapes[current] = tuple(
            np.add(stack.indices.shape, stack.pending_padding.sum(axis=1) if stack.pending_padding.any() else 0)
        )
    if current != graph.output[0].name:
        raise UnsupportedOperatorError("graph", "its output is not the end of its chain of layers")
    return stack
