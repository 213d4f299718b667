# SPDX-License-Identifier: GPL-3.0-or-later
"""Imported ONNX graphs give ONNX Runtime's outputs, and its explanations."""

import pickle

import numpy as np
import onnx
import onnxruntime
import pytest
import voxlime
from numpy.testing import assert_allclose
from onnx import helper


def build_graph(input_shape, *steps):
    """Each step is (operator, constants..., attributes). A tuple is the shape of a random constant."""
    rng = np.random.default_rng(1)
    nodes, constants = [], []
    for index, (operator, *operands) in enumerate(steps):
        attributes = operands.pop() if operands and isinstance(operands[-1], dict) else {}
        names = [f"constant_{index}_{position}" for position in range(len(operands))]
        for name, value in zip(names, operands, strict=True):
            if isinstance(value, tuple):
                value = (rng.normal(0, 1.5, value) / np.sqrt(np.prod(value[1:]))).astype(np.float32)
            constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        nodes.append(helper.make_node(operator, [f"x{index}", *names], [f"x{index + 1}"], **attributes))
    graph_input = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, ["batch", *input_shape])
    graph_output = helper.make_tensor_value_info(f"x{len(steps)}", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "test", [graph_input], [graph_output], constants)
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])


def make_predictor(graph, input_shape):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"x0": batch.reshape(-1, *input_shape)})[0].reshape(len(batch), -1)


def make_batch_norm(count):
    return ("BatchNormalization", (count,), (count,), (count,), np.linspace(0.5, 2, count, dtype=np.float32))


RELU, FLATTEN, SOFTMAX = ("Relu",), ("Flatten",), ("Softmax",)
POOL = {"kernel_shape": [2, 2], "strides": [2, 2]}
GRAPHS = {
    "classic": (
        [1, 24, 16],
        ("Conv", (6, 1, 3, 3), (6,)),
        RELU,
        ("MaxPool", POOL),
        ("Conv", (5, 6, 3, 2), {"pads": [1, 0, 1, 1]}),
        make_batch_norm(5),
        ("LeakyRelu", {"alpha": 0.1}),
        FLATTEN,
        ("Gemm", (8, 385), (8,), {"transB": 1}),
        RELU,
        ("Dropout",),
        ("Gemm", (8, 3), (3,), {"alpha": 0.2, "beta": 2.0}),
        SOFTMAX,
    ),
    "channels-last": (
        [24, 16, 1],
        ("Transpose", {"perm": [0, 3, 1, 2]}),
        ("Conv", (4, 1, 4, 3), {"auto_pad": "SAME_UPPER", "strides": [2, 2]}),
        RELU,
        ("Transpose", {"perm": [0, 2, 3, 1]}),
        ("Reshape", [0, -1]),
        ("MatMul", (384, 2)),
        ("Mul", np.float32(0.05)),
        ("Add", (2,)),
        ("Sigmoid",),
    ),
    "bands-first": (
        [24, 16],
        ("Transpose", {"perm": [0, 2, 1]}),
        ("Unsqueeze", [1]),
        ("Conv", (4, 1, 5, 2), {"strides": [1, 2]}),
        ("AveragePool", {"kernel_shape": [3, 2], "strides": [2, 1]}),
        RELU,
        ("GlobalAveragePool",),
        FLATTEN,
        ("Gemm", (4, 3)),
    ),
    "normalised": (
        [1, 24, 16],
        ("Sub", np.float32(0.5)),
        ("Div", np.float32(2)),
        ("Conv", (4, 1, 3, 3), {"pads": [1] * 4}),
        RELU,
        make_batch_norm(4),
        ("Conv", (6, 2, 3, 3), {"group": 2, "dilations": [2, 1], "pads": [1] * 4}),
        RELU,
        ("ReduceMean", [2, 3], {"keepdims": 0}),
    ),
    "padded-pooling": (
        [1, 24, 16],
        ("Pad", [0, 0, 2, 0, 0, 0, 1, 1]),
        ("Conv", (4, 1, 3, 3)),
        RELU,
        ("MaxPool", {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}),
        ("MaxPool", POOL | {"ceil_mode": 1}),
        ("GlobalMaxPool",),
    ),
    "one-dimensional": (
        [24, 16],
        ("Transpose", {"perm": [0, 2, 1]}),
        ("Conv", (8, 16, 3), (8,), {"pads": [1, 1]}),
        RELU,
        ("MaxPool", {"kernel_shape": [2], "strides": [2]}),
        ("Transpose", {"perm": [0, 2, 1]}),
        ("MatMul", (8, 3)),
        ("ReduceMean", [1]),
    ),
    "channels-are-frames": ([24, 16], ("Conv", (5, 24, 3)), RELU, FLATTEN, make_batch_norm(70), ("Gemm", (70, 2))),
    "mean-then-maximum": (
        [1, 24, 16],
        ("Conv", (4, 1, 3, 3)),
        RELU,
        ("ReduceMean", [3], {"keepdims": 0}),
        ("ReduceMax", [2], {"keepdims": 0}),
        ("Gemm", (4, 2)),
    ),
    "dense-only": ([24, 16], FLATTEN, ("Gemm", (7, 384), {"transB": 1}), RELU, make_batch_norm(7), RELU),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_import_equals_onnx_runtime(name, rng):
    graph = build_graph(*GRAPHS[name])
    predict, model = make_predictor(graph, GRAPHS[name][0]), voxlime.Model.from_onnx(graph)
    batch = rng.normal(0, 1, (3, 24, 16)).astype(np.float32)
    assert_allclose(model.predict(batch), predict(batch), atol=2e-5, rtol=1e-4)
    tabulated, black_box = (
        voxlime.explain_model(batch[0], scorer, target="all", samples=256) for scorer in (model, predict)
    )
    assert np.abs(black_box.weights).max() > 1e-3
    assert_allclose(tabulated.weights, black_box.weights, atol=2e-5, rtol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [{"grid": (3, [0, 5, 16]), "fill": "window-minimum"}, {"fill": "silence", "sampler": "coin"}, {"fill": 0.5}],
)
def test_a_model_file_gives_the_same_evidence(rng, tmp_path, settings):
    graph = build_graph(*GRAPHS["classic"])
    onnx.save(graph, tmp_path / "classic.onnx")
    voxlime.Model.from_onnx(tmp_path / "classic.onnx").save(tmp_path / "classic.safetensors")
    model = pickle.loads(pickle.dumps(voxlime.Model.from_file(tmp_path / "classic.safetensors")))
    assert (model.name, model.input_shape, len(model.output_names)) == ("classic", (24, 16), 3)
    features = rng.normal(0, 1, (24, 16))
    actual, expected = (
        voxlime.explain_model(features, scorer, target=2, **settings)
        for scorer in (model, make_predictor(graph, [1, 24, 16]))
    )
    assert_allclose(actual.weights, expected.weights, atol=1e-5)
    assert_allclose(actual.standard_errors, expected.standard_errors, atol=1e-5)
    assert_allclose(
        actual.measure_faithfulness().random_deletion, expected.measure_faithfulness().random_deletion, atol=1e-5
    )


def test_a_per_band_normalisation_becomes_the_input_stage(rng):
    graph = build_graph(
        [1, 24, 16], ("Sub", (16,)), ("Div", np.linspace(1, 2, 16, dtype=np.float32)), *GRAPHS["classic"][1:]
    )
    batch = rng.normal(0, 1, (2, 24, 16)).astype(np.float32)
    assert_allclose(voxlime.Model.from_onnx(graph).predict(batch), make_predictor(graph, [1, 24, 16])(batch), atol=1e-5)


def test_a_shape_computed_in_the_graph_is_folded(rng):
    graph = build_graph([1, "frames", 16], ("Conv", (2, 1, 3, 3)), ("Reshape", [0, -1]))
    graph.graph.node[1].input[1] = "shape"
    graph.graph.node.insert(1, helper.make_node("Shape", ["x1"], ["batch"], end=1))
    graph.graph.node.insert(2, helper.make_node("Constant", [], ["rest"], value_ints=[-1]))
    graph.graph.node.insert(3, helper.make_node("Concat", ["batch", "rest"], ["shape"], axis=0))
    batch = rng.normal(0, 1, (2, 9, 16)).astype(np.float32)
    assert_allclose(
        voxlime.Model.from_onnx(graph, (9, 16)).predict(batch), make_predictor(graph, [1, 9, 16])(batch), atol=1e-5
    )
    with pytest.raises(ValueError, match="input_shape is required"):
        voxlime.Model.from_onnx(graph)
    with pytest.raises(ValueError, match=r"must match .* got \(9, 17\)"):
        voxlime.Model.from_onnx(graph, (9, 17))


def test_a_detector_runs_in_the_command(clip, run_command, tmp_path):
    samples, rate, path = clip
    graph = build_graph(
        [1, 115, 80],
        ("Conv", (4, 1, 5, 5), {"strides": [9, 9]}),
        RELU,
        ("GlobalAveragePool",),
        FLATTEN,
        ("Gemm", (4, 1)),
    )
    model = voxlime.Model.from_onnx(graph, is_detector=True)
    model.save(tmp_path / "detector.safetensors")
    rows = run_command("detect", path, "--model", tmp_path / "detector.safetensors").splitlines()[1:]
    logit_of = make_predictor(graph, [1, 115, 80])
    expected = voxlime.detect(
        samples, rate, model=voxlime.Model.from_detector(lambda batch: 1 / (1 + np.exp(-logit_of(batch))))
    )
    assert_allclose([float(row.split(",")[1]) for row in rows], expected.probability, atol=1e-5)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([("Tanh",)], "operator Tanh"),
        ([("Sigmoid",), RELU], "operator Relu: it follows a sigmoid"),
        ([("MaxPool", POOL | {"pads": [1] * 4})], "operator MaxPool: .* must follow a ReLU"),
        ([("Reshape", [1, 2, 14, 22]), ("Conv", (1, 2, 3, 3))], "operator Conv: .* are mixed"),
        ([("Conv", (1, 2, 20, 14))], "limit of 225 cells"),
    ],
)
def test_an_unsupported_graph_names_the_cause_and_the_alternative(steps, message):
    with pytest.raises(ValueError, match=message + ".*explain_model"):
        voxlime.Model.from_onnx(build_graph([1, 24, 16], ("Conv", (2, 1, 3, 3)), *steps))


def test_a_residual_connection_is_refused():
    graph = build_graph([1, 24, 16], RELU, ("Add",))
    graph.graph.node[1].input.append("x0")
    with pytest.raises(voxlime.UnsupportedOperatorError, match=r"Add: .*branch"):
        voxlime.Model.from_onnx(graph)


def test_wrong_inputs_are_refused(clip):
    samples, rate, path = clip
    model = voxlime.Model.from_onnx(build_graph(*GRAPHS["classic"]))
    with pytest.raises(ValueError, match=r"shape \(24, 16\), got \(16, 24\)"):
        voxlime.explain_model(np.zeros((16, 24)), model)
    with pytest.raises(ValueError, match="not finite"):
        voxlime.explain_model(np.full((24, 16), np.nan), model)
    with pytest.raises(ValueError, match="not a voice detector"):
        voxlime.detect(samples, rate, model=model)
    with pytest.raises(ValueError, match="not an ONNX file"):
        voxlime.Model.from_onnx(path)
