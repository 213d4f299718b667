# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the Python examples of the documentation, in order, among the files that they name."""

import re
import shutil

import onnx
import pytest
from conftest import ROOT
from test_onnx import FLATTEN, RELU, SOFTMAX, build_graph


@pytest.mark.parametrize("page", ["docs/python.md"])
def test_examples_run(page, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "songs").mkdir()
    shutil.copy(clip[2], "songs/song.wav")
    shutil.copy(clip[2], "song.wav")
    (tmp_path / "songs/song.lab").write_text("3 8 sing\n")
    layers = [("Conv", (4, 1, 3, 3), {"strides": [3, 3]}), RELU, ("GlobalAveragePool",), FLATTEN]
    onnx.save(build_graph([1, 200, 80], *layers, ("Gemm", (4, 3)), SOFTMAX), "cnn.onnx")
    onnx.save(build_graph([1, 115, 80], *layers, ("Gemm", (4, 1))), "detector.onnx")
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert examples
    namespace = {}
    for example in examples:
        exec(example, namespace)
